//! Parses constants.

use num_bigint::BigInt;

use super::{Decoder, floats};
use crate::code::{ConstantId, ConstantKind, Flags, Invalid, Operation};
use crate::limits::{MAX_CONSTANT_DEPTH, MAX_INTEGER_BITS};
use crate::text::lexer::{self, Kind, Name, Token};
use crate::text::parser::Parsed;
use crate::text::values::integer;
use crate::{BlockId, Float, SymbolId, Type, TypeId};

impl<'a> Decoder<'a> {
    pub(super) fn pointer(&self, address_space: u32) -> TypeId {
        self.module.types.intern(Type::Pointer { address_space })
    }

    pub(super) fn typed_constant(&mut self, depth: u32) -> Parsed<ConstantId> {
        let ty: TypeId = self.ty()?;
        self.constant(ty, depth)
    }

    /// A cast and a `getelementptr` have their own type, whatever `ty` is.
    pub(super) fn constant(&mut self, ty: TypeId, depth: u32) -> Parsed<ConstantId> {
        if depth > MAX_CONSTANT_DEPTH {
            return self.valid(Err(Invalid::TOO_DEEP));
        }
        let kind: ConstantKind = match self.parser.token.kind {
            Kind::Global => ConstantKind::Symbol(self.symbol()?),
            Kind::Punct(b'[' | b'{' | b'<') => ConstantKind::Aggregate(self.aggregate(depth)?),
            Kind::Word | Kind::Number => {
                let token: Token<'a> = self.parser.token;
                self.parser.advance();
                match self.keyword_constant(token.word(), depth)? {
                    Some(kind) => kind,
                    None => return self.literal_or_expression(token, ty, depth),
                }
            }
            _ => return Err(self.parser.expected("a value")),
        };
        self.valid(self.module.constants().checked(ty, kind))
    }

    fn symbol(&mut self) -> Parsed<SymbolId> {
        let name: Name<'a> = self.parser.take(Kind::Global, "a global name")?.name();
        self.tables.symbols.get(name).ok_or_else(|| self.fault("a symbol is never defined"))
    }

    fn aggregate(&mut self, depth: u32) -> Parsed<Box<[ConstantId]>> {
        if self.parser.eat(b'[') {
            return self.list(b']', depth);
        }
        let in_angles: bool = self.parser.eat(b'<');
        if !self.parser.eat(b'{') {
            return self.list(b'>', depth);
        }
        let fields: Box<[ConstantId]> = self.list(b'}', depth)?;
        if in_angles {
            self.parser.expect(b'>')?;
        }
        Ok(fields)
    }

    fn list(&mut self, close: u8, depth: u32) -> Parsed<Box<[ConstantId]>> {
        let mut parts: Vec<ConstantId> = Vec::new();
        while self.parser.next_item(parts.is_empty(), close)? {
            // Until LLVM 19 this marks an index of a `getelementptr`.
            self.parser.eat_word("inrange");
            parts.push(self.typed_constant(depth + 1)?);
        }
        Ok(parts.into())
    }

    /// Parses what follows a word that starts a constant of its own kind.
    fn keyword_constant(&mut self, word: &[u8], depth: u32) -> Parsed<Option<ConstantKind>> {
        Ok(Some(match word {
            b"null" | b"none" | b"zeroinitializer" => ConstantKind::Zero,
            b"undef" => ConstantKind::Undef,
            b"poison" => ConstantKind::Poison,
            b"c" => {
                ConstantKind::Data(lexer::unescape(self.parser.take(Kind::String, "a string")?.text).into())
            }
            b"dso_local_equivalent" => ConstantKind::DsoLocalEquivalent(self.symbol()?),
            b"no_cfi" => ConstantKind::NoCfi(self.symbol()?),
            b"blockaddress" => self.block_address()?,
            b"splat" => {
                self.parser.expect(b'(')?;
                let lane: ConstantId = self.typed_constant(depth + 1)?;
                self.parser.expect(b')')?;
                ConstantKind::Splat(lane)
            }
            b"ptrauth" => {
                self.parser.expect(b'(')?;
                ConstantKind::SignedPointer(self.list(b')', depth)?)
            }
            _ => return Ok(None),
        }))
    }

    fn block_address(&mut self) -> Parsed<ConstantKind> {
        self.parser.expect(b'(')?;
        let function: SymbolId = self.symbol()?;
        self.parser.expect(b',')?;
        let name: Name<'a> = self.parser.take(Kind::Local, "a block")?.name();
        self.parser.expect(b')')?;
        let block: Option<BlockId> =
            self.file.remainder.taken_blocks.get(&function).and_then(|it| it.get(name));
        Ok(ConstantKind::BlockAddress(function, block.ok_or_else(|| self.fault("there is no such block"))?))
    }

    /// `first` is already taken.
    fn literal_or_expression(&mut self, first: Token<'a>, ty: TypeId, depth: u32) -> Parsed<ConstantId> {
        let shape: &Type = self.module.types.get(ty);
        let (ty, kind): (TypeId, ConstantKind) = if first.word() == b"getelementptr" {
            self.address(ty, depth)?
        } else if let Some((operation, flags)) = self.operator(first.word())? {
            self.expression(operation, flags, ty, depth)?
        } else if let Type::Float(float) = *shape {
            (ty, ConstantKind::Float(self.float(float, first)?))
        } else {
            let value: i128 = integer(first).ok_or_else(|| self.fault("expected a value"))?;
            if !matches!(shape, Type::Integer { bits: ..=128 }) {
                return self.wide_integer(first, value, ty);
            }
            (ty, ConstantKind::Integer(value as u128))
        };
        self.valid(self.module.constants().checked(ty, kind))
    }

    fn float(&mut self, float: Float, literal: Token<'a>) -> Parsed<u128> {
        let mut payload: Option<&[u8]> = None;
        if literal.text.ends_with(b"nan") && self.parser.eat(b'(') {
            payload = Some(self.parser.take(Kind::Number, "a payload")?.text);
            self.parser.expect(b')')?;
        }
        floats::bits(float, literal.text, payload)
            .ok_or_else(|| self.fault("expected a floating-point number"))
    }

    /// `low` is the literal's low 128 bits.
    fn wide_integer(&self, literal: Token<'a>, low: i128, ty: TypeId) -> Parsed<ConstantId> {
        let value: Option<BigInt> = match literal.text {
            text if text.len() > MAX_INTEGER_BITS as usize => {
                return Err(self.fault("an integer is too long"));
            }
            [b'u', b'0', b'x', digits @ ..] => BigInt::parse_bytes(digits, 16),
            text => BigInt::parse_bytes(text, 10),
        };
        let mut bytes: Vec<u8> = value.unwrap_or_else(|| low.into()).to_signed_bytes_le();
        let fill: u64 = bytes.last().map_or(0, |&top| (i64::from(top as i8) >> 63) as u64);
        bytes.resize(bytes.len().next_multiple_of(8), fill as u8);
        let words: Vec<u64> = bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
        self.valid(self.module.constants().integer_of_words(ty, &words, fill))
    }

    fn address(&mut self, ty: TypeId, depth: u32) -> Parsed<(TypeId, ConstantKind)> {
        let flags: Flags = self.flags();
        if self.parser.eat_word("inrange") {
            self.parser.skip_parentheses()?;
        }
        self.parser.expect(b'(')?;
        let source: TypeId = self.ty()?;
        self.parser.expect(b',')?;
        let operands: Box<[ConstantId]> = self.list(b')', depth)?;
        let base: Option<TypeId> = operands.first().map(|&base| self.module.constants().get(base).ty);
        let ty: TypeId = base.filter(|_| self.module.types.scalar(ty) == ty).unwrap_or(ty);
        Ok((ty, ConstantKind::expression(Operation::GetElementPtr { source }, flags, &operands)))
    }

    fn expression(
        &mut self,
        operation: Operation,
        flags: Flags,
        ty: TypeId,
        depth: u32,
    ) -> Parsed<(TypeId, ConstantKind)> {
        self.parser.expect(b'(')?;
        if !matches!(operation, Operation::Cast(_)) {
            return Ok((ty, ConstantKind::expression(operation, flags, &self.list(b')', depth)?)));
        }
        let value: ConstantId = self.typed_constant(depth + 1)?;
        self.parser.expect_word("to")?;
        let ty: TypeId = self.ty()?;
        self.parser.expect(b')')?;
        Ok((ty, ConstantKind::expression(operation, flags, &[value])))
    }
}
