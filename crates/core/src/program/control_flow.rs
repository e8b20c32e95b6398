//! Questions about the control flow of one body. Each takes linear time.

use inlinewhy_ir::{BlockId, Body, Terminator};
use petgraph::graph::{DiGraph, NodeIndex};

/// Where a block can continue, once branches on literals are folded.
fn live_successors(body: &Body, block: BlockId) -> &[BlockId] {
    match &body.blocks[block.index()].terminator {
        Terminator::Decided(only) => std::slice::from_ref(only),
        _ => body.successors(block),
    }
}

/// The live blocks reached from the entry through those that `enter` admits.
fn reach(body: &Body, enter: impl Fn(BlockId) -> bool) -> Vec<BlockId> {
    breadth_first(body, live_successors, enter)
}

fn breadth_first(
    body: &Body,
    successors: fn(&Body, BlockId) -> &[BlockId],
    enter: impl Fn(BlockId) -> bool,
) -> Vec<BlockId> {
    let mut seen: Vec<bool> = vec![false; body.blocks.len()];
    let mut order: Vec<BlockId> = vec![BlockId::default()];
    seen[0] = true;
    let mut next: usize = 0;
    while let Some(&block) = order.get(next) {
        next += 1;
        for &successor in successors(body, block) {
            if enter(successor) && !std::mem::replace(&mut seen[successor.index()], true) {
                order.push(successor);
            }
        }
    }
    order
}

/// For each block, when LLVM's cost analysis visits it; `None` for one that no branch leads to. The
/// analysis folds only conditions that it computes itself, so it takes both sides of a literal one.
pub(crate) fn visit_order(body: &Body) -> Vec<Option<u32>> {
    let mut ranks: Vec<Option<u32>> = vec![None; body.blocks.len()];
    for (rank, block) in breadth_first(body, Body::successors, |_| true).into_iter().enumerate() {
        ranks[block.index()] = Some(rank as u32);
    }
    ranks
}

/// How often a block runs, compared with its function.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Frequency {
    /// Never.
    Dead,
    /// Only while unwinding, or on the way to a panic or an abort.
    Cold,
    /// On some paths.
    Sometimes,
    /// On every path that returns.
    Always,
    /// In a loop.
    Repeatedly,
}

impl Frequency {
    /// The frequency of code once its function is inlined by a call that runs so often.
    pub(crate) fn within(self, call: Option<Self>) -> Self {
        let (rarer, other): (Self, Self) = call.map_or((self, self), |call| (self.min(call), self.max(call)));
        if rarer > Self::Cold && other == Self::Repeatedly { other } else { rarer }
    }
}

/// The frequency of each block.
pub(crate) fn frequencies(body: &Body) -> Vec<Frequency> {
    let mut result: Vec<Frequency> = vec![Frequency::Dead; body.blocks.len()];
    for block in reach(body, |_| true) {
        result[block.index()] = Frequency::Cold;
    }
    let normal: Vec<BlockId> = reach(body, |block| body.blocks[block.index()].pad.is_none());
    let mut graph: DiGraph<(), ()> = DiGraph::with_capacity(body.blocks.len(), body.blocks.len() * 2);
    body.blocks.iter().for_each(|_| _ = graph.add_node(()));
    for &block in &normal {
        for next in live_successors(body, block).iter().filter(|next| body.blocks[next.index()].pad.is_none())
        {
            graph.add_edge(NodeIndex::new(block.index()), NodeIndex::new(next.index()), ());
        }
    }
    // Components come after all that they lead to, so one pass finds which of them can return.
    let mut warm: Vec<Vec<NodeIndex>> = Vec::new();
    let mut is_normal: Vec<bool> = vec![false; body.blocks.len()];
    normal.iter().for_each(|block| is_normal[block.index()] = true);
    for component in petgraph::algo::kosaraju_scc(&graph) {
        let first: NodeIndex = component[0];
        let repeats: bool = component.len() > 1 || graph.contains_edge(first, first);
        let returns: bool = body.blocks[first.index()].terminator == Terminator::Return
            || graph.neighbors(first).any(|next| result[next.index()] > Frequency::Cold);
        if is_normal[first.index()] && (repeats || returns) {
            let frequency: Frequency = if repeats { Frequency::Repeatedly } else { Frequency::Sometimes };
            component.iter().for_each(|block| result[block.index()] = frequency);
            warm.push(component);
        }
    }
    mark_unavoidable(body, &graph, &warm, &mut result);
    result
}

/// In topological order, a block is on every path exactly when no edge, and no return, jumps over it.
fn mark_unavoidable(body: &Body, graph: &DiGraph<(), ()>, warm: &[Vec<NodeIndex>], result: &mut [Frequency]) {
    let mut position: Vec<usize> = vec![0; result.len()];
    for (at, component) in warm.iter().rev().enumerate() {
        component.iter().for_each(|block| position[block.index()] = at);
    }
    let mut furthest: usize = 0;
    for (at, component) in warm.iter().rev().enumerate() {
        if furthest <= at && result[component[0].index()] == Frequency::Sometimes {
            result[component[0].index()] = Frequency::Always;
        }
        for &block in component {
            if body.blocks[block.index()].terminator == Terminator::Return {
                furthest = usize::MAX;
            }
            furthest = graph.neighbors(block).map(|next| position[next.index()]).fold(furthest, usize::max);
        }
    }
}

/// For each block, whether it is reached from the entry without any real choice of path.
pub(crate) fn straight_from_entry(body: &Body) -> Vec<bool> {
    let mut straight: Vec<bool> = vec![false; body.blocks.len()];
    let mut work: Vec<BlockId> = vec![BlockId::default()];
    while let Some(block) = work.pop() {
        let chooses: bool =
            matches!(body.blocks[block.index()].terminator, Terminator::Branch | Terminator::Switch);
        if !std::mem::replace(&mut straight[block.index()], true) && !chooses {
            work.extend(body.successors(block));
        }
    }
    straight
}

#[cfg(test)]
mod tests {
    use super::Frequency::*;

    #[test]
    fn blocks_are_told_apart_by_how_often_they_run() {
        let text = "define void @f(i1 %c) {
            entry: br i1 %c, label %check, label %panic
            panic: unreachable
            check: br i1 %c, label %maybe, label %join
            maybe: br i1 false, label %dead, label %join
            dead: br label %join
            join: br label %loop
            loop: br i1 %c, label %loop, label %done
            done: ret void
        }";
        let modules = inlinewhy_ir::read(text.into()).unwrap();
        let body = modules[0].functions().next().unwrap().2.body.as_deref().unwrap();
        assert_eq!(
            super::frequencies(body),
            [Always, Cold, Always, Sometimes, Dead, Always, Repeatedly, Always]
        );
    }
}
