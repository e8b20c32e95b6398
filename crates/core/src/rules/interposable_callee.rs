//! The linker or the loader may replace the callee.

use inlinewhy_ir::Linkage;

use super::{CallSite, Cause, Explanation, Function, Kind, Manual, Objection, Remedy, Rule, Step, TrialEdit};
use crate::source_change::Action;

pub(crate) static RULE: Rule = Rule {
    id: "interposable-callee",
    manual: Manual {
        summary: "The linker or the loader may replace the callee",
        what: "A `weak` or `linkonce` callee is not inlined, nor one that is not `dso_local` under \
            `-fsemantic-interposition`. The `_odr` linkages are no obstacle.",
        why: "Another definition may be the one that runs.",
        versions: "All.",
        example: r#"target triple = "x86_64-unknown-linux-gnu"
define weak void @callee() {
  ret void
}
define void @caller() {
  call void @callee()
  ret void
}
"#,
        example_llvm: 22,
        fix: "Remove the `weak` attribute, or make the function hidden or `static`.",
        mirrors: "GlobalValue::isInterposable",
    },
    kind: Kind::Inherent,
    check,
    explain,
    says: &["interposable"],
    ..Rule::USUAL
};

fn check(call: &CallSite<'_>) -> Option<Objection> {
    let is_exposed: bool = (is_weak(&call.callee) || is_preemptible(&call.callee))
        && !call.model.edits.contains(&TrialEdit::Bind(call.callee.id));
    is_exposed.then(|| Objection::at(Step::Interposable, RULE.says[0]))
}

fn is_preemptible(function: &Function<'_>) -> bool {
    function.unit.semantic_interposition && !function.node.symbol.dso_local
}

fn is_weak(function: &Function<'_>) -> bool {
    matches!(function.node.symbol.linkage, Linkage::Weak | Linkage::LinkOnce)
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let callee: Function<'_> = call.callee;
    let linkage: &str = callee.node.symbol.linkage.keyword();
    let (why, mark, fix): (String, String, String) = if is_weak(&callee) {
        let fix: String = callee.say(
            format!("remove #[linkage] from {callee}"),
            format!("remove the weak attribute from {callee}"),
            format!("give {callee} {linkage}_odr or external linkage"),
        );
        (
            format!("{callee} has {linkage} linkage, so the linker may replace its body."),
            format!("is {linkage}"),
            fix,
        )
    } else {
        let why: String =
            format!("{callee} is exported under -fsemantic-interposition, so the loader may replace it.");
        (why, "is not dso_local".to_owned(), format!("make {callee} static"))
    };
    let remedy: Remedy =
        Remedy::new(fix, [TrialEdit::Bind(callee.id)]).only_if("nothing is meant to override it");
    let remedy: Remedy = match (is_weak(&callee), is_preemptible(&callee)) {
        (true, false) => remedy.changing(&callee, Action::Remove("weak".to_owned())),
        (true, true) => Remedy { message: format!("{}, and make it hidden", remedy.message), ..remedy }
            .only_if("nothing outside its library uses it"),
        (false, _) => remedy.changing(&callee, Action::MakeLocal).only_if("no other file uses it"),
    };
    let flag = || {
        Remedy::setting("build with -fno-semantic-interposition", [TrialEdit::Bind(callee.id)])
            .only_if("nothing is meant to override a function of the library")
    };
    Explanation::new(Cause::Callee, why)
        .function(&callee, &[], mark)
        .fact("linkage", linkage)
        .remedy((!is_weak(&callee)).then(flag))
        .remedy(remedy)
}
