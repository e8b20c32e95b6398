//! The call goes through an ifunc, which picks a function at load time.

use inlinewhy_ir::SymbolKind;

use super::{CallSite, Cause, Explanation, Function, Kind, Manual, Objection, Remedy, Rule, TrialEdit};
use crate::program::FunctionId;
use crate::source_change::Action;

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
        "make {callee} a plain static function, or one with its own name for each version, and keep target_clones or multiversioning for the outermost function"
    );
    Explanation::new(Cause::Callee, why)
        .call(call.id, "goes through an ifunc")
        .remedy(Remedy::new(fix, [TrialEdit::Skip(RULE.id)]).only_if("no other file uses it"))
        .remedy(without_clones(call))
}

/// For versions that are all made from one definition, of which the default one would be left.
fn without_clones(call: &CallSite<'_>) -> Option<Remedy> {
    let (program, callee): (_, Function<'_>) = (call.program, call.callee);
    let SymbolKind::IFunc(resolver) = callee.node.symbol.kind else { return None };
    let resolver: FunctionId = program.resolve(callee.id, resolver?);
    let named = program.graph[resolver].body?.references.iter();
    let versions: Vec<Function<'_>> = named
        .map(|&it| call.model.function(program.resolve(resolver, it)))
        .filter(|it| it.node.body.is_some())
        .collect();
    let default: &Function<'_> =
        versions.iter().find(|it| it.symbol().split('.').any(|part| part == "default"))?;
    let written =
        default.written().filter(|at| versions.iter().all(|it| it.written().as_ref() == Some(at)))?;
    let remedy: Remedy =
        Remedy::new(format!("take target_clones off {callee}"), [TrialEdit::Call(default.id)])
            .changing_at(Some(written), Action::Remove("target_clones".to_owned()));
    Some(remedy.only_if(
        "no other file declares it with the attribute, and its other callers can do with the default version",
    ))
}
