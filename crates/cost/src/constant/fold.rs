//! Operations on constants. `None` means that this LLVM has no constant for the result.

use std::cmp::Ordering;

use inlinewhy_ir::code::{Binary, Cast, Predicate};
use inlinewhy_ir::{Float, Module, Type, TypeId};

use super::{Address, Integer, Known};

/// Applies an operation to each lane, if the operands are vectors.
pub(super) fn lanewise(operands: &[&Known], fold: impl Fn(&[&Known]) -> Option<Known>) -> Option<Known> {
    let length = |operand: &&Known| if let Known::Parts(lanes) = operand { Some(lanes.len()) } else { None };
    let Some(length) = operands.iter().find_map(length) else { return fold(operands) };
    let lane = |index: usize| {
        let lanes = operands.iter().map(|&operand| match operand {
            Known::Parts(lanes) => lanes.get(index),
            scalar => Some(scalar),
        });
        fold(&lanes.collect::<Option<Vec<&Known>>>()?)
    };
    (0..length).map(lane).collect::<Option<_>>().map(Known::Parts)
}

pub(crate) fn binary(llvm: u32, operation: Binary, left: &Known, right: &Known) -> Option<Known> {
    lanewise(&[left, right], |lanes| scalar_binary(llvm, operation, lanes[0], lanes[1]))
}

fn scalar_binary(llvm: u32, operation: Binary, left: &Known, right: &Known) -> Option<Known> {
    use Binary::*;
    Some(match (left, right) {
        (Known::Integer(left), Known::Integer(right)) => {
            integers(operation, *left, *right).map_or(Known::Poison, Known::Integer)
        }
        (Known::Poison, _) | (_, Known::Poison) => Known::Poison,
        (Known::Undef, Known::Integer(other)) | (Known::Integer(other), Known::Undef) => match operation {
            Add | Sub | Xor => Known::Undef,
            Or => other.with(u128::MAX).into(),
            UDiv | SDiv | URem | SRem | Shl | LShr | AShr if *right == Known::Undef => Known::Poison,
            _ => other.with(0).into(),
        },
        (Known::Undef, _) | (_, Known::Undef) => Known::Undef,
        (Known::Float(kind, _), Known::Float(..)) => match (left.number(), right.number()) {
            (Some(left), Some(right)) => Known::of_number(*kind, numbers(operation, left, right)?),
            _ => Known::opaque((operation, left, right)),
        },
        (Known::AddressAsInteger(left), Known::AddressAsInteger(right))
            if operation == Sub && is_same_symbol(left, right) =>
        {
            Integer::new(64, left.offset.wrapping_sub(right.offset) as u128).into()
        }
        _ => {
            let last_with_expression: u32 = match operation {
                Add | Sub | Xor | FAdd | FSub | FMul | FDiv | FRem => u32::MAX,
                Mul => 20,
                Shl => 18,
                LShr | AShr => 17,
                And | Or => 16,
                _ => 0,
            };
            (llvm <= last_with_expression).then(|| Known::opaque((operation, left, right)))?
        }
    })
}

fn is_same_symbol(left: &Address, right: &Address) -> bool {
    (left.module, left.symbol) == (right.module, right.symbol)
}

/// `None` for poison.
fn integers(operation: Binary, left: Integer, right: Integer) -> Option<Integer> {
    let shift = || (right.value < left.bits.into()).then_some(right.value as u32);
    let overflows: bool = right.is_all_ones() && left.value == 1 << (left.bits - 1);
    Some(left.with(match operation {
        Binary::Add => left.value.wrapping_add(right.value),
        Binary::Sub => left.value.wrapping_sub(right.value),
        Binary::Mul => left.value.wrapping_mul(right.value),
        Binary::UDiv => left.value.checked_div(right.value)?,
        Binary::URem => left.value.checked_rem(right.value)?,
        Binary::SDiv if !overflows => left.signed().checked_div(right.signed())? as u128,
        Binary::SRem if !overflows => left.signed().checked_rem(right.signed())? as u128,
        Binary::Shl => left.value << shift()?,
        Binary::LShr => left.value >> shift()?,
        Binary::AShr => (left.signed() >> shift()?) as u128,
        Binary::And => left.value & right.value,
        Binary::Or => left.value | right.value,
        Binary::Xor => left.value ^ right.value,
        _ => return None,
    }))
}

fn numbers(operation: Binary, left: f64, right: f64) -> Option<f64> {
    Some(match operation {
        Binary::FAdd => left + right,
        Binary::FSub => left - right,
        Binary::FMul => left * right,
        Binary::FDiv => left / right,
        Binary::FRem => left % right,
        _ => return None,
    })
}

pub(crate) fn negate(value: &Known) -> Option<Known> {
    lanewise(&[value], |lanes| match (lanes[0], lanes[0].number()) {
        (Known::Float(kind, _), Some(number)) => Some(Known::of_number(*kind, -number)),
        (other, _) => Some(Known::opaque(("fneg", other))),
    })
}

pub(crate) fn compare(llvm: u32, predicate: Predicate, left: &Known, right: &Known) -> Option<Known> {
    lanewise(&[left, right], |lanes| match (lanes[0], lanes[1]) {
        (Known::Poison, _) | (_, Known::Poison) => Some(Known::Poison),
        (Known::Undef, _) | (_, Known::Undef) => Some(match predicate {
            Predicate::Eq | Predicate::Ne => Known::Undef,
            _ => holds(predicate, (!predicate.is_float()).then_some(Ordering::Equal)).into(),
        }),
        (left, right) => truth(predicate, left, right).map(Known::from).or_else(|| {
            (llvm <= 18 || predicate.is_float()).then(|| Known::opaque((predicate, left, right)))
        }),
    })
}

fn truth(predicate: Predicate, left: &Known, right: &Known) -> Option<bool> {
    use Known::{Address as At, AddressAsInteger as AtInteger};
    let is_signed: bool =
        matches!(predicate, Predicate::Sgt | Predicate::Sge | Predicate::Slt | Predicate::Sle);
    let is_zero =
        |value: &Known| matches!(value, Known::Pointer(0) | Known::Integer(Integer { value: 0, .. }));
    let order: Ordering = match (left, right) {
        _ if predicate.is_float() => {
            return Some(holds(predicate, left.number()?.partial_cmp(&right.number()?)));
        }
        (Known::Integer(left), Known::Integer(right)) if is_signed => left.signed().cmp(&right.signed()),
        (Known::Integer(left), Known::Integer(right)) => left.value.cmp(&right.value),
        (Known::Pointer(left), Known::Pointer(right)) if is_signed => (*left as i64).cmp(&(*right as i64)),
        (Known::Pointer(left), Known::Pointer(right)) => left.cmp(right),
        _ if left == right => Ordering::Equal,
        _ if is_signed => return None,
        (At(address) | AtInteger(address), zero) if address.is_never_null && is_zero(zero) => {
            Ordering::Greater
        }
        (zero, At(address) | AtInteger(address)) if address.is_never_null && is_zero(zero) => Ordering::Less,
        (At(left), At(right)) | (AtInteger(left), AtInteger(right)) => {
            let is_distinct = |address: &Address| address.is_unique && address.offset == 0;
            match predicate {
                _ if is_same_symbol(left, right) => left.offset.cmp(&right.offset),
                Predicate::Eq | Predicate::Ne if is_distinct(left) && is_distinct(right) => Ordering::Less,
                _ => return None,
            }
        }
        _ => return None,
    };
    Some(holds(predicate, Some(order)))
}

/// `None` is the order of a NaN.
pub(crate) fn holds(predicate: Predicate, order: Option<Ordering>) -> bool {
    use Predicate::*;
    let Some(order) = order else {
        return matches!(predicate, FUno | FUeq | FUgt | FUge | FUlt | FUle | FUne | FTrue);
    };
    match predicate {
        Eq | FOeq | FUeq => order.is_eq(),
        Ne | FOne | FUne => order.is_ne(),
        Ugt | Sgt | FOgt | FUgt => order.is_gt(),
        Uge | Sge | FOge | FUge => order.is_ge(),
        Ult | Slt | FOlt | FUlt => order.is_lt(),
        Ule | Sle | FOle | FUle => order.is_le(),
        _ => matches!(predicate, FOrd | FTrue),
    }
}

pub(crate) fn cast(llvm: u32, module: &Module, cast: Cast, value: &Known, to: TypeId) -> Option<Known> {
    let is_vector: bool = module.types.scalar(to) != to;
    if cast == Cast::BitCast && (is_vector || matches!(value, Known::Parts(_))) {
        return Some(
            regroup(module, value, to).unwrap_or_else(|| Known::opaque((value, module.types.display(to)))),
        );
    }
    let to: &Type = module.types.get(module.types.scalar(to));
    lanewise(&[value], |lanes| {
        let has_expression: bool = llvm <= 17
            || matches!(lanes[0], Known::Integer(_) | Known::Float(..))
            || !matches!(cast, Cast::ZExt | Cast::SExt | Cast::UiToFp | Cast::SiToFp);
        scalar_cast(cast, lanes[0], to)
            .or_else(|| has_expression.then(|| Known::opaque((cast, lanes[0], to))))
    })
}

/// A `bitcast` between integers and vectors of them, up to 128 bits or with every bit the same.
fn regroup(module: &Module, value: &Known, to: TypeId) -> Option<Known> {
    let Type::Integer { bits } = *module.types.get(module.types.scalar(to)) else { return None };
    let lanes: &[Known] = if let Known::Parts(lanes) = value { lanes } else { std::slice::from_ref(value) };
    let uniform: Option<Integer> =
        value.lane().integer().filter(|lane| lane.value == 0 || lane.is_all_ones());
    let lane = |index: u32| -> Option<Known> {
        let append = |all: u128, lane: &Known| {
            let lane: Integer = lane.integer().filter(|lane| lane.bits as usize * lanes.len() <= 128)?;
            Some(all.unbounded_shl(lane.bits) | lane.value)
        };
        let value: u128 = match uniform {
            Some(lane) => lane.signed() as u128,
            None => lanes.iter().rev().try_fold(0, append)?.checked_shr(index.checked_mul(bits)?)?,
        };
        (bits <= 128).then(|| Integer::new(bits, value).into())
    };
    match *module.types.get(to) {
        Type::Vector { length: length @ ..=64, .. } => {
            (0..length).map(lane).collect::<Option<_>>().map(Known::Parts)
        }
        Type::Vector { .. } => None,
        _ => lane(0),
    }
}

fn scalar_cast(cast: Cast, value: &Known, to: &Type) -> Option<Known> {
    Some(match (cast, value, to) {
        (_, Known::Poison, _) => Known::Poison,
        (_, _, &Type::Integer { bits: 129.. }) => return None,
        (Cast::ZExt | Cast::SExt, Known::Undef, &Type::Integer { bits }) => Integer::new(bits, 0).into(),
        (_, Known::Undef, _) => Known::Undef,
        (Cast::SExt, Known::Integer(from), &Type::Integer { bits }) => {
            Integer::new(bits, from.signed() as u128).into()
        }
        (_, Known::Integer(from), &Type::Integer { bits }) => Integer::new(bits, from.value).into(),
        (Cast::UiToFp, Known::Integer(from), &Type::Float(kind)) => Known::of_number(kind, from.value as f64),
        (Cast::SiToFp, Known::Integer(from), &Type::Float(kind)) => {
            Known::of_number(kind, from.signed() as f64)
        }
        (Cast::BitCast, Known::Integer(from), &Type::Float(kind)) => Known::Float(kind, from.value),
        (Cast::BitCast, Known::Float(_, from), &Type::Integer { bits }) => Integer::new(bits, *from).into(),
        (Cast::FpToUi | Cast::FpToSi, _, &Type::Integer { bits }) => {
            let whole: f64 = value.number()?.trunc();
            let limit: f64 = 2f64.powi(bits as i32 - i32::from(cast == Cast::FpToSi));
            let least: f64 = if cast == Cast::FpToSi { -limit } else { 0.0 };
            let value: u128 = if whole < 0.0 { whole as i128 as u128 } else { whole as u128 };
            if (least..limit).contains(&whole) { Integer::new(bits, value).into() } else { Known::Poison }
        }
        (Cast::FpExt | Cast::FpTrunc, _, &Type::Float(kind @ (Float::Float | Float::Double))) => {
            Known::of_number(kind, value.number()?)
        }
        (Cast::IntToPtr, Known::Integer(from), _) => Known::Pointer(from.value as u64),
        (Cast::IntToPtr, Known::AddressAsInteger(address), _) => Known::Address(*address),
        (Cast::PtrToInt | Cast::PtrToAddr, Known::Pointer(from), &Type::Integer { bits }) => {
            Integer::new(bits, (*from).into()).into()
        }
        (Cast::PtrToInt, Known::Address(address), Type::Integer { bits: 64 }) => {
            Known::AddressAsInteger(*address)
        }
        (Cast::BitCast, _, Type::Pointer { .. }) => value.clone(),
        _ => return None,
    })
}

/// A pointer, moved by some bytes.
pub(crate) fn offset(base: &Known, bytes: i64, is_in_bounds: bool) -> Known {
    match *base {
        Known::Poison | Known::Undef => base.clone(),
        _ if bytes == 0 => base.clone(),
        Known::Pointer(value) => Known::Pointer(value.wrapping_add_signed(bytes)),
        Known::Address(address) => Known::Address(Address {
            offset: address.offset.wrapping_add(bytes),
            is_never_null: address.is_never_null && (is_in_bounds || bytes > 0),
            ..address
        }),
        _ => Known::opaque((base, bytes)),
    }
}

/// The member of an aggregate at a path.
pub(crate) fn extract(aggregate: &Known, path: &[u32]) -> Known {
    path.iter().fold(aggregate.clone(), |aggregate, &index| match &aggregate {
        Known::Parts(parts) => parts.get(index as usize).cloned().unwrap_or(Known::Poison),
        Known::Undef | Known::Poison => aggregate,
        _ => Known::opaque((aggregate, index)),
    })
}

/// An aggregate of the type `ty`, with the member at a path replaced.
pub(crate) fn insert(module: &Module, ty: TypeId, aggregate: &Known, path: &[u32], member: &Known) -> Known {
    let members = (0..=64).map_while(|index| module.types.element(ty, index));
    match *path {
        [index] if members.clone().count() <= 64 && !matches!(member, Known::Parts(_)) => {
            let part = |at: u32| if at == index { member.clone() } else { extract(aggregate, &[at]) };
            Known::Parts((0..members.count() as u32).map(part).collect())
        }
        _ => Known::opaque((aggregate, path, member)),
    }
}
