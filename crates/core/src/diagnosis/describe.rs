//! Writes the finding for one case.

use std::collections::BTreeMap;

use inlinewhy_ir::{Frame, Subprogram};

use super::cases::{Case, Story, worst_hazard};
use super::severity::Grade;
use super::{fixes, labels};
use crate::dialect::file_name;
use crate::explanation::{Cause, Explanation, Mark, Subject};
use crate::judge::Judgement;
use crate::model::{Edit, Pair, Side};
use crate::outcome::lift::{End, Landing};
use crate::outcome::settle::Forecast;
use crate::program::stage::Stage;
use crate::program::{EdgeId, Program, Site};
use crate::rules::{self, Rule};
use crate::{Evidence, Finding, Label, Location, Name, Outcome, names, place};

/// The most call sites of one finding that are located.
const MAX_LOCATIONS: usize = 100;
/// How many calls outside a loop weigh as much as one inside.
const LOOP_WEIGHT: u32 = 10;

pub(super) fn finding(forecast: &Forecast<'_>, case: &Case, grade: &Grade) -> Finding {
    let pair: Pair<'_> = case.pair(forecast);
    let program: &Program<'_> = pair.program;
    let judgement: Judgement = Judgement::of(&pair);
    let Explanation { mut notes, marks, evidence, remedies, cause } = (case.rule.explain)(&pair);
    let required: bool = case.required && case.outcome() != Outcome::Resolves;
    let rule: &'static str = if required { rules::MUST_INLINE.id } else { case.rule.id };

    notes.extend(worst_hazard(&pair, &judgement).map(|(_, hazard)| hazard.consequence));
    for other in judgement.blockers.iter().skip(1) {
        notes.push(format!("Also {}: {}", other.rule.id, (other.rule.explain)(&pair).notes[0]));
    }
    notes.extend(course(&pair, case));
    notes.extend(grade.excuse.map(str::to_owned));
    notes.extend(llvm_says(&pair, &judgement));
    notes.extend(assumed_cpu(&pair));
    notes.extend(required.then(|| "The settings require this call to be inlined.".to_owned()));

    let mut evidence: BTreeMap<&'static str, Evidence> = evidence.into_iter().collect();
    evidence.insert("llvm", u64::from(pair.llvm).into());
    evidence.insert("verdict", judgement.verdict.as_str().into());
    evidence.insert(
        "rules",
        judgement.blockers.iter().map(|blocker| blocker.rule.id.to_owned()).collect::<Vec<String>>().into(),
    );
    evidence.insert("in_loop", (grade.in_loops > 0).into());
    if let End::HangsOn(function) = case.landing.end {
        evidence.insert("hangs_on", program.symbol(function).into());
    }
    if pair.crosses_modules() {
        evidence.insert("callee_module", pair.callee.unit.name.into());
        notes.push(format!(
            "The caller is in {} and the callee in {}.",
            pair.caller.unit.name, pair.callee.unit.name
        ));
    }

    let mut locations: Vec<Location> = case
        .calls
        .iter()
        .take(MAX_LOCATIONS)
        .filter_map(|(edge, landing)| locate(&pair, *edge, landing))
        .collect();
    let first: Option<Location> = locations.first().cloned();
    locations.sort_unstable_by(|one, other| {
        (Some(one) != first.as_ref(), one).cmp(&(Some(other) != first.as_ref(), other))
    });
    locations.dedup();
    let sites: u32 = case.calls.len() as u32;
    let needs_no_fix: bool = case.outcome() == Outcome::Resolves;
    Finding {
        rule,
        severity: grade.severity,
        outcome: case.outcome(),
        llvm_reason: judgement.reason(),
        caller: Some(Name::new(pair.caller.symbol())),
        callee: Name::new(pair.callee.symbol()),
        via: via(program, case),
        title: title(&pair, case),
        notes,
        evidence,
        labels: place_marks(&pair, case, marks, first),
        locations,
        sites,
        fixes: if needs_no_fix { Vec::new() } else { fixes::checked(&pair, remedies) },
        group: digest(&[
            rule,
            grade.severity.as_str(),
            case.outcome().as_str(),
            &culprit(&pair, case.rule, cause),
        ]),
        fingerprint: digest(&[rule, &identity(&pair.caller), &identity(&pair.callee)]),
        harm: grade.in_loops.saturating_mul(LOOP_WEIGHT - 1).saturating_add(sites),
        module: pair.caller.unit.name.to_owned(),
        is_minor: false,
        unknown_reason: None,
    }
}

fn title(pair: &Pair<'_>, case: &Case) -> String {
    let (caller, callee): (Side<'_>, Side<'_>) = (pair.caller, pair.callee);
    let forced: &str = if pair.forced() { " is alwaysinline, but" } else { "" };
    match (case.story, case.outcome()) {
        (Story::ForcedPastRule, Outcome::Resolves) => {
            format!("alwaysinline forces {callee} into {caller}, which does no harm in the end")
        }
        (Story::ForcedPastRule, _) if !pair.forced() => {
            format!("flatten forces {callee} into {caller} against a rule")
        }
        (Story::ForcedPastRule, _) => format!("alwaysinline forces {callee} into {caller} against a rule"),
        (Story::Allowed, Outcome::Resolves) => format!("{callee} will be inlined into {caller}"),
        (Story::Allowed, Outcome::Unknown) => format!("{callee} can be inlined into {caller}"),
        (_, Outcome::Resolves) => format!("{callee} is refused in {caller}, but the call goes away later"),
        (_, Outcome::Unknown) => format!("{callee}{forced} may stay a call in {caller}"),
        _ => format!("{callee}{forced} stays a call in {caller}"),
    }
}

/// What happens to the call after its first verdict.
fn course(pair: &Pair<'_>, case: &Case) -> Option<String> {
    let (callee, holder): (Side<'_>, Side<'_>) = (pair.callee, pair.model.side(case.landing.holder));
    let first: Side<'_> = pair.model.side(pair.site.function);
    let moved: bool = !case.landing.path.is_empty();
    Some(match (case.story, case.landing.end) {
        (_, End::Deleted) => "The code that holds the call is never run, and is deleted.".to_owned(),
        (Story::RefusedAtFirst, _) => {
            format!("That inner call is inlined into {callee} first, which lifts the refusal.")
        }
        (Story::Allowed, _) if case.rule.id != rules::ELIGIBLE.id => return None,
        (Story::Allowed, End::TooCostly) if pair.caller.unit.stage == Stage::Optimized => {
            "The IR is optimised and the call is still there, so LLVM found it too costly.".to_owned()
        }
        (Story::Allowed, End::TooCostly) if pair.caller.unit.stage == Stage::Unoptimized => {
            "The module is built without optimisation, so the inliner never runs.".to_owned()
        }
        (Story::Allowed, End::TooCostly) => format!("{callee} is far above the threshold."),
        (Story::Allowed, End::Inlined) if !pair.forced() && callee.has_sole_call() => {
            format!("This is the only call to {callee}, which is local.")
        }
        (Story::Allowed, End::Inlined) if !pair.forced() => format!("{callee} is well below the threshold."),
        (Story::Allowed, _) => return None,
        (Story::ForcedPastRule, End::Inlined) => {
            format!("{first} is inlined in turn into {holder}, where the rule holds.")
        }
        (_, End::Inlined) => format!("{first} is inlined into {holder}, and there {callee} is inlined too."),
        (_, End::TooCostly) => {
            format!("{first} is inlined into {holder}, where the call is allowed but too costly.")
        }
        (_, End::HangsOn(function)) if function == holder.id => format!(
            "It hangs on whether {holder} is inlined into its own callers, which LLVM decides by cost."
        ),
        (_, End::HangsOn(_)) if moved => {
            format!("{first} is inlined into {holder}, where it hangs on the cost of {callee}.")
        }
        (_, End::HangsOn(_)) if case.rule.id == rules::x86_call_abi::RULE.id => {
            format!(
                "It hangs on whether that inner call is inlined into {callee} first, which LLVM decides by cost."
            )
        }
        (_, End::HangsOn(_)) => format!("It hangs on what the passes before the inliner make of {callee}."),
        (_, End::Blocked) if moved => {
            format!("The call is written in {first}, and is judged here once that is inlined.")
        }
        (_, End::Blocked) => return None,
    })
}

fn llvm_says(pair: &Pair<'_>, judgement: &Judgement) -> Option<String> {
    let first = judgement.blockers.first().filter(|first| first.objection.certain)?;
    Some(match first.objection.reason {
        Some(reason) => format!("LLVM {} says \"{reason}\".", pair.llvm),
        None => "LLVM skips such a call without a remark.".to_owned(),
    })
}

/// Says so when the verdict would differ if a function that names no processor had the other's.
pub(crate) fn assumed_cpu(pair: &Pair<'_>) -> Option<String> {
    let (bare, cpu): (Side<'_>, &str) =
        match (pair.caller.profile.text("target-cpu"), pair.callee.profile.text("target-cpu")) {
            (None, Some(cpu)) => (pair.caller, cpu),
            (Some(cpu), None) => (pair.callee, cpu),
            _ => return None,
        };
    let verdict = |pair: &Pair<'_>| Judgement::of(pair).verdict;
    let decides: bool = pair.program.options.cpu.is_none()
        && pair.edited(&[Edit::MachineCpu(cpu.into())], verdict) != verdict(pair);
    decides.then(|| format!("{bare} names no processor, so this assumes the default of plain opt. If your driver supplies {cpu}, pass --cpu {cpu}."))
}

/// The frames of a call and of the calls that brought it to its landing, from the innermost.
fn frames(pair: &Pair<'_>, edge: EdgeId, landing: &Landing) -> Vec<Frame> {
    sites(pair.program, edge, landing, pair.caller.id == landing.holder)
        .flat_map(|site| place::frames(pair.program, site))
        .collect()
}

fn sites<'a>(
    program: &Program<'_>,
    edge: EdgeId,
    landing: &'a Landing,
    lifted: bool,
) -> impl Iterator<Item = Site> + use<'a> {
    std::iter::once(program.site(edge)).chain(landing.path.iter().copied().filter(move |_| lifted))
}

fn locate(pair: &Pair<'_>, edge: EdgeId, landing: &Landing) -> Option<Location> {
    let frames: Vec<Frame> = frames(pair, edge, landing);
    let anywhere = || frames.iter().find(|frame| frame.line != 0).map(place::of_frame);
    place::nearest(&frames).or_else(|| place::entry_into(pair.program, pair.caller.id)).or_else(anywhere)
}

/// The functions between the caller and the callee: those that are gone from the IR, and those that will be.
pub(super) fn via(program: &Program<'_>, case: &Case) -> Vec<Name> {
    let lifted: bool =
        case.landing.end == End::Blocked || case.landing.end == End::HangsOn(case.landing.holder);
    let mut chain: Vec<Name> = Vec::new();
    for site in sites(program, case.edge(), &case.landing, lifted) {
        let mut frames: Vec<Frame> = place::frames(program, site);
        frames.pop();
        chain.extend(
            frames
                .iter()
                .map(|frame| Name::new(frame.function.linkage_name.as_ref().unwrap_or(&frame.function.name))),
        );
        chain.push(Name::new(program.symbol(site.function)));
    }
    chain.pop();
    chain.reverse();
    chain
}

fn place_marks(pair: &Pair<'_>, case: &Case, marks: Vec<Mark>, location: Option<Location>) -> Vec<Label> {
    let mut text: String = match (case.story, case.outcome()) {
        (Story::Allowed, _) => "is allowed",
        (Story::ForcedPastRule, _) => "is forced here",
        (_, Outcome::Stays) => "stays a call",
        _ => "is refused here",
    }
    .to_owned();
    let mut others: Vec<Label> = Vec::new();
    for mark in marks {
        let label: Label = labels::of_mark(pair.model, &mark);
        match mark.subject {
            Subject::Call(site) if site == pair.site => text = mark.text,
            // What is said of a callee in system code goes on the call, where the user can see it.
            Subject::Function(function, _)
                if function == pair.callee.id && label.location.is_none() && location.is_some() =>
            {
                text = format!("the callee {}", mark.text);
            }
            Subject::Call(_) if label.location.is_none() && location.is_some() => {
                text = format!("the callee {}", mark.text)
            }
            _ => others.push(label),
        }
    }
    let frames: Vec<Frame> = frames(pair, case.edge(), &case.landing);
    let wrappers = frames.split_last().into_iter().flat_map(|(_, inner)| inner).map(|frame| &frame.function);
    let wrapper = |function: &Subprogram| {
        labels::of_inlined(function, format!("is inlined into {}, and the call with it", pair.caller))
    };
    let marked = |label: &Label| others.iter().any(|other| other.location == label.location);
    let passed: Option<Label> = wrappers.filter_map(wrapper).find(|label| !marked(label));
    [labels::of_call(pair.program, pair.site, location, text)]
        .into_iter()
        .chain(others)
        .chain(passed)
        .collect()
}

/// Names what has to change, in a way that is the same for all its instances.
fn culprit(pair: &Pair<'_>, rule: &Rule, cause: Cause) -> String {
    // Instances of a generic, and the twins that a compiler makes, all come from one line.
    let function = |side: &Side<'_>| match side.unit.module.subprogram(side.node.id) {
        Some(source) if source.line != 0 && !names::is_rust(side.symbol()) => {
            format!("{}/{}:{}", source.file.directory, source.file.name, source.line)
        }
        _ => format!("{} {}", names::family(side.symbol()), owner(side)),
    };
    match cause {
        // Which call is the cheap one says nothing about the others.
        _ if rule.id == rules::ELIGIBLE.id => {
            format!("{} {}", identity(&pair.caller), identity(&pair.callee))
        }
        Cause::Caller => function(&pair.caller),
        Cause::Callee => function(&pair.callee),
        Cause::Source(name) => format!("{name} "),
        Cause::Build => format!("{} {}", source_stem(&pair.caller), source_stem(&pair.callee)),
    }
}

/// Tells a function from all others, across builds.
pub(crate) fn identity(side: &Side<'_>) -> String {
    format!("{} {}", names::stable(side.symbol()), owner(side))
}

/// Local functions of C and C++ may share a name, and so belong to their file.
fn owner<'a>(side: &Side<'a>) -> &'a str {
    if side.node.symbol.linkage.is_local() && !names::is_rust(side.symbol()) { source_stem(side) } else { "" }
}

/// The module's source without its folder, or what rustc puts after the crate's name.
fn source_stem<'a>(side: &Side<'a>) -> &'a str {
    let source: &str =
        Some(&*side.unit.module.source_filename).filter(|name| !name.is_empty()).unwrap_or(side.unit.name);
    file_name(source).split('.').next().unwrap_or_default()
}

pub(crate) fn digest(parts: &[&str]) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(parts.join("\0").as_bytes()))
}
