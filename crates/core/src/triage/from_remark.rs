//! Findings made from what the remark says.

use super::match_ir::{IrIndex, IrMatch};
use super::pages;
use super::reasons::Reason;
use crate::finding::diagnosis::{Diagnosis, Status};
use crate::finding::identity::Digest;
use crate::finding::render::{MAX_LOCATIONS, Title, Words};
use crate::finding::{identity, labels};
use crate::log::{Miss, Word};
use crate::program::call_site::Model;
use crate::program::front_end::Language;
use crate::rules::explanation::Remedy;
use crate::rules::{Rule, no_definition};
use crate::source::location;
use crate::symbol;
use crate::types::{Label, Location, Name, Outcome, Severity};

const SOURCES: [&str; 9] = [".c", ".cc", ".cpp", ".cxx", ".cl", ".cu", ".hip", ".m", ".mm"];

/// A miss, ready to be written about.
pub(super) struct MissedCall<'a> {
    pub ir: &'a IrIndex<'a>,
    pub miss: &'a Miss,
    pub found: Option<IrMatch<'a>>,
    /// The short names between backticks.
    pub caller: String,
    pub callee: String,
}

impl<'a> MissedCall<'a> {
    pub(super) fn new(ir: &'a IrIndex<'a>, miss: &'a Miss) -> Self {
        let quoted = |word: Word| format!("`{}`", symbol::short(ir.log.text(word)));
        Self { ir, miss, found: ir.find(miss), caller: quoted(miss.caller), callee: quoted(miss.callee) }
    }

    pub(super) fn words(&self) -> &'a str {
        self.ir.log.text(self.miss.reason)
    }

    pub(super) fn reason(&self) -> Option<Reason> {
        Reason::find(self.words())
    }

    /// Picks the wording for the language of the call.
    pub(super) fn say<T>(&self, rust: T, clang: T) -> T {
        let text = |word: Word| self.ir.log.text(word);
        let is_rust: bool = match &self.found {
            Some(found) => Model::new(found.program).function(found.caller).language() == Language::Rust,
            None => {
                self.miss.places.iter().flatten().any(|place| text(place.file).ends_with(".rs"))
                    || [self.miss.caller, self.miss.callee]
                        .into_iter()
                        .any(|name| symbol::is_rust(text(name)))
            }
        };
        if is_rust { rust } else { clang }
    }

    /// Whether the callee belongs to a library that the user cannot edit.
    pub(super) fn is_system_callee(&self) -> bool {
        let symbol: &str = self.ir.log.text(self.miss.callee);

        symbol::is_reserved(symbol)
            || self.found.is_some_and(|found| Model::new(found.program).function(found.callee).is_system())
    }

    /// A note under `rule` that blames `blamed`, for the caller to complete.
    pub(super) fn diagnosis(&self, rule: &'static Rule, blamed: Word) -> Diagnosis {
        let (log, miss) = (self.ir.log, self.miss);
        let mut locations: Vec<Location> = log.locations(miss);
        let unplaced: u64 =
            if miss.places.contains(&None) { miss.remarks.saturating_sub(locations.len() as u64) } else { 0 };
        let sites: u32 = (locations.len() as u64 + unplaced).try_into().unwrap_or(u32::MAX);
        locations.sort_by_cached_key(location::distance);
        locations.truncate(MAX_LOCATIONS);
        let (caller, callee): (&str, &str) = (log.text(miss.caller), log.text(miss.callee));
        let (module, identities): (&str, [String; 2]) = match &self.found {
            Some(found) => {
                let model: Model<'_> = Model::new(found.program);
                let identities =
                    [found.caller, found.callee].map(|function| identity::of(&model.function(function)));
                (found.program.unit(found.caller).name, identities)
            }
            None => {
                (log.text(miss.source), [caller, callee].map(|name| format!("{} ", symbol::stable(name))))
            }
        };
        let stays: bool =
            self.ir.history.keeps(miss.caller) || !rule.kind.depends_on_caller() && !pages::needs_ir(rule);
        let at: Option<&Location> =
            locations.first().filter(|&at| location::distance(at) < location::SYSTEM_DISTANCE);
        let label: Label = labels::of_remark(callee, at.cloned(), "is not inlined here".to_owned());
        let id: Digest = Digest::of(&[rule.id, &identities[0], &identities[1]]);
        Diagnosis {
            outcome: if stays { Outcome::Stays } else { Outcome::Unknown },
            llvm_reason: self.reason().map(|reason| reason.words),
            caller: Some(Name::new(caller)),
            locations,
            sites,
            group: Digest::of(&[rule.id, &symbol::family(log.text(blamed))]),
            ..Diagnosis::new(rule, callee, module, id, Words::new(Title::Call(Status::Refused), vec![label]))
        }
    }

    /// For a reason that names its rule.
    pub(super) fn by_rule(&self, reason: Reason, rule: &'static Rule) -> Diagnosis {
        let mut diagnosis: Diagnosis =
            self.diagnosis(rule, if rule.blames_caller { self.miss.caller } else { self.miss.callee });
        let meaning: &str = reason.meaning.unwrap_or(rule.manual.summary);
        diagnosis.words.notes([format!("{meaning}."), format!("LLVM says \"{}\".", reason.words)]);
        if reason.is_forced {
            diagnosis.severity = Severity::Error;
            diagnosis.details.is_forced = true;
            diagnosis.group = diagnosis.group.and(&["forced"]);
        }
        // Without the IR no fix can be checked, so the manual's advice is not offered as one.
        diagnosis.words.notes((!self.is_system_callee()).then(|| rule.manual.fix.to_owned()));
        diagnosis
    }

    pub(super) fn no_definition(&self) -> Diagnosis {
        let callee: &str = &self.callee;
        let mut diagnosis: Diagnosis = self.diagnosis(&no_definition::RULE, self.miss.callee);
        let programs = self.ir.programs;
        let home: Option<&str> = (self.ir.bodies(self.miss.callee))
            .find(|hit| !programs[hit.program].graph[hit.function].symbol.linkage.is_local())
            .map(|hit| programs[hit.program].unit(hit.function).name);
        diagnosis.words.note(format!("The module of {} only declares {callee}.", self.caller));
        diagnosis.words.notes(home.map(|home| format!("Its body is in {home}.")));
        diagnosis.details.defined_in = home.map(str::to_owned);
        if home.is_none() && (self.is_system_callee() || symbol::is_in_c_library(&diagnosis.callee.symbol)) {
            diagnosis.words.note("It belongs to the language's own library, which comes compiled.");
            diagnosis.details.has_system_callee = true;
            return diagnosis;
        }
        let fixes: [String; 2] = self.say(
            [format!("mark {callee} #[inline]"), "set lto = \"thin\" in the Cargo profile".to_owned()],
            [
                format!("define {callee} inline in a header"),
                "compile and link both files with -flto".to_owned(),
            ],
        );
        let [in_source, in_build]: [Remedy; 2] = fixes.map(Remedy::advice);
        let in_source: Remedy =
            in_source.risky_if(self.say(false, true), "every file that calls it includes that header");
        diagnosis.remedies = vec![in_source, in_build];
        diagnosis
    }

    /// For a call that was inlined into `outer` in the end, or else is missing from optimised IR.
    pub(super) fn resolved(&self, outer: Option<Word>) -> Diagnosis {
        let (caller, callee): (&str, &str) = (&self.caller, &self.callee);
        let mut diagnosis: Diagnosis = self.diagnosis(&pages::RESOLVED_LATER, self.miss.callee);
        diagnosis.outcome = Outcome::Resolves;
        diagnosis.words.note(format!("LLVM first says \"{}\".", self.words()));
        diagnosis.words.note(match outer {
            Some(outer) if outer == self.miss.caller => "A later remark says that it was inlined there.".to_owned(),
            Some(outer) => format!(
                "Then {caller} is inlined into `{}`, and there {callee} is inlined too. Only a separate copy of \
                 {caller}, if one is kept, still has the call.",
                symbol::short(self.ir.log.text(outer))
            ),
            None => "The optimised IR no longer has the call.".to_owned(),
        });
        diagnosis
    }

    /// For a reason that says too little, or that we do not know. `blamed` is in more such remarks than the other.
    pub(super) fn needs_ir(&self, blamed: Word) -> Diagnosis {
        let mut diagnosis: Diagnosis = self.diagnosis(&pages::NEEDS_IR, blamed);
        let is_conflict: bool = self.reason().is_some();
        let lacking: Vec<&str> = [(self.miss.caller, &*self.caller), (self.miss.callee, &*self.callee)]
            .into_iter()
            .filter_map(|(word, name)| (!self.ir.has(word)).then_some(name))
            .collect();
        diagnosis.words.note(match is_conflict {
            true => format!("LLVM says \"{}\", which stands for many rules.", self.words()),
            false => format!("LLVM says \"{}\", which inlinewhy does not know.", self.words()),
        });
        diagnosis.details.unknown_reason = Some(self.words().to_owned());

        if is_conflict && self.ir.history.is_huge(blamed) && self.say(false, true) {
            let (name, taken): (String, u64) =
                (symbol::short(self.ir.log.text(blamed)), self.ir.history.call_count(blamed).0);
            diagnosis.words.note(format!(
        "`{name}` took in {taken} calls. If the target is AMDGPU, size alone gives this remark (-amdgpu-inline-max-bb)."
    ));
            diagnosis.details.inlined_calls = Some(taken);
        }
        if !self.ir.programs.is_empty() && !lacking.is_empty() {
            diagnosis.words.note(format!("The IR that was given does not define {}.", lacking.join(" or ")));
        }
        diagnosis.remedies.push(Remedy::advice(self.how_to_get_ir(&diagnosis)));
        diagnosis.severity = if is_conflict { Severity::Warning } else { Severity::Note };
        diagnosis
    }

    fn how_to_get_ir(&self, diagnosis: &Diagnosis) -> String {
        let is_source = |file: &&str| SOURCES.iter().any(|extension| file.ends_with(extension));
        let source: Option<&str> = diagnosis.locations.iter().map(|at| &*at.file).find(is_source);
        let rust: &str =
            "run `cargo inlinewhy --keep ir` with the build's package and features, and pass `--ir ir/after`";
        let clang: String = format!(
            "run `clang -O2 $CFLAGS -g -emit-llvm -Xclang -disable-llvm-passes -c {} -o before.bc` with the \
             build's flags in CFLAGS, and pass `--ir before.bc`; for a whole build add `-save-temps=obj`, or \
             `-Wl,--save-temps` if the remarks come from the linker, and pass the build folder",
            source.map_or_else(|| "\"$SOURCE\"".to_owned(), super::shell_word)
        );
        self.say(rust.to_owned(), clang)
    }
}
