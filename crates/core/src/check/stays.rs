//! The cause of each call that stays, and their totals.

use std::collections::BTreeMap;

use inlinewhy_targets::Arch;

use crate::log::{NO_DEFINITION, TOO_COSTLY};
use crate::program::call_site::{CallSite, Model};
use crate::program::stage::Stage;
use crate::program::version::Source;
use crate::program::{EdgeId, Program, Standing};
use crate::rules::shared::doubts;
use crate::rules::shared::import_limit;
use crate::rules::verdict::{CONFLICTS, Judgement, Verdict};
use crate::rules::{
    Kind, Rule, amdgpu_block_limit, indirect_call, no_definition, report, too_costly, x86_call_abi_erased,
};

/// The rule that a call is reported under. In optimised IR, the compiler's word settles what ours leave open.
pub(super) fn rule_of(call: &CallSite<'_>, judgement: &Judgement, may_decode: bool) -> &'static Rule {
    let reason = || call.remark().filter(|_| call.is_final()).map(|said| said.reason);
    let is_too_costly =
        || may_decode && doubts::analysis(call).is_some_and(|analysis| !analysis.is_inlined());
    match judgement.obstacle(call) {
        // A body that is there only for inlining is dropped afterwards.
        Some(rule) if rule.id == no_definition::RULE.id || judgement.verdict == Verdict::Unknown => {
            if reason() == Some(TOO_COSTLY) { &too_costly::RULE } else { rule }
        }
        Some(rule) => rule,
        None if reason() == Some(TOO_COSTLY) => &too_costly::RULE,
        None if x86_call_abi_erased::applies(call) && (reason().is_some() || !is_too_costly()) => {
            &x86_call_abi_erased::RULE
        }
        None if import_limit::will_keep_out(call) => &no_definition::RULE,
        None if !call.is_final() || call.program.version.source == Source::Forecast => &report::ELIGIBLE,
        None if call.crosses_modules() => &no_definition::RULE,
        None if judgement.verdict == Verdict::Forced || former_refusal(call).is_some() => &report::ELIGIBLE,
        None => &too_costly::RULE,
    }
}

/// LLVM's words for a call that it refused, and not for its cost. The optimised IR may no longer show why.
pub(super) fn former_refusal<'a>(call: &CallSite<'a>) -> Option<&'a str> {
    let reason: &str = call.remark().filter(|_| call.is_final())?.reason;
    (reason != NO_DEFINITION && !too_costly::RULE.says.contains(&reason)).then_some(reason)
}

impl Program<'_> {
    /// The calls that stay, by rule. Before inlining, only those that no other caller would take.
    pub(super) fn stays(&self) -> BTreeMap<&'static str, u64> {
        let (model, standings): (Model<'_>, &[Standing]) = (Model::new(self), self.standings());
        let rule = |edge: EdgeId| {
            let stage: Stage = self.unit(self.caller(edge)).stage;
            let is_unopposed: bool = matches!(standings[edge.index()], Standing::Unopposed);
            if stage == Stage::Unoptimized || stage != Stage::Optimized && is_unopposed {
                return None;
            }
            let call: CallSite<'_> = model.edge(edge);
            if let Standing::Refused { rule, is_inherent } = standings[edge.index()]
                && rule != no_definition::RULE.id
            {
                return (call.is_final() || is_inherent).then_some(rule);
            }
            let judgement: Judgement =
                if is_unopposed { Judgement::unopposed(&call) } else { Judgement::quick(&call) };
            // On AMDGPU, a conflict that no attribute shows is the limit on blocks.
            let is_limited = || {
                call.arch() == Arch::Amdgpu && former_refusal(&call).is_some_and(|it| CONFLICTS.contains(&it))
            };
            let rule: &'static Rule = if judgement.is_clear() && is_limited() {
                &amdgpu_block_limit::RULE
            } else {
                rule_of(&call, &judgement, false)
            };
            (call.is_final() || judgement.verdict == Verdict::Refused && rule.kind == Kind::Inherent)
                .then_some(rule.id)
        };
        let mut stays: BTreeMap<&'static str, u64> = BTreeMap::new();
        self.map_edges(rule).into_iter().for_each(|rule| *stays.entry(rule).or_default() += 1);
        let optimized = self.definitions().filter(|&function| self.unit(function).stage == Stage::Optimized);
        let indirect: usize = optimized.map(|function| self.indirect_sites(function).count()).sum();
        stays.extend((indirect > 0).then_some((indirect_call::RULE.id, indirect as u64)));
        stays
    }
}
