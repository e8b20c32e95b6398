//! A helper stays a call, and so runs without the features of its caller.

use std::cell::OnceCell;

use inlinewhy_ir::code::{Operation, Value};
use inlinewhy_targets::{Arch, FeatureSet, Target};
use rustc_hash::FxHashSet;

use super::verdict::Judgement;
use super::{CallId, CallSite, Cause, Explanation, Flags, Function, Manual, Remedy, Rule};
use crate::program::control_flow::Frequency;
use crate::program::cpu_detection;

pub(crate) static RULE: Rule = Rule {
    id: "lost-target-features",
    manual: Manual {
        summary: "A helper stays a call, and so runs without the features of its caller",
        what: "A function with target features calls one without, and the call stays. The helper is then \
            compiled for the baseline. It is reported only where that surely costs: on x86, a fused \
            multiply-add without `fma` and rounding without `sse4.1` become library calls, and a count of \
            bits without `popcnt` becomes a dozen instructions. It is a warning when that happens in a loop, \
            unless the caller has a loop of its own and the helper may only finish the remainder.",
        why: "A function gets the features of its caller only by being inlined into it.",
        versions: "All.",
        example: "",
        example_llvm: 0,
        fix: "Force the helper to be inlined, or give it the features too.",
        mirrors: "",
    },
    ..Rule::USUAL
};

/// An operation that one feature makes a single instruction of.
pub(crate) struct Gain {
    /// The intrinsics, without `llvm.` and their types.
    intrinsics: &'static [&'static str],
    feature: &'static str,
    operation: &'static str,
    without: &'static str,
}

const LIBRARY_CALL: &str = "a call to the maths library";

static GAINS: [Gain; 3] = [
    Gain { intrinsics: &["fma"], feature: "fma", operation: "fused multiply-add", without: LIBRARY_CALL },
    Gain {
        intrinsics: &["floor", "ceil", "trunc", "rint", "nearbyint", "roundeven"],
        feature: "sse4.1",
        operation: "rounding",
        without: LIBRARY_CALL,
    },
    Gain {
        intrinsics: &["ctpop"],
        feature: "popcnt",
        operation: "count of bits",
        without: "a dozen instructions",
    },
];

/// An operation of the callee that its caller's features would speed up.
#[derive(Clone, Copy)]
pub(crate) struct Loss {
    gain: &'static Gain,
    site: CallId,
    pub in_loop: bool,
}

/// The worst loss in the callee.
pub(crate) fn find(call: &CallSite<'_>) -> Option<Loss> {
    let CallSite { caller, callee, program, .. } = *call;
    let target: &Target = call.target().filter(|_| call.arch() == Arch::X86)?;
    let (own, wanted): (&FeatureSet, &FeatureSet) =
        (callee.attributes.features()?, caller.attributes.features()?);
    let is_lost = |gain: &&Gain| {
        target.feature(gain.feature).is_some_and(|it| wanted.contains(it) && !own.contains(it))
    };
    let lost: Vec<&'static Gain> = GAINS.iter().filter(is_lost).collect();
    if lost.is_empty() || callee.has(Flags::COLD) || call.feature_conflict().is_some() {
        return None;
    }
    let counts: OnceCell<FxHashSet<u32>> = OnceCell::new();
    let loss = |site: CallId| {
        let (name, types): (&str, &str) =
            program.symbol(program.named_callee(site)?).strip_prefix("llvm.")?.split_once('.')?;
        let gain: &'static Gain = lost.iter().find(|gain| gain.intrinsics.contains(&name))?;
        // No feature has an instruction for the wider floats.
        let is_native: bool = !types.ends_with("f80") && !types.ends_with("f128");
        let frequency: Frequency = program.frequency(site);
        let is_test: bool =
            name == "ctpop" && !counts.get_or_init(|| true_counts(&callee)).contains(&site.call);
        (is_native && frequency > Frequency::Cold && !is_test).then_some(Loss {
            gain,
            site,
            in_loop: frequency == Frequency::Repeatedly,
        })
    };
    let worst = program.sites_in(callee.id).filter_map(loss).min_by_key(|loss| !loss.in_loop);
    worst.filter(|_| callee.is_editable() && !cpu_detection::asks_processor(program, callee.id))
}

/// The calls whose result is more than compared. LLVM writes a test for a power of two as a count of bits,
/// and turns it back where that has no instruction.
fn true_counts(function: &Function<'_>) -> FxHashSet<u32> {
    let Ok(code) = function.unit.module.code(function.node.id) else { return FxHashSet::default() };
    let users = code.instructions().filter(|(_, it)| !matches!(it.operation, Operation::Compare(_)));
    let call = |value: &Value| match code.instruction(value.instruction()?).operation {
        Operation::Call(id) => Some(id.index() as u32),
        _ => None,
    };
    users.flat_map(|(_, it)| code.operands(it)).filter_map(call).collect()
}

pub(crate) fn explain(call: &CallSite<'_>, loss: Loss) -> Explanation {
    let CallSite { caller, callee, .. } = *call;
    let Gain { feature, operation, without, .. } = *loss.gain;
    let why: String = format!(
        "{callee} is not inlined, so it is compiled without {feature}, which {caller} has. Each {operation} in it becomes {without}, in place of one instruction."
    );
    Explanation::new(Cause::Callee, why)
        .call(loss.site, format!("this {operation} becomes {without}"))
        .function(&callee, &["target-features"], format!("lacks {feature}"))
        .fact("missing", vec![feature.to_owned()])
        .remedy(Remedy::force(call).filter(|_| Judgement::of(call).is_clear()))
        .remedy(Remedy::add_features(call, &callee, &[feature]))
}
