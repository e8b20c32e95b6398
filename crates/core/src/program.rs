//! A program: one module, or several linked as LTO would, as a call graph.

pub(crate) mod attributes;
pub(crate) mod body_facts;
pub(crate) mod call_site;
pub(crate) mod control_flow;
pub(crate) mod cpu_detection;
pub(crate) mod denormals;
pub(crate) mod dispatch;
pub(crate) mod elsewhere;
pub(crate) mod front_end;
pub(crate) mod input;
mod intrinsics;
mod link;
mod liveness;
pub(crate) mod pointees;
pub(crate) mod stage;
pub(crate) mod version;

use std::ops::Range;
use std::sync::OnceLock;

use inlinewhy_ir::{Argument, Body, Call, Callee, Encoding, Module, Symbol, SymbolId, SymbolKind};
use petgraph::Direction;
use petgraph::graph::{DiGraph, EdgeIndex, NodeIndex};
use petgraph::visit::EdgeRef;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::attributes::{Flags, FunctionAttributes, Machine};
use self::body_facts::Facts;
use self::control_flow::Frequency;
use self::elsewhere::Elsewhere;
use self::front_end::Language;
use self::input::{Input, Unit};
use self::stage::Stage;
use self::version::Version;
use crate::hotness::table::Heats;
use crate::options::Options;
use crate::symbol;

/// A function, or any other symbol, of a program.
pub(crate) type FunctionId = NodeIndex;
/// A call to a named symbol that is no intrinsic.
pub(crate) type EdgeId = EdgeIndex;

/// Below this many items, starting threads costs more than it saves.
const PARALLEL_FROM: usize = 4096;

/// The call graph of one module, or of several that are linked into one program.
#[derive(Debug)]
pub struct Program<'m> {
    pub(crate) options: Options,
    pub(crate) version: Version,
    pub(crate) units: Vec<ProgramModule<'m>>,
    pub(crate) attribute_sets: Vec<FunctionAttributes>,
    /// An edge's weight is its index among the calls of its source.
    pub(crate) graph: DiGraph<Node<'m>, u32>,
    /// Every input of a link, for any target, and what lies [`Unit::beside`] code for a host. Empty for a
    /// module on its own.
    pub(crate) linked_with: Vec<Input<'m>>,
    elsewhere: OnceLock<Elsewhere>,
    by_name: OnceLock<FxHashMap<String, FunctionId>>,
    /// The functions that are written on each line of each file, once someone has looked.
    pub(crate) by_line: OnceLock<FxHashMap<(String, u32), Vec<FunctionId>>>,
    /// Of each edge, once the rules have been run.
    pub(crate) standings: OnceLock<Vec<Standing>>,
    /// The cost model's word on the calls that the rules leave in doubt, once one has come up.
    pub(crate) doubts: OnceLock<FxHashMap<CallId, inlinewhy_cost::Analysis>>,
    /// What a profile says of the calls, once someone has asked.
    pub(crate) heats: OnceLock<Option<Box<Heats>>>,
}

/// What one run of the rules shows of an edge, which for most spares another.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Standing {
    /// It has a body to inline, and no rule may object.
    Unopposed,
    /// This rule is the first to refuse it, and none is in doubt.
    Refused {
        rule: &'static str,
        is_inherent: bool,
    },
    Open,
}

/// One module of a program.
#[derive(Debug)]
pub(crate) struct ProgramModule<'m> {
    pub name: &'m str,
    pub module: &'m Module,
    pub stage: Stage,
    pub is_stripped: bool,
    /// As it was handed to us.
    pub given: Unit<'m>,
    /// The flags of each attribute set.
    pub flags: Vec<Flags>,
    /// Whether any of them is `byval`. Most modules have none, which spares a look at every argument.
    pub has_byval: bool,
    pub semantic_interposition: bool,
    pub language: OnceLock<Language>,
    /// Whether all its functions are `noinline` or forced, once someone has looked.
    pub is_all_noinline: OnceLock<bool>,
    pub build_features: OnceLock<BuildFeatures>,
    /// For each symbol, the one that the linker would use.
    resolved: Vec<FunctionId>,
}

/// The target features that a module's flags give to each function.
#[derive(Debug, Clone, Copy)]
pub(crate) struct BuildFeatures {
    pub count: usize,
    /// Whether a function that can have no attribute of the user's shows them.
    pub is_sure: bool,
}

/// A symbol of a program.
#[derive(Debug)]
pub(crate) struct Node<'m> {
    unit: u32,
    pub id: SymbolId,
    pub symbol: &'m Symbol,
    attributes: u32,
    /// `None` too when another module's copy prevails.
    pub body: Option<&'m Body>,
    /// Its calls, which are consecutive edges.
    edges: Range<u32>,
    /// The number of edges that lead here.
    pub callers: u32,
    /// A symbol that names it other than in a call, if its address is taken at all.
    pub referrer: Option<FunctionId>,
    facts: OnceLock<Box<Facts>>,
    frequencies: OnceLock<Box<[Frequency]>>,
}

/// A call instruction of any kind.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct CallId {
    pub function: FunctionId,
    pub call: u32,
}

impl<'m> Program<'m> {
    /// One module on its own: calls to other modules find no definition.
    #[must_use]
    pub fn new(input: Input<'m>, options: &Options) -> Self {
        Self::of_unit(input.into(), options)
    }

    pub(crate) fn of_unit(unit: Unit<'m>, options: &Options) -> Self {
        Self {
            linked_with: link::beside(&[unit]).collect(),
            ..Self::build(&[unit], &options.completed_by(&[unit]), Version::of(&[unit.input], options))
        }
    }

    /// Resolves calls across modules as LTO would. Gives one program for each target among the
    /// inputs, so that host and device code never mix.
    #[must_use]
    pub fn link(inputs: &[Input<'m>], options: &Options) -> Vec<Self> {
        Self::link_units(&inputs.iter().copied().map(Unit::from).collect::<Vec<Unit<'m>>>(), options)
    }

    pub(crate) fn link_units(units: &[Unit<'m>], options: &Options) -> Vec<Self> {
        let link = |(gpu, group): (Option<&str>, Vec<Unit<'m>>)| {
            let inputs: Vec<Input<'m>> = group.iter().map(|unit| unit.input).collect();
            let beside = units.iter().filter(|unit| link::gpu(unit).is_none_or(|own| Some(own) == gpu));
            Self {
                linked_with: beside.map(|unit| unit.input).chain(link::beside(&group)).collect(),
                ..Self::build(&group, &options.completed_by(&group), Version::of(&inputs, options))
            }
        };
        link::by_target(units).into_iter().map(link).collect()
    }

    /// Adds modules that are no part of a linked program, such as its host code. A report on a missing
    /// device function points at a definition among them.
    #[must_use]
    pub fn beside(mut self, others: &[Input<'m>]) -> Self {
        if !self.linked_with.is_empty() {
            self.linked_with.extend(others);
        }
        self
    }

    /// The same program under the rules of another LLVM.
    pub(crate) fn under(&self, llvm: u32) -> Self {
        let units: Vec<Unit<'m>> = self.units.iter().map(|unit| unit.given).collect();
        Self::build(&units, &self.options, Version::forecast(llvm))
    }

    fn build(units: &[Unit<'m>], options: &Options, version: Version) -> Self {
        let inputs: Vec<Input<'m>> = units.iter().map(|unit| unit.input).collect();
        let symbols: usize = inputs.iter().map(|input| input.module.symbols().len()).sum();
        let graph: DiGraph<Node<'m>, u32> = DiGraph::with_capacity(symbols, 0);
        let mut program: Self = Self {
            options: options.clone(),
            version,
            units: Vec::new(),
            attribute_sets: Vec::new(),
            graph,
            linked_with: Vec::new(),
            elsewhere: OnceLock::new(),
            by_name: OnceLock::new(),
            by_line: OnceLock::new(),
            standings: OnceLock::new(),
            doubts: OnceLock::new(),
            heats: OnceLock::new(),
        };
        for (unit, resolved) in units.iter().zip(link::resolve(&inputs)) {
            program.add_unit(*unit, resolved);
        }
        for function in program.graph.node_indices() {
            program.add_uses(function);
        }
        program
    }

    fn add_unit(&mut self, given: Unit<'m>, resolved: Vec<FunctionId>) {
        let Input { name, module } = given.input;
        let mut machine: Machine =
            Machine::new(&module.triple, self.version.llvm, self.options.cpu.as_deref());
        machine.reads_denormal_strings =
            module.encoding != Encoding::Text || self.version.reads_denormal_text();
        let flags: Vec<Flags> = module.attributes.sets().map(Flags::of).collect();
        let mut index_of_set: Vec<Option<u32>> = vec![None; flags.len()];
        for (id, symbol) in module.symbols() {
            let function: Option<&inlinewhy_ir::Function> = symbol.function();
            let set = function
                .map(|function| module.attributes.list(function.attributes).function)
                .unwrap_or_default();
            let attributes: u32 = *index_of_set[set.index()].get_or_insert_with(|| {
                self.attribute_sets
                    .push(FunctionAttributes::new(module.attributes.set(set).to_vec(), &machine));
                self.attribute_sets.len() as u32 - 1
            });
            let prevails: bool = resolved[id.index()].index() == self.graph.node_count();
            self.graph.add_node(Node {
                unit: self.units.len() as u32,
                id,
                symbol,
                attributes,
                body: function.and_then(|function| function.body.as_deref()).filter(|_| prevails),
                edges: 0..0,
                callers: 0,
                referrer: None,
                facts: OnceLock::new(),
                frequencies: OnceLock::new(),
            });
        }
        self.units.push(ProgramModule {
            name,
            module,
            stage: match Stage::with_flags(module, &flags) {
                // The optimiser may leave no trace on a small module.
                Stage::BeforeInlining if given.stage == Some(Stage::Optimized) && given.flags.is_some() => {
                    Stage::Optimized
                }
                stage => stage,
            },
            given,
            is_stripped: stage::is_stripped(module),
            has_byval: flags.iter().any(|set| set.contains(Flags::BYVAL)),
            flags,
            semantic_interposition: module.flag("SemanticInterposition").is_some_and(|value| value != 0),
            language: OnceLock::new(),
            is_all_noinline: OnceLock::new(),
            build_features: OnceLock::new(),
            resolved,
        });
    }

    fn add_uses(&mut self, function: FunctionId) {
        let node: &Node<'m> = &self.graph[function];
        let (symbol, body): (&'m Symbol, Option<&'m Body>) = (node.symbol, node.body);
        for &named in references(symbol) {
            let named: FunctionId = self.resolve(function, named);
            self.graph[named].referrer.get_or_insert(function);
        }
        let first: u32 = self.graph.edge_count() as u32;
        for (index, call) in body.iter().flat_map(|body| body.calls.iter().enumerate()) {
            let Callee::Symbol(callee) = call.callee else { continue };
            let callee: FunctionId = self.resolve(function, callee);
            let symbol: &Symbol = self.graph[callee].symbol;
            if !symbol.is_intrinsic() && !dispatch::is_no_function(symbol) {
                self.graph.add_edge(function, callee, index as u32);
                self.graph[callee].callers += 1;
            }
        }
        self.graph[function].edges = first..self.graph.edge_count() as u32;
    }

    /// What a symbol means when `user` names it.
    pub(crate) fn resolve(&self, user: FunctionId, symbol: SymbolId) -> FunctionId {
        self.unit(user).resolved[symbol.index()]
    }

    pub(crate) fn unit(&self, function: FunctionId) -> &ProgramModule<'m> {
        &self.units[self.unit_index(function)]
    }

    pub(crate) fn unit_index(&self, function: FunctionId) -> usize {
        self.graph[function].unit as usize
    }

    pub(crate) fn attributes(&self, function: FunctionId) -> &FunctionAttributes {
        &self.attribute_sets[self.graph[function].attributes as usize]
    }

    pub(crate) fn symbol(&self, function: FunctionId) -> &'m str {
        &self.graph[function].symbol.name
    }

    /// The functions that have a body.
    pub(crate) fn definitions(&self) -> impl Iterator<Item = FunctionId> {
        self.graph.node_indices().filter(|&function| self.graph[function].body.is_some())
    }

    /// A definition, by its demangled name.
    pub(crate) fn find(&self, name: &str) -> Option<FunctionId> {
        let index = || {
            self.definitions().map(|function| (symbol::demangle(self.symbol(function)), function)).collect()
        };
        self.by_name.get_or_init(index).get(name).copied()
    }

    /// A function's calls, in order.
    pub(crate) fn calls_from(&self, function: FunctionId) -> impl Iterator<Item = EdgeId> + use<> {
        self.graph[function].edges.clone().map(|edge| EdgeId::new(edge as usize))
    }

    pub(crate) fn calls_to(&self, function: FunctionId) -> impl Iterator<Item = EdgeId> {
        self.graph.edges_directed(function, Direction::Incoming).map(|edge| edge.id())
    }

    pub(crate) fn site(&self, edge: EdgeId) -> CallId {
        CallId { function: self.graph.raw_edges()[edge.index()].source(), call: self.graph[edge] }
    }

    pub(crate) fn caller(&self, edge: EdgeId) -> FunctionId {
        self.site(edge).function
    }

    pub(crate) fn callee(&self, edge: EdgeId) -> FunctionId {
        self.graph.raw_edges()[edge.index()].target()
    }

    /// Every call instruction of a function, whatever it calls.
    pub(crate) fn sites_in(&self, function: FunctionId) -> impl Iterator<Item = CallId> + use<> {
        let calls: u32 = self.graph[function].body.map_or(0, |body| body.calls.len() as u32);
        (0..calls).map(move |call| CallId { function, call })
    }

    /// The body that holds a site.
    pub(crate) fn body_of(&self, site: CallId) -> &'m Body {
        self.graph[site.function].body.expect("a site is made from a call in its function's body")
    }

    pub(crate) fn call(&self, site: CallId) -> &'m Call {
        &self.body_of(site).calls[site.call as usize]
    }

    pub(crate) fn arguments(&self, site: CallId) -> &'m [Argument] {
        self.body_of(site).arguments(self.call(site))
    }

    /// The symbol that a site calls, if it names one.
    pub(crate) fn named_callee(&self, site: CallId) -> Option<FunctionId> {
        match self.call(site).callee {
            Callee::Symbol(symbol) => Some(self.resolve(site.function, symbol)),
            _ => None,
        }
    }

    /// Whether a site calls `callee` as the function that it is, which is what LLVM means by direct.
    pub(crate) fn is_direct(&self, site: CallId, callee: FunctionId) -> bool {
        let Some(function) = self.graph[callee].symbol.function() else { return false };
        if self.unit_index(site.function) == self.unit_index(callee) {
            return self.call(site).ty == function.ty;
        }
        self.unit(site.function).module.types.display(self.call(site).ty)
            == self.unit(callee).module.types.display(function.ty)
    }

    /// The flags on the call instruction itself.
    pub(crate) fn call_flags(&self, site: CallId) -> Flags {
        let unit: &ProgramModule<'m> = self.unit(site.function);
        unit.flags[unit.module.attributes.list(self.call(site).attributes).function.index()]
    }

    pub(crate) fn facts(&self, function: FunctionId) -> &Facts {
        self.graph[function].facts.get_or_init(|| Box::new(Facts::of(self, function)))
    }

    /// How often each block of a function runs.
    pub(crate) fn frequencies(&self, function: FunctionId) -> &[Frequency] {
        let node: &Node<'m> = &self.graph[function];
        node.frequencies.get_or_init(|| node.body.map(control_flow::frequencies).unwrap_or_default().into())
    }

    pub(crate) fn frequency(&self, site: CallId) -> Frequency {
        self.frequencies(site.function)[self.call(site).block.index()]
    }

    /// Maps every edge, in parallel when there are many, and keeps their order.
    pub(crate) fn map_edges<T: Send>(&self, map: impl Fn(EdgeId) -> Option<T> + Sync) -> Vec<T> {
        let edges: Range<usize> = 0..self.graph.edge_count();
        if edges.len() < PARALLEL_FROM {
            return edges.filter_map(|edge| map(EdgeId::new(edge))).collect();
        }
        edges
            .into_par_iter()
            .with_min_len(PARALLEL_FROM / 8)
            .filter_map(|edge| map(EdgeId::new(edge)))
            .collect()
    }
}

/// The symbols that one symbol names other than by calling them.
fn references(symbol: &Symbol) -> impl Iterator<Item = &SymbolId> {
    let named: &[SymbolId] = match &symbol.kind {
        SymbolKind::Function(function) => function.body.as_ref().map_or(&[], |body| &body.references),
        SymbolKind::Variable(variable) => &variable.references,
        SymbolKind::Alias(target) | SymbolKind::IFunc(target) => target.as_slice(),
        _ => &[],
    };
    named.iter().chain(symbol.function().and_then(|function| function.personality.as_ref()))
}
