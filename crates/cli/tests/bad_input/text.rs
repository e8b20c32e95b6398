//! Text from users' files stays text, and reads the same however it was saved.

use crate::refusal;
use crate::support::{Folder, fixture};

const FORMATS: [&str; 5] = ["human", "json", "sarif", "github", "html"];

#[test]
fn no_name_can_drive_the_terminal_or_forge_an_annotation() {
    let folder = Folder::new();
    // The words make some line of wrapped prose start with a command.
    let name =
        format!("\x1b[2J\u{9b}\x7f\r\n::error::forged ##[error]forged{}", " ::error::forged".repeat(9));
    let quoted: String = name.bytes().map(|byte| format!("\\{byte:02X}")).collect();
    let mut module = refusal(&format!("f{quoted}"), &format!("g{quoted}"), &format!("{quoted}.c"));
    module = module.replace("+avx2", &format!("+avx2,+{quoted}"));
    folder.write(format!("in/{name}.ll"), module);
    folder.write("clean.ll", "define void @f() { ret void }");
    folder.write("in/plain.ll", refusal("f", "g", "::error::forged.c"));
    folder.write(format!("in/{name}.bc"), "damaged");
    folder.write(format!("{name}.c"), name.replace(['\r', '\n'], ""));
    let line = name.replace(['\r', '\n', '\x1b'], "");
    let remark = format!(
        "{line}.c:1:1: remark: '{line}' not inlined into 'f' because it should never be inlined (cost=never): {line}"
    );
    folder.write(
        "a.log",
        format!("{remark} [-Rpass-missed=inline]\n{line} not inlined into [-Rpass-missed=inline]\n"),
    );
    folder.capped("check in --all --format json --output stored.json");
    let reports = [
        "check in --all",
        "scan in --all",
        "merge stored.json",
        "explain in",
        "diff clean.ll in --all",
        "triage a.log --all",
    ];
    let commands =
        reports.iter().flat_map(|command| FORMATS.map(|format| format!("{command} --format {format}")));
    for command in
        commands.chain(["human", "json", "dot"].map(|format| format!("edges in --format {format}")))
    {
        let run = folder.capped(&command);
        assert!(run.stdout.contains("forged"), "{command}: {run:?}");
        for line in run.stdout.split('\n').chain(run.stderr.split('\n')) {
            let is_command = line.trim_start().starts_with("::error::forged") || line.contains("##[");
            assert!(
                !is_command && !line.contains(|c: char| c.is_control() && c != '\t'),
                "{command}: {line:?}"
            );
        }
    }
}

#[test]
fn files_saved_on_windows_read_the_same() {
    let folder = Folder::new();
    let module = String::from_utf8(fixture("corpus/rust-closure-loses-features/input.ll")).unwrap();
    folder.write("a.ll", &module);
    let remarks = |name| String::from_utf8(fixture(&format!("crates/remarks/tests/data/{name}"))).unwrap();
    let database =
        "[\n{\"directory\": \".\", \"file\": \"é.c\", \"command\": \"./no-compiler-é -c é.c\"}\n]\n";
    for (command, text, expected) in [
        ("check", module, "1 warning"),
        ("triage --all", remarks("misses.log"), "remarks"),
        ("triage --all", remarks("misses.opt.yaml"), "remarks"),
        ("check a.ll --config", "[[allow]]\ncallee = '*'\nreason = 'é'\n".to_owned(), "allowed"),
        ("check a.ll --baseline", folder.capped("check a.ll --format json").stdout, "in the baseline"),
        ("check -p", database.to_owned(), "no-compiler-é"),
    ] {
        let run = |bytes: &[u8]| {
            folder.write("où ça/le fichier", bytes);
            folder.capped(&format!("{command} 'où ça/le fichier'"))
        };
        let plain = run(text.as_bytes());
        assert!(plain.stdout.contains(expected) || plain.stderr.contains(expected), "{plain:?}");
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let little: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = windows.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [windows.as_bytes(), &windows.as_bytes()[3..], &little, &big] {
            assert_eq!(run(bytes), plain, "{command}");
        }
    }
}
