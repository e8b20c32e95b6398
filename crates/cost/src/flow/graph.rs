//! A function's control flow as a graph of numbers, and its dominators.

/// No node.
pub(crate) const NONE: u32 = u32::MAX;

/// The edges of each node, in order, repeats included.
#[derive(Debug, Default)]
pub(crate) struct Graph {
    starts: Vec<u32>,
    targets: Vec<u32>,
}

impl Graph {
    pub(crate) fn new<Edges: IntoIterator<Item = u32>>(nodes: impl Iterator<Item = Edges>) -> Self {
        let mut graph: Self = Self { starts: vec![0], targets: Vec::new() };
        for edges in nodes {
            graph.targets.extend(edges);
            graph.starts.push(graph.targets.len() as u32);
        }
        graph
    }

    pub(crate) fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub(crate) fn nodes(&self) -> std::ops::Range<u32> {
        0..self.len() as u32
    }

    pub(crate) fn edge_count(&self) -> usize {
        self.targets.len()
    }

    /// The numbers of a node's edges, for side tables.
    pub(crate) fn edges(&self, node: u32) -> std::ops::Range<usize> {
        self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize
    }

    pub(crate) fn targets(&self, node: u32) -> &[u32] {
        &self.targets[self.edges(node)]
    }

    pub(crate) fn reversed(&self) -> Self {
        let mut starts: Vec<u32> = vec![0; self.starts.len()];
        self.targets.iter().for_each(|&target| starts[target as usize] += 1);
        (1..starts.len()).for_each(|node| starts[node] += starts[node - 1]);
        let mut targets: Vec<u32> = vec![0; self.targets.len()];
        for node in self.nodes().rev() {
            for &target in self.targets(node) {
                starts[target as usize] -= 1;
                targets[starts[target as usize] as usize] = node;
            }
        }
        Self { starts, targets }
    }

    /// Searches depth first among the nodes not yet `seen`. `enter` also gets the node that it came from.
    fn search(
        &self,
        root: u32,
        seen: &mut [bool],
        mut enter: impl FnMut(u32, u32),
        mut leave: impl FnMut(u32),
    ) {
        if std::mem::replace(&mut seen[root as usize], true) {
            return;
        }
        enter(root, NONE);
        let mut stack: Vec<(u32, std::slice::Iter<'_, u32>)> = vec![(root, self.targets(root).iter())];
        while let Some((node, targets)) = stack.last_mut() {
            if let Some(&next) = targets.find(|&&next| !seen[next as usize]) {
                seen[next as usize] = true;
                enter(next, *node);
                stack.push((next, self.targets(next).iter()));
            } else {
                leave(*node);
                stack.pop();
            }
        }
    }

    /// The nodes that node 0 reaches, each before its successors except along back edges.
    pub(crate) fn reverse_postorder(&self) -> Vec<u32> {
        let mut order: Vec<u32> = Vec::with_capacity(self.len());
        self.search(0, &mut vec![false; self.len()], |_, _| {}, |node| order.push(node));
        order.reverse();
        order
    }

    /// The largest sets of two or more nodes that all reach each other.
    pub(crate) fn cycles(&self, reversed: &Self) -> Vec<Vec<u32>> {
        let (mut order, mut seen): (Vec<u32>, Vec<bool>) = (Vec::new(), vec![false; self.len()]);
        self.nodes().for_each(|root| self.search(root, &mut seen, |_, _| {}, |node| order.push(node)));
        seen.fill(false);
        let component = |&root: &u32| {
            let mut members: Vec<u32> = Vec::new();
            reversed.search(root, &mut seen, |node, _| members.push(node), |_| {});
            (members.len() > 1).then_some(members)
        };
        order.iter().rev().filter_map(component).collect()
    }
}

/// A tree of dominators.
#[derive(Debug)]
pub(crate) struct Dominators {
    /// The nearest dominator of each node; `NONE` for the root, and for what it does not reach.
    pub parent: Vec<u32>,
    /// Each subtree as a range of numbers.
    spans: Vec<(u32, u32)>,
}

impl Dominators {
    /// By the Semi-NCA method, which stays near linear on the long chains of generated code.
    pub(crate) fn new(graph: &Graph, reversed: &Graph, root: u32) -> Self {
        let (mut nodes, mut above): (Vec<u32>, Vec<u32>) = (Vec::new(), Vec::new());
        let mut number: Vec<u32> = vec![NONE; graph.len()];
        let enter = |node: u32, from: u32| {
            number[node as usize] = nodes.len() as u32;
            nodes.push(node);
            above.push(if from == NONE { 0 } else { number[from as usize] });
        };
        graph.search(root, &mut vec![false; graph.len()], enter, |_| {});

        let mut semi: Vec<u32> = (0..nodes.len() as u32).collect();
        let (mut least, mut ancestor): (Vec<u32>, Vec<u32>) = (semi.clone(), above.clone());
        let mut path: Vec<usize> = Vec::new();
        for node in (1..nodes.len()).rev() {
            let sources = reversed.targets(nodes[node]).iter().map(|&source| number[source as usize]);
            for source in sources.filter(|&source| source != NONE) {
                let mut top: usize = source as usize;
                while ancestor[top] as usize > node {
                    path.push(top);
                    top = ancestor[top] as usize;
                }
                while let Some(below) = path.pop() {
                    (least[below], ancestor[below]) = (least[below].min(least[top]), ancestor[top]);
                    top = below;
                }
                semi[node] = semi[node].min(least[source as usize]);
            }
            least[node] = semi[node];
        }
        for node in 1..nodes.len() {
            while above[node] > semi[node] {
                above[node] = above[above[node] as usize];
            }
        }

        let mut sizes: Vec<u32> = vec![1; nodes.len()];
        (1..nodes.len()).rev().for_each(|node| sizes[above[node] as usize] += sizes[node]);
        let mut tree: Self = Self { parent: vec![NONE; graph.len()], spans: vec![(NONE, NONE); graph.len()] };
        tree.spans[root as usize] = (0, sizes[0]);
        let mut next_free: Vec<u32> = vec![1; nodes.len()];
        for node in 1..nodes.len() {
            let start: u32 = next_free[above[node] as usize];
            next_free[above[node] as usize] += sizes[node];
            next_free[node] = start + 1;
            tree.parent[nodes[node] as usize] = nodes[above[node] as usize];
            tree.spans[nodes[node] as usize] = (start, start + sizes[node]);
        }
        tree
    }

    /// What every path to an exit goes through. As in LLVM, the far end of an endless loop counts as an exit.
    pub(crate) fn post(graph: &Graph, reversed: &Graph) -> Self {
        let mut exits: Vec<u32> = graph.nodes().filter(|&node| graph.targets(node).is_empty()).collect();
        let mut leaves: Vec<bool> = vec![false; graph.len()];
        exits.iter().for_each(|&exit| reversed.search(exit, &mut leaves, |_, _| {}, |_| {}));
        let mut tried: Vec<bool> = leaves.clone();
        for node in graph.nodes() {
            if !leaves[node as usize] {
                let mut furthest: u32 = node;
                graph.search(node, &mut tried, |next, _| furthest = next, |_| {});
                reversed.search(furthest, &mut leaves, |_, _| {}, |_| {});
                exits.push(furthest);
            }
        }
        let edges = reversed.nodes().map(|node| reversed.targets(node)).chain([exits.as_slice()]);
        let backwards: Graph = Graph::new(edges.map(|targets| targets.iter().copied()));
        Self::new(&backwards, &backwards.reversed(), graph.len() as u32)
    }

    pub(crate) fn reaches(&self, node: u32) -> bool {
        self.spans[node as usize].0 != NONE
    }

    /// A node dominates itself.
    pub(crate) fn dominates(&self, above: u32, below: u32) -> bool {
        let (start, end): (u32, u32) = self.spans[above as usize];
        (start..end).contains(&self.spans[below as usize].0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dominator_is_a_node_without_which_there_is_no_path() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let size = random.u32(1..14);
            let edges = |_| (0..random.u32(0..4)).map(|_| random.u32(0..size)).collect::<Vec<_>>();
            let graph = Graph::new((0..size).map(edges));
            let tree = Dominators::new(&graph, &graph.reversed(), 0);
            let reached = graph.reverse_postorder();
            for &above in &reached {
                let mut seen = vec![false; graph.len()];
                seen[above as usize] = true;
                graph.search(0, &mut seen, |_, _| {}, |_| {});
                for &below in &reached {
                    assert_eq!(tree.dominates(above, below), above == below || !seen[below as usize]);
                }
            }
        }
    }
}
