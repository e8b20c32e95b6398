//! What a profile does to a report.

use serde_json::Value;

use crate::callgrind;
use crate::support::Folder;

/// A function that stores its argument this many times.
fn function(name: &str, attributes: &str, stores: usize) -> String {
    let body = "  store volatile i32 %x, ptr @sink\n".repeat(stores);
    format!("define void @{name}(i32 %x) local_unnamed_addr {attributes} {{\n{body}  ret void\n}}\n")
}

/// Optimised IR in which `driver` has a call that stays for each reason.
fn program() -> String {
    let callees = [
        function("small", "", 70),
        function("interpreter", "", 2000),
        function("pinned", "noinline", 2),
        function("unused", "", 70),
        function("rare", "", 30),
        function("handler", "", 2).replace("local_unnamed_addr", ""),
    ];
    let driver = r#"
@sink = global i32 0
@hook = global ptr @handler
declare void @elsewhere(i32)
define void @driver(i32 %x, i1 %odd) local_unnamed_addr {
  tail call void @unused(i32 %x)
  tail call void @interpreter(i32 %x)
  tail call void @small(i32 %x)
  tail call void @pinned(i32 %x)
  tail call void @elsewhere(i32 %x)
  %target = load ptr, ptr @hook
  tail call void %target(i32 %x)
  br i1 %odd, label %seldom, label %end, !prof !0
seldom:
  tail call void @rare(i32 %x)
  br label %end
end:
  store volatile i32 %x, ptr @sink
  ret void
}
define i32 @main(i32 %x, i1 %odd) local_unnamed_addr {
  tail call void @driver(i32 %x, i1 %odd) noinline
  ret i32 0
}
!0 = !{!"branch_weights", i32 1, i32 2000}
"#;
    format!("target triple = \"x86_64-unknown-linux-gnu\"\n{}{driver}", callees.concat())
}

/// Most of the time is in `interpreter`, and most of the calls go to `small`.
fn run() -> String {
    let calls = [
        ("small", 1_000_000, 20),
        ("pinned", 600_000, 3),
        ("elsewhere", 330_000, 4),
        ("handler", 300_000, 3),
        ("rare", 200_000, 20),
        ("interpreter", 300_000, 200),
    ];
    let functions: Vec<_> =
        calls.iter().map(|it| (it.0, it.1 * it.2)).chain([("driver", 9_000_000), ("main", 9)]).collect();
    let calls: Vec<_> =
        calls.iter().map(|it| ("driver", it.0, it.1)).chain([("main", "driver", 1)]).collect();
    callgrind(&functions, &calls)
}

fn project() -> Folder {
    Folder::with(&[("a.ll", &program()), ("run.out", &run())])
}

fn findings(report: &Value) -> &[Value] {
    report["findings"].as_array().unwrap()
}

fn callees(report: &Value) -> Vec<&str> {
    findings(report).iter().map(|it| it["callee"]["symbol"].as_str().unwrap()).collect()
}

fn on<'a>(report: &'a Value, callee: &str) -> &'a Value {
    findings(report)
        .iter()
        .find(|it| it["callee"]["symbol"] == callee)
        .unwrap_or_else(|| panic!("{callee}: {report}"))
}

#[test]
fn a_hot_call_is_a_warning_whatever_keeps_it() {
    let folder = project();
    assert_eq!(folder.run("check a.ll").status, 0);
    let run = folder.run("check a.ll --hotness run.out --format json");
    let report = run.json();
    let rules: Vec<_> = findings(&report).iter().map(|it| it["rule"].as_str().unwrap()).collect();
    assert_eq!(callees(&report), ["small", "pinned", "elsewhere", "", "rare"]);
    assert_eq!(rules, ["too-costly", "noinline-callee", "no-definition", "indirect-call", "too-costly"]);
    assert!(run.status == 1 && findings(&report).iter().all(|it| it["severity"] == "warning"));

    // A million calls of 97 million instructions, each with a jump there, a jump back and an argument.
    let small = on(&report, "small");
    assert!((0.02..0.04).contains(&small["evidence"]["share"].as_f64().unwrap()), "{small}");
    assert_eq!(small["heat"]["calls"], 1_000_000);
    let indirect = on(&report, "").to_string();
    assert!(
        indirect.contains("went to `handler` (100%)") && indirect.contains("call `handler` by name"),
        "{indirect}"
    );
    // Somebody wrote that attribute on purpose.
    assert_eq!(on(&report, "pinned")["fixes"][0]["safe"], false);
}

#[test]
fn a_call_that_llvm_took_for_cold_is_told_as_that() {
    let report = project().json("check a.ll --hotness run.out");
    let is_told = |callee| on(&report, callee)["title"].as_str().unwrap().contains("LLVM took it for cold");
    assert!(is_told("rare") && !is_told("small"), "{report}");
}

#[test]
fn a_main_loop_is_no_candidate_and_what_never_ran_comes_last() {
    let report = project().json("explain a.ll --caller driver --hotness run.out");
    assert_eq!(callees(&report)[5..], ["interpreter", "unused"]);
    assert_eq!(on(&report, "interpreter")["evidence"]["share"], 0.0);
    assert!(on(&report, "unused")["message"].as_str().unwrap().contains("never reached"));
}

#[test]
fn the_threshold_is_a_setting() {
    let folder = project();
    folder.write("inlinewhy.toml", "[hotness]\nthreshold-percent = 2\n");
    assert_eq!(callees(&folder.json("check a.ll --hotness run.out")), ["small"]);
    folder.write("inlinewhy.toml", "[hotness]\nthreshold-percent = -1\n");
    assert_eq!(folder.run("check a.ll --hotness run.out").status, 2);
}

#[test]
fn the_cache_tells_profiles_and_thresholds_apart() {
    let folder = project();
    let scan = |flags: &str| callees(&folder.json(&format!("scan a.ll {flags}"))).len();
    assert_eq!([scan(""), scan("--hotness run.out"), scan("")], [0, 5, 0]);
    folder.write("run.out", callgrind(&[("driver", 900), ("pinned", 300)], &[("driver", "pinned", 100)]));
    assert_eq!(scan("--hotness run.out"), 1);
    folder.write("inlinewhy.toml", "[hotness]\nthreshold-percent = 99\n");
    assert_eq!(scan("--hotness run.out"), 0);
}

#[test]
fn the_profile_of_another_program_is_an_error() {
    let folder = project();
    folder.write(
        "other.out",
        callgrind(&[("main", 50), ("parse", 900), ("malloc", 99)], &[("main", "parse", 9)]),
    );
    for command in ["check a.ll", "scan a.ll", "explain a.ll --callee small", "check a.ll --hotness run.out"]
    {
        let run = folder.run(&format!("{command} --hotness other.out"));
        assert!(run.status == 2 && run.stdout.is_empty() && run.stderr.lines().count() == 1, "{run:?}");
        assert!(run.stderr.contains("other.out") && run.stderr.contains("another program"), "{run:?}");
    }
}

#[test]
fn the_profile_of_an_older_build_serves_the_functions_that_remain() {
    let folder = project();
    let functions = [("driver.llvm.77", 2000), ("small.constprop.0", 4000), ("since_removed", 4000)];
    let calls = [("driver.llvm.77", "small.constprop.0", 200), ("driver.llvm.77", "since_removed", 200)];
    folder.write("old.out", callgrind(&functions, &calls));
    let report = folder.json("check a.ll --hotness old.out");
    assert_eq!(on(&report, "small")["heat"]["calls"], 200);
    assert!(report["notices"].to_string().contains("matched 60% of the run, in 2 functions"), "{report}");
}

#[test]
fn a_log_is_ranked_by_its_names_alone() {
    let remark = |callee: &str| {
        format!(
            "a.c:3:1: remark: '{callee}' not inlined into 'driver' because too costly to inline (cost=400, threshold=225) [-Rpass-missed=inline]\n"
        )
    };
    let folder = project();
    folder.write("build.log", ["unused", "rare", "small"].map(remark).concat());
    let report = folder.json("triage build.log --hotness run.out --all");
    assert_eq!(callees(&report), ["small", "rare", "unused"]);
    assert_eq!([&on(&report, "small")["severity"], &on(&report, "unused")["severity"]], ["warning", "note"]);
}

#[test]
fn counts_in_the_ir_need_no_flag() {
    let summary = r#"
!llvm.module.flags = !{!1}
!1 = !{i32 1, !"ProfileSummary", !2}
!2 = !{!3, !4, !5, !6, !7, !8, !9, !10}
!3 = !{!"ProfileFormat", !"InstrProf"}
!4 = !{!"TotalCount", i64 15000}
!5 = !{!"MaxCount", i64 5000}
!6 = !{!"MaxInternalCount", i64 5000}
!7 = !{!"MaxFunctionCount", i64 5000}
!8 = !{!"NumCounts", i64 4}
!9 = !{!"NumFunctions", i64 4}
!10 = !{!"DetailedSummary", !11}
!11 = !{!12, !13}
!12 = !{i32 990000, i64 5000, i32 2}
!13 = !{i32 999999, i64 1, i32 4}
!20 = !{!"function_entry_count", i64 5000}
!21 = !{!"function_entry_count", i64 0}
"#;
    let caller = |name: &str, count: &str| {
        format!(
            "define void @{name}(i32 %x) local_unnamed_addr !prof {count} {{\n  tail call void @pinned(i32 %x)\n  store volatile i32 %x, ptr @sink\n  ret void\n}}\n"
        )
    };
    let parts = [function("pinned", "noinline !prof !20", 2), caller("idle", "!21"), caller("busy", "!20")];
    let text = format!(
        "target triple = \"x86_64-unknown-linux-gnu\"\n@sink = global i32 0\n{}{summary}",
        parts.concat()
    );
    let report = Folder::with(&[("a.ll", &text)]).json("check a.ll");
    let [only] = findings(&report) else { panic!("{report}") };
    assert!(
        only["caller"]["name"] == "busy" && only["heat"]["source"] == "pgo" && only["heat"]["calls"] == 5000,
        "{only}"
    );
}
