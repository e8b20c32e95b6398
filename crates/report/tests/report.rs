//! Stored reports, and how they are drawn.

use std::fs;
use std::path::Path;

use inlinewhy_report::{ReadError, Report, Sources, human, sarif};
use serde_json::{Value, json};

fn finding(caller: &str, group: &str, severity: &str, harm: u32, labels: Value) -> Value {
    json!({
        "rule": "some-rule", "severity": severity, "outcome": "stays", "llvm_reason": null,
        "caller": {"symbol": caller, "name": caller}, "callee": {"symbol": "g", "name": "g"},
        "title": format!("`g` stays a call in `{caller}`"), "message": "m", "notes": ["Because."],
        "fixes": [{"message": "do this", "safe": true}, {"message": "or that", "safe": false}],
        "group": group, "fingerprint": caller, "module": "a.bc", "sites": 1, "harm": harm, "labels": labels,
    })
}

fn label(text: &str, file: &str, line: u32, column: u32, word: Option<&str>) -> Value {
    json!({"text": text, "location": {"file": file, "line": line, "column": column}, "word": word,
           "ir": "call void @g()", "ir_span": {"start": 10, "end": 12}})
}

fn report(findings: Vec<Value>) -> Report {
    let document = json!({"schema": 1, "findings": findings, "summary": {"modules": 1, "calls": 2}});
    let mut report = Report::from_json(&document.to_string()).unwrap();
    report.sort();
    report
}

fn draw(report: &Report, root: &Path) -> String {
    let mut sources = Sources::new(root);
    sources.allow(root);
    let mut out = Vec::new();
    human::write(report, &mut sources, &human::Options::default(), &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

fn draw_source(source: impl AsRef<[u8]>, labels: Value) -> String {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.c"), source).unwrap();
    draw(&report(vec![finding("f", "x", "warning", 1, labels)]), folder.path())
}

const SOURCE: &str = "static\nint f(void) {\n  int x;\n\treturn g(x);\n}\n";

fn call_and_caller() -> Value {
    json!([label("the call", "a.c", 4, 9, None), label("the caller", "a.c", 1, 0, Some("f"))])
}

#[test]
fn labels_go_on_the_source() {
    let expected = "\
[some-rule] Warning: `g` stays a call in `f`
   ╭─[ a.c:4:9 ]
 2 │ int f(void) {
   │     ┬
   │     ╰── the caller
   ┆
 4 │     return g(x);
   │            ┬
   │            ╰── the call
   │ Note: Because.
   │ Help: do this
   │ Help (unsafe): or that
───╯

Checked 2 calls in 1 module: 1 warning.
";
    assert_eq!(draw_source(SOURCE, call_and_caller()), expected);
}

#[test]
fn a_label_on_a_line_without_its_name_says_what_it_is_about() {
    let labels = json!([label("has 2 blocks", "a.c", 1, 0, Some("g"))]);
    assert!(draw_source("int g(void);\n", labels.clone()).contains("─ has 2 blocks\n"));
    assert!(draw_source("DEFINE_ALL(int)\n", labels).contains("─ `g`: has 2 blocks\n"));
}

#[test]
fn sarif_points_where_the_picture_does_and_names_the_subject() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.c"), "static\nint /*é*/ g(void);\n\treturn g();\n").unwrap();
    let labels = json!([label("the call", "a.c", 3, 9, None), label("has fma", "a.c", 1, 0, Some("g"))]);
    let (mut sources, mut out) = (Sources::new(folder.path()), Vec::new());
    sources.allow(folder.path());
    sarif::write(&report(vec![finding("f", "x", "warning", 1, labels)]), &mut sources, &mut out).unwrap();
    let result = &serde_json::from_slice::<Value>(&out).unwrap()["runs"][0]["results"][0];
    let (call, callee) = (&result["locations"][0], &result["relatedLocations"][0]);
    assert_eq!(call["physicalLocation"]["region"], json!({"startLine": 3, "startColumn": 9}));
    assert_eq!(callee["physicalLocation"]["region"], json!({"startLine": 2, "startColumn": 11}));
    assert_eq!(callee["message"]["text"], "`g`: has fma");
}

#[test]
fn sources_saved_on_windows_read_the_same() {
    let windows = format!("\u{feff}{}", SOURCE.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let expected = draw_source(SOURCE, call_and_caller());
    assert_eq!(draw_source(&windows, call_and_caller()), expected);
    assert_eq!(draw_source(utf16, call_and_caller()), expected);
}

#[test]
fn an_edited_source_gives_way_to_the_ir() {
    let drawn = draw_source("int x;\n", json!([label("the call", "a.c", 1, 40, None)]));
    assert!(drawn.contains("[ a.c:1:40, as IR from a.bc ]\n   │ call void @g()\n"), "{drawn}");
}

#[test]
fn a_file_from_another_machine_is_not_taken_for_its_namesake() {
    let mut labels = call_and_caller();
    for label in labels.as_array_mut().unwrap() {
        label["location"]["directory"] = "/built/elsewhere".into();
    }
    assert!(draw_source(SOURCE, labels.clone()).contains("return g(x);"));
    assert!(!draw_source(SOURCE.replace("int f(", "int other("), labels).contains("return g(x);"));
}

#[test]
fn files_outside_the_roots_are_never_quoted() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join("project");
    let outside = folder.path().join("outside.c");
    fs::create_dir(&root).unwrap();
    fs::write(&outside, "private text\n").unwrap();
    fs::write(root.join(".hidden"), "private text\n").unwrap();
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, root.join("link.c")).unwrap();
        assert!(std::process::Command::new("mkfifo").arg(root.join("pipe.c")).status().unwrap().success());
    }
    for file in [outside.to_str().unwrap(), "../outside.c", "outside.c", "link.c", ".hidden", "pipe.c", "."] {
        let labels = json!([label("the call", file, 1, 1, None)]);
        let drawn = draw(&report(vec![finding("f", "x", "warning", 1, labels)]), &root);
        assert!(drawn.contains("call void @g()") && !drawn.contains("private"), "{drawn}");
    }
}

#[test]
fn any_text_is_drawn_without_control_characters_and_near_the_width() {
    let mut random = fastrand::Rng::with_seed(1);
    let pieces = [
        "a", "name", " ", "\t", "\x1b[2J", "\r", "é", "漢", "│ ", "`", "<", ">", "\0", "\u{2028}", "\u{301}",
    ];
    for _ in 0..300 {
        let mut text =
            |limit| (0..random.usize(..limit)).map(|_| random.choice(pieces).unwrap()).collect::<String>();
        let (source, message, caller) = (text(200), text(30), text(30));
        let labels: Vec<Value> =
            (0..3).map(|_| label(&message, "a.c", 1, random.u32(..300), Some("a"))).collect();
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("a.c"), &source).unwrap();
        let drawn = draw(&report(vec![finding(&caller, "x", "error", 1, labels.into())]), folder.path());
        assert!(!drawn.contains(|c: char| c.is_control() && c != '\n'), "{drawn:?}");
        assert!(drawn.lines().all(|line| line.chars().count() < 220), "{drawn}");
    }
}

#[test]
fn a_long_name_is_shortened() {
    let caller = format!("run<{}>", "std::pair<int, long>, ".repeat(500));
    let drawn = draw(&report(vec![finding(&caller, "x", "warning", 1, json!([]))]), Path::new("."));
    assert!(drawn.starts_with("[some-rule] Warning: `g` stays a call in `run<…>`\n"), "{drawn}");
}

#[test]
fn groups_are_ranked_by_severity_and_then_by_summed_harm() {
    let findings = [
        ("a", "one", "warning", 5),
        ("b", "two", "warning", 3),
        ("c", "bad", "error", 1),
        ("d", "two", "note", 4),
    ];
    let report = report(
        findings.map(|(caller, group, level, harm)| finding(caller, group, level, harm, json!([]))).into(),
    );
    let order: Vec<&str> = report.findings.iter().map(|finding| &*finding.fingerprint).collect();
    assert_eq!(order, ["c", "b", "d", "a"]);
    let drawn = draw(&report, Path::new("."));
    assert!(
        drawn.contains("2 call sites in 2 functions share this cause. The others:\n   │       - in `d`\n"),
        "{drawn}"
    );
    assert!(drawn.ends_with("1 error, 2 warnings.\n"), "{drawn}");
}

#[test]
fn a_report_survives_json() {
    let report = report(vec![finding("f", "x", "warning", 1, call_and_caller())]);
    let mut stored = Vec::new();
    report.write_json(&mut stored).unwrap();
    assert_eq!(Report::from_json(str::from_utf8(&stored).unwrap()).unwrap(), report);
}

#[test]
fn unknown_keys_are_ignored_and_a_newer_schema_is_refused() {
    let read = |text| Report::from_json(text).unwrap();
    assert_eq!(
        read(r#"{"schema": 1, "findings": [], "later": 1}"#),
        read(r#"{"schema": 1, "findings": []}"#)
    );
    assert!(matches!(Report::from_json(r#"{"findings": 7, "schema": 2}"#), Err(ReadError::NewerSchema(2))));
    assert!(matches!(Report::from_json(r#"{"name": "package"}"#), Err(ReadError::Malformed(_))));
}
