//! The call goes through an alias.

use inlinewhy_ir::SymbolKind;

use super::{CallSite, Cause, Explanation, Function, Kind, Manual, Objection, Remedy, Rule, TrialEdit};

pub(crate) static RULE: Rule = Rule {
    id: "call-through-alias",
    manual: Manual {
        summary: "The call goes through an alias",
        what: "The callee is an alias. The inliner skips the call without a remark. Earlier passes replace \
            an alias that cannot be interposed by its target, so in a full pipeline only the others \
            stay.",
        why: "A weak alias may be replaced when the program is linked.",
        versions: "All.",
        example: r#"target triple = "x86_64-unknown-linux-gnu"
@callee = weak alias void (), ptr @target
define void @target() {
  ret void
}
define void @caller() {
  call void @callee()
  ret void
}
"#,
        example_llvm: 22,
        fix: "Call the function that the alias names.",
        mirrors: "InlinerPass::run",
    },
    kind: Kind::Provisional,
    check,
    explain,
    ..Rule::USUAL
};

fn check(call: &CallSite<'_>) -> Option<Objection> {
    matches!(call.callee.node.symbol.kind, SymbolKind::Alias(_)).then(Objection::silent)
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let callee: Function<'_> = call.callee;
    let target: String = match callee.node.symbol.kind {
        SymbolKind::Alias(Some(target)) => {
            call.model.function(call.program.resolve(callee.id, target)).to_string()
        }
        _ => "another symbol".to_owned(),
    };
    Explanation::new(
        Cause::Callee,
        format!("{callee} is an alias of {target}, and the inliner does not look through aliases."),
    )
    .call(call.id, "goes through an alias")
    .remedy(Remedy::new(format!("call {target} itself"), [TrialEdit::Remove(RULE.id)]))
}
