//! Caller and callee treat denormal numbers differently.

use inlinewhy_ir::Attribute;
use inlinewhy_targets::Arch;

use super::explanation::spell;
use super::{
    CallSite, Cause, Explanation, Function, Hazard, Kind, Language, Manual, Objection, Remedy, Rule,
    Severity, TrialEdit,
};
use crate::program::attributes::string;
use crate::program::denormals::{Denormals, ENVIRONMENT, GENERAL, Handling, NAMES};

pub(crate) static RULE: Rule = Rule {
    id: "denormal-mode",
    manual: Manual {
        summary: "Caller and callee treat denormal numbers differently",
        what: "A function has a general mode, by default `ieee`, and a mode for `float`, by default the \
            general one. Each is a pair of output and input handling. Every half of the callee's must \
            equal the caller's or be `dynamic`. LLVM 23 spells them `denormal_fpenv(...)`; it converts \
            the older `\"denormal-fp-math\"` strings in bitcode and ignores them in text. On AMDGPU, \
            LLVM 15 and 16 refuse only a flushing callee in an IEEE caller.",
        why: "Flushing denormals to zero changes results, and constant folding depends on the mode.",
        versions: "From 17; on AMDGPU all.",
        example: r#"target triple = "x86_64-unknown-linux-gnu"
define void @callee() {
  ret void
}
define void @caller() "denormal-fp-math"="preserve-sign,preserve-sign" {
  call void @callee()
  ret void
}
"#,
        example_llvm: 22,
        fix: "Build libraries with `-fdenormal-fp-math=dynamic`, or both files with the same mode. \
            `-ffast-math` and `-cl-denorms-are-zero` set it too.",
        mirrors: "AttributeFuncs::areInlineCompatible",
    },
    kind: Kind::Conflict,
    check,
    explain,
    hazard,
    ..Rule::USUAL
};

fn check(call: &CallSite<'_>) -> Option<Objection> {
    let (caller, callee): (Denormals, Denormals) =
        (call.caller.attributes.denormals, call.callee.attributes.denormals);
    let clashes = |(caller, callee): (&Handling, &Handling)| match call.llvm {
        17.. => caller != callee && *callee != Handling::Dynamic,
        // Before the general rule, AMDGPU kept a callee that flushes out of a caller that does not.
        _ if call.arch() != Arch::Amdgpu => false,
        16 => *caller != Handling::PreserveSign && *callee == Handling::PreserveSign,
        _ => *caller == Handling::Ieee && *callee != Handling::Ieee,
    };
    (caller != callee && caller.0.as_flattened().iter().zip(callee.0.as_flattened()).any(clashes))
        .then(Objection::attributes)
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let CallSite { caller, callee, .. } = *call;
    let state =
        |function: &Function<'_>| match NAMES.iter().any(|name| function.attributes.get(name).is_some()) {
            true => spell(function, &NAMES),
            false => "has the default IEEE handling of denormals".to_owned(),
        };
    let why: String = format!(
        "{caller} {}, and {callee} {}. The callee's mode must be the same or dynamic.",
        state(&caller),
        state(&callee)
    );
    let dynamic: String = match callee.language() {
        Language::Clang if call.arch() == Arch::Amdgpu || call.arch() == Arch::Nvptx => {
            format!(
                "build {} with -Xclang -fdenormal-fp-math=dynamic -Xclang -fdenormal-fp-math-f32=dynamic",
                callee.home()
            )
        }
        Language::Clang => format!("build {} with -fdenormal-fp-math=dynamic", callee.home()),
        _ => format!("give {callee} the denormal mode dynamic"),
    };
    let same: String = format!("build {} with the same denormal mode as {}", callee.home(), caller.home());
    let to_dynamic =
        NAMES.map(|name| TrialEdit::Unset(callee.id, name.into())).into_iter().chain([TrialEdit::Set(
            callee.id,
            match call.llvm {
                23.. => Attribute { quoted: false, ..string(ENVIRONMENT, "dynamic") },
                _ => string(GENERAL, "dynamic"),
            },
        )]);
    Explanation::mismatch(call, Cause::Callee, why)
        .function(&caller, &NAMES, state(&caller))
        .function(&callee, &NAMES, state(&callee))
        .remedy((callee.language() != Language::Rust).then(|| Remedy::new(dynamic, to_dynamic)))
        .remedy(
            Remedy::new(same, TrialEdit::copy(&NAMES, &caller, &callee))
                .only_if("other results for denormal numbers are acceptable"),
        )
}

fn hazard(call: &CallSite<'_>) -> Option<Hazard> {
    let consequence: String = "Its arithmetic is then compiled for the caller's denormal mode.".to_owned();
    (!call.callee.is_system()).then_some(Hazard { severity: Severity::Warning, consequence })
}
