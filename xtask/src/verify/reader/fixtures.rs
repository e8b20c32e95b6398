//! Checks that small modules read the same as bitcode and as text, for each LLVM release.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{agree, agree_on, convert};
use crate::sandbox::Sandbox;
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
const COMMITTED: [&str; 10] = [
    "code-15",
    "code-23",
    "program-15",
    "program-19",
    "program-23",
    "windows-22",
    "instructions-15",
    "instructions-22",
    "attributes-21",
    "attributes-23",
];

pub fn check(scratch: &Sandbox, bless: bool) -> Result<()> {
    let folder: &Path = &toolchain::root().join("crates/ir/tests/data");
    let mut made: Vec<(String, u32)> = Vec::new();
    scratch.copy_in(folder.join("program.cpp"))?;
    for (name, llvm, flags) in PROGRAMS {
        // Without -fno-ident, some builds of clang name where they were built.
        scratch.script(&format!(
            "clang-{llvm} -g -fdebug-compilation-dir=/src -fno-ident -emit-llvm -c program.cpp \
             --target=x86_64-linux-gnu {flags} -o {name}-{llvm}.bc"
        ))?;
        made.push((format!("{name}-{llvm}"), llvm));
    }
    for llvm in toolchain::VERSIONS {
        for name in ["instructions", "attributes", "code"]
            .into_iter()
            .filter(|&name| (name, llvm) != ("attributes", 15))
        {
            let source: String = scratch.read_file(folder.join(format!("{name}.ll")))?;
            let too_new = |line: &str| {
                line.rsplit_once("; ").is_some_and(|(_, since)| since.parse().unwrap_or(0) > llvm)
            };
            let lines: Vec<&str> = source.lines().filter(|line| !too_new(line)).collect();
            scratch.write("source.ll", &lines.join("\n"))?;
            convert(scratch, llvm, Path::new("source.ll"), &format!("{name}-{llvm}.bc"))?;
            made.push((format!("{name}-{llvm}"), llvm));
        }
    }
    // The seeded random modules of the verdict tests.
    for target in ["aarch64", "amdgpu", "arm", "powerpc", "riscv", "wasm", "x86"] {
        let name: String = format!("{target}-18");
        let source: PathBuf = toolchain::root().join(format!("crates/core/tests/verdicts/random/{name}.ll"));
        convert(scratch, 18, &source, &format!("{name}.bc"))?;
        made.push((name, 18));
    }
    let mut results: Vec<Result<()>> = Vec::new();
    for (name, llvm) in &made {
        let bitcode: PathBuf = scratch.path(format!("{name}.bc"));
        let text: PathBuf = convert(scratch, *llvm, &bitcode, &format!("{name}.ll"))?;
        if bless && COMMITTED.contains(&name.as_str()) {
            scratch.copy_file_to_dir(&bitcode, folder)?;
            scratch.copy_file_to_dir(&text, folder)?;
        }
        results.push(agree(&bitcode, &text));
    }
    // Not LLVM 23, whose clang gives the module a target.
    for llvm in 15..=22 {
        let source: PathBuf = folder.join("spellings.ll");
        let bitcode: PathBuf = convert(scratch, llvm, &source, &format!("spellings-{llvm}.bc"))?;
        if bless && llvm == 22 {
            scratch.copy_file_to_dir(&bitcode, folder)?;
        }
        // Until LLVM 17, the assembler adds `inbounds` to a constant address where it can.
        results.push(match llvm {
            ..17 => agree_on(&bitcode, &source, |module| module.dump().to_string()),
            _ => agree(&bitcode, &source),
        });
    }
    super::all(results)?;
    println!("{} small modules: bitcode and text agree", made.len());
    Ok(())
}
