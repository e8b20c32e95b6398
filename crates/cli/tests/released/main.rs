//! What the released binary accepted and wrote still holds. `record.sh` made `outputs/` with it.
//!
//! Anything may be added, and messages may be reworded. When a test here fails, change the program and
//! not the record, unless the recorded result is wrong.

#[path = "../support/mod.rs"]
mod support;

use std::collections::BTreeSet;

use serde_json::{Deserializer, Value};
use support::{Folder, Run, project_file};

const HOOKS: [&str; 3] = ["inlinewhy-cargo", "inlinewhy-c", "inlinewhy-ir"];

fn folder() -> Folder {
    Folder::at(project_file("crates/cli/tests/released"))
}

fn read(name: &str) -> String {
    folder().read(name)
}

/// One document, or an array of them when there is one on each line.
fn parse(text: &str) -> Value {
    let mut values: Vec<Value> = Deserializer::from_str(text).into_iter().map(Result::unwrap).collect();
    if values.len() == 1 { values.remove(0) } else { values.into() }
}

fn json(arguments: &str) -> Value {
    let output = folder().run(&format!("{arguments} --format json"));
    assert!(!output.stdout.is_empty(), "`{arguments}`: {}", output.stderr);
    parse(&output.stdout)
}

fn recorded(name: &str) -> Value {
    parse(&read(&format!("outputs/{name}")))
}

/// The name of each recorded output, and the arguments that made it.
fn runs() -> Vec<(String, String)> {
    let text = read("runs.txt");
    text.lines().map(|line| line.split_once(' ').unwrap()).map(|(a, b)| (a.into(), b.into())).collect()
}

fn arguments_of(name: &str) -> String {
    runs().into_iter().find(|run| run.0 == name).unwrap().1
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

#[track_caller]
fn assert_none(what: &str, faults: &[String]) {
    assert!(faults.is_empty(), "{what}:\n  {}", faults.join("\n  "));
}

/// Adds the path of every key, and again with the type of its value unless that is null. The keys of
/// `evidence` depend on the rule, so their paths name it.
fn collect_keys(value: &Value, path: &str, keys: &mut BTreeSet<String>) {
    keys.insert(path.to_owned());
    let kind = match value {
        Value::Null => return,
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(items) => {
            items.iter().for_each(|item| collect_keys(item, &format!("{path}[]"), keys));
            "array"
        }
        Value::Object(fields) => {
            for (key, field) in fields {
                let rule = if key == "evidence" { format!("({})", value["rule"]) } else { String::new() };
                collect_keys(field, &format!("{path}.{key}{rule}"), keys);
            }
            "object"
        }
    };
    keys.insert(format!("{path}: {kind}"));
}

fn keys(value: &Value) -> BTreeSet<String> {
    let mut keys = BTreeSet::new();
    collect_keys(value, "", &mut keys);
    keys
}

/// Each place at which `new` lacks or changes something of `old`. Objects may gain keys.
fn losses(old: &Value, new: &Value, path: &str) -> Vec<String> {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => (old.iter())
            .flat_map(|(key, old)| match new.get(key) {
                Some(new) => losses(old, new, &format!("{path}.{key}")),
                None => vec![format!("{path}.{key} is gone")],
            })
            .collect(),
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            (0..old.len()).flat_map(|at| losses(&old[at], &new[at], &format!("{path}[{at}]"))).collect()
        }
        _ if old == new => Vec::new(),
        _ => vec![format!("{path} was {old}, and is {new}")],
    }
}

#[test]
fn commands_flags_and_values_are_accepted() {
    // The parser rejects a wrong word before it reaches `--help`, and nothing is run.
    let is_accepted = |line: &str| folder().run(&format!("{line} --help")).status == 0;
    for wrong in ["chek", "check --none", "check --format=none", "check --all=1", "check --llvm"] {
        assert!(!is_accepted(wrong), "`{wrong}` is accepted, so this test shows nothing");
    }
    let flags = read("outputs/flags.txt");
    let lines = flags.lines().chain(["-V", "--version", "--loader=builtin check"]);
    let refused: Vec<String> = lines.filter(|line| !is_accepted(line)).map(str::to_owned).collect();
    assert_none("released, and no longer accepted", &refused);
}

#[test]
fn the_cargo_subcommand_and_the_hooks_remain() {
    assert_eq!(folder().run("cargo --version").status, 0);
    let hooks = read("../../../../.pre-commit-hooks.yaml");
    for id in HOOKS.into_iter().flat_map(|id| [format!("id: {id}"), format!("id: {id}-system")]) {
        assert!(hooks.lines().any(|line| line.ends_with(&id)), "no hook has the {id}");
    }
}

#[test]
fn rule_ids_remain() {
    let ids = |manual: Value| -> BTreeSet<String> {
        list(&manual["rules"]).iter().map(|rule| rule["id"].as_str().unwrap().to_owned()).collect()
    };
    let released = ids(recorded("rules.json"));
    assert_none("released rules that are gone", &Vec::from_iter(&released - &ids(json("rules"))));

    let levels: String = released.iter().map(|id| format!("{id} = 'error'\n")).collect();
    let settings = Folder::with(&[("inlinewhy.toml", &format!("[rules]\n{levels}"))]);
    let run = Run::of(settings.command("check").arg(folder().path("inputs/diff/old.ll")));
    assert_eq!(run.status, 0, "{run:?}");
}

#[test]
fn json_keys_and_exit_statuses_remain() {
    let statuses = read("outputs/statuses.txt");
    let mut faults = Vec::new();
    for (name, arguments) in runs() {
        let format = if name.ends_with(".sarif") { "sarif" } else { "json" };
        let output = folder().run(&format!("{arguments} --format {format}"));
        let status = output.status;
        if !statuses.lines().any(|line| line == format!("{name} {status}")) {
            faults.push(format!("{name}: status {status}. {}", output.stderr));
        }
        let (old, mut new) = (recorded(&name), parse(&output.stdout));
        // The release wrongly called these fixed, and they have the same keys.
        if let Some(unchecked) = new.get("unchecked").cloned().filter(|_| new.get("fixed").is_none()) {
            new["fixed"] = unchecked;
        }
        if old["schema"] != new["schema"] {
            faults.push(format!("{name}: schema {}", new["schema"]));
        }
        faults.extend(keys(&old).difference(&keys(&new)).map(|key| format!("{name}: lacks {key}")));
    }
    assert_none("the commands of runs.txt no longer give what they gave", &faults);
}

#[test]
fn reports_open_whole() {
    let mut faults = Vec::new();
    for (name, _) in runs() {
        let old = recorded(&name);
        if old["findings"].is_array() && old["shard"].is_null() {
            faults.extend(losses(&old, &json(&format!("merge outputs/{name} --all --isolated")), &name));
        }
    }
    assert_none("lost from a released report", &faults);
}

#[test]
fn shards_merge_as_they_did() {
    for name in ["merged.json", "incomplete.json"] {
        assert_none("lost from released shards", &losses(&recorded(name), &json(&arguments_of(name)), name));
    }
}

#[test]
fn baselines_hide_what_they_hold() {
    for name in ["explain", "strings", "build", "upgrade", "device", "virtual", "triage", "joined"] {
        let name = format!("{name}.json");
        let now = json(&format!("{} --baseline outputs/{name}", arguments_of(&name)));
        let fingerprints = |findings: &Value| -> BTreeSet<String> {
            list(findings).iter().map(|it| format!("{} {}", it["rule"], it["fingerprint"])).collect()
        };
        let old = fingerprints(&recorded(&name)["findings"]);
        assert!(!old.is_empty());
        assert_none(&format!("not known from {name}"), &Vec::from_iter(&old - &fingerprints(&now["known"])));
    }
    // What a baseline's own baseline hid is known too.
    let now = json("check inputs/build/after.bc --baseline outputs/compared.json --isolated");
    assert_eq!(now["summary"]["known"], 1);
}

#[test]
fn settings_mean_what_they_meant() {
    let (old, new) = (recorded("settings.json"), json(&arguments_of("settings.json")));
    let rules = recorded("rules.json");
    let levels = |report: &Value| -> BTreeSet<String> {
        (list(&report["findings"]).iter())
            .filter(|it| list(&rules["rules"]).iter().any(|rule| rule["id"] == it["rule"]))
            .map(|it| format!("{} {} in {}", it["severity"], it["rule"], it["module"]).replace(r"\\", "/"))
            .collect()
    };
    assert_none("no longer found", &Vec::from_iter(&levels(&old) - &levels(&new)));
    assert_none("newly found", &Vec::from_iter(&levels(&new) - &levels(&old)));
    assert_eq!(new["summary"]["allowed"], old["summary"]["allowed"]);
}

#[test]
fn the_comparisons_see_a_loss_and_pass_an_addition() {
    let old = serde_json::json!({ "findings": [{ "line": 1, "caller": null }] });
    let grown = serde_json::json!({ "findings": [{ "line": 1, "caller": null, "more": true }], "more": [] });
    assert!(losses(&old, &grown, "").is_empty() && keys(&old).is_subset(&keys(&grown)));
    for broken in [r#"[{"line": 1}]"#, r#"[{"line": "1", "caller": null}]"#, "[]"] {
        let broken = serde_json::json!({ "findings": parse(broken) });
        assert!(!losses(&old, &broken, "").is_empty() && !keys(&old).is_subset(&keys(&broken)), "{broken}");
    }
}
