//! Shows what the readers make of a profile: `cargo run -p inlinewhy-profile --example top -- FILE`.

use std::cmp::Reverse;
use std::error::Error;
use std::io::{self, Write};
use std::path::Path;

use inlinewhy_profile::{Call, Function, FunctionId, Profile};

const ROWS: usize = 12;

fn main() -> Result<(), Box<dyn Error>> {
    let paths = std::env::args_os().skip(1);
    let read = paths.map(|path| inlinewhy_profile::read(Path::new(&path))).collect::<Result<Vec<_>, _>>();
    let profile: Profile = read.and_then(inlinewhy_profile::sum).map_err(|error| error.to_string())?;
    let share = |weight: u64| format!("{:6.2}%", 100.0 * weight as f64 / profile.total as f64);
    let name = |id: FunctionId| &profile.functions[id.0 as usize].name;
    let mut out = io::stdout().lock();
    let Profile { measure, total, samples, event, .. } = &profile;
    writeln!(out, "{measure:?} {event:?}: {total} in {samples} samples")?;

    let mut functions: Vec<&Function> = profile.functions.iter().collect();
    functions.sort_by_key(|function| Reverse(function.weight));
    writeln!(out, "{} functions", functions.len())?;
    for Function { name, file, object, weight } in functions.into_iter().take(ROWS) {
        writeln!(out, "{} {name} {file:?} {object:?}", share(*weight))?;
    }
    let mut calls: Vec<&Call> = profile.calls.iter().collect();
    calls.sort_by_key(|call| Reverse(call.weight));
    writeln!(out, "{} calls", calls.len())?;
    for Call { caller, callee, place, count, weight } in calls.into_iter().take(ROWS) {
        writeln!(out, "{} {} -> {} {count:?} {place:?}", share(*weight), name(*caller), name(*callee))?;
    }
    for gap in &profile.gaps {
        writeln!(out, "{} {gap}", share(gap.weight))?;
    }
    Ok(())
}
