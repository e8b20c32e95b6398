//! The fixes that put an attribute on a function, each with what it may break.

use super::feature_gap::FeatureGap;
use crate::program::attributes::{Flags, keyword};
use crate::program::call_site::{CallSite, Function, MAX_CALLERS, Model, TARGET_ATTRIBUTES, TrialEdit};
use crate::program::front_end::Language;
use crate::program::{CallId, EdgeId, FunctionId};
use crate::rules::explanation::Remedy;
use crate::rules::verdict::Judgement;
use crate::source::written::OwnFeatures;
use crate::source_change::Action;

impl Remedy {
    /// Marks the callee `alwaysinline`.
    pub(crate) fn force(call: &CallSite<'_>) -> Option<Self> {
        Self::force_function(call.model, &call.callee, Some(call.id))
    }

    /// `None` unless the function is the user's to change, and can take the attribute. The condition covers
    /// its calls other than `judged`.
    pub(crate) fn force_function(
        model: &Model<'_>,
        function: &Function<'_>,
        judged: Option<CallId>,
    ) -> Option<Self> {
        let own: OwnFeatures = function.own_features();
        let is_rust: bool = function.language() == Language::Rust;
        // Stable rustc rejects #[inline(always)] beside #[target_feature].
        if !function.is_editable() || is_rust && own == OwnFeatures::Yes {
            return None;
        }
        let edits: [TrialEdit; 1] = [TrialEdit::Set(function.id, keyword("alwaysinline"))];
        let remedy: Self =
            Self::new(format!("mark {function} {}", function.force_attribute()), edits.clone())
                .changing(function, Action::Force);
        let others =
            || model.program.calls_to(function.id).filter(|&edge| Some(model.program.site(edge)) != judged);
        let lacks_features = |edge: EdgeId| {
            !FeatureGap::between(*function, model.function(model.program.caller(edge))).is_only_tuning()
        };
        let is_harmed = |edge: EdgeId| {
            let other: CallSite<'_> = model.edge(edge);
            // The rules that forcing overrides compare attributes.
            !std::ptr::eq(other.caller.attributes, other.callee.attributes)
                && other.edited(&edits, |forced| Judgement::of(forced).worst_hazard(forced).is_some())
        };
        Some(match own {
            OwnFeatures::Perhaps if is_rust => {
                remedy.only_if("it has no #[target_feature], which stable rustc does not allow beside that")
            }
            // Clang rejects a call to a forced function from one that lacks its features.
            OwnFeatures::Yes if function.is_in_header() || others().take(MAX_CALLERS).any(lacks_features) => {
                remedy.only_if("every function that calls it has its target features")
            }
            _ if others().take(MAX_CALLERS).any(is_harmed) => {
                remedy.only_if("its other callers can take its code, which a rule now keeps out of them")
            }
            _ => remedy,
        })
    }

    /// Gives a function an inline hint. `effect` ends the sentence.
    pub(crate) fn hint(function: &Function<'_>, effect: &str) -> Self {
        let is_exported: bool = function.language() == Language::Clang && !function.is_discardable();
        let in_clang: &str = if is_exported && function.is_c() { "extern inline" } else { "inline" };
        let how: &str = function.say("#[inline]", in_clang, "inlinehint");
        let edit: TrialEdit = TrialEdit::Set(function.id, keyword("inlinehint"));
        let remedy: Self =
            Self::new(format!("mark {function} {how}{effect}"), [edit]).changing(function, Action::Hint);
        if is_exported { remedy.only_if(keeps_its_symbol(function.is_c())) } else { remedy }
    }

    /// Turns features on for one function.
    pub(crate) fn add_features(call: &CallSite<'_>, function: &Function<'_>, features: &[&str]) -> Self {
        let edit: TrialEdit =
            TrialEdit::append_features(function, features.iter().map(|it| format!("+{it}")));
        let message: String = format!("put {} on {function}", function.feature_attribute(features));
        let has_them = |&above: &FunctionId| {
            features.iter().all(|feature| call.program.attributes(above).has_feature(feature))
        };
        let is_guarded: bool = function.all_callers().is_some_and(|callers| callers.iter().all(has_them));
        Self::new(message, [edit])
            .changing(function, Action::AddFeatures(function.feature_names(features)))
            .with_more_features(function, &function.feature_names(features).join(", "), is_guarded)
    }

    /// Gives a function the features that it lacks.
    pub(crate) fn close_gap(call: &CallSite<'_>, function: &Function<'_>, gap: &FeatureGap<'_>) -> Self {
        let mut remedy: Self = Self::add_features(call, function, &gap.names());
        remedy.edits.push(gap.given_to(function));
        remedy
    }

    /// Builds the callee for the caller's target, if the callee is the user's to change.
    pub(crate) fn match_caller(call: &CallSite<'_>) -> Option<Self> {
        let CallSite { caller, callee, .. } = *call;
        if !callee.is_editable() {
            return None;
        }
        let edits: Vec<TrialEdit> = TrialEdit::copy(&TARGET_ATTRIBUTES, &caller, &callee);
        if call.crosses_modules() {
            let message: String =
                format!("build {} with the same target flags as {}", callee.home(), caller.home());
            return Some(
                Self::new(message, edits).only_if("every processor that runs it has those features"),
            );
        }
        let attribute: &str =
            callee.say("#[target_feature]", "target attribute", "\"target-cpu\" and \"target-features\"");
        let mut remedy: Self = Self::new(format!("give {callee} the same {attribute} as {caller}"), edits);
        let extra: FeatureGap<'_> = FeatureGap::between(caller, callee);
        let only_adds: bool = caller.attributes.text("target-cpu") == callee.attributes.text("target-cpu")
            && FeatureGap::between(callee, caller).roots.is_empty()
            && !extra.is_only_tuning();
        if only_adds {
            remedy = remedy.changing(&callee, Action::AddFeatures(callee.feature_names(&extra.names())));
        }
        let alike =
            |&other: &FunctionId| call.program.attributes(other).target_text == caller.attributes.target_text;
        let is_guarded: bool = callee.all_callers().is_some_and(|callers| callers.iter().all(alike));
        Some(remedy.with_more_features(&callee, "those features", is_guarded))
    }

    /// What follows from giving a function features. `is_guarded` is whether its callers in the IR have them.
    fn with_more_features(mut self, function: &Function<'_>, features: &str, is_guarded: bool) -> Self {
        let (is_rust, is_forced): (bool, bool) =
            (function.language() == Language::Rust, function.has(Flags::ALWAYS_INLINE));
        if is_rust && is_forced {
            self.message.push_str(", with #[inline] in place of #[inline(always)]");
            self.edits.push(TrialEdit::Unset(function.id, "alwaysinline".into()));
            if !self.changes.is_empty() {
                self = self
                    .changing(function, Action::Remove("always_inline".to_owned()))
                    .changing(function, Action::Hint);
            }
        }
        if is_guarded && function.shows_every_use() {
            return self;
        }
        let (subject, runs): (&str, &str) =
            if function.is_generic() { ("no instance of it", "ever runs") } else { ("it", "never runs") };
        self =
            self.only_if(format!("{subject} {runs} on a processor without {features}, where it would crash"));
        match function.language() {
            Language::Rust => {
                self.only_if("every caller that lacks the attribute calls it in an `unsafe` block")
            }
            Language::Clang if is_forced => {
                self.only_if("every function that calls it has the attribute too")
            }
            _ => self,
        }
    }
}

/// When other files can still link to a function that is made `inline`.
pub(crate) fn keeps_its_symbol(is_c: bool) -> &'static str {
    match is_c {
        true => "no other file calls it, or the build has neither -std=gnu89 nor -fgnu89-inline",
        false => "every file that calls it sees its definition",
    }
}
