//! Decodes the records of instructions other than calls. Each step gives `None` if its record is malformed.

use super::function::{FunctionDecoder, Operand};
use super::operators;
use crate::bitcode::body::Operands;
use crate::bitcode::codes::instruction as code;
use crate::bitcode::stream::signed;
use crate::code::builder::Head;
use crate::code::{Access, Atomic, Flags, Operation, Ordering};
use crate::{BlockId, TypeId};

impl Operands<'_> {
    /// An operand that is left out when it is 0.
    fn optional(&mut self) -> u64 {
        self.next().unwrap_or(0)
    }
}

impl FunctionDecoder<'_> {
    #[inline]
    pub(super) fn instruction(&mut self, code: u32, operands: &mut Operands<'_>) -> Option<()> {
        let head: Head = match code {
            code::CALL | code::INVOKE | code::CALL_BRANCH => return self.call(code, operands),
            code::LOAD | code::LOAD_ATOMIC => {
                self.push_typed(operands)?;
                let ty: TypeId = self.ty(operands)?;
                Head::typed(Operation::Load(self.access(operands, ty)?), Flags::empty(), ty)
            }
            code::STORE | code::STORE_ATOMIC => {
                let address: Operand = self.typed(operands)?;
                let ty: TypeId = self.push_typed(operands)?;
                self.push(address);
                Head::from(Operation::Store(self.access(operands, ty)?))
            }
            code::GEP => {
                let flags: Flags = operators::address(operands.next()?);
                let source: TypeId = self.ty(operands)?;
                while !operands.0.is_empty() {
                    self.push_typed(operands)?;
                }
                Head::flagged((Operation::GetElementPtr { source }, flags))
            }
            code::PHI => self.phi(operands)?,
            code::ALLOCA => self.alloca(operands)?,
            code::FENCE => Head::from(Operation::Fence(operators::ordering(operands.next()?)?)),
            code::CMPXCHG | code::ATOMIC_RMW | code::ATOMIC_RMW_OLD => self.atomic(code, operands)?,
            code::VA_ARG => {
                self.push_stated(operands)?;
                Head::typed(Operation::VaArg, Flags::empty(), self.ty(operands)?)
            }
            code::LANDING_PAD | code::CATCH_PAD | code::CLEANUP_PAD => self.pad(code, operands)?,
            code::RETURN
            | code::BRANCH
            | code::SWITCH
            | code::INDIRECT_BRANCH
            | code::UNREACHABLE
            | code::RESUME
            | code::CLEANUP_RETURN
            | code::CATCH_RETURN
            | code::CATCH_SWITCH => Head::from(self.terminator(code, operands)?),
            _ => self.operation(code, operands)?,
        };
        let added = self.builder.add(head);
        self.added(added)
    }

    /// The instructions whose record starts with a typed operand.
    #[inline]
    fn operation(&mut self, code: u32, operands: &mut Operands<'_>) -> Option<Head> {
        let first: Operand = self.typed(operands)?;
        if code == code::SELECT {
            let if_false: Operand = self.value(operands, first.ty)?;
            self.push_typed(operands)?;
            self.push(first);
            self.push(if_false);
            return Some(Head::flagged((Operation::Select, operators::fast_math(operands.optional()))));
        }
        let ty: TypeId = self.push(first);
        Some(match code {
            code::BINARY | code::COMPARE => {
                self.push_value(operands, ty)?;
                let (opcode, flags): (u64, u64) = (operands.next()?, operands.optional());
                let (operation, flags): (Operation, Flags) = match code {
                    code::BINARY => operators::binary(opcode, self.scope().is_float(ty), flags)?,
                    _ => operators::compare(opcode, flags)?,
                };
                Head::flagged((operation, flags))
            }
            code::CAST => {
                let result: TypeId = self.ty(operands)?;
                let (operation, flags): (Operation, Flags) =
                    operators::cast(operands.next()?, operands.optional())?;
                Head::typed(operation, flags, result)
            }
            code::UNARY => {
                operands.next()?;
                Head::flagged((Operation::Negate, operators::fast_math(operands.optional())))
            }
            code::FREEZE => Head::from(Operation::Freeze),
            code::EXTRACT_ELEMENT => {
                self.push_typed(operands).map(|_| Head::from(Operation::ExtractElement))?
            }
            code::INSERT_ELEMENT => {
                self.push_value(operands, self.builder.module.types.scalar(ty))?;
                self.push_typed(operands).map(|_| Head::from(Operation::InsertElement))?
            }
            code::SHUFFLE => {
                self.push_value(operands, ty)?;
                self.push_typed(operands).map(|_| Head::from(Operation::Shuffle))?
            }
            code::EXTRACT_VALUE | code::INSERT_VALUE => {
                if code == code::INSERT_VALUE {
                    self.push_typed(operands)?;
                }
                operands.0.iter().for_each(|&index| self.builder.index(index as u32));
                Head::from(if code == code::INSERT_VALUE {
                    Operation::InsertValue
                } else {
                    Operation::ExtractValue
                })
            }
            _ => return None,
        })
    }

    /// Adds an operand that comes after its type, and gives that.
    fn push_stated(&mut self, operands: &mut Operands<'_>) -> Option<TypeId> {
        let ty: TypeId = self.ty(operands)?;
        self.push_value(operands, ty)
    }

    fn push_token(&mut self, operands: &mut Operands<'_>) -> Option<TypeId> {
        self.push_value(operands, self.builder.token())
    }

    pub(super) fn targets(&mut self, blocks: &[u64]) {
        blocks.iter().for_each(|&block| self.builder.target(BlockId(block as u32)));
    }

    fn phi(&mut self, operands: &mut Operands<'_>) -> Option<Head> {
        let ty: TypeId = self.ty(operands)?;
        while let Some(&[distance, block]) = operands.0.split_off(..2) {
            let value: Operand = self.value_at(self.absolute(signed(distance) as u64), ty)?;
            self.push(value);
            self.targets(&[block]);
        }
        Some(Head::typed(Operation::Phi, operators::fast_math(operands.optional()), ty))
    }

    /// An alignment is stored plus one, with 0 for none.
    fn alignment(stored: u64) -> Option<u8> {
        (stored as u8).checked_sub(1)
    }

    #[inline]
    fn access(&self, operands: &mut Operands<'_>, ty: TypeId) -> Option<Access> {
        let align: Option<u8> = Self::alignment(operands.next()?);
        let volatile: bool = operands.next()? & 1 != 0;
        Some(self.builder.access(ty, align, volatile, operators::ordering(operands.optional())?))
    }

    fn alloca(&mut self, operands: &mut Operands<'_>) -> Option<Head> {
        let (ty, count_type): (TypeId, TypeId) = (self.ty(operands)?, self.ty(operands)?);
        let count: Operand = self.value_at(operands.next()? as u32, count_type)?;
        self.push(count);
        let packed: u64 = operands.next()?;
        let flags: Flags =
            operators::by_bit(packed >> 5, &[Flags::INALLOCA, Flags::empty(), Flags::SWIFTERROR]);
        let align: Option<u8> = Self::alignment(packed & 0x1f | (packed >> 8 & 7) << 5);
        let space: Option<u32> = operands.next().map(|space| space as u32);
        Some(self.builder.alloca(ty, flags, align, space))
    }

    fn atomic(&mut self, code: u32, operands: &mut Operands<'_>) -> Option<Head> {
        /// The bits above these are flags.
        const OPERATION: u64 = 0x1f;
        let address: TypeId = self.push_typed(operands)?;
        // The summary refuses the old record if its value comes later, so the type here is never used.
        let ty: TypeId = if code == code::ATOMIC_RMW_OLD {
            self.push_value(operands, address)?
        } else {
            self.push_typed(operands)?
        };
        if code == code::CMPXCHG {
            self.push_value(operands, ty)?;
            let &[volatile, success, _, failure, weak] = operands.0.split_off(..5)? else { return None };
            let (align, success): (Option<u8>, Ordering) =
                (Self::alignment(operands.optional()), operators::ordering(success)?);
            let access: Access = self.builder.access(ty, align, volatile != 0, success);
            let operation: Operation =
                Operation::CompareExchange { access, failure: operators::ordering(failure)? };
            return Some(Head::flagged((operation, operators::by_bit(weak, &[Flags::WEAK]))));
        }
        let &[operation, volatile, ordering, _] = operands.0.split_off(..4)? else { return None };
        let align: Option<u8> = Self::alignment(operands.optional());
        let access: Access = self.builder.access(ty, align, volatile != 0, operators::ordering(ordering)?);
        Some(Head::from(Operation::Atomic(*Atomic::ALL.get((operation & OPERATION) as usize)?, access)))
    }

    fn pad(&mut self, code: u32, operands: &mut Operands<'_>) -> Option<Head> {
        let head: Head = if code == code::LANDING_PAD {
            let ty: TypeId = self.ty(operands)?;
            Head::typed(Operation::LandingPad { cleanup: operands.next()? != 0 }, Flags::empty(), ty)
        } else {
            self.push_token(operands)?;
            Head::from(if code == code::CATCH_PAD { Operation::CatchPad } else { Operation::CleanupPad })
        };
        for _ in 0..operands.next()? {
            // A clause starts with its kind, which its type tells too.
            operands.0.split_off(..usize::from(code == code::LANDING_PAD))?;
            self.push_typed(operands)?;
        }
        Some(head)
    }

    fn terminator(&mut self, code: u32, operands: &mut Operands<'_>) -> Option<Operation> {
        let operation: Operation = match (code, operands.0.len()) {
            (code::UNREACHABLE, _) => return Some(Operation::Unreachable),
            (code::RETURN, 0) => Operation::Return,
            (code::RETURN, _) => self.push_typed(operands).map(|_| Operation::Return)?,
            (code::RESUME, _) => self.push_typed(operands).map(|_| Operation::Resume)?,
            (code::BRANCH, 1) => Operation::Jump,
            (code::BRANCH, _) => {
                self.targets(operands.0.split_off(..2)?);
                return self.push_value(operands, self.builder.boolean()).map(|_| Operation::Branch);
            }
            (code::SWITCH, _) => {
                let ty: TypeId = self.push_stated(operands)?;
                self.targets(operands.0.split_off(..1)?);
                while let Some(&[case, block]) = operands.0.split_off(..2) {
                    let case: Operand = self.value_at(case as u32, ty)?;
                    self.push(case);
                    self.targets(&[block]);
                }
                Operation::Switch
            }
            (code::INDIRECT_BRANCH, _) => self.push_stated(operands).map(|_| Operation::IndirectBranch)?,
            (code::CLEANUP_RETURN, _) => self.push_token(operands).map(|_| Operation::CleanupReturn)?,
            (code::CATCH_RETURN, _) => self.push_token(operands).map(|_| Operation::CatchReturn)?,
            _ => {
                self.push_token(operands)?;
                let count: usize = operands.next()? as usize;
                let (handlers, unwind): (&[u64], &[u64]) = operands.0.split_at_checked(count)?;
                self.targets(unwind);
                operands.0 = handlers;
                Operation::CatchSwitch { unwinds_to_caller: unwind.is_empty() }
            }
        };
        self.targets(operands.0);
        Some(operation)
    }
}
