//! Answers a question about a build, or says what the question did not find.

mod gone;

use std::collections::BTreeSet;

use inlinewhy_ir::Subprogram;
use rustc_hash::FxHashSet;

use crate::build::Build;
use crate::finding::diagnosis::Diagnosis;
use crate::finding::{heat, render};
use crate::program::{FunctionId, Program};
use crate::question::{NameFilter, Question, SourceLine};
use crate::symbol;
use crate::triage;
use crate::types::Finding;

/// How many names are offered in place of one that matches nothing.
const MAX_NEAREST: usize = 3;

/// What a [`Question`] finds in one or more builds.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Answer {
    /// One for each caller, callee and rule, the worst first.
    pub findings: Vec<Finding>,
    has_findings: bool,
    /// The caller's, and then the callee's.
    names: [NameSearch; 2],
    has_file: bool,
    has_lines: bool,
}

#[derive(Debug, Clone, Default)]
struct NameSearch {
    is_found: bool,
    /// By their distance from the name.
    nearest: BTreeSet<(usize, String)>,
}

impl Build<'_> {
    /// Everything about the calls that match: why each stayed, or what became of it.
    #[must_use]
    pub fn explain(&self, question: &Question) -> Answer {
        let mut diagnoses: Vec<Diagnosis> = self.diagnose_stages(&|program| program.answers(question));
        let asked: FxHashSet<_> = diagnoses.iter().map(|it| (it.caller.clone(), it.callee.clone())).collect();
        triage::add_block_limits(self, &mut diagnoses);
        diagnoses.retain(|it| asked.contains(&(it.caller.clone(), it.callee.clone())));
        diagnoses.extend(gone::diagnoses(self, question, &diagnoses));
        heat::conclude(&mut diagnoses, true);
        let mut answer: Answer = Answer { has_findings: !diagnoses.is_empty(), ..Answer::default() };
        answer.findings = render::ranked(diagnoses);
        if !answer.has_findings {
            self.programs().iter().chain(self.earlier_programs()).for_each(|it| answer.search(it, question));
        }
        answer
    }
}

impl Answer {
    /// Adds the answer from another build.
    pub fn append(&mut self, other: Answer) {
        self.findings.extend(other.findings);
        self.has_findings |= other.has_findings;
        self.has_file |= other.has_file;
        self.has_lines |= other.has_lines;
        for (own, other) in self.names.iter_mut().zip(other.names) {
            own.is_found |= other.is_found;
            other.nearest.into_iter().for_each(|name| own.offer(name));
        }
    }

    /// Why no call matched a question that names something; `None` when some did.
    #[must_use]
    pub fn why_empty(&self, question: &Question) -> Option<String> {
        if self.has_findings || !question.is_narrow() {
            return None;
        }
        let mut names = [&question.caller, &question.callee].into_iter().zip(&self.names);
        if let Some((Some(name), search)) = names.find(|(name, search)| name.is_some() && !search.is_found) {
            let nearest: Vec<String> = search.nearest.iter().map(|(_, name)| format!("`{name}`")).collect();
            return Some(match &*nearest {
                [] => format!("no function matches `{name}`"),
                [only] => format!("no function matches `{name}`; the nearest name is {only}"),
                _ => format!("no function matches `{name}`; the nearest names are {}", nearest.join(", ")),
            });
        }
        let callee: String = question.callee.iter().map(|name| format!(" to `{name}`")).collect();
        let caller: String = question.caller.iter().map(|name| format!(" in `{name}`")).collect();
        Some(match &question.at {
            Some(_) if !self.has_lines => {
                "the IR has no line numbers, which --at needs; build it with -g".to_owned()
            }
            Some(SourceLine { file, .. }) if !self.has_file => {
                format!("{file}: no code of the build comes from it")
            }
            Some(at) => format!("{at}: the line has no call{callee}{caller}"),
            None => format!("no call matches: the build has no call{callee}{caller}"),
        })
    }

    fn search(&mut self, program: &Program<'_>, question: &Question) {
        for (name, search) in [&question.caller, &question.callee].into_iter().zip(&mut self.names) {
            let Some(name) = name else { continue };
            let is_callable = |&id: &FunctionId| {
                let symbol: &inlinewhy_ir::Symbol = program.graph[id].symbol;
                !symbol.is_intrinsic() && !matches!(symbol.kind, inlinewhy_ir::SymbolKind::Variable(_))
            };
            let filter: NameFilter<'_> = NameFilter::new(program, Some(name));
            // What was inlined everywhere is left only in the debug information.
            let sources: Vec<Subprogram> =
                program.units.iter().flat_map(|unit| unit.module.subprograms()).collect();
            let symbols =
                program.graph.node_indices().filter(is_callable).map(|function| program.symbol(function));
            for function in
                symbols.chain(sources.iter().map(|it| &**it.linkage_name.as_ref().unwrap_or(&it.name)))
            {
                search.is_found |= filter.picks(function);
                let short: String = symbol::short(function);
                let last = |name: &str| name.rsplit("::").next().unwrap_or_default().to_lowercase();
                search.offer((strsim::osa_distance(&last(name), &last(&short)), short));
            }
        }
        let Some(at) = &question.at else { return };
        for subprogram in program.units.iter().flat_map(|unit| unit.module.subprograms()) {
            self.has_lines = true;
            self.has_file |= at.is_in(&subprogram.file);
        }
    }
}

impl NameSearch {
    fn offer(&mut self, name: (usize, String)) {
        self.nearest.insert(name);
        if self.nearest.len() > MAX_NEAREST {
            self.nearest.pop_last();
        }
    }
}
