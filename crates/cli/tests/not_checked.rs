//! Nothing is called clean or fixed unless it was checked, and no report replaces an input.

mod support;

use support::Folder;

/// A tiny AVX2 function that stays a call in a plain one, as `source` would be compiled to.
fn conflict(source: &str) -> String {
    format!(
        r#"source_filename = "{source}"
target triple = "x86_64-unknown-linux-gnu"
define internal i32 @leaf(i32 %x) #0 {{ ret i32 %x }}
define i32 @top(i32 %x) {{
  %r = call i32 @leaf(i32 %x)
  ret i32 %r
}}
attributes #0 = {{ inlinehint "target-features"="+avx2" }}
"#
    )
}

fn mended(source: &str) -> String {
    conflict(source).replace(r#""target-features"="+avx2""#, "")
}

fn unoptimized(source: &str) -> String {
    conflict(source).replace("inlinehint", "noinline optnone").replace("@top(i32 %x)", "@top(i32 %x) #0")
}

const OTHER: &str = "source_filename = \"b.c\"\ndefine void @other() { ret void }\n";
const SCAN: &str = "scan build --no-cache --baseline last.json";

fn with_baseline() -> Folder {
    let folder = Folder::with(&[("build/a.ll", &conflict("a.c")), ("build/b.ll", OTHER)]);
    assert_eq!(folder.run("scan build --no-cache --format json -o last.json").status, 1);
    folder
}

#[test]
fn a_finding_is_fixed_when_its_code_was_checked_again_under_any_name() {
    for name in ["build/a.ll", "build/moved/a.ll", "build/a-0123456789abcdef.ll", "build/renamed.ll"] {
        let folder = with_baseline();
        std::fs::remove_file(folder.path("build/a.ll")).unwrap();
        folder.write(name, mended("a.c"));
        let run = folder.run(SCAN);
        assert!(run.status == 0 && run.stdout.contains("1 fixed"), "{name}: {}", run.text());
        assert_eq!(folder.json(SCAN)["fixed"][0]["module"], "build/a.ll");
    }
}

#[test]
fn a_finding_in_code_that_is_gone_or_unoptimised_is_not_fixed() {
    let folder = with_baseline();
    folder.write("build/a.ll", unoptimized("a.c"));
    let run = folder.run(SCAN);
    assert!(run.status == 2 && !run.stdout.contains("fixed"), "{}", run.text());
    assert!(
        run.stderr
            .contains("1 finding in build/a.ll could not be checked again: the code is now built without")
    );

    std::fs::remove_file(folder.path("build/a.ll")).unwrap();
    let run = folder.run(&format!("{SCAN} --format json"));
    assert_eq!((run.status, &run.json()["summary"]["fixed"]), (2, &0.into()));
    assert_eq!(run.json()["unchecked"][0]["reason"], "absent");
    // Named files need not be all of the project.
    let run = folder.run("check build/b.ll --baseline last.json");
    assert!(run.status == 0 && run.words().contains("could not be checked again"), "{}", run.text());
}

#[test]
fn shards_together_know_what_was_not_checked() {
    let folder = with_baseline();
    std::fs::remove_file(folder.path("build/a.ll")).unwrap();
    for index in [1, 2] {
        assert_eq!(folder.run(&format!("{SCAN} --shard {index}/2 --format json -o {index}.json")).status, 0);
    }
    let run = folder.run("merge 1.json 2.json");
    assert!(run.status == 2 && run.stderr.contains("not among the inputs"), "{}", run.text());
}

#[test]
fn a_run_that_checked_nothing_fails_and_says_why() {
    let folder = Folder::with(&[
        ("o2.ll", &conflict("a.c")),
        ("o0.ll", &unoptimized("a.c")),
        ("declarations.ll", "declare void @f()\n"),
        ("quiet.log", "make: Nothing to be done for 'all'.\n"),
        (
            "wrapped.log",
            "a.c:2:9: remark: 'leaf' not inlined into 'top' because it\n      should never be inlined\n",
        ),
    ]);
    for (arguments, why) in [
        ("diff o2.ll o0.ll", "built for optimisation"),
        ("diff o0.ll o0.ll", "built for optimisation"),
        ("check declarations.ll", "no input defines a function"),
        ("scan declarations.ll --no-cache", "no input defines a function"),
        ("explain declarations.ll", "no input defines a function"),
        ("triage quiet.log", "no inlining remark was read"),
        ("triage wrapped.log", "no inlining remark was read"),
        ("triage o2.ll", "pass IR with --ir"),
    ] {
        let run = folder.run(arguments);
        assert!(run.status == 2 && run.stderr.contains(why), "{arguments}: {}", run.text());
        assert!(!run.stdout.contains("ixed"), "{arguments}: {}", run.text());
    }
    assert!(folder.run("edges declarations.ll").stderr.contains("no input defines a function"));
}

#[test]
fn a_requirement_that_matches_no_function_is_named() {
    let settings = "[[must-inline]]\ncallee = \"laef\"\n[[must-inline]]\ncallee = \"other\"\n";
    let folder =
        Folder::with(&[("build/a.ll", &mended("a.c")), ("build/b.ll", OTHER), ("inlinewhy.toml", settings)]);
    // The second run is from the cache.
    for _ in 0..2 {
        let report = folder.run("scan build --format json");
        let findings = report.json()["findings"].as_array().unwrap().clone();
        assert_eq!((report.status, findings.len()), (1, 1));
        assert_eq!(findings[0]["rule"], "unmatched-must-inline");
        assert!(findings[0]["message"].as_str().unwrap().contains("The nearest name is `leaf`."));
    }
    let run = folder.run("check build/a.ll");
    assert!(run.status == 0 && run.words().contains("`laef` under [[must-inline]] matches no function"));
}

#[test]
fn ir_without_its_attributes_is_not_clean() {
    let stripped = "define dso_local i32 @leaf(i32 noundef %x) local_unnamed_addr { ret i32 %x }\n\
        define dso_local i32 @top(i32 noundef %x) local_unnamed_addr {\n%r = tail call i32 @leaf(i32 %x)\nret i32 %r }\n";
    let by_hand = stripped.replace("dso_local", "").replace("noundef", "");
    let folder = Folder::with(&[("stripped.ll", stripped), ("by_hand.ll", &by_hand)]);
    assert_eq!(folder.json("check stripped.ll")["findings"][0]["rule"], "stripped-ir");
    let explained = folder.run("explain stripped.ll --callee leaf").words();
    assert!(explained.contains("no attributes and no target triple") && !explained.contains("too costly"));
    assert_eq!(folder.run("check by_hand.ll").status, 0);
}

#[test]
fn words_are_put_in_the_mouth_of_no_llvm_that_was_only_assumed() {
    let folder = Folder::with(&[("a.ll", &conflict("a.c"))]);
    assert!(folder.run("check a.ll").words().contains("By the rules of LLVM 23, the reason is"));
    assert!(folder.run("check a.ll --llvm 19").words().contains("LLVM 19 says \"conflicting attributes\""));
}

#[test]
fn a_report_replaces_no_input_and_no_source() {
    let remark = "a.c:2:9: remark: 'f' not inlined into 'g' because too costly to inline (cost=9, threshold=5) [-Rpass-missed=inline]\n";
    let files = [
        ("ir/a.ll", &*conflict("a.c")),
        ("logs/build.log", remark),
        ("a.h", "int f(void);\n"),
        ("x.rsp", "-O2"),
    ];
    let folder = Folder::with(&files);
    folder.run("check ir --format json -o base.json");
    for arguments in [
        "check ir/a.ll -o ir/../ir/a.ll",
        "check ir -o ir/a.ll",
        "edges ir -o ir/a.ll",
        "explain ir --reproducer ir/a.ll",
        "triage logs/build.log -o ./logs/build.log",
        "triage logs -o logs/build.log",
        "check ir -o a.h",
        "check -o x.rsp -- clang @x.rsp -c a.c",
        "merge base.json --format json -o base.json",
        "check ir --baseline base.json -o base.json",
    ] {
        let run = folder.run(arguments);
        assert!(run.status == 2 && run.stderr.contains("refusing to replace"), "{arguments}: {}", run.text());
    }
    #[cfg(unix)]
    for line in [
        "ln -s logs/build.log link; inlinewhy triage logs/build.log -o link",
        "inlinewhy triage - -o logs/build.log <logs/build.log",
    ] {
        assert!(folder.shell(line).stderr.contains("refusing to replace"), "{line}");
    }
    assert!(files.iter().all(|(name, text)| folder.read(name) == *text));

    assert_eq!(folder.run("check ir --baseline base.json --format json -o base.json").status, 0);
    // An earlier report among the inputs is no input.
    for _ in 0..2 {
        assert_eq!(folder.run("triage logs -o logs/report.txt").status, 0);
    }
}
