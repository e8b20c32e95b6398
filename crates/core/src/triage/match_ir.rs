//! Looks up a miss in the IR: what a check says of the call, and where its two functions meet.

use std::sync::OnceLock;

use inlinewhy_ir::{Callee, Linkage};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::checked::CheckedCalls;
use super::history::History;
use super::reasons::{NO_DEFINITION, Reason};
use super::symbols::{Hit, Symbols, has_body};
use super::{reasons, symbols};
use crate::finding::diagnosis::Diagnosis;
use crate::log::{Log, Miss, Word};
use crate::program::stage::Stage;
use crate::program::{CallId, EdgeId, FunctionId, Program};
use crate::source::{language, location};

/// The most calls that are searched for the one at a remark's line.
const MAX_SEARCHED: usize = 512;

pub(super) struct IrIndex<'a> {
    pub log: &'a Log,
    pub history: &'a History<'a>,
    pub programs: &'a [&'a Program<'a>],
    /// How many of the programs are as the user gave them. The rest are those linked together.
    given: usize,
    symbols: Symbols,
    checked: Vec<CheckedCalls>,
    /// For each program, a call for each caller and callee.
    edges: Vec<OnceLock<FxHashMap<(FunctionId, FunctionId), EdgeId>>>,
    /// The modules that are as the inliner left them, by program and index.
    finals: FxHashSet<(usize, usize)>,
}

/// The caller and the callee of a miss, in one program.
#[derive(Clone, Copy)]
pub(super) struct IrMatch<'a> {
    pub index: usize,
    pub program: &'a Program<'a>,
    pub caller: FunctionId,
    pub callee: FunctionId,
    /// A call from one to the other, if the IR has one.
    pub edge: Option<EdgeId>,
}

/// Whether some remark has its caller and its callee in different modules, as only LTO gives.
pub(super) fn spans_programs(log: &Log, programs: &[&Program<'_>]) -> bool {
    let symbols: Symbols = Symbols::new(log, programs);
    let bodies = |word: Word| symbols.of(word).iter().filter(|hit| has_body(programs, hit));
    log.misses.values().filter(|miss| log.text(miss.reason) != NO_DEFINITION).any(|miss| {
        let has_callee =
            |hit: &Hit| symbols.within(miss.callee, hit.program).iter().any(|hit| has_body(programs, hit));
        bodies(miss.caller).next().is_some()
            && bodies(miss.callee).next().is_some()
            && !bodies(miss.caller).any(has_callee)
    })
}

impl<'a> IrIndex<'a> {
    pub(super) fn new(history: &'a History<'a>, programs: &'a [&'a Program<'a>], given: usize) -> Self {
        let log: &Log = history.log;
        let symbols: Symbols = Symbols::new(log, programs);
        let requires: bool = programs.iter().any(|program| program.options.must_inline.is_some());
        let by_rule =
            |miss: &&Miss| requires || Reason::find(log.text(miss.reason)).is_none_or(Reason::is_by_rule);
        let callees: FxHashSet<Word> = log.misses.values().filter(by_rule).map(|miss| miss.callee).collect();
        let mut wanted: Vec<FxHashSet<FunctionId>> = vec![FxHashSet::default(); programs.len()];
        for hit in callees.into_iter().flat_map(|callee| symbols.of(callee)) {
            wanted[hit.program].insert(hit.function);
        }
        let is_demangled: bool = log.misses.values().any(|miss| symbols::is_demangled(log.text(miss.caller)));
        let checked: Vec<CheckedCalls> = programs
            .par_iter()
            .zip(&wanted)
            .map(|(program, callees)| CheckedCalls::new(program, callees, is_demangled))
            .collect();
        let edges: Vec<_> = programs.iter().map(|_| OnceLock::new()).collect();
        let ir: Self =
            Self { log, history, programs, given, symbols, checked, edges, finals: FxHashSet::default() };
        Self { finals: ir.find_finals(), ..ir }
    }

    pub(super) fn notice(&self) -> Option<String> {
        self.symbols.hashes_differ.then(|| {
            "The log and the IR have different symbol hashes, so they come from different builds. Functions are \
             matched by name."
                .to_owned()
        })
    }

    /// Whether the IR defines this function.
    pub(super) fn has(&self, function: Word) -> bool {
        self.bodies(function).next().is_some()
    }

    pub(super) fn bodies(&self, function: Word) -> impl Iterator<Item = &Hit> {
        self.symbols.of(function).iter().filter(|hit| has_body(self.programs, hit))
    }

    /// What a check finds about the call in its caller, and whether that is a fact of optimised IR.
    /// There are several when modules share the two functions, or only their names.
    pub(super) fn in_caller(&self, miss: &Miss) -> (Vec<&Diagnosis>, bool) {
        self.best(miss, |program, callee| {
            let symbols = self
                .symbols
                .within(miss.caller, program)
                .iter()
                .map(|hit| self.programs[program].symbol(hit.function));
            symbols.flat_map(|caller| self.checked[program].in_caller(callee, caller)).collect()
        })
    }

    /// The same for the functions that the caller is inlined into.
    pub(super) fn in_outer_callers(&self, miss: &Miss) -> (Vec<&Diagnosis>, bool) {
        let key: String = symbols::key(self.log.text(miss.caller));
        self.best(miss, |program, callee| self.checked[program].through(callee, &key))
    }

    /// `candidates` gives the findings about a callee's symbol in one program.
    fn best<'s>(
        &'s self,
        miss: &Miss,
        candidates: impl Fn(usize, &str) -> Vec<&'s Diagnosis>,
    ) -> (Vec<&'s Diagnosis>, bool) {
        let mut found: Vec<((bool, bool, bool), &Diagnosis)> = Vec::new();
        for hit in self.symbols.of(miss.callee) {
            let program: &Program<'_> = self.programs[hit.program];
            let diagnoses: Vec<&Diagnosis> = candidates(hit.program, program.symbol(hit.function));
            for diagnosis in diagnoses.into_iter().filter(|diagnosis| self.agrees(miss, diagnosis)) {
                let is_fact: bool = (program.units.iter().position(|unit| unit.name == diagnosis.module))
                    .is_some_and(|unit| self.finals.contains(&(hit.program, unit)));
                let is_here: bool = diagnosis.locations.iter().any(|at| self.is_at(miss, &at.file, at.line));
                found.push(((hit.program < self.given, is_fact, is_here), diagnosis));
            }
        }
        let Some(best) = found.iter().map(|&(rank, _)| rank).max() else { return (Vec::new(), false) };
        (
            found.into_iter().filter(|&(rank, _)| rank == best).map(|(_, diagnosis)| diagnosis).collect(),
            best.1,
        )
    }

    /// Whether a finding gives the reason that the remark does.
    fn agrees(&self, miss: &Miss, diagnosis: &Diagnosis) -> bool {
        let words: &str = self.log.text(miss.reason);
        let named: Option<&str> = Reason::find(words).and_then(|reason| Some(reason.rule?.id));
        diagnosis.details.is_required
            || diagnosis.llvm_reason.is_some_and(|own| reasons::agree(own, words))
            || diagnosis.details.blockers.iter().flatten().any(|rule| Some(rule.id) == named)
    }

    fn is_at(&self, miss: &Miss, file: &str, line: u32) -> bool {
        let name = language::file_name;
        miss.places
            .iter()
            .flatten()
            .any(|place| place.line == line && name(self.log.text(place.file)) == name(file))
    }

    fn is_written_at(&self, miss: &Miss, program: &Program<'_>, site: CallId) -> bool {
        location::frames(program, site)
            .first()
            .is_some_and(|frame| self.is_at(miss, &frame.file.name, frame.line))
    }

    fn edge(&self, index: usize, caller: FunctionId, callee: FunctionId) -> Option<EdgeId> {
        let program: &Program<'_> = self.programs[index];
        let all = || {
            program
                .graph
                .edge_indices()
                .rev()
                .map(|edge| ((program.caller(edge), program.callee(edge)), edge))
        };
        self.edges[index].get_or_init(|| all().collect()).get(&(caller, callee)).copied()
    }

    /// Where the two functions are both known, at best with a call between them.
    pub(super) fn find(&self, miss: &Miss) -> Option<IrMatch<'a>> {
        let needs_body: bool = self.log.text(miss.reason) != NO_DEFINITION;
        let matches = self.bodies(miss.caller).flat_map(|caller| {
            let callees = self.symbols.within(miss.callee, caller.program).iter();
            callees.filter(move |callee| has_body(self.programs, callee) == needs_body).map(|callee| {
                IrMatch {
                    index: caller.program,
                    program: self.programs[caller.program],
                    caller: caller.function,
                    callee: callee.function,
                    edge: self.edge(caller.program, caller.function, callee.function),
                }
            })
        });
        let matches: Vec<IrMatch<'a>> = matches.take(MAX_SEARCHED).collect();
        let rank = |found: &&IrMatch<'_>| {
            let is_here = |edge: EdgeId| self.is_written_at(miss, found.program, found.program.site(edge));
            let is_here: bool = matches.len() > 1 && found.edge.is_some_and(is_here);
            (found.edge.is_some(), found.index < self.given, is_here)
        };
        matches.iter().rev().max_by_key(rank).copied()
    }

    /// The call that the remark means: in the caller, or where it stands until it is inlined there.
    pub(super) fn origin(&self, miss: &Miss, found: &IrMatch<'_>) -> Option<EdgeId> {
        let program: &Program<'_> = found.program;
        let is_here = |&edge: &EdgeId| self.is_written_at(miss, program, program.site(edge));
        found.edge.or_else(|| program.calls_to(found.callee).take(MAX_SEARCHED).find(is_here))
    }

    /// Whether optimised IR has the caller, and the call is no longer in it.
    pub(super) fn is_gone(&self, miss: &Miss) -> bool {
        let mut callers = self
            .bodies(miss.caller)
            .filter(|hit| hit.is_sure && self.is_final(hit.program, hit.function))
            .peekable();
        let lacks_call = |caller: &Hit| match self.symbols.within(miss.callee, caller.program) {
            // Only LTO could have brought a function that another module owns.
            [] => !self.bodies(miss.callee).any(|hit| {
                self.programs[hit.program].graph[hit.function].symbol.linkage == Linkage::External
            }),
            callees => callees
                .iter()
                .all(|callee| self.edge(caller.program, caller.function, callee.function).is_none()),
        };
        callers.peek().is_some() && callers.all(lacks_call)
    }

    /// Whether a function is as the inliner left it, so that its calls are facts.
    pub(super) fn is_final(&self, program: usize, function: FunctionId) -> bool {
        self.finals.contains(&(program, self.programs[program].unit_index(function)))
    }

    pub(super) fn has_final_ir(&self) -> bool {
        !self.finals.is_empty()
    }

    /// The optimised modules with a caller from the log, less those from before a link that it covers.
    fn find_finals(&self) -> FxHashSet<(usize, usize)> {
        let unit = |hit: &Hit| (hit.program, self.programs[hit.program].unit_index(hit.function));
        // For each module, the inlined calls that it still has, and those that it has not.
        let mut counts: FxHashMap<(usize, usize), (u64, u64)> = FxHashMap::default();
        let mut earlier: FxHashSet<(usize, usize)> = FxHashSet::default();
        for miss in self.log.misses.values() {
            for hit in self.bodies(miss.caller).filter(|hit| hit.program < self.given) {
                counts.entry(unit(hit)).or_default();
                // It has the call, but under names that a pass has yet to change.
                let is_unrenamed = |callee: &Hit| {
                    let symbol: &str = self.programs[hit.program].symbol(callee.function);
                    self.log.text(miss.callee).strip_prefix(symbol).is_some_and(|rest| rest.starts_with('.'))
                        && self.edge(hit.program, hit.function, callee.function).is_some()
                };
                earlier.extend(
                    self.symbols.within(miss.callee, hit.program).iter().any(is_unrenamed).then(|| unit(hit)),
                );
            }
        }
        for &(outer, inner) in
            self.log.inlinings.keys().filter(|(_, inner)| !self.history.is_still_called(*inner))
        {
            for hit in self.bodies(outer).filter(|hit| hit.is_sure && hit.program < self.given) {
                let is_called = |inner: &Hit| self.edge(hit.program, hit.function, inner.function).is_some();
                let (left, gone): &mut (u64, u64) = counts.entry(unit(hit)).or_default();
                *if self.symbols.within(inner, hit.program).iter().any(is_called) { left } else { gone } += 1;
            }
        }
        // A few are left in any build, since functions in different files can share a name.
        counts.retain(|unit, (left, gone)| *left * 10 <= *gone && !earlier.contains(unit));
        counts
            .into_keys()
            .filter(|&(program, unit)| self.programs[program].units[unit].stage == Stage::Optimized)
            .collect()
    }

    /// Whether the caller was inlined away, into functions of which none has the call in optimised IR.
    pub(super) fn is_gone_from_outer_callers(&self, miss: &Miss) -> bool {
        let (mut any, mut all): (bool, bool) = (false, !self.has(miss.caller));
        self.history.visit_outer_callers(miss.caller, |outer| {
            if self.has(outer) {
                any = true;
                all &= self.is_gone(&Miss { caller: outer, places: Vec::new(), ..*miss });
            }
            all
        });
        any && all
    }
}

impl IrMatch<'_> {
    /// Some call that could be one to the callee, for a rule to look at.
    pub(super) fn site(&self) -> Option<CallId> {
        let program: &Program<'_> = self.program;
        let through_pointer = |function: FunctionId| {
            let is_indirect = |&site: &CallId| program.call(site).callee == Callee::Indirect;
            program.sites_in(function).filter(is_indirect).find(|&site| program.is_direct(site, self.callee))
        };
        (self.edge.or_else(|| program.calls_to(self.callee).next()).map(|edge| program.site(edge)))
            .or_else(|| through_pointer(self.caller))
            .or_else(|| program.definitions().find_map(through_pointer))
    }
}
