//! The bitstream: blocks, abbreviations and records.

use std::borrow::Cow;
use std::ops::Range;

use super::codes::{block, block_name};
use crate::Error;

/// Boxed, so that success stays cheap.
pub(super) type Decoded<T> = Result<T, Box<Error>>;

/// The most operands of an abbreviation.
const MAX_OPERANDS: u64 = 256;
/// Operands that take no bits make a tiny file expand; a real abbreviation has a handful.
const MAX_LITERALS: usize = 32;

/// A position in bits. Past the end it reads zeros, so that bounds are checked once per record.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub(super) data: &'a [u8],
    pub(super) bit: u64,
}

impl Cursor<'_> {
    /// At least the next 57 bits.
    #[inline(always)]
    fn peek(&self) -> u64 {
        let byte: usize = (self.bit / 8) as usize;
        let word: u64 = match self.data.get(byte..byte + 8).and_then(|bytes| bytes.try_into().ok()) {
            Some(bytes) => u64::from_le_bytes(bytes),
            None => last_word(self.data, byte),
        };
        word >> (self.bit % 8)
    }

    /// `width` is at most 32.
    #[inline(always)]
    pub(super) fn fixed(&mut self, width: u32) -> u64 {
        let value: u64 = self.peek() & ((1 << width) - 1);
        self.bit += u64::from(width);
        value
    }

    /// `width` is from 2 to 32. Bits past the 64th are dropped.
    #[inline(always)]
    pub(super) fn variable(&mut self, width: u32) -> u64 {
        let more: u64 = 1 << (width - 1);
        let mut chunk: u64 = self.fixed(width);
        let mut value: u64 = chunk & (more - 1);
        let mut shift: u32 = width - 1;
        while chunk & more != 0 && shift < 64 {
            chunk = self.fixed(width);
            value |= (chunk & (more - 1)) << shift;
            shift += width - 1;
        }
        value
    }

    fn align(&mut self) {
        self.bit = self.bit.next_multiple_of(32);
    }

    /// Reads a block's header, which follows its abbreviation id, and moves past the block.
    pub(super) fn skip_block(&mut self) -> Span {
        let id: u32 = self.variable(8).try_into().unwrap_or(u32::MAX);
        let width: u32 = self.variable(4).try_into().unwrap_or(u32::MAX);
        self.align();
        let words: u64 = self.fixed(32);
        let start: u64 = self.bit;
        self.bit += words * 32;
        Span { id, width, start, end: self.bit }
    }
}

#[cold]
fn last_word(data: &[u8], byte: usize) -> u64 {
    data.get(byte..).unwrap_or_default().iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

/// Where a block's contents are.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Span {
    pub(super) id: u32,
    width: u32,
    pub(super) start: u64,
    pub(super) end: u64,
}

impl Span {
    #[cold]
    pub(super) fn error(self, bit: u64, message: impl Into<String>) -> Box<Error> {
        Box::new(Error::Bitcode { bit, block: block_name(self.id), message: message.into() })
    }
}

#[derive(Clone, Copy)]
enum Scalar {
    Literal(u64),
    Fixed(u32),
    Variable(u32),
    Char6,
}

impl Scalar {
    #[inline(always)]
    fn read(self, cursor: &mut Cursor<'_>) -> u64 {
        const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
        match self {
            Self::Literal(value) => value,
            Self::Fixed(width) => cursor.fixed(width),
            Self::Variable(width) => cursor.variable(width),
            Self::Char6 => CHAR6[cursor.fixed(6) as usize].into(),
        }
    }
}

#[derive(Clone, Copy)]
enum Tail {
    None,
    Array(Scalar),
    Blob,
    /// No record can have this shape. As in LLVM, that is an error only once one claims to.
    Unusable,
}

#[derive(Clone)]
pub(super) struct Abbreviation {
    code: Scalar,
    operands: Vec<Scalar>,
    tail: Tail,
}

impl Abbreviation {
    fn read(cursor: &mut Cursor<'_>) -> Option<Self> {
        let count: u64 = Some(cursor.variable(5)).filter(|&count| count <= MAX_OPERANDS)?;
        let mut scalars: Vec<Scalar> = Vec::with_capacity(count as usize);
        let (mut array, mut blob, mut usable): (bool, bool, bool) = (false, false, true);
        for index in 0..count {
            let encoding: u64 = if cursor.fixed(1) == 1 { u64::MAX } else { cursor.fixed(3) };
            match encoding {
                u64::MAX => scalars.push(Scalar::Literal(cursor.variable(8))),
                1 | 2 => match (encoding, cursor.variable(5)) {
                    (_, 0) => scalars.push(Scalar::Literal(0)),
                    (1, width @ ..=32) => scalars.push(Scalar::Fixed(width as u32)),
                    (2, width @ 2..=32) => scalars.push(Scalar::Variable(width as u32)),
                    (2, 1) => usable = false,
                    _ => return None,
                },
                3 if index + 2 == count => array = true,
                4 => scalars.push(Scalar::Char6),
                5 if index + 1 == count && !array => blob = true,
                3 | 5 => usable = false,
                _ => return None,
            }
        }
        usable &=
            scalars.iter().filter(|scalar| matches!(scalar, Scalar::Literal(_))).count() <= MAX_LITERALS;
        let tail: Tail = match scalars[..] {
            [_, .., element] if usable && array => Tail::Array(element),
            [_, ..] if usable && blob => Tail::Blob,
            [_, ..] if usable && !array => Tail::None,
            _ => Tail::Unusable,
        };
        match tail {
            Tail::Array(_) => _ = scalars.pop(),
            Tail::Unusable => scalars = vec![Scalar::Literal(0)],
            Tail::None | Tail::Blob => {}
        }
        let code: Scalar = scalars.remove(0);
        (count > 0).then_some(Self { code, operands: scalars, tail })
    }
}

/// The abbreviations that a module gives each kind of block.
#[derive(Default)]
pub(super) struct BlockInfo {
    by_block: [Vec<Abbreviation>; 32],
    /// They hold for the blocks after this bit. Zig writes some blocks before it.
    from: u64,
}

impl BlockInfo {
    pub(super) fn read(data: &[u8], span: Span) -> Decoded<Self> {
        let mut info: Self = Self { from: span.end, ..Self::default() };
        let empty: Self = Self::default();
        let mut reader: Reader<'_> = empty.open(data, span)?;
        let mut record: Record = Record::default();
        let mut target: u64 = u64::MAX;
        loop {
            let entry: Entry = reader.next(&mut record)?;
            let defined: Vec<Abbreviation> = std::mem::take(reader.own.to_mut());
            if let Some(abbreviations) = info.by_block.get_mut(target as usize) {
                abbreviations.extend(defined);
            }
            match entry {
                Entry::Record(1) => target = record.get(0),
                Entry::End => return Ok(info),
                _ => {}
            }
        }
    }

    pub(super) fn open<'a>(&'a self, data: &'a [u8], span: Span) -> Decoded<Reader<'a>> {
        self.reopen(data, span, &[])
    }

    /// One record, in a block whose own abbreviations are known from an earlier pass.
    pub(super) fn record_at(
        &self,
        data: &[u8],
        span: Span,
        own: &[Abbreviation],
        bit: u64,
    ) -> Option<(u32, Record)> {
        let mut reader: Reader<'_> = self.reopen(data, span, own).ok()?;
        reader.cursor.bit = bit;
        let mut record: Record = Record::with_room();
        Some((reader.next_record(&mut record).ok()??, record))
    }

    fn reopen<'a>(&'a self, data: &'a [u8], span: Span, own: &'a [Abbreviation]) -> Decoded<Reader<'a>> {
        if !(2..=32).contains(&span.width) {
            return Err(span.error(span.start, "the width of abbreviation ids is out of range"));
        }
        let inherited: &[Abbreviation] = self
            .by_block
            .get(span.id as usize)
            .filter(|_| span.id != block::INFO && span.start >= self.from)
            .map_or(&[], Vec::as_slice);
        Ok(Reader {
            cursor: Cursor { data, bit: span.start },
            entry: span.start,
            own: own.into(),
            inherited,
            span,
        })
    }
}

/// A buffer for one record after another.
#[derive(Default)]
pub(super) struct Record {
    pub(super) operands: Vec<u64>,
    /// In bytes.
    pub(super) blob: Range<usize>,
}

impl Record {
    /// For a few records of metadata, where growing to their size would be most of the work.
    pub(super) fn with_room() -> Self {
        Self { operands: Vec::with_capacity(32), blob: 0..0 }
    }

    /// An operand, or 0 where the record is too short, as it is in an older version.
    pub(super) fn get(&self, index: usize) -> u64 {
        self.operands.get(index).copied().unwrap_or(0)
    }
}

/// Text stored one byte to an operand.
pub(super) fn text(operands: &[u64]) -> Box<str> {
    crate::tables::lossy(&operands.iter().map(|&byte| byte as u8).collect::<Vec<u8>>())
}

/// A number stored with its sign in the lowest bit.
pub(super) fn signed(value: u64) -> i64 {
    match value {
        1 => i64::MIN,
        _ if value & 1 == 1 => -((value >> 1) as i64),
        _ => (value >> 1) as i64,
    }
}

pub(super) enum Entry {
    Record(u32),
    /// An inner block, which the reader has already moved past.
    Block(Span),
    End,
}

/// Reads the entries of one block.
pub(super) struct Reader<'a> {
    pub(super) cursor: Cursor<'a>,
    /// Where the last entry starts.
    pub(super) entry: u64,
    pub(super) own: Cow<'a, [Abbreviation]>,
    inherited: &'a [Abbreviation],
    span: Span,
}

impl<'a> Reader<'a> {
    #[cold]
    pub(super) fn error(&self, message: impl Into<String>) -> Box<Error> {
        self.span.error(self.entry, message)
    }

    #[cold]
    pub(super) fn malformed(&self, code: u32) -> Box<Error> {
        self.error(format!("a record with code {code} is malformed"))
    }

    /// The code of the next record, skipping inner blocks.
    pub(super) fn next_record(&mut self, record: &mut Record) -> Decoded<Option<u32>> {
        loop {
            match self.next(record)? {
                Entry::Record(code) => return Ok(Some(code)),
                Entry::Block(_) => {}
                Entry::End => return Ok(None),
            }
        }
    }

    pub(super) fn next(&mut self, record: &mut Record) -> Decoded<Entry> {
        self.next_if(record, |_| true)
    }

    /// As [`Self::next`], but the operands of a record that is not `wanted` may be left out.
    #[inline(always)]
    pub(super) fn next_if(&mut self, record: &mut Record, wanted: impl Fn(u32) -> bool) -> Decoded<Entry> {
        let mut cursor: Cursor<'a> = self.cursor;
        record.operands.clear();
        let entry: Entry = loop {
            self.entry = cursor.bit;
            match cursor.fixed(self.span.width) as usize {
                0 => break Entry::End,
                1 => break Entry::Block(cursor.skip_block()),
                2 => {
                    let read: Option<Abbreviation> =
                        Abbreviation::read(&mut cursor).filter(|_| cursor.bit <= self.span.end);
                    let abbreviation: Abbreviation =
                        read.ok_or_else(|| self.error("an abbreviation is malformed"))?;
                    self.own.to_mut().push(abbreviation);
                }
                3 => {
                    let code: u32 = cursor.variable(6) as u32;
                    self.array(&mut cursor, Scalar::Variable(6), wanted(code), record)?;
                    break Entry::Record(code);
                }
                id => {
                    let found: Option<&Abbreviation> =
                        self.inherited.get(id - 4).or_else(|| self.own.get(id - 4 - self.inherited.len()));
                    let abbreviation: &Abbreviation =
                        found.ok_or_else(|| self.error("an abbreviation is not defined"))?;
                    let code: u32 = abbreviation.code.read(&mut cursor) as u32;
                    for scalar in &abbreviation.operands {
                        record.operands.push(scalar.read(&mut cursor));
                    }
                    match abbreviation.tail {
                        Tail::None => {}
                        Tail::Array(element) => self.array(&mut cursor, element, wanted(code), record)?,
                        Tail::Blob => record.blob = blob(&mut cursor),
                        Tail::Unusable => return Err(self.error("a record uses a malformed abbreviation")),
                    }
                    break Entry::Record(code);
                }
            }
        };
        if cursor.bit > self.span.end {
            return Err(self.error("an entry runs past the end of the block"));
        }
        self.cursor = cursor;
        Ok(entry)
    }

    #[inline(always)]
    fn array(
        &self,
        cursor: &mut Cursor<'_>,
        element: Scalar,
        wanted: bool,
        record: &mut Record,
    ) -> Decoded<()> {
        let count: u64 = cursor.variable(6);
        let width: u32 = match element {
            Scalar::Literal(_) => 0,
            Scalar::Fixed(width) | Scalar::Variable(width) => width,
            Scalar::Char6 => 6,
        };
        let left: u64 = self.span.end.saturating_sub(cursor.bit);
        // As in LLVM, the elements of an array cannot be literals.
        if count.saturating_mul(width.into()) > left || (width == 0 && count > 0) {
            return Err(self.error("a record is longer than its block"));
        }
        match element {
            // Not `extend`, which is not inlined and so keeps the cursor out of registers.
            Scalar::Variable(6) if wanted => {
                for _ in 0..count {
                    record.operands.push(cursor.variable(6));
                }
            }
            _ if wanted => {
                for _ in 0..count {
                    record.operands.push(element.read(cursor));
                }
            }
            Scalar::Variable(6) => skip_six_bit_chunks(cursor, count),
            Scalar::Variable(width) => (0..count).for_each(|_| _ = cursor.variable(width)),
            _ => cursor.bit += count * u64::from(width),
        }
        Ok(())
    }
}

/// Skips numbers of variable width, nine chunks at a time: each chunk without its top bit ends one.
#[inline(always)]
fn skip_six_bit_chunks(cursor: &mut Cursor<'_>, mut count: u64) {
    const TOP_BITS: u64 = 0x20_8208_2082_0820;
    while count > 0 {
        let mut ends: u64 = !cursor.peek() & TOP_BITS;
        let found: u64 = ends.count_ones().into();
        if found >= count {
            (1..count).for_each(|_| ends &= ends - 1);
            cursor.bit += u64::from(ends.trailing_zeros()) + 1;
            return;
        }
        count -= found;
        cursor.bit += 54;
    }
}

fn blob(cursor: &mut Cursor<'_>) -> Range<usize> {
    let length: u64 = cursor.variable(6).min(u32::MAX.into());
    cursor.align();
    let start: u64 = cursor.bit / 8;
    cursor.bit += length * 8;
    cursor.align();
    start as usize..(start + length) as usize
}
