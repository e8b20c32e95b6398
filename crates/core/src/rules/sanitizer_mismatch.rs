//! Only one of caller and callee has a sanitizer or a hardened stack.

use super::explanation::spell;
use super::{
    CallSite, Cause, Explanation, Flags, Function, Hazard, Kind, Language, Manual, Objection, Remedy, Rule,
    Severity, TrialEdit,
};
use crate::words::list;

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
    ..Rule::USUAL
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

fn check(call: &CallSite<'_>) -> Option<Objection> {
    (call.either_has(Flags::SANITIZER) && differing(call).next().is_some()).then(Objection::attributes)
}

fn differing(call: &CallSite<'_>) -> impl Iterator<Item = (&'static str, &'static str)> {
    let differs =
        |name: &str| call.caller.attributes.get(name).is_some() != call.callee.attributes.get(name).is_some();
    SANITIZERS
        .into_iter()
        .filter(move |&(name, _, since)| call.llvm >= since && differs(name))
        .map(|(name, option, _)| (name, option))
}

/// The function with the first differing sanitizer, and the one without.
fn functions<'a>(call: &CallSite<'a>) -> (Function<'a>, Function<'a>) {
    let on_caller: bool =
        differing(call).next().is_some_and(|(name, _)| call.caller.attributes.get(name).is_some());
    if on_caller { (call.caller, call.callee) } else { (call.callee, call.caller) }
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let (names, options): (Vec<&str>, Vec<&str>) = differing(call).unzip();
    let (with, without): (Function<'_>, Function<'_>) = functions(call);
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
        Language::Rust if call.crosses_modules() => {
            format!("build {} with -Z sanitizer={option} too", without.home())
        }
        Language::Clang if call.crosses_modules() => {
            format!("build {} with -fsanitize={option} too", without.home())
        }
        _ => format!("take the no_sanitize attribute off {without}"),
    };
    Explanation::mismatch(call, if without.id == call.caller.id { Cause::Caller } else { Cause::Callee }, why)
        .compare(call, &names)
        .remedy(
            Remedy::new(opt_out, TrialEdit::copy(&names, &without, &with))
                .only_if(format!("{with} can do without the checks")),
        )
        .remedy(
            Remedy::new(opt_in, TrialEdit::copy(&names, &with, &without))
                .only_if(format!("{without} passes the checks")),
        )
}

fn hazard(call: &CallSite<'_>) -> Option<Hazard> {
    let CallSite { caller, callee, .. } = *call;
    let consequence: String = if functions(call).0.id == caller.id {
        format!("The code that opted out is then instrumented as part of {caller}.")
    } else {
        format!("The code of {callee} then goes unchecked there.")
    };
    // A library's forced helpers are meant to take on the nature of their caller.
    (!callee.is_system()).then_some(Hazard { severity: Severity::Warning, consequence })
}
