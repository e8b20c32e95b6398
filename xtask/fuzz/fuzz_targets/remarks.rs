//! Logs, YAML and bitstream records. What follows `SEPARATOR` is the other half of a split record.
#![no_main]

const SEPARATOR: &[u8] = b"<companion>";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let split: Option<usize> = bytes.windows(SEPARATOR.len()).position(|window| window == SEPARATOR);
    let companion = split.map(|split| bytes[split + SEPARATOR.len()..].to_vec());
    _ = inlinewhy_remarks::read(&bytes[..split.unwrap_or(bytes.len())], &|_| companion.clone(), &mut |_| {});
});
