//! Weighs the calls of a candidate that stayed for their cost, or that would once they are fixed.

use super::candidates::Candidate;
use crate::cost::model::CostModel;
use crate::cost::weighing::Weighed;
use crate::finding::diagnosis::Diagnosis;
use crate::finding::fix;
use crate::finding::render::MAX_LOCATIONS;
use crate::log::TOO_COSTLY;
use crate::program::EdgeId;
use crate::program::call_site::{CallSite, Model};
use crate::rules::too_costly::{self, Case};

/// Whether the finding is told by figures, in place of the rule's own words.
pub(super) fn is_weighed(candidate: &Candidate, call: &CallSite<'_>) -> bool {
    candidate.rule.id == too_costly::RULE.id && !call.caller.unit.is_stripped
}

pub(super) fn weigh(
    model: &Model<'_>,
    costs: &CostModel<'_>,
    candidate: &Candidate,
    diagnosis: &mut Diagnosis,
) {
    let first: CallSite<'_> = model.edge(candidate.edge());
    if !is_weighed(candidate, &first) {
        if first.is_final() && !first.caller.unit.is_stripped && candidate.copy.path.is_empty() {
            let remedies = std::mem::take(&mut diagnosis.remedies).into_iter();
            diagnosis.remedies =
                remedies.filter_map(|remedy| fix::within_cost(&first, costs, remedy)).collect();
        }
        return;
    }
    let weigh = |edge: EdgeId| {
        let call: CallSite<'_> = model.edge(edge);
        let said =
            call.remark().filter(|said| said.reason == TOO_COSTLY).map_or(&[][..], |said| said.figures);
        Weighed::new(costs.analyze(call.id).ok().map(|analysis| (call.id, analysis)), said, false)
    };
    let calls: Vec<Weighed> =
        candidate.calls.iter().take(MAX_LOCATIONS).map(|(edge, _)| weigh(*edge)).collect();
    let case: Case<'_, '_> = Case {
        callee: first.callee.symbol(),
        language: first.callee.language(),
        is_own: !first.callee.is_system(),
        is_c: first.callee.is_c(),
        calls: &calls,
        site: Some(first),
        costs: Some(costs),
    };
    diagnosis.add_account(case.account());
    diagnosis.llvm_reason = calls[0].said.map(|_| TOO_COSTLY);
}
