//! Takes a call up the graph with the functions that hold it, and finds where it ends.
//!
//! The work is shared three ways: each function's destinations are found once, a call is judged once
//! for each class of caller, and the calls of one function that get the same answers share a walk.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::bottom_up::Forecast;
use super::call_copy::{CallCopy, End, StepId, Walk};
use super::destinations::{DestinationMap, Destinations};
use crate::cost::estimate::Decision;
use crate::program::call_site::CallSite;
use crate::program::control_flow::Frequency;
use crate::program::{CallId, EdgeId, FunctionId, Program};
use crate::rules::verdict::{CallerClass, Judgement};

/// The functions that all walks of a program together may visit. The rule `not-followed` states it.
const MAX_STEPS: usize = 30_000_000;
/// Past this many pairs of a carried call and a function that it ends in, alike functions are counted.
const MAX_LISTED_PAIRS: usize = 10_000;
/// So few functions, or so few carried calls, grow no faster than the input.
const FEW_HOLDERS: usize = 16;
const FEW_CALLS: usize = 2;
/// The same for pairs of one call's sites and those functions.
const MAX_LISTED_SITES: usize = 1_000_000;

/// What is asked about a call in each function that it reaches.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Question {
    IsRefused,
    /// For a forced call: whether a rule that it overrides does harm there.
    DoesHarm,
}

/// A class of caller, and whether the call is still the only one to a local function.
type Situation<'a> = (CallerClass<'a>, bool);
/// For each situation that a walk met, a function in it, and how the call ends there.
type Answers<'a> = FxHashMap<Situation<'a>, (FunctionId, End)>;
/// All that the answers depend on, besides the situation.
type CallLikeness = (Question, FunctionId, u64, Frequency, bool);

pub(crate) struct CallFollower<'a> {
    forecast: &'a Forecast<'a>,
    program: &'a Program<'a>,
    destinations: DestinationMap<'a>,
    steps_left: usize,
    /// The walks from the function that was asked about last.
    recent: Vec<(FunctionId, bool, Answers<'a>, Rc<Walk>)>,
    /// The functions from which such a call reaches none that would take it.
    dead_ends: FxHashSet<(CallLikeness, FunctionId)>,
}

/// One call on its way up.
struct Followed<'a> {
    edge: EdgeId,
    question: Question,
    answers: Answers<'a>,
}

impl<'a> CallFollower<'a> {
    pub(crate) fn new(forecast: &'a Forecast<'a>) -> Self {
        Self {
            forecast,
            program: forecast.model.program,
            destinations: DestinationMap::new(forecast),
            steps_left: MAX_STEPS,
            recent: Vec::new(),
            dead_ends: FxHashSet::default(),
        }
    }

    /// The copies of a call that has so many `sites`. Callers must come before their callees. A function
    /// that `is_named` always gets a copy of its own.
    pub(crate) fn follow(
        &mut self,
        edge: EdgeId,
        question: Question,
        sites: usize,
        is_named: Option<&[bool]>,
    ) -> Vec<CallCopy> {
        let walk: Rc<Walk> = self.shared_walk(edge, question);
        if question == Question::IsRefused {
            self.destinations.add_refused(self.program.caller(edge), self.program.callee(edge), &walk);
        }
        let holders: usize = walk.endings().len();
        let is_crowded = |(holder, _): (FunctionId, End)| {
            let carried: usize = self.forecast.carried(holder) as usize;
            carried > FEW_CALLS && carried * holders > MAX_LISTED_PAIRS
        };
        if holders <= FEW_HOLDERS || sites * holders <= MAX_LISTED_SITES && !walk.endings().any(is_crowded) {
            return walk.copies().collect();
        }
        let is_own = |copy: &CallCopy| is_named.is_some_and(|is_named| is_named[copy.holder.index()]);
        let named = is_named.into_iter().flat_map(|_| walk.copies()).filter(is_own);
        walk.counted(self.forecast.model).iter().filter(|copy| !is_own(copy)).cloned().chain(named).collect()
    }

    fn shared_walk(&mut self, edge: EdgeId, question: Question) -> Rc<Walk> {
        const MAX_RECENT: usize = 8;
        let start: FunctionId = self.program.caller(edge);
        let sole: bool = self.forecast.model.function(self.program.callee(edge)).has_sole_call();
        let mut call: Followed<'a> = Followed { edge, question, answers: Answers::default() };
        self.recent.retain(|&(other, ..)| other == start);
        for (_, _, answers, walk) in self.recent.iter().filter(|recent| recent.1 == sole) {
            if answers.iter().all(|(&(_, sole), &(holder, end))| self.judge(&mut call, holder, sole) == end) {
                return walk.clone();
            }
        }
        let (walk, is_shareable): (Walk, bool) = self.walk(&mut call, sole);
        let walk: Rc<Walk> = Rc::new(walk);
        if is_shareable && self.recent.len() < MAX_RECENT {
            self.recent.push((start, sole, call.answers, walk.clone()));
        }
        walk
    }

    fn judge(&self, call: &mut Followed<'a>, holder: FunctionId, sole: bool) -> End {
        let (edge, question): (EdgeId, Question) = (call.edge, call.question);
        let judge = || {
            let site: CallSite<'_> = self.forecast.call_site(holder, edge);
            let judgement: Judgement = Judgement::of(&site);
            match (question, self.forecast.decide(&site, &judgement, sole)) {
                (Question::DoesHarm, _) if judgement.worst_hazard(&site).is_some() => End::Blocked,
                (Question::DoesHarm, _) | (_, Decision::Inlined | Decision::Deleted) => End::Inlined,
                (_, Decision::Refused) => End::Blocked,
                (_, Decision::Kept) => End::TooCostly,
                (_, Decision::Open) => End::DependsOn(site.callee.id),
            }
        };
        let class: CallerClass<'a> = CallerClass::of(&self.forecast.model.function(holder));
        let (_, end) = *call.answers.entry((class, sole)).or_insert_with(|| (holder, judge()));
        debug_assert_eq!(end, judge(), "a rule reads something of the caller that its class lacks");
        end
    }

    /// Also says whether the walk follows from the call's answers alone.
    fn walk(&mut self, call: &mut Followed<'a>, sole: bool) -> (Walk, bool) {
        let start: FunctionId = self.program.caller(call.edge);
        let (mut walk, mut is_shareable): (Walk, bool) = (Walk::default(), true);
        let mut seen: FxHashSet<FunctionId> = FxHashSet::from_iter([start]);
        let mut work: VecDeque<(FunctionId, Option<StepId>, bool)> = VecDeque::from([(start, None, sole)]);
        while let Some((holder, path, sole)) = work.pop_front() {
            let Some(to) = self.visit(holder) else {
                walk.end(holder, End::NotFollowed, path);
                return (walk, true);
            };
            let sole: bool = sole && self.forecast.model.function(holder).has_sole_call();
            for &(above, site) in to.sure.iter().filter(|&&(above, _)| seen.insert(above)) {
                let path: Option<StepId> = Some(walk.step(self.program, path, site));
                match self.judge(call, above, sole) {
                    End::Blocked => work.push_back((above, path, sole)),
                    end => walk.end(above, end, path),
                }
            }
            if to.survives {
                walk.end(holder, End::Blocked, path);
            } else if !to.possible.is_empty() {
                walk.end(holder, self.end_if_in_doubt(call, holder, sole, &mut is_shareable), path);
            }
        }
        if walk.endings().len() == 0 {
            walk.end(start, End::Deleted, None);
        }
        (walk, is_shareable)
    }

    /// The end in a function that may be inlined: the call stays unless one that it might reach takes it.
    fn end_if_in_doubt(
        &mut self,
        call: &mut Followed<'a>,
        holder: FunctionId,
        sole: bool,
        is_shareable: &mut bool,
    ) -> End {
        let site: CallId = self.program.site(call.edge);
        let flags: u64 = self.program.call_flags(site).bits();
        let likeness: CallLikeness =
            (call.question, self.program.callee(call.edge), flags, self.program.frequency(site), sole);
        let mut work: Vec<FunctionId> = self.destinations.of(holder).possible.clone();
        let mut seen: FxHashSet<FunctionId> = FxHashSet::default();
        while let Some(above) = work.pop() {
            if self.dead_ends.contains(&(likeness, above)) {
                *is_shareable = false;
            } else if seen.insert(above) {
                match (self.judge(call, above, sole), self.visit(above)) {
                    (_, None) => return End::NotFollowed,
                    (End::TooCostly, _) => {}
                    (End::Blocked, Some(to)) => {
                        work.extend(to.sure.iter().map(|&(next, _)| next).chain(to.possible.iter().copied()))
                    }
                    _ => return End::DependsOn(holder),
                }
            }
        }
        self.dead_ends.extend(seen.into_iter().map(|function| (likeness, function)));
        End::Blocked
    }

    /// `None` once the limit is reached.
    fn visit(&mut self, function: FunctionId) -> Option<Rc<Destinations>> {
        let to: Rc<Destinations> = self.destinations.of(function);
        self.steps_left = self.steps_left.saturating_sub(1 + to.sure.len() + to.possible.len());
        (self.steps_left > 0).then_some(to)
    }
}
