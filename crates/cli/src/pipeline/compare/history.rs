//! Compares each state of a module with the one before it, and blames the first pass or stage for each change.

use std::collections::{HashMap, HashSet};
use std::slice;

use anyhow::{Result, ensure};
use inlinewhy_core::{Build, Severity};
use inlinewhy_report::{Finding, InputError, Report};

use super::{Comparison, builds};
use crate::input::load::{self, LoadedModule};
use crate::input::pass_dump::{self, Banner, Print};
use crate::input::save_temps::{self, Chain};
use crate::input::walk::{InputFile, Inputs};
use crate::pipeline::{Pipeline, programs};
use crate::util::fs::{decode, describe};
use crate::util::parallel;

const NEEDS_MODULES: &str = "does not show the whole module after each pass, so nothing can be compared; use \
                             -print-module-scope with -print-after-all, or with -print-changed but not its =diff forms";
const NEEDS_START: &str = "shows the module only once, so there is nothing to compare; give the pipeline's input \
                           first, as in `inlinewhy diff INPUT DUMP`, or use -print-changed";
const NEEDS_STAGES: &str =
    "no other stage of it holds IR; add -flto and -Wl,--save-temps, or use -mllvm -print-changed";
const FIRST_PASS_UNSEEN: &str = "The dump starts after its first pass. To check that pass too, give the pipeline's \
                                 input before the dump, or use -print-changed.";

/// A module's way through the passes, as far as it has been followed.
#[derive(Default)]
struct History {
    last: Vec<LoadedModule>,
    seen: HashSet<(String, Severity)>,
    steps: usize,
    comparison: Comparison,
}

/// What made a step.
enum Step<'a> {
    Pass { name: String, dump: &'a str, line: usize },
    Stage { name: &'a str, file: &'a str },
}

/// `start` has the state before the first, or is empty.
pub(super) fn of_stages(pipeline: &Pipeline, start: &[InputFile], folder: &Inputs) -> Result<Comparison> {
    let mut chains: Vec<Chain> = save_temps::chains(&folder.files);
    chains.retain(|chain| chain.len() > 1);
    ensure!(
        !chains.is_empty(),
        "{}: holds no two stages of one module; build with -save-temps, -Wl,--save-temps or -C save-temps, \
         or give both OLD and NEW",
        folder.paths[0].display()
    );
    let histories: Vec<History> = parallel::map(&chains, |chain| {
        let mut history: History = History::default();
        history.last = history.load(pipeline, start);
        for (name, file) in chain {
            let modules: Vec<LoadedModule> = history.load(pipeline, slice::from_ref(file));
            history.advance(pipeline, modules, &Step::Stage { name, file: &file.name });
        }
        History { last: Vec::new(), ..history }
    });
    Ok(joined(histories, InputError::new(&chains[0][0].1.name, NEEDS_STAGES)))
}

pub(super) fn of_dump(pipeline: &Pipeline, start: &[InputFile], dump: &InputFile) -> Comparison {
    let mut histories: Vec<History> = vec![History::default()];
    histories[0].last = histories[0].load(pipeline, start);
    if let Err(message) = follow_dump(pipeline, dump, &mut histories) {
        histories[0].comparison.changes.errors.push(InputError::new(&dump.name, message));
    }
    joined(histories, InputError::new(&dump.name, NEEDS_START))
}

fn joined(histories: Vec<History>, if_no_steps: InputError) -> Comparison {
    let mut comparison: Comparison = Comparison::default();
    let has_steps: bool = histories.iter().any(|history| history.steps > 0);
    histories.into_iter().for_each(|history| comparison.append(history.comparison));
    if !has_steps {
        comparison.new = Report::default();
        if comparison.changes.errors.is_empty() {
            comparison.changes.errors.push(if_no_steps);
        }
    }
    // Passes can lose attributes at any level of optimisation.
    comparison.new.summary.unoptimized_modules = 0;
    comparison
}

fn follow_dump(pipeline: &Pipeline, dump: &InputFile, histories: &mut Vec<History>) -> Result<(), String> {
    let bytes: Vec<u8> = dump.read().map_err(|error| describe(&error))?;
    let text = decode(&bytes);
    // A log may show several modules. Each has its history and its latest print.
    let mut latest: HashMap<String, (usize, Print)> = HashMap::new();
    for print in pass_dump::prints(&text) {
        let id: String = print.text.lines().next().ok_or(NEEDS_MODULES)?.to_owned();
        let earlier: Option<&(usize, Print)> = latest.get(&id).filter(|_| print.banner != Banner::Start);
        let slot: usize =
            earlier.map_or(if latest.is_empty() { 0 } else { histories.len() }, |(slot, _)| *slot);
        histories.resize_with(histories.len().max(slot + 1), History::default);
        let history: &mut History = &mut histories[slot];
        if history.last.is_empty() && matches!(print.banner, Banner::After(_)) {
            history.comparison.changes.notices.push(FIRST_PASS_UNSEEN.to_owned());
        }
        if earlier.is_some_and(|(_, earlier)| earlier.text == print.text) {
            history.steps += 1;
        } else {
            let name: String = pass_between(earlier.map(|(_, print)| &print.banner), &print.banner);
            let step: Step<'_> = Step::Pass { name, dump: &dump.name, line: print.line };
            match load::printed(dump, &print) {
                Ok(modules) => history.advance(pipeline, modules, &step),
                Err(error) => history.comparison.changes.errors.push(error),
            }
        }
        latest.insert(id, (slot, print));
    }
    // With `-print-changed`, a pipeline that changes nothing prints the start alone.
    for (slot, _) in latest.values().filter(|(_, print)| print.banner == Banner::Start) {
        histories[*slot].steps += usize::from(pass_dump::says_nothing_changed(&text));
    }
    if latest.is_empty() { Err(NEEDS_MODULES.to_owned()) } else { Ok(()) }
}

fn pass_between(earlier: Option<&Banner>, later: &Banner) -> String {
    match (earlier, later) {
        (_, Banner::After(pass)) | (Some(Banner::Before(pass)), _) => pass.clone(),
        (_, Banner::Before(pass)) => format!("something before {pass}"),
        (_, Banner::Start) => "something before the first pass".to_owned(),
    }
}

impl History {
    fn load(&mut self, pipeline: &Pipeline, files: &[InputFile]) -> Vec<LoadedModule> {
        load::files(files, pipeline.context.loader, false, &mut self.comparison.changes.errors)
    }

    /// Takes the next state. One that has no module is passed over.
    fn advance(&mut self, pipeline: &Pipeline, modules: Vec<LoadedModule>, step: &Step<'_>) {
        let Some(first) = modules.first() else { return };
        let compared: Result<(), InputError> = parallel::guarded(&first.name, || {
            let [old, new]: [Build<'_>; 2] = builds::both(pipeline, [&self.last, &modules], false);
            if self.comparison.new.summary.modules == 0 {
                self.comparison.new = programs::report_of(new.summary(), None::<Finding>);
            }
            self.steps += usize::from(!self.last.is_empty());
            for change in inlinewhy_core::diff(old.programs(), new.programs()) {
                if self.seen.insert((change.fingerprint.clone(), change.severity)) {
                    self.comparison.changes_of(change.is_minor).push(step.blame(change.into()));
                }
            }
            Ok(())
        });
        match compared {
            Ok(()) => self.last = modules,
            Err(error) => self.comparison.changes.errors.push(error),
        }
    }
}

impl Step<'_> {
    fn blame(&self, mut finding: Finding) -> Finding {
        let (key, name, lead, note): (&str, &str, &str, String) = match self {
            Step::Pass { name, dump, line } => (
                "pass",
                name,
                "after",
                format!("{dump} shows the change first at line {line}, after {name}."),
            ),
            Step::Stage { name, file } => {
                ("stage", name, "at the stage", format!("The stage that wrote {file} did it."))
            }
        };
        finding.title = format!("{lead} {name}, {}", finding.title);
        finding.message = format!("{lead} {name}, {} {note}", finding.message);
        finding.notes.push(note);
        finding.evidence.insert(key.to_owned(), name.into());
        finding.group = format!("{}-{name}", finding.group);
        finding
    }
}
