//! Lost and gained inlines, in `diff` and against a baseline.

mod support;

use serde_json::Value;
use support::{Folder, Run, fixture};

const STORE: &str = "  store volatile i32 %x, ptr @sink, !dbg !";

/// What becomes of the calls to `slot`.
#[derive(Clone, Copy, PartialEq)]
enum Slot {
    Inlined,
    TooLarge,
    Elsewhere,
}

/// Optimised IR with debug information, in which `user` uses `slot` this many times, in a loop or not.
fn module(file: &str, slot: Slot, uses: usize, has_loop: bool) -> String {
    let mut nodes = format!(
        "!llvm.dbg.cu = !{{!0}}\n!llvm.module.flags = !{{!2}}\n!2 = !{{i32 2, !\"Debug Info Version\", i32 3}}
         !0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: true, emissionKind: FullDebug)
         !1 = !DIFile(filename: \"{file}.c\", directory: \"\")
         !3 = distinct !DISubprogram(name: \"slot\", file: !1, line: 1, unit: !0, spFlags: DISPFlagDefinition)
         !4 = distinct !DISubprogram(name: \"{file}_user\", file: !1, line: 5, unit: !0, spFlags: DISPFlagDefinition)
         !5 = !DILocation(line: 2, scope: !3)\n"
    );
    let mut body = String::new();
    for (call, inside) in (0..uses).map(|at| (10 + 2 * at, 11 + 2 * at)) {
        nodes += &format!(
            "!{call} = distinct !DILocation(line: {call}, scope: !4)\n\
             !{inside} = !DILocation(line: 2, scope: !3, inlinedAt: !{call})\n"
        );
        body += &match slot {
            Slot::Inlined => format!("{STORE}{inside}\n").repeat(3),
            _ => format!("  tail call void @slot(i32 %x), !dbg !{call}\n"),
        };
    }
    let callee = match slot {
        Slot::Elsewhere => "declare void @slot(i32)".to_owned(),
        _ => format!(
            "define linkonce_odr void @slot(i32 %x) local_unnamed_addr !dbg !3 {{\n{}  ret void\n}}",
            format!("{STORE}5\n").repeat(if slot == Slot::Inlined { 3 } else { 90 })
        ),
    };
    let next = if has_loop { "again" } else { "end" };
    format!(
        "source_filename = \"{file}.c\"\ntarget triple = \"x86_64-unknown-linux-gnu\"\n@sink = external global i32\n\
         {callee}\ndefine void @{file}_user(i32 %x, i1 %more) local_unnamed_addr !dbg !4 {{\n  br label %again\n\
         again:\n{body}  br i1 %more, label %{next}, label %end\nend:\n  ret void\n}}\n{nodes}"
    )
}

fn builds(old: &str, new: &str) -> Folder {
    let folder = Folder::with(&[("old/a.ll", old), ("new/a.ll", new)]);
    folder.run("scan old --format json -o old.json");
    folder
}

/// The severity, rule and title of each lost or gained inline.
fn changes(run: &Run) -> Vec<String> {
    let report = run.json();
    let all =
        report["findings"].as_array().unwrap().iter().filter(|it| it["evidence"]["change"] == "inlining");
    all.map(|it| ["severity", "rule", "title"].map(|key| it[key].as_str().unwrap()).join(" ")).collect()
}

#[test]
fn every_way_to_compare_names_the_callee_and_its_cost() {
    let folder = builds(&module("a", Slot::Inlined, 2, true), &module("a", Slot::TooLarge, 2, true));
    folder.run("scan new --format json -o new.json");
    for command in [
        "diff old new",
        "diff old/a.ll new/a.ll",
        "diff old.json new",
        "diff old.json new.json",
        "scan new --baseline old.json",
        "check new --baseline old.json",
        "merge new.json --baseline old.json",
    ] {
        let run = folder.run(&format!("{command} --format json"));
        let expected = "warning lost-inline `slot` was inlined everywhere, and now stays 2 calls; it costs 415 \
                        against a threshold of 337";
        assert_eq!((run.status, changes(&run)), (1, vec![expected.to_owned()]), "{command}");
    }
    // The loss is told once, and the report that told it is a clean baseline.
    folder.run("scan new --baseline old.json --format json -o tonight.json");
    let next = folder.run("scan new --baseline tonight.json --format json");
    assert_eq!((next.status, changes(&next), &next.json()["summary"]["fixed"]), (0, vec![], &0.into()));
}

#[test]
fn it_is_a_warning_in_a_loop_or_when_numerous_or_required() {
    for (uses, has_loop, settings, expected) in [
        (1, true, "", "warning"),
        (9, false, "", "note"),
        (10, false, "", "warning"),
        (1, false, "[[must-inline]]\ncallee = \"slot\"", "warning"),
    ] {
        let [old, new] = [Slot::Inlined, Slot::TooLarge].map(|slot| module("a", slot, uses, has_loop));
        let folder = builds(&old, &new);
        folder.write("inlinewhy.toml", settings);
        let found = changes(&folder.run("diff old new --format json"));
        assert!(matches!(&found[..], [only] if only.starts_with(expected)), "{uses} uses: {found:?}");
    }
}

#[test]
fn a_gain_is_a_note_and_new_code_is_nothing() {
    let (inlined, called) = (module("a", Slot::Inlined, 2, true), module("a", Slot::TooLarge, 2, true));
    let run = builds(&called, &inlined).run("diff old new --format json");
    assert_eq!(run.status, 0);
    assert_eq!(changes(&run), ["note gained-inline `slot` is now inlined in place of 2 calls"]);

    let folder = builds(&called, &module("a", Slot::TooLarge, 30, true));
    folder.write("new/b.ll", module("b", Slot::TooLarge, 30, true));
    let run = folder.run("scan new --all --baseline old.json --format json");
    assert_eq!((run.status, changes(&run)), (0, vec![]));
}

#[test]
fn a_callee_that_moved_is_one_finding_also_through_shards() {
    let folder = Folder::new();
    for file in ["a", "b", "c", "d", "e", "f"] {
        folder.write(format!("old/{file}.ll"), module(file, Slot::Inlined, 2, false));
        folder.write(format!("new/{file}.ll"), module(file, Slot::Elsewhere, 2, false));
    }
    folder.run("scan old --format json -o old.json");
    let whole = folder.run("scan new --baseline old.json --format json");
    assert_eq!(
        changes(&whole),
        ["warning lost-inline `slot` was inlined everywhere, and now stays 12 calls"]
    );
    assert_eq!(whole.json()["findings"][0]["evidence"]["causes"][0], "moved");
    for (for_shards, for_merge) in [("--baseline old.json", ""), ("", "--baseline old.json")] {
        for shard in 1..=3 {
            folder.run(&format!("scan new --shard {shard}/3 {for_shards} --format json -o {shard}.json"));
        }
        let merged = folder.run(&format!("merge 1.json 2.json 3.json {for_merge} --format json"));
        assert_eq!((merged.status, merged.json()), (1, whole.json()), "{for_shards}");
    }
}

#[test]
fn a_baseline_that_cannot_tell_says_so_and_fails_nothing() {
    let folder = builds(&module("a", Slot::Inlined, 2, true), &module("a", Slot::TooLarge, 2, true));
    let mut damaged: Value = serde_json::from_str(&folder.read("old.json")).unwrap();
    damaged["inlining"]["modules"]["old/a.ll"][0] = "AAAAAAAA".into();
    folder.write("damaged.json", damaged.to_string());
    folder.write("released.json", fixture("crates/cli/tests/released/outputs/clean.json"));
    for (baseline, words) in
        [("released.json", "did not record what was inlined"), ("damaged.json", "old/a.ll is damaged")]
    {
        let run = folder.run(&format!("scan new/a.ll --baseline {baseline}"));
        assert!(run.status == 0 && run.words().contains(words), "{run:?}");
    }
}

#[test]
fn a_dropped_attribute_fails_only_where_source_and_compiler_are_the_same() {
    let module = |attribute: &str, more: &str, compiler: u32| {
        format!(
            "target triple = \"x86_64-unknown-linux-gnu\"\ndeclare void @use(ptr)\n\
             define void @f(ptr %p) local_unnamed_addr {{\n{more}  tail call void @use(ptr {attribute} %p)\n  ret void\n}}\n\
             !llvm.ident = !{{!0}}\n!0 = !{{!\"clang version {compiler}.1.0\"}}\n"
        )
    };
    for (more, compiler, status) in [("", 22, 1), ("  store i32 0, ptr %p\n", 22, 0), ("", 21, 0)] {
        let run = builds(&module("nonnull", "", 22), &module("", more, compiler)).run("diff old new");
        assert_eq!((run.status, run.text().contains("nonnull")), (status, status == 1), "{run:?}");
    }
}
