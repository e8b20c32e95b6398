//! Findings made from what the remark says.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use inlinewhy_targets::{NEWEST_LLVM, Target};

use super::join::{Join, Meeting};
use super::log::{Miss, Word};
use super::pages;
use super::reasons::Reason;
use crate::diagnosis::describe::{digest, identity};
use crate::dialect::Language;
use crate::model::Model;
use crate::rules::{self, Rule};
use crate::{Finding, Fix, Label, Location, Name, Outcome, Severity, names, place};

/// The most call sites of one finding that are located.
const MAX_LOCATIONS: usize = 100;
const SOURCES: [&str; 9] = [".c", ".cc", ".cpp", ".cxx", ".cl", ".cu", ".hip", ".m", ".mm"];

/// A miss, ready to be written about.
pub(super) struct Told<'a> {
    pub join: &'a Join<'a>,
    pub miss: &'a Miss,
    pub meeting: Option<Meeting<'a>>,
    /// The short names between backticks.
    pub caller: String,
    pub callee: String,
}

impl<'a> Told<'a> {
    pub(super) fn new(join: &'a Join<'a>, miss: &'a Miss) -> Self {
        let quoted = |word: Word| format!("`{}`", names::short(join.log.text(word)));
        Self {
            join,
            miss,
            meeting: join.meeting(miss),
            caller: quoted(miss.caller),
            callee: quoted(miss.callee),
        }
    }

    pub(super) fn words(&self) -> &'a str {
        self.join.log.text(self.miss.reason)
    }

    pub(super) fn reason(&self) -> Option<Reason> {
        Reason::find(self.words())
    }

    /// Picks the wording for the language of the call.
    pub(super) fn say<T>(&self, rust: T, clang: T) -> T {
        let text = |word: Word| self.join.log.text(word);
        let is_rust: bool = match &self.meeting {
            Some(meeting) => Model::new(meeting.program).side(meeting.caller).language() == Language::Rust,
            None => {
                self.miss.places.iter().flatten().any(|place| text(place.file).ends_with(".rs"))
                    || [self.miss.caller, self.miss.callee].into_iter().any(|name| names::is_rust(text(name)))
            }
        };
        if is_rust { rust } else { clang }
    }

    /// Whether the callee belongs to a library that the user cannot edit.
    pub(super) fn is_system_callee(&self) -> bool {
        let symbol: &str = self.join.log.text(self.miss.callee);
        // C and C++ reserve such names for the implementation.
        symbol.starts_with("__") && !symbol.starts_with("__omp_")
            || names::is_standard(symbol)
            || self
                .meeting
                .is_some_and(|meeting| Model::new(meeting.program).side(meeting.callee).is_system())
    }

    /// A note under `rule` that blames `culprit`, for the caller to complete.
    pub(super) fn finding(&self, rule: &'static Rule, culprit: Word) -> Finding {
        let (log, miss) = (self.join.log, self.miss);
        let mut locations: Vec<Location> = log.locations(miss);
        let unplaced: u64 =
            if miss.places.contains(&None) { miss.remarks.saturating_sub(locations.len() as u64) } else { 0 };
        let sites: u32 = (locations.len() as u64 + unplaced).try_into().unwrap_or(u32::MAX);
        locations.sort_by_cached_key(place::distance);
        locations.truncate(MAX_LOCATIONS);
        let (caller, callee): (&str, &str) = (log.text(miss.caller), log.text(miss.callee));
        let (module, identities): (&str, [String; 2]) = match &self.meeting {
            Some(meeting) => {
                let model: Model<'_> = Model::new(meeting.program);
                let identities =
                    [meeting.caller, meeting.callee].map(|function| identity(&model.side(function)));
                (meeting.program.unit(meeting.caller).name, identities)
            }
            None => (log.text(miss.source), [caller, callee].map(|name| format!("{} ", names::stable(name)))),
        };
        let stays: bool = self.join.course.keeps(miss.caller)
            || !rule.kind.depends_on_caller() && !pages::needs_ir(rule.id);
        let name: &str = &self.callee[1..self.callee.len() - 1];
        Finding {
            rule: rule.id,
            severity: Severity::Note,
            outcome: if stays { Outcome::Stays } else { Outcome::Unknown },
            llvm_reason: self.reason().map(|reason| reason.words),
            caller: Some(Name::new(caller)),
            callee: Name::new(callee),
            via: Vec::new(),
            title: format!(
                "{} {} a call in {}",
                self.callee,
                if stays { "stays" } else { "may stay" },
                self.caller
            ),
            notes: Vec::new(),
            evidence: BTreeMap::new(),
            labels: vec![Label {
                text: "is not inlined here".to_owned(),
                location: locations
                    .first()
                    .filter(|&at| place::distance(at) < place::SYSTEM_DISTANCE)
                    .cloned(),
                word: None,
                ir: format!("  call @{name}(...)"),
                ir_span: "  call ".len().."  call @".len() + name.len(),
            }],
            locations,
            sites,
            fixes: Vec::new(),
            group: digest(&[rule.id, &names::family(log.text(culprit))]),
            fingerprint: digest(&[rule.id, &identities[0], &identities[1]]),
            harm: sites,
            module: module.to_owned(),
            is_minor: false,
            unknown_reason: None,
        }
    }

    /// For a reason that names its rule.
    pub(super) fn by_rule(&self, reason: Reason, rule: &'static Rule) -> Finding {
        let is_caller: bool = rule.id == rules::optnone_caller::RULE.id;
        let mut finding: Finding =
            self.finding(rule, if is_caller { self.miss.caller } else { self.miss.callee });
        finding.notes = vec![format!("{}.", rule.manual.summary), format!("LLVM says \"{}\".", reason.words)];
        if reason.is_forced {
            finding.severity = Severity::Error;
            finding.title = format!("{} is alwaysinline, but stays a call in {}", self.callee, self.caller);
            finding.group = digest(&[&finding.group, "forced"]);
        }
        // Without the IR no fix can be checked, so the manual's advice is not offered as one.
        finding.notes.extend((!self.is_system_callee()).then(|| rule.manual.fix.to_owned()));
        finding
    }

    pub(super) fn no_definition(&self) -> Finding {
        let callee: &str = &self.callee;
        let mut finding: Finding = self.finding(&rules::no_definition::RULE, self.miss.callee);
        let programs = self.join.programs;
        let home: Option<&str> = (self.join.bodies(self.miss.callee))
            .find(|hit| !programs[hit.program].graph[hit.function].symbol.linkage.is_local())
            .map(|hit| programs[hit.program].unit(hit.function).name);
        finding.notes.push(format!("The module of {} only declares {callee}.", self.caller));
        finding.notes.extend(home.map(|home| format!("Its body is in {home}.")));
        finding.evidence.extend(home.map(|home| ("defined_in", home.into())));
        if home.is_none() && (self.is_system_callee() || is_in_c_library(&finding.callee.symbol)) {
            finding.notes.push("It belongs to the language's own library, which comes compiled.".to_owned());
            finding.evidence.insert("system", true.into());
            return finding;
        }
        let fixes: [String; 2] = self.say(
            [format!("mark {callee} #[inline]"), "set lto = \"thin\" in the Cargo profile".to_owned()],
            [
                format!("define {callee} inline in a header"),
                "compile and link both files with -flto".to_owned(),
            ],
        );
        finding.fixes = fixes.map(|message| Fix { message, safe: true }).into();
        finding
    }

    /// For a call that was inlined into `host` in the end, or else is missing from optimised IR.
    pub(super) fn resolved(&self, host: Option<Word>) -> Finding {
        let (caller, callee): (&str, &str) = (&self.caller, &self.callee);
        let mut finding: Finding = self.finding(&pages::RESOLVED_LATER, self.miss.callee);
        finding.outcome = Outcome::Resolves;
        finding.title = format!("{callee} is refused in {caller}, but the call goes away later");
        finding.notes.push(format!("LLVM first says \"{}\".", self.words()));
        finding.notes.push(match host {
            Some(host) if host == self.miss.caller => "A later remark says that it was inlined there.".to_owned(),
            Some(host) => format!(
                "Then {caller} is inlined into `{}`, and there {callee} is inlined too. Only a separate copy of \
                 {caller}, if one is kept, still has the call.",
                names::short(self.join.log.text(host))
            ),
            None => "The optimised IR no longer has the call.".to_owned(),
        });
        finding
    }

    /// For a reason that says too little, or that we do not know. `culprit` is in more such remarks than the other.
    pub(super) fn needs_ir(&self, culprit: Word) -> Finding {
        let mut finding: Finding = self.finding(&pages::NEEDS_IR, culprit);
        let is_conflict: bool = self.reason().is_some();
        let lacking: Vec<&str> = [(self.miss.caller, &*self.caller), (self.miss.callee, &*self.callee)]
            .into_iter()
            .filter_map(|(word, name)| (!self.join.has(word)).then_some(name))
            .collect();
        finding.notes.push(match is_conflict {
            true => format!("LLVM says \"{}\", which stands for many rules.", self.words()),
            false => format!("LLVM says \"{}\", which inlinewhy does not know.", self.words()),
        });
        finding.unknown_reason = Some(self.words().to_owned());
        finding.evidence.insert("reason", self.words().into());
        if is_conflict && self.join.course.is_huge(culprit) && self.say(false, true) {
            let (name, taken): (String, u64) =
                (names::short(self.join.log.text(culprit)), self.join.course.bulk(culprit).0);
            finding.notes.push(format!(
        "`{name}` took in {taken} calls. If the target is AMDGPU, size alone gives this remark (-amdgpu-inline-max-bb)."
    ));
            finding.evidence.insert("inlined_calls", taken.into());
        }
        if !self.join.programs.is_empty() && !lacking.is_empty() {
            finding.notes.push(format!("The IR that was given does not define {}.", lacking.join(" or ")));
        }
        finding.fixes.push(Fix { message: self.how_to_get_ir(&finding), safe: true });
        finding.severity = if is_conflict { Severity::Warning } else { Severity::Note };
        finding
    }

    fn how_to_get_ir(&self, finding: &Finding) -> String {
        let is_source = |file: &&str| SOURCES.iter().any(|extension| file.ends_with(extension));
        let source: Option<&str> = finding.locations.iter().map(|at| &*at.file).find(is_source);
        let rust: &str = "run `RUSTFLAGS='-Cremark=inline -Cdebuginfo=1 --emit=llvm-bc' cargo build -r 2> remarks.txt` \
                          and then `inlinewhy triage remarks.txt --ir target`";
        let clang: String = format!(
            "run `clang YOUR_FLAGS -g -emit-llvm -Xclang -disable-llvm-passes -c {} -o before.bc` and pass \
             `--ir before.bc`; for a whole build add `-save-temps=obj`, or `-Wl,--save-temps` if the remarks come \
             from the linker, and pass the build folder",
            source.map_or_else(|| "SOURCE".to_owned(), super::shell_word)
        );
        self.say(rust.to_owned(), clang)
    }
}

fn is_in_c_library(symbol: &str) -> bool {
    // Every target of one version has the same list.
    static TARGET: LazyLock<Option<Target>> = LazyLock::new(|| Target::new("x86_64", NEWEST_LLVM).ok());
    TARGET.as_ref().is_some_and(|target| target.is_library_function(symbol))
}
