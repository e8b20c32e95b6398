//! Generates `docs/rules.md` from the rules' own manuals.

use anyhow::Result;
use inlinewhy_core::rules::{self, Manual, Rule};

use super::Mode;

pub fn run(mode: &Mode) -> Result<()> {
    mode.update("docs/rules.md", &page())
}

fn page() -> String {
    let mut page: String = "<!-- Generated from the rules' sources by `cargo xtask docs`. -->\n\n# Rules\n\n\
                            `inlinewhy rules ID` prints the same entries.\n\n| Rule | Finds |\n|---|---|\n"
        .to_owned();
    for rule in rules::all() {
        page += &format!("| [`{0}`](#{0}) | {1} |\n", rule.id, rule.manual.summary.replace('|', "\\|"));
    }
    page.extend(rules::all().iter().map(|rule| section(rule)));
    page
}

fn section(rule: &Rule) -> String {
    let manual: &Manual = &rule.manual;
    let mut section: String = format!("\n## {}\n\n{}\n\n", rule.id, manual.what);
    let mirrors: String = match manual.mirrors {
        name if name.is_empty() || name.contains('`') => name.to_owned(),
        name => format!("`{name}`"),
    };
    let facts: [(&str, &str); 4] = [
        ("Why", manual.why),
        ("Versions", manual.versions),
        ("Fix", manual.fix),
        ("In LLVM's source", &mirrors),
    ];
    for (heading, text) in facts.into_iter().filter(|(_, text)| !text.is_empty()) {
        section += &format!("- **{heading}:** {text}\n");
    }
    if !manual.example.trim().is_empty() {
        section +=
            &format!("\nUnder LLVM {}:\n\n```llvm\n{}\n```\n", manual.example_llvm, manual.example.trim());
    }
    section
}
