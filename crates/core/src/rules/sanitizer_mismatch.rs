//! Only one of caller and callee has a sanitizer or a hardened stack.

use super::{Kind, Manual, Rule};
use crate::Severity;
use crate::dialect::Language;
use crate::explanation::{Cause, Explanation, Hazard, Remedy, list, spell};
use crate::judge::Objection;
use crate::model::{Edit, Pair, Side};
use crate::profile::Flags;

pub(crate) static RULE: Rule = Rule {
    id: "sanitizer-mismatch",
    manual: Manual {
        summary: "Only one of caller and callee has a sanitizer or a hardened stack",
        what: "Each of the `sanitize_*` attributes, `safestack` and `shadowcallstack` must be on both \
            functions or on neither. `alwaysinline` overrides the rule, and the body is then \
            instrumented as its caller is.",
        why: "Instrumentation is added after inlining, to whole functions.",
        versions: "All; numerical stability from 19, type and realtime from 20.",
        example: r#"target triple = "x86_64-unknown-linux-gnu"
define void @callee() {
  ret void
}
define void @caller() sanitize_address {
  call void @callee()
  ret void
}
"#,
        example_llvm: 22,
        fix: "Put the same `no_sanitize` attribute on both, or build both files with the same \
            `-fsanitize`.",
        mirrors: "AttributeFuncs::areInlineCompatible",
    },
    kind: Kind::Deliberate,
    check,
    explain,
    hazard,
};

/// The attribute, its name in `-fsanitize=`, and the first LLVM that compares it.
const SANITIZERS: [(&str, &str, u32); 11] = [
    ("sanitize_address", "address", 0),
    ("sanitize_thread", "thread", 0),
    ("sanitize_memory", "memory", 0),
    ("sanitize_hwaddress", "hwaddress", 0),
    ("sanitize_memtag", "memtag", 0),
    ("safestack", "safe-stack", 0),
    ("shadowcallstack", "shadow-call-stack", 0),
    ("sanitize_numerical_stability", "numerical", 19),
    ("sanitize_type", "type", 20),
    ("sanitize_realtime", "realtime", 20),
    ("sanitize_realtime_blocking", "realtime", 20),
];

fn check(pair: &Pair<'_>) -> Option<Objection> {
    (pair.either_has(Flags::SANITIZER) && differing(pair).next().is_some()).then(Objection::attributes)
}

fn differing(pair: &Pair<'_>) -> impl Iterator<Item = (&'static str, &'static str)> {
    let differs = |name: &str| {
        pair.caller.profile.attribute(name).is_some() != pair.callee.profile.attribute(name).is_some()
    };
    SANITIZERS
        .into_iter()
        .filter(move |&(name, _, since)| pair.llvm >= since && differs(name))
        .map(|(name, option, _)| (name, option))
}

/// The function with the first differing sanitizer, and the one without.
fn sides<'a>(pair: &Pair<'a>) -> (Side<'a>, Side<'a>) {
    let on_caller: bool =
        differing(pair).next().is_some_and(|(name, _)| pair.caller.profile.attribute(name).is_some());
    if on_caller { (pair.caller, pair.callee) } else { (pair.callee, pair.caller) }
}

fn explain(pair: &Pair<'_>) -> Explanation {
    let (names, options): (Vec<&str>, Vec<&str>) = differing(pair).unzip();
    let (with, without): (Side<'_>, Side<'_>) = sides(pair);
    let option: String = options.join(",");
    let why: String =
        format!("{with} {} and {without} does not. It must be on both or on neither.", spell(&with, &names));
    let opt_out: String = match with.language() {
        Language::Rust => format!("mark {with} #[sanitize({option} = \"off\")] too"),
        Language::Clang => {
            format!("mark {with} __attribute__((no_sanitize(\"{}\"))) too", options.join("\", \""))
        }
        Language::Ir => format!("take {} off {with}", list(&names)),
    };
    let opt_in: String = match without.language() {
        Language::Ir => format!("give {without} {}", list(&names)),
        Language::Rust if pair.crosses_modules() => {
            format!("build {} with -Z sanitizer={option} too", without.home())
        }
        Language::Clang if pair.crosses_modules() => {
            format!("build {} with -fsanitize={option} too", without.home())
        }
        _ => format!("take the no_sanitize attribute off {without}"),
    };
    Explanation::mismatch(pair, if without.id == pair.caller.id { Cause::Caller } else { Cause::Callee }, why)
        .compare(pair, &names)
        .remedy(
            Remedy::new(opt_out, Edit::copy(&names, &without, &with))
                .only_if(format!("{with} can do without the checks")),
        )
        .remedy(
            Remedy::new(opt_in, Edit::copy(&names, &with, &without))
                .only_if(format!("{without} passes the checks")),
        )
}

fn hazard(pair: &Pair<'_>) -> Option<Hazard> {
    let (caller, callee): (Side<'_>, Side<'_>) = (pair.caller, pair.callee);
    let consequence: String = if sides(pair).0.id == caller.id {
        format!("The code that opted out is then instrumented as part of {caller}.")
    } else {
        format!("The code of {callee} then goes unchecked there.")
    };
    // A library's forced helpers are meant to take on the nature of their caller.
    (!callee.is_system()).then_some(Hazard { severity: Severity::Warning, consequence })
}
