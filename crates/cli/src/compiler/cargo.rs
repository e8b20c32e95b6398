//! Builds a cargo workspace with its IR kept.

pub mod build;
pub mod deferred;
pub mod library;
pub mod workspace;
pub mod wrapper;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use inlinewhy_report::InputError;

use self::workspace::{Start, Workspace};
use super::command;
use crate::util::fs::{absolute, shown};

/// What to build.
#[derive(Debug, Clone)]
pub struct Request<'a> {
    pub manifest: Option<&'a Path>,
    /// For `cargo build`.
    pub flags: Vec<String>,
    /// When there are any, they choose the packages.
    pub files: &'a [PathBuf],
    pub with_dependencies: bool,
    pub keep: Option<&'a Path>,
}

/// What a request comes to.
#[derive(Debug)]
pub struct Plan {
    /// The workspaces to build, each with its share of the files. A file outside any is nobody's.
    pub workspaces: Vec<(Workspace, Vec<PathBuf>)>,
    pub errors: Vec<InputError>,
}

impl Plan {
    /// The nearest folder above all those that cargo runs in, unless it runs in the current one.
    pub fn folder(&self) -> Option<&Path> {
        let folders: Vec<&Path> = self
            .workspaces
            .iter()
            .map(|(workspace, _)| workspace.start.folder.as_deref())
            .collect::<Option<_>>()?;
        folders.first()?.ancestors().find(|above| folders.iter().all(|folder| folder.starts_with(above)))
    }
}

pub fn plan(request: &Request<'_>) -> Plan {
    let mut errors: Vec<InputError> = Vec::new();
    let mut load = |manifest: Option<&Path>| {
        let name: String = shown(manifest.unwrap_or(Path::new("Cargo.toml")));
        let start: Result<Start> = match manifest {
            Some(manifest) if !request.files.is_empty() => Start::inside(manifest),
            _ => Ok(Start::here(manifest)),
        };
        start.and_then(Workspace::of).map_err(|error| errors.push(command::failed(&name, &error))).ok()
    };
    let mut found: Vec<(Workspace, Vec<PathBuf>)> = Vec::new();
    if request.manifest.is_some() || request.files.is_empty() {
        found.extend(load(request.manifest).map(|workspace| (workspace, Vec::new())));
    }
    let mut tried: HashSet<PathBuf> = HashSet::new();
    for file in request.files.iter().map(|file| absolute(file)) {
        let Some(manifest) = workspace::manifest_of(&file) else { continue };
        if let Some((_, files)) = found.iter_mut().find(|(workspace, _)| workspace.holds(&manifest)) {
            files.push(file);
        } else if request.manifest.is_none() && tried.insert(manifest.clone()) {
            found.extend(load(Some(&manifest)).map(|workspace| (workspace, vec![file])));
        }
    }
    found.retain(|(_, files)| files.is_empty() == request.files.is_empty());
    Plan { workspaces: found, errors }
}
