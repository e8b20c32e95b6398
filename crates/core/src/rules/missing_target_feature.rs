//! The callee has a target feature that the caller lacks.

use inlinewhy_targets::{Arch, FeatureSet};

use super::shared::feature_gap::FeatureGap;
use super::verdict::Judgement;
use super::{
    CallSite, Cause, Explanation, Flags, Function, Hazard, Kind, Language, Manual, Objection, Remedy, Rule,
    Severity, TrialEdit, amdgpu_wave_size,
};
use crate::cost::estimate;
use crate::program::call_site::{MAX_CALLERS, TARGET_ATTRIBUTES};
use crate::program::control_flow::Frequency;
use crate::program::stage::Stage;
use crate::program::{CallId, FunctionId, cpu_detection};
use crate::source::caller_kind::CallerKind;
use crate::source::location;
use crate::source::written::OwnFeatures;
use crate::source_change::Action;
use crate::symbol;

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
    ..Rule::USUAL
};

/// How many forced wrappers are looked through for a function that has the features.
const MAX_WRAPPERS: u32 = 3;

fn check(call: &CallSite<'_>) -> Option<Objection> {
    (!missing(call).is_empty()).then(|| Objection::hook(call.llvm))
}

/// Without the wave size, which has a rule of its own.
fn missing(call: &CallSite<'_>) -> FeatureSet {
    let Some(conflict) = call.feature_conflict() else { return FeatureSet::default() };
    conflict.missing - amdgpu_wave_size::sizes(call)
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let CallSite { caller, callee, .. } = *call;
    let needed: FeatureGap<'_> = FeatureGap::new(callee, &missing(call));
    let kind: CallerKind = CallerKind::of_caller(call);
    let why: String = format!("{callee} has {}, which {caller} lacks.", needed.with_origins());
    let tuning = || "That is only tuning, but this LLVM counts it.".to_owned();
    let mut explanation: Explanation = Explanation::new(Cause::Caller, why)
        .note(needed.is_only_tuning().then(tuning))
        .note(why_lacking(call, &kind, &needed))
        .function(&caller, &TARGET_ATTRIBUTES, format!("lacks {needed}"))
        .function(&callee, &TARGET_ATTRIBUTES, format!("needs {needed}"))
        .fact("missing", needed.all_names());
    if let CallerKind::Closure { parent: Some(parent), .. } | CallerKind::Outlined { parent: Some(parent) } =
        kind
        && accepts(call, parent)
    {
        explanation =
            explanation.function(&call.model.function(parent), &TARGET_ATTRIBUTES, format!("has {needed}"));
    }
    if differ_in_build(call, &needed) {
        explanation.remedies = for_the_build(call, &needed);
        explanation.cause = if call.crosses_modules() { Cause::Build } else { Cause::Caller };
    } else {
        explanation.remedies = for_the_caller(call, &kind, &needed);
        // Dropping a feature that the caller turned off is smaller than turning it on again.
        let at: usize = if needed.names().iter().all(|name| lists_off(&caller, name)) {
            0
        } else {
            explanation.remedies.len()
        };
        explanation.remedies.splice(at..at, take_off_callee(call, &needed));
        if let CallerKind::Closure { name, .. } = kind {
            explanation.cause = Cause::Source(name);
        }
    }
    explanation
}

/// Whether the difference comes from the processors, and not from features asked for by name.
fn differ_in_build(call: &CallSite<'_>, needed: &FeatureGap<'_>) -> bool {
    let differs = |name: &str| call.caller.attributes.text(name) != call.callee.attributes.text(name);
    differs("target-cpu") && call.callee.attributes.text("target-cpu").is_some()
        || !needed.is_listed() && differs("tune-cpu")
}

/// Whether `function` has all the features of the callee.
fn accepts(call: &CallSite<'_>, function: FunctionId) -> bool {
    check(&CallSite { caller: call.model.function(function), ..*call }).is_none()
}

fn why_lacking(call: &CallSite<'_>, kind: &CallerKind, needed: &FeatureGap<'_>) -> Option<String> {
    let caller: Function<'_> = call.caller;
    let parent_has = |parent: Option<FunctionId>| {
        parent.filter(|&parent| accepts(call, parent)).map(|parent| call.model.function(parent))
    };
    match *kind {
        CallerKind::Closure { parent, .. } if closures_inherit(call) => parent_has(parent).map(|parent| {
            format!("{parent} has {needed}, but a closure marked #[inline(always)] does not inherit target features.")
        }),
        CallerKind::Closure { parent, .. } => parent_has(parent)
            .map(|parent| format!("{parent} has {needed}, but before Rust 1.86 a closure does not inherit target features.")),
        CallerKind::Outlined { parent } => parent_has(parent).map(|parent| {
            format!("{parent} has {needed}, but clang outlines its OpenMP region into a function without its target attribute.")
        }),
        CallerKind::Adaptor => Some(format!("{caller} is generic library code, which is compiled without your target features.")),
        CallerKind::Ordinary => None,
    }
}

/// Rust 1.86 is the last release on LLVM 19, and the first whose closures inherit features.
fn closures_inherit(call: &CallSite<'_>) -> bool {
    let producer: &inlinewhy_ir::Producer = &call.caller.unit.module.producer;
    // A rustc whose LLVM is not known is newer than all that are.
    let names_rustc = || producer.idents.iter().any(|ident| ident.starts_with("rustc version "));
    producer.llvm.map_or_else(names_rustc, |llvm| llvm > 19)
        || producer.idents.iter().any(|ident| ident.starts_with("rustc version 1.86."))
}

fn for_the_caller(call: &CallSite<'_>, kind: &CallerKind, needed: &FeatureGap<'_>) -> Vec<Remedy> {
    let CallSite { caller, callee, .. } = *call;
    let names: Vec<&str> = needed.names();
    let add = |message: String| Remedy::new(message, [needed.given_to(&caller)]);
    let in_unsafe: &str = caller.say(", and call it in an `unsafe` block", "", "");
    let guarded = |remedy: Remedy| {
        Remedy { message: format!("{}{in_unsafe}", remedy.message), ..remedy }
            .only_if(format!("it never runs on a processor without {needed}, where it would crash"))
    };
    let attribute: String = caller.feature_attribute(&names);
    let whole_file: Remedy = add(format!("build {} with {}", caller.home(), caller.feature_flags(&names)))
        .only_if(format!("every processor that runs it has {needed}"));
    let mut remedies: Vec<Remedy> = match *kind {
        CallerKind::Closure { parent, ref written, .. }
            if parent.is_some_and(|parent| accepts(call, parent)) =>
        {
            let inherit: Remedy =
                add("drop #[inline(always)] from the closure, so that it inherits the features".to_owned())
                    .changing_at(written.clone(), Action::Remove("always_inline".to_owned()));
            let inner: Remedy = add(format!(
                "move the closure's body into an inner fn that has its own {attribute}{in_unsafe}"
            ));
            return if closures_inherit(call) { vec![inherit, inner] } else { vec![inner] };
        }
        CallerKind::Closure { .. } => {
            vec![guarded(add(format!("move the closure's body into a fn that has {attribute}")))]
        }
        CallerKind::Outlined { .. } => vec![guarded(add(format!(
            "move the body of the region, loop and all, into a function that has {attribute}"
        )))],
        CallerKind::Adaptor => {
            let entry: String = location::library_entry(call.program, caller.id)
                .map_or_else(|| caller.to_string(), |name| format!("`{name}`"));
            let by_hand: Remedy = add(format!(
                "write a plain loop or a direct call in place of {entry}, in the function that has {needed}"
            ));
            plain_closure(call, needed).into_iter().chain([by_hand]).collect()
        }
        CallerKind::Ordinary if !caller.is_editable() => Vec::new(),
        CallerKind::Ordinary
            if cpu_detection::asks_processor(call.program, caller.id)
                && call.program.frequency(call.id) == Frequency::Repeatedly =>
        {
            vec![guarded(add(format!(
                "test for the feature once, and move the whole loop into a function of its own that has {attribute}"
            )))]
        }
        // The attribute on a function that tests for the feature would let LLVM assume the answer.
        CallerKind::Ordinary if cpu_detection::asks_processor(call.program, caller.id) => {
            vec![guarded(add(format!(
                "move the code that the feature test guards into a function of its own that has {attribute}"
            )))]
        }
        CallerKind::Ordinary => {
            let annotate: Remedy = match serves_lesser_processors(call, &names) {
                true => guarded(add(format!(
                    "since another instance of {caller} does without {needed}, mark it {}, wrap this instance in a function that has {attribute}",
                    caller.force_attribute()
                ))),
                false => Remedy::close_gap(call, &caller, needed),
            };
            match force_caller(call, needed) {
                Some(force) => return vec![force, annotate],
                None if annotate.only_if.is_none() => return vec![annotate],
                None => vec![annotate],
            }
        }
    };
    if callee.attributes.text("target-features").is_some() {
        remedies.push(whole_file);
    }
    remedies
}

/// Whether the caller has another instance with no use for the features, which an attribute would give to all.
fn serves_lesser_processors(call: &CallSite<'_>, features: &[&str]) -> bool {
    let program = call.program;
    let has_them = |id: FunctionId| features.iter().all(|it| program.attributes(id).has_feature(it));
    let does_without = |&other: &FunctionId| {
        other != call.caller.id
            && !has_them(other)
            && !program.calls_from(other).any(|edge| has_them(program.callee(edge)))
    };
    call.caller.instances().iter().take(MAX_CALLERS).any(does_without)
}

/// Moves the call into the caller's own callers, if they have the features.
fn force_caller(call: &CallSite<'_>, needed: &FeatureGap<'_>) -> Option<Remedy> {
    let caller: Function<'_> = call.caller;
    // Clang would still emit an exported function, with the call in it.
    let goes_away: bool = caller.is_discardable() || caller.language() == Language::Rust;
    if !goes_away || caller.has(Flags::ALWAYS_INLINE | Flags::NO_INLINE) {
        return None;
    }
    let mut force: Remedy = Remedy::force_function(call.model, &caller, None)?;
    let hosts: Vec<FunctionId> =
        call.edited(&force.edits, |forced| hosts(forced, caller.id, MAX_WRAPPERS))?;
    let takes_call = |&host: &FunctionId| {
        Judgement::of(&CallSite { caller: call.model.function(host), ..*call }).is_clear()
    };
    if !hosts.iter().all(takes_call) {
        return None;
    }
    force.message.push_str(&format!(", since all its callers have {needed}"));
    force.edits.extend(TrialEdit::copy(&TARGET_ATTRIBUTES, &call.model.function(*hosts.first()?), &caller));
    Some(force)
}

/// The functions that a forced function ends up in. `None` if some use of it would stay.
fn hosts(call: &CallSite<'_>, function: FunctionId, depth: u32) -> Option<Vec<FunctionId>> {
    let node = &call.program.graph[function];
    if node.referrer.is_some() || node.callers as usize > MAX_CALLERS {
        return None;
    }
    let mut found: Vec<FunctionId> = Vec::new();
    for edge in call.program.calls_to(function) {
        let above: CallSite<'_> = call.model.edge(edge);
        if Judgement::of(&above).obstacle(&above).is_some() {
            return None;
        }
        match above.caller.has(Flags::ALWAYS_INLINE) && !accepts(call, above.caller.id) {
            true => found.extend(hosts(call, above.caller.id, depth.checked_sub(1)?)?),
            false => found.push(above.caller.id),
        }
    }
    Some(found)
}

/// For a closure that only inherits its features, and has no use for them.
fn plain_closure(call: &CallSite<'_>, needed: &FeatureGap<'_>) -> Option<Remedy> {
    let Function { program, id, .. } = call.callee;
    symbol::closure_parent(call.callee.symbol())?;
    let is_generic = |site: CallId| {
        let name: Option<&str> = program.named_callee(site).map(|callee| program.symbol(callee));
        let needs_none = |callee: FunctionId| {
            accepts(&CallSite { callee: call.model.function(callee), ..*call }, call.caller.id)
        };
        !name.is_some_and(|name| {
            ["llvm.x86.", "llvm.aarch64.", "llvm.arm.", "llvm.wasm."].iter().any(|it| name.starts_with(it))
        }) && program.named_callee(site).is_some_and(needs_none)
    };
    (program.sites_in(id).all(is_generic) && !call.callee.has_vectors()).then(|| {
        let message: String = format!("pass a plain fn, or define the closure outside the #[target_feature] function, so that it does not inherit {needed}");
        Remedy::lower_callee(call, message)
    })
}

/// Only for a callee whose body could do without: the user's own, with no intrinsics or assembly.
fn take_off_callee(call: &CallSite<'_>, needed: &FeatureGap<'_>) -> Option<Remedy> {
    let callee: Function<'_> = call.callee;
    let turned_off: Vec<&str> =
        needed.names().into_iter().filter(|name| lists_off(&call.caller, name)).collect();
    let message: String = if callee.language() == Language::Clang && turned_off == ["evex512"] {
        format!("add no-evex512 to the target attribute of {callee} too")
    } else {
        format!("take {needed} off {callee}, which uses no intrinsic that needs it")
    };
    // In optimised IR, most intrinsics have become plain instructions.
    let as_written: bool = callee.unit.stage == Stage::BeforeInlining || !turned_off.is_empty();
    if !as_written || !is_portable(&callee) {
        return None;
    }
    let remedy: Remedy = Remedy::lower_callee(call, message);
    if !turned_off.is_empty() {
        return Some(remedy);
    }
    let written = callee.written().filter(|_| callee.own_features() == OwnFeatures::Yes);
    Some(
        remedy
            .changing_at(written, Action::RemoveFeatures(callee.feature_names(&needed.names())))
            .risky_if(callee.is_generic(), "no other instance of it needs that")
            .risky_if(callee.has_vectors(), "its vectors can be passed and computed without that"),
    )
}

fn lists_off(function: &Function<'_>, name: &str) -> bool {
    function
        .attributes
        .text("target-features")
        .is_some_and(|list| list.split(',').any(|item| item.strip_prefix('-') == Some(name)))
}

/// Whether the body would compile for any processor, and has no loop that the features could vectorise.
fn is_portable(function: &Function<'_>) -> bool {
    let Function { program, id, .. } = *function;
    let is_free = |site: CallId| {
        program.named_callee(site).is_some_and(|callee| estimate::is_free(program.symbol(callee)))
    };
    function.is_editable()
        && function.node.body.is_some()
        && !program.frequencies(id).contains(&Frequency::Repeatedly)
        && program.sites_in(id).all(is_free)
}

fn for_the_build(call: &CallSite<'_>, needed: &FeatureGap<'_>) -> Vec<Remedy> {
    let CallSite { caller, callee, .. } = *call;
    let cpu = |function: &Function<'_>| function.attributes.text("target-cpu").map(str::to_owned);
    let Some(wanted) = cpu(&callee).filter(|_| cpu(&caller) != cpu(&callee)) else {
        let flag: &str = callee.say("-Z tune-cpu", "-mtune", "\"tune-cpu\"");
        let message: String = format!("use the same {flag} for {} and {}", caller.home(), callee.home());
        return vec![Remedy::new(message, TrialEdit::copy(&TARGET_ATTRIBUTES, &caller, &callee))];
    };
    let build = |function: &Function<'_>, cpu: &str| match function.language() {
        Language::Ir => format!("give {function} {}, with the same features", function.cpu_flag(cpu)),
        _ if call.crosses_modules() || function.attributes.text("target-cpu").is_none() => {
            format!("build {} with {}", function.home(), function.cpu_flag(cpu))
        }
        _ => format!(
            "build {function} for {cpu} too, by its target attribute or by {}",
            function.cpu_flag(cpu)
        ),
    };
    let mut raised: Remedy =
        Remedy::new(build(&caller, &wanted), TrialEdit::copy(&TARGET_ATTRIBUTES, &callee, &caller));
    // GPU code is built for one processor and runs on no other, so naming it takes no risk.
    if !needed.is_only_tuning() && call.arch() != Arch::Amdgpu {
        raised = raised.only_if(format!("every processor that runs it has {needed}"));
    }
    match cpu(&caller) {
        Some(own) => {
            let lowered: Remedy = Remedy::lower_callee(call, build(&callee, &own))
                .risky_if(!needed.is_only_tuning(), format!("that code compiles without {needed}"));
            vec![lowered, raised]
        }
        None if is_portable(&callee) && callee.language() == Language::Ir => {
            let strip: String = format!("strip \"target-cpu\" and \"target-features\" from {callee}");
            vec![Remedy::lower_callee(call, strip), raised]
        }
        None => vec![raised],
    }
}

fn hazard(call: &CallSite<'_>) -> Option<Hazard> {
    let needed: FeatureGap<'_> = FeatureGap::new(call.callee, &missing(call));
    (!needed.is_only_tuning()).then(|| Hazard {
        severity: Severity::Error,
        consequence: format!(
            "Its body is then compiled without {needed}, and the back end aborts on an intrinsic that needs it. LLVM 23 refuses the call."
        ),
    })
}
