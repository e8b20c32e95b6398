//! The address computations that fold into a load or a store.

use inlinewhy_ir::code::{Instruction, InstructionId, Operation, Value};
use inlinewhy_ir::{Symbol, TypeId};

use super::{Family, Machine};
use crate::constant::Integer;
use crate::prepare::Users;
use crate::view::View;

/// `base + index * scale + offset`.
struct Mode<'a> {
    /// The base, if it is a symbol and no register.
    symbol: Option<&'a Symbol>,
    scale: i64,
    offset: i64,
    /// The bits that are read or written.
    access_bits: u64,
    address_space: u32,
}

/// Whether a `getelementptr` is free, given which of its indices are known.
pub(crate) fn is_free(
    view: View<'_>,
    machine: Machine,
    users: &Users,
    id: InstructionId,
    index: impl Fn(Value) -> Option<Integer>,
) -> bool {
    let it: &Instruction = view.code.instruction(id);
    let (Operation::GetElementPtr { source }, [base, indices @ ..]) = (it.operation, view.operands(it))
    else {
        return false;
    };
    let (mut scale, mut offset, mut accessed): (i64, i64, TypeId) = (0, 0, source);
    for stride in view.strides(source, indices.iter().map(|&value| index(value))) {
        accessed = stride.ty;
        match stride.offset {
            Some(bytes) => offset = offset.wrapping_add(bytes),
            None if scale != 0 => return false,
            None => scale = stride.element_size.unwrap_or(0),
        }
    }
    if machine.llvm >= 17 {
        accessed = users.sole(view, id).and_then(|user| access_type(view, user)).unwrap_or(accessed);
    }
    let mode: Mode<'_> = Mode {
        symbol: view.symbol(view.without_pointer_casts(*base)).map(|symbol| view.module.symbol(symbol)),
        scale,
        offset,
        access_bits: view.module.layout().bits(accessed).unwrap_or(0),
        address_space: view.address_space(it.ty).unwrap_or(0),
    };
    match machine.family {
        Family::X86 => mode.fits_x86(machine),
        _ if mode.symbol.is_some() => false,
        _ if scale == 0 => true,
        Family::AArch64 => {
            let is_scaled: bool = mode.access_bits.is_power_of_two() && mode.access_bits / 8 == scale as u64;
            offset == 0 && (scale == 1 || is_scaled)
        }
        Family::Amdgpu => mode.fits_amdgpu(machine),
        Family::Nvptx => false,
        Family::Other => offset == 0 && scale == 1,
    }
}

fn access_type(view: View<'_>, user: &Instruction) -> Option<TypeId> {
    match user.operation {
        Operation::Load(_) | Operation::Atomic(..) => Some(user.ty),
        Operation::Store(_) => Some(view.type_of(view.operands(user)[0])),
        Operation::CompareExchange { .. } => Some(view.type_of(view.operands(user)[1])),
        _ => None,
    }
}

impl Mode<'_> {
    fn fits_x86(&self, machine: Machine) -> bool {
        /// How far past a symbol the small code model reaches.
        const SYMBOL_REACH: i64 = 16 << 20;
        let Some(symbol) = self.symbol else {
            return i32::try_from(self.offset).is_ok() && matches!(self.scale, 0 | 1 | 2 | 4 | 8);
        };
        let needs_register: bool = machine.is_position_independent && (self.offset != 0 || self.scale > 1);
        (symbol.dso_local || symbol.linkage.is_local())
            && !needs_register
            && (i32::MIN.into()..SYMBOL_REACH).contains(&self.offset)
            && matches!(self.scale, 0..=5 | 8 | 9)
    }

    fn fits_amdgpu(&self, machine: Machine) -> bool {
        let reach: i64 = match self.address_space {
            2 | 3 => 1 << 16,
            4 | 6 if self.offset % 4 != 0 => 1 << 12,
            4 | 6 if self.access_bits >= 32 => 1 << 20,
            5 if !machine.has_flat_scratch => 1 << 12,
            _ => 0,
        };
        self.scale == 1 && (0..reach).contains(&self.offset)
    }
}
