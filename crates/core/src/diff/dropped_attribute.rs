//! A call lost an attribute.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::attributes::arguments::Loss;
use super::attributes::canonical::Position;
use super::attributes::implies;
use super::match_calls::{ListHashes, Match};
use super::{Comparison, match_calls};
use crate::finding::diagnosis::Diagnosis;
use crate::finding::identity::Digest;
use crate::finding::{identity, labels};
use crate::program::call_site::{Function, Model};
use crate::program::{CallId, FunctionId};
use crate::rules::Rule;
use crate::rules::explanation::Remedy;
use crate::source::location;
use crate::symbol;
use crate::types::{Label, Name, Outcome, Severity};
use crate::words::list;

pub(crate) static RULE: Rule = Rule::without_check(
    "dropped-call-attribute",
    "A call lost an attribute between two builds, or across a pass",
    "`diff` found a call whose function, return or parameter attribute is gone or weaker, and is not implied \
     by the new callee's declaration. It is a warning when a rule or an optimisation depends on the \
     attribute, the two calls are surely the same, and only a pass can have done it: across a pass, or where \
     the compiler and the code around the call are the same.",
    "Make the pass that rebuilds the call copy its attributes. `diff` on a pass dump names that pass.",
);

/// How much a loss deserves to be seen.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Weight {
    /// Nothing depends on the attribute.
    Inert,
    /// The callee was rewritten together with its calls.
    Deliberate,
    Uncertain,
    Real,
}

fn weight(found: &Match, loss: &Loss) -> Weight {
    match found.doubt {
        _ if !implies::matters(&loss.name, &loss.fact) => Weight::Inert,
        _ if loss.with_callee => Weight::Deliberate,
        Some(_) => Weight::Uncertain,
        None => Weight::Real,
    }
}

pub(super) fn diagnoses(comparison: &Comparison<'_>) -> Vec<Diagnosis> {
    let hashes: (ListHashes, ListHashes) =
        (ListHashes::new(comparison.old.program), ListHashes::new(comparison.new.program));
    let of_function = |&functions: &(FunctionId, FunctionId)| {
        let mut by_callee: BTreeMap<String, Vec<Match>> = BTreeMap::new();
        for found in match_calls::lossy(comparison, &hashes, functions) {
            by_callee.entry(callee_symbol(&comparison.new, found.new).to_owned()).or_default().push(found);
        }
        by_callee.into_values().filter_map(|matches| diagnosis(comparison, &matches))
    };
    comparison.definitions.par_iter().with_min_len(64).flat_map_iter(of_function).collect()
}

fn callee_symbol<'a>(model: &Model<'a>, site: CallId) -> &'a str {
    match (model.program.named_callee(site), model.program.call(site).callee) {
        (Some(callee), _) => model.program.symbol(callee),
        (None, inlinewhy_ir::Callee::Assembly(_)) => "(inline assembly)",
        (None, _) => "(function pointer)",
    }
}

/// One finding for the calls from one function to one callee. It tells of the worst losses.
fn diagnosis(comparison: &Comparison<'_>, matches: &[Match]) -> Option<Diagnosis> {
    let all = || matches.iter().flat_map(|found| found.losses.iter().map(move |loss| (found, loss)));
    let worst: Weight = all().map(|(found, loss)| weight(found, loss)).max()?;
    let is_worst = |found: &Match, loss: &Loss| weight(found, loss) == worst;
    let sites: Vec<&Match> =
        matches.iter().filter(|it| it.losses.iter().any(|loss| is_worst(it, loss))).collect();
    let other_change: Option<&str> =
        (worst >= Weight::Uncertain).then(|| comparison.other_change(sites[0])).flatten();
    let is_minor: bool = worst < Weight::Uncertain || other_change.is_some();
    if is_minor && !comparison.new.program.options.notes {
        return None;
    }
    let mut losses: Vec<&Loss> =
        all().filter(|(found, loss)| is_worst(found, loss)).map(|(_, loss)| loss).collect();
    losses.sort_by_key(|loss| (loss.position, &loss.fact.written));
    losses.dedup_by_key(|loss| (loss.position, &loss.fact.written));
    let lost: Vec<String> = losses.iter().map(|loss| describe(loss)).collect();

    let (first, model): (&Match, &Model<'_>) = (sites[0], &comparison.new);
    let caller: Function<'_> = model.function(first.new.function);
    let (was, callee): (&str, &str) =
        (callee_symbol(&comparison.old, first.old), callee_symbol(model, first.new));
    let mut notes: Vec<String> = Vec::new();
    if was != callee {
        notes.push(format!("It was a call to `{}`.", symbol::short(was)));
    }
    notes.extend(losses.iter().filter_map(|loss| {
        Some(format!(
            "`{}` took the place of `{}`, and promises less.",
            loss.weaker.as_ref()?,
            loss.fact.written
        ))
    }));
    notes.push(match (worst, first.doubt) {
        (Weight::Inert, _) => "No rule or optimisation depends on that.".to_owned(),
        (Weight::Deliberate, _) => {
            "The callee is local and lost it too, so a pass rewrote both on purpose.".to_owned()
        }
        (_, Some(doubt)) => format!("The match is uncertain: {doubt}."),
        (_, None) => format!(
            "Nothing on the new call or on its callee's declaration implies it. {}",
            consequence(losses[0])
        ),
    });
    notes.extend(other_change.map(|change| format!("But {change} too, so it may no longer hold.")));

    let locate = |found: &&Match| {
        location::of_call(model.program, found.new)
            .or_else(|| location::of_call(comparison.old.program, found.old))
    };
    let written: Vec<String> = losses.iter().map(|loss| loss.fact.written.clone()).collect();
    let kinds: String = losses.iter().map(|loss| format!("{} ", loss.name)).collect();
    let verb: &str = if worst == Weight::Uncertain { "may have lost" } else { "lost" };
    let title: String = format!("the call to `{}` in {caller} {verb} {}", symbol::short(callee), list(&lost));
    let label: Label =
        labels::of_call(model.program, first.new, locate(&first), format!("had {}", list(&written)));
    let mut diagnosis: Diagnosis = Diagnosis {
        outcome: Outcome::Stays,
        caller: Some(Name::new(caller.symbol())),
        callee: Name::new(callee),
        group: Digest::of(&[RULE.id, &format!("{worst:?}"), &symbol::family(callee), &kinds]),
        fingerprint: Digest::of(&[RULE.id, &identity::of(&caller), &symbol::stable(callee), &kinds]),
        ..Diagnosis::about(&caller, &RULE, title, label)
    };
    if other_change.is_some() {
        diagnosis.group = diagnosis.group.and(&["other change"]);
    } else if worst == Weight::Real {
        diagnosis.severity = Severity::Warning;
        diagnosis.remedies.push(Remedy::advice("make the code that rebuilds the call copy its attributes"));
    }
    diagnosis.locate(&sites, locate);
    diagnosis.words.notes(notes);
    diagnosis.details.is_minor = is_minor;
    diagnosis.words.facts([
        ("change", "attribute".into()),
        ("lost", written.into()),
        ("positions", losses.iter().map(|loss| position(loss.position)).collect::<Vec<String>>().into()),
        ("callee_before", was.into()),
        ("certain", first.doubt.is_none().into()),
        ("minor", is_minor.into()),
    ]);
    Some(diagnosis)
}

fn position(position: Position) -> String {
    match position {
        Position::Function => "function".to_owned(),
        Position::Result => "result".to_owned(),
        Position::Argument(index) => format!("argument {}", index + 1),
    }
}

fn describe(loss: &Loss) -> String {
    match loss.position {
        Position::Function => format!("`{}`", loss.fact.written),
        Position::Result => format!("`{}` on its result", loss.fact.written),
        at => format!("`{}` on {}", loss.fact.written, position(at)),
    }
}

fn consequence(loss: &Loss) -> &'static str {
    match &*loss.name {
        "alwaysinline" => "The inliner now decides by cost.",
        "noinline" => "The inliner may now inline the call.",
        "convergent" => "Passes may now move the call across divergent control flow.",
        "memory" => "Passes must now assume that the call touches more memory.",
        "strictfp" => "Passes may now assume the default floating-point environment.",
        "nobuiltin" => "Passes may now treat the callee as the library function of that name.",
        name if implies::is_about_passing(name) => {
            "The value may now be passed in a way that the callee does not expect."
        }
        _ => "Later passes can no longer rely on it.",
    }
}
