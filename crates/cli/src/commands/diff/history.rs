//! Compares each state of a module with the one before it, and blames the first pass or stage for each change.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, ensure};
use inlinewhy_core::{Options, Program};
use inlinewhy_ir::Module;
use inlinewhy_report::{Finding, InputError, Report, Severity};

use super::dump::{self, Banner, Print};
use super::stages::{self, Chain};
use super::{Build, Outcome, builds};
use crate::inputs::{InputFile, describe};
use crate::parallel;
use crate::programs::{guarded, report_of};

const NEEDS_MODULES: &str = "does not show the whole module after each pass; add -print-module-scope to -print-changed or -print-after-all";
const NEEDS_START: &str = "shows the module only once, so there is nothing to compare; give the pipeline's input \
                           first, as in `inlinewhy diff INPUT DUMP`, or use -print-changed";
const FIRST_PASS_UNSEEN: &str = "The dump starts after its first pass. To check that pass too, give the pipeline's \
                                 input before the dump, or use -print-changed.";

/// The states of one or more modules.
pub(super) struct History {
    /// The state before the first.
    start: Option<InputFile>,
    states: States,
}

enum States {
    Dump(InputFile),
    Stages(Vec<Chain>),
}

/// A module's way through a pipeline, as far as it has been followed.
#[derive(Default)]
struct Trail {
    last: Option<(String, Vec<Module>)>,
    seen: HashSet<(String, Severity)>,
    steps: usize,
    outcome: Outcome,
}

/// What made a step.
struct Culprit {
    /// The key in the evidence: `pass` or `stage`.
    kind: &'static str,
    name: String,
    /// A sentence that says where to look.
    note: String,
}

impl History {
    pub(super) fn of_dump(start: Option<Build>, dump: InputFile) -> History {
        History {
            start: start.and_then(|build| build.inputs.files.into_iter().next()),
            states: States::Dump(dump),
        }
    }

    pub(super) fn of_stages(start: Option<Build>, folder: Build) -> Result<History> {
        let mut chains: Vec<Chain> = stages::chains(&folder);
        chains.retain(|chain| chain.len() > 1);
        ensure!(
            !chains.is_empty(),
            "{}: holds no two stages of one module; build with -save-temps, -Wl,--save-temps or -C save-temps, \
             or give both OLD and NEW",
            folder.root.display()
        );
        Ok(History {
            start: start.and_then(|build| build.inputs.files.into_iter().next()),
            states: States::Stages(chains),
        })
    }

    pub(super) fn compare(self, options: &Options) -> Outcome {
        let start: Option<&InputFile> = self.start.as_ref();
        let trails: Vec<Trail> = match &self.states {
            States::Stages(chains) => parallel::map(chains, |chain| follow_stages(start, chain, options)),
            States::Dump(file) => follow_dump(start, file, options),
        };
        let mut outcome: Outcome = Outcome::default();
        let steps: usize = trails.iter().map(|trail| trail.steps).sum();
        trails.into_iter().for_each(|trail| outcome.append(trail.outcome));
        if steps == 0 && outcome.changes.errors.is_empty() {
            outcome.changes.errors.push(match &self.states {
                States::Dump(file) => InputError::new(&file.name, NEEDS_START),
                States::Stages(chains) => InputError::new(
                    &chains[0][0].1.name,
                    "no other stage of it holds IR; add -flto and -Wl,--save-temps, or use -mllvm -print-changed",
                ),
            });
        }
        outcome
    }
}

fn follow_stages(start: Option<&InputFile>, chain: &Chain, options: &Options) -> Trail {
    let mut trail: Trail = Trail::from(start);
    for (stage, file) in chain {
        let note: String = format!("The stage that wrote {} did it.", file.name);
        let culprit: Culprit = Culprit { kind: "stage", name: (*stage).to_owned(), note };
        trail.advance(&file.name, guarded(&file.name, || file.load()), &culprit, options);
    }
    trail.last = None;
    trail
}

fn follow_dump(start: Option<&InputFile>, file: &InputFile, options: &Options) -> Vec<Trail> {
    let mut first: Trail = Trail::from(start);
    let bytes: Vec<u8> = file.read().unwrap_or_else(|error| {
        first.outcome.changes.errors.push(InputError::new(&file.name, describe(&error)));
        Vec::new()
    });
    let text = inlinewhy_ir::decode_text(&bytes);
    let mut trails: Vec<Trail> = vec![first];
    // A log may show several modules. Each has its trail and its latest print.
    let mut latest: HashMap<String, (usize, Print)> = HashMap::new();
    for print in dump::prints(&text) {
        if print.text.is_empty() {
            trails[0].outcome.changes.errors.push(InputError::new(&file.name, NEEDS_MODULES));
            return trails;
        }
        let id: String = print.text.lines().next().unwrap_or_default().to_owned();
        let earlier: Option<&(usize, Print)> = latest.get(&id).filter(|_| print.banner != Banner::Start);
        let slot: usize = earlier.map_or(if latest.is_empty() { 0 } else { trails.len() }, |(slot, _)| *slot);
        trails.resize_with(trails.len().max(slot + 1), Trail::default);
        let trail: &mut Trail = &mut trails[slot];
        if trail.last.is_none() && matches!(print.banner, Banner::After(_)) {
            trail.outcome.changes.notices.push(FIRST_PASS_UNSEEN.to_owned());
        }
        if earlier.is_some_and(|(_, earlier)| earlier.text == print.text) {
            trail.steps += 1;
        } else {
            let damaged = |error: inlinewhy_ir::Error| {
                InputError::new(&file.name, format!("in the module printed at line {}: {error}", print.line))
            };
            let modules =
                guarded(&file.name, || inlinewhy_ir::read(print.text.clone().into_bytes()).map_err(damaged));
            trail.advance(
                &file.name,
                modules,
                &blame(earlier.map(|(_, print)| &print.banner), &print, file),
                options,
            );
        }
        latest.insert(id, (slot, print));
    }
    // With `-print-changed`, a pipeline that changes nothing prints the start alone.
    for (slot, _) in latest.values().filter(|(_, print)| print.banner == Banner::Start) {
        trails[*slot].steps += usize::from(text.contains("omitted because no change"));
    }
    let errors: &mut Vec<InputError> = &mut trails[0].outcome.changes.errors;
    if latest.is_empty() && errors.is_empty() {
        errors.push(InputError::new(&file.name, NEEDS_MODULES));
    }
    trails
}

fn blame(earlier: Option<&Banner>, print: &Print, file: &InputFile) -> Culprit {
    let name: String = match (earlier, &print.banner) {
        (_, Banner::After(pass)) | (Some(Banner::Before(pass)), _) => pass.clone(),
        (_, Banner::Before(pass)) => format!("something before {pass}"),
        (_, Banner::Start) => "something before the first pass".to_owned(),
    };
    let note: String = format!("{} shows the change first at line {}, after {name}.", file.name, print.line);
    Culprit { kind: "pass", name, note }
}

impl From<Option<&InputFile>> for Trail {
    fn from(start: Option<&InputFile>) -> Trail {
        let mut trail: Trail = Trail::default();
        match start.map(|file| (file, guarded(&file.name, || file.load()))) {
            Some((file, Ok(modules))) => trail.last = Some((file.name.clone(), modules)),
            Some((_, Err(error))) => trail.outcome.changes.errors.push(error),
            None => {}
        }
        trail
    }
}

impl Trail {
    /// Takes the next state. One that cannot be read is passed over.
    fn advance(
        &mut self,
        name: &str,
        state: Result<Vec<Module>, InputError>,
        culprit: &Culprit,
        options: &Options,
    ) {
        let compared = state.and_then(|modules| {
            if !modules.is_empty() {
                guarded(name, || Ok(self.compare(name, &modules, options)))
                    .map(|found| self.keep(found, culprit))?;
                self.last = Some((name.to_owned(), modules));
            }
            Ok(())
        });
        self.outcome.changes.errors.extend(compared.err());
    }

    fn compare(&mut self, name: &str, modules: &[Module], options: &Options) -> Vec<Finding> {
        let earlier: Vec<builds::Loaded<'_>> =
            self.last.iter().map(|(name, modules)| (&**name, &**modules)).collect();
        let (old, new): (Vec<Program<'_>>, Vec<Program<'_>>) =
            builds::programs(&earlier, &[(name, modules)], false, options);
        if self.outcome.new.summary.modules == 0 {
            self.outcome.new = Report::default();
            new.iter().for_each(|program| self.outcome.new.append(report_of(program, Vec::new())));
        }
        self.steps += earlier.len();
        inlinewhy_core::diff(&old, &new).into_iter().map(Finding::from).collect()
    }

    fn keep(&mut self, findings: Vec<Finding>, culprit: &Culprit) {
        for mut finding in findings {
            if !self.seen.insert((finding.fingerprint.clone(), finding.severity)) {
                continue;
            }
            let Culprit { kind, name, note } = culprit;
            let lead: String =
                if *kind == "pass" { format!("after {name}") } else { format!("at the stage {name}") };
            finding.title = format!("{lead}, {}", finding.title);
            finding.message = format!("{lead}, {} {note}", finding.message);
            finding.notes.push(note.clone());
            finding.evidence.insert((*kind).to_owned(), name.as_str().into());
            finding.group = format!("{}-{name}", finding.group);
            self.outcome.changes.findings.push(finding);
        }
    }
}
