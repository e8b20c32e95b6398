//! `inlinewhy diff` on each kind of input.

mod support;

use serde_json::Value;
use support::{Folder, project_file};

fn module(callee: &str, call: &str) -> String {
    format!(
        "; ModuleID = 'a.c'\ntarget triple = \"x86_64-unknown-linux-gnu\"\n\
         define void @callee() {callee} {{\n  ret void\n}}\n\
         define void @caller() {{\n  call void @callee() {call}\n  ret void\n}}\n"
    )
}

/// One field of each finding.
fn each(report: &Value, pointer: &str) -> Vec<String> {
    let findings = report["findings"].as_array().unwrap().iter();
    findings.filter_map(|finding| Some(finding.pointer(pointer)?.as_str()?.to_owned())).collect()
}

const WIDE: &str = "\"target-features\"=\"+avx2\"";

#[test]
fn the_headline_cases() {
    let corpus = |case: &str| Folder::at(project_file("corpus").join(case));
    let dropped = corpus("dropped-call-attribute");
    let run = dropped.run("diff before.bc dropped.bc --format json");
    let (status, report) = (run.status, run.json());
    assert_eq!((status, each(&report, "/evidence/lost/0")), (1, vec!["memory(argmem: read)".to_owned()]));
    assert_eq!(dropped.json("diff before.bc kept.bc --all")["findings"], Value::Array(Vec::new()));
    assert_eq!(each(&dropped.json("diff passes.txt"), "/evidence/pass"), ["instcombine (InstCombinePass)"]);
    for pair in ["full.bc delta.bc", "delta.bc full.bc"] {
        assert_eq!(corpus("delta-features").run(&format!("diff {pair} --all")).status, 0);
    }
    let missing = |inputs: &str| {
        each(&corpus("sycl-missing-definition").json(&format!("check --all --link {inputs}")), "/callee/name")
    };
    assert_eq!(missing("shape.bc kernel.bc"), ["Shape::corners()"]);
    assert_eq!(missing("virtual.bc"), ["Circle::area()"]);
}

#[test]
fn only_a_regression_fails_whether_in_modules_or_in_reports() {
    let folder = Folder::with(&[("good.ll", &module("", "")), ("bad.ll", &module(WIDE, ""))]);
    for name in ["good", "bad"] {
        folder.run(&format!("check {name}.ll --format json --output {name}.json"));
    }
    for (old, new) in [("ll", "ll"), ("json", "json"), ("json", "ll")] {
        let run = folder.run(&format!("diff good.{old} bad.{new} --format json"));
        let (status, report) = (run.status, run.json());
        assert_eq!((status, &report["findings"][0]["rule"]), (1, &"missing-target-feature".into()));
        assert_eq!(each(&report, "/severity").iter().filter(|severity| *severity != "note").count(), 1);
        let run = folder.run(&format!("diff bad.{old} good.{new}"));
        assert!(run.status == 0 && run.text().contains("Fixed: [missing-target-feature]"), "{run:?}");
        assert_eq!(
            folder.json(&format!("diff bad.{old} bad.{new} --all"))["findings"],
            Value::Array(Vec::new())
        );
    }
}

#[test]
fn trees_are_paired_by_path_and_a_damaged_file_costs_only_itself() {
    let (cold, plain, bad) = (module("", "cold"), module("", ""), module(WIDE, ""));
    let folder = Folder::with(&[
        ("old/deps/a-0123456789abcdef.ll", &cold),
        ("new/deps/a-fedcba9876543210.ll", &plain),
        ("old/broken.ll", &bad),
        ("new/broken.ll", "define void @f() {"),
        ("new/added.ll", &plain),
    ]);
    let run = folder.run("diff old new --format json");
    let (status, report) = (run.status, run.json());
    assert_eq!((status, each(&report, "/rule")), (2, vec!["dropped-call-attribute".to_owned()]));
    assert_eq!(report["errors"].as_array().unwrap().len(), 1);
    assert_eq!(report["summary"]["fixed"], 0);
    assert!(report["notices"].to_string().contains("1 file has no counterpart"));
}

#[test]
fn a_dump_names_the_first_pass_through_any_log_noise() {
    let print = |pass: &str, text: &str| {
        format!("; *** IR Dump After {pass} on caller ***\n{text}remark: a.c:1:1: noise\n")
    };
    let dump = [
        print("SROAPass", &module("", "cold")),
        print("GVNPass", &module("", "")),
        "# *** IR Dump After Machine Sinking (machine-sink) ***:\n# Machine code for function caller\n"
            .to_owned(),
        print("OddPass", &module("noinline", "")),
    ]
    .concat();
    let logged: String =
        dump.lines().map(|line| format!("2026-01-02T03:04:05Z \x1b[1m{line}\x1b[0m\r\n")).collect();
    let folder = Folder::with(&[
        ("plain.txt", &dump),
        ("logged.txt", &format!("\u{feff}{logged}")),
        ("in.ll", &module("", "cold nounwind")),
    ]);
    let passes = |arguments: &str| {
        let mut passes = each(&folder.json(arguments), "/evidence/pass");
        passes.sort();
        passes.dedup();
        passes
    };
    assert_eq!(passes("diff plain.txt"), ["OddPass", "gvn (GVNPass)"]);
    assert_eq!(passes("diff logged.txt"), ["OddPass", "gvn (GVNPass)"]);
    assert_eq!(passes("diff in.ll plain.txt"), ["OddPass", "gvn (GVNPass)", "sroa (SROAPass)"]);
}

#[test]
fn saved_stages_are_taken_in_the_order_of_the_pipeline() {
    let (cold, plain) = (module("", "cold"), module("", ""));
    let folder = Folder::with(&[
        ("lto/a.0.0.preopt.bc", &cold),
        ("lto/a.0.2.internalize.bc", &cold),
        ("lto/a.0.4.opt.bc", &plain),
        ("rust/a.rcgu.no-opt.bc", &cold),
        ("rust/a.rcgu.thin-lto-input.bc", &cold),
        ("rust/a.rcgu.thin-lto-after-pm.bc", &plain),
        ("rust/a.rcgu.bc", &plain),
    ]);
    assert_eq!(each(&folder.json("diff lto"), "/evidence/stage"), ["opt"]);
    assert_eq!(each(&folder.json("diff rust"), "/evidence/stage"), ["thin-lto-after-pm"]);
}

#[test]
fn what_cannot_be_compared_is_an_error_that_says_what_to_do() {
    let once = format!("; *** IR Dump After GVNPass on caller ***\n{}", module("", ""));
    let partial = "*** IR Dump After GVNPass on f ***\ndefine void @f() {\n  ret void\n}\n";
    let folder = Folder::with(&[
        ("one/a.ll", &once[42..]),
        ("once.txt", &once),
        ("partial.txt", partial),
        ("a.json", "{\"a\": 1}"),
    ]);
    for (arguments, advice) in [
        ("diff one/a.ll", "give both OLD and NEW"),
        ("diff one", "-save-temps"),
        ("diff once.txt", "diff INPUT DUMP"),
        ("diff partial.txt", "-print-module-scope"),
        ("diff a.json one", "a.json: not an inlinewhy JSON report"),
        ("diff one/a.ll absent.ll", "absent.ll: no such file"),
    ] {
        let run = folder.run(arguments);
        assert!(run.status == 2 && run.text().contains(advice), "{arguments}: {run:?}");
    }
}

#[test]
fn the_prints_of_the_code_generator_are_told_apart() {
    let (cold, plain) = (module("", "cold"), module("", ""));
    let dump = format!(
        "*** IR Dump After GVNPass on caller ***\n{cold}\
         *** IR Dump After Lowering (lower) ***{cold}\
         *** IR Dump After Expand (expand) *** (function: caller)\n{cold}\
         *** IR Dump After LoopDeletionPass on loop (invalidated) ***\n\
         *** IR Dump After Reduce (reduce) *** (loop: %1)\n{plain}"
    );
    let report = Folder::with(&[("dump", &dump)]).json("diff dump");
    assert_eq!(each(&report, "/evidence/pass"), ["Reduce (reduce)"]);
    assert_eq!(report["errors"], Value::Array(Vec::new()));
}

#[test]
fn a_dump_that_hides_what_a_pass_changed_is_not_clean() {
    let start = format!(
        "*** IR Dump At Start ***\n{}*** IR Dump After SROAPass on caller omitted because no change ***\n",
        module("", "cold")
    );
    assert_eq!(Folder::with(&[("dump", &start)]).run("diff dump").status, 0);
    for (rest, advice) in [
        (
            " ***\n 0:\n-  call void @callee() #0\n+  call void @callee()\n   ret void\n",
            "-print-module-scope",
        ),
        (" ***\n; Preheader:\nentry:\n  br label %loop\n", "-print-module-scope"),
        (" filtered out ***\n", "only once"),
    ] {
        let dump = format!("{start}*** IR Dump After GVNPass on caller{rest}");
        let run = Folder::with(&[("dump", &dump)]).run("diff dump");
        assert!(run.status == 2 && run.stderr.contains(advice), "{run:?}");
        assert!(!run.stdout.contains("no new findings"), "{run:?}");
    }
}
