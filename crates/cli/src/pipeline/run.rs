//! Does a command's work on each build among some files, and accounts for every file. Identical modules
//! count once.

use std::collections::HashMap;
use std::path::PathBuf;
use std::slice;
use std::sync::{Mutex, PoisonError};

use indicatif::ProgressBar;
use inlinewhy_core::{Build, InliningRecord, Input};
use inlinewhy_report::{Coverage, EarlierInlining, InputError, ModuleChange, Report, ShardModule};
use serde::{Deserialize, Serialize};

use super::cache::{Cache, Key, Stamp};
use super::neighbours::Symbols;
use super::shard::Shard;
use super::trial::{Trial, Watch};
use super::{Pipeline, coverage, inlining, programs};
use crate::input::load::{self, Digest, FoundModule, LoadedModule};
use crate::input::origin::{Origin, group_by_build};
use crate::input::split::{Piece, Split};
use crate::input::walk::{InputFile, Inputs, nothing_in};
use crate::util::{parallel, process};

/// Builds a thread between two deliveries of text. More keeps threads busy, and fewer holds less.
const BATCH_BUILDS: usize = 32;
/// A smaller file is checked as quickly as a second entry for it, under its content, is written and found.
const BYTES_WORTH_AN_ENTRY: u64 = 128 << 10;

/// Takes the texts of the builds in the order of the inputs, until it returns false.
pub type Deliver<'a> = &'a mut dyn FnMut(Vec<u8>) -> bool;
type Work<'a> = &'a (dyn Fn(&Build<'_>) -> Judged + Sync);

/// What a command wants of each build.
#[derive(Clone, Copy, Default)]
pub struct Task<'a> {
    /// `None` checks it. Only that is cached.
    pub work: Option<Work<'a>>,
    pub cache: Option<&'a Cache>,
    pub shard: Option<Shard>,
    pub shows_progress: bool,
    /// Whether it explains calls, for which it needs all that is known of a build.
    pub is_question: bool,
    pub trial: Option<&'a Trial<'a>>,
}

impl Task<'_> {
    /// Whether its findings may depend on the other builds of a project.
    pub(super) fn wants_neighbours(&self) -> bool {
        self.is_question || self.work.is_none()
    }
}

/// What a task gave.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Judged {
    pub report: Report,
    /// The source file of each module that was read, by its place among those found.
    pub sources: Vec<Option<String>>,
    /// The symbols of each of them, until they are moved to `symbols`.
    own_symbols: Vec<Option<Symbols>>,
    /// The same by file, for the modules that have any.
    pub(super) symbols: Vec<(PathBuf, Symbols)>,
    /// What each of them has inlined, until that is moved to the report. `None` when nobody asked.
    records: Option<Vec<Option<InliningRecord>>>,
    /// How that differs from the baseline, which is no part of a cache's key.
    #[serde(skip)]
    changes: Vec<ModuleChange>,
    /// What the command writes that is no part of a report.
    #[serde(skip)]
    pub texts: Vec<Vec<u8>>,
}

impl Judged {
    pub(super) fn append(&mut self, other: Judged) {
        self.report.append(other.report);
        self.texts.extend(other.texts);
        self.symbols.extend(other.symbols);
    }

    pub fn of(report: Report, texts: Vec<Vec<u8>>) -> Judged {
        Judged { report, texts, ..Judged::default() }
    }

    fn failed(errors: Vec<InputError>) -> Judged {
        let mut judged: Judged = Judged::default();
        judged.report.errors = errors;
        judged
    }
}

/// What became of one module on its own, or of all that are judged together.
#[derive(Serialize, Deserialize)]
struct Visit {
    /// The name and the digest of a module that may have copies.
    identity: Option<(String, Digest)>,
    /// `None` when it was passed over for an earlier copy.
    judged: Option<Box<Judged>>,
}

/// What became of a group of pieces.
#[derive(Default, Serialize, Deserialize)]
struct Visits {
    visits: Vec<Visit>,
    /// The places in the group of the pieces that hold no IR.
    empty: Vec<usize>,
}

impl Pipeline {
    pub(super) fn run_files(&self, mut inputs: Inputs, task: &Task<'_>, deliver: Deliver<'_>) -> Report {
        if task.is_question {
            inputs.add_earlier_stages();
        }
        self.context.start_threads(inputs.bytes());
        let mut split: Split = Split::of(&inputs.files);
        let mut report: Report = Report::default();
        report.errors = [std::mem::take(&mut split.errors), inputs.errors].concat();
        let is_empty: bool = split.pieces.is_empty();
        report.shard = task.shard.map(|shard| shard.narrow(&mut split, &inputs.paths, self));
        let template: &str = "Scanning [{bar:30}] {decimal_bytes} of {decimal_total_bytes}, {eta} left";
        let bytes = |pieces: &[Piece]| pieces.iter().map(Piece::bytes).sum::<u64>();
        let progress: ProgressBar =
            self.context.progress(if task.shows_progress { bytes(&split.pieces) } else { 0 }, template);
        let mut groups: Vec<Vec<Piece>> = match self.criteria.link {
            true => vec![split.pieces],
            false => group_by_build(split.pieces, |piece| piece.file.origin.as_ref()),
        };
        self.add_kept_neighbours(&mut groups, task);

        let run: Run<'_> = Run::new(self, task, groups.len() == 1 && task.shard.is_none());
        let mut tally: Tally<'_> = Tally { report, ..Tally::default() };
        let batch_size: usize = task.work.map_or(usize::MAX, |_| BATCH_BUILDS * rayon::current_num_threads());
        for batch in groups.chunks(batch_size) {
            let results: Vec<Visits> = parallel::map(batch, |group| {
                let visits: Visits = run.visit_group(group);
                progress.inc(bytes(group));
                visits
            });
            if !batch.iter().zip(results).all(|(group, visits)| tally.add(group, visits, deliver)) {
                return tally.report;
            }
        }
        let mut report: Report = tally.finish(task.is_question);
        report.summary.files_without_bitcode += split.without_ir.len() as u64;
        // One shard may rightly get nothing.
        if report.summary.modules == 0 && report.errors.is_empty() && (is_empty || task.shard.is_none()) {
            report.errors.extend(nothing_in(&inputs.paths));
        }
        report
    }

    /// Does the task on the files that a compiler wrote for one build.
    pub(super) fn run_build(&self, files: &[InputFile], task: &Task<'_>) -> Judged {
        // Scratch files are new each time.
        let cache: Option<&Cache> =
            task.cache.filter(|_| !files.iter().any(|it| process::is_scratch(&it.path)));
        let task: &Task<'_> = &Task { cache, ..*task };
        let split: Split = Split::of(files);
        let mut judged: Judged = Judged::failed(split.errors);
        let visits: Vec<Visit> = Run::new(self, task, false).visit_group(&split.pieces).visits;
        visits.into_iter().filter_map(|visit| visit.judged).for_each(|part| judged.append(*part));
        judged
    }
}

/// Sums up the visits, in the order of the inputs.
#[derive(Default)]
struct Tally<'a> {
    report: Report,
    /// The part of it that is on what `--keep` saved.
    kept: Report,
    /// The name and the coverage of each module's first copy.
    seen: HashMap<Digest, (String, Coverage)>,
    /// Each file, and whether it held any IR.
    files: HashMap<&'a str, (&'a InputFile, bool)>,
}

impl<'a> Tally<'a> {
    fn add(&mut self, group: &'a [Piece], Visits { visits, empty }: Visits, deliver: Deliver<'_>) -> bool {
        for (index, Piece { file, .. }) in group.iter().enumerate() {
            self.files.entry(&file.name).or_insert((file, false)).1 |= empty.binary_search(&index).is_err();
        }
        for (index, Visit { identity, judged }) in visits.into_iter().enumerate() {
            let original = identity.as_ref().and_then(|(name, digest)| Some((name, self.seen.get(digest)?)));
            if let Some((name, (first, coverage))) = original {
                self.report.coverage.add_copy(name, coverage);
                self.report.inlining.add_copy(name, first);
            }
            let Some(judged) = judged.filter(|_| original.is_none()) else {
                self.report.summary.duplicate_modules += 1;
                continue;
            };
            self.seen.extend(
                identity
                    .iter()
                    .map(|(name, digest)| (*digest, (name.clone(), judged.report.coverage.clone()))),
            );
            if let (Some(shard), Some((name, digest))) = (&mut self.report.shard, identity) {
                let position: (u64, u64) = (group[0].index as u64, index as u64);
                shard.modules.push(ShardModule::new(
                    &name,
                    format!("{digest:032x}"),
                    position,
                    &judged.report,
                ));
            }
            let is_kept: bool = group.iter().all(|piece| piece.file.origin.is_some());
            if is_kept { &mut self.kept } else { &mut self.report }.append(judged.report);
            if !judged.texts.into_iter().all(&mut *deliver) {
                return false;
            }
        }
        true
    }

    fn finish(mut self, is_question: bool) -> Report {
        programs::drop_repeats(&mut self.kept, is_question);
        self.report.append(self.kept);
        let mut empty: Vec<&InputFile> = self.files.into_values().filter(|it| !it.1).map(|it| it.0).collect();
        empty.sort_by_key(|file| &file.name);
        self.report.summary.files_without_bitcode = empty.len() as u64;
        let named = empty.into_iter().filter(|file| !file.is_optional);
        self.report.errors.extend(named.flat_map(|file| nothing_in(slice::from_ref(&file.path))));
        self.report
    }
}

struct Run<'a> {
    pipeline: &'a Pipeline,
    work: Work<'a>,
    watch: Option<Watch<'a>>,
    cache: Option<&'a Cache>,
    earlier: Option<&'a EarlierInlining>,
    /// Whether one group is all the input. A lone module is then not hashed, and memory is left for
    /// the exit to free, which is quicker.
    has_one_group: bool,
    /// The earliest known piece and place in it of each module.
    firsts: Mutex<HashMap<Digest, (usize, usize)>>,
}

impl<'a> Run<'a> {
    fn new(pipeline: &'a Pipeline, task: &Task<'a>, has_one_group: bool) -> Run<'a> {
        let watch: Option<Watch<'a>> = task.trial.and_then(|trial| trial.watch);
        let cache: Option<&Cache> = task.cache.filter(|_| task.work.is_none() && watch.is_none());
        Run {
            pipeline,
            work: task.work.unwrap_or(&check),
            watch,
            cache,
            earlier: pipeline.earlier.as_deref().filter(|_| task.work.is_none()),
            has_one_group,
            firsts: Mutex::default(),
        }
    }

    /// Whether no earlier copy is known. A later copy that a thread reaches first is worked on as well,
    /// and dropped afterwards, so the copy that is reported is the first for any number of threads.
    fn is_first(&self, digest: Digest, position: (usize, usize)) -> bool {
        let mut firsts = self.firsts.lock().unwrap_or_else(PoisonError::into_inner);
        let first: &mut (usize, usize) = firsts.entry(digest).or_insert(position);
        *first = position.min(*first);
        *first == position
    }

    /// An entry serves a run that needs no records, but only one with records serves a run that does.
    fn is_served_by(&self, judged: &Judged) -> bool {
        self.earlier.is_none() || judged.records.is_some()
    }

    fn visit_group(&self, group: &[Piece]) -> Visits {
        let mut visits: Visits = self.visit_unless_cached(group);
        for judged in visits.visits.iter_mut().flat_map(|visit| &mut visit.judged) {
            judged.report.inlining.changes = std::mem::take(&mut judged.changes);
        }
        visits
    }

    /// Compares the records with the baseline, and says whether the modules must be read to explain a loss.
    fn finds_loss(&self, judged: &mut Judged) -> bool {
        judged.changes = self.earlier.map(|it| inlining::changes(it, &mut judged.report)).unwrap_or_default();
        inlining::has_loss(&judged.changes)
    }

    /// Files that have not been touched are not even read: one entry has the reports on all their modules.
    fn visit_unless_cached(&self, group: &[Piece]) -> Visits {
        let stamps: Option<Vec<Stamp<'_>>> = self.cache.and_then(|_| group.iter().map(Stamp::of).collect());
        let Some((cache, stamps)) = self.cache.zip(stamps) else { return self.visit(group, self.cache) };
        // What was a copy then may be the first now.
        let still_holds = |(index, visit): (usize, &Visit)| {
            let is_first = |(_, digest): &(String, Digest)| self.is_first(*digest, (group[0].index, index));
            !visit.identity.as_ref().is_some_and(is_first) || visit.judged.is_some()
        };
        let stored: Option<Visits> = cache.get(&Key::Files(&stamps));
        if let Some(mut stored) = stored.filter(|stored| stored.visits.iter().enumerate().all(still_holds))
            && (stored.visits.iter_mut().flat_map(|visit| &mut visit.judged))
                .all(|judged| self.is_served_by(judged) && !self.finds_loss(judged))
        {
            return stored;
        }
        let is_large: bool = group.iter().map(Piece::bytes).sum::<u64>() >= BYTES_WORTH_AN_ENTRY;
        let result: Visits = self.visit(group, is_large.then_some(cache));
        if result.visits.iter().flat_map(|visit| &visit.judged).all(|it| it.report.errors.is_empty()) {
            cache.put(&Key::Files(&stamps), &result);
        }
        result
    }

    fn visit(&self, group: &[Piece], cache: Option<&Cache>) -> Visits {
        let mut result: Visits = Visits::default();
        let mut found: Vec<FoundModule<'_>> = Vec::new();
        let whole = |judged: Judged| Visit { identity: None, judged: Some(Box::new(judged)) };
        let contents = parallel::map(group, |piece| load::find(piece, self.pipeline.context.loader));
        for (index, modules) in contents.into_iter().enumerate() {
            match modules {
                Ok(modules) if modules.is_empty() => result.empty.push(index),
                Ok(modules) => found.extend(modules),
                Err(error) => result.visits.push(whole(Judged::failed(vec![error]))),
            }
        }
        let is_one_build: bool =
            self.pipeline.criteria.link || group.iter().any(|it| it.file.origin.is_some());
        let is_lone: bool = self.has_one_group && found.len() == 1 && self.cache.is_none();
        if is_one_build || is_lone {
            let copies: u64 = if found.len() > 1 { load::drop_copies(&mut found) } else { 0 };
            let digests: Option<Vec<Digest>> =
                cache.and_then(|_| parallel::map(&found, FoundModule::digest).into_iter().collect());
            let mut judged: Judged = self.judge_and_record(&found, cache.zip(digests), self.has_one_group);
            judged.report.summary.duplicate_modules = copies;
            result.visits.push(whole(judged));
        } else {
            result.visits.extend(found.iter().enumerate().map(|(index, module)| {
                let digest: Option<Digest> = module.digest();
                let is_first: bool = digest.is_none_or(|it| self.is_first(it, (module.piece.index, index)));
                let entry = cache.zip(digest.map(|digest| vec![digest]));
                let judged = is_first.then(|| self.judge_and_record(slice::from_ref(module), entry, false));
                Visit { identity: digest.map(|it| (module.name.clone(), it)), judged: judged.map(Box::new) }
            }));
        }
        if self.has_one_group {
            std::mem::forget(found);
        }
        result
    }

    fn judge_and_record(
        &self,
        found: &[FoundModule<'_>],
        entry: Option<(&Cache, Vec<Digest>)>,
        is_last: bool,
    ) -> Judged {
        let mut judged: Judged = self.judge_unless_cached(found, entry, is_last);
        let sources: Vec<Option<String>> = std::mem::take(&mut judged.sources);
        let read =
            found.iter().zip(&sources).filter_map(|(it, source)| Some((&*it.name, source.as_deref()?)));
        coverage::add_modules(&mut judged.report, read);
        let symbols = found.iter().zip(std::mem::take(&mut judged.own_symbols));
        judged.symbols = symbols.filter_map(|(it, own)| Some((it.piece.file.path.clone(), own?))).collect();
        for (module, record) in found.iter().zip(judged.records.iter_mut().flat_map(std::mem::take)) {
            record.into_iter().for_each(|record| judged.report.inlining.add(&module.name, record));
        }
        if let Some(earlier) = self.earlier.filter(|_| self.finds_loss(&mut judged)) {
            match self.pipeline.explain_changes(earlier, load::all(found, &mut Vec::new()), &judged.report) {
                Ok(changes) => judged.changes = changes,
                Err(error) => judged.report.errors.push(error),
            }
        }
        judged
    }

    /// Findings and notices may quote the names of the modules. A report without any serves for all names.
    fn judge_unless_cached(
        &self,
        found: &[FoundModule<'_>],
        entry: Option<(&Cache, Vec<Digest>)>,
        is_last: bool,
    ) -> Judged {
        let Some((cache, digests)) = entry else { return self.judge(found, is_last) };
        let origins: Vec<Option<&Origin>> = found.iter().map(|it| it.piece.file.origin.as_ref()).collect();
        let names: Vec<&str> = found.iter().map(|module| &*module.name).collect();
        let [any_names, these_names]: [Key<'_>; 2] =
            [None, Some(&*names)].map(|names| Key::Modules { digests: &digests, origins: &origins, names });
        let stored = |key: &Key<'_>| cache.get(key).filter(|judged| self.is_served_by(judged));
        stored(&any_names).or_else(|| stored(&these_names)).unwrap_or_else(|| {
            let judged: Judged = self.judge(found, is_last);
            let Report { findings, notices, errors, .. } = &judged.report;
            if errors.is_empty() {
                cache.put(
                    if findings.is_empty() && notices.is_empty() { &any_names } else { &these_names },
                    &judged,
                );
            }
            judged
        })
    }

    fn judge(&self, found: &[FoundModule<'_>], is_last: bool) -> Judged {
        let mut errors: Vec<InputError> = Vec::new();
        let mut modules: Vec<LoadedModule> = load::all(found, &mut errors);
        let others: Vec<LoadedModule> = modules.extract_if(.., |loaded| loaded.is_beside()).collect();
        load::add_remarks(&mut modules, &mut errors);
        let Some(first) = modules.first() else { return Judged::failed(errors) };
        let result: Result<Judged, InputError> = parallel::guarded(&first.name, || {
            let beside: Vec<Input<'_>> = programs::beside(&modules, &others);
            let build: Build<'_> = self.pipeline.build_beside(&modules, &beside);
            let mut judged: Judged = (self.work)(&build);
            self.watch.inspect(|watch| watch(&build));
            let by_file: HashMap<(&str, Option<&Origin>), &LoadedModule> =
                modules.iter().map(|it| ((&*it.name, it.origin.as_ref()), it)).collect();
            let read = found.iter().map(|it| by_file.get(&(&*it.name, it.piece.file.origin.as_ref())));
            judged.sources = read.clone().map(|it| Some(it?.module.source_filename.clone())).collect();
            judged.records =
                self.earlier.map(|_| inlining::records(&build, read.clone().map(Option::<&&_>::copied)));
            judged.own_symbols = read.map(|it| Symbols::of(it?, self.pipeline)).collect();
            judged.report.coverage.required = self.pipeline.search_required(&modules);
            if is_last {
                std::mem::forget(build);
            }
            Ok(judged)
        });
        if is_last {
            std::mem::forget(modules);
        }
        let mut judged: Judged = result.unwrap_or_else(|error| Judged::failed(vec![error]));
        judged.report.errors.append(&mut errors);
        judged
    }
}

pub(super) fn check(build: &Build<'_>) -> Judged {
    Judged::of(programs::report_of(build.summary(), build.check()), Vec::new())
}
