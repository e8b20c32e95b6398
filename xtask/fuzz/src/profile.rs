//! What must hold of any profile that a reader accepts.

use inlinewhy_core::Hotness;
use inlinewhy_profile::Profile;

/// Also has the library take the names apart, as it does before it joins them to symbols.
pub fn check(profile: Profile) {
    let weights = profile.functions.iter().map(|it| it.weight).chain(profile.gaps.iter().map(|it| it.weight));
    assert!(weights.fold(0, u64::saturating_add) <= profile.total);
    for call in &profile.calls {
        assert!((call.caller.0 as usize) < profile.functions.len());
        assert!(call.weight <= profile.functions[call.callee.0 as usize].weight);
    }
    let sum: Profile = inlinewhy_profile::sum(vec![profile.clone(), profile]).expect("they are of one kind");
    let hotness: Hotness = Hotness::new(sum);
    hotness.profile().functions.iter().for_each(|function| _ = hotness.has(&function.name));
}
