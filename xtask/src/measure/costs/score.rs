//! Compares the model's figures for one module with the real inliner's.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt;
use std::ops::AddAssign;

use inlinewhy_cost::{Analyzer, Settings, WhatIf};
use inlinewhy_ir::{Callee, Module};

use crate::oracle::{INLINED, Remark, figures};

/// A cost and a threshold.
pub type Figures = (i32, i32);
/// The figures of the calls from each caller to each callee.
type Calls<'a> = BTreeMap<(&'a str, &'a str), BTreeSet<Figures>>;

/// Each measure, with the share of calls that must meet it.
pub const TARGETS: [(&str, f64); 4] =
    [("exact cost", 0.90), ("cost within 10%", 0.98), ("exact threshold", 0.97), ("same decision", 0.99)];

#[derive(Debug, Clone, Copy, Default)]
pub struct Score {
    pub calls: u32,
    /// How many meet each of [`TARGETS`].
    pub met: [u32; 4],
}

impl Score {
    pub fn share(&self, measure: usize) -> f64 {
        f64::from(self.met[measure]) / f64::from(self.calls.max(1))
    }

    pub fn passes(&self) -> bool {
        self.calls > 0 && TARGETS.iter().enumerate().all(|(measure, target)| self.share(measure) >= target.1)
    }
}

impl AddAssign for Score {
    fn add_assign(&mut self, other: Score) {
        self.calls += other.calls;
        self.met.iter_mut().zip(other.met).for_each(|(met, more)| *met += more);
    }
}

/// The cells of a Markdown table.
impl fmt::Display for Score {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.calls)?;
        (0..TARGETS.len()).try_for_each(|measure| write!(formatter, " | {:.1}%", 100.0 * self.share(measure)))
    }
}

/// What the inliner said while nothing had been inlined into either function.
fn real(remarks: &str) -> Calls<'_> {
    let (mut changed, mut calls): (HashSet<&str>, Calls<'_>) = Default::default();
    for (text, remark) in remarks.lines().filter_map(|text| Some((text, Remark::parse(text)?))) {
        if let Some(figures) = figures(text)
            && !changed.contains(remark.caller)
            && !changed.contains(remark.callee)
        {
            calls.entry((remark.caller, remark.callee)).or_default().insert(figures);
        }
        if remark.verdict == INLINED {
            changed.insert(remark.caller);
        }
    }
    calls
}

fn modelled<'m>(module: &'m Module, settings: Settings, wanted: &Calls<'_>) -> Calls<'m> {
    let analyzer: Analyzer<'_> = Analyzer::new(module, settings);
    let mut calls: Calls<'m> = Calls::new();
    for (id, caller, function) in module.functions() {
        for (index, call) in function.body.iter().flat_map(|body| body.calls.iter().enumerate()) {
            let Callee::Symbol(callee) = call.callee else { continue };
            let pair: (&str, &str) = (&caller.name, &module.symbol(callee).name);
            if wanted.contains_key(&pair)
                && let Ok(analysis) = analyzer.site(id, index).analyze(&WhatIf::default())
                && analysis.is_decided_by_cost()
            {
                calls.entry(pair).or_default().insert((analysis.cost, analysis.threshold));
            }
        }
    }
    calls
}

/// Each distinct figure of LLVM's counts once, against the nearest of ours between the same two functions.
/// Also returns a line for each that is not exact.
pub fn compare(module: &Module, settings: Settings, remarks: &str) -> (Score, Vec<String>) {
    let real: Calls<'_> = real(remarks);
    let ours: Calls<'_> = modelled(module, settings, &real);
    let (mut score, mut misses): (Score, Vec<String>) = Default::default();
    for (pair, &theirs) in real.iter().flat_map(|(pair, all)| all.iter().map(move |figures| (pair, figures)))
    {
        let distance = |it: &Figures| (it.0.abs_diff(theirs.0), it.1.abs_diff(theirs.1));
        let nearest: Option<Figures> = ours.get(pair).into_iter().flatten().copied().min_by_key(distance);
        let is_inlined = |(cost, threshold): Figures| cost < threshold.max(1);
        let met: [bool; 4] = nearest.map_or([false; 4], |it| {
            let is_near: bool = f64::from(distance(&it).0) <= (f64::from(theirs.0).abs() / 10.0).max(5.0);
            [it.0 == theirs.0, is_near, it.1 == theirs.1, is_inlined(it) == is_inlined(theirs)]
        });
        score += Score { calls: 1, met: met.map(u32::from) };
        if nearest != Some(theirs) {
            misses.push(format!("{} -> {}: LLVM {theirs:?}, model {nearest:?}", pair.0, pair.1));
        }
    }
    (score, misses)
}
