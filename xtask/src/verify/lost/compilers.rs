//! Between two compilers, `diff` lists every callee whose inlining changed in the object code.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use serde_json::Value;

use super::projects::copy_lua;
use crate::samples;
use crate::sandbox::Sandbox;

/// Each prints a line `FILE CALLER CALLEE` for a call in the object `$file`: one that stays, or one that was inlined.
const STAYING: &str = r#"llvm-objdump-22 -r $file | sed -E 's/\.text\.(unlikely\.)?/@/; s/-0x4$//' | tr -d '[]:' |
    awk -v file=$file '/^RELOCATION/ { caller = $4 } $2 == "R_X86_64_PLT32" { print file, caller, $3 }' | tr -d @"#;
const INLINED: &str = r#"llvm-dwarfdump-22 $file | awk -F '"' -v file=$file '
    /DW_TAG_/ { tag = $0 }
    /DW_AT_name|DW_AT_abstract_origin/ && tag ~ /_subprogram/ { caller = $2 }
    /DW_AT_abstract_origin/ && tag ~ /_inlined_subroutine/ { print file, caller, $2 }'"#;

pub fn lua(folder: &Sandbox) -> Result<()> {
    copy_lua(folder)?;
    check(folder, "lua/*.c")
}

/// It has far more changes than Lua, and takes minutes.
pub fn sqlite(folder: &Sandbox) -> Result<()> {
    folder.copy_in(samples::sqlite_source()?)?;
    check(folder, "sqlite3.c")
}

fn check(folder: &Sandbox, sources: &str) -> Result<()> {
    folder.script(&format!(
        "mkdir -p {{.,objects}}/{{19,22}}
         for release in 19 22; do
           build=\"clang-$release -O2 -gline-tables-only -ffunction-sections -c $PWD/{sources}\"
           (cd $release; $build -emit-llvm) & (cd objects/$release; $build)
           wait $!
         done"
    ))?;
    let (staying, inlined) = (change(folder, STAYING)?, change(folder, INLINED)?);
    // A call that was only merged with another, or deleted, is not inlined any more or less often.
    let changed = staying.iter().filter(|(call, more)| *more * inlined.get(*call).unwrap_or(&0) < 0);
    let changed: BTreeSet<&str> = changed.filter_map(|(call, _)| call.rsplit(' ').next()).collect();
    let (inlining, others): (Vec<Value>, Vec<Value>) =
        folder.findings("diff 19 22")?.into_iter().partition(|it| it["evidence"]["change"] == "inlining");
    let listed: BTreeSet<&str> = inlining.iter().filter_map(|it| it["callee"]["symbol"].as_str()).collect();
    ensure!(!changed.is_empty() && changed == listed, "{changed:?} changed, and {listed:?} are listed");
    ensure!(others.iter().all(|it| it["severity"] == "note"), "{others:#?}");
    let blames_source = |it: &Value| !it["evidence"]["added_lines"].is_null();
    ensure!(!inlining.iter().any(blames_source), "new code is blamed: {inlining:#?}");
    println!("The callees that changed in the object code are those listed: {}", changed.len());
    Ok(())
}

/// How many more times the newer compiler's objects give each line.
fn change(folder: &Sandbox, listing: &str) -> Result<BTreeMap<String, i64>> {
    let mut counts: BTreeMap<String, i64> = BTreeMap::new();
    for (release, sign) in [(19, -1), (22, 1)] {
        for line in
            folder.script(&format!("cd objects/{release}; for file in *.o; do {listing}; done"))?.lines()
        {
            *counts.entry(line.to_owned()).or_default() += sign;
        }
    }
    Ok(counts)
}
