//! The OpenMP headline case, linked with Debian's real device runtime in place of the corpus's own.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::generate::corpus::{findings, fixes, folder, shell};
use crate::{samples, toolchain};

const BUILD: [&str; 5] = [
    // Unpacked and not installed, since it conflicts with every other version of libomp.
    "apt-get download -qq libomp-19-dev || { apt-get update -qq && apt-get download -qq libomp-19-dev; }",
    "dpkg -x libomp-19-dev*.deb unpacked",
    // LLVM 19 optimises this one unrelated function into IR that its own verifier rejects.
    "llvm-extract-19 --delete --func=omp_get_place_proc_ids \
     \"$(find unpacked -name libomptarget-amdgpu-gfx90a.bc)\" -o runtime.bc",
    "clang++-19 -fopenmp --offload-arch=gfx90a -nogpulib --offload-device-only -O2 -gline-tables-only \
     -fdebug-compilation-dir=. -Xclang -disable-llvm-passes -emit-llvm -c reductions.cpp -o device.bc",
    "llvm-link-19 device.bc runtime.bc -o openmp-before.bc",
];

/// The kernels and the real runtime, linked and not yet optimised.
pub fn before() -> Result<PathBuf> {
    samples::cached("openmp-before.bc", |scratch, _| {
        fs::copy(folder("openmp-teams-reduce").join("reductions.cpp"), scratch.join("reductions.cpp"))?;
        shell(&BUILD.map(str::to_owned), scratch).map(drop)
    })
}

/// [`before`], optimised.
pub fn after() -> Result<PathBuf> {
    let before: PathBuf = before()?;
    samples::cached("openmp-after.bc", |_, made| {
        toolchain::run(toolchain::command("opt-19")?.arg("-O2").arg(before).arg("-o").arg(made)).map(drop)
    })
}

/// Checks the report's figures and groups, and that its fix removes the calls.
pub fn run() -> Result<()> {
    let inlinewhy: PathBuf = toolchain::inlinewhy()?;
    let samples: PathBuf = after()?.with_file_name("");
    let teams: String = group(&inlinewhy, &samples, "teams", &["1035", "213", "1100"])?;
    let parallel: String = group(&inlinewhy, &samples, "parallel", &["949", "1100"])?;
    ensure!(teams != parallel, "the two reduction functions are one group");

    let mut opt: std::process::Command = toolchain::command("opt-19")?;
    let fixed: String = toolchain::stdout(opt.args(["-O2", "-amdgpu-inline-max-bb=0", "-S"]).arg(before()?))?;
    let is_left = |line: &str| line.contains(" call ") && line.contains("_reduce_nowait_v2");
    ensure!(!fixed.lines().any(is_left), "-amdgpu-inline-max-bb=0 leaves a call");
    println!("with the real runtime: 1035 + 213 > 1100, a second group at 949, and the fix removes both");
    Ok(())
}

/// The one group of the calls to a reduction function, of which a finding must give `figures`.
fn group(inlinewhy: &Path, samples: &Path, kind: &str, figures: &[&str]) -> Result<String> {
    let callee: String = format!("__kmpc_nvptx_{kind}_reduce_nowait_v2.internalized");
    let mut found: Vec<Value> = findings(inlinewhy, "check openmp-after.bc", &callee, samples)?;
    found.retain(|finding| finding["callee"]["symbol"] == callee);
    let groups: BTreeSet<String> = found.iter().map(|finding| finding["group"].to_string()).collect();
    ensure!(found.len() == 20 && groups.len() == 1, "{callee}: {} findings in {groups:?}", found.len());
    let messages = || found.iter().filter_map(|finding| finding["message"].as_str());
    ensure!(
        messages().any(|message| figures.iter().all(|figure| message.contains(figure))),
        "no finding gives {figures:?}: {:?}",
        messages().next()
    );
    ensure!(
        fixes(&found[0]).any(|fix| fix.contains("-amdgpu-inline-max-bb=0")),
        "{callee}: the fix is missing"
    );
    Ok(found[0]["group"].to_string())
}
