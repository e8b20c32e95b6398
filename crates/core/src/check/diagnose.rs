//! Makes the diagnosis of one candidate.

use inlinewhy_ir::{Frame, Subprogram};

use super::candidates::Candidate;
use super::severity;
use super::severity::Grade;
use super::{costly, stays};
use crate::finding::diagnosis::{Details, Diagnosis, Status};
use crate::finding::identity::Digest;
use crate::finding::render::{Title, Words};
use crate::finding::{fix, identity, labels, must_inline};
use crate::forecast::bottom_up::Forecast;
use crate::forecast::call_copy::{CallCopy, End};
use crate::heat::Reading;
use crate::program::call_site::{CallSite, Function};
use crate::program::stage::Stage;
use crate::program::version::Source;
use crate::program::{CallId, EdgeId, Program};
use crate::rules::explanation::{Cause, Explanation, Mark, Subject};
use crate::rules::verdict::{Judgement, assumed_cpu};
use crate::rules::{Kind, amdgpu_block_limit, noinline_call, noinline_callee, report};
use crate::source::location;
use crate::types::{Label, Location, Name, Outcome, Severity};

/// `None` when it is less severe than `least` and cannot be hot, which spares decoding its names and places.
pub(crate) fn at_least(least: Severity, forecast: &Forecast<'_>, candidate: &Candidate) -> Option<Diagnosis> {
    let program: &Program<'_> = forecast.model.program;
    let reading: Option<Reading> = program.reading(candidate.calls.iter().map(|it| program.site(it.0)));
    let may_be_hot: bool = reading.is_some()
        && matches!(candidate.outcome(), Outcome::Stays | Outcome::Unknown)
        && program.is_warm(program.site(candidate.edge()));
    let mut grade: Grade =
        Some(severity::grade(forecast, candidate)).filter(|grade| grade.severity >= least || may_be_hot)?;
    grade.why_note.take_if(|_| reading.as_ref().is_some_and(|it| it.heat.is_hot));
    let call: CallSite<'_> = candidate.call_site(forecast);
    let judgement: Judgement = Judgement::of(&call);
    let Explanation { notes, marks, evidence, remedies, cause, depends_on } =
        (candidate.rule.explain)(&call).for_user(&call);

    let mut words: Words = Words::new(Title::Call(candidate.status), Vec::new());
    let is_weighed: bool = costly::is_weighed(candidate, &call);
    let was_refused: bool =
        candidate.rule.id == report::ELIGIBLE.id && stays::former_refusal(&call).is_some();
    words.notes(notes.into_iter().filter(|_| !is_weighed && !was_refused));
    words.notes(judgement.worst_hazard(&call).map(|(_, hazard)| hazard.consequence));
    let is_echo = |rule: &str| rule == noinline_call::RULE.id && noinline_callee::marks_calls_too(&call);
    for other in judgement.blockers.iter().skip(1).filter(|it| !is_weighed && !is_echo(it.rule.id)) {
        words.note(format!("Also {}: {}", other.rule.id, (other.rule.explain)(&call).notes[0]));
    }
    words.notes(what_follows(&call, candidate, depends_on).filter(|_| !is_weighed));
    words.notes(is_weighed.then(|| amdgpu_block_limit::doubt(&call)).flatten());
    words.notes(grade.why_note.map(str::to_owned));
    words.notes(llvm_says(&call, &judgement).filter(|_| !is_weighed));
    words.notes(assumed_cpu(&call));
    words.facts(evidence);
    words.fact("llvm", u64::from(call.llvm));
    words.fact("verdict", judgement.verdict.as_str());
    if let End::DependsOn(function) = candidate.copy.end {
        words.fact("hangs_on", call.program.symbol(function));
    }

    let mut diagnosis: Diagnosis = Diagnosis {
        severity: grade.severity,
        outcome: candidate.outcome(),
        llvm_reason: judgement.reason(),
        caller: Some(Name::new(call.caller.symbol())),
        via: via(call.program, candidate),
        details: Details {
            blockers: Some(judgement.blockers.iter().map(|blocker| blocker.rule).collect()),
            is_forced: call.forced(),
            in_loops: Some(grade.in_loops),
            callee_module: call.crosses_modules().then(|| call.callee.unit.name.to_owned()),
            blames_caller: cause == Cause::Caller,
            has_library_caller: call.caller.is_system() && !call.callee.is_system(),
            other_callers: candidate.copy.other_holders,
            ..Details::default()
        },
        ..Diagnosis::new(candidate.rule, call.callee.symbol(), call.caller.unit.name, Digest::of(&[]), words)
    };
    diagnosis.locate(&candidate.calls, |(edge, copy)| locate(&call, *edge, copy));
    diagnosis.sites =
        candidate.calls.iter().fold(0, |sum, (_, copy)| sum.saturating_add(1 + copy.other_holders));
    let first: Option<Location> = diagnosis.locations.first().cloned();
    diagnosis.locations.sort_by_cached_key(|at| (Some(at) != first.as_ref(), at.clone()));
    diagnosis.locations.dedup();
    diagnosis.words.labels = place_marks(&call, candidate, marks, first);
    if diagnosis.outcome != Outcome::Resolves {
        diagnosis.remedies = fix::working(&call, remedies);
    }
    if candidate.required {
        must_inline::require(&mut diagnosis);
    }
    let (rule, cause): (&str, String) = (diagnosis.rule_id(), identity::of_cause(&call, cause));
    diagnosis.group = Digest::of(&[rule, diagnosis.severity.as_str(), diagnosis.outcome.as_str(), &cause]);
    diagnosis.fingerprint = Digest::of(&[rule, &identity::of(&call.caller), &identity::of(&call.callee)]);
    if may_be_hot {
        diagnosis.details.callee_group = Some(Digest::of(&[rule, &identity::of_cause(&call, Cause::Callee)]));
    }
    diagnosis.set_reading(reading);
    Some(diagnosis)
}

/// What happens to the call after its first verdict.
fn what_follows(call: &CallSite<'_>, candidate: &Candidate, depends_on: Option<String>) -> Option<String> {
    let (callee, holder): (Function<'_>, Function<'_>) =
        (call.callee, call.model.function(candidate.copy.holder));
    let first: Function<'_> = call.model.function(call.id.function);
    let moved: bool = !candidate.copy.path.is_empty();
    Some(match (candidate.status, candidate.copy.end) {
        (_, End::Deleted) => "The code that holds the call is never run, and is deleted.".to_owned(),
        (Status::RefusedAtFirst, _) => {
            format!("That inner call is inlined into {callee} first, which lifts the refusal.")
        }
        (Status::Allowed, _) if candidate.rule.kind != Kind::Eligible => return None,
        (Status::Allowed, _) if call.caller.unit.is_stripped => {
            "The IR has no attributes and no target triple, so what the real build does with the call, and why, is not known.".to_owned()
        }
        (Status::Allowed, End::TooCostly) if call.caller.unit.stage == Stage::Optimized => {
            let refusal = stays::former_refusal(call).map(|reason| {
                format!("When the inliner saw the call, LLVM said \"{reason}\". Later passes have removed the cause.")
            });
            refusal.or_else(|| amdgpu_block_limit::doubt(call)).unwrap_or_else(|| {
                "The IR is optimised and the call is still there, so LLVM found it too costly.".to_owned()
            })
        }
        (Status::Allowed, End::TooCostly) if call.caller.unit.stage == Stage::Unoptimized => return None,
        (Status::Allowed, End::TooCostly) => format!("{callee} is far above the threshold."),
        (Status::Allowed, End::Inlined) if !call.forced() && callee.has_sole_call() => {
            format!("This is the only call to {callee}, which is local.")
        }
        (Status::Allowed, End::Inlined) if !call.forced() => format!("{callee} is well below the threshold."),
        (Status::Allowed, _) => return None,
        (Status::ForcedPastRule, End::Inlined) => {
            format!("{first} is inlined in turn into {holder}, where the rule holds.")
        }
        (_, End::Inlined) => format!("{first} is inlined into {holder}, and there {callee} is inlined too."),
        (_, End::TooCostly) => {
            format!("{first} is inlined into {holder}, where the call is allowed but too costly.")
        }
        (_, End::DependsOn(function)) if function == holder.id => format!(
            "The call may still go if {holder} is inlined into its own callers, which LLVM decides by cost."
        ),
        (_, End::DependsOn(_)) if moved => {
            format!("{first} is inlined into {holder}, where the cost of {callee} decides.")
        }
        (_, End::DependsOn(_)) => {
            let earlier_passes = || format!("what the passes before the inliner make of {callee}");
            format!("The outcome depends on {}.", depends_on.unwrap_or_else(earlier_passes))
        }
        (_, End::Blocked) if moved => {
            format!("The call is written in {first}, and is judged here once that is inlined.")
        }
        (_, End::Blocked | End::NotFollowed) => return None,
    })
}

fn llvm_says(call: &CallSite<'_>, judgement: &Judgement) -> Option<String> {
    let first = judgement.blockers.first().filter(|first| first.objection.certain)?;
    let Some(reason) = first.objection.reason else {
        return Some("LLVM skips such a call without a remark.".to_owned());
    };
    // A body that was there only for inlining is gone, and what the compiler said of it stands.
    if call.callee.node.body.is_none() && call.remark().is_some_and(|said| said.reason != reason) {
        return None;
    }
    Some(match call.program.version.source {
        Source::Assumed | Source::Newer(_) => {
            format!("By the rules of LLVM {}, the reason is \"{reason}\".", call.llvm)
        }
        // No inliner has seen this call yet.
        source if source == Source::Forecast || call.crosses_modules() => {
            format!("LLVM {} would say \"{reason}\".", call.llvm)
        }
        _ => format!("LLVM {} says \"{reason}\".", call.llvm),
    })
}

/// The frames of a call and of the calls that brought it to where it ends, from the innermost.
fn frames(call: &CallSite<'_>, edge: EdgeId, copy: &CallCopy) -> Vec<Frame> {
    sites(call.program, edge, copy, call.caller.id == copy.holder)
        .flat_map(|site| location::frames(call.program, site))
        .collect()
}

fn sites<'a>(
    program: &Program<'_>,
    edge: EdgeId,
    copy: &'a CallCopy,
    lifted: bool,
) -> impl Iterator<Item = CallId> + use<'a> {
    std::iter::once(program.site(edge)).chain(copy.path.iter().copied().filter(move |_| lifted))
}

fn locate(call: &CallSite<'_>, edge: EdgeId, copy: &CallCopy) -> Option<Location> {
    let frames: Vec<Frame> = frames(call, edge, copy);
    let anywhere = || frames.iter().find(|frame| frame.line != 0).map(location::of_frame);
    location::nearest(&frames)
        .or_else(|| location::of_merged(&frames))
        .or_else(|| location::entry_into(call.program, call.caller.id))
        .or_else(|| location::of_function(&call.callee.unit.module.subprogram(call.callee.node.id)?))
        .or_else(anywhere)
}

/// The functions between the caller and the callee: those that are gone from the IR, and those that will be.
pub(super) fn via(program: &Program<'_>, candidate: &Candidate) -> Vec<Name> {
    let lifted: bool =
        candidate.copy.end == End::Blocked || candidate.copy.end == End::DependsOn(candidate.copy.holder);
    let mut chain: Vec<Name> = Vec::new();
    for site in sites(program, candidate.edge(), &candidate.copy, lifted) {
        let mut frames: Vec<Frame> = location::frames(program, site);
        frames.pop();
        chain.extend(frames.iter().map(location::name_of));
        chain.push(Name::new(program.symbol(site.function)));
    }
    chain.pop();
    chain.reverse();
    chain
}

fn place_marks(
    call: &CallSite<'_>,
    candidate: &Candidate,
    marks: Vec<Mark>,
    location: Option<Location>,
) -> Vec<Label> {
    let mut text: String = match (candidate.status, candidate.outcome()) {
        (Status::Allowed, _) => "is allowed",
        (Status::ForcedPastRule, _) => "is forced here",
        (_, Outcome::Stays) => "stays a call",
        _ => "is refused here",
    }
    .to_owned();
    let mut others: Vec<Label> = Vec::new();
    for mark in marks {
        let label: Label = labels::of_mark(call.model, &mark);
        match mark.subject {
            Subject::Call(site) if site == call.id => text = mark.text,
            // What is said of a callee in system code goes on the call, where the user can see it.
            Subject::Function(function, _)
                if function == call.callee.id && label.location.is_none() && location.is_some() =>
            {
                text = format!("the callee {}", mark.text);
            }
            Subject::Call(_) if label.location.is_none() && location.is_some() => {
                text = format!("the callee {}", mark.text)
            }
            _ => others.push(label),
        }
    }
    let frames: Vec<Frame> = frames(call, candidate.edge(), &candidate.copy);
    let wrappers = frames.split_last().into_iter().flat_map(|(_, inner)| inner).map(|frame| &frame.function);
    let wrapper = |function: &Subprogram| {
        labels::of_absent(
            function,
            "; through ",
            format!("is inlined into {}, and the call with it", call.caller),
        )
    };
    let marked = |label: &Label| others.iter().any(|other| other.location == label.location);
    let passed: Option<Label> = wrappers.filter_map(wrapper).find(|label| !marked(label));
    [labels::of_call(call.program, call.id, location, text)].into_iter().chain(others).chain(passed).collect()
}
