//! Command lines as lists of words: quoting, response files, and taking options out.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::util::fs::read_text;

/// Response files may name each other, and so themselves.
const MAX_RESPONSE_FILES: usize = 1000;
const MAX_RESPONSE_BYTES: u64 = 64 << 20;

/// Splits as a shell would, but expands nothing.
pub fn split(text: &str) -> Option<Vec<String>> {
    if cfg!(windows) { split_as_windows(text) } else { shlex::split(text) }
}

/// Windows has backslashes in its paths, and escapes only quotes with them.
pub fn split_as_windows(text: &str) -> Option<Vec<String>> {
    shlex::split(&text.replace('\\', "\\\\").replace("\\\\\"", "\\\""))
}

/// rustc's response files hold one word a line.
pub fn lines(text: &str) -> Option<Vec<String>> {
    Some(text.lines().map(str::to_owned).collect())
}

/// Replaces each `@FILE` with its words. One that names no file is left, as compilers leave it.
pub fn expand(
    words: &[String],
    folder: &Path,
    split: fn(&str) -> Option<Vec<String>>,
) -> Result<Vec<String>> {
    let mut pending: Vec<String> = words.iter().rev().cloned().collect();
    let mut expanded: Vec<String> = Vec::new();
    let (mut files, mut bytes): (usize, u64) = (0, 0);
    while let Some(word) = pending.pop() {
        let Some(path): Option<PathBuf> =
            word.strip_prefix('@').map(|name| folder.join(name)).filter(|path| path.is_file())
        else {
            expanded.push(word);
            continue;
        };
        files += 1;
        bytes += path.metadata().map_or(0, |metadata| metadata.len());
        ensure!(files <= MAX_RESPONSE_FILES, "{word}: the response files include each other without end");
        ensure!(
            bytes <= MAX_RESPONSE_BYTES,
            "{word}: the response files are larger than the limit of 64 MiB"
        );
        let text: String = read_text(&path, MAX_RESPONSE_BYTES).context(word.clone())?.replace("\r\n", "\n");
        pending.extend(
            split(&text).with_context(|| format!("{word}: a quote is not closed"))?.into_iter().rev(),
        );
    }
    Ok(expanded)
}

/// The words without some options. In a pattern, a final space stands for a value in the next word,
/// and a final `*` for any rest of the word.
pub fn without(words: &[String], patterns: &[&str]) -> Vec<String> {
    let mut kept: Vec<String> = Vec::new();
    let mut rest = words.iter();
    while let Some(word) = rest.next() {
        let matches = |pattern: &&&str| match pattern.strip_suffix('*') {
            Some(start) => word.starts_with(start),
            None => word == pattern.trim_end(),
        };
        match patterns.iter().find(matches) {
            Some(pattern) if pattern.ends_with(' ') => drop(rest.next()),
            Some(_) => {}
            None => kept.push(word.clone()),
        }
    }
    kept
}

/// The word after the last `option`.
pub fn value<'w>(words: &'w [String], option: &str) -> Option<&'w str> {
    words.windows(2).rev().find(|pair| pair[0] == option).map(|pair| pair[1].as_str())
}

/// What follows `start` in the last word that begins with it.
pub fn joined<'w>(words: &'w [String], start: &str) -> Option<&'w str> {
    words.iter().rev().find_map(|word| word.strip_prefix(start))
}

pub fn has(words: &[String], option: &str) -> bool {
    words.iter().any(|word| word == option)
}

#[cfg(test)]
pub fn of(text: &str) -> Vec<String> {
    shlex::split(text).unwrap()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn options_go_with_their_values() {
        let words = of("-c -MJ a.json -MJb.json -save-temps -O2 -MJ");
        assert_eq!(without(&words, &["-MJ ", "-MJ*", "-save-temps"]), ["-c", "-O2"]);
    }

    #[test]
    fn response_files_nest_and_may_come_from_windows() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("a.rsp"), "\u{feff}-I\"my dir\"\r\n@b.rsp\r\n").unwrap();
        fs::write(folder.path().join("b.rsp"), "'-DX=$(y)'").unwrap();
        let words = expand(&of("-c @a.rsp @rpath"), folder.path(), split).unwrap();
        assert_eq!(words, ["-c", "-Imy dir", "-DX=$(y)", "@rpath"]);
    }

    #[test]
    fn a_response_file_that_names_itself_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("a"), "@a @a").unwrap();
        assert!(expand(&of("@a"), folder.path(), split).unwrap_err().to_string().contains("without end"));
    }
}
