//! What a profile says, whichever tool wrote it.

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
    /// Its source file, where the profile has one.
    pub file: Option<String>,
    /// The program or library that holds it, where the profile has one.
    pub object: Option<String>,
    /// The weight of its own code, without that of its callees.
    pub weight: u64,
}

/// A source line. In inlined code it is the innermost one.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    /// As the profile spells it.
    pub file: String,
    /// From 1.
    pub line: u32,
}

/// All calls from one function to another, at one place.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Call {
    /// The function whose machine code holds the call.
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
    /// Empty for samples without stacks.
    pub calls: Vec<Call>,
}
