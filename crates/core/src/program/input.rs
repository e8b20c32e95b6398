//! A module as it is handed to the library.

use inlinewhy_ir::Module;

use super::stage::Stage;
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
}

impl<'m> From<Input<'m>> for Unit<'m> {
    fn from(input: Input<'m>) -> Self {
        Self { input, cpu: None, stage: None, amdgpu_max_blocks: None }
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
