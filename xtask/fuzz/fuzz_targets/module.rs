//! Bitcode, from its records to the findings.
#![no_main]

use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target, fuzzer_mutate};

fuzz_target!(|bytes: &[u8]| -> Corpus {
    if !bytes.starts_with(b"BC\xC0\xDE") {
        return Corpus::Reject;
    }
    inlinewhy_fuzz::modules(bytes, inlinewhy_fuzz::judge);
    Corpus::Keep
});

// Blocks state their lengths, so a change of size seldom gets past the first check. Most changes keep it.
fuzz_mutator!(|bytes: &mut [u8], size: usize, max_size: usize, seed: u32| {
    const WINDOW: usize = 8;
    if seed % 8 == 0 || size <= WINDOW {
        return fuzzer_mutate(bytes, size, max_size);
    }
    let start: usize = seed as usize / 8 % (size - WINDOW);
    fuzzer_mutate(&mut bytes[start..start + WINDOW], WINDOW, WINDOW);
    size
});
