//! From source to an answer with cargo and rustc. `cargo xtask drivers` has the checks that need clang.
#![cfg(all(unix, target_arch = "x86_64"))]

#[path = "drivers/database.rs"]
mod database;
#[path = "drivers/environment.rs"]
mod environment;
#[path = "drivers/libraries.rs"]
mod libraries;
#[path = "drivers/questions.rs"]
mod questions;
mod support;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use support::Folder;

/// A function that calls an intrinsic without its feature.
fn slow(name: &str) -> String {
    format!(
        "pub unsafe fn {name}(a: &mut std::arch::x86_64::__m128i) {{\n    \
         *a = std::arch::x86_64::_mm_shuffle_epi8(*a, *a);\n}}\n"
    )
}

fn calling(function: &str) -> String {
    format!("fn main() {{ unsafe {{ {function}(std::hint::black_box(&mut std::mem::zeroed())) }} }}\n")
}

impl Folder {
    fn with_library(source: &str, more_manifest: &str) -> Folder {
        let project = Folder::new();
        project.package(".", "codec", &format!("{more_manifest}\n[workspace]"));
        project.write("src/lib.rs", source);
        project
    }

    fn package(&self, folder: &str, name: &str, more: &str) {
        let manifest = format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2021'\n{more}\n");
        self.write(format!("{folder}/Cargo.toml"), manifest);
    }

    /// The last part of the name of each finding's caller.
    fn callers(&self, arguments: &str) -> Vec<String> {
        let run = self.run(&format!("{arguments} --format json"));
        assert!(run.status < 2, "{}", run.stderr);
        let report = run.json();
        let name = |finding: &Value| {
            finding["caller"]["name"].as_str().unwrap().rsplit("::").next().unwrap().to_owned()
        };
        let mut callers: Vec<String> = report["findings"].as_array().unwrap().iter().map(name).collect();
        callers.sort();
        callers
    }
}

#[test]
fn a_workspace_is_reported_without_its_build_scripts_macros_and_dependencies() {
    let project = Folder::new();
    let members =
        "members = ['app', 'codec', 'tables', 'macros']\ndefault-members = ['app']\nexclude = ['vendor']";
    project.write(
        "Cargo.toml",
        format!("[workspace]\nresolver = '2'\n{members}\n[profile.release.build-override]\nopt-level = 3"),
    );
    let uses = "[dependencies]\ncodec.path = '../codec'\nmacros.path = '../macros'\nvendor.path = '../vendor'\n\
                [build-dependencies]\ntables.path = '../tables'";
    project.package("app", "app", uses);
    project.write("app/build.rs", slow("in_script") + &calling("in_script"));
    project.write("app/src/main.rs", calling("codec::in_codec"));
    project.package("macros", "macros", "[lib]\nproc-macro = true");
    project.write("macros/src/lib.rs", format!("#[no_mangle] {}", slow("in_macro").replace("pub ", "")));
    for name in ["codec", "tables", "vendor"] {
        project.package(name, name, "");
        project.write(format!("{name}/src/lib.rs"), slow(&format!("in_{name}")));
    }

    assert_eq!(project.callers("cargo"), ["in_codec"]);
    assert_eq!(project.callers("cargo --deps"), ["in_codec", "in_vendor"]);
    assert_eq!(project.callers("cargo"), ["in_codec"]);
    assert_eq!(project.callers("cargo --workspace"), ["in_codec", "in_tables"]);
    assert_eq!(project.callers("cargo app/src/main.rs"), [""; 0]);
    assert_eq!(project.callers("cargo codec/src/lib.rs"), ["in_codec"]);
    assert!(!project.path("target/release").exists());
}

#[test]
fn only_changes_are_rebuilt_and_old_ir_is_never_read() {
    let source =
        format!("#[cfg_attr(feature = \"fast\", target_feature(enable = \"ssse3\"))]\n{}", slow("first"));
    let project = Folder::with_library(&source, "[features]\nfast = []");
    let first = project.run("cargo");
    assert!(
        first.status == 1 && first.stdout.contains("src/lib.rs:3:10"),
        "{}{}",
        first.stdout,
        first.stderr
    );
    let second = project.run("cargo");
    assert!(second.stdout == first.stdout && !second.stderr.contains("Compiling"), "{}", second.stderr);

    let quiet = project.run("cargo --quiet --features fast");
    assert_eq!((quiet.status, quiet.stdout + &quiet.stderr), (0, String::new()));
    assert_eq!(project.callers("cargo"), ["first"]);
    project.write("src/lib.rs", slow("second"));
    assert_eq!(project.callers("cargo"), ["second"]);

    fs::remove_dir_all(project.path("target/inlinewhy/units")).unwrap();
    assert_eq!(project.callers("cargo"), ["second"]);
    project.write("inlinewhy.toml", "[[must-inline]]\ncaller = '*::second'");
    assert!(project.run("cargo").stdout.starts_with("[must-inline] Error"));

    project.write(".cargo/config.toml", "[build]\nrustflags = ['-C', 'target-feature=+ssse3']");
    assert_eq!(project.callers("cargo"), [""; 0]);

    project.write("src/lib.rs", "pub fn broken() -> u8 { \"text\" }");
    let broken = project.run("cargo --quiet");
    assert!(broken.status == 2 && broken.stdout.is_empty() && broken.stderr.contains("mismatched types"));
}

#[test]
fn code_without_ir_is_named_with_a_target_that_has_it() {
    let project = Folder::with_library(&slow("lazy<T>"), "");
    project.write("examples/demo.rs", calling("codec::lazy::<u8>"));
    let run = project.run("cargo");
    let words = run.stdout.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(
        words.contains("(`lazy`)") && words.contains("`cargo inlinewhy -p codec --example demo`"),
        "{words}"
    );
    assert_eq!(run.status, 2);
    assert_eq!(project.callers("cargo -p codec --example demo"), ["main"]);
    assert_eq!(project.callers("cargo examples/demo.rs"), ["main"]);
}

#[test]
fn lto_has_the_last_word() {
    // Alone, the library keeps its call. Under LTO it is inlined into a function with the feature.
    let project = Folder::with_library(&slow("shuffle"), "[profile.fat]\ninherits = 'release'\nlto = true");
    let user = "#[target_feature(enable = \"ssse3\")]\n\
                unsafe fn user(a: &mut std::arch::x86_64::__m128i) { codec::shuffle(a) }\n";
    project.write("examples/demo.rs", user.to_owned() + &calling("user"));
    assert_eq!(project.callers("cargo --example demo"), ["shuffle"]);
    assert!(!project.callers("cargo --example demo --profile fat").contains(&"shuffle".to_owned()));
    assert!(project.run("cargo --profile fat").stdout.contains("built for LTO"));
    assert_eq!(project.run("cargo --profile dev").status, 2);
}

#[test]
fn a_build_that_fails_after_making_ir_is_still_explained() {
    let project = Folder::with_library("", "");
    project.write("src/main.rs", format!("#[inline(never)] {}{}", slow("shuffle"), calling("shuffle")));
    project.write(".cargo/config.toml", "[build]\nrustflags = ['-C', 'linker=false']");
    let run = project.run("cargo");
    assert!(run.status == 2 && run.stderr.contains("linking with `false` failed"), "{}", run.stderr);
    assert!(run.stdout.contains("`_mm_shuffle_epi8` stays a call"), "{}", run.stdout);
}

#[test]
fn a_hook_does_not_call_fixed_what_it_did_not_check() {
    let project = Folder::with_library("", "");
    project.write("examples/demo.rs", slow("shuffle") + &calling("shuffle"));
    assert_eq!(project.run("cargo --examples --format json --output known.json").status, 1);
    let known = project.run("cargo --quiet --baseline known.json examples/demo.rs");
    assert_eq!((known.status, known.stdout), (0, String::new()));
    project.write("src/lib.rs", slow("fresh"));
    let fresh = project.run("cargo --quiet --baseline known.json src/lib.rs");
    assert!(fresh.status == 1 && !fresh.stdout.contains("fixed"), "{}", fresh.stdout);
}

#[test]
fn a_rustc_command_is_rerun_and_its_outputs_are_left_alone() {
    let project = Folder::new();
    project.write("lib.rs", slow("shuffle"));
    project.write("lib.s", "mine");
    project.write("flags", "--crate-type=lib\n--emit=asm=lib.s,dep-info\n-C\nincremental=cache");
    let run = project.run("check --keep kept -- rustc -O @flags lib.rs");
    assert!(run.status == 1 && run.stdout.contains("lib.rs:2:10"), "{}{}", run.stdout, run.stderr);
    assert_eq!(fs::read_to_string(project.path("lib.s")).unwrap(), "mine");
    assert!(!project.path("lib.d").exists() && !project.path("cache").exists());
    assert_eq!(project.callers("check kept/after"), ["shuffle"]);
    assert!(project.run("check --keep kept -- rustc lib.rs").stderr.contains("not empty"));

    let broken = project.run("check -- rustc -O lib.rs");
    assert!(broken.status == 2 && broken.stderr.contains("`main` function not found"), "{}", broken.stderr);
}

#[test]
fn an_interrupted_run_leaves_no_files_and_no_processes() {
    use rustix::process::{Pid, Signal, kill_process};

    for signal in [Signal::TERM, Signal::INT] {
        let project = Folder::new();
        let script = "#!/bin/sh\n[ $1 = --version ] && exec echo rustc 1.95.0\n\
                      touch \"$TMPDIR/half\"\nsleep 60 &\necho $! > pid.new && mv pid.new pid\nwait\n";
        project.write("slow-rustc", script);
        fs::set_permissions(project.path("slow-rustc"), fs::Permissions::from_mode(0o755)).unwrap();
        // A test run in the background inherits an ignored SIGINT, which the tool rightly leaves so.
        let is_deaf = Command::new("sh").args(["-c", "kill -INT $$"]).status().unwrap().success();
        if signal == Signal::INT && is_deaf {
            continue;
        }
        let mut child = project.command("check -- ./slow-rustc a.rs").stderr(Stdio::null()).spawn().unwrap();
        let start = Instant::now();
        while !project.path("pid").exists() {
            assert!(start.elapsed() < Duration::from_secs(50), "the compiler never started");
            std::thread::sleep(Duration::from_millis(10));
        }
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(signal.as_raw()));
        assert_eq!(fs::read_dir(project.temporary()).unwrap().count(), 0);
        let pid = fs::read_to_string(project.path("pid")).unwrap();
        let state = Command::new("ps").args(["-o", "stat=", "-p", pid.trim()]).output().unwrap().stdout;
        assert!(matches!(state.trim_ascii().first(), None | Some(b'Z')), "the compiler's child lives on");
    }
}

#[test]
fn mistakes_get_a_clear_message() {
    let project = Folder::new();
    project.write("bad/compile_commands.json", "[{\"file\": 1}]");
    project.write(
        "shell/compile_commands.json",
        r#"[{"directory": "..", "file": "a.c", "command": "echo > made"}]"#,
    );
    for (arguments, message) in [
        ("check -p none", "CMAKE_EXPORT_COMPILE_COMMANDS"),
        ("check -p bad", "not a compilation database"),
        ("check -p shell", "echo: not a compiler based on LLVM"),
        ("check -- no-such-compiler a.c", "cannot run no-such-compiler: no such file"),
        ("check a.ll -- clang a.c", "cannot be used with"),
        ("cargo", "could not find `Cargo.toml`"),
        ("cargo src/typo.rs", "no such file"),
    ] {
        let run = project.run(arguments);
        assert!(run.status == 2 && run.stderr.contains(message), "{arguments}: {}", run.stderr);
    }
    assert!(!project.path("made").exists());
}

#[test]
fn completions_and_man_pages_know_the_flags() {
    let project = Folder::new();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert!(project.run(&format!("completions {shell}")).stdout.contains("skip-unused"), "{shell}");
    }
    assert!(project.run("man").stdout.contains(".TH inlinewhy 1"));
    assert_eq!(project.run("man pages").status, 0);
    assert!(fs::read_to_string(project.path("pages/inlinewhy-check.1")).unwrap().contains("skip\\-unused"));
    assert!(fs::read_to_string(project.path("pages/inlinewhy-cargo.1")).unwrap().contains("\\-\\-deps"));
}
