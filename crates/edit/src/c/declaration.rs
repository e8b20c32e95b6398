//! The extent of one C or C++ function's declaration, read outwards from its name.

use std::ops::Range;

use crate::syntax::{Kind, Syntax};

/// No real declaration has more tokens than this on either side of its name and parameters.
const MAX_REACH: usize = 1000;
pub const TYPE_KEYWORDS: [&str; 12] = [
    "void", "char", "short", "int", "long", "float", "double", "signed", "unsigned", "bool", "_Bool", "auto",
];

#[derive(Debug, Clone)]
pub struct Declaration {
    /// The first token after any template parameters.
    pub start: usize,
    /// The first token of the name with its qualifiers.
    pub path: usize,
    /// The identifier, or `operator`.
    pub name: usize,
    pub parameters: Range<usize>,
    /// The `{`, `;`, `:` or `=` after it.
    pub end: usize,
}

impl Declaration {
    /// `None` unless parameters follow the name.
    pub fn around(syntax: &Syntax, name: usize) -> Option<Declaration> {
        let parameters: Range<usize> = syntax.parenthesised(parameters_after(syntax, name)?)?;
        let mut onwards = std::iter::successors(Some(parameters.end + 1), |&token| Some(syntax.skip(token)));
        let end: usize = (onwards.by_ref().take(MAX_REACH))
            .find(|&token| matches!(syntax.at(token), "{" | "}" | ";" | ":" | "=" | "try" | ""))?;
        let path: usize = path_start(syntax, name);
        Some(Declaration { start: head_start(syntax, path)?, path, name, parameters, end })
    }

    /// Whether the tokens have the form of a definition, for when the parser could not tell.
    pub fn looks_defined(&self, syntax: &Syntax) -> bool {
        let is_initialiser: bool = syntax.before(self.path) == ","
            || syntax.before(self.path) == ":" && !is_access(syntax.before(self.path - 1));
        let has_body: bool = match syntax.at(self.end) {
            "{" | ":" | "try" => true,
            "=" => syntax.at(self.end + 1) == "default",
            // K&R: the parameters are declared between their names and the body.
            ";" if self.end > self.parameters.end + 1 => (self.end..self.end + MAX_REACH)
                .find(|&token| matches!(syntax.at(token), "{" | "}"))
                .is_some_and(|token| syntax.at(token) == "{" && syntax.before(token) == ";"),
            _ => false,
        };
        has_body && !is_initialiser && !self.is_in_expression(syntax)
    }

    /// Whether it is a prototype of this function alone, outside any body.
    pub fn is_prototype(&self, syntax: &Syntax) -> bool {
        syntax.at(self.end) == ";"
            && syntax.at(self.parameters.end + 1) != ","
            && syntax.before(self.path) != ","
            && !self.is_in_expression(syntax)
            && !self.looks_defined(syntax)
            && syntax.tokens[self.name].scope.is_none_or(|open| Scope::of(syntax, open) != Scope::Code)
    }

    fn is_in_expression(&self, syntax: &Syntax) -> bool {
        let is_operator = |token: usize| matches!(syntax.at(token), "=" | "return" | "?" | "." | "->");
        let is_open = |token: usize| syntax.at(token) == "(" && syntax.skip(token) > self.parameters.end;
        let mut head = std::iter::successors(Some(self.start), |&token| Some(syntax.skip(token)));
        head.by_ref().take_while(|&token| token < self.path).any(|token| is_operator(token) || is_open(token))
    }

    /// Whether all of it is a macro's argument.
    pub fn is_in_macro(&self, syntax: &Syntax) -> bool {
        (self.start..self.path).any(|token| syntax.at(token) == "(" && syntax.skip(token) > self.end + 1)
    }

    /// The scopes around it, from the nearest.
    pub fn scopes<'a>(&self, syntax: &'a Syntax) -> impl Iterator<Item = Scope<'a>> {
        let opens = std::iter::successors(syntax.tokens[self.name].scope, |&open| syntax.tokens[open].scope);
        opens.take(MAX_REACH).map(|open| Scope::of(syntax, open))
    }

    /// The name of the nearest class or namespace that it belongs to.
    pub fn owner<'a>(&self, syntax: &'a Syntax) -> Option<&'a str> {
        let last: usize = self.name - usize::from(syntax.before(self.name) == "~");
        if self.path < last {
            return Some(syntax.at(before_arguments(syntax, last.checked_sub(2)?)));
        }
        self.scopes(syntax).find_map(|scope| match scope {
            Scope::Class(name) | Scope::Namespace(name) => Some(name),
            Scope::Linkage | Scope::Code => None,
        })
    }

    /// What tells overloads apart: the parameters without names and defaults, and what qualifies `this`.
    pub fn signature<'a>(&self, syntax: &'a Syntax) -> Vec<&'a str> {
        let mut signature: Vec<&str> = Vec::new();
        for part in syntax.split(self.parameters.clone()) {
            let end: usize = part.clone().find(|&token| syntax.at(token) == "=").unwrap_or(part.end);
            let is_named: bool = end > part.start + 1
                && syntax.is(end - 1, Kind::Word)
                && !TYPE_KEYWORDS.contains(&syntax.before(end))
                && !matches!(syntax.before(end - 1), "::" | "const" | "struct");
            signature
                .extend((part.start..end - usize::from(is_named)).map(|token| syntax.at(token)).chain([","]));
        }
        let after = (self.parameters.end + 1..self.end).map(|token| syntax.at(token));
        signature.extend(after.take_while(|word| matches!(*word, "const" | "volatile" | "&" | "&&")));
        signature
    }
}

/// What a `{` opens.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope<'a> {
    Class(&'a str),
    /// The name is empty for an anonymous one.
    Namespace(&'a str),
    /// `extern "C"`.
    Linkage,
    Code,
}

impl Scope<'_> {
    fn of(syntax: &Syntax, open: usize) -> Scope<'_> {
        let is_boundary = |token: &usize| {
            matches!(syntax.at(*token), ";" | "{" | "}")
                || syntax.is(*token, Kind::Directive)
                || syntax.is(*token, Kind::Template)
        };
        let head: Range<usize> = (open.saturating_sub(MAX_REACH)..open)
            .rfind(is_boundary)
            .map_or(open.saturating_sub(MAX_REACH), |it| it + 1)..open;
        let has = |words: &[&str]| head.clone().any(|token| words.contains(&syntax.at(token)));
        let name_end: usize = head
            .clone()
            .find(|&token| {
                matches!(syntax.at(token), "final" | "<")
                    || syntax.at(token) == ":" && !is_access(syntax.before(token))
            })
            .unwrap_or(open);
        if has(&["namespace"]) {
            Scope::Namespace(if syntax.before(open) == "namespace" { "" } else { syntax.before(open) })
        } else if syntax.is(open.wrapping_sub(1), Kind::String) {
            Scope::Linkage
        } else if has(&["class", "struct", "union"])
            && !matches!(syntax.before(name_end), ")" | "const" | "noexcept")
        {
            Scope::Class(syntax.before(name_end))
        } else {
            Scope::Code
        }
    }
}

fn is_access(word: &str) -> bool {
    matches!(word, "public" | "protected" | "private")
}

/// The parenthesis that opens the parameters.
fn parameters_after(syntax: &Syntax, name: usize) -> Option<usize> {
    let mut next: usize = name + 1;
    if syntax.at(name) == "operator" {
        // The first token is part of the name, even if it is a parenthesis.
        return (next + 1..next + MAX_REACH).find(|&token| syntax.at(token) == "(");
    }
    if syntax.at(next) == "<" {
        next = (next..next + MAX_REACH)
            .find(|&token| syntax.at(token) == "(" && syntax.before(token).ends_with('>'))?;
    }
    // `int (name)(void)` keeps a macro of that name from expanding.
    if syntax.at(next) == ")" && syntax.before(name) == "(" {
        next += 1;
    }
    Some(if syntax.at(next) == "[" && syntax.at(next + 1) == "[" { syntax.skip(next) } else { next })
}

fn path_start(syntax: &Syntax, name: usize) -> usize {
    let mut start: usize = name - usize::from(syntax.before(name) == "~");
    while syntax.before(start) == "::" {
        let owner: Option<usize> = start.checked_sub(2).map(|last| before_arguments(syntax, last));
        match owner.filter(|&it| syntax.is(it, Kind::Word) && !TYPE_KEYWORDS.contains(&syntax.at(it))) {
            Some(owner) => start = owner,
            None => return start - 1,
        }
    }
    start
}

/// From the `>` of `name<...>` to the name; any other token stays.
fn before_arguments(syntax: &Syntax, last: usize) -> usize {
    let mut depth: isize = 0;
    for token in (last.saturating_sub(MAX_REACH)..=last).rev() {
        match syntax.at(token) {
            ">" => depth += 1,
            ">>" => depth += 2,
            "<" => depth -= 1,
            _ if depth <= 0 => return token,
            _ => {}
        }
    }
    last
}

fn head_start(syntax: &Syntax, path: usize) -> Option<usize> {
    let mut start: usize = path;
    while let Some(last) = start.checked_sub(1) {
        if matches!(syntax.at(last), ";" | "{" | "}" | ":")
            || matches!(syntax.tokens[last].kind, Kind::Directive | Kind::Template)
        {
            break;
        }
        start = syntax.partner(last).unwrap_or(last).min(last);
        if path - start > MAX_REACH {
            return None;
        }
    }
    Some(start)
}
