//! The call goes through an ifunc, which picks a function at load time.

use inlinewhy_ir::SymbolKind;

use super::{CallSite, Cause, Explanation, Function, Kind, Manual, Objection, Remedy, Rule, TrialEdit};

pub(crate) static RULE: Rule = Rule {
    id: "call-through-ifunc",
    manual: Manual {
        summary: "The call goes through an ifunc, which picks a function at load time",
        what: "The callee is an ifunc, as `target_clones` and function multiversioning make. LLVM skips the \
            call without a remark, even from a clone for the same target.",
        why: "Which body runs is decided by the resolver when the program is loaded.",
        versions: "All.",
        example: r#"target triple = "x86_64-unknown-linux-gnu"
@callee = ifunc void (), ptr @resolver
define ptr @resolver() {
  ret ptr @chosen
}
define void @chosen() {
  ret void
}
define void @caller() {
  call void @callee()
  ret void
}
"#,
        example_llvm: 22,
        fix: "Clone only the outermost function, and make its helpers plain `static` functions.",
        mirrors: "InlinerPass::run",
    },
    kind: Kind::Inherent,
    check,
    explain,
    ..Rule::USUAL
};

fn check(call: &CallSite<'_>) -> Option<Objection> {
    matches!(call.callee.node.symbol.kind, SymbolKind::IFunc(_)).then(Objection::silent)
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let callee: Function<'_> = call.callee;
    let why: String = format!(
        "{callee} is an ifunc: one of its versions is picked at load time, so the inliner has no body to look at."
    );
    let fix: String = format!(
        "make {callee} a plain static function, or one with its own name for each version, and keep target_clones or multiversioning on the outermost function only"
    );
    Explanation::new(Cause::Callee, why)
        .call(call.id, "goes through an ifunc")
        .remedy(Remedy::new(fix, [TrialEdit::Remove(RULE.id)]))
}
