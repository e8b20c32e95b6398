//! `cargo install`, from a git URL and from the packages that would be published.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Project;
use crate::toolchain;

fn workshop() -> PathBuf {
    toolchain::target_dir().join("install-check")
}

/// All the installations share their built dependencies, and none is optimised: that is not in question.
pub fn quick_build() -> [(&'static str, OsString); 2] {
    [("CARGO_TARGET_DIR", workshop().join("target").into()), ("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0".into())]
}

/// A repository with the working tree as it is now, and its one commit. The same tree gives the same commit.
pub fn snapshot() -> Result<(PathBuf, String)> {
    let repository: PathBuf = workshop().join("inlinewhy.git");
    let mut project: Project = Project::new(Path::new("/nonexistent"))?;
    project.environment.extend([("GIT_DIR", repository.clone().into()), ("TOP", toolchain::root().into())]);
    project
        .environment
        .extend(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"].map(|name| (name, "@1000000000 +0000".into())));
    fs::create_dir_all(&repository)?;
    let script: &str = "git init -q --bare && git -C \"$TOP\" --work-tree=. add -A && \
                        git update-ref HEAD $(git commit-tree -m snapshot $(git write-tree)) && git rev-parse HEAD";
    Ok((repository, project.streams(script, 0)?.0.trim().to_owned()))
}

pub fn from_git(_: &Path) -> Result<()> {
    let (repository, revision): (PathBuf, String) = snapshot()?;
    let url: String = format!("file://{}", repository.display());
    installed_by(&format!("cargo install --locked --root installed --git '{url}' --rev {revision} inlinewhy"))
}

/// The libraries are on no registry yet, so the installation is pointed at their unpacked packages.
pub fn from_packages(_: &Path) -> Result<()> {
    installed_by(&format!(
        "set -e
         cargo package --manifest-path '{}' --workspace --exclude xtask --no-verify --allow-dirty --target-dir made
         for package in made/package/*.crate; do tar xzf $package; done
         version={}
         patches=()
         for folder in inlinewhy-*-$version; do
           patches+=(--config \"patch.crates-io.${{folder%-$version}}.path='$PWD/$folder'\")
         done
         cargo install --root installed --path inlinewhy-$version \"${{patches[@]}}\"",
        toolchain::root().join("Cargo.toml").display(),
        env!("CARGO_PKG_VERSION"),
    ))
}

/// Runs the installation outside the checkout, and then both programs on a case of the corpus.
fn installed_by(script: &str) -> Result<()> {
    let mut installer: Project = Project::new(Path::new("/nonexistent"))?;
    installer.environment.extend(quick_build());
    installer.succeed(script)?;

    let user: Project = Project::new(&installer.folder.join("installed/bin"))?;
    let case: PathBuf = toolchain::root().join("corpus/rust-intrinsic-in-plain-fn");
    for file in ["input.ll", "lib.rs"] {
        fs::copy(case.join(file), user.folder.join(file))?;
    }
    user.write("Cargo.toml", "[package]\nname = 'case'\nedition = '2021'\n[lib]\npath = 'lib.rs'\n")?;
    for line in ["inlinewhy explain input.ll", "cargo inlinewhy"] {
        user.expect(
            line,
            1,
            &["`_mm_shuffle_epi8` stays a call in `reverse_bytes`", "lacks ssse3", "lib.rs:5:14"],
        )?;
    }
    Ok(())
}
