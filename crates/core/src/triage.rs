//! Explains the misses in a log of remarks, with the IR where there is some.
//!
//! ```
//! use inlinewhy_core::triage::{Log, triage};
//!
//! let text = "remark: a.c:9:3: 'f' not inlined into 'g' because too costly to inline (cost=240, threshold=225)";
//! let mut log = Log::default();
//! inlinewhy_remarks::read(text.as_bytes(), &|_| None, &mut |entry| {
//!     if let inlinewhy_remarks::Entry::Remark(remark) = entry {
//!         log.add("build.log", &remark);
//!     }
//! })?;
//! let triage = triage(&log, &[], false, &Default::default());
//! assert_eq!((triage.missed, triage.explained), (1, 1));
//! assert_eq!(triage.causes[0].rule, "too-costly");
//! # Ok::<(), inlinewhy_remarks::Error>(())
//! ```

mod block_limits;
mod checked;
mod choose;
mod elimination;
mod from_remark;
mod history;
mod match_ir;
pub(crate) mod pages;
mod reasons;
mod summary;
mod symbols;
mod too_costly;

pub(crate) use self::block_limits::add_block_limits;
pub use self::block_limits::check_with_remarks;
use self::history::History;
use self::match_ir::IrIndex;
pub use self::summary::{Cause, Example};
use crate::build::{Build, Linking, demote_discarded};
use crate::finding::diagnosis::Diagnosis;
use crate::finding::{heat, render};
use crate::heat::names_only::LogHeat;
pub use crate::log::Log;
use crate::options::Options;
use crate::program::Program;
use crate::program::input::{Input, Unit};
use crate::types::{Finding, Severity, Summary};

/// What a log comes to.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Triage {
    /// The worst first. Notes are among them only with [`Options::notes`].
    pub findings: Vec<Finding>,
    /// Every missed remark by its cause, the worst first.
    pub causes: Vec<Cause>,
    /// The remarks that say a call was not inlined.
    pub missed: u64,
    /// Those of them whose cause is known.
    pub explained: u64,
    /// The rest, which only the right IR can explain.
    pub needs_ir: u64,
    /// The remarks that say a call was inlined.
    pub inlined: u64,
    /// An instruction with the command that makes the IR, when some remark has none.
    pub how_to_get_ir: Option<String>,
    /// The totals of the IR.
    pub summary: Summary,
}

/// Explains each miss in `log` from `inputs`, which may be empty.
///
/// With `link`, the inputs are one program under LTO. Without it each stands alone, and they are
/// linked only for the remarks that no single one can account for.
#[must_use]
pub fn triage(log: &Log, inputs: &[Input<'_>], link: bool, options: &Options) -> Triage {
    let units: Vec<Unit<'_>> = inputs.iter().copied().map(Unit::from).collect();
    triage_build(log, &Build::new(&units, if link { Linking::Program } else { Linking::Separate }, options))
}

/// The same as [`triage`], from the latest IR of a build.
#[must_use]
pub fn triage_build(log: &Log, build: &Build<'_>) -> Triage {
    let options: &Options = &build.options;
    let mut triage: Triage = Triage { inlined: log.inlined, summary: build.summary(), ..Triage::default() };
    let mut programs: Vec<&Program<'_>> = build.programs().iter().collect();
    let given: usize = programs.len();
    let needs_link: bool =
        build.linking != Linking::Program && given > 1 && match_ir::spans_programs(log, &programs);
    let linked: Vec<Program<'_>> =
        if needs_link { Program::link_units(&build.latest, options) } else { Vec::new() };
    programs.extend(&linked);
    let history: History<'_> = History::new(log);
    let ir: IrIndex<'_> = IrIndex::new(&history, &programs, given);
    let log_heat: Option<LogHeat<'_>> = options.hotness.as_ref().map(|it| LogHeat::new(it, log));
    let mut diagnoses: Vec<Diagnosis> = choose::all(&ir, options, log_heat.as_ref());
    log_heat.inspect(|it| triage.summary.matched.add(&it.matched()));
    if build.linking == Linking::Crate {
        let whole = || Program::link_units(&build.latest, options);
        demote_discarded(&mut diagnoses, || whole().iter().flat_map(Program::discarded).collect());
    }

    heat::conclude(&mut diagnoses, true);
    triage.causes = summary::causes(&diagnoses, options.notes);
    triage.missed = triage.causes.iter().map(|cause| cause.remarks).sum();
    let open = || diagnoses.iter().filter(|it| pages::needs_ir(it.rule));
    triage.needs_ir = open().filter_map(|diagnosis| diagnosis.details.remarks).sum();
    triage.explained = triage.missed - triage.needs_ir;
    let lacking = open().filter(|diagnosis| diagnosis.details.unknown_reason.is_some());
    let worst = lacking.rev().max_by_key(|it| (!it.locations.is_empty(), it.details.remarks));
    triage.how_to_get_ir = worst.and_then(|it| it.remedies.first()).map(|remedy| remedy.message.clone());
    triage.summary.notices.extend(ir.notice());
    triage.summary.notices.extend(log.garbled_notice());
    triage.summary.notices.extend(history.has_partial_costs.then(|| too_costly::PARTIAL.to_owned()));
    diagnoses.retain(|diagnosis| options.notes || diagnosis.severity > Severity::Note);
    triage.findings = render::ranked(diagnoses);
    triage
}

/// A path as one word of a shell command.
#[doc(hidden)]
#[must_use]
pub fn shell_word(path: &str) -> String {
    let path: String = if path.starts_with('-') { format!("./{path}") } else { path.to_owned() };
    // A backtick would end the code in a message, and reports spell out the rest.
    if path.contains(|c: char| c == '`' || c.is_control()) || path.contains("##[") {
        let escaped = |byte: u8| match byte {
            b'/' | b'.' | b'-' | b'_' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => {
                char::from(byte).to_string()
            }
            _ => format!("\\{byte:03o}"),
        };
        return format!("\"$(printf '{}')\"", path.bytes().map(escaped).collect::<String>());
    }
    shlex::Quoter::new().allow_nul(true).quote(&path).map_or_else(|_| path.clone(), Into::into)
}
