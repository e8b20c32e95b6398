//! Recognises code that asks the processor about its features.

use inlinewhy_ir::{Body, Callee};
use rustc_hash::FxHashSet;

use super::{FunctionId, Program};

/// How many functions are searched for a test of the processor's features.
const MAX_SEARCHED: usize = 64;

/// What the system libraries offer for asking the processor about its features.
const FEATURE_TESTS: [&str; 12] = [
    "__cpu_model",
    "__cpu_features2",
    "__cpu_indicator_init",
    "__aarch64_cpu_features",
    "__riscv_feature_bits",
    "getauxval",
    "elf_aux_info",
    "sysctlbyname",
    "IsProcessorFeaturePresent",
    "llvm.x86.xgetbv",
    "__cpuid",
    "__cpuidex",
];

/// Whether one of these functions, or one near below them, asks the processor about its features.
pub(crate) fn tests_features(program: &Program<'_>, roots: impl Iterator<Item = FunctionId>) -> bool {
    let mut work: Vec<FunctionId> = roots.collect();
    let mut seen: FxHashSet<FunctionId> = work.iter().copied().collect();
    let mut next: usize = 0;
    while let Some(&function) = work.get(next).filter(|_| next < MAX_SEARCHED) {
        if asks_processor(program, function) {
            return true;
        }
        next += 1;
        work.extend(
            program
                .calls_from(function)
                .take(MAX_SEARCHED)
                .map(|edge| program.callee(edge))
                .filter(|&callee| seen.insert(callee)),
        );
    }
    false
}

/// Whether the function itself does.
pub(crate) fn asks_processor(program: &Program<'_>, function: FunctionId) -> bool {
    *program.facts(function).asks_processor.get_or_init(|| {
        let Some(body): Option<&Body> = program.graph[function].body else { return false };
        let is_test = |symbol| {
            let name: &str = &program.unit(function).module.symbol(symbol).name;
            FEATURE_TESTS.contains(&name) || name.contains("10std_detect")
        };
        body.references.iter().any(|&symbol| is_test(symbol))
            || body.calls.iter().any(|call| match call.callee {
                Callee::Symbol(symbol) => is_test(symbol),
                Callee::Assembly(assembly) => {
                    ["cpuid", "xgetbv"].iter().any(|word| body.assembly(assembly).contains(word))
                }
                Callee::Indirect => false,
            })
    })
}
