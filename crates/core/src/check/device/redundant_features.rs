//! An AMDGPU feature list repeats what the processor implies.

use std::collections::BTreeMap;

use inlinewhy_targets::{Arch, Request, Subtarget, Target};
use rustc_hash::FxHashSet;

use crate::finding::diagnosis::Diagnosis;
use crate::finding::identity::Digest;
use crate::finding::labels;
use crate::program::attributes::FunctionAttributes;
use crate::program::call_site::{Function, Model};
use crate::rules::Rule;
use crate::rules::explanation::Remedy;
use crate::types::Label;
use crate::words::count;

pub(crate) static RULE: Rule = Rule::without_check(
    "redundant-feature-list",
    "An AMDGPU feature list repeats what the processor implies",
    "Until version 23, clang lists every feature of the processor in `\"target-features\"`. The back end derives \
     them from `\"target-cpu\"` anyway. The note gives the delta form, which resolves to the same features, and \
     the bytes that it saves.",
    "Emit only the features that differ from the processor's, as clang 23 does.",
);

/// No real list is this long, and the search takes quadratic time.
const MAX_ITEMS: usize = 512;
/// The attribute's name, with its quotes and the space before it.
const NAME_BYTES: usize = r#" "target-features"="""#.len();

/// The functions of one module that share a processor and a list.
struct Users<'a> {
    first: Function<'a>,
    functions: u64,
    /// Their distinct attribute groups, each of which spells the list once.
    groups: FxHashSet<*const FunctionAttributes>,
}

pub(super) fn diagnoses(model: &Model<'_>) -> Vec<Diagnosis> {
    let mut lists: BTreeMap<(usize, &str, &str), Users<'_>> = BTreeMap::new();
    for function in model.program.graph.node_indices().map(|function| model.function(function)) {
        let attributes: &FunctionAttributes = function.attributes;
        let (Arch::Amdgpu, Some(cpu), Some(list)) =
            (attributes.machine.arch, attributes.text("target-cpu"), attributes.text("target-features"))
        else {
            continue;
        };
        let users: &mut Users<'_> = (lists.entry((model.program.unit_index(function.id), cpu, list)))
            .or_insert(Users { first: function, functions: 0, groups: FxHashSet::default() });
        users.functions += 1;
        users.groups.insert(attributes);
    }
    lists.into_iter().filter_map(|((_, cpu, list), users)| diagnosis(cpu, list, &users)).collect()
}

/// The list without each item that changes nothing. A name that this LLVM does not know stays.
fn delta(attributes: &FunctionAttributes, list: &str) -> Option<String> {
    let (target, full): (&Target, &Subtarget) = (attributes.target()?, attributes.subtarget.as_ref().ok()?);
    let mut items: Vec<&str> = list.split(',').collect();
    if items.len() > MAX_ITEMS || full.unknown_cpu.is_some() {
        return None;
    }
    for index in (0..items.len()).rev() {
        let item: &str = items.remove(index);
        let shorter: String = items.join(",");
        let mut request: Request<'_> = attributes.request();
        request.features = Some(&shorter);
        if !target.resolve(&request).is_ok_and(|subtarget| subtarget == *full) {
            items.insert(index, item);
        }
    }
    Some(items.join(","))
}

fn diagnosis(cpu: &str, list: &str, users: &Users<'_>) -> Option<Diagnosis> {
    let function: &Function<'_> = &users.first;
    let delta: String = delta(function.attributes, list).filter(|delta| delta.len() < list.len())?;
    let each: usize = list.len() - delta.len() + if delta.is_empty() { NAME_BYTES } else { 0 };
    let saved: u64 = (each * users.groups.len()) as u64;
    let (note, message): (String, String) = if delta.is_empty() {
        (
            format!("{cpu} implies the whole list, so its delta form is empty."),
            "leave out \"target-features\"".to_owned(),
        )
    } else {
        (
            format!("On {cpu} the delta form `{delta}` means the same."),
            format!("write \"target-features\"=\"{delta}\""),
        )
    };
    let (groups, functions): (String, String) =
        (count(users.groups.len() as u64, "attribute group"), count(users.functions, "function"));
    let title: String = format!("the feature list of {function} repeats what {cpu} implies");
    let shown: [String; 2] = ["target-cpu".to_owned(), "target-features".to_owned()];
    let label: Label =
        labels::of_function(function, &shown, format!("lists {} features", list.split(',').count()));
    let mut diagnosis: Diagnosis = Diagnosis {
        remedies: vec![Remedy::advice(message)],
        group: Digest::of(&[RULE.id, cpu, &delta]),
        ..Diagnosis::about(function, &RULE, title, label)
    };
    diagnosis.words.notes([note, format!("That saves {saved} bytes of IR, in {groups} of {functions}.")]);
    diagnosis.words.facts([("cpu", cpu.into()), ("delta", (*delta).into())]);
    diagnosis.words.facts([("bytes_saved", saved.into()), ("functions", users.functions.into())]);
    Some(diagnosis)
}
