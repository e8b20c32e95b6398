//! Decides whether anyone should act: tells a wrapper that was meant to vanish from a deliberate boundary.

use inlinewhy_ir::{SymbolKind, Type};
use inlinewhy_targets::Arch;

use super::cases::{Case, Story, worst_hazard};
use crate::difference::Difference;
use crate::dispatch::{asks_processor, tests_features};
use crate::flow::Frequency;
use crate::judge::Judgement;
use crate::model::{Pair, Side};
use crate::outcome::cost::Size;
use crate::outcome::lift::End;
use crate::outcome::settle::Forecast;
use crate::profile::Flags;
use crate::program::{FunctionId, Program, Site};
use crate::rules::Kind;
use crate::{Outcome, Severity};

/// Up to this cost, calling a function is about as much work as its body.
const TINY: u32 = 80;
/// Up to this cost, LLVM would inline a function if it were allowed to.
const SMALL: u32 = 250;
/// How many clones of an ifunc are looked at.
const MAX_CLONES: usize = 64;

pub(crate) struct Grade {
    pub severity: Severity,
    /// Why a call that stays is no more than a note.
    pub excuse: Option<&'static str>,
    /// How many of the calls are in a loop.
    pub in_loops: u32,
}

pub(super) fn grade(forecast: &Forecast<'_>, case: &Case) -> Grade {
    let pair: Pair<'_> = case.pair(forecast);
    let frequencies: Vec<Frequency> = case
        .calls
        .iter()
        .map(|(edge, landing)| frequency(pair.program, pair.program.site(*edge), &landing.path))
        .collect();
    let hottest: Frequency = frequencies.iter().copied().max().unwrap_or(Frequency::Always);
    let (severity, excuse): (Severity, Option<&str>) = match weigh(forecast, case, &pair, hottest) {
        _ if case.required && case.outcome() == Outcome::Stays => (Severity::Error, None),
        _ if case.required && case.outcome() == Outcome::Unknown => (Severity::Warning, None),
        Ok(severity) if case.outcome() == Outcome::Unknown => (severity.min(Severity::Warning), None),
        Ok(severity) => (severity, None),
        Err(excuse) => (Severity::Note, Some(excuse)),
    };
    Grade {
        severity,
        excuse,
        in_loops: frequencies.iter().filter(|&&frequency| frequency == Frequency::Repeatedly).count() as u32,
    }
}

/// How often a call runs in the function where it lands.
fn frequency(program: &Program<'_>, site: Site, path: &[Site]) -> Frequency {
    let each = || path.iter().chain([&site]).map(|&site| program.frequency(site));
    let rarest: Frequency = each().min().unwrap_or(Frequency::Always);
    if rarest > Frequency::Cold && each().any(|frequency| frequency == Frequency::Repeatedly) {
        Frequency::Repeatedly
    } else {
        rarest
    }
}

/// The severity, or the excuse that makes it a note.
fn weigh(
    forecast: &Forecast<'_>,
    case: &Case,
    pair: &Pair<'_>,
    frequency: Frequency,
) -> Result<Severity, &'static str> {
    let judgement: Judgement = Judgement::of(pair);
    let all = |kinds: &[Kind]| judgement.blockers.iter().all(|blocker| kinds.contains(&blocker.rule.kind));
    match case.story {
        _ if case.outcome() == Outcome::Resolves || case.landing.end == End::TooCostly => {
            return Ok(Severity::Note);
        }
        Story::Allowed | Story::RefusedAtFirst => return Ok(Severity::Note),
        Story::ForcedPastRule => {
            return Ok(worst_hazard(pair, &judgement).map_or(Severity::Note, |(_, hazard)| hazard.severity));
        }
        Story::Refused => {}
    }
    // Compilers mark cleanup calls `noinline` themselves, whatever the callee asks for.
    if frequency <= Frequency::Cold
        && (!pair.forced()
            || pair.call_flags.contains(Flags::NO_INLINE)
                && pair.caller.language() == crate::dialect::Language::Rust)
    {
        return Err("It runs only on the way to a panic or an error, or while unwinding.");
    }
    if pair.forced()
        && pair.callee.node.body.is_some()
        && !(all(&[Kind::Provisional]) && case.outcome() == Outcome::Unknown)
    {
        return Ok(Severity::Error);
    }
    if is_needless_clone(forecast, pair, frequency) {
        return Ok(Severity::Warning);
    }
    if !all(&[Kind::Conflict, Kind::Limit]) || case.outcome() == Outcome::Unknown {
        return Ok(Severity::Note);
    }
    if judgement.blockers.iter().any(|blocker| blocker.rule.kind == Kind::Limit) {
        return Ok(Severity::Warning);
    }
    meant_to_vanish(forecast, case, pair, frequency).map(|()| Severity::Warning)
}

/// Whether the callee is an ifunc for a tiny helper, called from a loop or from another clone.
fn is_needless_clone(forecast: &Forecast<'_>, pair: &Pair<'_>, frequency: Frequency) -> bool {
    let program: &Program<'_> = pair.program;
    let SymbolKind::IFunc(Some(resolver)) = pair.callee.node.symbol.kind else { return false };
    let resolver: FunctionId = program.resolve(pair.callee.id, resolver);
    let named = program.graph[resolver].body.iter().flat_map(|body| &body.references);
    let clones = named
        .map(|&symbol| program.resolve(resolver, symbol))
        .filter(|&clone| program.graph[clone].body.is_some());
    let sizes: Vec<Size> = clones.take(MAX_CLONES).map(|clone| forecast.size(clone)).collect();
    let is_resolver = |function: FunctionId| {
        program.graph[function]
            .referrer
            .is_some_and(|user| matches!(program.graph[user].symbol.kind, SymbolKind::IFunc(_)))
    };
    (frequency == Frequency::Repeatedly || pair.caller.node.referrer.is_some_and(is_resolver))
        && !sizes.is_empty()
        && sizes.iter().all(|size| size.low <= TINY && !size.loops)
}

/// For a call that an attribute keeps: whether its author surely wanted it gone, or why not.
fn meant_to_vanish(
    forecast: &Forecast<'_>,
    case: &Case,
    pair: &Pair<'_>,
    frequency: Frequency,
) -> Result<(), &'static str> {
    let (program, size): (&Program<'_>, Size) = (pair.program, forecast.size(pair.callee.id));
    let types: &inlinewhy_ir::Types = &program.unit(pair.site.function).module.types;
    let takes_vectors: bool =
        program.passed_types(pair.site).any(|ty| matches!(types.get(ty), Type::Vector { .. }));
    let hinted: bool = pair.callee.has(Flags::INLINE_HINT) || takes_vectors;
    let in_loop: bool = frequency == Frequency::Repeatedly;
    let needs_features: bool = pair
        .feature_conflict()
        .is_some_and(|conflict| !Difference::new(pair.callee, &conflict.missing).is_only_tuning());
    if size.loops || size.low > if hinted && in_loop { SMALL } else { TINY } || pair.callee.has(Flags::COLD) {
        return Err(match needs_features {
            true => "The callee does enough work to be a boundary for CPU dispatch, where a call is right.",
            false => "The callee does enough work for the call to cost little.",
        });
    }
    if !needs_features {
        return Ok(());
    }
    let names_no_gpu =
        |side: Side<'_>| side.profile.text("target-cpu").is_none() && side.profile.machine.cpu.is_none();
    if pair.arch() == Arch::Amdgpu && names_no_gpu(pair.caller) && names_no_gpu(pair.callee) {
        return Err(
            "Neither function names a GPU, as in a device library that gets one when it is linked. Pass --cpu to judge it for one.",
        );
    }
    if asks_processor(program, pair.callee.id) && !in_loop {
        return Err("The callee is part of detecting the processor's features, which is done once.");
    }
    // The standard library's functions with features of their own are the intrinsics.
    if pair.callee.is_system() {
        return Ok(());
    }
    let holders =
        || case.landing.path.iter().map(|site| site.function).chain([pair.site.function, pair.caller.id]);
    let behind_test: bool =
        frequency == Frequency::Sometimes && (!hinted || tests_features(program, holders()));
    if behind_test || holders().any(|holder| asks_processor(program, holder)) {
        return Err("The call is behind a test, as in deliberate CPU dispatch.");
    }
    if in_loop {
        return Ok(());
    }
    let forwards: bool =
        program.calls_from(pair.caller.id).count() == 1 && pair.caller.node.referrer.is_some();
    if size.calls || forwards && !hinted {
        return Err("It only forwards to code for that processor, as an entry of a dispatch table does.");
    }
    Ok(())
}
