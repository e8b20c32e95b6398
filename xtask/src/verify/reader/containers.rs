//! Makes each kind of container with real tools, and checks that it holds the bare module's summary.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rayon::prelude::*;

use crate::sandbox::Sandbox;

const SOURCE: &str = r#"
#ifdef __HIP__
#define DEVICE __attribute__((device))
#else
#define DEVICE
#endif
#pragma omp begin declare target
DEVICE __attribute__((noinline)) int callee(int x) { return x * 3; }
DEVICE int caller(int x) { return callee(x) + 1; }
#pragma omp end declare target
"#;

const HOST: &str = "clang-22 a.c";
const MAC: &str = "clang-22 a.c --target=arm64-apple-macos11";
const INTEL_MAC: &str = "clang-22 a.c --target=x86_64-apple-macos11";
const WINDOWS: &str = "clang-22 a.c --target=x86_64-pc-windows-msvc";
const WASM: &str = "clang-22 a.c --target=wasm32";
const HIP: &str = "clang-22 -x hip a.c -nogpuinc -nogpulib -fgpu-rdc --offload-arch=gfx90a";
const OLD_HIP: &str = "clang-19 -x hip a.c -nogpuinc -nogpulib -fgpu-rdc --offload-arch=gfx90a";
const OPENMP: &str = "clang-22 a.c -fopenmp -nogpulib -nogpuinc --offload-arch=gfx90a";
const DEVICE: &str = "--offload-device-only --no-gpu-bundle-output";

/// The file, the compiler, the flags for the container, and those for the bare module.
#[rustfmt::skip]
pub const COMPILED: [(&str, &str, &str, &str); 19] = [
    ("lto.o", HOST, "-flto", ""),
    ("thin.o", HOST, "-flto=thin", ""),
    ("fat.o", HOST, "-flto -ffat-lto-objects", ""),
    ("elf.o", HOST, "-fembed-bitcode", ""),
    ("wrapper.o", MAC, "-flto", ""),
    ("macho.o", MAC, "-fembed-bitcode", ""),
    ("intel.o", INTEL_MAC, "-fembed-bitcode", ""),
    ("coff.o", WINDOWS, "-fembed-bitcode", ""),
    ("wasm.o", WASM, "-fembed-bitcode", ""),
    ("openmp.o", OPENMP, "", "--offload-device-only"),
    ("openmp-lto.o", OPENMP, "-flto", "--offload-device-only"),
    ("hip.o", HIP, "", DEVICE),
    ("hip-new.o", HIP, "--offload-new-driver", DEVICE),
    ("hip-lto.o", HIP, "-flto", DEVICE),
    ("bundle.o", HIP, "--offload-device-only --gpu-bundle-output", DEVICE),
    ("compressed.o", HIP, "--offload-device-only --gpu-bundle-output --offload-compress", DEVICE),
    ("compressed-19.o", OLD_HIP, "--offload-device-only --gpu-bundle-output --offload-compress", DEVICE),
    ("openmp.ll", OPENMP, "-S -emit-llvm", "--offload-device-only"),
    ("hip.ll", HIP, "-S -emit-llvm --offload-arch=gfx942 --offload-device-only --gpu-bundle-output", DEVICE),
];

/// The file, the command that makes it, and the files whose modules it must hold.
pub const JOINED: [(&str, &str, &[&str]); 4] = [
    ("gnu.a", "llvm-ar-22 rc gnu.a lto.o a.c elf.o hip.o", &["lto.o", "elf.o", "hip.o"]),
    ("darwin.a", "llvm-ar-22 --format=darwin rc darwin.a wrapper.o macho.o", &["wrapper.o", "macho.o"]),
    ("linked.o", "ld.lld-22 -r -z muldefs elf.o elf.o -o linked.o", &["elf.o", "elf.o"]),
    ("universal.o", "llvm-lipo-22 -create intel.o macho.o -output universal.o", &["intel.o", "macho.o"]),
];

/// Makes [`COMPILED`], each with its bare module as `FILE.bc`, and [`JOINED`].
pub fn make(scratch: &Sandbox) -> Result<()> {
    scratch.write("a.c", SOURCE)?;
    COMPILED.par_iter().try_for_each(|(file, compiler, flags, bare_flags)| {
        scratch.script(&format!("{compiler} {flags} -O1 -c -o {file}"))?;
        scratch.script(&format!("{compiler} {bare_flags} -O1 -c -emit-llvm -o {file}.bc")).map(drop)
    })?;
    JOINED.iter().try_for_each(|(_, command, _)| scratch.script(command).map(drop))
}

pub fn check(scratch: &Sandbox) -> Result<()> {
    make(scratch)?;
    super::all(COMPILED.iter().map(|(file, ..)| check_compiled(scratch, file)))?;
    for (file, _, parts) in JOINED {
        let expected: Vec<Vec<String>> =
            parts.iter().map(|part| super::dumps(&scratch.path(part))).collect::<Result<_>>()?;
        ensure!(super::dumps(&scratch.path(file))? == expected.concat(), "{file} does not hold {parts:?}");
    }
    scratch.script("llvm-ar-22 rc --thin thin.a lto.o elf.o")?;
    let paths: Vec<PathBuf> = inlinewhy_ir::find(scratch.read_binary_file("thin.a")?)?.paths;
    ensure!(paths == ["lto.o", "elf.o"].map(PathBuf::from), "thin.a names {paths:?}");
    scratch.write("b.cpp", "struct A { virtual int f(); }; int A::f() { return 1; }")?;
    scratch.script("clang-22 b.cpp -O1 -c -flto=thin -fwhole-program-vtables -o split.o")?;
    let halves: Vec<String> = super::dumps(&scratch.path("split.o"))?;
    ensure!(
        halves.len() == 2 && halves.iter().all(|half| half.contains("_ZTV1A")),
        "split.o holds {halves:?}"
    );
    println!("{} containers hold the modules that they should", COMPILED.len() + JOINED.len() + 2);
    Ok(())
}

fn check_compiled(scratch: &Sandbox, file: &str) -> Result<()> {
    let bare: Vec<String> = outlines(&scratch.path(format!("{file}.bc")))?;
    let found: Vec<String> = outlines(&scratch.path(file))?;
    ensure!(bare[0].contains("Call") && found.contains(&bare[0]), "{file} holds {found:?}, not {bare:?}");
    Ok(())
}

/// The target and the calls of each module. The flags that choose a container also choose the
/// optimiser's pipeline, so the rest of a summary may rightly differ.
fn outlines(path: &Path) -> Result<Vec<String>> {
    let kept = |line: &&str| line.starts_with("target ") || line.starts_with("    Call ");
    Ok(super::dumps(path)?.iter().map(|dump| dump.lines().filter(kept).collect()).collect())
}
