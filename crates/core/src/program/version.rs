//! Which LLVM's rules apply, and how sure that is.

use inlinewhy_ir::Module;
use inlinewhy_targets::NEWEST_LLVM;

use super::input::Input;
use crate::options::Options;

/// The last LLVM that reads `"denormal-fp-math"` from text.
const LAST_WITH_DENORMAL_TEXT: u32 = 22;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Version {
    pub llvm: u32,
    pub source: Source,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Source {
    /// The user named it.
    Given,
    /// The user asks what it would do once the source is rebuilt with it.
    Forecast,
    /// It wrote the IR.
    Producer,
    /// This newer LLVM wrote the IR.
    Newer(u32),
    /// The IR names no producer.
    Assumed,
}

impl Version {
    /// The newest producer decides, since a linker must be at least as new as all that it reads.
    pub(super) fn of(inputs: &[Input<'_>], options: &Options) -> Self {
        let producer: Option<u32> = inputs.iter().filter_map(|input| input.module.producer.llvm).max();
        let (llvm, source): (u32, Source) = match (options.llvm, producer) {
            (Some(llvm), _) => (llvm, Source::Given),
            (None, Some(llvm)) if llvm > NEWEST_LLVM => (NEWEST_LLVM, Source::Newer(llvm)),
            (None, Some(llvm)) => (llvm, Source::Producer),
            (None, None) if inputs.iter().any(|input| has_denormal_strings(input.module)) => {
                (LAST_WITH_DENORMAL_TEXT, Source::Assumed)
            }
            (None, None) => (NEWEST_LLVM, Source::Assumed),
        };
        Self { llvm, source }
    }

    pub(super) fn forecast(llvm: u32) -> Self {
        Self { llvm, source: Source::Forecast }
    }

    pub(super) fn reads_denormal_text(self) -> bool {
        self.llvm <= LAST_WITH_DENORMAL_TEXT || self.source == Source::Forecast
    }
}

fn has_denormal_strings(module: &Module) -> bool {
    module.attributes.sets().flatten().any(|attribute| attribute.name.starts_with("denormal-fp-math"))
}
