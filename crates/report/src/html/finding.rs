//! A finding as a row of the page's data. `findingOf` in `script/data.js` names the columns.

use serde_json::{Value, json};

use super::values::{ValueId, Values};
use super::{code, cost, patch};
use crate::{Earlier, Finding, Fix, Gap, Heat, Location, Name, Sources};

const SHARE: &str = "share";

/// In the order of the script's `LISTS`.
#[derive(Clone, Copy)]
pub(super) enum List {
    New,
    Known,
    Fixed,
    Unchecked,
}

pub(super) struct Rows<'s> {
    pub sources: &'s mut Sources,
    pub values: Values,
}

impl Rows<'_> {
    /// `is_patched` tells whether the edits of its fixes are for the sources as they now are.
    pub fn finding(&mut self, list: List, finding: &Finding, is_patched: bool) -> Value {
        let names = || finding.caller.iter().chain(&finding.via).chain([&finding.callee]);
        let symbols = names().filter(|name| name.symbol != name.name && !name.symbol.is_empty());
        let fixes: Vec<ValueId> = finding.fixes.iter().map(|fix| self.fix(fix, is_patched)).collect();
        let values: &mut Values = &mut self.values;
        json!([
            list as u8,
            finding.fingerprint,
            values.add(&*finding.group),
            finding.severity as u8,
            values.add(&*finding.rule),
            values.add(finding.headline()),
            values.add(&*finding.module),
            values.add(&*finding.callee.name),
            values.add_all(finding.locations.iter().map(Location::to_string)),
            values.add_all(finding.shown_notes()),
            finding.sites,
            finding.outcome as u8,
            u8::from(finding.new_rule),
            u8::from(finding.is_inlining_change()),
            finding.evidence.get(SHARE).and_then(Value::as_f64),
            finding.heat.map(|heat| values.add(reading(heat))),
            values.add_all(finding.caller.iter().chain(&finding.via).map(|name: &Name| &*name.name)),
            values.add_all(symbols.map(|name| &*name.symbol)),
            values.add_all(code::of(finding, self.sources)),
            values.add_all(cost::figures(finding).into_iter().chain(cost::rows(finding, self.sources))),
            fixes,
            values.add_all(facts(finding)),
        ])
    }

    /// A finding of the baseline: fixed, or else not looked for because of a `gap`. It has the first columns only.
    pub fn earlier(&mut self, earlier: &Earlier, gap: Option<Gap>) -> Value {
        let (list, note): (List, &str) = match gap {
            None => (List::Fixed, "The baseline has this finding, and it is gone now."),
            Some(Gap::Absent) => {
                (List::Unchecked, "Its code is not among the inputs, so it may still be there.")
            }
            Some(Gap::Unoptimized) => {
                (List::Unchecked, "Its code is now built without optimisation, so it may still be there.")
            }
        };
        let values: &mut Values = &mut self.values;
        json!([
            list as u8,
            earlier.fingerprint,
            values.add(if earlier.group.is_empty() { &*earlier.fingerprint } else { &earlier.group }),
            earlier.severity as u8,
            values.add(&*earlier.rule),
            values.add(&*earlier.title),
            values.add(&*earlier.module),
            values.add(&*earlier.callee),
            values.add_all(Some(earlier.place.trim_end_matches(":0")).filter(|place| !place.is_empty())),
            [values.add(note)],
        ])
    }

    fn fix(&mut self, fix: &Fix, is_patched: bool) -> ValueId {
        self.values.add(json!({
            "message": fix.message,
            "safe": fix.safe,
            "checked": fix.checked,
            "patch": if is_patched { patch::of(fix, self.sources) } else { Vec::new() },
            "noEdit": fix.no_edit.as_ref().filter(|_| is_patched),
            "isPatchLeftOut": !is_patched && !fix.changes.is_empty(),
        }))
    }
}

/// What the profile says, apart from the figures. The notes have those.
fn reading(heat: Heat) -> Value {
    json!({"source": heat.source, "isReached": heat.is_reached, "isHot": heat.is_hot})
}

/// The evidence that has no part of the page to itself.
fn facts(finding: &Finding) -> impl Iterator<Item = Value> {
    let reason = finding.llvm_reason.iter().map(|words| json!({"key": "llvm_reason", "value": words}));
    let evidence = (finding.evidence.iter())
        .filter(|(key, _)| *key != SHARE && !cost::shows(finding, key))
        .map(|(key, value)| json!({"key": key, "value": value}));
    reason.chain(evidence)
}
