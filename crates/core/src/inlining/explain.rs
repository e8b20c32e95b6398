//! Asks the IR of the newer build why the calls that were lost stay, and where they are.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use inlinewhy_ir::code::Code;
use inlinewhy_ir::{Frame, Module};
use rustc_hash::{FxHashMap, FxHashSet};

use super::change::{Cause, Found, InliningChange, Seen};
use super::inventory::Inventory;
use super::key::{Key, Tag};
use super::packed::InliningRecord;
use super::record::{Function, Record};
use super::recording::Recorded;
use super::shifts::{Basis, Shift};
use crate::build::Build;
use crate::check::candidates::{Candidate, Scope};
use crate::finding::diagnosis::Diagnosis;
use crate::finding::render;
use crate::program::stage::Stage;
use crate::program::{CallId, EdgeId, FunctionId, Program};
use crate::rules::no_definition;
use crate::source::language::file_name;
use crate::source::location;
use crate::types::{CostRow, Finding, Label, Location, Name};

/// How many added lines are drawn.
const MAX_MARKS: usize = 3;
/// So many callers of a loss are weighed, to show a typical one.
const MAX_WEIGHED: usize = 8;

/// A loss, and the calls that it is about. The first is the one to explain.
struct Loss<'a, 'm> {
    change: InliningChange,
    program: &'a Program<'m>,
    edges: Vec<EdgeId>,
    /// The lines of the callee that call something that did not come out of its callers.
    added_lines: FxHashSet<u32>,
}

impl Build<'_> {
    /// What [`Inventory::changes`] gives for each module that `is_wanted`, by its name and its record. A loss
    /// comes with the finding on its worst call, which says what keeps it and what to do.
    #[must_use]
    pub fn inlining_changes(
        &self,
        earlier: &Inventory,
        is_wanted: &(dyn Fn(&str, &InliningRecord) -> bool + Sync),
    ) -> Vec<(InliningChange, Option<Finding>)> {
        let of_module = |recorded| {
            let Recorded { unit, record, .. } = &recorded;
            let packed: InliningRecord = InliningRecord::pack(record);
            let found = (is_wanted(unit.name, &packed) && !earlier.has(&packed))
                .then(|| earlier.compare(unit.name, record));
            Vec::from_iter(found.into_iter().flatten().map(|it| Loss::new(&recorded, it)))
        };
        let losses: Vec<Loss<'_, '_>> = self.map_records(of_module).into_iter().flatten().collect();
        let pairs: FxHashSet<(&str, &str, &str)> =
            (losses.iter()).flat_map(|it| it.candidates().map(|(_, edge)| pair(it.program, edge))).collect();
        let diagnoses: Vec<Diagnosis> = self.diagnose_stages(&|program| {
            let is_wanted = |it: &Candidate| pairs.contains(&pair(program, it.edge()));
            let has_loss: bool =
                !pairs.is_empty() && program.units.iter().any(|it| it.stage == Stage::Optimized);
            if has_loss { program.diagnose(Scope::Everything, &is_wanted) } else { Vec::new() }
        });
        let mut by_pair: FxHashMap<(&str, &str, &str), &Diagnosis> = FxHashMap::default();
        for (it, caller) in diagnoses.iter().filter_map(|it| Some((it, it.caller.as_ref()?))) {
            by_pair.entry((&it.module, &caller.symbol, &it.callee.symbol)).or_insert(it);
        }
        let explain = |mut loss: Loss<'_, '_>| {
            let weighed = loss
                .candidates()
                .filter_map(|(at, edge)| Some((at, *by_pair.get(&pair(loss.program, edge))?)));
            // The threshold of a call that LLVM takes for cold says little about the others.
            let typical =
                weighed.min_by_key(|(_, it)| Reverse(it.details.cost.as_ref().map(|cost| cost.threshold)));
            let diagnosis: Option<Diagnosis> = typical.map(|(at, diagnosis)| {
                loss.edges[..=at].rotate_right(1);
                loss.complete(diagnosis.clone())
            });
            (loss.change, render::ranked(Vec::from_iter(diagnosis)).pop())
        };
        losses.into_iter().map(explain).collect()
    }
}

/// The module, the caller and the callee.
fn pair<'m>(program: &Program<'m>, edge: EdgeId) -> (&'m str, &'m str, &'m str) {
    let caller: FunctionId = program.caller(edge);
    (program.unit(caller).name, program.symbol(caller), program.symbol(program.callee(edge)))
}

impl<'a, 'm> Loss<'a, 'm> {
    fn new(recorded: &Recorded<'a, 'm>, Found { change, shifts, may_have_grown }: Found<'_>) -> Self {
        let program: &Program<'m> = recorded.program;
        let id = |function: &Function| {
            let offset: usize =
                std::ptr::from_ref(function).addr() - recorded.record.functions.as_ptr().addr();
            recorded.ids[offset / size_of::<Function>()]
        };
        let mut edges: Vec<EdgeId> = Vec::new();
        for shift in shifts.iter().filter(|it| !it.is_gain) {
            let is_lost = |&edge: &EdgeId| Key::of(program.symbol(program.callee(edge))) == change.key;
            let mut own: Vec<EdgeId> = program.calls_from(id(shift.holder)).filter(is_lost).collect();
            own.sort_by_key(|&edge| Reverse(program.frequency(program.site(edge))));
            edges.extend(own);
        }
        edges.sort_by_cached_key(|&edge| program.prominence(program.site(edge)));
        let known: FxHashSet<Tag> = shifts.iter().flat_map(|it| taken_out(it, &recorded.record)).collect();
        let shows_growth: bool = may_have_grown && change.basis == Basis::DebugInfo;
        let callee: Option<FunctionId> =
            edges.first().filter(|_| shows_growth).map(|&edge| program.callee(edge));
        let added_lines = callee.and_then(|callee| added_lines(program, callee, &known)).unwrap_or_default();
        Self { change, program, edges, added_lines }
    }

    /// The first call in each of the first callers, with its position. A profile leaves no choice.
    fn candidates(&self) -> impl Iterator<Item = (usize, EdgeId)> {
        let most: usize = if self.program.heats().is_some() { 1 } else { MAX_WEIGHED };
        let mut callers: FxHashSet<FunctionId> = FxHashSet::default();
        let edges = self.edges.iter().copied().enumerate();
        edges.filter(move |&(_, edge)| callers.insert(self.program.caller(edge))).take(most)
    }

    fn complete(&mut self, mut diagnosis: Diagnosis) -> Diagnosis {
        let (program, first): (&Program<'m>, EdgeId) = (self.program, self.edges[0]);
        let callee: FunctionId = program.callee(first);
        let model = crate::program::call_site::Model::new(program);
        self.change.seen = Some(Seen {
            rule: diagnosis.rule.id.to_owned(),
            figure: diagnosis.details.cost.as_ref().map(|it| (it.cost, it.threshold)),
            is_required: self.edges.iter().any(|&edge| is_required(program, edge)),
            heat: program.reading(self.edges.iter().map(|&edge| program.site(edge))).map(|it| it.heat),
            awaits_link: no_definition::awaits_link(&model.edge(first)),
        });
        // The finding tells of the heat of all its calls.
        diagnosis.details.reading = None;
        let (_, caller, symbol): (&str, &str, &str) = pair(program, first);
        (self.change.caller, self.change.callee) = (caller.to_owned(), symbol.to_owned());
        let is_local: bool =
            program.graph[callee].symbol.linkage.is_local() && !crate::symbol::is_rust(symbol);
        if let Some(source) =
            program.unit(callee).module.subprogram(program.graph[callee].id).filter(|_| is_local)
        {
            self.change.home = format!("{}:{}", file_name(&source.file.name), source.line);
        }
        let shown: Option<Location> = diagnosis.locations.first().cloned();
        diagnosis.locate(&self.edges, |&edge| location::of_call_or_entry(program, program.site(edge)));
        diagnosis.locations.splice(0..0, shown);
        let mut seen: FxHashSet<Location> = FxHashSet::default();
        diagnosis.locations.retain(|at| seen.insert(at.clone()));
        self.mark_added_lines(&mut diagnosis);
        diagnosis
    }

    fn mark_added_lines(&mut self, diagnosis: &mut Diagnosis) {
        let rows = diagnosis.details.cost.iter().flat_map(|cost| &cost.breakdown);
        let mut by_line: BTreeMap<(&str, u32), Vec<&CostRow>> = BTreeMap::new();
        for (row, at) in rows.filter_map(|row| Some((row, row.location.as_ref()?))) {
            if row.cost > 0 && self.added_lines.contains(&at.line) {
                by_line.entry((&at.file, at.line)).or_default().push(row);
            }
        }
        if by_line.is_empty() {
            return;
        }
        let total = |rows: &[&CostRow]| rows.iter().map(|row| row.cost).sum::<i64>();
        let mut added: Vec<((&str, u32), Vec<&CostRow>)> = by_line.into_iter().collect();
        added.sort_by_key(|(_, rows)| Reverse(total(rows)));
        self.change.causes.push(Cause::AddedLines(added.iter().map(|(_, rows)| total(rows)).sum()));
        let lines: Vec<String> = added.iter().map(|((file, line), _)| format!("{file}:{line}")).collect();
        let label = |(_, rows): &(_, Vec<&CostRow>)| Label {
            text: match &rows[..] {
                [only] => format!("this line added {}: {}", only.cost, only.text),
                _ => format!("this line added {}, with what was inlined into it", total(rows)),
            },
            location: rows[0].location.clone(),
            word: None,
            ir: String::new(),
            ir_span: 0..0,
        };
        // They take the place of the heaviest lines, which may have been there all along.
        diagnosis.words.labels.retain(|it| !it.ir.is_empty());
        diagnosis.words.labels.extend(added.iter().take(MAX_MARKS).map(label));
        diagnosis.words.fact("added_lines", lines);
    }
}

/// The functions that a caller had more often while the callee was inlined, which the callee must then have had.
fn taken_out(Shift { earlier, holder, .. }: &Shift<'_>, record: &Record) -> Vec<Tag> {
    let mut counts: FxHashMap<Tag, i64> = FxHashMap::default();
    for (record, function, sign) in [(earlier.record, earlier.function, 1), (record, *holder, -1)] {
        let called = record.callees(function).map(|(callee, calls)| (callee.key.tag(), calls.all));
        for (tag, count) in called.chain(function.inlined.iter().copied()) {
            *counts.entry(tag).or_default() += sign * i64::from(count);
        }
    }
    counts.into_iter().filter(|&(_, count)| count > 0).map(|(tag, _)| tag).collect()
}

/// The lines of `callee` that call or have inlined a function that is not `known`.
fn added_lines(program: &Program<'_>, callee: FunctionId, known: &FxHashSet<Tag>) -> Option<FxHashSet<u32>> {
    let module: &Module = program.unit(callee).module;
    let is_new = |symbol: &str| !known.contains(&Key::of(symbol).tag());
    let mut lines: FxHashSet<u32> = FxHashSet::default();
    for edge in program.calls_from(callee).filter(|&edge| is_new(program.symbol(program.callee(edge)))) {
        // In an inlined function, the call says nothing of the line that it was inlined at.
        if let [only] = &*location::frames(program, program.site(edge)) {
            lines.insert(only.line);
        }
    }
    let code: Code = module.code(program.graph[callee].id).ok()?;
    let places: FxHashSet<_> = code.instructions().filter_map(|(_, instruction)| instruction.place).collect();
    for place in places {
        let frames: Vec<Frame> = code.frames(module, place);
        if let [.., inlined, own] = &*frames
            && is_new(location::symbol_of(inlined))
        {
            lines.insert(own.line);
        }
    }
    Some(lines)
}

fn is_required(program: &Program<'_>, edge: EdgeId) -> bool {
    let Some(filter) = &program.options.must_inline else { return false };
    let (site, callee): (CallId, Name) =
        (program.site(edge), Name::new(program.symbol(program.callee(edge))));
    let frames: Vec<Frame> = location::frames(program, site);
    let mut callers = frames.iter().map(location::name_of).chain([Name::new(program.symbol(site.function))]);
    callers.any(|caller| filter(&caller, &callee))
}
