//! `cargo install`, from a git URL and from the packages that would be published.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Project;
use crate::toolchain;

/// A project with no `inlinewhy` on its path. All the installations share their built dependencies, and
/// none is optimised: that is not in question.
pub fn installer() -> Result<Project> {
    let mut project: Project = Project::new(Path::new("/nonexistent"))?;
    project.0.set_var("CARGO_BUILD_TARGET_DIR", toolchain::target_dir().join("install-check/target"));
    project.0.set_var("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0");
    Ok(project)
}

/// A repository with the working tree as it is now, and its one commit. The same tree gives the same commit.
pub fn snapshot() -> Result<(PathBuf, String)> {
    let repository: PathBuf = toolchain::target_dir().join("install-check/inlinewhy.git");
    let revision: String = installer()?.script(&format!(
        r#"export GIT_DIR='{}' GIT_{{AUTHOR,COMMITTER}}_DATE='@1000000000 +0000'
           mkdir -p "$GIT_DIR"; git init -q --bare; git -C "$ROOT" --work-tree=. add -A
           git update-ref HEAD $(git commit-tree -m snapshot $(git write-tree)); git rev-parse HEAD"#,
        repository.display()
    ))?;
    Ok((repository, revision))
}

pub fn from_git(_: &Path) -> Result<()> {
    let (repository, revision): (PathBuf, String) = snapshot()?;
    let url: String = format!("file://{}", repository.display());
    installed_by(&format!("cargo install --locked --root installed --git '{url}' --rev {revision} inlinewhy"))
}

/// The libraries are on no registry yet, so the installation is pointed at their unpacked packages.
pub fn from_packages(_: &Path) -> Result<()> {
    let script: &str = r#"set -e
        cargo package --manifest-path "$ROOT/Cargo.toml" --workspace --exclude xtask --no-verify --allow-dirty --target-dir made
        for package in made/package/*.crate; do tar xzf $package; done
        patches=()
        for folder in inlinewhy-*-$version; do
          patches+=(--config "patch.crates-io.${folder%-$version}.path='$PWD/$folder'")
        done
        cargo install --root installed --path inlinewhy-$version "${patches[@]}""#;
    installed_by(&format!("version={}\n{script}", env!("CARGO_PKG_VERSION")))
}

/// Runs the installation outside the checkout, and then both programs on a case of the corpus.
fn installed_by(script: &str) -> Result<()> {
    let installer: Project = installer()?;
    installer.succeed(script)?;

    let user: Project = Project::new(&installer.path("installed/bin"))?;
    user.script(r#"cp "$ROOT"/corpus/rust-intrinsic-in-plain-fn/{input.ll,lib.rs} ."#)?;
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
