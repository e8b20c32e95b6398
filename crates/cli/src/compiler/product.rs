//! What a command gave when it was run to its end: warnings, code and symbols.

use std::path::Path;

use inlinewhy_ir::limits::MAX_FILE_SIZE;
use object::read::archive::ArchiveFile;
use object::{Object, ObjectKind, ObjectSection, ObjectSymbol, SectionKind};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::util::fs;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Product {
    /// That of its command.
    pub name: String,
    /// Without their places, which an edit moves.
    pub warnings: Vec<String>,
    /// The machine code in its objects and archives.
    pub object_bytes: u64,
    /// The machine code in what it linked.
    pub linked_bytes: u64,
    pub link_failure: Option<String>,
    /// The [`digest`] of each symbol that its objects offer to others.
    pub defined: Vec<u64>,
    pub undefined: Vec<String>,
}

pub fn digest(symbol: &str) -> u64 {
    xxh3_64(symbol.as_bytes())
}

/// The warnings in what clang, rustc or a linker said.
pub fn warnings_in(said: &str) -> impl Iterator<Item = String> {
    let is_quote = |line: &str| line.starts_with(|it: char| it.is_whitespace()) || line.contains(" | ");
    let texts = said.lines().filter(move |line| !is_quote(line)).filter_map(|line| {
        let rest: &str = line.strip_prefix("warning").or(line.split_once(": warning").map(|it| it.1))?;
        Some(rest.split_once(": ")?.1)
    });
    texts.filter(|text| !is_count(text)).map(str::to_owned)
}

/// rustc ends with a warning that only counts the others.
pub fn is_count(warning: &str) -> bool {
    warning.ends_with(" warning emitted") || warning.ends_with(" warnings emitted")
}

impl Product {
    /// Counts an object, an archive or a program. Any other file adds nothing.
    pub fn add_file(&mut self, path: &Path) {
        let bytes: Vec<u8> = fs::read(path, MAX_FILE_SIZE).unwrap_or_default();
        match ArchiveFile::parse(&*bytes) {
            Ok(archive) => (archive.members().map_while(Result::ok))
                .for_each(|member| self.add_code(member.data(&*bytes).unwrap_or_default())),
            Err(_) => self.add_code(&bytes),
        }
    }

    fn add_code(&mut self, bytes: &[u8]) {
        let Ok(file) = object::File::parse(bytes) else { return };
        let code = file.sections().filter(|section| section.kind() == SectionKind::Text);
        let size: u64 = code.fold(0, |sum, section| sum.saturating_add(section.size()));
        if file.kind() != ObjectKind::Relocatable {
            self.linked_bytes = self.linked_bytes.saturating_add(size);
            return;
        }
        self.object_bytes = self.object_bytes.saturating_add(size);
        for symbol in file.symbols().filter(|symbol| symbol.is_global()) {
            match symbol.name() {
                Ok(name) if !symbol.is_undefined() => self.defined.push(digest(name)),
                Ok(name) if !symbol.is_weak() => self.undefined.push(name.to_owned()),
                _ => {}
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn warnings_lose_their_places() {
        let said = "a.c:3:1: warning: unused 'f' [-Wunused]\n    3 | puts(\"a: warning: b\");\n\
                    1 warning generated.\nwarning[E0133]: unsafe\nwarning: 2 warnings emitted\n";
        assert_eq!(Vec::from_iter(warnings_in(said)), ["unused 'f' [-Wunused]", "unsafe"]);
    }
}
