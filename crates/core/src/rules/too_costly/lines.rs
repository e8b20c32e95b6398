//! Which lines of the callee make its cost.

use std::cmp::Reverse;

use inlinewhy_cost::{Change, Charge, ChargeKind, Line, Origin, Row};
use inlinewhy_ir::Module;

use super::Account;
use crate::cost::weighing::Enough;
use crate::program::call_site::CallSite;
use crate::source::location;
use crate::symbol;
use crate::types::{CostRow, Location};
use crate::words::{count, list};

/// The lighter lines of a long function share one row.
const MAX_LINE_ROWS: usize = 40;
/// How many lines are drawn, and the least part of the callee that one must be.
const MAX_MARKS: usize = 3;
const MARKED_FROM_PERCENT: i64 = 15;

/// The rows of a report. `difference` is what the compiler counted beyond the model.
pub(super) fn breakdown(call: &CallSite<'_>, rows: &[Row], difference: i64) -> Vec<CostRow> {
    let light: Vec<&Row> = heaviest_first(rows).into_iter().skip(MAX_LINE_ROWS).map(|(_, row)| row).collect();
    let is_light: rustc_hash::FxHashSet<*const Row> =
        light.iter().map(|&row| std::ptr::from_ref(row)).collect();
    let row = |row: &Row| CostRow {
        location: line_of(row).map(place),
        cost: row.cost.into(),
        text: describe(call, row),
    };
    let mut all: Vec<CostRow> =
        rows.iter().filter(|&it| !is_light.contains(&std::ptr::from_ref(it))).map(row).collect();
    let others: [(i64, String); 2] = [
        (sum(light.iter().copied()), count(light.len() as u64, "lighter line")),
        (difference, "the difference to the compiler's figure: later passes changed the code".to_owned()),
    ];
    all.extend(others.into_iter().filter(|(cost, _)| *cost != 0).map(|(cost, text)| CostRow {
        location: None,
        cost,
        text,
    }));
    all
}

/// Draws the branch that would be enough to move, or else the lines that weigh most.
pub(super) fn mark_heaviest(call: &CallSite<'_>, rows: &[Row], enough: &[Enough], account: &mut Account) {
    let module: &Module = call.callee.unit.module;
    let body: i64 = sum(rows.iter().filter(|row| !matches!(row.origin, Origin::Call(_)))).max(1);
    let share = |cost: i64| match cost * 100 / body {
        100.. => "all of the cost".to_owned(),
        percent => format!("{percent}% of the cost"),
    };
    let branch = enough.iter().find_map(|it| match &it.change {
        Change::Outline(outline) => outline.branch.as_ref().map(|line| (line, outline)),
        _ => None,
    });
    if call.callee.is_system() {
        return;
    }
    if let Some((line, outline)) = branch {
        let charges = rows.iter().flat_map(|row| &row.charges);
        let within = charges.filter(|it| it.place.is_some_and(|at| outline.blocks.contains(&at.block)));
        let text: String =
            format!("this branch is {}: {}", share(outline.cost.into()), contents(module, within));
        return account.marks.push((place(line), text));
    }
    let lines: Vec<(&Line, &Row)> = heaviest_first(rows);
    let heavy = lines
        .iter()
        .take(MAX_MARKS)
        .filter(|(_, row)| i64::from(row.cost) * 100 >= body * MARKED_FROM_PERCENT);
    let marks = heavy
        .map(|(line, row)| (place(line), format!("{}: {}", share(row.cost.into()), describe(call, row))));
    let marks: Vec<(Location, String)> = marks.collect();
    if marks.is_empty() {
        let spread: String = match lines.len() {
            0 => {
                format!("The cost is that of {}.", contents(module, rows.iter().flat_map(|row| &row.charges)))
            }
            lines => format!(
                "No line stands out among its {lines}, which hold {}.",
                contents(module, rows.iter().flat_map(|row| &row.charges))
            ),
        };
        account.notes.push(spread);
    }
    account.marks.extend(marks);
}

fn heaviest_first(rows: &[Row]) -> Vec<(&Line, &Row)> {
    let mut lines: Vec<(&Line, &Row)> = rows.iter().filter_map(|row| Some((line_of(row)?, row))).collect();
    lines.sort_by_key(|(_, row)| Reverse(row.cost));
    lines
}

fn line_of(row: &Row) -> Option<&Line> {
    if let Origin::Line(line) = &row.origin { Some(line) } else { None }
}

fn sum<'a>(rows: impl Iterator<Item = &'a Row>) -> i64 {
    rows.map(|row| i64::from(row.cost)).sum()
}

fn place(line: &Line) -> Location {
    location::at(&line.file, line.line, 0)
}

fn describe(call: &CallSite<'_>, row: &Row) -> String {
    match &row.origin {
        Origin::Line(Line { inlined: Some(function), .. }) => {
            format!(
                "`{}`, which was inlined here",
                symbol::short(function.linkage_name.as_ref().unwrap_or(&function.name))
            )
        }
        Origin::Call(ChargeKind::CallSiteSaving) => {
            "the call that inlining removes, with its arguments".to_owned()
        }
        Origin::Call(ChargeKind::LastCallBonus) => {
            "the bonus for the only call to a local function".to_owned()
        }
        Origin::Call(ChargeKind::ColdConvention) => {
            "the penalty for the `coldcc` calling convention".to_owned()
        }
        Origin::Call(_) => "an attribute that changes the cost".to_owned(),
        _ => contents(call.callee.unit.module, row.charges.iter()),
    }
}

/// "a call to `f`, a switch and 3 other instructions".
fn contents<'a>(module: &Module, charges: impl Iterator<Item = &'a Charge>) -> String {
    let kinds: Vec<ChargeKind> = charges.filter(|it| it.place.is_some()).map(|it| it.kind).collect();
    let number = |test: &dyn Fn(&ChargeKind) -> bool| kinds.iter().filter(|kind| test(kind)).count() as u64;
    let calls: Vec<_> = kinds
        .iter()
        .filter_map(|kind| if let ChargeKind::Call(to) = kind { Some(*to) } else { None })
        .collect();
    let target: String = match calls.first() {
        Some(&Some(first)) if calls.iter().all(|&it| it == Some(first)) => {
            format!(" to `{}`", symbol::short(&module.symbol(first).name))
        }
        _ => String::new(),
    };
    let counted = |number: u64, noun: &str| (number > 0).then(|| count(number, noun));
    let has = |test: &dyn Fn(&ChargeKind) -> bool, text: &str| (number(test) > 0).then(|| text.to_owned());
    let parts = [
        counted(calls.len() as u64, "call").map(|calls| calls + &target),
        counted(number(&|kind| *kind == ChargeKind::Switch), "switch statement"),
        counted(number(&|kind| *kind == ChargeKind::Instruction), "instruction"),
        has(
            &|kind| *kind == ChargeKind::LibraryArithmetic,
            "arithmetic that this target does by a library call",
        ),
        has(&|kind| *kind == ChargeKind::Loop, "a loop"),
        has(
            &|kind| matches!(kind, ChargeKind::LostStackSlot { .. }),
            "a use that keeps a variable of the caller in memory",
        ),
        has(&|kind| *kind == ChargeKind::LostLoadElimination, "a write that makes repeated loads count"),
        has(&|kind| *kind == ChargeKind::DirectCallBonus, "a bonus for a call that becomes direct"),
    ];
    let parts: Vec<String> = parts.into_iter().flatten().collect();
    if parts.is_empty() { "no instruction".to_owned() } else { list(&parts) }
}
