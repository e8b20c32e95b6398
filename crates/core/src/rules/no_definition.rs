//! The callee is only declared in this module.

use super::{
    CallSite, Cause, Explanation, Function, Kind, Language, Manual, Objection, Remedy, Rule, Step, TrialEdit,
};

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
    says: &[crate::log::NO_DEFINITION],
    ..Rule::USUAL
};

fn check(call: &CallSite<'_>) -> Option<Objection> {
    (call.callee.node.body.is_none() && call.program.is_direct(call.id, call.callee.id))
        .then(|| Objection::at(Step::NoBody, RULE.says[0]))
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let callee: Function<'_> = call.callee;
    let fix: String = match callee.language() {
        Language::Rust => format!("mark {callee} #[inline], or build with LTO"),
        Language::Clang => format!("define {callee} in a header, or build with -flto"),
        Language::Ir => format!("link in the module that defines {callee} before optimising"),
    };
    Explanation::new(Cause::Callee, format!("This module only declares {callee}."))
        .remedy(Remedy::new(fix, [TrialEdit::Remove(RULE.id)]))
}
