//! SARIF 2.1.0, within the limits of GitHub's code scanning.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use inlinewhy_core::rules::{self, Manual};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::source::edited::{PlacedEdit, Position};
use crate::source::place::Place;
use crate::text::{InertJson, count, elide, host_message};
use crate::{Finding, Fix, Report, Sources};

const SCHEMA_URI: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const MAX_RESULTS: usize = 25_000;
/// GitHub takes 10 MB after gzip. The rest is room for the rules and the notifications.
const MAX_PACKED_RESULTS: usize = 9_000_000;
/// GitHub keeps this many of a result's locations.
const MAX_LOCATIONS: usize = 100;
const MAX_NOTIFICATIONS: usize = 100;
const ESCAPED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// Writes a sorted report as one run, and returns how many findings did not fit. The first finding of
/// every root cause has its turn before any second one.
pub fn write(report: &Report, sources: &mut Sources, out: &mut dyn Write) -> io::Result<usize> {
    let mut out: InertJson<&mut dyn Write> = InertJson(out);
    let ids: BTreeSet<&str> = report.findings.iter().map(|finding| &*finding.rule).collect();
    let driver: Value = json!({
        "name": "inlinewhy",
        "semanticVersion": env!("CARGO_PKG_VERSION"),
        "rules": ids.iter().map(|id| rule(id)).collect::<Vec<Value>>(),
    });
    write!(out, r#"{{"$schema":"{SCHEMA_URI}","version":"2.1.0","runs":[{{"tool":{{"driver":{driver}}},"#)?;
    write!(out, r#""columnKind":"utf16CodeUnits","results":["#)?;

    let leads = report.groups().map(|group| group.lead());
    let others = report.groups().flat_map(|group| &group.findings()[1..]);
    let mut packed: GzEncoder<Vec<u8>> = GzEncoder::new(Vec::new(), Compression::fast());
    let mut repeats: HashMap<&str, u32> = HashMap::new();
    let mut written: usize = 0;
    for finding in leads.chain(others).take(MAX_RESULTS) {
        let repeat: u32 = *repeats.entry(&finding.fingerprint).and_modify(|repeat| *repeat += 1).or_insert(1);
        let mut result: Value = result(finding, repeat, sources);
        result["ruleIndex"] = ids.range(..&*finding.rule).count().into();
        if report.summary.known.is_some() && !finding.new_rule {
            result["baselineState"] = "new".into();
        }
        let text: String = format!("{}\n{result}", if written == 0 { "" } else { "," });
        packed.write_all(text.as_bytes())?;
        if packed.get_ref().len() > MAX_PACKED_RESULTS {
            break;
        }
        out.write_all(text.as_bytes())?;
        written += 1;
    }
    let left_out: usize = report.findings.len() - written;
    writeln!(out, "\n],\"invocations\":[{}]}}]}}", invocation(report, left_out))?;
    Ok(left_out)
}

/// A stored report may have a rule that this version lacks.
fn rule(id: &str) -> Value {
    let Some(rule) = rules::find(id) else { return json!({ "id": id }) };
    let manual: &Manual = &rule.manual;
    json!({
        "id": id,
        "shortDescription": message(manual.summary),
        "fullDescription": message(&elide(manual.what, 1000)),
        "help": message(&[manual.what, manual.why, manual.fix].join("\n\n")),
        "properties": { "tags": ["performance"] },
    })
}

fn result(finding: &Finding, repeat: u32, sources: &mut Sources) -> Value {
    let mut primary: Value = location(&Place::of_finding(finding, sources));
    let holder: &str = &finding.caller.as_ref().unwrap_or(&finding.callee).name;
    primary["logicalLocations"] = json!([{ "kind": "function", "fullyQualifiedName": elide(holder, 1000) }]);
    // A viewer lists these apart from the code, so each names what it is about.
    let labels = (finding.labels.iter().skip(1))
        .filter_map(|label| Some((label.location.as_ref()?, label.word.as_deref(), label.with_subject())));
    let sites = finding.locations.iter().skip(1).map(|at| (at, None, "another call site".to_owned()));
    let related: Vec<Value> = (labels.chain(sites).take(MAX_LOCATIONS - 1).zip(1..))
        .map(|((at, word, text), id): (_, u32)| {
            let mut related: Value = location(&Place::of(at, word, finding, sources));
            (related["id"], related["message"]) = (id.into(), users_message(&[text]));
            related
        })
        .collect();
    let mut result: Value = json!({
        "ruleId": finding.rule,
        "level": finding.counted_severity().as_str(),
        "message": users_message(&finding.paragraphs()),
        "locations": [primary],
        "relatedLocations": related,
        // GitHub matches alerts on this key alone.
        "partialFingerprints": { "primaryLocationLineHash": format!("{}:{repeat}", finding.fingerprint) },
        "properties": { "group": finding.group, "module": finding.module, "outcome": finding.outcome },
    });
    let fixes: Vec<Value> = finding.fixes.iter().filter_map(|it| fix(it, sources)).collect();
    if !fixes.is_empty() {
        result["fixes"] = fixes.into();
    }
    result
}

/// SARIF has no form for a fix without edits.
fn fix(fix: &Fix, sources: &mut Sources) -> Option<Value> {
    let edits: Vec<PlacedEdit<'_>> = sources.place_edits(fix);
    let column = |at: &Position| at.before.encode_utf16().count() + 1;
    let replacement = |PlacedEdit { edit, start, end, .. }: &PlacedEdit<'_>| {
        let region: Value = json!({
            "startLine": start.line, "startColumn": column(start), "endLine": end.line, "endColumn": column(end),
        });
        json!({ "deletedRegion": region, "insertedContent": { "text": edit.text } })
    };
    let changes = edits.chunk_by(|one, other| one.edit.file == other.edit.file).map(|edits| {
        let replacements: Vec<Value> = edits.iter().map(replacement).collect();
        json!({ "artifactLocation": artifact(&sources.host_path(&edits[0].file)), "replacements": replacements })
    });
    (!edits.is_empty()).then(|| {
        json!({
            "description": users_message(&[format!("{} {}", fix.heading(), fix.message)]),
            "artifactChanges": changes.collect::<Vec<Value>>(),
            "properties": { "safe": fix.safe },
        })
    })
}

fn artifact(path: &str) -> Value {
    let encode = |path: &str| utf8_percent_encode(path, ESCAPED_IN_PATHS).to_string();
    match path.as_bytes() {
        [b'/', ..] => json!({ "uri": format!("file://{}", encode(path)) }),
        [drive, b':', b'/', ..] if drive.is_ascii_alphabetic() => {
            json!({ "uri": format!("file:///{}{}", &path[..2], encode(&path[2..])) })
        }
        _ => json!({ "uri": encode(path), "uriBaseId": "%SRCROOT%" }),
    }
}

fn location(place: &Place) -> Value {
    let mut region: Value = json!({ "startLine": place.line });
    if let Some(column) = place.column {
        region["startColumn"] = column.into();
    }
    json!({ "physicalLocation": { "artifactLocation": artifact(&place.path), "region": region } })
}

fn invocation(report: &Report, left_out: usize) -> Value {
    let cut: Option<String> = (left_out > 0)
        .then(|| format!("Left out {}, past GitHub's limits.", count(left_out as u64, "finding")));
    let notifications: Vec<Value> = (cut.into_iter().map(|text| ("warning", text)))
        .chain(report.errors.iter().map(|error| ("error", error.to_string())))
        .chain(report.notices.iter().map(|notice| ("note", notice.clone())))
        .take(MAX_NOTIFICATIONS)
        .map(|(level, text)| json!({ "level": level, "message": users_message(&[text]) }))
        .collect();
    json!({ "executionSuccessful": report.errors.is_empty(), "toolExecutionNotifications": notifications })
}

fn users_message(paragraphs: &[String]) -> Value {
    message(&host_message(paragraphs))
}

/// Even in SARIF's plain text, `{0}` is a placeholder and `[a](b)` is a link.
fn message(text: &str) -> Value {
    let mut text: String = text.replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        text = text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    }
    json!({ "text": text })
}
