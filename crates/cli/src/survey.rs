//! Checks a whole corpus, or one shard of it, and accounts for every file.

mod cache;
mod shard;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use inlinewhy_core::{Options, Program};
use inlinewhy_ir::Module;
use inlinewhy_report::{Report, ShardModule};
use xxhash_rust::xxh3::xxh3_128;

use self::cache::Stamp;
pub use self::cache::{Cache, CacheArgs};
pub use self::shard::ShardArgs;
use crate::args::JudgeArgs;
use crate::corpus::{self, Claims, Corpus, Digest, Piece};
use crate::loader::Loader;
use crate::parallel;
use crate::programs::{self, Visit};

/// One run of `check` or `scan` on files.
#[derive(Debug)]
pub struct Survey<'a> {
    pub paths: &'a [PathBuf],
    pub judge: &'a JudgeArgs,
    pub options: &'a Options,
    /// Stands for `Options::must_inline`.
    pub required_calls: String,
    pub shard: &'a ShardArgs,
    pub cache: Option<Cache>,
    /// Whether to draw a bar, when standard error is a terminal.
    pub show_progress: bool,
}

/// A module's name and its report.
type Checked = (String, Box<Report>);
/// A module's label, its digest, and its report unless it was a copy.
type Stored<R> = (String, Digest, Option<R>);
/// The label and the digest of each module in a piece.
type Listing = Vec<(String, Digest)>;

/// A smaller file is checked as quickly as a second entry for it, under its content, is written and found.
const BYTES_WORTH_AN_ENTRY: u64 = 16 << 10;

impl Survey<'_> {
    pub fn run(&self) -> Report {
        let mut corpus: Corpus = Corpus::find(self.paths, self.judge.jobs);
        let is_empty: bool = corpus.pieces.is_empty() && corpus.errors.is_empty();
        let settings: String =
            format!("{:?}", (self.options, &self.required_calls, self.judge.link, Loader::chosen()));
        let mut report: Report = Report::default();
        report.shard = self.shard.narrow(&mut corpus, self.paths, self.judge.link, &settings);
        let key: u128 = self.cache.as_ref().map_or(0, |_| Cache::key_of(&settings));

        let is_used: Vec<bool> = if self.judge.link {
            self.linked(&corpus.pieces, key, &mut report)
        } else {
            self.separate(&corpus.pieces, key, &mut report)
        };
        let mut files: HashMap<&str, bool> = HashMap::new();
        for (piece, is_used) in corpus.pieces.iter().zip(is_used) {
            *files.entry(&piece.file.name).or_default() |= is_used;
        }
        for piece in corpus.pieces.iter().filter(|piece| !piece.file.is_optional && !files[&*piece.file.name])
        {
            report.errors.extend(corpus::nothing_in(std::slice::from_ref(&piece.file.path)));
        }
        report.summary.files_without_bitcode =
            (corpus.others.len() + files.values().filter(|is_used| !**is_used).count()) as u64;
        report.errors.append(&mut corpus.errors);
        // One shard may rightly get nothing.
        if is_empty || report.shard.is_none() && report.summary.modules == 0 && report.errors.is_empty() {
            report.errors.extend(corpus::nothing_in(self.paths));
        }
        if let Some(cache) = &self.cache {
            cache.finish();
        }
        report
    }

    /// Returns for each piece whether it held anything.
    fn separate(&self, pieces: &[Piece], key: u128, report: &mut Report) -> Vec<bool> {
        let progress: ProgressBar = self.progress(pieces);
        let claims: Claims = Claims::default();
        let visits: Vec<Vec<Visit<Checked>>> = parallel::map(pieces, |piece| {
            let visits: Vec<Visit<Checked>> = match &self.cache {
                Some(cache) => self.through_cache(piece, cache, key, &claims),
                None => self.check(piece, pieces.len() == 1 && report.shard.is_none(), None, &claims),
            };
            progress.inc(piece.bytes());
            visits
        });
        let is_used: Vec<bool> = visits.iter().map(|visits| !visits.is_empty()).collect();
        let mut seen: HashSet<Digest> = HashSet::new();
        for (piece, visits) in pieces.iter().zip(visits) {
            for (index, visit) in visits.into_iter().enumerate() {
                let digest: Digest = visit.digest.unwrap_or_default();
                let Some(result) = visit.if_first(&mut seen) else {
                    report.summary.duplicate_modules += 1;
                    continue;
                };
                let position: (u64, u64) = (piece.index as u64, index as u64);
                let (name, part): Checked = result.unwrap_or_else(|error| {
                    let mut part: Report = Report::default();
                    part.errors.push(error);
                    (String::new(), Box::new(part))
                });
                if let Some(shard) = report.shard.as_mut().filter(|_| digest != 0) {
                    shard.modules.push(ShardModule::new(&name, format!("{digest:032x}"), position, &part));
                }
                report.append(*part);
            }
        }
        is_used
    }

    fn check(
        &self,
        piece: &Piece,
        is_only: bool,
        cache: Option<(&Cache, u128)>,
        claims: &Claims,
    ) -> Vec<Visit<Checked>> {
        programs::visit(piece, is_only, claims, |found, digest, is_only| {
            let name: String = piece.name(&found.label);
            let entry: Option<((&Cache, u128), Digest)> = cache.zip(digest);
            if let Some(report) = entry.and_then(|((cache, key), digest)| cache.report(key, digest, &name)) {
                return Ok((name, Box::new(report)));
            }
            let module: Module = piece.load(found)?;
            // Fingerprints fall back on the input's name.
            let is_anonymous: bool = module.source_filename.is_empty();
            let options: Options = programs::options_for(found, self.options);
            let report: Report = programs::alone(&name, module, is_only, &options, check);
            if let Some(((cache, key), digest)) = entry {
                cache.store_report(key, digest, &name, is_anonymous, &report);
            }
            Ok((name, Box::new(report)))
        })
    }

    /// A file that has not been touched is not even read: one entry has the reports on all its modules.
    fn through_cache(&self, piece: &Piece, cache: &Cache, key: u128, claims: &Claims) -> Vec<Visit<Checked>> {
        let revisit = |(index, (label, digest, report)): (usize, Stored<Box<Report>>)| {
            let is_first: bool = claims.is_first(digest, (piece.index, index));
            let result = if is_first { Some(Ok((piece.name(&label), report?))) } else { None };
            Some(Visit { label, digest: Some(digest), result })
        };
        let stamp: Option<Stamp> = Stamp::of(piece);
        let stored: Option<Vec<Stored<Box<Report>>>> =
            stamp.as_ref().and_then(|stamp| cache.by_stamp(key, stamp));
        if let Some(visits) = stored.and_then(|stored| stored.into_iter().enumerate().map(revisit).collect())
        {
            return visits;
        }
        let by_content: Option<(&Cache, u128)> =
            (stamp.is_none() || piece.bytes() >= BYTES_WORTH_AN_ENTRY).then_some((cache, key));
        let visits: Vec<Visit<Checked>> = self.check(piece, false, by_content, claims);
        let stored: Option<Vec<Stored<&Report>>> = (visits.iter())
            .map(|visit| {
                let checked: Option<&Checked> = visit.result.as_ref().map(Result::as_ref).transpose().ok()?;
                Some((visit.label.clone(), visit.digest?, checked.map(|(_, report)| &**report)))
            })
            .collect();
        if let Some((stamp, stored)) = stamp.zip(stored) {
            cache.store_by_stamp(key, &stamp, &stored);
        }
        visits
    }

    fn linked(&self, pieces: &[Piece], key: u128, report: &mut Report) -> Vec<bool> {
        let progress: ProgressBar = self.progress(pieces);
        let listings: Option<Vec<Listing>> = self.cache.as_ref().and_then(|cache| {
            let listed = |piece: &Piece| list(piece, cache, key).inspect(|_| progress.inc(piece.bytes()));
            parallel::map(pieces, listed).into_iter().collect()
        });
        let cache: Option<(&Cache, Digest)> = self.cache.as_ref().zip(listings.as_deref().map(|listings| {
            let names: Vec<&str> = pieces.iter().map(|piece| &*piece.file.name).collect();
            xxh3_128(format!("{names:?} {listings:?}").as_bytes())
        }));
        if let Some(part) = cache.and_then(|(cache, digest)| cache.program(key, digest)) {
            report.append(part);
            return listings.iter().flatten().map(|listing| !listing.is_empty()).collect();
        }

        let visits: Vec<Vec<Visit<programs::Loaded>>> = programs::load_all(pieces);
        let is_used: Vec<bool> = visits.iter().map(|visits| !visits.is_empty()).collect();
        // A build may have rewritten a file since it was listed.
        let is_as_listed: bool =
            visits.iter().map(|visits| listing_of(visits)).collect::<Option<_>>() == listings;
        let (mut part, mut seen): (Report, HashSet<Digest>) = Default::default();
        let firsts: Vec<Option<_>> = visits.into_iter().flatten().map(|it| it.if_first(&mut seen)).collect();
        part.summary.duplicate_modules = firsts.iter().filter(|first| first.is_none()).count() as u64;
        for outcome in programs::linked(firsts.into_iter().flatten(), self.options, &check) {
            match outcome {
                Ok(program) => part.append(program),
                Err(error) => part.errors.push(error),
            }
        }
        if let Some((cache, digest)) = cache.filter(|_| is_as_listed && part.errors.is_empty()) {
            cache.store_program(key, digest, &part);
        }
        report.append(part);
        is_used
    }

    fn progress(&self, pieces: &[Piece]) -> ProgressBar {
        if !self.show_progress {
            return ProgressBar::hidden();
        }
        let template: &str = "Scanning [{bar:30}] {decimal_bytes} of {decimal_total_bytes}, {eta} left";
        let style: ProgressStyle = ProgressStyle::with_template(template).expect("the template is valid");
        (ProgressBar::new(pieces.iter().map(Piece::bytes).sum()).with_style(style.progress_chars("=> ")))
            .with_finish(ProgressFinish::AndClear)
    }
}

fn check(program: &Program<'_>) -> Report {
    programs::report_of(program, program.check())
}

/// `None` when a module is damaged.
fn listing_of<R>(visits: &[Visit<R>]) -> Option<Listing> {
    visits.iter().map(|visit| Some((visit.label.clone(), visit.digest?))).collect()
}

/// `None` for a stream, which can be read only once, and when a module is damaged.
fn list(piece: &Piece, cache: &Cache, key: u128) -> Option<Listing> {
    let stamp: Option<Stamp> = Stamp::of(piece);
    if let Some(listing) = stamp.as_ref().and_then(|stamp| cache.by_stamp(key, stamp)) {
        return Some(listing);
    }
    if piece.file.is_stream() {
        return None;
    }
    let listing: Listing = listing_of(&programs::visit(piece, false, &Claims::default(), |_, _, _| Ok(())))?;
    if let Some(stamp) = stamp {
        cache.store_by_stamp(key, &stamp, &listing);
    }
    Some(listing)
}
