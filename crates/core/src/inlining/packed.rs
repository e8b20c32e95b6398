//! A record as text: its fields in columns, deflated, in Base64.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use serde::{Deserialize, Serialize};

use super::key::{Key, Tag};
use super::record::{Calls, Figure, Function, Header, Record, Traits};

/// Changes with anything that gives a stored record another meaning, such as how keys are made.
const FORMAT: u8 = 1;
const COMPRESSION_LEVEL: u8 = 3;
const MAX_UNPACKED_BYTES: usize = 64 << 20;

/// What an optimised module has inlined and has left, as one word of text. Only an [`Inventory`](crate::Inventory)
/// can read it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct InliningRecord(String);

/// Like values stand together, which is how they compress.
#[derive(Default, Serialize, Deserialize)]
struct Columns {
    header: Header,
    figures: Vec<Figure>,
    /// Each ends in a NUL.
    names: String,
    traits: Vec<u16>,
    sizes: Vec<u32>,
    /// For each kept function, the number of its callees and of its tags.
    lengths: Vec<u32>,
    /// The distance from the callee before, or for the first from the caller.
    callees: Vec<i32>,
    calls: [Vec<u32>; 3],
    /// Likewise the distance of a tag's upper bits.
    tags: Vec<u8>,
    inlined: Vec<u32>,
}

/// Marks, among the traits, a function whose key follows from its name.
const KEY_IS_NAME: u16 = 1 << 15;

impl InliningRecord {
    pub(super) fn pack(record: &Record) -> Self {
        let mut columns: Columns =
            Columns { header: record.header.clone(), figures: record.figures.clone(), ..Columns::default() };
        // Hashes do not compress.
        let mut hashes: Vec<u8> = Vec::new();
        for (function, position) in record.functions.iter().zip(0..) {
            let is_plain: bool = !function.traits.intersects(Traits::RUST | Traits::CPP);
            let key_is_name: bool =
                is_plain && !function.name.contains('\0') && Key::of(&function.name) == function.key;
            columns.traits.push(function.traits.bits() | if key_is_name { KEY_IS_NAME } else { 0 });
            columns.names.extend(function.name.split('\0').chain(["\0"]));
            if !key_is_name {
                hashes.extend(function.key.0.to_le_bytes());
            }
            columns.sizes.extend(function.has(Traits::DEFINED).then_some(function.size));
            if function.has(Traits::KEPT) {
                columns.add_body(function, position, &mut hashes);
            }
        }
        let plain: Vec<u8> = postcard::to_allocvec(&columns).unwrap_or_default();
        let deflated: Vec<u8> = miniz_oxide::deflate::compress_to_vec(&plain, COMPRESSION_LEVEL);
        let bytes: Vec<u8> = postcard::to_allocvec(&(FORMAT, deflated, hashes)).unwrap_or_default();
        Self(STANDARD_NO_PAD.encode(bytes))
    }

    /// `None` when it is damaged, or in another format.
    pub(super) fn unpack(&self) -> Option<Record> {
        let bytes: Vec<u8> = STANDARD_NO_PAD.decode(&self.0).ok()?;
        let (FORMAT, deflated, mut hashes): (u8, &[u8], &[u8]) = postcard::from_bytes(&bytes).ok()? else {
            return None;
        };
        let plain: Vec<u8> =
            miniz_oxide::inflate::decompress_to_vec_with_limit(deflated, MAX_UNPACKED_BYTES).ok()?;
        let columns: Columns = postcard::from_bytes(&plain).ok()?;
        let mut names = columns.names.split_terminator('\0');
        let [mut sizes, mut lengths, mut inlined] =
            [columns.sizes, columns.lengths, columns.inlined].map(Vec::into_iter);
        let [mut all, mut in_loops, mut cold] = columns.calls.map(Vec::into_iter);
        let (mut callees, mut tags) = (columns.callees.into_iter(), columns.tags.into_iter());
        let mut functions: Vec<Function> = Vec::new();
        for (&bits, position) in columns.traits.iter().zip(0u32..) {
            let (name, traits): (&str, Traits) = (names.next()?, Traits::from_bits_truncate(bits));
            let key: Key = if bits & KEY_IS_NAME == 0 {
                Key(u32::from_le_bytes(take(&mut hashes)?))
            } else {
                Key::of(name)
            };
            let mut function: Function = Function { key, name: name.into(), traits, ..Function::default() };
            function.size = if function.has(Traits::DEFINED) { sizes.next()? } else { 0 };
            if function.has(Traits::KEPT) {
                function.instance =
                    if function.has(Traits::RUST) { u16::from_le_bytes(take(&mut hashes)?) } else { 0 };
                let (mut callee, mut upper): (u32, u8) = (position, 0);
                for _ in 0..lengths.next()? {
                    callee = callee
                        .checked_add_signed(callees.next()?)
                        .filter(|&it| (it as usize) < columns.traits.len())?;
                    function.calls.push((
                        callee,
                        Calls { all: all.next()?, in_loops: in_loops.next()?, cold: cold.next()? },
                    ));
                }
                for _ in 0..lengths.next()? {
                    upper = upper.checked_add(tags.next()?)?;
                    let [lower] = take(&mut hashes)?;
                    function.inlined.push((Tag(u16::from_be_bytes([upper, lower])), inlined.next()?));
                }
            }
            functions.push(function);
        }
        Some(Record { header: columns.header, functions, figures: columns.figures })
    }
}

impl Columns {
    fn add_body(&mut self, function: &Function, position: u32, hashes: &mut Vec<u8>) {
        if function.has(Traits::RUST) {
            hashes.extend(function.instance.to_le_bytes());
        }
        self.lengths.extend([function.calls.len() as u32, function.inlined.len() as u32]);
        let (mut last_callee, mut last_upper): (u32, u8) = (position, 0);
        for &(callee, Calls { all, in_loops, cold }) in &function.calls {
            self.callees.push(callee.wrapping_sub(std::mem::replace(&mut last_callee, callee)) as i32);
            self.calls.iter_mut().zip([all, in_loops, cold]).for_each(|(column, count)| column.push(count));
        }
        for &(Tag(tag), count) in &function.inlined {
            let [upper, lower] = tag.to_be_bytes();
            self.tags.push(upper - std::mem::replace(&mut last_upper, upper));
            self.inlined.push(count);
            hashes.push(lower);
        }
    }
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}
