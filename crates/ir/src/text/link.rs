//! Joins the parts of a file into one module, and resolves the names that cross them.

use std::borrow::Cow;

use bytes::Bytes;
use rustc_hash::FxHashMap;

use super::attributes::GROUP_PREFIX;
use super::body::spell;
use super::code::{Names, Remainder};
use super::lexer::{self, Name};
use super::metadata::TextMetadata;
use super::parser::{Definition, Fault, Parsed, Parser, Part};
use crate::limits::{MAX_EXPANSION, MIN_EXPANSION};
use crate::metadata::{DebugInfo, NodeCache, NodeId, distinct};
use crate::tables::{AttributeTable, RawType, TypeTable, lossy, map_parts, sorted_once};
use crate::{
    Attribute, AttributeListId, AttributeSetId, AttributeValue, Attributes, BlockId, Body, Callee, Encoding,
    Function, Linkage, Module, Operand, Symbol, SymbolId, SymbolKind, TypeId,
};

pub(super) fn link(text: &Bytes, mut parts: Vec<Part<'_>>) -> Parsed<Module> {
    let mut types: TypeTable = TypeTable::default();
    let type_ids: Vec<Vec<TypeId>> = link_types(&mut parts, &mut types)?;
    let named_types: Vec<(u32, TypeId)> = (parts.iter().zip(&type_ids))
        .flat_map(|(part, ids)| {
            part.type_definitions.iter().map(|&(_, id, start)| (start as u32, ids[id.index()]))
        })
        .collect();
    let mut attributes: AttributeTable = AttributeTable::default();
    let list_ids: Vec<Vec<AttributeListId>> = link_attributes(text, &mut parts, &type_ids, &mut attributes)?;
    let symbol_ids: Vec<Vec<SymbolId>> = number_symbols(&mut parts)?;

    let mut definitions: Vec<Definition<'_>> = Vec::new();
    let mut block_addresses: Vec<(SymbolId, Name<'_>)> = Vec::new();
    for (index, part) in parts.iter_mut().enumerate() {
        let ids: Ids<'_> =
            Ids { types: &type_ids[index], lists: &list_ids[index], symbols: &symbol_ids[index] };
        part.definitions.iter_mut().for_each(|definition| ids.renumber(&mut definition.symbol.kind));
        definitions.append(&mut part.definitions);
        block_addresses
            .extend(part.block_addresses.iter().map(|&(function, name)| (ids.symbol(function), name)));
    }
    definitions.sort_by_key(rank);
    let taken_blocks: FxHashMap<SymbolId, Names<BlockId>> =
        mark_taken_blocks(text, &mut definitions, block_addresses)?;

    let mut metadata: TextMetadata = link_metadata(text, &mut parts, &definitions)?;
    let named = |name: &'static str| {
        let nodes = parts.iter().flat_map(|part| &part.named_nodes);
        distinct(nodes.filter(move |(key, _)| *key == name.as_bytes()).map(|&(_, node)| node))
    };
    let flags: Vec<(String, u64)> = named("llvm.module.flags").filter_map(|id| metadata.flag(id)).collect();
    let idents: Vec<String> = named("llvm.ident").filter_map(|id| metadata.ident(id)).collect();
    metadata.remainder = Remainder {
        symbols: definitions.iter().map(|definition| definition.start as u32).collect(),
        types: named_types,
        taken_blocks,
        flags: named("llvm.module.flags").collect(),
        ..Remainder::default()
    };
    let debug: DebugInfo = DebugInfo { source: Box::new(metadata), units: named("llvm.dbg.cu").collect() };
    let setting = |get: for<'p> fn(&'p Part<'_>) -> Option<&'p str>| -> String {
        parts.iter().rev().find_map(get).unwrap_or_default().to_owned()
    };
    let data_layout: String = setting(|part| part.data_layout.as_deref());
    Ok(Module {
        encoding: Encoding::Text,
        member: String::new(),
        producer: crate::producer::producer(None, idents, &debug),
        triple: setting(|part| part.triple.as_deref()),
        source_filename: setting(|part| part.source_filename.as_deref()),
        flags,
        types: types.finish(&data_layout),
        data_layout,
        attributes: attributes.finish(),
        symbols: definitions.into_iter().map(|definition| definition.symbol).collect(),
        losses: Vec::new(),
        debug,
        decoded: Default::default(),
    })
}

/// Gives the module's id for each type of each part.
fn link_types(parts: &mut [Part<'_>], table: &mut TypeTable) -> Parsed<Vec<Vec<TypeId>>> {
    let mut raw: Vec<RawType> = Vec::new();
    let mut starts: Vec<usize> = Vec::new();
    let mut named: FxHashMap<Name<'_>, TypeId> = FxHashMap::default();
    for part in parts.iter_mut() {
        starts.push(raw.len());
        let start: u32 = raw.len() as u32;
        named.extend(part.type_definitions.iter().map(|&(name, id, _)| (name, TypeId(id.0 + start))));
        for mut ty in std::mem::take(&mut part.types).into_types() {
            map_parts(&mut ty, |id| TypeId(id.0 + start));
            raw.push(RawType::Type(ty));
        }
    }
    for (part, start) in parts.iter().zip(&starts) {
        for (&name, &(id, offset)) in &part.type_uses {
            let missing = || Fault::new(offset, format!("the type `%{}` is never defined", spell(name)));
            raw[start + id.index()] = RawType::Alias(*named.get(&name).ok_or_else(missing)?);
        }
    }
    let ids: Vec<TypeId> = table.import(&raw).ok_or_else(|| {
        let first_use: Option<usize> =
            parts.iter().flat_map(|part| part.type_uses.values()).map(|entry| entry.1).min();
        Fault::new(first_use.unwrap_or(0), "a named type here or below contains itself")
    })?;
    starts.push(raw.len());
    Ok(starts.windows(2).map(|range| ids[range[0]..range[1]].to_vec()).collect())
}

/// Gives the module's id for each attribute list of each part.
fn link_attributes(
    text: &[u8],
    parts: &mut [Part<'_>],
    type_ids: &[Vec<TypeId>],
    table: &mut AttributeTable,
) -> Parsed<Vec<Vec<AttributeListId>>> {
    let mut tables: Vec<Attributes> =
        parts.iter_mut().map(|part| std::mem::take(&mut part.attributes).finish()).collect();
    for (attributes, ids) in tables.iter_mut().zip(type_ids) {
        for attribute in attributes.sets.iter_mut().flatten() {
            if let AttributeValue::Type(ty) = &mut attribute.value {
                *ty = ids[ty.index()];
            }
        }
    }
    let mut groups: FxHashMap<u64, Vec<Attribute>> = FxHashMap::default();
    for (part, attributes) in parts.iter().zip(&tables) {
        for &(number, set) in &part.groups {
            let members = attributes.set(set).iter().filter(|attribute| group_number(attribute).is_none());
            groups.entry(number).or_default().extend(members.cloned());
        }
    }
    // LLVM ignores a group that is never defined, but it never prints one: such a file was cut.
    let printed: bool = text.starts_with(b"; ModuleID = ");
    let last_group: Option<u64> = groups.keys().copied().max();
    // A set copies the groups that it names. LLVM prints a group alone, and those sets are few.
    let mut budget: u64 = MIN_EXPANSION + text.len() as u64 * MAX_EXPANSION;
    let mut lists: Vec<Vec<AttributeListId>> = Vec::new();
    for attributes in &tables {
        let mut sets: Vec<AttributeSetId> = Vec::new();
        for set in attributes.sets() {
            let mut members: Vec<Attribute> =
                set.iter().filter(|member| group_number(member).is_none()).cloned().collect();
            for number in set.iter().filter_map(group_number) {
                match groups.get(&number) {
                    Some(group) => members.extend_from_slice(group),
                    None if printed && last_group < Some(number) => {
                        return Err(Fault::new(text.len(), format!("expected `attributes #{number}`")));
                    }
                    None => {}
                }
            }
            if set.len() > 1 {
                let message =
                    || format!("attribute groups expand over the limit of {MAX_EXPANSION} times the file");
                budget = budget
                    .checked_sub(members.iter().map(bytes_of).sum())
                    .ok_or_else(|| Fault::new(0, message()))?;
            }
            sets.push(table.set(members));
        }
        let renumbered = attributes.lists().map(|list| {
            let parameters: Vec<AttributeSetId> =
                list.parameters.iter().map(|set| sets[set.index()]).collect();
            table.list(sets[list.function.index()], sets[list.result.index()], &parameters)
        });
        lists.push(renumbered.collect());
    }
    Ok(lists)
}

fn bytes_of(attribute: &Attribute) -> u64 {
    let value: usize = if let AttributeValue::Text(text) = &attribute.value { text.len() } else { 0 };
    (attribute.name.len() + value) as u64 + 1
}

fn group_number(attribute: &Attribute) -> Option<u64> {
    match attribute.value {
        AttributeValue::Integer(number) if attribute.name.starts_with(GROUP_PREFIX) => Some(number),
        _ => None,
    }
}

/// Symbols go in bitcode's order, so that both forms of a module have the same ids.
fn rank(definition: &Definition<'_>) -> u8 {
    match definition.symbol.kind {
        SymbolKind::Variable(_) => 0,
        SymbolKind::Function(_) => 1,
        SymbolKind::Alias(_) => 2,
        SymbolKind::IFunc(_) => 3,
    }
}

/// A name, whichever way it is escaped.
fn key(name: Name<'_>) -> Result<Cow<'_, [u8]>, u32> {
    match name {
        Name::Text(text) => Ok(lexer::unescape(text)),
        Name::Number(number) => Err(number),
    }
}

/// Gives the module's id for each symbol that each part names.
fn number_symbols(parts: &mut [Part<'_>]) -> Parsed<Vec<Vec<SymbolId>>> {
    declare_intrinsics(parts);
    let mut definitions: Vec<&Definition<'_>> = parts.iter().flat_map(|part| &part.definitions).collect();
    definitions.sort_by_key(|definition| rank(definition));
    let mut ids: FxHashMap<Result<Cow<'_, [u8]>, u32>, SymbolId> = FxHashMap::default();
    ids.reserve(definitions.len());
    for (index, definition) in definitions.iter().enumerate() {
        if ids.insert(key(definition.name), SymbolId(index as u32)).is_some() {
            return Err(Fault::new(
                definition.start,
                format!("`@{}` is defined twice", spell(definition.name)),
            ));
        }
    }
    let find = |(&name, &offset): (&Name<'_>, &usize)| {
        let missing =
            || Fault::new(offset, format!("`@{}` is never defined; is the file cut short?", spell(name)));
        ids.get(&key(name)).copied().ok_or_else(missing)
    };
    parts.iter().map(|part| part.symbol_uses.iter().map(find).collect()).collect()
}

/// Since LLVM 19 an intrinsic needs no declaration, and takes its type from a call.
fn declare_intrinsics<'a>(parts: &mut [Part<'a>]) {
    let is_intrinsic = |name: &Name<'_>| matches!(name, Name::Text(text) if text.starts_with(b"llvm."));
    let names = parts.iter().flat_map(|part| &part.definitions).map(|definition| definition.name);
    let mut declared: rustc_hash::FxHashSet<Name<'a>> = names.filter(is_intrinsic).collect();
    for part in parts {
        if part.symbol_uses.iter().all(|(name, _)| !is_intrinsic(name) || declared.contains(name)) {
            continue;
        }
        let bodies =
            part.definitions.iter().filter_map(|definition| definition.symbol.function()?.body.as_ref());
        let mut added: Vec<Definition<'a>> = Vec::new();
        for call in bodies.flat_map(|body| &body.calls) {
            let Callee::Symbol(callee) = call.callee else { continue };
            let Some((&name @ Name::Text(text), &start)) = part.symbol_uses.get_index(callee.index()) else {
                continue;
            };
            if is_intrinsic(&name) && declared.insert(name) {
                let kind: SymbolKind =
                    SymbolKind::Function(Function::new(call.ty, AttributeListId::default(), 0));
                let symbol: Symbol =
                    Symbol { name: lossy(text), linkage: Linkage::External, dso_local: false, kind };
                added.push(Definition { name, symbol, start, subprogram: None });
            }
        }
        part.definitions.append(&mut added);
    }
}

/// The module's ids for those of one part.
struct Ids<'a> {
    types: &'a [TypeId],
    lists: &'a [AttributeListId],
    symbols: &'a [SymbolId],
}

impl Ids<'_> {
    fn symbol(&self, id: SymbolId) -> SymbolId {
        self.symbols[id.index()]
    }

    fn references(&self, ids: &[SymbolId]) -> Vec<SymbolId> {
        sorted_once(ids.iter().map(|&id| self.symbol(id)).collect())
    }

    fn operand(&self, operand: &mut Operand) {
        if let Operand::Symbol(id) = operand {
            *id = self.symbol(*id);
        }
    }

    fn renumber(&self, kind: &mut SymbolKind) {
        match kind {
            SymbolKind::Variable(variable) => {
                variable.references = self.references(&variable.references).into()
            }
            SymbolKind::Alias(target) | SymbolKind::IFunc(target) => {
                *target = target.map(|id| self.symbol(id))
            }
            SymbolKind::Function(function) => {
                function.ty = self.types[function.ty.index()];
                function.attributes = self.lists[function.attributes.index()];
                function.personality = function.personality.map(|id| self.symbol(id));
                if let Some(body) = &mut function.body {
                    self.renumber_body(body);
                }
            }
        }
    }

    fn renumber_body(&self, body: &mut Body) {
        body.references = self.references(&body.references);
        for call in &mut body.calls {
            call.ty = self.types[call.ty.index()];
            call.attributes = self.lists[call.attributes.index()];
            if let Callee::Symbol(id) = &mut call.callee {
                *id = self.symbol(*id);
            }
        }
        for argument in &mut body.arguments {
            argument.ty = self.types[argument.ty.index()];
            self.operand(&mut argument.value);
        }
        for alloca in &mut body.allocas {
            alloca.ty = self.types[alloca.ty.index()];
            self.operand(&mut alloca.count);
        }
    }
}

/// Block names are not kept, so the rare function that a `blockaddress` names is parsed again.
fn mark_taken_blocks<'a>(
    text: &'a [u8],
    definitions: &mut [Definition<'_>],
    mut addresses: Vec<(SymbolId, Name<'a>)>,
) -> Parsed<FxHashMap<SymbolId, Names<BlockId>>> {
    let mut taken: FxHashMap<SymbolId, Names<BlockId>> = FxHashMap::default();
    addresses.sort_by_key(|&(function, _)| function);
    for group in addresses.chunk_by(|left, right| left.0 == right.0) {
        let definition: &mut Definition<'_> = &mut definitions[group[0].0.index()];
        let SymbolKind::Function(Function { body: Some(body), .. }) = &mut definition.symbol.kind else {
            continue;
        };
        let mut parser: Parser<'a> = Parser::new(text, definition.start);
        parser.entity()?;
        for &(function, name) in group {
            if let Some(&block) = parser.locals.blocks.get(&name) {
                body.blocks[block.index()].address_taken = true;
                taken.entry(function).or_default().insert(name, block);
            }
        }
    }
    Ok(taken)
}

fn link_metadata(
    text: &Bytes,
    parts: &mut [Part<'_>],
    definitions: &[Definition<'_>],
) -> Parsed<TextMetadata> {
    let mut nodes: Vec<(u32, u32)> = Vec::with_capacity(parts.iter().map(|part| part.nodes.len()).sum());
    for part in parts.iter_mut() {
        nodes.extend(std::mem::take(&mut part.nodes));
    }
    nodes.sort_unstable();
    let subprograms: Vec<Option<NodeId>> =
        definitions.iter().map(|definition| definition.subprogram).collect();
    let metadata: TextMetadata = TextMetadata {
        text: text.clone(),
        nodes,
        subprograms,
        cache: NodeCache::default(),
        remainder: Remainder::default(),
    };
    match parts.iter().filter_map(|part| part.last_attached).max() {
        Some(last) if metadata.offset(NodeId(last)).is_none() => {
            Err(Fault::new(text.len(), format!("expected the definition of `!{last}`")))
        }
        _ => Ok(metadata),
    }
}
