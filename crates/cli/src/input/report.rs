//! Reads the JSON reports of earlier runs.

use std::fs::File;
use std::io;
use std::path::Path;

use inlinewhy_report::{InputError, Report};

use crate::util::fs;

const MAX_BYTES: u64 = 4 << 30;

/// The report in a file or a pipe.
pub fn read(path: &Path) -> Result<Report, InputError> {
    let failure = |message: String| InputError::new(path.display().to_string(), message);
    let bytes: io::Result<Vec<u8>> = match fs::is_pipe(path) {
        true => File::open(path).and_then(|pipe| fs::read_limited(pipe, 0, MAX_BYTES)),
        false => fs::read(path, MAX_BYTES),
    };
    let bytes: Vec<u8> = bytes.map_err(|error| failure(fs::describe(&error)))?;
    Report::from_json(&fs::decode(&bytes)).map_err(|error| failure(error.to_string()))
}
