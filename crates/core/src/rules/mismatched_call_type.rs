//! The call has another function type than the callee.

use super::{CallSite, Cause, Explanation, Function, Kind, Manual, Objection, Remedy, Rule, TrialEdit};

pub(crate) static RULE: Rule = Rule {
    id: "mismatched-call-type",
    manual: Manual {
        summary: "The call has another function type than the callee",
        what: "The call passes or expects other types than the callee has, as after a wrong prototype or a \
            cast. LLVM treats it as an indirect call and skips it without a remark.",
        why: "The arguments cannot be matched to the parameters.",
        versions: "All.",
        example: r#"target triple = "x86_64-unknown-linux-gnu"
define void @callee(i32 %n) {
  ret void
}
define void @caller() {
  call void @callee()
  ret void
}
"#,
        example_llvm: 22,
        fix: "Declare the function with the type that it is defined with.",
        mirrors: "CallBase::getCalledFunction",
    },
    kind: Kind::Provisional,
    check,
    explain,
    ..Rule::USUAL
};

fn check(call: &CallSite<'_>) -> Option<Objection> {
    (call.callee.ir().is_some() && !call.program.is_direct(call.id, call.callee.id)).then(Objection::silent)
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let callee: Function<'_> = call.callee;
    let called: String = call.program.unit(call.id.function).module.types.display(call.instruction.ty);
    let defined: String =
        callee.ir().map(|function| callee.unit.module.types.display(function.ty)).unwrap_or_default();
    let why: String = format!(
        "The call has the type {called} and {callee} has {defined}, so LLVM treats the call as indirect."
    );
    Explanation::new(Cause::Callee, why)
        .call(call.id, format!("called as {called}"))
        .function(&callee, &[], format!("has the type {defined}"))
        .fact("call_type", &*called)
        .fact("callee_type", &*defined)
        .remedy(
            Remedy::new(
                format!("declare {callee} with the type that it is defined with"),
                [TrialEdit::Skip(RULE.id)],
            )
            .only_if("the arguments of every call fit that type"),
        )
}
