//! Device code needs a function that no input defines.

use std::collections::BTreeMap;

use inlinewhy_ir::{Linkage, Symbol, SymbolId, SymbolKind};
use rustc_hash::FxHashMap;

use super::{CALLS_INDIRECTLY, INDIRECTLY_CALLABLE, Offload, builtins, is_device, set_name};
use crate::finding::diagnosis::Diagnosis;
use crate::finding::identity::Digest;
use crate::finding::render::Title;
use crate::finding::{identity, labels};
use crate::program::call_site::{Function, Model};
use crate::program::input::Input;
use crate::program::{CallId, FunctionId, Program};
use crate::rules::Rule;
use crate::rules::explanation::Remedy;
use crate::source::location;
use crate::symbol;
use crate::types::{Label, Location, Name, Outcome, Severity};
use crate::words::list;

pub(crate) static RULE: Rule = Rule::without_check(
    "missing-device-definition",
    "Device code needs a function that no input defines",
    "With `--link`, on SPIR, AMDGPU and NVPTX: a function is called or is named in a virtual table, and has a \
     body in none of the inputs for that target. The front end emits a function for the device only when it \
     is marked for it, or used there in the same file. Built-ins and device libraries are left alone.",
    "Mark the function with `SYCL_EXTERNAL`, `declare target` or `__device__`, or a SYCL virtual function with \
     the `indirectly_callable` property. If another file defines it for the device, add that to the inputs.",
);

/// What needs one function.
#[derive(Default)]
struct Uses {
    /// By caller.
    calls: BTreeMap<FunctionId, Vec<CallId>>,
    /// The virtual tables, or else a symbol that takes its address.
    holders: Vec<FunctionId>,
}

/// A definition that the device code cannot use.
type Elsewhere<'m> = (Input<'m>, SymbolId);

pub(super) fn diagnoses(model: &Model<'_>) -> Vec<Diagnosis> {
    let program: &Program<'_> = model.program;
    let offloads: Vec<Offload> = program.units.iter().map(|unit| Offload::of(unit.module)).collect();
    // Each module has a declaration of its own, so they are gathered by name.
    let mut missing: BTreeMap<&str, (FunctionId, Uses)> = BTreeMap::new();
    let tables: FxHashMap<FunctionId, Vec<FunctionId>> = virtual_tables(program);
    for function in program.graph.node_indices().filter(|&function| is_undefined(program, function)) {
        if builtins::is_linked_later(&model.function(function), offloads[program.unit_index(function)]) {
            continue;
        }
        let (_, uses) = missing.entry(program.symbol(function)).or_insert((function, Uses::default()));
        for edge in program.calls_to(function) {
            uses.calls.entry(program.caller(edge)).or_default().push(program.site(edge));
        }
        match tables.get(&function) {
            Some(tables) => uses.holders.extend(tables),
            None => uses.holders.extend(program.graph[function].referrer),
        }
    }
    let mut elsewhere: FxHashMap<&str, Elsewhere<'_>> = FxHashMap::default();
    for input in program.linked_with.iter().filter(|_| !missing.is_empty()) {
        for (id, symbol, _) in input.module.functions().filter(|(_, _, function)| function.body.is_some()) {
            if missing.contains_key(&*symbol.name) {
                elsewhere.entry(&symbol.name).or_insert((*input, id));
            }
        }
    }
    let mut diagnoses: Vec<Diagnosis> = Vec::new();
    for (symbol, (function, mut uses)) in missing {
        let callee: Function<'_> = model.function(function);
        let base: Diagnosis =
            undefined(model, &callee, &uses, offloads[program.unit_index(function)], elsewhere.get(symbol));
        uses.calls.values_mut().for_each(|sites| sites.sort_unstable());
        diagnoses.extend(
            uses.calls.iter().map(|(&caller, sites)| called(model, base.clone(), &callee, caller, sites)),
        );
        if uses.calls.is_empty() && (!uses.holders.is_empty() || !kernels_of(model, &callee).is_empty()) {
            diagnoses.push(base);
        }
    }
    diagnoses
}

fn is_undefined(program: &Program<'_>, id: FunctionId) -> bool {
    let symbol: &Symbol = program.graph[id].symbol;
    symbol.function().is_some_and(|function| function.body.is_none())
        && !symbol.is_intrinsic()
        && symbol.linkage != Linkage::ExternWeak
        && program.resolve(id, program.graph[id].id) == id
}

/// For each function, the virtual tables that name it.
fn virtual_tables(program: &Program<'_>) -> FxHashMap<FunctionId, Vec<FunctionId>> {
    let mut tables: FxHashMap<FunctionId, Vec<FunctionId>> = FxHashMap::default();
    for table in program.graph.node_indices().filter(|&id| is_virtual_table(program.symbol(id))) {
        let SymbolKind::Variable(variable) = &program.graph[table].symbol.kind else { continue };
        for &member in &variable.references {
            tables.entry(program.resolve(table, member)).or_default().push(table);
        }
    }
    tables
}

fn is_virtual_table(symbol: &str) -> bool {
    ["_ZTV", "_ZTC", "??_7"].iter().any(|start| symbol.starts_with(start))
}

/// The kernels that may call a SYCL virtual function.
fn kernels_of(model: &Model<'_>, callee: &Function<'_>) -> Vec<String> {
    let Some(set) = callee.attributes.text(INDIRECTLY_CALLABLE) else { return Vec::new() };
    let uses_set = |kernel: &Function<'_>| {
        kernel.attributes.text(CALLS_INDIRECTLY).is_some_and(|sets| sets.split(',').any(|name| name == set))
    };
    model
        .program
        .definitions()
        .map(|id| model.function(id))
        .filter(uses_set)
        .map(|kernel| kernel.to_string())
        .collect()
}

/// The finding for the function itself, without any call.
fn undefined(
    model: &Model<'_>,
    callee: &Function<'_>,
    uses: &Uses,
    offload: Offload,
    elsewhere: Option<&Elsewhere<'_>>,
) -> Diagnosis {
    let holder: Option<&str> = uses.holders.first().map(|&holder| model.program.symbol(holder));
    let is_virtual: bool =
        holder.is_some_and(is_virtual_table) || callee.attributes.text(INDIRECTLY_CALLABLE).is_some();
    let need: String = match holder {
        Some(table) if is_virtual_table(table) => format!("is named in `{}`", symbol::demangle(table)),
        Some(other) => format!("has its address taken in `{}`", symbol::short(other)),
        None => "can be called virtually".to_owned(),
    };
    let title: String = format!("{callee} {need}, but no input defines it for the device");
    let label: Label = labels::of_function(callee, &[], "has no body in device code");
    let mut diagnosis: Diagnosis = Diagnosis {
        severity: Severity::Error,
        outcome: Outcome::Stays,
        ..Diagnosis::about(callee, &RULE, title, label)
    };
    diagnosis.words.note("The device link fails, or else the program fails when it loads or runs a kernel.");
    diagnosis.words.fact("virtual", is_virtual);
    let kernels: Vec<String> = kernels_of(model, callee);
    if let Some(set) = callee.attributes.text(INDIRECTLY_CALLABLE) {
        let users: String =
            if kernels.is_empty() { "no kernel among the inputs".to_owned() } else { list(&kernels) };
        diagnosis.words.note(format!("It belongs to the set `{}`, which {users} may call.", set_name(set)));
        diagnosis.words.fact("set", set);
    }
    let mut message: String = advice(callee, offload, is_virtual);
    if let Some(&(input, id)) = elsewhere {
        let is_local: bool = input.module.symbol(id).linkage.is_local();
        let (kind, mark): (String, &str) = match is_device(input.module) {
            false => ("for the host only".to_owned(), "is defined here, for the host only"),
            true if is_local => ("with internal linkage".to_owned(), "is defined here, for this file only"),
            true => (format!("for {}", input.module.triple), "is defined here, for another target"),
        };
        let label: Option<Label> = input
            .module
            .subprogram(id)
            .and_then(|function| labels::of_absent(&function, "  define  ", mark.to_owned()));
        let at: Option<&Location> = label.as_ref().and_then(|label| label.location.as_ref());
        let at: String = at.map(|at| format!(", at {}:{}", at.file, at.line)).unwrap_or_default();
        diagnosis.words.note(format!("{} defines it {kind}{at}.", input.name));
        diagnosis.details.defined_in = Some(input.name.to_owned());
        diagnosis.words.labels.extend(label);
        if is_device(input.module) {
            message =
                format!("give the definition of {callee} external linkage, and build it for this target");
        }
    }
    diagnosis.remedies.push(Remedy::advice(message));
    diagnosis
}

fn called(
    model: &Model<'_>,
    mut diagnosis: Diagnosis,
    callee: &Function<'_>,
    caller: FunctionId,
    sites: &[CallId],
) -> Diagnosis {
    let (program, caller): (&Program<'_>, Function<'_>) = (model.program, model.function(caller));
    let locate = |&site: &CallId| location::of_call(program, site);
    let call: Label =
        labels::of_call(program, sites[0], locate(&sites[0]), "needs a device definition".to_owned());
    diagnosis.locate(sites, locate);
    diagnosis.caller = Some(Name::new(caller.symbol()));
    diagnosis.module = caller.unit.name.to_owned();
    diagnosis.fingerprint = Digest::of(&[RULE.id, &identity::of(&caller), &identity::of(callee)]);
    diagnosis.words.title =
        Title::Text(format!("{callee} is called in {caller}, but no input defines it for the device"));
    diagnosis.words.labels.retain(|label| label.location.is_some());
    diagnosis.words.labels.insert(0, call);
    diagnosis
}

/// What makes the front end emit the function.
fn advice(callee: &Function<'_>, offload: Offload, is_virtual: bool) -> String {
    match offload {
        _ if symbol::is_standard(callee.symbol()) => {
            format!("keep {callee} out of device code: the device has no such part of the standard library")
        }
        Offload::Sycl if callee.attributes.text(INDIRECTLY_CALLABLE).is_some() => format!(
            "give the definition of {callee} the `indirectly_callable` property too, and build its file for the \
             device; if it is defined in another file, declare it `SYCL_EXTERNAL`"
        ),
        Offload::Sycl if is_virtual => format!(
            "give {callee} the `indirectly_callable` property; if it is defined in another file, declare it \
             `SYCL_EXTERNAL` too"
        ),
        Offload::Sycl => {
            format!("declare {callee} `SYCL_EXTERNAL` (`[[clang::sycl_external]]`), or define it in a header")
        }
        Offload::OpenMp => format!("put the definition of {callee} inside `#pragma omp declare target`"),
        Offload::Cuda => format!(
            "mark the definition of {callee} `__device__`, and build with -fgpu-rdc if it is in another file"
        ),
        Offload::OpenCl => {
            format!("link the file that defines {callee}; if it is `inline`, make it `static inline`")
        }
        Offload::Unknown => format!(
            "mark {callee} for the device: `SYCL_EXTERNAL` in SYCL, `#pragma omp declare target` in OpenMP, or \
             `__device__` in CUDA and HIP"
        ),
    }
}
