//! Lists of attributes, and the target features in them, which all three languages write much alike.

use std::ops::Range;

use crate::Refusal;
use crate::patch::Patch;
use crate::request::Request;
use crate::syntax::{Kind, Syntax};

/// `#[a]`, `#[cfg_attr(when, a, b)]`, `[[a, b]]`, `__attribute__((a, b))`, or a keyword.
#[derive(Debug)]
pub struct List<'a> {
    pub tokens: Range<usize>,
    pub items: Vec<Attribute<'a>>,
    /// Whether it is a `cfg_attr`.
    pub is_conditional: bool,
}

#[derive(Debug)]
pub struct Attribute<'a> {
    /// Without a namespace or outer underscores.
    pub name: &'a str,
    pub tokens: Range<usize>,
    pub arguments: Range<usize>,
    /// Marked to be taken out.
    pub goes: bool,
}

impl<'a> Attribute<'a> {
    /// Reads `path::name(arguments)`.
    pub fn read(syntax: &'a Syntax, tokens: Range<usize>) -> Attribute<'a> {
        let end: usize =
            tokens.clone().find(|&token| matches!(syntax.at(token), "(" | "=")).unwrap_or(tokens.end);
        let arguments: Range<usize> =
            syntax.parenthesised(end).filter(|_| end < tokens.end).unwrap_or(end..end);
        Attribute { name: syntax.before(end).trim_matches('_'), tokens, arguments, goes: false }
    }
}

pub fn each<'l, 'a>(lists: &'l mut [List<'a>]) -> impl Iterator<Item = &'l mut Attribute<'a>> {
    lists.iter_mut().flat_map(|list| &mut list.items)
}

/// Whether an attribute of this name is there to stay.
pub fn has(lists: &[List<'_>], name: &str) -> bool {
    lists.iter().flat_map(|list| &list.items).any(|item| item.name == name && !item.goes)
}

/// Takes out the marked attributes, and the lists that they leave empty.
pub fn delete_marked(syntax: &Syntax, lists: &[List<'_>], patch: &mut Patch<'_>) {
    for list in lists.iter().filter(|list| list.items.iter().any(|item| item.goes)) {
        let Some(last_kept) = list.items.iter().rposition(|item| !item.goes) else {
            patch.delete(&list.tokens);
            continue;
        };
        let bytes = |index: usize| syntax.bytes(&list.items[index].tokens);
        for index in (0..list.items.len()).filter(|&index| list.items[index].goes) {
            if index < last_kept {
                patch.replace(bytes(index).start..bytes(index + 1).start, "");
            } else {
                patch.replace(bytes(index - 1).end..bytes(index).end, "");
            }
        }
    }
}

/// Changes the features in the attributes called `name`, and marks those left with none. Returns the features
/// that need a new attribute, joined by commas.
pub fn change_features(
    syntax: &Syntax,
    lists: &mut [List<'_>],
    name: &str,
    request: &Request<'_>,
    patch: &mut Patch<'_>,
) -> Result<Option<String>, Refusal> {
    if !request.changes_features() {
        return Ok(None);
    }
    let mut found: Vec<(&mut Attribute<'_>, bool, Features)> = Vec::new();
    for list in lists {
        for item in list.items.iter_mut().filter(|item| item.name == name && !item.goes) {
            let features: Features = Features::read(syntax, item).ok_or(Refusal::FromMacro)?;
            found.push((item, list.is_conditional, features));
        }
    }
    let mut missing: Vec<&str> = Vec::new();
    for wanted in &request.add_features {
        let has_it = |features: &Features| features.names.iter().any(|name| is_same(name, wanted));
        if !missing.contains(wanted)
            && !found.iter().any(|(_, is_conditional, it)| !is_conditional && has_it(it))
        {
            missing.push(wanted);
        }
    }
    for (item, is_conditional, Features { strings, names }) in found {
        if names.iter().any(|name| name == "default") {
            return Err(Refusal::Impossible("it is the default version of a multiversioned function"));
        }
        let goes = |name: &str| {
            let is_in = |list: &[&str], name: &str| list.iter().any(|other| is_same(name, other));
            is_in(&request.remove_features, name)
                || name.strip_prefix("no-").is_some_and(|name| is_in(&request.add_features, name))
        };
        let mut kept: Vec<&str> = names.iter().map(String::as_str).filter(|name| !goes(name)).collect();
        if !is_conditional {
            kept.extend(std::mem::take(&mut missing));
        }
        if kept.is_empty() {
            item.goes = true;
        } else if kept != names {
            patch.replace(syntax.bytes(&strings), &format!("\"{}\"", kept.join(",")));
        }
    }
    Ok((!missing.is_empty()).then(|| missing.join(",")))
}

/// AArch64 takes a feature with or without a plus.
fn is_same(one: &str, other: &str) -> bool {
    one.trim_start_matches('+') == other.trim_start_matches('+')
}

struct Features {
    /// The tokens from the first string to the last.
    strings: Range<usize>,
    names: Vec<String>,
}

impl Features {
    /// `None` when a macro supplies any of them.
    fn read(syntax: &Syntax, attribute: &Attribute<'_>) -> Option<Features> {
        let mut joined: String = String::new();
        for token in attribute.arguments.clone() {
            match syntax.at(token) {
                "enable" | "=" => {}
                "," => joined.push(','),
                text if syntax.is(token, Kind::String) => joined += text.split('"').nth(1)?,
                _ => return None,
            }
        }
        let is_string = |token: &usize| syntax.is(*token, Kind::String);
        let strings: Range<usize> =
            attribute.arguments.clone().find(is_string)?..attribute.arguments.clone().rfind(is_string)? + 1;
        let names =
            joined.split(',').map(|name| name.trim_matches(|it: char| it.is_whitespace() || it == '\\'));
        Some(Features { strings, names: names.filter(|name| !name.is_empty()).map(str::to_owned).collect() })
    }
}
