//! What a profile says about a function and about a module.

use super::ConstantKind;
use super::nodes::{Item, Nodes};
use crate::Module;
use crate::metadata::NodeId;

/// How often a function was entered.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct EntryCount {
    /// The count.
    pub count: u64,
    /// Whether it is estimated and not measured.
    pub synthetic: bool,
}

/// The counts of a whole profile, by which LLVM tells hot from cold.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ProfileSummary {
    /// How the profile was made.
    pub kind: ProfileKind,
    /// `TotalCount`.
    pub total_count: u64,
    /// `MaxCount`.
    pub max_count: u64,
    /// `MaxInternalCount`.
    pub max_internal_count: u64,
    /// `MaxFunctionCount`.
    pub max_function_count: u64,
    /// `NumCounts`.
    pub counts: u64,
    /// `NumFunctions`.
    pub functions: u64,
    /// `IsPartialProfile`.
    pub partial: bool,
    /// `PartialProfileRatio`, or 0.
    pub partial_ratio: f64,
    /// `DetailedSummary`.
    pub cutoffs: Vec<Cutoff>,
}

/// How a profile was made.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ProfileKind {
    /// `InstrProf`.
    Instrumented,
    /// `CSInstrProf`.
    ContextSensitive,
    /// `SampleProfile`.
    Sampled,
}

/// The largest counts that together make up a share of the total.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cutoff {
    /// The share, in millionths.
    pub share: u64,
    /// The least of those counts.
    pub min_count: u64,
    /// How many they are.
    pub counts: u64,
}

impl Module {
    /// The summary that LLVM goes by: the flag `CSProfileSummary`, or else `ProfileSummary`. One that is
    /// malformed counts as none. Decoded once, on demand.
    #[must_use]
    pub fn profile_summary(&self) -> Option<&ProfileSummary> {
        let decode = || {
            let source = self.code_source().ok()?;
            let mut tuples = source.module_tuples(self).ok()?;
            let mut nodes: Nodes<'_> = Nodes::new(self, &mut *tuples);
            let flags: Vec<Vec<Item>> = source.flags().into_iter().filter_map(|id| nodes.tuple(id)).collect();
            ["CSProfileSummary", "ProfileSummary"].into_iter().find_map(|name| {
                let flag: &[Item] =
                    flags.iter().find(|flag| flag.get(1).and_then(Item::text) == Some(name))?;
                summary(&mut nodes, flag.get(2)?.node()?)
            })
        };
        // Most modules have only flags that are integers, and then nothing needs decoding.
        self.code_source().ok().filter(|source| source.flags().len() > self.flags.len())?;
        self.decoded().profile_summary.get_or_init(decode).as_ref()
    }
}

fn summary(nodes: &mut Nodes<'_>, node: NodeId) -> Option<ProfileSummary> {
    let fields: Vec<Vec<Item>> = tuples(nodes, node)?;
    let field =
        |key: &str| fields.iter().find(|field| field.first().and_then(Item::text) == Some(key))?.get(1);
    let cutoffs: Vec<Vec<Item>> = tuples(nodes, field("DetailedSummary")?.node()?)?;
    let cutoff = |items: &Vec<Item>| {
        let number = |position: usize| nodes.integer(items.get(position)?);
        Some(Cutoff { share: number(0)?, min_count: number(1)?, counts: number(2)? })
    };
    let number = |key: &str| nodes.integer(field(key)?);
    let ratio = field("PartialProfileRatio").and_then(Item::constant).map(|id| &nodes.constants.get(id).kind);
    Some(ProfileSummary {
        kind: match field("ProfileFormat")?.text()? {
            "InstrProf" => ProfileKind::Instrumented,
            "CSInstrProf" => ProfileKind::ContextSensitive,
            "SampleProfile" => ProfileKind::Sampled,
            _ => return None,
        },
        total_count: number("TotalCount")?,
        max_count: number("MaxCount")?,
        max_internal_count: number("MaxInternalCount")?,
        max_function_count: number("MaxFunctionCount")?,
        counts: number("NumCounts")?,
        functions: number("NumFunctions")?,
        partial: number("IsPartialProfile").is_some_and(|value| value != 0),
        partial_ratio: if let Some(&ConstantKind::Float(bits)) = ratio {
            f64::from_bits(bits as u64)
        } else {
            0.0
        },
        cutoffs: cutoffs.iter().map(cutoff).collect::<Option<_>>()?,
    })
}

/// The items of each tuple in a tuple.
fn tuples(nodes: &mut Nodes<'_>, node: NodeId) -> Option<Vec<Vec<Item>>> {
    nodes.tuple(node)?.iter().map(|item| nodes.tuple(item.node()?)).collect()
}

/// From the `!prof` of a function.
pub(super) fn entry_count(nodes: &mut Nodes<'_>, node: NodeId) -> Option<EntryCount> {
    let items: Vec<Item> = nodes.tuple(node)?;
    let count: u64 = nodes.integer(items.get(1)?)?;
    match items.first()?.text()? {
        // A sample profile gives -1 to a function that it never saw, which LLVM takes for no count.
        "function_entry_count" if count != u64::MAX => Some(EntryCount { count, synthetic: false }),
        "synthetic_function_entry_count" => Some(EntryCount { count, synthetic: true }),
        _ => None,
    }
}
