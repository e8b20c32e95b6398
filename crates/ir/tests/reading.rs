//! Reads the fixtures, most of which `cargo xtask reader --bless` makes. `BLESS=1` rewrites the dumps.

use std::path::PathBuf;

use inlinewhy_ir::{Callee, Error, Module, find, read, sniff};

const FIXTURES: [&str; 8] = [
    "program-15",
    "program-19",
    "program-23",
    "windows-22",
    "instructions-15",
    "instructions-22",
    "attributes-21",
    "attributes-23",
];

fn path(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(name)
}

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(path(name)).unwrap()
}

fn dump(bytes: impl Into<Vec<u8>>) -> String {
    read(bytes.into()).unwrap().iter().map(|module| module.dump().to_string()).collect()
}

fn error(bytes: impl Into<Vec<u8>>) -> Error {
    read(bytes.into()).unwrap_err()
}

fn archive(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut bytes = b"!<arch>\n".to_vec();
    for (name, data) in members {
        bytes.extend(format!("{:<48}{:<10}`\n", format!("{name}/"), data.len()).bytes());
        bytes.extend(*data);
        bytes.resize(bytes.len().next_multiple_of(2), b'\n');
    }
    bytes
}

fn bundle(data: &[u8]) -> Vec<u8> {
    let header = [1, 59, data.len() as u64, 3].map(u64::to_le_bytes);
    [b"__CLANG_OFFLOAD_BUNDLE__", header.as_flattened(), b"gpu", data].concat()
}

#[test]
fn modules_are_shared_between_threads() {
    fn shareable<T: Send + Sync>() {}
    shareable::<Module>();
    shareable::<inlinewhy_ir::code::Code>();
    fn unwind_safe<T: std::panic::UnwindSafe + std::panic::RefUnwindSafe + Unpin>() {}
    unwind_safe::<inlinewhy_ir::Types>();
}

#[test]
fn bitcode_and_text_agree() {
    for name in FIXTURES {
        assert_eq!(dump(fixture(&format!("{name}.bc"))), dump(fixture(&format!("{name}.ll"))), "{name}");
        let llvm = read(fixture(&format!("{name}.bc"))).unwrap()[0].producer.llvm;
        assert_eq!(llvm, name[name.len() - 2..].parse().ok());
    }
}

/// Neither the order of the nodes, groups and types nor the space between lines has a meaning.
#[test]
fn bitcode_and_text_agree_however_the_text_is_laid_out() {
    let mut random = fastrand::Rng::with_seed(2);
    for name in FIXTURES {
        let expected = dump(fixture(&format!("{name}.bc")));
        let text = String::from_utf8(fixture(&format!("{name}.ll"))).unwrap();
        for round in 0..10 {
            let (mut free, fixed): (Vec<&str>, Vec<&str>) =
                text.lines().partition(|line| line.starts_with(['!', '%']) || line.starts_with("attributes"));
            random.shuffle(&mut free);
            let (before, after) = free.split_at(random.usize(..=free.len()));
            let breaks = ["\n", "\n", "\r\n", " ; \"@a = }\n", "\n\n\t", "\n/* define */ "];
            let lines = fixed[..3].iter().chain(before).chain(&fixed[3..]).chain(after);
            let shuffled: String = lines.flat_map(|line| [line, random.choice(breaks).unwrap()]).collect();
            assert_eq!(dump(shuffled), expected, "{name}, round {round}");
        }
    }
}

#[test]
fn written_ir_reads_as_llvm_reads_it() {
    assert_eq!(dump(fixture("instructions.ll")), dump(fixture("instructions-15.bc")));
    assert_eq!(dump(fixture("spellings.ll")), dump(fixture("spellings-22.bc")));
}

#[test]
fn a_long_run_of_tokens_is_scanned_once() {
    let text = format!("@g = global [1 x i8] [i8 {}]", "-1".repeat(500_000));
    assert!(dump(text).contains("@g"));
}

/// clang 3.8.1 and 4.0.0 made these, with `-g -O2 -fdebug-compilation-dir /src`. The calls are those of their `llvm-dis`.
#[test]
fn bitcode_without_a_string_table_is_read() {
    for (name, llvm) in [("program-3.8.bc", 3), ("program-4.bc", 4)] {
        let module = read(fixture(name)).unwrap().remove(0);
        assert_eq!(module.producer.llvm, Some(llvm));
        assert!(module.producer.idents[0].starts_with(&format!("clang version {llvm}.")));
        let (run, _, function) = module.functions().find(|it| &*it.1.name == "_Z3runi3Big").unwrap();
        let body = function.body.as_ref().unwrap();
        let describe = |call: &inlinewhy_ir::Call| {
            let callee = match call.callee {
                Callee::Symbol(id) => &module.symbol(id).name,
                Callee::Assembly(id) => body.assembly(id),
                Callee::Indirect => "indirect",
            };
            let frames = module.frames(run, call.location?);
            let places = frames.iter().map(|frame| format!(" {}:{}", frame.function.name, frame.line));
            Some(callee.to_owned() + &places.collect::<String>())
        };
        let calls: Vec<String> = body.calls.iter().filter_map(describe).collect();
        for call in ["indirect run:14", "_Z4copy3Big run:15", "nop run:19", "print inner:8 outer:9 run:20"] {
            assert!(calls.iter().any(|found| found == call), "{name}: {call} in {calls:?}");
        }
        assert!(!module.subprogram(run).unwrap().artificial);
        assert_eq!(read([fixture(name), fixture("program-19.bc")].concat()).unwrap().len(), 2);
        assert!(matches!(error(&fixture(name)[..999]), Error::Truncated(_)));
    }
}

#[test]
fn summaries_are_as_recorded() {
    for name in ["program-19", "instructions-15"] {
        let (found, recorded) = (dump(fixture(&format!("{name}.bc"))), path(&format!("{name}.dump")));
        if std::env::var_os("BLESS").is_some() {
            std::fs::write(&recorded, &found).unwrap();
        }
        assert_eq!(found, std::fs::read_to_string(recorded).unwrap());
    }
}

#[test]
fn line_ends_and_encodings_do_not_matter() {
    let text = String::from_utf8(fixture("program-19.ll")).unwrap();
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let little: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [windows.into_bytes(), little[2..].to_vec(), little, big] {
        assert!(sniff(&bytes));
        assert_eq!(dump(bytes), dump(text.clone()));
    }
}

#[test]
fn colour_codes_do_not_matter() {
    let text = String::from_utf8(fixture("program-19.ll")).unwrap();
    for word in ["define", "; ModuleID"] {
        let coloured = text.replace(word, &format!("\x1b[1;32m{word}\x1b[0m"));
        assert!(sniff(coloured.as_bytes()));
        assert_eq!(dump(coloured), dump(text.clone()));
    }
}

#[test]
fn odd_bytes_and_a_long_first_line_hide_no_ir() {
    let name = "f".repeat(2 * inlinewhy_ir::SNIFF_LENGTH);
    let text = format!("define void @\"{name}\"() {{\n ret void }}");
    assert!(dump(text.clone()).contains(&name));
    assert_eq!(dump([b"; caf\xE9\n", text.as_bytes()].concat()), dump(text));
}

#[test]
fn a_long_opening_comment_hides_no_ir() {
    for length in inlinewhy_ir::SNIFF_LENGTH - 40..inlinewhy_ir::SNIFF_LENGTH + 5 {
        let text = format!("{}\ndefine void @f() {{ ret void }}", ";".repeat(length));
        assert!(sniff(text.as_bytes()) && dump(text).contains("@f"), "{length}");
    }
}

#[test]
fn foreign_files_are_told_from_damaged_ones() {
    for foreign in
        ["", "; a comment", "declare -x A=b", "define RULE\nendef", "module a\nend", "@echo off", "{}"]
    {
        assert!(error(foreign).is_foreign() && !sniff(foreign.as_bytes()), "{foreign}");
    }
    assert!(error(archive(&[("notes.txt", b"text")])).is_foreign());
    for (text, message) in [
        (
            "define void @f() {\n  frob i32 1\n}",
            "invalid IR on line 2: expected an instruction, found `frob`",
        ),
        ("define void @f() {\n  br label %x\n}", "invalid IR on line 2: there is no block `%x`"),
        ("define void @f() {\n  ret void\n", "the file is cut short: expected an instruction on line 2"),
        ("define void @f() {\n  é\n}", "invalid IR on line 2: expected an instruction, found `é`"),
        ("%a = type { %a }\n", "invalid IR on line 1: a named type here or below contains itself"),
    ] {
        assert_eq!(error(text).to_string(), message);
    }
    let bitcode = fixture("program-19.bc");
    assert!(matches!(error(&bitcode[..bitcode.len() / 2]), Error::Truncated(_)));
}

#[test]
fn a_damaged_member_hides_no_other() {
    let good = fixture("program-19.bc");
    let joined = [&good[..], &[0; 3], &good].concat();
    let contents =
        find(archive(&[("cut.o", &good[..999]), ("two.o", &joined), ("hip.o", &bundle(&good))])).unwrap();
    let names: Vec<&str> = contents.members.iter().map(|member| member.name()).collect();
    assert_eq!(names, ["cut.o", "two.o", "two.o:module 2", "hip.o:gpu"]);
    assert!(contents.members[0].read().unwrap_err().to_string().starts_with("cut.o: the file is cut short"));
    for member in &contents.members[1..] {
        assert_eq!(member.read().unwrap().dump().to_string(), dump(good.clone()));
        assert_eq!(member.bytes(), contents.members[1].bytes());
    }
}

#[test]
fn offload_binaries_of_both_versions_are_read() {
    let bitcode = fixture("program-19.bc");
    let length = bitcode.len() as u64;
    for (version, entries) in [(1_u64, 40), (2, 1)] {
        let words = [version << 32 | 0xAD10_FF10, 72 + length, 32, entries, 2, 72, 0, 72, length];
        assert_eq!(
            dump([words.map(u64::to_le_bytes).as_flattened(), &bitcode].concat()),
            dump(bitcode.clone())
        );
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    let nested = (0..20).fold(fixture("program-19.bc"), |inner, _| bundle(&inner));
    let swollen =
        [&b"CCOB\x03\0\x01\0"[..], [40, 1 << 40, 0, 0].map(u64::to_le_bytes).as_flattened()].concat();
    let deep = format!("@g = global {}", "[1 x ".repeat(100_000)).into_bytes();
    for bytes in [nested, swollen, deep] {
        assert!(error(bytes).to_string().contains("over the limit"));
    }
}

#[test]
fn long_chains_need_no_stack() {
    let mut text: String = (0..50_000).map(|n| format!("%t{n} = type {{ %t{} }}\n", n + 1)).collect();
    text += "%t50000 = type { i32 }\ndefine void @f() { alloca %t0 call void @f(), !dbg !0 ret void }\n";
    text += "!0 = !DILocation(scope: !1, inlinedAt: !0)\n!1 = distinct !DISubprogram(name: \"f\")\n";
    let found = dump(text);
    assert!(found.contains("... size=Some(4)") && !found.contains("  at "), "{found}");
}

/// `MUTANTS=100000` makes it a long run.
#[test]
fn damage_gives_a_summary_or_a_one_line_error() {
    let mut inputs: Vec<Vec<u8>> = FIXTURES
        .iter()
        .flat_map(|name| ["bc", "ll"].map(|form| fixture(&format!("{name}.{form}"))))
        .collect();
    inputs.extend(["program-3.8.bc", "program-4.bc", "spellings.ll"].map(fixture));
    inputs.push(archive(&[("a.o", &bundle(&inputs[0]))]));
    let mut random = fastrand::Rng::with_seed(1);
    let mutants = std::env::var("MUTANTS").map_or(5000, |count| count.parse().unwrap());
    let mut refused = 0;
    for _ in 0..mutants {
        let mut bytes = random.choice(&inputs).unwrap().clone();
        if random.u8(..5) == 0 {
            bytes.truncate(random.usize(..bytes.len()));
        } else {
            for _ in 0..random.u8(1..5) {
                let at = random.usize(..bytes.len());
                bytes[at] ^= 1 << random.u8(..8);
            }
        }
        match read(bytes) {
            Ok(modules) => {
                modules.iter().for_each(|module| assert!(module.dump().to_string().starts_with("source")))
            }
            Err(error) => {
                assert!(!error.to_string().contains(char::is_control), "{error}");
                refused += 1;
            }
        }
    }
    assert!(refused > mutants / 4 && refused < mutants, "{refused}");
}

#[test]
fn inlined_calls_are_listed_from_bitcode_and_from_text() {
    for name in ["program-15", "program-19", "program-23"].into_iter().flat_map(|it| [[it, "bc"], [it, "ll"]])
    {
        let module = &read(fixture(&name.join("."))).unwrap()[0];
        let known = ["_ZL5inneri", "_ZL5outeri"];
        let position = |name: &[u8]| known.iter().position(|it| it.as_bytes() == name);
        let mut calls = inlinewhy_ir::InlinedCalls::new(module, position);
        let mut within =
            |name: &str| calls.within(module.symbols().find(|it| &*it.1.name == name).unwrap().0);
        let mut callees = within("_Z3runi3Big").unwrap();
        callees.sort_unstable();
        assert_eq!(callees, [Some(0), Some(1)], "{name:?}");
        assert_eq!((within("_Z4jumpi"), within("print")), (Some(Vec::new()), None), "{name:?}");
    }
}
