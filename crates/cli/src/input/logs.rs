//! Reads the logs and records that the command line names.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use inlinewhy_core::triage::Log;
use inlinewhy_remarks::limits::MAX_BITSTREAM;
use inlinewhy_remarks::{Companion, Entry, Error};
use inlinewhy_report::InputError;
use inlinewhy_report::text::elide;

use super::walk::{InputFile, Inputs};
use crate::util::fs::{self, describe};

/// What logs and records are called. A folder's other files, such as sources, are not opened.
const EXTENSIONS: [&str; 12] =
    ["log", "txt", "out", "err", "stderr", "remarks", "json", "jsonl", "yaml", "yml", "bitstream", "gz"];
/// How many unreadable lines are shown, and how much of each.
const MAX_SHOWN: usize = 5;
const MAX_SHOWN_LENGTH: usize = 300;

#[derive(Debug, Default)]
pub struct Logs {
    pub log: Log,
    pub unreadable: u64,
    pub unreadable_lines: Vec<String>,
    pub errors: Vec<InputError>,
}

impl Logs {
    /// One after another, since a later remark can answer an earlier one.
    pub fn read(paths: &[PathBuf]) -> Logs {
        let Inputs { files, errors, .. } = Inputs::find(paths);
        let mut logs: Logs = Logs { errors, ..Logs::default() };
        for file in &files {
            let is_named: bool = paths.contains(&file.path);
            if !is_named && !may_be_log(&file.path) {
                continue;
            }
            let message: String = match logs.add(file) {
                Ok(()) => continue,
                Err(Error::Code | Error::Binary) if !is_named => continue,
                Err(error @ Error::Code) => {
                    format!("{error}; pass IR with --ir, or run `inlinewhy check` on it")
                }
                Err(Error::Io(error)) => describe(&error),
                Err(error) => error.to_string(),
            };
            logs.errors.push(InputError::new(&file.name, message));
        }
        logs
    }

    fn add(&mut self, file: &InputFile) -> Result<(), Error> {
        if file.bytes > MAX_BITSTREAM && is_bitstream(&file.path)? {
            return Err(Error::Io(fs::too_large(MAX_BITSTREAM)));
        }
        let was_empty: bool = self.log.is_empty();
        let input: Box<dyn Read> = if file.path == Path::new("-") {
            Box::new(io::stdin().lock())
        } else {
            Box::new(File::open(&file.path)?)
        };
        inlinewhy_remarks::read(input, &|wanted| companion(&file.path, wanted), &mut |entry| match entry {
            Entry::Remark(remark) => self.log.add(&file.name, &remark),
            Entry::Unreadable { line, text } => {
                self.unreadable += 1;
                if self.unreadable_lines.len() < MAX_SHOWN {
                    self.unreadable_lines.push(format!(
                        "{}:{line}: {}",
                        file.name,
                        elide(text, MAX_SHOWN_LENGTH)
                    ));
                }
            }
            _ => {}
        })?;
        // A log may start with a dump of IR, so only a file without remarks is taken for a module.
        let is_ir: bool = was_empty && self.log.is_empty() && inlinewhy_ir::sniff(&fs::start_of(&file.path));
        if is_ir { Err(Error::Code) } else { Ok(()) }
    }
}

/// Whether a walk of its folder would take remarks from this file.
pub fn has_remarks(path: &Path) -> bool {
    may_be_log(path) && !Logs::read(&[path.to_path_buf()]).log.is_empty()
}

fn is_bitstream(path: &Path) -> io::Result<bool> {
    let mut magic: [u8; 4] = [0; 4];
    File::open(path)?.read_exact(&mut magic)?;
    Ok(&magic == b"RMRK")
}

fn may_be_log(path: &Path) -> bool {
    let name: String = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    // A record's extension can be followed by a number, as in `a.opt.bitstream.thin.1`.
    let mut extensions = name.split('.').skip(1);
    !name.contains('.') || extensions.any(|extension| EXTENSIONS.contains(&extension))
}

/// The other half of a bitstream record, which is looked for beside `path` first.
fn companion(path: &Path, wanted: Companion<'_>) -> Option<Vec<u8>> {
    let name: &str = path.file_name()?.to_str()?;
    let candidates: Vec<PathBuf> = match wanted {
        Companion::Object => {
            let stem: &str = name.rsplit_once(".opt.").or_else(|| name.rsplit_once('.'))?.0;
            vec![path.with_file_name(format!("{stem}.o"))]
        }
        Companion::Record(recorded) => {
            vec![path.with_file_name(Path::new(recorded).file_name()?), recorded.into()]
        }
        _ => Vec::new(),
    };
    candidates.iter().find_map(|path| fs::read(path, MAX_BITSTREAM).ok())
}
