//! LLVM found the callee too big for the call.

mod fixes;
mod lines;
mod threshold;

use inlinewhy_cost::{Change, NoFigure};

use super::{CallSite, Cause, Explanation, Function, Kind, Language, Remedy, Rule};
use crate::cost::model::CostModel;
use crate::cost::thresholds::{INSTRUCTION, ORDINARY, Threshold};
use crate::cost::weighing::{self, Enough, Weighed};
use crate::log::{Figure, TOO_COSTLY};
use crate::symbol;
use crate::types::{Cost, CostSource, Location};
use crate::words::list;

pub(crate) static RULE: Rule = Rule {
    kind: Kind::Eligible,
    explain,
    says: &[
        TOO_COSTLY,
        "deferred",
        "cost over benefit",
        "high cost",
        "Cost over threshold.",
        "Call site analysis is not favorable to inlining.",
    ],
    ..Rule::without_check(
        "too-costly",
        "LLVM found the callee too big for the call",
        "No rule stands in the way, but the remark's cost is not below its threshold. An instruction costs 5. \
     The threshold is 225 at `-O2`, 250 at `-O3` and 325 for a callee with an inline hint; it is half as \
     much again for a callee without branches, and far lower for a cold call or when optimising for size. \
     With a profile, LLVM may also weigh the cost against the cycles saved.",
        "Make the callee smaller by moving its rare paths into a function that is not inlined, give it an \
     inline hint, or force it. `-inline-threshold` changes every call in the build.",
    )
};

/// The calls from one function to another that were too costly.
pub(crate) struct Case<'a, 'm> {
    /// The symbol of the callee.
    pub callee: &'a str,
    pub language: Language,
    /// Whether the callee is the user's to change.
    pub is_own: bool,
    /// The call that the finding points at comes first.
    pub calls: &'a [Weighed],
    /// That call, if IR has it.
    pub site: Option<CallSite<'a>>,
    pub costs: Option<&'a CostModel<'m>>,
    /// Whether the callee may be written in C, where `inline` alone takes away its definition.
    pub is_c: bool,
}

/// All that there is to say about a [`Case`].
#[derive(Default)]
pub(crate) struct Account {
    /// For the call.
    pub label: Option<String>,
    /// For lines of the callee and of the caller.
    pub marks: Vec<(Location, String)>,
    pub notes: Vec<String>,
    pub remedies: Vec<Remedy>,
    pub cost: Option<Cost>,
    pub has_low_threshold: bool,
    /// Whether that is because LLVM expects the call to be rare.
    pub is_cold: bool,
    pub hint_suffices: bool,
}

/// For a call that is not weighed, since its IR is from before inlining.
fn explain(call: &CallSite<'_>) -> Explanation {
    Explanation::new(Cause::Callee, "No rule stands in the way, so LLVM decides by cost.")
        .remedy(Remedy::force(call))
}

impl Case<'_, '_> {
    pub(crate) fn account(&self) -> Account {
        let enough: Vec<Enough> = weighing::enough(self.costs, self.calls);
        let mut account: Account = Account {
            remedies: fixes::of(self, &enough),
            hint_suffices: self.is_own && enough.iter().any(|it| it.change == Change::Hint),
            ..Account::default()
        };
        let Some((first, (figure, source))) = self.calls.first().and_then(|it| Some((it, it.figure()?)))
        else {
            account.notes.extend(self.why_no_figure());
            return account;
        };
        let (callee, Figure { cost, threshold }) = (self.quoted(), figure);
        if first.is_lower_bound {
            account
                .notes
                .push(format!("{callee} costs at least {cost}, against a threshold of {threshold}."));
            return account;
        }
        let mut whole: Cost = Cost { cost, threshold, source, breakdown: Vec::new() };
        account.label = Some(format!("costs {cost}, and the threshold is {threshold}"));
        account.notes.push(format!(
            "{callee} costs {cost} against a threshold of {threshold}{}",
            self.distance(figure)
        ));
        account.is_cold = threshold == 0 || Threshold::recognize(threshold).is_some_and(Threshold::is_cold);
        account.has_low_threshold = threshold < ORDINARY[0].into() || account.is_cold;

        let modelled = first.modelled.zip(self.costs).map(|((call, _), costs)| (costs, costs.site(call)));
        let reasons = modelled.as_ref().and_then(|(_, site)| site.explain(&Default::default()).ok());
        match (self.site, modelled.zip(reasons)) {
            (Some(call), Some(((costs, site), reasons))) => {
                if i64::from(reasons.analysis.threshold) == threshold {
                    threshold::explain(&call, costs, &reasons, &mut account);
                } else {
                    account.notes.extend(threshold::from_figure(threshold));
                }
                let rows: Vec<inlinewhy_cost::Row> = site.breakdown(&reasons).unwrap_or_default();
                whole.breakdown = lines::breakdown(&call, &rows, first.difference());
                if !figure.fits() {
                    lines::mark_heaviest(&call, &rows, &enough, &mut account);
                    account.notes.extend(lost_bonus(&call, &site));
                }
                account.notes.extend(self.basis(&call, first, &reasons.analysis));
            }
            _ => account.notes.extend(threshold::from_figure(threshold)),
        }
        let costs = self.calls.iter().filter_map(Weighed::figure).map(|(it, _)| it.cost);
        account.notes.extend(
            costs
                .max()
                .filter(|&most| most > cost)
                .map(|most| format!("Another of these calls costs {most}.")),
        );
        account.cost = Some(whole);
        account
    }

    fn quoted(&self) -> String {
        format!("`{}`", symbol::short(self.callee))
    }

    fn distance(&self, figure @ Figure { cost, threshold }: Figure) -> String {
        // The cost has to be below the threshold, not at it.
        match cost.saturating_sub(threshold.max(1)) / i64::from(INSTRUCTION) + 1 {
            _ if figure.fits() => {
                ", so LLVM would inline it as it is now. When the inliner saw it, the callee was bigger, \
                 or the call was colder or not yet direct."
                    .to_owned()
            }
            _ if threshold > 0 && cost / threshold >= 3 => format!(": {} times as much.", cost / threshold),
            1 => ": about one instruction too many.".to_owned(),
            count => format!(": about {count} instructions too many."),
        }
    }

    fn why_no_figure(&self) -> Option<String> {
        let call: CallSite<'_> = self.site.filter(|_| self.costs.is_some())?;
        Some(match self.costs?.analyze(call.id) {
            Ok(analysis) if analysis.is_worth_its_size.is_some() => {
                "By the profile, LLVM weighs the cycles that inlining saves against the size, and gives no cost.".to_owned()
            }
            Ok(_) | Err(NoFigure::NoBody | NoFigure::NotDirect) => {
                "No rule stands in the way, so LLVM decided by cost; the figures are not known.".to_owned()
            }
            Err(cause) => format!("No rule stands in the way, so LLVM decided by cost. There is no figure, since {cause}."),
        })
    }

    /// Says so when the figures are ours.
    fn basis(
        &self,
        call: &CallSite<'_>,
        first: &Weighed,
        analysis: &inlinewhy_cost::Analysis,
    ) -> Option<String> {
        if first.figure()?.1 == CostSource::Compiler {
            return None;
        }
        let roughly: &str =
            if analysis.is_approximate { ", which is approximate for this target" } else { "" };
        let level: String = (call.program.assumed_opt_level())
            .map(|level| format!(" It assumes -O{level}; pass --opt-level for another."))
            .unwrap_or_default();
        Some(format!("The figures are from inlinewhy's model of LLVM {}{roughly}.{level}", call.llvm))
    }
}

/// Why the call lacks the bonus for the last call to a local function, if that would have been enough.
fn lost_bonus(call: &CallSite<'_>, site: &inlinewhy_cost::Site<'_>) -> Option<String> {
    let mut what_if: inlinewhy_cost::WhatIf = Default::default();
    what_if.is_sole_call = Some(true);
    site.analyze(&what_if).ok().filter(inlinewhy_cost::Analysis::is_inlined)?;
    let (program, callee): (_, Function<'_>) = (call.program, call.callee);
    if !callee.node.symbol.linkage.is_local() {
        let why: &str = match callee.language() {
            Language::Rust => "other codegen units or crates may call it",
            _ if callee.is_discardable() => {
                "it is a template or an inline function, which other files may share"
            }
            _ => "other files may call it",
        };
        return (callee.node.callers == 1 && callee.node.referrer.is_none()).then(|| {
            format!(
                "This is its only call here, and LLVM would inline that if {callee} were local, but {why}."
            )
        });
    }
    let mut others: Vec<_> = program.calls_to(callee.id).map(|edge| program.caller(edge)).collect();
    others.retain(|&other| other != call.caller.id);
    others.sort_unstable();
    others.dedup();
    // `list` shows only the first few.
    let name =
        |(index, &other)| if index < 8 { call.model.function(other).to_string() } else { String::new() };
    let names: Vec<String> = others.iter().enumerate().map(name).collect();
    let rival: String = match (&*names, callee.node.referrer) {
        ([], Some(user)) => format!("{} takes its address", call.model.function(user)),
        ([], None) => format!("{} calls it {} times", call.caller, callee.node.callers),
        ([only], _) => format!("{only} calls it too"),
        _ => format!("{} call it too", list(&names)),
    };
    (!callee.has_sole_call())
        .then(|| format!("{callee} is local, and would be inlined if this were its only use. {rival}."))
}
