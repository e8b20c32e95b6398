//! How much code the fixes for hot calls may add, and which of them deserve it most.

use std::collections::BTreeMap;

use inlinewhy_report::Finding;
use inlinewhy_report::text::count;

/// In percent. A link may drop some of the code that this is measured on, so it stays clear of a twentieth.
const USUAL_GROWTH: f64 = 4.0;
/// Or no fix would fit a small program.
const USUAL_LEAST_BYTES: u64 = 1000;
/// An estimate of growth may be this many times too high, so only a fix past that is refused without a build.
const SLACK: u64 = 3;
/// What any fix is taken to add, so that the free ones are ranked by their saving.
const LEAST_BYTES: f64 = 32.0;

#[derive(Debug, Clone, Copy)]
pub struct Budget {
    /// The machine code without any fix.
    base: u64,
    pub bytes: u64,
}

/// What a fix is estimated to bring, for all the findings that want it.
#[derive(Debug, Clone, Copy, Default)]
pub struct Worth {
    /// A part of the run.
    pub saving: f64,
    pub bytes: u64,
    /// Whether heat is the only reason for it. No other fix is held to a budget.
    pub is_optional: bool,
}

impl Budget {
    pub fn new(base: u64, percent: Option<f64>) -> Budget {
        let part = |percent: f64| (base as f64 * percent / 100.0) as u64;
        Budget { base, bytes: percent.map_or_else(|| part(USUAL_GROWTH).max(USUAL_LEAST_BYTES), part) }
    }

    /// What may still be added to code of this size.
    pub fn left(&self, code: u64) -> u64 {
        self.base.saturating_add(self.bytes).saturating_sub(code)
    }

    /// Why a fix is not worth a build, when the code has this size.
    pub fn forbids(&self, code: u64, worth: Worth) -> Option<String> {
        (worth.is_optional && worth.bytes / SLACK > self.left(code))
            .then(|| self.refusal(code, &format!("an estimated {}", count(worth.bytes, "byte"))))
    }

    /// Why the code may not grow from one size to the other.
    pub fn objection(&self, code: u64, grown: u64) -> Option<String> {
        let added: u64 = grown.saturating_sub(code);
        (added > self.left(code)).then(|| self.refusal(code, &count(added, "byte")))
    }

    fn refusal(&self, code: u64, added: &str) -> String {
        format!("the code would grow by {added}, and --max-growth leaves {}", count(self.left(code), "byte"))
    }
}

impl Worth {
    pub fn of<'f>(findings: impl IntoIterator<Item = &'f Finding>) -> Worth {
        let mut worth: Worth = Worth { is_optional: true, ..Worth::default() };
        // Each finding has the growth of its whole module.
        let mut growths: BTreeMap<(&str, &str), u64> = BTreeMap::new();
        for finding in findings {
            worth.is_optional &= finding.is_only_hot();
            worth.saving += finding.heat.map_or(0.0, |it| it.share.fraction());
            growths.insert((&finding.module, &finding.callee.symbol), finding.heat.map_or(0, |it| it.growth));
        }
        Worth { bytes: growths.into_values().fold(0, u64::saturating_add), ..worth }
    }

    /// Higher for the fix to try first.
    pub fn priority(&self) -> f64 {
        if self.is_optional { self.saving / (self.bytes as f64).max(LEAST_BYTES) } else { f64::INFINITY }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_default_has_a_floor() {
        assert_eq!([1000, 100_000].map(|base| Budget::new(base, None).bytes), [1000, 4000]);
        assert_eq!([0.0, 2.5].map(|percent| Budget::new(1000, Some(percent)).bytes), [0, 25]);
    }

    #[test]
    fn what_a_fix_frees_goes_to_the_next() {
        let budget = Budget::new(1000, Some(10.0));
        assert_eq!(budget.objection(900, 1100), None);
        assert!(
            budget.objection(1050, 1101).unwrap().contains("grow by 51 bytes, and --max-growth leaves 50")
        );
        // Other fixes may have passed the limit, and one that adds nothing is still welcome.
        assert_eq!(budget.objection(1200, 1200), None);
    }
}
