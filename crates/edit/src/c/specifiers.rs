//! The keywords, attributes and macros of a C or C++ declaration, and where another can go.

use std::collections::BTreeSet;
use std::ops::Range;

use super::declaration::{Declaration, TYPE_KEYWORDS};
use super::macros::Macros;
use crate::attributes::{self, Attribute, List};
use crate::syntax::{Kind, Syntax};

/// These come before the type, and a new keyword reads best after them. Outer underscores are dropped.
const LEADING_KEYWORDS: [&str; 11] = [
    "static",
    "extern",
    "inline",
    "forceinline",
    "virtual",
    "explicit",
    "friend",
    "constexpr",
    "consteval",
    "Noreturn",
    "extension",
];
const TYPE_PREFIXES: [&str; 9] =
    ["const", "volatile", "restrict", "struct", "union", "enum", "class", "typename", "Complex"];
/// What a macro needs, besides the name, to write an attribute.
const ATTRIBUTE_SYNTAX: [&str; 6] = ["attribute", "declspec", "gnu", "clang", "msvc", "VA_ARGS"];

#[derive(Debug, Default)]
pub struct Specifiers<'a> {
    /// A keyword is a list of one.
    pub lists: Vec<List<'a>>,
    pub macros: Vec<MacroUse<'a>>,
    /// Something before the name could stand for anything: a macro that is not known, or an `#if`.
    pub has_unknown: bool,
}

#[derive(Debug)]
pub struct MacroUse<'a> {
    pub tokens: Range<usize>,
    pub meaning: BTreeSet<&'a str>,
}

impl MacroUse<'_> {
    /// Whether it means nothing but these attributes.
    pub fn is_only(&self, names: &[&str]) -> bool {
        self.meaning.iter().all(|word| names.contains(word) || ATTRIBUTE_SYNTAX.contains(word))
    }
}

impl<'a> Specifiers<'a> {
    pub fn of(syntax: &'a Syntax, macros: &'a Macros, declaration: &Declaration) -> Specifiers<'a> {
        let mut specifiers: Specifiers<'a> = Specifiers::default();
        let head: Range<usize> = declaration.start..declaration.path;
        let others: Vec<&str> = specifiers.read(syntax, macros, head);
        let has_type: bool =
            TYPE_KEYWORDS.iter().any(|word| others.contains(word) || specifiers.may_have(word));
        let names: usize = others.iter().filter(|word| !TYPE_KEYWORDS.contains(word)).count();
        let above: Option<usize> = (0..declaration.start).rfind(|&token| !syntax.is(token, Kind::Directive));
        let is_cut: bool = syntax.is(declaration.start.wrapping_sub(1), Kind::Directive)
            && above.is_some_and(|token| !matches!(syntax.at(token), ";" | "{" | "}" | ":"));
        specifiers.has_unknown = is_cut || names > usize::from(!has_type);
        specifiers.read(syntax, macros, declaration.name + 1..declaration.end);
        specifiers
    }

    /// Adds what is among these tokens, and returns the other words: types, and macros that are not known.
    pub fn read(&mut self, syntax: &'a Syntax, macros: &'a Macros, tokens: Range<usize>) -> Vec<&'a str> {
        let (mut others, mut angles, mut next): (Vec<&str>, isize, usize) = (Vec::new(), 0, tokens.start);
        while next < tokens.end {
            let (token, word): (usize, &str) = (next, syntax.at(next));
            next = syntax.skip(token);
            if let Some(list) = read_list(syntax, token) {
                next = list.tokens.end;
                self.lists.push(list);
            } else if !syntax.is(token, Kind::Word) {
                let is_operator: bool = syntax.before(token) == "operator";
                angles += [("<", 1), (">", -1), (">>", -2)]
                    .iter()
                    .find(|it| it.0 == word && !is_operator)
                    .map_or(0, |it| it.1);
            } else if angles > 0 || syntax.at(next) == "::" || TYPE_PREFIXES.contains(&word.trim_matches('_'))
            {
                continue;
            } else if is_keyword(word) {
                let items: Vec<Attribute<'a>> = vec![Attribute::read(syntax, token..next)];
                self.lists.push(List { tokens: token..next, items, is_conditional: false });
            } else if let Some(meaning) = macros.meaning(word) {
                let arguments: Range<usize> =
                    syntax.parenthesised(next).filter(|it| it.end < tokens.end).unwrap_or_default();
                let passed = arguments
                    .clone()
                    .filter(|&it| syntax.is(it, Kind::Word))
                    .map(|it| syntax.at(it).trim_matches('_'));
                next = next.max(arguments.end + 1);
                self.macros.push(MacroUse {
                    tokens: token..next,
                    meaning: meaning.into_iter().chain(passed).collect(),
                });
            } else {
                others.push(word);
            }
        }
        others
    }

    /// Whether it is written out, and stays.
    pub fn has(&self, name: &str) -> bool {
        attributes::has(&self.lists, name)
    }

    /// Whether it is written out, or some definition of a macro has it.
    pub fn may_have(&self, name: &str) -> bool {
        self.has(name) || self.macros.iter().any(|it| it.meaning.contains(name))
    }
}

/// The token before which a keyword or a GNU attribute is valid. That is after any `[[...]]`, which a macro may
/// hide, and before any `*`.
pub fn insertion_point(syntax: &Syntax, macros: &Macros, declaration: &Declaration) -> usize {
    let mut at: usize = declaration.start;
    while at < declaration.path {
        let word: &str = syntax.at(at);
        let after: usize = syntax.parenthesised(at + 1).map_or(at + 1, |arguments| arguments.end + 1);
        let is_before_type: bool =
            after < declaration.path && (syntax.is(after, Kind::Word) || syntax.at(after) == "[");
        let is_macro = || match macros.meaning(word) {
            Some(meaning) if meaning.contains("*") || TYPE_KEYWORDS.iter().any(|it| meaning.contains(it)) => {
                false
            }
            Some(meaning) => {
                is_before_type
                    || after == declaration.path && meaning.iter().any(|it| ATTRIBUTE_SYNTAX.contains(it))
            }
            None => is_before_type && is_upper_case(word),
        };
        at = match read_list(syntax, at) {
            Some(list) => list.tokens.end,
            None if syntax.is(at, Kind::String) => at + 1,
            None if LEADING_KEYWORDS.contains(&word.trim_matches('_')) => {
                if word == "explicit" {
                    after
                } else {
                    at + 1
                }
            }
            None if syntax.is(at, Kind::Word) && (is_keyword(word) && is_before_type || is_macro()) => after,
            None => break,
        };
    }
    at.min(declaration.path)
}

/// The convention for a macro, where its definition is out of sight. One letter is a template's parameter.
pub fn is_upper_case(word: &str) -> bool {
    word.len() > 1 && !word.chars().any(char::is_lowercase)
}

/// A word between double underscores, such as CUDA's `__noinline__`, stands for the attribute of that name.
fn is_keyword(word: &str) -> bool {
    LEADING_KEYWORDS.contains(&word.trim_matches('_')) || word.starts_with("__") && word.ends_with("__")
}

fn read_list(syntax: &Syntax, start: usize) -> Option<List<'_>> {
    let (end, parts): (usize, Vec<Range<usize>>) = match syntax.at(start) {
        "__attribute__" | "__attribute" => {
            (syntax.parenthesised(start + 1)?.end, syntax.split(syntax.parenthesised(start + 2)?))
        }
        "[" if syntax.at(start + 1) == "[" => {
            // `[[using gnu: a, b]]`
            let first: usize = start + if syntax.at(start + 2) == "using" { 5 } else { 2 };
            (syntax.partner(start)?, syntax.split(first..syntax.partner(start + 1)?))
        }
        "__declspec" => {
            let inside: Range<usize> = syntax.parenthesised(start + 1)?;
            let item = |at: usize| {
                (at < inside.end).then(|| at..syntax.parenthesised(at + 1).map_or(at, |it| it.end) + 1)
            };
            (inside.end, std::iter::successors(item(inside.start), |last| item(last.end)).collect())
        }
        _ => return None,
    };
    let items: Vec<Attribute<'_>> = parts.into_iter().map(|part| Attribute::read(syntax, part)).collect();
    Some(List { tokens: start..end + 1, items, is_conditional: false })
}
