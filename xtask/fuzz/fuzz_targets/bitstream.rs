//! Blocks, abbreviations and records, whatever they mean.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // The blocks of a module, of remarks, and of names.
    for block in [8, 9, 13, 23] {
        _ = inlinewhy_ir::bitstream::walk(bytes, block, &mut |_| true);
    }
});
