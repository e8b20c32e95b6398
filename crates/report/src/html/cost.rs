//! A call's cost against its threshold, and the lines that make it.

use std::collections::HashMap;
use std::rc::Rc;

use serde_json::{Value, json};

use super::code::without_tabs;
use crate::text::elide;
use crate::{Finding, Location, SourceFile, Sources};

const KEYS: [&str; 4] = ["cost", "threshold", "cost_source", "breakdown"];
/// A longer line of source loses its middle.
const MAX_CODE: usize = 160;

/// Whether a key of the evidence is shown as a part of the cost.
pub(super) fn shows(finding: &Finding, key: &str) -> bool {
    KEYS.contains(&key) && numbers(finding).is_some()
}

fn numbers(finding: &Finding) -> Option<(i64, i64)> {
    Some((finding.evidence.get("cost")?.as_i64()?, finding.evidence.get("threshold")?.as_i64()?))
}

pub(super) fn figures(finding: &Finding) -> Option<Value> {
    let (cost, threshold): (i64, i64) = numbers(finding)?;
    Some(json!({"cost": cost, "threshold": threshold, "source": finding.evidence.get("cost_source")}))
}

/// The rows of the breakdown, each with its line of source if that can be had.
pub(super) fn rows(finding: &Finding, sources: &mut Sources) -> Vec<Value> {
    let rows: Option<&Vec<Value>> =
        numbers(finding).and(finding.evidence.get("breakdown")).and_then(Value::as_array);
    let added: &[Value] =
        finding.evidence.get("added_lines").and_then(Value::as_array).map_or(&[], Vec::as_slice);
    let mut files: HashMap<&str, Option<Rc<SourceFile>>> = HashMap::new();
    (rows.into_iter().flatten())
        .map(|row| {
            let line: Option<u32> = row["line"].as_u64().and_then(|line| line.try_into().ok());
            let at: Option<(&str, u32)> = row["file"].as_str().zip(line);
            let code: Option<String> = at.and_then(|(name, line)| {
                let file: &SourceFile =
                    files.entry(name).or_insert_with(|| file_named(name, finding, sources)).as_ref()?;
                Some(without_tabs(&elide(file.line(line)?.trim(), MAX_CODE)))
            });
            let place: Value = at.map(|(name, line)| format!("{name}:{line}")).into();
            json!({
                "cost": row["cost"].as_i64().unwrap_or(0),
                "text": row["text"].as_str().unwrap_or_default(),
                "place": place,
                "isAdded": added.contains(&place),
                "code": code,
            })
        })
        .collect()
}

/// A row does not say in which folder the compiler ran, but the finding's locations do.
fn file_named(name: &str, finding: &Finding, sources: &mut Sources) -> Option<Rc<SourceFile>> {
    let known =
        || finding.labels.iter().filter_map(|label| label.location.as_ref()).chain(&finding.locations);
    let near: &Location = known().find(|at| at.file == name).or_else(|| known().next())?;
    sources.file_of(&Location { file: name.to_owned(), ..near.clone() }, finding)
}
