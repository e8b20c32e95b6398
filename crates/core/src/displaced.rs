//! The calls that come back when another is inlined.
//!
//! LLVM inlines a large function into its only caller. Once that caller is forced into three others, there are three
//! calls to the large one, and they stay. A caller that has grown may likewise no longer be inlined itself.

use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use crate::build::Build;
use crate::finding::fix;
use crate::heat::unforeseen::{Forecaster, Reachable};
use crate::program::Program;
use crate::program::call_site::Model;
use crate::rules::explanation::Remedy;
use crate::symbol;
use crate::types::{Fix, Name, Share};

/// The calls in the functions that a profile has, to compare an edited build with.
#[derive(Debug, Clone, Default)]
pub struct CallsInRun(FxHashSet<u64>);

/// A call that an edit has brought back.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Displaced {
    /// The function that is no longer inlined there.
    pub callee: Name,
    /// The function that the call is written in, and each that this is inlined into.
    pub holders: Vec<Name>,
    /// The estimated part of the run that the call adds.
    pub share: Share,
    /// What would inline it again, if the callee can be changed.
    pub fix: Option<Fix>,
}

impl CallsInRun {
    /// Adds those of a build, by its [`Options::hotness`](crate::Options::hotness).
    pub fn add(&mut self, build: &Build<'_>) {
        for program in build.programs() {
            let Some(hotness) = &program.options.hotness else { continue };
            self.0.extend(Forecaster::new(program, hotness).calls().map(|call| key(program, &call)));
        }
    }

    /// The calls of an `edited` build that are not among these, and whose callees LLVM could have inlined.
    #[must_use]
    pub fn displaced_in(&self, edited: &Build<'_>) -> Vec<Displaced> {
        let mut displaced: Vec<Displaced> = Vec::new();
        for program in edited.programs() {
            let Some(hotness) = &program.options.hotness else { continue };
            let (forecaster, model) = (Forecaster::new(program, hotness), Model::new(program));
            let is_new = |call: &Reachable| {
                program.definition(call.callee).is_some() && !self.0.contains(&key(program, call))
            };
            displaced.extend(forecaster.calls().filter(is_new).map(|call| Displaced {
                callee: Name::new(program.symbol(call.callee)),
                holders: call.holders.iter().map(|it| Name::new(it)).collect(),
                share: Share::new(forecaster.overhead(&call)),
                fix: Remedy::force_function(&model, &model.function(call.callee), None).as_ref().map(fix::of),
            }));
        }
        displaced
    }
}

/// The same in both builds, wherever inlining has taken the call.
fn key(program: &Program<'_>, call: &Reachable) -> u64 {
    let ends: [&str; 2] = [&call.holders[0], program.symbol(call.callee)];
    xxh3_64(ends.map(symbol::stable).join("\0").as_bytes())
}
