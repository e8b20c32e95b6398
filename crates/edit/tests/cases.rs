//! Each case in `cases/` is `== LINE NAME: ACTIONS [=> REFUSAL]`, and then a source with its change as a diff.

use inlinewhy_core::{Action, Definition, SourceLanguage};
use inlinewhy_edit::{Edit, MAX_SOURCE_BYTES, Refusal, Source, includes};

const CASES: [(SourceLanguage, &str); 3] = [
    (SourceLanguage::C, include_str!("cases/c.txt")),
    (SourceLanguage::Cpp, include_str!("cases/cpp.txt")),
    (SourceLanguage::Rust, include_str!("cases/rust.txt")),
];

#[derive(Debug)]
struct Case {
    function: Definition,
    actions: Vec<Action>,
    before: String,
    after: String,
    refusal: Option<&'static str>,
}

fn function(language: SourceLanguage, line: u32, name: &str) -> Definition {
    let mut function = Definition::default();
    (function.language, function.line, function.name) = (language, line, name.to_owned());
    function
}

fn action(text: &str) -> Action {
    let list = |names: &str| names.split(',').map(str::to_owned).collect();
    match text.split_once(' ').unwrap_or((text, "")) {
        ("hint", _) => Action::Hint,
        ("force", _) => Action::Force,
        ("local", _) => Action::MakeLocal,
        ("add", names) => Action::AddFeatures(list(names)),
        ("drop", names) => Action::RemoveFeatures(list(names)),
        ("remove", name) => Action::Remove(name.to_owned()),
        _ => panic!("no such action: {text}"),
    }
}

fn cases() -> Vec<Case> {
    let read = |language: SourceLanguage, text: &'static str| {
        let (title, diff) = text.trim_start_matches("== ").split_once('\n').unwrap();
        let (title, refusal) = title.split_once(" => ").map_or((title, None), |it| (it.0, Some(it.1)));
        let ((line, name), actions) =
            title.split_once(": ").map(|it| (it.0.split_once(' ').unwrap(), it.1)).unwrap();
        let without = |mark: char| {
            diff.lines().filter(|it| !it.starts_with(mark)).map(|it| it[1..].to_owned() + "\n").collect()
        };
        let function = function(language, line.parse().unwrap(), name);
        Case {
            function,
            actions: actions.split("; ").map(action).collect(),
            before: without('+'),
            after: without('-'),
            refusal,
        }
    };
    CASES
        .iter()
        .flat_map(|&(language, text)| text.split("\n== ").map(move |text| read(language, text)))
        .collect()
}

fn apply(bytes: &[u8], edits: &[Edit]) -> Vec<u8> {
    assert!(edits.windows(2).all(|pair| pair[0].bytes.end < pair[1].bytes.start), "{edits:?}");
    let mut edited = bytes.to_vec();
    edits.iter().rev().for_each(|edit| drop(edited.splice(edit.bytes.clone(), edit.text.bytes())));
    edited
}

fn edited(bytes: &[u8], function: &Definition, actions: &[Action]) -> Result<Vec<u8>, Refusal> {
    Ok(apply(bytes, &Source::parse(bytes, function.language)?.edits(function, actions)?))
}

#[test]
fn each_case_gives_its_edit_or_refusal() {
    let mut faults = Vec::new();
    for case in cases() {
        let got = edited(case.before.as_bytes(), &case.function, &case.actions)
            .map(|it| String::from_utf8(it).unwrap());
        let is_right = match (&got, case.refusal) {
            (Ok(text), None) => *text == case.after,
            (Err(refusal), Some(name)) => format!("{refusal:?}").starts_with(name),
            _ => false,
        };
        if !is_right {
            faults.push(format!("{}{:?} gave {got:?}\n", case.before, case.actions));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// The same surroundings, line ends and indentation on both sides of a case must still match.
#[test]
fn edits_keep_every_other_byte_and_are_made_once() {
    let others: [&[u8]; 5] = [b"", b"  ", b"// caf\xe9 \xff {", "/* é ( \" */".as_bytes(), b"// f() { }"];
    let mut random = fastrand::Rng::with_seed(7);
    for case in cases().iter().filter(|case| case.refusal.is_none()) {
        for _ in 0..12 {
            let ending = random.choice(["\n", "\r\n"]).unwrap();
            let indent = random.choice(["", "\t", "    "]).unwrap();
            let bom = random.choice(["", "\u{feff}"]).unwrap();
            let lines = random.u32(..4);
            let around: Vec<u8> = (0..lines)
                .flat_map(|_| [random.choice(others).unwrap(), ending.as_bytes()].concat())
                .collect();
            let dress = |text: &str| {
                let text: String = text.lines().map(|line| [indent, line, ending].concat()).collect();
                [bom.as_bytes(), &around, text.as_bytes(), &around].concat()
            };
            let mut function = case.function.clone();
            function.line += lines;
            let after = dress(&case.after);
            let got = edited(&dress(&case.before), &function, &case.actions);
            assert_eq!(got.map(|it| it.escape_ascii().to_string()), Ok(after.escape_ascii().to_string()));
            // Neither at the old line, nor wherever the function is now.
            for line in 1..=lines + case.after.lines().count() as u32 {
                function.line = line;
                assert!(edited(&after, &function, &case.actions).is_err(), "{line}: {case:?}");
            }
        }
    }
}

#[test]
fn damaged_sources_give_edits_within_the_file_or_a_refusal() {
    let pieces = [
        "(", ")", "[", "]", "{", "}", "<", ">", "::", "#", "\"", "é", "\r", "\\", ",", "operator", "~", "\0",
        ":",
    ];
    let (mut random, mut count) = (fastrand::Rng::with_seed(11), 0);
    for case in cases() {
        for _ in 0..60 {
            let mut bytes = case.before.clone().into_bytes();
            for _ in 0..random.usize(1..4) {
                let start = random.usize(..=bytes.len());
                let end = bytes.len().min(start + random.usize(..12));
                bytes.splice(start..end, random.choice(pieces).unwrap().bytes().take(random.usize(..9)));
            }
            count += usize::from(edited(&bytes, &case.function, &case.actions).is_ok());
        }
    }
    assert!(count > 500, "an error elsewhere must not hide a function: {count}");
}

#[test]
fn deep_nesting_needs_no_stack() {
    let body = format!("{}1{}", "(".repeat(20_000), ")".repeat(20_000));
    for (language, head) in
        [(SourceLanguage::C, "int f() { return"), (SourceLanguage::Rust, "fn f() -> u8 {")]
    {
        let text = format!("{head} {body}; }}");
        let got = edited(text.as_bytes(), &function(language, 1, "f"), &[Action::Hint]).unwrap();
        assert!(got.ends_with(text.as_bytes()) && got.len() > text.len());
    }
}

#[test]
fn a_file_past_the_limit_is_refused() {
    assert_eq!(
        Source::parse(&vec![b'('; MAX_SOURCE_BYTES + 1], SourceLanguage::C).err(),
        Some(Refusal::TooLarge)
    );
}

#[test]
fn a_header_says_what_a_macro_means_and_what_is_shared() {
    let text = b"#include \"a.h\"\n # include <b/c.h>\nPRIVATE int f(void) { return 1; }\nint g(void) { return 2; }\n";
    assert_eq!(includes(text), ["a.h", "b/c.h"]);
    let mut source = Source::parse(text, SourceLanguage::C).unwrap();
    let [f, g] = [(3, "f"), (4, "g")].map(|(line, name)| function(SourceLanguage::C, line, name));
    assert_eq!(source.edits(&f, &[Action::Hint]), Err(Refusal::FromMacro));
    source.add_header(b"#define PRIVATE \\\r\n  static\r\nint g(void);\r\n");
    assert_eq!(source.edits(&f, &[Action::Hint]).unwrap()[0].text, "inline ");
    assert!(matches!(source.edits(&g, &[Action::MakeLocal]), Err(Refusal::Impossible(_))));
}
