//! Edits as a patch for `git apply` or `patch -p1`.

use std::path::{Path, PathBuf};

use similar::udiff::UnifiedHunkHeader;
use similar::{Algorithm, ChangeTag, DiffOp};

use super::texts::Edited;
use crate::util::fs::resolved;
use crate::util::stderr;

const CONTEXT_LINES: usize = 3;

/// Its paths start at the current folder, or above that when they must: no tool applies a path with `..`.
pub fn of(edited: &Edited) -> Vec<u8> {
    let current: PathBuf = resolved(Path::new("."));
    let holds_all = |folder: &&Path| edited.new.keys().all(|file| file.starts_with(folder));
    let top: &Path = current.ancestors().find(holds_all).unwrap_or(&current);
    if top != current {
        stderr::print_status(&format!("note: apply the patch in {}", top.display()));
    }
    let part = |(file, new): (&PathBuf, &Vec<u8>)| {
        let parts = file.strip_prefix(top).unwrap_or(file).iter().map(|part| part.to_string_lossy());
        of_file(&Vec::from_iter(parts).join("/"), &edited.old[file], new)
    };
    edited.new.iter().flat_map(part).collect()
}

/// Only a line feed ends a line, as in git, and the text may be in any encoding.
fn of_file(name: &str, old: &[u8], new: &[u8]) -> Vec<u8> {
    let [old, new]: [Vec<&[u8]>; 2] =
        [old, new].map(|text| text.split_inclusive(|&byte| byte == b'\n').collect());
    let mut patch: Vec<u8> = format!("--- {}\n+++ {}\n", spelled("a", name), spelled("b", name)).into_bytes();
    let steps: Vec<DiffOp> = similar::capture_diff_slices(Algorithm::Myers, &old, &new);
    for hunk in similar::group_diff_ops(steps, CONTEXT_LINES) {
        patch.extend(format!("{}\n", UnifiedHunkHeader::new(&hunk)).bytes());
        for change in hunk.iter().flat_map(|step| step.iter_changes(&old, &new)) {
            patch.push(match change.tag() {
                ChangeTag::Equal => b' ',
                ChangeTag::Delete => b'-',
                ChangeTag::Insert => b'+',
            });
            let line: &[u8] = change.value();
            patch.extend(line);
            if !line.ends_with(b"\n") {
                patch.extend(b"\n\\ No newline at end of file\n");
            }
        }
    }
    patch
}

/// A tab ends a name that has spaces.
fn spelled(side: &str, name: &str) -> String {
    let escapes: [(char, &str); 4] = [('\\', "\\\\"), ('"', "\\\""), ('\t', "\\t"), ('\n', "\\n")];
    match escapes.iter().fold(name.to_owned(), |name, (letter, escape)| name.replace(*letter, escape)) {
        escaped if escaped != name => format!("\"{side}/{escaped}\""),
        _ if name.contains(' ') => format!("{side}/{name}\t"),
        _ => format!("{side}/{name}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patch_keeps_every_byte() {
        assert_eq!(
            of_file("my a.c", b"\xe9\r\nf()", b"\xe9\r\ninline f()"),
            b"--- a/my a.c\t\n+++ b/my a.c\t\n@@ -1,2 +1,2 @@\n \xe9\r\n-f()\n\\ No newline at end of file\n\
              +inline f()\n\\ No newline at end of file\n"
        );
    }
}
