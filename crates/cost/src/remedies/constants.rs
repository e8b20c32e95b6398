//! The parameters for which any constant would do.

use inlinewhy_ir::Type;
use inlinewhy_ir::code::{Operation, Value};

use super::{Change, Remedy, Trial, tightest};
use crate::site::Resolved;
use crate::types::{NoFigure, WhatIf};
use crate::view::View;

/// Later parameters are not tried, nor is one that is compared with more values than this.
const MAX_PARAMETERS: usize = 16;
const MAX_VALUES: usize = 64;

impl Trial<'_> {
    pub(super) fn constant_arguments(&self) -> Result<Vec<Remedy>, NoFigure> {
        let callee: View<'_> = self.sites[0].home.view(self.sites[0].callee)?;
        let parameters = (0..).zip(callee.code.parameters.iter().take(MAX_PARAMETERS));
        let integers = parameters.filter(|&(_, &ty)| matches!(callee.ty(ty), Type::Integer { bits: ..=128 }));
        Ok(integers.filter_map(|(position, _)| self.constant_argument(callee, position)).collect())
    }

    fn constant_argument(&self, callee: View<'_>, position: u32) -> Option<Remedy> {
        let analyze = |it: &Resolved<'_>, value: u128| {
            let given: Option<&Value> = it.view.code.arguments(it.call).get(position as usize);
            let mut what_if: WhatIf = WhatIf::default();
            if given.is_some_and(|given| given.constant().is_none()) {
                what_if.constant_arguments.push((position, value));
            }
            it.site.analyze(&what_if)
        };
        let values: Vec<u128> = telling_values(callee, position)?;
        let all = values.iter().flat_map(|&value| self.sites.iter().map(move |it| analyze(it, value)));
        Some(Remedy { change: Change::ConstantArgument(position), after: tightest(all)? })
    }
}

/// What a parameter is compared with and its neighbours, and some values that stand for all the rest.
fn telling_values(callee: View<'_>, position: u32) -> Option<Vec<u128>> {
    /// No arithmetic vanishes with these as it does with 0 or 1, and one has every flag set.
    const OTHERS: [u128; 4] = [0x5555_5555_5555_5555, u128::MAX, 1, 0];
    let is_parameter = |value: Value| match callee.definition(value) {
        Some(it) if matches!(it.operation, Operation::Cast(_)) => {
            callee.operands(it)[0] == Value::Parameter(position)
        }
        _ => value == Value::Parameter(position),
    };
    let tests = callee
        .code
        .instructions()
        .filter(|(_, it)| matches!(it.operation, Operation::Compare(_) | Operation::Switch));
    let operands = tests.map(|(_, it)| callee.operands(it)).filter(|operands| is_parameter(operands[0]));
    let mut compared: Vec<u128> =
        operands.flatten().filter_map(|&value| Some(callee.integer(value)?.signed() as u128)).collect();
    compared.sort_unstable();
    compared.dedup();
    let around = compared.iter().flat_map(|&value| [value.wrapping_sub(1), value, value.wrapping_add(1)]);
    (compared.len() <= MAX_VALUES).then(|| OTHERS.into_iter().chain(around).collect())
}
