//! An AMDGPU feature list repeats what the processor implies.

use std::collections::BTreeMap;

use inlinewhy_targets::{Arch, Request, Subtarget, Target};
use rustc_hash::FxHashSet;

use crate::diagnosis::describe::digest;
use crate::diagnosis::{labels, modules};
use crate::model::{Model, Side};
use crate::profile::Profile;
use crate::rules::Rule;
use crate::{Finding, Fix};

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
    first: Side<'a>,
    functions: u64,
    /// Their distinct attribute groups, each of which spells the list once.
    groups: FxHashSet<*const Profile>,
}

pub(super) fn findings(model: &Model<'_>) -> Vec<Finding> {
    let mut lists: BTreeMap<(usize, &str, &str), Users<'_>> = BTreeMap::new();
    for side in model.program.graph.node_indices().map(|function| model.side(function)) {
        let profile: &Profile = side.profile;
        let (Arch::Amdgpu, Some(cpu), Some(list)) =
            (profile.machine.arch, profile.text("target-cpu"), profile.text("target-features"))
        else {
            continue;
        };
        let users: &mut Users<'_> = (lists.entry((model.program.unit_index(side.id), cpu, list)))
            .or_insert(Users { first: side, functions: 0, groups: FxHashSet::default() });
        users.functions += 1;
        users.groups.insert(profile);
    }
    lists.into_iter().filter_map(|((_, cpu, list), users)| finding(cpu, list, &users)).collect()
}

/// The list without each item that changes nothing. A name that this LLVM does not know stays.
fn delta(profile: &Profile, list: &str) -> Option<String> {
    let (target, full): (&Target, &Subtarget) = (profile.target()?, profile.subtarget.as_ref().ok()?);
    let mut items: Vec<&str> = list.split(',').collect();
    if items.len() > MAX_ITEMS || full.unknown_cpu.is_some() {
        return None;
    }
    for index in (0..items.len()).rev() {
        let item: &str = items.remove(index);
        let shorter: String = items.join(",");
        let mut request: Request<'_> = profile.request();
        request.features = Some(&shorter);
        if !target.resolve(&request).is_ok_and(|subtarget| subtarget == *full) {
            items.insert(index, item);
        }
    }
    Some(items.join(","))
}

fn finding(cpu: &str, list: &str, users: &Users<'_>) -> Option<Finding> {
    let side: &Side<'_> = &users.first;
    let delta: String = delta(side.profile, list).filter(|delta| delta.len() < list.len())?;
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
    let plural = |count: u64| if count == 1 { "" } else { "s" };
    let groups: u64 = users.groups.len() as u64;
    let saving: String = format!(
        "That saves {saved} bytes of IR, in {groups} attribute group{} of {} function{}.",
        plural(groups),
        users.functions,
        plural(users.functions)
    );
    let title: String = format!("the feature list of {side} repeats what {cpu} implies");
    let shown: [String; 2] = ["target-cpu".to_owned(), "target-features".to_owned()];
    Some(Finding {
        notes: vec![note, saving],
        evidence: [
            ("cpu", cpu.into()),
            ("delta", (*delta).into()),
            ("bytes_saved", saved.into()),
            ("functions", users.functions.into()),
        ]
        .into(),
        labels: vec![labels::of_function(
            side,
            &shown,
            format!("lists {} features", list.split(',').count()),
        )],
        fixes: vec![Fix { message, safe: true }],
        group: digest(&[RULE.id, cpu, &delta]),
        ..modules::about(side, &RULE, title, "")
    })
}
