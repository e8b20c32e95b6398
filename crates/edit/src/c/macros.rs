//! What a file and its headers define, as far as a function's specifiers depend on it.
//!
//! Which branch of an `#if` is taken is not known, so a macro may mean any of its definitions.

use std::collections::{BTreeSet, HashMap};

use crate::syntax::{is_word_character, logical_line, readable};

#[derive(Debug, Default)]
pub struct Macros {
    /// The words and stars of all the definitions of each, without its parameters.
    bodies: HashMap<String, BTreeSet<String>>,
    headers: Vec<String>,
}

/// The paths that a C or C++ file includes, in quotes or angle brackets.
#[must_use]
pub fn includes(bytes: &[u8]) -> Vec<String> {
    let text: String = readable(bytes, true);
    let path = |rest: &str| Some(rest.strip_prefix(['"', '<'])?.split(['"', '>']).next()?.to_owned());
    directives(&text, "include").filter_map(path).collect()
}

impl Macros {
    pub fn add_header(&mut self, bytes: &[u8]) {
        let text: String = readable(bytes, true);
        self.read(&text);
        self.headers.push(text);
    }

    pub fn read(&mut self, text: &str) {
        for definition in directives(text, "define") {
            let (name, rest): (&str, &str) =
                definition.split_at(definition.find(|it| !is_word_character(it)).unwrap_or(definition.len()));
            let (parameters, body): (&str, &str) =
                rest.strip_prefix('(').and_then(|rest| rest.split_once(')')).unwrap_or(("", rest));
            let parameters: BTreeSet<&str> = words(parameters);
            let body: BTreeSet<&str> = words(body);
            self.bodies
                .entry(name.to_owned())
                .or_default()
                .extend(body.difference(&parameters).map(|&it| it.to_owned()));
        }
    }

    pub fn defines(&self, name: &str) -> bool {
        self.bodies.contains_key(name)
    }

    /// The words that a macro may expand to, without outer underscores; `None` if it is not known as one.
    pub fn meaning(&self, name: &str) -> Option<BTreeSet<&str>> {
        let mut pending: Vec<&String> = self.bodies.get(name)?.iter().collect();
        let (mut seen, mut meaning): (BTreeSet<&str>, BTreeSet<&str>) = Default::default();
        while let Some(word) = pending.pop() {
            if !seen.insert(word) {
                continue;
            }
            let body: Option<&BTreeSet<String>> = self.bodies.get(word);
            pending.extend(body.into_iter().flatten());
            // Portable code defines these for compilers that lack them.
            if body.is_none() || word.starts_with("__") || word == "inline" {
                meaning.insert(word.trim_matches('_'));
            }
        }
        Some(meaning)
    }

    pub fn is_in_a_header(&self, name: &str) -> bool {
        self.headers.iter().any(|text| text.contains(name) && words(text).contains(name))
    }
}

/// What follows each `#name`.
fn directives<'a>(mut text: &'a str, name: &'a str) -> impl Iterator<Item = &'a str> {
    let lines = std::iter::from_fn(move || {
        let line: &str = logical_line(Some(text).filter(|text| !text.is_empty())?);
        text = text.get(line.len() + 1..).unwrap_or_default();
        Some(line)
    });
    lines.filter_map(move |line| {
        let directive: &str = line.trim_start_matches([' ', '\t', '\u{feff}']).strip_prefix('#')?;
        Some(directive.trim_start().strip_prefix(name)?.trim_start())
    })
}

/// The identifiers and stars outside comments and strings.
fn words(mut text: &str) -> BTreeSet<&str> {
    let mut words: BTreeSet<&str> = BTreeSet::new();
    while let Some(first) = text.chars().next() {
        let skipped = [("/*", "*/"), ("//", "\n"), ("\"", "\"")]
            .iter()
            .find_map(|(open, close)| Some(text.strip_prefix(open)?.split_once(close).map_or("", |it| it.1)));
        let length: usize =
            text.find(|it| !is_word_character(it)).unwrap_or(text.len()).max(first.len_utf8());
        if skipped.is_none() && (first == '*' || is_word_character(first) && !first.is_numeric()) {
            words.insert(&text[..length]);
        }
        text = skipped.unwrap_or(&text[length..]);
    }
    words
}
