//! Textual IR, from its tokens to the findings.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    _ = inlinewhy_ir::sniff(bytes);
    inlinewhy_fuzz::modules(bytes, inlinewhy_fuzz::judge);
});
