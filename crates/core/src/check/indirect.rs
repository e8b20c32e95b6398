//! Findings on calls through pointers, for whoever asks about them, requires them to be inlined, or has a profile.

use std::sync::OnceLock;

use indexmap::IndexMap;
use inlinewhy_ir::{Frame, Operand, SymbolKind};
use rustc_hash::FxHashSet;

use crate::finding::diagnosis::{Details, Diagnosis};
use crate::finding::identity::Digest;
use crate::finding::render::{Title, Words};
use crate::finding::{identity, labels, must_inline};
use crate::program::call_site::{Function, Model};
use crate::program::control_flow::Frequency;
use crate::program::dispatch::Dispatch;
use crate::program::pointees::{Pointee, Pointees, Targets};
use crate::program::stage::Stage;
use crate::program::{CallId, FunctionId, Program};
use crate::question::Selection;
use crate::rules::explanation::{Explanation, Remedy};
use crate::rules::indirect_call::{self, IndirectCall, RULE};
use crate::source::location;
use crate::symbol;
use crate::types::{Label, Location, Name, Outcome};

/// The calls that are `asked` about; without a question, those that may be hot or must be inlined.
pub(super) fn diagnoses(program: &Program<'_>, asked: Option<&Selection<'_>>) -> Vec<Diagnosis> {
    if asked.is_none() && program.options.must_inline.is_none() && program.heats().is_none() {
        return Vec::new();
    }
    let model: Model<'_> = Model::new(program);
    let mut search: Search<'_> =
        Search { program, asked, pointees: OnceLock::new(), reached: FxHashSet::default() };
    let mut diagnoses: Vec<Diagnosis> = Vec::new();
    for function in program.definitions() {
        // Before inlining, a pointer is still on the stack and shows nothing that could be required.
        if asked.is_none() && program.unit(function).stage != Stage::Optimized {
            continue;
        }
        let is_asked = |&site: &CallId| asked.is_none_or(|it| it.has_place(function, [site].into_iter()));
        let sites: Vec<CallId> = program.indirect_sites(function).filter(is_asked).collect();
        let is_wanted = |&site: &CallId| {
            asked.is_some() || program.options.must_inline.is_some() || program.is_warm(site)
        };
        if !sites.iter().any(is_wanted)
            || asked.is_some_and(|it| it.question.callee.is_some()) && !search.known().has_asked
        {
            continue;
        }
        let mut alike: IndexMap<(Dispatch, inlinewhy_ir::TypeId), Vec<CallId>> = IndexMap::new();
        for (dispatch, &site) in program.dispatches(function, &sites).into_iter().zip(&sites) {
            let dispatch: Dispatch = search.known().pointees.settle(program, site, dispatch);
            alike.entry((dispatch, program.call(site).ty)).or_default().push(site);
        }
        let caller: Function<'_> = model.function(function);
        diagnoses
            .extend(alike.into_iter().filter_map(|((it, _), sites)| search.diagnose(caller, &it, sites)));
    }
    if let Some(asked) = asked.filter(|it| it.question.callee.is_some() && it.question.at.is_none()) {
        let is_open =
            |&id: &FunctionId| asked.callees.has(id) && !search.reached.contains(program.symbol(id));
        diagnoses.extend(program.definitions().filter(is_open).filter_map(|id| handed_on(&model, asked, id)));
    }
    diagnoses
}

struct Search<'a> {
    program: &'a Program<'a>,
    asked: Option<&'a Selection<'a>>,
    pointees: OnceLock<Known<'a>>,
    /// The functions asked about that some call may reach.
    reached: FxHashSet<&'a str>,
}

/// The functions whose address is taken, and what is worked out once for each.
struct Known<'a> {
    pointees: Pointees<'a>,
    is_asked: Vec<bool>,
    has_asked: bool,
    names: Vec<OnceLock<Name>>,
}

impl<'a> Search<'a> {
    fn known(&self) -> &Known<'a> {
        self.pointees.get_or_init(|| {
            let pointees: Pointees<'a> = Pointees::of(self.program);
            let filter = self.asked.filter(|it| it.question.callee.is_some()).map(|it| &it.callees);
            let is_asked: Vec<bool> =
                pointees.all.keys().map(|&it| filter.is_some_and(|f| f.picks(it))).collect();
            let names: Vec<OnceLock<Name>> = vec![OnceLock::new(); is_asked.len()];
            Known { pointees, has_asked: is_asked.contains(&true), is_asked, names }
        })
    }

    fn diagnose(
        &mut self,
        caller: Function<'_>,
        dispatch: &Dispatch,
        mut sites: Vec<CallId>,
    ) -> Option<Diagnosis> {
        let (program, known): (&Program<'_>, &Known<'a>) = (self.program, self.known());
        let Targets { mut positions, are_traced } = known.pointees.targets(program, sites[0], dispatch);
        let callee: Name =
            Name { symbol: String::new(), name: indirect_call::describe(caller.unit.module, dispatch) };
        let name = |at: usize| known.names[at].get_or_init(|| Name::new(known.pointees.symbol(at)));
        let (mut required, mut is_required): (FxHashSet<usize>, bool) = Default::default();
        if let Some(filter) = &program.options.must_inline {
            let own: Name = Name::new(caller.symbol());
            let mut covers = |&site: &CallId| {
                let holders: Vec<Name> = [own.clone()].into_iter().chain(via(program, site)).collect();
                let is_named = |callee: &Name| holders.iter().any(|holder| filter(holder, callee));
                let named: Vec<usize> = positions.iter().copied().filter(|&at| is_named(name(at))).collect();
                required.extend(&named);
                !named.is_empty() || is_named(&callee)
            };
            let covered: Vec<CallId> = sites.iter().copied().filter(|site| covers(site)).collect();
            is_required = !covered.is_empty();
            if self.asked.is_none() && (is_required || !program.is_warm(sites[0])) {
                sites = covered;
            }
        }
        sites.sort_by_cached_key(|&site| program.prominence(site));
        positions.sort_by_key(|at| (!known.is_asked[*at], !required.contains(at)));
        let reached: Vec<&'a str> =
            positions.iter().filter(|&&at| known.is_asked[at]).map(|&at| known.pointees.symbol(at)).collect();
        if sites.is_empty() || reached.is_empty() && self.asked.is_some_and(|it| it.question.callee.is_some())
        {
            return None;
        }
        let targets: Vec<&str> = positions.iter().map(|&at| known.pointees.symbol(at)).collect();
        let usual: Option<String> =
            program.reading(sites.iter().copied()).and_then(|it| Some(it.targets.into_iter().next()?.0));
        let call: IndirectCall<'_> =
            IndirectCall { caller, site: sites[0], dispatch, targets, are_traced, usual };
        let mut diagnosis: Diagnosis = of_call(&call, &sites, callee);
        if positions.len() == 1 || !reached.is_empty() {
            diagnosis.words.labels.extend(target_label(&known.pointees.all[positions[0]]));
        }
        if is_required {
            must_inline::require(&mut diagnosis);
            diagnosis.group = diagnosis.group.and(&[must_inline::RULE.id]);
        }
        self.reached.extend(reached);
        Some(diagnosis)
    }
}

fn of_call(call: &IndirectCall<'_>, sites: &[CallId], callee: Name) -> Diagnosis {
    let (caller, program): (Function<'_>, &Program<'_>) = (call.caller, call.caller.program);
    let is_open: bool = caller.unit.stage == Stage::BeforeInlining;
    let title: String =
        format!("{} {} indirect in {caller}", callee.name, if is_open { "may stay" } else { "stays" });
    let Explanation { notes, evidence, remedies, .. } = indirect_call::explain(call);
    let mut words: Words = Words::new(Title::Text(title), Vec::new());
    words.notes(notes);
    words
        .notes(is_open.then(|| "The optimiser has yet to run, and may find the pointer's value.".to_owned()));
    words.facts(evidence);
    words.fact("llvm", u64::from(program.version.llvm));
    // A symbol's number changes from one build to the next, and a slot does not.
    let slot: String = match *call.dispatch {
        Dispatch::Virtual(Some(slot)) | Dispatch::TraitObject(slot) => slot.to_string(),
        Dispatch::Parameter(position) => format!("parameter {position}"),
        _ => String::new(),
    };
    let ty: String = caller.unit.module.types.display(program.call(call.site).ty);
    let id: Digest = Digest::of(&[RULE.id, &identity::of(&caller), &callee.name, &slot, &ty]);
    let in_loops: usize =
        sites.iter().filter(|&&site| program.frequency(site) == Frequency::Repeatedly).count();
    let mut diagnosis: Diagnosis = Diagnosis {
        outcome: if is_open { Outcome::Unknown } else { Outcome::Stays },
        caller: Some(Name::new(caller.symbol())),
        callee,
        via: via(program, call.site),
        remedies,
        details: Details {
            blockers: Some(vec![&RULE]),
            in_loops: Some(in_loops as u32),
            ..Details::default()
        },
        ..Diagnosis::new(&RULE, "", caller.unit.name, id, words)
    };
    diagnosis.locate(sites, |&site| location::of_call_or_entry(program, site));
    let first: Option<Location> = diagnosis.locations.first().cloned();
    diagnosis.words.labels.push(labels::of_call(program, call.site, first, "is an indirect call".to_owned()));
    diagnosis.set_reading(program.reading(sites.iter().copied()));
    diagnosis
}

/// The functions that were inlined and brought the call along, from the caller's side.
fn via(program: &Program<'_>, site: CallId) -> Vec<Name> {
    let frames: Vec<Frame> = location::frames(program, site);
    frames.iter().rev().skip(1).map(location::name_of).collect()
}

fn target_label(target: &Pointee<'_>) -> Option<Label> {
    labels::of_absent(&target.module.subprogram(target.id)?, "; target ", "is a likely target".to_owned())
}

/// For a function that nothing here calls, by name or otherwise, and whose address goes to other code.
fn handed_on(model: &Model<'_>, asked: &Selection<'_>, id: FunctionId) -> Option<Diagnosis> {
    let (program, callee): (&Program<'_>, Function<'_>) = (model.program, model.function(id));
    let user: Function<'_> = model.function(callee.node.referrer.filter(|_| callee.node.callers == 0)?);
    let is_resolver: bool =
        user.node.referrer.is_some_and(|it| matches!(program.graph[it].symbol.kind, SymbolKind::IFunc(_)));
    let is_holder: bool = matches!(user.node.symbol.kind, SymbolKind::Function(_) | SymbolKind::Variable(_));
    if !is_holder || is_resolver || user.node.symbol.is_intrinsic() || !asked.callers.has(user.id) {
        return None;
    }
    let is_own = |it: &inlinewhy_ir::Argument| matches!(it.value, Operand::Symbol(it) if program.resolve(user.id, it) == id);
    let site: Option<CallId> =
        program.sites_in(user.id).find(|&site| program.arguments(site).iter().any(is_own));
    let receiver: Option<Function<'_>> =
        site.and_then(|it| program.named_callee(it)).map(|it| model.function(it));
    let title: String = format!("{callee} is called only through a pointer");
    let label: Label = labels::of_function(&callee, &[], "has its address taken");
    let mut diagnosis: Diagnosis = Diagnosis::about(&callee, &RULE, title, label);
    diagnosis.words.note(match receiver {
        Some(receiver) => format!("{user} passes its address to {receiver}."),
        None if user.node.body.is_some() => format!("{user} takes its address."),
        None => format!("Its address is in `{}`.", symbol::demangle(user.symbol())),
    });
    diagnosis.words.note("No call in this module names it or is seen to reach it, and LLVM inlines only a call that names its callee.");
    if let Some((site, receiver)) = site.zip(receiver) {
        let label: Label =
            labels::of_call(program, site, location::of_call(program, site), "gets the pointer".to_owned());
        diagnosis.locations.splice(..0, label.location.clone());
        diagnosis.words.labels.insert(0, label);
        diagnosis.remedies.extend(callee.is_editable().then(|| {
            Remedy::advice(format!(
                "in place of {receiver}, use code that calls {callee} by name, such as a {}",
                callee.say("generic function", "template or an inline function", "copy of it")
            ))
        }));
    }
    Some(diagnosis)
}
