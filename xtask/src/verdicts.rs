//! Our verdicts and LLVM's, in the same words and under the same settings.

use std::collections::HashMap;
use std::fmt;

use anyhow::Result;
use inlinewhy_core::{Edge, Input, Options, Program, Verdict};
use inlinewhy_ir::Module;

use crate::oracle::{Answer, INLINED, Job, Oracle, Remark, Source};

const THRESHOLDS: [&str; 2] = ["-inline-threshold=1000000", "-inline-cold-callsite-threshold=1000000"];

/// What a verdict depends on besides the module.
#[derive(Debug, Clone)]
pub struct Settings {
    pub llvm: u32,
    /// The target machine's processor; empty when it has none.
    pub cpu: String,
    /// `-amdgpu-inline-max-bb`.
    pub max_blocks: Option<u32>,
}

impl Settings {
    /// From a module's `; flags:` line, if it has one.
    pub fn of_module(text: &str, llvm: u32) -> Settings {
        let flags: &str = text.lines().find_map(|line| line.strip_prefix("; flags:")).unwrap_or_default();
        let value = |flag: &str| flags.split(' ').skip_while(|&word| word != flag).nth(1);
        let max_blocks: Option<u32> = value("--amdgpu-inline-max-bb").and_then(|limit| limit.parse().ok());
        Settings { llvm, cpu: value("--cpu").unwrap_or_default().into(), max_blocks }
    }

    /// An inliner for which no call is too costly, so that it reaches every rule.
    pub fn oracle(&self) -> Result<Oracle> {
        let limit: Option<String> = self.max_blocks.map(|limit| format!("-amdgpu-inline-max-bb={limit}"));
        let options: Vec<&str> = THRESHOLDS.into_iter().chain(limit.as_deref()).collect();
        Oracle::new(self.llvm, &options)
    }

    /// The same for our library.
    pub fn options(&self) -> Options {
        let mut options: Options = Options::default();
        options.llvm = Some(self.llvm);
        options.cpu = Some(if self.cpu.is_empty() { "generic".into() } else { self.cpu.clone() });
        options.amdgpu_max_blocks = self.max_blocks;
        options
    }
}

/// As the flags of `inlinewhy`.
impl fmt::Display for Settings {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "--llvm {}", self.llvm)?;
        if !self.cpu.is_empty() {
            write!(formatter, " --cpu {}", self.cpu)?;
        }
        self.max_blocks.map_or(Ok(()), |limit| write!(formatter, " --amdgpu-inline-max-bb {limit}"))
    }
}

/// LLVM's verdicts on a module, as a function that gives the first one on a caller and a callee.
pub fn real(
    oracle: &mut Oracle,
    text: &str,
    cpu: &str,
) -> Result<Answer<impl Fn(&str, &str) -> String + use<>>> {
    let job: Job = Job { cpu: cpu.into(), ..Job::inline(Source::Text(text.into())) };
    Ok(oracle.run(job)?.map(|outcome| {
        let first: HashMap<(String, String), String> = (outcome.remarks.iter().rev())
            .filter_map(|text| Remark::parse(text))
            .map(|remark| ((remark.caller.into(), remark.callee.into()), remark.verdict.into()))
            .collect();
        move |caller: &str, callee: &str| {
            first.get(&(caller.into(), callee.into())).map_or("no remark".into(), String::clone)
        }
    }))
}

/// Our verdict on the first call between each caller and callee.
pub fn ours(bytes: Vec<u8>, settings: &Settings) -> Result<HashMap<(String, String), String>> {
    let mut verdicts: HashMap<(String, String), String> = HashMap::new();
    let modules: Vec<Module> = inlinewhy_ir::read(bytes)?;
    for module in &modules {
        for edge in Program::new(Input { name: "input", module }, &settings.options()).edges() {
            verdicts.entry((edge.caller.into(), edge.callee.into())).or_insert_with(|| in_llvm_words(&edge));
        }
    }
    Ok(verdicts)
}

pub fn in_llvm_words(edge: &Edge<'_>) -> String {
    match edge.verdict {
        Verdict::Eligible | Verdict::Forced => INLINED.into(),
        Verdict::Refused => edge.llvm_reason.unwrap_or("no remark").into(),
        _ => format!("unknown: {}", edge.remark.as_deref().unwrap_or_default()),
    }
}
