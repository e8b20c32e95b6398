//! Finds the attributes of one call that another, its successor, no longer promises.

use inlinewhy_ir::{Argument, AttributeList, AttributeSetId, Module, Operand, Type, TypeId};

use super::canonical::{Effects, Fact, Facts, Position};
use super::implies::Promises;
use super::{canonical, implies};
use crate::program::attributes::Flags;
use crate::program::{CallId, FunctionId, Program};

/// Attributes of a call that name its arguments by position, and so go when those change.
const POSITIONAL: [&str; 2] = ["allocsize", "returned"];
/// What depends on how far into an object a pointer points.
const OF_ADDRESS: [&str; 3] = ["align", "dereferenceable", "dereferenceable_or_null"];

/// An attribute that a call had, and that nothing implies now.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Loss {
    /// In the old call.
    pub position: Position,
    pub name: String,
    pub fact: Fact,
    /// The weaker attribute that took its place, as written.
    pub weaker: Option<String>,
    /// Whether a local callee lost it too, as when a pass rewrites a function with all its calls.
    pub with_callee: bool,
}

/// A call in one of the two programs.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub program: &'a Program<'a>,
    pub site: CallId,
}

impl<'a> View<'a> {
    fn module(self) -> &'a Module {
        self.program.unit(self.site.function).module
    }

    fn arguments(self) -> &'a [Argument] {
        self.program.arguments(self.site)
    }

    pub(crate) fn callee(self) -> Option<FunctionId> {
        self.program.named_callee(self.site)
    }

    pub(crate) fn attribute_count(self) -> usize {
        let attributes: &inlinewhy_ir::Attributes = &self.module().attributes;
        let list: &AttributeList = attributes.list(self.program.call(self.site).attributes);
        [&list.function, &list.result]
            .into_iter()
            .chain(&list.parameters)
            .map(|&set| attributes.set(set).len())
            .sum()
    }

    fn own(self, position: Position) -> Facts {
        facts_at(
            self.module(),
            self.module().attributes.list(self.program.call(self.site).attributes),
            position,
        )
    }

    /// The callee's attributes, which LLVM applies only to a direct call.
    fn declared(self, position: Position) -> Facts {
        let callee: Option<FunctionId> =
            self.callee().filter(|&callee| self.program.is_direct(self.site, callee));
        let of = |callee: FunctionId| {
            let module: &Module = self.program.unit(callee).module;
            Some(facts_at(
                module,
                module.attributes.list(self.program.graph[callee].symbol.function()?.attributes),
                position,
            ))
        };
        callee.and_then(of).unwrap_or_default()
    }

    fn type_at(self, position: Position) -> Option<TypeId> {
        match (position, self.module().types.get(self.program.call(self.site).ty)) {
            (Position::Argument(index), _) => Some(self.arguments().get(index)?.ty),
            (Position::Result, Type::Function { result, .. }) => Some(*result),
            _ => None,
        }
    }

    /// The type, or that of a vector's elements: narrowing a vector leaves its attributes true.
    fn element_at(self, position: Position) -> Option<String> {
        let ty: TypeId = self.type_at(position)?;
        let types: &inlinewhy_ir::Types = &self.module().types;
        Some(types.display(if let Type::Vector { element, .. } = types.get(ty) { *element } else { ty }))
    }

    fn callee_has(self, flags: Flags) -> bool {
        self.callee().is_some_and(|callee| self.program.attributes(callee).has(flags))
    }
}

fn facts_at(module: &Module, list: &AttributeList, position: Position) -> Facts {
    let set: AttributeSetId = match position {
        Position::Function => list.function,
        Position::Result => list.result,
        Position::Argument(index) => list.parameters.get(index).copied().unwrap_or_default(),
    };
    canonical::facts(module, set, position)
}

pub(crate) fn losses(old: View<'_>, new: View<'_>) -> Vec<Loss> {
    let effects: Effects = Effects::allowed_by(&new.own(Position::Function))
        .and(Effects::allowed_by(&new.declared(Position::Function)));
    let aligned: Vec<(usize, usize)> = align(old, new);
    let reshaped: bool = aligned.len() != old.arguments().len()
        || aligned.len() != new.arguments().len()
        || old.element_at(Position::Result) != new.element_at(Position::Result);
    // A pass that splits or trims a memset changes its length, and with that its address.
    let moved: bool = aligned.iter().any(|&(one, other)| {
        matches!((old.arguments()[one].value, new.arguments()[other].value), (Operand::Integer(a), Operand::Integer(b)) if a != b)
    }) && new.callee().is_some_and(|callee| new.program.symbol(callee).starts_with("llvm.mem"));
    let is_local: bool =
        new.callee().is_some_and(|callee| new.program.graph[callee].symbol.linkage.is_local());

    let arguments = aligned.iter().map(|&(one, other)| (Position::Argument(one), Position::Argument(other)));
    let mut losses: Vec<Loss> = Vec::new();
    for (before, after) in
        [Position::Function, Position::Result].map(|at| (at, at)).into_iter().chain(arguments)
    {
        let had: Facts = old.own(before);
        if had.is_empty() || old.element_at(before) != new.element_at(after) {
            continue;
        }
        let (own, declared): (Facts, Facts) = (new.own(after), new.declared(after));
        let in_other_space = |ty| matches!(new.module().types.get(ty), Type::Pointer { address_space: 1.. });
        let null_is_valid: bool = new.type_at(after).is_some_and(in_other_space)
            || new.program.attributes(new.site.function).has(Flags::NULL_VALID);
        let promises: Promises<'_> = Promises { sets: &[&own, &declared], effects, null_is_valid };
        for (name, fact) in had {
            let is_kept: bool = match after {
                Position::Function => {
                    promises.imply_on_function(&name, &fact)
                        || name == "convergent" && is_proven_divergent(old, new)
                }
                _ => {
                    promises.imply_on_value(&name, &fact)
                        || !implies::is_about_passing(&name) && became_constant(old, before, new, after)
                        || moved && OF_ADDRESS.contains(&&*name)
                }
            };
            if !(is_kept || reshaped && POSITIONAL.contains(&&*name)) {
                let weaker: Option<String> = own.get(&name).map(|fact| fact.written.clone());
                let with_callee: bool = is_local && old.declared(before).contains_key(&name);
                losses.push(Loss { position: before, name, fact, weaker, with_callee });
            }
        }
    }
    losses
}

/// Once the optimiser has shown that a body needs no `convergent`, it takes that off the calls too.
fn is_proven_divergent(old: View<'_>, new: View<'_>) -> bool {
    new.callee().is_some_and(|callee| new.program.graph[callee].body.is_some())
        && (old.callee_has(Flags::CONVERGENT) || new.callee_has(Flags::INFERRED))
}

/// A constant says more of itself than any attribute can, and `poison` may have none.
fn became_constant(old: View<'_>, before: Position, new: View<'_>, after: Position) -> bool {
    let (Position::Argument(before), Position::Argument(after)) = (before, after) else { return false };
    match (old.arguments()[before].value, new.arguments()[after].value) {
        (Operand::Integer(_), Operand::Integer(_)) | (Operand::Symbol(_), Operand::Symbol(_)) => false,
        (_, now) => matches!(now, Operand::Integer(_) | Operand::Symbol(_) | Operand::Constant),
    }
}

/// The positions of the arguments that are surely the same in both calls.
fn align(old: View<'_>, new: View<'_>) -> Vec<(usize, usize)> {
    let describe = |view: View<'_>, by_value: bool| -> Vec<(String, Option<Operand>)> {
        let value = |argument: &Argument| match argument.value {
            Operand::Symbol(_) | Operand::Integer(_) => Operand::Constant,
            other => other,
        };
        let types: &inlinewhy_ir::Types = &view.module().types;
        view.arguments().iter().map(|it| (types.display(it.ty), by_value.then(|| value(it)))).collect()
    };
    let (one, other): (usize, usize) = (old.arguments().len(), new.arguments().len());
    if one == other {
        return (0..one).map(|index| (index, index)).collect();
    }
    for by_value in [true, false] {
        let (before, after) = (describe(old, by_value), describe(new, by_value));
        let found: Option<Vec<(usize, usize)>> = if one > other {
            embed(&after, &before).map(|pairs| pairs.into_iter().map(|(short, long)| (long, short)).collect())
        } else {
            embed(&before, &after)
        };
        if let Some(pairs) = found {
            return pairs;
        }
    }
    let (before, after) = (describe(old, false), describe(new, false));
    before.iter().zip(&after).take_while(|(a, b)| a == b).zip(0..).map(|(_, index)| (index, index)).collect()
}

/// If `short` is `long` with some items left out, the pairs that are the same for every choice of those.
fn embed<T: PartialEq>(short: &[T], long: &[T]) -> Option<Vec<(usize, usize)>> {
    let (mut forward, mut backward) = (0..long.len(), (0..long.len()).rev());
    let earliest: Vec<usize> =
        short.iter().map(|item| forward.find(|&at| long[at] == *item)).collect::<Option<_>>()?;
    let latest: Vec<usize> =
        short.iter().rev().map(|item| backward.find(|&at| long[at] == *item)).collect::<Option<_>>()?;
    let both = earliest.into_iter().zip(latest.into_iter().rev()).enumerate();
    Some(both.filter(|(_, (first, last))| first == last).map(|(index, (at, _))| (index, at)).collect())
}
