//! A decoded function together with its module, and the small questions that every part asks of it.

use inlinewhy_ir::code::{
    CallSite, Cast, Code, ConstantId, ConstantKind, Expression, Flags, Instruction, InstructionId, Operation,
    Predicate, Value,
};
use inlinewhy_ir::{Linkage, Module, Symbol, SymbolId, SymbolKind, Type, TypeId, UnnamedAddr};

use crate::attributes::{Attributes, Has};
use crate::constant::{Address, Integer, Known, fold};
use crate::types::Place;

/// How many parts of one literal are looked at; the rest are opaque.
const MAX_LITERAL_PARTS: u32 = 256;
const MAX_POINTER_CASTS: usize = 8;

#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub module: &'a Module,
    /// The number of the module's analyzer.
    pub module_id: u32,
    pub attributes: &'a Attributes<'a>,
    pub llvm: u32,
    pub code: &'a Code,
}

/// What one index of a `getelementptr` steps over.
#[derive(Clone, Copy)]
pub(crate) struct Stride {
    /// The type that it selects.
    pub ty: TypeId,
    /// The bytes of one element; `None` for a field of a struct.
    pub element_size: Option<i64>,
    /// The bytes that it adds, if it is a constant.
    pub offset: Option<i64>,
}

impl<'a> View<'a> {
    pub(crate) fn ty(&self, id: TypeId) -> &'a Type {
        self.module.types.get(id)
    }

    pub(crate) fn type_of(&self, value: Value) -> TypeId {
        self.code.type_of(self.module, value)
    }

    /// The address space of a pointer, or of a vector of them.
    pub(crate) fn address_space(&self, ty: TypeId) -> Option<u32> {
        if let Type::Pointer { address_space } = *self.ty(self.module.types.scalar(ty)) {
            Some(address_space)
        } else {
            None
        }
    }

    /// The width of a scalar, or of one lane.
    pub(crate) fn scalar_bits(&self, ty: TypeId) -> u32 {
        self.module
            .layout()
            .bits(self.module.types.scalar(ty))
            .and_then(|bits| bits.try_into().ok())
            .unwrap_or(0)
    }

    pub(crate) fn definition(&self, value: Value) -> Option<&'a Instruction> {
        Some(self.code.instruction(value.instruction()?))
    }

    pub(crate) fn operands(&self, instruction: &Instruction) -> &'a [Value] {
        self.code.operands(instruction)
    }

    pub(crate) fn place(&self, id: InstructionId) -> Place {
        let instruction: &Instruction = self.code.instruction(id);
        Place { block: instruction.block, instruction: id, location: instruction.place }
    }

    pub(crate) fn constant_kind(&self, value: Value) -> Option<&'a ConstantKind> {
        Some(&self.module.constants().get(value.constant()?).kind)
    }

    pub(crate) fn symbol(&self, value: Value) -> Option<SymbolId> {
        if let ConstantKind::Symbol(symbol) = *self.constant_kind(value)? { Some(symbol) } else { None }
    }

    /// The function that a call names, if the types agree.
    pub(crate) fn callee(&self, call: &CallSite) -> Option<SymbolId> {
        self.symbol(call.callee)
            .filter(|&id| self.module.symbol(id).function().is_some_and(|it| it.ty == call.ty))
    }

    /// What follows `llvm.` in the name of the intrinsic that a call names.
    pub(crate) fn intrinsic(&self, call: &CallSite) -> Option<&'a str> {
        self.module.symbol(self.callee(call)?).name.strip_prefix("llvm.")
    }

    /// The attributes of a call and of its callee together.
    pub(crate) fn call_has(&self, call: &CallSite) -> Has {
        let of_callee: Has =
            self.symbol(call.callee).map(|id| self.attributes.of_function(id)).unwrap_or_default();
        self.attributes.of_list(call.attributes) | of_callee
    }

    /// The attributes of one argument, on the call and on its callee together.
    pub(crate) fn parameter_has(&self, call: &CallSite, position: usize) -> Has {
        let of_callee = |id: SymbolId| self.attributes.of_parameter(self.attributes.list_of(id), position);
        self.attributes.of_parameter(call.attributes, position)
            | self.callee(call).map(of_callee).unwrap_or_default()
    }

    pub(crate) fn is_null(&self, value: Value) -> bool {
        self.constant_kind(value) == Some(&ConstantKind::Zero)
            && matches!(self.ty(self.type_of(value)), Type::Pointer { .. })
    }

    /// Whether a comparison asks if a pointer is null.
    pub(crate) fn is_null_test(&self, compare: &Instruction) -> bool {
        matches!(compare.operation, Operation::Compare(Predicate::Eq | Predicate::Ne))
            && self.is_null(self.operands(compare)[1])
    }

    pub(crate) fn is_negative_zero(&self, value: Value) -> bool {
        matches!(self.constant_kind(value), Some(&ConstantKind::Float(bits)) if bits.is_power_of_two()
            && bits.trailing_zeros() + 1 == self.scalar_bits(self.type_of(value)))
    }

    /// A pointer as it was before any change of its type or address space.
    pub(crate) fn without_pointer_casts(&self, pointer: Value) -> Value {
        let source = |&value: &Value| match self.operator(value)? {
            (Operation::Cast(Cast::BitCast | Cast::AddrSpaceCast), _, operands) => Some(operands[0]),
            _ => None,
        };
        std::iter::successors(Some(pointer), source).take(MAX_POINTER_CASTS).last().unwrap_or(pointer)
    }

    /// The operation, flags and operands of an instruction or of a constant expression.
    pub(crate) fn operator(
        &self,
        value: Value,
    ) -> Option<(Operation, Flags, smallvec::SmallVec<[Value; 4]>)> {
        match (self.definition(value), self.constant_kind(value)) {
            (Some(it), _) => Some((it.operation, it.flags, self.operands(it).into())),
            (_, Some(ConstantKind::Expression(it))) => {
                Some((it.operation, it.flags, it.operands.iter().copied().map(Value::Constant).collect()))
            }
            _ => None,
        }
    }

    /// A literal integer that is no vector.
    pub(crate) fn integer(&self, value: Value) -> Option<Integer> {
        let constant: &inlinewhy_ir::code::Constant = self.module.constants().get(value.constant()?);
        match (&constant.kind, self.ty(constant.ty)) {
            (&ConstantKind::Integer(value), &Type::Integer { bits }) => Some(Integer::new(bits, value)),
            _ => None,
        }
    }

    /// A literal integer, or the one that every lane of a literal vector has.
    pub(crate) fn lane_integer(&self, value: Value) -> Option<Integer> {
        self.integer(value).or_else(|| self.literal(value)?.lane().integer())
    }

    pub(crate) fn literal(&self, value: Value) -> Option<Known> {
        Some(self.known(value.constant()?, &mut { MAX_LITERAL_PARTS }))
    }

    fn known(&self, id: ConstantId, budget: &mut u32) -> Known {
        self.understood(id, budget).unwrap_or_else(|| Known::opaque((self.module_id, id)))
    }

    fn understood(&self, id: ConstantId, budget: &mut u32) -> Option<Known> {
        *budget = budget.checked_sub(1)?;
        let constant: &inlinewhy_ir::code::Constant = self.module.constants().get(id);
        Some(match (&constant.kind, self.ty(constant.ty)) {
            (&ConstantKind::Integer(value), &Type::Integer { bits }) => Integer::new(bits, value).into(),
            (&ConstantKind::Float(bits), &Type::Float(kind)) => Known::Float(kind, bits),
            (ConstantKind::Zero, Type::Pointer { .. }) => Known::Pointer(0),
            (ConstantKind::Undef, _) => Known::Undef,
            (ConstantKind::Poison, _) => Known::Poison,
            (&ConstantKind::Symbol(symbol), _) => Known::Address(self.address(symbol)),
            (ConstantKind::Expression(expression), _) => self.expression(expression, constant.ty, budget)?,
            (
                _,
                Type::Vector { length: ..=64, .. } | Type::Array { length: ..=64, .. } | Type::Struct { .. },
            ) => {
                let parts = (0..).map_while(|index| self.module.constants().element(id, index));
                Known::Parts(parts.map(|part| self.known(part, budget)).collect())
            }
            _ => return None,
        })
    }

    fn address(&self, id: SymbolId) -> Address {
        let symbol: &Symbol = self.module.symbol(id);
        let is_alias: bool = matches!(symbol.kind, SymbolKind::Alias(_));
        let is_interposable: bool = matches!(
            symbol.linkage,
            Linkage::Weak | Linkage::LinkOnce | Linkage::Common | Linkage::ExternWeak
        );
        let global: Option<inlinewhy_ir::code::Global> = self.module.global(id).ok().filter(|_| !is_alias);
        Address {
            module: self.module_id,
            symbol: id,
            offset: 0,
            is_never_null: symbol.linkage != Linkage::ExternWeak
                && global.is_some_and(|it| it.address_space == 0),
            is_unique: !is_interposable
                && global.is_some_and(|it| {
                    it.unnamed_addr != UnnamedAddr::Global
                        && (symbol.function().is_some() || self.module.types.size(it.value_type) > Some(0))
                }),
        }
    }

    fn expression(&self, expression: &Expression, ty: TypeId, budget: &mut u32) -> Option<Known> {
        let first: Known = self.known(*expression.operands.first()?, budget);
        match expression.operation {
            Operation::Cast(cast @ (Cast::IntToPtr | Cast::PtrToInt | Cast::BitCast)) => {
                fold::cast(self.llvm, self.module, cast, &first, ty)
            }
            Operation::GetElementPtr { source } => {
                let indices =
                    expression.operands[1..].iter().map(|&index| self.integer(Value::Constant(index)));
                Some(fold::offset(
                    &first,
                    self.offset(source, indices)?,
                    expression.flags.contains(Flags::INBOUNDS),
                ))
            }
            _ => None,
        }
    }

    /// The steps of a `getelementptr`, given the indices that are known. It ends early on invalid IR.
    pub(crate) fn strides(
        &self,
        source: TypeId,
        indices: impl Iterator<Item = Option<Integer>>,
    ) -> impl Iterator<Item = Stride> {
        indices.scan(None, move |outer: &mut Option<TypeId>, index: Option<Integer>| {
            let ty: TypeId = match outer.map(|outer| (outer, self.ty(outer))) {
                None => source,
                Some((_, &Type::Array { element, .. } | &Type::Vector { element, .. })) => element,
                Some((structure, _)) => {
                    let field: usize = index?.value.try_into().ok()?;
                    let offset: i64 = *self.module.layout().field_offsets(structure).get(field)? as i64;
                    *outer = self.module.types.element(structure, field as u64);
                    return Some(Stride { ty: (*outer)?, element_size: None, offset: Some(offset) });
                }
            };
            *outer = Some(ty);
            let size: i64 = self.module.types.size(ty)? as i64;
            let offset: Option<i64> = index.map(|index| (index.signed() as i64).wrapping_mul(size));
            Some(Stride { ty, element_size: Some(size), offset })
        })
    }

    /// The bytes that a `getelementptr` adds, if every index is known.
    pub(crate) fn offset(
        &self,
        source: TypeId,
        indices: impl Iterator<Item = Option<Integer>> + Clone,
    ) -> Option<i64> {
        if indices.clone().any(|index| index.is_none()) {
            return None;
        }
        self.strides(source, indices).try_fold(0i64, |sum, stride| Some(sum.wrapping_add(stride.offset?)))
    }

    /// Whether an `alloca` is in the entry block and has a literal size.
    pub(crate) fn is_static_alloca(&self, alloca: &Instruction) -> bool {
        alloca.block.index() == 0
            && !alloca.flags.contains(Flags::INALLOCA)
            && self.integer(self.operands(alloca)[0]).is_some()
    }
}
