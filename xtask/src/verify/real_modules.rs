//! Compares our verdicts with what the real inliner does to large real modules.
//!
//! We judge a module as it stands, and LLVM judges each call after earlier inlining. So a difference is a
//! fault only while neither function has changed; the others are listed as exceptions.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use inlinewhy_core::{Edge, Input, Options, Program, Verdict, demangle};
use inlinewhy_ir::Module;
use rayon::prelude::*;

use crate::oracle::{INLINED, Job, Oracle, Outcome, Remark, Source, TOO_COSTLY};
use crate::samples;
use crate::verdicts::{self, Settings};

/// Where Debian's `rocm-device-libs` puts the math library.
const OCML: &str = "/usr/lib/x86_64-linux-gnu/amdgcn/bitcode/ocml.bc";

/// Arguments of `cargo xtask real-modules`.
#[derive(clap::Args)]
pub struct Args {
    /// The release that judges the given files
    #[arg(long, default_value_t = 22)]
    llvm: u32,
    /// Modules to use in place of the samples
    files: Vec<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let mut modules: Vec<(PathBuf, u32)> = args.files.into_iter().map(|path| (path, args.llvm)).collect();
    if modules.is_empty() {
        modules = vec![
            (samples::sqlite_bitcode()?, 22),
            (samples::libstd_bitcode()?, 23),
            (samples::templates("-g0")?, 22),
            (kernel("gfx90a")?, 22),
            (kernel("gfx1030")?, 19),
        ];
    }
    let reports: Vec<(String, usize)> = (modules.par_iter())
        .map(|(path, llvm)| compare(path, *llvm).with_context(|| path.display().to_string()))
        .collect::<Result<_>>()?;
    reports.iter().for_each(|(text, _)| print!("{text}"));
    let faults: usize = reports.iter().map(|(_, faults)| faults).sum();
    ensure!(faults == 0, "{faults} verdicts on unchanged functions differ from LLVM's");
    Ok(())
}

/// A kernel linked with ROCm's math library, whose functions name no processor.
fn kernel(gpu: &str) -> Result<PathBuf> {
    let script: String = format!(
        r#"clang-19 --target=amdgcn-amd-amdhsa -nogpulib -mcpu={gpu} -O2 {} "$ROOT/xtask/data/kernel.cl"
           llvm-link-19 kernel.bc {OCML} -o "$SAMPLE""#,
        samples::BEFORE_INLINING.join(" ")
    );
    samples::scripted(&format!("ocml-{gpu}.bc"), &script)
}

/// The report on one module, and its number of faults.
fn compare(path: &Path, llvm: u32) -> Result<(String, usize)> {
    let outcome: Outcome = Oracle::new(llvm, &[])?
        .run(Job::inline(Source::File(path.into())))?
        .map_err(|error| anyhow!(error))?;
    let options: Options = Settings::of_module("", llvm).options();
    let module: &Module = &samples::module(path)?;
    let edges: Vec<Edge<'_>> = Program::new(Input { name: "input", module }, &options).edges();
    let mut calls: HashMap<(&str, &str), Vec<&Edge<'_>>> = HashMap::new();
    edges.iter().for_each(|edge| calls.entry((edge.caller, edge.callee)).or_default().push(edge));

    let mut changed: HashSet<&str> = HashSet::new();
    let mut lines: BTreeMap<String, usize> = BTreeMap::new();
    let (mut compared, mut faults): (usize, usize) = (0, 0);
    for Remark { caller, callee, verdict } in outcome.remarks.iter().filter_map(|text| Remark::parse(text)) {
        let change: Option<&str> = [("callee", callee), ("caller", caller)]
            .into_iter()
            .find(|(_, name)| changed.contains(name))
            .map(|(side, _)| side);
        if verdict == INLINED {
            changed.insert(caller);
        }
        let Some(sites) = calls.get(&(caller, callee)) else { continue };
        let ours: String = verdicts::in_llvm_words(sites[0]);
        let agrees: bool = sites.iter().any(|edge| match edge.verdict {
            // The cost analysis gives up before it reaches an obstacle late in a long body.
            _ if verdict == TOO_COSTLY => edge.verdict != Verdict::Forced,
            Verdict::Unknown => true,
            _ => verdicts::in_llvm_words(edge) == verdict,
        });
        compared += usize::from(change.is_none());
        let cause: String = match change {
            _ if agrees => continue,
            None => "FAULT".into(),
            Some(side) if verdict == INLINED => format!("exception, the {side} changed first"),
            Some(_) => continue,
        };
        faults += usize::from(change.is_none());
        let line: String = format!(
            "{cause}: {} into {}: LLVM says `{verdict}`, we say `{ours}`",
            demangle(callee),
            demangle(caller)
        );
        *lines.entry(line).or_default() += 1;
    }
    let count = |verdict: Verdict| edges.iter().filter(|edge| edge.verdict == verdict).count();
    let summary: String = format!(
        "{} on LLVM {llvm}: {} calls, {} refused, {} unknown; {compared} remarks on unchanged functions, {faults} faults\n",
        path.file_name().unwrap_or_default().display(),
        edges.len(),
        count(Verdict::Refused),
        count(Verdict::Unknown),
    );
    Ok((
        lines.into_iter().fold(summary, |text, (line, count)| text + &format!("  {count} x {line}\n")),
        faults,
    ))
}
