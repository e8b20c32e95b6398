//! What became of the calls that someone asks about and that the latest IR no longer has.

use std::collections::BTreeMap;

use inlinewhy_ir::{Frame, Subprogram, Type};
use rustc_hash::FxHashSet;

use crate::build::Build;
use crate::finding::diagnosis::Diagnosis;
use crate::finding::identity::Digest;
use crate::finding::labels;
use crate::finding::rank::Precedence;
use crate::finding::render::{MAX_LOCATIONS, Title, Words};
use crate::log::{Log, Place};
use crate::program::call_site::{CallSite, Function, Model};
use crate::program::front_end::Language;
use crate::program::{EdgeId, Program};
use crate::question::{Question, Selection};
use crate::rules::inlined::{self, Inliner};
use crate::rules::{Rule, deleted_call};
use crate::source::location;
use crate::symbol;
use crate::types::{Cost, CostSource, Label, Location, Name, Outcome};

/// A caller's symbol and a callee's.
type Pair = (String, String);

/// The calls from one function to another that are gone.
struct Gone {
    module: String,
    language: Language,
    locations: Vec<Location>,
    is_system: bool,
}

/// `answers` are the findings on the calls that are left. A callee that has one is not looked for further.
pub(super) fn diagnoses(build: &Build<'_>, question: &Question, answers: &[Diagnosis]) -> Vec<Diagnosis> {
    // Of a caller alone, one asks what is left in it.
    if question.callee.is_none() && question.at.is_none() {
        return Vec::new();
    }
    let mut told: FxHashSet<String> = answers.iter().map(|it| original(&it.callee.symbol)).collect();
    let mut logs: Vec<(&Log, &Program<'_>)> = Vec::new();
    for program in build.programs() {
        for log in program.units.iter().filter_map(|unit| unit.given.remarks) {
            logs.extend(logs.iter().all(|(other, _)| !std::ptr::eq(*other, log)).then_some((log, program)));
        }
    }
    let mut found: Vec<Diagnosis> = Vec::new();
    let mut add = |found: &mut Vec<Diagnosis>, mut more: Vec<Diagnosis>| {
        more.retain(|it| !told.contains(&original(&it.callee.symbol)));
        told.extend(more.iter().map(|it| original(&it.callee.symbol)));
        found.append(&mut more);
    };
    let earlier: &[Program<'_>] = build.earlier_programs();
    add(&mut found, earlier.iter().flat_map(|program| of_earlier_calls(program, question, &logs)).collect());
    add(&mut found, logs.iter().flat_map(|(log, program)| of_remarks(log, program, question)).collect());
    // Decoding every function is slow, so it is the last resort.
    let is_meant = |it: &Diagnosis| question.callee.as_ref().is_none_or(|name| is_named(&it.callee, name));
    if !answers.iter().chain(&found).any(is_meant) {
        let programs: &[Program<'_>] = if earlier.is_empty() { build.programs() } else { earlier };
        let is_before_llvm: bool = !earlier.is_empty() || !logs.is_empty();
        add(
            &mut found,
            programs.iter().flat_map(|program| of_frames(program, question, is_before_llvm)).collect(),
        );
    }
    // Part of a name matches many small library functions, which matter only if nothing else does.
    if answers.iter().chain(&found).any(is_meant) {
        found.retain(is_meant);
    }
    let mut seen: FxHashSet<Digest> = FxHashSet::default();
    found.retain(|it| seen.insert(it.fingerprint));
    found
}

/// The same for a function and for the copies that LLVM makes of it, which get a suffix.
fn original(symbol: &str) -> String {
    symbol::stable(if symbol::is_rust(symbol) { symbol } else { symbol.split('.').next().unwrap_or(symbol) })
}

fn is_named(function: &Name, name: &str) -> bool {
    let last = |name: &str| name.rsplit("::").next().map(str::to_owned);
    function.symbol == name
        || last(&symbol::short(&function.symbol)) == last(name.split('(').next().unwrap_or(name))
}

/// The IR before inlining has the calls, and the remarks say which were inlined.
fn of_earlier_calls(
    program: &Program<'_>,
    question: &Question,
    logs: &[(&Log, &Program<'_>)],
) -> Vec<Diagnosis> {
    let (model, selection): (Model<'_>, Selection<'_>) =
        (Model::new(program), Selection::new(program, question));
    let is_asked = |&edge: &EdgeId| {
        selection.callees.has(program.callee(edge))
            && selection.has_place(program.caller(edge), [program.site(edge)].into_iter())
    };
    let mut pairs: BTreeMap<_, Vec<EdgeId>> = BTreeMap::new();
    for edge in program.graph.edge_indices().filter(is_asked) {
        pairs.entry((program.caller(edge), program.callee(edge))).or_default().push(edge);
    }
    let diagnose = |edges: Vec<EdgeId>| {
        let call: CallSite<'_> = model.edge(edges[0]);
        let (caller, callee): (&str, &str) = (call.caller.symbol(), call.callee.symbol());
        let places = edges.iter().filter_map(|&edge| location::of_call(program, program.site(edge)));
        let gone: Gone = Gone {
            module: call.caller.unit.name.to_owned(),
            language: call.callee.language(),
            locations: places.take(MAX_LOCATIONS).collect(),
            is_system: call.callee.is_system(),
        };
        let mut records =
            logs.iter().flat_map(|(log, _)| log.between(caller, callee)).filter(|(_, it)| it.was_inlined);
        if let Some((_, record)) = records.next() {
            return Some(gone.inlined(
                caller,
                callee,
                Inliner::Llvm(record.inlined_at),
                stack_of(&call.callee),
            ));
        }
        // It may have been inlined only after its caller was, which the remarks tell under other names.
        let is_inlined_elsewhere = |log: &Log| {
            log.inlinings.keys().any(|&(_, it)| symbol::stable(log.text(it)) == symbol::stable(callee))
        };
        if logs.is_empty() || logs.iter().any(|(log, _)| is_inlined_elsewhere(log)) {
            return None;
        }
        let (why, remedy) = deleted_call::explain(&call);
        let title: String =
            format!("the call to {} in {} was deleted, not inlined", call.callee, call.caller);
        let mut diagnosis: Diagnosis =
            gone.diagnosis(&deleted_call::RULE, caller, callee, title, "is deleted");
        diagnosis.words.note(why);
        diagnosis.remedies.extend(remedy);
        Some(diagnosis)
    };
    pairs.into_values().filter_map(diagnose).collect()
}

/// The bytes of its arrays and structs. Its other variables end up in registers.
fn stack_of(function: &Function<'_>) -> Option<u64> {
    let types: &inlinewhy_ir::Types = &function.unit.module.types;
    let allocas = function.node.body?.allocas.iter();
    let large =
        allocas.filter(|alloca| matches!(types.get(alloca.ty), Type::Array { .. } | Type::Struct { .. }));
    Some(large.filter_map(|alloca| types.size(alloca.ty)).fold(0, u64::saturating_add))
}

/// For calls that only became direct, or met their callee, on the way through the optimiser.
fn of_remarks(log: &Log, program: &Program<'_>, question: &Question) -> Vec<Diagnosis> {
    let selection: Selection<'_> = Selection::new(program, question);
    let file = |place: &Place| {
        let mut file: inlinewhy_ir::SourceFile = Default::default();
        log.text(place.file).clone_into(&mut file.name);
        file
    };
    let is_on_line = |place: &Option<Place>| {
        question
            .at
            .as_ref()
            .is_none_or(|at| place.is_some_and(|place| place.line == at.line && at.is_in(&file(&place))))
    };
    let diagnose = |&(caller, callee)| {
        let (caller, callee): (&str, &str) = (log.text(caller), log.text(callee));
        (selection.callees.picks(callee) && selection.callers.picks(caller)).then_some(())?;
        let mut records: Vec<_> = log
            .between(caller, callee)
            .filter(|(call, it)| it.was_inlined && is_on_line(&call.place))
            .collect();
        records.sort_by_key(|(call, _)| call.place.map(|place| (place.line, place.column)));
        let places = records.iter().filter_map(|(call, _)| call.place).take(MAX_LOCATIONS);
        let gone: Gone = Gone {
            module: program.units.first()?.name.to_owned(),
            language: if symbol::is_rust(callee) { Language::Rust } else { Language::Clang },
            locations: places.map(|place| location::at(&file(&place), place.line, place.column)).collect(),
            is_system: symbol::is_standard(callee),
        };
        Some(gone.inlined(caller, callee, Inliner::Llvm(records.first()?.1.inlined_at), None))
    };
    log.inlinings.keys().filter_map(diagnose).collect()
}

/// Debug information keeps a frame for each function whose code was inlined.
fn of_frames(program: &Program<'_>, question: &Question, is_before_llvm: bool) -> Vec<Diagnosis> {
    let (model, selection): (Model<'_>, Selection<'_>) =
        (Model::new(program), Selection::new(program, question));
    let is_callee = |it: &Subprogram| selection.callees.picks_source(it);
    let may_have_it = |module: &inlinewhy_ir::Module| match &question.at {
        Some(at) => module.subprograms().any(|it| at.is_in(&it.file)),
        None => module.subprograms().any(|it| is_callee(&it)),
    };
    let candidates: Vec<bool> = program.units.iter().map(|unit| may_have_it(unit.module)).collect();
    let mut pairs: BTreeMap<Pair, Gone> = BTreeMap::new();
    for holder in
        program.definitions().filter(|&it| candidates[program.unit_index(it)]).map(|it| model.function(it))
    {
        let Ok(code) = holder.unit.module.code(holder.node.id) else { continue };
        let places: FxHashSet<_> =
            code.instructions().filter_map(|(_, instruction)| instruction.place).collect();
        for frames in places.into_iter().map(|place| code.frames(holder.unit.module, place)) {
            for (index, [inner, outer]) in
                frames.windows(2).filter_map(|it| <&[Frame; 2]>::try_from(it).ok()).enumerate()
            {
                let in_caller = || {
                    selection.callers.has(holder.id)
                        || frames[index + 1..].iter().any(|it| selection.callers.picks_source(&it.function))
                };
                if question.at.as_ref().is_none_or(|at| at.is_at(outer))
                    && is_callee(&inner.function)
                    && in_caller()
                {
                    let pair: Pair =
                        (location::symbol_of(outer).to_owned(), location::symbol_of(inner).to_owned());
                    let gone: &mut Gone = pairs.entry(pair).or_insert_with(|| Gone {
                        module: holder.unit.name.to_owned(),
                        language: holder.language(),
                        locations: Vec::new(),
                        is_system: location::is_system(&inner.function.file),
                    });
                    gone.locations.extend((outer.line != 0).then(|| location::of_frame(outer)));
                }
            }
        }
    }
    let diagnose = |((caller, callee), mut gone): (Pair, Gone)| {
        gone.locations.sort();
        gone.locations.dedup();
        gone.locations.truncate(MAX_LOCATIONS);
        let inliner: Inliner =
            if is_before_llvm && gone.language == Language::Rust { Inliner::Rustc } else { Inliner::Unknown };
        gone.inlined(&caller, &callee, inliner, None)
    };
    pairs.into_iter().map(diagnose).collect()
}

impl Gone {
    fn inlined(self, caller: &str, callee: &str, inliner: Inliner, stack: Option<u64>) -> Diagnosis {
        let [outer, inner]: [String; 2] = [caller, callee].map(|name| format!("`{}`", symbol::short(name)));
        let (language, is_system): (Language, bool) = (self.language, self.is_system);
        let title: String = format!("{inner} was inlined into {outer}");
        let mut diagnosis: Diagnosis = self.diagnosis(&inlined::RULE, caller, callee, title, "is inlined");
        diagnosis.words.notes(inlined::notes(&inner, &outer, inliner, language, stack));
        diagnosis.words.facts(stack.map(|bytes| ("stack_bytes", bytes.into())));
        diagnosis.remedies.extend((!is_system).then(|| inlined::remedy(&inner, inliner, language)));
        if let Inliner::Llvm(Some(figure)) = inliner {
            let (cost, threshold): (i64, i64) = (figure.cost, figure.threshold);
            diagnosis.details.cost =
                Some(Cost { cost, threshold, source: CostSource::Compiler, breakdown: Vec::new() });
        }
        diagnosis
    }

    fn diagnosis(
        self,
        rule: &'static Rule,
        caller: &str,
        callee: &str,
        title: String,
        label: &str,
    ) -> Diagnosis {
        let at: Option<&Location> =
            self.locations.first().filter(|&at| location::distance(at) < location::SYSTEM_DISTANCE);
        let label: Label = labels::of_remark(callee, at.cloned(), label.to_owned());
        let id: Digest = Digest::of(&[rule.id, &symbol::stable(caller), &symbol::stable(callee)]);
        let mut diagnosis: Diagnosis = Diagnosis {
            outcome: Outcome::Resolves,
            caller: Some(Name::new(caller)),
            sites: self.locations.len().max(1) as u32,
            locations: self.locations,
            ..Diagnosis::new(rule, callee, &self.module, id, Words::new(Title::Text(title), vec![label]))
        };
        diagnosis.details.precedence = Precedence::Last;
        diagnosis
    }
}
