//! The patterns that settings match functions and files with.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use globset::{Glob, GlobBuilder, GlobMatcher};

use crate::util::fs::absolute;

/// A function's name, in which `*` is any text. Nothing else is special, since names hold brackets,
/// braces and question marks.
#[derive(Debug, Clone, Hash, serde::Serialize)]
pub struct NamePattern(String);

impl std::fmt::Display for NamePattern {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

impl NamePattern {
    pub fn new(pattern: &str) -> NamePattern {
        NamePattern(pattern.to_owned())
    }

    /// Whether it matches the symbol or the name, with or without its parameter list.
    pub fn matches(&self, symbol: &str, name: &str) -> bool {
        let without_parameters = name.match_indices('(').map(|(offset, _)| &name[..offset]);
        [symbol, name].into_iter().chain(without_parameters).any(|text| self.matches_whole(text))
    }

    /// The edits from the pattern to a name that it does not match, and that name as a pattern would have it.
    /// A path that was left out counts as one.
    pub fn distance(&self, name: &str) -> (usize, String) {
        let name: &str = if self.0.contains('(') { name } else { name.split('(').next().unwrap_or(name) };
        let [own, other]: [&str; 2] = [&self.0, name].map(|it| it.rsplit("::").next().unwrap_or(it));
        let whole: usize = strsim::osa_distance(&self.0, name);
        (whole.min(1 + strsim::osa_distance(own, other)).max(1), name.to_owned())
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
pub struct PathPattern {
    /// Text that every match has. Looking for it settles nearly every path, and most globs are never compiled.
    literals: Vec<String>,
    glob: Glob,
    matcher: OnceLock<GlobMatcher>,
}

/// A path as it is spelled, and as seen from the folder of the settings.
#[derive(Debug)]
pub struct Spellings([String; 2]);

impl PathPattern {
    pub fn new(pattern: &str) -> Result<PathPattern, globset::Error> {
        let pattern: &str = pattern.trim_start_matches("./").trim_end_matches('/');
        let glob: Glob = GlobBuilder::new(pattern).literal_separator(true).build()?;
        let is_syntax = |character: char| "[]{}\\".contains(character);
        let plain_ends = [pattern.split(is_syntax).next(), pattern.rsplit(is_syntax).next()];
        let mut literals: Vec<String> = plain_ends
            .into_iter()
            .flatten()
            .flat_map(|end| end.split(['*', '?', '/']))
            .map(String::from)
            .collect();
        // The last names differ most.
        literals.reverse();
        literals.retain(|literal| !literal.is_empty());
        Ok(PathPattern { literals, glob, matcher: OnceLock::new() })
    }

    pub fn matches(&self, Spellings(spellings): &Spellings) -> bool {
        spellings.iter().filter(|path| self.literals.iter().all(|literal| path.contains(literal))).any(
            |path| {
                let matcher: &GlobMatcher = self.matcher.get_or_init(|| self.glob.compile_matcher());
                Path::new(path).ancestors().any(|path| matcher.is_match(path))
            },
        )
    }
}

impl Spellings {
    pub fn of(path: &Path, folder: &Path) -> Spellings {
        let whole: PathBuf = absolute(path);
        let both = [path.strip_prefix(".").unwrap_or(path), whole.strip_prefix(folder).unwrap_or(&whole)];
        Spellings(both.map(|path| path.to_string_lossy().into_owned()))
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
        let matches = |pattern, path| {
            PathPattern::new(pattern).unwrap().matches(&Spellings::of(Path::new(path), Path::new("/p")))
        };
        assert!(matches("vendor/", "/p/build/../vendor/x/a.c") && matches("src/*.c", "./src/a.c"));
        assert!(matches("**/gen/*.c", "/elsewhere/gen/a.c"));
        assert!(!matches("src/*.c", "/p/src/x/a.c") && !matches("vendor", "/p/vendored/a.c"));
        assert!(matches("{src,lib}/[ab]?.c", "lib/b1.c") && matches("a/{b,c/d}/e", "a/c/d/e/f.c"));
    }

    #[test]
    fn a_glob_is_compiled_only_for_a_path_that_has_its_text() {
        let pattern = PathPattern::new("src/**/gen_*.c").unwrap();
        let matches = |path| pattern.matches(&Spellings::of(Path::new(path), Path::new("/p")));
        assert!(!matches("/p/src/x/a.c") && pattern.matcher.get().is_none());
        assert!(matches("/p/src/x/gen_a.c") && pattern.matcher.get().is_some());
    }
}
