//! Gives equal types, attribute sets and attribute lists equal ids while a module is read.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::{Attribute, AttributeList, AttributeListId, AttributeSetId, Attributes, Type, TypeId, Types};

/// Numbers distinct values in the order in which they are first seen.
pub(crate) type Interner<T> = IndexSet<T, FxBuildHasher>;

/// The type table under construction.
#[derive(Debug, Default)]
pub(crate) struct TypeTable(Interner<Type>);

/// A type as a file states it: its parts are indices into the file's own list, and may point forward.
#[derive(Debug, Clone)]
pub(crate) enum RawType {
    Type(Type),
    /// Another name for the type at this index.
    Alias(TypeId),
}

impl TypeTable {
    pub(crate) fn intern(&mut self, ty: Type) -> TypeId {
        TypeId(self.0.insert_full(ty).0 as u32)
    }

    pub(crate) fn find(&self, ty: &Type) -> Option<TypeId> {
        self.0.get_index_of(ty).map(|index| TypeId(index as u32))
    }

    pub(crate) fn get(&self, id: TypeId) -> &Type {
        &self.0[id.index()]
    }

    pub(crate) fn into_types(self) -> Vec<Type> {
        self.0.into_iter().collect()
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
        let types: Vec<Type> = self.into_types();
        Types {
            sizes: crate::layout::sizes(&types, data_layout),
            types,
            data_layout: data_layout.into(),
            growing: Default::default(),
        }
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
        table.lists.insert(AttributeList::default());
        table
    }
}

impl AttributeTable {
    /// Of two attributes with one name, the later counts.
    pub(crate) fn set(&mut self, mut attributes: Vec<Attribute>) -> AttributeSetId {
        attributes.reverse();
        attributes.sort_by(|left, right| (&left.name, left.quoted).cmp(&(&right.name, right.quoted)));
        attributes.dedup_by(|left, right| left.name == right.name && left.quoted == right.quoted);
        AttributeSetId(self.sets.insert_full(attributes.into()).0 as u32)
    }

    pub(crate) fn list(
        &mut self,
        function: AttributeSetId,
        result: AttributeSetId,
        parameters: &[AttributeSetId],
    ) -> AttributeListId {
        let length: usize = parameters.iter().rposition(|set| set.0 != 0).map_or(0, |last| last + 1);
        let parameters: Box<[AttributeSetId]> = parameters[..length].into();
        AttributeListId(self.lists.insert_full(AttributeList { function, result, parameters }).0 as u32)
    }

    pub(crate) fn finish(self) -> Attributes {
        Attributes { sets: self.sets.into_iter().collect(), lists: self.lists.into_iter().collect() }
    }
}

/// The items in order, and each once.
pub(crate) fn sorted_once<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort_unstable();
    items.dedup();
    items
}

/// Text from a file, in which bytes that are not UTF-8 become U+FFFD.
pub(crate) fn lossy(bytes: &[u8]) -> Box<str> {
    encoding_rs::UTF_8.decode_without_bom_handling(bytes).0.into()
}
