//! The natural loops of a function.

use super::graph::{Dominators, Graph, NONE};

/// Loops are numbered so that each comes before those around it.
#[derive(Debug)]
pub(crate) struct Loops {
    pub headers: Vec<u32>,
    /// The loop around each loop, or `NONE`.
    pub parents: Vec<u32>,
    /// The innermost loop of each block, or `NONE`.
    pub of_block: Vec<u32>,
    /// Each loop with those inside it, as a range of numbers.
    spans: Vec<(u32, u32)>,
}

impl Loops {
    pub(crate) fn new(predecessors: &Graph, order: &[u32], dominators: &Dominators) -> Self {
        let of_block: Vec<u32> = vec![NONE; predecessors.len()];
        let mut loops: Self = Self { headers: Vec::new(), parents: Vec::new(), of_block, spans: Vec::new() };
        let mut outermost: Vec<u32> = Vec::new();
        let mut pending: Vec<u32> = Vec::new();
        for &header in order.iter().rev() {
            pending.extend(
                predecessors.targets(header).iter().filter(|&&latch| dominators.dominates(header, latch)),
            );
            if pending.is_empty() {
                continue;
            }
            let id: u32 = loops.headers.len() as u32;
            loops.headers.push(header);
            loops.parents.push(NONE);
            outermost.push(id);
            loops.of_block[header as usize] = id;
            while let Some(block) = pending.pop() {
                let entered_at: u32 = match loops.of_block[block as usize] {
                    NONE if dominators.reaches(block) => {
                        loops.of_block[block as usize] = id;
                        block
                    }
                    NONE => continue,
                    inner => {
                        let inner: usize = find_root(&mut outermost, inner) as usize;
                        if inner == id as usize {
                            continue;
                        }
                        (loops.parents[inner], outermost[inner]) = (id, id);
                        loops.headers[inner]
                    }
                };
                pending.extend(predecessors.targets(entered_at));
            }
        }
        loops.number_spans();
        loops
    }

    fn number_spans(&mut self) {
        let count: usize = self.headers.len();
        // The function itself is one more loop, around all others.
        let parent = |id: usize| (self.parents[id] as usize).min(count);
        let mut sizes: Vec<u32> = vec![1; count + 1];
        (0..count).for_each(|id| sizes[parent(id)] += sizes[id]);
        let mut next_free: Vec<u32> = vec![0; count + 1];
        self.spans = vec![(0, 0); count];
        for id in (0..count).rev() {
            let start: u32 = next_free[parent(id)];
            next_free[parent(id)] += sizes[id];
            next_free[id] = start + 1;
            self.spans[id] = (start, start + sizes[id]);
        }
    }

    /// Whether a block is in a loop, at any depth.
    pub(crate) fn contains(&self, id: u32, block: u32) -> bool {
        let (start, end): (u32, u32) = self.spans[id as usize];
        let inner: Option<&(u32, u32)> = self.spans.get(self.of_block[block as usize] as usize);
        inner.is_some_and(|inner| (start..end).contains(&inner.0))
    }

    /// The headers of the loops that are in no other.
    pub(crate) fn outermost_headers(&self) -> impl Iterator<Item = u32> {
        self.headers
            .iter()
            .zip(&self.parents)
            .filter(|(_, parent)| **parent == NONE)
            .map(|(&header, _)| header)
    }
}

/// Follows links up to one that points at itself, and shortens the way for the next time.
pub(super) fn find_root(links: &mut [u32], mut node: u32) -> u32 {
    while links[node as usize] != node {
        links[node as usize] = links[links[node as usize] as usize];
        node = links[node as usize];
    }
    node
}
