//! Spells attributes and flags in the language that a function was written in.

use inlinewhy_targets::Arch;

use super::location;
use crate::program::call_site::Function;
use crate::program::front_end::Language;
use crate::symbol;

pub(super) const DWARF_RUST: u32 = 0x1c;

/// Features that rustc spells differently from LLVM. An empty name has no spelling of its own.
const RUST_FEATURES: &[(Arch, &str, &str)] = &[
    (Arch::X86, "bmi", "bmi1"),
    (Arch::X86, "crc32", "sse4.2"),
    (Arch::X86, "cx16", "cmpxchg16b"),
    (Arch::X86, "evex512", ""),
    (Arch::X86, "pclmul", "pclmulqdq"),
    (Arch::X86, "rdrnd", "rdrand"),
    (Arch::X86, "sahf", "lahfsahf"),
    (Arch::AArch64, "ccdp", "dpb2"),
    (Arch::AArch64, "ccpp", "dpb"),
    (Arch::AArch64, "complxnum", "fcma"),
    (Arch::AArch64, "fp-armv8", "neon"),
    (Arch::AArch64, "fp16fml", "fhm"),
    (Arch::AArch64, "fptoint", "frintts"),
    (Arch::AArch64, "fullfp16", "fp16"),
    (Arch::AArch64, "pauth", "paca,pacg"),
    (Arch::AArch64, "perfmon", "pmuv3"),
    (Arch::AArch64, "rcpc-immo", "rcpc2"),
];

/// The same for clang's `target` attribute.
const CLANG_FEATURES: &[(Arch, &str, &str)] = &[
    (Arch::AArch64, "complxnum", "fcma"),
    (Arch::AArch64, "fp-armv8", "fp"),
    (Arch::AArch64, "fullfp16", "fp16"),
    (Arch::AArch64, "jsconv", "jscvt"),
    (Arch::AArch64, "mte", "memtag"),
    (Arch::AArch64, "neon", "simd"),
    (Arch::AArch64, "rand", "rng"),
];

impl Function<'_> {
    pub(crate) fn language(&self) -> Language {
        let module: &inlinewhy_ir::Module = self.unit.module;
        let language: Language = *self.unit.language.get_or_init(|| Language::of(module));
        if symbol::is_rust(self.symbol()) {
            return Language::Rust;
        }
        // A module that was linked from several languages tells them apart in its debug information.
        match module.subprogram(self.node.id).and_then(|subprogram| subprogram.language) {
            Some(DWARF_RUST) => Language::Rust,
            Some(_) if language == Language::Rust => Language::Clang,
            _ => language,
        }
    }

    /// Picks the wording for this function's language.
    pub(crate) fn say<T>(&self, rust: T, clang: T, ir: T) -> T {
        match self.language() {
            Language::Rust => rust,
            Language::Clang => clang,
            Language::Ir => ir,
        }
    }

    /// The file or crate that a compiler flag would apply to, ready for a sentence.
    pub(crate) fn home(&self) -> String {
        let source: &str = &self.unit.module.source_filename;
        match self.language() {
            Language::Rust if self.is_system() => "your crate".to_owned(),
            Language::Rust => format!("the crate of {self}"),
            Language::Clang if source.contains('.') && !source.ends_with(".o") => {
                file_name(source).to_owned()
            }
            _ => format!("the file of {self}"),
        }
    }

    /// Whether it belongs to a compiler's own library, which the user cannot edit.
    pub(crate) fn is_system(&self) -> bool {
        match self.unit.module.subprogram(self.node.id) {
            Some(subprogram) => location::is_system(&subprogram.file),
            None => symbol::is_standard(self.symbol()),
        }
    }

    /// Whether the user has a source to change: it is no library's, and no compiler made it.
    pub(crate) fn is_editable(&self) -> bool {
        let is_artificial = || self.unit.module.subprogram(self.node.id).is_some_and(|it| it.artificial);
        !self.is_system() && !symbol::is_generated(self.symbol()) && !is_artificial()
    }

    /// The features as this function's language names them.
    pub(crate) fn feature_names(&self, features: &[&str]) -> Vec<String> {
        let renamed: &[(Arch, &str, &str)] = self.say(RUST_FEATURES, CLANG_FEATURES, &[]);
        let mut names: Vec<String> = Vec::new();
        for &feature in features {
            let known = renamed
                .iter()
                .find(|&&(arch, llvm, _)| arch == self.attributes.machine.arch && llvm == feature);
            let name: &str = known.map_or(feature, |&(_, _, name)| name);
            if !name.is_empty() && !names.iter().any(|other| other == name) {
                names.push(name.to_owned());
            }
        }
        names
    }

    /// The attribute that turns these features on for one function.
    pub(crate) fn feature_attribute(&self, features: &[&str]) -> String {
        let names: Vec<String> = self.feature_names(features);
        match (self.language(), self.attributes.machine.arch) {
            (Language::Rust, _) => format!("#[target_feature(enable = \"{}\")]", names.join(",")),
            (Language::Clang, Arch::AArch64) => format!("__attribute__((target(\"+{}\")))", names.join("+")),
            (Language::Clang, Arch::RiscV) => {
                format!("__attribute__((target(\"arch=+{}\")))", names.join(",+"))
            }
            (Language::Clang, _) => format!("__attribute__((target(\"{}\")))", names.join(",")),
            (Language::Ir, _) => format!("\"target-features\"=\"+{}\"", names.join(",+")),
        }
    }

    /// The compiler flags that turn these features on for a whole file or crate.
    pub(crate) fn feature_flags(&self, features: &[&str]) -> String {
        let each = |prefix: &str| {
            features.iter().map(|name| format!("{prefix}{name}")).collect::<Vec<_>>().join(" ")
        };
        match (self.language(), self.attributes.machine.arch) {
            (Language::Rust, _) => format!("-C target-feature=+{}", self.feature_names(features).join(",+")),
            (Language::Clang, Arch::X86 | Arch::PowerPc | Arch::Wasm) => each("-m"),
            (Language::Clang, _) => each("-Xclang -target-feature -Xclang +"),
            (Language::Ir, _) => format!("-mattr=+{}", features.join(",+")),
        }
    }

    /// The compiler flag that selects a processor.
    pub(crate) fn cpu_flag(&self, cpu: &str) -> String {
        match (self.language(), self.attributes.machine.arch) {
            (Language::Rust, _) => format!("-C target-cpu={cpu}"),
            (Language::Clang, Arch::X86 | Arch::SystemZ | Arch::LoongArch | Arch::Mips) => {
                format!("-march={cpu}")
            }
            (Language::Clang, _) => format!("-mcpu={cpu}"),
            (Language::Ir, _) => format!("\"target-cpu\"=\"{cpu}\""),
        }
    }

    /// How to force a function to be inlined.
    pub(crate) fn force_attribute(&self) -> &'static str {
        self.say("#[inline(always)]", "__attribute__((always_inline))", "alwaysinline")
    }
}

/// The last part of a path from any system.
pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
