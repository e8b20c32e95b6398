//! `inlinewhy triage`, run as a user runs it.

mod support;

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use support::{Folder, project_file};

const CONFLICT: &str = "because it should never be inlined (cost=never): conflicting attributes";
const X86: &str = "target triple = \"x86_64-unknown-linux-gnu\"\n";
const AMDGPU: &str = "target triple = \"amdgcn-amd-amdhsa\"\n";
const WIDE: &str = "\"target-cpu\"=\"x86-64\" \"target-features\"=\"+avx2\"";
const PLAIN: &str = "\"target-cpu\"=\"x86-64\"";

fn report(folder: &Folder, arguments: &str) -> Value {
    let report = folder.json(&format!("{arguments} --all --isolated"));
    if let Some(remarks) = report["summary"].get("remarks") {
        let count = |key: &str| remarks[key].as_u64().unwrap();
        assert_eq!(count("missed"), count("explained") + count("needs_ir"));
    }
    report
}

fn refused(callee: &str, caller: &str) -> String {
    format!("remark: a.c:1:2: '{callee}' not inlined into '{caller}' {CONFLICT}\n")
}

fn inlined(callee: &str, caller: &str, line: u32) -> String {
    format!("remark: a.c:{line}:2: '{callee}' inlined into '{caller}' with (cost=60, threshold=225)\n")
}

fn costly(callee: &str, cost: u32, threshold: u32) -> String {
    format!(
        "remark: a.c:1:2: '{callee}' not inlined into 'top' because too costly to inline (cost={cost}, threshold={threshold})"
    )
}

fn function(name: &str, attributes: &str, calls: &str) -> String {
    let call = if calls.is_empty() { String::new() } else { format!("call void {calls}()\n") };
    format!("define void @{name}(ptr %p) {attributes} {{\n{}ret void\n}}\n", call.replace("()", "(ptr %p)"))
}

/// `rule severity outcome callee>caller` for each finding.
fn brief(report: &Value) -> Vec<String> {
    let line = |finding: &Value| {
        let text = |path: &str| finding.pointer(path).unwrap().as_str().unwrap();
        let (callee, caller) = (text("/callee/symbol"), text("/caller/symbol"));
        format!("{} {} {} {callee}>{caller}", text("/rule"), text("/severity"), text("/outcome"))
    };
    report["findings"].as_array().unwrap().iter().map(line).collect()
}

fn triage(log: &str, ir: &[&str]) -> Value {
    let folder = Folder::with(&[("log", log)]);
    let mut arguments = "triage log --llvm 22".to_owned();
    for (index, text) in ir.iter().enumerate() {
        folder.write(format!("{index}.ll"), text);
        arguments += &format!(" --ir {index}.ll");
    }
    report(&folder, &arguments)
}

fn message(report: &Value) -> &str {
    report["findings"][0]["message"].as_str().unwrap()
}

#[test]
fn a_joined_remark_gets_the_finding_that_check_gives() {
    let logs: Vec<PathBuf> = fs::read_dir(project_file("crates/cli/tests/logs"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    assert!(logs.len() > 20);
    for log in logs {
        let folder = Folder::at(project_file("corpus").join(log.file_stem().unwrap()));
        let case: toml::Table = folder.read("case.toml").parse().unwrap();
        let callee = case["finding"]["callee"].as_str().unwrap();
        let first = |mut report: Value| {
            let findings = report["findings"].as_array_mut().unwrap();
            let finding =
                findings.iter_mut().find(|finding| finding["callee"].to_string().contains(callee)).unwrap();
            finding["evidence"].as_object_mut().unwrap().remove("remarks");
            finding.take()
        };
        let runs = case["runs"].as_array().unwrap().iter().map(|run| run.as_str().unwrap());
        for check in runs.filter(|run| !run.contains("fixed") && !run.contains("--upgrade-to")) {
            // The log shows by itself that the inputs were linked.
            let words = check.split(' ').skip(1).filter(|&word| word != "--link");
            let words = words.map(|word| format!("{}{word} ", if word.contains('.') { "--ir " } else { "" }));
            let name = log.file_name().unwrap().display();
            let triaged = report(
                &folder,
                &format!("triage ../../crates/cli/tests/logs/{name} {}", words.collect::<String>()),
            );
            assert_eq!(triaged["summary"]["remarks"]["needs_ir"], 0, "{name}");
            assert_eq!(first(triaged), first(report(&folder, check)), "{name}: {check}");
        }
    }
}

#[test]
fn every_form_gives_the_same_findings() {
    let records = Folder::at(project_file("crates/remarks/tests/data"));
    let findings = |file: &str| {
        let mut findings = report(&records, &format!("triage {file}"))["findings"].take();
        findings.as_array_mut().unwrap().iter_mut().for_each(|finding| finding["module"] = Value::Null);
        findings
    };
    let mut yaml = findings("misses.opt.yaml");
    for file in ["misses.opt.bitstream", "standalone.bitstream", "split.opt.bitstream", "split.o"] {
        assert_eq!(findings(file), yaml, "{file}");
    }
    yaml.as_array_mut().unwrap().retain(|finding| finding["rule"] != "no-definition");
    // A record's cost may be cut short, however few there are.
    let log = findings("misses.log");
    assert_eq!(log.as_array().unwrap()[..3], yaml.as_array().unwrap()[..3]);
    assert!(yaml[3]["message"].to_string().contains("costs at least") && log[3]["evidence"]["cost"].is_i64());
    assert_eq!(
        brief(&json!({ "findings": yaml })),
        [
            "needs-ir warning stays wide>top",
            "noinline-callee note stays kept>top",
            "interposable-callee note stays hook>top",
            "too-costly note stays big>top"
        ]
    );
}

#[test]
fn a_refusal_that_resolves_is_dropped_and_one_that_moves_is_told_once() {
    let first = refused("leaf", "closure") + &inlined("closure", "top", 5);
    let resolved = triage(&(first.clone() + &inlined("leaf", "top", 1)), &[]);
    assert_eq!(brief(&resolved), ["resolved-later note resolves leaf>closure"]);
    let moved = triage(&(first.clone() + &refused("leaf", "top")), &[]);
    assert_eq!(brief(&moved), ["needs-ir warning stays leaf>top"]);
    assert_eq!(moved["summary"]["remarks"]["needs_ir"], 2);
    // Another line's call says nothing about this one, nor does a copy while the closure is still called.
    assert!(brief(&triage(&(first.clone() + &inlined("leaf", "top", 9)), &[]))[0].starts_with("needs-ir"));
    let kept = first + &inlined("leaf", "top", 1) + &costly("closure", 300, 225);
    assert_eq!(brief(&triage(&kept, &[]))[0], "needs-ir warning stays leaf>closure");
}

#[test]
fn a_link_answers_a_missing_definition_in_either_order() {
    let missing = "a.c:1:2: f will not be inlined into top because its definition is unavailable\n";
    for log in [missing.to_owned() + &inlined("f", "top", 1), inlined("f", "top", 1) + missing] {
        assert_eq!(brief(&triage(&log, &[])), ["resolved-later note resolves f>top"]);
    }
    let user = format!("{X86}declare void @f(ptr)\n{}", function("top", "", "@f"));
    let found = triage(missing, &[&user, &(X86.to_owned() + &function("f", "", ""))]);
    assert!(message(&found).ends_with("Its body is in 1.ll."), "{found}");
    assert!(found["findings"][0]["fixes"].to_string().contains("-flto"));
    assert_eq!(triage(&missing.replace(" f ", " malloc "), &[])["findings"][0]["fixes"], json!([]));
}

#[test]
fn names_are_joined_through_suffixes_demanglers_and_pointers() {
    let ir = |call: &str| X86.to_owned() + &function("_Z4leafPv", WIDE, "") + &function("top", PLAIN, call);
    for callee in [
        "_Z4leafPv.llvm.81",
        "_Z4leafPv.specialized.2",
        "_Z4leafPv.internalized",
        "_Z4leafPv.7",
        "leaf(void*)",
    ] {
        let report = triage(&refused(callee, "top"), &[&ir("@_Z4leafPv")]);
        assert_eq!(brief(&report), ["missing-target-feature warning stays _Z4leafPv>top"], "{callee}");
    }
    let devirtualised = triage(&refused("_Z4leafPv", "top"), &[&ir("%p")]);
    assert!(message(&devirtualised).contains("has avx2"), "{devirtualised}");
}

#[test]
fn what_the_ir_does_not_show_is_inferred_or_left_open() {
    let log = refused("leaf", "top");
    let pair = |triple: &str, attributes: &str, calls: &str| {
        triple.to_owned() + &function("leaf", attributes, calls) + &function("top", attributes, "@leaf")
    };
    // Only a callee that can grow, and is not exempt, can meet the block limit.
    let inferred = triage(&log, &[&pair(AMDGPU, "", "%p")]);
    assert_eq!(brief(&inferred), ["amdgpu-block-limit warning stays leaf>top"]);
    assert_eq!(inferred["findings"][0]["evidence"]["inferred"], true);
    assert!(message(&inferred).contains("`opt -O2 -amdgpu-inline-max-bb=0"));
    for ir in
        [pair(AMDGPU, "", ""), pair(AMDGPU, "inlinehint", "%p"), pair(X86, PLAIN, "%p"), pair(X86, "", "")]
    {
        let open = triage(&log, &[&ir]);
        assert_eq!(open["findings"][0]["rule"], "unexplained-conflict", "{ir}");
        assert_eq!(open["summary"]["remarks"]["needs_ir"], 1);
        assert_eq!(message(&open).contains("default CPU"), !ir.contains("target-cpu"));
        assert!(message(&open).contains("another build"));
    }
    let unrelated = triage(&log, &[&(X86.to_owned() + &function("other", "", ""))]);
    assert!(message(&unrelated).contains("does not define `top` or `leaf`"));
}

#[test]
fn optimised_ir_settles_a_call_unless_the_log_is_from_a_later_link() {
    let top = function("top", "local_unnamed_addr", "@middle");
    let ir = format!("{X86}declare void @middle(ptr)\n{top}");
    let miss = costly("leaf", 300, 225) + "\n";
    assert_eq!(brief(&triage(&miss, &[&ir])), ["resolved-later note resolves leaf>top"]);
    assert_eq!(
        brief(&triage(&(inlined("middle", "top", 7) + &miss), &[&ir])),
        ["too-costly note stays leaf>top"]
    );
}

#[test]
fn a_costly_call_says_how_near_it_is_and_hot_calls_come_first() {
    let near = triage(&(inlined("helper", "f", 7) + &costly("f", 240, 225)), &[]);
    assert_eq!(
        message(&near),
        "`f` stays a call in `top`. `f` costs 240 against a threshold of 225: about 4 instructions too many. \
         About 60 of the cost came from inlining `helper` into it, so keeping that a call may tip it."
    );
    let fixes = near["findings"][0]["fixes"].to_string();
    assert!(fixes.contains("threshold to 325") && fixes.contains("-inline-threshold=241"), "{fixes}");
    assert!(!triage(&costly("f", 400, 325), &[]).to_string().contains("raises the threshold"));
    assert!(message(&triage(&costly("f", 100, 45), &[])).contains("cold"));

    let log = [costly("far", 900, 225), costly("near", 230, 225), costly("hot", 2000, 225) + " (hotness: 9)"];
    let examples = triage(&log.join("\n"), &[])["summary"]["remarks"]["causes"][0]["examples"].take();
    let order: Vec<_> =
        (0..3).map(|index| examples[index]["text"].as_str().unwrap().split('`').nth(1).unwrap()).collect();
    assert_eq!(order, ["hot", "near", "far"]);
}

#[test]
fn costs_that_all_stop_at_the_threshold_promise_nothing() {
    let log = |step: u32| {
        (0..30).map(|index| costly(&format!("f{index}"), 225 + index * step, 225) + "\n").collect::<String>()
    };
    let partial = triage(&log(1), &[]).to_string();
    assert!(partial.contains("lower bounds") && !partial.contains("raises the threshold"));
    assert!(triage(&log(40), &[]).to_string().contains("raises the threshold"));
}

#[test]
fn without_ir_it_says_how_to_get_some() {
    let folder =
        Folder::with(&[("log", &refused("_Z4leafPv", "top").repeat(3)), ("it's.bc", "never opened")]);
    let run = folder.run("triage log");
    let (status, text) = (run.status, run.words());
    assert_eq!(status, 1);
    for part in
        ["a.c:1:2: `leaf` in `top` (3 remarks)", r#"triage log --ir "it's.bc""#, "-emit-llvm", "-c a.c"]
    {
        assert!(text.contains(part), "{part}: {text}");
    }
}

#[test]
fn nothing_is_dropped_in_silence() {
    let broken = "a.c:1:2: remark: 'f' not inlined into 'g' bec\u{202e}\n";
    let novel = "a.c:1:2: remark: 'f' is not inlined into 'g': the moon is full\n";
    let files = [("empty.log", "make: done\n"), ("broken.log", broken), ("novel.log", novel), ("a.c", novel)];
    let folder = Folder::with(&files);
    let run = folder.run("triage empty.log");
    let (status, text) = (run.status, run.words());
    assert!(
        status == 2 && text.contains("-Rpass-missed=inline") && text.contains("-Cremark=inline"),
        "{text}"
    );
    let text = folder.run("triage broken.log").words();
    assert!(text.contains("broken.log:1: a.c:1:2: remark: 'f'") && !text.contains('\u{202e}'), "{text}");

    let all = report(&folder, "triage .");
    assert_eq!(all["findings"][0]["llvm_reason"], "the moon is full");
    assert_eq!([&all["summary"]["remarks"]["missed"], &all["summary"]["remarks"]["unreadable"]], [1, 1]);
    let run = folder.run("triage novel.log absent.log");
    let (status, text) = (run.status, run.words());
    assert!(
        status == 2 && text.contains("1 missed remark") && text.contains("absent.log: no such file"),
        "{text}"
    );
    let run = Folder::at(project_file("")).run("triage corpus/avx512-closure/after.bc");
    let (status, text) = (run.status, run.words());
    assert!(status == 2 && text.contains("pass IR with --ir"), "{text}");
}

#[test]
fn every_miss_of_a_random_log_is_counted_once() {
    let names = ["a", "b", "c", "d", "b.internalized"];
    let ir = [function("a", PLAIN, "@b"), function("b", WIDE, "@c"), function("c", PLAIN, "@a")].concat();
    let mut random = fastrand::Rng::with_seed(7);
    for round in 0..30 {
        let (mut log, mut missed) = (String::new(), 0);
        for _ in 0..random.usize(1..40) {
            let (callee, caller) = (random.choice(names).unwrap(), random.choice(names).unwrap());
            let cost = random.choice([i64::MIN, -1, 0, 300, i64::MAX]).unwrap();
            let rest = match random.u8(..5) {
                0 => format!("not inlined into '{caller}' {CONFLICT}"),
                1 => format!(
                    "not inlined into '{caller}' because too costly to inline (cost={cost}, threshold=225)"
                ),
                2 => format!(
                    "not inlined into '{caller}' because too costly to inline (cost=9, threshold={cost})"
                ),
                3 => format!("will not be inlined into {caller} because its definition is unavailable"),
                _ => format!("inlined into '{caller}' with (cost={cost}, threshold=1)"),
            };
            missed += u64::from(!rest.starts_with("inlined"));
            log += &format!("a.c:{}:1: '{callee}' {rest}\n", random.u8(..3));
        }
        let module = [X86, AMDGPU][round % 2].to_owned() + &ir;
        let report = triage(&log, &[&*module][..usize::from(round % 3 > 0)]);
        assert_eq!(report["summary"]["remarks"]["missed"], missed, "{log}");
    }
}

#[test]
fn reasons_that_arise_while_inlining_are_explained() {
    for (reason, rule) in [
        ("high cost", "too-costly"),
        ("inline history", "recursive-callee"),
        ("recursive call during flattening", "recursive-callee"),
    ] {
        let report = triage(&format!("remark: a.c:1:2: 'f' is not inlined into 'g': {reason}"), &[]);
        assert_eq!(brief(&report), [format!("{rule} note stays f>g")]);
        assert!(message(&report).contains(reason) && !message(&report).contains("profile"), "{report}");
    }
}

#[test]
fn the_remarks_of_a_parallel_build_are_all_counted_and_the_garbling_is_named() {
    let remark =
        |callee: &str| format!("'{callee}' not inlined into 'top' {CONFLICT} [-Rpass-missed=inline]\n");
    let log = [
        ("a.c:1:2: remark: ", "f"),
        ("a.c:7:2: remark: ", "f"),
        ("a.cb.c:3:4: remark: ", "g"),
        ("a.cb.c:4:4: remark: ", "g"),
        ("int xa.c:3:4: remark: ", "i"),
        ("   5 | int xb.c:6remark: ;", "h"),
    ];
    let report = triage(&log.map(|(front, callee)| front.to_owned() + &remark(callee)).concat(), &[]);
    let findings = report["findings"].as_array().unwrap().iter();
    let mut places: Vec<String> =
        findings.map(|it| format!("{} {}", it["callee"]["name"], it["locations"][0]["file"])).collect();
    places.sort();
    assert_eq!(places, [r#""f" "a.c""#, r#""g" null"#, r#""h" null"#, r#""i" null"#]);
    assert!(report["notices"].to_string().contains("garbled 1 remark"), "{report}");
}

#[cfg(unix)]
#[test]
fn a_printed_command_can_be_pasted() {
    let long = format!("{}with two  spaces/it's $HOME.c", "a very long folder/".repeat(20));
    for source in [&*long, "back`tick 100%.c", &format!("{}.c", "x".repeat(250))] {
        let log = refused("leaf", "top").replace("a.c", source);
        let folder = Folder::with(&[("log", &log)]);
        let page = folder.run("triage log").stdout;
        let line = page.lines().find(|line| line.contains("`clang ")).unwrap();
        let command = line.split('`').find(|code| code.starts_with("clang ")).unwrap();
        let arguments = folder.shell(&format!("clang() {{ printf '%s\\n' \"$@\"; }}; {command}")).stdout;
        assert!(arguments.ends_with(&format!("\n-c\n{source}\n-o\nbefore.bc\n")), "{page}");
    }
}
