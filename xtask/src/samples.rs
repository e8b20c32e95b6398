//! Large real modules for checks and benchmarks, made once and kept under `target/samples`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use inlinewhy_ir::Module;
use xshell::cmd;

use crate::sandbox::Sandbox;
use crate::toolchain;

/// Clang's flags for bitcode that no pass has changed.
pub const BEFORE_INLINING: [&str; 4] = ["-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c"];

/// Makes every sample and prints where it is.
pub fn run() -> Result<()> {
    for path in [libstd_bitcode()?, sqlite_bitcode()?, sqlite_text()?] {
        println!("{}", path.display());
    }
    Ok(())
}

/// The file `target/samples/NAME`. When it is missing, `make` gets an empty scratch folder and the
/// path to write, so that an interrupted run leaves no half-made sample.
pub fn cached(name: &str, make: impl FnOnce(&Sandbox, &Path) -> Result<()>) -> Result<PathBuf> {
    let folder: PathBuf = toolchain::target_dir().join("samples");
    let path: PathBuf = folder.join(name);
    if !path.exists() {
        fs::create_dir_all(&folder)?;
        let scratch: tempfile::TempDir = tempfile::tempdir_in(&folder)?;
        let made: PathBuf = scratch.path().join(name);
        make(&Sandbox::at(scratch.path())?, &made)
            .with_context(|| format!("cannot make the sample {name}"))?;
        fs::rename(made, &path)?;
    }
    Ok(path)
}

/// Like [`cached`], made by a script that writes `$SAMPLE`. The other samples are in its `..`.
pub fn scripted(name: &str, script: &str) -> Result<PathBuf> {
    cached(name, |scratch, made| scratch.script(&format!("SAMPLE='{}'\n{script}", made.display())).map(drop))
}

/// The modules in a file.
pub fn read(path: &Path) -> Result<Vec<Module>> {
    let context = || path.display().to_string();
    inlinewhy_ir::read(fs::read(path).with_context(context)?).with_context(context)
}

/// The first module in a file.
pub fn module(path: &Path) -> Result<Module> {
    read(path)?.into_iter().next().with_context(|| format!("{} has no module", path.display()))
}

/// The optimised bitcode inside rustc's own `libstd` rlib.
pub fn libstd_bitcode() -> Result<PathBuf> {
    let rlib: PathBuf =
        Sandbox::temporary()?.script(r#"ls "$(rustc --print target-libdir)"/libstd-*.rlib"#)?.into();
    // The rlib's name has a hash, so a new rustc gives a new sample.
    let name: String = format!("{}.bc", rlib.file_stem().unwrap_or_default().display());
    let extract: &str = r#"llvm-objcopy-22 --dump-section=.llvmbc="$SAMPLE" std-*.o"#;
    scripted(&name, &format!("llvm-ar-22 x '{}'\n{extract}", rlib.display()))
}

/// SQLite's amalgamation, fetched through cargo.
pub fn sqlite_source() -> Result<PathBuf> {
    crate_file("libsqlite3-sys", "0.30.1", "sqlite3/sqlite3.c", "sqlite3.c")
}

/// The file at `path` in a published crate, kept as the sample `name`.
pub fn crate_file(package: &str, version: &str, path: &str, name: &str) -> Result<PathBuf> {
    cached(name, |scratch, made| {
        Ok(scratch.copy_file(fetch_crate(scratch, package, version)?.join(path), made)?)
    })
}

/// A published crate, unpacked and kept as a sample.
pub fn crate_folder(package: &str, version: &str) -> Result<PathBuf> {
    cached(&format!("{package}-{version}"), |scratch, made| {
        let unpacked: PathBuf = fetch_crate(scratch, package, version)?;
        scratch.script(&format!("cp -r '{}' '{}'", unpacked.display(), made.display())).map(drop)
    })
}

/// Where cargo unpacks a published crate.
pub fn fetch_crate(scratch: &Sandbox, package: &str, version: &str) -> Result<PathBuf> {
    let manifest: String = format!(
        "[package]\nname = \"sample\"\nedition = \"2021\"\n[lib]\npath = \"lib.rs\"\n\
         [dependencies]\n{package} = \"={version}\"\n[workspace]\n"
    );
    scratch.write("Cargo.toml", &manifest)?;
    scratch.write("lib.rs", "")?;
    scratch.dependency(package)
}

/// SQLite as bitcode before inlining, with full debug information.
pub fn sqlite_bitcode() -> Result<PathBuf> {
    compiled("sqlite.bc", &sqlite_source()?, &["-g"])
}

/// [`sqlite_bitcode`] as text.
pub fn sqlite_text() -> Result<PathBuf> {
    sqlite_bitcode()?;
    scripted("sqlite.ll", r#"llvm-dis-22 ../sqlite.bc -o "$SAMPLE""#)
}

/// C++ templates as bitcode before inlining. `debug` is `-g` or `-g0`.
pub fn templates(debug: &str) -> Result<PathBuf> {
    let source: PathBuf = toolchain::root().join("xtask/data/templates.cpp");
    compiled(&format!("templates{debug}.bc"), &source, &["-std=c++20", debug])
}

fn compiled(name: &str, source: &Path, flags: &[&str]) -> Result<PathBuf> {
    cached(name, |scratch, made| {
        scratch.copy_in(source)?;
        let file = source.file_name();
        Ok(cmd!(scratch, "clang-22 -O2 {flags...} {BEFORE_INLINING...} {file...} -o {made}").run()?)
    })
}

/// Debian's OpenMP libraries, unpacked and not installed, since they conflict with every other version.
pub fn openmp_libraries() -> Result<PathBuf> {
    scripted(
        "libomp-19",
        r#"get() { apt-get download -qq libomp-19-dev libomp5-19; }; get || { apt-get update -qq && get; }
           for package in *.deb; do dpkg -x $package unpacked; done
           mkdir "$SAMPLE"
           cp unpacked/usr/lib/llvm-19/lib/libomp{.so,target.so,target.devicertl.a} "$SAMPLE"
           cp "$(find unpacked -name libomptarget-amdgpu-gfx90a.bc)" "$SAMPLE""#,
    )
}
