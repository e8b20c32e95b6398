//! Gives equal types, attribute sets and attribute lists equal ids while a module is read.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::{Attribute, AttributeList, AttributeListId, AttributeSetId, Attributes, Type, TypeId, Types};

/// Numbers distinct values in the order in which they are first seen.
#[derive(Debug)]
pub(crate) struct Interner<T> {
    ids: FxHashMap<T, u32>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { ids: FxHashMap::default() }
    }
}

impl<T: Hash + Eq> Interner<T> {
    pub(crate) fn intern(&mut self, value: T) -> u32 {
        let next: u32 = self.ids.len() as u32;
        *self.ids.entry(value).or_insert(next)
    }

    /// The values in the order of their ids.
    pub(crate) fn into_values(self) -> Vec<T> {
        let mut entries: Vec<(T, u32)> = self.ids.into_iter().collect();
        entries.sort_unstable_by_key(|&(_, id)| id);
        entries.into_iter().map(|(value, _)| value).collect()
    }
}

/// The type table under construction.
#[derive(Debug, Default)]
pub(crate) struct TypeTable {
    types: Vec<Type>,
    ids: FxHashMap<Type, TypeId>,
}

/// A type as a file states it: its parts are indices into the file's own list, and may point forward.
#[derive(Debug, Clone)]
pub(crate) enum RawType {
    Type(Type),
    /// Another name for the type at this index.
    Alias(TypeId),
}

impl TypeTable {
    pub(crate) fn intern(&mut self, ty: Type) -> TypeId {
        self.find(&ty).unwrap_or_else(|| {
            let id: TypeId = TypeId(self.types.len() as u32);
            self.types.push(ty.clone());
            self.ids.insert(ty, id);
            id
        })
    }

    pub(crate) fn find(&self, ty: &Type) -> Option<TypeId> {
        self.ids.get(ty).copied()
    }

    pub(crate) fn get(&self, id: TypeId) -> &Type {
        &self.types[id.index()]
    }

    pub(crate) fn into_types(self) -> Vec<Type> {
        self.types
    }

    /// Adds a file's types, and gives the id of each. `None` if one contains itself or a missing type.
    pub(crate) fn import(&mut self, raw: &[RawType]) -> Option<Vec<TypeId>> {
        let mut ids: Vec<Option<TypeId>> = vec![None; raw.len()];
        let mut open: Vec<bool> = vec![false; raw.len()];
        // Each entry is a type and how many of its parts are done.
        let mut stack: Vec<(usize, usize)> = Vec::new();
        for root in 0..raw.len() {
            if ids[root].is_none() {
                stack.push((root, 0));
            }
            while let Some((index, done)) = stack.pop() {
                open[index] = true;
                let Some(part) = raw[index].part(done) else {
                    ids[index] = match &raw[index] {
                        RawType::Alias(target) => ids[target.index()],
                        RawType::Type(ty) => {
                            let mut ty: Type = ty.clone();
                            map_parts(&mut ty, |part| ids[part.index()].unwrap_or_default());
                            Some(self.intern(ty))
                        }
                    };
                    continue;
                };
                stack.push((index, done + 1));
                if ids.get(part.index())?.is_none() {
                    if open[part.index()] {
                        return None;
                    }
                    stack.push((part.index(), 0));
                }
            }
        }
        ids.into_iter().collect()
    }

    pub(crate) fn finish(self, data_layout: &str) -> Types {
        Types { sizes: crate::layout::sizes(&self.types, data_layout), types: self.types }
    }
}

impl RawType {
    fn part(&self, index: usize) -> Option<TypeId> {
        match self {
            Self::Alias(element) | Self::Type(Type::Vector { element, .. } | Type::Array { element, .. }) => {
                (index == 0).then_some(*element)
            }
            Self::Type(Type::Struct { fields, .. }) => fields.get(index).copied(),
            Self::Type(Type::Function { result, parameters, .. }) => {
                index.checked_sub(1).map_or(Some(*result), |index| parameters.get(index).copied())
            }
            Self::Type(_) => None,
        }
    }
}

/// Replaces each type that `ty` is directly made of.
pub(crate) fn map_parts(ty: &mut Type, map: impl Fn(TypeId) -> TypeId) {
    match ty {
        Type::Vector { element, .. } | Type::Array { element, .. } => *element = map(*element),
        Type::Struct { fields, .. } => fields.iter_mut().for_each(|field| *field = map(*field)),
        Type::Function { result, parameters, .. } => {
            *result = map(*result);
            parameters.iter_mut().for_each(|parameter| *parameter = map(*parameter));
        }
        _ => {}
    }
}

/// The attribute sets and lists under construction.
#[derive(Debug)]
pub(crate) struct AttributeTable {
    sets: Interner<Box<[Attribute]>>,
    lists: Interner<AttributeList>,
}

impl Default for AttributeTable {
    fn default() -> Self {
        let mut table: Self = Self { sets: Interner::default(), lists: Interner::default() };
        table.set(Vec::new());
        table.lists.intern(AttributeList::default());
        table
    }
}

impl AttributeTable {
    /// Of two attributes with one name, the later counts.
    pub(crate) fn set(&mut self, mut attributes: Vec<Attribute>) -> AttributeSetId {
        attributes.reverse();
        attributes.sort_by(|left, right| (&left.name, left.quoted).cmp(&(&right.name, right.quoted)));
        attributes.dedup_by(|left, right| left.name == right.name && left.quoted == right.quoted);
        AttributeSetId(self.sets.intern(attributes.into()))
    }

    pub(crate) fn list(
        &mut self,
        function: AttributeSetId,
        result: AttributeSetId,
        parameters: &[AttributeSetId],
    ) -> AttributeListId {
        let length: usize = parameters.iter().rposition(|set| set.0 != 0).map_or(0, |last| last + 1);
        let parameters: Box<[AttributeSetId]> = parameters[..length].into();
        AttributeListId(self.lists.intern(AttributeList { function, result, parameters }))
    }

    pub(crate) fn finish(self) -> Attributes {
        Attributes { sets: self.sets.into_values(), lists: self.lists.into_values() }
    }
}

/// Text from a file, in which bytes that are not UTF-8 become U+FFFD.
pub(crate) fn lossy(bytes: &[u8]) -> Box<str> {
    std::str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes).into(), Box::from)
}
