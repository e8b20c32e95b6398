//! Parses values, and what may stand in place of one.

use super::body::Local;
use super::keywords::{self, Class};
use super::lexer::{Kind, Name, Token};
use super::parser::{Parsed, Parser};
use crate::builder::integer_operand;
use crate::metadata::NodeId;
use crate::{Argument, Operand, SymbolId, Type, TypeId};

impl<'a> Parser<'a> {
    pub(super) fn typed_value(&mut self) -> Parsed<Argument> {
        let ty: TypeId = self.ty()?;
        Ok(Argument { ty, value: self.value(ty)? })
    }

    /// Parses a value of this type, and notes the symbols in it as references.
    pub(super) fn value(&mut self, ty: TypeId) -> Parsed<Operand> {
        if let Some(name) = self.eat_name(Kind::Local) {
            return Ok(match self.locals.values.get(&name) {
                Some(&Local::Parameter(position)) => Operand::Parameter(position),
                _ => Operand::Computed,
            });
        }
        match self.part.types.get(ty) {
            &Type::Integer { bits } => {
                if let Some(value) = integer(self.token) {
                    self.advance();
                    return Ok(integer_operand(value, bits));
                }
            }
            Type::Other(name) if &**name == "metadata" => {
                self.metadata_operand()?;
                return Ok(Operand::Computed);
            }
            _ => {}
        }
        let symbol: Option<SymbolId> = self.constant()?;
        self.builder.body.references.extend(symbol);
        Ok(symbol.map_or(Operand::Constant, Operand::Symbol))
    }

    /// Parses a constant. If it is a symbol, perhaps under pointer casts, gives that; otherwise notes
    /// the symbols in it as references.
    pub(super) fn constant(&mut self) -> Parsed<Option<SymbolId>> {
        let mut casts: usize = 0;
        let mut pointers: bool = true;
        while self.eat_word("bitcast") || self.eat_word("addrspacecast") {
            self.expect(b'(')?;
            self.ty()?;
            casts += 1;
        }
        let symbol: Option<SymbolId> = if self.token.kind == Kind::Global {
            Some(self.symbol()?)
        } else if let Some(symbol) = self.symbol_at_no_offset() {
            Some(symbol)
        } else {
            self.skip_constant()?;
            None
        };
        for _ in 0..casts {
            self.expect_word("to")?;
            let ty: TypeId = self.ty()?;
            pointers &= matches!(self.part.types.get(ty), Type::Pointer { .. });
            self.expect(b')')?;
        }
        if !pointers {
            self.builder.body.references.extend(symbol);
        }
        Ok(symbol.filter(|_| pointers))
    }

    /// Takes `getelementptr (TYPE, ptr @symbol, i64 0)`, which Zig writes and LLVM reads as the symbol.
    fn symbol_at_no_offset(&mut self) -> Option<SymbolId> {
        let start: usize = self.token.start;
        self.eat_word("getelementptr").then_some(())?;
        let mut parse = || -> Parsed<Option<SymbolId>> {
            while self.advance_if(keywords::class(self.token.word()) == Class::Flag) {}
            for separator in [b'(', b','] {
                if !self.eat(separator) {
                    return Ok(None);
                }
                self.ty()?;
            }
            let symbol: SymbolId = self.symbol()?;
            self.expect(b',')?;
            self.ty()?;
            Ok((self.advance_if(self.token.unsigned() == Some(0)) && self.eat(b')')).then_some(symbol))
        };
        let symbol: Option<SymbolId> = parse().ok().flatten();
        if symbol.is_none() {
            self.seek(start);
        }
        symbol
    }

    fn skip_constant(&mut self) -> Parsed<()> {
        match (self.token.kind, keywords::class(self.token.word())) {
            (Kind::Number | Kind::Punct(b'[' | b'{' | b'<'), _) | (_, Class::Literal) => self.skip(),
            (_, Class::Constant) if self.token.text == b"blockaddress" => self.skip(),
            (_, Class::Constant | Class::Operation | Class::Free) => {
                while self.token.kind == Kind::Word {
                    if self.eat_word("inrange") {
                        self.skip_parentheses()?;
                    } else {
                        self.advance();
                    }
                }
                self.skip()
            }
            _ => Err(self.expected("a value")),
        }
    }

    /// Skips what follows the type `metadata`.
    pub(super) fn metadata_operand(&mut self) -> Parsed<()> {
        if self.token.kind == Kind::Meta || self.at(b'!') {
            return self.node().map(drop);
        }
        self.ty()?;
        let references: usize = self.builder.body.references.len();
        if self.eat_name(Kind::Local).is_none() {
            self.constant()?;
        }
        self.builder.body.references.truncate(references);
        Ok(())
    }

    /// Skips `!kind node`, and gives the node if the kind is `dbg`.
    pub(super) fn attachment(&mut self) -> Parsed<Option<NodeId>> {
        let is_debug: bool = self.take(Kind::Meta, "metadata")?.text == b"dbg";
        Ok(is_debug.then_some(self.node()?))
    }

    /// Skips a metadata node, or a reference to one, and gives its id.
    pub(super) fn node(&mut self) -> Parsed<NodeId> {
        self.eat_word("distinct");
        let token: Token<'a> = self.token;
        if self.eat(b'!') {
            self.skip_quietly()?;
        } else if let Name::Number(number) = self.take(Kind::Meta, "metadata")?.name() {
            self.part.last_attached = self.part.last_attached.max(Some(number));
        } else if self.at(b'(') {
            self.skip_quietly()?;
        } else {
            return Err(self.expected("`(`"));
        }
        Ok(super::metadata::node_id(token))
    }
}

/// The low 128 bits of an integer literal.
pub(super) fn integer(token: Token<'_>) -> Option<i128> {
    let digits = |digits: &[u8], radix: u32| {
        digits.iter().try_fold(0_i128, |value, &digit| {
            Some(value.wrapping_mul(radix.into()).wrapping_add(char::from(digit).to_digit(radix)?.into()))
        })
    };
    match (token.kind, token.text) {
        (Kind::Number, [b'-', rest @ ..]) => digits(rest, 10).map(i128::wrapping_neg),
        (Kind::Number, text) => digits(text, 10),
        (Kind::Word, [b'u', b'0', b'x', rest @ ..]) => digits(rest, 16),
        // LLVM takes the highest bit that is set for the sign.
        (Kind::Word, [b's', b'0', b'x', rest @ ..]) => digits(rest, 16)
            .map(|value| value.wrapping_shl(value.leading_zeros()).wrapping_shr(value.leading_zeros())),
        (Kind::Word, b"true") => Some(1),
        (Kind::Word, b"false" | b"zeroinitializer") => Some(0),
        _ => None,
    }
}
