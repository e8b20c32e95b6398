//! The loader may replace the callee.

use super::{Kind, Manual, Rule, harmless};
use crate::explanation::{Cause, Explanation, Remedy};
use crate::judge::{Objection, Step};
use crate::model::{Edit, Pair, Side};
use crate::profile::Flags;

pub(crate) static RULE: Rule = Rule {
    id: "loader-replaceable",
    manual: Manual {
        summary: "The loader may replace the callee",
        what: "The callee has the `\"loader-replaceable\"` attribute, for Windows function overriding.",
        why: "Another body may be put in its place at load time.",
        versions: "From 21.",
        example: r#"target triple = "x86_64-unknown-linux-gnu"
define void @callee() "loader-replaceable" {
  ret void
}
define void @caller() {
  call void @callee()
  ret void
}
"#,
        example_llvm: 22,
        fix: "Take the function out of `-loader-replaceable-function` or `/funcoverride`.",
        mirrors: "getAttributeBasedInliningDecision",
    },
    kind: Kind::Inherent,
    check,
    explain,
    hazard: harmless,
};

fn check(pair: &Pair<'_>) -> Option<Objection> {
    (pair.llvm >= 21 && pair.callee.has(Flags::LOADER_REPLACEABLE))
        .then(|| Objection::at(Step::LoaderReplaceable, "loader replaceable function attribute"))
}

fn explain(pair: &Pair<'_>) -> Explanation {
    let callee: Side<'_> = pair.callee;
    Explanation::new(Cause::Callee, format!("{callee} is \"loader-replaceable\", so another body may run."))
        .function(&callee, &["loader-replaceable"], "can be replaced at load time")
        .remedy(
            Remedy::new(
                format!("take {callee} out of /funcoverride"),
                [Edit::Unset(callee.id, "loader-replaceable".into())],
            )
            .only_if("nothing is meant to override it"),
        )
}
