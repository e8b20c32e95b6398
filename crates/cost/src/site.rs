//! One call, and the figures that its caller and its callee give it together.

mod heat;

use inlinewhy_ir::code::{CallSite, Instruction, Operation};
use inlinewhy_ir::{BlockId, CallKind, SymbolId, Type};

use crate::analyzer::{Analyzer, Uses};
use crate::arguments::{self, Argument};
use crate::attributes::Has;
use crate::constant::{Integer, Known};
use crate::flow::causes::{self, Causes};
use crate::settings::{Flag, Flags};
use crate::target::amdgpu::{self, Scratch};
use crate::target::{Family, Machine};
use crate::threshold::{Circumstances, Threshold};
use crate::types::{
    Analysis, Charge, ChargeKind, Explanation, NoFigure, Obstacle, ObstacleKind, Step, StepKind, WhatIf,
};
use crate::view::View;
use crate::walk::{Question, Record, Tally};

/// LLVM's number for `coldcc`, and what a callee with it costs.
const COLD_CONVENTION: u32 = 9;
const COLD_CONVENTION_PENALTY: i64 = 2000;

/// A call, from [`Analyzer::site`].
#[derive(Debug, Clone, Copy)]
pub struct Site<'a> {
    pub(crate) analyzer: &'a Analyzer<'a>,
    pub(crate) caller: SymbolId,
    pub(crate) call: usize,
    definition: Option<(&'a Analyzer<'a>, SymbolId)>,
    is_sole_use: Option<bool>,
}

/// A [`Site`] whose caller is decoded and whose callee is found.
#[derive(Clone, Copy)]
pub(crate) struct Resolved<'a> {
    pub site: Site<'a>,
    /// The caller.
    pub view: View<'a>,
    pub call: &'a CallSite,
    /// The callee's analyzer.
    pub home: &'a Analyzer<'a>,
    pub callee: SymbolId,
    /// Whether this is the trial of an indirect call that its own caller's arguments make direct.
    is_becoming_direct: bool,
}

impl<'a> Site<'a> {
    pub(crate) fn new(analyzer: &'a Analyzer<'a>, caller: SymbolId, call: usize) -> Self {
        Self { analyzer, caller, call, definition: None, is_sole_use: None }
    }

    /// The same call with this function as its callee, as when a link finds the definition in another module.
    #[must_use]
    pub fn calling(self, analyzer: &'a Analyzer<'a>, callee: SymbolId) -> Self {
        Self { definition: Some((analyzer, callee)), ..self }
    }

    /// Says whether this call is the only use of its callee, for a program of several modules. Otherwise
    /// the callee's own module tells.
    #[must_use]
    pub fn with_sole_use(self, is_sole_use: bool) -> Self {
        Self { is_sole_use: Some(is_sole_use), ..self }
    }

    /// The cost and the threshold.
    pub fn analyze(&self, what_if: &WhatIf) -> Result<Analysis, NoFigure> {
        Ok(self.resolve()?.evaluate(what_if, None)?.0)
    }

    /// The figures with their reasons.
    pub fn explain(&self, what_if: &WhatIf) -> Result<Explanation, NoFigure> {
        let resolved: Resolved<'_> = self.resolve()?;
        let mut record: Record = Record::default();
        let (analysis, mut steps): (Analysis, Vec<Step>) = resolved.evaluate(what_if, Some(&mut record))?;
        let mut cold_branches: Vec<crate::Branch> = Vec::new();
        for step in &mut steps {
            if let StepKind::ColdCallSite { is_on_unwind_path, .. } = &mut step.kind {
                let causes: Causes = causes::of(resolved.view, resolved.block());
                (*is_on_unwind_path, cold_branches) = (causes.is_on_unwind_path, causes.branches);
            }
        }
        Ok(Explanation {
            analysis,
            steps,
            charges: record.charges,
            dead_blocks: record.dead_blocks,
            cold_branches,
        })
    }

    pub(crate) fn resolve(&self) -> Result<Resolved<'a>, NoFigure> {
        let summary = self.analyzer.body(self.caller).and_then(|body| body.calls.get(self.call));
        let summary: &inlinewhy_ir::Call = summary.ok_or(NoFigure::NotDirect)?;
        let (home, callee): (&Analyzer<'_>, SymbolId) = match (self.definition, summary.callee) {
            (Some(definition), _) => definition,
            (None, inlinewhy_ir::Callee::Symbol(callee)) => (self.analyzer, callee),
            _ => return Err(NoFigure::NotDirect),
        };
        if !home.has_type(callee, self.analyzer.module(), summary.ty) {
            return Err(NoFigure::NotDirect);
        }
        home.body(callee).ok_or(NoFigure::NoBody)?;
        self.resolve_to(home, callee)
    }

    fn resolve_to(&self, home: &'a Analyzer<'a>, callee: SymbolId) -> Result<Resolved<'a>, NoFigure> {
        let view: View<'a> = self.analyzer.view(self.caller)?;
        let call: &CallSite = view.code.calls().get(self.call).ok_or(NoFigure::NotDirect)?;
        Ok(Resolved { site: *self, view, call, home, callee, is_becoming_direct: false })
    }

    /// What an indirect call earns by becoming direct: the room that inlining it too would leave.
    pub(crate) fn bonus_for_becoming_direct(&self) -> i64 {
        let room = || {
            let (home, callee): (&Analyzer<'_>, SymbolId) = self.definition?;
            let trial: Resolved<'_> =
                Resolved { is_becoming_direct: true, ..self.resolve_to(home, callee).ok()? };
            let what_if: WhatIf = WhatIf { is_sole_call: Some(false), ..WhatIf::default() };
            if home.body(callee).is_none() {
                // LLVM finds nothing to pay for in a declaration.
                let threshold: Threshold = Threshold::start(&trial.circumstances(&what_if).ok()?, false);
                return Some(threshold.at_most() + trial.saving());
            }
            let analysis: Analysis = trial.evaluate(&what_if, None).ok()?.0;
            analysis.is_inlined().then(|| i64::from(analysis.threshold) - i64::from(analysis.cost))
        };
        room().unwrap_or(0).max(0)
    }
}

impl Resolved<'_> {
    pub(crate) fn block(&self) -> BlockId {
        self.view.code.instruction(self.call.instruction).block
    }

    pub(crate) fn callee_has(&self) -> Has {
        self.home.attributes().of_function(self.callee)
    }

    fn caller_has(&self) -> Has {
        self.view.attributes.of_function(self.site.caller)
    }

    pub(crate) fn is_sole_use(&self) -> bool {
        let uses: Uses = self.home.uses(self.callee);
        let is_here: bool = std::ptr::eq(self.home, self.site.analyzer);
        self.site.is_sole_use.unwrap_or(uses.calls == u32::from(is_here) && !uses.is_address_taken)
    }

    pub(crate) fn is_callee_local(&self) -> bool {
        self.home.module().symbol(self.callee).linkage.is_local()
    }

    fn flags(&self, what_if: &WhatIf) -> Flags {
        let mut flags: Flags = self.site.analyzer.settings().flags;
        what_if.threshold.inspect(|&value| flags.set(Flag::Threshold, value));
        flags
    }

    /// The cost of the call itself, which inlining removes.
    fn saving(&self) -> i64 {
        let flag = |flag: Flag| self.site.analyzer.flag(flag);
        (arguments::setup_instructions(self.view, self.call) + 1) * flag(Flag::InstructionCost)
            + flag(Flag::CallPenalty)
    }

    /// An attribute of the call, or else of its callee.
    fn figure(&self, name: &str) -> Option<i64> {
        let of_callee = || self.home.attributes().figure(self.home.attributes().list_of(self.callee), name);
        self.view.attributes.figure(self.call.attributes, name).or_else(of_callee)
    }

    fn circumstances(&self, what_if: &WhatIf) -> Result<Circumstances, NoFigure> {
        let (machine, flags): (Machine, Flags) = (self.home.machine(self.callee), self.flags(what_if));
        let next: BlockId = match self.call.kind {
            CallKind::Invoke => self.view.code.successors(self.block()).first().copied().unwrap_or_default(),
            _ => self.block(),
        };
        let ends_in_unreachable: bool =
            self.view.code.instruction(self.view.code.terminator(next)).operation == Operation::Unreachable;
        let heeds_heat: bool = !ends_in_unreachable && !self.caller_has().contains(Has::MIN_SIZE);
        Ok(Circumstances {
            level: self.site.analyzer.settings().level,
            flags,
            machine,
            caller: self.caller_has(),
            has_hint: what_if.has_hint || self.callee_has().contains(Has::INLINE_HINT),
            is_becoming_direct: self.is_becoming_direct,
            ends_in_unreachable,
            heat: if heeds_heat { self.heat(what_if)? } else { None },
            target_adjustment: match machine.family {
                Family::Amdgpu => {
                    Scratch::of(self.view, self.call, &flags).bonus(machine.llvm, &flags)
                        + amdgpu::spill_instructions(self.view, self.call) * flags.get(Flag::InstructionCost)
                }
                _ => 0,
            },
        })
    }

    /// What the call tells its callee.
    pub(crate) fn plain_question(&self) -> Result<Question, NoFigure> {
        self.question(&self.circumstances(&WhatIf::default())?, &WhatIf::default())
    }

    fn question(&self, at: &Circumstances, what_if: &WhatIf) -> Result<Question, NoFigure> {
        let callee: View<'_> = self.home.view(self.callee)?;
        let is_amdgpu: bool = at.machine.family == Family::Amdgpu;
        let scratch: Scratch =
            if is_amdgpu { Scratch::of(self.view, self.call, &at.flags) } else { Scratch::default() };
        let has_branch = || callee.code.blocks().any(|block| callee.code.successors(block).len() > 1);
        let slot_cost = |slot: &Instruction| match amdgpu::slot_bytes(self.view, slot) {
            Some(bytes) if is_amdgpu => scratch.penalty(at.machine, &at.flags, bytes, has_branch()),
            _ => 0,
        };
        let mut arguments: Vec<Argument> =
            arguments::of(self.view, self.call, callee.code.parameters.len(), slot_cost);
        for &(position, value) in &what_if.constant_arguments {
            let known: Known = match callee.code.parameters.get(position as usize).map(|&ty| callee.ty(ty)) {
                Some(&Type::Integer { bits: bits @ ..=128 }) => Integer::new(bits, value).into(),
                Some(Type::Pointer { .. }) => Known::Pointer(value as u64),
                _ => continue,
            };
            if let Some(argument) = arguments.get_mut(position as usize) {
                argument.known = Some(known);
                argument.is_non_null = false;
            }
        }
        Ok(Question {
            arguments,
            is_caller_min_size: at.caller.contains(Has::MIN_SIZE),
            is_caller_recursive: self.site.analyzer.uses(self.site.caller).calls_itself,
            looks_through_calls: !self.is_becoming_direct,
            weighs_savings: self.hot_count(callee).is_some(),
            outlined_blocks: what_if.outlined_blocks.clone(),
        })
    }

    /// The steps are empty without a record.
    fn evaluate(
        &self,
        what_if: &WhatIf,
        mut record: Option<&mut Record>,
    ) -> Result<(Analysis, Vec<Step>), NoFigure> {
        let at: Circumstances = self.circumstances(what_if)?;
        let mut threshold: Threshold = Threshold::start(&at, record.is_some());
        let question: Question = self.question(&at, what_if)?;
        let tally: Tally =
            self.home.tally(self.site.analyzer, self.callee, question, record.as_deref_mut())?;
        threshold.finish(&tally);
        if let Some(value) = self.figure("function-inline-threshold") {
            threshold.step(StepKind::Attribute, value, None);
        }

        let is_last: bool =
            what_if.is_sole_call.unwrap_or_else(|| self.is_callee_local() && self.is_sole_use());
        let convention: Option<u32> =
            self.home.module().symbol(self.callee).function().map(|it| it.calling_convention);
        let mut cost: i64 = tally.cost;
        let mut charge = |kind: ChargeKind, amount: i64| {
            let amount: i32 = crate::clamp(amount);
            cost += i64::from(amount);
            if let Some(record) = record.as_mut().filter(|_| amount != 0) {
                record.charges.push(Charge { kind, cost: amount, place: None });
            }
            cost
        };
        if is_last && threshold.allows_last_call_bonus {
            charge(ChargeKind::LastCallBonus, -at.machine.last_call_bonus());
        }
        if convention == Some(COLD_CONVENTION) {
            charge(ChargeKind::ColdConvention, COLD_CONVENTION_PENALTY);
        }
        let counted: i64 = charge(ChargeKind::CallSiteSaving, -self.saving());
        let multiplier: i64 = self.figure("function-inline-cost-multiplier").unwrap_or(1);
        let stated: i64 = self.figure("function-inline-cost").unwrap_or(counted).saturating_mul(multiplier);
        let cost: i32 =
            crate::clamp(charge(ChargeKind::Attribute, i64::from(crate::clamp(stated)) - counted));

        let analysis: Analysis = Analysis {
            cost,
            threshold: crate::clamp(threshold.value),
            is_approximate: at.machine.family == Family::Other || at.machine.word_bits != 64,
            obstacle: tally
                .obstacle
                .or(tally.unique_call.filter(|_| !is_last))
                .or_else(|| self.frame_obstacle(&tally)),
            is_worth_its_size: (threshold.value != 0)
                .then(|| self.is_worth_its_size(&tally, cost, self.saving()))
                .flatten(),
            stack_bytes: tally.stack_bytes,
        };
        Ok((analysis, threshold.steps.unwrap_or_default()))
    }

    fn frame_obstacle(&self, tally: &Tally) -> Option<Obstacle> {
        let of_caller = || {
            self.view
                .attributes
                .figure(self.view.attributes.list_of(self.site.caller), "inline-max-stacksize")
        };
        let given: Option<i32> = self.site.analyzer.settings().flags.given(Flag::MaxStackSize);
        let limit: i64 = given.map(i64::from).or_else(|| of_caller().filter(|_| self.view.llvm >= 16))?;
        (tally.stack_bytes > limit as u64).then_some(Obstacle { kind: ObstacleKind::StackSize, place: None })
    }
}
