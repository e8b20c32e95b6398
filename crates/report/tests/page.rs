//! The data of the HTML page. `cargo xtask page` tries the page itself, in a browser.

use std::fs;

use inlinewhy_report::{Report, Sources, html};
use serde_json::{Value, json};

fn finding(fix: Value) -> Value {
    json!({"rule": "too-costly", "severity": "note", "outcome": "stays", "message": "m", "group": "g",
           "fingerprint": "f", "callee": {"symbol": "f", "name": "f"}, "fixes": [fix]})
}

fn report(findings: Vec<Value>) -> Report {
    Report::from_json(&json!({"schema": 1, "findings": findings}).to_string()).unwrap()
}

/// The fixes on the page of a report on `a.c`.
fn fixes(report: &Report, source: &[u8]) -> Vec<Value> {
    let folder = tempfile::Builder::new().prefix("page").tempdir().unwrap();
    fs::write(folder.path().join("a.c"), source).unwrap();
    let (mut sources, mut page) = (Sources::new(folder.path()), Vec::new());
    sources.allow(folder.path());
    html::write(report, &mut sources, &mut page).unwrap();
    let page = String::from_utf8(page).unwrap();
    let data = page.split_once("application/json\">").unwrap().1.split_once("</script>").unwrap().0;
    let data: Value = serde_json::from_str(data).unwrap();
    data["values"].as_array().unwrap().iter().filter(|value| value.get("patch").is_some()).cloned().collect()
}

/// The hunks of a fix that replaces each of some texts, with a line as "number sign text".
fn patch(source: &[u8], replacements: &[(&str, &str)]) -> Vec<Vec<String>> {
    let edit = |(old, new): &(&str, &str)| {
        let start = source.windows(old.len()).position(|it| it == old.as_bytes()).unwrap();
        json!({"file": "a.c", "start": start, "end": start + old.len(), "text": new})
    };
    let edits: Vec<Value> = replacements.iter().map(edit).collect();
    let fixes = fixes(&report(vec![finding(json!({"message": "m", "safe": true, "edits": edits}))]), source);
    let line = |it: &Value| {
        let number = it["number"].as_u64().map(|number| number.to_string()).unwrap_or_default();
        format!("{number}{}{}", it["sign"].as_str().unwrap(), it["text"].as_str().unwrap())
    };
    let hunks = fixes[0]["patch"].as_array().unwrap();
    hunks.iter().map(|hunk| hunk["lines"].as_array().unwrap().iter().map(line).collect()).collect()
}

#[test]
fn near_edits_share_a_hunk_and_far_ones_do_not() {
    let source = b"one two\nthree\nfour\n\n\n\n\nlast";
    assert_eq!(
        patch(source, &[("one", "1"), ("two", "2"), ("four", "#[a]\nfour"), ("last", "end")]),
        [&["1-one two", "+1 2", "2 three", "+#[a]", "3 four", "4 "][..], &["7 ", "8-last", "+end"]]
    );
}

#[test]
fn a_patch_reads_the_same_however_the_file_was_saved() {
    for source in
        [&b"// e\n\tint f();\n"[..], b"\xEF\xBB\xBF// e\r\n\tint f();\r\n", b"// \xE9\n\tint f();\n"]
    {
        assert_eq!(
            patch(source, &[("int", "inline int")])[0][1..],
            ["2-    int f();", "+    inline int f();"]
        );
    }
}

#[test]
fn edits_that_overlap_give_no_patch() {
    assert!(patch(b"one two\n", &[("one t", "a"), ("two", "b")]).is_empty());
}

#[test]
fn patches_end_when_many_files_would_be_parsed_and_the_page_says_so() {
    let in_file = |file: usize| {
        let function =
            json!({"file": format!("{file}.c"), "directory": "", "line": 1, "name": "f", "language": "c"});
        let edits = [json!({"file": "a.c", "start": 0, "end": 0, "text": "inline "})];
        finding(
            json!({"message": "m", "safe": true, "changes": [{"function": function, "action": "hint"}], "edits": edits}),
        )
    };
    assert_eq!(html::patched_findings(&report((0..200).map(|index| in_file(index % 50)).collect())), 200);
    let many = report((0..200).map(in_file).collect());
    assert_eq!(html::patched_findings(&many), 51);
    let shown = |fix: &Value| (fix["patch"] != json!([]), fix["isPatchLeftOut"] == true);
    assert_eq!(
        fixes(&many, b"int f();\n").iter().map(shown).collect::<Vec<_>>(),
        [(true, false), (false, true)]
    );
}
