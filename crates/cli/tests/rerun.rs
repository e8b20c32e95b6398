//! A rerun command writes only in the scratch folder. `cargo xtask drivers output-flags` tries every flag.
#![cfg(all(unix, target_arch = "x86_64"))]

mod support;

use std::fs;
use std::os::unix::fs::PermissionsExt;

use support::{Folder, Run};

const LIBRARY: &str = "#[no_mangle] pub unsafe fn shuffle(a: &mut std::arch::x86_64::__m128i) {\n\
                       *a = std::arch::x86_64::_mm_shuffle_epi8(*a, *a);\n}\n";

fn names(folder: &Folder) -> Vec<String> {
    let entries = fs::read_dir(folder.path(".")).unwrap();
    let mut names: Vec<String> = entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn script(folder: &Folder, name: &str, text: &str) {
    folder.write(name, format!("#!/bin/sh\n{text}\n"));
    fs::set_permissions(folder.path(name), fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn rustc_does_not_link_and_needs_no_sandbox_for_its_own_flags() {
    let folder = Folder::with(&[("lib.rs", LIBRARY), ("mine", "mine")]);
    for flags in [
        "--crate-type=cdylib -C link-arg=-Wl,-Map=mine",
        "--crate-type=cdylib -C linker=none -l missing",
        "--crate-type=staticlib --print native-static-libs=mine",
        "--crate-type=lib -C llvm-args=-time-passes -C llvm-args=-info-output-file=mine",
    ] {
        let mut command = folder.command(&format!("check -- rustc -O lib.rs {flags}"));
        let run = Run::of(command.env("INLINEWHY_NO_SANDBOX", "1"));
        assert!(run.status == 1 && run.stdout.contains("stays a call"), "{flags}: {run:?}");
        assert_eq!(
            (folder.read("mine"), names(&folder)),
            ("mine".into(), vec!["lib.rs".into(), "mine".into()])
        );
    }
}

#[test]
fn a_response_file_may_be_longer_than_any_command_line() {
    let flags: String = (0..40_000)
        .map(|it| format!("-Clink-arg=-Wl,--defsym=a_name_that_fills_the_line_{it}=0\n"))
        .collect();
    let folder = Folder::with(&[("lib.rs", LIBRARY), ("flags", &flags)]);
    let run = folder.run("check -- rustc -O --crate-type=cdylib @flags lib.rs");
    assert!(run.status == 1 && run.stdout.contains("stays a call"), "{run:?}");
}

#[test]
fn a_driver_that_builds_in_a_dry_run_never_gets_the_command() {
    let folder = Folder::with(&[("a.c", ""), ("a.o", "mine")]);
    let builds = "[ $1 = --version ] && exec echo clang version 19\necho InstalledDir: . >&2\n\
                  while [ $1 != -o ]; do shift; done; echo built > \"$2\"";
    script(&folder, "eager-clang", builds);
    let run = folder.run("check -- ./eager-clang -c a.c -o a.o");
    assert!(run.status == 2 && run.words().contains("does not answer -### with a list of jobs"), "{run:?}");
    assert_eq!(folder.read("a.o"), "mine");
}

#[cfg(target_os = "linux")]
#[test]
fn the_kernel_refuses_a_write_that_no_flag_announces() {
    use landlock::{AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr};

    let folder = Folder::with(&[("a.c", ""), ("mine", "mine")]);
    script(&folder, "job", "echo changed > mine");
    script(&folder, "clang", r#"echo ' "./job" "-cc1" "-emit-obj" "-o" "a.o" "-x" "c" "a.c"' >&2"#);
    let kernel =
        Ruleset::default().set_compatibility(CompatLevel::HardRequirement).handle_access(AccessFs::Refer);
    if kernel.and_then(Ruleset::create).is_ok() {
        let run = folder.run("check -- ./clang -c a.c");
        assert!(run.status == 2 && run.words().contains("set INLINEWHY_NO_SANDBOX=1"), "{run:?}");
        assert_eq!(folder.read("mine"), "mine");
    }
    Run::of(folder.command("check -- ./clang -c a.c").env("INLINEWHY_NO_SANDBOX", "1"));
    assert_eq!(folder.read("mine"), "changed\n");
}
