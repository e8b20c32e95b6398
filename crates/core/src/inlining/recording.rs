//! Makes the record of each optimised module of a build, from its summary and its debug locations.

use inlinewhy_ir::{Body, Call, Callee, InlinedCalls, Linkage, Module, Symbol, SymbolKind};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::blocks::Blocks;
use super::key::{self, Key, Keys, Mangling, Tag};
use super::names::Ending;
use super::packed::InliningRecord;
use super::record::{Calls, Figure, Function, Header, Record, Traits};
use crate::build::{Build, Linking};
use crate::compile_flags::{CompileFlags, Lto};
use crate::log::Log;
use crate::program::attributes::Flags;
use crate::program::control_flow::Frequency;
use crate::program::front_end::is_from_rustc;
use crate::program::stage::Stage;
use crate::program::{FunctionId, Program, ProgramModule};
use crate::source::language::file_name;
use crate::symbol;

const ATTRIBUTES: [(Flags, Traits); 6] = [
    (Flags::INLINE_HINT, Traits::HINT),
    (Flags::ALWAYS_INLINE, Traits::ALWAYS_INLINE),
    (Flags::NO_INLINE, Traits::NO_INLINE),
    (Flags::COLD, Traits::COLD),
    (Flags::OPT_SIZE, Traits::OPT_SIZE),
    (Flags::MIN_SIZE, Traits::MIN_SIZE),
];

/// A function with more instructions is seldom inlined from another file.
const SMALL_FUNCTION: u32 = 50;

/// A record, and what it was made from.
pub(super) struct Recorded<'a, 'm> {
    pub program: &'a Program<'m>,
    pub unit: &'a ProgramModule<'m>,
    pub record: Record,
    /// For each of the record's functions.
    pub ids: Vec<FunctionId>,
}

impl<'m> Build<'m> {
    /// What each optimised module has inlined and has left, for a later build to be compared with.
    #[must_use]
    pub fn record_inlining(&self) -> Vec<(&'m Module, InliningRecord)> {
        self.map_records(|it| (it.unit.module, InliningRecord::pack(&it.record)))
    }

    pub(super) fn map_records<'a, T: Send>(&'a self, map: impl Fn(Recorded<'a, 'm>) -> T + Sync) -> Vec<T> {
        let discarded: FxHashSet<&str> = match self.linking == Linking::Crate && self.latest.len() > 1 {
            true => {
                Program::link_units(&self.latest, &self.options).iter().flat_map(Program::discarded).collect()
            }
            false => FxHashSet::default(),
        };
        let mut units: Vec<(&Program<'m>, &ProgramModule<'m>, usize)> = Vec::new();
        for program in self.programs() {
            let mut first: usize = 0;
            for unit in &program.units {
                units.extend((unit.stage == Stage::Optimized).then_some((program, unit, first)));
                first += unit.module.symbols().len();
            }
        }
        units
            .into_par_iter()
            .map(|(program, unit, first)| map(record(program, unit, first, &discarded)))
            .collect()
    }
}

/// The unit's symbols are the program's nodes from `first` on.
fn record<'a, 'm>(
    program: &'a Program<'m>,
    unit: &'a ProgramModule<'m>,
    first: usize,
    discarded: &FxHashSet<&str>,
) -> Recorded<'a, 'm> {
    let module: &Module = unit.module;
    let nodes = || (first..first + module.symbols().len()).map(FunctionId::new);
    let body = |id: FunctionId| program.graph[id].body.filter(|_| !discarded.contains(program.symbol(id)));
    let mut is_called: Vec<bool> = vec![false; module.symbols().len()];
    for call in nodes().filter_map(body).flat_map(|body| &body.calls) {
        if let Callee::Symbol(callee) = call.callee {
            is_called[callee.index()] = true;
        }
    }
    let is_listed = |&id: &FunctionId| {
        let symbol: &Symbol = program.graph[id].symbol;
        let is_code: bool = !symbol.is_intrinsic() && !matches!(symbol.kind, SymbolKind::Variable(_));
        is_code && (is_called[id.index() - first] || body(id).is_some())
    };
    let ids: Vec<FunctionId> = nodes().filter(is_listed).collect();
    let mut positions: Vec<Option<u32>> = vec![None; is_called.len()];
    ids.iter().zip(0..).for_each(|(id, position)| positions[id.index() - first] = Some(position));

    let header: Header = header(program, unit);
    let (mut own_keys, mut keys): (Keys, Keys) = Default::default();
    let mut inlined = InlinedCalls::new(module, |name: &[u8]| keys.of(name).0.tag());
    let mut blocks: Blocks = Blocks::default();
    let describe = |&id: &FunctionId| {
        let symbol: &Symbol = program.graph[id].symbol;
        let (key, mangling): (Key, Mangling) = own_keys.of(symbol.name.as_bytes());
        let mut function: Function =
            Function { key, traits: traits(program, id, mangling), ..Function::default() };
        function.size = symbol.function().and_then(|it| it.body.as_ref()).map_or(0, |body| body.instructions);
        // Its calls may turn out to be lost: those here, or those of the module that it has left. A plain name
        // costs little, since it stands for the key.
        let may_have_moved: bool = !function.traits.intersects(Traits::LOCAL | Traits::SHARED)
            && (mangling == Mangling::None || function.size <= SMALL_FUNCTION);
        if function.has(Traits::DEFINED) && (is_called[id.index() - first] || may_have_moved) {
            function.name = name(program, id, mangling, || inlined.plain_name(program.graph[id].id)).into();
        } else if header.has_plain_names && mangling == Mangling::Cpp && is_called[id.index() - first] {
            let plain = Ending::of(&symbol.name).map_or_else(|| symbol::short(&symbol.name), |it| it.plain());
            function.plain_tag = Some(Tag::of_plain(&plain));
        }
        if let Some(body) = body(id) {
            let tags: Option<Vec<Tag>> = inlined.within(program.graph[id].id);
            function.traits.insert(Traits::KEPT);
            function.traits.set(Traits::HAS_LINES, tags.is_some());
            function.instance = if mangling == Mangling::Rust { key::instance(&symbol.name) } else { 0 };
            function.inlined = counted(tags.unwrap_or_default());
            function.calls = calls(body, &positions, &mut blocks);
        }
        function
    };
    let functions: Vec<Function> = ids.iter().map(describe).collect();
    let figures: Vec<Figure> = unit.given.remarks.map(|log| figures(log, &functions)).unwrap_or_default();
    Recorded { program, unit, record: Record { header, functions, figures }, ids }
}

/// Demangling takes long beside a scan, but not beside a compiler's run.
fn name(
    program: &Program<'_>,
    id: FunctionId,
    mangling: Mangling,
    in_source: impl FnOnce() -> Option<Box<str>>,
) -> String {
    let (unit, symbol): (&ProgramModule<'_>, &str) = (program.unit(id), program.symbol(id));
    let quick: Option<String> = match mangling {
        Mangling::None if !symbol.contains(['.', '\u{1}']) && !symbol.starts_with('_') => {
            Some(symbol.to_owned())
        }
        Mangling::Cpp if !symbol.contains('.') => Ending::of(symbol).map(|it| it.with_owner()),
        Mangling::Rust if unit.given.flags.is_none() => in_source()
            .and_then(|it| Some(it.split('<').next().filter(|it| !it.starts_with('{'))?.to_owned())),
        _ => None,
    };
    quick.unwrap_or_else(|| symbol::short(symbol))
}

fn header(program: &Program<'_>, unit: &ProgramModule<'_>) -> Header {
    let module: &Module = unit.module;
    let is_rust: bool = is_from_rustc(module);
    let source: &str = file_name(&module.source_filename);
    let mut mangled = module.functions().filter(|(_, it, _)| !is_rust && it.name.starts_with(['_', '?']));
    let described = mangled.find_map(|(id, symbol, _)| {
        (Keys::default().of(symbol.name.as_bytes()).1 == Mangling::Cpp).then(|| module.subprogram(id))?
    });
    let arch: &str = module.triple.split('-').next().unwrap_or_default();
    let gpu: Option<&str> =
        program.options.cpu.as_deref().filter(|_| arch == "amdgcn" || arch.starts_with("nvptx"));
    Header {
        // rustc adds a hash, and the number of the codegen unit.
        source: if is_rust { source.split('.').next().unwrap_or_default() } else { source }.to_owned(),
        target: [arch, gpu.unwrap_or_default()].concat(),
        compiler: compiler(module),
        flags: unit.given.flags.map(flags),
        is_rust,
        has_plain_names: described.is_some_and(|it| it.linkage_name.is_none()),
    }
}

/// `clang 22.1.0` from `Debian clang version 22.1.0 (1~deb12)`.
fn compiler(module: &Module) -> String {
    let named = module.producer.idents.iter().find_map(|ident| {
        let (name, version): (&str, &str) = ident.split_once(" version ")?;
        Some(format!("{} {}", name.rsplit(' ').next()?, version.split(' ').next()?))
    });
    named.or_else(|| module.producer.llvm.map(|llvm| format!("LLVM {llvm}"))).unwrap_or_default()
}

fn flags(flags: &CompileFlags) -> String {
    let lto: Option<&str> = match flags.lto {
        Lto::Off => None,
        Lto::WithinCrate => Some("LTO within the crate"),
        Lto::Thin => Some("ThinLTO"),
        Lto::Full => Some("full LTO"),
    };
    let level: Option<String> = flags.opt_level.as_ref().map(|level| format!("-O{level}"));
    let options = flags.llvm_options.iter().filter(|it| it.contains("threshold") || it.contains("import"));
    let words = level.iter().chain(&flags.no_inline).chain(options).map(String::as_str).chain(lto);
    Vec::from_iter(words).join(" ")
}

fn traits(program: &Program<'_>, id: FunctionId, mangling: Mangling) -> Traits {
    let symbol: &Symbol = program.graph[id].symbol;
    let mut traits: Traits = Traits::empty();
    traits.set(Traits::RUST, mangling == Mangling::Rust);
    traits.set(Traits::CPP, mangling == Mangling::Cpp);
    if symbol.function().is_some_and(|function| function.body.is_some()) {
        traits.insert(Traits::DEFINED);
        traits.set(Traits::LOCAL, symbol.linkage.is_local());
        traits.set(Traits::SHARED, !symbol.linkage.is_local() && symbol.linkage != Linkage::External);
        traits.set(Traits::ADDRESS_TAKEN, symbol.linkage.is_local() && program.graph[id].referrer.is_some());
        ATTRIBUTES.iter().for_each(|&(flag, it)| traits.set(it, program.attributes(id).has(flag)));
    }
    traits
}

fn counted(mut tags: Vec<Tag>) -> Vec<(Tag, u32)> {
    tags.sort_unstable();
    tags.chunk_by(Tag::eq).map(|same| (same[0], same.len() as u32)).collect()
}

fn calls(body: &Body, positions: &[Option<u32>], blocks: &mut Blocks) -> Vec<(u32, Calls)> {
    let position = |call: &Call| match call.callee {
        Callee::Symbol(callee) => positions[callee.index()],
        _ => None,
    };
    if body.calls.iter().all(|call| position(call).is_none()) {
        return Vec::new();
    }
    let frequencies: &[Frequency] = blocks.frequencies(body);
    let one = |call: &Call| {
        let is = |frequency: Frequency| u32::from(frequencies[call.block.index()] == frequency);
        Some((
            position(call)?,
            Calls { all: 1, in_loops: is(Frequency::Repeatedly), cold: is(Frequency::Cold) },
        ))
    };
    let mut calls: Vec<(u32, Calls)> = body.calls.iter().filter_map(one).collect();
    calls.sort_unstable_by_key(|call| call.0);
    calls.dedup_by(|next, kept| (next.0 == kept.0).then(|| kept.1 = kept.1.plus(next.1)).is_some());
    calls
}

/// The costliest inlined call to each function. The modules of a crate or a link share one log.
fn figures(log: &Log, functions: &[Function]) -> Vec<Figure> {
    let here: FxHashSet<Tag> = functions.iter().flat_map(|it| &it.inlined).map(|&(tag, _)| tag).collect();
    let mut keys: Keys = Keys::default();
    let keys: Vec<Key> = log.words.iter().map(|word| keys.of(word.as_bytes()).0).collect();
    let inlined = log.calls.iter().filter(|(_, record)| record.was_inlined).map(|(call, record)| Figure {
        callee: keys[call.callee.0 as usize],
        weighed: record.inlined_at.map(|it| (it.cost, it.threshold)),
    });
    let mut figures: Vec<Figure> = inlined.filter(|it| here.contains(&it.callee.tag())).collect();
    figures.sort_unstable_by_key(|it| (it.callee, std::cmp::Reverse(it.weighed)));
    figures.dedup_by_key(|it| it.callee);
    figures
}
