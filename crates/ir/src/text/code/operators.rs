//! The keywords of operators, and of the flags that go with them.

use super::Decoder;
use crate::code::{Binary, Cast, Flags, Operation, Predicate};
use crate::text::parser::Parsed;

impl Decoder<'_> {
    /// Parses the flags and the predicate after an opcode that a constant expression may have too. Gives
    /// `None` for any other, and for `getelementptr`.
    pub(super) fn operator(&mut self, opcode: &[u8]) -> Parsed<Option<(Operation, Flags)>> {
        let operation: Operation = match opcode {
            b"icmp" | b"fcmp" => {
                let (flags, word): (Flags, &[u8]) = (self.flags(), self.parser.token.word());
                let predicate: Option<&Predicate> = (Predicate::ALL.iter())
                    .find(|it| it.is_float() == (opcode == b"fcmp") && it.keyword().as_bytes() == word);
                let predicate: Predicate = *predicate.ok_or_else(|| self.parser.expected("a predicate"))?;
                self.parser.advance();
                return Ok(Some((Operation::Compare(predicate), flags)));
            }
            b"fneg" => Operation::Negate,
            b"select" => Operation::Select,
            b"freeze" => Operation::Freeze,
            b"extractelement" => Operation::ExtractElement,
            b"insertelement" => Operation::InsertElement,
            b"shufflevector" => Operation::Shuffle,
            _ => match Binary::named(opcode)
                .map(Operation::Binary)
                .or_else(|| Cast::named(opcode).map(Operation::Cast))
            {
                Some(operation) => operation,
                None => return Ok(None),
            },
        };
        Ok(Some((operation, self.flags())))
    }

    pub(super) fn flags(&mut self) -> Flags {
        let mut flags: Flags = Flags::empty();
        while let Some(flag) = flag(self.parser.token.word()) {
            flags |= flag;
            self.parser.advance();
        }
        flags
    }
}

#[rustfmt::skip]
fn flag(word: &[u8]) -> Option<Flags> {
    Some(match word {
        b"nuw" => Flags::NUW, b"nsw" => Flags::NSW, b"exact" => Flags::EXACT, b"disjoint" => Flags::DISJOINT,
        b"nneg" => Flags::NNEG, b"samesign" => Flags::SAMESIGN, b"inbounds" => Flags::INBOUNDS | Flags::NUSW,
        b"nusw" => Flags::NUSW, b"nnan" => Flags::NNAN, b"ninf" => Flags::NINF, b"nsz" => Flags::NSZ,
        b"arcp" => Flags::ARCP, b"contract" => Flags::CONTRACT, b"afn" => Flags::AFN, b"reassoc" => Flags::REASSOC,
        b"fast" => Flags::FAST, b"weak" => Flags::WEAK, b"inalloca" => Flags::INALLOCA,
        b"swifterror" => Flags::SWIFTERROR,
        _ => return None,
    })
}
