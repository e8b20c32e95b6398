//! Makes the pages that the checks open, from the corpus and from what a real compiler says of a small file.

use anyhow::Result;
use serde_json::Value;

use crate::sandbox::Sandbox;

/// The name of a function.
pub const MARKUP: &str = "</script><img src=x onerror=alert(1)><!--";
/// The calls of `work` in `many`.
pub const CALLS: usize = 60;
/// The functions named `other_N`, each with one caller.
pub const OTHERS: usize = 70;

/// Both are too costly: `step` is hot, and `rare` has more call sites but never runs.
const PROFILED: &str = "volatile int v;
#define WORK v += x; v ^= 3; v *= 5; v -= 7; v |= 9; v &= 99; v += 2; v ^= x;
static void step(int x) { v++; if (x < 0) { WORK WORK WORK } }
static void rare(int x) { WORK WORK WORK WORK }
void other(int x) { step(x); }
int main(int count, char **words) {
  for (int i = 0; i < 300000; i++) step(v);
  if (count > 5) { rare(v); rare(v + 1); rare(v + 2); }
}
";
/// `slot` is inlined everywhere until line 4 is compiled in.
const GROWING: &str = "void trace(int), use(int);
static int *slot(int *v, int i) {
#ifdef GROW
  if (i > 1000) { trace(1); trace(2); trace(3); trace(4); trace(5); trace(6); trace(7); trace(8); }
#endif
  return v + i;
}
void get(int *v, int i) { use(*slot(v, i)); }
void set(int *v, int i) { *slot(v, i) = 0; }
int sum(int *v, int n) { int t = 0; for (int i = 0; i < n; i++) t += *slot(v, i); return t; }
";

/// `work` costs too much. `far` calls it past column 60, after wide characters and a tab.
fn source() -> String {
    let sinks = |number: usize| "sink(x); ".repeat(number);
    let mut text: String = format!(
        "void sink(int);\n\
         static void work(int x) {{\n  if (x) {{ {} }}\n  {} /* second helping */\n}}\n\
         void far(int x) {{ /* 漢字の幅は二倍 🦀 {} */\tsink(x); work(x + 1); sink(x); /* needle haystack */ }}\n\
         void many(int x) {{\n{}}}\n",
        sinks(3),
        sinks(9),
        "and so on ".repeat(6),
        "  work(x);\n".repeat(CALLS),
    );
    for index in 0..OTHERS {
        text += &format!(
            "void other_{index}(int x) {{ {} }}\nvoid user_{index}(int x) {{ other_{index}(x); }}\n",
            sinks(12 + index % 3)
        );
    }
    text
}

/// Each page has its JSON report, or what the terminal shows, beside it where a check compares them.
pub fn write(folder: &Sandbox) -> Result<()> {
    folder.write("work.c", &source())?;
    folder.write("hot.c", PROFILED)?;
    folder.write("slot.c", GROWING)?;
    folder.write(
        "markup/a b<i>.ll",
        &format!(
            "target triple = \"x86_64-unknown-linux-gnu\"\n\
             define void @\"{MARKUP}\"() \"target-features\"=\"+fma\" {{ ret void }}\n\
             define void @user() {{\n  call void @\"{MARKUP}\"()\n  ret void\n}}\n"
        ),
    )?;
    folder.write("markup/<b>cut.bc", "damaged")?;
    folder.script(
        r#"run() { inlinewhy $1 --isolated --fail-on never "${@:2}" || test $? = 2; }
        page() { run $2 --format html -o $1.html "${@:3}"; }
        both() { page "$@"; run $2 --format json -o $1.json "${@:3}"; }
        exec 2>stderr.txt
        both kernels check "$ROOT/corpus/openmp-teams-reduce/after.bc"
        page markup check markup

        clang-22 -O2 -g -fdebug-compilation-dir=. -Rpass-missed=inline -emit-llvm -c work.c 2>work.log
        both work check work.bc --all
        run check work.bc --all | tail -n 1 >closing.txt
        page quiet check work.bc
        both triage triage work.log
        mkdir elsewhere; page sourceless check work.bc --all --source-root elsewhere
        clang-22 -O0 -emit-llvm -c work.c -o debug.bc; page debug check debug.bc

        clang-22 -O2 -gdwarf-4 hot.c -o hot
        valgrind -q --tool=callgrind --callgrind-out-file=callgrind.out ./hot
        both hot check --all --hotness callgrind.out -- clang-22 -O2 -g -c hot.c

        run check --format json -o lean.json -- clang-22 -O2 -g -c slot.c
        both lost check --baseline lean.json -- clang-22 -O2 -g -DGROW -c slot.c
        mkdir lean grown
        clang-22 -O2 -g -emit-llvm -c slot.c -o lean/slot.bc
        clang-22 -O2 -g -DGROW -emit-llvm -c slot.c -o grown/slot.bc
        page gained diff grown lean
        cp slot.c fixed.c; page fixed explain --callee slot --fix -- clang-22 -O2 -DGROW -c fixed.c

        mkdir build
        add() { for case; do cp -r "$ROOT/corpus/$case" build; done; }
        add openmp-teams-reduce strictfp-callee x86-flatten-forces-feature x86-evex512-mismatch delta-features
        run scan build --format json -o last-night.json
        add rust-closure-loses-features
        for case in strictfp-callee x86-evex512-mismatch; do
          echo "define void @\"$case\"() { ret void }" >build/$case/input.ll
        done
        rm -r build/delta-features
        both nightly scan build --baseline last-night.json
        both shard scan build --baseline last-night.json --shard 1/2
        page incomplete merge shard.json"#,
    )?;
    Ok(())
}

/// The JSON report beside a page.
pub fn stored(folder: &Sandbox, name: &str) -> Result<Value> {
    Ok(serde_json::from_str(&folder.read_file(format!("{name}.json"))?)?)
}

/// The page of a report that a check has made up.
pub fn render(folder: &Sandbox, name: &str, report: &str) -> Result<()> {
    folder.write(&format!("{name}.json"), report)?;
    let flags: &str = "--isolated --fail-on never --format html";
    folder.script(&format!("inlinewhy merge {name}.json {flags} -o {name}.html; rm {name}.json")).map(drop)
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or("(no text)")
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
