//! The metadata on instructions that bears on cost, or on what an indirect call may reach.

use super::nodes::{Item, Nodes};
use super::{ConstantId, ConstantKind};
use crate::SymbolId;
use crate::metadata::NodeId;

/// Metadata on an instruction.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Attachment {
    /// `!prof` with `branch_weights`.
    BranchWeights(BranchWeights),
    /// `!prof` with `VP`.
    ValueProfile(ValueProfile),
    /// `!irr_loop`, on a terminator: the weight of its block as the header of an irreducible loop.
    IrreducibleLoopWeight(u64),
    /// `!make.implicit`.
    MakeImplicit,
    /// `!unpredictable`.
    Unpredictable,
    /// `!invariant.load`.
    InvariantLoad,
    /// `!nonnull`.
    NonNull,
    /// `!range`: pairs of integers, each a lower bound and the bound that is just past the upper.
    Range(Box<[[ConstantId; 2]]>),
    /// `!callees`.
    Callees(Box<[SymbolId]>),
    /// The name of the access type of `!tbaa`, on a `load` of a pointer in a function that calls a
    /// computed one. Clang's for a virtual call is `vtable pointer`.
    AccessType(Box<str>),
}

/// How often each way is taken.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct BranchWeights {
    /// As the file has them. In valid IR there is one for each successor, two on a `select` and one on a
    /// `call`.
    pub weights: Box<[u64]>,
    /// Whether they come from `llvm.expect` and not from a profile. LLVM says so since version 19.
    pub expected: bool,
}

/// The values that a profile saw at an instruction.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ValueProfile {
    /// 0 for the targets of an indirect call, 1 for the size of a copy, and 2 for virtual tables.
    pub kind: u32,
    /// How often the instruction ran.
    pub total: u64,
    /// The commonest values, each with its count. A function is the low half of the MD5 of its name.
    pub values: Box<[(u64, u64)]>,
}

/// A kind of metadata that is decoded.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Kind {
    Profile,
    IrreducibleLoop,
    MakeImplicit,
    Unpredictable,
    InvariantLoad,
    NonNull,
    Range,
    Callees,
    Tbaa,
}

impl Kind {
    pub(crate) fn named(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"prof" => Self::Profile,
            b"irr_loop" => Self::IrreducibleLoop,
            b"make.implicit" => Self::MakeImplicit,
            b"unpredictable" => Self::Unpredictable,
            b"invariant.load" => Self::InvariantLoad,
            b"nonnull" => Self::NonNull,
            b"range" => Self::Range,
            b"callees" => Self::Callees,
            b"tbaa" => Self::Tbaa,
            _ => return None,
        })
    }

    pub(super) fn decode(self, nodes: &mut Nodes<'_>, node: NodeId) -> Option<Attachment> {
        Some(match self {
            Self::MakeImplicit => Attachment::MakeImplicit,
            Self::Unpredictable => Attachment::Unpredictable,
            Self::InvariantLoad => Attachment::InvariantLoad,
            Self::NonNull => Attachment::NonNull,
            Self::Profile => profile(nodes, node)?,
            Self::IrreducibleLoop => {
                let items: Vec<Item> = nodes.tuple(node)?;
                Attachment::IrreducibleLoopWeight(nodes.integer(items.get(1)?)?)
            }
            Self::Range => {
                let items: Vec<Item> = nodes.tuple(node)?;
                let pairs =
                    items.chunks_exact(2).map(|pair| Some([pair[0].constant()?, pair[1].constant()?]));
                Attachment::Range(pairs.collect::<Option<_>>()?)
            }
            Self::Callees => {
                let items: Vec<Item> = nodes.tuple(node)?;
                let symbol = |item: &Item| match nodes.constants.get(item.constant()?).kind {
                    ConstantKind::Symbol(id) => Some(id),
                    _ => None,
                };
                Attachment::Callees(items.iter().map(symbol).collect::<Option<_>>()?)
            }
            Self::Tbaa => Attachment::AccessType(access_type(nodes, node)?),
        })
    }
}

fn profile(nodes: &mut Nodes<'_>, node: NodeId) -> Option<Attachment> {
    let items: Vec<Item> = nodes.tuple(node)?;
    let numbers =
        |items: &[Item]| items.iter().map(|item| nodes.integer(item)).collect::<Option<Box<[u64]>>>();
    match items.first()?.text()? {
        "branch_weights" => {
            let origin: Option<&str> = items.get(1)?.text();
            let weights: Box<[u64]> = numbers(&items[1 + usize::from(origin.is_some())..])?;
            Some(Attachment::BranchWeights(BranchWeights { weights, expected: origin == Some("expected") }))
        }
        "VP" => {
            let [kind, total, ref values @ ..] = *numbers(&items[1..])? else { return None };
            let values: Box<[(u64, u64)]> = values.chunks_exact(2).map(|pair| (pair[0], pair[1])).collect();
            Some(Attachment::ValueProfile(ValueProfile { kind: kind.try_into().ok()?, total, values }))
        }
        _ => None,
    }
}

fn access_type(nodes: &mut Nodes<'_>, tag: NodeId) -> Option<Box<str>> {
    let tag: Vec<Item> = nodes.tuple(tag)?;
    // An old tag is the type itself.
    let ty: Vec<Item> = if tag.first()?.text().is_some() { tag } else { nodes.tuple(tag.get(1)?.node()?)? };
    // With `-new-struct-path-tbaa`, the parent and the size come before the name.
    ty.first()?.text().or_else(|| ty.get(2)?.text()).map(Box::from)
}
