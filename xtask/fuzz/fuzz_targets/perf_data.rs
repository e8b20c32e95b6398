//! `perf.data`. What starts with ELF's magic in it is the program that the fixtures name, and is put beside it.
#![no_main]

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use tempfile::TempDir;

const ELF: &[u8] = b"\x7FELF";

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| tempfile::tempdir().expect("a scratch folder"));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let split: usize = bytes.windows(ELF.len()).position(|window| window == ELF).unwrap_or(bytes.len());
    let folder: &Path = FOLDER.path();
    fs::write(folder.join("demo"), &bytes[split..]).expect("room for the program");
    fs::write(folder.join("perf.data"), &bytes[..split]).expect("room for the profile");
    _ = inlinewhy_profile::read(&folder.join("perf.data")).map(inlinewhy_fuzz::profile::check);
});
