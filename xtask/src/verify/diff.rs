//! Checks `inlinewhy diff` against what real compilers write.

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::sandbox::Sandbox;
use crate::{samples, toolchain};

/// Corpus modules from clang 22 or for any LLVM, which LLVM 22 prints and reads back.
const ROUND_TRIPS: [&str; 4] = [
    "delta-features/full.bc",
    "dropped-call-attribute/before.ll",
    "sycl-missing-definition/kernel.bc",
    "sycl-missing-definition/virtual.ll",
];

pub fn run() -> Result<()> {
    let scratch: Sandbox = Sandbox::temporary()?.with_programs(&toolchain::debug_build()?)?;
    scratch.script(r#"ln -s "$ROOT/corpus" ."#)?;
    scratch.copy_in(samples::sqlite_bitcode()?)?;
    blame(&scratch, "corpus/dropped-call-attribute/before.ll")?;
    for module in ROUND_TRIPS {
        round_trip(&scratch, &format!("corpus/{module}"))?;
    }
    round_trip(&scratch, "sqlite.bc")?;
    passes(&scratch)
}

/// Each form of dump, and the linker's saved stages, name the culprit.
fn blame(scratch: &Sandbox, input: &str) -> Result<()> {
    for flag in ["-print-changed", "-print-after-all", "-print-before-all"] {
        scratch.script(&format!("opt-22 -O2 {flag} -print-module-scope -disable-output {input} 2> dump"))?;
        let found: Vec<Value> = scratch.findings("diff dump")?;
        let blames = |finding: &Value| finding["evidence"]["pass"].to_string().contains("instcombine");
        ensure!(found.len() == 1 && blames(&found[0]), "{flag} does not blame instcombine: {found:?}");
    }
    scratch.script(&format!(
        "mkdir lto; opt-22 {input} -o lto/input.o
         ld.lld-22 -shared --save-temps={{preopt,opt,precodegen}} --lto-emit-llvm lto/input.o -o lto/out"
    ))?;
    let found: Vec<Value> = scratch.findings("diff lto")?;
    ensure!(found.len() == 1 && found[0]["evidence"]["stage"] == "opt", "the stage is not opt: {found:?}");
    Ok(())
}

fn round_trip(scratch: &Sandbox, module: &str) -> Result<()> {
    scratch.script(&format!("opt-22 -S {module} -o trip.ll; llvm-as-22 trip.ll -o trip.bc"))?;
    for copy in [module, "trip.ll", "trip.bc"] {
        let found: Vec<Value> = scratch.findings(&format!("diff --all {module} {copy}"))?;
        ensure!(found.is_empty(), "{module} differs from {copy}: {found:?}");
    }
    Ok(())
}

/// These passes lose nothing on SQLite, and a loss that is planted after them is found.
fn passes(scratch: &Sandbox) -> Result<()> {
    let passes: &str =
        "sroa,instcombine<no-verify-fixpoint>,simplifycfg<hoist-common-insts;sink-common-insts>";
    let text: String = scratch.script(&format!("opt-22 -S -passes='{passes}' sqlite.bc"))?;
    let planted: String =
        text.replacen("@llvm.memcpy.p0.p0.i64(ptr align 8 %", "@llvm.memcpy.p0.p0.i64(ptr %", 1);
    for (text, expected) in [(&text, 0), (&planted, 1)] {
        scratch.write("after.ll", text)?;
        let mut found: Vec<Value> = scratch.findings("diff sqlite.bc after.ll")?;
        found.retain(|finding| finding["rule"] == "dropped-call-attribute");
        ensure!(found.len() == expected, "expected {expected} losses in SQLite: {found:?}");
    }
    Ok(())
}
