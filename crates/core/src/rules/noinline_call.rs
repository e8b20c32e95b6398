//! The call is `noinline`.

use super::{Kind, Manual, Rule, harmless};
use crate::dialect::Language;
use crate::explanation::{Cause, Explanation, Remedy};
use crate::judge::{Objection, Step};
use crate::model::{Edit, Pair, Side};
use crate::profile::Flags;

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
    hazard: harmless,
};

fn check(pair: &Pair<'_>) -> Option<Objection> {
    let step: Step = if pair.forced() { Step::ForcedCall } else { Step::NoInlineCall };
    pair.call_flags.contains(Flags::NO_INLINE).then(|| Objection::at(step, "noinline call site attribute"))
}

fn explain(pair: &Pair<'_>) -> Explanation {
    let holder: Side<'_> = pair.model.side(pair.site.function);
    let attribute: &str = holder.say("noinline", "[[clang::noinline]]", "noinline");
    let fix: Remedy = Remedy::new(
        format!("remove {attribute} from the call in {holder}"),
        [Edit::UnsetOnCall(Flags::NO_INLINE)],
    );
    Explanation::new(Cause::Caller, "The call itself is marked noinline.")
        .call(pair.site, "this call is noinline")
        .remedy((holder.language() != Language::Rust).then_some(fix))
}
