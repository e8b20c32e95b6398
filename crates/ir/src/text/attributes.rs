//! Parses attributes.

use super::keywords::{self, Class};
use super::lexer::{self, Kind, Lexer, Token};
use super::parser::{Parsed, Parser};
use crate::tables::lossy;
use crate::{Attribute, AttributeSetId, AttributeValue};

/// Where attributes stand.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Place {
    /// On a parameter or a result.
    Value,
    /// On a function or a call, where `align` is no attribute.
    Function,
}

/// The name of the stand-in for `#N`, which no keyword can have.
pub(super) const GROUP_PREFIX: &str = "#";

impl<'a> Parser<'a> {
    /// Parses any number of attributes. Each spelling is built only once.
    pub(super) fn attributes(&mut self, place: Place) -> Parsed<AttributeSetId> {
        let start: usize = self.token.start;
        if !self.at_attribute(place) {
            return Ok(AttributeSetId::default());
        }
        self.skip_attributes(place)?;
        let spelling: &'a [u8] = &self.lexer.text[start..self.previous_end];
        if let Some(&set) = self.spelled_sets.get(&(place, spelling)) {
            return Ok(set);
        }
        self.seek(start);
        let mut attributes: Vec<Attribute> = Vec::new();
        while self.at_attribute(place) {
            let attribute: Attribute = self.attribute(attributes.len())?;
            if place == Place::Value || attribute.quoted || &*attribute.name != "align" {
                attributes.push(attribute);
            }
        }
        let set: AttributeSetId = self.part.attributes.set(attributes);
        self.spelled_sets.insert((place, spelling), set);
        Ok(set)
    }

    #[inline]
    pub(super) fn skip_attributes(&mut self, place: Place) -> Parsed<()> {
        while self.at_attribute(place) {
            self.skip_attribute()?;
        }
        Ok(())
    }

    #[inline]
    pub(super) fn skip_attribute(&mut self) -> Parsed<()> {
        let takes_number: bool = self.token.word() == b"align";
        self.advance();
        if self.eat(b'=') || self.at(b'(') || takes_number { self.skip_quietly() } else { Ok(()) }
    }

    pub(super) fn at_attribute(&self, place: Place) -> bool {
        match self.token.kind {
            Kind::Word => keywords::class(self.token.text) == Class::Other,
            Kind::String => true,
            Kind::Group => {
                place == Place::Function && self.token.text.first().is_some_and(u8::is_ascii_digit)
            }
            _ => false,
        }
    }

    fn attribute(&mut self, position: usize) -> Parsed<Attribute> {
        let token: Token<'a> = self.token;
        if token.kind == Kind::String {
            let name: Box<str> = self.string()?;
            let text: Box<str> = if self.eat(b'=') { self.string()? } else { "".into() };
            return Ok(Attribute::string(name, text));
        }
        if token.kind == Kind::Group {
            let number: u64 = lexer::number(token.text).ok_or_else(|| self.expected("an attribute group"))?;
            self.advance();
            // The position keeps groups in their order, in which a later one overrides an earlier.
            let name: Box<str> = format!("{GROUP_PREFIX}{position:010}").into();
            return Ok(Attribute { name, quoted: false, value: AttributeValue::Integer(number) });
        }
        self.advance();
        let value: AttributeValue = if self.eat(b'=') || (token.text == b"align" && !self.at(b'(')) {
            AttributeValue::Integer(self.number()?)
        } else if self.at(b'(') {
            self.attribute_value(token.text)?
        } else {
            AttributeValue::None
        };
        Ok(Attribute { name: lossy(token.text), quoted: false, value })
    }

    fn attribute_value(&mut self, name: &[u8]) -> Parsed<AttributeValue> {
        let start: usize = self.token.start;
        self.advance();
        let value: AttributeValue = match name {
            b"byval" | b"byref" | b"sret" | b"inalloca" | b"preallocated" | b"elementtype" => {
                AttributeValue::Type(self.ty()?)
            }
            b"align"
            | b"alignstack"
            | b"dereferenceable"
            | b"dereferenceable_or_null"
            | b"dead_on_return" => AttributeValue::Integer(self.number()?),
            _ => {
                self.seek(start);
                self.skip_quietly()?;
                return Ok(respell(name, &self.lexer.text[start + 1..self.previous_end - 1]));
            }
        };
        self.expect(b')')?;
        Ok(value)
    }
}

/// A value with the spacing and the defaults that LLVM prints.
fn respell(name: &[u8], written: &[u8]) -> AttributeValue {
    let mut lexer: Lexer<'_> = Lexer::new(written, 0);
    let mut text: String = String::new();
    loop {
        let token: Token<'_> = lexer.next();
        match token.kind {
            Kind::End => break,
            Kind::Punct(b',' | b')' | b'|' | b':') => {}
            _ if text.is_empty() || text.ends_with(['(', '|']) => {}
            _ => text.push(' '),
        }
        match token.unsigned() {
            Some(number) => text += &number.to_string(),
            None => text += &lossy(&written[token.start..lexer.position]),
        }
    }
    AttributeValue::Text(match name {
        b"uwtable" if text == "async" => return AttributeValue::None,
        b"vscale_range" if !text.contains(',') => format!("{text},{text}").into(),
        b"vscale_range" | b"allocsize" => text.replace(' ', "").into(),
        _ => text.into(),
    })
}
