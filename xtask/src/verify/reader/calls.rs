//! Compares `inlinewhy edges` with the calls in llvm-dis's output, which is scanned without our reader.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, bail};
use serde_json::Value;
use xshell::cmd;

use crate::sandbox::Sandbox;

/// Gives the number of calls.
pub fn check(scratch: &Sandbox, bitcode: &Path, text: &Path) -> Result<usize> {
    let text: String = scratch.read_file(text)?;
    let expected: Vec<(&str, &str)> = calls(&text);
    let mut balance: BTreeMap<(String, String), i64> = BTreeMap::new();
    for (caller, callee) in &expected {
        *balance.entry((caller.to_string(), callee.to_string())).or_default() += 1;
    }
    for line in cmd!(scratch, "inlinewhy edges --format json {bitcode}").read()?.lines() {
        let edge: Value = serde_json::from_str(line)?;
        let name = |key: &str| edge[key].as_str().map(str::to_owned).context("an edge lacks a name");
        *balance.entry((name("caller")?, name("callee")?)).or_default() -= 1;
    }
    if let Some(((caller, callee), count)) = balance.iter().find(|(_, count)| **count != 0) {
        bail!("{}: llvm-dis shows {count:+} calls from {caller} to {callee}", bitcode.display());
    }
    Ok(expected.len())
}

/// The caller and callee of each call to a function that is no intrinsic.
fn calls(text: &str) -> Vec<(&str, &str)> {
    let is_header = |line: &&str| line.starts_with("define ") || line.starts_with("declare ");
    let functions: BTreeSet<&str> = text.lines().filter(is_header).filter_map(applied_name).collect();
    let mut calls: Vec<(&str, &str)> = Vec::new();
    let mut caller: &str = "";
    for line in text.lines() {
        if is_header(&line) {
            caller = applied_name(line).unwrap_or_default();
        } else if line.starts_with("  ")
            && line.split_whitespace().take(4).any(|word| matches!(word, "call" | "invoke"))
            && let Some(callee) = applied_name(line)
            && functions.contains(callee)
            && !callee.starts_with("llvm.")
        {
            calls.push((caller, callee));
        }
    }
    calls
}

/// The first `@name` that a `(` follows.
fn applied_name(line: &str) -> Option<&str> {
    line.match_indices('@').find_map(|(at, _)| {
        let rest: &str = &line[at + 1..];
        let (name, after): (&str, &str) = match rest.strip_prefix('"') {
            Some(quoted) => quoted.split_once('"')?,
            None => rest.split_at(rest.find([' ', ',', '(', ')'])?),
        };
        after.starts_with('(').then_some(name)
    })
}
