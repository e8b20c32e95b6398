//! The groups and fingerprints of findings. Baselines store them, so they must stay as they are.

use std::fmt;

use crate::program::call_site::{CallSite, Function};
use crate::rules::explanation::Cause;
use crate::source::language::file_name;
use crate::symbol;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Digest(u64);

impl Digest {
    pub(crate) fn of(parts: &[&str]) -> Self {
        Self(xxhash_rust::xxh3::xxh3_64(parts.join("\0").as_bytes()))
    }

    /// Sets apart those that also share these parts.
    pub(crate) fn and(self, parts: &[&str]) -> Self {
        Self::of(&[&[&*self.to_string()], parts].concat())
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:016x}", self.0)
    }
}

/// Names what has to change, in a way that is the same for all its instances.
pub(crate) fn of_cause(call: &CallSite<'_>, cause: Cause) -> String {
    // Instances of a generic, and the twins that a compiler makes, all come from one line.
    let source = |function: &Function<'_>| match function.unit.module.subprogram(function.node.id) {
        Some(source) if source.line != 0 && !symbol::is_rust(function.symbol()) => {
            format!("{}/{}:{}", source.file.directory, source.file.name, source.line)
        }
        _ => format!("{} {}", symbol::family(function.symbol()), owner(function)),
    };
    match cause {
        Cause::Call => format!("{} {}", of(&call.caller), of(&call.callee)),
        Cause::Caller => source(&call.caller),
        Cause::Callee => source(&call.callee),
        Cause::Source(name) => format!("{name} "),
        Cause::Build => format!("{} {}", source_stem(&call.caller), source_stem(&call.callee)),
    }
}

/// Tells a function from all others, across builds.
pub(crate) fn of(function: &Function<'_>) -> String {
    format!("{} {}", symbol::stable(function.symbol()), owner(function))
}

/// Local functions of C and C++ may share a name, and so belong to their file.
fn owner<'a>(function: &Function<'a>) -> &'a str {
    if function.node.symbol.linkage.is_local() && !symbol::is_rust(function.symbol()) {
        source_stem(function)
    } else {
        ""
    }
}

/// The module's source without its folder, or what rustc puts after the crate's name.
fn source_stem<'a>(function: &Function<'a>) -> &'a str {
    let source: &str = Some(&*function.unit.module.source_filename)
        .filter(|name| !name.is_empty())
        .unwrap_or(function.unit.name);
    file_name(source).split('.').next().unwrap_or_default()
}
