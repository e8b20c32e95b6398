//! The inliner's sentences, in every version's wording.

use crate::{Decision, Remark, prefix};

/// What stands between the callee and the caller, and whether the call was inlined. A wording that
/// contains another comes first.
const VERBS: [(&str, bool); 6] = [
    // LLVM 23's always-inline pass, which misplaces the quotes.
    (", is not inlined into", false),
    (" will not be inlined into ", false),
    (" is not inlined into ", false),
    (" is not AlwaysInline into ", false),
    (" not inlined into ", false),
    (" inlined into ", true),
];
/// What can follow the caller.
const CLAUSES: [&str; 5] = [" because ", " with (", " to match profiling context", " at callsite ", ": "];
/// Remarks of other passes that use the same words.
const FOREIGN: [&str; 2] = [" partially inlined into ", " can be inlined into "];
const CLANG_TAGS: [&str; 2] = ["[-Rpass-missed=inline]", "[-Rpass=inline]"];
const RUSTC_TAGS: [&str; 2] = [" inline (missed): ", " inline (success): "];

const DEFERRAL: [&str; 3] =
    ["Not inlining. Cost of inlining ", " increases the cost of inlining ", " in other contexts"];

pub(crate) enum Reading<'a> {
    Remark(Remark<'a>),
    Unreadable,
    /// No remark of the inliner.
    Other,
}

/// Reads one line of a log.
pub(crate) fn read(line: &str) -> Reading<'_> {
    match parse(line) {
        _ if FOREIGN.iter().any(|words| line.contains(words)) => Reading::Other,
        Some(remark) => Reading::Remark(remark),
        None if is_suspect(line) => Reading::Unreadable,
        None => Reading::Other,
    }
}

/// Whether a line has the marks of an inlining remark, and is not just prose about inlining.
pub(crate) fn is_suspect(line: &str) -> bool {
    let has = |words: &[&str]| words.iter().any(|words| line.contains(words));
    has_clang_tag(line)
        || has(&RUSTC_TAGS)
        || has(&[
            "' not inlined",
            "' is not inlined",
            "' inlined into",
            "inlined into '",
            "never be inlined (cost",
        ])
        || has(&["inlined into", "AlwaysInline into"])
            && has(&["remark: ", ": inline: ", "(cost=", "is unavailable"])
}

/// Clang writes a remark's sentence and this tag in one piece, whatever else runs beside it.
pub(crate) fn has_clang_tag(line: &str) -> bool {
    CLANG_TAGS.iter().any(|tag| line.contains(tag))
}

fn parse(line: &str) -> Option<Remark<'_>> {
    let is_from_clang: bool = line.ends_with("inline]");
    let (line, hotness): (&str, Option<u64>) = without_trailer(line);
    let (head, caller, decision): (&str, &str, Decision<'_>) = match line.split_once(DEFERRAL[1]) {
        Some((head, tail)) => (head, tail.strip_suffix(DEFERRAL[2])?, decision(false, DEFERRAL[2])?),
        None => {
            let (head, tail, inlined): (&str, &str, bool) = (VERBS.iter()).find_map(|&(verb, inlined)| {
                line.split_once(verb).map(|(head, tail)| (head, tail, inlined))
            })?;
            // Two remarks that ran into each other.
            if head.contains("inlined into") || tail.contains("inlined into") {
                return None;
            }
            let end: usize = CLAUSES.iter().filter_map(|clause| tail.find(clause)).min()?;
            (head, &tail[..end], decision(inlined, &tail[end..])?)
        }
    };
    let garbled: Option<&str> = prefix::callee_after_noise(head).filter(|_| is_from_clang);
    let (location, callee) = garbled.map_or_else(|| prefix::split(head), |callee| (None, callee));
    let (caller, callee): (&str, &str) =
        (unquoted(caller), unquoted(callee.strip_prefix(DEFERRAL[0]).unwrap_or(callee)));
    (!caller.is_empty() && !callee.is_empty()).then_some(Remark {
        caller,
        callee,
        decision,
        location,
        hotness,
        is_garbled: garbled.is_some(),
        is_from_record: false,
        threshold: threshold(line),
    })
}

fn unquoted(name: &str) -> &str {
    // An editor or a chat may have curled them.
    const QUOTES: [char; 3] = ['\'', '‘', '’'];
    let name: &str = name.strip_prefix(QUOTES).unwrap_or(name);
    name.strip_suffix(QUOTES).unwrap_or(name)
}

/// Takes off the flag that clang names, and the hotness, which some versions print twice.
fn without_trailer(line: &str) -> (&str, Option<u64>) {
    let mut line: &str = line.rsplit_once(" [-Rpass").map_or(line, |(line, _)| line).trim_end();
    let mut hotness: Option<u64> = None;
    while let Some((rest, count)) = line.strip_suffix(')').and_then(|line| line.rsplit_once(" (hotness: ")) {
        (line, hotness) = (rest, count.parse().ok());
    }
    (line, hotness)
}

fn number(clause: &str, key: &str) -> Option<i64> {
    let rest: &str = clause.split_once(key)?.1;
    rest[..rest.find([',', ')'])?].parse().ok()
}

pub(crate) fn threshold(clause: &str) -> Option<i64> {
    number(clause, "threshold=")
}

/// Reads what follows the caller's name and its closing quote.
pub(crate) fn decision(inlined: bool, clause: &str) -> Option<Decision<'_>> {
    if inlined {
        let is_whole: bool =
            ["(cost=", "always inline", " at callsite "].iter().any(|part| clause.contains(part));
        return is_whole.then(|| Decision::Inlined { cost: number(clause, "(cost=") });
    }
    if clause.starts_with(" because too costly") {
        return Some(Decision::TooCostly { cost: number(clause, "(cost=")?, threshold: threshold(clause)? });
    }
    let reason: &str = match clause.strip_prefix(" because it should never be inlined") {
        Some(rest) => rest.strip_prefix(" (cost=never): ")?,
        None if clause == DEFERRAL[2] => "deferred",
        None if clause.starts_with(" because its definition is unavailable") => {
            "its definition is unavailable"
        }
        None => clause.strip_prefix(": ")?,
    };
    (!reason.trim().is_empty()).then(|| Decision::Refused { reason: reason.trim() })
}
