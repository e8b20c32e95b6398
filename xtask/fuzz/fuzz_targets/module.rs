//! Bitcode, from its records to the findings.
#![no_main]

use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target};

fuzz_target!(|bytes: &[u8]| -> Corpus {
    if !bytes.starts_with(b"BC\xC0\xDE") {
        return Corpus::Reject;
    }
    inlinewhy_fuzz::modules(bytes, inlinewhy_fuzz::judge);
    Corpus::Keep
});

fuzz_mutator!(|bytes: &mut [u8], size: usize, max_size: usize, seed: u32| {
    inlinewhy_fuzz::mutate_bitcode(bytes, size, max_size, seed)
});
