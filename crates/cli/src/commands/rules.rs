//! `inlinewhy rules`: the manual of the rules.

use std::io::{self, Write};

use anyhow::{Result, anyhow};
use clap::ValueEnum;
use inlinewhy_core::rules::{self, Manual, Rule};
use inlinewhy_report::text::wrap;
use serde_json::{Value, json};

use crate::args::OutputArgs;
use crate::output::Status;
use crate::settings::unknown_rule;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The rule to show in full, as a report names it
    id: Option<String>,
    /// The form of the manual
    #[arg(long, value_enum, default_value_t, help_heading = "Output")]
    format: Format,
    #[command(flatten)]
    output: OutputArgs,
}

#[derive(Debug, Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Human,
    Json,
}

pub fn run(args: Args) -> Result<Status> {
    let chosen: Option<&Rule> =
        args.id.as_deref().map(|id| rules::find(id).ok_or_else(|| anyhow!(unknown_rule(id)))).transpose()?;
    let width: usize = args.output.width();
    args.output.write(|out| match (args.format, chosen) {
        (Format::Human, Some(rule)) => write_manual(rule, width, out),
        (Format::Human, None) => write_list(width, out),
        (Format::Json, Some(rule)) => write_json(&[rule], out),
        (Format::Json, None) => write_json(rules::all(), out),
    })?;
    Ok(Status::Clean)
}

fn write_list(width: usize, out: &mut dyn Write) -> io::Result<()> {
    let column: usize = rules::all().iter().map(|rule| rule.id.len()).max().unwrap_or(0) + 2;
    for rule in rules::all() {
        let mut id: &str = rule.id;
        for line in wrap(rule.manual.summary, width.saturating_sub(column).max(40)) {
            writeln!(out, "{:column$}{line}", std::mem::take(&mut id))?;
        }
    }
    Ok(())
}

fn write_manual(rule: &Rule, width: usize, out: &mut dyn Write) -> io::Result<()> {
    let manual: &Manual = &rule.manual;
    writeln!(out, "{}", wrap(&format!("{}: {}", rule.id, manual.summary), width).join("\n"))?;
    let prose = |text: &str| wrap(&text.replace('\n', " "), width.saturating_sub(2));
    let sections: [(String, Vec<String>); 6] = [
        ("What it is".to_owned(), prose(manual.what)),
        ("Why".to_owned(), prose(manual.why)),
        ("Versions".to_owned(), prose(manual.versions)),
        (
            format!("Example (LLVM {})", manual.example_llvm),
            manual.example.trim().lines().map(str::to_owned).collect(),
        ),
        ("Fix".to_owned(), prose(manual.fix)),
        ("In LLVM's source".to_owned(), prose(manual.mirrors)),
    ];
    for (heading, lines) in sections.iter().filter(|(_, lines)| !lines.is_empty()) {
        writeln!(out, "\n{heading}")?;
        for line in lines {
            writeln!(out, "{}", format!("  {line}").trim_end())?;
        }
    }
    Ok(())
}

fn write_json(rules: &[&Rule], out: &mut dyn Write) -> io::Result<()> {
    let entries: Vec<Value> = (rules.iter().map(|rule| (rule.id, &rule.manual)))
        .map(|(id, manual)| {
            json!({"id": id, "summary": manual.summary, "what": manual.what, "why": manual.why,
                   "versions": manual.versions, "example": manual.example, "example_llvm": manual.example_llvm,
                   "fix": manual.fix, "mirrors": manual.mirrors})
        })
        .collect();
    writeln!(out, "{:#}", json!({"schema": inlinewhy_report::SCHEMA, "rules": entries}))
}
