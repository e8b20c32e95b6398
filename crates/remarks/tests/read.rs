//! Every form of remark, as compilers write it and as people store it.

use std::io::{self, Read, Write};

use flate2::{Compression, write::GzEncoder};
use inlinewhy_remarks::{Companion, Decision, Entry, Error, limits};

const LOG: &str = include_str!("data/misses.log");
const YAML: &str = include_str!("data/misses.opt.yaml");
const BITSTREAM: &[u8] = include_bytes!("data/misses.opt.bitstream");
const STANDALONE: &[u8] = include_bytes!("data/standalone.bitstream");
const SPLIT: &[u8] = include_bytes!("data/split.opt.bitstream");
const OBJECT: &[u8] = include_bytes!("data/split.o");

const NEVER: &str = "because it should never be inlined (cost=never): conflicting attributes";

fn try_read(input: impl Read) -> Result<Vec<String>, Error> {
    let companion = |wanted: Companion<'_>| match wanted {
        Companion::Record(path) => path.ends_with("split.opt.bitstream").then(|| SPLIT.to_vec()),
        _ => Some(OBJECT.to_vec()),
    };
    let mut entries = Vec::new();
    inlinewhy_remarks::read(input, &companion, &mut |entry| entries.push(show(entry)))?;
    Ok(entries)
}

fn read(input: impl AsRef<[u8]>) -> Vec<String> {
    try_read(input.as_ref()).unwrap()
}

fn show(entry: Entry<'_>) -> String {
    let Entry::Remark(remark) = entry else { return format!("{entry:?}") };
    let place = remark.location.map_or("-".to_owned(), |at| format!("{}:{}:{}", at.file, at.line, at.column));
    let decision = match remark.decision {
        Decision::Inlined { cost } => format!("inlined {cost:?}"),
        Decision::TooCostly { cost, threshold } => format!("{cost}/{threshold}"),
        Decision::Refused { reason } => reason.to_owned(),
        _ => unreachable!(),
    };
    let hotness = remark.hotness.map(|hotness| format!(" x{hotness}")).unwrap_or_default();
    format!("{place}|{}|{}|{decision}{hotness}", remark.callee, remark.caller)
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_form_gives_the_same_remarks() {
    assert_eq!(
        read(LOG),
        [
            "misses.c:8:25|kept|top|noinline function attribute",
            "misses.c:8:35|hook|top|interposable",
            "misses.c:8:45|wide|top|conflicting attributes",
            "misses.c:8:55|tiny|top|inlined Some(-15030)",
            "misses.c:8:65|big|top|340/337",
        ]
    );
    // Clang prints no remark for a missing definition.
    let (missing, printed): (Vec<_>, Vec<_>) = read(YAML)
        .into_iter()
        .partition(|entry| entry.ends_with("|outside|big|its definition is unavailable"));
    assert_eq!((missing.len(), printed), (9, read(LOG)));
    for record in [BITSTREAM, STANDALONE, SPLIT, OBJECT] {
        assert_eq!(read(record), read(YAML));
    }
}

#[test]
fn each_compiler_has_its_own_frame() {
    let frames = [
        ("a.c:2:4: remark: SENTENCE [-Rpass-missed=inline]", "a.c:2:4"),
        ("a.c:2:4: SENTENCE", "a.c:2:4"),
        ("remark: a.c:2:4: SENTENCE", "a.c:2:4"),
        ("ark: a.c:2:4: SENTENCE", "a.c:2:4"),
        ("ld.lld: remark: a.c:2:4: SENTENCE", "a.c:2:4"),
        ("clang-linker-wrapper: remark: <unknown>:0:0: SENTENCE", "-"),
        ("note: src/lib.rs:2:4: inline: SENTENCE", "src/lib.rs:2:4"),
        ("note: src/lib.rs:2:4 inline (missed): SENTENCE", "src/lib.rs:2:4"),
        ("note: <unknown file>:0:0 inline (missed): SENTENCE", "-"),
        (r"3>C:\My Code (x86)\a.c(2,4): remark: SENTENCE", r"C:\My Code (x86)\a.c:2:4"),
        (r"clang : C:\My Code\a.c:2:4: remark: SENTENCE", r"C:\My Code\a.c:2:4"),
        ("a.c +2:4: remark: SENTENCE", "a.c:2:4"),
        ("2026-01-02T03:04:05.1234567Z [12/80] app/[id]/a.c:2:4: remark: SENTENCE", "app/[id]/a.c:2:4"),
        ("build\tCompile\t2026-01-02T03:04:05.1Z ##[warning]a.c:2:4: remark: SENTENCE", "a.c:2:4"),
        ("#12 3.456 a.c:2:4: remark: SENTENCE", "a.c:2:4"),
        ("12:34:56: remark: SENTENCE", "-"),
        ("[12:34:56] SENTENCE", "-"),
        ("SENTENCE", "-"),
        (
            r#"{"reason":"compiler-message","message":{"rendered":"\u001b[1mnote\u001b[0m: a\\b.rs:2:4 inline (missed): SENTENCE\n\n"}}"#,
            r"a\b.rs:2:4",
        ),
        (r#"{"message":"a.rs:2:4: inline: SENTENCE","rendered":null}"#, "a.rs:2:4"),
    ];
    for (frame, place) in frames {
        let line = frame.replace("SENTENCE", &format!("'f' not inlined into 'g' {NEVER}"));
        assert_eq!(read(&line), [format!("{place}|f|g|conflicting attributes")], "{line}");
    }
}

#[test]
fn each_wording_is_understood() {
    let wordings = [
        ("'f, is not inlined intog': conflicting target features", "f|g|conflicting target features"),
        ("'f' is not inlined into 'g': incompatible GC", "f|g|incompatible GC"),
        ("'f' is not AlwaysInline into 'g': recursive call", "f|g|recursive call"),
        (
            "f will not be inlined into g because its definition is unavailable",
            "f|g|its definition is unavailable",
        ),
        ("f not inlined into g because too costly to inline (cost=5, threshold=-15)", "f|g|5/-15"),
        (
            "'f' inlined into 'g' with (cost=always): always inline attribute at callsite g:4:10;",
            "f|g|inlined None",
        ),
        ("'f' inlined into 'g' to match profiling context with (cost=5, threshold=9)", "f|g|inlined Some(5)"),
        (
            "'f' is not inlined into 'g': varargs (hotness: 77) (hotness: 77) [-Rpass-missed=inline]",
            "f|g|varargs x77",
        ),
        (
            "Not inlining. Cost of inlining 'f' increases the cost of inlining 'g' in other contexts",
            "f|g|deferred",
        ),
        (
            "'int f<a::B>(char const*)' is not inlined into 'g()::'lambda'()::operator()() const': varargs",
            "int f<a::B>(char const*)|g()::'lambda'()::operator()() const|varargs",
        ),
    ];
    for (sentence, expected) in wordings {
        assert_eq!(read(format!("remark: a.c:1:2: {sentence}")), [format!("a.c:1:2|{expected}")]);
    }
}

#[test]
fn a_broken_remark_is_reported_and_other_output_is_not() {
    let log = format!(
        "clang -Rpass-missed=inline a.c\n\
         a.c:1:2: remark: 'f' not inlined into 'g' because too cos\n\
         a.c:1:2: remark: f has uninlinable pattern (recursive) [-Rpass-missed=inline-cost]\n\
         \x20  12 | // 'f' inlined into 'g' with (cost=1, threshold=2)\n\
         remark: a.c:1:2: f not partially inlined into g because too costly to inline (cost=1, threshold=0)\n\
         The helper is inlined into its caller: good.\n\
         remark: a.c:1:2: 'f' not inlined into remark: b.c:1:2: 'h' not inlined into 'i' {NEVER}\n\
         {{\"message\":\"a.rs:1:2 inline (missed): 'f' not\n"
    );
    let lines: Vec<_> = read(log).iter().map(|entry| entry[..20].to_owned()).collect();
    assert_eq!(lines, ["Unreadable { line: 2", "Unreadable { line: 7", "Unreadable { line: 8"]);
    let cut = &YAML[..YAML.find("Caller:").unwrap()];
    assert!(read(cut)[0].starts_with("Unreadable { line: 1,"));
}

#[test]
fn two_remarks_can_share_a_line() {
    let one = format!("a.c:1:2: remark: 'f' not inlined into 'g' {NEVER} [-Rpass-missed=inline]");
    assert_eq!(read(one.repeat(2)), ["a.c:1:2|f|g|conflicting attributes"; 2]);
}

#[test]
fn yaml_may_be_wrapped_quoted_and_hot() {
    let yaml = "--- !Missed\nPass: 'inline'\nName: NotInlined\n\
                DebugLoc: { File: 'it''s, Line: 9 }.c', \n    Line: 3, Column: 4 }\nFunction: g\nHotness: 12\nArgs:\n\
                - Callee: \"\\u00e9\\\"\"\n  DebugLoc: { File: b.c,\n    Line: 1, Column: 0 }\n\
                - String: ', is not inlined into'\n- Caller: g # a comment\n- String: ''': '\n- Reason: varargs\n\
                --- !Missed\nPass: gvn\nArgs:\n  - String: '''f'' inlined into ''g'' with (cost=1)'\n...\n";
    assert_eq!(read(yaml), ["it's, Line: 9 }.c:3:4|é\"|g|varargs x12"]);
}

#[test]
fn stored_logs_read_as_clean_ones_do() {
    for text in [LOG, YAML] {
        let prefixed =
            |prefix: &str| text.lines().map(|line| format!("{prefix}{line}\r\n")).collect::<String>();
        let windows = format!("\u{FEFF}{}", prefixed(""));
        let forms = [
            windows.clone().into_bytes(),
            windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            gzip(&windows.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<u8>>()),
            text.replace('\n', "\r").into_bytes(),
            text.replace(' ', "\u{A0}").into_bytes(),
            text.replace('\n', "\n\n").into_bytes(),
            prefixed("2026-01-02T03:04:05.1234567Z ").into_bytes(),
            prefixed("\x1b[2m[12:00:01]\x1b[0m [12/80] ").into_bytes(),
            [gzip(&text.as_bytes()[..99]), gzip(&text.as_bytes()[99..])].concat(),
        ];
        for (index, form) in forms.iter().enumerate() {
            assert_eq!(read(form), read(text), "form {index}");
        }
    }
    assert_eq!(read(gzip(BITSTREAM)), read(BITSTREAM));
}

#[test]
fn what_cannot_be_read_says_why() {
    let failure = |bytes: &[u8]| try_read(bytes).unwrap_err().to_string();
    assert!(failure(b"BC\xC0\xDE....").contains("compiled code"));
    assert!(failure(b"\x89PNG\0\0").contains("not a log"));
    assert!(failure(b"a\0.\0c\0:\0").contains("UTF-16 without a byte order mark"));
    assert!(failure(&BITSTREAM[..BITSTREAM.len() - 9]).contains("cut short"));
    assert!(failure(b"--- !Missed\nPass: 0\n").contains("another file"));
    let alone = inlinewhy_remarks::read(SPLIT, &|_| None, &mut |_| {}).unwrap_err();
    assert!(alone.to_string().contains("Mach-O object"));
    let endless = try_read(io::repeat(b'x')).unwrap_err().to_string();
    assert_eq!(endless, format!("line 1 is longer than the limit of {} MiB", limits::MAX_LINE >> 20));
}

/// Gives a few bytes at a time, as a pipe may.
struct Trickle<'a>(&'a [u8], fastrand::Rng);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.1.usize(1..200).min(buffer.len());
        self.0.read(&mut buffer[..length])
    }
}

#[test]
fn damaged_input_never_panics_and_reads_the_same_in_pieces() {
    let mut random = fastrand::Rng::with_seed(5);
    let zipped = gzip(LOG.as_bytes());
    let pieces: [&[u8]; 8] =
        [b"'", b"\"\\u", b":", b"\n", "é".as_bytes(), b"{\"", b"--- !Missed\n", b" inlined into "];
    for sample in [LOG.as_bytes(), YAML.as_bytes(), BITSTREAM, STANDALONE, SPLIT, OBJECT, &zipped] {
        for _ in 0..300 {
            let mut bytes = sample.to_vec();
            for _ in 0..random.usize(1..6) {
                let at = random.usize(..bytes.len());
                let end = bytes.len().min(at + random.usize(..40));
                match random.u8(..8) {
                    0 => bytes.truncate(at + 1),
                    1 if at > 0 => drop(bytes.drain(at..end)),
                    2 | 3 => drop(bytes.splice(at..at, random.choice(pieces).unwrap().iter().copied())),
                    _ => bytes[at] = random.u8(..),
                }
            }
            assert_eq!(try_read(&bytes[..]).ok(), try_read(Trickle(&bytes, random.fork())).ok());
        }
    }
}

#[test]
fn curled_quotes_are_no_part_of_a_name() {
    assert_eq!(read(LOG.replace(" '", " ‘").replace('\'', "’")), read(LOG));
}

#[test]
fn every_escape_that_llvm_writes_in_yaml_is_read() {
    let yaml = YAML.replace("File: misses.c", r#"File: "a\_\e\L\xE9.c""#);
    assert!(read(yaml)[0].starts_with("a\u{A0}\x1B\u{2028}é.c:"));
}

#[test]
fn a_remark_that_a_parallel_build_garbled_keeps_its_names_and_loses_its_place() {
    let sentence = format!("'f' not inlined into 'g' {NEVER} [-Rpass-missed=inline]");
    let garbled = [
        "   57 | int h(int x){return leaf1s2.c(:x46):25+:5 5remark: ;",
        "s1.c:64:s2.c25:53: :remark: 25:",
        "s2.c:49:s1.c25:: 60remark: :",
        ":2:24: remark: ",
        " remark: ",
        "",
        "x)+5;}s2.c:2:24: remark: ",
        ":       | remark:                         ^",
        "s2.c:1:2: remark: return '",
        "  3 | puts(s[]{\"a",
    ];
    let sound = [
        "a.c:1:2: remark: ",
        "remark: <unknown>:0:0: ",
        "web | a.c:1:2: remark: ",
        "[1/8] remark: ",
        "a.c:1: remark: ",
    ];
    for (fronts, is_garbled) in [(&garbled[..], true), (&sound[..], false)] {
        for front in fronts {
            let mut seen = Vec::new();
            let line = format!("{front}{sentence}25:");
            inlinewhy_remarks::read(line.as_bytes(), &|_| None, &mut |entry| {
                let Entry::Remark(remark) = entry else { panic!("{line}") };
                assert!(!(remark.is_garbled && remark.location.is_some()), "{line}");
                seen.push((remark.callee.to_owned(), remark.is_garbled));
            })
            .unwrap();
            assert_eq!(seen, [("f".to_owned(), is_garbled)], "{line}");
        }
    }
}
