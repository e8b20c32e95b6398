//! Calls of intrinsics whose arguments are constants.

use super::fold::lanewise;
use super::{Integer, Known};

/// The result of the intrinsic whose name starts `llvm.NAME.`, if LLVM folds it.
pub(crate) fn intrinsic(name: &str, arguments: &[&Known], result_bits: u32) -> Option<Known> {
    let (operation, variant): (&str, &str) = name.split_once('.')?;
    if variant.starts_with("with.overflow") {
        let [Known::Integer(left), Known::Integer(right)] = arguments else { return None };
        let (result, overflows): (Integer, bool) = checked(operation, *left, *right)?;
        return Some(Known::Parts([result.into(), overflows.into()].into()));
    }
    lanewise(arguments, |lanes| {
        match lanes.iter().map(|lane| lane.integer()).collect::<Option<Vec<Integer>>>() {
            Some(integers) if variant.starts_with("sat") => saturating(operation, &integers),
            Some(integers) => on_integers(operation, &integers, result_bits),
            None if operation == "is" && variant.starts_with("fpclass") => is_of_class(lanes),
            None => on_numbers(operation, lanes),
        }
    })
}

fn checked(operation: &str, left: Integer, right: Integer) -> Option<(Integer, bool)> {
    let signed = |(value, wraps): (i128, bool)| {
        (left.with(value as u128), wraps || left.with(value as u128).signed() != value)
    };
    let unsigned =
        |(value, wraps): (u128, bool)| (left.with(value), wraps || left.with(value).value != value);
    Some(match operation {
        "sadd" => signed(left.signed().overflowing_add(right.signed())),
        "ssub" => signed(left.signed().overflowing_sub(right.signed())),
        "smul" => signed(left.signed().overflowing_mul(right.signed())),
        "uadd" => unsigned(left.value.overflowing_add(right.value)),
        "usub" => unsigned(left.value.overflowing_sub(right.value)),
        "umul" => unsigned(left.value.overflowing_mul(right.value)),
        _ => return None,
    })
}

fn saturating(operation: &str, arguments: &[Integer]) -> Option<Known> {
    let &[left, right] = arguments else { return None };
    let (result, overflows): (Integer, bool) = checked(operation, left, right)?;
    let least: u128 = 1 << (left.bits - 1);
    Some(Known::from(left.with(match operation {
        _ if !overflows => result.value,
        "uadd" => u128::MAX,
        "usub" => 0,
        _ if left.signed() < 0 => least,
        _ => least - 1,
    })))
}

fn on_integers(operation: &str, arguments: &[Integer], result_bits: u32) -> Option<Known> {
    let first: Integer = *arguments.first()?;
    let unused: u32 = 128 - first.bits;
    let value: u128 = match (operation, &arguments[1..]) {
        ("ctlz" | "cttz", [is_zero_poison]) if first.value == 0 && is_zero_poison.value != 0 => {
            return Some(Known::Poison);
        }
        ("ctlz", _) => (first.value.leading_zeros() - unused).into(),
        ("cttz", _) => first.value.trailing_zeros().min(first.bits).into(),
        ("ctpop", _) => first.value.count_ones().into(),
        ("bswap", _) => first.value.swap_bytes() >> unused,
        ("bitreverse", _) => first.value.reverse_bits() >> unused,
        ("abs", _) => first.signed().unsigned_abs(),
        ("smax", [other]) => first.signed().max(other.signed()) as u128,
        ("smin", [other]) => first.signed().min(other.signed()) as u128,
        ("umax", [other]) => first.value.max(other.value),
        ("umin", [other]) => first.value.min(other.value),
        ("scmp", [other]) => first.signed().cmp(&other.signed()) as i128 as u128,
        ("ucmp", [other]) => first.value.cmp(&other.value) as i128 as u128,
        ("fshl" | "fshr", [low, amount]) => {
            let amount: u32 = (amount.value % u128::from(first.bits)) as u32;
            let left: u32 = if operation == "fshl" { amount } else { first.bits - amount };
            first.value.unbounded_shl(left) | low.value.unbounded_shr(first.bits - left)
        }
        _ => return None,
    };
    Some(Integer::new(result_bits, value).into())
}

fn is_of_class(arguments: &[&Known]) -> Option<Known> {
    let [value, Known::Integer(classes)] = arguments else { return None };
    let number: f64 = value.number()?;
    // From the quiet NaN, the bits go from negative infinity through the zeros to positive infinity.
    let magnitude: u32 = match number.classify() {
        std::num::FpCategory::Nan => return Some((classes.value & 2 != 0).into()),
        std::num::FpCategory::Zero => 0,
        std::num::FpCategory::Subnormal => 1,
        std::num::FpCategory::Normal => 2,
        std::num::FpCategory::Infinite => 3,
    };
    let bit: u32 = if number.is_sign_negative() { 5 - magnitude } else { 6 + magnitude };
    Some((classes.value >> bit & 1 != 0).into())
}

fn on_numbers(operation: &str, arguments: &[&Known]) -> Option<Known> {
    let &&Known::Float(kind, _) = arguments.first()? else { return None };
    let number = |value: &&Known| value.number().or_else(|| Some(value.integer()?.signed() as f64));
    let result: f64 = match (operation, &*arguments.iter().map(number).collect::<Option<Vec<f64>>>()?) {
        ("fabs", [x]) => x.abs(),
        ("floor", [x]) => x.floor(),
        ("ceil", [x]) => x.ceil(),
        ("trunc", [x]) => x.trunc(),
        ("round", [x]) => x.round(),
        ("rint" | "nearbyint" | "roundeven", [x]) => x.round_ties_even(),
        ("canonicalize", &[x]) => x,
        ("copysign", &[x, y]) => x.copysign(y),
        ("minnum" | "minimum" | "minimumnum", &[x, y]) => x.min(y),
        ("maxnum" | "maximum" | "maximumnum", &[x, y]) => x.max(y),
        ("fma" | "fmuladd", &[x, y, z]) => x.mul_add(y, z),
        (_, numbers) => elementary(operation, numbers).filter(|result| result.is_finite())?,
    };
    Some(Known::of_number(kind, result))
}

fn elementary(operation: &str, arguments: &[f64]) -> Option<f64> {
    Some(match (operation, arguments) {
        ("sqrt", [x]) => x.sqrt(),
        ("exp", [x]) => x.exp(),
        ("exp2", [x]) => x.exp2(),
        ("log", [x]) => x.ln(),
        ("log2", [x]) => x.log2(),
        ("log10", [x]) => x.log10(),
        ("sin", [x]) => x.sin(),
        ("cos", [x]) => x.cos(),
        ("tan", [x]) => x.tan(),
        ("asin", [x]) => x.asin(),
        ("acos", [x]) => x.acos(),
        ("atan", [x]) => x.atan(),
        ("sinh", [x]) => x.sinh(),
        ("cosh", [x]) => x.cosh(),
        ("tanh", [x]) => x.tanh(),
        ("atan2", &[x, y]) => x.atan2(y),
        ("pow" | "powi", &[x, y]) => x.powf(y),
        _ => return None,
    })
}
