//! Caller and callee name different garbage collectors.

use super::{CallSite, Cause, Explanation, Function, Kind, Manual, Objection, Remedy, Rule, Step, TrialEdit};

pub(crate) static RULE: Rule = Rule {
    id: "gc-mismatch",
    manual: Manual {
        summary: "Caller and callee name different garbage collectors",
        what: "When both functions name a `gc`, the names must be the same. A caller without one takes that \
            of the callee.",
        why: "A function has one strategy for its stack maps.",
        versions: "All.",
        example: r#"target triple = "x86_64-unknown-linux-gnu"
define void @callee() gc "shadow-stack" {
  ret void
}
define void @caller() gc "erlang" {
  call void @callee()
  ret void
}
"#,
        example_llvm: 22,
        fix: "Use one collector for both.",
        mirrors: "InlineFunction",
    },
    kind: Kind::Conflict,
    check,
    explain,
    says: &["incompatible GC"],
    ..Rule::USUAL
};

fn check(call: &CallSite<'_>) -> Option<Objection> {
    (collector(&call.callee)? != collector(&call.caller)?)
        .then(|| Objection::at(Step::Inlining(3), RULE.says[0]))
}

fn collector<'a>(function: &Function<'a>) -> Option<&'a str> {
    function.ir()?.gc.as_deref()
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let CallSite { caller, callee, .. } = *call;
    let uses = |function: &Function<'_>| format!("uses gc \"{}\"", collector(function).unwrap_or_default());
    Explanation::mismatch(
        call,
        Cause::Callee,
        format!("{caller} {}, and {callee} {}.", uses(&caller), uses(&callee)),
    )
    .function(&caller, &[], uses(&caller))
    .function(&callee, &[], uses(&callee))
    .remedy(
        Remedy::new(format!("generate {callee} for the collector of {caller}"), [TrialEdit::Skip(RULE.id)])
            .only_if("its code suits that collector"),
    )
}
