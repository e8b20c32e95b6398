//! The call is `noinline`.

use super::{
    CallSite, Cause, Explanation, Flags, Function, Kind, Language, Manual, Objection, Remedy, Rule, Step,
    TrialEdit,
};

pub(crate) static RULE: Rule = Rule {
    id: "noinline-call",
    manual: Manual {
        summary: "The call is `noinline`",
        what: "The call itself is marked `noinline`, as by `[[clang::noinline]]` on the statement. That \
            wins over `alwaysinline` on the callee. Compilers also put it on calls that run only while \
            unwinding.",
        why: "The author asked for it.",
        versions: "All.",
        example: r#"target triple = "x86_64-unknown-linux-gnu"
define void @callee() alwaysinline {
  ret void
}
define void @caller() {
  call void @callee() noinline
  ret void
}
"#,
        example_llvm: 22,
        fix: "Remove the attribute from the statement.",
        mirrors: "getAttributeBasedInliningDecision",
    },
    kind: Kind::Inherent,
    check,
    explain,
    says: &["noinline call site attribute"],
    ..Rule::USUAL
};

fn check(call: &CallSite<'_>) -> Option<Objection> {
    let step: Step = if call.forced() { Step::ForcedCall } else { Step::NoInlineCall };
    call.flags.contains(Flags::NO_INLINE).then(|| Objection::at(step, RULE.says[0]))
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let holder: Function<'_> = call.model.function(call.id.function);
    let attribute: &str = holder.say("noinline", "[[clang::noinline]]", "noinline");
    let fix: Remedy = Remedy::new(
        format!("remove {attribute} from the call in {holder}"),
        [TrialEdit::UnsetOnCall(Flags::NO_INLINE)],
    );
    Explanation::new(Cause::Caller, "The call itself is marked noinline.")
        .call(call.id, "this call is noinline")
        .remedy((holder.language() != Language::Rust && holder.is_editable()).then_some(fix))
}
