//! Compares `--loader llvm-ir` with the built-in reader. Needs the feature, and clang-19 on PATH.

mod support;

use std::collections::BTreeMap;
use std::process::Command;

use serde_json::Value;
use support::{Folder, project_file};

const HEADER: &str = "target triple = \"x86_64-unknown-linux-gnu\"\n";
const PLAIN: &str =
    "define void @callee() { ret void }\ndefine void @caller() { call void @callee() ret void }\n";

/// The edges of each module that could be read, in order of their callers.
fn edges(folder: &Folder, loader: &str) -> BTreeMap<String, Vec<Value>> {
    let output = folder.run(&format!("edges . --llvm 19 --format json --loader {loader}"));
    let mut modules: BTreeMap<String, Vec<Value>> = BTreeMap::new();
    for line in output.stdout.lines() {
        let edge: Value = serde_json::from_str(line).unwrap();
        modules.entry(edge["module"].to_string()).or_default().push(edge);
    }
    modules.values_mut().for_each(|edges| edges.sort_by_key(|edge| edge["caller"].to_string()));
    modules
}

/// Gives the number of calls that were compared, and of those that the loader could not judge.
fn compare(folder: &Folder) -> (usize, usize) {
    let builtin = edges(folder, "builtin");
    let (mut calls, mut lost) = (0, 0);
    for (module, edges) in edges(folder, "llvm-ir") {
        assert_eq!(edges.len(), builtin[&module].len(), "{module}");
        for (edge, expected) in edges.iter().zip(&builtin[&module]) {
            calls += 1;
            assert_eq!((&edge["caller"], &edge["callee"]), (&expected["caller"], &expected["callee"]));
            // Whether a constant rules an obstacle out takes the instructions, which that loader does not keep.
            let needs_code = edge["verdict"] == "unknown" && edge["remark"].to_string().contains("constant");
            if !needs_code && !edge["rules"].as_array().unwrap().contains(&"lost-fact".into()) {
                let facts = |edge: &Value| (edge["verdict"].clone(), edge["llvm_reason"].clone());
                assert_eq!(facts(edge), facts(expected), "{edge}");
            } else if edge["verdict"] == "unknown" {
                lost += 1;
            } else {
                assert_eq!(edge["verdict"], expected["verdict"], "{edge}");
            }
        }
    }
    (calls, lost)
}

#[test]
fn the_loaders_agree_on_the_probes() {
    let (calls, lost) = compare(&Folder::at(project_file("crates/core/tests/verdicts/probes")));
    assert!(calls > 250 && lost > 0 && lost * 10 < calls, "{lost} of {calls}");
}

#[test]
fn the_loaders_agree_on_what_clang_19_writes() {
    let folder = Folder::new();
    let source = "#include <map>\n#include <string>\n#include <immintrin.h>
        __attribute__((target(\"avx2\"))) inline int wide(int x) { return _mm256_movemask_epi8(_mm256_set1_epi8(x)); }
        int count(std::map<std::string, int> &words) { try { return wide(++words[\"a\"]); } catch (...) { return 0; } }";
    folder.write("a.cpp", source);
    for (output, flags) in [("before.bc", &["-Xclang", "-disable-llvm-passes"][..]), ("after.bc", &[])] {
        let common = ["-O2", "-g", "-c", "-emit-llvm", "a.cpp", "-o", output];
        assert!(
            Command::new("clang-19")
                .current_dir(folder.path(""))
                .args(common)
                .args(flags)
                .status()
                .unwrap()
                .success()
        );
    }
    let (calls, lost) = compare(&folder);
    assert!(calls > 200 && lost == 0, "{lost} of {calls}");
}

#[test]
fn a_lost_fact_makes_only_its_own_call_unknown() {
    let folder = Folder::new();
    let other = "define void @other() { call void @callee() [ \"custom\"() ] ret void }";
    folder.write("a.ll", [HEADER, PLAIN, other].concat());
    let verdicts: Vec<Value> =
        edges(&folder, "llvm-ir").into_values().flatten().map(|edge| edge["verdict"].clone()).collect();
    assert_eq!(verdicts, ["eligible", "unknown"]);

    let output = folder.run("check a.ll --loader llvm-ir --format json");
    let report = output.json();
    assert_eq!((output.status, &report["findings"][0]["rule"]), (1, &"lost-fact".into()));
    assert!(report["findings"][0]["message"].as_str().unwrap().contains("drops operand bundles"));
}

#[test]
fn a_file_that_the_crate_cannot_take_costs_only_itself() {
    let folder = Folder::new();
    let cases = [
        ("amdgpu.ll", "target datalayout = \"e-A5-G1\"", "`G1` in the data layout"),
        ("newer.ll", "!llvm.ident = !{!0}\n!0 = !{!\"clang version 22.1.0\"}", "LLVM 22 wrote it"),
        ("syntax.ll", "declare void @f(ptr captures(none))", "line 2:"),
        ("panic.ll", "@p = global ptr dso_local_equivalent @callee", "it panics on this file"),
    ];
    for (name, text, _) in cases {
        folder.write(name, [HEADER, text, "\n", PLAIN].concat());
    }
    folder.write("good.ll", ["\u{feff}", HEADER, PLAIN].concat());
    let output = folder.run("check . --loader llvm-ir --format json");
    let report = output.json();
    assert_eq!((output.status, &report["summary"]["modules"]), (2, &1.into()));
    for (name, _, cause) in cases {
        let error = report["errors"].as_array().unwrap().iter().find(|error| error["path"] == name).unwrap();
        assert!(error["message"].as_str().unwrap().contains(cause), "{error}");
    }
}
