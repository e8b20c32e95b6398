//! Decodes the type table.

use super::codes::ty;
use super::stream::{Decoded, Reader, Record, text};
use crate::tables::{RawType, TypeTable};
use crate::{Float, Type, TypeId, quote};

/// A module's types, and the id of each of the file's own.
#[derive(Default)]
pub(super) struct FileTypes {
    pub(super) table: TypeTable,
    pub(super) ids: Vec<TypeId>,
}

impl FileTypes {
    pub(super) fn read(mut reader: Reader<'_>) -> Decoded<Self> {
        let mut record: Record = Record::default();
        let mut raw: Vec<RawType> = Vec::new();
        let mut name: Box<str> = "".into();
        while let Some(code) = reader.next_record(&mut record)? {
            match code {
                ty::COUNT => {}
                ty::NAME => name = text(&record.operands),
                _ => raw.push(RawType::Type(
                    decode(code, &record.operands, &mut name, &raw).ok_or_else(|| reader.malformed(code))?,
                )),
            }
        }
        let mut table: TypeTable = TypeTable::default();
        let ids: Vec<TypeId> =
            table.import(&raw).ok_or_else(|| reader.error("a type contains itself or a missing type"))?;
        Ok(Self { table, ids })
    }

    #[inline]
    pub(super) fn id(&self, index: u64) -> Option<TypeId> {
        self.ids.get(index as usize).copied()
    }
}

fn decode(code: u32, operands: &[u64], name: &mut Box<str>, earlier: &[RawType]) -> Option<Type> {
    let small = |index: usize| u32::try_from(*operands.get(index)?).ok();
    let list = |from: usize| -> Option<Box<[TypeId]>> {
        (from..operands.len()).map(|at| small(at).map(TypeId)).collect()
    };
    Some(match code {
        ty::VOID => Type::Void,
        ty::HALF => Type::Float(Float::Half),
        ty::BFLOAT => Type::Float(Float::BFloat),
        ty::FLOAT => Type::Float(Float::Float),
        ty::DOUBLE => Type::Float(Float::Double),
        ty::X86_FP80 => Type::Float(Float::X86Fp80),
        ty::FP128 => Type::Float(Float::Fp128),
        ty::PPC_FP128 => Type::Float(Float::PpcFp128),
        ty::LABEL => Type::Other("label".into()),
        ty::METADATA => Type::Other("metadata".into()),
        ty::TOKEN => Type::Other("token".into()),
        ty::X86_MMX => Type::Other("x86_mmx".into()),
        ty::X86_AMX => Type::Other("x86_amx".into()),
        ty::BYTE => Type::Other(format!("b{}", small(0)?).into()),
        ty::OPAQUE => Type::Other(format!("%{}", std::mem::take(name)).into()),
        ty::INTEGER => Type::Integer { bits: small(0)? },
        ty::POINTER => Type::Pointer { address_space: small(0)? },
        ty::TYPED_POINTER => Type::Pointer { address_space: small(1).unwrap_or(0) },
        ty::ARRAY => Type::Array { length: *operands.first()?, element: TypeId(small(1)?) },
        ty::VECTOR => {
            Type::Vector { length: small(0)?, element: TypeId(small(1)?), scalable: small(2) == Some(1) }
        }
        ty::LITERAL_STRUCT => Type::Struct { name: None, fields: list(1)?, packed: small(0)? != 0 },
        ty::NAMED_STRUCT => {
            Type::Struct { name: Some(std::mem::take(name)), fields: list(1)?, packed: small(0)? != 0 }
        }
        ty::FUNCTION => {
            Type::Function { result: TypeId(small(1)?), parameters: list(2)?, variadic: small(0)? != 0 }
        }
        ty::TARGET => {
            let (types, numbers): (&[u64], &[u64]) =
                operands.get(1..)?.split_at_checked(small(0)? as usize)?;
            let mut parts: Vec<String> = vec![quote(&std::mem::take(name))];
            parts.extend(types.iter().map(|&index| parameter(earlier, index as usize)));
            parts.extend(numbers.iter().map(u64::to_string));
            Type::Other(format!("target({})", parts.join(", ")).into())
        }
        // A type newer than this reader still takes an id.
        _ => Type::Other(format!("type-{code}").into()),
    })
}

/// The spelling of a target type's parameter, which in practice is a scalar or a vector.
fn parameter(earlier: &[RawType], index: usize) -> String {
    let mut table: TypeTable = TypeTable::default();
    let mut scalar = |index: usize| match earlier.get(index)? {
        RawType::Type(ty @ (Type::Void | Type::Integer { .. } | Type::Float(_) | Type::Pointer { .. })) => {
            Some(table.intern(ty.clone()))
        }
        _ => None,
    };
    let id: Option<TypeId> = match earlier.get(index) {
        Some(&RawType::Type(Type::Vector { length, element, scalable })) => {
            scalar(element.index()).map(|element| table.intern(Type::Vector { length, element, scalable }))
        }
        _ => scalar(index),
    };
    id.map_or_else(|| format!("type-{index}"), |id| table.finish("").display(id))
}
