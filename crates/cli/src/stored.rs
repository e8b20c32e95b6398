//! Reads the JSON reports of earlier runs.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use inlinewhy_report::Report;

use crate::inputs::{describe, is_pipe};

const MAX_REPORT_BYTES: u64 = 4 << 30;

/// The report in a file or a pipe. An error names the file.
pub fn read(path: &Path) -> Result<Report> {
    let unreadable = |error: io::Error| anyhow!("{}: {}", path.display(), describe(&error));
    let too_large = || format!("{}: larger than the limit of 4 GiB", path.display());
    let metadata: fs::Metadata = fs::metadata(path).map_err(unreadable)?;
    ensure!(metadata.is_file() || is_pipe(&metadata), "{}: not a file", path.display());
    ensure!(metadata.len() <= MAX_REPORT_BYTES, too_large());
    let mut bytes: Vec<u8> = Vec::new();
    (File::open(path).and_then(|file| file.take(MAX_REPORT_BYTES + 1).read_to_end(&mut bytes)))
        .map_err(unreadable)?;
    ensure!(bytes.len() as u64 <= MAX_REPORT_BYTES, too_large());
    Report::from_json(&inlinewhy_ir::decode_text(&bytes))
        .map_err(|error| anyhow!("{}: {error}", path.display()))
}
