//! Between two compilers, `diff` lists every callee whose inlining changed in the object code.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use serde_json::Value;

use super::projects::copy_lua;
use crate::sandbox::Sandbox;

/// Each prints a line `FILE CALLER CALLEE` for a call in the object `$file`: one that stays, or one that was inlined.
const STAYING: &str = r#"llvm-objdump-22 -r $file | sed -E 's/\.text\.(unlikely\.)?/@/; s/-0x4$//' | tr -d '[]:' |
    awk -v file=$file '/^RELOCATION/ { caller = $4 } $2 == "R_X86_64_PLT32" { print file, caller, $3 }' | tr -d @"#;
const INLINED: &str = r#"llvm-dwarfdump-22 $file | awk -F '"' -v file=$file '
    /DW_TAG_/ { tag = $0 }
    /DW_AT_name|DW_AT_abstract_origin/ && tag ~ /_subprogram/ { caller = $2 }
    /DW_AT_abstract_origin/ && tag ~ /_inlined_subroutine/ { print file, caller, $2 }'"#;

/// At `-O2` the two releases differ in a single call of Lua.
const LEVELS: [&str; 2] = ["-O2", "-Os"];

pub fn check(folder: &Sandbox) -> Result<()> {
    copy_lua(folder)?;
    for level in LEVELS {
        folder.script(&format!(
            "rm -rf 19 22 objects; mkdir -p 19 22 objects/{{19,22}}
             for release in 19 22; do
               build=\"clang-$release {level} -gline-tables-only -ffunction-sections -c $PWD/lua/*.c\"
               (cd $release; $build -emit-llvm) & (cd objects/$release; $build)
               wait $!
             done"
        ))?;
        let (staying, inlined) = (change(folder, STAYING)?, change(folder, INLINED)?);
        // A call that was only merged with another, or deleted, is not inlined any more or less often.
        let changed = staying.iter().filter(|(call, more)| *more * inlined.get(*call).unwrap_or(&0) < 0);
        let changed: BTreeSet<&str> = changed.filter_map(|(call, _)| call.rsplit(' ').next()).collect();
        let findings: Vec<Value> = folder.findings("diff 19 22")?;
        let listed = findings.iter().filter(|it| it["evidence"]["change"] == "inlining");
        let listed: BTreeSet<&str> = listed.filter_map(|it| it["callee"]["symbol"].as_str()).collect();
        println!(
            "{level}: {} callees changed in the object code, and {} are listed",
            changed.len(),
            listed.len()
        );
        ensure!(
            !changed.is_empty() && changed.is_subset(&listed),
            "{changed:?} changed, and {listed:?} are listed"
        );
        let is_noise = |it: &&Value| it["severity"] != "note" && it["rule"] != "lost-inline";
        ensure!(!findings.iter().any(|it| is_noise(&it)), "{:#?}", findings.iter().find(is_noise));
    }
    Ok(())
}

/// How many more times the newer compiler's objects give each line.
fn change(folder: &Sandbox, listing: &str) -> Result<BTreeMap<String, i64>> {
    let mut counts: BTreeMap<String, i64> = BTreeMap::new();
    for (release, sign) in [(19, -1), (22, 1)] {
        for line in folder.script(&format!("cd objects/{release}; for file in *.o; do {listing}; done"))?.lines() {
            *counts.entry(line.to_owned()).or_default() += sign;
        }
    }
    Ok(counts)
}
