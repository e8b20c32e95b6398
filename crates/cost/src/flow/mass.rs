//! From the probabilities of edges to the frequencies of blocks, by the method of LLVM's `BlockFrequencyInfo`.
//!
//! One unit of mass enters each loop, from the innermost outwards, and flows to its exits and back edges.
//! The loop then counts as one item of the region around it, and runs as many rounds as its exits imply.

use super::Shape;
use super::graph::{Graph, NONE};
use super::loops::find_root;

/// The rounds of a loop that has no exit.
const ENDLESS_ROUNDS: f64 = 4096.0;
/// The least that LLVM's fixed-point numbers hold.
const LEAST_SHARE: f64 = 1.0 / (1u64 << 31) as f64;
const LEAST_MASS: f64 = 1.0 / (1u128 << 64) as f64;

/// How often each block runs for one run of the entry; 0 for one that nothing reaches.
pub(super) struct Masses {
    pub frequencies: Vec<f64>,
    /// The same if every loop ran once.
    pub chances: Vec<f64>,
}

/// A block, or a loop that is solved.
struct Item {
    /// The place of its first block in reverse postorder.
    rank: u32,
    /// The loop that it is directly in.
    owner: u32,
    /// Its share of one round of that loop.
    mass: f64,
    rounds: f64,
    /// For a loop, the blocks that it leaves to, with their shares.
    exits: Vec<(u32, f64)>,
}

struct Solver<'a> {
    graph: &'a Graph,
    probabilities: &'a [f64],
    /// The blocks, then the loops as they are solved.
    items: Vec<Item>,
    /// Links from each item towards the outermost solved loop around it.
    outermost: Vec<u32>,
    /// The position of each item in the region at hand, or `NONE`.
    position: Vec<u32>,
}

/// Where one round's mass goes.
struct Round {
    /// Back to each header.
    returns: Vec<f64>,
    exits: Vec<(u32, f64)>,
}

pub(super) fn solve(shape: &Shape, probabilities: &[f64]) -> Masses {
    let blocks: usize = shape.successors.len();
    let block = |_| Item { rank: NONE, owner: NONE, mass: 0.0, rounds: 1.0, exits: Vec::new() };
    let mut solver: Solver<'_> = Solver {
        graph: &shape.successors,
        probabilities,
        items: (0..blocks).map(block).collect(),
        outermost: (0..blocks as u32).collect(),
        position: vec![NONE; blocks],
    };
    let function: usize = shape.loops.headers.len();
    let mut members: Vec<Vec<u32>> = vec![Vec::new(); function + 1];
    for (rank, &block) in (0..).zip(&shape.order) {
        solver.items[block as usize].rank = rank;
        members[(shape.loops.of_block[block as usize] as usize).min(function)].push(block);
    }
    for id in 0..=function {
        let item: u32 = solver.solve_region(std::mem::take(&mut members[id]));
        match shape.loops.parents.get(id) {
            Some(&parent) => members[(parent as usize).min(function)].push(item),
            None => (solver.items[item as usize].mass, solver.items[item as usize].rounds) = (1.0, 1.0),
        }
    }

    let count: usize = solver.items.len();
    let mut masses: Masses = Masses { frequencies: vec![0.0; count], chances: vec![0.0; count] };
    for (index, item) in solver.items.iter().enumerate().rev().filter(|(_, item)| item.rank != NONE) {
        let of_owner = |values: &[f64]| values.get(item.owner as usize).copied().unwrap_or(1.0);
        let mass: f64 = item.mass.max(LEAST_MASS);
        masses.frequencies[index] = (of_owner(&masses.frequencies) * mass * item.rounds).clamp(1e-150, 1e150);
        masses.chances[index] = of_owner(&masses.chances) * mass;
    }
    masses.frequencies.truncate(blocks);
    masses.chances.truncate(blocks);
    masses
}

impl Solver<'_> {
    /// Solves a natural loop or the whole function, and returns the item that stands for it.
    fn solve_region(&mut self, mut members: Vec<u32>) -> u32 {
        members.sort_unstable_by_key(|&item| self.items[item as usize].rank);
        if let Some(round) = self.flow(&members, 1) {
            return self.package(&members, round);
        }
        self.solve_irreducible_loops(&members);
        members.iter_mut().for_each(|item| *item = find_root(&mut self.outermost, *item));
        members.sort_unstable_by_key(|&item| self.items[item as usize].rank);
        members.dedup();
        let round: Round = self.flow_anyway(&members, 1).0;
        self.package(&members, round)
    }

    /// The items that an item leads to, with their shares.
    fn edges(&mut self, item: u32, edges: &mut Vec<(u32, f64)>) {
        edges.clear();
        if (item as usize) < self.graph.len() {
            let shares =
                self.probabilities[self.graph.edges(item)].iter().map(|share| share.max(LEAST_SHARE));
            edges.extend(self.graph.targets(item).iter().copied().zip(shares));
        } else {
            edges.extend(&self.items[item as usize].exits);
        }
        let total: f64 = edges.iter().map(|edge| edge.1).sum();
        for (target, share) in edges {
            (*target, *share) = (find_root(&mut self.outermost, *target), *share / total);
        }
    }

    fn set_positions(&mut self, members: &[u32], is_set: bool) {
        for (position, &item) in (0..).zip(members) {
            self.position[item as usize] = if is_set { position } else { NONE };
        }
    }

    /// `None` when an edge goes back to a member that is no header.
    fn flow(&mut self, members: &[u32], headers: usize) -> Option<Round> {
        let (round, is_reducible): (Round, bool) = self.flow_anyway(members, headers);
        is_reducible.then_some(round)
    }

    fn flow_anyway(&mut self, members: &[u32], headers: usize) -> (Round, bool) {
        for (position, &item) in members.iter().enumerate() {
            self.items[item as usize].mass = if position < headers { 1.0 / headers as f64 } else { 0.0 };
        }
        self.set_positions(members, true);
        let mut round: Round = Round { returns: vec![0.0; headers], exits: Vec::new() };
        let (mut edges, mut is_reducible): (Vec<(u32, f64)>, bool) = (Vec::new(), true);
        for (source, &item) in members.iter().enumerate() {
            self.edges(item, &mut edges);
            for &(target, share) in &edges {
                let mass: f64 = self.items[item as usize].mass * share;
                match self.position[target as usize] {
                    NONE => round.exits.push((target, mass.max(LEAST_MASS))),
                    header if (header as usize) < headers => round.returns[header as usize] += mass,
                    earlier if earlier as usize <= source => is_reducible = false,
                    _ => self.items[target as usize].mass += mass,
                }
            }
        }
        self.set_positions(members, false);
        (round, is_reducible)
    }

    fn package(&mut self, members: &[u32], round: Round) -> u32 {
        let id: u32 = self.items.len() as u32;
        for &item in members {
            self.outermost[item as usize] = id;
            self.items[item as usize].owner = id;
            self.items[item as usize].exits = Vec::new();
        }
        let rounds: f64 = match round.exits.is_empty() {
            true => ENDLESS_ROUNDS,
            false => 1.0 / round.exits.iter().map(|exit| exit.1).sum::<f64>(),
        };
        let rank: u32 = self.items[members[0] as usize].rank;
        self.items.push(Item { rank, owner: NONE, mass: 0.0, rounds, exits: round.exits });
        self.outermost.push(id);
        self.position.push(NONE);
        id
    }

    /// Makes a loop of each cycle among the members that avoids the first.
    fn solve_irreducible_loops(&mut self, members: &[u32]) {
        self.set_positions(members, true);
        let mut edges: Vec<(u32, f64)> = Vec::new();
        let graph: Graph = Graph::new(members.iter().map(|&item| {
            self.edges(item, &mut edges);
            let positions = edges.iter().map(|&(target, _)| self.position[target as usize]);
            positions.filter(|&position| position != NONE && position != 0).collect::<Vec<u32>>()
        }));
        self.set_positions(members, false);
        let reversed: Graph = graph.reversed();
        for mut cycle in graph.cycles(&reversed) {
            cycle.sort_unstable();
            let is_entry =
                |node: u32| reversed.targets(node).iter().any(|source| cycle.binary_search(source).is_err());
            let entries: Vec<u32> = cycle.iter().copied().filter(|&node| is_entry(node)).collect();
            let is_entry = |node: &u32| entries.binary_search(node).is_ok();
            // The target of a back edge from deeper inside is a header too.
            let is_header = |node: &u32| {
                is_entry(node)
                    || reversed.targets(*node).iter().any(|source| source >= node && !is_entry(source))
            };
            let (headers, others): (Vec<u32>, Vec<u32>) = cycle.iter().copied().partition(is_header);
            let items: Vec<u32> = headers.iter().chain(&others).map(|&node| members[node as usize]).collect();
            let round: Round = self.flow_anyway(&items, headers.len()).0;
            let returned: f64 = round.returns.iter().sum();
            for (&header, &mass) in items.iter().zip(&round.returns).filter(|(_, mass)| **mass > 0.0) {
                self.items[header as usize].mass = mass / returned;
            }
            self.package(&items, round);
        }
    }
}
