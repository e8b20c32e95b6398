//! Asks a real LLVM, of any release, through its shared library.
//!
//! Two releases cannot share a process, and LLVM aborts on some inputs, so each [`Oracle`] talks to
//! a child process and starts a new one when it dies.

mod llvm;
pub mod worker;

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, anyhow};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::toolchain;

/// The numbers of the feature bits that are on.
pub type Bits = Vec<u16>;
/// What LLVM answered, or why it rejected the question or aborted.
pub type Answer<T> = Result<T, String>;

/// A module for LLVM to read.
#[derive(Serialize, Deserialize)]
pub enum Source {
    Text(String),
    /// Text or bitcode.
    File(PathBuf),
}

/// A pipeline to run on a module.
#[derive(Serialize, Deserialize)]
pub struct Job {
    pub source: Source,
    pub passes: String,
    /// The target machine's processor, for functions that name none.
    pub cpu: String,
    /// Whether to return the resulting IR.
    pub print: bool,
}

impl Job {
    /// What `opt -passes=inline` does.
    pub fn inline(source: Source) -> Job {
        Job { source, passes: "inline".into(), cpu: String::new(), print: false }
    }
}

/// The result of a [`Job`].
#[derive(Serialize, Deserialize)]
pub struct Outcome {
    /// The inliner's remarks, in order.
    pub remarks: Vec<String>,
    pub ir: String,
}

#[derive(Serialize, Deserialize)]
enum Question {
    Run(Job),
    Subtargets { triple: String, cpu: String, attributes: Vec<String> },
    Expand { triple: String, rows: Vec<[String; 3]> },
    Accepts { triple: String, bits: Vec<Option<u16>> },
    LibraryFunctions,
    Intrinsics,
}

/// One LLVM release.
pub struct Oracle {
    llvm: u32,
    options: Vec<String>,
    process: Option<Process>,
}

struct Process {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    stderr: File,
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Oracle {
    /// Fails when the release is not installed. `options` are LLVM's own, such as `-inline-threshold=9`.
    pub fn new(llvm: u32, options: &[&str]) -> Result<Oracle> {
        toolchain::library(llvm)?;
        Ok(Oracle { llvm, options: options.iter().map(|&option| option.into()).collect(), process: None })
    }

    /// Runs a pipeline.
    pub fn run(&mut self, job: Job) -> Result<Answer<Outcome>> {
        self.ask(&Question::Run(job))
    }

    /// The bits of the subtarget of a function with each of these attribute lists.
    pub fn subtargets(
        &mut self,
        triple: &str,
        cpu: &str,
        attributes: &[String],
    ) -> Result<Vec<Answer<Bits>>> {
        let question: Question =
            Question::Subtargets { triple: triple.into(), cpu: cpu.into(), attributes: attributes.to_vec() };
        Ok(match self.ask(&question)? {
            Ok(answers) => answers,
            Err(error) if attributes.len() <= 1 => vec![Err(error)],
            Err(_) => {
                let (first, second): (&[String], &[String]) = attributes.split_at(attributes.len() / 2);
                [self.subtargets(triple, cpu, first)?, self.subtargets(triple, cpu, second)?].concat()
            }
        })
    }

    /// The bits of each (processor, tuning, feature list), without the back end's additions.
    pub fn expand(&mut self, triple: &str, rows: Vec<[String; 3]>) -> Result<Answer<Vec<Bits>>> {
        self.ask(&Question::Expand { triple: triple.into(), rows })
    }

    /// For each bit: is a call inlined when only the callee has it, and when only the caller has it?
    /// `None` stands for equal bits from different attribute texts.
    pub fn accepts(&mut self, triple: &str, bits: Vec<Option<u16>>) -> Result<Vec<(bool, bool)>> {
        self.ask(&Question::Accepts { triple: triple.into(), bits })?.map_err(|error| anyhow!(error))
    }

    /// The names that `"no-builtin-NAME"` knows.
    pub fn library_functions(&mut self) -> Result<Vec<String>> {
        self.ask(&Question::LibraryFunctions)?.map_err(|error| anyhow!(error))
    }

    /// Each intrinsic's name, and whether types are appended to it. The generic ones come first.
    pub fn intrinsics(&mut self) -> Result<Vec<(String, bool)>> {
        self.ask(&Question::Intrinsics)?.map_err(|error| anyhow!(error))
    }

    /// All that LLVM has written to its standard error.
    pub fn stderr(&mut self) -> Result<String> {
        let mut bytes: Vec<u8> = Vec::new();
        if let Some(process) = &mut self.process {
            process.stderr.rewind()?;
            process.stderr.read_to_end(&mut bytes)?;
        }
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn start(&self) -> Result<Process> {
        let stderr: File = tempfile::tempfile()?;
        // This name still works after a rebuild has replaced the program's file.
        let mut child: Child = Command::new("/proc/self/exe")
            .args(["oracle-worker", &self.llvm.to_string(), "--"])
            .args(&self.options)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(stderr.try_clone()?)
            .spawn()
            .context("cannot start the LLVM worker")?;
        let input: ChildStdin = child.stdin.take().context("no pipe to the LLVM worker")?;
        let output: ChildStdout = child.stdout.take().context("no pipe from the LLVM worker")?;
        let mut process: Process = Process { child, input, output: BufReader::new(output), stderr };
        if process.output.read_line(&mut String::new())? == 0 {
            process.stderr.rewind()?;
            anyhow::bail!("LLVM {} did not start: {}", self.llvm, io::read_to_string(&process.stderr)?);
        }
        Ok(process)
    }

    fn ask<T: DeserializeOwned>(&mut self, question: &Question) -> Result<Answer<T>> {
        let process: &mut Process = match self.process {
            Some(ref mut process) => process,
            None => self.process.insert(self.start()?),
        };
        process.input.write_all((serde_json::to_string(question)? + "\n").as_bytes())?;
        let mut line: String = String::new();
        if process.output.read_line(&mut line)? > 0 {
            return Ok(serde_json::from_str(&line)?);
        }
        let status: String = process.child.wait()?.to_string();
        self.process = None;
        Ok(Err(format!("crash: {status}")))
    }
}

/// What the inliner said about one call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Remark<'a> {
    pub caller: &'a str,
    pub callee: &'a str,
    /// [`INLINED`], [`TOO_COSTLY`] or LLVM's reason for refusing.
    pub verdict: &'a str,
}

pub const INLINED: &str = "inlined";
pub const TOO_COSTLY: &str = "too costly";

impl<'a> Remark<'a> {
    /// `None` for a remark that is no verdict on a call.
    pub fn parse(text: &'a str) -> Option<Remark<'a>> {
        if let Some((callee, rest)) = text.split_once(" will not be inlined into ") {
            let (caller, verdict): (&str, &str) = rest.split_once(" because ")?;
            return Some(Remark { caller, callee: callee.rsplit(' ').next()?, verdict });
        }
        let (_, text): (&str, &str) = text.split_once('\'')?;
        // LLVM 23's always-inline pass misplaces its quotes.
        if let Some((callee, rest)) = text.split_once(", is not inlined into") {
            let (caller, verdict): (&str, &str) = rest.split_once("': ")?;
            return Some(Remark { caller, callee, verdict });
        }
        let [callee, verb, caller, rest]: [&str; 4] =
            text.splitn(4, '\'').collect::<Vec<_>>().try_into().ok()?;
        let verdict: &str = match verb {
            " inlined into " => INLINED,
            " not inlined into " => {
                rest.split_once("(cost=never): ").map_or(TOO_COSTLY, |(_, reason)| reason)
            }
            " is not inlined into " | " is not AlwaysInline into " => rest.strip_prefix(": ")?,
            _ => return None,
        };
        Some(Remark { caller, callee, verdict })
    }
}

/// The inliner alone, but with the profile summary at hand as in a real pipeline. Without that, LLVM
/// overlooks a `cold` callee.
pub const COSTING: &str = "require<profile-summary>,cgscc(inline)";

/// The cost and the threshold in a remark.
pub fn figures(remark: &str) -> Option<(i32, i32)> {
    let (cost, rest): (&str, &str) = remark.split_once("(cost=")?.1.split_once(", threshold=")?;
    Some((cost.parse().ok()?, rest.split_once(')')?.0.parse().ok()?))
}

/// Arguments of `cargo xtask opt`.
#[derive(clap::Args)]
pub struct Args {
    /// The LLVM release
    #[arg(long)]
    llvm: u32,
    /// The pipeline
    #[arg(long, default_value = "inline")]
    passes: String,
    /// The processor of functions that name none
    #[arg(long, default_value = "")]
    cpu: String,
    /// Write the resulting IR to this file
    #[arg(short, long)]
    output: Option<PathBuf>,
    /// Textual IR or bitcode
    input: PathBuf,
    /// LLVM's own options
    #[arg(last = true)]
    options: Vec<String>,
}

/// Prints the remarks of a pipeline.
pub fn opt(args: Args) -> Result<()> {
    let options: Vec<&str> = args.options.iter().map(String::as_str).collect();
    let source: Source = Source::File(args.input.clone());
    let job: Job = Job { source, passes: args.passes, cpu: args.cpu, print: args.output.is_some() };
    let outcome: Outcome = Oracle::new(args.llvm, &options)?
        .run(job)?
        .map_err(|error| anyhow!("{}: {error}", args.input.display()))?;
    outcome.remarks.iter().for_each(|remark| println!("{remark}"));
    if let Some(path) = args.output {
        fs::write(&path, outcome.ir).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_wording_of_a_remark_is_read() {
        let cases = [
            ("a.c:1:2: 'b' inlined into 'a' with (cost=-5, threshold=337)", INLINED),
            ("'b' not inlined into 'a' because too costly to inline (cost=900, threshold=225)", TOO_COSTLY),
            ("'b' not inlined into 'a' because it should never be inlined (cost=never): varargs", "varargs"),
            ("'b' is not inlined into 'a': incompatible GC", "incompatible GC"),
            ("'b, is not inlined intoa': conflicting target features", "conflicting target features"),
            ("a.c:1:2: b will not be inlined into a because it is gone", "it is gone"),
        ];
        for (text, verdict) in cases {
            assert_eq!(Remark::parse(text), Some(Remark { caller: "a", callee: "b", verdict }));
        }
        assert_eq!(Remark::parse("loop not vectorized"), None);
    }
}
