//! Objects, archives and offload bundles, down to the modules in them.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    _ = inlinewhy_ir::sniff(bytes);
    inlinewhy_fuzz::modules(bytes, drop);
});
