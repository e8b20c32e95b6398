//! The formats that editors read.

mod support;

use cargo_metadata::Message;
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};
use support::Folder;

const SOURCE: &str = "int leaf(int x);\nint top(int x) { /* é */ return leaf(x); }\n";
const IR: &str = r#"target triple = "x86_64-unknown-linux-gnu"
define internal i32 @leaf(i32 %x) inlinehint "target-features"="+avx2" { ret i32 %x }
define i32 @top(i32 %x) !dbg !2 {
  %r = call i32 @leaf(i32 %x), !dbg !3
  ret i32 %r
}
!1 = !DIFile(filename: "a.c", directory: "")
!2 = distinct !DISubprogram(name: "top", file: !1, line: 2)
!3 = !DILocation(line: 2, column: 34, scope: !2)
"#;

#[test]
fn short_is_one_line_for_a_finding() {
    let run = Folder::with(&[("a.c", SOURCE), ("a.ll", IR)]).run("check a.ll --format short");
    assert_eq!((run.status, run.stdout.lines().count()), (1, 1));
    assert!(run.stdout.starts_with("a.c:2:34: warning: `leaf` stays a call in `top`. "), "{}", run.stdout);
    assert!(run.stdout.ends_with(" [missing-target-feature]\n"));
}

#[test]
fn rustc_diagnostics_count_columns_in_characters() {
    let run = Folder::with(&[("a.c", SOURCE), ("a.ll", IR)]).run("check a.ll --format rustc");
    let diagnostic: Diagnostic = serde_json::from_str(&run.stdout).unwrap();
    let span = diagnostic.spans.iter().find(|span| span.is_primary).unwrap();
    assert_eq!((diagnostic.level, span.line_start, span.column_start), (DiagnosticLevel::Warning, 2, 33));
    assert_eq!(&SOURCE[span.byte_start as usize..span.byte_end as usize], "leaf");
    assert!(diagnostic.children.iter().any(|child| child.level == DiagnosticLevel::Help));
}

#[test]
fn cargo_messages_are_read_by_cargos_parser() {
    let folder = Folder::with(&[
        ("Cargo.toml", "[package]\nname = 'demo'\nversion = '0.1.0'\nedition = '2021'\n[workspace]\n"),
        ("inlinewhy.toml", "[[must-inline]]\ncallee = 'demo::leaf'\n"),
        (
            "src/lib.rs",
            "#[inline(never)]\npub fn leaf(x: u32) -> u32 { x * 3 }\npub fn top(x: u32) -> u32 { leaf(x) + 1 }\n",
        ),
    ]);
    // As rust-analyzer calls a check command.
    let run = folder.run("cargo --workspace --message-format=json-diagnostic-rendered-ansi --manifest-path Cargo.toml --keep-going");
    let messages: Vec<Message> = Message::parse_stream(run.stdout.as_bytes()).map(Result::unwrap).collect();
    let [Message::CompilerMessage(found), Message::BuildFinished(end)] = &*messages else {
        panic!("{}", run.text())
    };
    let span = found.message.spans.iter().find(|span| span.is_primary).unwrap();
    assert_eq!(
        (&*found.target.name, found.message.level, span.line_start),
        ("demo", DiagnosticLevel::Error, 3)
    );
    assert!(span.file_name.ends_with("lib.rs") && end.success);
}
