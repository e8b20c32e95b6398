//! Damaged, oversized and oddly named input, through the real binary under caps on memory and time.
#![cfg(target_os = "linux")]

mod damage;
mod files;
#[path = "../support/mod.rs"]
mod support;
mod text;

/// A module with one error, on line 1 of `file`. The names are as textual IR quotes them.
fn refusal(caller: &str, callee: &str, file: &str) -> String {
    format!(
        r#"target triple = "x86_64-unknown-linux-gnu"
define weak void @"{callee}"() inlinehint "target-features"="+avx2" {{
  ret void
}}
define internal void @"{callee}.1"() inlinehint "target-features"="+avx2" {{
  ret void
}}
define void @"{caller}"() !dbg !1 {{
  call void @"{callee}"(), !dbg !2
  call void @"{callee}.1"(), !dbg !2
  ret void
}}
!llvm.ident = !{{!3}}
!0 = !DIFile(filename: "{file}", directory: "")
!1 = distinct !DISubprogram(name: "f", file: !0, line: 1)
!2 = !DILocation(line: 1, column: 1, scope: !1)
!3 = !{{!"clang version 22"}}
"#
    )
}
