//! The large corpus for `scan`: the bitcode of Rust's standard libraries, SQLite before inlining, and code that
//! has warnings.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::cmd;

use crate::samples::{self, BEFORE_INLINING};
use crate::sandbox::Sandbox;
use crate::verify::openmp;

/// Each target, and the minor versions of Rust that are taken for it. They were built by LLVM 15 to 22.
#[rustfmt::skip]
const LIBRARIES: [(&str, &[u32]); 7] = [
    ("x86_64-unknown-linux-gnu",
     &[65, 67, 69, 70, 71, 72, 73, 75, 76, 77, 78, 79, 80, 81, 82, 83, 84, 85, 86, 87, 88, 89, 90, 91, 92, 93, 94, 95, 96]),
    ("x86_64-pc-windows-msvc", &[70, 80, 85, 86, 87, 88, 89, 90, 91, 92, 93, 94, 95, 96]),
    ("x86_64-apple-darwin", &[75, 80, 85, 87, 89, 90, 93, 94]),
    ("aarch64-unknown-linux-gnu", &[71, 72, 80, 82, 85, 87, 88, 89, 90, 94]),
    ("aarch64-apple-darwin", &[72, 75, 85, 87, 90, 94, 96]),
    ("aarch64-linux-android", &[85, 87, 88, 89, 93]),
    ("wasm32-unknown-unknown", &[71, 72, 82, 85, 87, 88, 89, 90, 93, 94, 96]),
];
const SQLITE_FLAGS: [&str; 4] =
    ["-O2", "-Os -march=haswell", "-O3 -g -march=znver4", "-O2 -g -DSQLITE_DEBUG"];
/// Crates whose intrinsics stay calls. Each is built with each of the flags below.
const CRATES_WITH_WARNINGS: &str = r#"[package]
name = "warnings"
edition = "2021"
[lib]
path = "lib.rs"
[workspace]
[dependencies]
aes = "=0.8.4"
crc32c = "=0.6.8"
highway = "=1.2.0"
simd-json = { version = "=0.13.11", default-features = false, features = ["runtime-detection"] }
"#;
const CRATE_FLAGS: [&str; 4] =
    ["-Copt-level=3", "-Copt-level=2", "-Copt-level=s", "-Copt-level=3 -Cpanic=abort"];

/// A folder with `all/`, and `tenth/` that has every tenth file by size. No two files are equal.
pub fn folder() -> Result<PathBuf> {
    samples::cached("scan", |scratch, made| {
        let all: PathBuf = made.join("all");
        let mut corpus: Corpus = Corpus::default();
        for minor in 65..=96 {
            corpus.add_release(minor, scratch, &all)?;
        }
        let source: PathBuf = samples::sqlite_source()?;
        for (index, flags) in SQLITE_FLAGS.iter().map(|flags| flags.split(' ')).enumerate() {
            let bitcode: Vec<u8> =
                cmd!(scratch, "clang-22 {flags...} {BEFORE_INLINING...} -o- {source}").output()?.stdout;
            corpus.add(all.join(format!("sqlite/{index}.bc")), &bitcode)?;
        }
        corpus.add_warnings(scratch, &all.join("warnings"))?;
        corpus.files.sort();
        fs::create_dir(made.join("tenth"))?;
        for (index, (_, path)) in corpus.files.iter().rev().enumerate().skip(5).step_by(10) {
            fs::hard_link(path, made.join(format!("tenth/{index}.bc")))?;
        }
        Ok(())
    })
}

#[derive(Default)]
struct Corpus {
    hasher: RandomState,
    seen: HashSet<u64>,
    files: Vec<(usize, PathBuf)>,
}

impl Corpus {
    fn add_release(&mut self, minor: u32, scratch: &Sandbox, all: &Path) -> Result<()> {
        let targets: Vec<&str> =
            LIBRARIES.iter().filter(|(_, minors)| minors.contains(&minor)).map(|row| row.0).collect();
        if targets.is_empty() {
            return Ok(());
        }
        eprintln!("Rust 1.{minor}: {}", targets.join(", "));
        let packages = targets.iter().map(|target| format!("rust-std-{target}=1.{minor}.0"));
        let download: PathBuf = scratch.path("download");
        let install = cmd!(
            scratch,
            "micromamba create -q -y --no-deps -c conda-forge -p {download}/prefix {packages...}"
        );
        install.env("CONDA_PKGS_DIRS", download.join("packages")).run()?;
        for target in targets {
            let rlibs: String = cmd!(scratch, "find {download}/packages -path */{target}/*.rlib").read()?;
            for rlib in rlibs.lines().map(Path::new).collect::<BTreeSet<&Path>>() {
                self.add_rlib(rlib, &all.join(format!("1.{minor}-{target}")))?;
            }
        }
        Ok(scratch.remove_path(download)?)
    }

    fn add_warnings(&mut self, scratch: &Sandbox, folder: &Path) -> Result<()> {
        scratch.write("Cargo.toml", CRATES_WITH_WARNINGS)?;
        scratch.write("lib.rs", "")?;
        for (index, flags) in CRATE_FLAGS.iter().enumerate() {
            let deps: &str = "target/x86_64-unknown-linux-gnu/release/deps";
            scratch.script(&format!(
                "rm -rf {deps}; RUSTFLAGS='{flags} -g -Ccodegen-units=1 --emit=llvm-bc' \
                 cargo build -q --release --target x86_64-unknown-linux-gnu"
            ))?;
            for module in scratch.read_dir(deps)?.iter().filter(|it| it.extension() == Some("bc".as_ref())) {
                let name: &Path = module.file_name().unwrap_or_default().as_ref();
                self.add(folder.join(index.to_string()).join(name), &fs::read(module)?)?;
            }
        }
        self.add(folder.join("openmp.bc"), &fs::read(openmp::after()?)?)
    }

    /// The modules are taken out of their archive, so that `opt` can read the same files.
    fn add_rlib(&mut self, rlib: &Path, folder: &Path) -> Result<()> {
        /// The magic number and the first block's header, which a member's bytes leave out.
        const HEADER_BYTES: usize = 12;
        let archive: Vec<u8> = fs::read(rlib)?;
        let copy: Vec<u8> = archive.clone();
        let base: usize = copy.as_ptr().addr();
        let members: Vec<inlinewhy_ir::Member> = match inlinewhy_ir::find(copy) {
            Err(error) if error.is_foreign() => return Ok(()),
            contents => contents?.members,
        };
        for (index, member) in members.iter().enumerate() {
            let module: &[u8] = member.bytes().with_context(|| format!("{} is damaged", rlib.display()))?;
            let name: String = format!("{}-{index}.bc", rlib.file_stem().unwrap_or_default().display());
            let file: &[u8] = (module.as_ptr().addr().checked_sub(base + HEADER_BYTES))
                .and_then(|start| archive.get(start..start + HEADER_BYTES + module.len()))
                .filter(|file| file.starts_with(b"BC\xC0\xDE"))
                .with_context(|| format!("{name} is not a plain bitcode file in its archive"))?;
            self.add(folder.join(name), file)?;
        }
        Ok(())
    }

    fn add(&mut self, path: PathBuf, bitcode: &[u8]) -> Result<()> {
        if self.seen.insert(self.hasher.hash_one(bitcode)) {
            fs::create_dir_all(path.with_file_name(""))?;
            fs::write(&path, bitcode)?;
            self.files.push((bitcode.len(), path));
        }
        Ok(())
    }
}
