//! Caller and callee have different exception personalities.

use super::{CallSite, Cause, Explanation, Function, Kind, Manual, Objection, Remedy, Rule, Step, TrialEdit};

pub(crate) static RULE: Rule = Rule {
    id: "personality-mismatch",
    manual: Manual {
        summary: "Caller and callee have different exception personalities",
        what: "When both functions have a personality function, it must be the same one, even between C and \
            C++. A caller without one takes that of the callee.",
        why: "A function has one personality for all its landing pads.",
        versions: "All.",
        example: r#"target triple = "x86_64-unknown-linux-gnu"
declare i32 @__gcc_personality_v0(...)
declare i32 @__gxx_personality_v0(...)
define void @callee() personality ptr @__gcc_personality_v0 {
  ret void
}
define void @caller() personality ptr @__gxx_personality_v0 {
  call void @callee()
  ret void
}
"#,
        example_llvm: 22,
        fix: "Build the callee without exceptions, with `-fno-exceptions` or `-C panic=abort`, or write \
            both in one language.",
        mirrors: "InlineFunction",
    },
    kind: Kind::Conflict,
    check,
    explain,
    says: &["incompatible personality"],
    ..Rule::USUAL
};

fn check(call: &CallSite<'_>) -> Option<Objection> {
    (personality(&call.callee)? != personality(&call.caller)?)
        .then(|| Objection::at(Step::Inlining(4), RULE.says[0]))
}

pub(super) fn personality<'a>(function: &Function<'a>) -> Option<&'a str> {
    Some(&function.unit.module.symbol(function.ir()?.personality?).name)
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let CallSite { caller, callee, .. } = *call;
    let uses = |function: &Function<'_>| {
        format!("has the personality {}", personality(function).unwrap_or_default())
    };
    let fix: String = format!(
        "build {} with {}",
        callee.home(),
        callee.say("-C panic=abort", "-fno-exceptions", "no landing pads and no personality")
    );
    Explanation::mismatch(
        call,
        Cause::Callee,
        format!("{caller} {}, and {callee} {}.", uses(&caller), uses(&callee)),
    )
    .function(&caller, &[], uses(&caller))
    .function(&callee, &[], uses(&callee))
    .remedy(Remedy::new(fix, [TrialEdit::Skip(RULE.id)]).only_if("nothing needs to unwind through it"))
}
