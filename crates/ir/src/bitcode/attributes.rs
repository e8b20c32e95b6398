//! Decodes attribute groups and lists.

use num_bigint::BigInt;
use rustc_hash::FxHashMap;

use super::spelling;
use super::stream::{Decoded, Reader, Record, signed, text};
use super::types::FileTypes;
use crate::limits::MAX_PARAMETERS;
use crate::tables::AttributeTable;
use crate::{Attribute, AttributeListId, AttributeSetId, AttributeValue};

/// By a group's number: its position (0 is the result, then the parameters) and its set.
pub(super) type Groups = FxHashMap<u64, (u32, AttributeSetId)>;

const FUNCTION_POSITION: u32 = u32::MAX;

pub(super) fn read_groups(
    mut reader: Reader<'_>,
    types: &FileTypes,
    llvm: Option<u32>,
    table: &mut AttributeTable,
) -> Decoded<Groups> {
    let mut groups: Groups = Groups::default();
    let mut record: Record = Record::default();
    while let Some(code) = reader.next_record(&mut record)? {
        let [number, position, ref rest @ ..] = record.operands[..] else {
            return Err(reader.malformed(code));
        };
        let position: u32 = position as u32;
        if position != FUNCTION_POSITION && position > MAX_PARAMETERS {
            return Err(reader.error(format!("a parameter's position is over the limit of {MAX_PARAMETERS}")));
        }
        let mut rest: &[u64] = rest;
        let mut members: Vec<Attribute> = Vec::new();
        while !rest.is_empty() {
            members.push(attribute(&mut rest, types, llvm).ok_or_else(|| reader.malformed(code))?);
        }
        groups.insert(number, (position, table.set(members)));
    }
    Ok(groups)
}

/// Gives the lists in the file's numbering, in which 0 is the empty list.
pub(super) fn read_lists(
    mut reader: Reader<'_>,
    groups: &Groups,
    table: &mut AttributeTable,
) -> Decoded<Vec<AttributeListId>> {
    let mut lists: Vec<AttributeListId> = vec![AttributeListId::default()];
    let mut record: Record = Record::default();
    let mut sets: Vec<AttributeSetId> = Vec::new();
    // A list names its positions in a few bits, so their total is held to the size of the file.
    let mut budget: usize = reader.cursor.data.len() * 8 + MAX_PARAMETERS as usize;
    while let Some(code) = reader.next_record(&mut record)? {
        let mut function: AttributeSetId = AttributeSetId::default();
        sets.clear();
        sets.push(AttributeSetId::default());
        for number in &record.operands {
            let &(position, set) = groups.get(number).ok_or_else(|| reader.malformed(code))?;
            if position == FUNCTION_POSITION {
                function = set;
            } else {
                sets.resize(sets.len().max(position as usize + 1), AttributeSetId::default());
                sets[position as usize] = set;
            }
        }
        budget = budget.checked_sub(sets.len()).ok_or_else(|| reader.malformed(code))?;
        lists.push(table.list(function, sets[0], &sets[1..]));
    }
    Ok(lists)
}

fn take(rest: &mut &[u64]) -> Option<u64> {
    rest.split_off_first().copied()
}

fn string(rest: &mut &[u64]) -> Option<Box<str>> {
    let length: usize = rest.iter().position(|&byte| byte == 0)?;
    Some(text(&rest.split_off(..=length)?[..length]))
}

fn attribute(rest: &mut &[u64], types: &FileTypes, llvm: Option<u32>) -> Option<Attribute> {
    let form: u64 = take(rest)?;
    if matches!(form, 3 | 4) {
        return Some(Attribute::string(string(rest)?, if form == 4 { string(rest)? } else { "".into() }));
    }
    let name: Box<str> = spelling::name(take(rest)?);
    let value: AttributeValue = match form {
        0 | 5 => AttributeValue::None,
        1 => spelling::value(&name, take(rest)?, llvm),
        6 => AttributeValue::Type(types.id(take(rest)?)?),
        7 => {
            let bits: u64 = take(rest)?;
            AttributeValue::Text(format!("i{bits} {}", range(rest, bits)?).into())
        }
        8 => {
            let (count, bits): (u64, u64) = (take(rest)?, take(rest)?);
            let ranges: Option<Vec<String>> =
                (0..count).map(|_| Some(format!("({})", range(rest, bits)?))).collect();
            AttributeValue::Text(ranges?.join(", ").into())
        }
        _ => return None,
    };
    Some(Attribute { name, quoted: false, value })
}

/// Both bounds, as signed numbers.
fn range(rest: &mut &[u64], bits: u64) -> Option<String> {
    if bits <= 64 {
        return Some(format!("{}, {}", signed(take(rest)?), signed(take(rest)?)));
    }
    let counts: u64 = take(rest)?;
    let mut bound = |count: u64| Some(wide_decimal(rest.split_off(..count as usize)?, bits));
    Some(format!("{}, {}", bound(counts & 0xffff_ffff)?, bound(counts >> 32)?))
}

/// A signed number of this width, from its words without the leading zeros.
fn wide_decimal(stored: &[u64], bits: u64) -> String {
    /// Conversion takes quadratic time, and no real range is this wide.
    const MAX_WORDS: usize = 64;
    let words = stored.iter().take(MAX_WORDS).rev().map(|&word| signed(word) as u64);
    let value: BigInt = words.fold(BigInt::ZERO, |high, word| (high << 64) + word);
    if value.bit(bits - 1) { value - (BigInt::from(1) << bits) } else { value }.to_string()
}
