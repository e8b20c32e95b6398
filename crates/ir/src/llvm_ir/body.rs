//! Summarises a function's body from `llvm-ir`'s instructions.

use ::llvm_ir as foreign;
use foreign::function::{FunctionAttribute, ParameterAttribute};
use foreign::{Constant, DebugLoc, Instruction, Name, Operand as Value, TypeRef};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Converter;
use crate::builder::{BodyBuilder, integer_operand, is_debug_intrinsic};
use crate::{
    Argument, AssemblyId, AttributeListId, BlockId, Body, CallKind, Callee, LostFact, Operand, Pad,
    Terminator, Type, TypeId,
};

/// What `call`, `invoke` and `callbr` have in common.
struct Site<'m> {
    /// `None` for inline assembly.
    callee: Option<&'m Value>,
    ty: &'m TypeRef,
    arguments: &'m [(Value, Vec<ParameterAttribute>)],
    result_attributes: &'m [ParameterAttribute],
    attributes: &'m [FunctionAttribute],
    location: Option<&'m DebugLoc>,
}

macro_rules! site {
    ($call:expr, $ty:expr) => {
        Site {
            callee: $call.function.as_ref().right(),
            ty: $ty,
            arguments: &$call.arguments,
            result_attributes: &$call.return_attributes,
            attributes: &$call.function_attributes,
            location: $call.debugloc.as_ref(),
        }
    };
}

struct Walk<'c, 'm> {
    converter: &'c mut Converter<'m>,
    builder: BodyBuilder,
    parameters: FxHashMap<&'m Name, u32>,
    blocks: FxHashMap<&'m Name, BlockId>,
    allocas: FxHashSet<&'m Name>,
}

impl<'m> Converter<'m> {
    pub(super) fn body(&mut self, function: &'m foreign::Function) -> Box<Body> {
        let mut walk: Walk<'_, 'm> = Walk {
            converter: self,
            builder: BodyBuilder::default(),
            parameters: function.parameters.iter().map(|parameter| &parameter.name).zip(0..).collect(),
            blocks: function.basic_blocks.iter().map(|block| &block.name).zip((0..).map(BlockId)).collect(),
            allocas: FxHashSet::default(),
        };
        for block in &function.basic_blocks {
            walk.builder.body.instructions += block.instrs.len() as u32 + 1;
            block.instrs.iter().for_each(|instruction| walk.instruction(instruction));
            let terminator: Terminator = walk.terminator(&block.term);
            walk.builder.terminate(terminator);
        }
        walk.builder.finish()
    }
}

impl<'m> Walk<'_, 'm> {
    fn instruction(&mut self, instruction: &'m Instruction) {
        use Instruction as I;
        macro_rules! by_shape {
            (binary: $($binary:ident)*; casts: $($cast:ident)*; $($rest:tt)*) => {
                match instruction {
                    $(I::$binary(it) => self.operation([&it.operand0, &it.operand1]),)*
                    $(I::$cast(it) => self.uses([&it.operand]),)*
                    $($rest)*
                }
            };
        }
        by_shape! {
            binary: Add Sub Mul UDiv SDiv URem SRem And Or Xor Shl LShr AShr FAdd FSub FMul FDiv FRem ICmp FCmp
                ShuffleVector;
            casts: Trunc ZExt SExt FPTrunc FPExt FPToUI FPToSI UIToFP SIToFP PtrToInt IntToPtr BitCast
                AddrSpaceCast Freeze;
            I::FNeg(it) => self.operation([&it.operand]),
            I::VAArg(it) => self.operation([&it.arg_list]),
            I::ExtractElement(it) => self.operation([&it.vector, &it.index]),
            I::InsertElement(it) => self.operation([&it.vector, &it.element, &it.index]),
            I::Select(it) => self.operation([&it.condition, &it.true_value, &it.false_value]),
            I::CmpXchg(it) => self.operation([&it.address, &it.expected, &it.replacement]),
            I::AtomicRMW(it) => self.operation([&it.address, &it.value]),
            I::Fence(_) => self.operation([]),
            I::ExtractValue(it) => self.uses([&it.aggregate]),
            I::InsertValue(it) => self.uses([&it.aggregate, &it.element]),
            I::GetElementPtr(it) => self.uses([&it.address].into_iter().chain(&it.indices)),
            I::Load(it) => self.access(&it.address, None),
            I::Store(it) => self.access(&it.address, Some(&it.value)),
            I::Alloca(it) => self.alloca(it),
            I::LandingPad(_) => self.pad(Pad::Landing, &[]),
            I::CatchPad(it) => self.pad(Pad::Catch, &it.args),
            I::CleanupPad(it) => self.pad(Pad::Cleanup, &it.args),
            I::Phi(it) => {
                self.builder.body.phis += 1;
                self.uses(it.incoming_values.iter().map(|(value, _)| value));
            }
            I::Call(it) if is_debug_call(it) => self.builder.body.instructions -= 1,
            I::Call(it) => {
                self.builder.body.tail_calls += u32::from(it.is_tail_call);
                self.call(CallKind::Call, &site!(it, &it.function_ty));
            }
        }
    }

    fn terminator(&mut self, terminator: &'m foreign::Terminator) -> Terminator {
        use foreign::Terminator as T;
        let (terminator, successors): (Terminator, Vec<&Name>) = match terminator {
            T::Ret(it) => {
                self.uses(&it.return_operand);
                (Terminator::Return, Vec::new())
            }
            T::Br(it) => (Terminator::Jump, vec![&it.dest]),
            T::CondBr(it) => {
                let condition: Operand = self.operand(&it.condition);
                let terminator: Terminator =
                    self.builder.branch(condition, self.blocks[&it.true_dest], self.blocks[&it.false_dest]);
                (terminator, vec![&it.true_dest, &it.false_dest])
            }
            T::Switch(it) => {
                let cases = it.dests.iter().map(|(_, block)| block);
                (self.switch(it), [&it.default_dest].into_iter().chain(cases).collect())
            }
            T::IndirectBr(it) => {
                self.uses([&it.operand]);
                (Terminator::IndirectBranch, it.possible_dests.iter().collect())
            }
            T::Invoke(it) => {
                self.call(CallKind::Invoke, &site!(it, &it.function_ty));
                (Terminator::Invoke, vec![&it.return_label, &it.exception_label])
            }
            T::CallBr(it) => {
                if let Some(assembly) = it.function.as_ref().left() {
                    self.call(CallKind::CallBranch, &site!(it, &assembly.ty));
                }
                self.converter.lose(LostFact::CallBranchTargets);
                (Terminator::CallBranch, vec![&it.return_label])
            }
            T::Resume(_) => (Terminator::Unwind, Vec::new()),
            T::CleanupRet(it) => (Terminator::Unwind, it.unwind_dest.iter().collect()),
            T::CatchRet(it) => (Terminator::Unwind, vec![&it.successor]),
            T::CatchSwitch(it) => {
                self.builder.pad = Some(Pad::CatchSwitch);
                (Terminator::Unwind, it.catch_handlers.iter().chain(&it.default_unwind_dest).collect())
            }
            T::Unreachable(_) => (Terminator::Unreachable, Vec::new()),
        };
        self.builder.body.successors.extend(successors.into_iter().map(|name| self.blocks[name]));
        terminator
    }

    fn switch(&mut self, switch: &'m foreign::terminator::Switch) -> Terminator {
        self.uses([&switch.operand]);
        let Some(literal @ Constant::Int { bits: ..=64, .. }) = switch.operand.as_constant() else {
            return Terminator::Switch;
        };
        let case = switch.dests.iter().find(|(case, _)| **case == *literal);
        Terminator::Decided(self.blocks[case.map_or(&switch.default_dest, |(_, block)| block)])
    }

    fn call(&mut self, kind: CallKind, site: &Site<'m>) {
        let callee: Callee = self.callee(site.callee);
        let ty: TypeId = self.converter.types.id(site.ty);
        for (index, (value, _)) in site.arguments.iter().enumerate() {
            // `llvm-ir` gives a global's address the address space 0, so the signature knows better.
            let declared: Option<TypeId> = match self.converter.types.table.get(ty) {
                Type::Function { parameters, .. } => parameters.get(index).copied(),
                _ => None,
            };
            let ty: TypeId =
                declared.unwrap_or_else(|| self.converter.types.id(&self.converter.module.type_of(value)));
            let value: Operand = self.operand(value);
            self.builder.body.arguments.push(Argument { ty, value });
        }
        let on_arguments = site.arguments.iter().map(|(_, attributes)| &**attributes);
        let attributes: AttributeListId =
            self.converter.attribute_list(site.attributes, site.result_attributes, on_arguments);
        self.builder.call(kind, callee, ty, attributes, self.converter.locations.add(site.location));
    }

    fn callee(&mut self, callee: Option<&'m Value>) -> Callee {
        let Some(value) = callee else {
            self.builder.body.assembly.push("".into());
            return Callee::Assembly(AssemblyId(self.builder.body.assembly.len() as u32 - 1));
        };
        let Some(symbol) = value.as_constant().and_then(|constant| self.converter.symbol_of(constant)) else {
            self.uses([value]);
            return Callee::Indirect;
        };
        self.converter.lose(LostFact::Bundles(symbol));
        Callee::Symbol(symbol)
    }

    fn alloca(&mut self, alloca: &'m foreign::instruction::Alloca) {
        let (ty, count): (TypeId, Operand) =
            (self.converter.types.id(&alloca.allocated_type), self.operand(&alloca.num_elements));
        self.builder.alloca(ty, count, false);
        if self.allocas.is_empty() {
            self.converter.lose(LostFact::InAlloca);
        }
        self.allocas.insert(&alloca.dest);
    }

    fn access(&mut self, address: &'m Value, stored: Option<&'m Value>) {
        self.builder
            .access(matches!(address, Value::LocalOperand { name, .. } if self.allocas.contains(name)));
        self.uses([address].into_iter().chain(stored));
    }

    fn pad(&mut self, pad: Pad, arguments: &'m [Value]) {
        self.builder.pad = Some(pad);
        self.uses(arguments);
    }

    fn operation<const N: usize>(&mut self, values: [&'m Value; N]) {
        self.builder.operation();
        self.uses(values);
    }

    fn uses(&mut self, values: impl IntoIterator<Item = &'m Value>) {
        for constant in values.into_iter().filter_map(Value::as_constant) {
            self.converter.references(constant, &mut self.builder.body.references);
        }
    }

    fn operand(&mut self, value: &'m Value) -> Operand {
        self.uses([value]);
        match value {
            Value::LocalOperand { name, .. } => {
                self.parameters.get(name).map_or(Operand::Computed, |&position| Operand::Parameter(position))
            }
            Value::ConstantOperand(constant) => match **constant {
                // Of a wider literal, only the low bits are kept.
                Constant::Int { bits: bits @ ..=64, value } => integer_operand(value.into(), bits),
                _ => self.converter.symbol_of(constant).map_or(Operand::Constant, Operand::Symbol),
            },
            Value::MetadataOperand => Operand::Computed,
        }
    }
}

fn is_debug_call(call: &foreign::instruction::Call) -> bool {
    let callee: Option<&Constant> = call.function.as_ref().right().and_then(Value::as_constant);
    matches!(callee, Some(Constant::GlobalReference { name, .. }) if is_debug_intrinsic(super::text(name).as_bytes()))
}
