//! The facts that a loader could not carry over into a summary.

use super::{Attribute, Body, Callee, Function, Module, Symbol, SymbolId};

/// Something that may be true of a function, though its summary does not show it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Loss {
    /// The function.
    pub function: SymbolId,
    /// What may be true of it.
    pub fact: LostFact,
}

/// What a summary may have left out of a function.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum LostFact {
    /// It may have this function attribute.
    Attribute(&'static str),
    /// It may name a processor or target features.
    Target,
    /// Its calls to this function may have operand bundles.
    Bundles(SymbolId),
    /// The address of one of its blocks may be taken.
    BlockAddress,
    /// It has a `callbr`, whose indirect destinations are missing.
    CallBranchTargets,
    /// One of its allocas may be `inalloca`.
    InAlloca,
    /// It may lack `dso_local` in a module that has the flag `SemanticInterposition`.
    Interposition,
}

impl Module {
    /// What the loader may have left out of one function.
    pub fn lost(&self, function: SymbolId) -> impl Iterator<Item = LostFact> {
        let first: usize = self.losses.partition_point(|loss| loss.function < function);
        self.losses[first..].iter().take_while(move |loss| loss.function == function).map(|loss| loss.fact)
    }

    /// Whether the loader may have left out any fact. [`read`](crate::read) leaves out none.
    #[must_use]
    pub fn has_losses(&self) -> bool {
        !self.losses.is_empty()
    }

    /// Forgets the losses that the caller knows to be empty, such as bundles from a front end that
    /// writes none.
    pub fn rule_out(&mut self, mut is_empty: impl FnMut(Loss) -> bool) {
        self.losses.retain(|&loss| !is_empty(loss));
    }

    /// Forgets the losses that `original`, a full summary of the same module, shows to be empty.
    /// It takes no fact from `original`.
    pub fn rule_out_by(&mut self, original: &Module) {
        // Unnamed symbols are numbered by their order, which a loader need not keep.
        let named = original.symbols().filter(|(_, symbol)| symbol.name.parse::<u32>().is_err());
        let by_name: rustc_hash::FxHashMap<&str, &Symbol> =
            named.map(|(_, symbol)| (&*symbol.name, symbol)).collect();
        let mut losses: Vec<Loss> = std::mem::take(&mut self.losses);
        losses.retain(|loss| {
            let symbol: &Symbol = self.symbol(loss.function);
            match by_name.get(&*symbol.name) {
                Some(twin) => self.holds_in(original, twin, loss.fact),
                // LLVM renames old intrinsics as it loads them.
                None => !symbol.is_intrinsic(),
            }
        });
        self.losses = losses;
    }

    fn holds_in(&self, original: &Module, twin: &Symbol, fact: LostFact) -> bool {
        let Some(function): Option<&Function> = twin.function() else { return true };
        let attributes: &[Attribute] =
            original.attributes.set(original.attributes.list(function.attributes).function);
        let has = |name: &str| attributes.iter().any(|attribute| &*attribute.name == name);
        let in_body = |test: &dyn Fn(&Body) -> bool| function.body.as_deref().is_some_and(test);
        match fact {
            LostFact::Attribute(name) => has(name),
            LostFact::Target => has("target-cpu") || has("target-features"),
            LostFact::Bundles(callee) => in_body(&|body| {
                let name: &str = &self.symbol(callee).name;
                body.bundles.iter().any(|&(call, _)| match body.calls[call as usize].callee {
                    Callee::Symbol(id) => &*original.symbol(id).name == name || name.parse::<u32>().is_ok(),
                    _ => false,
                })
            }),
            LostFact::BlockAddress => in_body(&|body| body.blocks.iter().any(|block| block.address_taken)),
            LostFact::CallBranchTargets => true,
            LostFact::InAlloca => in_body(&|body| body.allocas.iter().any(|alloca| alloca.inalloca)),
            LostFact::Interposition => {
                !twin.dso_local && original.flag("SemanticInterposition").is_some_and(|value| value != 0)
            }
        }
    }
}
