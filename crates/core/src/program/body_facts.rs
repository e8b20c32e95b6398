//! What the rules ask about a callee's body, gathered once for each function.

use std::sync::OnceLock;

use inlinewhy_ir::{
    Alloca, Argument, BlockId, Body, CallKind, Callee, Module, Operand, Pad, Terminator, Type, TypeId,
};
use rustc_hash::FxHashSet;

use super::attributes::Flags;
use super::{CallId, FunctionId, Program, control_flow};

#[derive(Debug, Default)]
pub(crate) struct Facts {
    /// What makes the function impossible to inline, in the order of its blocks.
    pub obstacles: Vec<Obstacle>,
    /// The parameters that decide its branches; `None` when a branch tests something computed.
    pub tested_parameters: Option<FxHashSet<u32>>,
    /// Whether one of its calls calls it or passes it on.
    pub recursive: bool,
    /// Its first call to inline assembly or to an intrinsic.
    pub low_level_call: Option<u32>,
    /// Whether an `asm goto` takes a constant pointer, which may be the address of a label.
    pub asm_goto_takes_address: bool,
    pub catches: bool,
    pub has_funclets: bool,
    /// Whether its entry block asks for its caller's convergence token.
    pub takes_convergence_token: bool,
    /// Whether it asks the processor about its features, once someone has looked.
    pub asks_processor: OnceLock<bool>,
    passing: OnceLock<Vec<InnerCall>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Construct {
    IndirectBranch,
    BlockAddress,
    Recursion,
    ReturnsTwice { invoked: bool },
    VarArgs,
    LocalEscape,
    BranchFunnel,
    DynamicAlloca(Count),
    NoDuplicate,
}

/// Where an alloca's number of elements comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Count {
    Literal,
    /// With the parameter's position and the size of an element.
    Parameter(u32, u64),
    Computed,
}

/// A construct in a body.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Obstacle {
    pub construct: Construct,
    pub block: BlockId,
    /// The call, when it is one.
    pub call: Option<u32>,
    /// Orders the instructions of one block.
    pub offset: u32,
    /// When the cost analysis reaches the block; `None` for a dead one.
    pub visited: Option<u32>,
    /// Whether a branch comes first, which a constant argument could decide.
    pub conditional: bool,
}

/// A call inside a callee that passes or returns a vector, a struct or an array.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct InnerCall {
    pub site: CallId,
    /// False when the call may itself be inlined before its function is judged, or be to an intrinsic.
    pub certain: bool,
}

impl Facts {
    pub(super) fn of(program: &Program<'_>, function: FunctionId) -> Self {
        let mut facts: Self = Self::default();
        let Some(body) = program.graph[function].body else { return facts };
        facts.scan_blocks(program.unit(function).module, body);
        facts.scan_calls(program, function, body);
        facts.scan_allocas(program.unit(function).module, body);
        if !facts.obstacles.is_empty() {
            let (order, straight): (Vec<Option<u32>>, Vec<bool>) =
                (control_flow::visit_order(body), control_flow::straight_from_entry(body));
            for obstacle in &mut facts.obstacles {
                obstacle.visited = order[obstacle.block.index()];
                obstacle.conditional = !straight[obstacle.block.index()];
            }
            facts.keep_first_obstacles();
            let chooses = |block: &&inlinewhy_ir::Block| {
                matches!(block.terminator, Terminator::Branch | Terminator::Switch)
            };
            if body.blocks.iter().filter(chooses).count() == body.parameter_branches.len() {
                facts.tested_parameters = Some(body.parameter_branches.iter().copied().collect());
            }
        }
        facts
    }

    fn add(&mut self, construct: Construct, block: BlockId, call: Option<u32>, offset: u32) {
        self.obstacles.push(Obstacle { construct, block, call, offset, visited: None, conditional: false });
    }

    /// Every call to the function looks through the list, so it keeps only what can be met first.
    fn keep_first_obstacles(&mut self) {
        self.obstacles.sort_by_key(|obstacle| (obstacle.block, obstacle.offset));
        let mut kept: Vec<Obstacle> = Vec::new();
        for &obstacle in &self.obstacles {
            let rank = |obstacle: &Obstacle| obstacle.visited.unwrap_or(u32::MAX);
            let hidden =
                |other: &Obstacle| other.construct == obstacle.construct && rank(other) <= rank(&obstacle);
            // Each alloca that an argument sizes adds to the frame, so none hides another.
            if matches!(obstacle.construct, Construct::DynamicAlloca(Count::Parameter(..)))
                || !kept.iter().rev().any(hidden)
            {
                kept.push(obstacle);
            }
        }
        self.obstacles = kept;
    }

    fn scan_blocks(&mut self, module: &Module, body: &Body) {
        // Up to 14 a callbr lists its targets by their addresses, which later readers drop.
        let lists_addresses: bool = module.producer.llvm.is_some_and(|llvm| llvm < 15);
        for (id, block) in body.block_ids().zip(&body.blocks) {
            let from_callbr = || {
                body.block_ids().any(|other| {
                    body.blocks[other.index()].terminator == Terminator::CallBranch
                        && body.successors(other).contains(&id)
                })
            };
            if block.address_taken && !(lists_addresses && from_callbr()) {
                self.add(Construct::BlockAddress, id, None, 0);
            }
            if block.terminator == Terminator::IndirectBranch {
                self.add(Construct::IndirectBranch, id, None, u32::MAX);
            }
            self.catches |= block.pad == Some(Pad::CatchSwitch);
            self.has_funclets |= block.pad.is_some();
        }
    }

    fn scan_calls(&mut self, program: &Program<'_>, function: FunctionId, body: &Body) {
        let returns_twice: bool = program.attributes(function).has(Flags::RETURNS_TWICE);
        let (own, address_taken): (Operand, bool) =
            (Operand::Symbol(program.graph[function].id), program.graph[function].referrer.is_some());
        let is_constant_pointer = |argument: &Argument| {
            argument.value == Operand::Constant
                && matches!(program.unit(function).module.types.get(argument.ty), Type::Pointer { .. })
        };
        for (index, call) in (0..).zip(&body.calls) {
            let site: CallId = CallId { function, call: index };
            let callee: Option<FunctionId> = program.named_callee(site);
            let flags: Flags = program.call_flags(site)
                | callee.map_or(Flags::empty(), |callee| program.attributes(callee).flags);
            let intrinsic: Option<&str> =
                callee.and_then(|callee| program.symbol(callee).strip_prefix("llvm."));
            let construct: Option<Construct> = match intrinsic {
                _ if flags.contains(Flags::RETURNS_TWICE) && !returns_twice => {
                    Some(Construct::ReturnsTwice { invoked: call.kind == CallKind::Invoke })
                }
                _ if callee == Some(function) && program.is_direct(site, function) => {
                    Some(Construct::Recursion)
                }
                Some("localescape") => Some(Construct::LocalEscape),
                Some("icall.branch.funnel") => Some(Construct::BranchFunnel),
                Some(name) if name.starts_with("va_start") => Some(Construct::VarArgs),
                _ if flags.contains(Flags::NO_DUPLICATE) && call.kind != CallKind::Invoke => {
                    Some(Construct::NoDuplicate)
                }
                _ => None,
            };
            if let Some(construct) = construct {
                let allocas: usize = body.allocas.partition_point(|alloca| alloca.calls_before <= index);
                self.add(construct, call.block, Some(index), index + allocas as u32 + 1);
            }
            if matches!(call.kind, CallKind::Call | CallKind::MustTail)
                && (intrinsic.is_some() || matches!(call.callee, Callee::Assembly(_)))
            {
                self.low_level_call.get_or_insert(index);
            }
            self.asm_goto_takes_address |=
                call.kind == CallKind::CallBranch && body.arguments(call).iter().any(is_constant_pointer);
            self.takes_convergence_token |= intrinsic == Some("experimental.convergence.entry");
            self.recursive |= callee == Some(function)
                || address_taken && body.arguments(call).iter().any(|argument| argument.value == own);
        }
    }

    fn scan_allocas(&mut self, module: &Module, body: &Body) {
        for (index, alloca) in (0..).zip(&body.allocas).filter(|(_, alloca)| !is_static(alloca)) {
            let count: Count = match alloca.count {
                Operand::Parameter(parameter) => {
                    Count::Parameter(parameter, module.types.size(alloca.ty).unwrap_or(0))
                }
                Operand::Computed => Count::Computed,
                _ => Count::Literal,
            };
            self.add(Construct::DynamicAlloca(count), alloca.block, None, alloca_offset(alloca, index));
        }
    }
}

/// Whether an alloca is part of the fixed frame.
pub(crate) fn is_static(alloca: &Alloca) -> bool {
    matches!(alloca.count, Operand::Integer(_)) && alloca.block == BlockId::default() && !alloca.inalloca
}

/// The place of the alloca at this index among the body's calls and allocas, from 1.
pub(crate) fn alloca_offset(alloca: &Alloca, index: u32) -> u32 {
    alloca.calls_before + index + 1
}

impl Program<'_> {
    /// The calls of a function that [`Program::passes_wide_values`], one for each callee and type.
    pub(crate) fn inner_calls(&self, function: FunctionId) -> &[InnerCall] {
        self.facts(function).passing.get_or_init(|| {
            let mut seen: FxHashSet<(Option<FunctionId>, bool, Vec<TypeId>)> = FxHashSet::default();
            self.sites_in(function)
                .filter(|&site| self.passes_wide_values(site))
                .filter(|&site| {
                    let assembly: bool = matches!(self.call(site).callee, Callee::Assembly(_));
                    seen.insert((self.named_callee(site), assembly, self.passed_types(site).collect()))
                })
                .map(|site| InnerCall { site, certain: self.calls_intrinsic(site).is_some() })
                .collect()
        })
    }

    /// Whether a call, other than to an intrinsic, passes or returns a vector, a struct or an array.
    pub(crate) fn passes_wide_values(&self, site: CallId) -> bool {
        let module: &Module = self.unit(site.function).module;
        self.passed_types(site).any(|ty| is_wide(module.types.get(ty)))
            && self.calls_intrinsic(site) != Some(true)
    }

    /// The types of a call's arguments, and then of its result.
    pub(crate) fn passed_types(&self, site: CallId) -> impl Iterator<Item = TypeId> {
        let result: Option<TypeId> = match self.unit(site.function).module.types.get(self.call(site).ty) {
            Type::Function { result, .. } => Some(*result),
            _ => None,
        };
        self.arguments(site).iter().map(|argument| argument.ty).chain(result)
    }
}

pub(crate) fn is_wide(ty: &Type) -> bool {
    matches!(ty, Type::Vector { .. } | Type::Struct { .. } | Type::Array { .. })
}

/// Whether more than one instruction in `share` loads or stores a stack slot, as in a front end's code.
pub(crate) fn keeps_variables_on_stack(body: &Body, share: u64) -> bool {
    u64::from(body.stack_accesses) * share > u64::from(body.instructions)
}
