//! The build that is judged is the build that the user gets.

use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::Project;
use crate::samples;

pub const LEAF: &str = "__attribute__((target(\"avx2\"))) int leaf(int x) { return x * 3; }\n";
pub const CALLER: &str = "int leaf(int);\nint f(int x) { return leaf(x) + 1; }\n";
pub const FOUND: [&str; 1] = ["f>leaf"];

const REDUCTIONS: &str = r#"#define SUM(T, name) T name(const T *a, long n) { T s = 0; \
  _Pragma("omp target teams distribute parallel for simd map(to : a[0:n]) reduction(+ : s)") \
  for (long i = 0; i < n; i++) s += a[i]; \
  return s; }
SUM(double, total)
SUM(float, totalf)
"#;

pub fn database(project: &Project, commands: &[(&str, &str)]) -> Result<()> {
    let entry = |(file, command): &(&str, &str)| json!({"directory": ".", "file": file, "command": command});
    project.write("compile_commands.json", &Value::from_iter(commands.iter().map(entry)).to_string())
}

pub fn lto_links(programs: &Path) -> Result<()> {
    let project: Project = Project::new(programs)?;
    project.write("a.c", CALLER)?;
    project.write("b.c", LEAF)?;
    project.write("wasm.c", &LEAF.replace("avx2", "simd128"))?;
    project.succeed(
        "clang-19 -O2 -flto -c a.c b.c && clang-19 -O2 -fembed-bitcode -c b.c -o native.o && mkdir lib &&
         llvm-ar-19 rc lib/libleaf.a b.o && llvm-ar-19 rcT lib/libthin.a b.o && echo lib/libleaf.a > inputs &&
         clang-19 -O2 -flto -ffat-lto-objects -c b.c -o fat.o &&
         clang-cl-19 /O2 -flto /c b.c && llvm-lib-19 b.obj /out:lib/leaf.lib",
    )?;
    for link in [
        "clang-19 --target=x86_64-pc-windows-msvc -O2 -flto -fuse-ld=lld a.c b.c",
        "clang-19 --target=x86_64-w64-mingw32 -O2 -flto -fuse-ld=lld a.c b.c",
        "clang-19 --target=wasm32 -nostdlib -O2 -flto a.c wasm.c",
        "clang-19 --target=x86_64-apple-macos13 -O2 -g -flto=thin -fuse-ld=lld a.c b.c",
        "clang-cl-19 /O2 -flto -fuse-ld=lld a.c /link /LIBPATH:lib leaf.lib",
        "clang-19 -fuse-ld=lld a.o b.o",
        "clang-19 -fuse-ld=lld a.o -Llib -lleaf",
        "clang-19 -fuse-ld=lld a.o -Wl,-L,lib,-l,thin",
        "clang-19 -fuse-ld=lld a.o -Wl,--whole-archive,lib/libleaf.a,--no-whole-archive",
        "clang-19 -fuse-ld=lld a.o -Wl,@inputs",
        "clang-19 -fuse-ld=lld -flto -ffat-lto-objects a.o fat.o",
    ] {
        project.finds(&format!("-- {link}"), &FOUND)?;
    }
    project.finds("-- clang-19 -fuse-ld=lld -flto a.o native.o", &[])?;
    let plain: Value =
        project.finds("-- clang-19 --target=x86_64-apple-macos13 -mlinker-version=900 -O2 a.c b.c", &[])?;
    ensure!(!plain.to_string().contains("LTO"), "a link without LTO has a note about it");
    project
        .expect("inlinewhy check -- clang-19 -fuse-ld=lld a.o -lleaf", 0, &["-lleaf could not be found"])
        .map(drop)
}

pub fn modules(programs: &Path) -> Result<()> {
    let module =
        |leaf: &str| format!("export module m;\nexport inline {leaf}int f(int x) {{ return leaf(x); }}\n");
    for llvm in [16, 19, 23] {
        let project: Project = Project::new(programs)?;
        let maker: String = format!("clang-{llvm} -std=c++20 -O2 @m.modmap -c m.cppm -o m.o");
        let importer: String = format!("clang-{llvm} -std=c++20 -O2 -fmodule-file=m=m.pcm -c use.cpp");
        project.write("m.modmap", "-x c++-module\n-fmodule-output=m.pcm\n")?;
        project.write("use.cpp", "import m;\nextern \"C\" int use(int x) { return leaf(x); }\n")?;
        database(&project, &[("use.cpp", &importer), ("m.cppm", &maker)])?;
        project.write("m.cppm", &module("int leaf(int x) { return x; }\n"))?;
        project.finds("-p .", &[])?;
        project.succeed(&format!("{maker} && touch -d '1 minute ago' m.pcm"))?;
        project.write("m.cppm", &module(LEAF))?;
        project.expect("inlinewhy check -p . m.cppm", 1, &["m.cppm:3:", "use.cpp:2:", "2 warnings"])?;
        project.succeed("test m.pcm -ot m.cppm")?;
        // Version 16 notices that itself.
        let stale: &str = if llvm == 16 { "has been modified" } else { "m.pcm, which is older than m.cppm" };
        project.expect(&format!("inlinewhy check -- {importer}"), 2, &[stale])?;
    }
    Ok(())
}

pub fn databases(programs: &Path) -> Result<()> {
    let project: Project = Project::new(programs)?;
    project.write("src/a.c", &format!("{LEAF}{CALLER}"))?;
    project.write("src/b.c", "int g(int x) { return x; }\n")?;
    project.write("unity.c", "#include \"src/a.c\"\n")?;
    let unity: (&str, &str) = ("unity.c", "clang-19 -O2 -c unity.c");
    database(&project, &[unity, ("src/b.c", "clang-19 -O2 -c src/b.c")])?;
    project.finds("-p . src", &FOUND)?;
    database(&project, &[unity, ("src/a.c", "clang-19 -O2 -mavx2 -c src/a.c")])?;
    project.finds("-p . src/a.c", &FOUND)?;

    let job: (&str, &str) =
        ("src/a.c", "clang-19 -cc1 -triple x86_64-linux-gnu -emit-obj -O2 -o a.o -x c src/a.c");
    for commands in [&[job][..], &[job, ("src/a.c", "clang-19 -O2 -c src/a.c")]] {
        database(&project, commands)?;
        ensure!(
            project.finds("-p .", &FOUND)?["summary"]["modules"] == 1,
            "a recorded job was checked twice"
        );
    }

    // Both the driver and its job get more than a command line holds.
    let flag =
        |number: u32| format!("'-DA_NAME_THAT_FILLS_THE_LINE_{number}=\"{} \\\\n\"'\n", "x".repeat(400));
    project.write("flags", &(0..6000).map(flag).collect::<String>())?;
    project.finds("-- clang-19 -O2 -c src/a.c @flags", &FOUND).map(drop)
}

pub fn device_links(programs: &Path) -> Result<()> {
    let project: Project = Project::new(programs)?;
    project.write("k.hip", "__attribute__((device)) float ext(float);\n__attribute__((global)) void k(float *p) { *p = ext(*p); }\n")?;
    let compile: &str =
        "clang++-22 -O3 --cuda-device-only --offload-arch=gfx90a -nogpuinc -nogpulib -c k.hip";
    project.expect(&format!("! {compile}"), 0, &["undefined hidden symbol: ext"])?;
    project.expect(&format!("inlinewhy check --link -- {compile}"), 1, &["[missing-device-definition]"])?;

    // The two functions pass the limit when the inliner counts, and are under it in the end.
    project.write("k.c", REDUCTIONS)?;
    let link: String = format!(
        "clang-19 -O3 -fopenmp --offload-arch=gfx90a -nogpulib -shared -fPIC k.c -L'{}' -lomptarget.devicertl \
         -mllvm -amdgpu-inline-max-bb=100",
        samples::openmp_libraries()?.display()
    );
    let phrases: [&str; 2] =
        ["[amdgpu-block-limit] Warning", "`__kmpc_nvptx_parallel_reduce_nowait_v2` stays"];
    project.expect(&format!("inlinewhy check --keep kept -- {link}"), 1, &phrases)?;
    project.expect("inlinewhy check kept/after", 1, &phrases)?;
    let said: String = project.expect("inlinewhy explain kept/after/*linked* --callee kmpc", 1, &phrases)?;
    ensure!(!said.contains("too costly"), "a call that the limit refused is called too costly:\n{said}");

    // Clang 19 ignores the limit after `-Xoffload-linker`, so the spelling that is advised must be tried.
    let lift: &str = "-mllvm -amdgpu-inline-max-bb=0";
    project.expect("inlinewhy check kept/after", 1, &[&format!("compile and link with {lift}")])?;
    project.expect(&format!("{link} -Rpass-missed=inline"), 0, &["conflicting attributes"])?;
    let said: String = project.succeed(&format!("{link} {lift} -Rpass-missed=inline"))?;
    ensure!(!said.contains("conflicting attributes"), "`{lift}` leaves a conflict:\n{said}");
    Ok(())
}

pub fn zig(programs: &Path) -> Result<()> {
    let project: Project = Project::new(programs)?;
    project.write("a.c", CALLER)?;
    project.write("b.c", LEAF)?;
    project.write("both.c", &format!("{LEAF}{CALLER}"))?;
    project.write("mine", "mine")?;
    project.finds("-- zig cc -O2 -mcpu=x86_64 -c both.c -o mine -MJ mine", &FOUND)?;
    project.finds("-- zig cc -O2 -mcpu=x86_64 -flto -shared a.c b.c -o mine", &FOUND)?;
    // Its dry run would link these, and a script runs outside the sandbox.
    project.write("cc", "#!/bin/sh\nexec zig cc \"$@\"\n")?;
    project.succeed("chmod +x cc && clang-19 -O2 -flto -c a.c b.c")?;
    project.finds("-- ./cc -shared a.o b.o -o mine", &FOUND)?;
    project.expect("inlinewhy check -- zig build-obj a.zig", 2, &["`-femit-llvm-bc`"]).map(drop)
}
