//! Picks the finding that answers each miss. Optimised IR is trusted first, then the log, then a forecast.

use std::cell::OnceCell;

use inlinewhy_ir::Linkage;
use rustc_hash::FxHashMap;

use super::from_remark::MissedCall;
use super::history::LogOutcome;
use super::match_ir::{IrIndex, IrMatch};
use super::reasons::{NO_DEFINITION, Reason};
use super::{elimination, pages, reasons, too_costly};
use crate::check::candidates::Candidate;
use crate::check::diagnose;
use crate::cost::model::CostModel;
use crate::finding::diagnosis::{Details, Diagnosis, Status};
use crate::finding::identity::Digest;
use crate::finding::rank::Precedence;
use crate::finding::{fix, labels, must_inline};
use crate::forecast::bottom_up::Forecast;
use crate::forecast::call_copy::{CallCopy, End};
use crate::heat::Reading;
use crate::heat::names_only::LogHeat;
use crate::log::{Miss, MissId, Word};
use crate::options::Options;
use crate::program::call_site::{CallSite, Model};
use crate::program::stage::Stage;
use crate::rules::explanation::{Explanation, Subject};
use crate::rules::verdict::{Blocker, Judgement, Verdict};
use crate::rules::{Kind, explanation};
use crate::symbol;
use crate::types::{Name, Outcome, Severity};

enum Reply {
    /// The first accounts for the remarks; any others are the same call in other modules.
    Diagnoses(Vec<Diagnosis>),
    /// The call was judged again, and that refusal has the answer.
    SameAs(MissId),
}

struct Answering<'a> {
    ir: &'a IrIndex<'a>,
    options: &'a Options,
    log_heat: Option<&'a LogHeat<'a>>,
    models: &'a [Model<'a>],
    forecasts: Vec<OnceCell<Forecast<'a>>>,
    costs: Vec<CostModel<'a>>,
    /// For each function, the remarks of conflicts that it has a part in.
    conflicts: FxHashMap<Word, u64>,
}

pub(super) fn all(ir: &IrIndex<'_>, options: &Options, log_heat: Option<&LogHeat<'_>>) -> Vec<Diagnosis> {
    let misses = || ir.log.misses.values();
    let models: Vec<Model<'_>> = ir.programs.iter().copied().map(Model::new).collect();
    let mut conflicts: FxHashMap<Word, u64> = FxHashMap::default();
    for miss in misses().filter(|miss| Reason::find(ir.log.text(miss.reason)).is_none_or(Reason::is_conflict))
    {
        [miss.caller, miss.callee]
            .into_iter()
            .for_each(|word| *conflicts.entry(word).or_default() += miss.remarks);
    }
    let forecasts: Vec<_> = models.iter().map(|_| OnceCell::new()).collect();
    let costs: Vec<CostModel<'_>> = ir.programs.iter().copied().map(CostModel::new).collect();
    let answering: Answering<'_> =
        Answering { ir, options, log_heat, models: &models, forecasts, costs, conflicts };

    let mut answers: Vec<Diagnosis> = Vec::new();
    let mut known: FxHashMap<(Digest, Option<Name>, Name), usize> = FxHashMap::default();
    let mut add = |mut diagnosis: Diagnosis| {
        let key = (diagnosis.fingerprint, diagnosis.caller.clone(), diagnosis.callee.clone());
        *known.entry(key).or_insert_with(|| {
            diagnosis.details.remarks = Some(0);
            answers.push(diagnosis);
            answers.len() - 1
        })
    };
    let slots: Vec<Result<usize, MissId>> = (misses().enumerate())
        .map(|(id, miss)| match answering.reply(id, miss) {
            Reply::Diagnoses(diagnoses) => Ok(diagnoses.into_iter().map(&mut add).collect::<Vec<usize>>()[0]),
            Reply::SameAs(later) => Err(later),
        })
        .collect();
    for (mut slot, miss) in slots.iter().copied().zip(misses()) {
        let details: &mut Details = loop {
            match slot {
                Ok(index) => break &mut answers[index].details,
                Err(later) => slot = slots[later],
            }
        };
        *details.remarks.get_or_insert(0) += miss.remarks;
        details.hotness = details.hotness.max(miss.hotness);
    }
    unite_block_limits(ir, &mut answers);
    answers
}

impl<'a> Answering<'a> {
    fn reply(&self, id: MissId, miss: &'a Miss) -> Reply {
        let ir: &IrIndex<'_> = self.ir;
        let cloned = |diagnoses: Vec<&Diagnosis>| Reply::Diagnoses(diagnoses.into_iter().cloned().collect());
        let one = |diagnosis: Diagnosis| Reply::Diagnoses(vec![diagnosis]);
        let (checked, is_fact): (Vec<&Diagnosis>, bool) = ir.in_caller(miss);
        let forecast: Option<Outcome> = checked.iter().map(|diagnosis| diagnosis.outcome).max();
        let missed: MissedCall<'_> = MissedCall::new(ir, miss);
        let is_in_optimized_ir: bool = (missed.found.filter(|_| missed.words() != NO_DEFINITION))
            .is_some_and(|found| {
                found.edge.is_some()
                    && found.program.units.len() == 1
                    && ir.is_final(found.index, found.caller)
            });
        let is_gone: bool = ir.is_gone(miss);
        match ir.history.outcome(id) {
            // The IR is from before a link, in which the log saw the call inlined.
            LogOutcome::Inlined(outer)
                if outer == miss.caller && !is_in_optimized_ir && forecast != Some(Outcome::Resolves) =>
            {
                return one(missed.resolved(Some(outer)));
            }
            _ if is_fact => return cloned(checked),
            _ if is_in_optimized_ir => return one(self.left(&missed)),
            _ if forecast == Some(Outcome::Stays) && !is_gone && self.is_exported(&missed) => {
                return cloned(checked);
            }
            // A call that was too costly here keeps that cause, whatever stops its copies.
            LogOutcome::Moved(later) if miss.cost.is_none() || ir.log.misses[later].cost.is_some() => {
                return Reply::SameAs(later);
            }
            LogOutcome::Inlined(_) if forecast == Some(Outcome::Resolves) => return cloned(checked),
            LogOutcome::Inlined(outer) => return one(missed.resolved(Some(outer))),
            LogOutcome::Moved(_) | LogOutcome::Open => {}
        }
        let (moved, is_moved_fact): (Vec<&Diagnosis>, bool) = ir.in_outer_callers(miss);
        let is_refuted: bool = match forecast {
            Some(Outcome::Unknown) => ir.history.keeps(miss.caller),
            Some(Outcome::Resolves) => ir.log.inlined > 0 && ir.history.is_still_called(miss.caller),
            _ => false,
        };
        if is_gone {
            let is_mystery: bool = missed.reason().is_some_and(Reason::is_conflict)
                && forecast.is_none()
                && self.obstacle(&missed).is_none();
            one(if is_mystery { elimination::vanished(&missed) } else { missed.resolved(None) })
        } else if !is_moved_fact && forecast.is_some() && !is_refuted {
            cloned(checked)
        } else if !moved.is_empty() && (is_moved_fact || !is_refuted) {
            cloned(moved)
        } else if ir.is_gone_from_outer_callers(miss) {
            one(missed.resolved(None))
        } else {
            one(self.left(&missed))
        }
    }

    /// Whether the caller's own copy remains, wherever else it is inlined.
    fn is_exported(&self, missed: &MissedCall<'_>) -> bool {
        missed.found.is_some_and(|found| {
            let node = &found.program.graph[found.caller];
            node.symbol.linkage == Linkage::External || node.referrer.is_some()
        })
    }

    fn call_site(&self, missed: &MissedCall<'_>) -> Option<CallSite<'a>> {
        let found: IrMatch<'_> = missed.found?;
        Some(match self.ir.origin(missed.miss, &found) {
            Some(edge) => {
                self.models[found.index].call_site(found.caller, found.callee, found.program.site(edge))
            }
            None => self.models[found.index].call_site(found.caller, found.callee, found.site()?),
        })
    }

    /// The rule between the two functions that gives the remark's reason. The remark settles any doubt.
    fn obstacle(&self, missed: &MissedCall<'_>) -> Option<(CallSite<'a>, Blocker)> {
        let call: CallSite<'a> = self.call_site(missed)?;
        let agrees = |blocker: &Blocker| {
            blocker.objection.reason.is_some_and(|own| reasons::agree(own, missed.words()))
        };
        Judgement::of(&call).blockers.into_iter().find(agrees).map(|blocker| (call, blocker))
    }

    /// The finding for a call that, for all we know, is still there.
    fn left(&self, missed: &MissedCall<'_>) -> Diagnosis {
        let (reason, reading): (Option<Reason>, Option<Reading>) = (missed.reason(), self.reading(missed));
        let mut diagnosis: Diagnosis = match (reason, reason.and_then(|reason| reason.rule)) {
            _ if missed.words() == NO_DEFINITION => missed.no_definition(),
            (Some(reason), _) if !reason.is_by_rule() => {
                // Only a finding that may be shown is worth decoding functions for.
                let is_shown: bool = self.options.notes
                    || self.options.must_inline.is_some()
                    || reading.as_ref().is_some_and(|it| it.heat.is_hot);
                too_costly::diagnosis(
                    missed,
                    missed.found.filter(|_| is_shown).map(|found| &self.costs[found.index]),
                )
            }
            (reason, rule) => match (self.obstacle(missed), reason.zip(rule)) {
                (Some((call, blocker)), _) => self.diagnosed(missed, &call, blocker),
                (None, Some((reason, rule))) => missed.by_rule(reason, rule),
                (None, None) => self.unaccounted(missed),
            },
        };
        diagnosis.details.callee_group =
            Some(Digest::of(&[diagnosis.rule.id, &symbol::family(&diagnosis.callee.symbol)]));
        diagnosis.set_reading(reading);
        let is_required: bool = (self.options.must_inline.as_ref().zip(diagnosis.caller.as_ref()))
            .is_some_and(|(required, caller)| required(caller, &diagnosis.callee));
        if is_required && !pages::needs_ir(diagnosis.rule) {
            must_inline::require(&mut diagnosis);
        }
        if diagnosis.details.is_required {
            diagnosis.group = Digest::of(&[diagnosis.rule_id(), &diagnosis.group.to_string()]);
        }
        diagnosis
    }

    /// By the IR where it has the call, and else by the names.
    fn reading(&self, missed: &MissedCall<'_>) -> Option<Reading> {
        let Some(IrMatch { program, caller, callee, .. }) = missed.found.filter(|it| it.edge.is_some())
        else {
            return self.log_heat?.reading(missed.miss, self.options);
        };
        program.heats()?;
        let edges = program.calls_from(caller).filter(|&edge| program.callee(edge) == callee);
        program.reading(edges.map(|edge| program.site(edge)))
    }

    fn unaccounted(&self, missed: &MissedCall<'_>) -> Diagnosis {
        let (miss, is_conflict): (&Miss, bool) = (missed.miss, missed.reason().is_some());
        if let Some(call) = self
            .call_site(missed)
            .filter(|call| is_conflict && Judgement::of(call).verdict != Verdict::Unknown)
        {
            return elimination::diagnosis(missed, &call);
        }
        // The one in more conflicts, unless it is a small helper that a big function keeps refusing.
        let share = |word: Word| (self.ir.history.is_huge(word), self.conflicts[&word]);
        let mut diagnosis: Diagnosis =
            missed.needs_ir(if share(miss.caller) > share(miss.callee) { miss.caller } else { miss.callee });
        if self.ir.has_final_ir() && !self.ir.has(miss.caller) && !self.ir.history.keeps(miss.caller) {
            diagnosis.severity = Severity::Note;
            diagnosis
                .words
                .note(format!("{} was probably inlined, and the call judged again there.", missed.caller));
            diagnosis.group = diagnosis.group.and(&["inlined"]);
        }
        diagnosis
    }

    /// What a check would say, had it known that the call reaches this caller.
    fn diagnosed(&self, missed: &MissedCall<'_>, call: &CallSite<'_>, blocker: Blocker) -> Diagnosis {
        let origin = missed.found.and_then(|found| Some((found.index, self.ir.origin(missed.miss, &found)?)));
        let Some((index, edge)) = origin.filter(|_| blocker.objection.certain) else {
            return without_call(missed, call, blocker);
        };
        let forecast: &Forecast<'_> = self.forecasts[index].get_or_init(|| match call.caller.unit.stage {
            Stage::BeforeInlining => Forecast::new(&self.models[index]),
            _ => Forecast::none(&self.models[index]),
        });
        let stays: bool = self.ir.history.keeps(missed.miss.caller) || self.is_exported(missed);
        let copy: CallCopy =
            CallCopy::here(call.caller.id, if stays { End::Blocked } else { End::DependsOn(call.caller.id) });
        let calls: Vec<_> = vec![(edge, copy.clone())];
        let candidate: Candidate =
            Candidate { calls, copy, status: Status::Refused, rule: blocker.rule, required: false };
        diagnose::at_least(Severity::Note, forecast, &candidate).expect("nothing is less than a note")
    }
}

/// For a call that this IR does not show, such as one that is still made through a pointer.
fn without_call(missed: &MissedCall<'_>, call: &CallSite<'_>, blocker: Blocker) -> Diagnosis {
    let explanation: Explanation = (blocker.rule.explain)(call);
    let blames_caller: bool = explanation.cause == explanation::Cause::Caller;
    let mut diagnosis: Diagnosis =
        missed.diagnosis(blocker.rule, if blames_caller { missed.miss.caller } else { missed.miss.callee });
    diagnosis.details.blames_caller = blames_caller;
    diagnosis.words.notes(explanation.notes);
    diagnosis.words.note(format!("LLVM says \"{}\".", missed.words()));
    diagnosis.words.facts(explanation.evidence);
    let on_functions = explanation.marks.iter().filter(|mark| matches!(mark.subject, Subject::Function(..)));
    diagnosis.words.labels.extend(on_functions.map(|mark| labels::of_mark(call.model, mark)));
    diagnosis.remedies = fix::working(call, explanation.remedies);
    if blocker.rule.kind == Kind::Limit {
        diagnosis.severity = Severity::Warning;
    }
    diagnosis
}

/// Makes one group of the calls into and out of one oversized function, measured or inferred, and says
/// what made it grow.
fn unite_block_limits(ir: &IrIndex<'_>, diagnoses: &mut [Diagnosis]) {
    let limits = diagnoses.iter_mut().filter(|it| it.rule.kind == Kind::Limit && !it.details.is_required);
    let (inferred, measured): (Vec<&mut Diagnosis>, Vec<&mut Diagnosis>) =
        limits.partition(|it| it.details.is_inferred);
    let mut groups: FxHashMap<Digest, Digest> = FxHashMap::default();
    for diagnosis in measured {
        let bigger: &str = &diagnosis
            .caller
            .as_ref()
            .filter(|_| diagnosis.details.blames_caller)
            .unwrap_or(&diagnosis.callee)
            .symbol;
        let word: Option<Word> = ir.log.words.get_index_of(bigger).map(|index| Word(index as u32));
        if let Some(growth) = word.and_then(|word| ir.history.growth(word)) {
            diagnosis.words.insert_note(1, format!("`{}` {growth}", symbol::short(bigger)));
        }
        if diagnosis.severity > Severity::Note {
            groups.insert(Digest::of(&[diagnosis.rule.id, &symbol::family(bigger)]), diagnosis.group);
        }
    }
    for diagnosis in inferred {
        // What was measured speaks for the group.
        if let Some(&group) = groups.get(&diagnosis.group) {
            (diagnosis.group, diagnosis.details.precedence) = (group, Precedence::Last);
        }
    }
}
