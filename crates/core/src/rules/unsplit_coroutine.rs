//! The callee is a coroutine that has not been split yet.

use super::{CallSite, Cause, Explanation, Flags, Function, Kind, Manual, Objection, Rule, Step};

pub(crate) static RULE: Rule = Rule {
    id: "unsplit-coroutine",
    manual: Manual {
        summary: "The callee is a coroutine that has not been split yet",
        what: "A `presplitcoroutine` function is not inlined, even when forced. The pipeline splits a \
            coroutine before it visits the callers, so its ramp function can be inlined after all.",
        why: "The coroutine passes cannot handle one coroutine inside another.",
        versions: "All.",
        example: r#"target triple = "x86_64-unknown-linux-gnu"
define void @callee() presplitcoroutine {
  ret void
}
define void @caller() {
  call void @callee()
  ret void
}
"#,
        example_llvm: 22,
        fix: "None is needed in a full pipeline.",
        mirrors: "getAttributeBasedInliningDecision",
    },
    kind: Kind::Provisional,
    check,
    explain,
    says: &["unsplited coroutine call"],
    ..Rule::USUAL
};

fn check(call: &CallSite<'_>) -> Option<Objection> {
    call.callee.has(Flags::COROUTINE).then(|| Objection::at(Step::Coroutine, RULE.says[0]))
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let callee: Function<'_> = call.callee;
    Explanation::new(
        Cause::Callee,
        format!("{callee} is a coroutine, and only its ramp can be inlined, once it has been split."),
    )
    .function(&callee, &["presplitcoroutine"], "is not split yet")
}
