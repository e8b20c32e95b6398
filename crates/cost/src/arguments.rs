//! What a call tells its callee. Calls that tell the same have the same cost.

use inlinewhy_ir::Type;
use inlinewhy_ir::code::{CallSite, Cast, Flags, Instruction, Operation, Value};
use rustc_hash::FxHashMap;

use crate::attributes::Has;
use crate::constant::Known;
use crate::view::View;

/// How many steps are followed from an argument to where it comes from.
const MAX_STEPS: usize = 256;

/// A pointer at a constant distance from one that the caller has.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Offset {
    /// The position of the first argument with the same base.
    pub base: u32,
    pub bytes: i64,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Argument {
    pub known: Option<Known>,
    pub offset: Option<Offset>,
    /// If it points into a stack slot of the caller: the cost of keeping that in memory, before any use.
    pub slot: Option<i64>,
    pub is_non_null: bool,
    /// The constants in an aggregate that the caller builds, each with its position.
    pub members: Box<[(u32, Known)]>,
}

/// The first `count` arguments. `slot_cost` prices an `alloca`.
pub(crate) fn of(
    view: View<'_>,
    call: &CallSite,
    count: usize,
    slot_cost: impl Fn(&Instruction) -> i64,
) -> Vec<Argument> {
    let mut bases: FxHashMap<Value, u32> = FxHashMap::default();
    let describe = |(position, &value): (usize, &Value)| {
        let origin: Option<(Value, i64)> = origin(view, value);
        let definition: Option<&Instruction> = origin.and_then(|(base, _)| view.definition(base));
        Argument {
            known: view.literal(value),
            offset: origin
                .map(|(base, bytes)| Offset { base: *bases.entry(base).or_insert(position as u32), bytes }),
            slot: definition.filter(|it| matches!(it.operation, Operation::Alloca { .. })).map(&slot_cost),
            is_non_null: view.parameter_has(call, position).contains(Has::NON_NULL),
            members: if view.llvm >= 21 { members(view, value) } else { Box::default() },
        }
    };
    let mut arguments: Vec<Argument> =
        view.code.arguments(call).iter().take(count).enumerate().map(describe).collect();
    // An offset matters only beside another from the same base. Without it, more calls are equal.
    let mut sharers: Vec<u32> = vec![0; arguments.len()];
    arguments
        .iter()
        .filter_map(|argument| argument.offset)
        .for_each(|offset| sharers[offset.base as usize] += 1);
    for offset in arguments.iter_mut().filter_map(|argument| argument.offset.as_mut()) {
        if sharers[offset.base as usize] == 1 {
            offset.bytes = 0;
        }
    }
    arguments
}

/// The base of a pointer and the bytes from there, if every step between them is constant and in bounds.
fn origin(view: View<'_>, mut pointer: Value) -> Option<(Value, i64)> {
    if !matches!(view.ty(view.type_of(pointer)), Type::Pointer { .. }) {
        return None;
    }
    let mut bytes: i64 = 0;
    for _ in 0..MAX_STEPS {
        match view.operator(pointer) {
            Some((Operation::GetElementPtr { source }, flags, operands)) => {
                let indices = operands[1..].iter().map(|&index| view.integer(index));
                bytes = bytes
                    .wrapping_add(view.offset(source, indices).filter(|_| flags.contains(Flags::INBOUNDS))?);
                pointer = operands[0];
            }
            Some((Operation::Cast(Cast::BitCast), _, operands)) => pointer = operands[0],
            _ => break,
        }
    }
    Some((pointer, bytes))
}

fn members(view: View<'_>, aggregate: Value) -> Box<[(u32, Known)]> {
    let insertion = |value: Value| view.definition(value).filter(|it| it.operation == Operation::InsertValue);
    let chain = std::iter::successors(insertion(aggregate), |it| insertion(view.operands(it)[0]));
    let mut members: Vec<(u32, Option<Known>)> = Vec::new();
    for it in chain.take(MAX_STEPS) {
        if let [index, deeper @ ..] = view.code.indices(it)
            && members.iter().all(|member| member.0 != *index)
        {
            members.push((*index, view.literal(view.operands(it)[1]).filter(|_| deeper.is_empty())));
        }
    }
    members.into_iter().filter_map(|(index, known)| Some((index, known?))).collect()
}

/// The instructions that set up a call's arguments. A `byval` one is copied word by word, up to a limit.
pub(crate) fn setup_instructions(view: View<'_>, call: &CallSite) -> i64 {
    const MAX_WORDS: u64 = 8;
    let of_argument = |(position, &value): (usize, &Value)| {
        let of_callee =
            || view.attributes.by_value_type(view.attributes.list_of(view.callee(call)?), position);
        let Some(ty) = view.attributes.by_value_type(call.attributes, position).or_else(of_callee) else {
            return 1;
        };
        let word: u32 = view.scalar_bits(view.type_of(value)).max(1);
        2 * view.module.layout().bits(ty).unwrap_or(0).div_ceil(word.into()).min(MAX_WORDS) as i64
    };
    view.code.arguments(call).iter().enumerate().map(of_argument).sum()
}
