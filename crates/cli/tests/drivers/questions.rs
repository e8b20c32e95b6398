//! `cargo inlinewhy --callee` and its like.

use crate::support::Folder;

/// A library that calls into a dependency outside its workspace.
fn project() -> Folder {
    let source =
        "pub fn sum(bytes: &[u8]) -> u32 {\n    (0..9).map(|at| vendor::byte_at(bytes, at)).sum()\n}\n";
    let project = Folder::with_library(source, "[dependencies]\nvendor.path = '../vendor'");
    project.package("../vendor", "vendor", "");
    let vendor = "#[inline(never)] pub fn byte_at(bytes: &[u8], at: usize) -> u32 { bytes[at].into() }\n\
                  #[inline(never)] fn hidden(x: u32) -> u32 { std::hint::black_box(x) }\n\
                  pub fn outer(x: u32) -> u32 { hidden(x) + 1 }\n";
    project.write("../vendor/src/lib.rs", vendor);
    project
}

#[test]
fn a_question_reaches_into_the_dependencies() {
    let project = project();
    let closing = project.run("cargo").words();
    assert!(closing.contains("`cargo inlinewhy --callee NAME`") && closing.contains("--deps"), "{closing}");

    for question in
        ["--callee byte_at", "--at src/lib.rs:2 --callee byte_at", "--caller sum --callee byte_at"]
    {
        assert_eq!(project.callers(&format!("cargo {question}")), ["sum"]);
    }
    assert_eq!(project.callers("cargo --callee hidden"), ["outer"]);

    for (question, message) in [
        ("--callee byte_ta", "no function matches `byte_ta`; the nearest name"),
        ("--at src/lib.rs:30", "the line has no call"),
    ] {
        let run = project.run(&format!("cargo {question}"));
        assert!(run.status == 2 && run.words().contains(message), "{run:?}");
    }
    project.write("src/lib.rs", "broken");
    let run = project.run("cargo --callee byte_at");
    assert!(run.status == 2 && run.words().contains("the build failed"), "{run:?}");
}

#[test]
fn remarks_are_kept_and_never_shown() {
    let project = project();
    let run = project.run("cargo --keep ir");
    assert!(run.status == 0 && !run.text().contains("inlined into"), "{run:?}");
    assert!(project.json("triage ir/remarks")["summary"]["remarks"]["inlined"].as_u64() > Some(0));
}
