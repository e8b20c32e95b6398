//! Findings about a whole module.

use std::collections::BTreeMap;

use super::describe::{digest, identity};
use super::labels;
use crate::model::{Model, Pair, Side};
use crate::program::stage::Stage;
use crate::program::{EdgeId, Program};
use crate::rules::{self, Rule, lost_fact, unknown_target};
use crate::{Finding, Fix, Label, Name, Outcome, Severity};

/// One note for each module that was built without optimisation.
pub(super) fn unoptimized(program: &Program<'_>) -> Vec<Finding> {
    let model: Model<'_> = Model::new(program);
    let mut firsts: Vec<Side<'_>> = program
        .definitions()
        .map(|function| model.side(function))
        .filter(|side| side.unit.stage == Stage::Unoptimized)
        .collect();
    firsts.dedup_by_key(|side| program.unit_index(side.id));
    let finding = |side: &Side<'_>| {
        let title: String =
            format!("{} was built without optimisation, so nothing in it can be judged", side.unit.name);
        let message: &str = side.say(
            "build with --release or -C opt-level=3; for IR before inlining, add -C no-prepopulate-passes",
            "build with -O2; for IR before inlining, add -Xclang -disable-llvm-passes",
            "generate the functions without optnone and noinline",
        );
        let fixes: Vec<Fix> = vec![Fix { message: message.to_owned(), safe: true }];
        Finding {
            fixes,
            group: digest(&[rules::UNOPTIMIZED_MODULE.id, message]),
            ..about(side, &rules::UNOPTIMIZED_MODULE, title, "is not optimised")
        }
    };
    firsts.iter().map(finding).collect()
}

/// One warning for each module and each gap in our data.
pub(super) fn undecided(model: &Model<'_>, edges: &[EdgeId]) -> Vec<Finding> {
    let mut gaps: BTreeMap<(usize, String), (EdgeId, u32)> = BTreeMap::new();
    for &edge in edges {
        let pair: Pair<'_> = model.edge(edge);
        let gap: String = unknown_target::gap(&pair).or_else(|| lost_fact::gap(&pair)).unwrap_or_default();
        gaps.entry((model.program.unit_index(pair.caller.id), gap)).or_insert((edge, 0)).1 += 1;
    }
    let finding = |((_, gap), (edge, calls)): ((usize, String), (EdgeId, u32))| {
        let pair: Pair<'_> = model.edge(edge);
        let rule: &'static Rule =
            if unknown_target::gap(&pair).is_some() { &unknown_target::RULE } else { &lost_fact::RULE };
        let title: String = format!(
            "{calls} call{} in {} cannot be judged",
            if calls == 1 { "" } else { "s" },
            pair.caller.unit.name
        );
        let explanation = (rule.explain)(&pair);
        Finding {
            severity: Severity::Warning,
            notes: explanation.notes,
            evidence: explanation.evidence.into_iter().collect(),
            sites: calls,
            group: digest(&[rule.id, &gap]),
            fingerprint: digest(&[rule.id, &gap, &identity(&pair.callee)]),
            module: pair.caller.unit.name.to_owned(),
            ..about(&pair.callee, rule, title, "is the first callee concerned")
        }
    };
    gaps.into_iter().map(finding).collect()
}

/// A note about a function, and about no call.
pub(crate) fn about(side: &Side<'_>, rule: &'static Rule, title: String, mark: &str) -> Finding {
    let label: Label = labels::of_function(side, &[], mark.to_owned());
    Finding {
        rule: rule.id,
        severity: Severity::Note,
        outcome: Outcome::Unknown,
        llvm_reason: None,
        caller: None,
        callee: Name::new(side.symbol()),
        via: Vec::new(),
        title,
        notes: Vec::new(),
        evidence: BTreeMap::new(),
        locations: label.location.iter().cloned().collect(),
        sites: 0,
        labels: vec![label],
        fixes: Vec::new(),
        group: digest(&[rule.id, &identity(side)]),
        fingerprint: digest(&[rule.id, &identity(side)]),
        harm: 0,
        module: side.unit.name.to_owned(),
        is_minor: false,
        unknown_reason: None,
    }
}
