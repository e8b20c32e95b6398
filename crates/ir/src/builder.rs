//! Builds a [`Body`] from instructions, so that both readers count alike.

use std::ops::Range;

use crate::{
    Alloca, AttributeListId, Block, BlockId, Body, Call, CallKind, Callee, LocationId, Operand, Pad, Symbol,
    Terminator, TypeId,
};

/// A body under construction.
#[derive(Debug, Default)]
pub(crate) struct BodyBuilder {
    pub(crate) body: Body,
    /// The pad of the open block.
    pub(crate) pad: Option<Pad>,
    operations: u32,
}

impl BodyBuilder {
    /// The open block.
    pub(crate) fn block(&self) -> BlockId {
        BlockId(self.body.blocks.len() as u32)
    }

    /// Counts an instruction that is likely to become machine code.
    pub(crate) fn operation(&mut self) {
        self.operations = self.operations.saturating_add(1);
    }

    /// Counts a `load` or a `store`.
    pub(crate) fn access(&mut self, of_alloca: bool) {
        self.body.stack_accesses += u32::from(of_alloca);
        self.operations = self.operations.saturating_add(u32::from(!of_alloca));
    }

    pub(crate) fn alloca(&mut self, ty: TypeId, count: Operand, inalloca: bool) {
        let calls_before: u32 = self.body.calls.len() as u32;
        self.body.allocas.push(Alloca { ty, count, block: self.block(), calls_before, inalloca });
    }

    /// Adds a call, whose arguments are those added since the last call.
    #[inline]
    pub(crate) fn call(
        &mut self,
        kind: CallKind,
        callee: Callee,
        ty: TypeId,
        attributes: AttributeListId,
        location: Option<LocationId>,
    ) {
        let first: u32 = self.body.calls.last().map_or(0, |call| call.arguments.end);
        let (block, arguments): (BlockId, Range<u32>) =
            (self.block(), first..self.body.arguments.len() as u32);
        self.body.calls.push(Call {
            callee,
            ty,
            attributes,
            block,
            location,
            kind,
            funclet: None,
            arguments,
        });
    }

    /// A conditional `br`.
    pub(crate) fn branch(&mut self, condition: Operand, if_true: BlockId, if_false: BlockId) -> Terminator {
        match condition {
            Operand::Integer(0) => return Terminator::Decided(if_false),
            Operand::Integer(_) => return Terminator::Decided(if_true),
            Operand::Parameter(position) => self.body.parameter_branches.push(position),
            _ => {}
        }
        Terminator::Branch
    }

    /// Ends the open block, whose successors are those added since the last block ended.
    pub(crate) fn terminate(&mut self, terminator: Terminator) {
        let start: u32 = self.body.blocks.last().map_or(0, |block| block.successors.end);
        self.body.blocks.push(Block {
            terminator,
            pad: self.pad.take(),
            address_taken: false,
            operations: u16::try_from(std::mem::take(&mut self.operations)).unwrap_or(u16::MAX),
            successors: start..self.body.successors.len() as u32,
        });
    }

    /// Gives the body in allocations of its exact size, and keeps the buffers for the next one.
    pub(crate) fn finish(&mut self) -> Box<Body> {
        fn take<T>(items: &mut Vec<T>) -> Vec<T> {
            let mut exact: Vec<T> = Vec::with_capacity(items.len());
            exact.append(items);
            exact
        }
        (self.pad, self.operations) = (None, 0);
        let body: &mut Body = &mut self.body;
        body.references.sort_unstable();
        body.references.dedup();
        Box::new(Body {
            blocks: take(&mut body.blocks),
            calls: take::<Call>(&mut body.calls),
            allocas: take(&mut body.allocas),
            references: take(&mut body.references),
            instructions: std::mem::take(&mut body.instructions),
            stack_accesses: std::mem::take(&mut body.stack_accesses),
            phis: std::mem::take(&mut body.phis),
            tail_calls: std::mem::take(&mut body.tail_calls),
            parameter_branches: take(&mut body.parameter_branches),
            successors: take(&mut body.successors),
            arguments: take(&mut body.arguments),
            assembly: take(&mut body.assembly),
            bundles: take(&mut body.bundles),
        })
    }
}

/// Whether calls to a function of this name are debug information, which summaries leave out.
pub(crate) fn is_debug_intrinsic(name: &[u8]) -> bool {
    name.starts_with(b"llvm.dbg.")
}

/// An integer literal of this width, read as unsigned.
pub(crate) fn integer_operand(value: i128, bits: u32) -> Operand {
    let unsigned: u128 = if bits < 128 { value as u128 & ((1 << bits) - 1) } else { value as u128 };
    u32::try_from(unsigned).map_or(Operand::Constant, Operand::Integer)
}

/// Gives unnamed symbols the numbers that text does: variables, aliases, ifuncs and then functions.
pub(crate) fn number_unnamed(symbols: &mut [Symbol]) {
    let mut unnamed: Vec<&mut Symbol> = symbols.iter_mut().filter(|symbol| symbol.name.is_empty()).collect();
    unnamed.sort_by_key(|symbol| symbol.function().is_some());
    for (number, symbol) in unnamed.into_iter().enumerate() {
        symbol.name = number.to_string().into();
    }
}
