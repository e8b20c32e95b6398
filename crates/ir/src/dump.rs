//! A module's summary as text.

use std::fmt::{Display, Formatter, Result};

use crate::{
    AttributeListId, AttributeSetId, Body, Call, Callee, Function, Module, Operand, SourceFile, Subprogram,
    Symbol, SymbolId, SymbolKind, quote,
};

impl Module {
    /// The whole summary as text, for tests and bug reports. It shows no ids and nothing of how the
    /// module was stored, so bitcode and text give the same dump. The format may change.
    #[must_use]
    pub fn dump(&self) -> impl Display {
        Dump(self)
    }
}

struct Dump<'a>(&'a Module);

impl Display for Dump<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let module: &Module = self.0;
        writeln!(out, "source {}", quote(&module.source_filename))?;
        writeln!(out, "target {} {}", quote(&module.triple), quote(&module.data_layout))?;
        for ident in &module.producer.idents {
            writeln!(out, "ident {}", quote(ident))?;
        }
        for (name, value) in &module.flags {
            writeln!(out, "flag {} {value}", quote(name))?;
        }
        for unit in module.compile_units() {
            let optimized: &str = if unit.optimized { " optimized" } else { "" };
            writeln!(
                out,
                "unit {} {} {:?}{optimized}",
                file(&unit.file),
                quote(&unit.producer),
                unit.language
            )?;
        }
        // LLVM drops these declarations whenever it turns their calls into debug records.
        let mut symbols = module
            .symbols()
            .filter(|(_, symbol)| !crate::builder::is_debug_intrinsic(symbol.name.as_bytes()));
        symbols.try_for_each(|(id, symbol)| self.symbol(out, id, symbol))
    }
}

impl Dump<'_> {
    fn name(&self, id: SymbolId) -> String {
        let quoted: String = quote(&self.0.symbol(id).name);
        format!("@{}", &quoted[1..quoted.len() - 1])
    }

    fn references(&self, out: &mut Formatter<'_>, ids: &[SymbolId]) -> Result {
        if ids.is_empty() {
            return Ok(());
        }
        writeln!(
            out,
            "  references {}",
            ids.iter().map(|&id| self.name(id)).collect::<Vec<String>>().join(" ")
        )
    }

    fn symbol(&self, out: &mut Formatter<'_>, id: SymbolId, symbol: &Symbol) -> Result {
        let local: &str = if symbol.dso_local { " dso_local" } else { "" };
        write!(out, "{} {}{local} ", self.name(id), symbol.linkage.keyword())?;
        let target = |target: &Option<SymbolId>| target.map_or_else(|| "?".to_owned(), |id| self.name(id));
        match &symbol.kind {
            SymbolKind::Alias(to) => writeln!(out, "alias {}", target(to)),
            SymbolKind::IFunc(to) => writeln!(out, "ifunc {}", target(to)),
            SymbolKind::Variable(variable) => {
                writeln!(out, "variable{}", if variable.defined { "" } else { " declaration" })?;
                self.references(out, &variable.references)
            }
            SymbolKind::Function(function) => self.function(out, id, function),
        }
    }

    fn function(&self, out: &mut Formatter<'_>, id: SymbolId, function: &Function) -> Result {
        let ty: String = self.0.types.display(function.ty);
        writeln!(
            out,
            "function {ty} cc{} unnamed_addr={:?}",
            function.calling_convention, function.unnamed_addr
        )?;
        // LLVM replaces an intrinsic's attributes whenever it loads a module.
        if !self.0.symbol(id).is_intrinsic() {
            self.attributes(out, "  ", function.attributes)?;
        }
        if let Some(personality) = function.personality {
            writeln!(out, "  personality {}", self.name(personality))?;
        }
        if let Some(gc) = &function.gc {
            writeln!(out, "  gc {}", quote(gc))?;
        }
        if let Some(found) = self.0.subprogram(id) {
            writeln!(out, "  subprogram {}", subprogram(&found))?;
        }
        function.body.as_ref().map_or(Ok(()), |body| self.body(out, id, body))
    }

    fn attributes(&self, out: &mut Formatter<'_>, indent: &str, id: AttributeListId) -> Result {
        let list: &crate::AttributeList = self.0.attributes.list(id);
        let mut line = |label: &dyn Display, set: AttributeSetId| {
            let members: Vec<String> =
                self.0.attributes.set(set).iter().map(|attribute| attribute.display(&self.0.types)).collect();
            if members.is_empty() { Ok(()) } else { writeln!(out, "{indent}{label}: {}", members.join(" ")) }
        };
        line(&"attributes", list.function)?;
        line(&"result", list.result)?;
        list.parameters.iter().enumerate().try_for_each(|(index, &set)| line(&format_args!("%{index}"), set))
    }

    fn body(&self, out: &mut Formatter<'_>, id: SymbolId, body: &Body) -> Result {
        let Body { instructions, stack_accesses, phis, tail_calls, .. } = body;
        writeln!(
            out,
            "  instructions={instructions} stack_accesses={stack_accesses} phis={phis} tail_calls={tail_calls}"
        )?;
        self.references(out, &body.references)?;
        let mut calls = body.calls.iter().enumerate().peekable();
        let mut allocas = body.allocas.iter().peekable();
        for (block_id, block) in body.block_ids().zip(&body.blocks) {
            let successors: Vec<usize> =
                body.successors(block_id).iter().map(|block| block.index()).collect();
            write!(
                out,
                "  block {} operations={} {:?} {successors:?}",
                block_id.0, block.operations, block.terminator
            )?;
            if let Some(pad) = block.pad {
                write!(out, " pad={pad:?}")?;
            }
            writeln!(out, "{}", if block.address_taken { " address_taken" } else { "" })?;
            while let Some(alloca) = allocas.next_if(|alloca| alloca.block == block_id) {
                let (ty, count): (String, String) =
                    (self.0.types.display(alloca.ty), self.operand(alloca.count));
                let size: Option<u64> = self.0.types.size(alloca.ty);
                let inalloca: &str = if alloca.inalloca { " inalloca" } else { "" };
                writeln!(
                    out,
                    "    alloca {ty} size={size:?} count={count} calls_before={}{inalloca}",
                    alloca.calls_before
                )?;
            }
            while let Some((index, call)) = calls.next_if(|(_, call)| call.block == block_id) {
                self.call(out, body, index, call)?;
                for frame in call.location.iter().flat_map(|&location| self.0.frames(id, location)) {
                    let function: String = subprogram(&frame.function);
                    writeln!(
                        out,
                        "      at {}:{}:{} in {function}",
                        file(&frame.file),
                        frame.line,
                        frame.column
                    )?;
                }
            }
        }
        Ok(())
    }

    fn call(&self, out: &mut Formatter<'_>, body: &Body, index: usize, call: &Call) -> Result {
        let callee: String = match call.callee {
            Callee::Symbol(id) => self.name(id),
            Callee::Assembly(id) => format!("asm {}", quote(body.assembly(id))),
            Callee::Indirect => "indirect".to_owned(),
        };
        let arguments: Vec<String> = (body.arguments(call).iter())
            .map(|argument| format!("{} {}", self.0.types.display(argument.ty), self.operand(argument.value)))
            .collect();
        write!(
            out,
            "    {:?} {} {callee}({})",
            call.kind,
            self.0.types.display(call.ty),
            arguments.join(", ")
        )?;
        body.bundles(index).try_for_each(|tag| write!(out, " bundle={}", quote(tag)))?;
        if let Some(pad) = call.funclet {
            write!(out, " funclet={pad:?}")?;
        }
        writeln!(out)?;
        self.attributes(out, "      ", call.attributes)
    }

    fn operand(&self, operand: Operand) -> String {
        match operand {
            Operand::Symbol(id) => self.name(id),
            Operand::Integer(value) => value.to_string(),
            Operand::Constant => "constant".to_owned(),
            Operand::Parameter(position) => format!("%{position}"),
            Operand::Computed => "computed".to_owned(),
        }
    }
}

fn file(file: &SourceFile) -> String {
    format!("{}/{}", quote(&file.directory), quote(&file.name))
}

fn subprogram(function: &Subprogram) -> String {
    let linkage_name: String =
        function.linkage_name.as_deref().map(|name| quote(name) + " ").unwrap_or_default();
    let artificial: &str = if function.artificial { " artificial" } else { "" };
    let Subprogram { name, line, language, .. } = function;
    format!("{} {linkage_name}{}:{line} {language:?}{artificial}", quote(name), file(&function.file))
}
