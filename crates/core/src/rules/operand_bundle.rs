//! The call has an operand bundle that the inliner cannot carry over.

use super::{CallSite, Cause, Explanation, Kind, Manual, Objection, Remedy, Rule, Step, TrialEdit};

pub(crate) static RULE: Rule = Rule {
    id: "operand-bundle",
    manual: Manual {
        summary: "The call has an operand bundle that the inliner cannot carry over",
        what: "Only `deopt`, `funclet`, `clang.arc.attachedcall`, `kcfi` (from 16) and `convergencectrl` \
            (from 18) bundles can be inlined through. Any other stops even a forced call.",
        why: "A bundle means something for the call as a whole, and LLVM does not know what to do with it \
            afterwards.",
        versions: "All.",
        example: r#"target triple = "x86_64-unknown-linux-gnu"
define void @callee() {
  ret void
}
define void @caller() {
  call void @callee() [ "custom"() ]
  ret void
}
"#,
        example_llvm: 22,
        fix: "Lower the bundle before inlining.",
        mirrors: "InlineFunction",
    },
    kind: Kind::Inherent,
    check,
    explain,
    says: &["unsupported operand bundle"],
    ..Rule::USUAL
};

/// Each tag that can be inlined through, and the first LLVM that can.
const SUPPORTED: [(&str, u32); 5] =
    [("deopt", 0), ("funclet", 0), ("clang.arc.attachedcall", 0), ("kcfi", 16), ("convergencectrl", 18)];

fn check(call: &CallSite<'_>) -> Option<Objection> {
    unsupported(call).map(|_| Objection::at(Step::Inlining(0), RULE.says[0]))
}

fn unsupported<'a>(call: &CallSite<'a>) -> Option<&'a str> {
    let supported = |tag: &str| SUPPORTED.iter().any(|&(known, since)| known == tag && call.llvm >= since);
    call.program.body_of(call.id).bundles(call.id.call as usize).find(|tag| !supported(tag))
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let tag: &str = unsupported(call).unwrap_or_default();
    Explanation::new(
        Cause::Caller,
        format!("The call carries a \"{tag}\" operand bundle, which the inliner cannot carry over."),
    )
    .call(call.id, format!("has a \"{tag}\" bundle"))
    .fact("bundle", tag)
    .remedy(
        Remedy::new(
            format!("lower or remove the \"{tag}\" bundle before inlining"),
            [TrialEdit::Skip(RULE.id)],
        )
        .only_if("nothing relies on it after inlining"),
    )
}
