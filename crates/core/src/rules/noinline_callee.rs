//! The callee is `noinline`.

use super::shared::build_flags;
use super::{
    CallSite, Cause, Explanation, Flags, Function, Hazard, Kind, Language, Manual, Objection, Remedy, Rule,
    Severity, Step, TrialEdit,
};
use crate::program::ProgramModule;
use crate::program::stage::Stage;
use crate::source_change::Action;
use crate::symbol;

pub(crate) static RULE: Rule = Rule {
    id: "noinline-callee",
    manual: Manual {
        summary: "The callee is `noinline`",
        what: "The callee is marked `noinline`, which `optnone` implies. When a C++ specialisation inherits \
            it from the primary template, clang keeps it and drops `always_inline`. `alwaysinline` on \
            the call overrides it. Clang adds it to every function that is not forced under `-fno-inline`, \
            `-fno-inline-functions` and `-O0`.",
        why: "The author asked for it.",
        versions: "All.",
        example: r#"target triple = "x86_64-unknown-linux-gnu"
define void @callee() noinline {
  ret void
}
define void @caller() {
  call void @callee()
  ret void
}
"#,
        example_llvm: 22,
        fix: "Remove the attribute, wherever the function is declared, or the flag that adds it.",
        mirrors: "getAttributeBasedInliningDecision",
    },
    kind: Kind::Inherent,
    check,
    explain,
    hazard,
    says: &["noinline function attribute"],
    ..Rule::USUAL
};

fn check(call: &CallSite<'_>) -> Option<Objection> {
    call.callee.has(Flags::NO_INLINE).then(|| Objection::at(Step::NoInlineCallee, RULE.says[0]))
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let callee: Function<'_> = call.callee;
    let edits: [TrialEdit; 2] = ["noinline", "optnone"].map(|name| TrialEdit::Unset(callee.id, name.into()));
    if callee.has(Flags::OPT_NONE) {
        let by_attribute = callee.written().filter(|_| callee.unit.stage != Stage::Unoptimized);
        return Explanation::new(Cause::Callee, format!("{callee} is optnone, which implies noinline."))
            .function(&callee, &["noinline", "optnone"], "is not optimised")
            .remedy(
                Remedy::new(format!("build {callee} with optimisation, and without optnone"), edits)
                    .changing_at(by_attribute, Action::Remove("optnone".to_owned())),
            );
    }
    if let Some(flag) = build_flags::no_inline(&callee) {
        let why: String = format!(
            "The build has {flag}, which makes the compiler mark {callee} noinline, whatever the source says."
        );
        return Explanation::new(Cause::Build, why)
            .function(&callee, &["noinline"], format!("is noinline under {flag}"))
            .fact("flag", flag)
            .remedy(Remedy::setting(format!("remove {flag} from the build"), edits));
    }
    let fix: String = match callee.language() {
        Language::Rust => format!("remove #[inline(never)] from {callee}"),
        Language::Clang if symbol::demangle(callee.symbol()).contains('<') => {
            format!("remove noinline from {callee}, and from the primary template if it is a specialisation")
        }
        _ => format!("remove noinline from {callee}"),
    };
    let on_calls = marks_calls_too(call).then_some(TrialEdit::UnsetOnCall(Flags::NO_INLINE));
    let removal: Remedy = Remedy::new(fix, edits.iter().cloned().chain(on_calls));
    let explanation: Explanation = Explanation::new(Cause::Callee, format!("{callee} is marked noinline."))
        .function(&callee, &["noinline"], "is noinline")
        .remedy(removal.changing(&callee, Action::Remove("noinline".to_owned())));
    if !looks_built_without_inlining(&callee) {
        return explanation;
    }
    explanation
        .note("So is every function of its module, as under -fno-inline or -fno-inline-functions.".to_owned())
        .remedy(Remedy::setting("if the source has no noinline, remove that flag from the build", edits))
}

/// rustc repeats #[inline(never)] on each call, where the source has no attribute to remove.
pub(crate) fn marks_calls_too(call: &CallSite<'_>) -> bool {
    call.callee.has(Flags::NO_INLINE) && call.callee.language() == Language::Rust
}

/// For IR that comes without its command.
fn looks_built_without_inlining(callee: &Function<'_>) -> bool {
    let unit: &ProgramModule<'_> = callee.unit;
    let all_are_marked = || {
        let defined = unit.module.functions().filter(|(_, _, function)| function.body.is_some());
        let flags =
            defined.map(|(_, _, it)| unit.flags[unit.module.attributes.list(it.attributes).function.index()]);
        let mut ordinary = flags.filter(|flags| !flags.contains(Flags::ALWAYS_INLINE));
        ordinary.try_fold(0, |seen, flags| flags.contains(Flags::NO_INLINE).then_some(seen + 1)) > Some(1)
    };
    unit.given.flags.is_none()
        && callee.language() == Language::Clang
        && *unit.is_all_noinline.get_or_init(all_are_marked)
}

fn hazard(call: &CallSite<'_>) -> Option<Hazard> {
    let consequence: String = format!(
        "The attribute on the call wins, so whatever needs {} to stay a function of its own is broken here.",
        call.callee
    );
    Some(Hazard { severity: Severity::Error, consequence })
}
