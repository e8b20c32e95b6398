//! What a profile says, whichever tool wrote it.

use std::fmt;
use std::sync::Arc;

/// What the weights of a [`Profile`] count.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Measure {
    /// Every instruction that ran, as callgrind counts them.
    Instructions,
    /// Samples, each weighted by its period where the profile has one.
    #[default]
    Samples,
}

/// An index into [`Profile::functions`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FunctionId(pub u32);

/// A function that has machine code of its own. What was inlined into it counts as part of it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Function {
    /// As the profile spells it, mangled or not, without what the profiler added: an offset, or a depth of recursion.
    pub name: String,
    /// The source file of its first instruction, where the profile has one. That may be an inlined function's.
    pub file: Option<String>,
    /// The program or library that holds it, where the profile has one.
    pub object: Option<String>,
    /// The weight of its own code, without that of its callees.
    pub weight: u64,
}

/// A source line. In inlined code it is the innermost one.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    /// As the profile spells it. The places in one file share it, since a profile may have millions.
    pub file: Arc<str>,
    /// From 1.
    pub line: u32,
}

/// All calls from one function to another, at one place.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Call {
    /// The function whose machine code holds the call. But see [`Profile::may_skip_callers`].
    pub caller: FunctionId,
    /// The function that it reached.
    pub callee: FunctionId,
    /// Where it is written, if the profile says.
    pub place: Option<Place>,
    /// How often it ran. Samples do not tell.
    pub count: Option<u64>,
    /// The part of the callee's own weight that came through this call. It is exact for samples with stacks,
    /// and shared out by count otherwise.
    pub weight: u64,
}

/// Why the functions of a program or library have no names.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum GapCause {
    /// No symbol covers the addresses.
    NoSymbols,
    /// The file is gone, or cannot be read.
    Missing,
    /// The file is not the one that ran.
    Rebuilt,
}

/// Work in one program or library for which no function is known. It displays as a clause that names the cause.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Gap {
    /// The program or library.
    pub object: String,
    /// Why.
    pub cause: GapCause,
    /// Its part of [`Profile::total`].
    pub weight: u64,
}

impl fmt::Display for Gap {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause: &str = match self.cause {
            GapCause::NoSymbols => "has no symbols for the code that ran",
            GapCause::Missing => "is missing or unreadable",
            GapCause::Rebuilt => "was rebuilt after the run",
        };
        write!(out, "{} {cause}", self.object)
    }
}

/// One run of a program, or the sum of several.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Profile {
    /// What the weights count.
    pub measure: Measure,
    /// The weight of the whole run, with what no function is known for.
    pub total: u64,
    /// How many samples that is; 0 for counted instructions.
    pub samples: u64,
    /// In the order in which the profile first names them.
    pub functions: Vec<Function>,
    /// Empty for samples without stacks. With stacks, a part of a callee's weight may still come through no call
    /// here, and for a small function all of it: frame pointers do not show who called a function without a frame.
    pub calls: Vec<Call>,
    /// Whether a call's caller may really be the caller of its caller. Stacks in text do not say if they came from
    /// frame pointers, which pass over the caller of a function without a frame.
    pub may_skip_callers: bool,
    /// The event that was sampled, such as `cycles`, if the profile says.
    pub event: Option<String>,
    /// What has no function's name, the heaviest first. When little of a profile matches, this may be why.
    pub gaps: Vec<Gap>,
}
