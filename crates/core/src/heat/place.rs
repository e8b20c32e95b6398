//! Puts what a profile says of a callee on the call instructions that reached it.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use inlinewhy_ir::Frame;
use inlinewhy_profile::{Call, Place};
use rustc_hash::{FxHashMap, FxHashSet};

use super::estimate::{Estimator, Flow};
use super::join::{Joined, is_system};
use crate::hotness::table::Bar;
use crate::hotness::{Hotness, RanId, short_name};
use crate::program::control_flow::Frequency;
use crate::program::stage::Stage;
use crate::program::{CallId, FunctionId, Program};
use crate::source::language::file_name;
use crate::symbol;

/// How far the calls that a caller's samples suggest may be from those that its callee's do.
const SLACK: f64 = 4.0;
/// What a call is taken to run when its body is not at hand.
const USUAL_WORK: f64 = 30.0;
/// The least that a caller runs for one call: an argument, the call, and a test of a loop or the like.
const CALLER_WORK: f64 = 4.0;
/// A callee with fewer samples may owe them to chance.
const LEAST_SAMPLES: f64 = 5.0;
/// With so many different callees of its own, a function whose body is not at hand is taken to be large.
const MANY_CALLEES: usize = 10;
/// How many functions, one inlined into the other since the run, a call is followed through.
const MAX_DEPTH: usize = 4;

struct Placer<'a, 'p> {
    joined: &'a Joined<'a>,
    estimator: &'a Estimator<'p>,
    program: &'a Program<'a>,
    hotness: &'a Hotness,
    /// For each callee and call: the [`Hotness::amount`], and whether the profile names the caller.
    amounts: BTreeMap<(RanId, CallId), (f64, bool)>,
    /// The callers and callees whose calls have found their instructions.
    placed: FxHashSet<(RanId, RanId)>,
}

pub(super) fn flows(joined: &Joined<'_>, estimator: &Estimator<'_>) -> Vec<Flow> {
    let (program, hotness): (&Program<'_>, &Hotness) = (joined.program, joined.hotness);
    let mut placer: Placer<'_, '_> = Placer {
        joined,
        estimator,
        program,
        hotness,
        amounts: BTreeMap::new(),
        placed: FxHashSet::default(),
    };
    joined.functions.keys().for_each(|&caller| placer.by_caller(caller));
    joined.functions.keys().for_each(|&callee| placer.by_line_alone(callee));
    if !hotness.is_counted() {
        let sampled = program.definitions().filter(|&it| joined.weight(it) > 0.0);
        let mut indirect: FxHashMap<String, Vec<CallId>> = FxHashMap::default();
        for site in sampled.flat_map(|it| program.indirect_sites(it)) {
            indirect.entry(placer.type_of(site)).or_default().push(site);
        }
        joined.functions.keys().for_each(|&callee| placer.without_stacks(callee, &indirect));
    }
    placer
        .amounts
        .iter()
        .map(|(&(callee, site), &(amount, is_seen))| placer.flow(callee, site, amount, is_seen))
        .collect()
}

impl Placer<'_, '_> {
    /// The calls that the profile has from one function.
    fn by_caller(&mut self, caller: RanId) {
        let sites: Vec<CallId> =
            self.joined.bodies(caller).flat_map(|it| sites_in(self.program, it)).collect();
        self.among(caller, &sites, 1.0, 0);
    }

    /// Puts this `part` of a function's calls on the `sites` that hold its code, `depth` inlinings below their function.
    fn among(&mut self, caller: RanId, sites: &[CallId], part: f64, depth: usize) {
        let (program, joined, hotness) = (self.program, self.joined, self.hotness);
        let mut direct: FxHashMap<RanId, Vec<CallId>> = FxHashMap::default();
        let mut indirect: Vec<CallId> = Vec::new();
        for &site in sites {
            match program.named_callee(site) {
                Some(named) => {
                    joined.ran(named).iter().for_each(|&it| direct.entry(it).or_default().push(site))
                }
                None => indirect.push(site),
            }
        }
        let brought = LazyCell::new(|| joined.brought_by(sites));
        let calls: Vec<&Call> = hotness.calls_from(caller).collect();
        let has_places: bool = calls.iter().any(|it| it.place.is_some());
        for calls in calls.chunk_by(|one, other| one.callee == other.callee) {
            let callee: RanId = calls[0].callee.0;
            let direct: &[CallId] = direct.get(&callee).map_or(&[], Vec::as_slice);
            let indirect: Vec<CallId> =
                indirect.iter().copied().filter(|&it| self.may_reach(it, callee)).collect();
            let mut lines: FxHashMap<u32, Vec<(CallId, Frame)>> = FxHashMap::default();
            for (site, frame) in direct.iter().chain(&indirect).filter_map(|&it| Some((it, self.frame(it)?)))
            {
                lines.entry(frame.line).or_default().push((site, frame));
            }
            let on_line = |call: &&Call| {
                // A call that the optimiser merged from several is on line 0.
                let line: u32 = call.place.as_ref().map(|it| it.line).or(has_places.then_some(0))?;
                let fits =
                    |it: &&(CallId, Frame)| call.place.as_ref().is_none_or(|place| is_at(&it.1, place));
                let here = lines.get(&line)?.iter().filter(fits).map(|it| it.0);
                let (named, others): (Vec<CallId>, Vec<CallId>) =
                    here.partition(|&it| program.named_callee(it).is_some());
                Some(if named.is_empty() { others } else { named }).filter(|sites| !sites.is_empty())
            };
            // Lines that have moved could meet the wrong calls, so they count only if all of them fit.
            if let Some(sites) = calls.iter().map(on_line).collect::<Option<Vec<Vec<CallId>>>>() {
                calls.iter().zip(sites).for_each(|(call, sites)| self.place(call, &sites, part));
                continue;
            }
            // A callee that has been inlined since the run has left its own calls here.
            let may_be_inlined: bool =
                direct.is_empty() && callee != caller && depth < MAX_DEPTH && hotness.is_own(callee);
            if let Some(inner) = may_be_inlined.then(|| brought.get(&callee)).flatten() {
                let own: f64 = calls.iter().map(|call| hotness.amount(call)).sum();
                let own_part: f64 = own / hotness.whole_amount(callee).max(own).max(1.0);
                self.among(callee, inner, part * own_part, depth + 1);
                continue;
            }
            let has_lines: bool = !lines.is_empty() && calls.iter().any(|it| it.place.is_some());
            let is_likely = |&site: &CallId| {
                joined.functions.contains_key(&callee)
                    || !has_lines
                        && (hotness.is_counted() || program.frequency(site) == Frequency::Repeatedly)
            };
            let likely: Vec<CallId> = indirect.into_iter().filter(is_likely).collect();
            let sites: &[CallId] = if direct.is_empty() { &likely } else { direct };
            calls.iter().for_each(|call| self.place(call, sites, part));
        }
    }

    /// Before inlining, a call is still in a function that the run knew only as part of another.
    fn by_line_alone(&mut self, callee: RanId) {
        let program: &Program<'_> = self.program;
        let is_early = |site: &CallId| program.unit(site.function).stage == Stage::BeforeInlining;
        let early = self.direct_sites(callee).into_iter().filter(is_early);
        let frames: Vec<(CallId, Frame)> = early.filter_map(|it| Some((it, self.frame(it)?))).collect();
        let open = self.hotness.calls_to(callee).filter(|it| !self.placed.contains(&(it.caller.0, callee)));
        for (call, place) in Vec::from_iter(open.filter_map(|it| Some((it, it.place.as_ref()?)))) {
            let sites: Vec<CallId> = frames.iter().filter(|it| is_at(&it.1, place)).map(|it| it.0).collect();
            self.place(call, &sites, 1.0);
        }
    }

    /// The samples of a callee that have no stack, or one that skips the caller, as it does when the callee has no
    /// frame. They are shared out by how much each caller ran.
    fn without_stacks(&mut self, callee: RanId, indirect: &FxHashMap<String, Vec<CallId>>) {
        let (program, joined, hotness) = (self.program, self.joined, self.hotness);
        let functions: &[FunctionId] = &joined.functions[&callee];
        let mut sites: Vec<CallId> = self.direct_sites(callee);
        let pointees = functions.iter().filter(|&&it| program.graph[it].referrer.is_some());
        sites.extend(pointees.filter_map(|&it| indirect.get(&self.signature(it)?)).flatten());
        let callers: FxHashSet<FunctionId> = sites.iter().map(|site| site.function).collect();
        let is_seen_here: bool =
            hotness.calls_to(callee).any(|it| self.placed.contains(&(it.caller.0, callee)));
        let is_caller = |id: RanId| joined.bodies(id).any(|it| callers.contains(&it));
        let skips_caller = |above: RanId| match joined.bodies(above).next() {
            Some(body) => program.calls_from(body).any(|edge| callers.contains(&program.callee(edge))),
            None => !is_seen_here && hotness.calls_from(above).any(|it| is_caller(it.callee.0)),
        };
        let is_settled =
            |it: &&Call| self.placed.contains(&(it.caller.0, callee)) || !skips_caller(it.caller.0);
        let settled: f64 = hotness.calls_to(callee).filter(is_settled).map(|it| it.weight as f64).sum();
        let rest: f64 = hotness.whole_amount(callee) - settled;
        if rest <= 0.0 || sites.is_empty() {
            return;
        }
        let mut parts: Vec<f64> = sites.iter().map(|&site| self.calls_by_caller(site)).collect();
        let has_no_others = |&it: &FunctionId| program.graph[it].symbol.linkage.is_local();
        let least: f64 = match functions.iter().all(has_no_others) {
            true if parts.iter().all(|&part| part == 0.0) && hotness.function(callee).file.is_some() => {
                parts = sites.iter().map(|&site| self.estimator.frequency(site)).collect();
                0.0
            }
            true => 0.0,
            // Callers in other modules take the part that those here cannot account for.
            false => rest / self.estimator.effort(functions[0]).map_or(USUAL_WORK, |it| it.per_call) / SLACK,
        };
        let whole: f64 = parts.iter().sum::<f64>().max(least);
        for (site, part) in sites.into_iter().zip(parts).filter(|it| it.1 > 0.0) {
            self.amounts.entry((callee, site)).or_default().0 += rest * part / whole;
        }
    }

    /// Shares a `portion` of a call of the profile among instructions, as LLVM expects them to run.
    fn place(&mut self, call: &Call, sites: &[CallId], portion: f64) {
        let part = |&site: &CallId| if sites.len() > 1 { self.estimator.frequency(site) } else { 1.0 };
        let parts: Vec<f64> = sites.iter().map(part).collect();
        let (amount, whole): (f64, f64) = (self.hotness.amount(call) * portion, parts.iter().sum());
        for (&site, part) in sites.iter().zip(parts).filter(|_| amount > 0.0) {
            let known: &mut (f64, bool) = self.amounts.entry((call.callee.0, site)).or_default();
            *known = (known.0 + amount * part / whole, true);
            self.placed.insert((call.caller.0, call.callee.0));
        }
    }

    fn flow(&self, id: RanId, site: CallId, amount: f64, is_seen: bool) -> Flow {
        let (joined, hotness): (&Joined<'_>, &Hotness) = (self.joined, self.hotness);
        let (ran, whole) = (hotness.function(id), hotness.whole_amount(id).max(amount));
        let named: Option<FunctionId> = self.program.named_callee(site);
        let callee: Option<FunctionId> = named.or_else(|| joined.functions.get(&id).map(|all| all[0]));
        let effort = callee.and_then(|it| self.estimator.effort(it));
        // The samples of a loop say little of how often it was entered, but the caller pays for each time.
        let calls: f64 = match effort {
            _ if hotness.is_counted() => amount,
            Some(it) if it.has_loop => (amount / it.per_call).min(joined.weight(site.function) / CALLER_WORK),
            Some(it) => amount / it.per_call,
            None => (amount / CALLER_WORK).min(self.calls_by_caller(site)),
        };
        let samples: f64 = ran.weight as f64 / hotness.profile.total as f64 * hotness.profile.samples as f64;
        let mut callees: Vec<RanId> = hotness.calls_from(id).map(|it| it.callee.0).collect();
        callees.dedup();
        let is_apart = |&caller: &RanId| {
            hotness.function(caller).object.as_ref().zip(ran.object.as_ref()).is_some_and(|(a, b)| a != b)
        };
        let bar: Option<Bar> = match effort {
            None if is_system(ran) || joined.ran(site.function).iter().any(is_apart) => Some(Bar::Library),
            None if callees.len() >= MANY_CALLEES => Some(Bar::Size),
            None if callees.contains(&id) => Some(Bar::Recursion),
            _ if hotness.profile.samples > 0 && samples < LEAST_SAMPLES - 0.5 => Some(Bar::FewSamples),
            _ => None,
        };
        Flow {
            site,
            callee,
            target: named.is_none().then(|| match callee {
                Some(callee) => symbol::short(self.program.symbol(callee)),
                None => short_name(&ran.name),
            }),
            calls,
            work: hotness.is_counted().then(|| ran.weight as f64 / whole),
            part: amount / whole,
            is_seen,
            bar,
        }
    }

    /// How often a call ran, judged by its caller's samples.
    fn calls_by_caller(&self, site: CallId) -> f64 {
        match self.joined.entries(site.function, self.estimator) {
            0.0 => 0.0,
            entries => entries * self.estimator.frequency(site),
        }
    }

    fn direct_sites(&self, callee: RanId) -> Vec<CallId> {
        let edges = self.joined.functions[&callee].iter().flat_map(|&it| self.program.calls_to(it));
        edges.map(|edge| self.program.site(edge)).collect()
    }

    /// Whether an indirect call could have gone there. The compiler adds calls of its own to the C library.
    fn may_reach(&self, site: CallId, callee: RanId) -> bool {
        let fits = |&function: &FunctionId| {
            let node = &self.program.graph[function];
            (node.referrer.is_some() || !node.symbol.linkage.is_local() && node.callers == 0)
                && self.signature(function).is_none_or(|it| it == self.type_of(site))
        };
        match self.joined.functions.get(&callee) {
            Some(functions) => functions.iter().any(fits),
            None => !is_system(self.hotness.function(callee)),
        }
    }

    fn type_of(&self, site: CallId) -> String {
        self.program.unit(site.function).module.types.display(self.program.call(site).ty)
    }

    fn signature(&self, function: FunctionId) -> Option<String> {
        Some(
            self.program
                .unit(function)
                .module
                .types
                .display(self.program.graph[function].symbol.function()?.ty),
        )
    }

    fn frame(&self, site: CallId) -> Option<Frame> {
        let holder = &self.program.graph[site.function];
        self.program.unit(site.function).module.innermost_frame(holder.id, self.program.call(site).location?)
    }
}

fn is_at(frame: &Frame, place: &Place) -> bool {
    frame.line == place.line && file_name(&frame.file.name) == file_name(&place.file)
}

/// Its calls by name and through pointers.
fn sites_in<'a>(program: &'a Program<'_>, function: FunctionId) -> impl Iterator<Item = CallId> + 'a {
    program.calls_from(function).map(|edge| program.site(edge)).chain(program.indirect_sites(function))
}
