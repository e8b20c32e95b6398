//! Which blocks are in loops and which are cold. A record asks that of every function, so this is one search
//! without a graph of its own, and does not tell the blocks that always run from those that sometimes do.

use inlinewhy_ir::{BlockId, Body, Terminator};

use crate::program::control_flow::Frequency;

/// The mark of a block whose component is complete. One that is not yet reached has 0.
const DONE: u32 = u32::MAX;

/// Tarjan's search for strongly connected components, with buffers that serve one function after another.
#[derive(Default)]
pub(super) struct Blocks {
    frequencies: Vec<Frequency>,
    /// For each block, the lowest position in `open` that it leads to, counted from 1.
    lowest: Vec<u32>,
    open: Vec<usize>,
    /// A block, its position in `open`, and its next successor.
    path: Vec<(BlockId, u32, usize)>,
}

impl Blocks {
    /// Each is `Cold`, `Sometimes` or `Repeatedly`.
    pub(super) fn frequencies(&mut self, body: &Body) -> &[Frequency] {
        self.frequencies.clear();
        self.frequencies.resize(body.blocks.len(), Frequency::Cold);
        self.lowest.clear();
        self.lowest.resize(body.blocks.len(), 0);
        self.enter(0);
        let (mut id, mut position, mut next): (BlockId, u32, usize) = (BlockId::default(), 1, 0);
        loop {
            let block: usize = id.index();
            let terminator: &Terminator = &body.blocks[block].terminator;
            let successors: &[BlockId] = match terminator {
                Terminator::Decided(only) => std::slice::from_ref(only),
                _ => body.successors(id),
            };
            if next < successors.len() {
                let successor: usize = successors[next].index();
                match self.lowest[successor] {
                    0 if body.blocks[successor].pad.is_some() => {}
                    // The same edge is looked at again on the way back.
                    0 => {
                        self.path.push((id, position, next));
                        (id, position, next) = (successors[next], self.enter(successor), 0);
                        continue;
                    }
                    DONE if self.frequencies[successor] == Frequency::Cold => {}
                    DONE => self.frequencies[block] = self.frequencies[block].max(Frequency::Sometimes),
                    lowest => {
                        self.lowest[block] = self.lowest[block].min(lowest);
                        self.frequencies[block] = Frequency::Repeatedly;
                    }
                }
                next += 1;
                continue;
            }
            if matches!(terminator, Terminator::Return) {
                self.frequencies[block] = Frequency::Sometimes;
            }
            if self.lowest[block] == position {
                while self.open.len() >= position as usize
                    && let Some(member) = self.open.pop()
                {
                    self.lowest[member] = DONE;
                }
            }
            let Some(outer) = self.path.pop() else { return &self.frequencies };
            (id, position, next) = outer;
        }
    }

    fn enter(&mut self, block: usize) -> u32 {
        self.open.push(block);
        self.lowest[block] = self.open.len() as u32;
        self.lowest[block]
    }
}

#[cfg(test)]
mod tests {
    use super::{Blocks, Frequency};
    use crate::program::control_flow;

    #[test]
    fn it_agrees_with_the_full_analysis_on_every_graph_of_four_blocks() {
        let mut ends = vec!["ret void".to_owned(), "unreachable".to_owned()];
        for (one, other) in (1..4).flat_map(|one| (one..4).map(move |other| (one, other))) {
            ends.push(format!("br i1 %c, label %b{one}, label %b{other}"));
        }
        let function = |number: usize| {
            let block = |at: u32| format!("b{at}: {}\n", ends[number / ends.len().pow(at) % ends.len()]);
            format!("define void @f{number}(i1 %c) {{\n{}}}\n", String::from_iter((0..4).map(block)))
        };
        let modules =
            inlinewhy_ir::read(String::from_iter((0..ends.len().pow(4)).map(function)).into()).unwrap();
        let mut blocks = Blocks::default();
        for (_, symbol, function) in modules[0].functions() {
            let body = function.body.as_deref().unwrap();
            let coarse = control_flow::frequencies(body).into_iter().map(|it| match it {
                Frequency::Dead => Frequency::Cold,
                Frequency::Always => Frequency::Sometimes,
                other => other,
            });
            assert_eq!(blocks.frequencies(body), Vec::from_iter(coarse), "{}", symbol.name);
        }
    }
}
