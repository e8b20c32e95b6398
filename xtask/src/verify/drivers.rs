//! From source to an answer, with the real clang, CMake, pre-commit and `cargo install`.

mod answers;
mod cargo;
mod commands;
mod hooks;
mod install;
mod outputs;
mod true_build;

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::Output;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::Selection;
use crate::sandbox::{Sandbox, findings};

/// A check, given the folder of the `inlinewhy` to run.
type Check = fn(&Path) -> Result<()>;

pub const CHECKS: [(&str, Check); 19] = [
    ("clang", commands::clang),
    ("cmake", commands::cmake),
    ("offload", commands::offload),
    ("sccache", cargo::sccache),
    ("terminal", cargo::terminal),
    ("old-cargo", cargo::old_cargo),
    ("remarks-advice", cargo::remarks_advice),
    ("output-flags", outputs::every_flag),
    ("lto-links", true_build::lto_links),
    ("real-links", answers::real_links),
    ("full-costs", answers::full_costs),
    ("same-code", answers::same_code),
    ("cache", answers::cache),
    ("modules", true_build::modules),
    ("databases", true_build::databases),
    ("device-links", true_build::device_links),
    ("zig", true_build::zig),
    ("rust-hook", hooks::rust),
    ("c-hook", hooks::c),
];

/// Each of these builds the whole project again.
pub const INSTALLATIONS: [(&str, Check); 3] = [
    ("install-git", install::from_git),
    ("install-package", install::from_packages),
    ("source-hook", hooks::from_source),
];

pub fn run(selection: &Selection) -> Result<()> {
    selection.run(&CHECKS, |_, check, programs| check(programs))
}

pub fn install(selection: &Selection) -> Result<()> {
    selection.run(&INSTALLATIONS, |_, check, programs| check(programs))
}

/// A user's folder, outside the checkout and with a space in its name.
struct Project(Sandbox);

impl Deref for Project {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.0
    }
}

impl Project {
    /// `programs` comes first on the path.
    fn new(programs: &Path) -> Result<Project> {
        let mut sandbox: Sandbox = Sandbox::temporary()?.with_programs(programs)?;
        for name in ["TMPDIR", "PRE_COMMIT_HOME", "CCACHE_DIR", "INLINEWHY_CACHE_DIR"] {
            let folder: PathBuf = sandbox.create_dir(name)?;
            sandbox.set_var(name, folder);
        }
        sandbox.set_var("GIT_CONFIG_GLOBAL", "/dev/null");
        for role in ["AUTHOR", "COMMITTER"] {
            sandbox.set_var(format!("GIT_{role}_NAME"), "inlinewhy");
            sandbox.set_var(format!("GIT_{role}_EMAIL"), "");
        }
        sandbox.create_dir("my project")?;
        sandbox.set_current_dir("my project");
        Ok(Project(sandbox))
    }

    /// Runs a line of shell that must end with `status`, and returns its two streams.
    fn streams(&self, line: &str, status: i32) -> Result<(String, String)> {
        let output: Output = self.bash(line).ignore_status().output()?;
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
        let listing: &str = r#"find . "$TMPDIR" -type f -printf '%p %s %T@\n' | sort"#;
        let files: String = self.succeed(listing)?;
        let line: String = format!("inlinewhy check --format json {arguments}");
        let report: Value = serde_json::from_str(&self.streams(&line, i32::from(!calls.is_empty()))?.0)?;
        let call = |finding: &Value| {
            format!("{}>{}", finding["caller"]["name"], finding["callee"]["name"]).replace('"', "")
        };
        let mut found: Vec<String> = findings(&report).iter().map(call).collect();
        found.sort();
        ensure!(found == calls, "`{line}` finds {found:?}, not {calls:?}");
        ensure!(self.succeed(listing)? == files, "`{line}` wrote or left a file");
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
