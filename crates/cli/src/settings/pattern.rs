//! The patterns that settings match functions and files with.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};

use crate::util::fs::absolute;

/// A function's name, in which `*` is any text. Nothing else is special, since names hold brackets,
/// braces and question marks.
#[derive(Debug, Clone, Hash, serde::Serialize)]
pub struct NamePattern(String);

impl NamePattern {
    pub fn new(pattern: &str) -> NamePattern {
        NamePattern(pattern.to_owned())
    }

    /// Whether it matches the symbol or the name, with or without its parameter list.
    pub fn matches(&self, symbol: &str, name: &str) -> bool {
        let without_parameters = name.match_indices('(').map(|(offset, _)| &name[..offset]);
        [symbol, name].into_iter().chain(without_parameters).any(|text| self.matches_whole(text))
    }

    fn matches_whole(&self, text: &str) -> bool {
        let mut pieces = self.0.split('*');
        let Some(rest) = text.strip_prefix(pieces.next().unwrap_or_default()) else { return false };
        let Some(last) = pieces.next_back() else { return rest.is_empty() };
        (pieces.try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1)))
            .is_some_and(|rest| rest.ends_with(last))
    }
}

/// A glob for a file, or for a folder and all that is in it.
#[derive(Debug)]
pub struct PathPattern(GlobMatcher);

impl PathPattern {
    pub fn new(pattern: &str) -> Result<PathPattern, globset::Error> {
        let pattern: &str = pattern.trim_start_matches("./").trim_end_matches('/');
        Ok(PathPattern(GlobBuilder::new(pattern).literal_separator(true).build()?.compile_matcher()))
    }

    /// Whether it matches the path as it is spelled, or as seen from `folder`.
    pub fn matches(&self, path: &Path, folder: &Path) -> bool {
        let whole: PathBuf = absolute(path);
        [path.strip_prefix(".").unwrap_or(path), whole.strip_prefix(folder).unwrap_or(&whole)]
            .into_iter()
            .flat_map(Path::ancestors)
            .any(|path| self.0.is_match(path))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_match_whole_with_only_a_star_special() {
        let matches = |pattern, name| NamePattern::new(pattern).matches("_Zsymbol", name);
        assert!(matches("ns::f", "ns::f(int) const") && matches("_Zsymbol", "f") && matches("*", "f"));
        assert!(
            matches("a::*::{{closure}}", "a::b::{{closure}}")
                && matches("V::operator[]", "V::operator[](int)")
        );
        assert!(!matches("f", "ns::f") && !matches("f", "foo") && !matches("ab*ba", "aba"));
    }

    #[test]
    fn paths_start_at_the_settings_and_cover_folders() {
        let matches =
            |pattern, path| PathPattern::new(pattern).unwrap().matches(Path::new(path), Path::new("/p"));
        assert!(matches("vendor/", "/p/build/../vendor/x/a.c") && matches("src/*.c", "./src/a.c"));
        assert!(matches("**/gen/*.c", "/elsewhere/gen/a.c"));
        assert!(!matches("src/*.c", "/p/src/x/a.c") && !matches("vendor", "/p/vendored/a.c"));
    }
}
