//! `--fix` and `--diff`: chooses fixes, has the compiler prove them, and only then writes anything.

mod budget;
mod choose;
mod companions;
mod observe;
mod patch;
mod prove;
mod summary;
mod texts;
mod verdict;

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use inlinewhy_core::Question;
use inlinewhy_report::{Finding, Fixing, ProfileMatch, Report};

use self::budget::Budget;
use self::choose::Target;
use self::observe::{Observation, Observer};
use self::prove::{Proof, Terms};
use self::texts::{Edited, Originals};
use crate::args::{FixArgs, SourceArgs};
use crate::output::Status;
use crate::output::report::{Ending, Reporter};
use crate::pipeline::Pipeline;
use crate::pipeline::cache::Cache;
use crate::pipeline::run::Task;

/// Does a task on the user's build, and gives the report and the paths around which the sources are. For
/// every build but the first, it is also told which files may be edited.
pub type Builder<'a> = &'a dyn Fn(&Task<'_>, Option<&BTreeSet<PathBuf>>) -> Result<(Report, Vec<PathBuf>)>;

/// Fixes what a command or a compilation database builds.
pub fn run_on_source(
    args: &FixArgs,
    reporter: &Reporter<'_>,
    question: Option<&Question>,
    pipeline: &Pipeline,
    source: &SourceArgs,
    cache: Option<&Cache>,
) -> Result<Status> {
    ensure!(
        source.ir_paths().is_none(),
        "a fix is proved by a rebuild, which IR alone does not allow; give `-- COMMAND` or `-p BUILD_DIR`"
    );
    ensure!(
        !source.command.windows(2).any(|pair| pair[1] == "-" && !["-o", "-MF", "-MJ"].contains(&&*pair[0])),
        "a fix is proved by a rebuild, and standard input can be read only once; name a source file"
    );
    let build = |task: &Task<'_>, edited: Option<&BTreeSet<PathBuf>>| {
        let mut source: SourceArgs = source.clone();
        if let Some(edited) = edited {
            source.keep = None;
            // An edit to a header must hold for all its users, and not only for those that were named.
            if !source.paths.is_empty() {
                source.paths.extend(edited.iter().cloned());
            }
        }
        pipeline.run(&source, &Task { cache, ..*task }, &mut |_| true)
    };
    let is_part: bool = !source.paths.is_empty();
    let ending: Ending = run(args, reporter, question, pipeline, &build, is_part)?;
    cache.inspect(|cache| cache.finish());
    ending.emit(reporter)
}

/// When the first build `is_part` of a project, the edits may affect more than it built.
pub fn run(
    args: &FixArgs,
    reporter: &Reporter<'_>,
    question: Option<&Question>,
    pipeline: &Pipeline,
    build: Builder<'_>,
    is_part: bool,
) -> Result<Ending> {
    let mut observer: Observer<'_> = Observer::new(reporter, question, build, pipeline.has_profile());
    let first: Observation = observer.first()?;
    reporter.ensure_profile_fits(&first.report)?;
    let mut chosen: Report = Report::default();
    chosen.findings = choose::findings(&first.report, reporter, question);
    let originals: Originals = Originals::new(reporter.add_edits(&mut chosen, &first.roots));
    let targets: Vec<Target> =
        chosen.findings.into_iter().map(|it| Target::new(it, args.unsafe_fixes, &originals)).collect();
    observer.aim_at(&targets);

    let has_work: bool = targets.iter().any(|target| !target.candidates.is_empty());
    let wider: Option<Observation> =
        (is_part && has_work).then(|| observer.with(&Edited::default())).transpose()?;
    let before: &Observation = wider.as_ref().unwrap_or(&first);
    // Whoever names a call wants it inlined at any price, unless they name that too.
    let is_named: bool = question.is_some_and(Question::is_narrow) && args.max_growth.is_none();
    let has_budget: bool =
        !is_named && targets.iter().any(|it| it.finding.is_only_hot() && !it.candidates.is_empty());
    let percent: Option<f64> = args.max_growth.or(reporter.settings.max_growth);
    let budget: Option<Budget> =
        verdict::code_bytes(&before.products).filter(|_| has_budget).map(|base| Budget::new(base, percent));
    let editor = |finding: &mut Finding| {
        let mut report: Report = Report::default();
        report.findings.push(finding.clone());
        let originals: Originals = Originals::new(reporter.add_edits(&mut report, &first.roots));
        *finding = report.findings.remove(0);
        originals
    };
    let terms: Terms<'_> = Terms { budget, allows_unsafe: args.unsafe_fixes, is_part, editor: &editor };
    let mut proof: Proof =
        prove::prove(targets, originals, before, &terms, &mut |edited| observer.with(edited))?;
    let fixing: Fixing = summary::of(&proof, before, budget, observer.builds);

    let patch: Option<Vec<u8>> = args.diff.then(|| patch::of(&proof.edited));
    if args.fix {
        proof.edited.write()?;
    }
    let notices: Vec<String> = summary::notices(&proof, before);
    // The profile is of the code as it was.
    let profile: Option<ProfileMatch> = first.report.coverage.profile.clone();
    let mut report: Report = match proof.after.take().filter(|_| args.fix) {
        Some(after) => after.report_within(&first),
        None => first.report,
    };
    report.coverage.profile = profile;
    summary::drop_disproved(&mut report, &proof);
    // "Nothing to fix" is not known of code that did not build.
    summary::print(&fixing, &proof, &notices, args.fix, reporter.args.quiet || !report.errors.is_empty());
    report.notices.extend(notices);
    report.fixing = Some(fixing);
    Ok(Ending { report, roots: first.roots, patch, is_question: question.is_some() })
}
