//! The callee is only declared in this module.

use super::{Kind, Manual, Rule, harmless};
use crate::dialect::Language;
use crate::explanation::{Cause, Explanation, Remedy};
use crate::judge::{Objection, Step};
use crate::model::{Edit, Pair, Side};

pub(crate) static RULE: Rule = Rule {
    id: "no-definition",
    manual: Manual {
        summary: "The callee is only declared in this module",
        what: "The module has no body for the callee, so there is nothing to inline.",
        why: "The inliner works on one module at a time.",
        versions: "All.",
        example: r#"target triple = "x86_64-unknown-linux-gnu"
declare void @callee()
define void @caller() {
  call void @callee()
  ret void
}
"#,
        example_llvm: 22,
        fix: "Make the body visible: link-time optimisation, `#[inline]` in Rust, or a definition in a \
            header in C and C++.",
        mirrors: "InlinerPass::run",
    },
    kind: Kind::Inherent,
    check,
    explain,
    hazard: harmless,
};

fn check(pair: &Pair<'_>) -> Option<Objection> {
    (pair.callee.node.body.is_none() && pair.program.is_direct(pair.site, pair.callee.id))
        .then(|| Objection::at(Step::NoBody, "its definition is unavailable"))
}

fn explain(pair: &Pair<'_>) -> Explanation {
    let callee: Side<'_> = pair.callee;
    let fix: String = match callee.language() {
        Language::Rust => format!("mark {callee} #[inline], or build with LTO"),
        Language::Clang => format!("define {callee} in a header, or build with -flto"),
        Language::Ir => format!("link in the module that defines {callee} before optimising"),
    };
    Explanation::new(Cause::Callee, format!("This module only declares {callee}."))
        .remedy(Remedy::new(fix, [Edit::Remove(RULE.id)]))
}
