//! Decides which folders a report may quote sources from, and rewrites source paths.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use inlinewhy_report::{Report, Sources};

use crate::args::{Remapping, ReportArgs};

/// A folder that holds one of these is the top of a checkout.
const CHECKOUT_MARKERS: [&str; 4] = [".git", ".hg", ".jj", ".svn"];
/// Outside a checkout, a folder that holds one of these is part of the project.
const PROJECT_MARKERS: [&str; 5] =
    ["inlinewhy.toml", "Cargo.toml", "CMakeLists.txt", "meson.build", "Makefile"];

/// The roots on the command line; or else the projects around the current folder and the inputs,
/// and the crates that cargo has downloaded.
pub(super) fn sources(args: &ReportArgs, inputs: &[PathBuf]) -> Sources {
    let current: PathBuf = env::current_dir().unwrap_or_default();
    let mut sources: Sources = Sources::new(&current);
    if let Some(top) = current.ancestors().find(|folder| holds(folder, &CHECKOUT_MARKERS)) {
        sources.set_repository(top);
    }
    for root in &args.source_root {
        sources.search(root);
    }
    if !args.source_root.is_empty() {
        return sources;
    }
    for remapping in &args.remap_path_prefix {
        sources.allow(&remapping.to);
    }
    let folders: BTreeSet<PathBuf> = (inputs.iter().filter_map(|input| fs::canonicalize(input).ok()))
        .map(|path| if path.is_dir() { path } else { path.with_file_name("") })
        .chain([current])
        .collect();
    // The top of the file system would allow everything.
    for folder in folders.iter().filter(|folder| folder.parent().is_some()) {
        sources.allow(folder);
        sources.allow(project_around(folder).unwrap_or(folder));
    }
    cargo_downloads().iter().for_each(|folder| sources.allow(folder));
    sources
}

/// Where cargo unpacks dependencies.
pub(super) fn cargo_downloads() -> Vec<PathBuf> {
    let cargo_home: Option<PathBuf> =
        env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")));
    cargo_home.iter().flat_map(|home| [home.join("registry/src"), home.join("git/checkouts")]).collect()
}

/// The nearest checkout, or else the outermost project. A home folder is neither.
fn project_around(folder: &Path) -> Option<&Path> {
    let home: Option<PathBuf> = env::home_dir();
    let above =
        || folder.ancestors().take_while(|path| path.parent().is_some() && Some(*path) != home.as_deref());
    (above().find(|path| holds(path, &CHECKOUT_MARKERS)))
        .or_else(|| above().filter(|path| holds(path, &PROJECT_MARKERS)).last())
}

fn holds(folder: &Path, markers: &[&str]) -> bool {
    markers.iter().any(|marker| folder.join(marker).exists())
}

/// Applies `--remap-path-prefix` to every location.
pub(super) fn remap(report: &mut Report, remappings: &[Remapping]) {
    if remappings.is_empty() {
        return;
    }
    for finding in &mut report.findings {
        let labelled = finding.labels.iter_mut().filter_map(|label| label.location.as_mut());
        let locations =
            finding.locations.iter_mut().chain(labelled).map(|at| (&mut at.directory, &mut at.file));
        let changed =
            finding.fixes.iter_mut().flat_map(|fix| &mut fix.changes).map(|change| &mut change.function);
        for (directory, file) in locations.chain(changed.map(|at| (&mut at.directory, &mut at.file))) {
            if let Some(path) =
                remappings.iter().rev().find_map(|remapping| remapped(directory, file, remapping))
            {
                *file = path.strip_prefix(".").unwrap_or(&path).display().to_string();
                directory.clear();
            }
        }
    }
}

fn remapped(directory: &str, file: &str, remapping: &Remapping) -> Option<PathBuf> {
    let whole: PathBuf = Path::new(directory).join(file);
    let rest: &Path = whole
        .strip_prefix(&remapping.from)
        .or_else(|_| Path::new(file).strip_prefix(&remapping.from))
        .ok()?;
    Some(remapping.to.join(rest))
}
