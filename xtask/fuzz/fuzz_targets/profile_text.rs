//! Callgrind's output, that of `perf script`, and folded stacks.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    _ = inlinewhy_profile::read_text(bytes).map(inlinewhy_fuzz::profile::check);
});
