//! Joins the compiler's figures for a call with the model's, and finds what would be enough.

use inlinewhy_cost::{Analysis, Change, Site};

use super::model::CostModel;
use super::thresholds::{FOR_SIZE, HINTED, ORDINARY, Threshold};
use crate::log::Figure;
use crate::program::CallId;
use crate::types::CostSource;

/// Past this many times the threshold, raising it for every call would bloat the program.
const MAX_RAISE: i64 = 4;

/// What is known of the cost of one call that stayed.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Weighed {
    /// The call in optimised IR, with the model's figures for it.
    pub modelled: Option<(CallId, Analysis)>,
    pub said: Option<Figure>,
    /// Whether LLVM may have stopped counting what it said.
    pub is_lower_bound: bool,
}

/// A change that gets every one of some calls inlined.
#[derive(Debug, Clone)]
pub(crate) struct Enough {
    pub change: Change,
    /// Those of the call with the least to spare afterwards.
    pub after: Figure,
    /// Whether it was tried on the model, and not only worked out from the figures.
    pub is_tried: bool,
}

impl From<Analysis> for Figure {
    fn from(analysis: Analysis) -> Self {
        Self { cost: analysis.cost.into(), threshold: analysis.threshold.into() }
    }
}

impl Weighed {
    /// `said` are the figures for all copies of the call, of which the nearest to the model's is taken.
    pub(crate) fn new(modelled: Option<(CallId, Analysis)>, said: &[Figure], may_be_cut_short: bool) -> Self {
        let modelled: Option<(CallId, Analysis)> = modelled.filter(|(_, it)| it.is_decided_by_cost());
        let own: Option<Figure> = modelled.map(|(_, analysis)| analysis.into());
        let distance =
            |it: &Figure| own.map(|own| (it.threshold != own.threshold, it.cost.abs_diff(own.cost)));
        let said: Option<Figure> = said.iter().rev().copied().min_by_key(distance);
        match own.zip(said).filter(|_| may_be_cut_short) {
            // The model counts to the end.
            Some((own, cut)) if own.cost > cut.cost => Self { modelled, said: None, is_lower_bound: false },
            _ => Self { modelled, said, is_lower_bound: may_be_cut_short && said.is_some() && own != said },
        }
    }

    /// The compiler's figure wins.
    pub(crate) fn figure(&self) -> Option<(Figure, CostSource)> {
        let own = || self.modelled.map(|(_, analysis)| (analysis.into(), CostSource::Model));
        self.said.map(|said| (said, CostSource::Compiler)).or_else(own)
    }

    /// The call, if the model sees it as the compiler did: over the same threshold.
    pub(crate) fn repeated(&self) -> Option<CallId> {
        let (call, analysis): (CallId, Analysis) = self.modelled?;
        let is_same = |said: Figure| said.threshold == i64::from(analysis.threshold);
        (!analysis.is_inlined() && self.said.is_none_or(is_same)).then_some(call)
    }

    /// How much more the compiler counted than the model.
    pub(crate) fn difference(&self) -> i64 {
        self.said.zip(self.modelled).map_or(0, |(said, (_, own))| said.cost.saturating_sub(own.cost.into()))
    }
}

/// The changes that are each enough for all of these calls to one callee.
pub(crate) fn enough(costs: Option<&CostModel<'_>>, calls: &[Weighed]) -> Vec<Enough> {
    let figures: Option<Vec<Figure>> =
        calls.iter().map(|it| Some(it.figure().filter(|_| !it.is_lower_bound)?.0)).collect();
    let Some(figures) = figures.filter(|all| all.iter().any(|it| !it.fits())) else { return Vec::new() };
    let sites: Option<Vec<Site<'_>>> = calls.iter().map(|it| Some(costs?.site(it.repeated()?))).collect();
    let mut found: Vec<Enough> = match sites.and_then(|sites| inlinewhy_cost::remedies(&sites).ok()) {
        Some(remedies) => {
            let extra: i64 = calls.iter().map(Weighed::difference).fold(0, i64::max);
            remedies.into_iter().filter_map(|remedy| with_extra_cost(remedy, extra)).collect()
        }
        None => from_figures(&figures),
    };
    let is_near = |it: &Figure| it.cost < it.threshold.saturating_mul(MAX_RAISE);
    found.retain(|it| !matches!(it.change, Change::Threshold(_)) || figures.iter().all(is_near));
    found
}

/// A change must also make up for what the compiler counted and the model does not see.
fn with_extra_cost(remedy: inlinewhy_cost::Remedy, extra: i64) -> Option<Enough> {
    let own: Figure = remedy.after.into();
    let after: Figure = Figure { cost: own.cost.saturating_add(extra), ..own };
    match remedy.change {
        change if after.fits() => Some(Enough { change, after, is_tried: true }),
        Change::Threshold(value) => {
            let scaled: i64 = i64::from(value).checked_mul(after.cost + 1)?.checked_div(own.threshold)? + 1;
            Some(Enough { change: Change::Threshold(scaled.try_into().ok()?), after, is_tried: false })
        }
        _ => None,
    }
}

/// Without the IR, a threshold still shows which rules made it.
fn from_figures(figures: &[Figure]) -> Vec<Enough> {
    let known: Option<Vec<(Figure, Threshold)>> = figures
        .iter()
        .map(|&it| Some((it, Threshold::recognize(it.threshold).filter(|known| !known.is_cold())?)))
        .collect();
    let Some(known) = known else { return Vec::new() };
    let tightest = |base: u32| {
        let after = known
            .iter()
            .map(|&(it, known)| Figure { threshold: Threshold { base, ..known }.value().into(), ..it });
        after.min_by_key(|it| it.threshold.saturating_sub(it.cost)).filter(Figure::fits)
    };
    let lacks_hint: bool =
        known.iter().all(|(_, known)| ORDINARY.contains(&known.base) || known.base == FOR_SIZE);
    let hint = tightest(HINTED).filter(|_| lacks_hint).map(|after| (Change::Hint, after));
    let mut bases = 0..=HINTED * MAX_RAISE as u32;
    let flag = bases.find_map(|base| Some((Change::Threshold(base as i32), tightest(base)?)));
    hint.into_iter().chain(flag).map(|(change, after)| Enough { change, after, is_tried: false }).collect()
}
