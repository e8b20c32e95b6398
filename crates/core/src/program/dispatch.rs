//! Traces the pointer of an indirect call back to where it comes from.

use inlinewhy_ir::code::{Attachment, Code, ConstantKind, Instruction, Operation, Value};
use inlinewhy_ir::{Callee, Module, Symbol, SymbolId, SymbolKind, Type, TypeId};
use rustc_hash::FxHashMap;

use super::front_end::is_from_rustc;
use super::{CallId, FunctionId, Program};

/// How many instructions are followed back from one pointer.
const MAX_STEPS: usize = 32;
/// How far up the call graph a parameter is followed.
const MAX_CALLERS: usize = 3;

/// How an indirect call finds its callee.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Dispatch {
    /// A C++ virtual call, with the slot's offset in bytes.
    Virtual(Option<u64>),
    /// A method of a Rust trait object, with the slot's offset. The destructor is at 0.
    TraitObject(u64),
    /// A `std::function`, with the slot's offset where the library uses a virtual call.
    StdFunction(Option<u64>),
    /// The parameter at this position.
    Parameter(u32),
    /// A variable, or a table of functions.
    Global(SymbolId),
    /// One of these functions, picked by a branch.
    Choice(Vec<SymbolId>),
    /// In Rust, a field at this offset: a method whose load has lost its marks by being moved, or any pointer.
    Field(u64),
    /// Any other pointer.
    Pointer,
}

/// Whether a call to this symbol is one through a pointer after all.
pub(super) fn is_no_function(symbol: &Symbol) -> bool {
    matches!(symbol.kind, SymbolKind::Variable(_)) || is_cfi_table(symbol)
}

/// Once `-fsanitize=cfi` has checked a pointer against a table of one entry, LLVM calls the table.
pub(crate) fn is_cfi_table(symbol: &Symbol) -> bool {
    symbol.name.starts_with("__typeid_")
}

impl Program<'_> {
    /// The calls of a function that name no function, inline assembly aside.
    pub(crate) fn indirect_sites(&self, function: FunctionId) -> impl Iterator<Item = CallId> {
        self.sites_in(function).filter(move |&site| match self.call(site).callee {
            Callee::Symbol(id) => is_no_function(self.graph[self.resolve(function, id)].symbol),
            Callee::Assembly(_) => false,
            Callee::Indirect => true,
        })
    }

    /// How each of these calls of one function is dispatched. It decodes the function in full.
    pub(crate) fn dispatches(&self, function: FunctionId, sites: &[CallId]) -> Vec<Dispatch> {
        let Some(tracer) = Tracer::new(self, function) else { return vec![Dispatch::Pointer; sites.len()] };
        let mut promoted: FxHashMap<u32, Option<Dispatch>> = FxHashMap::default();
        let mut trace = |site: &CallId| match tracer.call(tracer.code.calls().get(site.call as usize)?)? {
            Dispatch::Parameter(position) if tracer.is_rust => {
                let method =
                    promoted.entry(position).or_insert_with(|| self.promoted_method(function, position));
                method.clone().or(Some(Dispatch::Parameter(position)))
            }
            dispatch => Some(dispatch),
        };
        sites.iter().map(|site| trace(site).unwrap_or(Dispatch::Pointer)).collect()
    }

    /// LLVM may have the callers of a local function read a trait object's method, and pass that.
    fn promoted_method(&self, mut function: FunctionId, mut position: u32) -> Option<Dispatch> {
        for _ in 0..MAX_CALLERS {
            let site: CallId =
                self.calls_to(function).map(|edge| self.site(edge)).find(|it| it.function != function)?;
            let tracer: Tracer<'_> = Tracer::new(self, site.function)?;
            let passed: &[Value] = tracer.code.arguments(tracer.code.calls().get(site.call as usize)?);
            let sources: Vec<Value> = tracer.sources(*passed.get(position as usize)?)?;
            match sources.into_iter().find_map(|source| tracer.source(source, &[]))? {
                Dispatch::Parameter(above) => (function, position) = (site.function, above),
                dispatch => {
                    return Some(dispatch)
                        .filter(|it| matches!(it, Dispatch::TraitObject(_) | Dispatch::Field(_)));
                }
            }
        }
        None
    }
}

struct Tracer<'a> {
    module: &'a Module,
    code: Code,
    is_rust: bool,
    is_cpp: bool,
    /// Whether the function throws as an empty `std::function` does.
    checks_std_function: bool,
}

impl<'a> Tracer<'a> {
    fn new(program: &Program<'a>, function: FunctionId) -> Option<Self> {
        let (module, symbol): (&'a Module, &str) = (program.unit(function).module, program.symbol(function));
        let mut callees = program.calls_from(function).map(|edge| program.symbol(program.callee(edge)));
        Some(Self {
            module,
            code: module.code(program.graph[function].id).ok()?,
            is_rust: is_from_rustc(module),
            is_cpp: symbol.starts_with("_Z") || symbol.starts_with('?'),
            checks_std_function: callees.any(|callee| callee.contains("__throw_bad_function_call")),
        })
    }

    fn call(&self, call: &inlinewhy_ir::code::CallSite) -> Option<Dispatch> {
        let sources: Vec<Value> = self.sources(call.callee)?;
        let is_function = |symbol: &Symbol| symbol.function().is_some() && !is_cfi_table(symbol);
        let function = |&value: &Value| self.symbol(value).filter(|&id| is_function(self.module.symbol(id)));
        let is_null = |value: &&Value| value.constant().is_some_and(|it| self.module.constants().is_zero(it));
        let sources: Vec<Value> = sources.iter().filter(|it| !is_null(it)).copied().collect();
        if let Some(functions) = sources.iter().map(function).collect::<Option<Vec<SymbolId>>>() {
            return Some(Dispatch::Choice(functions)).filter(|_| !sources.is_empty());
        }
        // The object comes first, or after the place for the result.
        let objects: &[Value] = self.code.arguments(call);
        let objects: &[Value] = &objects[..objects.len().min(2)];
        let mut each = sources.iter().map(|&source| self.source(source, objects));
        let first: Option<Dispatch> = each.next()?;
        let dispatch: Option<Dispatch> = first.clone().filter(|_| each.all(|other| other == first));
        Some(match dispatch {
            Some(Dispatch::Virtual(slot)) if self.is_in_std_function(call) => Dispatch::StdFunction(slot),
            None if self.is_in_std_function(call) => Dispatch::StdFunction(None),
            dispatch => dispatch?,
        })
    }

    fn source(&self, value: Value, objects: &[Value]) -> Option<Dispatch> {
        if let Value::Parameter(position) = value {
            return Some(Dispatch::Parameter(position));
        }
        let instruction: &Instruction = self.code.instruction(value.instruction()?);
        let operands: &[Value] = self.code.operands(instruction);
        let (base, offset): (Value, Option<u64>) = match instruction.operation {
            Operation::Load(_) => self.address(operands[0]),
            // A table of offsets, as in position-independent code.
            Operation::Call(id) => {
                let callee: SymbolId = self.symbol(self.code.call(id).callee)?;
                self.module
                    .symbol(callee)
                    .name
                    .starts_with("llvm.load.relative")
                    .then_some((operands[0], None))?
            }
            _ => return None,
        };
        if let Some(global) = self.symbol(base) {
            return Some(Dispatch::Global(global));
        }
        if self.is_rust {
            let is_fixed: bool = self.attachments(value).any(|it| *it == Attachment::InvariantLoad);
            return offset.map(if is_fixed { Dispatch::TraitObject } else { Dispatch::Field });
        }
        if self.sources(base)?.iter().any(|&table| self.is_virtual_table(table, objects)) {
            return Some(Dispatch::Virtual(offset));
        }
        // libstdc++ keeps the invoker after two words of storage and the manager, and passes it the storage.
        let word: u64 = u64::from(self.module.layout().pointer_bits(0) / 8);
        let is_invoker = |&object: &Value| {
            let (storage, start): (Value, Option<u64>) = self.address(object);
            storage == base && offset.is_some() && start.map(|start| start.wrapping_add(3 * word)) == offset
        };
        (self.checks_std_function && objects.iter().any(is_invoker)).then_some(Dispatch::StdFunction(None))
    }

    fn is_virtual_table(&self, table: Value, objects: &[Value]) -> bool {
        let Some(load) = table.instruction().map(|id| self.code.instruction(id)) else { return false };
        let accessed: Option<&str> = self.attachments(table).find_map(|attachment| match attachment {
            Attachment::AccessType(name) => Some(&**name),
            _ => None,
        });
        // Without type-based alias analysis, only the shape tells.
        let is_first_field =
            || matches!(load.operation, Operation::Load(_)) && objects.contains(&self.code.operands(load)[0]);
        accessed.map_or_else(|| self.is_cpp && is_first_field(), |name| name == "vtable pointer")
    }

    /// Whether the call was written in the header of `std::function`.
    fn is_in_std_function(&self, call: &inlinewhy_ir::code::CallSite) -> bool {
        const HEADERS: [&str; 2] = ["bits/std_function.h", "__functional/function.h"];
        let place = self.code.instruction(call.instruction).place.filter(|_| !self.is_rust);
        place.and_then(|place| self.code.innermost_frame(self.module, place)).is_some_and(|frame| {
            frame.function.name == "operator()" && HEADERS.iter().any(|it| frame.file.name.ends_with(it))
        })
    }

    fn attachments(&self, value: Value) -> impl Iterator<Item = &Attachment> {
        value.instruction().into_iter().flat_map(|id| self.code.attachments(id))
    }

    /// What a value may be a copy of; `None` when there is too much to follow.
    fn sources(&self, value: Value) -> Option<Vec<Value>> {
        let (mut seen, mut sources): (Vec<Value>, Vec<Value>) = (vec![value], Vec::new());
        for next in 0..MAX_STEPS {
            let Some(&value) = seen.get(next) else { return Some(sources) };
            let instruction: Option<&Instruction> = value.instruction().map(|id| self.code.instruction(id));
            let copied: &[Value] = match instruction.map(|it| (it.operation, self.code.operands(it))) {
                Some((Operation::Phi | Operation::Freeze | Operation::Cast(_), operands)) => operands,
                Some((Operation::Select, operands)) => &operands[1..],
                _ => {
                    sources.push(value);
                    continue;
                }
            };
            for operand in copied {
                if seen.len() <= MAX_STEPS && !seen.contains(operand) {
                    seen.push(*operand);
                }
            }
        }
        None
    }

    /// The base of an address, and the offset from it if that is fixed.
    fn address(&self, mut value: Value) -> (Value, Option<u64>) {
        let mut offset: Option<u64> = Some(0);
        for _ in 0..MAX_STEPS {
            let (operation, operands): (Operation, Vec<Value>) = match value {
                Value::Instruction(id) => {
                    let instruction: &Instruction = self.code.instruction(id);
                    (instruction.operation, self.code.operands(instruction).to_vec())
                }
                Value::Constant(id) => match &self.module.constants().get(id).kind {
                    ConstantKind::Expression(it) => {
                        (it.operation, it.operands.iter().copied().map(Value::Constant).collect())
                    }
                    _ => break,
                },
                _ => break,
            };
            match (operation, &*operands) {
                (Operation::GetElementPtr { source }, [base, indices @ ..]) => {
                    offset = offset.zip(self.offset(source, indices)).map(|(sum, it)| sum.wrapping_add(it));
                    value = *base;
                }
                (Operation::Cast(_), [base]) => value = *base,
                _ => break,
            }
        }
        (value, offset)
    }

    fn offset(&self, mut ty: TypeId, indices: &[Value]) -> Option<u64> {
        let layout: inlinewhy_ir::code::Layout<'_> = self.module.layout();
        let number =
            |index: &Value| u64::try_from(self.module.constants().as_integer(index.constant()?)?).ok();
        let (first, inner): (&Value, &[Value]) = indices.split_first()?;
        let mut offset: u64 = number(first)?.wrapping_mul(layout.alloc_size(ty)?);
        for index in inner {
            let index: u64 = number(index)?;
            let element: TypeId = self.module.types.element(ty, index)?;
            offset = offset.wrapping_add(match self.module.types.get(ty) {
                Type::Struct { .. } => *layout.field_offsets(ty).get(index as usize)?,
                _ => index.wrapping_mul(layout.alloc_size(element)?),
            });
            ty = element;
        }
        Some(offset)
    }

    fn symbol(&self, value: Value) -> Option<SymbolId> {
        match self.module.constants().get(value.constant()?).kind {
            ConstantKind::Symbol(id) => Some(id),
            _ => None,
        }
    }
}
