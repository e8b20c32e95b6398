//! The commands, run as a user runs them.

mod support;

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Stdio;

use serde_json::Value;
use support::{Folder, Run, project_file};

const SOURCE_LINE: &str = "*block = _mm_shuffle_epi8(*block, *order);";
const CLEAN: &str = "target triple = \"x86_64-unknown-linux-gnu\"\n\
                     define void @leaf() {\n  ret void\n}\n\
                     define void @root() {\n  call void @leaf()\n  ret void\n}\n";

fn corpus(path: &str) -> PathBuf {
    project_file("corpus").join(path)
}

/// A scratch project with one warning: `reverse_bytes` in `src/lib.rs` calls `_mm_shuffle_epi8`.
fn project() -> Folder {
    let project = Folder::new();
    let ir = fs::read_to_string(corpus("rust-intrinsic-in-plain-fn/input.ll")).unwrap();
    project.write("build/a.ll", ir.replace("filename: \"lib.rs\"", "filename: \"src/lib.rs\""));
    project.write("src/lib.rs", fs::read(corpus("rust-intrinsic-in-plain-fn/lib.rs")).unwrap());
    project.write("Cargo.toml", "");
    project
}

impl Folder {
    fn with_settings(&self, settings: &str) -> &Folder {
        self.write("inlinewhy.toml", settings);
        self
    }

    fn rule(&self) -> String {
        self.json("check build --isolated")["findings"][0]["rule"].as_str().unwrap().to_owned()
    }
}

#[test]
fn a_clean_run_is_one_line() {
    let project = project();
    project.write("clean.ll", CLEAN);
    let run = project.run("check clean.ll --llvm 22");
    assert_eq!(
        (run.status, &*run.stdout, &*run.stderr),
        (0, "Checked 1 call in 1 module: no findings.\n", "")
    );
}

#[test]
fn fail_on_decides_the_exit_status() {
    let project = project();
    let statuses = ["", "--fail-on error", "--fail-on never"]
        .map(|flag| project.run(&format!("check build {flag}")).status);
    assert_eq!(statuses, [1, 0, 0]);
}

#[test]
fn each_bad_input_is_one_line_and_the_rest_is_reported() {
    let project = project();
    project.write("empty.bc", "");
    project.write("cut.bc", &fs::read(corpus("avx512-closure/after.bc")).unwrap()[..2000]);
    project.write("foreign.bc", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR");
    let arguments = "missing.bc empty.bc build/a.ll cut.bc foreign.bc";
    for command in ["check", "check --link", "explain", "edges"] {
        let run = project.run(&format!("{command} {arguments}"));
        let mut named: Vec<&str> = run.stderr.lines().map(|line| line.split(": ").nth(1).unwrap()).collect();
        named.sort_unstable();
        assert_eq!(
            (run.status, named),
            (2, vec!["cut.bc", "empty.bc", "foreign.bc", "missing.bc"]),
            "{command}"
        );
        assert!(run.stdout.contains("_mm_shuffle_epi8"), "{run:?}");
    }
    assert_eq!(project.json(&format!("check {arguments}"))["errors"].as_array().unwrap().len(), 4);
}

#[test]
fn folders_are_searched_whatever_git_ignores_and_each_file_once() {
    let project = project();
    project.write(".gitignore", "build\n");
    project.write("build/.deep/lto.o", fs::read(corpus("avx512-closure/after.bc")).unwrap());
    #[cfg(unix)]
    std::os::unix::fs::symlink("..", project.path("build/loop")).unwrap();
    let report = project.json("check . build/a.ll");
    assert_eq!((&report["summary"]["modules"], &report["errors"]), (&2.into(), &Value::Array(vec![])));
}

#[test]
fn sources_in_place_of_ir_get_the_command_that_builds_it() {
    for input in ["src", "src/lib.rs"] {
        let run = project().run(&format!("check {input}"));
        assert!(run.status == 2 && run.stdout.is_empty() && run.stderr.contains("-emit-llvm"), "{run:?}");
    }
}

#[test]
fn unoptimised_code_alone_fails_and_is_said_once() {
    let project = project();
    for name in ["debug/a.ll", "debug/b.ll"] {
        project.write(name, CLEAN.replace("() {", "() noinline optnone {"));
    }
    let run = project.run("check debug --llvm 22");
    assert_eq!((run.status, run.stdout.matches("[unoptimized-module]").count()), (2, 1), "{run:?}");
    assert_eq!(project.run("check debug build --fail-on error").status, 0);
}

#[test]
fn standard_input_is_read() {
    let project = project();
    let run = Run::of(project.command("check -").stdin(File::open(project.path("build/a.ll")).unwrap()));
    assert!(run.status == 1 && run.stdout.contains(SOURCE_LINE), "{run:?}");
}

#[test]
fn output_is_the_same_for_any_number_of_jobs() {
    let project = project();
    for command in ["check --all --format json", "edges"] {
        let run = |jobs| Run::of(project.command(&format!("{command} --jobs {jobs}")).arg(corpus("")));
        assert_eq!(run(1), run(5));
    }
}

#[test]
fn sources_are_found_from_anywhere_in_the_project() {
    let project = project();
    assert!(project.run("check build/a.ll").stdout.contains("[ src/lib.rs:5:14 ]"));
    let from_build = Run::of(project.command("check a.ll").current_dir(project.path("build")));
    assert!(from_build.stdout.contains(SOURCE_LINE), "{from_build:?}");
}

#[test]
fn moved_sources_need_a_root_or_a_remapping() {
    let project = project();
    fs::rename(project.path("src"), project.path("moved")).unwrap();
    let is_quoted = |flags| project.run(&format!("check build {flags}")).stdout.contains(SOURCE_LINE);
    assert_eq!(
        ["", "--source-root moved", "--remap-path-prefix src=moved"].map(is_quoted),
        [false, true, true]
    );
    assert!(!is_quoted("--remap-path-prefix src=moved --source-root build"));
}

#[test]
fn a_report_replaces_its_file_and_leaves_nothing_else() {
    let project = project();
    project.write("out/report.json", "old");
    assert_eq!(project.run("check build --format json --output out/report.json").stdout, "");
    assert_eq!(
        fs::read_to_string(project.path("out/report.json")).unwrap(),
        project.run("check build --format json").stdout
    );
    assert_eq!(fs::read_dir(project.path("out")).unwrap().count(), 1);
    let run = project.run("check build --output nowhere/report");
    assert_eq!(
        (run.status, &*run.stderr),
        (2, "error: cannot write nowhere/report: no such file or directory\n")
    );
}

#[test]
fn a_closed_pipe_is_quiet() {
    let project = project();
    for (command, status) in [("check build", 1), ("edges build", 0), ("rules", 0)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = Run::of(project.command(command).stdout(Stdio::from(writer)));
        assert_eq!((run.status, &*run.stderr), (status, ""));
    }
}

#[test]
fn colour_adds_nothing_but_colour() {
    let project = project();
    let (coloured, plain) =
        (project.run("check build --color always").stdout, project.run("check build").stdout);
    assert!(coloured.contains('\x1b'));
    assert_eq!(anstream::adapter::strip_str(&coloured).to_string(), plain);
}

#[test]
fn symbols_cannot_drive_the_terminal() {
    let project = project();
    project.write(
        "odd.ll",
        CLEAN.replace("@leaf", r#"@"a\1B[2J\0A\22b""#).replace("define void @\"", "define weak void @\""),
    );
    for command in ["check --all", "explain", "edges", "edges --format dot"] {
        let stdout = project.run(&format!("{command} odd.ll --llvm 22")).stdout;
        assert!(stdout.contains("[2J") && !stdout.contains('\x1b'), "{stdout}");
    }
}

#[test]
fn edges_are_json_lines() {
    let project = project();
    project.write("clean.ll", CLEAN);
    assert_eq!(
        project.run("edges clean.ll --llvm 22 --format json").stdout,
        "{\"module\":\"clean.ll\",\"caller\":\"root\",\"callee\":\"leaf\",\"verdict\":\"eligible\",\
         \"llvm_reason\":null,\"rules\":[],\"location\":null}\n"
    );
}

#[test]
fn edges_have_a_cost_where_it_decides() {
    let project = project();
    project.write(
        "a.ll",
        "target triple = \"x86_64-unknown-linux-gnu\"
         declare i32 @square(i32)
         define void @kept() noinline { ret void }
         define void @root() { call i32 @square(i32 3) call void @kept() ret void }",
    );
    project.write(
        "b.ll",
        "target triple = \"x86_64-unknown-linux-gnu\"
         define i32 @square(i32 %n) { %product = mul i32 %n, %n ret i32 %product }",
    );
    let linked = project.run("edges a.ll b.ll --link --llvm 22 --cost --opt-level 3 --format json");
    let lines: Vec<&str> = linked.stdout.lines().collect();
    assert!(lines[0].ends_with(r#""cost":-35,"threshold":375}"#), "{linked:?}");
    assert!(lines[1].ends_with(r#""cost":null,"threshold":null}"#), "{linked:?}");
    let assumed = project.run("edges a.ll b.ll --link --llvm 22 --cost");
    assert!(assumed.stdout.contains("root -> square: costs -35, threshold 337"), "{assumed:?}");
    assert!(assumed.stderr.contains("those of -O2") && !linked.stderr.contains("those of"), "{assumed:?}");
}

#[test]
fn explain_shows_eligible_calls_and_writes_a_reproducer() {
    let project = project();
    project.write("clean.ll", CLEAN);
    assert_eq!(project.json("explain clean.ll --llvm 22 --callee lea")["findings"][0]["rule"], "eligible");
    let run = project.run("explain clean.ll --callee absent");
    assert!(run.status == 2 && run.stderr.contains("no function matches `absent`"), "{run:?}");
    project.run("explain build --callee shuffle_epi8 --reproducer small.ll");
    assert!(project.run("edges small.ll --llvm 22").stdout.starts_with("refused"));
}

#[test]
fn rules_are_listed_and_a_mistyped_one_gets_a_suggestion() {
    let project = project();
    assert!(project.run("rules").stdout.lines().any(|line| line.starts_with("x86-call-abi ")));
    assert!(project.run("rules x86-call-abi").stdout.contains("\nFix\n"));
    let run = project.run("rules x86-cal-abi");
    assert_eq!(
        (run.status, &*run.stderr),
        (2, "error: unknown rule `x86-cal-abi`; did you mean `x86-call-abi`?\n")
    );
}

#[test]
fn settings_set_levels_and_are_found_upward() {
    let project = project();
    let rule = project.rule();
    let severity = |level: &str, flags: &str| {
        let report = project
            .with_settings(&format!("[rules]\n{rule} = '{level}'"))
            .json(&format!("check build {flags}"));
        report["findings"][0]["severity"].as_str().map(str::to_owned)
    };
    assert_eq!(severity("error", "").as_deref(), Some("error"));
    assert_eq!(severity("note", ""), None);
    assert_eq!(severity("note", "--all").as_deref(), Some("note"));
    assert_eq!(severity("off", "--isolated").as_deref(), Some("warning"));
    assert_eq!(severity("off", "--all"), None);
    assert_eq!(Run::of(project.command("check a.ll").current_dir(project.path("build"))).status, 0);
}

#[test]
fn settings_allow_findings_when_every_key_matches() {
    let project = project();
    let status = |keys: &str| {
        project.with_settings(&format!("[[allow]]\nreason = 'r'\n{keys}")).run("check build").status
    };
    let allowed =
        ["caller = '*::reverse_bytes'", "callee = '*_mm_shuffle_*'", "path = 'src'", "path = 'build/*.ll'"];
    assert_eq!(allowed.map(status), [0; 4]);
    assert!(project.run("check build").stdout.ends_with("no findings (1 allowed by the settings).\n"));
    assert_eq!(["caller = 'reverse'", "path = 'src'\ncallee = 'other'"].map(status), [1; 2]);
}

#[test]
fn settings_make_a_surviving_call_an_error() {
    let project = project();
    let report = project.with_settings("[[must-inline]]\ncallee = '*::_mm_shuffle_epi8'").json("check build");
    assert_eq!(report["findings"][0]["severity"], "error");
}

#[test]
fn a_mistake_in_the_settings_has_a_line_and_a_suggestion() {
    let project = project();
    for (settings, message) in [
        ("\n[rule]", "2: unknown key `rule`; did you mean `rules`?"),
        ("[rules]\nx86-call-api = 'off'", "2: unknown rule `x86-call-api`; did you mean `x86-call-abi`?"),
        ("[rules]\nx86-call-abi = 'warn'", "2: unknown level `warn`; did you mean `warning`?"),
        ("[[allow]]\ncallee = 'f'\nreasons = ''", "3: unknown key `reasons`; did you mean `reason`?"),
        ("[[allow]]\ncallee = 'f'", "1: [[allow]] needs a `reason`, for whoever reads it next"),
        ("[allow]", "1: start each entry with [[allow]]"),
    ] {
        let run = project.with_settings(settings).run("check build");
        assert_eq!((run.status, run.stderr), (2, format!("error: inlinewhy.toml:{message}\n")));
    }
}

#[test]
fn settings_saved_on_windows_read_the_same() {
    let project = project();
    let text = "\u{feff}[[allow]]\r\npath = 'src'\r\nreason = 'r'\r\n";
    for bytes in [text.as_bytes().to_vec(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        project.write("other.toml", bytes);
        assert_eq!(project.run("check build --config other.toml").status, 0);
    }
}

#[test]
fn a_baseline_hides_what_it_has_and_its_report_is_the_next_baseline() {
    let project = project();
    project.run("check build --format json -o first.json");
    let run = project.run("check build --baseline first.json");
    assert_eq!(run.status, 0);
    assert!(run.stdout.ends_with("no new findings (1 in the baseline).\n"), "{run:?}");
    project.run("check build --baseline first.json --format json -o second.json");
    assert_eq!(project.run("check build --baseline second.json"), run);

    project.write("build/a.ll", CLEAN);
    assert_eq!(project.json("check build --baseline second.json")["summary"]["fixed"], 1);
}
