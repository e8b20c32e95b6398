//! A SYCL kernel may call a set of virtual functions that has no member.

use rustc_hash::FxHashSet;

use super::{CALLS_INDIRECTLY, INDIRECTLY_CALLABLE, set_name};
use crate::finding::diagnosis::Diagnosis;
use crate::finding::identity::Digest;
use crate::finding::labels;
use crate::program::Program;
use crate::program::call_site::{Function, Model};
use crate::rules::Rule;
use crate::rules::explanation::Remedy;
use crate::types::{Label, Severity};
use crate::words::list;

pub(crate) static RULE: Rule = Rule::without_check(
    "empty-virtual-set",
    "A SYCL kernel may call a set of virtual functions that has no member",
    "With `--link`: a kernel's `\"calls-indirectly\"` names a set, and no function among the inputs is \
     `\"indirectly-callable\"` in it. A virtual call into that set finds no code on the device.",
    "Give the overriding functions the `indirectly_callable` property with the same set, or correct the set \
     that the kernel names.",
);

pub(super) fn diagnoses(model: &Model<'_>) -> Vec<Diagnosis> {
    let program: &Program<'_> = model.program;
    // A member that is only declared has a finding of its own.
    let known: FxHashSet<&str> =
        program.attribute_sets.iter().filter_map(|it| it.text(INDIRECTLY_CALLABLE)).collect();
    let diagnosis = |kernel: Function<'_>| {
        let sets = kernel.attributes.text(CALLS_INDIRECTLY)?.split(',');
        let empty: Vec<&str> = sets.filter(|set| !set.is_empty() && !known.contains(set)).collect();
        let names: Vec<String> = empty.iter().map(|set| format!("`{}`", set_name(set))).collect();
        let names: String = Some(list(&names)).filter(|names| !names.is_empty())?;
        let title: String =
            format!("{kernel} may call virtual functions of the set {names}, but no input defines one");
        let message: String =
            format!("give the overriding functions the `indirectly_callable` property, in the set {names}");
        let label: Label = labels::of_function(&kernel, &[], "names the set");
        let mut diagnosis: Diagnosis = Diagnosis {
            severity: Severity::Warning,
            remedies: vec![Remedy::advice(message)],
            group: Digest::of(&[RULE.id, &names]),
            ..Diagnosis::about(&kernel, &RULE, title, label)
        };
        diagnosis.words.note("A virtual call into that set finds no code on the device.");
        diagnosis.words.fact("sets", empty.iter().map(|&set| set.to_owned()).collect::<Vec<String>>());
        Some(diagnosis)
    };
    program.definitions().filter_map(|function| diagnosis(model.function(function))).collect()
}
