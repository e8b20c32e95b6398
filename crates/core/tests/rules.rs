//! What `explain` says of the example on each rule's page. `INSTA_UPDATE=always` rewrites the snapshots.

use std::fmt::Write;

use inlinewhy_core::{Finding, Input, Options, Program, rules};

fn transcript(finding: &Finding) -> String {
    let mut text =
        format!("{} ({}): {}\n", finding.severity.as_str(), finding.outcome.as_str(), finding.title);
    for label in &finding.labels {
        writeln!(text, "label: {} <- {}", label.ir.trim(), label.text).unwrap();
    }
    for note in &finding.notes {
        writeln!(text, "note: {note}").unwrap();
    }
    for fix in &finding.fixes {
        writeln!(text, "fix (safe: {}, checked: {:?}): {}", fix.safe, fix.checked, fix.message).unwrap();
    }
    text + &format!("group {}, fingerprint {}", finding.group, finding.fingerprint)
}

#[test]
fn every_example_is_explained_by_its_rule() {
    let with_example: Vec<_> = rules::all().iter().filter(|rule| !rule.manual.example.is_empty()).collect();
    assert!(with_example.len() >= 41);
    for rule in with_example {
        let example = rule.manual.example;
        let mut options = Options::default();
        options.llvm = Some(rule.manual.example_llvm);
        options.amdgpu_max_blocks =
            example.lines().find_map(|line| line.strip_prefix("; With -amdgpu-inline-max-bb=")?.parse().ok());
        let modules = inlinewhy_ir::read(example.into()).unwrap();
        let program = Program::new(Input { name: "example.ll", module: &modules[0] }, &options);
        let findings = program.explain(Some("caller"), Some("callee"));
        let finding = findings.iter().find(|finding| finding.rule == rule.id);
        let finding = finding.unwrap_or_else(|| panic!("{}: {findings:#?}", rule.id));
        insta::with_settings!({prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(rule.id, transcript(finding));
        });
    }
}
