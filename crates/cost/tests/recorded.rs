//! Replays what LLVM 15 to 23 said of the modules in `cases/`. `cargo xtask record` writes the table.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use inlinewhy_cost::{Analyzer, Explanation, NoFigure, OptLevel, Settings, Site, WhatIf};
use inlinewhy_ir::Module;

fn read(file: &str) -> Module {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").join(file);
    inlinewhy_ir::read(fs::read(path).unwrap()).unwrap().remove(0)
}

fn settings(llvm: u32, options: &str) -> Settings {
    let mut settings = Settings::new(llvm, OptLevel::O2);
    for option in options.split_whitespace() {
        match option.strip_prefix("-O") {
            Some(level) => settings.level = level.parse().unwrap(),
            None => assert!(settings.flags.read(option), "{option}"),
        }
    }
    settings
}

/// The first call of a function that has a body.
fn first_call<'a>(analyzer: &'a Analyzer<'a>, caller: &str) -> Site<'a> {
    let (id, ..) = analyzer.module().functions().find(|(_, symbol, _)| &*symbol.name == caller).unwrap();
    let mut sites = (0..).map(|call| analyzer.site(id, call));
    sites.find(|site| site.analyze(&WhatIf::default()) != Err(NoFigure::NoBody)).unwrap()
}

fn agrees(Explanation { analysis, .. }: &Explanation, recorded: &str) -> bool {
    match (analysis.obstacle, analysis.is_worth_its_size) {
        (Some(obstacle), _) => recorded == obstacle.kind.llvm_reason(),
        (_, Some(is_worth)) => recorded == if is_worth { "benefit over cost" } else { "cost over benefit" },
        _ => recorded == format!("{}/{}", analysis.cost, analysis.threshold),
    }
}

#[test]
fn the_model_repeats_every_recorded_figure_and_its_reasons_add_up() {
    let mut modules: HashMap<&str, Module> = HashMap::new();
    let (mut checked, mut misses) = (0, Vec::new());
    for line in include_str!("figures.tsv").lines().skip(1) {
        let [file, options, caller, first, last, recorded] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("malformed: {line}");
        };
        let module = modules.entry(file).or_insert_with(|| read(file));
        for llvm in first.parse::<u32>().unwrap()..=last.parse().unwrap() {
            let analyzer = Analyzer::new(module, settings(llvm, options));
            let site = first_call(&analyzer, caller);
            let explanation = site.explain(&WhatIf::default()).unwrap();
            let analysis = explanation.analysis;
            if !agrees(&explanation, recorded) {
                misses.push(format!("{file} {options} {caller}, LLVM {llvm}: {recorded}, but {analysis:?}"));
            }
            assert_eq!(site.analyze(&WhatIf::default()), Ok(analysis), "{line}");
            assert_eq!(explanation.steps.last().unwrap().threshold, analysis.threshold, "{line}");
            let rows = site.breakdown(&explanation).unwrap();
            assert_eq!(rows.iter().map(|row| row.cost).sum::<i32>(), analysis.cost, "{line}");
            checked += 1;
        }
    }
    assert!(misses.is_empty(), "{}", misses.join("\n"));
    assert!(checked > 1000, "only {checked} figures");
}
