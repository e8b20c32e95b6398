//! Finds the symbols in `llvm-ir`'s constants.

use ::llvm_ir::{Constant, ConstantRef};
use rustc_hash::FxHashSet;

use super::Converter;
use crate::SymbolId;

impl Converter<'_> {
    /// The symbol that a constant is, seen through pointer casts.
    pub(super) fn symbol_of(&self, mut constant: &Constant) -> Option<SymbolId> {
        loop {
            constant = match constant {
                Constant::GlobalReference { name, .. } => return self.ids.get(name).copied(),
                Constant::BitCast(cast) => &cast.operand,
                Constant::AddrSpaceCast(cast) => &cast.operand,
                _ => return None,
            };
        }
    }

    /// Adds the symbols that a constant names at any depth.
    pub(super) fn references(&mut self, root: &Constant, found: &mut Vec<SymbolId>) {
        // Constants share their parts, so a plain walk can take exponential time.
        let mut seen: FxHashSet<*const Constant> = FxHashSet::default();
        let mut stack: Vec<&Constant> = Vec::new();
        let mut next: Option<&Constant> = Some(root);
        while let Some(constant) = next {
            match constant {
                Constant::GlobalReference { name, .. } => found.extend(self.ids.get(name)),
                Constant::BlockAddress => self.takes_block_address = true,
                _ => stack.extend(
                    (parts(constant).into_iter().map(AsRef::<Constant>::as_ref))
                        .filter(|&part| !matches!(part, Constant::Int { .. }) && seen.insert(part)),
                ),
            }
            next = stack.pop();
        }
    }
}

fn parts(constant: &Constant) -> Vec<&ConstantRef> {
    match constant {
        Constant::Struct { values, .. }
        | Constant::Array { elements: values, .. }
        | Constant::Vector(values) => values.iter().collect(),
        Constant::PtrAuth { ptr, addr_disc, .. } => vec![ptr, addr_disc],
        Constant::Add(it) => vec![&it.operand0, &it.operand1],
        Constant::Sub(it) => vec![&it.operand0, &it.operand1],
        Constant::Mul(it) => vec![&it.operand0, &it.operand1],
        Constant::Xor(it) => vec![&it.operand0, &it.operand1],
        Constant::ShuffleVector(it) => vec![&it.operand0, &it.operand1],
        Constant::ExtractElement(it) => vec![&it.vector, &it.index],
        Constant::InsertElement(it) => vec![&it.vector, &it.element, &it.index],
        Constant::GetElementPtr(it) => [&it.address].into_iter().chain(&it.indices).collect(),
        Constant::Trunc(it) => vec![&it.operand],
        Constant::PtrToInt(it) => vec![&it.operand],
        Constant::IntToPtr(it) => vec![&it.operand],
        Constant::BitCast(it) => vec![&it.operand],
        Constant::AddrSpaceCast(it) => vec![&it.operand],
        _ => Vec::new(),
    }
}
