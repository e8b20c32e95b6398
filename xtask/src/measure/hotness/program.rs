//! Builds, profiles and fixes a scratch copy of one real program.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;

use crate::sandbox::{self, Sandbox};
use crate::{samples, toolchain};

/// Valgrind before 3.20 misreads clang's DWARF 5.
const CONFIGURE: &str = "FLAGS='-O2 -DNDEBUG -gdwarf-4 -gline-tables-only -w'
CC=clang-22 CXX=clang++-22 CFLAGS=$FLAGS CXXFLAGS=$FLAGS cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON";

#[derive(Deserialize)]
struct List {
    program: Vec<Program>,
}

/// An entry of `xtask/data/hotness/programs.toml`, which describes the fields.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Program {
    pub name: String,
    pub language: String,
    #[serde(rename = "crate")]
    package: String,
    #[serde(default)]
    folder: String,
    #[serde(default)]
    pub least: f64,
    pub sampled_rounds: Option<u32>,
}

pub fn all() -> Result<Vec<Program>> {
    let text: String = fs::read_to_string(toolchain::root().join("xtask/data/hotness/programs.toml"))?;
    Ok(toml::from_str::<List>(&text)?.program)
}

/// What one build of a program does.
pub struct Run {
    pub instructions: u64,
    /// The bytes of `.text`.
    pub code: u64,
    pub output: String,
}

/// A copy of a program, ready to build.
pub struct Scratch<'a> {
    program: &'a Program,
    folder: Sandbox,
}

impl<'a> Scratch<'a> {
    pub fn new(program: &'a Program, folder: Sandbox) -> Result<Self> {
        let (name, version): (&str, &str) =
            program.package.split_once('@').context("a crate lacks its version")?;
        let library: PathBuf = samples::crate_folder(name, version)?.join(&program.folder);
        ensure!(folder.read_dir(".")?.is_empty(), "{} is not empty", folder.current_dir().display());
        let own: &str = &program.name;
        folder.script(&format!(
            "cp -r '{}' library\ncp -r \"$ROOT/xtask/data/hotness/{own}/.\" .",
            library.display()
        ))?;
        let copy: Scratch<'a> = Scratch { program, folder };
        if !copy.is_cargo() {
            copy.folder.script(CONFIGURE)?;
        }
        Ok(copy)
    }

    pub fn path(&self) -> &Path {
        self.folder.current_dir()
    }

    fn is_cargo(&self) -> bool {
        self.program.language == "Rust"
    }

    fn binary(&self) -> &'static str {
        if self.is_cargo() { "target/release/workload" } else { "build/workload" }
    }

    /// The arguments of `inlinewhy` that check the whole program.
    fn check(&self) -> &'static str {
        if self.is_cargo() { "cargo --workspace" } else { "check -p build" }
    }

    /// Builds the sources as they are now, and has callgrind write `profile`.
    pub fn count(&self, profile: &str) -> Result<Run> {
        let (folder, binary): (&Sandbox, &str) = (&self.folder, self.binary());
        folder.script(if self.is_cargo() {
            "cargo build -q --release"
        } else {
            "cmake --build build -j $(nproc)"
        })?;
        let output: String = folder
            .script(&format!("valgrind -q --tool=callgrind --callgrind-out-file={profile} {binary}"))?;
        ensure!(!output.is_empty(), "the workload printed nothing");
        Ok(Run {
            instructions: folder.script(&format!("sed -n 's/^totals: //p' {profile}"))?.parse()?,
            code: folder
                .script(&format!("size -A {binary} | awk '$1 == \".text\" {{print $2}}'"))?
                .parse()?,
            output,
        })
    }

    /// Has perf write `perf.data`, with no stacks.
    pub fn sample(&self, rounds: u32) -> Result<()> {
        self.folder
            .script(&format!("perf record -q -o perf.data --no-buildid-cache {} {rounds}", self.binary()))
            .map(drop)
    }

    /// The first `count` callees of the report.
    pub fn top(&self, profile: &str, count: usize) -> Result<Vec<String>> {
        let report: Value = self.folder.report(&format!("{} --all --hotness {profile}", self.check()))?;
        let mut callees: Vec<String> = Vec::new();
        for callee in
            sandbox::findings(&report).iter().filter_map(|finding| finding["callee"]["name"].as_str())
        {
            if callees.len() < count && !callees.iter().any(|known| known == callee) {
                callees.push(callee.to_owned());
            }
        }
        Ok(callees)
    }

    /// Runs the one command under test, and gives the number of findings that it fixed.
    pub fn fix(&self, profile: &str) -> Result<usize> {
        let report: Value =
            self.folder.report(&format!("{} --hotness {profile} --fix --unsafe-fixes", self.check()))?;
        self.folder.write("fix.json", &format!("{report:#}"))?;
        Ok(report["fixing"]["applied"].as_array().map_or(0, Vec::len))
    }
}
