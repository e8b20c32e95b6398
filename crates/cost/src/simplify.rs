//! Arithmetic that needs no instruction although an operand is unknown, such as `x & 0` or `(x + 1) - 1`.
//!
//! These are the rules of LLVM's `InstructionSimplify` that a constant argument can bring into play. Like LLVM,
//! they see the instructions behind an operand as they are written, whatever those fold to.

use inlinewhy_ir::code::{Attachment, Binary, Cast, Flags, Instruction, Operation, Value};
use inlinewhy_ir::{Type, TypeId};

use crate::constant::{Integer, Known, fold};
use crate::view::View;

/// How often one rule may try others, as in LLVM.
const MAX_DEPTH: u32 = 3;
/// How far the search for an upper bound goes.
const MAX_BOUND_DEPTH: u32 = 6;
/// A `phi` with more values than this is not looked through, which bounds the work on one instruction.
const MAX_PHI_VALUES: usize = 16;

/// An operand or a result.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Term {
    Known(Known),
    Unknown(Value),
}

impl Term {
    fn integer(&self) -> Option<Integer> {
        if let Self::Known(known) = self { known.lane().integer() } else { None }
    }

    fn is(&self, wanted: &Known) -> bool {
        matches!(self, Self::Known(known) if known == wanted)
    }
}

/// Simplifies the operations on one type.
pub(crate) struct Simplifier<'a> {
    pub view: View<'a>,
    pub ty: TypeId,
}

impl Simplifier<'_> {
    pub(crate) fn term(&self, value: Value) -> Term {
        self.view.literal(value).map_or(Term::Unknown(value), Term::Known)
    }

    pub(crate) fn binary(&self, operation: Binary, flags: Flags, left: &Term, right: &Term) -> Option<Term> {
        match operation {
            Binary::FAdd | Binary::FSub | Binary::FMul | Binary::FDiv | Binary::FRem => {
                self.float(operation, flags, left, right)
            }
            _ => self.integers(operation, left, right, MAX_DEPTH),
        }
    }

    fn splat(&self, lane: Known) -> Term {
        Term::Known(match *self.view.ty(self.ty) {
            Type::Vector { length: length @ ..=64, .. } => {
                Known::Parts((0..length).map(|_| lane.clone()).collect())
            }
            Type::Vector { .. } => Known::opaque(lane),
            _ => lane,
        })
    }

    fn constant(&self, value: u128) -> Term {
        self.splat(Integer::new(self.view.scalar_bits(self.ty), value).into())
    }

    fn definition(&self, term: &Term) -> Option<&Instruction> {
        if let Term::Unknown(value) = term { self.view.definition(*value) } else { None }
    }

    /// The operands of a term that is this operation with at least these flags.
    fn parts(&self, term: &Term, operation: Binary, flags: Flags) -> Option<(Term, Term)> {
        let it: &Instruction = self.definition(term)?;
        let operands: &[Value] = self.view.operands(it);
        (it.operation == Operation::Binary(operation) && it.flags.contains(flags))
            .then(|| (self.term(operands[0]), self.term(operands[1])))
    }

    fn float(&self, operation: Binary, flags: Flags, left: &Term, right: &Term) -> Option<Term> {
        let (known, other, is_right): (&Known, &Term, bool) = match (left, right) {
            (Term::Known(left), Term::Known(right)) => {
                return fold::binary(self.view.llvm, operation, left, right).map(Term::Known);
            }
            (other, Term::Known(known)) => (known, other, true),
            (Term::Known(known), other) => (known, other, false),
            _ => return None,
        };
        let is_absorbed =
            |number: f64| number.is_nan() || number.is_infinite() && flags.contains(Flags::NINF);
        if matches!(known, Known::Undef | Known::Poison) || known.lane().number().is_some_and(is_absorbed) {
            return Some(Term::Known(known.clone()));
        }
        let number: f64 = known.lane().number()?;
        let ignores_sign: bool = flags.contains(Flags::NSZ)
            || self
                .definition(other)
                .is_some_and(|it| matches!(it.operation, Operation::Cast(Cast::SiToFp | Cast::UiToFp)));
        let is_identity: bool = match operation {
            Binary::FAdd => number == 0.0 && (number.is_sign_negative() || ignores_sign),
            Binary::FSub => is_right && number == 0.0 && (number.is_sign_positive() || ignores_sign),
            Binary::FMul => number == 1.0,
            _ => operation == Binary::FDiv && is_right && number == 1.0,
        };
        let is_zero: bool = number == 0.0
            && flags.contains(Flags::NNAN | Flags::NSZ)
            && (operation == Binary::FMul || operation == Binary::FDiv && !is_right);
        if is_zero { Some(Term::Known(known.clone())) } else { is_identity.then(|| other.clone()) }
    }

    fn integers(&self, operation: Binary, left: &Term, right: &Term, depth: u32) -> Option<Term> {
        use Binary::*;
        let commutes: bool = matches!(operation, Add | Mul | And | Or | Xor);
        if let (Term::Known(left), Term::Known(right)) = (left, right)
            && let Some(result) = fold::binary(self.view.llvm, operation, left, right)
        {
            return Some(Term::Known(result));
        }
        let is_swapped: bool = commutes && matches!(left, Term::Known(_)) && right.integer().is_none();
        let (left, right): (&Term, &Term) = if is_swapped { (right, left) } else { (left, right) };
        if let Some(result) =
            self.identity(operation, left, right).or_else(|| self.cancellation(operation, left, right))
        {
            return Some(result);
        }
        let depth: u32 = depth.checked_sub(1)?;
        let distributes_over: &[Binary] = match operation {
            Mul => &[Add],
            And => &[Or, Xor],
            Or => &[And],
            _ => &[],
        };
        let both_ways = || [(left, right), (right, left)].into_iter();
        match operation {
            Sub => self.regroup_difference(left, right, depth),
            _ if commutes => {
                both_ways().find_map(|(outer, other)| self.regroup(operation, outer, other, depth))
            }
            _ => None,
        }
        .or_else(|| {
            let over = |&inner: &Binary| {
                both_ways().find_map(|(sum, other)| self.distribute(operation, inner, sum, other, depth))
            };
            distributes_over.iter().find_map(over)
        })
        .or_else(|| {
            (!matches!(operation, Add | Sub | Xor))
                .then(|| self.in_each_case(operation, left, right, depth))?
        })
    }

    /// What one constant operand decides, and what two equal operands do.
    fn identity(&self, operation: Binary, left: &Term, right: &Term) -> Option<Term> {
        use Binary::*;
        if left.is(&Known::Poison) || right.is(&Known::Poison) {
            return Some(Term::Known(Known::Poison));
        }
        if left.is(&Known::Undef) || right.is(&Known::Undef) {
            let stand_in = |term: &Term| match term {
                Term::Known(Known::Undef) => Known::Undef,
                _ => Integer::new(self.view.scalar_bits(self.ty), 2).into(),
            };
            return fold::binary(self.view.llvm, operation, &stand_in(left), &stand_in(right))
                .map(|lane| self.splat(lane));
        }
        let value = |term: &Term| term.integer().map(|integer| integer.value);
        let is_all_ones = |term: &Term| term.integer().is_some_and(Integer::is_all_ones);
        Some(match (operation, value(left), value(right)) {
            (UDiv | SDiv | URem | SRem, _, Some(0)) => Term::Known(Known::Poison),
            (Shl | LShr | AShr, _, Some(by)) if by >= self.view.scalar_bits(self.ty).into() => {
                Term::Known(Known::Poison)
            }
            (Mul | And, _, Some(0)) | (URem | SRem, _, Some(1)) => self.constant(0),
            (UDiv | SDiv | URem | SRem | Shl | LShr | AShr, Some(0), _) => self.constant(0),
            (_, _, Some(0)) | (Mul | UDiv | SDiv, _, Some(1)) => left.clone(),
            (And, ..) if is_all_ones(right) => left.clone(),
            (Or, ..) if is_all_ones(right) => right.clone(),
            (AShr, ..) if is_all_ones(left) => left.clone(),
            (And | Or, ..) if left == right => left.clone(),
            (Sub | Xor | URem | SRem | LShr | AShr, ..) if left == right => self.constant(0),
            (UDiv | SDiv, ..) if left == right => self.constant(1),
            (UDiv | URem | SDiv | SRem, _, Some(_)) => {
                let divisor: Integer = right.integer()?;
                let limit: u128 = if matches!(operation, UDiv | URem) {
                    divisor.value
                } else {
                    divisor.signed().unsigned_abs()
                };
                if self.upper_bound(left, MAX_BOUND_DEPTH) >= limit {
                    return None;
                }
                if matches!(operation, UDiv | SDiv) { self.constant(0) } else { left.clone() }
            }
            _ => return None,
        })
    }

    /// An operation that undoes the one before it, or that changes nothing after it.
    fn cancellation(&self, operation: Binary, left: &Term, right: &Term) -> Option<Term> {
        use Binary::*;
        let undone = |inner: Binary, flags: Flags| {
            self.parts(left, inner, flags).filter(|parts| parts.1 == *right).map(|parts| parts.0)
        };
        let none: Flags = Flags::empty();
        match operation {
            Add => undone(Sub, none)
                .or_else(|| self.parts(right, Sub, none).filter(|it| it.1 == *left).map(|it| it.0)),
            Mul => undone(UDiv, Flags::EXACT).or_else(|| undone(SDiv, Flags::EXACT)),
            UDiv => undone(Mul, Flags::NUW),
            SDiv => undone(Mul, Flags::NSW),
            URem => undone(Mul, Flags::NUW).map(|_| self.constant(0)),
            SRem => undone(Mul, Flags::NSW).map(|_| self.constant(0)),
            Shl => undone(LShr, Flags::EXACT).or_else(|| undone(AShr, Flags::EXACT)),
            LShr => undone(Shl, Flags::NUW),
            AShr => undone(Shl, Flags::NSW),
            And | Or => {
                let inner: Binary = if operation == And { Or } else { And };
                let absorbs = |outer: &Term, term: &Term| {
                    self.parts(outer, inner, none).is_some_and(|it| it.0 == *term || it.1 == *term)
                };
                let absorbed =
                    [(left, right), (right, left)].into_iter().find(|(outer, term)| absorbs(outer, term));
                absorbed.map(|(_, term)| term.clone()).or_else(|| {
                    let cleared: u128 = right
                        .integer()
                        .filter(|_| operation == And)
                        .map(|mask| mask.with(!mask.value))?
                        .value;
                    let amount =
                        |shift: Binary| u32::try_from(self.parts(left, shift, none)?.1.integer()?.value).ok();
                    let is_kept: bool = amount(Shl).is_some_and(|by| cleared.unbounded_shr(by) == 0)
                        || amount(LShr)
                            .zip(right.integer())
                            .is_some_and(|(by, mask)| mask.with(cleared.unbounded_shl(by)).value == 0);
                    is_kept.then(|| left.clone())
                })
            }
            _ => None,
        }
    }

    /// `(a op b) op other`, where `other` and one of the two simplify.
    fn regroup(&self, operation: Binary, outer: &Term, other: &Term, depth: u32) -> Option<Term> {
        let (a, b): (Term, Term) = self.parts(outer, operation, Flags::empty())?;
        [(&b, &a), (&a, &b)].into_iter().find_map(|(near, far)| {
            let joined: Term = self.integers(operation, near, other, depth)?;
            if joined == *near { Some(outer.clone()) } else { self.integers(operation, far, &joined, depth) }
        })
    }

    fn regroup_difference(&self, left: &Term, right: &Term, depth: u32) -> Option<Term> {
        let subtract = |left: &Term, right: &Term| self.integers(Binary::Sub, left, right, depth);
        let add = |left: &Term, right: &Term| self.integers(Binary::Add, left, right, depth);
        let parts = |term: &Term, operation: Binary| self.parts(term, operation, Flags::empty());
        let of_sum = |(a, b): (Term, Term)| {
            [(&a, &b), (&b, &a)].into_iter().find_map(|(a, b)| add(a, &subtract(b, right)?))
        };
        let less_sum = |(a, b): (Term, Term)| {
            [(&a, &b), (&b, &a)].into_iter().find_map(|(a, b)| subtract(&subtract(left, a)?, b))
        };
        (parts(left, Binary::Add).and_then(of_sum))
            .or_else(|| parts(right, Binary::Add).and_then(less_sum))
            .or_else(|| parts(right, Binary::Sub).and_then(|(a, b)| add(&subtract(left, &a)?, &b)))
    }

    /// `(a inner b) op other` as `(a op other) inner (b op other)`.
    fn distribute(
        &self,
        operation: Binary,
        inner: Binary,
        sum: &Term,
        other: &Term,
        depth: u32,
    ) -> Option<Term> {
        let (a, b): (Term, Term) = self.parts(sum, inner, Flags::empty())?;
        let (left, right): (Term, Term) =
            (self.integers(operation, &a, other, depth)?, self.integers(operation, &b, other, depth)?);
        let is_unchanged: bool = (&left, &right) == (&a, &b) || (&left, &right) == (&b, &a);
        if is_unchanged { Some(sum.clone()) } else { self.integers(inner, &left, &right, depth) }
    }

    /// An operation on a `select` or a `phi` that gives the same for each of its values.
    fn in_each_case(&self, operation: Binary, left: &Term, right: &Term, depth: u32) -> Option<Term> {
        let merges =
            |term: &Term, kind: Operation| self.definition(term).is_some_and(|it| it.operation == kind);
        let (kind, is_left): (Operation, bool) =
            [Operation::Select, Operation::Phi].into_iter().find_map(|kind| {
                (merges(left, kind) || merges(right, kind)).then(|| (kind, merges(left, kind)))
            })?;
        let (merged, other): (&Term, &Term) = if is_left { (left, right) } else { (right, left) };
        let values: &[Value] =
            &self.view.operands(self.definition(merged)?)[usize::from(kind == Operation::Select)..];
        // Without a dominator tree, LLVM trusts only the entry block to come before a `phi`.
        if kind == Operation::Phi
            && (values.len() > MAX_PHI_VALUES
                || self.definition(other).is_some_and(|it| it.block.index() != 0))
        {
            return None;
        }
        let cases: Vec<Term> =
            values.iter().map(|&value| self.term(value)).filter(|case| case != merged).collect();
        let result = |case: &Term| {
            if is_left {
                self.integers(operation, case, other, depth)
            } else {
                self.integers(operation, other, case, depth)
            }
        };
        let results: Vec<Term> = cases.iter().map(result).collect::<Option<_>>()?;
        if results.iter().all(|result| *result == results[0]) {
            return results.into_iter().next();
        }
        (kind == Operation::Select && results == cases).then(|| merged.clone())
    }

    /// The most that a term can be, read as unsigned.
    fn upper_bound(&self, term: &Term, depth: u32) -> u128 {
        let Term::Unknown(value) = *term else {
            return term.integer().map_or(u128::MAX, |integer| integer.value);
        };
        let widest: u128 = Integer::new(self.view.scalar_bits(self.view.type_of(value)), u128::MAX).value;
        let (Some(id), Some(depth)) = (value.instruction(), depth.checked_sub(1)) else { return widest };
        let it: &Instruction = self.view.code.instruction(id);
        let operand = |position: usize| self.term(self.view.operands(it)[position]);
        let bound = |position: usize| self.upper_bound(&operand(position), depth);
        let literal = || operand(1).integer().map(|integer| integer.value);
        let limit: Option<u128> = match it.operation {
            Operation::Cast(Cast::ZExt | Cast::Trunc) => Some(bound(0)),
            Operation::Binary(Binary::And) => Some(bound(0).min(bound(1))),
            Operation::Binary(Binary::LShr) => literal().map(|by| bound(0).unbounded_shr(by.min(128) as u32)),
            Operation::Binary(Binary::UDiv) => literal().and_then(|by| bound(0).checked_div(by)),
            Operation::Binary(Binary::URem) => literal().and_then(|by| by.checked_sub(1)),
            Operation::Select => Some(bound(1).max(bound(2))),
            _ => self.view.code.attachments(id).find_map(|attachment| {
                let Attachment::Range(ranges) = attachment else { return None };
                let [[low, high]] = **ranges else { return None };
                let number = |bound| self.view.module.constants().as_integer(bound);
                (number(low)? < number(high)?).then_some(number(high)?.wrapping_sub(1))
            }),
        };
        limit.map_or(widest, |limit| limit.min(widest))
    }
}
