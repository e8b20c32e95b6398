//! In a real project, a planted loss is the only warning, and harmless changes give none.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::{expect_loss, titles, warnings};
use crate::samples;
use crate::sandbox::Sandbox;

/// Copies Lua's sources to the folder `lua`.
pub(super) fn copy_lua(folder: &Sandbox) -> Result<()> {
    let sources: PathBuf = samples::crate_folder("lua-src", "547.1.0")?.join("lua-5.4.7");
    folder.script(&format!("cp -r '{}' lua", sources.display())).map(drop)
}

pub fn lua(folder: &Sandbox) -> Result<()> {
    copy_lua(folder)?;
    folder.script(
        "mkdir first; cd first; ls ../lua/*.c | xargs -P $(nproc) -n 4 clang-22 -O2 -gline-tables-only -flto=thin -c",
    )?;
    let rebuild: &str =
        "cp -r first $BUILD; cd $BUILD; clang-22 -O2 -gline-tables-only -flto=thin -c ../lua/lapi.c";
    let added: &str = "int lua_sumof (lua_State *L, int n) { int t = 0; while (n--) t += lua_rawlen(L, n) + \
                       luaV_equalobj(L, index2value(L, n), index2value(L, 1)); return t; }";
    let planted: &str = r#"if (idx == 77777) { luaE_warning(L, "a", 1); luaE_warning(L, "b", 1); luaE_warning(L, "c", 1); luaE_warning(L, "d", 0); }"#;
    follow(folder, rebuild, "lua/lapi.c", added, ("static TValue .index2value", planted), "index2value")
}

pub fn roxmltree(folder: &Sandbox) -> Result<()> {
    let sources: PathBuf = samples::crate_folder("roxmltree", "0.20.0")?;
    folder.script(&format!("cp -r '{}' crate; echo '[workspace]' >> crate/Cargo.toml", sources.display()))?;
    // Another folder gives the crate other hashes.
    let rebuild: &str = "cp -r crate crate-$BUILD; cd crate-$BUILD
                         RUSTFLAGS=--cap-lints=allow inlinewhy cargo --keep ../$BUILD > /dev/null 2> log || { cat log >&2; false; }";
    folder.script(&format!("BUILD=first; {rebuild}"))?;
    let added: &str = "pub fn nodes_in(all: &[&str]) -> usize { all.iter().flat_map(|it| Document::parse(it)).map(|it| it.descendants().count()).sum() }";
    folder.script(&format!("echo '{added}' >> crate/src/lib.rs"))?;
    let planted: &str = r#"if self.pos > 1 << 40 { for n in [self.pos, self.end] { core::hint::black_box(alloc::format!("{n} {}", n + 1)); core::hint::black_box(alloc::format!("{n:x} {}", n + 2)); } }"#;
    follow(folder, rebuild, "crate/src/tokenizer.rs", "", ("pub fn curr_byte(", planted), "curr_byte")
}

/// `rebuild` makes the folder `$BUILD`, to be compared with `first`. The planted line goes after the one that matches.
fn follow(
    folder: &Sandbox,
    rebuild: &str,
    file: &str,
    added: &str,
    (after, planted): (&str, &str),
    callee: &str,
) -> Result<()> {
    folder.write(file, &format!("\n\n{}\n{added}\n", folder.read_file(file)?))?;
    folder.script(&format!("BUILD=harmless; {rebuild}"))?;
    let found: Vec<Value> = warnings(folder, "first", "harmless")?;
    ensure!(found.is_empty(), "moved lines and a new function gave {:?}", titles(&found));
    folder.script(&format!("sed -i '/{after}/a {planted}' {file}; BUILD=planted; {rebuild}"))?;
    let found: Vec<Value> = warnings(folder, "first", "planted")?;
    println!("{}", titles(&found).join("\n"));
    expect_loss(&found, callee, "growth")
}
