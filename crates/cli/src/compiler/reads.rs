//! What a command has read, which says when its result still holds.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Reads {
    /// Sources, headers, and the files that options name.
    pub files: BTreeSet<PathBuf>,
    /// Where it looked for headers, besides the folders of those files.
    pub folders: BTreeSet<PathBuf>,
    pub programs: BTreeSet<PathBuf>,
    /// Whether it may have read more.
    pub is_partial: bool,
}

impl Reads {
    pub fn partial() -> Reads {
        Reads { is_partial: true, ..Reads::default() }
    }

    pub fn append(&mut self, other: Reads) {
        self.files.extend(other.files);
        self.folders.extend(other.folders);
        self.programs.extend(other.programs);
        self.is_partial |= other.is_partial;
    }

    /// Adds the prerequisites of a rule for make, as clang writes it in `folder`.
    pub fn add_rule(&mut self, rule: &str, folder: &Path) {
        let list: &str = rule.split_once(':').map_or("", |(_, list)| list);
        // No path has a NUL, so one can stand for a space that does not end a word.
        let list: String = list.replace("\\\r\n", " ").replace("\\\n", " ").replace("\\ ", "\0");
        let path = |word: &str| folder.join(word.replace('\0', " ").replace("\\#", "#").replace("$$", "$"));
        self.files.extend(list.split_ascii_whitespace().map(path));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_is_read_with_its_escapes() {
        let mut reads = Reads::default();
        reads.add_rule("ir: my\\ a.c \\\n  /usr/b\\#$$.h\n", Path::new("/top"));
        assert_eq!(Vec::from_iter(reads.files), [Path::new("/top/my a.c"), Path::new("/usr/b#$.h")]);
    }
}
