//! Resolves symbols across modules, by linkage and for each target.

use indexmap::IndexSet;
use inlinewhy_ir::{Linkage, Module, Symbol, SymbolKind};
use inlinewhy_targets::Arch;
use rustc_hash::FxHashMap;

use super::FunctionId;
use super::input::{Input, Unit};

/// Splits the units into those that could be linked together, each group with its GPU if one is named.
/// Those without come first, and otherwise they are in order of first appearance.
pub(super) fn by_target<'m>(units: &[Unit<'m>]) -> Vec<(Option<&'m str>, Vec<Unit<'m>>)> {
    let target = |unit: &Unit<'m>| target_key(&unit.input.module.triple);
    let mut keys: IndexSet<(Option<&str>, (Arch, &str))> =
        units.iter().map(|unit| (gpu(unit), target(unit))).collect();
    // A device library names no GPU, and is linked into the program of each.
    let with_gpu: Vec<(Arch, &str)> = keys.iter().filter_map(|&(gpu, key)| gpu.and(Some(key))).collect();
    keys.retain(|(gpu, key)| gpu.is_some() || !with_gpu.contains(key));
    keys.sort_by(|one, other| one.0.cmp(&other.0));
    let group = |(wanted, key): (Option<&'m str>, (Arch, &str))| {
        let belongs = |unit: &Unit<'m>| target(unit) == key && (gpu(unit).is_none() || gpu(unit) == wanted);
        (wanted, units.iter().copied().filter(belongs).collect())
    };
    keys.into_iter().map(group).collect()
}

/// Code for two GPUs is never linked, while code for two other processors can be.
pub(super) fn gpu<'m>(unit: &Unit<'m>) -> Option<&'m str> {
    unit.cpu.filter(|_| matches!(Arch::of_triple(&unit.input.module.triple), Arch::Amdgpu | Arch::Nvptx))
}

/// The modules beside some units of one target, each once. Device code has none: only a link shows what it lacks.
pub(super) fn beside<'m>(units: &[Unit<'m>]) -> impl Iterator<Item = Input<'m>> {
    let mut seen: IndexSet<*const Module> = IndexSet::new();
    let of_unit = |unit: &Unit<'m>| {
        let own: (Arch, &str) = target_key(&unit.input.module.triple);
        let is_host: bool = !matches!(own.0, Arch::Amdgpu | Arch::Nvptx) && !own.1.starts_with("spir");
        unit.beside.iter().copied().filter(move |other| is_host && target_key(&other.module.triple) == own)
    };
    units.iter().flat_map(of_unit).filter(move |other| seen.insert(other.module))
}

/// Vendors and versions differ between the compilers of one program; the instruction set does not.
fn target_key(triple: &str) -> (Arch, &str) {
    let (arch, name): (Arch, &str) = (Arch::of_triple(triple), triple.split('-').next().unwrap_or_default());
    match arch {
        Arch::X86 | Arch::RiscV if name.contains("64") => (arch, "64"),
        Arch::X86 | Arch::RiscV | Arch::Arm | Arch::AArch64 | Arch::Amdgpu => (arch, ""),
        _ => (arch, name),
    }
}

/// For each symbol of each input, the one that prevails. Ids count through the inputs in order.
pub(super) fn resolve(inputs: &[Input<'_>]) -> Vec<Vec<FunctionId>> {
    let mut best: FxHashMap<&str, (Strength, usize)> = FxHashMap::default();
    if inputs.len() > 1 {
        let symbols = inputs.iter().flat_map(|input| input.module.symbols());
        for (id, (_, symbol)) in symbols.enumerate().filter(|(_, (_, symbol))| !symbol.linkage.is_local()) {
            let entry: &mut (Strength, usize) = best.entry(&symbol.name).or_insert((strength(symbol), id));
            if strength(symbol) > entry.0 {
                *entry = (strength(symbol), id);
            }
        }
    }
    let mut ids: std::ops::RangeFrom<usize> = 0..;
    let mut prevailing = |symbol: &Symbol| {
        let own: usize = ids.next().unwrap_or_default();
        // Of two strong definitions no linker would take both, so each module keeps its own.
        let keeps_own: bool = symbol.linkage.is_local() || strength(symbol) == Strength::Strong;
        let other: Option<usize> =
            best.get(&*symbol.name).filter(|best| best.0 > Strength::Declared).map(|best| best.1);
        FunctionId::new(other.filter(|_| !keeps_own).unwrap_or(own))
    };
    inputs
        .iter()
        .map(|input| input.module.symbols().map(|(_, symbol)| prevailing(symbol)).collect())
        .collect()
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    Declared,
    Copy,
    Weak,
    Strong,
}

fn strength(symbol: &Symbol) -> Strength {
    let defined: bool = match &symbol.kind {
        SymbolKind::Function(function) => function.body.is_some(),
        SymbolKind::Variable(variable) => variable.defined,
        _ => true,
    };
    match symbol.linkage {
        _ if !defined => Strength::Declared,
        Linkage::AvailableExternally => Strength::Copy,
        Linkage::LinkOnce | Linkage::LinkOnceOdr | Linkage::Weak | Linkage::WeakOdr | Linkage::Common => {
            Strength::Weak
        }
        _ => Strength::Strong,
    }
}
