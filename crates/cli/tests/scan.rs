//! `scan`, `merge`, the cache, baselines and the formats for CI, run as a user runs them.

mod support;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};
use support::{Folder, Run, project_file};

fn module(caller: &str) -> String {
    format!(
        "source_filename = \"a.c\"\ntarget triple = \"x86_64-unknown-linux-gnu\"\n\
         define void @helper() \"target-features\"=\"+fma\" {{ ret void }}\n\
         define void @\"{caller}\"() {{\n  call void @helper()\n  ret void\n}}\n"
    )
}

/// A folder whose `build/` has twelve modules with one warning each, copies of four, and a text file.
fn tree() -> Folder {
    let tree = Folder::new();
    (0..12).for_each(|n| tree.write(format!("build/{n}.ll"), module(&format!("f{n}"))));
    (0..4).for_each(|n| tree.write(format!("build/copy/{n}.data"), module(&format!("f{n}"))));
    tree.write("build/notes.txt", "Nothing here.");
    tree
}

impl Folder {
    fn shards(&self, flags: &str) {
        for n in 1..=3 {
            let run = self.run(&format!("scan build --shard {n}/3 {flags} --format json -o {n}.json"));
            let (status, text) = (run.status, run.text());
            assert!(status < 2, "{text}");
        }
    }
}

fn count(list: &Value) -> usize {
    list.as_array().unwrap().len()
}

#[test]
fn files_are_found_by_content_counted_and_ranked() {
    let tree = tree();
    tree.write("build/other.ll", module("g").replace("helper", "other"));
    let run = tree.run("scan build --no-cache");
    let (status, text) = (run.status, run.text());
    assert_eq!(status, 1);
    for part in
        ["By rule", "By callee", "By module", "Passed over 1 file without bitcode, 4 duplicate modules."]
    {
        assert!(text.contains(part), "{text}");
    }
    assert!(!tree.cache().exists());
    tree.write("empty/notes.txt", "Nothing here.");
    let run = tree.run("scan empty --no-cache");
    let (status, text) = (run.status, run.text());
    assert!(status == 2 && text.contains("-emit-llvm"), "{text}");
}

#[test]
fn a_cut_file_is_one_error_among_the_findings() {
    let tree = tree();
    tree.write("build/cut.o", &fs::read(project_file("corpus/delta-features/full.bc")).unwrap()[..1000]);
    let report = tree.json("scan build --no-cache");
    assert_eq!((count(&report["findings"]), count(&report["errors"])), (12, 1));
    assert_eq!(report["errors"][0]["path"], "build/cut.o");
    assert_eq!(tree.run("scan build --no-cache").status, 2);
}

#[cfg(unix)]
#[test]
fn loops_end_and_a_thin_archive_reads_only_regular_files() {
    let tree = tree();
    std::os::unix::fs::symlink("..", tree.path("build/copy/up")).unwrap();
    assert!(Command::new("mkfifo").arg(tree.path("pipe")).status().unwrap().success());
    tree.write("outside", module("g"));
    let header = |name: &str| format!("{name:<16}{:<12}{:<6}{:<6}{:<8}{:<10}`\n", 0, 0, 0, 644, 0);
    tree.write("thin.a", format!("!<thin>\n{}{}", header("pipe/"), header("outside/")));
    let report = tree.json("check build thin.a");
    assert_eq!(count(&report["findings"]), 13);
    assert_eq!(report["errors"], json!([{"path": "thin.a", "message": "member pipe: not a regular file"}]));
}

#[test]
fn merged_shards_equal_the_unsharded_report() {
    let tree = tree();
    tree.write("inlinewhy.toml", "[[allow]]\ncaller = \"f1*\"\nreason = \"known\"\n");
    tree.run("scan build --no-cache --format json -o old.json");
    fs::remove_file(tree.path("build/7.ll")).unwrap();
    tree.write("build/new.ll", module("g"));
    for flags in ["--no-cache", "--no-cache --link", "--no-cache --baseline old.json"] {
        tree.shards(flags);
        assert_eq!(
            tree.json("merge 3.json 1.json 2.json"),
            tree.json(&format!("scan build {flags}")),
            "{flags}"
        );
    }
    let summary = &tree.json("merge 1.json 2.json 3.json")["summary"];
    assert_eq!([&summary["known"], &summary["fixed"], &summary["allowed"]], [8, 1, 3]);
}

#[test]
fn merge_notices_a_missing_repeated_or_foreign_shard() {
    let tree = tree();
    tree.shards("--no-cache");
    tree.run("scan build --no-cache --shard 3/3 --llvm 19 --format json -o other.json");
    for (reports, words) in [
        ("1.json 3.json", "shard 2/3: missing"),
        ("1.json 2.json 3.json 2.json", "shard 2/3 is repeated"),
        ("1.json 2.json other.json", "other files or options"),
    ] {
        let run = tree.run(&format!("merge {reports}"));
        let (status, text) = (run.status, run.text());
        assert!(status == 2 && text.contains(words), "{text}");
    }
    tree.run("merge 1.json 2.json 3.json --format json -o all.json");
    assert_eq!(tree.json("merge 1.json --baseline all.json")["summary"]["fixed"], Value::Null);
}

#[test]
fn the_cache_never_changes_the_report() {
    let tree = tree();
    // Large enough to be found by its content after a move.
    tree.write("build/large.ll", module("large") + &"; padding\n".repeat(14_000));
    let agrees =
        |arguments: &str| assert_eq!(tree.json(arguments), tree.json(&format!("{arguments} --no-cache")));
    std::thread::scope(|scope| {
        [(); 2].map(|()| scope.spawn(|| agrees("scan build"))).map(|scan| scan.join().unwrap())
    });
    let entries = || -> Vec<PathBuf> {
        fs::read_dir(tree.cache().join("inlinewhy-scans"))
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .collect()
    };
    assert!(!entries().is_empty());

    // The same size and the same time, but other contents.
    let modified = fs::metadata(tree.path("build/5.ll")).unwrap().modified().unwrap();
    tree.write("build/5.ll", module("g5"));
    fs::File::open(tree.path("build/5.ll")).unwrap().set_modified(modified).unwrap();
    agrees("scan build");
    agrees("scan build --llvm 15");
    agrees("scan build --link");
    fs::rename(tree.path("build"), tree.path("moved")).unwrap();
    agrees("scan moved");

    fs::remove_dir_all(tree.cache()).unwrap();
    // Files that have only just changed are cached in another way.
    std::thread::sleep(std::time::Duration::from_millis(100));
    agrees("scan moved -j1");
    let text = |entry: &PathBuf| String::from_utf8_lossy(&fs::read(entry).unwrap()).into_owned();
    let damaged = || entries().iter().filter(|entry| text(entry).contains("broken")).count();
    for entry in entries() {
        let mut bytes = fs::read(&entry).unwrap();
        if let Some(at) = bytes.windows(6).position(|word| word == b"helper") {
            bytes[at..at + 6].copy_from_slice(b"broken");
        }
        fs::write(entry, bytes).unwrap();
    }
    // One pack for the folder's files, and the large one once more under its content.
    assert_eq!(damaged(), 2);
    agrees("scan moved");
    assert_eq!(damaged(), 0);
}

#[test]
fn shards_add_to_one_pack_and_a_rescan_leaves_it_alone() {
    let tree = tree();
    std::thread::sleep(std::time::Duration::from_millis(100));
    let stored = || -> Vec<(PathBuf, Vec<u8>)> {
        let entries = fs::read_dir(tree.cache().join("inlinewhy-scans")).unwrap();
        let paths =
            entries.map(|entry| entry.unwrap().path()).filter(|path| path.metadata().unwrap().len() > 0);
        let mut files = Vec::from_iter(paths.map(|path| (path.clone(), fs::read(path).unwrap())));
        files.sort();
        files
    };
    tree.json("scan build --shard 1/2");
    let first = stored();
    tree.json("scan build --shard 2/2");
    let both = stored();
    assert!(both[0].1.len() > first[0].1.len());
    assert_eq!(tree.json("scan build"), tree.json("scan build --no-cache"));
    assert_eq!(stored(), both);
}

#[test]
fn a_stored_report_of_schema_1_opens_whole_and_a_newer_one_is_refused() {
    // Every key and value must survive. Never regenerate the file: users have reports like it.
    fn holds(new: &Value, old: &Value) -> bool {
        match old {
            Value::Object(keys) => keys.iter().all(|(key, value)| holds(&new[key], value)),
            Value::Array(items) => {
                count(new) == items.len() && (0..items.len()).all(|at| holds(&new[at], &old[at]))
            }
            _ => new == old,
        }
    }
    let tree = tree();
    let text = fs::read_to_string(project_file("crates/cli/tests/reports/schema-1.json")).unwrap();
    tree.write("old.json", &text);
    assert!(holds(&tree.json("merge old.json"), &serde_json::from_str(&text).unwrap()));
    // Its fingerprints still match, so an upgrade does not make old findings new.
    tree.write("rust.ll", fs::read(project_file("corpus/rust-intrinsic-in-plain-fn/input.ll")).unwrap());
    assert_eq!(tree.json("check build/0.ll rust.ll --baseline old.json")["summary"]["known"], 2);

    tree.write("new.json", r#"{"schema": 2, "findings": {}}"#);
    let run = tree.run("check build --baseline new.json");
    let (status, text) = (run.status, run.text());
    assert!(status == 2 && text.contains("new.json: the report has schema 2"), "{text}");
}

#[test]
fn annotations_are_escaped_and_within_the_limit() {
    let tree = tree();
    (0..12).for_each(|n| tree.write(format!("odd/a,{n}.ll"), module(&format!("%\\0A::stop{n}"))));
    let text = tree.run("check odd --format github").text();
    let lines: Vec<&str> = text.lines().collect();
    assert!(
        lines[..10]
            .iter()
            .all(|line| line.starts_with("::warning file=odd/a%2C") && line.contains("%25\\n::stop"))
    );
    assert!(lines[10].starts_with("Left out 2 more annotations") && lines.len() == 12, "{text}");
}

#[test]
fn sarif_names_files_from_the_top_of_the_checkout() {
    let tree = tree();
    tree.write(".git/HEAD", "");
    for name in ["input.ll", "lib.rs"] {
        tree.write(
            format!("my crate/{name}"),
            fs::read(project_file("corpus/rust-intrinsic-in-plain-fn").join(name)).unwrap(),
        );
    }
    let mut command = tree.command("check . ../build/0.ll --format=sarif");
    let sarif = Run::of(command.current_dir(tree.path("my crate"))).json();
    let mut uris: Vec<&str> = (sarif["runs"][0]["results"].as_array().unwrap().iter())
        .map(|result| result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].as_str().unwrap())
        .collect();
    uris.sort();
    assert_eq!(uris, ["build/0.ll", "my%20crate/lib.rs"]);
}

#[test]
fn sarif_stops_at_the_limit_and_says_so() {
    let tree = tree();
    let finding = r#"{"rule":"r","severity":"warning","outcome":"stays","callee":{"symbol":"f","name":"f"},
                      "message":"[a](b) {0}","group":"g","fingerprint":"p"}"#;
    tree.write("many.json", format!(r#"{{"schema":1,"findings":[{}]}}"#, vec![finding; 25_002].join(",")));
    let text = tree.run("merge many.json --format sarif").text();
    assert_eq!(text.matches(r#""text":"\\[a\\](b) {{0}}""#).count(), 25_000);
    assert!(text.ends_with("note: left out 2 findings, past GitHub's limits on SARIF\n"));
}

#[test]
fn a_rule_that_the_baseline_lacks_fails_nothing() {
    let tree = tree();
    let mut old = tree.json("scan build --no-cache");
    old["findings"] = json!([]);
    tree.write("renewed.json", old.to_string());
    old["rules"].as_array_mut().unwrap().retain(|rule| rule != "missing-target-feature");
    tree.write("old.json", old.to_string());
    tree.run("scan build --no-cache --format json -o new.json");
    for (baseline, expected) in [("old.json", 0), ("renewed.json", 1)] {
        tree.shards(&format!("--no-cache --baseline {baseline}"));
        for command in [
            format!("check build --baseline {baseline}"),
            "merge 1.json 2.json 3.json".to_owned(),
            format!("merge new.json --baseline {baseline}"),
            format!("diff {baseline} new.json"),
            format!("diff {baseline} build"),
        ] {
            let run = tree.run(&command);
            let (status, text) = (run.status, run.text());
            assert!(text.contains("[missing-target-feature] Warning"), "{command}: {text}");
            assert_eq!(
                (status, text.contains("without this rule")),
                (expected, expected == 0),
                "{command}: {text}"
            );
        }
    }
}
