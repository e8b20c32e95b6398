//! The call goes through an alias.

use inlinewhy_ir::{Linkage, SymbolKind};

use super::{
    CallSite, Cause, Explanation, Function, Kind, Language, Manual, Objection, Remedy, Rule, TrialEdit,
};
use crate::program::FunctionId;
use crate::symbol;

pub(crate) static RULE: Rule = Rule {
    id: "call-through-alias",
    manual: Manual {
        summary: "The call goes through an alias",
        what: "The callee is an alias. The inliner skips the call without a remark. Earlier passes replace \
            an alias that cannot be interposed by its target, so in a full pipeline only the others \
            stay. Under `-fPIC` that is any exported alias, and clang makes one for each constructor and \
            destructor that is defined outside its class. One with a tiny body that is called in a loop is \
            a warning.",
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
        fix: "Call the function that the alias names. Define a constructor or a destructor in its class, or hide it.",
        mirrors: "InlinerPass::run",
    },
    kind: Kind::Provisional,
    check,
    explain,
    ..Rule::USUAL
};

const NOT_OVERRIDDEN: &str = "nothing is meant to override the alias";

fn check(call: &CallSite<'_>) -> Option<Objection> {
    matches!(call.callee.node.symbol.kind, SymbolKind::Alias(_)).then(Objection::silent)
}

/// The function behind an alias that stays only because a shared library exports it.
pub(crate) fn exported_target(call: &CallSite<'_>) -> Option<FunctionId> {
    let alias: &inlinewhy_ir::Symbol = call.callee.node.symbol;
    let SymbolKind::Alias(target) = alias.kind else { return None };
    let is_exported: bool = alias.linkage == Linkage::External && !alias.dso_local;
    let target: FunctionId = call.program.resolve(call.callee.id, target?);
    (is_exported
        && call.is_final()
        && call.callee.language() == Language::Clang
        && call.program.graph[target].body.is_some())
    .then_some(target)
}

fn explain_exported(call: &CallSite<'_>, target: Function<'_>) -> Explanation {
    let callee: Function<'_> = call.callee;
    let edit = || [TrialEdit::Call(target.id)];
    // The variants of a constructor or a destructor differ only in their symbols.
    let is_variant: bool = symbol::short(callee.symbol()) == symbol::short(target.symbol());
    let (what, fix, condition): (String, String, &str) = match is_variant {
        true => (
            format!("Clang emits {callee} as an alias of its variant for base classes."),
            format!("define {callee} inside its class"),
            "every file that uses it is built again with that definition",
        ),
        false => {
            (format!("{callee} is an alias of {target}."), format!("call {target} itself"), NOT_OVERRIDDEN)
        }
    };
    let without_aliases = || Remedy::setting("build with -Xclang -mno-constructor-aliases", edit());
    let explanation: Explanation = Explanation::new(Cause::Callee, what)
        .note("Under -fPIC the loader may replace an exported alias, so LLVM does not look through it, and the call goes through the PLT.".to_owned())
        .call(call.id, "goes through an alias")
        .function(&target, &[], "is the body behind it")
        .remedy(Remedy::new(fix, edit()).only_if(condition))
        .remedy(is_variant.then(without_aliases));
    explanation.remedy(
        Remedy::setting("build with -fvisibility=hidden", edit())
            .only_if("all that the library exports is marked as visible"),
    )
}

fn explain(call: &CallSite<'_>) -> Explanation {
    if let Some(target) = exported_target(call) {
        return explain_exported(call, call.model.function(target));
    }
    let callee: Function<'_> = call.callee;
    let alias: &inlinewhy_ir::Symbol = callee.node.symbol;
    let function: Option<Function<'_>> = match alias.kind {
        SymbolKind::Alias(Some(target)) => Some(call.model.function(call.program.resolve(callee.id, target))),
        _ => None,
    };
    let target: String = function.map_or_else(|| "another symbol".to_owned(), |it| it.to_string());
    let can_be_replaced: bool = matches!(alias.linkage, Linkage::Weak | Linkage::LinkOnce)
        || !alias.dso_local && callee.unit.module.flag("PIC Level").is_some();
    let remedy = |function: Function<'_>| {
        Remedy::new(format!("call {target} itself"), [TrialEdit::Call(function.id)])
            .risky_if(can_be_replaced, NOT_OVERRIDDEN)
    };
    Explanation::new(
        Cause::Callee,
        format!("{callee} is an alias of {target}, and the inliner does not look through aliases."),
    )
    .call(call.id, "goes through an alias")
    .remedy(function.map(remedy))
}
