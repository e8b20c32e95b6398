//! The parser's state, and its steps over tokens.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::attributes::Place;
use super::body::Locals;
use super::lexer::{self, Kind, Lexer, Name, Token};
use crate::builder::BodyBuilder;
use crate::code::Invalid;
use crate::error::excerpt;
use crate::metadata::NodeId;
use crate::tables::{AttributeTable, TypeTable, lossy};
use crate::{AttributeSetId, Error, Symbol, SymbolId, TypeId};

/// How much of the input a message quotes.
pub(super) const EXCERPT_LENGTH: usize = 60;

pub(super) type Parsed<T> = Result<T, Fault>;

/// What is wrong at a byte offset.
#[derive(Debug)]
pub(super) struct Fault(Box<Cause>);

#[derive(Debug)]
enum Cause {
    At(usize, String),
    Limit(&'static str, u64),
}

impl Fault {
    #[cold]
    pub(super) fn new(offset: usize, message: impl Into<String>) -> Self {
        Self(Box::new(Cause::At(offset, message.into())))
    }

    #[cold]
    pub(super) fn invalid(offset: usize, invalid: Invalid) -> Self {
        match invalid {
            Invalid::Malformed(message) => Self::new(offset, message),
            Invalid::Limit(what, limit) => Self(Box::new(Cause::Limit(what, limit))),
        }
    }

    pub(super) fn into_error(self, text: &[u8]) -> Error {
        self.into_error_with(text, newlines)
    }

    /// `newlines` counts those in a prefix of the text.
    pub(super) fn into_error_with(self, text: &[u8], newlines: impl FnOnce(&[u8]) -> usize) -> Error {
        let (offset, message): (usize, String) = match *self.0 {
            Cause::At(offset, message) => (offset, message),
            Cause::Limit(what, limit) => return Error::Limit { what, limit },
        };
        let before: &[u8] = if offset < text.len() { &text[..offset] } else { text.trim_ascii_end() };
        let line: usize = newlines(before) + 1;
        if offset < text.len() {
            Error::Text { line, message }
        } else {
            Error::Truncated(format!("{message} on line {line}"))
        }
    }
}

pub(super) fn newlines(text: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', text).count()
}

/// What one part of a file says, in ids of its own. Named types and attribute groups are stand-ins
/// until the parts are linked.
#[derive(Default)]
pub(super) struct Part<'a> {
    pub(super) triple: Option<Box<str>>,
    pub(super) data_layout: Option<Box<str>>,
    pub(super) source_filename: Option<Box<str>>,
    pub(super) types: TypeTable,
    /// The stand-in for each named type, and the offset of its first use.
    pub(super) type_uses: IndexMap<Name<'a>, (TypeId, usize), FxBuildHasher>,
    /// Each with its offset.
    pub(super) type_definitions: Vec<(Name<'a>, TypeId, usize)>,
    pub(super) attributes: AttributeTable,
    pub(super) groups: Vec<(u64, AttributeSetId)>,
    /// By symbol id: the name, and the offset of its first use.
    pub(super) symbol_uses: IndexMap<Name<'a>, usize, FxBuildHasher>,
    pub(super) definitions: Vec<Definition<'a>>,
    pub(super) block_addresses: Vec<(SymbolId, Name<'a>)>,
    /// The number and offset of each metadata node.
    pub(super) nodes: Vec<(u32, u32)>,
    pub(super) named_nodes: Vec<(&'a [u8], NodeId)>,
    /// The highest node number that is attached to anything.
    pub(super) last_attached: Option<u32>,
}

/// A symbol that a part defines or declares.
pub(super) struct Definition<'a> {
    pub(super) name: Name<'a>,
    pub(super) symbol: Symbol,
    pub(super) start: usize,
    pub(super) subprogram: Option<NodeId>,
}

pub(super) struct Parser<'a> {
    pub(super) lexer: Lexer<'a>,
    pub(super) token: Token<'a>,
    /// Where the token before this one ends.
    pub(super) previous_end: usize,
    pub(super) part: Part<'a>,
    pub(super) builder: BodyBuilder,
    pub(super) locals: Locals<'a>,
    /// The set that each spelling of attributes stands for.
    pub(super) spelled_sets: FxHashMap<(Place, &'a [u8]), AttributeSetId>,
}

impl<'a> Parser<'a> {
    pub(super) fn new(text: &'a [u8], start: usize) -> Self {
        let mut lexer: Lexer<'a> = Lexer::new(text, start);
        Self {
            token: lexer.next(),
            lexer,
            previous_end: start,
            part: Part::default(),
            builder: BodyBuilder::default(),
            locals: Locals::default(),
            spelled_sets: FxHashMap::default(),
        }
    }

    pub(super) fn advance(&mut self) {
        self.previous_end = self.lexer.position;
        self.token = self.lexer.next();
    }

    pub(super) fn seek(&mut self, offset: usize) {
        self.lexer.position = offset;
        self.advance();
    }

    pub(super) fn peek(&self) -> Token<'a> {
        self.lexer.clone().next()
    }

    #[inline]
    pub(super) fn at(&self, punct: u8) -> bool {
        self.token.kind == Kind::Punct(punct)
    }

    /// Moves past the token if it was `found`, and tells that.
    #[inline]
    pub(super) fn advance_if(&mut self, found: bool) -> bool {
        if found {
            self.advance();
        }
        found
    }

    #[inline]
    pub(super) fn eat(&mut self, punct: u8) -> bool {
        self.advance_if(self.at(punct))
    }

    #[inline]
    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        self.advance_if(self.token.word() == word.as_bytes())
    }

    /// Takes a name of this kind, if there is one.
    #[inline]
    pub(super) fn eat_name(&mut self, kind: Kind) -> Option<Name<'a>> {
        let token: Token<'a> = self.token;
        self.advance_if(token.kind == kind).then(|| token.name())
    }

    #[inline]
    pub(super) fn expect(&mut self, punct: u8) -> Parsed<()> {
        if self.eat(punct) { Ok(()) } else { Err(self.expected(&format!("`{}`", char::from(punct)))) }
    }

    pub(super) fn expect_word(&mut self, word: &str) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    #[inline]
    pub(super) fn take(&mut self, kind: Kind, what: &str) -> Parsed<Token<'a>> {
        let token: Token<'a> = self.token;
        if token.kind != kind {
            return Err(self.expected(what));
        }
        self.advance();
        Ok(token)
    }

    pub(super) fn number<T: TryFrom<u64>>(&mut self) -> Parsed<T> {
        let value: Option<u64> = self.token.unsigned();
        let value: T =
            value.and_then(|value| T::try_from(value).ok()).ok_or_else(|| self.expected("a number"))?;
        self.advance();
        Ok(value)
    }

    pub(super) fn string(&mut self) -> Parsed<Box<str>> {
        Ok(lossy(&lexer::unescape(self.take(Kind::String, "a string")?.text)))
    }

    /// Moves to the next item of a list, and tells whether there is one.
    pub(super) fn next_item(&mut self, first: bool, close: u8) -> Parsed<bool> {
        if self.eat(close) {
            return Ok(false);
        }
        if !first && !self.eat(b',') {
            return Err(self.expected(&format!("`,` or `{}`", char::from(close))));
        }
        Ok(true)
    }

    #[cold]
    pub(super) fn expected(&self, what: &str) -> Fault {
        let text: &[u8] = self.lexer.text;
        if self.lexer.position == text.len() && self.token.quoted && self.token.kind == Kind::Invalid {
            return Fault::new(text.len(), "a string is still open");
        }
        if self.lexer.position == text.len() {
            return Fault::new(text.len(), format!("expected {what}"));
        }
        // A token ends after the first byte of a letter that is not ASCII.
        let rest: usize = text[self.lexer.position..].iter().take_while(|&&byte| byte >> 6 == 0b10).count();
        let found: String = excerpt(&text[self.token.start..self.lexer.position + rest], EXCERPT_LENGTH);
        Fault::new(self.token.start, format!("expected {what}, found `{found}`"))
    }

    /// Takes `@name`.
    pub(super) fn symbol(&mut self) -> Parsed<SymbolId> {
        let token: Token<'a> = self.take(Kind::Global, "a global name")?;
        let entry = self.part.symbol_uses.entry(token.name());
        let id: SymbolId = SymbolId(entry.index() as u32);
        entry.or_insert(token.start);
        Ok(id)
    }

    /// Skips one token, or a bracket with all that is in it, and notes the symbols named there.
    #[inline]
    pub(super) fn skip(&mut self) -> Parsed<()> {
        let mut depth: u32 = 0;
        loop {
            match self.token.kind {
                Kind::Punct(b'(' | b'[' | b'{' | b'<') => {
                    depth += 1;
                    self.advance();
                }
                Kind::Punct(b')' | b']' | b'}' | b'>') if depth > 0 => {
                    depth -= 1;
                    self.advance();
                }
                Kind::Global => {
                    let symbol: SymbolId = self.symbol()?;
                    self.builder.body.references.push(symbol);
                }
                Kind::Word if self.token.text == b"blockaddress" => self.block_address()?,
                Kind::Punct(b')' | b']' | b'}' | b'>') | Kind::Invalid | Kind::End => {
                    return Err(self.expected(if depth > 0 { "a closing bracket" } else { "an operand" }));
                }
                _ => self.advance(),
            }
            if depth == 0 {
                return Ok(());
            }
        }
    }

    /// As [`Self::skip`], where a symbol is not a reference.
    pub(super) fn skip_quietly(&mut self) -> Parsed<()> {
        let references: usize = self.builder.body.references.len();
        self.skip()?;
        self.builder.body.references.truncate(references);
        Ok(())
    }

    pub(super) fn skip_parentheses(&mut self) -> Parsed<()> {
        if self.at(b'(') { self.skip_quietly() } else { Ok(()) }
    }

    fn block_address(&mut self) -> Parsed<()> {
        self.advance();
        self.expect(b'(')?;
        let function: SymbolId = self.symbol()?;
        self.expect(b',')?;
        let block: Name<'a> = self.take(Kind::Local, "a block")?.name();
        self.part.block_addresses.push((function, block));
        self.expect(b')')
    }
}
