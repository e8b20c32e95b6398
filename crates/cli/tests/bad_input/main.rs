//! Damaged, oversized and oddly named input, through the real binary under caps on memory and time.
#![cfg(target_os = "linux")]

mod damage;
mod files;
mod text;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// 2 GiB, and a minute of processor time for a debug build. `timeout` catches a run that blocks.
const CAPS: &str = "ulimit -v 2097152; ulimit -t 60";

/// A scratch folder to run in.
struct Folder(TempDir);

#[derive(Debug, PartialEq)]
struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

fn fixture(path: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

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

impl Folder {
    fn new() -> Folder {
        Folder(tempfile::Builder::new().prefix("dossier à ").tempdir().unwrap())
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(&name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    /// Runs a line of shell, in which `inlinewhy` is the binary under test.
    fn shell(&self, line: &str) -> Run {
        let script = format!("{CAPS}; inlinewhy() {{ timeout 300 \"$0\" \"$@\"; }}; {line}");
        let mut command = Command::new("sh");
        command.args(["-c", &script, env!("CARGO_BIN_EXE_inlinewhy")]).current_dir(self.0.path());
        // Each thread reserves address space, which the cap counts.
        command.env("MALLOC_ARENA_MAX", "1").env_remove("CLICOLOR_FORCE").env_remove("RUST_BACKTRACE");
        let output = command.env("XDG_CACHE_HOME", self.path(".cache")).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let run = Run {
            status: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        };
        assert!(
            run.status <= 2 && !run.stderr.contains("has a bug"),
            "{line}: {} {}",
            run.status,
            run.stderr
        );
        run
    }

    fn run(&self, arguments: &str) -> Run {
        self.shell(&format!("inlinewhy {arguments}"))
    }

    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{arguments} --format json")).stdout).unwrap()
    }
}
