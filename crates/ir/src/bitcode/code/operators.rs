//! The codes of operators, and of the flags that go with them.

use crate::code::{Binary, Cast, Flags, Operation, Ordering, Predicate};

pub(super) fn binary(code: u64, is_float: bool, flags: u64) -> Option<(Operation, Flags)> {
    let binary: Binary = match (is_float, code) {
        (false, ..=12) => Binary::ALL[code as usize],
        (true, 0) => Binary::FAdd,
        (true, 1) => Binary::FSub,
        (true, 2) => Binary::FMul,
        (true, 4) => Binary::FDiv,
        (true, 6) => Binary::FRem,
        _ => return None,
    };
    let flags: Flags = match binary {
        Binary::Add | Binary::Sub | Binary::Mul | Binary::Shl => by_bit(flags, &[Flags::NUW, Flags::NSW]),
        Binary::UDiv | Binary::SDiv | Binary::LShr | Binary::AShr => by_bit(flags, &[Flags::EXACT]),
        Binary::Or => by_bit(flags, &[Flags::DISJOINT]),
        _ if is_float => fast_math(flags),
        _ => Flags::empty(),
    };
    Some((Operation::Binary(binary), flags))
}

pub(super) fn cast(code: u64, flags: u64) -> Option<(Operation, Flags)> {
    let cast: Cast = *Cast::ALL.get(code as usize)?;
    let flags: Flags = match cast {
        Cast::Trunc => by_bit(flags, &[Flags::NUW, Flags::NSW]),
        Cast::ZExt => by_bit(flags, &[Flags::NNEG]),
        Cast::UiToFp => by_bit(flags, &[Flags::NNEG]) | fast_math(flags >> 1),
        Cast::FpTrunc | Cast::FpExt | Cast::SiToFp => fast_math(flags),
        _ => Flags::empty(),
    };
    Some((Operation::Cast(cast), flags))
}

pub(super) fn compare(code: u64, flags: u64) -> Option<(Operation, Flags)> {
    let (position, flags): (u64, Flags) = match code {
        ..16 => (code, fast_math(flags)),
        32.. => (code - 16, by_bit(flags, &[Flags::SAMESIGN])),
        _ => return None,
    };
    Some((Operation::Compare(*Predicate::ALL.get(position as usize)?), flags))
}

/// The flags of a `getelementptr`.
pub(super) fn address(flags: u64) -> Flags {
    by_bit(flags, &[Flags::INBOUNDS | Flags::NUSW, Flags::NUSW, Flags::NUW])
}

pub(super) fn fast_math(flags: u64) -> Flags {
    const ORDER: [Flags; 8] = [
        Flags::FAST,
        Flags::NNAN,
        Flags::NINF,
        Flags::NSZ,
        Flags::ARCP,
        Flags::CONTRACT,
        Flags::AFN,
        Flags::REASSOC,
    ];
    by_bit(flags, &ORDER)
}

pub(super) fn ordering(code: u64) -> Option<Ordering> {
    Ordering::ALL.get(code as usize).copied()
}

/// `order` starts at the lowest bit.
#[inline]
pub(super) fn by_bit(bits: u64, order: &[Flags]) -> Flags {
    order.iter().enumerate().filter(|&(bit, _)| bits >> bit & 1 == 1).map(|(_, &flag)| flag).collect()
}
