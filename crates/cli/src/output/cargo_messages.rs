//! Wraps rustc's diagnostics as `cargo --message-format=json` does.

use std::io::{self, Write};
use std::path::PathBuf;

use cargo_metadata::Package;
use inlinewhy_report::{Finding, Report, Sources, rustc};
use serde_json::{Value, json};

use crate::compiler::cargo::workspace::folder_of;

pub fn write(
    report: &Report,
    sources: &mut Sources,
    packages: &[Package],
    out: &mut dyn Write,
) -> io::Result<()> {
    let wrap = |message: Value, finding: Option<&Finding>| {
        let path: Option<PathBuf> = finding.and_then(|it| it.locations.first()).map(|at| at.path());
        let holds_it =
            |package: &&Package| path.as_ref().is_some_and(|path| path.starts_with(folder_of(package)));
        let innermost =
            packages.iter().filter(holds_it).max_by_key(|package| package.manifest_path.as_str().len());
        let Some(package) = innermost.or(packages.first()) else { return message };
        json!({
            "reason": "compiler-message",
            "package_id": package.id,
            "manifest_path": package.manifest_path,
            "target": package.targets.first(),
            "message": message,
        })
    };
    rustc::write(report, sources, &wrap, out)?;
    writeln!(out, "{}", json!({"reason": "build-finished", "success": report.errors.is_empty()}))
}
