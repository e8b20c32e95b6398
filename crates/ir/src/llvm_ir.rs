//! Converts a module of the `llvm-ir` crate into a summary, and records what that crate lost.

mod attributes;
mod body;
mod constants;
mod debug;
mod types;

use ::llvm_ir as foreign;
use foreign::function::{CallingConvention, Parameter};
use foreign::module::Visibility;
use foreign::{Name, TypeRef};
use rustc_hash::FxHashMap;

use self::debug::Locations;
use self::types::TypeMap;
use crate::metadata::DebugInfo;
use crate::tables::{AttributeTable, sorted_once};
use crate::{
    AttributeListId, Encoding, Function, Linkage, Loss, LostFact, Module, Producer, Symbol, SymbolId,
    SymbolKind, Type, TypeId, Variable,
};

/// The LLVM that the `llvm-ir` crate is built against.
const LLVM: u32 = 19;

impl Module {
    /// The summary of a module that the `llvm-ir` crate has loaded. Needs the cargo feature `llvm-ir`.
    ///
    /// That crate drops facts that decide verdicts. They are recorded, see [`Module::lost`], and a
    /// call that depends on one is judged `unknown`. Some leave no trace, so rule out what you can:
    ///
    /// ```
    /// use inlinewhy_ir::{LostFact, Module};
    ///
    /// let text = "define internal void @helper() { ret void }
    ///             define internal void @kernel() { call void @helper() ret void }";
    /// let mut module = Module::from_llvm_ir(&llvm_ir::Module::from_ir_str(text).unwrap());
    /// assert!(module.has_losses());
    ///
    /// // This front end writes no operand bundles.
    /// module.rule_out(|loss| matches!(loss.fact, LostFact::Bundles(_)));
    /// assert!(!module.has_losses());
    /// ```
    ///
    /// # Panics
    ///
    /// If the module was edited by hand into invalid IR: a type that contains itself, or a branch to
    /// a block that does not exist.
    #[must_use]
    pub fn from_llvm_ir(module: &foreign::Module) -> Self {
        Converter::new(module).convert()
    }
}

struct Converter<'m> {
    module: &'m foreign::Module,
    ids: FxHashMap<Name, SymbolId>,
    types: TypeMap<'m>,
    attributes: AttributeTable,
    locations: Locations<'m>,
    symbols: Vec<Symbol>,
    losses: Vec<Loss>,
    takes_block_address: bool,
}

/// What a definition and a declaration have in common.
struct Header<'m> {
    name: &'m str,
    parameters: &'m [Parameter],
    variadic: bool,
    result: &'m TypeRef,
    result_attributes: &'m [foreign::function::ParameterAttribute],
    linkage: foreign::module::Linkage,
    visibility: Visibility,
    calling_convention: CallingConvention,
    gc: Option<&'m str>,
}

macro_rules! header {
    ($function:expr) => {
        Header {
            name: &$function.name,
            parameters: &$function.parameters,
            variadic: $function.is_var_arg,
            result: &$function.return_type,
            result_attributes: &$function.return_attributes,
            linkage: $function.linkage,
            visibility: $function.visibility,
            calling_convention: $function.calling_convention,
            gc: $function.garbage_collector_name.as_deref(),
        }
    };
}

impl<'m> Converter<'m> {
    /// Symbols keep the order in which `llvm-ir` numbers the unnamed ones in its references.
    fn new(module: &'m foreign::Module) -> Self {
        let names = (module.functions.iter().map(|function| &*function.name))
            .chain(module.func_declarations.iter().map(|function| &*function.name))
            .chain(module.global_vars.iter().map(|variable| text(&variable.name)))
            .chain(module.global_aliases.iter().map(|alias| text(&alias.name)))
            .chain(module.global_ifuncs.iter().map(|ifunc| text(&ifunc.name)));
        let mut unnamed: std::ops::RangeFrom<usize> = 0..;
        let mut key = |name: &str| match name {
            "" => Name::Number(unnamed.next().unwrap_or_default()),
            name => Name::from(name),
        };
        Self {
            module,
            ids: names.zip(0..).map(|(name, id)| (key(name), SymbolId(id))).collect(),
            types: TypeMap::new(&module.types),
            attributes: AttributeTable::default(),
            locations: Locations::default(),
            symbols: Vec::new(),
            losses: Vec::new(),
            takes_block_address: false,
        }
    }

    fn convert(mut self) -> Module {
        let module: &'m foreign::Module = self.module;
        module.functions.iter().for_each(|function| self.definition(function));
        module.func_declarations.iter().for_each(|function| self.declaration(&header!(function)));
        self.other_symbols();
        crate::builder::number_unnamed(&mut self.symbols);
        if self.takes_block_address {
            // The constant names neither its function nor its block, and an entry block has no address.
            let branching = module.functions.iter().zip(0..).filter(|(one, _)| one.basic_blocks.len() > 1);
            self.losses.extend(
                branching.map(|(_, id)| Loss { function: SymbolId(id), fact: LostFact::BlockAddress }),
            );
        }
        let data_layout: String = module.data_layout.layout_str.clone();
        Module {
            encoding: Encoding::Bitcode,
            member: String::new(),
            producer: Producer { llvm: Some(LLVM), ..Producer::default() },
            triple: module.target_triple.clone().unwrap_or_default(),
            source_filename: module.source_file_name.clone(),
            flags: Vec::new(),
            types: self.types.table.finish(&data_layout),
            data_layout,
            attributes: self.attributes.finish(),
            symbols: self.symbols,
            losses: sorted_once(self.losses),
            debug: DebugInfo { source: Box::new(self.locations.metadata), units: Vec::new() },
            decoded: Default::default(),
        }
    }

    /// Records a loss of the function that is being converted.
    fn lose(&mut self, fact: LostFact) {
        self.losses.push(Loss { function: SymbolId(self.symbols.len() as u32), fact });
    }

    fn definition(&mut self, source: &'m foreign::Function) {
        let header: Header<'m> = header!(source);
        attributes::possibly_unlisted(&source.function_attributes)
            .for_each(|name| self.lose(LostFact::Attribute(name)));
        if !is_dso_local(header.linkage, header.visibility) {
            self.lose(LostFact::Interposition);
        }
        self.locations.start_function(source);
        let mut function: Function = self.function(&header, &source.function_attributes);
        function.personality = source.personality_function.as_ref().and_then(|named| self.symbol_of(named));
        function.body = Some(self.body(source));
        self.add(header.name, header.linkage, header.visibility, SymbolKind::Function(function));
    }

    fn declaration(&mut self, header: &Header<'m>) {
        self.lose(LostFact::Attribute("noduplicate"));
        if !header.name.starts_with("llvm.") {
            self.lose(LostFact::Attribute("returns_twice"));
            self.lose(LostFact::Target);
        }
        let function: Function = self.function(header, &[]);
        self.add(header.name, header.linkage, header.visibility, SymbolKind::Function(function));
    }

    fn function(&mut self, header: &Header<'m>, own: &[foreign::function::FunctionAttribute]) -> Function {
        let parameters: Box<[TypeId]> =
            header.parameters.iter().map(|parameter| self.types.id(&parameter.ty)).collect();
        let result: TypeId = self.types.id(header.result);
        let on_parameters = header.parameters.iter().map(|parameter| &*parameter.attributes);
        let ty: TypeId =
            self.types.table.intern(Type::Function { result, parameters, variadic: header.variadic });
        let list: AttributeListId = self.attribute_list(own, header.result_attributes, on_parameters);
        let convention: u32 = attributes::calling_convention(header.calling_convention);
        Function { gc: header.gc.map(Box::from), ..Function::new(ty, list, convention) }
    }

    fn other_symbols(&mut self) {
        let module: &'m foreign::Module = self.module;
        for variable in &module.global_vars {
            let mut references: Vec<SymbolId> = Vec::new();
            variable.initializer.iter().for_each(|constant| self.references(constant, &mut references));
            let kind: SymbolKind = SymbolKind::Variable(Variable {
                defined: variable.initializer.is_some(),
                references: sorted_once(references).into(),
            });
            self.add(text(&variable.name), variable.linkage, variable.visibility, kind);
        }
        for alias in &module.global_aliases {
            let kind: SymbolKind = SymbolKind::Alias(self.symbol_of(&alias.aliasee));
            self.add(text(&alias.name), alias.linkage, alias.visibility, kind);
        }
        for ifunc in &module.global_ifuncs {
            let kind: SymbolKind = SymbolKind::IFunc(self.symbol_of(&ifunc.resolver_fn));
            self.add(text(&ifunc.name), ifunc.linkage, ifunc.visibility, kind);
        }
    }

    fn add(&mut self, name: &str, from: foreign::module::Linkage, visibility: Visibility, kind: SymbolKind) {
        let dso_local: bool = is_dso_local(from, visibility);
        self.symbols.push(Symbol { name: name.into(), linkage: linkage(from), dso_local, kind });
    }
}

/// Empty for an unnamed symbol.
fn text(name: &Name) -> &str {
    match name {
        Name::Name(text) => text,
        Name::Number(_) => "",
    }
}

/// The keyword itself is lost.
fn is_dso_local(from: foreign::module::Linkage, visibility: Visibility) -> bool {
    linkage(from).is_local() || visibility != Visibility::Default
}

fn linkage(linkage: foreign::module::Linkage) -> Linkage {
    use foreign::module::Linkage as From;
    match linkage {
        From::External | From::DLLImport | From::DLLExport | From::Ghost => Linkage::External,
        From::Private | From::LinkerPrivate | From::LinkerPrivateWeak => Linkage::Private,
        From::Internal => Linkage::Internal,
        From::ExternalWeak => Linkage::ExternWeak,
        From::AvailableExternally => Linkage::AvailableExternally,
        From::LinkOnceAny => Linkage::LinkOnce,
        From::LinkOnceODR | From::LinkOnceODRAutoHide => Linkage::LinkOnceOdr,
        From::WeakAny => Linkage::Weak,
        From::WeakODR => Linkage::WeakOdr,
        From::Common => Linkage::Common,
        From::Appending => Linkage::Appending,
    }
}
