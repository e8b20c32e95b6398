//! Finds a library's public functions that have no IR: rustc compiles generic and `#[inline]` code only
//! where it is used.
//!
//! The sources are read line by line and not parsed, so this can miss a function. It feeds only a notice.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use super::build::Unit;
use crate::input::save_temps::RUSTC;
use crate::util::fs::{file_name, files_in};

/// The names of such functions in `library`, given all the crates that have IR.
pub fn functions(library: &Unit, units: &[&Unit]) -> Vec<String> {
    let mut names: BTreeSet<String> = BTreeSet::new();
    for source in sources(library) {
        names.extend(deferred(&String::from_utf8_lossy(&fs::read(source).unwrap_or_default())));
    }
    for path in units.iter().flat_map(|unit| files_in(&unit.folder)) {
        if !names.is_empty() && file_name(&path).ends_with(RUSTC[0]) {
            remove_mangled(&mut names, &fs::read(path).unwrap_or_default());
        }
    }
    names.into_iter().collect()
}

/// rustc's list of what it read has an empty rule for each file.
fn sources(unit: &Unit) -> Vec<PathBuf> {
    let list = unit.record.outputs.iter().find(|stamp| file_name(&stamp.path).ends_with(".d"));
    let text: String = list.and_then(|stamp| fs::read_to_string(&stamp.path).ok()).unwrap_or_default();
    (text.lines().filter_map(|line| line.strip_suffix(':')).filter(|name| name.ends_with(".rs")))
        .map(|name| unit.record.folder.join(name.replace("\\ ", " ")))
        .collect()
}

/// The public functions in a source that are generic or `#[inline]`.
fn deferred(source: &str) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    let (mut is_inline, mut generic_depth): (bool, Option<usize>) = (false, None);
    for line in source.lines() {
        let code: &str = line.trim_start();
        let depth: usize = line.len() - code.len();
        if let Some(rest) = code.strip_prefix("impl") {
            generic_depth = has_type_parameters(rest).then_some(depth);
        } else if code.starts_with('}') && generic_depth == Some(depth) {
            generic_depth = None;
        }
        is_inline |= code.starts_with("#[inline") && !code.starts_with("#[inline(never");
        let Some((start, rest)) = code.split_once("fn ").filter(|_| !code.starts_with("//")) else {
            continue;
        };
        let end: usize =
            rest.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').unwrap_or(rest.len());
        let parameters: &str = rest.split("->").next().unwrap_or(rest);
        let is_generic: bool =
            generic_depth.is_some() || has_type_parameters(&rest[end..]) || parameters.contains("impl ");
        if (std::mem::take(&mut is_inline) || is_generic)
            && end > 0
            && start.split(' ').any(|word| word == "pub")
        {
            names.push(rest[..end].to_owned());
        }
    }
    names
}

/// Whether the text starts with a list such as `<'a, T>` that holds more than lifetimes.
fn has_type_parameters(text: &str) -> bool {
    let list: &str = text.strip_prefix('<').and_then(|rest| rest.split('>').next()).unwrap_or_default();
    list.split(',').any(|parameter| parameter.trim_start().starts_with(char::is_alphabetic))
}

/// Both of rustc's manglings spell a name after its length, and bitcode stores symbols as plain bytes. The
/// debug information also has those of the functions that rustc inlined by itself.
fn remove_mangled(names: &mut BTreeSet<String>, bitcode: &[u8]) {
    for start in 2..bitcode.len() {
        if bitcode[start - 1].is_ascii_digit()
            && (bitcode[start].is_ascii_alphabetic() || bitcode[start] == b'_')
        {
            let units: usize = usize::from(bitcode[start - 1] - b'0');
            let tens: usize = char::from(bitcode[start - 2]).to_digit(10).unwrap_or(0) as usize;
            for length in [units, tens * 10 + units] {
                if let Some(name) =
                    bitcode.get(start..start + length).and_then(|bytes| str::from_utf8(bytes).ok())
                {
                    names.remove(name);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_public_generic_or_inline_functions_wait_for_a_user() {
        let source = "#[inline]\n/// Like fn other.\npub unsafe fn hinted() {}\npub fn plain<'a>() -> impl Sized {}\n\
                      #[inline(never)]\npub fn apart() {}\nfn private<T>() {}\npub fn each(f: impl Fn()) {}\n\
                      impl<T> Ring<T> {\n    pub fn push(&self) {\n    }\n}\npub fn last() {}\n";
        assert_eq!(deferred(source), ["hinted", "each", "push"]);
    }

    #[test]
    fn a_name_is_found_after_one_that_ends_in_a_digit() {
        let mut names = BTreeSet::from(["sum", "reverse_bytes", "reverse"].map(String::from));
        remove_mangled(&mut names, b"\0_ZN4sse23sum17h0E _RNvC1a13reverse_bytes");
        assert_eq!(Vec::from_iter(names), ["reverse"]);
    }
}
