//! A made-up run of the real functions of some binaries. A real one of this size would take minutes to record.

use std::ops::Range;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use fastrand::Rng;
use xshell::cmd;

use crate::sandbox::Sandbox;

/// How many places call each function.
pub const CALLERS: usize = 12;

pub struct Function {
    pub name: String,
    /// An index into [`Run::binaries`].
    pub binary: usize,
    pub code: Range<u64>,
}

/// A function, and an address in its binary.
pub type Frame<'r> = (&'r Function, u64);

pub struct Run {
    pub binaries: [PathBuf; 2],
    pub functions: Vec<Function>,
    /// The positions of each binary's functions.
    ranges: Vec<Range<usize>>,
}

impl Run {
    pub fn new(shell: &Sandbox, binaries: [PathBuf; 2]) -> Result<Run> {
        let (mut functions, mut ranges): (Vec<Function>, Vec<Range<usize>>) = (Vec::new(), Vec::new());
        for (binary, path) in binaries.iter().enumerate() {
            let (start, table): (usize, Option<&str>) =
                (functions.len(), (binary > 0).then_some("--dynamic"));
            for line in cmd!(shell, "nm --defined-only --print-size {table...} {path}").read()?.lines() {
                if let [address, size, "T" | "t" | "W", name, ..] = Vec::from_iter(line.split([' ', '@']))[..]
                {
                    let address: u64 = u64::from_str_radix(address, 16)?;
                    let code: Range<u64> = address..address + u64::from_str_radix(size, 16)?.max(1);
                    functions.push(Function { name: name.to_owned(), binary, code });
                }
            }
            ensure!(functions.len() > start, "{} has no symbols", path.display());
            ranges.push(start..functions.len());
        }
        Ok(Run { binaries, functions, ranges })
    }

    /// A stack from its leaf up. Each binary has half of them, and most are in a few of its functions.
    pub fn stack(&self, random: &mut Rng, depth: usize) -> Vec<Frame<'_>> {
        let among: &Range<usize> = &self.ranges[random.usize(..self.ranges.len())];
        let mut at: usize = among.start + (random.f64().powi(4) * among.len() as f64) as usize;
        let leaf: &Function = &self.functions[at];
        let mut stack: Vec<Frame<'_>> = vec![(leaf, random.u64(leaf.code.clone()))];
        while stack.len() < depth {
            let address: u64;
            (at, address) = self.caller(at, random.usize(..CALLERS));
            stack.push((&self.functions[at], address));
        }
        stack
    }

    /// One of the [`CALLERS`] of a function, in the same binary, and the address of its call.
    pub fn caller(&self, callee: usize, which: usize) -> (usize, u64) {
        let mut random: Rng = Rng::with_seed((callee * CALLERS + which) as u64);
        let caller: usize = random.usize(self.ranges[self.functions[callee].binary].clone());
        (caller, random.u64(self.functions[caller].code.clone()))
    }
}
