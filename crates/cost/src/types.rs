//! The questions and the answers.

use inlinewhy_ir::code::{InstructionId, PlaceId};
use inlinewhy_ir::{BlockId, SymbolId};

use crate::settings::{Flag, OptLevel};

/// Changes to try on a call. The default changes nothing.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WhatIf {
    /// The callee has `inlinehint`.
    pub has_hint: bool,
    /// Whether the callee is local and this is its only use, in place of what its module shows.
    pub is_sole_call: Option<bool>,
    /// The callee is not `cold`.
    pub is_callee_not_cold: bool,
    /// The branches that lead to the call are marked likely, so that it is not a cold call site.
    pub is_likely: bool,
    /// Arguments, by position, that are these integers. A pointer can be 0, for null.
    pub constant_arguments: Vec<(u32, u128)>,
    /// Blocks of the callee, other than its entry, that move into a function of their own. One call takes
    /// their place, with an argument for each value that passes in or out.
    pub outlined_blocks: Vec<BlockId>,
    /// The command has `-inline-threshold` with this value.
    pub threshold: Option<i32>,
}

/// What LLVM's cost analysis makes of one call.
///
/// It does not ask whether attributes forbid or force inlining, which LLVM does first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Analysis {
    /// As a remark has it when LLVM counts in full.
    pub cost: i32,
    /// As a remark has it.
    pub threshold: i32,
    /// Whether the target is none of x86-64, AArch64, AMDGPU and NVPTX, so that its own costs are missing.
    pub is_approximate: bool,
    /// The first thing that forbids inlining, among the blocks that these arguments leave alive. LLVM
    /// stops there and prints no figures; ours count on to the end.
    pub obstacle: Option<Obstacle>,
    /// For a hot call in an instrumented profile: whether the cycles saved are worth the size. LLVM
    /// then decides by this, and prints no figures.
    pub is_worth_its_size: Option<bool>,
    /// The bytes that the callee's stack slots add to the caller's frame.
    pub stack_bytes: u64,
}

impl Analysis {
    /// Whether the cost and the threshold decide the call, so that LLVM's remark has them.
    #[must_use]
    pub fn is_decided_by_cost(&self) -> bool {
        self.obstacle.is_none() && self.is_worth_its_size.is_none()
    }

    /// Whether the analysis lets the call be inlined.
    #[must_use]
    pub fn is_inlined(&self) -> bool {
        self.obstacle.is_none() && self.is_worth_its_size.unwrap_or(self.margin() >= 0)
    }

    /// How much the cost may grow before it is too high; negative when it already is.
    #[must_use]
    pub fn margin(&self) -> i64 {
        i64::from(self.threshold.max(1)) - 1 - i64::from(self.cost)
    }
}

/// An [`Analysis`] with its reasons.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// The figures.
    pub analysis: Analysis,
    /// How the threshold came about, in order. The last one ends at [`Analysis::threshold`].
    pub steps: Vec<Step>,
    /// They add up to [`Analysis::cost`], and none is 0.
    pub charges: Vec<Charge>,
    /// The callee's blocks that LLVM never reaches, given the arguments, in order.
    pub dead_blocks: Vec<BlockId>,
    /// For a [`StepKind::ColdCallSite`], the caller's branches that make it so, from the entry on.
    pub cold_branches: Vec<Branch>,
}

impl Explanation {
    /// Whether LLVM's analysis reaches a block of the callee, so that an obstacle in it counts.
    #[must_use]
    pub fn is_live(&self, block: BlockId) -> bool {
        self.dead_blocks.binary_search(&block).is_err()
    }
}

/// Why there is no figure.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NoFigure {
    /// The call is indirect, or its type is not the callee's.
    #[error("the call does not name a function of its own type")]
    NotDirect,
    /// The callee is a declaration.
    #[error("the callee has no body here")]
    NoBody,
    /// The caller or the callee is damaged, has an unknown instruction, or is past a limit.
    #[error("`{function}` cannot be decoded: {cause}")]
    Undecodable {
        /// Its symbol.
        function: String,
        /// What the decoder said.
        cause: String,
    },
    /// This function's loops nest deeper than [`MAX_LOOP_DEPTH`](crate::MAX_LOOP_DEPTH).
    #[error("the loops of `{0}` nest more than {limit} deep", limit = crate::MAX_LOOP_DEPTH)]
    LoopsTooDeep(String),
}

/// An instruction of the callee.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// The block that holds it.
    pub block: BlockId,
    /// The instruction, in the callee's [`Analyzer::code`](crate::Analyzer::code).
    pub instruction: InstructionId,
    /// Its debug location, for [`Code::frames`](inlinewhy_ir::code::Code::frames).
    pub location: Option<PlaceId>,
}

/// Something that forbids inlining whatever the cost.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Obstacle {
    /// What it is.
    pub kind: ObstacleKind,
    /// Where LLVM meets it; `None` for a limit on the whole frame.
    pub place: Option<Place>,
}

/// What forbids inlining.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ObstacleKind {
    /// The callee calls itself.
    Recursion,
    /// It calls a function like `setjmp`.
    ReturnsTwice,
    /// It has a stack slot whose size is unknown, or that is outside its entry block.
    DynamicAlloca,
    /// `indirectbr`.
    IndirectBranch,
    /// `llvm.localescape` or `llvm.icall.branch.funnel`.
    UninlinableIntrinsic,
    /// `va_start`.
    Varargs,
    /// A block's address is taken.
    BlockAddress,
    /// The caller calls itself, and the callee's frame is large.
    RecursiveCallerFrame,
    /// It has a `noduplicate` call, and this is not its only use.
    NoDuplicate,
    /// Its frame is past `-inline-max-stacksize`, or the caller's attribute of that name.
    StackSize,
}

impl ObstacleKind {
    /// The reason in LLVM's own words.
    #[must_use]
    pub fn llvm_reason(self) -> &'static str {
        match self {
            Self::Recursion => "recursive",
            Self::ReturnsTwice => "exposes returns twice",
            Self::DynamicAlloca => "dynamic alloca",
            Self::IndirectBranch => "indirect branch",
            Self::UninlinableIntrinsic => "uninlinable intrinsic",
            Self::Varargs => "varargs",
            Self::BlockAddress => "blockaddress used outside of callbr",
            Self::RecursiveCallerFrame => "recursive and allocates too much stack space",
            Self::NoDuplicate => "noduplicate",
            Self::StackSize => "stacksize",
        }
    }
}

/// One reason why the threshold is what it is.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// The rule that applied.
    pub kind: StepKind,
    /// The threshold after it. A cap or a floor that was already met leaves it as it was.
    pub threshold: i32,
    /// The flag of the command that gave the rule its value.
    pub flag: Option<Flag>,
}

/// A rule for the threshold.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum StepKind {
    /// Where it starts.
    Base(OptLevel),
    /// The call's block ends in `unreachable`, as before `exit` or a panic: 0, and no bonus of any kind.
    EndsInUnreachable,
    /// The caller is `minsize`. Only the last-call bonus is left.
    CallerMinSize,
    /// The caller is `optsize`.
    CallerOptSize,
    /// The callee is `inlinehint`.
    Hint,
    /// The profile counts the call as hot.
    HotByProfile {
        /// How often it ran.
        count: u64,
    },
    /// At `-O3`, the call is expected to run many times for each call of the caller.
    HotCallSite {
        /// How many.
        frequency: f64,
    },
    /// The profile counts the call as cold: no bonus of any kind.
    ColdByProfile {
        /// How often it ran.
        count: u64,
    },
    /// The call is expected to run in few of the caller's calls: no bonus of any kind.
    /// See [`Explanation::cold_branches`].
    ColdCallSite {
        /// The share, from 0 to 1.
        frequency: f64,
        /// Whether only an exception or a panic leads to it.
        is_on_unwind_path: bool,
    },
    /// The profile counts the callee as hot.
    HotCallee,
    /// The callee is `cold`, or the profile counts it so: no bonus of any kind.
    ColdCallee {
        /// Whether it lacks the attribute.
        is_by_profile: bool,
    },
    /// The target adds to it, for arguments that are costly to pass.
    TargetAdjustment,
    /// The target multiplies it by this.
    TargetMultiplier(u32),
    /// Half as much again, for a callee in which no branch is left.
    SingleBlockBonus,
    /// More than a tenth of the callee's instructions work on vectors.
    VectorBonus,
    /// `"function-inline-threshold"` or `"call-threshold-bonus"`.
    Attribute,
}

/// A branch of the caller that makes a call less likely.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Branch {
    /// The block that it ends.
    pub block: BlockId,
    /// Its debug location, or else that of its condition, in the caller's [`Analyzer::code`](crate::Analyzer::code).
    pub location: Option<PlaceId>,
    /// The chance of going on from here towards the call.
    pub probability: f64,
    /// Why LLVM thinks so.
    pub reason: BranchReason,
}

/// What a branch's probabilities rest on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum BranchReason {
    /// Weights in the IR, from `__builtin_expect`, `[[likely]]` or a profile.
    Weights,
    /// One way ends in `unreachable`, as after a call that does not return.
    Unreachable,
    /// One way is taken only on an exception or a panic.
    Unwind,
    /// One way leads to a call of a `cold` function.
    ColdCall,
    /// One way leaves a loop.
    LoopExit,
    /// One way makes the same test fail in the loop's next round.
    LoopCondition,
    /// Pointers are expected to differ, and not to be null.
    PointerComparison,
    /// An integer is expected not to be zero or negative, and strings to differ.
    ZeroComparison,
    /// Floats are expected to differ, and not to be NaN.
    FloatComparison,
    /// Nothing is known, so every way is as likely.
    Even,
}

/// A part of the cost.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Charge {
    /// What it is for.
    pub kind: ChargeKind,
    /// Negative for a saving.
    pub cost: i32,
    /// The callee's instruction; `None` for what belongs to the call as a whole.
    pub place: Option<Place>,
}

/// What a [`Charge`] is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ChargeKind {
    /// An instruction that neither folds nor is free.
    Instruction,
    /// A call with its arguments; of this function, if it is known and in the callee's module.
    Call(Option<SymbolId>),
    /// The comparisons or the table of a `switch`.
    Switch,
    /// Floating-point arithmetic that the target does by a library call.
    LibraryArithmetic,
    /// This use keeps a stack slot of the caller in memory, so its earlier loads and stores count after all.
    LostStackSlot {
        /// The position of the first argument that points into the slot.
        argument: u32,
    },
    /// This may write to memory, so the repeated loads before it count after all.
    LostLoadElimination,
    /// A loop, when the caller is `minsize`. The place is the start of its header.
    Loop,
    /// An indirect call that the arguments make direct, and that could then be inlined too.
    DirectCallBonus,
    /// The call of [`WhatIf::outlined_blocks`].
    Outlined,
    /// The call that inlining removes, with its arguments.
    CallSiteSaving,
    /// This is the only use of a local function.
    LastCallBonus,
    /// The callee has the `coldcc` calling convention.
    ColdConvention,
    /// `"function-inline-cost"`, or the multiplier that LLVM puts on calls that inlining brought into a cycle.
    Attribute,
}

/// How often a call runs.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Frequency {
    /// For each call of its caller, by LLVM's estimate.
    pub relative: f64,
    /// In all, when the IR has a profile.
    pub count: Option<u64>,
}
