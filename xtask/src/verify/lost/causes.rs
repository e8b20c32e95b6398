//! Each way to lose an inline is told as what it is.

use anyhow::{Context, Result};

use super::{expect_loss, warnings};
use crate::sandbox::Sandbox;
use crate::verify;

const C: &str = "void trace(int);
#define FOUR trace(1); trace(2); trace(3); trace(4);
#ifdef MOVED
int slot(int *v, int i);
#else
#ifdef PINNED
__attribute__((noinline))
#endif
static int slot(int *v, int i) {
#ifdef GROWN
  if (i > 1000) { FOUR FOUR }
#endif
#ifdef MEDIUM
  if (v[i] < 0) { FOUR }
#endif
  return v[i];
}
#endif
int sum(int *v, int n) { int t = 0; for (int i = 0; i < n; i++) t += slot(v, i); return t; }
#ifndef ALONE
int get(int *v, int i) { return slot(v, i) + 1; }
#endif
";

const RUST: &str = r#"pub fn mix(x: u32) -> u32 { if x == 7 { std::hint::black_box(String::from("seven")); } x.rotate_left(5) ^ 9 }"#;
const RUST_USER: &str = "pub mod user {
    pub fn sum(v: &[u32]) -> u32 { let mut t = 0; for x in v { t = crate::helper::mix(t ^ x) } t }
}";

pub fn check(folder: &Sandbox) -> Result<()> {
    folder.write("k.c", C)?;
    let in_c = [
        ("", "-DGROWN", "growth"),
        ("-DGROWN -DALONE", "-DGROWN", "second-use"),
        ("", "-DMOVED", "moved"),
        ("", "-DPINNED", "attribute"),
        ("-DMEDIUM", "-DMEDIUM -Os", "flags"),
    ]
    .map(|(old, new, cause)| {
        folder.script(&format!(
            "rm -rf old new; mkdir old new
             clang-22 -O2 -g {old} -emit-llvm -c k.c -o old/k.bc; clang-22 -O2 -g {new} -emit-llvm -c k.c -o new/k.bc"
        ))?;
        expect_loss(&warnings(folder, "old", "new")?, "slot", cause).context(cause)
    });
    verify::all(in_c.into_iter().chain([codegen_units(folder).context("codegen units")]))
}

/// Without LTO, a function of another codegen unit has no body to inline.
fn codegen_units(folder: &Sandbox) -> Result<()> {
    folder.write("lib.rs", &format!("pub mod helper {{ {RUST} }}\n{RUST_USER}\n"))?;
    folder.script(
        "for units in 1 16; do
           mkdir units$units
           rustc --crate-type=lib -O -g -Clto=off -Cincremental=steps$units -Ccodegen-units=$units --emit=llvm-bc \
             --out-dir units$units lib.rs
         done",
    )?;
    expect_loss(&warnings(folder, "units1", "units16")?, "mix", "moved")
}
