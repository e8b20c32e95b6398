//! A module's types.

use std::sync::OnceLock;

use crate::code::TypeSet;

id! {
    /// A type. Within one module, equal types have equal ids.
    TypeId
}

/// A module's type table.
#[derive(Debug, Default)]
pub struct Types {
    /// Each type comes after its parts.
    pub(crate) types: Vec<Type>,
    pub(crate) sizes: Vec<Option<u64>>,
    pub(crate) data_layout: Box<str>,
    pub(crate) growing: OnceLock<Box<TypeSet>>,
}

/// How deep [`Types::display`] goes.
const MAX_DISPLAY_DEPTH: u32 = 32;
/// The length at which [`Types::display`] stops.
const MAX_DISPLAY_LENGTH: usize = 2000;

impl Types {
    /// One type.
    #[must_use]
    #[inline]
    pub fn get(&self, id: TypeId) -> &Type {
        self.types.get(id.index()).unwrap_or_else(|| self.growing().get(id))
    }

    /// These types, and those that were added since the module was read.
    pub(crate) fn growing(&self) -> &TypeSet {
        self.growing.get_or_init(|| Box::new(TypeSet::new(&self.types, &self.data_layout)))
    }

    /// The type as textual IR writes it, with named structs spelled out and pointers as `ptr`, so
    /// that it means the same in any module. What is absurdly deep or long ends in `...`.
    #[must_use]
    pub fn display(&self, id: TypeId) -> String {
        let mut text: String = String::new();
        if self.write(id, 0, &mut text).is_none() {
            text.push_str("...");
        }
        text
    }

    /// The bytes that a value takes on the stack under the module's data layout, in constant time.
    /// A scalable vector counts at its least size. `None` for a type without a size.
    #[must_use]
    pub fn size(&self, id: TypeId) -> Option<u64> {
        self.sizes.get(id.index()).copied().unwrap_or_else(|| self.growing().size(id))
    }

    /// Gives `None` when it stops early.
    fn write(&self, id: TypeId, depth: u32, out: &mut String) -> Option<()> {
        if depth > MAX_DISPLAY_DEPTH || out.len() > MAX_DISPLAY_LENGTH {
            return None;
        }
        match self.get(id) {
            Type::Void => out.push_str("void"),
            Type::Integer { bits } => out.push_str(&format!("i{bits}")),
            Type::Float(float) => out.push_str(float.keyword()),
            Type::Pointer { address_space: 0 } => out.push_str("ptr"),
            Type::Pointer { address_space } => out.push_str(&format!("ptr addrspace({address_space})")),
            Type::Vector { length, element, scalable } => {
                out.push_str(&format!("<{}{length} x ", if *scalable { "vscale x " } else { "" }));
                self.write(*element, depth + 1, out)?;
                out.push('>');
            }
            Type::Array { length, element } => {
                out.push_str(&format!("[{length} x "));
                self.write(*element, depth + 1, out)?;
                out.push(']');
            }
            Type::Struct { fields, packed, .. } => {
                let space: &str = if fields.is_empty() { "" } else { " " };
                out.extend([if *packed { "<{" } else { "{" }, space]);
                self.write_list(fields, depth + 1, out)?;
                out.extend([space, if *packed { "}>" } else { "}" }]);
            }
            Type::Function { result, parameters, variadic } => {
                self.write(*result, depth + 1, out)?;
                out.push_str(" (");
                self.write_list(parameters, depth + 1, out)?;
                if *variadic {
                    out.push_str(if parameters.is_empty() { "..." } else { ", ..." });
                }
                out.push(')');
            }
            Type::Other(text) => out.push_str(text),
        }
        Some(())
    }

    fn write_list(&self, ids: &[TypeId], depth: u32, out: &mut String) -> Option<()> {
        for (index, &id) in ids.iter().enumerate() {
            out.push_str(if index == 0 { "" } else { ", " });
            self.write(id, depth, out)?;
        }
        Some(())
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

impl Float {
    fn keyword(self) -> &'static str {
        match self {
            Self::Half => "half",
            Self::BFloat => "bfloat",
            Self::Float => "float",
            Self::Double => "double",
            Self::X86Fp80 => "x86_fp80",
            Self::Fp128 => "fp128",
            Self::PpcFp128 => "ppc_fp128",
        }
    }
}
