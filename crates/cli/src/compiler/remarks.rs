//! Has compilers print what their inliner decides.
//!
//! Printed remarks are the cheapest form, and the only one for which LLVM counts each cost to its end.

use std::fs;
use std::io::{self, BufRead, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;

use super::command::Rejected;
use super::product;

pub const FILE_NAME: &str = "remarks.txt";
/// For `clang -cc1`. They come last, so that none of the user's filters or reshapes the remarks.
pub const OF_CLANG: [&str; 6] = [
    "-Rpass=inline",
    "-Rpass-missed=inline",
    "-fno-caret-diagnostics",
    "-fmessage-length=0",
    "-fdiagnostics-format",
    "clang",
];
pub const OF_LLVM: [&str; 2] = ["-pass-remarks=inline", "-pass-remarks-missed=inline"];
pub const OF_RUSTC: &str = "-Cremark=inline";

/// Writes what a compiler `said`.
pub fn save(path: &Path, said: &str) -> Result<PathBuf> {
    fs::write(path, said).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(path.to_owned())
}

/// The remarks that we asked for would bury a compiler's complaint.
pub fn drop_from(mut error: anyhow::Error) -> anyhow::Error {
    if let Some(rejected) = error.downcast_mut::<Rejected>() {
        let is_remark = |line: &str| {
            line.contains(" inlined into ") || line.starts_with("remark: ") || is_from_rustc(line)
        };
        rejected.drop_lines(is_remark);
    }
    error
}

fn is_from_rustc(text: &str) -> bool {
    [" inline (success): ", " inline (missed): ", " inline (analysis): "].iter().any(|it| text.contains(it))
}

/// Takes the remarks out of the JSON that rustc prints. Cargo gets each other line at once, since it starts
/// on the next crate when one says that the metadata is written. Also notes the `warnings`.
pub fn sift(
    said: impl BufRead,
    remarks: &mut dyn Write,
    rest: &mut dyn Write,
    warnings: &mut Vec<String>,
) -> io::Result<()> {
    #[derive(Deserialize)]
    struct Diagnostic {
        level: String,
        message: String,
    }

    // After a failure to write, rustc must still be read to its end.
    let mut result: io::Result<()> = Ok(());
    for line in said.split(b'\n') {
        let mut line: Vec<u8> = line?;
        line.push(b'\n');
        result = result.and(match serde_json::from_slice(&line) {
            Ok(Diagnostic { level, message }) if level == "note" && is_from_rustc(&message) => {
                writeln!(remarks, "note: {message}")
            }
            Ok(Diagnostic { level, message }) if level == "warning" && !product::is_count(&message) => {
                warnings.push(message);
                rest.write_all(&line)
            }
            _ => rest.write_all(&line),
        });
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cargo_gets_all_but_the_remarks() {
        let others =
            "{\"level\":\"error\",\"message\":\"a inline (missed): b\"}\n{\"artifact\":\"a\"}\ntext\n";
        let said = format!("{{\"level\":\"note\",\"message\":\"a.rs:1:2 inline (missed): f\"}}\n{others}");
        let (mut remarks, mut rest) = (Vec::new(), Vec::new());
        sift(said.as_bytes(), &mut remarks, &mut rest, &mut Vec::new()).unwrap();
        assert_eq!((&*remarks, &*rest), (&b"note: a.rs:1:2 inline (missed): f\n"[..], others.as_bytes()));
    }
}
