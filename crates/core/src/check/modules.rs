//! Findings about a whole module.

use std::collections::BTreeMap;

use crate::finding::diagnosis::{Details, Diagnosis};
use crate::finding::identity::Digest;
use crate::finding::rank::Precedence;
use crate::finding::{identity, labels};
use crate::program::call_site::{CallSite, Function, Model};
use crate::program::stage::Stage;
use crate::program::{EdgeId, Program};
use crate::rules::explanation::{Explanation, Remedy};
use crate::rules::{Rule, lost_fact, report, unknown_target};
use crate::types::{Label, Severity};
use crate::words::count;

/// One note for each module that was built without optimisation.
pub(super) fn unoptimized(program: &Program<'_>) -> Vec<Diagnosis> {
    let model: Model<'_> = Model::new(program);
    let mut firsts: Vec<Function<'_>> = program
        .definitions()
        .map(|function| model.function(function))
        .filter(|function| function.unit.stage == Stage::Unoptimized)
        .collect();
    firsts.dedup_by_key(|function| program.unit_index(function.id));
    let diagnose = |function: &Function<'_>| {
        let title: String =
            format!("{} was built without optimisation, so nothing in it can be judged", function.unit.name);
        let message: &str = function.say(
            "build with --release or -C opt-level=3; for IR before inlining, add -C no-prepopulate-passes",
            "build with -O2; for IR before inlining, add -Xclang -disable-llvm-passes",
            "generate the functions without optnone and noinline",
        );
        let label: Label = labels::of_function(function, &[], "is not optimised");
        Diagnosis {
            remedies: vec![Remedy::advice(message)],
            group: Digest::of(&[report::UNOPTIMIZED_MODULE.id, message]),
            ..Diagnosis::about(function, &report::UNOPTIMIZED_MODULE, title, label)
        }
    };
    firsts.iter().map(diagnose).collect()
}

/// One warning for each module that has lost its attributes, if it has a call that they could decide.
pub(super) fn stripped(program: &Program<'_>) -> Vec<Diagnosis> {
    if !program.units.iter().any(|unit| unit.is_stripped) {
        return Vec::new();
    }
    let model: Model<'_> = Model::new(program);
    let callees = program.definitions().filter(|&function| program.graph[function].callers > 0);
    let mut firsts: Vec<Function<'_>> =
        callees.map(|it| model.function(it)).filter(|it| it.unit.is_stripped).collect();
    firsts.dedup_by_key(|function| program.unit_index(function.id));
    let diagnose = |function: &Function<'_>| {
        let title: String = format!(
            "{} has no attributes and no target triple, so its calls cannot be judged",
            function.unit.name
        );
        let label: Label = labels::of_function(function, &[], "is the first callee concerned");
        Diagnosis {
            severity: Severity::Warning,
            remedies: vec![Remedy::advice(
                "save the whole IR; in Compiler Explorer, turn off the filters of the LLVM IR view",
            )],
            ..Diagnosis::about(function, &report::STRIPPED_IR, title, label)
        }
    };
    firsts.iter().map(diagnose).collect()
}

/// One warning for each module and each gap in our data.
pub(super) fn undecided(model: &Model<'_>, edges: &[EdgeId]) -> Vec<Diagnosis> {
    let mut gaps: BTreeMap<(usize, String), (EdgeId, u32)> = BTreeMap::new();
    for &edge in edges {
        let call: CallSite<'_> = model.edge(edge);
        let gap: String = unknown_target::gap(&call).or_else(|| lost_fact::gap(&call)).unwrap_or_default();
        gaps.entry((model.program.unit_index(call.caller.id), gap)).or_insert((edge, 0)).1 += 1;
    }
    let diagnose = |((_, gap), (edge, calls)): ((usize, String), (EdgeId, u32))| {
        let call: CallSite<'_> = model.edge(edge);
        let rule: &'static Rule =
            if unknown_target::gap(&call).is_some() { &unknown_target::RULE } else { &lost_fact::RULE };
        let title: String = format!("{} in {} cannot be judged", count(calls, "call"), call.caller.unit.name);
        let label: Label = labels::of_function(&call.callee, &[], "is the first callee concerned");
        let mut diagnosis: Diagnosis = Diagnosis {
            severity: Severity::Warning,
            sites: calls,
            group: Digest::of(&[rule.id, &gap]),
            fingerprint: Digest::of(&[rule.id, &gap, &identity::of(&call.callee)]),
            module: call.caller.unit.name.to_owned(),
            details: Details { precedence: Precedence::Last, ..Details::default() },
            ..Diagnosis::about(&call.callee, rule, title, label)
        };
        let explanation: Explanation = (rule.explain)(&call);
        diagnosis.words.notes(explanation.notes);
        diagnosis.words.facts(explanation.evidence);
        diagnosis
    };
    gaps.into_iter().map(diagnose).collect()
}
