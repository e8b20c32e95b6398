//! Modules that grow in one direction each, at a usual size and at ten times that.

use std::path::PathBuf;

use anyhow::Result;
use xshell::{Cmd, cmd};

use super::{CHECK, Row, inlinewhy};
use crate::samples;
use crate::sandbox::Sandbox;

const PRELUDE: &str = r#"target triple = "x86_64-unknown-linux-gnu"
attributes #0 = { "target-cpu"="x86-64" }
attributes #1 = { "target-cpu"="x86-64" "target-features"="+avx2" }
define i32 @tiny(i32 %x) #1 {
  %y = add i32 %x, 1
  ret i32 %y
}
"#;

/// What grows, its usual size, and the functions of a module of a given size.
type Shape = (&'static str, usize, fn(usize) -> String);

/// Each has a refused call, so that the forecast runs too.
const SHAPES: [Shape; 6] = [
    ("functions", 10_000, |size| {
        each(size, |n| function("", &format!("f{n}"), "#1", &["tiny"])) + &refusal()
    }),
    ("calls in one function", 20_000, |size| function("", "f", "#0", &vec!["tiny"; size])),
    ("attribute sets", 2_000, |size| {
        each(size, |n| function("", &format!("f{n}"), &format!("#1 \"set\"=\"{n}\""), &["tiny"])) + &refusal()
    }),
    ("links in a call chain", 2_000, |size| links(size, "tiny")),
    ("links in a cycle", 2_000, |size| links(size, &format!("f{}", size - 1))),
    ("findings", 1_000, |size| each(size, |n| function("", &format!("f{n}"), "#0", &["tiny"]))),
];

/// Every call passes another constant, so that no two are costed as one.
const COST_SHAPES: [Shape; 2] = [
    ("instructions in a callee", 5_000, |size| distinct_calls(size, 200)),
    ("distinct calls of a callee", 200, |size| distinct_calls(5_000, size)),
];

pub fn rows(shell: &Sandbox) -> Result<Vec<Row>> {
    rows_of(shell, &SHAPES, "growth", "check", CHECK)
}

pub fn cost_rows(shell: &Sandbox) -> Result<Vec<Row>> {
    rows_of(shell, &COST_SHAPES, "cost-growth", "edges --cost", "edges --cost")
}

fn rows_of(shell: &Sandbox, shapes: &[Shape], sample: &str, work: &str, arguments: &str) -> Result<Vec<Row>> {
    let row = |(index, &(what, size, make)): (usize, &Shape)| {
        let run = |size: usize| -> Result<Cmd> {
            let module: PathBuf =
                samples::cached(&format!("{sample}-{index}-{size}.bc"), |scratch, made| {
                    Ok(cmd!(scratch, "llvm-as-22 -o {made}")
                        .stdin(format!("{PRELUDE}{}", make(size)))
                        .run()?)
                })?;
            Ok(inlinewhy(shell, arguments).arg(module))
        };
        Ok(Row {
            work: format!("`{work}`, {} {what}", size * 10),
            ours: run(size * 10)?,
            peer_name: "a tenth of them",
            peer: run(size)?,
            speedup: 0.1,
            memory_share: Some(10.0),
        })
    };
    shapes.iter().enumerate().map(row).collect()
}

fn distinct_calls(instructions: usize, calls: usize) -> String {
    let body: String = each(instructions, |n| format!("  %v{} = add i32 %v{n}, %k\n", n + 1));
    let calls: String = each(calls, |n| format!("  call void @long(i32 %x, i32 {n})\n"));
    format!(
        "define void @long(i32 %v0, i32 %k) {{\n{body}  ret void\n}}\ndefine void @f(i32 %x) {{\n{calls}  ret void\n}}\n"
    )
}

fn each(size: usize, make: impl Fn(usize) -> String) -> String {
    (0..size).map(make).collect()
}

fn function(linkage: &str, name: &str, attributes: &str, callees: &[&str]) -> String {
    let calls: String = callees.iter().map(|callee| format!("  call i32 @{callee}(i32 %x)\n")).collect();
    format!("define {linkage} i32 @{name}(i32 %x) {attributes} {{\n{calls}  ret i32 %x\n}}\n")
}

fn refusal() -> String {
    function("", "plain", "#0", &["tiny"])
}

/// Wrappers that each hold a refused call and call the one before; the first calls `first`.
fn links(size: usize, first: &str) -> String {
    let link = |n: usize| {
        let before: String = if n == 0 { first.to_owned() } else { format!("f{}", n - 1) };
        function("internal", &format!("f{n}"), "#0", &["tiny", &before])
    };
    each(size, link) + &function("", "outer", "#1", &[&format!("f{}", size - 1)])
}
