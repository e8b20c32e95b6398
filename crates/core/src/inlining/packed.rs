//! A record as text: a checksum and its fields as bits, in Base64.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::bits::{Reader, Writer};
use super::key::{KEY_BITS, Key, TAG_BITS, Tag};
use super::record::{Calls, Figure, Function, Header, Record, Traits};

/// Changes with anything that gives a stored record another meaning, such as how keys are made.
const FORMAT: u32 = 1;
/// The most that a name takes from the one before it, so that a small record cannot unpack to a huge one.
const MAX_SHARED_BYTES: usize = 60;

/// A function's shape is its traits, and these marks of what is stored.
const HAS_NAME: u32 = 1 << 14;
const KEY_IS_NAME: u32 = 1 << 15;
const HAS_PLAIN_TAG: u32 = 1 << 16;
const SHAPE_BITS: u32 = 17;

/// What an optimised module has inlined and has left, as one word of text. Only an [`Inventory`](crate::Inventory)
/// can read it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct InliningRecord(String);

/// Shapes, names and tags recur, so each is written as a reference to an earlier one where it can be.
#[derive(Default)]
struct Packer<'r> {
    out: Writer,
    /// The latest first.
    shapes: Vec<u32>,
    name: &'r str,
    /// Numbered as they first appear.
    tags: FxHashMap<Tag, u32>,
}

struct Unpacker<'a> {
    input: Reader<'a>,
    shapes: Vec<u32>,
    name: String,
    tags: Vec<Tag>,
}

impl InliningRecord {
    pub(super) fn pack(Record { header, functions, figures }: &Record) -> Self {
        let mut packer: Packer<'_> = Packer::default();
        packer.header(header);
        packer.out.number(functions.len() as u32, 5);
        functions.iter().zip(0..).for_each(|(function, position)| packer.function(function, position));
        packer.figures(figures);
        let mut bytes: Vec<u8> = packer.out.finish();
        bytes.extend(checksum(&bytes));
        Self(STANDARD_NO_PAD.encode(bytes))
    }

    /// `None` when it is damaged, or in another format.
    pub(super) fn unpack(&self) -> Option<Record> {
        let bytes: Vec<u8> = STANDARD_NO_PAD.decode(&self.0).ok()?;
        let (bytes, _) = bytes.split_last_chunk().filter(|(bytes, sum)| checksum(bytes) == **sum)?;
        let mut unpacker: Unpacker<'_> =
            Unpacker { input: Reader::new(bytes), shapes: Vec::new(), name: String::new(), tags: Vec::new() };
        let (header, count): (Header, u32) = (unpacker.header()?, unpacker.input.number(5)?);
        let functions: Vec<Function> =
            (0..count).map(|position| unpacker.function(position, count)).collect::<Option<_>>()?;
        Some(Record { header, functions, figures: unpacker.figures()? })
    }
}

fn checksum(bytes: &[u8]) -> [u8; 2] {
    (xxh3_64(bytes) as u16).to_le_bytes()
}

impl<'r> Packer<'r> {
    fn header(&mut self, Header { source, target, compiler, flags, is_rust, has_plain_names }: &Header) {
        self.out.bits(FORMAT, 8);
        [*is_rust, *has_plain_names, flags.is_some()].into_iter().for_each(|it| self.out.bits(it.into(), 1));
        [source, target, compiler].into_iter().chain(flags).for_each(|it| self.out.text(it.as_bytes()));
    }

    fn function(&mut self, function: &'r Function, position: u32) {
        let is_plain: bool =
            !function.name.is_empty() && !function.traits.intersects(Traits::RUST | Traits::CPP);
        let mut shape: u32 = function.traits.bits().into();
        shape |= if function.name.is_empty() { 0 } else { HAS_NAME };
        shape |= if is_plain && Key::of(&function.name) == function.key { KEY_IS_NAME } else { 0 };
        shape |= if function.plain_tag.is_some() { HAS_PLAIN_TAG } else { 0 };
        let known: Option<usize> = self.shapes.iter().position(|&it| it == shape);
        self.out.number(known.unwrap_or(self.shapes.len()) as u32, 0);
        match known {
            Some(known) => _ = self.shapes.remove(known),
            None => self.out.bits(shape, SHAPE_BITS),
        }
        self.shapes.insert(0, shape);

        if shape & HAS_NAME != 0 {
            let pairs = function.name.bytes().zip(self.name.bytes()).take(MAX_SHARED_BYTES);
            let shared: usize = pairs.take_while(|(one, other)| one == other).count();
            self.out.number(shared as u32, 2);
            self.out.text(&function.name.as_bytes()[shared..]);
            self.name = &function.name;
        }
        if shape & KEY_IS_NAME == 0 {
            self.out.bits(function.key.0, KEY_BITS);
        }
        function.plain_tag.inspect(|tag| self.out.bits(tag.0.into(), TAG_BITS));
        if function.has(Traits::DEFINED) {
            self.out.number(function.size, 5);
        }
        if function.has(Traits::KEPT | Traits::RUST) {
            self.out.bits(function.instance.into(), u16::BITS);
        }
        if function.has(Traits::KEPT) {
            self.calls(&function.calls, position);
        }
        if function.has(Traits::HAS_LINES) {
            self.inlined(&function.inlined);
        }
    }

    /// A callee is given by its distance from the one before, or for the first from the caller.
    fn calls(&mut self, calls: &[(u32, Calls)], caller: u32) {
        self.out.number(calls.len() as u32, 2);
        let mut last: Option<u32> = None;
        for &(callee, Calls { all, in_loops, cold }) in calls {
            match last.replace(callee) {
                Some(last) => self.out.number(callee - last - 1, 1),
                None => self.out.signed(callee.wrapping_sub(caller) as i32, 3),
            }
            self.out.number(all - 1, 0);
            let usual: Option<usize> = usual_places(all).iter().position(|&it| it == (in_loops, cold));
            self.out.number(usual.unwrap_or(3) as u32, 0);
            if usual.is_none() {
                self.out.number(in_loops, 0);
                self.out.number(cold, 0);
            }
        }
    }

    /// First the tags that an earlier function had, and then the new ones.
    fn inlined(&mut self, inlined: &[(Tag, u32)]) {
        let mut known: Vec<(u32, u32)> = Vec::new();
        let mut new: Vec<(Tag, u32)> = Vec::new();
        for &(tag, count) in inlined {
            let next: u32 = self.tags.len() as u32;
            match *self.tags.entry(tag).or_insert(next) {
                number if number == next => new.push((tag, count)),
                number => known.push((number, count)),
            }
        }
        known.sort_unstable();
        self.out.number(known.len() as u32, 0);
        let mut next: u32 = 0;
        for (number, count) in known {
            self.out.number(number - std::mem::replace(&mut next, number + 1), 1);
            self.out.number(count - 1, 0);
        }
        self.out.number(new.len() as u32, 0);
        for (tag, count) in new {
            self.out.bits(tag.0.into(), TAG_BITS);
            self.out.number(count - 1, 0);
        }
    }

    fn figures(&mut self, figures: &[Figure]) {
        let numbered = figures.iter().filter_map(|it| Some((*self.tags.get(&it.callee.tag())?, it)));
        let mut numbered: Vec<(u32, &Figure)> = numbered.collect();
        numbered.sort_unstable();
        self.out.number(numbered.len() as u32, 0);
        let narrow = |value: i64| value.clamp(i32::MIN.into(), i32::MAX.into()) as i32;
        let (mut last, mut last_threshold): (u32, i32) = (0, 0);
        for (number, figure) in numbered {
            self.out.number(number - std::mem::replace(&mut last, number), 1);
            self.out.bits(figure.callee.0, KEY_BITS - TAG_BITS);
            self.out.bits(figure.weighed.is_some().into(), 1);
            if let Some((cost, threshold)) = figure.weighed.map(|it| (narrow(it.0), narrow(it.1))) {
                self.out.signed(cost, 6);
                self.out.signed(threshold.wrapping_sub(std::mem::replace(&mut last_threshold, threshold)), 0);
            }
        }
    }
}

/// How many of some calls are in loops and are cold, when all are alike.
fn usual_places(all: u32) -> [(u32, u32); 3] {
    [(0, 0), (all, 0), (0, all)]
}

impl Unpacker<'_> {
    fn header(&mut self) -> Option<Header> {
        let input: &mut Reader<'_> = &mut self.input;
        input.bits(8).filter(|&format| format == FORMAT)?;
        let [is_rust, has_plain_names, has_flags] =
            [input.bits(1)?, input.bits(1)?, input.bits(1)?].map(|it| it == 1);
        let [source, target, compiler]: [String; 3] = [input.text(b"")?, input.text(b"")?, input.text(b"")?];
        let flags: Option<String> = if has_flags { Some(input.text(b"")?) } else { None };
        Some(Header { source, target, compiler, flags, is_rust, has_plain_names })
    }

    fn function(&mut self, position: u32, count: u32) -> Option<Function> {
        let shape: u32 = match self.input.number(0)? as usize {
            known if known < self.shapes.len() => self.shapes.remove(known),
            _ => self.input.bits(SHAPE_BITS).filter(|shape| !self.shapes.contains(shape))?,
        };
        self.shapes.insert(0, shape);
        let mut function: Function =
            Function { traits: Traits::from_bits_truncate(shape as u16), ..Function::default() };
        if shape & HAS_NAME != 0 {
            let shared: usize = Some(self.input.number(2)? as usize).filter(|&it| it <= MAX_SHARED_BYTES)?;
            self.name = self.input.text(self.name.as_bytes().get(..shared)?)?;
            function.name = self.name.as_str().into();
        }
        function.key =
            if shape & KEY_IS_NAME == 0 { Key(self.input.bits(KEY_BITS)?) } else { Key::of(&function.name) };
        if shape & HAS_PLAIN_TAG != 0 {
            function.plain_tag = Some(Tag(self.input.bits(TAG_BITS)? as u16));
        }
        if function.has(Traits::DEFINED) {
            function.size = self.input.number(5)?;
        }
        if function.has(Traits::KEPT | Traits::RUST) {
            function.instance = self.input.bits(u16::BITS)? as u16;
        }
        if function.has(Traits::KEPT) {
            function.calls = self.calls(position, count)?;
        }
        if function.has(Traits::HAS_LINES) {
            function.inlined = self.inlined()?;
        }
        Some(function)
    }

    fn calls(&mut self, caller: u32, functions: u32) -> Option<Vec<(u32, Calls)>> {
        let mut calls: Vec<(u32, Calls)> = Vec::new();
        for _ in 0..self.input.number(2)? {
            let callee: u32 = match calls.last() {
                Some(&(last, _)) => self.input.number(1)?.checked_add(last + 1)?,
                None => caller.wrapping_add_signed(self.input.signed(3)?),
            };
            let all: u32 = self.count()?;
            let (in_loops, cold): (u32, u32) = match usual_places(all).get(self.input.number(0)? as usize) {
                Some(&usual) => usual,
                None => (self.input.number(0)?, self.input.number(0)?),
            };
            calls.push((Some(callee).filter(|&it| it < functions)?, Calls { all, in_loops, cold }));
        }
        Some(calls)
    }

    fn inlined(&mut self) -> Option<Vec<(Tag, u32)>> {
        let (mut inlined, mut next): (Vec<(Tag, u32)>, usize) = Default::default();
        for _ in 0..self.input.number(0)? {
            let number: usize = next.checked_add(self.input.number(1)? as usize)?;
            inlined.push((*self.tags.get(number)?, self.count()?));
            next = number + 1;
        }
        for _ in 0..self.input.number(0)? {
            let tag: Tag = Tag(self.input.bits(TAG_BITS)? as u16);
            inlined.push((tag, self.count()?));
            self.tags.push(tag);
        }
        inlined.sort_unstable();
        Some(inlined)
    }

    fn count(&mut self) -> Option<u32> {
        self.input.number(0)?.checked_add(1)
    }

    fn figures(&mut self) -> Option<Vec<Figure>> {
        let (mut figures, mut number, mut threshold): (Vec<Figure>, usize, i32) = Default::default();
        for _ in 0..self.input.number(0)? {
            number = number.checked_add(self.input.number(1)? as usize)?;
            let upper: u32 = u32::from(self.tags.get(number)?.0) << (KEY_BITS - TAG_BITS);
            let mut figure: Figure =
                Figure { callee: Key(upper | self.input.bits(KEY_BITS - TAG_BITS)?), weighed: None };
            if self.input.bits(1)? == 1 {
                let cost: i32 = self.input.signed(6)?;
                threshold = threshold.wrapping_add(self.input.signed(0)?);
                figure.weighed = Some((cost.into(), threshold.into()));
            }
            figures.push(figure);
        }
        figures.sort_unstable();
        Some(figures)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn record() -> Record {
        let body = Traits::DEFINED | Traits::KEPT | Traits::HAS_LINES;
        let calls = |all, in_loops, cold| Calls { all, in_loops, cold };
        let function = |symbol: &str, name: &str, traits| Function {
            key: Key::of(symbol),
            name: name.into(),
            size: if traits == Traits::CPP { 0 } else { 70 },
            traits,
            ..Function::default()
        };
        let (slot, other) = (Key::of("slot"), Tag(0));
        let mut functions = vec![
            function("get_é", "get_é", body),
            function("get_è", "get_è", body | Traits::LOCAL),
            function("_Z1fv", "", Traits::CPP),
            function("_RNvC1a1b", "b", body | Traits::RUST),
        ];
        (functions[2].plain_tag, functions[3].instance) = (Some(Tag(9)), 65535);
        functions[1].calls = vec![(0, calls(1, 0, 0)), (2, calls(2, 0, 2)), (3, calls(9, 2, 3))];
        functions[0].inlined = vec![(slot.tag(), 3)];
        functions[3].inlined = vec![(other, 1), (slot.tag(), 156)];
        let figures = vec![
            Figure { callee: Key(7), weighed: None },
            Figure { callee: slot, weighed: Some((-14_990, 225)) },
        ];
        let header = Header { source: "a.c".into(), flags: Some("-O2".into()), ..Header::default() };
        Record { header, functions, figures }
    }

    #[test]
    fn a_record_comes_back_as_it_was() {
        assert_eq!(InliningRecord::pack(&record()).unpack(), Some(record()));
    }

    #[test]
    fn a_changed_bit_is_refused_and_with_a_new_checksum_leaves_no_stray_callee() {
        let good = STANDARD_NO_PAD.decode(InliningRecord::pack(&record()).0).unwrap();
        let unpack = |bytes: &[u8]| InliningRecord(STANDARD_NO_PAD.encode(bytes)).unpack();
        for bit in 0..good.len() * 8 {
            let mut bytes = good.clone();
            bytes[bit / 8] ^= 1 << (bit % 8);
            assert_eq!(unpack(&bytes), None);
            bytes.truncate(good.len() - 2);
            bytes.extend(checksum(&bytes));
            let functions = unpack(&bytes).unwrap_or_default().functions;
            assert!(functions.iter().flat_map(|it| &it.calls).all(|it| (it.0 as usize) < functions.len()));
        }
    }
}
