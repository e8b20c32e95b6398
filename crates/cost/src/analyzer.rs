//! One module, with what has been decoded and worked out of it so far.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use inlinewhy_ir::code::Code;
use inlinewhy_ir::{AttributeListId, Body, Callee, Module, Symbol, SymbolId, SymbolKind, TypeId};
use inlinewhy_targets::{NEWEST_LLVM, OLDEST_LLVM};
use rustc_hash::FxHashMap;

use crate::attributes::Attributes;
use crate::effort::Effort;
use crate::flow::Frequencies;
use crate::prepare::Prepared;
use crate::profile::Profile;
use crate::settings::{Flag, Settings};
use crate::site::Site;
use crate::target::Machine;
use crate::types::NoFigure;
use crate::view::View;
use crate::walk::{Question, Record, Tally, Walk};

/// Works out the figures of a module's calls. Share one between threads: it decodes each function once,
/// when it is first needed, and costs equal calls once.
#[derive(Debug)]
pub struct Analyzer<'m> {
    id: u32,
    module: &'m Module,
    settings: Settings,
    attributes: Attributes<'m>,
    profile: Option<Profile>,
    /// For each symbol.
    functions: Box<[Lazy<Box<Decoded>>]>,
    uses: OnceLock<Box<[Uses]>>,
    /// For each attribute set.
    machines: Box<[OnceLock<Machine>]>,
}

type Lazy<T> = OnceLock<Result<T, NoFigure>>;

#[derive(Debug)]
struct Decoded {
    code: Code,
    /// What it needs as a caller.
    frequencies: Lazy<Frequencies>,
    /// What it needs as a callee.
    prepared: OnceLock<Prepared>,
    tallies: Mutex<FxHashMap<Question, Tally>>,
    /// What it needs when a profile is joined to its calls.
    effort: Lazy<Effort>,
}

/// How a symbol is used in its module.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Uses {
    pub calls: u32,
    pub is_address_taken: bool,
    pub calls_itself: bool,
}

impl<'m> Analyzer<'m> {
    /// Takes time in proportion to the number of symbols, and decodes nothing yet.
    #[must_use]
    pub fn new(module: &'m Module, mut settings: Settings) -> Self {
        static NEXT_ID: AtomicU32 = AtomicU32::new(0);
        settings.llvm = settings.llvm.clamp(OLDEST_LLVM, NEWEST_LLVM);
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            module,
            settings,
            attributes: Attributes::new(module),
            profile: Profile::of(module),
            functions: module.symbols().map(|_| OnceLock::new()).collect(),
            uses: OnceLock::new(),
            machines: module.attributes.sets().map(|_| OnceLock::new()).collect(),
        }
    }

    /// The call at this position in the [`Body::calls`] of a function.
    #[must_use]
    pub fn site(&self, caller: SymbolId, call: usize) -> Site<'_> {
        Site::new(self, caller, call)
    }

    /// The module.
    #[must_use]
    pub fn module(&self) -> &'m Module {
        self.module
    }

    /// The instructions of a function, which the places in an answer refer to.
    pub fn code(&self, function: SymbolId) -> Result<&Code, NoFigure> {
        Ok(&self.decoded(function)?.code)
    }

    /// What a function takes in machine code, roughly.
    pub fn effort(&self, function: SymbolId) -> Result<&Effort, NoFigure> {
        let effort = self.decoded(function)?.effort.get_or_init(|| Effort::of(self, function));
        effort.as_ref().map_err(NoFigure::clone)
    }

    /// Frees what is kept of a function. It is decoded again if it is needed after all.
    pub fn forget(&mut self, function: SymbolId) {
        self.functions[function.index()].take();
    }

    fn decoded(&self, function: SymbolId) -> Result<&Decoded, NoFigure> {
        let decode = || {
            self.body(function).ok_or(NoFigure::NoBody)?;
            let code: Code = self.module.code(function).map_err(|error| NoFigure::Undecodable {
                function: self.module.symbol(function).name.to_string(),
                cause: error.to_string(),
            })?;
            Ok(Box::new(Decoded {
                code,
                frequencies: OnceLock::new(),
                prepared: OnceLock::new(),
                tallies: Mutex::default(),
                effort: OnceLock::new(),
            }))
        };
        self.functions[function.index()].get_or_init(decode).as_deref().map_err(NoFigure::clone)
    }

    pub(crate) fn body(&self, function: SymbolId) -> Option<&'m Body> {
        self.module.symbol(function).function()?.body.as_deref()
    }

    pub(crate) fn view(&self, function: SymbolId) -> Result<View<'_>, NoFigure> {
        let code: &Code = self.code(function)?;
        Ok(View {
            module: self.module,
            module_id: self.id,
            attributes: &self.attributes,
            llvm: self.settings.llvm,
            code,
        })
    }

    pub(crate) fn frequencies(&self, view: View<'_>) -> Result<&Frequencies, NoFigure> {
        let decoded: &Decoded = self.decoded(view.code.function)?;
        decoded.frequencies.get_or_init(|| Frequencies::new(view)).as_ref().map_err(NoFigure::clone)
    }

    /// Walks a callee of this module, unless the same was asked before and no reasons are wanted.
    pub(crate) fn tally(
        &self,
        caller: &Analyzer<'_>,
        callee: SymbolId,
        question: Question,
        record: Option<&mut Record>,
    ) -> Result<Tally, NoFigure> {
        let (decoded, view): (&Decoded, View<'_>) = (self.decoded(callee)?, self.view(callee)?);
        let tallies = || decoded.tallies.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&tally) = tallies().get(&question).filter(|_| record.is_none()) {
            return Ok(tally);
        }
        let prepared: &Prepared = decoded.prepared.get_or_init(|| Prepared::new(view, self.machine(callee)));
        let tally: Tally = Walk::run([self, caller], view, prepared, &question, record);
        tallies().insert(question, tally);
        Ok(tally)
    }

    pub(crate) fn machine(&self, function: SymbolId) -> Machine {
        let list: AttributeListId = self.attributes.list_of(function);
        *self.machines[self.module.attributes.list(list).function.index()]
            .get_or_init(|| Machine::new(self.module, &self.attributes, list, &self.settings))
    }

    pub(crate) fn uses(&self, symbol: SymbolId) -> Uses {
        self.uses.get_or_init(|| count_uses(self.module))[symbol.index()]
    }

    /// Whether a symbol is a function with the type that `ty` is in `module`.
    pub(crate) fn has_type(&self, symbol: SymbolId, module: &Module, ty: TypeId) -> bool {
        self.module.symbol(symbol).function().is_some_and(|function| {
            match std::ptr::eq(module, self.module) {
                true => function.ty == ty,
                false => self.module.types.display(function.ty) == module.types.display(ty),
            }
        })
    }

    pub(crate) fn id(&self) -> u32 {
        self.id
    }

    /// What it was made with.
    #[must_use]
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub(crate) fn flag(&self, flag: Flag) -> i64 {
        self.settings.flags.get(flag)
    }

    pub(crate) fn attributes(&self) -> &Attributes<'m> {
        &self.attributes
    }

    pub(crate) fn profile(&self) -> Option<Profile> {
        self.profile
    }
}

fn count_uses(module: &Module) -> Box<[Uses]> {
    let mut uses: Box<[Uses]> = vec![Uses::default(); module.symbols().len()].into();
    for (id, symbol) in module.symbols() {
        references(symbol).for_each(|named| uses[named.index()].is_address_taken = true);
        for call in
            symbol.function().and_then(|it| it.body.as_deref()).into_iter().flat_map(|body| &body.calls)
        {
            if let Callee::Symbol(callee) = call.callee {
                uses[callee.index()].calls += 1;
                uses[callee.index()].calls_itself |= callee == id;
            }
        }
    }
    uses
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
