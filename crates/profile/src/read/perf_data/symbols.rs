//! Gives the sampled addresses their functions and source lines, one binary at a time.

use std::borrow::Cow;
use std::fs::File;

use addr2line::Context;
use addr2line::gimli::{DwarfSections, EndianSlice, RunTimeEndian, SectionId};
use object::{Architecture, Object, ObjectSegment, ObjectSymbol, ReadCache, SymbolKind};
use rustc_hash::FxHashMap;

use super::binary::{self, Elf, Layout, Search};
use super::processes::{Address, Processes};
use super::tally::Hits;
use crate::read::builder::{Builder, FunctionKey, Name, Site};
use crate::read::error::Error;
use crate::read::limits::MAX_DEBUG_INFO;
use crate::{FunctionId, GapCause};

/// The sections that lead from an address to a line.
const FOR_LINES: [SectionId; 10] = [
    SectionId::DebugAbbrev,
    SectionId::DebugAddr,
    SectionId::DebugAranges,
    SectionId::DebugLine,
    SectionId::DebugLineStr,
    SectionId::DebugRanges,
    SectionId::DebugRngLists,
    SectionId::DebugStrOffsets,
    SectionId::DebugStr,
    SectionId::DebugInfo,
];
/// The opcode of x86's direct call, which four bytes of distance follow.
const CALL: u8 = 0xE8;

/// Whether code ran at an address, or returns there.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Role {
    Leaf,
    Return,
}

#[derive(Clone, Copy)]
struct Found {
    site: Site,
    /// For a return address, the function that the instruction before it calls by name.
    callee: Option<FunctionId>,
}

pub(super) fn name(
    hits: &Hits,
    processes: &Processes,
    search: &Search<'_>,
    builder: &mut Builder,
) -> Result<(), Error> {
    let roles =
        |&(leaf, back): &(Address, Option<Address>)| [Some((leaf, Role::Leaf)), back.zip(Some(Role::Return))];
    let mut wanted: Vec<(Address, Role)> = hits.keys().flat_map(roles).flatten().collect();
    wanted.sort_unstable();
    wanted.dedup();

    let mut found: FxHashMap<(Address, Role), Found> = FxHashMap::default();
    let mut gaps: FxHashMap<u32, (Name, GapCause)> = FxHashMap::default();
    for addresses in wanted.chunk_by(|a, b| a.0.binary == b.0.binary) {
        let binary = processes.binary(addresses[0].0);
        let object: Name = builder.name(&binary.path)?;
        let named = binary.open(search, |elf| {
            binary
                .open_debug(elf, search, |debug| name_in(elf, debug, object, addresses, builder, &mut found))
        });
        let cause: GapCause = match named {
            Ok(result) => result.map(|()| GapCause::NoSymbols)?,
            Err(cause) => cause,
        };
        gaps.insert(addresses[0].0.binary, (object, cause));
    }

    for (&(address, back), &weight) in hits {
        let Some(&Found { site: (leaf, _), .. }) = found.get(&(address, Role::Leaf)) else {
            let (object, cause): (Name, GapCause) = gaps[&address.binary];
            builder.gap(object, cause, weight);
            continue;
        };
        let from: Option<&Found> = back.and_then(|back| found.get(&(back, Role::Return)));
        // After a tail call, the return address is that of a call to another function.
        let from: Option<&Found> = from.filter(|from| from.callee.is_none_or(|callee| callee == leaf));
        builder.sample(leaf, from.map(|from| from.site), weight)?;
    }
    Ok(())
}

fn name_in<'c, 'e>(
    elf: &Elf<'_>,
    debug: &'e Elf<'c>,
    object: Name,
    addresses: &[(Address, Role)],
    builder: &mut Builder,
    found: &mut FxHashMap<(Address, Role), Found>,
) -> Result<(), Error> {
    let mut budget: u64 = MAX_DEBUG_INFO;
    let load = |id: SectionId| -> Result<Cow<'_, [u8]>, ()> {
        Ok(FOR_LINES
            .contains(&id)
            .then(|| binary::section(debug, id.name(), &mut budget))
            .flatten()
            .unwrap_or_default())
    };
    let sections: DwarfSections<Cow<'_, [u8]>> = DwarfSections::load(load).unwrap_or_default();
    let dwarf = sections.borrow(|section| EndianSlice::new(section, binary::byte_order(elf)));
    let symbol = |symbol: ElfSymbol<'c, 'e>| Symbol { address: symbol.address(), symbol, function: None };
    let mut table = Table {
        object,
        symbols: functions(debug).into_iter().map(symbol).collect(),
        lines: Context::from_dwarf(dwarf).ok(),
        builder,
    };
    let layout: Layout = Layout::of(elf);
    for &(at, role) in addresses {
        // The byte before a return address is in the call.
        let inside: Option<u64> = at.offset.checked_sub(u64::from(role == Role::Return));
        let Some(address) = inside.and_then(|offset| layout.address(offset)) else { continue };
        let Some(function) = table.function(address)? else { continue };
        let (place, callee) = match role {
            Role::Leaf => (None, None),
            Role::Return => (
                table.place(address)?,
                match call_target(elf, address.wrapping_add(1)) {
                    Some(target) => table.starting_at(target)?,
                    None => None,
                },
            ),
        };
        found.insert((at, role), Found { site: (function, place.filter(|place| place.1 > 0)), callee });
    }
    Ok(())
}

type ElfSymbol<'c, 'e> = object::Symbol<'c, 'e, &'c ReadCache<File>>;

struct Symbol<'c, 'e> {
    /// A copy, which is quicker to search by.
    address: u64,
    symbol: ElfSymbol<'c, 'e>,
    /// Once it has been asked for.
    function: Option<FunctionId>,
}

/// The functions by address. Of several names for one, a global one stays.
pub(super) fn functions<'c, 'e>(elf: &'e Elf<'c>) -> Vec<ElfSymbol<'c, 'e>> {
    let all = elf.symbols().chain(elf.dynamic_symbols());
    let mut functions: Vec<ElfSymbol<'c, 'e>> =
        all.filter(|it| it.kind() == SymbolKind::Text && it.is_definition() && it.size() > 0).collect();
    functions.sort_by_cached_key(|it| (it.address(), it.is_local(), it.is_weak()));
    functions.dedup_by_key(|it| it.address());
    functions
}

struct Table<'c, 'e> {
    object: Name,
    symbols: Vec<Symbol<'c, 'e>>,
    lines: Option<Context<EndianSlice<'e, RunTimeEndian>>>,
    builder: &'e mut Builder,
}

impl Table<'_, '_> {
    fn function(&mut self, address: u64) -> Result<Option<FunctionId>, Error> {
        let after: usize = self.symbols.partition_point(|it| it.address <= address);
        let Some(Symbol { symbol, function, .. }) = self.symbols[..after].last() else { return Ok(None) };
        if address - symbol.address() >= symbol.size() {
            return Ok(None);
        }
        if function.is_some() {
            return Ok(*function);
        }
        let Ok(name) = symbol.name_bytes() else { return Ok(None) };
        let name: Name = self.builder.name(name)?;
        let file: Option<Name> = self.place(symbol.address())?.map(|(file, _)| file);
        let id: FunctionId = self.builder.function(FunctionKey { name, file, object: Some(self.object) })?;
        self.symbols[after - 1].function = Some(id);
        Ok(Some(id))
    }

    /// The line is 0 where the compiler gave none.
    fn place(&mut self, address: u64) -> Result<Option<(Name, u32)>, Error> {
        let location = self.lines.as_ref().and_then(|lines| lines.find_location(address).ok()?);
        let Some((Some(file), line)) = location.map(|it| (it.file, it.line)) else { return Ok(None) };
        Ok(Some((self.builder.name(file.as_bytes())?, line.unwrap_or(0))))
    }

    fn starting_at(&mut self, address: u64) -> Result<Option<FunctionId>, Error> {
        match self.symbols.binary_search_by_key(&address, |it| it.address) {
            Ok(_) => self.function(address),
            Err(_) => Ok(None),
        }
    }
}

/// Where a direct call that ends at this address leads.
fn call_target(elf: &Elf<'_>, end: u64) -> Option<u64> {
    let mut segments = elf.segments().filter(|_| elf.architecture() == Architecture::X86_64);
    let code: &[u8] = segments.find_map(|it| it.data_range(end.checked_sub(5)?, 5).ok()?)?;
    let &[CALL, a, b, c, d] = code else { return None };
    Some(end.wrapping_add_signed(i32::from_le_bytes([a, b, c, d]).into()))
}
