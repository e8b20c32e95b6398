//! From source to an answer, with the real clang, CMake, pre-commit and `cargo install`.

mod commands;
mod hooks;
mod install;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;

use crate::measure::bench::{Invocation, Row};
use crate::toolchain;

/// A check, given the folder of the `inlinewhy` to run.
type Check = fn(&Path) -> Result<()>;

const CHECKS: [(&str, Check); 8] = [
    ("clang", commands::clang),
    ("cmake", commands::cmake),
    ("offload", commands::offload),
    ("rust-hook", hooks::rust),
    ("c-hook", hooks::c),
    ("install-git", install::from_git),
    ("install-package", install::from_packages),
    ("source-hook", hooks::from_source),
];

/// What to check.
#[derive(clap::Args)]
pub struct Args {
    /// Run only these checks [default: all]
    #[arg(value_parser = CHECKS.map(|check| check.0))]
    checks: Vec<String>,
    /// Run this inlinewhy [default: a debug build]
    #[arg(long, value_name = "PATH")]
    inlinewhy: Option<PathBuf>,
}

/// Runs the checks, and stops at the first that fails.
pub fn run(args: &Args) -> Result<()> {
    let inlinewhy: PathBuf = args.inlinewhy.clone().map_or_else(toolchain::inlinewhy, Ok)?.canonicalize()?;
    for (name, check) in CHECKS {
        if args.checks.is_empty() || args.checks.iter().any(|wanted| wanted == name) {
            let start: Instant = Instant::now();
            check(&inlinewhy.with_file_name("")).context(name)?;
            println!("{name}: passed in {} s", start.elapsed().as_secs());
        }
    }
    Ok(())
}

/// A repeated `cargo inlinewhy` beside a `cargo build` with nothing to do, on one of our own crates.
pub fn bench_rows(inlinewhy: &Path) -> Result<Vec<Row>> {
    let mut path: OsString = "PATH=".into();
    path.push(search_path(&inlinewhy.with_file_name(""))?);
    let cargo = |words: &str| {
        let start: Invocation = Invocation::new(Path::new("env"), "--").arg(&path).arg(env!("CARGO"));
        (words.split(' ').fold(start, Invocation::arg).arg("--package=inlinewhy-ir").arg("--manifest-path"))
            .arg(toolchain::root().join("Cargo.toml"))
    };
    let (ours, peer): (Invocation, Invocation) =
        (cargo("inlinewhy --fail-on=never"), cargo("build --release"));
    // The first run builds. The target, twice the peer's time and 100 ms, is then put as a ratio.
    peer.time()?;
    let idle: f64 = peer.time()?.as_secs_f64();
    Ok(vec![Row {
        work: "`cargo inlinewhy`, repeated on `inlinewhy-ir`".to_owned(),
        ours,
        peer_name: "`cargo build`, with nothing to do",
        peer,
        speedup: (100.0 * idle / (2.0 * idle + 0.1)).ceil() / 100.0,
        memory_share: None,
    }])
}

fn search_path(first: &Path) -> Result<OsString> {
    let rest: OsString = env::var_os("PATH").unwrap_or_default();
    Ok(env::join_paths(
        [first.to_owned(), toolchain::home().join("bin")].into_iter().chain(env::split_paths(&rest)),
    )?)
}

/// A user's folder, outside the checkout and with a space in its name.
struct Project {
    top: TempDir,
    folder: PathBuf,
    environment: Vec<(&'static str, OsString)>,
}

impl Project {
    /// `programs` comes first on the path.
    fn new(programs: &Path) -> Result<Project> {
        let top: TempDir = tempfile::tempdir()?;
        let (folder, scratch): (PathBuf, PathBuf) = (top.path().join("my project"), top.path().join("tmp"));
        fs::create_dir(&folder).and_then(|()| fs::create_dir(&scratch))?;
        let mut environment: Vec<(&str, OsString)> = vec![
            ("PATH", search_path(programs)?),
            ("TMPDIR", scratch.into()),
            ("PRE_COMMIT_HOME", top.path().join("pre-commit").into()),
            ("CCACHE_DIR", top.path().join("ccache").into()),
            ("GIT_CONFIG_GLOBAL", "/dev/null".into()),
        ];
        environment.extend(["GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"].map(|name| (name, "inlinewhy".into())));
        environment.extend(["GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL"].map(|name| (name, "".into())));
        Ok(Project { top, folder, environment })
    }

    fn write(&self, name: &str, contents: &str) -> Result<()> {
        let path: PathBuf = self.folder.join(name);
        Ok(fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(path, contents))?)
    }

    /// Runs a line of shell that must end with `status`, and returns its two streams.
    fn streams(&self, line: &str, status: i32) -> Result<(String, String)> {
        let mut command: Command = Command::new("bash");
        command
            .args(["-c", line])
            .current_dir(&self.folder)
            .env_remove("CARGO_TARGET_DIR")
            .env_remove("RUSTFLAGS");
        let output: Output = command.envs(self.environment.iter().cloned()).output()?;
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        ensure!(
            output.status.code() == Some(status),
            "`{line}`: {}, not {status}\n{stdout}{stderr}",
            output.status
        );
        Ok((stdout, stderr))
    }

    /// Like [`Project::streams`], and the line must print each of `phrases`, however they are wrapped.
    fn expect(&self, line: &str, status: i32, phrases: &[&str]) -> Result<String> {
        let (stdout, stderr): (String, String) = self.streams(line, status)?;
        let said: String = stdout + &stderr;
        let words: String =
            said.split_whitespace().filter(|word| *word != "│").collect::<Vec<&str>>().join(" ");
        for phrase in phrases {
            ensure!(words.contains(phrase), "`{line}` does not say \"{phrase}\":\n{said}");
        }
        Ok(said)
    }

    fn succeed(&self, line: &str) -> Result<String> {
        self.expect(line, 0, &[])
    }

    /// Runs `inlinewhy check`, which must find just these calls, as `CALLER>CALLEE` in order, and leave
    /// every file as it was.
    fn finds(&self, arguments: &str, calls: &[&str]) -> Result<Value> {
        let listing: String = format!(
            "find . '{}' -type f -printf '%p %s %T@\\n' | sort",
            self.top.path().join("tmp").display()
        );
        let files: String = self.succeed(&listing)?;
        let line: String = format!("inlinewhy check --format json {arguments}");
        let report: Value = serde_json::from_str(&self.streams(&line, i32::from(!calls.is_empty()))?.0)?;
        let call = |finding: &Value| {
            format!("{}>{}", finding["caller"]["name"], finding["callee"]["name"]).replace('"', "")
        };
        let mut found: Vec<String> = report["findings"].as_array().into_iter().flatten().map(call).collect();
        found.sort();
        ensure!(found == calls, "`{line}` finds {found:?}, not {calls:?}");
        ensure!(self.succeed(&listing)? == files, "`{line}` wrote or left a file");
        Ok(report)
    }
}

/// A helper of intrinsics that needs AVX2.
const ADD8: &str = r#"#include <immintrin.h>
__attribute__((target("avx2"))) static inline void add8(int *a, const int *b) {
  __m256i sum = _mm256_add_epi32(_mm256_loadu_si256((void *)a), _mm256_loadu_si256((const void *)b));
  _mm256_storeu_si256((void *)a, sum);
}
"#;

/// A function without AVX2 that calls [`ADD8`] in a loop.
fn summing(name: &str) -> String {
    format!(
        "void {name}(int *a, const int *b, int n) {{\n  for (int i = 0; i < n; i += 8) add8(a + i, b + i);\n}}\n"
    )
}
