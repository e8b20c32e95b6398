//! Which of perf's events says where a run spent its time.

use super::builder::{Builder, named};
use super::error::Error;
use crate::{Measure, Profile};

/// How well an event stands for time, from the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Time,
    Instructions,
    Unknown,
    /// It is about something else, such as memory.
    None,
}

pub(super) fn fit(event: &str) -> Fit {
    let has = |parts: &[&str]| parts.iter().any(|part| event.contains(part));
    if has(&["fault", "miss", "stall", "switch", "migration", "dummy", ":"]) {
        Fit::None
    } else if has(&["cycles", "clock", "clk"]) {
        Fit::Time
    } else if has(&["instructions", "inst_retired"]) {
        Fit::Instructions
    } else {
        Fit::Unknown
    }
}

/// `cycles` for `cycles:ppp`, `cycles/freq=99/` and `cpu_core/cycles/u`, so that both kinds of core count.
pub(super) fn plain_name(event: &str) -> &str {
    let name: &str = match event.split_once('/') {
        Some((unit, rest)) if unit == "cpu" || unit.starts_with("cpu_") || unit.starts_with("armv") => rest,
        _ => event,
    };
    let name: &str = name.split(['/', ',']).next().unwrap_or(name);
    match name.rsplit_once(':') {
        Some((name, modifiers)) if modifiers.chars().all(|it| "ukhIGHpPSDWebR".contains(it)) => name,
        _ => name,
    }
}

/// The profile of these samples, if it says enough.
pub(super) fn finish(builder: Builder, event: Option<String>) -> Result<Profile, Error> {
    let unusable = |why: String| Err(Error::Unusable(why));
    if let Some(event) = event.as_ref().filter(|event| fit(event) == Fit::None) {
        return unusable(format!("samples of `{event}` do not say where time goes; record without `-e`"));
    }
    let profile: Profile = builder.finish(Measure::Samples, event);
    if profile.total == 0 {
        return unusable("it has no samples; profile a longer run".to_owned());
    }
    named(profile)
}
