//! Gives `llvm-ir`'s types their ids.

use ::llvm_ir::TypeRef;
use ::llvm_ir::types::{FPType, NamedStructDef, Type as Foreign, Types};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::tables::TypeTable;
use crate::{Float, Type, TypeId};

pub(super) struct TypeMap<'m> {
    source: &'m Types,
    pub(super) table: TypeTable,
    /// By address, since hashing a type walks all of it. The reference keeps the address in use.
    ids: FxHashMap<*const Foreign, (TypeRef, TypeId)>,
}

impl<'m> TypeMap<'m> {
    pub(super) fn new(source: &'m Types) -> Self {
        Self { source, table: TypeTable::default(), ids: FxHashMap::default() }
    }

    pub(super) fn id(&mut self, root: &TypeRef) -> TypeId {
        if let Some(id) = self.known(root) {
            return id;
        }
        let mut stack: Vec<TypeRef> = vec![root.clone()];
        let mut opened: FxHashSet<*const Foreign> = FxHashSet::default();
        while let Some(ty) = stack.last().cloned() {
            let parts: Vec<TypeRef> = self.parts(&ty);
            let ids: Vec<TypeId> = parts.iter().filter_map(|part| self.known(part)).collect();
            if ids.len() == parts.len() {
                let id: TypeId = self.table.intern(self.convert(&ty, &ids));
                self.ids.insert(address(&ty), (ty, id));
                stack.pop();
            } else {
                assert!(opened.insert(address(&ty)), "a type contains itself");
                stack.extend(parts.into_iter().filter(|part| self.known(part).is_none()));
            }
        }
        self.ids[&address(root)].1
    }

    fn known(&self, ty: &TypeRef) -> Option<TypeId> {
        self.ids.get(&address(ty)).map(|&(_, id)| id)
    }

    fn parts(&self, ty: &Foreign) -> Vec<TypeRef> {
        match ty {
            Foreign::VectorType { element_type, .. } | Foreign::ArrayType { element_type, .. } => {
                vec![element_type.clone()]
            }
            Foreign::StructType { element_types, .. } => element_types.clone(),
            Foreign::FuncType { result_type, param_types, .. } => {
                [result_type].into_iter().chain(param_types).cloned().collect()
            }
            Foreign::NamedStructType { name } => match self.source.named_struct_def(name) {
                Some(NamedStructDef::Defined(definition)) => vec![definition.clone()],
                _ => Vec::new(),
            },
            _ => Vec::new(),
        }
    }

    fn convert(&self, ty: &Foreign, parts: &[TypeId]) -> Type {
        match *ty {
            Foreign::VoidType => Type::Void,
            Foreign::IntegerType { bits } => Type::Integer { bits },
            Foreign::PointerType { addr_space } => Type::Pointer { address_space: addr_space },
            Foreign::FPType(kind) => Type::Float(float(kind)),
            Foreign::FuncType { is_var_arg, .. } => {
                Type::Function { result: parts[0], parameters: parts[1..].into(), variadic: is_var_arg }
            }
            Foreign::VectorType { num_elements, scalable, .. } => {
                Type::Vector { length: num_elements as u32, element: parts[0], scalable }
            }
            Foreign::ArrayType { num_elements, .. } => {
                Type::Array { length: num_elements as u64, element: parts[0] }
            }
            Foreign::StructType { is_packed, .. } => {
                Type::Struct { name: None, fields: parts.into(), packed: is_packed }
            }
            Foreign::NamedStructType { ref name } => match parts.first().map(|&id| self.table.get(id)) {
                Some(Type::Struct { fields, packed, .. }) => {
                    Type::Struct { name: Some(name.as_str().into()), fields: fields.clone(), packed: *packed }
                }
                _ => Type::Other("opaque".into()),
            },
            Foreign::X86_MMXType => Type::Other("x86_mmx".into()),
            Foreign::X86_AMXType => Type::Other("x86_amx".into()),
            Foreign::MetadataType => Type::Other("metadata".into()),
            Foreign::LabelType => Type::Other("label".into()),
            Foreign::TokenType => Type::Other("token".into()),
            Foreign::TargetExtType => Type::Other("target(...)".into()),
        }
    }
}

fn address(ty: &TypeRef) -> *const Foreign {
    ty.as_ref()
}

fn float(kind: FPType) -> Float {
    match kind {
        FPType::Half => Float::Half,
        FPType::BFloat => Float::BFloat,
        FPType::Single => Float::Float,
        FPType::Double => Float::Double,
        FPType::FP128 => Float::Fp128,
        FPType::X86_FP80 => Float::X86Fp80,
        FPType::PPC_FP128 => Float::PpcFp128,
    }
}
