//! A module as it is handed to the library.

use inlinewhy_ir::Module;

use super::stage::Stage;
use crate::compile_flags::CompileFlags;
use crate::log::Log;
use crate::options::Options;

/// A module, and the name that reports call it by.
#[derive(Debug, Clone, Copy)]
pub struct Input<'m> {
    /// Usually the path of its file.
    pub name: &'m str,
    /// The module.
    pub module: &'m Module,
}

/// An [`Input`] with what its container or its compiler says about it. [`Options`] win over that.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Unit<'m> {
    /// The module and its name.
    pub input: Input<'m>,
    /// The processor of functions that name none, such as the GPU in a bundle's entry.
    pub cpu: Option<&'m str>,
    /// Whether it is the IR before inlining or after it, when a build has both.
    pub stage: Option<Stage>,
    /// The `-amdgpu-inline-max-bb` that it is compiled with.
    pub amdgpu_max_blocks: Option<u32>,
    /// The flags of its compiler.
    pub flags: Option<&'m CompileFlags>,
    /// All that its compiler said about inlining, with costs counted in full.
    pub remarks: Option<&'m Log>,
    /// Other modules of the project, from which nothing is inlined into this one, and which are not judged.
    /// They may define what it only declares: another source file, or another crate.
    pub beside: &'m [Input<'m>],
    /// Set for the codegen units of a crate, which need no flags to say so.
    pub(crate) is_linked: bool,
}

impl Unit<'_> {
    /// Whether LLVM has had its chance to inline from other modules into this one.
    pub(crate) fn is_after_link(&self) -> bool {
        self.is_linked || self.flags.is_some_and(|flags| flags.is_linked)
    }
}

impl<'m> From<Input<'m>> for Unit<'m> {
    fn from(input: Input<'m>) -> Self {
        Self {
            input,
            cpu: None,
            stage: None,
            amdgpu_max_blocks: None,
            flags: None,
            remarks: None,
            beside: &[],
            is_linked: false,
        }
    }
}

impl Options {
    /// These options, with the gaps filled by what the units of one program agree on.
    pub(super) fn completed_by(&self, units: &[Unit<'_>]) -> Self {
        let mut cpus = units.iter().filter_map(|unit| unit.cpu);
        let agreed: Option<&str> = cpus.next().filter(|&first| cpus.all(|cpu| cpu == first));
        let limit = || units.iter().find_map(|unit| unit.amdgpu_max_blocks);
        Self {
            cpu: self.cpu.clone().or(agreed.map(str::to_owned)),
            amdgpu_max_blocks: self.amdgpu_max_blocks.or_else(limit),
            ..self.clone()
        }
    }
}
