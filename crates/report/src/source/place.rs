//! Where a finding is, as a code host wants it: by a path from the top of the repository.

use std::path::Path;

use super::span::Span;
use crate::{Finding, Location, SourceFile, Sources};

#[derive(Debug)]
pub(crate) struct Place {
    /// With forward slashes; absolute only when the file is outside the repository.
    pub path: String,
    /// From 1.
    pub line: u32,
    /// In UTF-16 units from 1, where compilers count bytes.
    pub column: Option<u32>,
}

impl Place {
    /// The first call site; without one, a labelled function; and without debug information, the input.
    pub fn of_finding(finding: &Finding, sources: &mut Sources) -> Place {
        match finding.main_place() {
            Some((at, word)) => Place::of(at, word, finding, sources),
            None => Place {
                path: slashed(&sources.in_repository(Path::new(finding.file()))),
                line: 1,
                column: None,
            },
        }
    }

    /// Where the picture's underline starts; without the source, where the compiler said.
    pub fn of(at: &Location, word: Option<&str>, finding: &Finding, sources: &mut Sources) -> Place {
        let path: String = slashed(&match sources.file_of(at, finding) {
            Some(file) => sources.in_repository(Path::new(file.name())),
            // It was built elsewhere, most likely from the top of its own checkout.
            None if Path::new(&at.file).is_relative() && Sources::has_moved(at) => at.file.clone().into(),
            None if at.path().is_relative() => at.path(),
            None => sources.in_repository(&at.path()),
        });
        let Some(Span { file, line, bytes, is_whole_line }) = sources.span(at, word, finding) else {
            return Place {
                path,
                line: at.line.max(1),
                column: (at.line > 0 && at.column > 0).then_some(at.column),
            };
        };
        let before: &str = &file.line(line).unwrap_or_default()[..bytes.start];
        Place { path, line, column: (!is_whole_line).then(|| before.encode_utf16().count() as u32 + 1) }
    }
}

impl Sources {
    /// The path that a code host has for a file that was read.
    pub(crate) fn host_path(&self, file: &SourceFile) -> String {
        slashed(&self.in_repository(Path::new(file.name())))
    }
}

fn slashed(path: &Path) -> String {
    path.strip_prefix(".").unwrap_or(path).to_string_lossy().replace('\\', "/")
}
