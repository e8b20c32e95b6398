//! `inlinewhy.toml`: rule levels, allowed findings, calls that must be inlined, and what counts as hot.

mod parse;
mod pattern;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use inlinewhy_core::{Name, Share};
use inlinewhy_report::{Finding, Report, Severity};

pub use self::parse::unknown_rule;
pub use self::pattern::NamePattern;
use self::pattern::{PathPattern, Spellings};
use crate::util::fs::{absolute, read_text};

const FILE_NAME: &str = "inlinewhy.toml";
const MAX_SETTINGS_BYTES: u64 = 16 << 20;

#[derive(Debug, Default)]
pub struct Settings {
    /// Where the file is. Path patterns start there.
    folder: PathBuf,
    levels: HashMap<&'static str, Level>,
    allowances: Vec<Allowance>,
    pub must_inline: Vec<CallPattern>,
    pub hot_threshold: Option<Share>,
    /// In percent of the machine code.
    pub max_growth: Option<f64>,
}

#[derive(Debug, Clone, Copy)]
struct Level {
    /// `None` turns the rule off.
    severity: Option<Severity>,
    /// Notes are deliberate or harmless calls, so raising a rule leaves them alone unless asked.
    include_notes: bool,
}

#[derive(Debug)]
struct Allowance {
    rule: Option<&'static str>,
    call: CallPattern,
    path: Option<PathPattern>,
}

#[derive(Debug, Clone, Hash, serde::Serialize)]
pub struct CallPattern {
    caller: Option<NamePattern>,
    callee: Option<NamePattern>,
}

impl Settings {
    /// Reads the nearest settings file in or above the current folder, if there is one.
    pub fn discover() -> Result<Settings> {
        Settings::nearest(Path::new("."))
    }

    /// Likewise for another folder.
    pub fn nearest(start: &Path) -> Result<Settings> {
        let current: PathBuf = absolute(Path::new("."));
        match absolute(start).ancestors().map(|folder| folder.join(FILE_NAME)).find(|path| path.is_file()) {
            Some(path) => Settings::read(path.strip_prefix(&current).unwrap_or(&path)),
            None => Ok(Settings::default()),
        }
    }

    pub fn read(path: &Path) -> Result<Settings> {
        let text: String = read_text(path, MAX_SETTINGS_BYTES).with_context(|| path.display().to_string())?;
        let mut settings: Settings = parse::settings(&text).map_err(|mistake| {
            let line: usize = 1 + text.bytes().take(mistake.offset).filter(|&byte| byte == b'\n').count();
            anyhow!("{}:{line}: {}", path.display(), mistake.message)
        })?;
        settings.folder = absolute(&path.with_file_name(""));
        Ok(settings)
    }

    /// Whether a note can become something that is shown without `--all`.
    pub fn needs_notes(&self) -> bool {
        self.levels.values().any(|level| level.include_notes)
    }

    /// Gives each finding its rule's level. One whose rule is off becomes a note.
    pub fn apply_levels(&self, report: &mut Report) {
        for finding in &mut report.findings {
            if let Some(level) = self.levels.get(finding.rule.as_str())
                && (finding.severity > Severity::Note || level.include_notes)
            {
                finding.severity = level.severity.unwrap_or(Severity::Note);
            }
        }
    }

    /// Drops the findings of rules that are off, and drops and counts the allowed ones.
    pub fn drop_allowed(&self, report: &mut Report) {
        let is_on = |rule: &str| self.levels.get(rule).is_none_or(|level| level.severity.is_some());
        report.findings.retain(|finding| is_on(&finding.rule));
        if self.allowances.is_empty() {
            return;
        }
        let mut paths: AllowedPaths<'_> = AllowedPaths { settings: self, by_path: HashMap::new() };
        let is_allowed = |finding: &mut Finding| {
            let without_path = self.allowances.iter().filter(|entry| entry.path.is_none());
            without_path.chain(paths.entries_for(finding)).any(|entry| entry.covers_call(finding))
        };
        let mut allowed: HashMap<String, u64> = HashMap::new();
        for finding in report.findings.extract_if(.., is_allowed) {
            *allowed.entry(finding.module).or_default() += 1;
            report.summary.allowed = report.summary.allowed.saturating_add(1);
        }
        if let Some(shard) = &mut report.shard {
            shard.count_allowed(&allowed);
        }
    }
}

impl CallPattern {
    pub fn names(&self) -> impl Iterator<Item = &NamePattern> {
        self.caller.iter().chain(&self.callee)
    }

    pub fn matches(&self, caller: &Name, callee: &Name) -> bool {
        [(&self.caller, caller), (&self.callee, callee)].into_iter().all(|(pattern, function)| {
            pattern.as_ref().is_none_or(|pattern| pattern.matches(&function.symbol, &function.name))
        })
    }
}

impl Allowance {
    fn covers_call(&self, finding: &Finding) -> bool {
        let is_caller = |pattern: &NamePattern| {
            finding.caller.iter().chain(&finding.via).any(|name| pattern.matches(&name.symbol, &name.name))
        };
        let is_callee = |pattern: &NamePattern| pattern.matches(&finding.callee.symbol, &finding.callee.name);
        self.rule.is_none_or(|rule| rule == finding.rule)
            && self.call.caller.as_ref().is_none_or(is_caller)
            && self.call.callee.as_ref().is_none_or(is_callee)
    }
}

/// The entries whose `path` matches each file, which many findings share.
struct AllowedPaths<'s> {
    settings: &'s Settings,
    by_path: HashMap<PathBuf, BTreeSet<usize>>,
}

impl<'s> AllowedPaths<'s> {
    /// The entries that match the source of every call site, or else the input.
    fn entries_for(&mut self, finding: &Finding) -> impl Iterator<Item = &'s Allowance> + use<'s> {
        let sites = finding.locations.iter().map(|at| self.matching([at.path(), PathBuf::from(&at.file)]));
        let mut indexes: BTreeSet<usize> = sites.reduce(|all, site| &all & &site).unwrap_or_default();
        indexes.extend(self.matching([&*finding.module, finding.file()].map(PathBuf::from)));
        let allowances: &'s [Allowance] = &self.settings.allowances;
        indexes.into_iter().map(move |index| &allowances[index])
    }

    /// The entries that match either name of a file.
    fn matching(&mut self, names: [PathBuf; 2]) -> BTreeSet<usize> {
        let Settings { allowances, folder, .. } = self.settings;
        let mut indexes: BTreeSet<usize> = BTreeSet::new();
        for name in names {
            indexes.extend(&*self.by_path.entry(name).or_insert_with_key(|name| {
                let spellings: Spellings = Spellings::of(name, folder);
                let matches =
                    |index: &usize| allowances[*index].path.as_ref().is_some_and(|it| it.matches(&spellings));
                (0..allowances.len()).filter(matches).collect()
            }));
        }
        indexes
    }
}
