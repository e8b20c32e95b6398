//! `--fix` and `--diff`, with the real rustc and cargo.
#![cfg(all(unix, target_arch = "x86_64"))]

mod support;

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::Value;
use support::Folder;

const RUSTC: &str = "-- rustc -O --edition=2021 --crate-type=lib src/lib.rs";

/// `report` is too costly for its cold calls.
const COSTLY: &str = "fn report(code: i32) -> ! {
    eprintln!(\"stopping with {code}\");
    std::process::exit(code)
}

pub fn first(value: Result<u16, i32>) -> u16 {
    match value { Ok(value) => value, Err(code) => report(code) }
}

pub fn second(value: Option<u64>) -> u64 {
    match value { Some(value) => value, None => report(3) }
}";

/// Only a target feature helps, and that is not safe.
const SHUFFLE: &str = "use std::arch::x86_64::*;
pub unsafe fn reverse(block: &mut __m128i, order: &__m128i) {
    *block = _mm_shuffle_epi8(*block, *order);
}
";

fn library(text: &str) -> Folder {
    Folder::with(&[("src/lib.rs", text)])
}

fn reasons(report: &Value) -> String {
    report["fixing"]["left"][0]["reasons"].to_string()
}

#[test]
fn a_fix_is_proved_and_made_once() {
    let folder = Folder::with(&[("real/code.rs", COSTLY), ("src/other.rs", "")]);
    symlink("../real/code.rs", folder.path("src/lib.rs")).unwrap();
    fs::set_permissions(folder.path("real/code.rs"), fs::Permissions::from_mode(0o640)).unwrap();
    let fix = || folder.run(&format!("explain --at lib.rs:7 --fix --format json {RUSTC}")).json();

    let report = fix();
    let fixing = &report["fixing"];
    assert_eq!(fixing["applied"][0]["fixes"][0]["checked"], "compiler", "{report}");
    assert!(fixing["calls_removed"] == 1 && fixing["builds"].as_u64() <= Some(3), "{fixing}");
    assert!(fixing["code_bytes_after"].as_u64() > Some(0), "{fixing}");
    // The answer is on the same line of code, which has moved down and now has the callee's calls.
    assert_eq!(report["findings"][0]["caller"]["name"], "lib::first");
    assert_ne!(report["findings"][0]["callee"]["name"], "lib::report");
    let fixed = folder.read("real/code.rs");
    assert!(
        fixed.starts_with("#[inline") && fixed.ends_with(COSTLY) && folder.path("src/lib.rs").is_symlink()
    );
    assert_eq!(fs::metadata(folder.path("real/code.rs")).unwrap().permissions().mode() & 0o777, 0o640);

    assert!(folder.run(&format!("explain --callee report --fix {RUSTC}")).stderr.contains("Nothing to fix"));
    assert_eq!(folder.read("real/code.rs"), fixed);
}

#[test]
fn git_applies_the_patch_and_nothing_else_is_written() {
    let text = COSTLY.replace('\n', "\r\n");
    let folder = library(&text);
    let run = folder.run(&format!("explain --callee report --diff {RUSTC}"));
    assert!(run.stdout.starts_with("--- a/src/lib.rs\n") && run.stderr.contains("Would fix"), "{run:?}");
    assert_eq!(folder.read("src/lib.rs"), text);
    folder.write("fix.patch", &run.stdout);
    assert_eq!(folder.shell("git apply fix.patch").status, 0);
    let fixed = folder.read("src/lib.rs");
    assert!(fixed.starts_with("#[inline") && fixed.ends_with(&format!("]\r\n{text}")), "{fixed:?}");
}

#[test]
fn an_unsafe_fix_has_to_be_asked_for() {
    let folder = library(SHUFFLE);
    let run = folder.run(&format!("check --fix {RUSTC}"));
    assert!(run.status == 1 && run.stderr.contains("needs --unsafe-fixes"), "{run:?}");
    assert_eq!(folder.run(&format!("check --diff --unsafe-fixes {RUSTC}")).status, 1);
    assert_eq!(folder.read("src/lib.rs"), SHUFFLE);
    let run = folder.run(&format!("check --fix --unsafe-fixes {RUSTC}"));
    assert!(run.status == 0 && folder.read("src/lib.rs").contains("ssse3"), "{run:?}");
}

#[test]
fn a_fix_that_breaks_the_build_is_left_out_and_the_others_are_made() {
    let broken = "pub fn swap(block: &mut __m128i, order: &__m128i) {
    *block = unsafe { _mm_abs_epi8(_mm_add_epi8(*block, *order)) };
}
pub static SWAP: fn(&mut __m128i, &__m128i) = swap;
";
    let folder = library(&format!("{SHUFFLE}{broken}"));
    let run = folder.run(&format!("check --fix --unsafe-fixes --format json {RUSTC}"));
    assert!(run.status == 1 && reasons(&run.json()).contains("the build failed"), "{run:?}");
    let fixed = folder.read("src/lib.rs");
    assert!(
        fixed.matches("target_feature").count() == 1 && fixed.ends_with(&format!("}}\n{broken}")),
        "{fixed}"
    );
}

#[test]
fn notes_allowed_calls_and_locked_files_are_left_alone() {
    let folder = library(&format!("{SHUFFLE}{COSTLY}"));
    folder.write("inlinewhy.toml", "[[allow]]\ncallee = '*shuffle*'\nreason = 'Measured.'\n");
    let run = folder.run(&format!("check --all --fix --unsafe-fixes {RUSTC}"));
    assert!(run.stderr.contains("Nothing to fix"), "{run:?}");
    fs::set_permissions(folder.path("src/lib.rs"), fs::Permissions::from_mode(0o444)).unwrap();
    let report = folder.run(&format!("explain --callee report --fix --format json {RUSTC}")).json();
    assert!(reasons(&report).contains("read-only"), "{report}");
    assert_eq!(folder.read("src/lib.rs"), format!("{SHUFFLE}{COSTLY}"));
}

/// A rustc that does something more when it is given edited sources.
fn with_proof_that(action: &str) -> (Folder, String) {
    let folder = library(COSTLY);
    let script =
        format!("#!/bin/sh\ncase \"$*\" in *--remap-path-prefix*) {action};; esac\nexec rustc \"$@\"\n");
    folder.write("bin/rustc", script.replace("SOURCE", &folder.path("src/lib.rs").display().to_string()));
    fs::set_permissions(folder.path("bin/rustc"), fs::Permissions::from_mode(0o755)).unwrap();
    (folder, format!("explain --callee report --fix {}", RUSTC.replace("rustc", "bin/rustc")))
}

#[test]
fn a_file_that_is_saved_during_the_proof_is_not_replaced() {
    let (folder, command) = with_proof_that("echo '// Mine.' >> 'SOURCE'");
    let run = folder.run(&command);
    assert!(run.status == 2 && run.stderr.contains("changed while its fixes were proved"), "{run:?}");
    assert!(folder.read("src/lib.rs").starts_with(&format!("{COSTLY}// Mine.")));
}

#[test]
fn a_new_warning_of_the_compiler_stops_a_fix() {
    let (folder, command) = with_proof_that("echo 'warning: something new' >&2");
    let run = folder.run(&command);
    assert!(run.stderr.contains("the compiler warns: something new"), "{run:?}");
    assert_eq!(folder.read("src/lib.rs"), COSTLY);
}

#[test]
fn an_interrupt_leaves_the_sources_and_no_scratch() {
    let (folder, command) = with_proof_that("kill -TERM $PPID; sleep 20");
    assert_eq!(folder.command(&command).output().unwrap().status.code(), None);
    assert_eq!(folder.read("src/lib.rs"), COSTLY);
    assert_eq!(fs::read_dir(folder.temporary()).unwrap().count(), 0);
}

#[test]
fn cargo_forgets_the_edits_that_were_only_tried() {
    let package = |name: &str| format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2021'\n");
    let folder = Folder::with(&[
        ("Cargo.toml", &format!("{}[dependencies]\nsimd.path = 'simd'\n[workspace]\n", package("app"))),
        ("src/main.rs", "fn main() { std::hint::black_box(simd::reverse as *const ()); }\n"),
        ("simd/Cargo.toml", &package("simd")),
        ("simd/src/lib.rs", SHUFFLE),
    ]);
    let run = folder.run("cargo --diff --unsafe-fixes");
    assert!(run.stdout.starts_with("--- a/simd/src/lib.rs\n"), "{run:?}");
    assert_eq!((folder.run("cargo").status, &*folder.read("simd/src/lib.rs")), (1, SHUFFLE));

    let run = folder.run("cargo --quiet --fix --unsafe-fixes simd/src/lib.rs");
    assert!(run.status == 0 && run.stderr.contains("Fixed 1 finding in 1 file"), "{run:?}");
    assert_eq!(folder.run("cargo --quiet --fix --unsafe-fixes").text(), "");
}

#[test]
fn what_cannot_be_rebuilt_is_refused() {
    let folder = Folder::with(&[("a.ll", "")]);
    for (arguments, cause) in [
        ("check --fix a.ll", "IR alone"),
        ("explain --diff a.ll", "IR alone"),
        ("check --fix -- rustc -", "standard input"),
        ("check --unsafe-fixes a.ll", "--fix"),
        ("check --fix --diff a.ll", "cannot be used with"),
    ] {
        let run = folder.run(arguments);
        assert!(run.status == 2 && run.stderr.contains(cause), "{arguments}: {run:?}");
    }
}
