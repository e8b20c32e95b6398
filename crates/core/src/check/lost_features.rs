//! Findings on helpers that run without the target features of their callers.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::finding::diagnosis::{Details, Diagnosis};
use crate::finding::identity::Digest;
use crate::finding::render::{Title, Words};
use crate::finding::{identity, labels};
use crate::program::attributes::FunctionAttributes;
use crate::program::call_site::{CallSite, Model};
use crate::program::control_flow::Frequency;
use crate::program::{CallId, EdgeId, FunctionId, Program};
use crate::question::Selection;
use crate::rules::explanation::Explanation;
use crate::rules::lost_target_features::{self, Loss, RULE};
use crate::source::location;
use crate::types::{Label, Name, Outcome, Severity};

pub(super) fn diagnoses(program: &Program<'_>, asked: Option<&Selection<'_>>) -> Vec<Diagnosis> {
    let model: Model<'_> = Model::new(program);
    let suspect = |edge: EdgeId| {
        let (site, callee): (CallId, FunctionId) = (program.site(edge), program.callee(edge));
        let differs: bool = program.graph[callee].body.is_some()
            && program.attributes(site.function).features() != program.attributes(callee).features();
        (differs
            && model.edge(edge).is_final()
            && asked
                .is_none_or(|it| it.callees.has(callee) && it.has_place(site.function, [site].into_iter())))
        .then_some(edge)
    };
    let mut losses: FxHashMap<(*const FunctionAttributes, FunctionId), Option<Loss>> = FxHashMap::default();
    let mut pairs: IndexMap<(FunctionId, FunctionId), (Loss, Vec<CallId>)> = IndexMap::new();
    for edge in program.map_edges(suspect) {
        let call: CallSite<'_> = model.edge(edge);
        let loss: Option<Loss> = *losses
            .entry((call.caller.attributes, call.callee.id))
            .or_insert_with(|| lost_target_features::find(&call));
        if let Some(loss) = loss.filter(|_| program.frequency(call.id) > Frequency::Cold) {
            pairs.entry((call.caller.id, call.callee.id)).or_insert((loss, Vec::new())).1.push(call.id);
        }
    }
    let diagnoses = pairs.into_iter().map(|((caller, callee), (loss, sites))| {
        diagnose(&model.call_site(caller, callee, sites[0]), loss, &sites)
    });
    diagnoses.filter(|it| it.severity > Severity::Note || program.options.notes || asked.is_some()).collect()
}

fn diagnose(call: &CallSite<'_>, loss: Loss, sites: &[CallId]) -> Diagnosis {
    let CallSite { caller, callee, program, .. } = *call;
    let in_loops: usize =
        sites.iter().filter(|&&site| program.frequency(site) == Frequency::Repeatedly).count();
    // After a loop of the caller's own, a helper is usually there for the last few elements.
    let does_the_work: bool =
        loss.in_loop && !program.frequencies(caller.id).contains(&Frequency::Repeatedly);
    let severity: Severity = if in_loops > 0 || does_the_work { Severity::Warning } else { Severity::Note };
    let Explanation { notes, marks, evidence, remedies, cause, .. } =
        lost_target_features::explain(call, loss);
    let title: String = format!("{callee} stays a call in {caller}, and runs without its target features");
    let own: Label = labels::of_call(
        program,
        call.id,
        location::of_call_or_entry(program, call.id),
        "stays a call".to_owned(),
    );
    let others = marks.iter().map(|mark| labels::of_mark(call.model, mark));
    let mut words: Words = Words::new(Title::Text(title), [own].into_iter().chain(others).collect());
    words.notes(notes);
    words.facts(evidence);
    words.fact("llvm", u64::from(call.llvm));
    let id: Digest = Digest::of(&[RULE.id, &identity::of(&caller), &identity::of(&callee)]);
    let mut diagnosis: Diagnosis = Diagnosis {
        severity,
        outcome: Outcome::Stays,
        caller: Some(Name::new(caller.symbol())),
        group: Digest::of(&[RULE.id, severity.as_str(), &identity::of_cause(call, cause)]),
        remedies,
        details: Details {
            in_loops: Some(in_loops as u32),
            callee_module: call.crosses_modules().then(|| callee.unit.name.to_owned()),
            ..Details::default()
        },
        ..Diagnosis::new(&RULE, callee.symbol(), caller.unit.name, id, words)
    };
    diagnosis.locate(sites, |&site| location::of_call_or_entry(program, site));
    diagnosis
}
