//! The decoder is no verifier, so the model meets operands of the wrong type and values used too early.

use std::fs;
use std::path::Path;

use inlinewhy_cost::{Analyzer, OptLevel, Settings, WhatIf, remedies};
use inlinewhy_ir::Module;

/// Returns how many calls had a figure.
fn ask_everything(module: &Module, llvm: u32) -> usize {
    let analyzer = Analyzer::new(module, Settings::new(llvm, OptLevel::O3));
    let mut answered = 0;
    for (id, _, function) in module.functions() {
        for site in
            (0..function.body.as_ref().map_or(0, |body| body.calls.len())).map(|call| analyzer.site(id, call))
        {
            let Ok(explanation) = site.explain(&WhatIf::default()) else { continue };
            let rows = site.breakdown(&explanation).unwrap();
            let sum: i64 = rows.iter().map(|row| i64::from(row.cost)).sum();
            assert_eq!(sum, explanation.analysis.cost.into());
            assert!(remedies(&[site]).unwrap().iter().all(|remedy| remedy.after.is_inlined()));
            answered += 1;
        }
    }
    answered
}

/// Words of one kind can stand for each other and still parse.
fn kind(word: &str) -> u8 {
    const TYPES: [&str; 9] = ["i1", "i8", "i32", "i64", "i200", "ptr", "double", "float", "half"];
    match word {
        _ if word.starts_with('%') => 1,
        _ if word.starts_with('@') => 2,
        _ if word.parse::<i128>().is_ok() => 3,
        _ if TYPES.contains(&word) => 4,
        _ => 0,
    }
}

#[test]
fn no_swap_of_names_types_or_numbers_makes_the_model_panic() {
    const ODD: [&str; 7] =
        ["i200", "half", "0", "-1", "2147483647", "9223372036854775807", "-9223372036854775808"];
    let rounds = std::env::var("INLINEWHY_DAMAGE_ROUNDS").map_or(60, |rounds| rounds.parse().unwrap());
    let mut answered = 0;
    for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")).unwrap() {
        let text = fs::read_to_string(file.unwrap().path()).unwrap().replace(',', " , ").replace(')', " ) ");
        let text = text.replace('\n', " \n ").replace('(', " ( ");
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..rounds {
            let mut words: Vec<&str> = text.split(' ').filter(|word| !word.is_empty()).collect();
            for _ in 0..random.usize(1..12) {
                let at = random.usize(..words.len());
                let near = words[at.saturating_sub(40)..words.len().min(at + 40)].iter().copied().chain(ODD);
                let alike: Vec<&str> =
                    near.filter(|&word| kind(word) != 0 && kind(word) == kind(words[at])).collect();
                words[at] = random.choice(alike).unwrap_or(words[at]);
            }
            for module in inlinewhy_ir::read(words.join(" ").into_bytes()).unwrap_or_default() {
                answered += ask_everything(&module, random.u32(15..=23));
            }
        }
    }
    assert!(answered > 1000, "only {answered} calls were left whole");
}
