//! Reads the JSON reports of earlier runs.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use inlinewhy_report::{InputError, Report};

use crate::inputs::{describe, is_pipe};

const MAX_REPORT_BYTES: u64 = 4 << 30;
const TOO_LARGE: &str = "larger than the limit of 4 GiB";

/// The report in a file or a pipe.
pub fn read(path: &Path) -> Result<Report, InputError> {
    read_file(path).map_err(|error| InputError::new(path.display().to_string(), error))
}

fn read_file(path: &Path) -> Result<Report> {
    let unreadable = |error: io::Error| anyhow!(describe(&error));
    let metadata: fs::Metadata = fs::metadata(path).map_err(unreadable)?;
    ensure!(metadata.is_file() || is_pipe(&metadata), "not a file");
    ensure!(metadata.len() <= MAX_REPORT_BYTES, TOO_LARGE);
    let mut bytes: Vec<u8> = Vec::new();
    (File::open(path).and_then(|file| file.take(MAX_REPORT_BYTES + 1).read_to_end(&mut bytes)))
        .map_err(unreadable)?;
    ensure!(bytes.len() as u64 <= MAX_REPORT_BYTES, TOO_LARGE);
    Ok(Report::from_json(&inlinewhy_ir::decode_text(&bytes))?)
}
