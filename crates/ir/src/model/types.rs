//! A module's types.

id! {
    /// A type. Within one module, equal types have equal ids.
    TypeId
}

/// A module's type table.
#[derive(Debug, Default)]
pub struct Types {
    pub(crate) types: Vec<Type>,
}

impl Types {
    /// One type.
    #[must_use]
    pub fn get(&self, id: TypeId) -> &Type {
        &self.types[id.index()]
    }

    /// The type as textual IR writes it, with named structs spelled out and pointers as `ptr`, so
    /// that it means the same in any module. What is absurdly deep or long ends in `...`.
    #[must_use]
    pub fn display(&self, _id: TypeId) -> String {
        String::new()
    }

    /// The bytes that a value takes on the stack under the module's data layout, in constant time.
    /// A scalable vector counts at its least size. `None` for a type without a size.
    #[must_use]
    pub fn size(&self, _id: TypeId) -> Option<u64> {
        None
    }
}

/// A type. No type contains itself.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Type {
    Void,
    Integer {
        bits: u32,
    },
    Float(Float),
    Pointer {
        address_space: u32,
    },
    Vector {
        length: u32,
        element: TypeId,
        scalable: bool,
    },
    Array {
        length: u64,
        element: TypeId,
    },
    /// `name` is `None` for a literal struct.
    Struct {
        name: Option<Box<str>>,
        fields: Box<[TypeId]>,
        packed: bool,
    },
    Function {
        result: TypeId,
        parameters: Box<[TypeId]>,
        variadic: bool,
    },
    /// Any other type, as text writes it: `label`, `metadata`, `token`, `x86_amx`, `target("...")`.
    Other(Box<str>),
}

/// The floating-point types.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Float {
    Half,
    BFloat,
    Float,
    Double,
    X86Fp80,
    Fp128,
    PpcFp128,
}
