//! One pair for every feature, sign and direction. The names come from LLVM and not from our tables, so
//! a feature that the tables lack or put in the wrong class shows as a wrong verdict.

use super::pair::{Function, Pair, Profile};

/// A function with `+feature` or `-feature`, against one with no attributes.
pub fn pairs<'n>(features: impl Iterator<Item = &'n str>) -> Vec<Pair> {
    // `dso_local` keeps the module's flags from making the callee interposable.
    let plain: Function = Function { prefix: vec!["dso_local".into()], ..Function::default() };
    let mut pairs: Vec<Pair> = Vec::new();
    for item in features.flat_map(|name| [format!("+{name}"), format!("-{name}")]) {
        let profile: Profile = Profile { features: Some(vec![item]), ..Profile::default() };
        let changed: Function = Function { profile, ..plain.clone() };
        pairs.push(Pair { caller: changed.clone(), callee: plain.clone(), ..Pair::default() });
        pairs.push(Pair { caller: plain.clone(), callee: changed, ..Pair::default() });
    }
    pairs
}
