//! The functions that an indirect call may reach, as far as the inputs show.

use indexmap::IndexMap;
use inlinewhy_ir::code::{ConstantId, ConstantKind};
use inlinewhy_ir::{Module, Operand, Symbol, SymbolId, SymbolKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::dispatch::Dispatch;
use super::front_end::is_from_rustc;
use super::{CallId, Program, references};

/// Tables with more entries than this are not searched.
const MAX_SLOTS: usize = 4096;

/// A function whose address is taken.
#[derive(Debug)]
pub(crate) struct Pointee<'m> {
    pub module: &'m Module,
    pub id: SymbolId,
    /// Its offsets in the virtual tables that hold it.
    slots: Vec<u64>,
    /// Whether anything but a virtual table names it.
    is_loose: bool,
}

/// Every function of a build whose address is taken.
#[derive(Debug, Default)]
pub(crate) struct Pointees<'m> {
    pub all: IndexMap<&'m str, Pointee<'m>>,
    /// Positions in `all`, by the function's type as text, which is the same in every module.
    by_type: FxHashMap<String, Vec<usize>>,
}

/// What one call may reach.
#[derive(Debug)]
pub(crate) struct Targets {
    /// Positions in [`Pointees::all`].
    pub positions: Vec<usize>,
    /// Whether the pointer was traced to them; if not, they only fit the call.
    pub are_traced: bool,
}

impl<'m> Pointees<'m> {
    pub(crate) fn of(program: &Program<'m>) -> Self {
        let mut pointees: Self = Self::default();
        program.units.iter().for_each(|unit| pointees.add(unit.module));
        program.other_inputs().for_each(|(_, input)| pointees.add(input.module));
        pointees
    }

    fn add(&mut self, module: &'m Module) {
        let is_rust: bool = is_from_rustc(module);
        for (id, user) in module.symbols().filter(|(_, user)| !user.is_intrinsic()) {
            let slots: Option<Vec<(u64, SymbolId)>> = match &user.kind {
                SymbolKind::Variable(_) if is_rust => rust_slots(module, id, user),
                SymbolKind::Variable(_) => cpp_slots(module, id, user),
                SymbolKind::Function(_) => None,
                _ => continue,
            };
            let personality: Option<SymbolId> = user.function().and_then(|function| function.personality);
            for &named in references(user).filter(|&&named| Some(named) != personality) {
                if let Some(pointee) = self.entry(module, named) {
                    pointee.is_loose |= slots.is_none();
                }
            }
            for (slot, named) in slots.into_iter().flatten() {
                if let Some(pointee) = self.entry(module, named).filter(|it| !it.slots.contains(&slot)) {
                    pointee.slots.push(slot);
                }
            }
        }
    }

    fn entry(&mut self, module: &'m Module, id: SymbolId) -> Option<&mut Pointee<'m>> {
        let symbol: &'m Symbol = module.symbol(id);
        let function: &inlinewhy_ir::Function = match symbol.kind {
            SymbolKind::Alias(target) => module.symbol(target?).function()?,
            _ => symbol.function()?,
        };
        // These fill the slots that are never called.
        if ["__cxa_pure_virtual", "__cxa_deleted_virtual", "_purecall"].contains(&&*symbol.name) {
            return None;
        }
        let position: usize = self.all.len();
        Some(self.all.entry(&symbol.name).or_insert_with(|| {
            self.by_type.entry(module.types.display(function.ty)).or_default().push(position);
            Pointee { module, id, slots: Vec::new(), is_loose: false }
        }))
    }

    pub(crate) fn symbol(&self, position: usize) -> &'m str {
        let Pointee { module, id, .. } = self.all[position];
        &module.symbol(id).name
    }

    /// Takes a field for a trait object's method if a table has one there that fits the call.
    pub(crate) fn settle(&self, program: &Program<'_>, site: CallId, dispatch: Dispatch) -> Dispatch {
        let Dispatch::Field(offset) = dispatch else { return dispatch };
        let method: Dispatch = Dispatch::TraitObject(offset);
        let fits: bool = offset > 0 && !self.targets(program, site, &method).positions.is_empty();
        if fits { method } else { Dispatch::Pointer }
    }

    pub(crate) fn targets(&self, program: &Program<'_>, site: CallId, dispatch: &Dispatch) -> Targets {
        let module: &Module = program.unit(site.function).module;
        let ty: String = module.types.display(program.call(site).ty);
        let fitting = || self.by_type.get(&ty).into_iter().flatten().copied();
        let traced: FxHashSet<&str> = traced(program, site, dispatch);
        let positions: Vec<usize> = fitting().filter(|&it| traced.contains(self.symbol(it))).collect();
        if !positions.is_empty() {
            return Targets { positions, are_traced: true };
        }
        let fits = |&position: &usize| {
            let pointee: &Pointee<'_> = &self.all[position];
            match *dispatch {
                Dispatch::Virtual(None) => !pointee.slots.is_empty(),
                Dispatch::Virtual(Some(slot)) | Dispatch::TraitObject(slot) => pointee.slots.contains(&slot),
                Dispatch::StdFunction(Some(slot)) => {
                    pointee.slots.contains(&slot) && self.symbol(position).contains("__func")
                }
                Dispatch::StdFunction(None) => self.symbol(position).contains("_M_invoke"),
                _ => pointee.is_loose,
            }
        };
        Targets { positions: fitting().filter(fits).collect(), are_traced: false }
    }
}

/// The symbols that are seen to flow into the pointer.
fn traced<'m>(program: &Program<'m>, site: CallId, dispatch: &Dispatch) -> FxHashSet<&'m str> {
    let name = |user, &id: &SymbolId| program.symbol(program.resolve(user, id));
    match dispatch {
        Dispatch::Choice(functions) => functions.iter().map(|id| name(site.function, id)).collect(),
        // What a variable starts with says little if the program can store something else there.
        Dispatch::Global(id)
            if program.unit(site.function).module.global(*id).is_ok_and(|it| it.constant) =>
        {
            let table = program.resolve(site.function, *id);
            references(program.graph[table].symbol).map(|id| name(table, id)).collect()
        }
        Dispatch::Parameter(position) => {
            let passed = |edge| match program.arguments(program.site(edge)).get(*position as usize)?.value {
                Operand::Symbol(id) => Some(name(program.caller(edge), &id)),
                _ => None,
            };
            program.calls_to(site.function).map(passed).collect::<Option<_>>().unwrap_or_default()
        }
        _ => FxHashSet::default(),
    }
}

/// The functions of a C++ virtual table, each with its offset from where an object points.
fn cpp_slots(module: &Module, id: SymbolId, table: &Symbol) -> Option<Vec<(u64, SymbolId)>> {
    // On Windows a table with type information has no name, only an alias into it.
    let has_locator = || references(table).any(|&it| module.symbol(it).name.starts_with("??_R4"));
    if !["_ZTV", "_ZTC", "??_7"].iter().any(|start| table.name.starts_with(start)) && !has_locator() {
        return None;
    }
    let word: u64 = u64::from(module.layout().pointer_bits(0) / 8);
    let is_data = |entry: &Option<SymbolId>| {
        entry.is_none_or(|id| matches!(module.symbol(id).kind, SymbolKind::Variable(_)))
    };
    // There is an array for each base class, with offsets and type information before its functions.
    let of_array = |&array: &ConstantId| {
        let entries = parts(module, array).iter().map(|&it| symbol_in(module, it)).skip_while(is_data);
        (0..).zip(entries).filter_map(move |(index, entry): (u64, _)| Some((index * word, entry?)))
    };
    Some(parts(module, module.initializer(id).ok()??).iter().flat_map(of_array).collect())
}

/// The same for a trait object's table, which starts with the destructor, the size and the alignment.
fn rust_slots(module: &Module, id: SymbolId, table: &Symbol) -> Option<Vec<(u64, SymbolId)>> {
    references(table).find(|&&it| module.symbol(it).function().is_some())?;
    let value: ConstantId = module.initializer(id).ok()??;
    let word: u64 = u64::from(module.layout().pointer_bits(0) / 8);
    let offsets: &[u64] = module.layout().field_offsets(module.constants().get(value).ty);
    let slot = |(&offset, &part): (&u64, &ConstantId)| Some((offset, symbol_in(module, part)?));
    let slots: Vec<(u64, SymbolId)> = offsets.iter().zip(parts(module, value)).filter_map(slot).collect();
    let size: u64 = module.layout().alloc_size(module.constants().get(value).ty)?;
    let has_header: bool = size >= 3 * word && slots.iter().all(|&(at, _)| at == 0 || at >= 3 * word);
    // A table that the user wrote has the user's name.
    (has_header && !slots.is_empty() && !crate::symbol::is_rust(&table.name)).then_some(slots)
}

fn parts(module: &Module, constant: ConstantId) -> &[ConstantId] {
    let parts: &[ConstantId] = module.constants().get(constant).kind.parts();
    &parts[..parts.len().min(MAX_SLOTS)]
}

/// The symbol that a constant is the address of, through one cast.
fn symbol_in(module: &Module, constant: ConstantId) -> Option<SymbolId> {
    let inner: ConstantId = parts(module, constant).first().copied().unwrap_or(constant);
    match module.constants().get(inner).kind {
        ConstantKind::Symbol(id) => Some(id),
        _ => None,
    }
}
