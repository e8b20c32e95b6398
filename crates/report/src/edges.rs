//! The bare verdict of each call, as lines for people, as JSON lines and as a Graphviz graph.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};

use serde::Serialize;

use crate::Location;
use crate::text::{MAX_NAME, printable, short_name};

/// The verdict on one call site.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Edge<'a> {
    /// The input that holds the call.
    pub module: &'a str,
    /// The caller's symbol.
    pub caller: &'a str,
    /// The callee's symbol. For an indirect call it is empty, which JSON gives as `null`.
    #[serde(serialize_with = "null_if_empty")]
    pub callee: &'a str,
    /// `eligible`, `forced`, `refused` or `unknown`.
    pub verdict: &'a str,
    /// The reason in LLVM's own words.
    pub llvm_reason: Option<&'a str>,
    /// Every rule that blocks the call, the one that LLVM meets first at the head.
    pub rules: &'a [&'a str],
    /// Where the call is.
    pub location: Option<Location>,
    /// Why the verdict is unknown, or what it assumes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remark: Option<&'a str>,
    /// What `--cost` adds.
    #[serde(flatten)]
    pub figures: Option<Figures>,
}

/// The cost model's figures for a call.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Figures {
    /// As LLVM's remark has it; `None` where cost decides nothing.
    pub cost: Option<i32>,
    /// Likewise.
    pub threshold: Option<i32>,
    /// Whether the target's own costs are not modelled.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub cost_is_approximate: bool,
    /// Why the model has no figure, although cost may decide the call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub no_cost: Option<String>,
}

impl From<&inlinewhy_core::Edge<'_>> for Figures {
    fn from(edge: &inlinewhy_core::Edge<'_>) -> Figures {
        match &edge.cost {
            Some(Ok(analysis)) if analysis.is_decided_by_cost() => Figures {
                cost: Some(analysis.cost),
                threshold: Some(analysis.threshold),
                cost_is_approximate: analysis.is_approximate,
                no_cost: None,
            },
            Some(Err(reason)) => Figures { no_cost: Some(reason.to_string()), ..Figures::default() },
            _ => Figures::default(),
        }
    }
}

impl Figures {
    fn describe(&self) -> Option<String> {
        let about: &str = if self.cost_is_approximate { "about " } else { "" };
        match (self.cost.zip(self.threshold), &self.no_cost) {
            (Some((cost, threshold)), _) => Some(format!("costs {about}{cost}, threshold {threshold}")),
            (_, reason) => reason.as_ref().map(|reason| format!("no cost, since {reason}")),
        }
    }
}

impl<'a> From<&'a inlinewhy_core::Edge<'_>> for Edge<'a> {
    /// Leaves out the location, which costs decoding debug information.
    fn from(edge: &'a inlinewhy_core::Edge<'_>) -> Edge<'a> {
        Edge {
            module: edge.module,
            caller: edge.caller,
            callee: edge.callee,
            verdict: edge.verdict.as_str(),
            llvm_reason: edge.llvm_reason,
            rules: &edge.rules,
            location: None,
            remark: edge.remark.as_deref(),
            figures: None,
        }
    }
}

fn null_if_empty<S: serde::Serializer>(symbol: &str, serializer: S) -> Result<S::Ok, S::Error> {
    Some(symbol).filter(|symbol| !symbol.is_empty()).serialize(serializer)
}

fn name_of(symbol: &str) -> String {
    if symbol.is_empty() { "(indirect)".to_owned() } else { inlinewhy_core::demangle(symbol) }
}

/// Writes one JSON object a line.
pub fn write_json<'a>(edges: impl Iterator<Item = Edge<'a>>, out: &mut impl Write) -> io::Result<()> {
    for edge in edges {
        serde_json::to_writer(crate::text::InertJson(&mut *out), &edge)?;
        writeln!(out)?;
    }
    Ok(())
}

/// Writes one line a call, with names demangled.
pub fn write_human<'a>(edges: impl Iterator<Item = Edge<'a>>, out: &mut impl Write) -> io::Result<()> {
    let mut names: HashMap<&str, String> = HashMap::new();
    for edge in edges {
        for symbol in [edge.caller, edge.callee] {
            names.entry(symbol).or_insert_with(|| name_of(symbol));
        }
        let place: String = edge.location.as_ref().map_or(edge.module.to_owned(), Location::to_string);
        let mut line: String =
            format!("{:8} {place}: {} -> {}", edge.verdict, names[edge.caller], names[edge.callee]);
        if let Some(reason) = edge.llvm_reason {
            line += &format!(": {reason}");
        }
        if let Some(figures) = edge.figures.as_ref().and_then(Figures::describe) {
            line += &format!(": {figures}");
        }
        if !edge.rules.is_empty() {
            line += &format!(" [{}]", edge.rules.join(", "));
        }
        if let Some(remark) = edge.remark {
            line += &format!(" ({remark})");
        }
        writeln!(out, "{}", printable(&line))?;
    }
    Ok(())
}

/// The first lines of a graph.
pub const DOT_START: &str = "digraph calls {\n  rankdir=LR;\n  node [shape=box, fontname=monospace];\n";
/// The last line of a graph.
pub const DOT_END: &str = "}\n";

/// Writes the calls of one program, to go between [`DOT_START`] and [`DOT_END`]. Calls that differ
/// only in their place are one arrow.
pub fn write_dot<'a>(edges: impl Iterator<Item = Edge<'a>>, out: &mut impl Write) -> io::Result<()> {
    let mut nodes: HashMap<&str, String> = HashMap::new();
    let mut arrows: BTreeMap<(&str, &str, &str, &[&str]), u64> = BTreeMap::new();
    // The first module's name keeps the functions of this program apart from those of others.
    let mut scope: Option<&str> = None;
    for edge in edges {
        let scope: &str = scope.get_or_insert(edge.module);
        for symbol in [edge.caller, edge.callee] {
            if !nodes.contains_key(symbol) {
                let id: String = dot_string(&format!("{scope}:{symbol}"));
                let name: String = name_of(symbol);
                writeln!(out, "  {id} [label={}];", dot_string(&short_name(&name, MAX_NAME)))?;
                nodes.insert(symbol, id);
            }
        }
        *arrows.entry((edge.caller, edge.callee, edge.verdict, edge.rules)).or_default() += 1;
    }
    for ((caller, callee, verdict, rules), sites) in arrows {
        let color: &str = match verdict {
            "refused" => "red",
            "forced" => "blue",
            "unknown" => "orange",
            _ => "gray40",
        };
        let mut label: String = if rules.is_empty() { verdict.to_owned() } else { rules.join(", ") };
        if sites > 1 {
            label += &format!(" ({sites} sites)");
        }
        writeln!(
            out,
            "  {} -> {} [color={color}, label={}];",
            nodes[caller],
            nodes[callee],
            dot_string(&label)
        )?;
    }
    Ok(())
}

fn dot_string(text: &str) -> String {
    format!("\"{}\"", printable(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;"))
}
