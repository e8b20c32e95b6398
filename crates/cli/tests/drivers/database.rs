//! `-p` with a mock of clang, whose sources and headers are IR: the cache, the remarks and other files.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Folder, Run};

/// Its last argument is the source.
const DRIVER: &str = r#"#!/bin/sh
for word; do case $word in *.c) source=$word;; esac; done
echo " \"./job\" \"-cc1\" \"-emit-obj\" \"-O2\" \"-I\" \"near\" \"-I\" \"far\" \"-o\" \"a.o\" \"-x\" \"c\" \"$source\"" >&2
"#;
/// Notes each run in `runs`. Only `a.c` includes a header.
const JOB: &str = r#"#!/bin/sh
step=compile
for word; do
  case $last in -o) output=$word;; -dependency-file) rule=$word;; esac
  case $word in -Eonly) step=preprocess output=/dev/null;; *.c) source=$word;; *before.bc) ir=$word;; -Rpass-missed=inline) step=optimise;; esac
  last=$word
done
if [ $step = optimise ]; then
  echo "remark: a.c:1:1: 'leaf' not inlined into 'f' because too costly to inline (cost=2360, threshold=337)" >&2
  exec cp "$ir" "$output"
fi
echo "$step $source" >> runs
[ $source = a.c ] && for folder in far near; do [ -f $folder/h.h ] && header=$folder/h.h; done
echo "ir: $source $header" > "$rule"
cat $source $header > "$output"
"#;
const CALLER: &str = "target triple = \"x86_64-unknown-linux-gnu\"\n\
                      define i32 @f(i32 %x) {\n  %y = tail call i32 @leaf(i32 %x)\n  ret i32 %y\n}\n";
const OTHER: &str = "target triple = \"x86_64-unknown-linux-gnu\"\ndefine void @g() {\n  ret void\n}\n";

fn leaf(attributes: &str) -> String {
    format!("define i32 @leaf(i32 %x) {attributes} {{\n  ret i32 %x\n}}\n")
}

fn project() -> Folder {
    let entry =
        |file| json!({"directory": ".", "file": file, "command": format!("./clang @flags -c {file}")});
    let database = json!([entry("a.c"), entry("b.c")]).to_string();
    let folder = Folder::with(&[("a.c", CALLER), ("b.c", OTHER), ("far/h.h", &leaf("")), ("flags", "-O2")]);
    folder.write("compile_commands.json", database);
    for (name, script) in [("clang", DRIVER), ("job", JOB)] {
        folder.write(name, script);
        fs::set_permissions(folder.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }
    folder
}

/// The report, and what the compiler did for it.
fn run(folder: &Folder, arguments: &str) -> (Value, String) {
    folder.write("runs", "");
    // A file that has only just changed is not trusted to stay as it is.
    std::thread::sleep(Duration::from_millis(100));
    let mut command = folder.command(&format!("{arguments} --format json -j1"));
    let run = Run::of(command.env("INLINEWHY_NO_SANDBOX", "1"));
    assert!(run.status < 2, "{run:?}");
    (run.json(), folder.read("runs").trim().replace('\n', ", "))
}

#[test]
fn a_command_runs_again_only_when_something_that_it_read_has_changed() {
    let folder = project();
    let (first, steps) = run(&folder, "check -p . --all");
    assert_eq!(steps, "compile a.c, compile b.c");
    folder.write("far/h.h", leaf(""));
    folder.write("near/unrelated.h", "");
    assert_eq!(run(&folder, "check -p . --all"), (first, String::new()));
    assert_eq!(run(&folder, "explain -p . --callee leaf").1, "");
    assert_eq!(run(&folder, "check -p . --no-cache").1, "compile a.c, compile b.c");

    for (header, attributes, rule) in
        [("far/h.h", "noinline", "noinline-callee"), ("near/h.h", "", "too-costly")]
    {
        folder.write(header, leaf(attributes));
        let (report, steps) = run(&folder, "explain -p . --callee leaf");
        assert_eq!((&*steps, &report["findings"][0]["rule"]), ("compile a.c", &json!(rule)));
    }
    for (file, text) in
        [("flags", "-O3".to_owned()), ("job", format!("{JOB}\n")), ("clang", format!("{DRIVER}\n"))]
    {
        folder.write(file, text);
        assert_eq!(run(&folder, "check -p .").1, "compile a.c, compile b.c", "{file}");
    }
}

#[test]
fn a_header_s_users_are_found_from_the_records() {
    let folder = project();
    assert_eq!(run(&folder, "check -p . far/h.h").1, "preprocess a.c, preprocess b.c, compile a.c");
    assert_eq!(run(&folder, "check -p . far/h.h").1, "");
    folder.write("far/h.h", leaf("noinline"));
    assert_eq!(run(&folder, "check -p . far/h.h").1, "preprocess a.c, compile a.c");
}

#[test]
fn damaged_ir_in_the_cache_is_made_again() {
    let folder = project();
    let (first, _) = run(&folder, "check -p . --all");
    for entry in fs::read_dir(folder.cache().join("inlinewhy-scans/ir")).unwrap() {
        fs::write(entry.unwrap().path(), "").unwrap();
    }
    assert_eq!(run(&folder, "check -p . --all"), (first, "compile a.c, compile b.c".to_owned()));
}

#[test]
fn what_is_kept_gives_the_same_answers() {
    let folder = project();
    let answer = |arguments: &str| {
        let findings = run(&folder, &format!("explain --callee leaf {arguments}")).0["findings"].take();
        assert_eq!(findings.as_array().unwrap().len(), 1);
        ["rule", "evidence", "fixes"].map(|key| findings[0][key].clone())
    };
    let first = answer("-p . --keep ir");
    assert_eq!([answer("ir"), answer("ir/after")], [first.clone(), first]);
    assert!(folder.run("triage ir/remarks --ir ir/after --all").words().contains("2360 against"));
}
