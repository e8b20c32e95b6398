//! Calls that an earlier build inlined now stay.

use super::change::{Cause, InliningChange, Seen};
use super::join::Joined;
use super::shifts::Basis;
use crate::finding::diagnosis::Diagnosis;
use crate::rules::{Rule, too_costly};
use crate::types::{Evidence, Outcome, Severity};
use crate::words::count;

pub(crate) static RULE: Rule = Rule::without_check(
    "lost-inline",
    "Calls that an earlier build inlined now stay",
    "`diff` and `--baseline` find the functions that were inlined into a caller which now calls them: because one \
     grew, got a second use, moved to another file or codegen unit, or met another attribute, flag or compiler. There \
     is one finding for each callee. It is a warning when a call is hot, in a loop or required, or when ten or more \
     run outside error paths. Calls in new code do not count.",
    "Undo the cause, or follow the fix of the rule that now keeps the calls. If the change was meant, renew the baseline.",
);

/// So many calls are a warning wherever they are, unless they lead to a panic.
const NUMEROUS: u32 = 10;

pub(super) fn diagnosis(joined: &Joined<'_>) -> Diagnosis {
    let (lead, callee): (&InliningChange, String) = (joined.lead(), joined.quoted());
    let figure: Option<(i64, i64)> = lead.seen.as_ref().and_then(|it| it.figure);
    let mut diagnosis: Diagnosis =
        joined.diagnosis(&RULE, title(joined, figure), "was inlined, and now stays");
    let grade: Result<String, &str> = grade(joined);
    diagnosis.severity = if grade.is_ok() { Severity::Warning } else { Severity::Note };
    diagnosis.outcome = if joined.has_seen(|it| it.awaits_link) { Outcome::Unknown } else { Outcome::Stays };

    diagnosis.details.reading = joined.reading();

    diagnosis.words.notes(lead.causes.iter().filter_map(|cause| tell(cause, joined, figure)));
    if let Some(((_, before), (_, now))) = lead.figure_before.zip(figure).filter(|it| it.0.1 != it.1.1) {
        diagnosis.words.note(format!("The threshold was {before}, and is now {now}."));
    }
    if lead.basis != Basis::DebugInfo {
        let sign: String = match joined.growth() {
            growth @ ..0 => format!("its callers shrank by {}", count(growth.unsigned_abs(), "instruction")),
            _ => "its callers did not make these calls".to_owned(),
        };
        diagnosis.words.note(format!(
            "Without debug information, no build shows what it inlined. The sign is that {sign}; code that was moved \
             into a new function looks the same. Build with -gline-tables-only to be sure."
        ));
    }
    diagnosis.words.note(grade.unwrap_or_else(str::to_owned));
    if lead.figure_before.is_none() && figure.is_some() && lead.causes.is_empty() {
        diagnosis.words.note(format!(
            "The earlier build does not show what {callee} cost then. A baseline that is made from source does."
        ));
    }
    if lead.seen.is_none() {
        diagnosis.words.note(format!(
            "The IR of {} is not at hand. `explain --callee` on it says what keeps the calls.",
            lead.module
        ));
    }
    let signed =
        |value: i64| u64::try_from(value).map_or(Evidence::Text(value.to_string()), Evidence::Number);
    let before = lead
        .figure_before
        .iter()
        .flat_map(|&(cost, limit)| [("cost_before", cost), ("threshold_before", limit)]);
    diagnosis.words.facts(before.map(|(key, value)| (key, signed(value))));
    diagnosis.words.facts(lead.seen.as_ref().map(|it| ("kept_by", it.rule.as_str().into())));
    diagnosis.words.facts(joined.body.map(|(module, _)| ("defined_in", module.into())));
    diagnosis
}

fn title(joined: &Joined<'_>, figure: Option<(i64, i64)>) -> String {
    let (lead, callee): (&InliningChange, String) = (joined.lead(), joined.quoted());
    let was: &str = if lead.basis == Basis::DebugInfo { "was" } else { "seems to have been" };
    let what: String = match lead.calls_before {
        0 => format!(
            "{callee} {was} inlined everywhere, and now stays {}",
            count(joined.sum(|it| it.calls_now), "call")
        ),
        _ => format!("{callee} now stays {} where it {was} inlined", count(joined.calls.all, "call")),
    };
    let Some((now, threshold)) = figure.filter(|(cost, threshold)| cost >= threshold && is_by_cost(joined))
    else {
        return what;
    };
    let without_added = lead.causes.iter().find_map(|cause| match cause {
        Cause::AddedLines(added) => Some(now.saturating_sub(*added)).filter(|&rest| rest < threshold),
        _ => None,
    });
    let cost: String = match (lead.figure_before, without_added) {
        (Some((before, _)), _) if before != now => format!("its cost went from {before} to {now}"),
        (None, Some(rest)) => format!("its cost went from about {rest} to {now}"),
        _ => format!("it costs {now}"),
    };
    format!("{what}; {cost} against a threshold of {threshold}")
}

/// Size and uses matter only where cost decides.
fn is_by_cost(joined: &Joined<'_>) -> bool {
    joined.lead().seen.as_ref().is_none_or(|it| it.rule == too_costly::RULE.id)
}

/// Why it is a warning, or why it is not.
fn grade(joined: &Joined<'_>) -> Result<String, &'static str> {
    let lead: &InliningChange = joined.lead();
    // One caller that shrank may have been split on purpose, or have got its new call with other inlined code.
    let is_sure: bool = match lead.basis {
        Basis::DebugInfo => true,
        Basis::Size if joined.sum(|it| it.callers) > 1 => true,
        Basis::Size => lead.calls_before == 0 && !lead.causes.iter().all(|it| *it == Cause::Moved),
        Basis::Settings => false,
    };
    let these = |number: u32| {
        if joined.calls.all == 1 { "The call".to_owned() } else { format!("Of these calls, {number}") }
    };
    match joined.calls.in_loops {
        _ if !is_sure => Err("That is too little to be more than a note."),
        _ if joined.has_seen(|it| it.awaits_link) => Err("The link may still inline it."),
        _ if joined.has_seen(|it| it.is_required) => Ok("The settings require it to be inlined.".to_owned()),
        _ if joined.has_seen(Seen::is_hot) => Ok("The profile shows that it is hot.".to_owned()),
        1 => Ok(format!("{} is in a loop.", these(1))),
        number @ 2.. => Ok(format!("{} are in loops.", these(number))),
        _ if joined.calls.warm() >= NUMEROUS => {
            Ok(format!("The calls are in {}.", count(joined.sum(|it| it.callers), "function")))
        }
        _ if joined.calls.warm() == 0 => Err("It is called only on the way to a panic or an error."),
        _ => Err("The calls are few, and none is in a loop."),
    }
}

fn tell(cause: &Cause, joined: &Joined<'_>, figure: Option<(i64, i64)>) -> Option<String> {
    let callee: String = joined.quoted();
    Some(match cause {
        Cause::Flags(..) | Cause::Compiler(..) => return cause.of_build(),
        Cause::Moved => match joined.body {
            Some((module, _)) => format!("Its body is now in {module}, and no longer beside the caller."),
            None => "Its body is no longer beside the caller.".to_owned(),
        },
        Cause::GainedAttribute(name) => format!("{callee} is now `{name}`."),
        _ if !is_by_cost(joined) => return None,
        Cause::LostAttribute(name) => format!("{callee} is no longer `{name}`."),
        Cause::WasForced => "It was inlined by force, whatever its cost.".to_owned(),
        Cause::SecondUse => {
            format!("{callee} had one use, which LLVM inlines almost whatever its size. Now it has more.")
        }
        Cause::Grew(before, now) => format!("{callee} grew from {before} to {now} instructions."),
        Cause::AddedLines(added) => {
            let (cost, threshold): (i64, i64) = figure?;
            let rest: &str =
                if cost.saturating_sub(*added) < threshold { "it is under" } else { "it is still over" };
            format!("New code in {callee} adds {added} to its cost. Without that, {rest} the threshold.")
        }
        Cause::CallerForSize => {
            "The caller is now optimised for size, which lowers the threshold.".to_owned()
        }
    })
}
