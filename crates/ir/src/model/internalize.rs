//! Cuts a module down to what some of its symbols need.

use super::{Callee, Linkage, Module, SymbolId, SymbolKind};

impl Module {
    /// Does what LLVM's `internalize` and `globaldce` do: only `entries` stay visible to other modules,
    /// and whatever they do not lead to loses its definition. Ids stay as they are.
    pub fn internalize(&mut self, entries: &[SymbolId]) {
        let mut is_live: Vec<bool> = vec![false; self.symbols.len()];
        let mut pending: Vec<SymbolId> = entries.to_vec();
        while let Some(id) = pending.pop() {
            if std::mem::replace(&mut is_live[id.index()], true) {
                continue;
            }
            match &self.symbol(id).kind {
                SymbolKind::Function(function) => {
                    pending.extend(function.personality);
                    let Some(body) = &function.body else { continue };
                    pending.extend(&body.references);
                    pending.extend(body.calls.iter().filter_map(|call| match call.callee {
                        Callee::Symbol(callee) => Some(callee),
                        _ => None,
                    }));
                }
                SymbolKind::Variable(variable) => pending.extend(&variable.references),
                SymbolKind::Alias(target) | SymbolKind::IFunc(target) => pending.extend(*target),
            }
        }
        for (symbol, is_live) in self.symbols.iter_mut().zip(is_live) {
            match &mut symbol.kind {
                SymbolKind::Function(function) if function.body.is_some() => {
                    function.body.take_if(|_| !is_live);
                    symbol.linkage = if is_live { Linkage::Internal } else { Linkage::External };
                }
                SymbolKind::Variable(variable) if !is_live => {
                    (variable.defined, variable.references) = Default::default();
                }
                _ => {}
            }
        }
        for entry in entries {
            self.symbols[entry.index()].linkage = Linkage::External;
        }
    }
}
