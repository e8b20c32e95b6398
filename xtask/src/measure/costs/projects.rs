//! Builds the real projects that the cost model is measured on into optimised bitcode.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::Deserialize;

use crate::sandbox::Sandbox;
use crate::{samples, toolchain};

#[derive(Deserialize)]
struct List {
    project: Vec<Project>,
}

/// An entry of `xtask/data/cost-projects.toml`, which describes the fields.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Project {
    pub name: String,
    #[serde(default)]
    pub held_out: bool,
    #[serde(rename = "crate")]
    package: String,
    #[serde(default)]
    pub folder: String,
    pub sources: Vec<String>,
    #[serde(default)]
    pub flags: String,
    builds: Vec<String>,
    #[serde(default)]
    ci: Vec<u32>,
}

/// One way to compile a project.
pub struct Build<'a> {
    pub project: &'a Project,
    pub llvm: u32,
    pub target: &'a str,
    /// The level, then any others.
    pub flags: &'a str,
}

pub fn all() -> Result<Vec<Project>> {
    let text: String = fs::read_to_string(toolchain::root().join("xtask/data/cost-projects.toml"))?;
    Ok(toml::from_str::<List>(&text)?.project)
}

impl Project {
    pub fn builds(&self) -> impl Iterator<Item = Result<Build<'_>>> {
        self.builds.iter().map(|text| match text.splitn(3, ' ').collect::<Vec<&str>>()[..] {
            [llvm, target, flags] => Ok(Build { project: self, llvm: llvm.parse()?, target, flags }),
            _ => bail!("`{text}` is not LLVM TARGET FLAGS"),
        })
    }

    pub fn language(&self) -> &'static str {
        match self.sources[0].rsplit('.').next() {
            Some("c") => "C",
            Some("rs") => "Rust",
            _ => "C++",
        }
    }

    /// The unpacked crate.
    pub fn source(&self) -> Result<PathBuf> {
        let (name, version): (&str, &str) =
            self.package.split_once('@').context("a crate lacks its version")?;
        samples::crate_folder(name, version)
    }
}

impl Build<'_> {
    pub fn is_in_ci(&self) -> bool {
        self.project.ci.contains(&self.llvm)
    }

    pub fn name(&self) -> String {
        format!("{}-{}-{}{}", self.project.name, self.llvm, self.target, self.flags.replace([' ', '='], ""))
    }

    /// One file for each source, named `SOURCE-LLVM.bc`.
    pub fn modules(&self) -> Result<Vec<PathBuf>> {
        let source: PathBuf = self.project.source()?.join(&self.project.folder);
        let folder: PathBuf = samples::cached(&format!("costs-{}", self.name()), |scratch, made| {
            fs::create_dir(made)?;
            let compile: String =
                if self.project.language() == "Rust" { self.rustc()? } else { self.clang(scratch)? };
            let (sources, llvm): (String, u32) = (self.project.sources.join(" "), self.llvm);
            let script: String = format!(
                "cd '{}'\nfor source in {sources}; do\nout='{}'/$(basename \"${{source%.*}}\")-{llvm}.bc\n{compile}\ndone",
                source.display(),
                made.display()
            );
            scratch.script(&script).map(drop)
        })?;
        let mut files: Vec<PathBuf> =
            fs::read_dir(folder)?.map(|file| Ok(file?.path())).collect::<Result<_>>()?;
        files.retain(|file| file.extension().is_some_and(|extension| extension == "bc"));
        files.sort();
        Ok(files)
    }

    fn rustc(&self) -> Result<String> {
        let rustc: PathBuf = match self.llvm {
            15 => "rustc-1.68".into(),
            20 => toolchain::home().join("rust1.88/bin/rustc"),
            22 => "rustc".into(),
            other => bail!("no rustc here has LLVM {other}"),
        };
        Ok(format!(
            "'{}' \"$source\" {} {} --crate-name=sample --crate-type=lib --cap-lints=allow -Ccodegen-units=1 \
             --emit=llvm-bc -o \"$out\"",
            rustc.display(),
            self.project.flags,
            self.flags
        ))
    }

    /// A release without a clang here optimises what the one before it emits.
    fn clang(&self, scratch: &Sandbox) -> Result<String> {
        let target: &str = match self.target {
            "x86_64" => "",
            "aarch64" => "--target=aarch64-linux-gnu",
            "amdgcn" => "--target=amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -fno-exceptions",
            "nvptx64" => {
                "--target=nvptx64-nvidia-cuda -march=sm_70 --cuda-feature=+ptx70 -nogpulib -fno-exceptions"
            }
            other => bail!("unknown target {other}"),
        };
        let headers: String = host_headers(scratch, self.project.language() == "C++")?;
        let flags: String =
            format!("-w {target} {headers} {} {} -emit-llvm -c", self.project.flags, self.flags);
        let level: &str = self.flags.split(' ').next().unwrap_or_default().trim_start_matches('-');
        let front_end: u32 = match self.llvm {
            17 | 18 => 16,
            20 | 21 => 19,
            llvm => return Ok(format!("clang-{llvm} {flags} \"$source\" -o \"$out\"")),
        };
        Ok(format!(
            "clang-{front_end} {flags} -Xclang -disable-llvm-passes \"$source\" -o - |
             opt-{} '-passes=default<{level}>' -o \"$out\"",
            self.llvm
        ))
    }
}

/// Flags that lend this machine's C and C++ headers to any 64-bit target. Nothing is linked or run.
fn host_headers(scratch: &Sandbox, is_cxx: bool) -> Result<String> {
    scratch.write("include/gnu/stubs-32.h", "")?;
    scratch.write("include/bits/wordsize.h", "#define __WORDSIZE 64\n#define __SYSCALL_WORDSIZE 64\n")?;
    let mut flags: String = format!("'-D__regparm__(n)=' -isystem '{}'", scratch.path("include").display());
    if is_cxx {
        let version: String = scratch.script("ls /usr/include/c++ | sort -n | tail -n 1")?;
        flags += " -nostdinc++";
        for folder in ["/usr/include/c++", "/usr/include/x86_64-linux-gnu/c++"] {
            flags += &format!(" -isystem {}", Path::new(folder).join(&version).display());
        }
        flags += " -D_GNU_SOURCE";
    }
    Ok(flags + " -idirafter /usr/include/x86_64-linux-gnu -idirafter /usr/include")
}
