//! All that can be decoded of a module, as text.

use std::fmt::{Display, Formatter, Result};

use super::{
    Access, Attachment, CallSite, Code, Constant, ConstantId, ConstantKind, Flags, Global, Instruction,
    InstructionId, Operation, Ordering, Value,
};
use crate::tables::Interner;
use crate::{Module, Symbol, SymbolId, quote};

impl Module {
    /// Every function and initialiser in full, for tests and bug reports. As with [`Module::dump`], bitcode
    /// and text give the same dump, and the format may change. What cannot be decoded shows as `error:`.
    #[must_use]
    pub fn dump_code(&self) -> impl Display {
        Dump(self)
    }
}

struct Dump<'a>(&'a Module);

impl Display for Dump<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let mut printer: Printer<'_, '_> =
            Printer { module: self.0, out, compounds: Interner::default(), shown: 0 };
        if let Some(summary) = self.0.profile_summary() {
            writeln!(printer.out, "{summary:?}")?;
        }
        (self.0.symbols())
            .filter(|(_, symbol)| !crate::builder::is_debug_intrinsic(symbol.name.as_bytes()))
            .try_for_each(|(id, symbol)| printer.symbol(id, symbol))
    }
}

struct Printer<'a, 'f> {
    module: &'a Module,
    out: &'a mut Formatter<'f>,
    /// Constants that may be large. Each gets a number, and is spelled out once after its first user.
    compounds: Interner<ConstantId>,
    shown: usize,
}

impl Printer<'_, '_> {
    fn symbol(&mut self, id: SymbolId, symbol: &Symbol) -> Result {
        write!(self.out, "@{}", quote(&symbol.name))?;
        match self.module.global(id).and_then(|global| Ok((global, self.module.initializer(id)?))) {
            Ok((global, initializer)) => self.global(global, initializer)?,
            Err(error) => writeln!(self.out, " error: {error}")?,
        }
        if symbol.function().is_some_and(|function| function.body.is_some()) {
            match self.module.code(id) {
                Ok(code) => self.code(&code)?,
                Err(error) => writeln!(self.out, "  error: {error}")?,
            }
        }
        while let Some(&constant) = self.compounds.get_index(self.shown) {
            write!(self.out, "  ${} =", self.shown)?;
            self.shown += 1;
            self.spell(constant)?;
            writeln!(self.out)?;
        }
        Ok(())
    }

    fn global(&mut self, global: Global, initializer: Option<ConstantId>) -> Result {
        write!(
            self.out,
            " {} addrspace({})",
            self.module.types.display(global.value_type),
            global.address_space
        )?;
        self.word(global.constant, "constant")?;
        self.word(global.thread_local, "thread_local")?;
        self.word(global.externally_initialized, "externally_initialized")?;
        write!(self.out, " unnamed_addr({:?})", global.unnamed_addr)?;
        global.align_log2.map_or(Ok(()), |align| write!(self.out, " align 2^{align}"))?;
        self.word(initializer.is_some(), "=")?;
        self.list(initializer, Self::constant)?;
        writeln!(self.out)
    }

    fn word(&mut self, present: bool, word: &str) -> Result {
        if present { write!(self.out, " {word}") } else { Ok(()) }
    }

    fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        show: impl Fn(&mut Self, T) -> Result,
    ) -> Result {
        items.into_iter().enumerate().try_for_each(|(index, item)| {
            self.out.write_str(if index == 0 { "" } else { "," })?;
            show(self, item)
        })
    }

    fn code(&mut self, code: &Code) -> Result {
        if let Some(count) = code.entry_count {
            writeln!(self.out, "  {count:?}")?;
        }
        code.blocks().try_for_each(|block| {
            writeln!(self.out, "  block {}", block.index())?;
            code.block(block).try_for_each(|(id, instruction)| self.instruction(code, id, instruction))
        })
    }

    fn instruction(&mut self, code: &Code, id: InstructionId, instruction: &Instruction) -> Result {
        write!(self.out, "    %{}: {} =", id.index(), self.module.types.display(instruction.ty))?;
        self.operation(instruction.operation, instruction.flags)?;
        if let Operation::Call(call) = instruction.operation {
            self.call(code.call(call))?;
        }
        self.list(code.operands(instruction), |this, &value| this.value(code, value))?;
        code.targets(instruction).iter().try_for_each(|block| write!(self.out, " ^{}", block.index()))?;
        code.indices(instruction).iter().try_for_each(|index| write!(self.out, " [{index}]"))?;
        for attachment in code.attachments(id) {
            if let Attachment::Range(bounds) = attachment {
                self.word(true, "!Range")?;
                self.list(bounds.as_flattened().iter().copied(), Self::constant)?;
            } else if let Attachment::Callees(callees) = attachment {
                self.word(true, "!Callees")?;
                self.list(callees.iter().copied(), Self::name)?;
            } else {
                write!(self.out, " !{attachment:?}")?;
            }
        }
        for frame in instruction.place.iter().flat_map(|&place| code.frames(self.module, place)) {
            write!(self.out, " at {}:{}:{}", quote(&frame.function.name), frame.line, frame.column)?;
        }
        writeln!(self.out)
    }

    fn operation(&mut self, operation: Operation, flags: Flags) -> Result {
        self.word(true, operation.keyword())?;
        flags.iter_names().try_for_each(|(name, _)| self.word(true, &name.to_lowercase()))?;
        match operation {
            Operation::CatchSwitch { unwinds_to_caller } => self.word(unwinds_to_caller, "to caller"),
            Operation::LandingPad { cleanup } => self.word(cleanup, "cleanup"),
            Operation::Compare(predicate) => self.word(true, predicate.keyword()),
            Operation::Fence(ordering) => self.word(true, ordering.keyword()),
            Operation::GetElementPtr { source } => {
                write!(self.out, " ({})", self.module.types.display(source))
            }
            Operation::Alloca { ty, align_log2 } => {
                write!(self.out, " ({}) align 2^{align_log2}", self.module.types.display(ty))
            }
            Operation::Load(access) | Operation::Store(access) => self.access(access),
            Operation::CompareExchange { access, failure } => {
                self.access(access).and_then(|()| self.word(true, failure.keyword()))
            }
            Operation::Atomic(atomic, access) => {
                self.word(true, atomic.keyword()).and_then(|()| self.access(access))
            }
            _ => Ok(()),
        }
    }

    fn access(&mut self, access: Access) -> Result {
        write!(self.out, " align 2^{}", access.align_log2)?;
        self.word(access.volatile, "volatile")?;
        self.word(access.ordering != Ordering::NotAtomic, access.ordering.keyword())
    }

    /// [`Module::dump`] has its kind, type and attributes.
    fn call(&mut self, call: &CallSite) -> Result {
        write!(self.out, " cc{} tail({:?})", call.calling_convention, call.tail)?;
        call.bundles
            .iter()
            .try_for_each(|bundle| write!(self.out, " {}({:?})", quote(&bundle.tag), bundle.inputs))
    }

    fn value(&mut self, code: &Code, value: Value) -> Result {
        match value {
            Value::Instruction(id) => write!(self.out, " %{}", id.index()),
            Value::Parameter(position) => write!(self.out, " %p{position}"),
            Value::Constant(id) => self.constant(id),
            Value::Assembly(id) => write!(self.out, " {:?}", code.assembly(id)),
            Value::Metadata(id) => {
                write!(self.out, " metadata({})", code.metadata_text(id).map(quote).unwrap_or_default())
            }
        }
    }

    fn name(&mut self, id: SymbolId) -> Result {
        write!(self.out, " @{}", quote(&self.module.symbol(id).name))
    }

    fn constant(&mut self, id: ConstantId) -> Result {
        let kind: &ConstantKind = &self.module.constants().get(id).kind;
        if kind.parts().is_empty() && !matches!(kind, ConstantKind::Data(_) | ConstantKind::WideInteger(_)) {
            return self.spell(id);
        }
        write!(self.out, " ${}", self.compounds.insert_full(id).0)
    }

    fn spell(&mut self, id: ConstantId) -> Result {
        let Constant { ty, kind } = self.module.constants().get(id);
        write!(self.out, " {}", self.module.types.display(*ty))?;
        match kind {
            ConstantKind::Integer(value) => write!(self.out, " {value}"),
            ConstantKind::WideInteger(words) => write!(self.out, " {words:x?}"),
            ConstantKind::Float(bits) => write!(self.out, " {bits:#x}"),
            ConstantKind::Zero => self.word(true, "zero"),
            ConstantKind::Undef => self.word(true, "undef"),
            ConstantKind::Poison => self.word(true, "poison"),
            ConstantKind::Splat(_) => self.word(true, "splat"),
            ConstantKind::Data(bytes) => write!(self.out, " \"{}\"", bytes.escape_ascii()),
            ConstantKind::Aggregate(_) => self.word(true, "of"),
            ConstantKind::Symbol(symbol) => self.name(*symbol),
            ConstantKind::BlockAddress(function, block) => {
                self.name(*function).and_then(|()| write!(self.out, " ^{}", block.index()))
            }
            ConstantKind::DsoLocalEquivalent(symbol) => {
                self.word(true, "dso_local_equivalent").and_then(|()| self.name(*symbol))
            }
            ConstantKind::NoCfi(symbol) => self.word(true, "no_cfi").and_then(|()| self.name(*symbol)),
            ConstantKind::SignedPointer(_) => self.word(true, "ptrauth"),
            ConstantKind::Expression(expression) => self.operation(expression.operation, expression.flags),
        }?;
        self.list(kind.parts().iter().copied(), Self::constant)
    }
}
