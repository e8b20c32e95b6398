//! The child process behind an oracle: one question per line in, one answer per line out.

use std::collections::HashSet;
use std::{fs, io};

use anyhow::Result;
use serde::Serialize;

use super::llvm::{Handle, Llvm, Module, guarded};
use super::{Answer, Bits, INLINED, Job, Outcome, Question, Remark, Source};

/// How many bits one run of the inliner classifies.
const PROBES_PER_RUN: usize = 16;

/// Arguments of the hidden `oracle-worker` task.
#[derive(clap::Args)]
pub struct Args {
    llvm: u32,
    #[arg(last = true)]
    options: Vec<String>,
}

/// Answers questions until the input ends.
pub fn serve(args: Args) -> Result<()> {
    let llvm: Llvm = Llvm::load(args.llvm, &args.options)?;
    let mut worker: Worker<'_> = Worker { llvm: &llvm, machine: None };
    println!("ready");
    for line in io::stdin().lines() {
        match serde_json::from_str(&line?)? {
            Question::Run(job) => reply(|| worker.run(job)),
            Question::Subtargets { triple, cpu, attributes } => {
                reply(|| worker.subtargets(&triple, &cpu, &attributes))
            }
            Question::Expand { triple, rows } => reply(|| worker.expand(&triple, &rows)),
            Question::Accepts { triple, bits } => reply(|| worker.accepts(&triple, &bits)),
            Question::LibraryFunctions => reply(|| llvm.library_functions()),
            Question::Intrinsics => reply(|| Ok(llvm.intrinsics())),
        }?;
    }
    Ok(())
}

fn reply<T: Serialize>(action: impl FnOnce() -> Answer<T>) -> Result<()> {
    println!("{}", serde_json::to_string(&guarded(action))?);
    Ok(())
}

struct Worker<'l> {
    llvm: &'l Llvm,
    /// The last machine, with its triple and processor. It caches subtargets, which are slow to build.
    machine: Option<(String, String, Handle)>,
}

impl Worker<'_> {
    fn machine(&mut self, triple: &str, cpu: &str) -> Handle {
        if let Some((.., machine)) = self.machine.take_if(|last| last.0 != triple || last.1 != cpu) {
            self.llvm.dispose_machine(machine);
        }
        self.machine.get_or_insert_with(|| (triple.into(), cpu.into(), self.llvm.machine(triple, cpu))).2
    }

    fn run(&mut self, job: Job) -> Answer<Outcome> {
        let source: Vec<u8> = match job.source {
            Source::Text(text) => text.into_bytes(),
            Source::File(path) => fs::read(path).map_err(|error| error.to_string())?,
        };
        let module: Module<'_> = self.llvm.parse(&source)?;
        let remarks: Vec<String> = module.run(&job.passes, self.machine(&module.triple(), &job.cpu))?;
        Ok(Outcome { remarks, ir: if job.print { module.print() } else { String::new() } })
    }

    fn subtarget(&self, machine: Handle, triple: &str, attributes: &str) -> Answer<Handle> {
        if machine.is_null() {
            return Err("no back end".into());
        }
        let text: String =
            format!("target triple = \"{triple}\"\ndefine void @f() {attributes} {{ ret void }}");
        let module: Module<'_> = self.llvm.parse(text.as_bytes())?;
        Ok(self.llvm.subtarget(machine, module.first_function()))
    }

    fn subtargets(&mut self, triple: &str, cpu: &str, attributes: &[String]) -> Answer<Vec<Answer<Bits>>> {
        let machine: Handle = self.machine(triple, cpu);
        let bits =
            |attributes: &String| Ok(self.llvm.toggle(self.subtarget(machine, triple, attributes)?, &[]));
        Ok(attributes.iter().map(|attributes| guarded(|| bits(attributes))).collect())
    }

    fn expand(&self, triple: &str, rows: &[[String; 3]]) -> Answer<Vec<Bits>> {
        let scratch: Handle = self.subtarget(self.llvm.machine(triple, ""), triple, "")?;
        let expand = |row: &[String; 3]| {
            self.llvm.reset(scratch, row);
            self.llvm.toggle(scratch, &[])
        };
        Ok(rows.iter().map(expand).collect())
    }

    /// Writes the bits straight into cached subtargets. That also reaches the bits that no attribute can
    /// set alone: those without a name, those tied to others, and those on which the back end aborts.
    fn accepts(&self, triple: &str, bits: &[Option<u16>]) -> Answer<Vec<(bool, bool)>> {
        let machine: Handle = self.llvm.machine(triple, "");
        // Unknown features make the texts, and so the subtargets, distinct.
        let attributes = |slot: usize| format!("\"target-features\"=\"+slot{slot}\"");
        let slots: Vec<Handle> = (0..=PROBES_PER_RUN)
            .map(|slot| self.subtarget(machine, triple, &attributes(slot)))
            .collect::<Answer<_>>()?;
        let set = |subtarget: Handle, bit: Option<u16>| {
            self.llvm.toggle(subtarget, &self.llvm.toggle(subtarget, &[]));
            self.llvm.toggle(subtarget, bit.as_slice());
        };
        set(slots[PROBES_PER_RUN], None);
        let mut text: String = format!("target triple = \"{triple}\"\n");
        for slot in 0..PROBES_PER_RUN {
            let (with, without): (String, String) = (attributes(slot), attributes(PROBES_PER_RUN));
            for (name, caller, callee) in [("callee", &without, &with), ("caller", &with, &without)] {
                text += &format!("define void @{name}{slot}() {callee} {{ ret void }}\n");
                text += &format!(
                    "define void @call_{name}{slot}() {caller} {{ call void @{name}{slot}()\nret void }}\n"
                );
            }
        }
        let mut answers: Vec<(bool, bool)> = Vec::new();
        for chunk in bits.chunks(PROBES_PER_RUN) {
            slots.iter().zip(chunk).for_each(|(&slot, &bit)| set(slot, bit));
            let remarks: Vec<String> = self.llvm.parse(text.as_bytes())?.run("inline", machine)?;
            let inlined: HashSet<&str> = (remarks.iter().filter_map(|text| Remark::parse(text)))
                .filter_map(|remark| (remark.verdict == INLINED).then_some(remark.callee))
                .collect();
            let accepted = |name: &str, slot: usize| inlined.contains(format!("{name}{slot}").as_str());
            answers.extend((0..chunk.len()).map(|slot| (accepted("callee", slot), accepted("caller", slot))));
        }
        Ok(answers)
    }
}
