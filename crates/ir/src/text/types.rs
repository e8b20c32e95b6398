//! Parses types.

use smallvec::SmallVec;

use super::lexer::{self, Kind, Name, Token};
use super::parser::{Fault, Parsed, Parser, Part};
use crate::limits::MAX_TYPE_DEPTH;
use crate::tables::lossy;
use crate::{Float, Type, TypeId};

impl<'a> Parser<'a> {
    pub(super) fn ty(&mut self) -> Parsed<TypeId> {
        self.nested_type(0)
    }

    /// Parses `%name = type ...`.
    pub(super) fn type_definition(&mut self) -> Parsed<()> {
        let start: usize = self.token.start;
        let name: Name<'a> = self.take(Kind::Local, "a type's name")?.name();
        self.expect(b'=')?;
        self.expect_word("type")?;
        // Bitcode does not keep the number of an unnamed struct.
        let text: Box<str> =
            if let Name::Text(text) = name { lossy(&lexer::unescape(text)) } else { "".into() };
        let ty: Type = if self.eat_word("opaque") {
            Type::Other(format!("%{text}").into())
        } else {
            let literal: bool = self.token.kind != Kind::Local;
            let id: TypeId = self.ty()?;
            match self.part.types.get(id).clone() {
                Type::Struct { fields, packed, .. } if literal => {
                    Type::Struct { name: Some(text), fields, packed }
                }
                other => other,
            }
        };
        let id: TypeId = self.part.types.intern(ty);
        self.part.type_definitions.push((name, id, start));
        Ok(())
    }

    fn nested_type(&mut self, depth: u32) -> Parsed<TypeId> {
        if depth > MAX_TYPE_DEPTH {
            return Err(Fault::new(
                self.token.start,
                format!("types nest over the limit of {MAX_TYPE_DEPTH}"),
            ));
        }
        let mut id: TypeId = self.base_type(depth)?;
        loop {
            let ty: Type = if self.at(b'*') || self.token.word() == b"addrspace" {
                let address_space: u32 = self.address_space()?;
                self.expect(b'*')?;
                Type::Pointer { address_space }
            } else if self.eat(b'(') {
                let (parameters, variadic): (Box<[TypeId]>, bool) = self.type_list(b')', depth)?;
                Type::Function { result: id, parameters, variadic }
            } else {
                return Ok(id);
            };
            id = self.part.types.intern(ty);
        }
    }

    fn base_type(&mut self, depth: u32) -> Parsed<TypeId> {
        let token: Token<'a> = self.token;
        let ty: Type = if token.kind == Kind::Local {
            self.advance();
            return Ok(self.named_type(token));
        } else if let Some(ty) = primitive(token.word()) {
            self.advance();
            ty
        } else if self.eat_word("ptr") {
            Type::Pointer { address_space: self.address_space()? }
        } else if self.eat(b'{') {
            Type::Struct { name: None, fields: self.type_list(b'}', depth)?.0, packed: false }
        } else if self.eat(b'[') {
            let length: u64 = self.number()?;
            Type::Array { length, element: self.element(b']', depth)? }
        } else if self.eat(b'<') {
            self.vector_or_packed_struct(depth)?
        } else if self.eat_word("target") {
            self.skip_parentheses()?;
            Type::Other(lossy(&self.lexer.text[token.start..self.previous_end]))
        } else {
            return Err(self.expected("a type"));
        };
        Ok(self.part.types.intern(ty))
    }

    fn vector_or_packed_struct(&mut self, depth: u32) -> Parsed<Type> {
        if self.eat(b'{') {
            let fields: Box<[TypeId]> = self.type_list(b'}', depth)?.0;
            self.expect(b'>')?;
            return Ok(Type::Struct { name: None, fields, packed: true });
        }
        let scalable: bool = self.eat_word("vscale") && self.eat_word("x");
        let length: u32 = self.number()?;
        Ok(Type::Vector { length, element: self.element(b'>', depth)?, scalable })
    }

    fn element(&mut self, close: u8, depth: u32) -> Parsed<TypeId> {
        self.expect_word("x")?;
        let element: TypeId = self.nested_type(depth + 1)?;
        self.expect(close)?;
        Ok(element)
    }

    /// The types up to a closing bracket, and whether `...` ends them.
    fn type_list(&mut self, close: u8, depth: u32) -> Parsed<(Box<[TypeId]>, bool)> {
        let mut types: SmallVec<[TypeId; 8]> = SmallVec::new();
        while self.next_item(types.is_empty(), close)? {
            if self.eat_word("...") {
                self.expect(close)?;
                return Ok((types.as_slice().into(), true));
            }
            types.push(self.nested_type(depth + 1)?);
        }
        Ok((types.as_slice().into(), false))
    }

    /// A stand-in, since the definition may come later or in another part.
    fn named_type(&mut self, token: Token<'a>) -> TypeId {
        let next: usize = self.part.type_uses.len();
        let stand_in = || (self.part.types.intern(Type::Other(format!("?{next}").into())), token.start);
        self.part.type_uses.entry(token.name()).or_insert_with(stand_in).0
    }

    /// Parses an optional `addrspace(N)`.
    pub(super) fn address_space(&mut self) -> Parsed<u32> {
        if !self.eat_word("addrspace") {
            return Ok(0);
        }
        self.expect(b'(')?;
        let space: u32 = if self.token.kind == Kind::String {
            let letter: Box<str> = self.string()?;
            lettered_address_space(self.part.data_layout.as_deref().unwrap_or_default(), &letter)
        } else {
            self.number()?
        };
        self.expect(b')')?;
        Ok(space)
    }
}

impl<'a> Part<'a> {
    /// The name, if the type is the stand-in for a named one.
    pub(super) fn stands_in_for(&self, id: TypeId) -> Option<Name<'a>> {
        let Type::Other(text) = self.types.get(id) else { return None };
        Some(*self.type_uses.get_index(text.strip_prefix('?')?.parse().ok()?)?.0)
    }
}

/// `"A"`, `"G"` and `"P"` stand for the data layout's entry of that letter.
pub(super) fn lettered_address_space(data_layout: &str, letter: &str) -> u32 {
    data_layout.split('-').find_map(|entry| entry.strip_prefix(letter)?.parse().ok()).unwrap_or(0)
}

fn primitive(word: &[u8]) -> Option<Type> {
    Some(match word {
        [b'i', bits @ ..] => Type::Integer { bits: u32::try_from(lexer::number(bits)?).ok()? },
        b"void" => Type::Void,
        b"half" => Type::Float(Float::Half),
        b"bfloat" => Type::Float(Float::BFloat),
        b"float" => Type::Float(Float::Float),
        b"double" => Type::Float(Float::Double),
        b"x86_fp80" => Type::Float(Float::X86Fp80),
        b"fp128" => Type::Float(Float::Fp128),
        b"ppc_fp128" => Type::Float(Float::PpcFp128),
        b"label" | b"metadata" | b"token" | b"x86_mmx" | b"x86_amx" | [b'b', b'0'..=b'9', ..] => {
            Type::Other(lossy(word))
        }
        _ => return None,
    })
}
