//! No output flag in any compiler's help makes a rerun touch the user's folder.
//!
//! The sandbox is off, as on a system without one, so this holds the command's own rewriting to account.

use std::path::Path;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::Project;
use super::commands::HIP;

/// Help that has a word of each list describes an output.
const WRITES: [&str; 12] = [
    "writ", "save", "emit", "dump", "put ", "output", "cache", "export", "serializ", "report", "log ",
    "trace",
];
const PLACES: [&str; 7] = ["file", "dir", "path", "intermediate", "write", "save ", "json"];
const C: &str = "__attribute__((target(\"avx2\"))) static int leaf(int x) { return x * 3; }\n\
                 int f(int x) { return leaf(x); }\n";
const RUST: &str = "#![no_std]\n#[panic_handler] fn stop(_: &core::panic::PanicInfo) -> ! { loop {} }\n\
                    #[no_mangle] pub unsafe fn f(a: &mut core::arch::x86_64::__m128i) {\n\
                    *a = core::arch::x86_64::_mm_shuffle_epi8(*a, *a) }\n";

const CLANG: &str = "clang-22 -O2 a.c -ftime-report";
const CLANG_CL: &str = "clang-cl-22 /O2 a.c";
const RUSTC: &str = "RUSTC_BOOTSTRAP=1 rustc -O -Cpanic=abort --crate-type=cdylib a.rs";
const HIP_LINK: &str = "clang++-22 -O2 -nogpuinc -nogpulib --offload-arch=gfx90a -fgpu-rdc --hip-link a.hip";
const OFFLOAD_LINK: &str = "clang++-22 -O2 -nogpuinc -nogpulib --offload-arch=gfx90a -fgpu-rdc --offload-new-driver -no-hip-rt a.hip";

/// A program's help, a flag that must be among its outputs, and how a command passes the program one word.
const SOURCES: [(&str, &str, &str, &str); 9] = [
    ("clang-22 --help-hidden", "-MJ", CLANG, "{}"),
    ("clang-22 -cc1 --help", "-dependency-dot", CLANG, "-Xclang {}"),
    ("clang-22 -mllvm --help-hidden -c a.c", "--info-output-file=", CLANG, "-mllvm {}"),
    ("clang-cl-22 /?", "/Fo", CLANG_CL, "{}"),
    ("rustc --help -v", "--out-dir", RUSTC, "{}"),
    ("rustc -C help | sed 's/-C */-C/'", "-Csave-temps", RUSTC, "{}"),
    ("RUSTC_BOOTSTRAP=1 rustc -Z help | sed 's/-Z */-Z/'", "-Ztemps-dir=", RUSTC, "{}"),
    ("ld.lld-22 --help", "--dependency-file=", HIP_LINK, "-Xoffload-linker {}"),
    ("clang-linker-wrapper-22 --help", "--wrapper-time-trace=", OFFLOAD_LINK, "-Xlinker {}"),
];

/// Outputs that no help lists, or that come by another way.
const OTHERS: [&str; 11] = [
    "clang-22 -O2 -c a.c --serialize-diagnostics mine",
    "clang-15 -O2 -c a.c --config ./x.cfg",
    "clang-23 -O2 -c a.c --config ./x.cfg @x.cfg",
    "clang-22 -O2 -c a.c -fmodules -fmodules-cache-path=folder -include stddef.h",
    "clang-22 -O2 a.c -Wl,-Map=mine -Wp,-MD,mine",
    "clang-cl-22 /O2 /c /clang:-MJmine /clang:-save-temps -- a.c",
    "clang-cl-22 /O2 -fuse-ld=lld /LD /Zl /GS- a.c /link /noentry /out:mine",
    "clang-cl-22 /O2 @link.rsp a.c",
    "rustc -O -Cpanic=abort --crate-type=cdylib a.rs -C link-arg=-Wl,-Map=mine --emit=link=mine,asm=mine",
    "rustc -O -Cpanic=abort --crate-type=staticlib a.rs --print native-static-libs=mine -C incremental=folder",
    "clang++-22 -O2 -nogpuinc -nogpulib --offload-arch=gfx90a -c a.hip --config ./x.cfg",
];

pub fn every_flag(programs: &Path) -> Result<()> {
    let mut together: Vec<(String, String)> = Vec::new();
    for (help, known, command, form) in SOURCES {
        let flags: Vec<Vec<String>> = output_flags(&project(programs)?.succeed(help)?);
        ensure!(
            flags.iter().any(|flag| flag[0].starts_with(known)),
            "`{help}` does not list {known}: {flags:?}"
        );
        let passed = |flags: &[Vec<String>], form: &str| -> String {
            flags.iter().flatten().map(|word| form.replace("{}", word) + " ").collect()
        };
        let accepted: Vec<Vec<String>> = accepted(&flags, &|flags| {
            finds_the_call(programs, &format!("{command} {}", passed(flags, form)), "")
        })?;
        println!("{help}: {} output flags, of which {} still gave the finding", flags.len(), accepted.len());
        ensure!(accepted.iter().any(|flag| flag[0].starts_with(known)), "{known} hid the finding");
        if command == CLANG && form == "{}" {
            together.extend(
                ["clang-22 -O2 a.c @flags", "clang-22 -O2 a.c --config ./flags"]
                    .map(|it| (it.to_owned(), passed(&accepted, form))),
            );
            together.push((format!("{CLANG_CL} {}", passed(&accepted, "/clang:{}")), String::new()));
            together.push((format!("{OFFLOAD_LINK} {}", passed(&accepted, form)), String::new()));
        } else if command == HIP_LINK {
            together.push((format!("{OFFLOAD_LINK} {}", passed(&accepted, form)), String::new()));
        }
    }
    together
        .par_iter()
        .try_for_each(|(command, flags)| finds_the_call(programs, command, flags).map(drop))?;
    OTHERS.par_iter().try_for_each(|command| {
        ensure!(finds_the_call(programs, command, "")?, "`{command}` was not checked");
        Ok(())
    })
}

/// The flags with which the check still works. One that fails may stop the compiler before another writes, so
/// a group that fails is split.
fn accepted(
    flags: &[Vec<String>],
    works: &(impl Fn(&[Vec<String>]) -> Result<bool> + Sync),
) -> Result<Vec<Vec<String>>> {
    const GROUP: usize = 4;
    if flags.len() <= GROUP && works(flags)? {
        return Ok(flags.to_vec());
    }
    let size: usize = if flags.len() > GROUP { GROUP } else { 1 };
    let groups = flags.par_chunks(size).filter(|_| flags.len() > 1);
    Ok(groups.map(|group| accepted(group, works)).collect::<Result<Vec<_>>>()?.concat())
}

/// The words of each output flag in a program's help, with a file or a folder of the user's for its value.
fn output_flags(help: &str) -> Vec<Vec<String>> {
    let mut entries: Vec<String> = Vec::new();
    for line in help.lines() {
        let is_flag: bool = line.trim_start().starts_with(['-', '/']) && !line.trim_start().starts_with("- ");
        match entries.last_mut() {
            Some(entry) if !is_flag => *entry += &format!(" {}", line.trim()),
            _ => entries.push(line.trim().to_owned()),
        }
    }
    let flag = |entry: &String| {
        let text: String =
            entry.to_lowercase().replace("profile", "").replace("direct ", "").replace("input", "");
        let has_any = |words: &[&str]| words.iter().any(|word| text.contains(word));
        let mut words = entry.split_whitespace();
        let (first, second): (&str, &str) = (words.next()?, words.next().unwrap_or_default());
        let name: &str = first.split(['<', '[', '=', ',']).next()?;
        let is_folder: bool = first.contains("dir") || second.contains("dir") || first.contains("cache");
        let value: &str = if is_folder { "\"$PWD\"/folder" } else { "\"$PWD\"/mine" };
        (name.starts_with(['-', '/']) && has_any(&WRITES) && has_any(&PLACES)).then(|| {
            match &first[name.len()..] {
                "=val" if entry.contains("(default: no)") => vec![name.to_owned()],
                "" if second.starts_with('<') => vec![name.to_owned(), value.to_owned()],
                "" | "," => vec![name.to_owned()],
                rest => vec![format!("{name}{}{value}", if rest.contains('=') { "=" } else { "" })],
            }
        })
    };
    entries.iter().filter_map(flag).collect()
}

fn project(programs: &Path) -> Result<Project> {
    let project: Project = Project::new(programs)?;
    for (name, text) in
        [("a.c", C), ("a.rs", RUST), ("a.hip", HIP), ("mine", "mine"), ("folder/mine", "mine")]
    {
        project.write(name, text)?;
    }
    project.write("x.cfg", "-MJ mine -save-temps -MD -MF mine")?;
    project.write("link.rsp", "/Fomine /link /out:mine\n")?;
    Ok(project)
}

/// Fails if any file or folder changes. `flags` goes into a file of that name.
fn finds_the_call(programs: &Path, command: &str, flags: &str) -> Result<bool> {
    let project: Project = project(programs)?;
    project.write("flags", &flags.replace("$PWD", &project.current_dir().to_string_lossy()))?;
    let said: String = project.succeed(&format!(
        r#"tree() {{ find . -printf '%p %s %T@\n' | sort; ls -A "$TMPDIR"; }}
           before=$(tree)
           XDG_CACHE_HOME=$PWD/folder INLINEWHY_NO_SANDBOX=1 inlinewhy check -- {command} >/dev/null 2>&1
           echo $?
           diff <(echo "$before") <(tree)"#
    ))?;
    Ok(said.trim() == "1")
}
