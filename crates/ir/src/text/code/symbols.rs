//! Parses what a definition says about its symbol.

use super::Decoder;
use crate::code::{ConstantId, Global};
use crate::metadata::NodeId;
use crate::text::attributes::Place;
use crate::text::keywords::{self, Class};
use crate::text::lexer::{Kind, Lexer};
use crate::text::parser::Parsed;
use crate::{Function, SymbolId, SymbolKind, Type, TypeId, UnnamedAddr};

impl Decoder<'_> {
    pub(super) fn global(&mut self, symbol: SymbolId) -> Parsed<Global> {
        let defined: bool = match &self.module.symbol(symbol).kind {
            // An intrinsic that is never declared.
            SymbolKind::Function(function) if self.parser.token.kind == Kind::Global => {
                return Ok(Global::new(function.ty));
            }
            SymbolKind::Function(function) => return self.function_head(function.ty),
            SymbolKind::Variable(_) => !self.is_declaration(),
            SymbolKind::Alias(_) | SymbolKind::IFunc(_) => return self.alias(),
        };
        let mut global: Global = self.variable_head()?;
        if defined {
            self.parser.constant()?;
        }
        while self.parser.eat(b',') && self.parser.token.kind == Kind::Word {
            if self.parser.eat_word("align") {
                global.align_log2 = self.alignment()?;
            } else {
                self.parser.global_property()?;
            }
        }
        Ok(global)
    }

    /// The summary cannot tell, since `internalize` may have dropped the definition.
    fn is_declaration(&self) -> bool {
        let mut lexer: Lexer<'_> = self.parser.lexer.clone();
        lexer.next();
        matches!(lexer.next().word(), b"external" | b"extern_weak")
    }

    pub(super) fn initializer(&mut self, symbol: SymbolId) -> Parsed<ConstantId> {
        let global: Global = self.variable_head()?;
        match self.module.symbol(symbol).kind {
            SymbolKind::Variable(_) => self.constant(global.value_type, 0),
            _ => self.alias_target(),
        }
    }

    fn alias(&mut self) -> Parsed<Global> {
        let global: Global = self.variable_head()?;
        let target: ConstantId = self.alias_target()?;
        match *self.module.types.get(self.module.constants().get(target).ty) {
            Type::Pointer { address_space } => Ok(Global { address_space, ..global }),
            _ => Err(self.fault("the target of an alias is no pointer")),
        }
    }

    fn alias_target(&mut self) -> Parsed<ConstantId> {
        self.parser.expect(b',')?;
        // An expression may stand here without its type.
        let is_bare: bool = keywords::class(self.parser.token.word()) == Class::Free;
        let ty: TypeId = if is_bare { self.pointer(0) } else { self.ty()? };
        self.constant(ty, 0)
    }

    /// Parses a variable, an alias or an ifunc up to the end of its type.
    fn variable_head(&mut self) -> Parsed<Global> {
        self.parser.advance();
        self.parser.expect(b'=')?;
        let mut global: Global = Global::new(TypeId::default());
        while keywords::class(self.parser.token.word()) == Class::Header {
            match self.parser.token.text {
                b"addrspace" => {
                    global.address_space = self.parser.address_space()?;
                    continue;
                }
                b"constant" => global.constant = true,
                b"thread_local" => global.thread_local = true,
                b"externally_initialized" => global.externally_initialized = true,
                b"unnamed_addr" => global.unnamed_addr = UnnamedAddr::Global,
                b"local_unnamed_addr" => global.unnamed_addr = UnnamedAddr::Local,
                _ => {}
            }
            self.parser.advance();
            self.parser.skip_parentheses()?;
        }
        Ok(Global { value_type: self.ty()?, ..global })
    }

    /// Parses a function up to its metadata or its body, and leaves its parameters in the parser's locals.
    pub(super) fn function_head(&mut self, ty: TypeId) -> Parsed<Global> {
        while self.parser.token.kind != Kind::Global {
            self.parser.skip_quietly()?;
        }
        self.parser.advance();
        self.parser.parameters()?;
        let mut global: Global = Global { unnamed_addr: self.parser.unnamed_addr(), ..Global::new(ty) };
        global.address_space = self.program_address_space()?;
        loop {
            if self.parser.eat_word("align") {
                global.align_log2 = self.alignment()?;
            } else if self.parser.at_attribute(Place::Function) {
                self.parser.skip_attribute()?;
            } else if !self.parser.function_property(&mut Function::new(ty, Default::default(), 0))? {
                return Ok(global);
            }
        }
    }

    /// Parses the metadata of a function that is defined, and gives its `!prof`.
    pub(super) fn function_profile(&mut self) -> Parsed<Option<NodeId>> {
        let mut profile: Option<NodeId> = None;
        while self.parser.token.kind == Kind::Meta {
            let is_profile: bool = self.parser.token.text == b"prof";
            self.parser.advance();
            profile = is_profile.then_some(self.parser.node()?).or(profile);
        }
        Ok(profile)
    }
}
