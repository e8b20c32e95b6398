//! Runs the rules on one call, in LLVM's order, and gives the verdict.

use inlinewhy_cost::ObstacleKind;
use inlinewhy_ir::SymbolId;
use inlinewhy_targets::Arch;
use smallvec::SmallVec;

use super::explanation::Hazard;
use super::shared::{body, doubts};
use super::{Kind, Rule};
use crate::program::attributes::FunctionAttributes;
use crate::program::call_site::{CallSite, Function, Model, TrialEdit};
use crate::program::{FunctionId, Program, Standing};
use crate::rules;

/// What `opt -passes=inline` says of a call as it stands, cost aside.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Verdict {
    /// No rule stands in the way. That promises no inline: the call may still cost too much.
    Eligible,
    /// It is inlined whatever it costs.
    Forced,
    /// A rule forbids it.
    Refused,
    /// We cannot tell.
    Unknown,
}

impl Verdict {
    /// The word that reports use.
    #[must_use]
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Eligible => "eligible",
            Self::Forced => "forced",
            Self::Refused => "refused",
            Self::Unknown => "unknown",
        }
    }
}

/// LLVM's words for every rule about attributes, and from 23 for the target's own.
pub(crate) const CONFLICTS: [&str; 2] = ["conflicting attributes", "conflicting target features"];

/// The places where LLVM can refuse a call, in the order that it reaches them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Step {
    /// The inliner sees no body to ask about.
    NoBody,
    Coroutine,
    Byval,
    /// The target's hook from LLVM 23, where it comes before `alwaysinline`.
    BindingHook,
    /// `noinline` on a forced call.
    ForcedCall,
    /// The target's hook up to LLVM 22, and the rules for every target.
    Attributes,
    OptNone,
    NullPointer,
    Interposable,
    NoInlineCallee,
    NoInlineCall,
    LoaderReplaceable,
    /// The walk over the callee's body, by the position of a block and of an instruction in it.
    Body(u32, u32),
    /// What is decided once that walk has ended.
    AfterBody,
    FrameSize,
    /// The attempt to inline, which even a forced call can fail.
    Inlining(u8),
}

/// One rule's reason to refuse a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Objection {
    pub step: Step,
    /// LLVM's words; `None` where it says nothing.
    pub reason: Option<&'static str>,
    /// False when the rule may apply, but the IR or our tables cannot tell.
    pub certain: bool,
}

impl Objection {
    pub(crate) fn at(step: Step, reason: &'static str) -> Self {
        Self { step, reason: Some(reason), certain: true }
    }

    /// For a call that LLVM passes over without a remark.
    pub(crate) fn silent() -> Self {
        Self { step: Step::NoBody, reason: None, certain: true }
    }

    /// From a rule that holds on every target.
    pub(crate) fn attributes() -> Self {
        Self::at(Step::Attributes, CONFLICTS[0])
    }

    /// From the target's own hook.
    pub(crate) fn hook(llvm: u32) -> Self {
        if llvm >= 23 { Self::at(Step::BindingHook, CONFLICTS[1]) } else { Self::attributes() }
    }

    pub(crate) fn certain_if(self, certain: bool) -> Self {
        Self { certain, ..self }
    }

    pub(crate) fn doubtful_if(self, doubt: bool) -> Self {
        self.certain_if(self.certain && !doubt)
    }

    /// Constant arguments may kill the block that holds an obstacle. `None` if they do.
    fn settled(self, call: &CallSite<'_>) -> Option<Self> {
        let in_doubt: bool = !self.certain
            && self.reason.is_some()
            && matches!(self.step, Step::Body(..) | Step::AfterBody | Step::FrameSize);
        // The doubt about a label is who uses its address, which the model does not know either.
        let is_of_label: bool = self.reason == Some(ObstacleKind::BlockAddress.llvm_reason());
        match (in_doubt && !is_of_label && !body::is_forced(call)).then(|| doubts::analysis(call)).flatten() {
            Some(analysis) => {
                Some(self.certain_if(Some(analysis.obstacle?.kind.llvm_reason()) == self.reason))
            }
            None => Some(self),
        }
    }

    /// Whether `alwaysinline` or `flatten` takes the call past this objection.
    fn is_overridden(self, call: &CallSite<'_>) -> bool {
        let first: Step = if call.forced() { Step::Attributes } else { Step::OptNone };
        (call.forced() || call.flattened()) && (first..=Step::LoaderReplaceable).contains(&self.step)
    }
}

/// All that the rules read of a caller. Callers of one class get the same verdict for any call.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct CallerClass<'a> {
    /// Which belong to one module.
    attributes: *const FunctionAttributes,
    collector: Option<&'a str>,
    personality: Option<SymbolId>,
    is_recursive: bool,
    blocks: Option<u32>,
    /// Where the reader lost facts, no two functions are known to be alike.
    identity: Option<FunctionId>,
}

impl<'a> CallerClass<'a> {
    pub(crate) fn of(caller: &Function<'a>) -> Self {
        Self {
            attributes: caller.attributes,
            collector: caller.ir().and_then(|function| function.gc.as_deref()),
            personality: caller.ir().and_then(|function| function.personality),
            is_recursive: caller.facts().recursive,
            blocks: (caller.attributes.machine.arch == Arch::Amdgpu).then(|| caller.blocks()),
            identity: caller.unit.module.has_losses().then_some(caller.id),
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Blocker {
    pub rule: &'static Rule,
    pub objection: Objection,
}

#[derive(Debug, Clone)]
pub(crate) struct Judgement {
    pub verdict: Verdict,
    /// Every rule that blocks the call: the one that LLVM meets first at the head, doubtful ones last.
    pub blockers: SmallVec<[Blocker; 1]>,
    /// The rules that would block the call if it were not forced.
    pub overridden: Vec<Blocker>,
}

impl Judgement {
    pub(crate) fn of(call: &CallSite<'_>) -> Self {
        Self::with(call, |objection| objection.settled(call))
    }

    /// Leaves a doubt open where the call cannot be more than a note, since settling it decodes functions.
    pub(crate) fn quick(call: &CallSite<'_>) -> Self {
        let judgement: Self = Self::with(call, Some);
        let has_doubt: bool = judgement.blockers.iter().any(|it| !it.objection.certain);
        let may_matter: bool =
            judgement.has(Kind::Conflict) && judgement.blockers.len() > 1 || !judgement.overridden.is_empty();
        if has_doubt && may_matter { Self::of(call) } else { judgement }
    }

    fn with(call: &CallSite<'_>, settle: impl Fn(Objection) -> Option<Objection>) -> Self {
        let direct: bool = call.callee.node.body.is_some() && call.program.is_direct(call.id, call.callee.id);
        let mut judgement: Self = Self::unopposed(call);
        let is_imported: bool = !direct && call.model.edits.contains(&TrialEdit::Import);
        for &rule in if direct || is_imported { rules::FOR_BODIES } else { rules::WITHOUT_BODY } {
            if is_imported && rule.kind != Kind::Conflict {
                continue;
            }
            let Some(objection) = (rule.check)(call).and_then(&settle) else { continue };
            if call.model.edits.contains(&TrialEdit::Skip(rule.id)) {
                continue;
            }
            if objection.is_overridden(call) {
                judgement.overridden.push(Blocker { rule, objection });
            } else {
                judgement.blockers.push(Blocker { rule, objection });
            }
        }
        judgement.blockers.sort_by_key(|blocker| (!blocker.objection.certain, blocker.objection.step));
        if let Some(first) = judgement.blockers.first() {
            judgement.verdict = if first.objection.certain { Verdict::Refused } else { Verdict::Unknown };
        }
        judgement
    }

    /// For a call that no rule objects to.
    pub(crate) fn unopposed(call: &CallSite<'_>) -> Self {
        let verdict: Verdict =
            if call.forced() || call.flattened() { Verdict::Forced } else { Verdict::Eligible };
        Self { verdict, blockers: SmallVec::new(), overridden: Vec::new() }
    }

    /// LLVM's words for the refusal.
    pub(crate) fn reason(&self) -> Option<&'static str> {
        self.blockers.first().filter(|first| first.objection.certain)?.objection.reason
    }

    pub(crate) fn is_clear(&self) -> bool {
        self.blockers.is_empty()
    }

    pub(crate) fn has(&self, kind: Kind) -> bool {
        self.blockers.iter().any(|blocker| blocker.rule.kind == kind)
    }

    /// The worst damage that forcing the call does, and the rule that it breaks.
    pub(crate) fn worst_hazard(&self, call: &CallSite<'_>) -> Option<(&'static Rule, Hazard)> {
        let hazards =
            self.overridden.iter().filter_map(|Blocker { rule, .. }| Some((*rule, (rule.hazard)(call)?)));
        hazards
            .min_by_key(|(_, hazard)| std::cmp::Reverse(hazard.severity))
            .filter(|_| self.verdict == Verdict::Forced)
    }

    /// The rule that stands in the way, or else the one that forcing the call breaks with harm.
    pub(crate) fn obstacle(&self, call: &CallSite<'_>) -> Option<&'static Rule> {
        self.blockers.first().map(|first| first.rule).or_else(|| Some(self.worst_hazard(call)?.0))
    }

    /// Whether another caller could get another verdict.
    pub(crate) fn depends_on_caller(&self) -> bool {
        !self.is_clear() && self.blockers.iter().all(|blocker| blocker.rule.kind.depends_on_caller())
    }
}

impl Program<'_> {
    /// Of each edge.
    pub(crate) fn standings(&self) -> &[Standing] {
        self.standings.get_or_init(|| {
            let model: Model<'_> = Model::new(self);
            self.map_edges(|edge| {
                let has_body: bool = self.graph[self.callee(edge)].body.is_some();
                let Some(it) = has_body.then(|| Judgement::with(&model.edge(edge), Some)) else {
                    return Some(Standing::Open);
                };
                Some(match &it.blockers[..] {
                    _ if !it.overridden.is_empty() => Standing::Open,
                    [] => Standing::Unopposed,
                    all @ [first, ..] if all.iter().all(|it| it.objection.certain) => Standing::Refused {
                        rule: first.rule.id,
                        is_inherent: first.rule.kind == Kind::Inherent,
                    },
                    _ => Standing::Open,
                })
            })
        })
    }
}

/// Says so when the verdict would differ if a function that names no processor had the other's.
pub(crate) fn assumed_cpu(call: &CallSite<'_>) -> Option<String> {
    let (bare, cpu): (Function<'_>, &str) =
        match (call.caller.attributes.text("target-cpu"), call.callee.attributes.text("target-cpu")) {
            (None, Some(cpu)) => (call.caller, cpu),
            (Some(cpu), None) => (call.callee, cpu),
            _ => return None,
        };
    let verdict = |call: &CallSite<'_>| Judgement::of(call).verdict;
    let decides: bool = call.program.options.cpu.is_none()
        && call.edited(&[TrialEdit::MachineCpu(cpu.into())], verdict) != verdict(call);
    decides.then(|| format!("{bare} names no processor, so this assumes the default of plain opt. If your driver supplies {cpu}, pass --cpu {cpu}."))
}
