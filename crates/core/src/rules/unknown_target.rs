//! There is no data for this target, processor or LLVM version.

use inlinewhy_targets::{Policy, Subtarget};

use super::{Kind, Manual, Rule, harmless};
use crate::explanation::{Cause, Explanation};
use crate::judge::Objection;
use crate::model::{Pair, Side};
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
    hazard: harmless,
};

fn check(pair: &Pair<'_>) -> Option<Objection> {
    gap(pair).map(|_| Objection::hook(pair.llvm).certain_if(false))
}

/// What we do not know, as a clause.
pub(crate) fn gap(pair: &Pair<'_>) -> Option<String> {
    let subtarget = |side: &Side<'_>| side.profile.subtarget.as_ref().err().map(ToString::to_string);
    if let Some(gap) = subtarget(&pair.callee).or_else(|| subtarget(&pair.caller)) {
        return Some(gap);
    }
    let source: Source = pair.program.version.source;
    let same: bool = pair.caller.profile.target_text == pair.callee.profile.target_text;
    if same
        || matches!(source, Source::Given | Source::Forecast)
        || pair.target()?.policy() != Policy::Features
    {
        return None;
    }
    let (caller, callee): (&Subtarget, &Subtarget) =
        (pair.caller.profile.subtarget.as_ref().ok()?, pair.callee.profile.subtarget.as_ref().ok()?);
    if let Some(cpu) = callee.unknown_cpu.as_ref().or(caller.unknown_cpu.as_ref()) {
        return Some(format!("our tables for LLVM {} have no processor \"{cpu}\"", pair.llvm));
    }
    // A producer that we know wrote a name that it ignores itself.
    let feature = callee
        .unknown_features
        .iter()
        .find(|name| !caller.unknown_features.contains(name))
        .filter(|_| source != Source::Producer)?;
    Some(format!("our tables for LLVM {} have no feature \"{feature}\"", pair.llvm))
}

fn explain(pair: &Pair<'_>) -> Explanation {
    let gap: String = gap(pair).unwrap_or_default();
    Explanation::new(Cause::Build, format!("The target's own rules cannot be applied, because {gap}."))
        .fact("gap", &*gap)
}
