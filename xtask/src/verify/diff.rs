//! Checks `inlinewhy diff` against what real compilers write.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::{samples, toolchain};

/// Corpus modules from clang 22 or for any LLVM, which LLVM 22 prints and reads back.
const ROUND_TRIPS: [&str; 4] = [
    "delta-features/full.bc",
    "dropped-call-attribute/before.ll",
    "sycl-missing-definition/kernel.bc",
    "sycl-missing-definition/virtual.ll",
];

struct Check {
    inlinewhy: PathBuf,
    scratch: tempfile::TempDir,
}

pub fn run() -> Result<()> {
    let check: Check = Check { inlinewhy: toolchain::inlinewhy()?, scratch: tempfile::tempdir()? };
    let corpus: PathBuf = toolchain::root().join("corpus");
    let sqlite: PathBuf = samples::sqlite_bitcode()?;
    check.blame(&corpus.join("dropped-call-attribute/before.ll"))?;
    for module in ROUND_TRIPS.map(|name| corpus.join(name)).iter().chain([&sqlite]) {
        check.round_trip(module)?;
    }
    check.passes(&sqlite)
}

impl Check {
    fn tool(&self, program: &str) -> Result<Command> {
        let mut command: Command = toolchain::command(program)?;
        command.current_dir(&self.scratch);
        Ok(command)
    }

    fn diff(&self, inputs: &[&Path], flags: &[&str]) -> Result<Vec<Value>> {
        let mut command: Command = Command::new(&self.inlinewhy);
        command.args(["diff", "--format=json", "--fail-on=never", "--isolated"]).args(flags).args(inputs);
        let mut report: Value =
            serde_json::from_str(&toolchain::stdout(command.current_dir(&self.scratch))?)?;
        Ok(serde_json::from_value(report["findings"].take())?)
    }

    /// Each form of dump, and the linker's saved stages, name the culprit.
    fn blame(&self, input: &Path) -> Result<()> {
        for flag in ["-print-changed", "-print-after-all", "-print-before-all"] {
            let mut opt: Command = self.tool("opt-22")?;
            opt.args(["-O2", flag, "-print-module-scope", "-disable-output"]).arg(input);
            fs::write(self.scratch.path().join("dump"), toolchain::run(&mut opt)?.stderr)?;
            let found: Vec<Value> = self.diff(&[Path::new("dump")], &[])?;
            let blames = |finding: &Value| finding["evidence"]["pass"].to_string().contains("instcombine");
            ensure!(found.len() == 1 && blames(&found[0]), "{flag} does not blame instcombine: {found:?}");
        }
        fs::create_dir(self.scratch.path().join("lto"))?;
        toolchain::run(self.tool("opt-22")?.arg(input).args(["-o", "lto/input.o"]))?;
        let link: &str = "-shared --save-temps=preopt --save-temps=opt --save-temps=precodegen --lto-emit-llvm lto/input.o -o lto/out";
        toolchain::run(self.tool("ld.lld-22")?.args(link.split(' ')))?;
        let found: Vec<Value> = self.diff(&[Path::new("lto")], &[])?;
        ensure!(
            found.len() == 1 && found[0]["evidence"]["stage"] == "opt",
            "the stage is not opt: {found:?}"
        );
        Ok(())
    }

    fn round_trip(&self, module: &Path) -> Result<()> {
        let mut printer: Command = self.tool("opt-22")?;
        toolchain::run(printer.args(["-S", "-o", "trip.ll"]).arg(module))?;
        toolchain::run(self.tool("llvm-as-22")?.args(["trip.ll", "-o", "trip.bc"]))?;
        for copy in [module, Path::new("trip.ll"), Path::new("trip.bc")] {
            let found: Vec<Value> = self.diff(&[module, copy], &["--all"])?;
            ensure!(found.is_empty(), "{} differs from {}: {found:?}", module.display(), copy.display());
        }
        Ok(())
    }

    /// These passes lose nothing on SQLite, and a loss that is planted after them is found.
    fn passes(&self, sqlite: &Path) -> Result<()> {
        let passes: &str =
            "-passes=sroa,instcombine<no-verify-fixpoint>,simplifycfg<hoist-common-insts;sink-common-insts>";
        let text: String = toolchain::stdout(self.tool("opt-22")?.args([passes, "-S"]).arg(sqlite))?;
        let planted: String =
            text.replacen("@llvm.memcpy.p0.p0.i64(ptr align 8 %", "@llvm.memcpy.p0.p0.i64(ptr %", 1);
        for (text, expected) in [(&text, 0), (&planted, 1)] {
            fs::write(self.scratch.path().join("after.ll"), text)?;
            let mut found: Vec<Value> = self.diff(&[sqlite, Path::new("after.ll")], &[])?;
            found.retain(|finding| finding["rule"] == "dropped-call-attribute");
            ensure!(found.len() == expected, "expected {expected} losses in SQLite: {found:?}");
        }
        Ok(())
    }
}
