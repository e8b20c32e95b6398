//! Findings about device code that concern no single verdict.

mod builtins;
pub(crate) mod empty_virtual_set;
pub(crate) mod missing_definition;
pub(crate) mod redundant_features;

use inlinewhy_ir::Module;
use inlinewhy_targets::Arch;

use crate::finding::diagnosis::Diagnosis;
use crate::program::Program;
use crate::program::call_site::Model;
use crate::symbol;

pub(crate) fn diagnoses(program: &Program<'_>) -> Vec<Diagnosis> {
    if !program.units.first().is_some_and(|unit| is_device(unit.module)) {
        return Vec::new();
    }
    let model: Model<'_> = Model::new(program);
    let mut diagnoses: Vec<Diagnosis> = Vec::new();
    if !program.linked_with.is_empty() {
        diagnoses.extend(missing_definition::diagnoses(&model));
        diagnoses.extend(empty_virtual_set::diagnoses(&model));
    }
    if program.options.notes {
        diagnoses.extend(redundant_features::diagnoses(&model));
    }
    diagnoses
}

fn is_device(module: &Module) -> bool {
    matches!(Arch::of_triple(&module.triple), Arch::Amdgpu | Arch::Nvptx) || module.triple.starts_with("spir")
}

/// The language extension that device code was written in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Offload {
    Sycl,
    OpenMp,
    /// CUDA or HIP.
    Cuda,
    OpenCl,
    Unknown,
}

impl Offload {
    fn of(module: &Module) -> Self {
        const SYCL_MARKS: [&str; 3] = ["sycl-module-id", CALLS_INDIRECTLY, INDIRECTLY_CALLABLE];
        let extension: &str = module.source_filename.rsplit('.').next().unwrap_or_default();
        let has_sycl_mark = || module.attributes.sets().flatten().any(|it| SYCL_MARKS.contains(&&*it.name));
        let has_symbol = |start: &str| module.symbols().any(|(_, symbol)| symbol.name.starts_with(start));
        match extension {
            _ if module.flag("openmp-device").is_some() => Self::OpenMp,
            "cl" | "clcpp" => Self::OpenCl,
            "cu" | "hip" => Self::Cuda,
            _ if has_sycl_mark() => Self::Sycl,
            _ if has_symbol("__hip_cuid_") || module.flag("nvvm-reflect-ftz").is_some() => Self::Cuda,
            "cpp" | "cc" | "cxx" if module.triple.starts_with("spir") => Self::Sycl,
            _ => Self::Unknown,
        }
    }
}

/// On a SYCL kernel, the sets of virtual functions that it may call.
const CALLS_INDIRECTLY: &str = "calls-indirectly";
/// On a SYCL virtual function, the set that it belongs to.
const INDIRECTLY_CALLABLE: &str = "indirectly-callable";

/// The type that names a set. The default set is `void`.
fn set_name(mangled: &str) -> String {
    let name: String = symbol::demangle(mangled);
    name.strip_prefix("typeinfo name for ").unwrap_or(&name).to_owned()
}
