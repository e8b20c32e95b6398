//! Files that are damaged, or past a limit.

use std::fs::File;

use crate::refusal;
use crate::support::{Folder, fixture};

/// `MUTANTS=5000` makes it a long run.
#[test]
fn each_damaged_file_is_judged_or_named_in_one_line_for_any_number_of_jobs() {
    let originals = [
        "corpus/avx512-closure/after.bc",
        "corpus/delta-features/delta.bc",
        "corpus/amdgpu-ieee-mode/input-kernel.ll",
        "corpus/rust-closure-loses-features/input.ll",
        "corpus/x86-vector-call-in-callee/input.ll",
        "crates/ir/tests/data/offload-23.bin",
        "crates/ir/tests/data/windows-22.bc",
    ]
    .map(fixture);
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(3));
    let mutants = std::env::var("MUTANTS").map_or(300, |count| count.parse().unwrap());
    for index in 0..mutants {
        let mut bytes = random.choice(&originals).unwrap().clone();
        let at = random.usize(..bytes.len());
        if index % 5 == 0 {
            bytes.truncate(at);
        } else {
            bytes[at] ^= 1 << random.u8(..8);
        }
        folder.write(format!("in/{index}.bc"), bytes);
    }
    for command in ["check --all", "scan --no-cache --format json", "edges --cost --format json"] {
        let run = folder.capped(&format!("{command} in --jobs 1"));
        let errors = run.stderr.lines().filter(|line| line.starts_with("error: in/")).count();
        let notes = run.stderr.lines().filter(|line| line.starts_with("note: ")).count();
        assert!(errors > mutants / 5 && errors + notes == run.stderr.lines().count(), "{}", run.stderr);
        assert!(run.status == 2 && run.stdout.contains("closure"));
        assert!(run == folder.capped(&format!("{command} in --jobs {}", random.u8(2..9))), "{command}");
    }
}

#[test]
fn one_large_module_gives_the_same_output_for_any_number_of_jobs() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(4));
    let mut text = "target triple = \"x86_64-unknown-linux-gnu\"\n".to_owned();
    for index in 0..600 {
        let feature = random.choice(["sse2", "sse2", "avx2", "fma"]).unwrap();
        text += &format!("define void @f{index}() inlinehint \"target-features\"=\"+{feature}\" {{\n");
        text.extend((0..3).map(|_| format!("  call void @f{}()\n", random.u32(..600))));
        // Text is parsed in parts of a megabyte.
        text += &format!("  ret void\n}}\n;{}\n", " ".repeat(4000));
    }
    folder.write("large.ll", text);
    for command in ["check --all", "edges"] {
        let run =
            |jobs| folder.capped(&format!("{command} large.ll --llvm 22 --format json --jobs {jobs}")).stdout;
        let alone = run(1);
        assert!(alone.contains("missing-target-feature") && alone == run(3), "{command}");
    }
}

#[test]
fn input_past_a_limit_is_refused_under_the_caps() {
    let folder = Folder::new();
    folder.write("good.ll", refusal("f", "g", "a.c"));
    let sparse = |name: &str, start: &[u8], size: u64| {
        folder.write(name, start);
        File::options().write(true).open(folder.path(name)).unwrap().set_len(size).unwrap();
    };
    sparse("huge.bc", b"BC\xC0\xDE", 5 << 30);
    sparse("huge.json", b"{", 5 << 30);
    sparse("huge.toml", b"#", 5 << 30);
    sparse("compile_commands.json", b"[", 5 << 30);
    sparse("huge.opt.bitstream", b"RMRK", 5 << 30);
    sparse("line.log", b"text", 5 << 30);
    folder.write("deep.ll", format!("@g = global {}", "[1 x ".repeat(100_000)));
    let sizes = [40, 1 << 40, 0, 0].map(u64::to_le_bytes);
    folder.write("swollen.o", [b"CCOB\x03\0\x01\0", sizes.as_flattened()].concat());
    let bundle = |inner: Vec<u8>, _| {
        let header = [1, 59, inner.len() as u64, 3].map(u64::to_le_bytes);
        [b"__CLANG_OFFLOAD_BUNDLE__", header.as_flattened(), b"gpu", &inner].concat()
    };
    folder.write("nested.o", (0..1000).fold(Vec::new(), bundle));
    for (command, file) in [
        ("check", "huge.bc"),
        ("check", "deep.ll"),
        ("check", "swollen.o"),
        ("check", "nested.o"),
        ("check good.ll --baseline", "huge.json"),
        ("check good.ll --config", "huge.toml"),
        ("check -p", "compile_commands.json"),
        ("triage", "huge.opt.bitstream"),
        ("triage", "line.log"),
    ] {
        let run = folder.capped(&format!("{command} {file}"));
        assert!(
            run.status == 2 && run.stderr.contains(file) && run.stderr.contains("limit"),
            "{file}: {run:?}"
        );
    }
}

#[test]
fn deep_nesting_in_any_other_file_needs_no_stack() {
    let folder = Folder::new();
    folder.write("good.ll", refusal("f", "g", "a.c"));
    let deep = "[".repeat(200_000);
    folder.write("deep.json", format!("{{\"x\": {deep}"));
    folder.write("deep.toml", format!("x = {deep}"));
    folder.write(
        "glob.toml",
        format!("[[allow]]\nreason = 'r'\npath = '{}a{}'", "{".repeat(50_000), "}".repeat(50_000)),
    );
    folder.write("compile_commands.json", format!("[{{\"x\": {deep}"));
    folder.write("deep.ll", format!("@g = global i8 {deep}"));
    for command in ["--baseline deep.json", "--config deep.toml", "--config glob.toml", "-p .", "deep.ll"] {
        assert_eq!(folder.capped(&format!("check good.ll {command}")).status, 2, "{command}");
    }
    folder.write("deep.log", format!("{{\"inline\": {deep}"));
    assert!(folder.capped("triage deep.log").stdout.contains("No inlining remarks"));
}

#[test]
fn deep_and_explosive_manglings_are_shown_as_they_are() {
    let nested = |start: &str, open: &str, middle: &str, close: &str, end: &str, length: usize| {
        let depth = length / (open.len() + close.len());
        [start, &open.repeat(depth), middle, &close.repeat(depth), end].concat()
    };
    // Each level names the one before it twice.
    let itanium: String = (0..34)
        .map(|level| format!("S_IS{0}_S{0}_E", char::from_digit(level, 36).unwrap().to_ascii_uppercase()))
        .collect();
    let msvc = (0..40).fold("H".to_owned(), |inner, _| format!("P6AX{inner}0@Z"));
    let msvc_names = (0..40).fold("Vb@@".to_owned(), |inner, _| format!("V?$a@{inner}V1@V1@@@"));
    let msvc_wide: String = (0..9).map(|level| format!("P6AX{}@Z", level.to_string().repeat(40))).collect();
    let mut symbols = vec![
        format!("_Z1f1aIiiE{itanium}"),
        format!("?f@@YAX{msvc}@Z"),
        format!("?f@@YAX{msvc_names}@Z"),
        format!("?f@@YAXPAH{msvc_wide}@Z"),
    ];
    for length in [250, 1000, 16_000, 400_000] {
        symbols.extend([
            nested("?f@@YAX", "PA", "H", "", "@Z", length),
            nested("?f@@YAX", "P6A", "H", "", "@Z", length),
            nested("?f@@YAX", "V?$a@", "H", "@@", "@Z", length),
            nested("?", "?$", "a", "", "@", length),
            nested("_Z1f", "P", "i", "", "", length),
            nested("_Z1f", "1aI", "i", "E", "", length),
            nested("_Z1fIX", "ng", "Li1E", "", "EEvv", length),
            nested("_R", "Nv", "C1a", "1b", "", length),
            nested("_RINvC1a1b", "R", "u", "", "E", length),
            nested("", "__omp_offloading_1_2_", "f", "_l1", "", length),
            nested("", "__omp_offloading_1_2_\\01", "f", "_l1", "", length),
            nested("", "__omp_offloading_1_2___clang_ocl_kern_imp_", "f", "_l1", "", length),
        ]);
    }
    let folder = Folder::new();
    for (index, symbol) in symbols.iter().enumerate() {
        folder.write(format!("in/{index}.ll"), refusal(&format!("{symbol}.2"), symbol, "a.c"));
    }
    // Other threads have smaller stacks than the first.
    let run = folder.capped("check in --all --jobs 4");
    assert!(
        run.stderr.is_empty() && run.stdout.contains(&format!("in {} modules", symbols.len())),
        "{}",
        run.stderr
    );
}
