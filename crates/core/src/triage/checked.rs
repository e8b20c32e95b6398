//! What a check finds about the callees of a log, indexed by the functions that each call is in.

use rustc_hash::{FxHashMap, FxHashSet};

use super::symbols;
use crate::check::candidates::Scope;
use crate::finding::diagnosis::Diagnosis;
use crate::program::{FunctionId, Program};

/// The findings of one program.
#[derive(Default)]
pub(super) struct CheckedCalls {
    diagnoses: Vec<Diagnosis>,
    /// By the symbols of the callee and the caller.
    by_caller: FxHashMap<(String, String), Vec<usize>>,
    /// By the callee's symbol, and the key of each function that the call passes through.
    by_passage: FxHashMap<(String, String), Vec<usize>>,
}

impl CheckedCalls {
    /// `is_demangled` says that the log spells names as people do.
    pub(super) fn new(program: &Program<'_>, callees: &FxHashSet<FunctionId>, is_demangled: bool) -> Self {
        let mut checked: Self = Self::default();
        if !callees.is_empty() {
            checked.diagnoses = program
                .diagnose(Scope::Notes, &|candidate| callees.contains(&program.callee(candidate.edge())));
        }
        for (index, diagnosis) in checked.diagnoses.iter().enumerate() {
            let (callee, Some(caller)) = (&diagnosis.callee.symbol, &diagnosis.caller) else { continue };
            checked.by_caller.entry((callee.clone(), caller.symbol.clone())).or_default().push(index);
            let mut keys: FxHashSet<String> =
                diagnosis.via.iter().map(|name| symbols::key(&name.symbol)).collect();
            keys.extend(
                diagnosis.via.iter().filter(|_| is_demangled).map(|name| symbols::spelling(&name.symbol)),
            );
            for key in keys {
                checked.by_passage.entry((callee.clone(), key)).or_default().push(index);
            }
        }
        checked
    }

    pub(super) fn in_caller(&self, callee: &str, caller: &str) -> Vec<&Diagnosis> {
        self.look_up(&self.by_caller, callee, caller)
    }

    /// `key` is the [`symbols::key`] of a function between the caller and the callee.
    pub(super) fn through(&self, callee: &str, key: &str) -> Vec<&Diagnosis> {
        self.look_up(&self.by_passage, callee, key)
    }

    fn look_up(
        &self,
        index: &FxHashMap<(String, String), Vec<usize>>,
        callee: &str,
        other: &str,
    ) -> Vec<&Diagnosis> {
        let found: Option<&Vec<usize>> = index.get(&(callee.to_owned(), other.to_owned()));
        found.into_iter().flatten().map(|&index| &self.diagnoses[index]).collect()
    }
}
