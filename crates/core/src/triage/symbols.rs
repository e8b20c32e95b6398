//! Finds the functions that a log names, also after a pass or a demangler has changed the name.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::log::{Log, Word};
use crate::program::{FunctionId, Program};
use crate::symbol;

/// What passes append to the name of a copy, or of a local that they export. A number may follow.
const SUFFIXES: [&str; 6] = [".internalized", ".llvm.", ".specialized.", ".argprom", ".argelim", ".retelim"];

/// A function that a name may mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Hit {
    pub program: usize,
    pub function: FunctionId,
    /// False when other functions could go by the same name, such as the instances of a generic.
    pub is_sure: bool,
}

pub(super) struct Symbols {
    hits: FxHashMap<Word, Vec<Hit>>,
    /// Whether the log's Rust symbols had to be matched without their hashes.
    pub hashes_differ: bool,
}

impl Symbols {
    pub(super) fn new(log: &Log, programs: &[&Program<'_>]) -> Self {
        let mut symbols: Self = Self { hits: FxHashMap::default(), hashes_differ: false };
        if programs.is_empty() {
            return symbols;
        }
        let missed = || log.misses.values().flat_map(|miss| [miss.caller, miss.callee]);
        let inlined = log.inlinings.keys().flat_map(|&(outer, inner)| [outer, inner]);
        let mut open: FxHashSet<Word> = missed().chain(inlined).collect();
        symbols.search(
            log,
            programs,
            &mut open,
            true,
            |name| Some(name.to_owned()),
            |symbol| symbol.to_owned(),
        );
        let base = |name: &str| base(name).to_owned();
        symbols.search(log, programs, &mut open, true, |name| Some(base(name)), base);

        let missed: FxHashSet<Word> = missed().collect();
        open.retain(|word| missed.contains(word));
        // A linker numbers the locals that share a name.
        let unnumbered = |name: &str| {
            name.rsplit_once('.')
                .filter(|(_, end)| end.parse::<u32>().is_ok())
                .map(|(name, _)| name.to_owned())
        };
        symbols.search(log, programs, &mut open, false, unnumbered, base);
        // Within one build, a Rust symbol that the IR lacks is gone, and its namesakes are other functions.
        let same_build: bool = (symbols.hits.iter()).any(|(&word, hits)| {
            hits.iter().any(|hit| has_body(programs, hit))
                && symbol::is_rust(log.text(word))
                && !symbol::is_standard(log.text(word))
        });
        let loose = |name: &str| {
            let is_changeable: bool = match symbol::is_rust(name) {
                true => !same_build,
                false => is_demangled(name) || name.starts_with("__omp_offloading_"),
            };
            is_changeable.then(|| spelling(name))
        };
        let before: Vec<Word> =
            open.iter().copied().filter(|&word| symbol::is_rust(log.text(word))).collect();
        symbols.search(log, programs, &mut open, false, loose, spelling);
        symbols.hashes_differ = before.iter().any(|word| !open.contains(word));
        symbols
    }

    /// Gives each `open` name the functions whose key is its own, and closes those that get a body.
    fn search(
        &mut self,
        log: &Log,
        programs: &[&Program<'_>],
        open: &mut FxHashSet<Word>,
        is_sure: bool,
        of_name: impl Fn(&str) -> Option<String>,
        of_symbol: impl Fn(&str) -> String + Sync,
    ) {
        let mut wanted: FxHashMap<String, Vec<Word>> = FxHashMap::default();
        for (&word, key) in open.iter().filter_map(|word| Some((word, of_name(log.text(*word))?))) {
            wanted.entry(key).or_default().push(word);
        }
        if wanted.is_empty() {
            return;
        }
        let of_program = |(index, program): (usize, &&Program<'_>)| -> Vec<(Word, Hit)> {
            let functions =
                program.graph.node_indices().filter(|&id| program.graph[id].symbol.function().is_some());
            let hits = functions.flat_map(|function| {
                let words = wanted.get(&of_symbol(program.symbol(function).trim_start_matches('\u{1}')));
                words
                    .into_iter()
                    .flatten()
                    .map(move |&word| (word, Hit { program: index, function, is_sure }))
            });
            hits.collect()
        };
        for (word, hit) in programs.par_iter().enumerate().flat_map_iter(of_program).collect::<Vec<_>>() {
            if has_body(programs, &hit) {
                open.remove(&word);
            }
            self.hits.entry(word).or_default().push(hit);
        }
        // A declaration is found again by each search. The order lets `within` bisect.
        for hits in self.hits.values_mut().filter(|hits| hits.len() > 1) {
            hits.sort_by_key(|hit| (hit.program, hit.function));
            hits.dedup_by_key(|hit| (hit.program, hit.function));
        }
    }

    /// By program.
    pub(super) fn of(&self, word: Word) -> &[Hit] {
        self.hits.get(&word).map_or(&[], Vec::as_slice)
    }

    pub(super) fn within(&self, word: Word, program: usize) -> &[Hit] {
        let hits: &[Hit] = self.of(word);
        &hits[hits.partition_point(|hit| hit.program < program)
            ..hits.partition_point(|hit| hit.program <= program)]
    }
}

pub(super) fn has_body(programs: &[&Program<'_>], hit: &Hit) -> bool {
    programs[hit.program].graph[hit.function].body.is_some()
}

/// The name before any pass added to it.
fn base(name: &str) -> &str {
    let first: Option<usize> =
        name.contains('.').then(|| SUFFIXES.iter().filter_map(|suffix| name.find(suffix)).min()).flatten();
    &name[..first.unwrap_or(name.len())]
}

pub(super) fn is_demangled(name: &str) -> bool {
    name.contains([':', '(', '<'])
}

/// What a name is looked up by among the functions that only debug information still has.
pub(super) fn key(name: &str) -> String {
    if is_demangled(name) { spelling(name) } else { base(name.trim_start_matches('\u{1}')).to_owned() }
}

/// What a symbol has in common with any demangler's spelling of it, and with itself in another build.
pub(super) fn spelling(name: &str) -> String {
    let name: &str =
        [" [clone ", " (."].iter().fold(name, |name, mark| name.split(mark).next().unwrap_or(name));
    let name: String = symbol::stable(base(name));
    let is_hash = |text: &str| text.len() >= 8 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    let name: &str = name.rsplit_once("::h").filter(|(_, end)| is_hash(end)).map_or(&name, |(name, _)| name);
    let parts = name.split(['[', ']']).filter(|part| !is_hash(part));
    parts.flat_map(str::chars).filter(|c| !c.is_whitespace()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_known_through_suffixes_and_demanglers() {
        let is_same = |name: &str, symbol: &str| {
            key(name) == key(symbol) || is_demangled(name) && key(name) == spelling(symbol)
        };
        for (name, symbol) in [
            ("f.internalized", "f"),
            ("f", "f.llvm.1234"),
            ("f.specialized.3", "\u{1}f"),
            ("int f<char>(char const*, int)", "_Z1fIcEiPKT_i"),
            ("f() [clone .internalized]", "_Z1fv"),
            ("lib::f::h928f8786927d7358", "_ZN3lib1f17h928f8786927d7358E"),
            ("core[c1f1a4ba060b9bfa]::panicking::panic", "_RNvNtCsgEmfK2I1SDS_4core9panicking5panic"),
        ] {
            assert!(is_same(name, symbol), "{name}");
        }
        assert!(!is_same("f.1", "f.2") && !is_same("f(int)", "_Z1fc") && !is_same("f.omp_outlined", "f"));
    }
}
