//! What a rule says about one refusal, before it is placed in the source and its fixes are checked.

use crate::model::{Edit, Pair, Side, TARGET_ATTRIBUTES};
use crate::program::{FunctionId, Site};
use crate::{Evidence, Severity};

#[derive(Debug, Clone)]
pub(crate) struct Explanation {
    pub notes: Vec<String>,
    pub marks: Vec<Mark>,
    pub evidence: Vec<(&'static str, Evidence)>,
    /// Candidates, the smallest first.
    pub remedies: Vec<Remedy>,
    pub cause: Cause,
}

/// A phrase about a function or a call.
#[derive(Debug, Clone)]
pub(crate) struct Mark {
    pub subject: Subject,
    pub text: String,
}

#[derive(Debug, Clone)]
pub(crate) enum Subject {
    /// With the names of the attributes that an excerpt of the IR should show.
    Function(FunctionId, Vec<String>),
    Call(Site),
}

/// What has to change. Findings of one rule with one cause form a group.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Cause {
    Caller,
    Callee,
    /// A function that may be gone from the IR, by the name of its family.
    Source(String),
    /// The flags that the two modules were built with.
    Build,
}

/// A fix that has yet to be checked.
#[derive(Debug, Clone)]
pub(crate) struct Remedy {
    /// An instruction, without a capital or a full stop.
    pub message: String,
    /// When it is right, for a fix that can change behaviour.
    pub only_if: Option<String>,
    pub edits: Vec<Edit>,
}

/// The damage done when a call is forced past a rule.
#[derive(Debug, Clone)]
pub(crate) struct Hazard {
    pub severity: Severity,
    pub consequence: String,
}

impl Explanation {
    pub(crate) fn new(cause: Cause, why: impl Into<String>) -> Self {
        Self { notes: vec![why.into()], marks: Vec::new(), evidence: Vec::new(), remedies: Vec::new(), cause }
    }

    /// For an attribute that is usually set by a compiler flag, and so for a whole file.
    pub(crate) fn mismatch(pair: &Pair<'_>, within_a_file: Cause, why: impl Into<String>) -> Self {
        Self::new(if pair.crosses_modules() { Cause::Build } else { within_a_file }, why)
    }

    pub(crate) fn note(mut self, note: impl Into<Option<String>>) -> Self {
        self.notes.extend(note.into());
        self
    }

    pub(crate) fn function(mut self, side: &Side<'_>, attributes: &[&str], text: impl Into<String>) -> Self {
        let attributes: Vec<String> = attributes.iter().map(|&name| name.to_owned()).collect();
        self.marks.push(Mark { subject: Subject::Function(side.id, attributes), text: text.into() });
        self
    }

    /// Marks both functions with what they have of these attributes.
    pub(crate) fn compare(self, pair: &Pair<'_>, attributes: &[&str]) -> Self {
        self.function(&pair.caller, attributes, spell(&pair.caller, attributes))
            .function(&pair.callee, attributes, spell(&pair.callee, attributes))
            .fact("attributes", attributes.iter().map(|&name| name.to_owned()).collect::<Vec<String>>())
    }

    pub(crate) fn call(mut self, site: Site, text: impl Into<String>) -> Self {
        self.marks.push(Mark { subject: Subject::Call(site), text: text.into() });
        self
    }

    pub(crate) fn fact(mut self, key: &'static str, value: impl Into<Evidence>) -> Self {
        self.evidence.push((key, value.into()));
        self
    }

    pub(crate) fn remedy(mut self, remedy: impl Into<Option<Remedy>>) -> Self {
        self.remedies.extend(remedy.into());
        self
    }
}

impl Remedy {
    pub(crate) fn new(message: impl Into<String>, edits: impl IntoIterator<Item = Edit>) -> Self {
        Self { message: message.into(), only_if: None, edits: edits.into_iter().collect() }
    }

    /// Builds the callee for the caller's target, if the callee is the user's to change.
    pub(crate) fn match_caller(pair: &Pair<'_>) -> Option<Self> {
        let (caller, callee): (Side<'_>, Side<'_>) = (pair.caller, pair.callee);
        let message: String = if pair.crosses_modules() {
            format!("build {} with the same target flags as {}", callee.home(), caller.home())
        } else {
            let attribute: &str =
                callee.say("#[target_feature]", "target attribute", "\"target-cpu\" and \"target-features\"");
            format!("give {callee} the same {attribute} as {caller}")
        };
        let remedy: Self = Self::new(message, Edit::copy(&TARGET_ATTRIBUTES, &caller, &callee));
        let alike =
            |&other: &FunctionId| pair.program.profile(other).target_text == caller.profile.target_text;
        match callee.all_callers() {
            _ if callee.is_system() => None,
            Some(callers) if callers.iter().all(alike) => Some(remedy),
            _ => Some(remedy.only_if(format!("{callee} never runs on a processor without those features"))),
        }
    }

    /// Marks the callee `alwaysinline`, if it is the user's to change.
    pub(crate) fn force(pair: &Pair<'_>) -> Option<Self> {
        let callee: Side<'_> = pair.callee;
        let edit: Edit = Edit::Set(callee.id, crate::profile::keyword("alwaysinline"));
        (!callee.is_system())
            .then(|| Self::new(format!("mark {callee} {}", callee.force_attribute()), [edit]))
    }

    pub(crate) fn only_if(self, condition: impl Into<String>) -> Self {
        Self { only_if: Some(condition.into()), ..self }
    }
}

/// "has X and Y", or "lacks X".
pub(crate) fn spell(side: &Side<'_>, attributes: &[&str]) -> String {
    let present: Vec<String> = attributes
        .iter()
        .filter_map(|name| side.profile.attribute(name))
        .map(|attribute| attribute.display(&side.unit.module.types))
        .collect();
    if present.is_empty() { format!("lacks {}", list(attributes)) } else { format!("has {}", list(&present)) }
}

/// "a, b and c", or "a, b, c, d and 5 more".
pub(crate) fn list(items: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 4;
    let join = |items: &[_]| items.iter().map(AsRef::as_ref).collect::<Vec<&str>>().join(", ");
    match items.len() {
        0 | 1 => join(items),
        count if count <= SHOWN + 1 => {
            format!("{} and {}", join(&items[..count - 1]), items[count - 1].as_ref())
        }
        count => format!("{} and {} more", join(&items[..SHOWN]), count - SHOWN),
    }
}
