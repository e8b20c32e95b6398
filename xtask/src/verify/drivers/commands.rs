//! `check -- COMPILER ARGS...` and `check -p`.

use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::{ADD8, Project, summing};
use crate::samples;

const CMAKE_LISTS: &str = r#"cmake_minimum_required(VERSION 3.16)
project(sums C)
file(WRITE "${CMAKE_BINARY_DIR}/flags.rsp" "-DNAME=from_file")
include_directories("my include")
add_library(baseline "src/my sum.c")
add_library(tuned "src/my sum.c")
target_compile_options(tuned PRIVATE -mavx2)
add_library(named src/named.c)
target_compile_options(named PRIVATE "@${CMAKE_BINARY_DIR}/flags.rsp")
target_precompile_headers(named PRIVATE "my include/add8.h")
add_library(plain src/plain.c)
target_compile_definitions(plain PRIVATE "TEXT=\"a $b\"")
"#;

pub const HIP: &str = r#"struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, struct Stream *);
extern "C" __attribute__((device, target("gfx11-insts"))) inline int twice(int x) { return 2 * x; }
extern "C" __attribute__((global)) void scale(int *p, int n) { for (int i = 0; i < n; i++) p[i] = twice(p[i]); }
"#;

pub fn clang(programs: &Path) -> Result<()> {
    let project: Project = Project::new(programs)?;
    project.write("sum.c", &(ADD8.to_owned() + &summing("sum")))?;
    for output in ["sum.o", "sum.d", "sum.json"] {
        project.write(output, "the user's own")?;
    }
    let outputs: &str = "-o sum.o -MD -MF sum.d -MJ sum.json -save-temps -ftime-trace --coverage -gsplit-dwarf \
                         -fstack-usage -fsave-optimization-record --serialize-diagnostics sum.dia";
    for llvm in [15, 19, 23] {
        let report: Value =
            project.finds(&format!("-- ccache clang-{llvm} -O2 -c sum.c {outputs}"), &["sum>add8"])?;
        let finding: &Value = &report["findings"][0];
        ensure!(finding["locations"][0]["line"] == 7, "no line tables: {finding}");
        ensure!(
            !finding["fixes"].to_string().contains("off `add8`"),
            "a fix that does not compile: {finding}"
        );
    }
    project.finds("-- clang-22 -O2 -mavx2 sum.c", &[])?;
    project.finds("-- clang-22 -O2 -x c -c - < sum.c", &["sum>add8"])?;
    project.finds(
        "-- clang-22 --driver-mode=cl /O2 /c /Fosum.o /clang:-ffreestanding -- sum.c",
        &["sum>add8"],
    )?;

    // The back end aborts on this one, and the optimised IR has no call to show why.
    project.copy_in("corpus/x86-flatten-forces-feature/flat.c")?;
    project.expect("! clang-19 -O2 -c flat.c -o aborted.o -fno-crash-diagnostics", 0, &["Cannot select"])?;
    project.finds("-- clang-19 -O2 -c flat.c", &["checksum>crc_word"])?;

    // Under LTO the callee may be in another file, or in an object built earlier.
    project.write("callee.c", &ADD8.replace("static inline ", ""))?;
    project.write("caller.c", &format!("void add8(int *, const int *);\n{}", summing("sum")))?;
    project.finds("-- clang-22 -O2 -shared caller.c callee.c", &[])?;
    project.succeed("clang-22 -O2 -flto -c callee.c")?;
    for callee in ["callee.c", "callee.o"] {
        project
            .finds(&format!("-- clang-22 -O2 -flto -fuse-ld=lld -shared caller.c {callee}"), &["sum>add8"])?;
    }

    project.copy_in("corpus/avx512-closure/lib.rs")?;
    let closure: &str = "inlinewhy check -- RUSTC_BOOTSTRAP=1 rustc-1.68 --crate-type=lib -O lib.rs";
    project.expect(closure, 1, &["[x86-call-abi]", "lzcnt", "lib.rs:"])?;

    project.expect("inlinewhy check -- clang-22 -O2 -Dsum=1 -c sum.c", 2, &["error: expected identifier"])?;
    project.expect(
        "inlinewhy check -- clang-15 -O2 -c none.c",
        2,
        &["no such file or directory: 'none.c'"],
    )?;
    project.expect("inlinewhy check -- gcc -O2 -c sum.c", 2, &["gcc: not a compiler based on LLVM"]).map(drop)
}

pub fn cmake(programs: &Path) -> Result<()> {
    let project: Project = Project::new(programs)?;
    project.write("CMakeLists.txt", CMAKE_LISTS)?;
    project.write("my include/add8.h", ADD8)?;
    project.write("my include/unused.h", "")?;
    project.write("src/my sum.c", &format!("#include \"add8.h\"\n{}", summing("sum")))?;
    project.write("src/named.c", &summing("NAME"))?;
    project.write("src/plain.c", "const char *text(void) { return TEXT; }\n")?;
    project.succeed(
        "CC=clang-22 cmake -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
    )?;

    let both: [&str; 2] = ["from_file>add8", "sum>add8"];
    let modules = |arguments: &str, calls: &[&str], count: u64| {
        let report: Value = project.finds(arguments, calls)?;
        ensure!(report["summary"]["modules"] == count, "`{arguments}` checked {}", report["summary"]);
        Ok(())
    };
    modules("-p build", &both, 4)?;
    modules("-p build 'src/my sum.c'", &["sum>add8"], 2)?;
    modules("-p build 'my include/add8.h'", &both, 3)?;
    modules("-p build/compile_commands.json src/plain.c", &[], 1)?;
    modules("-p build --extra-arg=-mavx2 src/named.c", &[], 1)?;
    project.expect("inlinewhy check -p build 'my include/unused.h'", 2, &["no command of the build"])?;

    // One file that does not compile hides nothing of the others.
    project.write("src/plain.c", "oops")?;
    project
        .expect("inlinewhy check -p build", 2, &["unknown type name 'oops'", "`add8` stays a call"])
        .map(drop)
}

pub fn offload(programs: &Path) -> Result<()> {
    let project: Project = Project::new(programs)?;
    project.write("scale.hip", HIP)?;
    for mode in ["-c", "-fgpu-rdc --hip-link", "--offload-new-driver -fgpu-rdc -no-hip-rt"] {
        let command: String =
            format!("-- clang++-22 -O2 -nogpuinc -nogpulib --offload-arch=gfx90a {mode} scale.hip");
        let module: Value = project.finds(&command, &["scale>twice"])?["findings"][0]["module"].take();
        let source: &str = if mode == "-c" { "scale.hip" } else { "linked device code" };
        ensure!(module == format!("{source} (gfx90a)"), "`{command}` found it in {module}");
    }

    project.copy_in("corpus/openmp-teams-reduce/reductions.cpp")?;
    let link: String = format!(
        "clang++-19 -O2 -fopenmp --offload-arch=gfx90a -nogpulib reductions.cpp -L'{}' -lomptarget.devicertl",
        samples::openmp_libraries()?.display()
    );
    // At its default limit, this release's link inlines both reductions. The remarks bear that out.
    project.expect(&format!("inlinewhy check --keep kept -- {link}"), 0, &["no findings"])?;
    project.succeed("grep -q \"teams_reduce_nowait_v2' inlined into\" kept/remarks/*linked-device-code*")?;
    project.expect("grep -q 'conflicting attributes' kept/remarks/*linked-device-code*", 1, &[])?;
    let limited: String = format!("inlinewhy check -- {link} -Wl,--offload-opt=-amdgpu-inline-max-bb=100");
    let phrases: [&str; 3] =
        ["[amdgpu-block-limit]", "`__kmpc_nvptx_teams_reduce_nowait_v2` stays", "reductions.cpp:3"];
    project.expect(&limited, 1, &phrases).map(drop)
}
