//! Finds the functions of an optimised crate that the linker will discard.
//!
//! A function that one codegen unit calls in another must be kept by its own unit, even after ThinLTO
//! has inlined it everywhere. The calls in that copy never run.

use std::collections::{HashMap, HashSet};

use inlinewhy_ir::{Callee, Module, Symbol, SymbolId, SymbolKind};
use inlinewhy_report::{Finding, Severity};

const DISCARDED: &str = "Nothing calls this copy of the caller any more, so the linker discards it.";

/// Makes notes of the findings in such functions. `modules` are all the codegen units.
pub fn demote(findings: &mut [Finding], modules: &[&Module]) {
    // Only in position-independent code does `dso_local` tell a hidden function from an exported one.
    if findings.is_empty() || !modules.iter().any(|module| module.flag("PIC Level").is_some()) {
        return;
    }
    let live: HashSet<&str> = live_symbols(modules);
    for finding in findings {
        if finding.severity > Severity::Note
            && finding.caller.as_ref().is_some_and(|caller| !live.contains(caller.symbol.as_str()))
        {
            finding.severity = Severity::Note;
            finding.group += "-discarded";
            finding.message += &format!(" {DISCARDED}");
            finding.notes.push(DISCARDED.to_owned());
        }
    }
}

/// Local symbols of one name count as one, which can only keep more alive.
fn live_symbols<'m>(modules: &[&'m Module]) -> HashSet<&'m str> {
    let mut uses: HashMap<&str, Vec<&str>> = HashMap::new();
    let mut pending: Vec<&str> = Vec::new();
    for module in modules {
        for (_, symbol) in module.symbols() {
            let Some(used) = used_by(symbol) else { continue };
            uses.entry(&symbol.name).or_default().extend(used.into_iter().map(|id| &*module.symbol(id).name));
            let is_mangled: bool = ["_ZN", "_R", "anon."].iter().any(|start| symbol.name.starts_with(start));
            let is_private: bool = symbol.linkage.is_local() || symbol.dso_local && is_mangled;
            if !is_private {
                pending.push(&symbol.name);
            }
        }
    }
    let mut live: HashSet<&str> = HashSet::new();
    while let Some(name) = pending.pop() {
        if live.insert(name) {
            pending.extend(uses.get(name).into_iter().flatten());
        }
    }
    live
}

/// What a definition names; `None` for a declaration.
fn used_by(symbol: &Symbol) -> Option<Vec<SymbolId>> {
    match &symbol.kind {
        SymbolKind::Function(function) => {
            let body: &inlinewhy_ir::Body = function.body.as_deref()?;
            let called = body.calls.iter().filter_map(|call| match call.callee {
                Callee::Symbol(callee) => Some(callee),
                _ => None,
            });
            Some(called.chain(body.references.iter().copied()).chain(function.personality).collect())
        }
        SymbolKind::Variable(variable) => variable.defined.then(|| variable.references.to_vec()),
        SymbolKind::Alias(target) | SymbolKind::IFunc(target) => Some(Vec::from_iter(*target)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hidden_function_lives_only_while_another_unit_uses_it() {
        let units = [
            "@table = constant ptr @_Rtabled\n\
             declare hidden void @_Rused()\ndeclare hidden void @_Rtabled()\ndeclare hidden void @_Rinlined()\n\
             define void @_Rpublic() {\n call void @_Rused()\n ret void\n}",
            "define hidden void @_Rused() {\n ret void\n}\ndefine hidden void @_Rtabled() {\n ret void\n}\n\
             define hidden void @_Rinlined() {\n call void @_Rhelper()\n ret void\n}\n\
             define internal void @_Rhelper() {\n ret void\n}",
        ]
        .map(|text| inlinewhy_ir::read(text.into()).unwrap().remove(0));
        let mut live = Vec::from_iter(live_symbols(&[&units[0], &units[1]]));
        live.sort();
        assert_eq!(live, ["_Rpublic", "_Rtabled", "_Rused", "table"]);
    }
}
