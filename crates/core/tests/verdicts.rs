//! Replays the verdicts of the real inliner that `cargo xtask record` wrote down.

use std::collections::BTreeMap;
use std::fs;
use std::ops::RangeInclusive;
use std::path::Path;

use inlinewhy_core::{Edge, Input, Options, Program, Verdict};
use inlinewhy_targets::NEWEST_LLVM;

/// The probes whose verdict rests on what we do not model, and the releases in which it does.
const UNKNOWN: [(&str, RangeInclusive<u32>); 2] = [
    // Who uses a label's address.
    ("probes/body-asm-goto-address-operand.ll", 15..=22),
    // The names that LLVM upgrades.
    ("probes/x86-abi-intrinsic-retired.ll", 22..=NEWEST_LLVM),
];

fn options(text: &str, llvm: u32) -> Options {
    let flags = text.lines().find_map(|line| line.strip_prefix("; flags:")).unwrap_or_default();
    let value = |flag: &str| flags.split(' ').skip_while(|&word| word != flag).nth(1);
    let mut options = Options::default();
    options.llvm = Some(llvm);
    options.cpu = Some(value("--cpu").unwrap_or("generic").into());
    options.amdgpu_max_blocks = value("--amdgpu-inline-max-bb").map(|limit| limit.parse().unwrap());
    options
}

fn in_llvm_words(edge: Option<&Edge<'_>>) -> &'static str {
    match edge.map(|edge| (edge.verdict, edge.llvm_reason)) {
        Some((Verdict::Eligible | Verdict::Forced, _)) => "inlined",
        Some((Verdict::Refused, Some(reason))) => reason,
        Some((Verdict::Refused, None)) | None => "no remark",
        Some(_) => "unknown",
    }
}

#[test]
fn verdicts_and_reasons_are_llvms() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/verdicts");
    let table = fs::read_to_string(folder.join("verdicts.tsv")).unwrap();
    let mut files: BTreeMap<&str, BTreeMap<u32, Vec<[&str; 3]>>> = BTreeMap::new();
    for line in table.lines().filter(|line| !line.starts_with('#')) {
        let [file, caller, callee, releases, verdict] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("bad line: {line}");
        };
        let (first, last) = releases.split_once('-').unwrap();
        for llvm in first.parse().unwrap()..=last.parse().unwrap() {
            let unknown = UNKNOWN.iter().any(|(probe, releases)| *probe == file && releases.contains(&llvm));
            let verdict = if unknown { "unknown" } else { verdict };
            files.entry(file).or_default().entry(llvm).or_default().push([caller, callee, verdict]);
        }
    }
    assert!(files.len() > 400, "the table lost its rows");

    let mut misses = Vec::new();
    for (file, releases) in files {
        let text = fs::read_to_string(folder.join(file)).unwrap();
        let modules =
            inlinewhy_ir::read(text.clone().into_bytes()).unwrap_or_else(|error| panic!("{file}: {error}"));
        for (llvm, calls) in releases {
            let edges =
                Program::new(Input { name: file, module: &modules[0] }, &options(&text, llvm)).edges();
            for [caller, callee, expected] in calls {
                let ours =
                    in_llvm_words(edges.iter().find(|edge| (edge.caller, edge.callee) == (caller, callee)));
                if ours != expected {
                    misses
                        .push(format!("{file}, {caller}, LLVM {llvm}: expected `{expected}`, got `{ours}`"));
                }
            }
        }
    }
    assert!(misses.is_empty(), "{} misses:\n{}", misses.len(), misses.join("\n"));
}
