//! Where and how a function is written, which decides what a change to it may break.

use inlinewhy_ir::{Module, Subprogram, SymbolId, Type};
use inlinewhy_targets::Arch;
use rustc_hash::FxHashMap;

use super::language::{DWARF_RUST, file_name};
use super::location;
use crate::compile_flags::Lto;
use crate::program::call_site::Function;
use crate::program::front_end::{Language, is_from_rustc};
use crate::program::stage::Stage;
use crate::program::{BuildFeatures, FunctionId, ProgramModule};
use crate::source_change::{Definition, SourceLanguage};
use crate::symbol;

/// DWARF's codes for the editions of C, and for OpenCL C and Objective-C.
const DWARF_C: [u32; 8] = [0x01, 0x02, 0x0c, 0x10, 0x15, 0x1d, 0x2c, 0x3e];

/// Whether a function asks for target features beyond those of its build.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum OwnFeatures {
    No,
    /// Every function of its module has them, by an attribute or by a flag.
    Perhaps,
    Yes,
}

/// `None` for what the compiler made, and for the code of a system or a dependency.
pub(crate) fn definition(function: &Subprogram) -> Option<Definition> {
    location::of_function(function).filter(|at| !function.artificial && location::distance(at) == 0)?;
    Some(Definition {
        file: function.file.name.clone(),
        directory: function.file.directory.clone(),
        line: function.line,
        name: function.name.clone(),
        language: language(function)?,
    })
}

fn language(function: &Subprogram) -> Option<SourceLanguage> {
    Some(match function.language? {
        DWARF_RUST => SourceLanguage::Rust,
        code if DWARF_C.contains(&code) => SourceLanguage::C,
        _ => SourceLanguage::Cpp,
    })
}

impl<'a> Function<'a> {
    /// The module that has its body, which may lie beside the program, and its id there.
    fn body_in(&self) -> (&'a Module, SymbolId) {
        let found = self.program.definition(self.id);
        found.map_or((self.unit.module, self.node.id), |it| (it.input.module, it.id))
    }

    fn subprogram(&self) -> Option<Subprogram> {
        let (module, id): (&Module, SymbolId) = self.body_in();
        module.subprogram(id)
    }

    /// Its definition in the user's source.
    pub(crate) fn written(&self) -> Option<Definition> {
        let has_source: bool = self.language() != Language::Ir && !symbol::is_generated(self.symbol());
        definition(&self.subprogram().filter(|_| has_source)?)
    }

    /// Whether it is written in C. An `extern "C"` function of C++ is not.
    pub(crate) fn is_c(&self) -> bool {
        let by_name = || {
            let extension: Option<&str> = self.body_in().0.source_filename.rsplit('.').next();
            symbol::demangle(self.symbol()) == self.symbol()
                && !matches!(extension, Some("cc" | "cpp" | "cxx" | "C" | "cu" | "hip"))
        };
        let stated: Option<SourceLanguage> = self.subprogram().and_then(|it| language(&it));
        self.language() == Language::Clang && stated.map_or_else(by_name, |it| it == SourceLanguage::C)
    }

    /// Whether it may be one of several instances of a template or a generic function.
    pub(crate) fn is_generic(&self) -> bool {
        symbol::demangle(self.symbol()).contains('<')
            || self.subprogram().is_some_and(|it| it.name.contains('<'))
    }

    /// The functions that are compiled from its source text, as far as debug information shows. It is one of them.
    pub(crate) fn instances(&self) -> &'a [FunctionId] {
        let Some(own) = self.subprogram().filter(|_| self.is_generic()) else { return &[] };
        let by_line = self.program.by_line.get_or_init(|| {
            let mut by_line: FxHashMap<(String, u32), Vec<FunctionId>> = FxHashMap::default();
            for id in self.program.definitions() {
                if let Some(it) = self.program.unit(id).module.subprogram(self.program.graph[id].id) {
                    by_line.entry((it.file.name, it.line)).or_default().push(id);
                }
            }
            by_line
        });
        by_line.get(&(own.file.name, own.line)).map_or(&[], Vec::as_slice)
    }

    /// Whether files other than this module's may compile its definition too.
    pub(crate) fn is_in_header(&self) -> bool {
        let is_included =
            |it: Subprogram| file_name(&it.file.name) != file_name(&self.unit.module.source_filename);
        self.is_discardable() && !self.node.symbol.linkage.is_local()
            || self.subprogram().is_some_and(is_included)
    }

    /// Whether the calls to it in this IR are all that its definition serves. Optimised IR has lost those
    /// that were inlined, and rustc inlines before it writes any.
    pub(crate) fn shows_every_use(&self) -> bool {
        let is_private = || match self.language() {
            Language::Rust => false,
            Language::Clang => !self.is_in_header() && !self.is_generic(),
            Language::Ir => true,
        };
        self.unit.stage != Stage::Optimized && self.all_callers().is_some() && is_private()
    }

    /// Whether its code has a vector, which it may be unable to pass or compute without its features.
    pub(crate) fn has_vectors(&self) -> bool {
        let types = &self.unit.module.types;
        let is_vector = |ty: inlinewhy_ir::TypeId| matches!(types.get(ty), Type::Vector { .. });
        let in_signature: bool = self.ir().is_some_and(|it| types.display(it.ty).contains('<'));
        let code = self.unit.module.code(self.node.id);
        in_signature || code.ok().is_none_or(|code| code.instructions().any(|(_, it)| is_vector(it.ty)))
    }

    pub(crate) fn own_features(&self) -> OwnFeatures {
        let (module, id): (&Module, SymbolId) = self.body_in();
        let listed: usize = match std::ptr::eq(module, self.unit.module) {
            true => count(self.attributes.text("target-features")),
            false => module.symbol(id).function().map_or(0, |it| count(text(module, it, "target-features"))),
        };
        if listed == 0 {
            return OwnFeatures::No;
        }
        let build: BuildFeatures = match std::ptr::eq(module, self.unit.module) {
            true => *self.unit.build_features.get_or_init(|| build_features(module, has_std(self.unit))),
            false => build_features(module, false),
        };
        match listed > build.count {
            true => OwnFeatures::Yes,
            // Other targets list features in every build.
            false if build.is_sure || self.attributes.machine.arch != Arch::X86 => OwnFeatures::No,
            false => OwnFeatures::Perhaps,
        }
    }
}

/// Whether LTO may have brought in code of the standard library, which has other flags.
fn has_std(unit: &ProgramModule<'_>) -> bool {
    unit.given.flags.is_some_and(|flags| matches!(flags.lto, Lto::Thin | Lto::Full))
}

fn text<'m>(module: &'m Module, function: &inlinewhy_ir::Function, name: &str) -> Option<&'m str> {
    let set = module.attributes.set(module.attributes.list(function.attributes).function);
    set.iter().find(|attribute| *attribute.name == *name).map(inlinewhy_ir::Attribute::text)
}

fn count(features: Option<&str>) -> usize {
    features.unwrap_or_default().split(',').filter(|feature| feature.starts_with('+')).count()
}

/// An attribute only adds features, so the shortest list is that of the build.
fn build_features(module: &Module, has_std: bool) -> BuildFeatures {
    let is_rust: bool = is_from_rustc(module);
    let mut least: BuildFeatures = BuildFeatures { count: usize::MAX, is_sure: false };
    for (_, symbol, function) in module.functions() {
        let count: usize = count(text(module, function, "target-features"));
        let is_known: bool = count > least.count || count == least.count && least.is_sure;
        if is_known || function.body.is_none() && text(module, function, "target-cpu").is_none() {
            continue;
        }
        let name: &str = &symbol.name;
        // rustc lists no features on the entry points and the runtime functions that it makes up.
        let is_made_up = || {
            !symbol::is_rust(name) && (function.body.is_none() || name == "main" || symbol::is_reserved(name))
        };
        let is_standard: bool = symbol::is_standard(name);
        if !(is_rust && (is_made_up() || has_std && is_standard)) {
            least = BuildFeatures { count, is_sure: is_standard && !name.contains("core_arch") };
        }
    }
    least
}
