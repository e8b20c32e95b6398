//! Only the callee treats address zero as valid.

use super::{
    CallSite, Cause, Explanation, Flags, Kind, Language, Manual, Objection, Remedy, Rule, Step, TrialEdit,
};

pub(crate) static RULE: Rule = Rule {
    id: "null-pointer-valid",
    manual: Manual {
        summary: "Only the callee treats address zero as valid",
        what: "A callee with `null_pointer_is_valid`, from `-fno-delete-null-pointer-checks`, is refused by \
            a caller without it.",
        why: "In the caller, LLVM would delete the callee's null checks after a dereference.",
        versions: "15 to 22.",
        example: r#"target triple = "x86_64-unknown-linux-gnu"
define void @callee() null_pointer_is_valid {
  ret void
}
define void @caller() {
  call void @callee()
  ret void
}
"#,
        example_llvm: 22,
        fix: "Build both files with `-fno-delete-null-pointer-checks`, or neither.",
        mirrors: "getAttributeBasedInliningDecision",
    },
    kind: Kind::Conflict,
    check,
    explain,
    says: &["nullptr definitions incompatible"],
    ..Rule::USUAL
};

const NAME: [&str; 1] = ["null_pointer_is_valid"];
const FLAG: &str = "-fno-delete-null-pointer-checks";

fn check(call: &CallSite<'_>) -> Option<Objection> {
    (call.llvm <= 22 && call.only_callee_has(Flags::NULL_VALID))
        .then(|| Objection::at(Step::NullPointer, RULE.says[0]))
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let CallSite { caller, callee, .. } = *call;
    let both: Remedy = Remedy::new(
        format!("build {} with {FLAG} too", caller.home()),
        TrialEdit::copy(&NAME, &callee, &caller),
    );
    Explanation::mismatch(
        call,
        Cause::Callee,
        format!("{callee} has null_pointer_is_valid, from {FLAG}, and {caller} does not."),
    )
    .compare(call, &NAME)
    .remedy((caller.language() != Language::Rust).then_some(both))
    .remedy(
        Remedy::new(
            format!("build {} without {FLAG}", callee.home()),
            TrialEdit::copy(&NAME, &caller, &callee),
        )
        .only_if("it never checks a pointer for null after using it"),
    )
}
