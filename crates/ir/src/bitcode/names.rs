//! Decodes the names of symbols as LLVM 4 and earlier store them, in a block of the module.

use super::codes::value_name;
use super::stream::{Decoded, Reader, Record};
use super::symbols::SymbolRecord;

/// Makes the string table that a later LLVM would write, and points each symbol at its name there.
pub(super) fn read(mut reader: Reader<'_>, symbols: &mut [SymbolRecord]) -> Decoded<Vec<u8>> {
    let mut table: Vec<u8> = Vec::new();
    let mut record: Record = Record::default();
    while let Some(code) = reader.next_record(&mut record)? {
        let (id, name): (u64, &[u64]) = match (code, &record.operands[..]) {
            // A function's entry also gives the offset of its body.
            (value_name::VALUE, [id, name @ ..]) | (value_name::FUNCTION, [id, _, name @ ..]) => (*id, name),
            _ => continue,
        };
        let symbol: &mut SymbolRecord = symbols.get_mut(id as usize).ok_or_else(|| reader.malformed(code))?;
        symbol.operands[..2].copy_from_slice(&[table.len() as u32, name.len() as u32]);
        table.extend(name.iter().map(|&byte| byte as u8));
    }
    Ok(table)
}
