//! The sizes of types under a data layout.

use crate::{Float, Type, TypeId};

/// The allocation size of each type, given types that come after their parts.
pub(crate) fn sizes(types: &[Type], data_layout: &str) -> Vec<Option<u64>> {
    let layout: DataLayout = DataLayout::parse(data_layout);
    let mut shapes: Vec<Option<Shape>> = Vec::with_capacity(types.len());
    for ty in types {
        shapes.push(layout.shape(ty, |part| shapes[part.index()]));
    }
    shapes.iter().map(|shape| shape.and_then(Shape::size)).collect()
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Shape {
    pub(crate) bits: u64,
    /// In bytes.
    pub(crate) align: u64,
}

impl Shape {
    pub(crate) fn size(self) -> Option<u64> {
        self.bits.div_ceil(8).checked_next_multiple_of(self.align)
    }
}

/// The shapes that a data layout states, by letter and number, such as `('i', 64)`.
#[derive(Debug)]
pub(crate) struct DataLayout(std::collections::BTreeMap<(u8, u64), Shape>);

impl DataLayout {
    pub(crate) fn parse(text: &str) -> Self {
        const DEFAULTS: &str = "i1:8-i8:8-i16:16-i32:32-i64:32-p:64:64-a:0";
        Self(DEFAULTS.split('-').chain(text.split('-')).filter_map(Self::entry).collect())
    }

    fn entry(part: &str) -> Option<((u8, u64), Shape)> {
        let letter: u8 = *part.as_bytes().first().filter(|letter| b"ifvpa".contains(letter))?;
        let (head, rest): (&str, &str) = part.split_once(':')?;
        let number: u64 = head.trim_start_matches(char::is_alphabetic).parse().unwrap_or(0);
        let mut fields = rest.split(':').map(|field| field.parse::<u64>().ok());
        let bits: u64 = if letter == b'p' { fields.next()?? } else { number };
        Some(((letter, number), Shape { bits, align: (fields.next()?? / 8).max(1) }))
    }

    /// A float or a vector is aligned to its size unless the layout says otherwise.
    fn natural(&self, letter: u8, bits: u64) -> Option<Shape> {
        let stated: Option<Shape> = self.0.get(&(letter, bits)).copied();
        stated.or_else(|| Some(Shape { bits, align: bits.div_ceil(8).checked_next_power_of_two()? }))
    }

    fn integer(&self, bits: u64) -> Option<Shape> {
        let wider: Option<(_, &Shape)> = self.0.range((b'i', bits)..(b'j', 0)).next();
        let (_, shape) = wider.or_else(|| self.0.range(..(b'j', 0)).next_back())?;
        Some(Shape { bits, align: shape.align })
    }

    pub(crate) fn shape(&self, ty: &Type, known: impl Fn(TypeId) -> Option<Shape>) -> Option<Shape> {
        match ty {
            Type::Integer { bits } => self.integer(u64::from(*bits)),
            Type::Float(Float::Half | Float::BFloat) => self.natural(b'f', 16),
            Type::Float(Float::Float) => self.natural(b'f', 32),
            Type::Float(Float::Double) => self.natural(b'f', 64),
            Type::Float(Float::X86Fp80) => self.natural(b'f', 80),
            Type::Float(Float::Fp128 | Float::PpcFp128) => self.natural(b'f', 128),
            Type::Pointer { address_space } => {
                self.0.get(&(b'p', u64::from(*address_space))).or_else(|| self.0.get(&(b'p', 0))).copied()
            }
            Type::Vector { length, element, .. } => {
                self.natural(b'v', known(*element)?.bits.checked_mul(u64::from(*length))?)
            }
            Type::Array { length, element } => {
                let element: Shape = known(*element)?;
                Some(Shape { bits: element.size()?.checked_mul(*length)?.checked_mul(8)?, ..element })
            }
            Type::Struct { fields, packed, .. } => {
                let mut size: u64 = 0;
                let mut align: u64 = if *packed { 1 } else { self.0.get(&(b'a', 0))?.align };
                for field in fields {
                    let field: Shape = known(*field)?;
                    let field_align: u64 = if *packed { 1 } else { field.align };
                    size = size.checked_next_multiple_of(field_align)?.checked_add(field.size()?)?;
                    align = align.max(field_align);
                }
                Some(Shape { bits: size.checked_mul(8)?, align })
            }
            Type::Other(name) => match &**name {
                "x86_mmx" => self.natural(b'v', 64),
                "x86_amx" => Some(Shape { bits: 8192, align: 64 }),
                "target(\"aarch64.svcount\")" => self.natural(b'v', 16),
                name => self.integer(name.strip_prefix('b')?.parse().ok()?),
            },
            Type::Void | Type::Function { .. } => None,
        }
    }
}
