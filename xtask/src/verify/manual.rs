//! Runs the commands that the README and the docs show, on the small project in `xtask/manual`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rayon::prelude::*;

use crate::sandbox::Sandbox;
use crate::toolchain;

/// Commands that are not run here, by a part of their text, and where they are covered or why not.
const NOT_RUN: [(&str, &str); 10] = [
    ("cargo test", "`.ci/run` runs it"),
    ("cargo xtask", "`.ci/run` runs it, or it is a measurement"),
    ("cargo install", "`cargo xtask install` does"),
    ("apt-get", "`.ci/toolchains` installs it"),
    ("--loader llvm-ir", "the `loaders` test runs it"),
    ("-fopenmp --offload-arch", "`cargo xtask drivers` runs it with Debian's device runtime"),
    ("hipcc", "it needs ROCm"),
    ("--target aarch64", "it needs that target's standard library"),
    ("fuzz", "it takes ten minutes"),
    ("sbatch", "it needs Slurm"),
];

/// Containers and hardened kernels often forbid it.
const TRY_PERF: &str = "perf record -q --no-buildid-cache -o perf.data true";

/// Findings give status 1, and only a higher one is a failure, also inside a pipeline.
const PRELUDE: &str = r#"set -o pipefail
trap 'status=$?; [ $status -le 1 ] || [ $status = 123 ] || { echo "status $status: $BASH_COMMAND" >&2; exit 2; }' ERR
"#;

pub fn run() -> Result<()> {
    let programs: PathBuf = toolchain::debug_build()?;
    let mut pages: Vec<PathBuf> = Sandbox::at(toolchain::root())?.read_dir("docs")?;
    pages.retain(|page| page.extension().is_some_and(|extension| extension == "md"));
    pages.push(toolchain::root().join("README.md"));
    let has_perf: bool = Sandbox::temporary()?.script(TRY_PERF).is_ok();
    let counts: Vec<usize> = pages
        .par_iter()
        .map(|page| run_page(page, &programs, has_perf).context(page.display().to_string()))
        .collect::<Result<_>>()?;
    println!("{} commands of the manual ran", counts.iter().sum::<usize>());
    Ok(())
}

fn run_page(page: &Path, programs: &Path, has_perf: bool) -> Result<usize> {
    let mut commands: Vec<String> = commands(&fs::read_to_string(page)?);
    commands.retain(|command| {
        let reason: Option<&str> =
            NOT_RUN.iter().find(|(part, _)| command.contains(part)).map(|&(_, reason)| reason);
        let needs_perf: bool = command.split([' ', '.']).any(|word| word == "perf");
        let reason: Option<&str> = reason.or((needs_perf && !has_perf).then_some("perf may not record here"));
        reason.inspect(|reason| println!("not run, since {reason}: {command}")).is_none()
    });
    if commands.is_empty() {
        return Ok(0);
    }
    let scratch: Sandbox =
        Sandbox::temporary()?.with_programs(programs)?.with_programs(Path::new(".home/bin"))?;
    let prepare: &str = r#"set -e
cp -r "$ROOT/xtask/manual/." . && cp -r "$ROOT/corpus" "$ROOT/examples" . && mkdir -p .home/bin
for tool in clang clang++ opt; do ln -s "$(command -v $tool-22)" .home/bin/$tool; done
mkdir -p .home/.local/share/bash-completion/completions
. ./setup.sh"#;
    scratch.bash(prepare).run()?;
    // What `cargo run` builds is the binary at hand, and a hook goes on past the findings that would end it.
    let script: String =
        commands.join("\n").replace("cargo run --release --", "inlinewhy").replace(" || exit 1", "");
    let script: String = format!("{PRELUDE}{script}\nexit 0").replace("~/", "./.home/");
    let printed: String = scratch.bash(&script).env("PERF_CONFIG", scratch.path("perfconfig")).read()?;
    // A page that promises a result has a script that looks for it.
    let outcome: PathBuf =
        scratch.path("outcomes").join(page.with_extension("sh").file_name().unwrap_or_default());
    if outcome.exists() {
        scratch.write("printed.txt", &printed)?;
        scratch.script(&fs::read_to_string(outcome)?)?;
    }
    Ok(commands.len())
}

/// The commands in a page's `sh` blocks, and those that fill a table cell.
fn commands(page: &str) -> Vec<String> {
    let mut commands: Vec<String> = Vec::new();
    let (mut in_block, mut continues): (bool, bool) = (false, false);
    for line in page.lines() {
        if line.starts_with("```") {
            in_block = line == "```sh";
        } else if in_block && !line.is_empty() && !line.starts_with('#') {
            match commands.last_mut().filter(|_| continues) {
                Some(command) => command.push_str(&format!("\n{line}")),
                None => commands.push(line.to_owned()),
            }
            continues = line.ends_with(['|', '\\']);
        } else if let Some(cell) = line.strip_suffix("` |").and_then(|row| row.rsplit("| `").next()) {
            let has_placeholder: bool = cell
                .split(' ')
                .any(|word| word.len() > 2 && word.bytes().all(|byte| byte.is_ascii_uppercase()));
            if (cell.starts_with("inlinewhy ") || cell.starts_with("cargo inlinewhy")) && !has_placeholder {
                commands.push(cell.to_owned());
            }
        }
    }
    commands
}
