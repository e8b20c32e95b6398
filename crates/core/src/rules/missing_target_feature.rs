//! The callee has a target feature that the caller lacks.

use inlinewhy_targets::{Arch, FeatureSet};

use super::{Kind, Manual, Rule};
use crate::Severity;
use crate::dialect::Language;
use crate::difference::Difference;
use crate::explanation::{Cause, Explanation, Hazard, Remedy};
use crate::judge::Objection;
use crate::model::{Edit, Pair, Side, TARGET_ATTRIBUTES};
use crate::profile::Flags;
use crate::program::stage::Stage;
use crate::program::{FunctionId, Site};
use crate::role::Role;

pub(crate) static RULE: Rule = Rule {
    id: "missing-target-feature",
    manual: Manual {
        summary: "The callee has a target feature that the caller lacks",
        what: "LLVM expands `\"target-cpu\"`, `\"tune-cpu\"` and `\"target-features\"` into a set for each \
            function, drops the features that it ignores, and requires the callee's set to be a subset \
            of the caller's. Tuning features count unless they are ignored, so `-mtune` alone can block. \
            Up to LLVM 22 `alwaysinline` overrides the rule, and the back end aborts if the body needs a \
            missing feature.",
        why: "The callee's instructions might not exist on the processors that the caller runs on.",
        versions: "All, on x86, AMDGPU, AArch64, Arm and WebAssembly; from 19 on RISC-V; from 20 on most other \
            targets. From 23 it stops forced calls too.",
        example: r#"target triple = "x86_64-unknown-linux-gnu"
define void @callee() "target-features"="+avx2" {
  ret void
}
define void @caller() {
  call void @callee()
  ret void
}
"#,
        example_llvm: 22,
        fix: "Give the caller the feature, which is right only if it runs behind a check for it; or take \
            the feature off the callee; or build both files for one processor.",
        mirrors: "TargetTransformInfo::areInlineCompatible",
    },
    kind: Kind::Conflict,
    check,
    explain,
    hazard,
};

fn check(pair: &Pair<'_>) -> Option<Objection> {
    (!missing(pair).is_empty()).then(|| Objection::hook(pair.llvm))
}

/// Without the wave size, which has a rule of its own.
fn missing(pair: &Pair<'_>) -> FeatureSet {
    let Some(conflict) = pair.feature_conflict() else { return FeatureSet::default() };
    conflict.missing - super::amdgpu_wave_size::sizes(pair)
}

fn explain(pair: &Pair<'_>) -> Explanation {
    let (caller, callee): (Side<'_>, Side<'_>) = (pair.caller, pair.callee);
    let needed: Difference<'_> = Difference::new(callee, &missing(pair));
    let role: Role = Role::of_caller(pair);
    let why: String = format!("{callee} has {}, which {caller} lacks.", needed.with_origins());
    let tuning = || "That is only tuning, but this LLVM counts it.".to_owned();
    let mut explanation: Explanation = Explanation::new(Cause::Caller, why)
        .note(needed.is_only_tuning().then(tuning))
        .note(why_lacking(pair, &role, &needed))
        .function(&caller, &TARGET_ATTRIBUTES, format!("lacks {needed}"))
        .function(&callee, &TARGET_ATTRIBUTES, format!("needs {needed}"))
        .fact("missing", needed.all_names());
    if let Role::Closure { parent: Some(parent), .. } | Role::Outlined { parent: Some(parent) } = role
        && accepts(pair, parent)
    {
        explanation =
            explanation.function(&pair.model.side(parent), &TARGET_ATTRIBUTES, format!("has {needed}"));
    }
    if differ_in_build(pair, &needed) {
        explanation.remedies = for_the_build(pair, &needed);
        explanation.cause = if pair.crosses_modules() { Cause::Build } else { Cause::Caller };
    } else {
        explanation.remedies = for_the_caller(pair, &role, &needed);
        // Dropping a feature that the caller turned off is smaller than turning it on again.
        let at: usize = if needed.names().iter().all(|name| lists_off(&caller, name)) {
            0
        } else {
            explanation.remedies.len()
        };
        explanation.remedies.splice(at..at, take_off_callee(pair, &needed));
        if let Role::Closure { name, .. } = role {
            explanation.cause = Cause::Source(name);
        }
    }
    explanation
}

/// Whether the difference comes from the processors, and not from features asked for by name.
fn differ_in_build(pair: &Pair<'_>, needed: &Difference<'_>) -> bool {
    let differs = |name: &str| pair.caller.profile.text(name) != pair.callee.profile.text(name);
    differs("target-cpu") && pair.callee.profile.text("target-cpu").is_some()
        || !needed.is_listed() && differs("tune-cpu")
}

/// Whether `function` has all the features of the callee.
fn accepts(pair: &Pair<'_>, function: FunctionId) -> bool {
    check(&Pair { caller: pair.model.side(function), ..*pair }).is_none()
}

fn why_lacking(pair: &Pair<'_>, role: &Role, needed: &Difference<'_>) -> Option<String> {
    let caller: Side<'_> = pair.caller;
    let parent_has = |parent: Option<FunctionId>| {
        parent.filter(|&parent| accepts(pair, parent)).map(|parent| pair.model.side(parent))
    };
    match *role {
        Role::Closure { parent, .. } if closures_inherit(pair) => parent_has(parent).map(|parent| {
            format!("{parent} has {needed}, but a closure marked #[inline(always)] does not inherit target features.")
        }),
        Role::Closure { parent, .. } => parent_has(parent)
            .map(|parent| format!("{parent} has {needed}, but before Rust 1.86 a closure does not inherit target features.")),
        Role::Outlined { parent } => parent_has(parent).map(|parent| {
            format!("{parent} has {needed}, but clang outlines its OpenMP region into a function without its target attribute.")
        }),
        Role::Adaptor => Some(format!("{caller} is generic library code, which is compiled without your target features.")),
        Role::Ordinary => None,
    }
}

/// Rust 1.86 is the last release on LLVM 19, and the first whose closures inherit features.
fn closures_inherit(pair: &Pair<'_>) -> bool {
    let producer: &inlinewhy_ir::Producer = &pair.caller.unit.module.producer;
    // A rustc whose LLVM is not known is newer than all that are.
    let names_rustc = || producer.idents.iter().any(|ident| ident.starts_with("rustc version "));
    producer.llvm.map_or_else(names_rustc, |llvm| llvm > 19)
        || producer.idents.iter().any(|ident| ident.starts_with("rustc version 1.86."))
}

fn for_the_caller(pair: &Pair<'_>, role: &Role, needed: &Difference<'_>) -> Vec<Remedy> {
    let (caller, callee): (Side<'_>, Side<'_>) = (pair.caller, pair.callee);
    let names: Vec<&str> = needed.names();
    let add = |message: String| {
        Remedy::new(
            message,
            [Edit::append_features(&caller, needed.roots.iter().map(|root| format!("+{}", root.name)))],
        )
    };
    let guarded = |remedy: Remedy| {
        remedy.only_if(format!("it never runs on a processor without {needed}, where it would crash"))
    };
    let attribute: String = caller.feature_attribute(&names);
    let whole_file: Remedy = add(format!("build {} with {}", caller.home(), caller.feature_flags(&names)))
        .only_if(format!("every processor that runs it has {needed}"));
    let mut remedies: Vec<Remedy> = match *role {
        Role::Closure { parent, .. } if parent.is_some_and(|parent| accepts(pair, parent)) => {
            let inherit: Remedy =
                add("drop #[inline(always)] from the closure, so that it inherits the features".to_owned());
            let inner: Remedy =
                add(format!("move the closure's body into an inner fn that has its own {attribute}"));
            return if closures_inherit(pair) { vec![inherit, inner] } else { vec![inner] };
        }
        Role::Closure { .. } => {
            vec![guarded(add(format!("move the closure's body into a fn that has {attribute}")))]
        }
        Role::Outlined { .. } => vec![guarded(add(format!(
            "move the body of the region, loop and all, into a function that has {attribute}"
        )))],
        Role::Adaptor => vec![add(format!(
            "write a plain loop or a direct call in place of {caller}, in the function that has {needed}"
        ))],
        // The attribute on a function that tests for the feature would let LLVM assume the answer.
        Role::Ordinary if crate::dispatch::asks_processor(pair.program, caller.id) => {
            vec![guarded(add(format!(
                "move the code that the feature test guards into a function of its own that has {attribute}"
            )))]
        }
        Role::Ordinary => {
            let annotate: Remedy = add(format!("put {attribute} on {caller}"));
            match caller.all_callers().filter(|callers| callers.iter().all(|&above| accepts(pair, above))) {
                Some(_) if caller.has(Flags::ALWAYS_INLINE) => return vec![annotate],
                Some(_) => {
                    let force: Remedy = add(format!(
                        "mark {caller} {}, since all its callers have {needed}",
                        caller.force_attribute()
                    ));
                    return vec![annotate, force];
                }
                None => vec![guarded(annotate)],
            }
        }
    };
    if callee.profile.text("target-features").is_some() {
        remedies.push(whole_file);
    }
    remedies
}

/// Only for a callee whose body could do without: the user's own, with no intrinsics or assembly.
fn take_off_callee(pair: &Pair<'_>, needed: &Difference<'_>) -> Option<Remedy> {
    let callee: Side<'_> = pair.callee;
    let turned_off: Vec<&str> =
        needed.names().into_iter().filter(|name| lists_off(&pair.caller, name)).collect();
    let message: String = if callee.language() == Language::Clang && turned_off == ["evex512"] {
        format!("add no-evex512 to the target attribute of {callee} too")
    } else {
        format!("take {needed} off {callee}, which uses no intrinsic that needs it")
    };
    // In optimised IR, most intrinsics have become plain instructions.
    let as_written: bool = callee.unit.stage == Stage::BeforeInlining || !turned_off.is_empty();
    (as_written && is_portable(&callee))
        .then(|| Remedy::new(message, Edit::copy(&TARGET_ATTRIBUTES, &pair.caller, &callee)))
}

fn lists_off(side: &Side<'_>, name: &str) -> bool {
    side.profile
        .text("target-features")
        .is_some_and(|list| list.split(',').any(|item| item.strip_prefix('-') == Some(name)))
}

/// Whether the body would compile for any processor, and has no loop that the features could vectorise.
fn is_portable(side: &Side<'_>) -> bool {
    let calls: u32 = side.node.body.map_or(0, |body| body.calls.len() as u32);
    let portable = |call: u32| {
        let callee: Option<FunctionId> = side.program.named_callee(Site { function: side.id, call });
        callee.is_some_and(|callee| crate::outcome::cost::is_free(side.program.symbol(callee)))
    };
    !side.is_system() && !side.program.size(side.id).loops && (0..calls).all(portable)
}

fn for_the_build(pair: &Pair<'_>, needed: &Difference<'_>) -> Vec<Remedy> {
    let (caller, callee): (Side<'_>, Side<'_>) = (pair.caller, pair.callee);
    let cpu = |side: &Side<'_>| side.profile.text("target-cpu").map(str::to_owned);
    let (lower, raise): (Vec<Edit>, Vec<Edit>) =
        (Edit::copy(&TARGET_ATTRIBUTES, &caller, &callee), Edit::copy(&TARGET_ATTRIBUTES, &callee, &caller));
    let Some(wanted) = cpu(&callee).filter(|_| cpu(&caller) != cpu(&callee)) else {
        let flag: &str = callee.say("-Z tune-cpu", "-mtune", "\"tune-cpu\"");
        return vec![Remedy::new(
            format!("use the same {flag} for {} and {}", caller.home(), callee.home()),
            lower,
        )];
    };
    let build = |side: &Side<'_>, cpu: &str| match side.language() {
        Language::Ir => format!("give {side} {}, with the same features", side.cpu_flag(cpu)),
        _ if pair.crosses_modules() || side.profile.text("target-cpu").is_none() => {
            format!("build {} with {}", side.home(), side.cpu_flag(cpu))
        }
        _ => format!("build {side} for {cpu} too, by its target attribute or by {}", side.cpu_flag(cpu)),
    };
    let mut raised: Remedy = Remedy::new(build(&caller, &wanted), raise);
    // GPU code is built for one processor and runs on no other, so naming it takes no risk.
    if !needed.is_only_tuning() && pair.arch() != Arch::Amdgpu {
        raised = raised.only_if(format!("every processor that runs it has {needed}"));
    }
    match cpu(&caller) {
        Some(own) => vec![Remedy::new(build(&callee, &own), lower), raised],
        None if is_portable(&callee) && callee.language() == Language::Ir => {
            vec![
                Remedy::new(format!("strip \"target-cpu\" and \"target-features\" from {callee}"), lower),
                raised,
            ]
        }
        None => vec![raised],
    }
}

fn hazard(pair: &Pair<'_>) -> Option<Hazard> {
    let needed: Difference<'_> = Difference::new(pair.callee, &missing(pair));
    (!needed.is_only_tuning()).then(|| Hazard {
        severity: Severity::Error,
        consequence: format!(
            "Its body is then compiled without {needed}, and the back end aborts on an intrinsic that needs it. LLVM 23 refuses the call."
        ),
    })
}
