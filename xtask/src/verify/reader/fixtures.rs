//! Checks that small modules read the same as bitcode and as text, for each LLVM release.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::{agree, assemble, disassemble};
use crate::toolchain;

/// A name, a release of clang, and its flags.
const PROGRAMS: [(&str, u32, &str); 8] = [
    ("program", 15, "-O0 -Xclang -no-opaque-pointers"),
    ("program", 16, "-O2"),
    ("program", 19, "-O1"),
    ("program", 22, "-O2"),
    ("program", 23, "-O2"),
    ("windows", 22, "-O1 --target=x86_64-pc-windows-msvc"),
    ("sve", 22, "-O2 --target=aarch64-linux-gnu -march=armv9-a"),
    ("wasm", 22, "-O1 --target=wasm32 -fwasm-exceptions"),
];

/// The ones that `cargo test` reads.
const COMMITTED: [&str; 8] = [
    "program-15",
    "program-19",
    "program-23",
    "windows-22",
    "instructions-15",
    "instructions-22",
    "attributes-21",
    "attributes-23",
];

pub fn folder() -> PathBuf {
    toolchain::root().join("crates/ir/tests/data")
}

pub fn check(scratch: &Path, bless: bool) -> Result<()> {
    let mut made: Vec<(String, u32)> = Vec::new();
    for (name, llvm, flags) in PROGRAMS {
        let mut clang: Command = toolchain::command(&format!("clang-{llvm}"))?;
        clang.current_dir(folder()).args([
            "-g",
            "-fdebug-compilation-dir=/src",
            "-emit-llvm",
            "-c",
            "program.cpp",
        ]);
        clang.arg("--target=x86_64-linux-gnu").args(flags.split(' '));
        // Some builds of clang name where they were built.
        clang.args(["-fno-ident", "-o"]).arg(scratch.join(format!("{name}-{llvm}.bc")));
        toolchain::run(&mut clang)?;
        made.push((format!("{name}-{llvm}"), llvm));
    }
    for llvm in toolchain::VERSIONS {
        for name in
            ["instructions", "attributes"].into_iter().filter(|&name| (name, llvm) != ("attributes", 15))
        {
            let source: String = fs::read_to_string(folder().join(format!("{name}.ll")))?;
            let too_new = |line: &str| {
                line.rsplit_once("; ").is_some_and(|(_, since)| since.parse().unwrap_or(0) > llvm)
            };
            let lines: Vec<&str> = source.lines().filter(|line| !too_new(line)).collect();
            fs::write(scratch.join("source.ll"), lines.join("\n"))?;
            assemble(llvm, &scratch.join("source.ll"), &scratch.join(format!("{name}-{llvm}.bc")))?;
            made.push((format!("{name}-{llvm}"), llvm));
        }
    }
    // The seeded random modules of the verdict tests.
    for target in ["aarch64", "amdgpu", "arm", "powerpc", "riscv", "wasm", "x86"] {
        let name: String = format!("{target}-18");
        let source: PathBuf = toolchain::root().join(format!("crates/core/tests/verdicts/random/{name}.ll"));
        assemble(18, &source, &scratch.join(format!("{name}.bc")))?;
        made.push((name, 18));
    }
    let mut results: Vec<Result<()>> = Vec::new();
    for (name, llvm) in &made {
        let (bitcode, text): (PathBuf, PathBuf) =
            (scratch.join(format!("{name}.bc")), scratch.join(format!("{name}.ll")));
        disassemble(*llvm, &bitcode, &text)?;
        if bless && COMMITTED.contains(&name.as_str()) {
            fs::copy(&bitcode, folder().join(format!("{name}.bc")))?;
            fs::copy(&text, folder().join(format!("{name}.ll")))?;
        }
        results.push(agree(&bitcode, &text));
    }
    super::all(results)?;
    println!("{} small modules: bitcode and text agree", made.len());
    Ok(())
}
