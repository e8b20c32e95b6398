//! The edits of fixes, in each format that has them. A stored report supplies the changes.

mod support;

use cargo_metadata::diagnostic::{Applicability, Diagnostic};
use serde_json::{Value, json};
use support::{Folder, Run};

const PLAIN: &str = "static int f(void) { return 1; }\n";
/// With a byte order mark, a byte that is not UTF-8, a character of two UTF-16 units, and Windows line ends.
const ODD: &[u8] = b"\xef\xbb\xbf// \xe9\r\n__attribute__((noinline))\r\n/* \xf0\x9f\x98\x80 */ static int f(void) { return 1; }\r\n";

fn change(file: &str, line: u32, name: &str, action: &str) -> Value {
    json!({"function": {"file": file, "line": line, "name": name, "language": "c"}, "action": action})
}

fn store(folder: &Folder, fixes: &[(bool, Vec<Value>)]) {
    let fix =
        |(safe, changes): &(bool, Vec<Value>)| json!({"message": "do it", "safe": safe, "changes": changes});
    let finding = json!({
        "rule": "too-costly", "severity": "warning", "outcome": "stays", "callee": {"symbol": "f", "name": "f"},
        "message": "`f` stays", "group": "a", "fingerprint": "b", "fixes": fixes.iter().map(fix).collect::<Value>(),
    });
    folder.write("r.json", json!({"schema": 1, "findings": [finding]}).to_string());
}

fn first_fix(report: &Value) -> &Value {
    &report["findings"][0]["fixes"][0]
}

#[test]
fn each_format_counts_in_its_own_units() {
    let folder = Folder::new();
    folder.write("a.c", ODD);
    let force = vec![change("a.c", 3, "f", "force")];
    store(&folder, &[(false, force.clone()), (true, force.clone()), (true, force)]);
    let words = "inline __attribute__((always_inline)) ";

    let expected = json!([
        {"file": "a.c", "start": 9, "end": 36, "text": ""},
        {"file": "a.c", "start": 54, "end": 54, "text": words},
    ]);
    assert_eq!(first_fix(&folder.run("merge r.json --format json").json())["edits"], expected);

    let sarif = folder.run("merge r.json --format sarif").json();
    let changes = &sarif["runs"][0]["results"][0]["fixes"][0]["artifactChanges"][0];
    let expected = json!([
        {"deletedRegion": {"startLine": 2, "startColumn": 1, "endLine": 3, "endColumn": 1}, "insertedContent": {"text": ""}},
        {"deletedRegion": {"startLine": 3, "startColumn": 17, "endLine": 3, "endColumn": 17}, "insertedContent": {"text": words}},
    ]);
    assert_eq!((&changes["artifactLocation"]["uri"], &changes["replacements"]), (&json!("a.c"), &expected));

    let rustc: Diagnostic = serde_json::from_str(&folder.run("merge r.json --format rustc").stdout).unwrap();
    let spans: Vec<_> = rustc.children.iter().map(|help| &help.spans[1]).collect();
    let applicabilities: Vec<_> =
        spans.iter().map(|span| span.suggestion_applicability.clone().unwrap()).collect();
    assert_eq!(
        applicabilities,
        [Applicability::MaybeIncorrect, Applicability::MachineApplicable, Applicability::MaybeIncorrect]
    );
    assert_eq!((spans[1].byte_start, spans[1].line_start, spans[1].column_start), (54, 3, 16));
    assert_eq!(spans[1].suggested_replacement.as_deref(), Some(words));
}

#[test]
fn a_fix_has_all_of_its_edits_or_none() {
    let folder = Folder::with(&[
        ("a.c", PLAIN),
        ("b.c", PLAIN),
        ("done.c", "static inline int f(void) { return 1; }\n"),
    ]);
    let with =
        |file: &str, name: &str| (true, vec![change("a.c", 1, "f", "hint"), change(file, 1, name, "hint")]);
    store(&folder, &[with("b.c", "f"), with("done.c", "f"), with("a.c", "f<int>"), with("b.c", "g")]);
    let report = folder.run("merge r.json --format json").json();
    let fixes = report["findings"][0]["fixes"].as_array().unwrap();
    let counts: Vec<usize> = fixes.iter().map(|fix| fix["edits"].as_array().map_or(0, Vec::len)).collect();
    assert_eq!(counts, [2, 1, 1, 0]);
    assert!(fixes[3]["no_edit"].as_str().unwrap().starts_with("`g` is not edited: its definition is not on"));
}

#[test]
fn only_the_projects_own_files_are_edited() {
    let folder = Folder::with(&[("vendor/x/.cargo-checksum.json", "{}"), ("target/CACHEDIR.TAG", "")]);
    let places = [
        (".hidden/a.c", "not among the project's sources"),
        ("../outside.c", "not among the project's sources"),
        ("home/registry/src/x/a.c", "in a dependency"),
        ("home/git/checkouts/x/a.c", "in a dependency"),
        ("vendor/x/a.c", "in a dependency"),
        ("target/out/a.c", "generated"),
    ];
    for (file, reason) in places {
        folder.write(file, PLAIN);
        store(&folder, &[(true, vec![change(file, 1, "f", "hint")])]);
        let report =
            Run::of(folder.command("merge r.json --format json").env("CARGO_HOME", folder.path("home")))
                .json();
        let fix = first_fix(&report);
        assert!(fix["edits"].is_null() && fix["no_edit"].as_str().unwrap().contains(reason), "{fix}");
    }
    // A source root finds a file by the end of its path.
    folder.write("a.h", PLAIN);
    store(&folder, &[(true, vec![change("/usr/include/a.h", 1, "f", "hint")])]);
    let report = folder.run("merge r.json --format json --source-root .").json();
    assert!(first_fix(&report)["no_edit"].as_str().unwrap().contains("system header"));
}

#[test]
fn paths_are_remapped_and_headers_are_read_for_macros() {
    let folder = Folder::with(&[
        ("src/a.c", "#include <lib/a.h>\nPRIVATE int f(void) { return 1; }\n"),
        ("include/lib/a.h", "#include \"a.h\"\n#include \"b.h\"\n"),
        ("include/lib/b.h", "#define PRIVATE static\n"),
    ]);
    store(&folder, &[(true, vec![change("/built/here/src/a.c", 2, "f", "hint")])]);
    let report = folder.run("merge r.json --format json --remap-path-prefix /built/here=.").json();
    let edit = &first_fix(&report)["edits"][0];
    assert_eq!((&edit["start"], &edit["text"]), (&json!(27), &json!("inline ")));
}
