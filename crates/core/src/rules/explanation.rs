//! What a rule says about one refusal, before it is placed in the source and its fixes are checked.

use crate::program::call_site::{CallSite, Function, TARGET_ATTRIBUTES, TrialEdit};
use crate::program::{CallId, FunctionId};
use crate::source_change::{Action, Definition, SourceChange};
use crate::types::{Evidence, Severity};
use crate::words::list;

#[derive(Debug, Clone)]
pub(crate) struct Explanation {
    pub notes: Vec<String>,
    pub marks: Vec<Mark>,
    pub evidence: Vec<(&'static str, Evidence)>,
    /// Candidates, the smallest first.
    pub remedies: Vec<Remedy>,
    pub cause: Cause,
    /// What a refusal that is in doubt depends on, where the rule knows better than "earlier passes".
    pub depends_on: Option<String>,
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
    Call(CallId),
    /// The body of a function, in whichever input has it.
    Definition(FunctionId),
}

/// What has to change. Findings of one rule with one cause form a group.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Cause {
    Caller,
    Callee,
    /// This one call, which says nothing about the others.
    Call,
    /// A function that may be gone from the IR, by the name of its family.
    Source(String),
    /// The flags that the two modules were built with.
    Build,
}

/// A fix, with the edits by which it can be tried on the model.
#[derive(Debug, Clone)]
pub(crate) struct Remedy {
    /// An instruction, without a capital or a full stop.
    pub message: String,
    /// When it is right, for a fix after which a build, a link or a run could fail.
    pub only_if: Option<String>,
    pub edits: Vec<TrialEdit>,
    /// The whole of it as changes to the user's definitions, or none.
    pub changes: Vec<SourceChange>,
    /// Whether it takes features off the callee, and so relies on the body needing none.
    pub lowers_callee: bool,
    /// Whether it changes the build, and no source.
    pub is_setting: bool,
    /// Whether the cost model inlines the calls after it.
    pub is_tried_for_cost: bool,
}

/// The damage done when a call is forced past a rule.
#[derive(Debug, Clone)]
pub(crate) struct Hazard {
    pub severity: Severity,
    pub consequence: String,
}

impl Explanation {
    pub(crate) fn new(cause: Cause, why: impl Into<String>) -> Self {
        let (marks, evidence, remedies, depends_on) = Default::default();
        Self { notes: vec![why.into()], marks, evidence, remedies, cause, depends_on }
    }

    /// For an attribute that is usually set by a compiler flag, and so for a whole file.
    pub(crate) fn mismatch(call: &CallSite<'_>, within_a_file: Cause, why: impl Into<String>) -> Self {
        Self::new(if call.crosses_modules() { Cause::Build } else { within_a_file }, why)
    }

    pub(crate) fn note(mut self, note: impl Into<Option<String>>) -> Self {
        self.notes.extend(note.into());
        self
    }

    pub(crate) fn function(
        mut self,
        function: &Function<'_>,
        attributes: &[&str],
        text: impl Into<String>,
    ) -> Self {
        let attributes: Vec<String> = attributes.iter().map(|&name| name.to_owned()).collect();
        self.marks.push(Mark { subject: Subject::Function(function.id, attributes), text: text.into() });
        self
    }

    /// Marks both functions with what they have of these attributes.
    pub(crate) fn compare(self, call: &CallSite<'_>, attributes: &[&str]) -> Self {
        self.function(&call.caller, attributes, spell(&call.caller, attributes))
            .function(&call.callee, attributes, spell(&call.callee, attributes))
            .fact("attributes", attributes.iter().map(|&name| name.to_owned()).collect::<Vec<String>>())
    }

    pub(crate) fn call(mut self, site: CallId, text: impl Into<String>) -> Self {
        self.marks.push(Mark { subject: Subject::Call(site), text: text.into() });
        self
    }

    pub(crate) fn definition(mut self, function: FunctionId, text: impl Into<String>) -> Self {
        self.marks.push(Mark { subject: Subject::Definition(function), text: text.into() });
        self
    }

    /// Without the fixes that would edit a callee that is not the user's.
    pub(crate) fn for_user(mut self, call: &CallSite<'_>) -> Self {
        let edits_callee = |edit: &TrialEdit| match edit {
            TrialEdit::Set(function, _) | TrialEdit::Unset(function, _) | TrialEdit::Bind(function) => {
                *function == call.callee.id
            }
            edit => matches!(edit, TrialEdit::Skip(_)),
        };
        if self.cause == Cause::Callee && !self.remedies.is_empty() && !call.callee.is_editable() {
            self.remedies.retain(|remedy| remedy.is_setting || !remedy.edits.iter().any(edits_callee));
        }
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
    pub(crate) fn new(message: impl Into<String>, edits: impl IntoIterator<Item = TrialEdit>) -> Self {
        Self {
            message: message.into(),
            only_if: None,
            edits: edits.into_iter().collect(),
            changes: Vec::new(),
            lowers_callee: false,
            is_setting: false,
            is_tried_for_cost: false,
        }
    }

    pub(crate) fn setting(message: impl Into<String>, edits: impl IntoIterator<Item = TrialEdit>) -> Self {
        Self { is_setting: true, ..Self::new(message, edits) }
    }

    /// For what the model cannot try.
    pub(crate) fn advice(message: impl Into<String>) -> Self {
        Self::new(message, [])
    }

    /// Builds the callee for the lesser target of its caller.
    pub(crate) fn lower_callee(call: &CallSite<'_>, message: String) -> Self {
        let edits: Vec<TrialEdit> = TrialEdit::copy(&TARGET_ATTRIBUTES, &call.caller, &call.callee);
        Self { lowers_callee: true, ..Self::new(message, edits) }
    }

    /// Adds a condition to any that it has.
    pub(crate) fn only_if(self, condition: impl Into<String>) -> Self {
        let earlier: String = self.only_if.map(|earlier| format!("{earlier}, and ")).unwrap_or_default();
        Self { only_if: Some(earlier + &condition.into()), ..self }
    }

    /// Adds the condition where there is a risk.
    pub(crate) fn risky_if(self, is_risky: bool, condition: impl Into<String>) -> Self {
        if is_risky { self.only_if(condition) } else { self }
    }

    pub(crate) fn changing(self, function: &Function<'_>, action: Action) -> Self {
        self.changing_at(function.written(), action)
    }

    /// For a function that may be known only from debug information.
    pub(crate) fn changing_at(mut self, function: Option<Definition>, action: Action) -> Self {
        self.changes.extend(function.map(|function| SourceChange::new(function, action)));
        self
    }

    /// This fix, and then another.
    pub(crate) fn and(mut self, more: Self) -> Self {
        self.message = format!("{}; and {}", self.message, more.message);
        self.edits.extend(more.edits);
        self.lowers_callee |= more.lowers_callee;
        if self.changes.is_empty() || more.changes.is_empty() {
            self.changes.clear();
        } else {
            self.changes.extend(more.changes);
        }
        more.only_if.into_iter().fold(self, Self::only_if)
    }
}

/// "has X and Y", or "lacks X".
pub(crate) fn spell(function: &Function<'_>, attributes: &[&str]) -> String {
    let present: Vec<String> = attributes
        .iter()
        .filter_map(|name| function.attributes.get(name))
        .map(|attribute| attribute.display(&function.unit.module.types))
        .collect();
    if present.is_empty() { format!("lacks {}", list(attributes)) } else { format!("has {}", list(&present)) }
}
