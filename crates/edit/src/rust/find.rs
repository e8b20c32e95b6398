//! Finds a Rust function or closure by its line and name.

use std::ops::Range;

use inlinewhy_core::Definition;
use tree_sitter::Node;

use crate::Refusal;
use crate::syntax::Syntax;

/// The functions, closures and macros of a file.
#[derive(Debug, Default)]
pub struct Index {
    items: Vec<Item>,
    /// The bytes of each macro's definition or use, whose tokens the parser leaves unread.
    macros: Vec<Range<usize>>,
}

#[derive(Debug)]
pub struct Item {
    pub kind: ItemKind,
    /// Without outer attributes.
    pub tokens: Range<usize>,
    /// The first token of the body.
    pub body: usize,
    /// The bytes from its first attribute to its name, where debug information may point.
    head: Range<usize>,
    is_damaged: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum ItemKind {
    Function {
        name: String,
        is_trait_method: bool,
    },
    Closure {
        /// Stable Rust takes an attribute on an argument or a statement, and on no other expression.
        takes_attributes: bool,
        /// The `N` of `{closure#N}`, unless a macro before it may hold closures too.
        number: Option<usize>,
    },
}

impl Index {
    pub fn of(syntax: &Syntax) -> Index {
        let mut index: Index = Index::default();
        let mut path: Vec<Node<'_>> = Vec::new();
        // For each body around the node, its depth and the number of its next closure.
        let mut bodies: Vec<(usize, Option<usize>)> = Vec::new();
        Syntax::walk(&syntax.tree, |node, depth| {
            path.truncate(depth);
            bodies.truncate(bodies.partition_point(|body| body.0 < depth));
            let next_number: &mut Option<usize> = match bodies.last_mut() {
                Some(body) => &mut body.1,
                None => &mut None,
            };
            match node.kind() {
                "macro_invocation" | "macro_definition" => {
                    index.macros.push(node.byte_range());
                    *next_number = None;
                    return false;
                }
                "function_item" | "closure_expression" | "async_block" => {
                    index.items.extend(Item::read(syntax, node, &path, *next_number));
                    if node.kind() != "function_item" {
                        *next_number = next_number.map(|number| number + 1);
                    }
                    bodies.push((depth, Some(0)));
                }
                _ => {}
            }
            path.push(node);
            true
        });
        index
    }

    pub fn find(&self, syntax: &Syntax, function: &Definition) -> Result<&Item, Refusal> {
        let line: Range<usize> = syntax.line(function.line).ok_or(Refusal::NotFound)?;
        let is_on_line = |bytes: &Range<usize>| bytes.start < line.end && line.start < bytes.end;
        let wanted: &str = function.name.split('<').next().unwrap_or_default().trim_start_matches("r#");
        let is_closure: bool =
            wanted.trim_start_matches('{').starts_with("closure") && wanted.starts_with('{');
        if wanted.starts_with('{') && !is_closure {
            return Err(Refusal::Impossible("the compiler makes it, so it takes no attribute"));
        }
        let mut found: Vec<&Item> = (self.items.iter())
            .filter(|item| is_on_line(&item.head))
            .filter(|item| match &item.kind {
                ItemKind::Function { name, .. } => name == wanted,
                ItemKind::Closure { .. } => is_closure,
            })
            .collect();
        let macros = || self.macros.iter().filter(|bytes| is_on_line(bytes));
        // A closure among a macro's arguments has the same line.
        let has_bar = |bytes: &Range<usize>| {
            syntax.text[bytes.start.max(line.start)..bytes.end.min(line.end)].contains('|')
        };
        if is_closure && !found.is_empty() && (found.len() > 1 || macros().any(has_bar)) {
            let wanted: Option<usize> = wanted.trim_matches(|it: char| !it.is_ascii_digit()).parse().ok();
            found.retain(|item| matches!(item.kind, ItemKind::Closure { number, .. } if number.is_none() || number == wanted));
            if !matches!(found[..], [Item { kind: ItemKind::Closure { number: Some(_), .. }, .. }]) {
                return Err(Refusal::Ambiguous);
            }
        }
        match found[..] {
            [item] if item.is_damaged => Err(Refusal::Unparsable),
            [item] => Ok(item),
            [] if macros().next().is_some() || syntax.text[line.clone()].contains("derive(") => {
                Err(Refusal::FromMacro)
            }
            [] => Err(Refusal::NotFound),
            _ => Err(Refusal::Ambiguous),
        }
    }
}

impl Item {
    /// `path` holds the nodes above it, the nearest last.
    fn read(syntax: &Syntax, node: Node<'_>, path: &[Node<'_>], number: Option<usize>) -> Option<Item> {
        let tokens: Range<usize> = syntax.token_from(node.start_byte())..syntax.token_from(node.end_byte());
        let body: usize = syntax.token_from(node.child_by_field_name("body")?.start_byte());
        let start: usize = syntax
            .tokens
            .get(outer_attributes(syntax, tokens.start).last().map_or(tokens.start, |it| it.start))?
            .bytes
            .start;
        let is_closure: bool = node.kind() == "closure_expression";
        let mark: Node<'_> = node.child_by_field_name(if is_closure { "parameters" } else { "name" })?;
        let kind: ItemKind = if is_closure {
            ItemKind::Closure {
                takes_attributes: matches!(path.last()?.kind(), "arguments" | "block"),
                number,
            }
        } else {
            let is_for_trait =
                |it: &Node<'_>| it.kind() == "trait_item" || it.child_by_field_name("trait").is_some();
            ItemKind::Function {
                name: syntax.text.get(mark.byte_range())?.trim_start_matches("r#").to_owned(),
                is_trait_method: path.iter().nth_back(1).is_some_and(is_for_trait),
            }
        };
        // An error just before it may be a part of its head that the grammar lacks.
        let is_damaged: bool =
            !is_closure && !matches!(syntax.before(tokens.start), "" | "]" | "{" | "}" | ";");
        (!tokens.is_empty()).then_some(Item {
            kind,
            tokens,
            body,
            head: start..mark.start_byte() + 1,
            is_damaged,
        })
    }
}

/// The tokens of each `#[...]` before a token, the nearest first.
pub fn outer_attributes(syntax: &Syntax, token: usize) -> impl Iterator<Item = Range<usize>> {
    let ending_at = move |end: usize| {
        let open: usize = syntax.partner(end.checked_sub(1)?)?;
        (syntax.before(end) == "]" && syntax.before(open) == "#").then(|| open - 1..end)
    };
    std::iter::successors(ending_at(token), move |later| ending_at(later.start))
}
