//! What the drivers gather for an answer is what the real build would say, also when it comes from the cache.

use std::path::Path;

use anyhow::{Result, ensure};

use super::Project;
use super::true_build::{CALLER, FOUND, LEAF, database};

/// A function far over the threshold, with two callers.
fn costly() -> String {
    let calls: String = (0..60).map(|it| format!("sink(x + {it});\n")).collect();
    format!(
        "void sink(int);\nstatic void big(int x) {{\n{calls}}}\n\
         void a(int x) {{ big(x); }}\nvoid b(int x) {{ big(x + 1); }}\n"
    )
}

pub fn full_costs(programs: &Path) -> Result<()> {
    let project: Project = Project::new(programs)?;
    project.write("k.c", &costly())?;
    for compiler in ["clang-15", "clang-19 -w -fmessage-length=40", "clang-23", "clang-cl-22"] {
        project.succeed(&format!(
            r#"rm -rf ir; figures() {{ grep -o '(cost=[^)]*)' "$@"; }}
               inlinewhy check --keep ir -- {compiler} -O2 -c k.c
               {compiler} -O2 -c k.c -Xclang -Rpass-missed=inline 2> said
               test "$(figures -h ir/remarks/* | head -1)" = "$(tr -s ' \n' ' ' < said | figures | head -1)""#
        ))?;
        project.expect("inlinewhy triage ir/remarks --ir ir/after --all", 0, &["2360 against"])?;
    }
    Ok(())
}

/// Remarks change neither rustc's codegen units nor their code.
pub fn same_code(programs: &Path) -> Result<()> {
    let project: Project = Project::new(programs)?;
    let module = |name: &str| {
        format!(
            "pub mod {name} {{ pub fn f(v: &mut Vec<String>) {{ v.sort(); v.dedup(); v.push(\"{name}\".into()) }} }}\n"
        )
    };
    project.write("lib.rs", &["a", "b"].map(module).concat())?;
    let rustc: &str = "rustc -O -Cdebuginfo=1 --crate-type=lib lib.rs";
    project
        .succeed(&format!(
            r#"inlinewhy check --keep ir -- {rustc} && {rustc} -Csave-temps --out-dir real
               sums() {{ cksum "$@" | cut -d' ' -f1 | sort; }}
               test "$(sums ir/after/*)" = "$(sums real/*.rcgu.bc)""#
        ))
        .map(drop)
}

pub fn real_links(programs: &Path) -> Result<()> {
    let project: Project = Project::new(programs)?;
    project.write("main.c", "int tiny(int);\nint main(int n, char **v) { return tiny(n); }\n")?;
    project.write("tiny.c", "int tiny(int x) { return x + 1; }\n")?;
    project.write("a.c", &format!("{CALLER}int main(int n, char **v) {{ return f(n); }}\n"))?;
    project.write("b.c", LEAF)?;
    for (clang, lto) in [(19, "thin"), (19, "full"), (22, "thin"), (22, "full")] {
        let cc: String = format!("clang-{clang} -O2 -flto={lto} -fuse-ld=lld");
        project
            .succeed(&format!("{cc} -c tiny.c b.c && rm -f libt.a && llvm-ar-{clang} rc libt.a tiny.o"))?;
        for input in ["tiny.c", "tiny.o", "-L. -lt -Wl,--thinlto-cache-dir=cache,-Map=map"] {
            let report = project.finds(&format!("-- {cc} main.c {input}"), &[])?;
            ensure!(report["summary"]["calls"] == 0, "the link with {input} was not run: {report}");
        }
        project.succeed(&format!(
            "rm -rf ir; inlinewhy check --keep ir -- {cc} main.c tiny.o; grep -q \"'tiny' inlined into 'main'\" ir/remarks/*"
        ))?;
        project.expect(&format!("inlinewhy check -- {cc} a.c b.o"), 1, &["`leaf` stays a call"])?;
    }
    project
        .expect("inlinewhy check -- clang-19 -O2 -flto main.c tiny.c", 0, &["was not run: only lld"])
        .map(drop)
}

pub fn cache(programs: &Path) -> Result<()> {
    let project: Project = Project::new(programs)?;
    let plain: &str = "int leaf(int x) { return x; }\n";
    let source: &str =
        "#if __has_include(<new.h>)\n#include <new.h>\n#else\n#include \"sub dir/leaf.h\"\n#endif\n";
    project.write("src/a.c", &format!("{source}{CALLER}"))?;
    project.write("far/sub dir/leaf.h", plain)?;
    project.write("flags", "")?;
    project.write("my.cfg", "")?;
    database(
        &project,
        &[("src/a.c", "clang-19 -O2 --config=./my.cfg @flags -Inear -isystem far -c src/a.c")],
    )?;
    let steps: [(&str, &str, &[&str]); 9] = [
        ("flags", "", &[]),
        ("far/sub dir/leaf.h", LEAF, &FOUND),
        ("near/sub dir/leaf.h", plain, &[]),
        ("src/sub dir/leaf.h", LEAF, &FOUND),
        ("far/new.h", plain, &[]),
        ("far/new.h", LEAF, &FOUND),
        ("my.cfg", "-mavx2", &[]),
        ("flags", "-mno-avx2", &FOUND),
        ("flags", "", &[]),
    ];
    for (file, text, calls) in steps {
        project.write(file, text)?;
        project.succeed("sleep 0.1")?;
        project.finds("-p .", calls)?;
        project.finds("-p .", calls)?;
    }
    project.succeed(r#"ls "$INLINEWHY_CACHE_DIR"/*/ir/*.bc"#)?;

    // A header that only a module includes.
    let maker: &str = "clang-19 -std=c++20 -O2 -fmodule-output=m.pcm -c m.cppm";
    project.write("m.cppm", "module;\n#include \"m.h\"\nexport module m;\nexport using ::leaf;\n")?;
    project.write("use.cpp", "import m;\nextern \"C\" int f(int x) { return leaf(x) + 1; }\n")?;
    database(
        &project,
        &[("m.cppm", maker), ("use.cpp", "clang-19 -std=c++20 -O2 -fmodule-file=m=m.pcm -c use.cpp")],
    )?;
    for (text, calls) in [(plain, &[][..]), (LEAF, &FOUND)] {
        project.write("m.h", &format!("extern \"C\" inline {text}"))?;
        project.succeed("sleep 0.1")?;
        project.finds("-p . use.cpp", calls)?;
    }
    Ok(())
}
