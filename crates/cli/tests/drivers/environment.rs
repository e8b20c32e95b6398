//! Cargo runs as it would for the user: with their environment, configuration and paths.

use std::fs;
use std::os::unix::fs::symlink;

use super::support::Run;
use super::{Folder, slow};

const PLAIN: &str = "#[inline(never)] pub fn plain(x: u32) -> u32 { x * 3 }\n";

#[test]
fn a_build_script_sees_the_variables_that_cargo_build_gives_it() {
    let project = Folder::with_library(PLAIN, "");
    let script = r#"fn main() {
        let own = ["OUT_DIR", "RUSTC_WRAPPER", "LD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH", "CARGO_MAKEFLAGS"];
        let others = std::env::vars().filter(|(name, _)| !own.contains(&&**name));
        let lines: std::collections::BTreeSet<_> = others.map(|(name, value)| format!("{name}={value}\n")).collect();
        std::fs::write("seen", String::from_iter(lines)).unwrap();
    }"#;
    project.write("build.rs", script);
    let mut ours = project.command("cargo --quiet");
    assert_eq!(Run::of(&mut ours).status, 0);
    let seen = project.read("seen");

    let mut plain = std::process::Command::new(env!("CARGO"));
    for (name, value) in ours.get_envs() {
        match value {
            Some(value) => plain.env(name, value),
            None => plain.env_remove(name),
        };
    }
    assert_eq!(Run::of(plain.args(["build", "--release"]).current_dir(project.path(""))).status, 0);
    let expected = project.read("seen");
    let differs = |line: &&str| !(seen.contains(line) && expected.contains(line));
    let names = seen.lines().chain(expected.lines()).filter(differs).map(|line| line.split('=').next());
    assert_eq!(Vec::from_iter(names), []);
}

#[test]
fn a_build_script_can_run_cargo() {
    let project = Folder::with_library(PLAIN, "");
    project.package("guest", "guest", "[workspace]");
    project.write("guest/src/lib.rs", slow("in_guest"));
    let script = r#"fn main() {
        let mut cargo = std::process::Command::new(env!("CARGO"));
        cargo.args(["build", "--release", "--manifest-path=guest/Cargo.toml", "--target-dir"]);
        assert!(cargo.arg(std::env::var("OUT_DIR").unwrap()).status().unwrap().success());
    }"#;
    project.write("build.rs", script);
    let run = project.run("cargo --deps --quiet");
    assert_eq!(run.status, 0, "{run:?}");
    assert_eq!(fs::read_dir(project.path("target/inlinewhy/units")).unwrap().count(), 1);
}

#[test]
fn the_users_build_folder_and_verbosity_do_not_matter() {
    let project = Folder::with_library(PLAIN, "");
    project.write(".cargo/config.toml", "build.build-dir = 'theirs'\nterm.verbose = true");
    for arguments in ["cargo --quiet src/lib.rs", "cargo --quiet -- --verbose --color=always"] {
        let run = project.run(arguments);
        assert_eq!((run.status, run.text()), (0, String::new()));
    }
    assert!(!project.path("theirs/release").exists());
}

#[test]
fn a_hook_reads_the_configuration_of_the_workspaces_folder() {
    let project = Folder::with(&[
        ("rust/Cargo.toml", "[workspace]\nresolver = '2'\nmembers = ['codec']"),
        ("rust/codec/src/lib.rs", &slow("shuffle")),
    ]);
    project.package("rust/codec", "codec", "");
    let hook = "cargo --quiet rust/codec/src/lib.rs";
    assert!(project.run(hook).stdout.contains("rust/codec/src/lib.rs:2:10"));
    project.write("rust/inlinewhy.toml", "[[allow]]\npath = 'codec/**'\nreason = 'Measured.'");
    assert_eq!(project.run(hook).status, 0);
    assert_eq!(project.run(&format!("{hook} --isolated")).status, 1);
    project.write("rust/.cargo/config.toml", "build.rustflags = ['-Ctarget-feature=+ssse3']");
    assert_eq!(project.run(&format!("{hook} --isolated")).status, 0);
    assert_eq!(project.run(&format!("{hook} --isolated --manifest-path rust/Cargo.toml")).status, 0);
}

#[test]
fn links_to_a_workspace_a_manifest_or_a_source_change_nothing() {
    let project = Folder::with(&[("shared/lib.rs", &slow("shuffle"))]);
    project.package("shared", "codec", "[workspace]");
    fs::create_dir_all(project.path("real/src")).unwrap();
    symlink("../shared/Cargo.toml", project.path("real/Cargo.toml")).unwrap();
    symlink("../../shared/lib.rs", project.path("real/src/lib.rs")).unwrap();
    symlink("real", project.path("link")).unwrap();
    for arguments in [
        "--manifest-path link/Cargo.toml",
        "--manifest-path link/Cargo.toml real/src/lib.rs",
        "--manifest-path real/Cargo.toml link/Cargo.toml",
        "link/src/lib.rs",
    ] {
        assert_eq!(project.callers(&format!("cargo {arguments}")), ["shuffle"], "{arguments}");
    }
}
