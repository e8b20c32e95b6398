//! Each container, made by a real tool, gives the findings of the bare module.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::sandbox::{Sandbox, findings};
use crate::verify::reader::containers::{self, COMPILED, JOINED};

const LIBRARY: &str = "#![no_std]\n#[inline(never)] pub fn callee(x: &mut u32) { *x *= 3 }\n\
                       pub fn caller(x: &mut u32) { callee(x); *x += 1 }\n";

pub fn check(folder: &Sandbox) -> Result<()> {
    containers::make(folder)?;
    folder.script("clang-22 -O1 -c -emit-llvm a.c -o host.bc")?;
    for (file, ..) in COMPILED {
        same(folder, file, &format!("{file}.bc"))?;
    }
    for (file, _, parts) in JOINED {
        same(folder, file, &(parts.join(".bc ") + ".bc"))?;
    }
    // The padding makes files that are read in parts.
    folder.write("lib.rs", LIBRARY)?;
    folder.script(
        "rustc --crate-type=lib -O --emit=link=lib.rlib,llvm-bc=lib.bc lib.rs
         llvm-ar-22 rc --thin thin.a lto.o
         head -c 9000000 /dev/zero >padding
         llvm-ar-22 rc large.a padding elf.o
         llvm-objcopy-22 --add-section=.padding=padding elf.o large.o",
    )?;
    for (file, bare) in
        [("lib.rlib", "lib.bc"), ("thin.a", "lto.o.bc"), ("large.a", "elf.o.bc"), ("large.o", "elf.o.bc")]
    {
        same(folder, file, bare)?;
    }
    let summary: Value = folder.report("scan elf.o large.a large.o linked.o")?["summary"].take();
    ensure!(summary["modules"] == 1 && summary["duplicate_modules"] == 4, "copies were checked: {summary}");
    Ok(())
}

/// A container may hold the host's module beside the device's.
fn same(folder: &Sandbox, file: &str, bare: &str) -> Result<()> {
    let outline = |name: &str| -> Result<BTreeSet<String>> {
        let report: Value = folder.report(&format!("scan --all {name}"))?;
        let keys = |it: &Value| {
            ["rule", "severity", "title", "fingerprint"].map(|key| it[key].to_string()).join(" ")
        };
        // Only calls: a note on a module names its GPU, and a bundle may be for several.
        Ok(findings(&report).iter().filter(|it| !it["caller"].is_null()).map(keys).collect())
    };
    let (found, expected): (BTreeSet<String>, BTreeSet<String>) = (outline(file)?, outline(bare)?);
    let with_host: BTreeSet<String> = &expected | &outline("host.bc")?;
    let is_same: bool = found == expected || file.starts_with("openmp") && found == with_host;
    let is_call = |line: &String| line.contains("noinline-callee");
    ensure!(expected.iter().any(is_call) && is_same, "{file} gives {found:?}, not {expected:?}");
    Ok(())
}
