//! Required calls that were inlined with little to spare.

use crate::cost::thresholds::{CALL_PENALTY, INSTRUCTION};
use crate::log::{Figure, Log};
use crate::program::Program;
use crate::symbol;
use crate::types::Name;
use crate::words::count;

/// One more call in the callee, with two arguments, would use this up.
const LITTLE: i64 = (CALL_PENALTY + 3 * INSTRUCTION) as i64;

/// One sentence for each caller and callee.
pub(super) fn notices(program: &Program<'_>) -> Vec<String> {
    let Some(is_required) = &program.options.must_inline else { return Vec::new() };
    let spare = |it: &Figure| it.threshold.max(1).saturating_sub(it.cost).saturating_sub(1);
    let notice = |log: &Log, [caller, callee]: [&str; 2]| {
        let figures = log.between(caller, callee).filter_map(|(_, record)| record.inlined_at);
        let figure: Figure = figures.min_by_key(spare).filter(|it| (0..LITTLE).contains(&spare(it)))?;
        let room: String = match spare(&figure) as u64 / u64::from(INSTRUCTION) {
            0 => "not one instruction".to_owned(),
            instructions => format!("only {}", count(instructions, "instruction")),
        };
        is_required(&Name::new(caller), &Name::new(callee)).then(|| {
            let [caller, callee]: [String; 2] = [caller, callee].map(symbol::short);
            let Figure { cost, threshold } = figure;
            format!("`{callee}` must be inlined into `{caller}`, and is, with {room} to spare: it costs {cost} against {threshold}.")
        })
    };
    let logs = program.units.first().and_then(|unit| unit.given.remarks).into_iter();
    logs.flat_map(|log| {
        log.inlinings
            .keys()
            .filter_map(move |&(caller, callee)| notice(log, [caller, callee].map(|it| log.text(it))))
    })
    .collect()
}
