//! Decodes the records of `call`, `invoke` and `callbr`.

use super::function::{FunctionDecoder, Operand};
use super::operators;
use crate::bitcode::body::Operands;
use crate::bitcode::codes::{call, instruction as code};
use crate::bitcode::metadata::BitcodeMetadata;
use crate::builder::is_debug_intrinsic;
use crate::code::{Assembly, Flags, Tail};
use crate::metadata::NodeId;
use crate::{Callee, Module, SymbolId, Type};

impl FunctionDecoder<'_> {
    pub(super) fn call(&mut self, code: u32, operands: &mut Operands<'_>) -> Option<()> {
        const CONVENTION: u64 = 0x3ff;
        let &[_attributes, packed] = operands.0.split_off(..2)? else { return None };
        let convention: u64 = (if code == code::INVOKE { packed } else { packed >> 1 }) & CONVENTION;
        let (tail, flags): (Tail, Flags) = self.qualifiers(code, packed, operands)?;
        let module: &Module = self.builder.module;
        let Type::Function { parameters, variadic, .. } = module.types.get(self.ty(operands)?) else {
            return None;
        };
        let id: u32 = self.absolute(*operands.0.first()?);
        if code == code::CALL
            && module.symbols.get(id as usize).is_some_and(|it| is_debug_intrinsic(it.name.as_bytes()))
        {
            self.left_out();
            return Some(());
        }
        let callee: Option<Operand> = match self.builder.next_call()?.callee {
            Callee::Assembly(_) => operands.next().map(|_| None)?,
            _ => Some(self.typed(operands)?),
        };
        for &ty in parameters {
            match module.types.get(ty) {
                // Metadata and blocks are numbered apart from values.
                Type::Other(name) if &**name == "metadata" => {
                    self.push_metadata(Some(self.absolute(operands.next()?)))
                }
                Type::Other(name) if &**name == "label" => {
                    operands.next().map(|_| self.push_metadata(None))?
                }
                _ => _ = self.push_value(operands, ty)?,
            }
        }
        while *variadic && !operands.0.is_empty() {
            self.push_typed(operands)?;
        }
        for bundle in std::mem::take(&mut self.bundles) {
            self.bundle(&mut Operands(&bundle))?;
        }
        match callee {
            Some(callee) => _ = self.push(callee),
            None => self.push_assembly(id)?,
        }
        let added = self.builder.call(convention as u32, tail, flags);
        self.added(added)
    }

    /// Reads what each kind of call has before its function type.
    fn qualifiers(&mut self, code: u32, packed: u64, operands: &mut Operands<'_>) -> Option<(Tail, Flags)> {
        if code == code::CALL {
            let has = |flag: u32| packed & u64::from(flag) != 0;
            let words: [(u32, Tail); 3] =
                [(call::MUST_TAIL, Tail::MustTail), (call::NO_TAIL, Tail::NoTail), (call::TAIL, Tail::Tail)];
            let tail: Tail =
                words.into_iter().find(|&(flag, _)| has(flag)).map_or(Tail::None, |(_, tail)| tail);
            let flags: u64 = if has(call::FAST_MATH_FOLLOWS) { operands.next()? } else { 0 };
            return Some((tail, operators::fast_math(flags)));
        }
        self.targets(operands.0.split_off(..1)?);
        let others: usize = if code == code::INVOKE { 1 } else { operands.next()? as usize };
        self.targets(operands.0.split_off(..others)?);
        Some((Tail::None, Flags::empty()))
    }

    fn bundle(&mut self, operands: &mut Operands<'_>) -> Option<()> {
        self.builder.bundle(self.scope().tables.bundle_tags.get(operands.next()? as usize)?.clone());
        while let Some(&first) = operands.0.first() {
            if first == u64::from(call::METADATA_FOLLOWS) {
                let distance: u64 = operands.0.split_off(..2)?[1];
                self.push_metadata(Some(self.absolute(distance)));
            } else {
                self.push_typed(operands)?;
            }
        }
        Some(())
    }

    fn push_metadata(&mut self, id: Option<u32>) {
        let (file, function): (&BitcodeMetadata, SymbolId) =
            (self.module_scope.file, self.builder.function());
        self.builder.metadata(id.and_then(|id| file.listed_string(Some(function), NodeId(id))));
    }

    fn push_assembly(&mut self, id: u32) -> Option<()> {
        let assembly: Assembly = self.assembly.get(&id).cloned().or_else(|| self.scope().assembly(id))?;
        self.assembly.insert(id, assembly.clone());
        self.builder.assembly(assembly);
        Some(())
    }
}
