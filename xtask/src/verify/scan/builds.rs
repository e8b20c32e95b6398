//! Baselines, `--link` and the GNU parallel recipe, on real builds.

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::sandbox::{Sandbox, findings};
use crate::toolchain;

const RUST: &str = "use std::arch::x86_64::*;
pub unsafe fn reverse(block: &mut __m128i, order: &__m128i) { *block = _mm_shuffle_epi8(*block, *order) }
";
const C: &str = r#"__attribute__((target("avx2"))) static float gain(float v) { return v * 1.5f; }
__attribute__((target("avx2"))) void amplify(float *samples, int n) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) samples[i] = gain(samples[i]);
}
"#;
const KERNEL: &str = "#pragma omp begin declare target
__attribute__((noinline)) int step(int x) { return x * 3; }
#pragma omp end declare target
void run(int *data) {
#pragma omp target map(data[:1])
  data[0] = step(data[0]);
}
";
const FAULT: &str = "__attribute__((target(\"fma\"))) float twice(float v) { return v * 2; }
float added(float v) { return twice(v) + 1; }
";

/// The second build is in another folder, with moved lines, other symbol hashes and other kernel names.
pub fn baseline(folder: &Sandbox) -> Result<()> {
    let build = |name: &str, before: &str, after: &str| -> Result<()> {
        folder.write(&format!("{name}/lib.rs"), &format!("{before}{RUST}"))?;
        folder.write(&format!("{name}/a.c"), &format!("{before}{C}{after}"))?;
        folder.write(&format!("{name}/kernel.c"), &format!("{before}{KERNEL}"))?;
        let script: String = format!(
            "cd {name}; mkdir -p out-{name}
             for names in '' -Csymbol-mangling-version=v0; do
               rustc --crate-type=lib -O -g -Cmetadata={name} $names --emit=llvm-bc=out-{name}/lib$names.bc lib.rs
             done
             clang-22 -O2 -g -fopenmp -flto -c a.c -o out-{name}/a.o
             clang-22 -O2 -g -fopenmp -nogpulib -nogpuinc --offload-arch=gfx90a -c kernel.c -o out-{name}/kernel.o"
        );
        folder.script(&script).map(drop)
    };
    build("monday", "", "")?;
    let first: Value = folder.report("scan --all monday")?;
    folder.write("monday.json", &first.to_string())?;
    build("tuesday", "\n\n// Moved.\n", "")?;
    let rebuilt: Value = folder.report("scan --all tuesday --baseline monday.json")?;
    ensure!(
        findings(&rebuilt).is_empty() && rebuilt["summary"]["fixed"] == 0,
        "not clean: {:#}",
        rebuilt["findings"]
    );
    for prefix in ["_ZN3lib7reverse", "_R", "__omp_offloading_", "amplify.omp_outlined"] {
        let symbol = |list: &Value| -> Option<String> {
            let mut callers = list.as_array()?.iter().filter_map(|it| it["caller"]["symbol"].as_str());
            callers.find(|symbol| symbol.starts_with(prefix)).map(str::to_owned)
        };
        let (old, new): (String, String) = symbol(&first["findings"])
            .zip(symbol(&rebuilt["known"]))
            .with_context(|| format!("no {prefix}"))?;
        ensure!(old != new || !prefix.starts_with('_'), "{old} did not change, so nothing was shown");
    }
    build("wednesday", "\n", FAULT)?;
    let worse: Value = folder.report("scan --all wednesday --baseline monday.json")?;
    ensure!(
        matches!(findings(&worse), [only] if only["caller"]["name"] == "added"),
        "{:#}",
        worse["findings"]
    );
    Ok(())
}

/// A mismatch between two files is found only under `--link`, and names both.
pub fn link(folder: &Sandbox) -> Result<()> {
    folder.write("app.c", "float half(float);\nfloat user(float v) { return half(v) + 1; }\n")?;
    folder.write("lib.c", "float half(float v) { return v / 2; }\n")?;
    folder.write(
        "app.rs",
        "extern \"C\" { fn half(v: f32) -> f32; }\n#[no_mangle] pub unsafe fn user(v: f32) -> f32 { half(v) + 1.0 }\n",
    )?;
    folder.script(
        "clang-22 -O2 -flto -c app.c; rustc --crate-type=lib -O -Clinker-plugin-lto app.rs -o app.rlib
         clang-22 -O2 -flto -c lib.c --target=amdgcn-amd-amdhsa -nogpulib -mcpu=gfx90a -fno-builtin -o device.o",
    )?;
    for (caller, flags, rule) in [
        ("app.o", "-march=haswell", "missing-target-feature"),
        ("app.o", "-fno-builtin", "no-builtins"),
        ("app.o", "-fdenormal-fp-math=preserve-sign", "denormal-mode"),
        ("app.rlib", "-march=haswell", "missing-target-feature"),
    ] {
        folder.script(&format!("clang-22 -O2 -flto -c {flags} lib.c; llvm-ar-22 rc lib.a lib.o"))?;
        let inputs: String = format!("scan device.o {caller} lib.a");
        ensure!(folder.findings(&inputs)?.is_empty(), "{flags}: a finding without --link");
        let report: Value = folder.report(&format!("{inputs} --link"))?;
        let [finding] = findings(&report) else { anyhow::bail!("{flags}: {report:#}") };
        let message: &str = finding["message"].as_str().unwrap_or_default();
        let is_named: bool = message.contains(caller) && message.contains("lib.a(lib.o)");
        ensure!(finding["rule"].as_str().is_some_and(|id| id.starts_with(rule)) && is_named, "{finding:#}");
    }
    // Each GPU's code is a program of its own, though all have one triple.
    folder.write(
        "user.hip",
        "#define D __attribute__((device))\nD int f(int);\nD int g(int x) { return f(x) + 1; }\n",
    )?;
    folder.write("lib.hip", "__attribute__((device)) int f(int x) { return x * 3; }\n")?;
    folder.script(
        "clang-22 -O2 -c -nogpuinc -nogpulib -fgpu-rdc --offload-arch=gfx90a,gfx1100 user.hip lib.hip",
    )?;
    let report: Value = folder.report("scan --link user.o lib.o")?;
    ensure!(findings(&report).is_empty() && report["summary"]["calls"] == 2, "GPUs were mixed: {report:#}");
    Ok(())
}

/// Runs the manual's recipe for GNU parallel as it stands.
pub fn recipe(folder: &Sandbox) -> Result<()> {
    let manual: String = folder.read_file(toolchain::root().join("docs/nightly.md"))?;
    let script: &str = (manual.split_once("### GNU parallel"))
        .and_then(|(_, section)| section.split_once("```sh\n")?.1.split("```").next())
        .context("docs/nightly.md has no recipe for GNU parallel")?;
    folder.script(r#"mkdir build; cp -r "$ROOT/corpus" build"#)?;
    folder.write("last-night.json", &folder.report("scan build")?.to_string())?;
    folder.write("a.c", FAULT)?;
    folder.script("clang-22 -O2 -flto -c a.c -o build/a.o; llvm-ar-22 rc build/a.a build/a.o")?;
    folder.write("recipe.sh", script)?;
    ensure!(folder.script("bash -e recipe.sh >&2 || echo $?")? == "1", "the recipe did not exit with 1");
    let merged: Value = serde_json::from_str(&folder.read_file("tonight.json")?)?;
    ensure!(findings(&merged).len() == 1, "{:#}", merged["findings"]);
    ensure!(merged == folder.report("scan build --baseline last-night.json")?, "not the unsharded report");
    Ok(())
}
