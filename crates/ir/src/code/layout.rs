//! Sizes and offsets under the data layout, and the types that are added after a module is read.

use super::shared_set::SharedSet;
use crate::layout::{DataLayout, Shape};
use crate::{Module, Type, TypeId, Types};

/// A module's types with their measures. The summary of text lacks the types that only instructions
/// name, so this table starts as a copy of that one and grows.
#[derive(Debug)]
pub(crate) struct TypeSet {
    set: SharedSet<Type, Measures>,
    required: DataLayout,
    /// With the preferred alignments in place of the required ones.
    preferred: DataLayout,
    /// An address space, and the width of its indices.
    index_bits: Vec<(u32, u32)>,
    legal_integers: Vec<u32>,
    non_integral: Vec<u32>,
    big_endian: bool,
    stack_address_space: u32,
    program_address_space: u32,
}

#[derive(Default)]
struct Measures {
    shape: Option<Shape>,
    preferred_align: u64,
    field_offsets: Box<[u64]>,
}

impl TypeSet {
    pub(crate) fn new(types: &[Type], data_layout: &str) -> Self {
        let mut this: Self = Self {
            set: SharedSet::default(),
            required: DataLayout::parse(data_layout),
            preferred: DataLayout::parse(&preferred_as_required(data_layout)),
            index_bits: Vec::new(),
            legal_integers: Vec::new(),
            non_integral: Vec::new(),
            big_endian: false,
            stack_address_space: 0,
            program_address_space: 0,
        };
        data_layout.split('-').for_each(|entry| this.note(entry));
        types.iter().for_each(|ty| _ = this.intern(ty.clone()));
        this
    }

    fn note(&mut self, entry: &str) {
        let numbers: Vec<u32> = (entry.split(':'))
            .map(|field| field.trim_start_matches(char::is_alphabetic).parse().unwrap_or(0))
            .collect();
        match (entry.as_bytes(), &numbers[..]) {
            (b"e" | b"E", _) => self.big_endian = entry == "E",
            ([b'A', ..], &[space]) => self.stack_address_space = space,
            ([b'P', ..], &[space]) => self.program_address_space = space,
            ([b'n', b'i', ..], [_, spaces @ ..]) => self.non_integral.extend(spaces),
            ([b'n', ..], _) => self.legal_integers = numbers,
            ([b'p', ..], &[space, _, _, _, bits, ..] | &[space, bits, ..]) => {
                self.index_bits.push((space, bits));
                // Since LLVM 22, letters mark a pointer that is unstable or has external state.
                if entry.contains(['u', 'e']) {
                    self.non_integral.push(space);
                }
            }
            _ => {}
        }
    }

    pub(crate) fn get(&self, id: TypeId) -> &Type {
        &self.set.get(id.0).0
    }

    pub(crate) fn size(&self, id: TypeId) -> Option<u64> {
        self.measures(id).shape?.size()
    }

    fn measures(&self, id: TypeId) -> &Measures {
        &self.set.get(id.0).1
    }

    fn intern(&self, ty: Type) -> TypeId {
        TypeId(self.set.insert(ty, |ty| self.measure(ty).unwrap_or_default()))
    }

    fn measure(&self, ty: &Type) -> Option<Measures> {
        let known = |part: TypeId| self.measures(part).shape;
        let shape: Shape = self.required.shape(ty, known)?;
        let mut field_offsets: Vec<u64> = Vec::new();
        let preferred_align: u64 = match ty {
            Type::Array { element, .. } => self.measures(*element).preferred_align,
            Type::Struct { fields, packed, .. } => {
                let mut end: u64 = 0;
                for &field in fields {
                    let field: Shape = known(field)?;
                    let offset: u64 = if *packed { end } else { end.checked_next_multiple_of(field.align)? };
                    field_offsets.push(offset);
                    end = offset.checked_add(field.size()?)?;
                }
                let empty: Type = Type::Struct { name: None, fields: [].into(), packed: false };
                self.preferred.shape(&empty, known)?.align.max(shape.align)
            }
            _ => self.preferred.shape(ty, known)?.align,
        };
        Some(Measures { shape: Some(shape), preferred_align, field_offsets: field_offsets.into() })
    }
}

/// The layout without each required alignment that a preferred one follows.
fn preferred_as_required(data_layout: &str) -> String {
    const DEFAULTS: [&str; 2] = ["i64:64", "a:64"];
    let entries = DEFAULTS.into_iter().chain(data_layout.split('-')).map(|entry| {
        let mut fields: Vec<&str> = entry.split(':').collect();
        let required: usize = if entry.starts_with('p') { 2 } else { 1 };
        if required + 1 < fields.len() {
            fields.remove(required);
        }
        fields.join(":")
    });
    entries.collect::<Vec<String>>().join("-")
}

impl Types {
    /// The id of a type, which is added if the module lacks it. Its parts must be of this module.
    ///
    /// Decoding text adds types too. Threads do that in any order, so the order of ids means nothing.
    #[must_use]
    pub fn intern(&self, ty: Type) -> TypeId {
        self.growing().intern(ty)
    }

    /// The type of an element of a struct, an array or a vector; `None` past the end.
    #[must_use]
    pub fn element(&self, id: TypeId, index: u64) -> Option<TypeId> {
        match *self.get(id) {
            Type::Struct { ref fields, .. } => fields.get(usize::try_from(index).ok()?).copied(),
            Type::Array { length, element } => (index < length).then_some(element),
            Type::Vector { length, element, .. } => (index < length.into()).then_some(element),
            _ => None,
        }
    }

    /// The element of a vector, or any other type itself.
    #[must_use]
    pub fn scalar(&self, id: TypeId) -> TypeId {
        if let Type::Vector { element, .. } = *self.get(id) { element } else { id }
    }

    /// A vector of `element` that is as long as `shape`, or `element` itself if that is no vector.
    #[must_use]
    pub fn shaped_like(&self, shape: TypeId, element: TypeId) -> TypeId {
        let Type::Vector { length, scalable, .. } = *self.get(shape) else { return element };
        self.intern(Type::Vector { length, element, scalable })
    }
}

/// A module's data layout. A type without a size gives `None`, and a scalable vector counts at its least
/// size. Each answer about a type takes constant time.
#[derive(Debug, Clone, Copy)]
pub struct Layout<'m>(&'m TypeSet);

impl Module {
    /// The data layout. Worked out once, on demand.
    #[must_use]
    pub fn layout(&self) -> Layout<'_> {
        Layout(self.types.growing())
    }
}

impl<'m> Layout<'m> {
    /// The bits of a value: 1 for `i1` and 80 for `x86_fp80`.
    #[must_use]
    pub fn bits(self, ty: TypeId) -> Option<u64> {
        let shape: Shape = self.0.measures(ty).shape?;
        // A struct includes the padding at its end.
        if let Type::Struct { .. } = self.0.get(ty) { shape.size()?.checked_mul(8) } else { Some(shape.bits) }
    }

    /// The bytes that a `store` may write.
    #[must_use]
    pub fn store_size(self, ty: TypeId) -> Option<u64> {
        Some(self.bits(ty)?.div_ceil(8))
    }

    /// The bytes from one element of an array to the next, as [`Types::size`] gives them.
    #[must_use]
    pub fn alloc_size(self, ty: TypeId) -> Option<u64> {
        self.0.size(ty)
    }

    /// The alignment in bytes that the ABI requires.
    #[must_use]
    pub fn align(self, ty: TypeId) -> Option<u64> {
        Some(self.0.measures(ty).shape?.align)
    }

    /// The alignment in bytes that the target prefers.
    #[must_use]
    pub fn preferred_align(self, ty: TypeId) -> Option<u64> {
        self.0.measures(ty).shape.map(|_| self.0.measures(ty).preferred_align)
    }

    /// The offset in bytes of each field of a struct. Empty for a type that is none, or has no size.
    #[must_use]
    pub fn field_offsets(self, ty: TypeId) -> &'m [u64] {
        &self.0.measures(ty).field_offsets
    }

    /// The width of a pointer.
    #[must_use]
    pub fn pointer_bits(self, address_space: u32) -> u32 {
        let shape: Option<Shape> = self.0.required.shape(&Type::Pointer { address_space }, |_| None);
        shape.and_then(|shape| shape.bits.try_into().ok()).unwrap_or(64)
    }

    /// The width in which `getelementptr` computes offsets.
    #[must_use]
    pub fn index_bits(self, address_space: u32) -> u32 {
        let stated = |wanted: u32| self.0.index_bits.iter().rev().find(|&&(space, _)| space == wanted);
        stated(address_space).or_else(|| stated(0)).map_or(64, |&(_, bits)| bits)
    }

    /// Whether pointers in an address space have no stable value as integers.
    #[must_use]
    pub fn is_non_integral(self, address_space: u32) -> bool {
        self.0.non_integral.contains(&address_space)
    }

    pub(super) fn stack_address_space(self) -> u32 {
        self.0.stack_address_space
    }

    pub(crate) fn program_address_space(self) -> u32 {
        self.0.program_address_space
    }

    /// The widths of the target's own integers.
    #[must_use]
    pub fn legal_integers(self) -> &'m [u32] {
        &self.0.legal_integers
    }

    /// Whether the highest byte of a number comes first in memory.
    #[must_use]
    pub fn is_big_endian(self) -> bool {
        self.0.big_endian
    }
}
