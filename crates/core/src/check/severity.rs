//! Decides whether anyone should act: tells a wrapper that was meant to vanish from a deliberate boundary.

use inlinewhy_ir::{SymbolKind, Type};
use inlinewhy_targets::Arch;

use super::candidates::Candidate;
use crate::cost::estimate::Size;
use crate::cost::thresholds::{SMALL, TINY};
use crate::finding::diagnosis::Status;
use crate::finding::must_inline;
use crate::forecast::bottom_up::Forecast;
use crate::forecast::call_copy::End;
use crate::program::attributes::Flags;
use crate::program::call_site::{CallSite, Function};
use crate::program::control_flow::Frequency;
use crate::program::cpu_detection::{asks_processor, tests_features};
use crate::program::front_end::Language;
use crate::program::{FunctionId, Program};
use crate::rules::shared::feature_gap::FeatureGap;
use crate::rules::verdict::Judgement;
use crate::rules::{Kind, call_through_alias};
use crate::types::{Outcome, Severity};

/// How many clones of an ifunc are looked at.
const MAX_CLONES: usize = 64;

pub(crate) struct Grade {
    pub severity: Severity,
    /// Why a call that stays is no more than a note.
    pub why_note: Option<&'static str>,
    /// How many of the calls are in a loop.
    pub in_loops: u32,
}

pub(super) fn grade(forecast: &Forecast<'_>, candidate: &Candidate) -> Grade {
    let call: CallSite<'_> = candidate.call_site(forecast);
    let frequencies: Vec<Frequency> = candidate
        .calls
        .iter()
        .map(|(edge, copy)| call.program.frequency(call.program.site(*edge)).within(copy.frequency))
        .collect();
    let hottest: Frequency = frequencies.iter().copied().max().unwrap_or(Frequency::Always);
    let required: Option<Severity> =
        must_inline::severity(candidate.outcome()).filter(|_| candidate.required);
    let (severity, why_note): (Severity, Option<&str>) = match required
        .map_or_else(|| weigh(forecast, candidate, &call, hottest), Ok)
    {
        Ok(severity) if candidate.outcome() == Outcome::Unknown => (severity.min(Severity::Warning), None),
        Ok(severity) => (severity, None),
        Err(why_note) => (Severity::Note, Some(why_note)),
    };
    Grade {
        severity,
        why_note,
        in_loops: frequencies.iter().filter(|&&frequency| frequency == Frequency::Repeatedly).count() as u32,
    }
}

/// The severity, or why it is only a note.
fn weigh(
    forecast: &Forecast<'_>,
    candidate: &Candidate,
    call: &CallSite<'_>,
    frequency: Frequency,
) -> Result<Severity, &'static str> {
    let judgement: Judgement = Judgement::of(call);
    let all = |kinds: &[Kind]| judgement.blockers.iter().all(|blocker| kinds.contains(&blocker.rule.kind));
    match candidate.status {
        _ if candidate.outcome() == Outcome::Resolves || candidate.copy.end == End::TooCostly => {
            return Ok(Severity::Note);
        }
        Status::Allowed | Status::RefusedAtFirst => return Ok(Severity::Note),
        Status::ForcedPastRule => {
            return Ok(judgement.worst_hazard(call).map_or(Severity::Note, |(_, hazard)| hazard.severity));
        }
        Status::Refused => {}
    }
    // Compilers mark cleanup calls `noinline` themselves, whatever the callee asks for.
    if frequency <= Frequency::Cold
        && (!call.forced()
            || call.flags.contains(Flags::NO_INLINE) && call.caller.language() == Language::Rust)
    {
        return Err("It runs only on the way to a panic or an error, or while unwinding.");
    }
    if call.forced()
        && call.callee.node.body.is_some()
        && !(all(&[Kind::Provisional, Kind::ProvisionalUnlessForced])
            && candidate.outcome() == Outcome::Unknown)
    {
        return Ok(Severity::Error);
    }
    if is_needless_clone(forecast, call, frequency) || is_needless_alias(forecast, call, frequency) {
        return Ok(Severity::Warning);
    }
    if !all(&[Kind::Conflict, Kind::Limit]) || candidate.outcome() == Outcome::Unknown {
        return Ok(Severity::Note);
    }
    if judgement.has(Kind::Limit) {
        return Ok(Severity::Warning);
    }
    meant_to_vanish(forecast, candidate, call, frequency).map(|()| Severity::Warning)
}

/// Whether the callee is an ifunc for a tiny helper, called from a loop or from another clone.
fn is_needless_clone(forecast: &Forecast<'_>, call: &CallSite<'_>, frequency: Frequency) -> bool {
    let program: &Program<'_> = call.program;
    let SymbolKind::IFunc(Some(resolver)) = call.callee.node.symbol.kind else { return false };
    let resolver: FunctionId = program.resolve(call.callee.id, resolver);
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
    (frequency == Frequency::Repeatedly || call.caller.node.referrer.is_some_and(is_resolver))
        && !sizes.is_empty()
        && sizes.iter().all(|size| size.low <= TINY && !size.loops)
}

/// Whether the callee is an exported alias of a tiny function, called from a loop.
fn is_needless_alias(forecast: &Forecast<'_>, call: &CallSite<'_>, frequency: Frequency) -> bool {
    let is_tiny = |target: FunctionId| {
        let size: Size = forecast.size(target);
        size.low <= TINY
            && !size.loops
            && !size.calls
            && !call.program.attributes(target).has(Flags::NO_INLINE)
    };
    frequency == Frequency::Repeatedly && call_through_alias::exported_target(call).is_some_and(is_tiny)
}

/// For a call that an attribute keeps: whether its author surely wanted it gone, or why not.
fn meant_to_vanish(
    forecast: &Forecast<'_>,
    candidate: &Candidate,
    call: &CallSite<'_>,
    frequency: Frequency,
) -> Result<(), &'static str> {
    let (program, size): (&Program<'_>, Size) = (call.program, forecast.size(call.callee.id));
    let types: &inlinewhy_ir::Types = &program.unit(call.id.function).module.types;
    let takes_vectors: bool =
        program.passed_types(call.id).any(|ty| matches!(types.get(ty), Type::Vector { .. }));
    let hinted: bool = call.callee.has(Flags::INLINE_HINT) || takes_vectors;
    let in_loop: bool = frequency == Frequency::Repeatedly;
    let needs_features: bool = call
        .feature_conflict()
        .is_some_and(|conflict| !FeatureGap::new(call.callee, &conflict.missing).is_only_tuning());
    if size.loops || size.low > if hinted && in_loop { SMALL } else { TINY } || call.callee.has(Flags::COLD) {
        return Err(match needs_features {
            true => "The callee does enough work to be a boundary for CPU dispatch, where a call is right.",
            false => "The callee does enough work for the call to cost little.",
        });
    }
    if !needs_features {
        return Ok(());
    }
    let names_no_gpu = |function: Function<'_>| {
        function.attributes.text("target-cpu").is_none() && function.attributes.machine.cpu.is_none()
    };
    if call.arch() == Arch::Amdgpu && names_no_gpu(call.caller) && names_no_gpu(call.callee) {
        return Err(
            "Neither function names a GPU, as in a device library that gets one when it is linked. Pass --cpu to judge it for one.",
        );
    }
    if asks_processor(program, call.callee.id) && !in_loop {
        return Err("The callee is part of detecting the processor's features, which is done once.");
    }
    // The standard library's functions with features of their own are the intrinsics.
    if call.callee.is_system() {
        return Ok(());
    }
    // Dispatch pays only around a loop, not inside it.
    if in_loop && size.low <= TINY && !size.calls && !asks_processor(program, call.callee.id) {
        return Ok(());
    }
    let holders =
        || candidate.copy.path.iter().map(|site| site.function).chain([call.id.function, call.caller.id]);
    let behind_test: bool =
        frequency == Frequency::Sometimes && (!hinted || tests_features(program, holders()));
    if behind_test || holders().any(|holder| asks_processor(program, holder)) {
        return Err("The call is behind a test, as in deliberate CPU dispatch.");
    }
    if in_loop {
        return Ok(());
    }
    let forwards: bool =
        program.calls_from(call.caller.id).count() == 1 && call.caller.node.referrer.is_some();
    if size.calls || forwards && !hinted {
        return Err("It only forwards to code for that processor, as an entry of a dispatch table does.");
    }
    Ok(())
}
