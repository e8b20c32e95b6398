//! A SYCL kernel may call a set of virtual functions that has no member.

use rustc_hash::FxHashSet;

use super::{CALLS_INDIRECTLY, INDIRECTLY_CALLABLE, set_name};
use crate::diagnosis::describe::digest;
use crate::diagnosis::modules;
use crate::explanation::list;
use crate::model::{Model, Side};
use crate::program::Program;
use crate::rules::Rule;
use crate::{Finding, Fix, Severity};

pub(crate) static RULE: Rule = Rule::without_check(
    "empty-virtual-set",
    "A SYCL kernel may call a set of virtual functions that has no member",
    "With `--link`: a kernel's `\"calls-indirectly\"` names a set, and no function among the inputs is \
     `\"indirectly-callable\"` in it. A virtual call into that set finds no code on the device.",
    "Give the overriding functions the `indirectly_callable` property with the same set, or correct the set \
     that the kernel names.",
);

pub(super) fn findings(model: &Model<'_>) -> Vec<Finding> {
    let program: &Program<'_> = model.program;
    // A member that is only declared has a finding of its own.
    let known: FxHashSet<&str> =
        program.profiles.iter().filter_map(|it| it.text(INDIRECTLY_CALLABLE)).collect();
    let finding = |kernel: Side<'_>| {
        let sets = kernel.profile.text(CALLS_INDIRECTLY)?.split(',');
        let empty: Vec<&str> = sets.filter(|set| !set.is_empty() && !known.contains(set)).collect();
        let names: Vec<String> = empty.iter().map(|set| format!("`{}`", set_name(set))).collect();
        let names: String = Some(list(&names)).filter(|names| !names.is_empty())?;
        let title: String =
            format!("{kernel} may call virtual functions of the set {names}, but no input defines one");
        let message: String =
            format!("give the overriding functions the `indirectly_callable` property, in the set {names}");
        Some(Finding {
            severity: Severity::Warning,
            notes: vec!["A virtual call into that set finds no code on the device.".to_owned()],
            evidence: [("sets", empty.iter().map(|&set| set.to_owned()).collect::<Vec<String>>().into())]
                .into(),
            fixes: vec![Fix { message, safe: true }],
            group: digest(&[RULE.id, &names]),
            ..modules::about(&kernel, &RULE, title, "names the set")
        })
    };
    program.definitions().filter_map(|function| finding(model.side(function))).collect()
}
