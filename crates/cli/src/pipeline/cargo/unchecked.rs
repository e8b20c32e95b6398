//! Says what a cargo build left unchecked, and how to reach it.

use std::collections::HashSet;
use std::path::Path;

use cargo_metadata::Package;
use inlinewhy_report::text::count;

use crate::compiler::cargo::deferred::Function;
use crate::compiler::cargo::workspace;
use crate::util::fs::shown;

/// How many functions or files a notice names.
const MAX_NAMED: usize = 3;

/// For a library as a whole.
pub fn in_library(functions: &[&Function], package: &Package, failure: Option<&str>) -> String {
    let amount: String = count(functions.len() as u64, "public function");
    format!(
        "This build has no IR for {amount} of `{}` ({}): {}",
        package.name,
        names(functions),
        advice(package, failure)
    )
}

/// For a file that the user named.
pub fn in_file(file: &Path, functions: &[&Function], package: &Package, failure: Option<&str>) -> String {
    let amount: String = count(functions.len() as u64, "function");
    format!(
        "Not checked: {amount} in {} ({}), since {}",
        shown(file),
        names(functions),
        advice(package, failure)
    )
}

/// For sources that the user named, and that no crate of the build has.
pub fn outside_build(files: &[&Path]) -> String {
    let listed: String = listed(files.iter().map(|file| shown(file)));
    format!("Not checked: {} that this build does not compile ({listed}).", count(files.len() as u64, "file"))
}

fn names(functions: &[&Function]) -> String {
    listed(functions.iter().map(|Function { name, file, line, .. }| match name {
        Some(name) => format!("`{name}`"),
        None => format!("{}:{line}", shown(file)),
    }))
}

fn listed(names: impl Iterator<Item = String>) -> String {
    let mut seen: HashSet<String> = HashSet::new();
    let mut names = names.filter(|name| seen.insert(name.clone()));
    let mut first: Vec<String> = names.by_ref().take(MAX_NAMED).collect();
    first.extend(names.next().map(|_| "...".to_owned()));
    first.join(", ")
}

/// `failure` is why rustc would not compile the `#[inline]` functions on their own.
fn advice(package: &Package, failure: Option<&str>) -> String {
    let cause: String = match failure {
        Some(error) => format!("rustc cannot compile the library's unused code on its own ({error})"),
        None => "generic and async code is compiled only where it is used".to_owned(),
    };
    let target: String = match workspace::likely_user(package) {
        Some(flags) => format!("`cargo inlinewhy -p {} {flags}`", package.name),
        None => "the unit tests (`cargo inlinewhy --tests`) or a new example".to_owned(),
    };
    format!("{cause}. Check a target that uses it, such as {target}.")
}
