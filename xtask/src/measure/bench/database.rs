//! `check -p` beside a real build of a C project, on as many threads.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};
use xshell::Cmd;

use super::{CHECK, Row, inlinewhy};
use crate::sandbox::Sandbox;
use crate::{samples, toolchain};

const COMPILE: &str = "clang-22 -O2 -c";

pub fn rows(shell: &Sandbox) -> Result<Vec<Row>> {
    let project: PathBuf = samples::cached("lua", |scratch, made| {
        let package: PathBuf = samples::fetch_crate(scratch, "lua-src", "547.1.0")?;
        scratch.script(&format!("cp -r '{}/lua-5.4.7' '{}'", package.display(), made.display())).map(drop)
    })?;
    let mut sources: Vec<PathBuf> = shell.read_dir(&project)?;
    sources.retain(|path| path.extension().is_some_and(|extension| extension == "c"));
    let entry = |path: &PathBuf| {
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        json!({"directory": ".", "file": file, "command": format!("{COMPILE} {file}")})
    };
    shell.write_file(
        project.join("compile_commands.json"),
        Value::from_iter(sources.iter().map(entry)).to_string(),
    )?;

    let cache: PathBuf = project.with_file_name("lua-cache");
    let program: PathBuf = toolchain::target_dir().join("release/inlinewhy");
    let (folder, own_cache) = (project.display(), cache.display());
    let first: Cmd = shell.bash(&format!(
        "rm -rf '{own_cache}'; '{}' {CHECK} --cache-dir '{own_cache}' -p '{folder}'",
        program.display()
    ));
    let again: Cmd = inlinewhy(shell, CHECK).arg("--cache-dir").arg(&cache).arg("-p").arg(&project);
    let row = |which: &str, ours: Cmd, speedup: f64| Row {
        work: format!("`check -p`, {which}, Lua's {} files", sources.len()),
        ours,
        peer_name: "a build with `clang-22 -O2`",
        peer: shell.bash(&format!("cd '{folder}'; ls *.c | xargs -n1 -P$(nproc) {COMPILE}")),
        speedup,
        memory_share: None,
    };
    Ok(vec![row("first", first, 0.77), row("repeated", again, 20.0)])
}
