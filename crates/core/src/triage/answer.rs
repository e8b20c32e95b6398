//! Picks the finding that answers each miss. Optimised IR is trusted first, then the log, then a forecast.

use std::cell::OnceCell;

use inlinewhy_ir::Linkage;
use rustc_hash::FxHashMap;

use super::course::Fate;
use super::join::{Join, Meeting};
use super::log::{Miss, MissId, Word};
use super::reasons::{self, NO_DEFINITION, Reason};
use super::told::Told;
use super::{cost, elimination, pages};
use crate::diagnosis::cases::{Case, Story};
use crate::diagnosis::{self, describe::digest, fixes};
use crate::judge::{Blocker, Judgement, Verdict};
use crate::model::{Model, Pair};
use crate::outcome::lift::{End, Landing};
use crate::outcome::settle::Forecast;
use crate::program::stage::Stage;
use crate::rules::{self, amdgpu_block_limit};
use crate::{Evidence, Finding, Options, Outcome, Severity, names};

/// A finding, with the remarks that it accounts for.
pub(super) struct Answer {
    pub finding: Finding,
    pub remarks: u64,
    pub hotness: Option<u64>,
}

pub(super) type Answers = Vec<Answer>;

impl Answer {
    pub(super) fn into_finding(self) -> Finding {
        let mut finding: Finding = self.finding;
        finding.evidence.insert("remarks", self.remarks.into());
        if let Some(hotness) = self.hotness {
            finding.evidence.insert("hotness", hotness.into());
            finding.harm = finding.harm.saturating_add(hotness.try_into().unwrap_or(u32::MAX));
        }
        finding
    }
}

enum Reply {
    /// The first accounts for the remarks; any others are the same call in other modules.
    Findings(Vec<Finding>),
    /// The call was judged again, and that refusal has the answer.
    SameAs(MissId),
}

struct Answering<'a> {
    join: &'a Join<'a>,
    options: &'a Options,
    models: &'a [Model<'a>],
    forecasts: Vec<OnceCell<Forecast<'a>>>,
    /// For each function, the remarks of conflicts that it has a part in.
    conflicts: FxHashMap<Word, u64>,
}

pub(super) fn all(join: &Join<'_>, options: &Options) -> Answers {
    let misses = || join.log.misses.values();
    let models: Vec<Model<'_>> = join.programs.iter().copied().map(Model::new).collect();
    let mut conflicts: FxHashMap<Word, u64> = FxHashMap::default();
    for miss in
        misses().filter(|miss| Reason::find(join.log.text(miss.reason)).is_none_or(Reason::is_conflict))
    {
        [miss.caller, miss.callee]
            .into_iter()
            .for_each(|word| *conflicts.entry(word).or_default() += miss.remarks);
    }
    let forecasts: Vec<_> = models.iter().map(|_| OnceCell::new()).collect();
    let answering: Answering<'_> = Answering { join, options, models: &models, forecasts, conflicts };

    let mut answers: Answers = Vec::new();
    let mut known: FxHashMap<String, usize> = FxHashMap::default();
    let mut add = |finding: Finding| {
        let caller: &str = finding.caller.as_ref().map_or("", |caller| &caller.symbol);
        *known.entry(digest(&[&finding.fingerprint, caller, &finding.callee.symbol])).or_insert_with(|| {
            answers.push(Answer { finding, remarks: 0, hotness: None });
            answers.len() - 1
        })
    };
    let slots: Vec<Result<usize, MissId>> = (misses().enumerate())
        .map(|(id, miss)| match answering.reply(id, miss) {
            Reply::Findings(findings) => Ok(findings.into_iter().map(&mut add).collect::<Vec<usize>>()[0]),
            Reply::SameAs(later) => Err(later),
        })
        .collect();
    for (mut slot, miss) in slots.iter().copied().zip(misses()) {
        let answer: &mut Answer = loop {
            match slot {
                Ok(index) => break &mut answers[index],
                Err(later) => slot = slots[later],
            }
        };
        answer.remarks += miss.remarks;
        answer.hotness = answer.hotness.max(miss.hotness);
    }
    unite_block_limits(join, &mut answers);
    answers
}

impl<'a> Answering<'a> {
    fn reply(&self, id: MissId, miss: &'a Miss) -> Reply {
        let join: &Join<'_> = self.join;
        let cloned = |findings: Vec<&Finding>| Reply::Findings(findings.into_iter().cloned().collect());
        let one = |finding: Finding| Reply::Findings(vec![finding]);
        let (checked, is_fact): (Vec<&Finding>, bool) = join.in_caller(miss);
        let forecast: Option<Outcome> = checked.iter().map(|finding| finding.outcome).max();
        let told: Told<'_> = Told::new(join, miss);
        let is_in_optimized_ir: bool =
            (told.meeting.filter(|_| told.words() != NO_DEFINITION)).is_some_and(|meeting| {
                meeting.edge.is_some()
                    && meeting.program.units.len() == 1
                    && join.is_final(meeting.index, meeting.caller)
            });
        let is_gone: bool = join.is_gone(miss);
        match join.course.fate(id) {
            // The IR is from before a link, in which the log saw the call inlined.
            Fate::Inlined(host)
                if host == miss.caller && !is_in_optimized_ir && forecast != Some(Outcome::Resolves) =>
            {
                return one(told.resolved(Some(host)));
            }
            _ if is_fact => return cloned(checked),
            _ if is_in_optimized_ir => return one(self.left(&told)),
            _ if forecast == Some(Outcome::Stays) && !is_gone && self.is_exported(&told) => {
                return cloned(checked);
            }
            // A call that was too costly here keeps that cause, whatever stops its copies.
            Fate::Moved(later) if miss.cost.is_none() || join.log.misses[later].cost.is_some() => {
                return Reply::SameAs(later);
            }
            Fate::Inlined(_) if forecast == Some(Outcome::Resolves) => return cloned(checked),
            Fate::Inlined(host) => return one(told.resolved(Some(host))),
            Fate::Moved(_) | Fate::Open => {}
        }
        let (moved, is_moved_fact): (Vec<&Finding>, bool) = join.in_hosts(miss);
        let is_refuted: bool = match forecast {
            Some(Outcome::Unknown) => join.course.keeps(miss.caller),
            Some(Outcome::Resolves) => join.log.inlined > 0 && join.course.is_still_called(miss.caller),
            _ => false,
        };
        if is_gone {
            let is_mystery: bool = told.reason().is_some_and(Reason::is_conflict)
                && forecast.is_none()
                && self.obstacle(&told).is_none();
            one(if is_mystery { elimination::vanished(&told) } else { told.resolved(None) })
        } else if !is_moved_fact && forecast.is_some() && !is_refuted {
            cloned(checked)
        } else if !moved.is_empty() && (is_moved_fact || !is_refuted) {
            cloned(moved)
        } else if join.is_gone_from_hosts(miss) {
            one(told.resolved(None))
        } else {
            one(self.left(&told))
        }
    }

    /// Whether the caller's own copy remains, wherever else it is inlined.
    fn is_exported(&self, told: &Told<'_>) -> bool {
        told.meeting.is_some_and(|meeting| {
            let node = &meeting.program.graph[meeting.caller];
            node.symbol.linkage == Linkage::External || node.referrer.is_some()
        })
    }

    fn pair(&self, told: &Told<'_>) -> Option<Pair<'a>> {
        let meeting: Meeting<'_> = told.meeting?;
        Some(match self.join.origin(told.miss, &meeting) {
            Some(edge) => {
                self.models[meeting.index].pair(meeting.caller, meeting.callee, meeting.program.site(edge))
            }
            None => self.models[meeting.index].pair(meeting.caller, meeting.callee, meeting.site()?),
        })
    }

    /// The rule between the two functions that gives the remark's reason. The remark settles any doubt.
    fn obstacle(&self, told: &Told<'_>) -> Option<(Pair<'a>, Blocker)> {
        let pair: Pair<'a> = self.pair(told)?;
        let agrees =
            |blocker: &Blocker| blocker.objection.reason.is_some_and(|own| reasons::agree(own, told.words()));
        Judgement::of(&pair).blockers.into_iter().find(agrees).map(|blocker| (pair, blocker))
    }

    /// The finding for a call that, for all we know, is still there.
    fn left(&self, told: &Told<'_>) -> Finding {
        let reason: Option<Reason> = told.reason();
        let mut finding: Finding = match (reason, reason.and_then(Reason::rule)) {
            _ if told.words() == NO_DEFINITION => told.no_definition(),
            (Some(reason), _) if !reason.is_by_rule() => cost::finding(told, self.options.notes),
            (reason, rule) => match (self.obstacle(told), reason.zip(rule)) {
                (Some((pair, blocker)), _) => self.diagnosed(told, &pair, blocker),
                (None, Some((reason, rule))) => told.by_rule(reason, rule),
                (None, None) => self.unaccounted(told),
            },
        };
        let is_required: bool = (self.options.must_inline.as_ref().zip(finding.caller.as_ref()))
            .is_some_and(|(required, caller)| required(caller, &finding.callee));
        if is_required && finding.outcome != Outcome::Resolves && !pages::needs_ir(finding.rule) {
            finding.rule = rules::MUST_INLINE.id;
            finding.severity =
                if finding.outcome == Outcome::Stays { Severity::Error } else { Severity::Warning };
            finding.notes.push("The settings require this call to be inlined.".to_owned());
            finding.group = digest(&[finding.rule, &finding.group]);
        }
        finding
    }

    fn unaccounted(&self, told: &Told<'_>) -> Finding {
        let (miss, is_conflict): (&Miss, bool) = (told.miss, told.reason().is_some());
        if let Some(pair) =
            self.pair(told).filter(|pair| is_conflict && Judgement::of(pair).verdict != Verdict::Unknown)
        {
            return elimination::finding(told, &pair);
        }
        // The one in more conflicts, unless it is a small helper that a big function keeps refusing.
        let share = |word: Word| (self.join.course.is_huge(word), self.conflicts[&word]);
        let mut finding: Finding =
            told.needs_ir(if share(miss.caller) > share(miss.callee) { miss.caller } else { miss.callee });
        if self.join.has_final_ir() && !self.join.has(miss.caller) && !self.join.course.keeps(miss.caller) {
            finding.severity = Severity::Note;
            finding
                .notes
                .push(format!("{} was probably inlined, and the call judged again there.", told.caller));
            finding.group = digest(&[&finding.group, "inlined"]);
        }
        finding
    }

    /// What a check would say, had it known that the call reaches this caller.
    fn diagnosed(&self, told: &Told<'_>, pair: &Pair<'_>, blocker: Blocker) -> Finding {
        let origin =
            told.meeting.and_then(|meeting| Some((meeting.index, self.join.origin(told.miss, &meeting)?)));
        let Some((index, edge)) = origin.filter(|_| blocker.objection.certain) else {
            return without_call(told, pair, blocker);
        };
        let forecast: &Forecast<'_> = self.forecasts[index].get_or_init(|| match pair.caller.unit.stage {
            Stage::BeforeInlining => Forecast::new(&self.models[index]),
            _ => Forecast::none(&self.models[index]),
        });
        let stays: bool = self.join.course.keeps(told.miss.caller) || self.is_exported(told);
        let landing: Landing =
            Landing::here(pair.caller.id, if stays { End::Blocked } else { End::HangsOn(pair.caller.id) });
        let calls: Vec<_> = vec![(edge, landing.clone())];
        diagnosis::finding(
            forecast,
            &Case { calls, landing, story: Story::Refused, rule: blocker.rule, required: false },
        )
    }
}

/// For a call that this IR does not show, such as one that is still made through a pointer.
fn without_call(told: &Told<'_>, pair: &Pair<'_>, blocker: Blocker) -> Finding {
    let explanation = (blocker.rule.explain)(pair);
    let is_callers: bool = explanation.cause == crate::explanation::Cause::Caller;
    let mut finding: Finding =
        told.finding(blocker.rule, if is_callers { told.miss.caller } else { told.miss.callee });
    finding.notes = explanation.notes;
    finding.notes.push(format!("LLVM says \"{}\".", told.words()));
    finding.evidence.extend(explanation.evidence);
    let on_functions = (explanation.marks.iter())
        .filter(|mark| matches!(mark.subject, crate::explanation::Subject::Function(..)));
    finding.labels.extend(on_functions.map(|mark| diagnosis::labels::of_mark(pair.model, mark)));
    finding.fixes = fixes::checked(pair, explanation.remedies);
    if blocker.rule.kind == rules::Kind::Limit {
        finding.severity = Severity::Warning;
    }
    finding
}

/// Makes one group of the calls into and out of one oversized function, measured or inferred, and says
/// what made it grow.
fn unite_block_limits(join: &Join<'_>, answers: &mut Answers) {
    let is_inferred = |finding: &Finding| finding.evidence.contains_key("inferred");
    let bigger = |finding: &Finding| -> Option<String> {
        let blocks = |key: &str| {
            if let Some(Evidence::Number(count)) = finding.evidence.get(key) { *count } else { 0 }
        };
        let caller: &str = &finding.caller.as_ref()?.symbol;
        Some(
            if blocks("caller_blocks") > blocks("callee_blocks") { caller } else { &finding.callee.symbol }
                .to_owned(),
        )
    };
    let mut findings: Vec<&mut Finding> = (answers.iter_mut().map(|answer| &mut answer.finding))
        .filter(|finding| finding.rule == amdgpu_block_limit::RULE.id)
        .collect();
    let mut groups: FxHashMap<String, String> = FxHashMap::default();
    for finding in findings.iter_mut().filter(|finding| !is_inferred(finding)) {
        let Some(symbol) = bigger(finding) else { continue };
        let word: Option<Word> = join.log.words.get_index_of(&*symbol).map(|index| Word(index as u32));
        if let Some(growth) = word.and_then(|word| join.course.growth(word)) {
            let name: String = names::short(&symbol);
            finding.notes.insert(1, growth.replacen("It", &format!("`{name}`"), 1));
        }
        if finding.severity > Severity::Note {
            groups.insert(digest(&[finding.rule, &names::family(&symbol)]), finding.group.clone());
        }
    }
    for finding in findings.iter_mut().filter(|finding| is_inferred(finding)) {
        // What was measured speaks for the group.
        if let Some(group) = groups.get(&finding.group) {
            (finding.group, finding.harm) = (group.clone(), 0);
        }
    }
}
