//! The OpenMP headline case, linked with Debian's real device runtime in place of the corpus's own.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::sandbox::{Sandbox, fixes};
use crate::{samples, toolchain};

/// The kernels and the real runtime, linked and not yet optimised.
pub fn before() -> Result<PathBuf> {
    samples::openmp_libraries()?;
    samples::scripted(
        "openmp-before.bc",
        r#"cp "$ROOT/corpus/openmp-teams-reduce/reductions.cpp" .
           # LLVM 19 optimises this one unrelated function into IR that its own verifier rejects.
           llvm-extract-19 --delete --func=omp_get_place_proc_ids ../libomp-19/*gfx90a.bc -o runtime.bc
           clang++-19 -fopenmp --offload-arch=gfx90a -nogpulib --offload-device-only -O2 -gline-tables-only \
             -fdebug-compilation-dir=. -Xclang -disable-llvm-passes -emit-llvm -c reductions.cpp -o device.bc
           llvm-link-19 device.bc runtime.bc -o "$SAMPLE""#,
    )
}

/// [`before`], optimised.
pub fn after() -> Result<PathBuf> {
    before()?;
    samples::scripted("openmp-after.bc", r#"opt-19 -O2 ../openmp-before.bc -o "$SAMPLE""#)
}

/// Checks the report's figures and groups, and that its fix removes the calls.
pub fn run() -> Result<()> {
    let samples: Sandbox =
        Sandbox::at(&after()?.with_file_name(""))?.with_programs(&toolchain::debug_build()?)?;
    let findings: Vec<Value> = samples.findings("check openmp-after.bc")?;
    let teams: String = group(&findings, "teams", &["1035", "213", "1100"])?;
    let parallel: String = group(&findings, "parallel", &["949", "1100"])?;
    ensure!(teams != parallel, "the two reduction functions are one group");

    let fixed: String = samples.script("opt-19 -O2 -amdgpu-inline-max-bb=0 -S openmp-before.bc")?;
    let is_left = |line: &str| line.contains(" call ") && line.contains("_reduce_nowait_v2");
    ensure!(!fixed.lines().any(is_left), "-amdgpu-inline-max-bb=0 leaves a call");
    println!("with the real runtime: 1035 + 213 > 1100, a second group at 949, and the fix removes both");
    Ok(())
}

/// The one group of the calls to a reduction function, of which a finding must give `figures`.
fn group(findings: &[Value], kind: &str, figures: &[&str]) -> Result<String> {
    let callee: String = format!("__kmpc_nvptx_{kind}_reduce_nowait_v2.internalized");
    let found: Vec<&Value> = findings.iter().filter(|it| it["callee"]["symbol"] == callee).collect();
    let groups: BTreeSet<String> = found.iter().map(|finding| finding["group"].to_string()).collect();
    ensure!(found.len() == 20 && groups.len() == 1, "{callee}: {} findings in {groups:?}", found.len());
    let messages = || found.iter().filter_map(|finding| finding["message"].as_str());
    ensure!(
        messages().any(|message| figures.iter().all(|figure| message.contains(figure))),
        "no finding gives {figures:?}: {:?}",
        messages().next()
    );
    ensure!(
        fixes(found[0]).any(|fix| fix.contains("-amdgpu-inline-max-bb=0")),
        "{callee}: the fix is missing"
    );
    Ok(found[0]["group"].to_string())
}
