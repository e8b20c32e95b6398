//! Real commits, through the real pre-commit.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::{ADD8, Project, install, summing};
use crate::toolchain;

const COMMIT: &str = "git add -A && git commit -qm change";

const SHUFFLE: &str = "pub unsafe fn reverse(block: &mut __m128i, order: &__m128i) {
    *block = _mm_shuffle_epi8(*block, *order);
}
";

const RUST_DISPATCH: &str = r#"#[target_feature(enable = "avx2")]
unsafe fn sum_avx2(words: &[u32]) -> u32 {
    words.iter().fold(0, |sum, word| sum.wrapping_add(*word))
}

pub fn sum(words: &[u32]) -> u32 {
    if is_x86_feature_detected!("avx2") {
        return unsafe { sum_avx2(words) };
    }
    words.iter().fold(0, |sum, word| sum.wrapping_add(*word))
}
"#;

const C_DISPATCH: &str = r#"void sum(int *a, const int *b, int n) {
  if (__builtin_cpu_supports("avx2")) return sum_avx2(a, b, n);
  for (int i = 0; i < n; i++) a[i] += b[i];
}
"#;

/// Makes the project a repository with these hooks of ours, each given as the inside of a YAML map.
fn use_hooks(project: &Project, hooks: &[&str]) -> Result<()> {
    let (source, revision) = install::snapshot()?;
    let hooks: Vec<String> = hooks.iter().map(|hook| format!("{{{hook}}}")).collect();
    let repository: String =
        format!("repo: '{}', rev: '{revision}', hooks: [{}]", source.display(), hooks.join(", "));
    project.write(".pre-commit-config.yaml", &format!("repos: [{{{repository}}}]\n"))?;
    project.write(".gitignore", "/target\n/build\n/out\n")?;
    project.succeed("git init -q && pre-commit install --install-hooks").map(drop)
}

/// The hook must run and pass, and print nothing of its own.
fn commit_passes(project: &Project) -> Result<()> {
    let said: String = project.expect(COMMIT, 0, &["Passed"])?;
    let is_pre_commits =
        |line: &str| line.is_empty() || line.starts_with("inlinewhy (") || line.starts_with("- ");
    ensure!(said.lines().all(is_pre_commits), "the hook is not silent:\n{said}");
    Ok(())
}

/// The attribute that a rejection says to put on the caller.
fn printed_fix(said: &str) -> Result<&str> {
    said.split_once("): put ")
        .and_then(|(_, rest)| Some(rest.split_once(" on")?.0))
        .context("no fix was printed")
}

pub fn rust(programs: &Path) -> Result<()> {
    let project: Project = Project::new(programs)?;
    use_hooks(&project, &["id: inlinewhy-cargo-system"])?;
    project.write("Cargo.toml", "[workspace]\nresolver = '2'\nmembers = ['codec', 'legacy']\n")?;
    for name in ["codec", "legacy"] {
        project.write(
            &format!("{name}/Cargo.toml"),
            &format!("[package]\nname = '{name}'\nedition = '2021'\n"),
        )?;
        project.write(&format!("{name}/src/lib.rs"), RUST_DISPATCH)?;
    }
    project.write("codec/build.rs", "fn main() { println!(\"cargo:rerun-if-changed=build.rs\") }\n")?;
    project.succeed("cargo generate-lockfile")?;
    commit_passes(&project)?;

    project.write("codec/src/lib.rs", "pub fn unused<T>(_: T) {}\n")?;
    project.expect(COMMIT, 0, &["Not checked: 1 function in codec/src/lib.rs (`unused`)"])?;

    let source = |attribute: &str| format!("use std::arch::x86_64::*;\n{attribute}\n{SHUFFLE}");
    project.write("legacy/src/lib.rs", &source(""))?;
    project.succeed(&format!("{COMMIT} --no-verify"))?;
    project.write("codec/src/lib.rs", &source(""))?;
    let said: String =
        project.expect(COMMIT, 1, &["`_mm_shuffle_epi8` stays a call in `reverse`", "codec/src/lib.rs:4"])?;
    // The other package's finding is not this commit's.
    project.write("codec/src/lib.rs", &source(printed_fix(&said)?))?;
    commit_passes(&project)?;

    project.write("legacy/src/lib.rs", &source("// Moved down.\n"))?;
    project.expect(COMMIT, 1, &["legacy/src/lib.rs:5"])?;
    project.expect("cargo inlinewhy --workspace --format json --output known.json", 1, &[])?;
    use_hooks(&project, &["id: inlinewhy-cargo-system, args: [--baseline, known.json]"])?;
    project.write("legacy/src/lib.rs", &source("// Moved again.\n\n"))?;
    commit_passes(&project)
}

pub fn c(programs: &Path) -> Result<()> {
    let project: Project = Project::new(programs)?;
    use_hooks(&project, &["id: inlinewhy-c-system, verbose: true, args: [-p, out]"])?;
    project.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.16)\nproject(sums C)\nadd_library(sums sum.c)\n",
    )?;
    project.write("add8.h", ADD8)?;
    project.write("windows_only.c", "#include <windows.h>\n")?;
    let source = |attribute: &str| format!("#include \"add8.h\"\n{attribute}\n{}", summing("sum"));
    let tuned: String = source("__attribute__((target(\"avx2\"))) static").replace("sum(", "sum_avx2(");
    project.write("sum.c", &(tuned + C_DISPATCH))?;
    project
        .succeed("CC=clang-22 cmake -B out -DCMAKE_BUILD_TYPE=Release -DCMAKE_EXPORT_COMPILE_COMMANDS=ON")?;
    commit_passes(&project)?;

    project.write("sum.c", &source(""))?;
    let said: String = project.expect(COMMIT, 1, &["`add8` stays a call in `sum`", "avx2", "sum.c:4"])?;
    project.write("sum.c", &source(printed_fix(&said)?))?;
    commit_passes(&project)?;

    // Only the header is staged.
    project.write("add8.h", &ADD8.replace("avx2", "avx2,bmi2"))?;
    project.expect(COMMIT, 1, &["`add8` stays a call in `sum`", "bmi2"])?;
    project.write("inlinewhy.toml", "[[allow]]\ncallee = 'add8'\nreason = 'Measured.'\n")?;
    commit_passes(&project)?;

    // A hook that fixes stops the commit once, and then lets it pass.
    use_hooks(&project, &["id: inlinewhy-c-system, args: [-p, out, --isolated, --fix, --unsafe-fixes]"])?;
    project.write("add8.h", ADD8)?;
    project.write("sum.c", &source(""))?;
    project.expect(COMMIT, 1, &["files were modified by this hook", "Fixed 1 finding in 1 file"])?;
    commit_passes(&project)?;

    // Clang itself refuses an intrinsic that is called directly without its feature.
    project.write("add8.h", &ADD8.replace("avx2", "sse2"))?;
    project.expect(COMMIT, 1, &["requires target feature"]).map(drop)
}

/// pre-commit builds the tool itself, and none is on the path.
pub fn from_source(_: &Path) -> Result<()> {
    let project: Project = install::installer()?;
    use_hooks(&project, &["id: inlinewhy-ir, verbose: true"])?;
    let input: String =
        project.read_file(toolchain::root().join("corpus/rust-intrinsic-in-plain-fn/input.ll"))?;
    project.write("kernel.ll", &input)?;
    project.expect(COMMIT, 1, &["`_mm_shuffle_epi8` stays a call", "ssse3"])?;
    project.write("kernel.ll", &input.replace("+ssse3", "+sse2").replace("+sse3", "+sse2"))?;
    commit_passes(&project)
}
