//! Decodes attribute groups and lists.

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
        let name: Box<str> = string(rest)?;
        let value: Option<Box<str>> = if form == 4 { Some(string(rest)?) } else { None };
        let value: AttributeValue =
            value.filter(|text| !text.is_empty()).map_or(AttributeValue::None, AttributeValue::Text);
        return Some(Attribute { name, quoted: true, value });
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
    let mut words: Vec<u64> = stored.iter().take(MAX_WORDS).map(|&word| signed(word) as u64).collect();
    let (top, sign): (usize, u64) = (((bits - 1) / 64) as usize, 1 << ((bits - 1) % 64));
    let negative: bool = words.get(top).is_some_and(|word| word & sign != 0);
    if negative {
        let mut carry: bool = true;
        for word in &mut words {
            (*word, carry) = (!*word).overflowing_add(carry.into());
        }
        words[top] &= sign | (sign - 1);
    }
    let mut digits: Vec<char> = Vec::new();
    while digits.is_empty() || words.iter().any(|&word| word != 0) {
        let mut remainder: u128 = 0;
        for word in words.iter_mut().rev() {
            let value: u128 = remainder << 64 | u128::from(*word);
            (*word, remainder) = ((value / 10) as u64, value % 10);
        }
        digits.push(char::from(b'0' + remainder as u8));
    }
    digits.extend(negative.then_some('-'));
    digits.iter().rev().collect()
}
