//! Finds a C or C++ function or lambda by its line and name, and its prototypes in the same file.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use inlinewhy_core::Definition;
use tree_sitter::Node;

use super::declaration::Declaration;
use super::macros::Macros;
use super::specifiers::is_upper_case;
use crate::Refusal;
use crate::syntax::{Kind, Syntax, is_word_character};

/// How many uses of a name are examined, on a line and in a file. Prototypes are among the first.
const MAX_USES: usize = 1000;

#[derive(Debug, Default)]
pub struct Index {
    pub is_cpp: bool,
    pub macros: Macros,
    /// The first token of the parameters of each function that the parser saw defined.
    defined: HashSet<usize>,
    lambdas: Vec<Lambda>,
    /// The tokens of each word that a parenthesis follows.
    uses: HashMap<String, Vec<usize>>,
}

#[derive(Debug)]
pub enum Found<'a> {
    Function(Declaration),
    Lambda(&'a Lambda),
}

#[derive(Debug)]
pub struct Lambda {
    /// The tokens from its `[` to the start of its body.
    pub head: Range<usize>,
}

impl Index {
    pub fn of(syntax: &Syntax, is_cpp: bool) -> Index {
        let mut index: Index = Index { is_cpp, ..Index::default() };
        index.macros.read(&syntax.text);
        let token_of = |node: Node<'_>| syntax.token_from(node.start_byte());
        Syntax::walk(&syntax.tree, |node, _| {
            match node.kind() {
                "function_definition" => index.defined.extend(parameters_of(node).map(|it| token_of(it) + 1)),
                "lambda_expression" => index.lambdas.extend(
                    node.child_by_field_name("body")
                        .map(|body| Lambda { head: token_of(node)..token_of(body) }),
                ),
                _ => {}
            }
            true
        });
        index.lambdas.retain(|lambda| !lambda.head.is_empty());
        for token in (0..syntax.tokens.len()).filter(|&token| syntax.is(token, Kind::Word)) {
            if matches!(syntax.at(token + 1), "(" | ")") || syntax.at(token) == "operator" {
                index.uses.entry(syntax.at(token).to_owned()).or_default().push(token);
            }
        }
        index
    }

    pub fn find(&self, syntax: &Syntax, function: &Definition) -> Result<Found<'_>, Refusal> {
        let line: Range<usize> = syntax.line(function.line).ok_or(Refusal::NotFound)?;
        let first: usize = syntax.token_from(line.start);
        let tokens: Range<usize> = first..syntax.tokens.partition_point(|token| token.bytes.start < line.end);
        let named: Vec<Declaration> =
            (tokens.clone().filter(|&token| is_named(syntax, token, &function.name)).take(MAX_USES))
                .filter_map(|token| Declaration::around(syntax, token))
                .collect();
        let has_errors: bool = syntax.tree.root_node().has_error();
        let is_defined = |it: &&Declaration| {
            self.defined.contains(&it.parameters.start) && !it.is_prototype(syntax)
                || has_errors && it.looks_defined(syntax)
        };
        let mut found: Vec<Found<'_>> =
            named.iter().filter(is_defined).cloned().map(Found::Function).collect();
        if function.name.starts_with("operator()") {
            let is_on_line =
                |lambda: &&Lambda| lambda.head.start < tokens.end && tokens.start <= lambda.head.end;
            found.extend(self.lambdas.iter().filter(is_on_line).map(Found::Lambda));
        }
        let is_macro = |token: usize| {
            let word: &str = syntax.at(token);
            syntax.is(token, Kind::Word)
                && (is_upper_case(word) && syntax.at(token + 1) == "(" || self.macros.defines(word))
        };
        match (found.pop(), found.is_empty()) {
            (Some(Found::Function(it)), true) if it.is_in_macro(syntax) => Err(Refusal::FromMacro),
            (Some(only), true) => Ok(only),
            (Some(_), false) => Err(Refusal::Ambiguous),
            (None, _) if tokens.clone().any(is_macro) => Err(Refusal::FromMacro),
            (None, _) => Err(Refusal::NotFound),
        }
    }

    /// The declarations of the same function without a body. They can hold its attributes and its `static`.
    pub fn prototypes(&self, syntax: &Syntax, definition: &Declaration) -> Vec<Declaration> {
        let name = |it: &Declaration| {
            let start: usize = it.name - usize::from(syntax.before(it.name) == "~");
            (start..it.parameters.start).map(|token| syntax.at(token)).collect::<String>()
        };
        let identity =
            |it: &Declaration| self.is_cpp.then(|| (name(it), it.owner(syntax), it.signature(syntax)));
        let wanted = identity(definition);
        (self.uses.get(syntax.at(definition.name)).into_iter().flatten().take(MAX_USES))
            .filter(|&&token| token != definition.name)
            .filter_map(|&token| Declaration::around(syntax, token))
            .filter(|other| other.is_prototype(syntax) && identity(other) == wanted)
            .collect()
    }
}

/// Every list in its declarator, since a macro before the type can pass for the name.
fn parameters_of(definition: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    fn inner(node: Node<'_>) -> Option<Node<'_>> {
        node.child_by_field_name("declarator").or_else(|| match node.kind() {
            "qualified_identifier" => node.child_by_field_name("name"),
            "parenthesized_declarator" | "reference_declarator" | "attributed_declarator" => {
                node.named_child(0)
            }
            _ => None,
        })
    }
    let declarators = std::iter::successors(inner(definition), |node| inner(*node));
    declarators.filter_map(|node| node.child_by_field_name("parameters"))
}

/// Whether the function that debug information calls `name` could be declared at this token.
fn is_named(syntax: &Syntax, token: usize, name: &str) -> bool {
    let (is_destructor, name): (bool, &str) = (name.starts_with('~'), name.trim_start_matches('~'));
    let (word, rest): (&str, &str) =
        name.split_at(name.find(|it| !is_word_character(it)).unwrap_or(name.len()));
    if syntax.at(token) != word || is_destructor != (syntax.before(token) == "~") {
        return false;
    }
    if word != "operator" {
        return true;
    }
    let (written, rest): (&str, &str) = (syntax.at(token + 1), rest.trim_start());
    // A conversion's type is spelled as the compiler likes.
    if rest.starts_with(is_word_character) {
        return syntax.is(token + 1, Kind::Word) || written == "::";
    }
    match rest.strip_prefix(written) {
        Some(after) => {
            matches!(written, "(" | "[" | "\"\"")
                || after.trim_start().is_empty()
                || after.trim_start().starts_with('<') && after.ends_with('>')
        }
        None => false,
    }
}
