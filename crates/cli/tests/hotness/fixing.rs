//! `--fix` by a profile, with the real rustc.
#![cfg(all(unix, target_arch = "x86_64"))]

use serde_json::Value;

use crate::callgrind;
use crate::support::Folder;

const RUSTC: &str = "-- rustc -O -Ccodegen-units=1 --edition=2021 --crate-type=lib lib.rs";

/// A function with this many stores, and then the `rest`.
fn function(name: &str, stores: usize, rest: &str) -> String {
    let store = |at: usize| format!("    unsafe {{ out.write_volatile(x ^ {at}) }};\n");
    format!("fn {name}(out: *mut u32, x: u32) {{\n{}{rest}}}\n", String::from_iter((0..stores).map(store)))
}

/// `run` calls each of them three times.
fn library(functions: &[String], called: &[&str]) -> String {
    let calls = called.iter().flat_map(|name| (1..4).map(move |at| format!("    {name}(out, x * {at});\n")));
    format!("{}pub {}", functions.concat(), function("run", 0, &String::from_iter(calls)))
}

fn fix(folder: &Folder, flags: &str) -> Value {
    folder.run(&format!("check --hotness run.out --fix --format json {flags} {RUSTC}")).json()
}

fn forced(folder: &Folder) -> Vec<String> {
    let text = folder.read("lib.rs");
    text.split("#[inline(always)]\nfn ")
        .skip(1)
        .map(|rest| rest[..rest.find('(').unwrap()].to_owned())
        .collect()
}

#[test]
fn the_budget_goes_to_the_best_saving_for_its_bytes() {
    let functions = [function("lesser", 60, ""), function("better", 61, ""), function("idle", 62, "")];
    let text = library(&functions, &["lesser", "better", "idle"]);
    let profile = callgrind(
        &[("lib::run", 1000), ("lib::lesser", 20_000), ("lib::better", 60_000)],
        &[("lib::run", "lib::lesser", 200), ("lib::run", "lib::better", 600)],
    );
    let folder = Folder::with(&[("lib.rs", &text), ("run.out", &profile)]);

    let report = fix(&folder, "--max-growth 0");
    assert!(report["fixing"]["left"][0]["reasons"].to_string().contains("--max-growth"), "{report}");
    assert_eq!(folder.read("lib.rs"), text);

    // Each is a third of the code, and is there three times afterwards.
    folder.write("inlinewhy.toml", "[hotness]\nmax-growth-percent = 90\n");
    let fixing = &fix(&folder, "")["fixing"];
    let bytes = |key: &str| fixing[key].as_u64().unwrap();
    assert_eq!(forced(&folder), ["better"]);
    assert!(bytes("code_bytes_after") <= bytes("code_bytes_before") + bytes("max_growth_bytes"), "{fixing}");
    assert!(fixing["share"].as_f64() > Some(0.01), "{fixing}");

    fix(&folder, "--max-growth 200");
    assert_eq!(forced(&folder), ["lesser", "better"]);
}

/// `inner` is inlined only because it has one call, and forcing `outer` makes that three.
#[test]
fn a_function_that_would_become_a_call_is_forced_too() {
    let functions = [function("outer", 2, "    inner(out, x);\n"), function("inner", 60, "")];
    let profile =
        callgrind(&[("lib::run", 3000), ("lib::outer", 60_000)], &[("lib::run", "lib::outer", 600)]);
    let text = library(&functions, &["outer"]).replace("fn outer", "#[inline(never)]\nfn outer");
    let folder = Folder::with(&[("lib.rs", &text), ("run.out", &profile)]);

    assert!(fix(&folder, "")["fixing"]["left"][0]["reasons"].to_string().contains("needs --unsafe-fixes"));
    let report = fix(&folder, "--unsafe-fixes --max-growth 500");
    assert_eq!(forced(&folder), ["outer", "inner"], "{report}");
    assert_eq!(report["fixing"]["applied"][0]["fixes"][0]["edits"].as_array().unwrap().len(), 2);
}

#[test]
fn a_fix_that_only_trades_one_call_for_another_is_refused() {
    let inner = format!("macro_rules! make {{ () => {{ {} }} }}\nmake!();\n", function("inner", 60, ""));
    let text = library(&[function("outer", 2, "    inner(out, x);\n"), inner], &["outer"]);
    let profile =
        callgrind(&[("lib::run", 3000), ("lib::outer", 60_000)], &[("lib::run", "lib::outer", 600)]);
    let folder = Folder::with(&[("lib.rs", &text), ("run.out", &profile)]);
    let report = fix(&folder, "--max-growth 500");
    assert!(report["fixing"]["left"][0]["reasons"].to_string().contains("no longer inlined"), "{report}");
    assert_eq!(folder.read("lib.rs"), text);
}

#[test]
fn the_calls_of_a_function_that_was_inlined_since_the_run_keep_their_counts() {
    let functions = [
        function("outer", 1, "    inner(out, x);\n"),
        format!("#[inline(never)]\n{}", function("inner", 2, "")),
    ];
    let profile = callgrind(
        &[("lib::run", 3000), ("lib::outer", 3000), ("lib::inner", 3000)],
        &[("lib::run", "lib::outer", 600), ("lib::outer", "lib::inner", 600)],
    );
    let folder = Folder::with(&[("lib.rs", &library(&functions, &["outer"])), ("run.out", &profile)]);
    let report = folder.run(&format!("check --hotness run.out --format json {RUSTC}")).json();
    let finding = &report["findings"][0];
    assert!(finding["caller"]["name"] == "lib::run" && finding["heat"]["calls"] == 600, "{report}");
}
