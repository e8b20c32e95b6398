//! What a `switch` costs, by the way that the back end would lower it.

use inlinewhy_ir::BlockId;
use inlinewhy_ir::code::{Instruction, Operation, Value};
use smallvec::SmallVec;

use super::{Family, Machine};
use crate::attributes::Has;
use crate::view::View;

/// The number of instructions. `is_for_size` is whether its block is optimised for size.
pub(crate) fn instructions(view: View<'_>, machine: Machine, switch: &Instruction, is_for_size: bool) -> i64 {
    let cases: i64 = view.code.cases(switch).count() as i64;
    let values =
        view.code.cases(switch).filter_map(|(value, _)| Some(view.integer(Value::Constant(value))?.signed()));
    let (least, most): (i128, i128) =
        values.fold((i128::MAX, i128::MIN), |(a, b), it| (a.min(it), b.max(it)));
    let range: i64 = i64::try_from(most.abs_diff(least)).unwrap_or(i64::MAX).saturating_add(1);
    // From LLVM 19, a default that cannot happen needs no test.
    let spared: i64 = i64::from(machine.llvm >= 19 && is_default_unreachable(view, switch));
    let density: i64 = if is_for_size { 40 } else { 10 };
    let tests: i64 = if fits_bit_tests(view, switch, cases, range) {
        1
    } else if machine.has_jump_tables
        && cases >= least_table(view, machine)
        && cases * 100 >= range.saturating_mul(density)
    {
        return range + 4 - 2 * spared;
    } else {
        cases
    };
    // More than three tests form a binary search.
    2 * if tests <= 3 { (tests - spared).max(0) } else { 3 * tests / 2 - 1 }
}

fn is_default_unreachable(view: View<'_>, switch: &Instruction) -> bool {
    let mut operations = view.code.block(view.code.targets(switch)[0]).map(|(_, it)| it.operation);
    operations.find(|&operation| operation != Operation::Phi) == Some(Operation::Unreachable)
}

fn fits_bit_tests(view: View<'_>, switch: &Instruction, cases: i64, range: i64) -> bool {
    if range.max(cases) > view.module.layout().index_bits(0).into() {
        return false;
    }
    let mut targets: SmallVec<[BlockId; 16]> = view.code.cases(switch).map(|(_, target)| target).collect();
    targets.sort_unstable();
    targets.dedup();
    matches!((targets.len(), cases), (1, 3..) | (2, 5..) | (3, 6..))
}

/// The fewest cases that get a jump table.
fn least_table(view: View<'_>, machine: Machine) -> i64 {
    let is_min_size: bool = view.attributes.of_function(view.code.function).contains(Has::MIN_SIZE);
    match machine.llvm {
        _ if machine.family != Family::AArch64 || is_min_size => 4,
        ..=17 => 4,
        18..=20 => 13,
        _ => 10,
    }
}
