//! The bits of floating-point literals.

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::ppc::DoubleDouble;
use rustc_apfloat::{Float as Format, FloatConvert};

use crate::Float;

/// Converting a decimal takes time that grows with the square of its length.
const MAX_LENGTH: usize = 1000;

/// `payload` is what a `nan` or an `snan` has in parentheses.
pub(super) fn bits(float: Float, literal: &[u8], payload: Option<&[u8]>) -> Option<u128> {
    let literal: &str = str::from_utf8(literal).ok().filter(|text| text.len() <= MAX_LENGTH)?;
    let payload: Option<u128> = match payload {
        Some(payload) => Some(hex(str::from_utf8(payload).ok()?.strip_prefix("0x")?)?),
        None => None,
    };
    if let Some(digits) = literal.strip_prefix("f0x") {
        return hex(digits);
    }
    if let Some(digits) = literal.strip_prefix("0x").filter(|digits| !digits.contains(['.', 'p', 'P'])) {
        return older_hex(float, digits);
    }
    match float {
        Float::Half => value::<Half>(literal, payload),
        Float::BFloat => value::<BFloat>(literal, payload),
        Float::Float => value::<Single>(literal, payload),
        Float::Double => value::<Double>(literal, payload),
        Float::X86Fp80 => value::<X87DoubleExtended>(literal, payload),
        Float::Fp128 => value::<Quad>(literal, payload),
        Float::PpcFp128 => value::<DoubleDouble>(literal, payload),
    }
}

fn hex(digits: &str) -> Option<u128> {
    u128::from_str_radix(digits, 16).ok()
}

/// What follows `0x`: a letter for the type and then its bits, or else the bits of a `double`.
fn older_hex(float: Float, digits: &str) -> Option<u128> {
    match (digits.split_at_checked(1)?, float) {
        (("H" | "R" | "K", digits), _) => hex(digits),
        // The low word comes first.
        (("L" | "M", digits), _) => Some(hex(digits)?.rotate_left(64)),
        (_, Float::Half) => narrowed::<Half>(hex(digits)?),
        (_, Float::BFloat) => narrowed::<BFloat>(hex(digits)?),
        (_, Float::Float) => narrowed::<Single>(hex(digits)?),
        (_, Float::Double) => hex(digits),
        _ => None,
    }
}

fn narrowed<F: Format>(bits: u128) -> Option<u128>
where
    Double: FloatConvert<F>,
{
    let double: Double = Double::from_bits(u64::try_from(bits).ok()?.into());
    let narrow: F = match double.is_signaling() {
        // A conversion would make it quiet.
        true => signed(F::snan(Some(bits >> (Double::PRECISION - F::PRECISION))), double.is_negative()),
        false => double.convert(&mut false).value,
    };
    Some(narrow.to_bits())
}

fn value<F: Format>(literal: &str, payload: Option<u128>) -> Option<u128> {
    let magnitude: F = match literal.strip_prefix('-').unwrap_or(literal) {
        "inf" => F::INFINITY,
        "qnan" | "nan" => F::qnan(payload),
        "snan" => F::snan(payload),
        number => number.parse().ok()?,
    };
    Some(signed(magnitude, literal.starts_with('-')).to_bits())
}

fn signed<F: Format>(magnitude: F, negative: bool) -> F {
    if negative { -magnitude } else { magnitude }
}
