//! The totals of a program, and what its verdicts take for granted.

use inlinewhy_targets::{NEWEST_LLVM, OLDEST_LLVM};

use crate::program::Program;
use crate::program::call_site::Model;
use crate::program::stage::Stage;
use crate::program::version::Source;
use crate::rules::verdict::{Judgement, Verdict};
use crate::types::Summary;

impl Program<'_> {
    /// The totals.
    #[must_use]
    pub fn summary(&self) -> Summary {
        Summary {
            modules: self.units.len() as u64,
            functions: self.definitions().count() as u64,
            calls: self.graph.edge_count() as u64,
            unoptimized_modules: self.units.iter().filter(|unit| unit.stage == Stage::Unoptimized).count()
                as u64,
            stays: self.stays(),
            matched: self.heats().map(|it| it.matched.clone()).unwrap_or_default(),
            notices: self
                .version_notice()
                .into_iter()
                .chain(self.upgrade_notice())
                .chain(super::near_edge::notices(self))
                .collect(),
        }
    }

    fn version_notice(&self) -> Option<String> {
        let (name, llvm): (&str, u32) = (self.units.first()?.name, self.version.llvm);
        match self.version.source {
            Source::Newer(producer) => {
                let newer = self.units.iter().find(|unit| unit.module.producer.llvm == Some(producer))?;
                Some(format!(
                    "{} was written by LLVM {producer}; it is judged by the newest rules, those of LLVM {llvm}.",
                    newer.name
                ))
            }
            Source::Assumed if self.version_matters() => Some(format!(
                "{name} does not say which LLVM wrote it, so LLVM {llvm} is assumed. Other versions give other verdicts: pass --llvm."
            )),
            _ => None,
        }
    }

    fn version_matters(&self) -> bool {
        let verdicts = |program: &Program<'_>| -> Vec<Verdict> {
            let model: Model<'_> = Model::new(program);
            program.map_edges(|edge| Some(Judgement::of(&model.edge(edge)).verdict))
        };
        let own: Vec<Verdict> = verdicts(self);
        (OLDEST_LLVM..=NEWEST_LLVM)
            .rev()
            .any(|llvm| llvm != self.version.llvm && verdicts(&self.under(llvm)) != own)
    }

    fn upgrade_notice(&self) -> Option<String> {
        let optimized = self
            .units
            .iter()
            .find(|unit| unit.stage == Stage::Optimized)
            .filter(|_| self.options.upgrade_to.is_some())?;
        Some(format!(
            "{} is already optimised, so the calls that were inlined are gone. The forecast is complete only on IR before inlining.",
            optimized.name
        ))
    }
}
