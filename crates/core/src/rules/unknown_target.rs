//! There is no data for this target, processor or LLVM version.

use inlinewhy_targets::{Policy, Subtarget};

use super::{CallSite, Cause, Explanation, Function, Kind, Manual, Objection, Rule};
use crate::program::version::Source;

pub(crate) static RULE: Rule = Rule {
    id: "unknown-target",
    manual: Manual {
        summary: "There is no data for this target, processor or LLVM version",
        what: "inlinewhy has no measured tables for the triple or for the LLVM version, or a function names \
            a processor or a feature that the tables lack. The verdict is `unknown`. With `--llvm`, an \
            unknown name is ignored, as that LLVM ignores it.",
        why: "This is a limit of inlinewhy, not a rule of LLVM.",
        versions: "All.",
        example: r#""#,
        example_llvm: 22,
        fix: "Pass `--llvm` with the version that really compiles the code, or add the tables for it.",
        mirrors: "",
    },
    kind: Kind::NoData,
    check,
    explain,
    ..Rule::USUAL
};

fn check(call: &CallSite<'_>) -> Option<Objection> {
    gap(call).map(|_| Objection::hook(call.llvm).certain_if(false))
}

/// What we do not know, as a clause.
pub(crate) fn gap(call: &CallSite<'_>) -> Option<String> {
    let subtarget =
        |function: &Function<'_>| function.attributes.subtarget.as_ref().err().map(ToString::to_string);
    if let Some(gap) = subtarget(&call.callee).or_else(|| subtarget(&call.caller)) {
        return Some(gap);
    }
    let source: Source = call.program.version.source;
    let same: bool = call.caller.attributes.target_text == call.callee.attributes.target_text;
    if same
        || matches!(source, Source::Given | Source::Forecast)
        || call.target()?.policy() != Policy::Features
    {
        return None;
    }
    let (caller, callee): (&Subtarget, &Subtarget) =
        (call.caller.attributes.subtarget.as_ref().ok()?, call.callee.attributes.subtarget.as_ref().ok()?);
    if let Some(cpu) = callee.unknown_cpu.as_ref().or(caller.unknown_cpu.as_ref()) {
        return Some(format!("our tables for LLVM {} have no processor \"{cpu}\"", call.llvm));
    }
    // A producer that we know wrote a name that it ignores itself.
    let feature = callee
        .unknown_features
        .iter()
        .find(|name| !caller.unknown_features.contains(name))
        .filter(|_| source != Source::Producer)?;
    Some(format!("our tables for LLVM {} have no feature \"{feature}\"", call.llvm))
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let gap: String = gap(call).unwrap_or_default();
    Explanation::new(Cause::Build, format!("The target's own rules cannot be applied, because {gap}."))
        .fact("gap", &*gap)
}
