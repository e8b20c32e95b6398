//! Adds up the profiles of several runs.

use super::builder::{Builder, CallKey, FunctionKey, add};
use super::error::Error;
use crate::{FunctionId, Measure, Profile};

/// The profile of all these runs together, in which a longer run weighs more.
///
/// They must count the same thing, since nothing says how many instructions a sample stands for, or how many cycles a
/// nanosecond does.
pub fn sum(mut profiles: Vec<Profile>) -> Result<Profile, Error> {
    let [first, _, ..] = profiles.as_slice() else { return Ok(profiles.pop().unwrap_or_default()) };
    let (measure, event): (Measure, Option<String>) = (first.measure, first.event.clone());
    if let Some(other) = profiles.iter().find(|other| other.measure != measure || other.event != event) {
        return Err(Error::Mixed(unit(other), unit(first)));
    }
    let mut builder: Builder = Builder::default();
    for profile in profiles {
        add_run(&mut builder, &profile)?;
    }
    Ok(builder.finish(measure, event))
}

fn unit(profile: &Profile) -> String {
    match (profile.measure, &profile.event) {
        (Measure::Instructions, _) => "counted instructions".to_owned(),
        (Measure::Samples, Some(event)) => format!("`{event}` samples"),
        (Measure::Samples, None) => "samples of an unnamed event".to_owned(),
    }
}

fn add_run(builder: &mut Builder, profile: &Profile) -> Result<(), Error> {
    add(&mut builder.total, profile.total);
    add(&mut builder.samples, profile.samples);
    builder.may_skip_callers |= profile.may_skip_callers;
    let mut ids: Vec<FunctionId> = Vec::with_capacity(profile.functions.len());
    for function in &profile.functions {
        let mut path =
            |path: &Option<String>| path.as_ref().map(|it| builder.name(it.as_bytes())).transpose();
        let (file, object) = (path(&function.file)?, path(&function.object)?);
        let name = builder.name(function.name.as_bytes())?;
        let id: FunctionId = builder.function(FunctionKey { name, file, object })?;
        builder.weigh(id, function.weight);
        ids.push(id);
    }
    for call in &profile.calls {
        let place = match &call.place {
            Some(place) => Some((builder.name(place.file.as_bytes())?, place.line)),
            None => None,
        };
        let key = CallKey { caller: ids[call.caller.0 as usize], callee: ids[call.callee.0 as usize], place };
        builder.call(key, call.count.unwrap_or(0), call.weight)?;
    }
    for gap in &profile.gaps {
        let object = builder.name(gap.object.as_bytes())?;
        builder.gap(object, gap.cause, gap.weight);
    }
    Ok(())
}
