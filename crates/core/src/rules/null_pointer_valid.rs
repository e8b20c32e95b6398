//! Only the callee treats address zero as valid.

use super::{Kind, Manual, Rule, harmless};
use crate::dialect::Language;
use crate::explanation::{Cause, Explanation, Remedy};
use crate::judge::{Objection, Step};
use crate::model::{Edit, Pair, Side};
use crate::profile::Flags;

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
    hazard: harmless,
};

const NAME: [&str; 1] = ["null_pointer_is_valid"];
const FLAG: &str = "-fno-delete-null-pointer-checks";

fn check(pair: &Pair<'_>) -> Option<Objection> {
    (pair.llvm <= 22 && pair.only_callee_has(Flags::NULL_VALID))
        .then(|| Objection::at(Step::NullPointer, "nullptr definitions incompatible"))
}

fn explain(pair: &Pair<'_>) -> Explanation {
    let (caller, callee): (Side<'_>, Side<'_>) = (pair.caller, pair.callee);
    let both: Remedy =
        Remedy::new(format!("build {} with {FLAG} too", caller.home()), Edit::copy(&NAME, &callee, &caller));
    Explanation::mismatch(
        pair,
        Cause::Callee,
        format!("{callee} has null_pointer_is_valid, from {FLAG}, and {caller} does not."),
    )
    .compare(pair, &NAME)
    .remedy((caller.language() != Language::Rust).then_some(both))
    .remedy(
        Remedy::new(format!("build {} without {FLAG}", callee.home()), Edit::copy(&NAME, &caller, &callee))
            .only_if("it never checks a pointer for null after using it"),
    )
}
