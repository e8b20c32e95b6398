//! A file's tree, and its leaves as a row of tokens.
//!
//! The tree says what a construct is. The tokens say where its parts are, which stays true when an unexpanded
//! macro makes the parser guess.

use std::ops::{ControlFlow, Range};
use std::time::{Duration, Instant};

use inlinewhy_core::SourceLanguage;
use tree_sitter::{Language, Node, ParseOptions, ParseState, Parser, Tree, TreeCursor};

use crate::{MAX_SOURCE_BYTES, Refusal};

/// Recovery from errors can take quadratic time on text that is not code.
const MAX_PARSE_TIME: Duration = Duration::from_secs(10);

#[derive(Debug)]
pub struct Syntax {
    /// The file, with a stand-in for each byte that is not UTF-8, so that offsets stay the same.
    pub text: String,
    pub tree: Tree,
    /// Without comments.
    pub tokens: Vec<Token>,
    line_starts: Vec<usize>,
}

#[derive(Debug, Clone)]
pub struct Token {
    pub bytes: Range<usize>,
    pub kind: Kind,
    /// The other bracket of a pair.
    pub partner: Option<usize>,
    /// The `{` that holds it.
    pub scope: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Word,
    String,
    /// A whole line of the preprocessor's.
    Directive,
    /// A template's parameters, or a `requires` clause.
    Template,
    Other,
}

impl Syntax {
    pub fn parse(bytes: &[u8], language: SourceLanguage) -> Result<Syntax, Refusal> {
        if bytes.len() > MAX_SOURCE_BYTES {
            return Err(Refusal::TooLarge);
        }
        let grammar: Language = match language {
            SourceLanguage::C => tree_sitter_c::LANGUAGE.into(),
            SourceLanguage::Cpp => tree_sitter_cpp::LANGUAGE.into(),
            SourceLanguage::Rust => tree_sitter_rust::LANGUAGE.into(),
            _ => return Err(Refusal::Unparsable),
        };
        let is_c: bool = language != SourceLanguage::Rust;
        let text: String = readable(bytes, is_c);
        let tree: Tree = parse_in_time(&text, &grammar)?;
        let line_starts: Vec<usize> =
            std::iter::once(0).chain(text.match_indices('\n').map(|(offset, _)| offset + 1)).collect();
        let mut tokens: Vec<Token> = leaves(&tree, &text, is_c);
        pair_brackets(&mut tokens, &text);
        Ok(Syntax { text, tree, tokens, line_starts })
    }

    /// The text of a token; empty past either end.
    pub fn at(&self, token: usize) -> &str {
        self.tokens.get(token).map_or("", |token| &self.text[token.bytes.clone()])
    }

    /// The text of the token before this one.
    pub fn before(&self, token: usize) -> &str {
        self.at(token.wrapping_sub(1))
    }

    pub fn is(&self, token: usize, kind: Kind) -> bool {
        self.tokens.get(token).is_some_and(|token| token.kind == kind)
    }

    pub fn partner(&self, token: usize) -> Option<usize> {
        self.tokens.get(token)?.partner
    }

    /// The token after this one, or after the bracket that closes it.
    pub fn skip(&self, token: usize) -> usize {
        self.partner(token).unwrap_or(token).max(token) + 1
    }

    /// The tokens between the parenthesis here and its partner.
    pub fn parenthesised(&self, open: usize) -> Option<Range<usize>> {
        Some(open + 1..self.partner(open).filter(|_| self.at(open) == "(")?)
    }

    /// Splits at the commas that no bracket holds, and drops empty parts.
    pub fn split(&self, tokens: Range<usize>) -> Vec<Range<usize>> {
        let (mut parts, mut start, mut next): (Vec<Range<usize>>, usize, usize) =
            (Vec::new(), tokens.start, tokens.start);
        while next < tokens.end {
            if self.at(next) == "," {
                parts.push(start..next);
                start = next + 1;
            }
            next = self.skip(next);
        }
        parts.push(start..tokens.end);
        parts.retain(|part| !part.is_empty());
        parts
    }

    /// The bytes of one token or more.
    pub fn bytes(&self, tokens: &Range<usize>) -> Range<usize> {
        self.tokens[tokens.start].bytes.start..self.tokens[tokens.end - 1].bytes.end
    }

    /// The first token that ends after this byte.
    pub fn token_from(&self, byte: usize) -> usize {
        self.tokens.partition_point(|token| token.bytes.end <= byte)
    }

    /// The bytes of a line, from 1.
    pub fn line(&self, line: u32) -> Option<Range<usize>> {
        let start: usize = *self.line_starts.get((line as usize).checked_sub(1)?)?;
        Some(start..self.line_starts.get(line as usize).copied().unwrap_or(self.text.len()))
    }

    /// The line that holds a byte, with its ending.
    pub fn line_around(&self, byte: usize) -> Range<usize> {
        let next: usize = self.line_starts.partition_point(|&start| start <= byte);
        self.line_starts[next - 1]..self.line_starts.get(next).copied().unwrap_or(self.text.len())
    }

    /// Shows `visit` each node and its depth, parents first, and goes below those for which it says true.
    pub fn walk<'tree>(tree: &'tree Tree, mut visit: impl FnMut(Node<'tree>, usize) -> bool) {
        let (mut cursor, mut depth): (TreeCursor<'tree>, usize) = (tree.walk(), 0);
        loop {
            if visit(cursor.node(), depth) && cursor.goto_first_child() {
                depth += 1;
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return;
                }
                depth -= 1;
            }
        }
    }
}

pub fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

/// Clang also ends a line at a lone carriage return.
pub fn readable(bytes: &[u8], is_c: bool) -> String {
    let mut text: String = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        let mut characters = chunk.valid().chars().peekable();
        while let Some(character) = characters.next() {
            text.push(match character {
                '\r' if is_c && characters.peek() != Some(&'\n') => '\n',
                '\0' => ' ',
                other => other,
            });
        }
        text.extend(chunk.invalid().iter().map(|_| '_'));
    }
    text
}

fn parse_in_time(text: &str, grammar: &Language) -> Result<Tree, Refusal> {
    let mut parser: Parser = Parser::new();
    parser.set_language(grammar).map_err(|_| Refusal::Unparsable)?;
    let started: Instant = Instant::now();
    let mut progress = |_: &ParseState| {
        if started.elapsed() > MAX_PARSE_TIME { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let options: ParseOptions<'_> = ParseOptions::new().progress_callback(&mut progress);
    let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
    parser.parse_with_options(&mut read, None, Some(options)).ok_or(Refusal::TooLarge)
}

fn leaves(tree: &Tree, text: &str, is_c: bool) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut done: usize = 0;
    Syntax::walk(tree, |node, _| {
        let kind: Kind = match node.kind() {
            "comment" | "line_comment" | "block_comment" => return false,
            "string_literal" | "raw_string_literal" => Kind::String,
            "template_parameter_list" | "requires_clause" if !node.has_error() => Kind::Template,
            "char_literal" => Kind::Other,
            _ if node.child_count() > 0 => return true,
            _ => Kind::Word,
        };
        let leaf: &str = text.get(node.byte_range()).unwrap_or_default().trim_end();
        let (start, end): (usize, usize) = (node.start_byte(), node.start_byte() + leaf.len());
        if leaf.is_empty() || start < done {
            return false;
        }
        done = end;
        let mut push =
            |bytes: Range<usize>, kind: Kind| tokens.push(Token { bytes, kind, partner: None, scope: None });
        if is_c && leaf.starts_with('#') {
            done = start + logical_line(&text[start..]).len();
            push(start..done, Kind::Directive);
        } else if leaf.bytes().all(|byte| b"()[]".contains(&byte)) {
            (start..end).for_each(|byte| push(byte..byte + 1, Kind::Other));
        } else if kind == Kind::Word
            && !leaf.starts_with(|first: char| is_word_character(first) && !first.is_numeric())
        {
            push(start..end, Kind::Other);
        } else {
            push(start..end, kind);
        }
        false
    });
    tokens
}

/// The text up to the first line end that no backslash continues.
pub fn logical_line(text: &str) -> &str {
    let mut ends = text.match_indices('\n').map(|(end, _)| &text[..end]);
    ends.find(|line| !line.strip_suffix('\r').unwrap_or(line).ends_with('\\')).unwrap_or(text)
}

/// Each kind of bracket is paired alone, as the branches of an `#if` often leave one kind unbalanced.
fn pair_brackets(tokens: &mut [Token], text: &str) {
    let mut open: [Vec<usize>; 3] = Default::default();
    for index in 0..tokens.len() {
        tokens[index].scope = open[0].last().copied();
        let token: &str = &text[tokens[index].bytes.clone()];
        if let Some(kind) = ["{", "(", "["].iter().position(|bracket| *bracket == token) {
            open[kind].push(index);
        } else if let Some(kind) = ["}", ")", "]"].iter().position(|bracket| *bracket == token)
            && let Some(partner) = open[kind].pop()
        {
            (tokens[index].partner, tokens[partner].partner) = (Some(partner), Some(index));
        }
    }
}
