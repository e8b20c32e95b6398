//! Decodes real optimised C, C++ and Rust in full, for each LLVM release. Bitcode and text must agree, and
//! have as many of each opcode as llvm-dis's output, which is scanned without our reader.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use inlinewhy_ir::code::{Code, Operation};
use inlinewhy_ir::{CallKind, Module};

use super::{CLANG_23, agree, convert};
use crate::sandbox::Sandbox;
use crate::{samples, toolchain};

/// How often each opcode occurs.
type Counts = BTreeMap<String, u64>;

#[derive(Debug, Clone, Copy)]
enum Language {
    C,
    Cpp,
    Rust,
}

pub fn check(scratch: &Sandbox) -> Result<()> {
    super::all(toolchain::VERSIONS.map(|llvm| {
        let mut instructions: u64 = 0;
        for language in [Language::C, Language::Cpp, Language::Rust] {
            instructions += check_module(scratch, llvm, &optimised(language, llvm)?)?;
        }
        println!("LLVM {llvm}: bitcode, text and llvm-dis agree on {instructions} instructions");
        Ok(())
    }))
}

/// Gives the number of instructions.
fn check_module(scratch: &Sandbox, llvm: u32, bitcode: &Path) -> Result<u64> {
    let text: PathBuf = convert(scratch, llvm, bitcode, "optimised.ll")?;
    agree(bitcode, &text)?;
    let (ours, theirs): (Counts, Counts) =
        (decoded(&samples::module(bitcode)?)?, printed(&scratch.read_file(text)?));
    ensure!(
        ours == theirs && !ours.is_empty(),
        "{}: we count\n{ours:?}\nand llvm-dis\n{theirs:?}",
        bitcode.display()
    );
    Ok(ours.values().sum())
}

/// What `-O2` of this release makes of the output of the newest front end that it can read.
fn optimised(language: Language, llvm: u32) -> Result<PathBuf> {
    let input: PathBuf = unoptimised(language, llvm)?;
    let optimiser: String = if llvm == 23 { format!("{CLANG_23} -c") } else { format!("opt-{llvm}") };
    let script: String = format!(r#"{optimiser} -O2 - -o "$SAMPLE" < '{}'"#, input.display());
    samples::scripted(&format!("code-{language:?}-{llvm}.bc"), &script)
}

fn unoptimised(language: Language, llvm: u32) -> Result<PathBuf> {
    let available: &[u32] =
        if matches!(language, Language::Rust) { &[15, 22] } else { &[15, 16, 19, 22, 23] };
    let front_end: u32 = available.iter().copied().rfind(|&release| release <= llvm).unwrap_or(llvm);
    samples::cached(&format!("code-{language:?}-{front_end}-front-end.bc"), |scratch, made| {
        let clang: String = format!("clang-{front_end} -O2 -g {}", samples::BEFORE_INLINING.join(" "));
        let (compiler, source): (String, PathBuf) = match language {
            // Lua's interpreter has computed jumps, floating point and large switches.
            Language::C => {
                (clang, samples::fetch_crate(scratch, "lua-src", "547.1.0")?.join("lua-5.4.7/lvm.c"))
            }
            Language::Cpp => (clang + " -std=c++17", toolchain::root().join("xtask/data/templates.cpp")),
            Language::Rust => {
                let rustc: &str = if front_end == 15 { "rustc-1.68" } else { "rustc" };
                let flags: &str = "--edition=2021 --crate-type=lib --cfg='feature=\"std\"' --cap-lints=allow \
                                   -O -g -Cno-prepopulate-passes -Ccodegen-units=1 --emit=llvm-bc";
                (
                    format!("{rustc} {flags}"),
                    samples::fetch_crate(scratch, "roxmltree", "0.20.0")?.join("src/lib.rs"),
                )
            }
        };
        scratch.script(&format!("{compiler} '{}' -o '{}'", source.display(), made.display())).map(drop)
    })
}

fn decoded(module: &Module) -> Result<Counts> {
    let mut counts: Counts = Counts::new();
    for (id, ..) in module.functions().filter(|(_, _, function)| function.body.is_some()) {
        let code: Code = module.code(id)?;
        for (_, instruction) in code.instructions() {
            let opcode: &str = match instruction.operation {
                Operation::Call(call) if code.call(call).kind == CallKind::Invoke => "invoke",
                Operation::Call(call) if code.call(call).kind == CallKind::CallBranch => "callbr",
                operation => operation.keyword(),
            };
            *counts.entry(opcode.to_owned()).or_default() += 1;
        }
    }
    Ok(counts)
}

/// LLVM indents an instruction by two spaces, and its further lines and debug records by more.
fn printed(text: &str) -> Counts {
    let lines = text.lines().filter_map(|line| line.strip_prefix("  "));
    let mut counts: Counts = Counts::new();
    for line in lines.filter(|line| !line.starts_with([' ', ']']) && !line.contains("call void @llvm.dbg.")) {
        let rest: &str =
            line.split_once(" = ").filter(|_| line.starts_with('%')).map_or(line, |(_, rest)| rest);
        let opcode: &str = match rest.split([' ', ',']).next().unwrap_or_default() {
            "tail" | "musttail" | "notail" => "call",
            opcode => opcode,
        };
        *counts.entry(opcode.to_owned()).or_default() += 1;
    }
    counts
}
