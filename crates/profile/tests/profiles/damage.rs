//! Files that are cut, foreign, damaged, or changed on their way.

use std::io::{Read, Write};

use flate2::write::GzEncoder;
use inlinewhy_profile::{Error, limits, read_text};

use crate::{Folder, data, refusal, text};

const TEXTS: [&str; 5] = ["callgrind.txt", "flat.txt", "frames.txt", "more-fields.txt", "folded.txt"];

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn line_ends_encodings_colours_and_gzip_change_nothing() {
    for name in TEXTS {
        let clean = String::from_utf8(data(name)).unwrap();
        let marked = format!("\u{FEFF}{}", clean.replace('\n', "\r\n"));
        let wide = Vec::from_iter(marked.encode_utf16().flat_map(u16::to_le_bytes));
        let coloured = clean.replace("leaf", "\x1b[1mleaf\x1b[0m");
        for bytes in [marked.into_bytes(), wide, coloured.into_bytes(), gzip(clean.as_bytes())] {
            assert_eq!(text(bytes), text(&clean), "{name}");
        }
    }
}

#[test]
fn a_prefix_on_each_line_changes_nothing_or_is_named() {
    for name in TEXTS {
        let clean = String::from_utf8(data(name)).unwrap();
        let stamp = |line| format!("2026-01-02T03:04:05.6789012Z {line}\n");
        match read_text(String::from_iter(clean.lines().map(stamp)).as_bytes()) {
            Ok(profile) => assert_eq!(profile, text(&clean), "{name}"),
            Err(error) => assert!(error.to_string().contains("has a prefix"), "{name}: {error}"),
        }
    }
}

#[test]
fn text_that_is_cut_inside_a_line_is_refused() {
    for name in TEXTS {
        let bytes = data(name);
        let second_line = bytes.iter().position(|&it| it == b'\n').unwrap() + 1;
        for end in (second_line + 1..bytes.len() - 1).step_by(7) {
            let last_line = bytes[..end].rsplit(|&it| it == b'\n').next().unwrap();
            // Only callgrind marks the end of its file.
            if !last_line.trim_ascii().is_empty() || name == "callgrind.txt" {
                assert!(matches!(read_text(&bytes[..end]), Err(Error::Cut(_))), "{name} at {end}");
            }
        }
        let packed = gzip(&bytes);
        assert!(matches!(read_text(&packed[..packed.len() - 12]), Err(Error::Cut(_))), "{name}");
    }
}

#[test]
fn perf_data_that_is_cut_is_refused() {
    let folder = Folder::with_program();
    for name in ["frames.bin", "zstd.bin", "pipe.bin"] {
        let bytes = data(name);
        // Odd lengths, since a pipe may end after any record.
        for end in (9..bytes.len()).step_by(94) {
            let result = folder.read(&bytes[..end]);
            assert!(matches!(result, Err(Error::Cut(_))), "{name} at {end}: {result:?}");
        }
    }
}

#[test]
fn other_files_are_foreign() {
    let (source, program) = (data("demo.c"), data("demo.bin"));
    let log = b"Compiling 3 files\nerrors: 0\n";
    for bytes in [&source[..], &program, b"{\"nodes\": []}", b"name,count\nf,3\n", log] {
        assert!(refusal(bytes).starts_with("not perf.data, "), "{}", refusal(bytes));
    }
    assert!(refusal(" \n").starts_with("the file is empty"));
}

#[test]
fn an_endless_line_is_refused() {
    let endless = b"main;".chain(std::io::repeat(b'f'));
    let error = read_text(endless).unwrap_err().to_string();
    assert_eq!(error, format!("line 1 is longer than the limit of {} MiB", limits::MAX_LINE >> 20));
}

#[test]
fn damage_gives_a_sound_profile_or_one_line() {
    let (folder, mut random) = (Folder::with_program(), fastrand::Rng::with_seed(1));
    for name in ["frames.bin", "dwarf.bin", "zstd.bin", "pipe.bin"].into_iter().chain(TEXTS) {
        for _ in 0..100 {
            let mut bytes = data(name);
            for _ in 0..random.usize(1..6) {
                let at = random.usize(..bytes.len());
                bytes[at] = random.u8(..);
            }
            match folder.read(&bytes) {
                Ok(profile) => {
                    let named = profile.functions.iter().fold(0u64, |sum, it| sum.saturating_add(it.weight));
                    assert!(named <= profile.total, "{name}");
                }
                Err(error) => assert_eq!(error.to_string().lines().count(), 1, "{name}: {error}"),
            }
        }
    }
}
