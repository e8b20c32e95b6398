//! Only one of caller and callee is profiled.

use super::{Kind, Manual, Rule, harmless};
use crate::explanation::{Cause, Explanation, Remedy, spell};
use crate::judge::Objection;
use crate::model::{Edit, Pair, Side};
use crate::profile::Flags;

pub(crate) static RULE: Rule = Rule {
    id: "profiling-mismatch",
    manual: Manual {
        summary: "Only one of caller and callee is profiled",
        what: "`noprofile` and `\"use-sample-profile\"` must each be on both functions or on neither.",
        why: "Counters and samples are attributed to whole functions.",
        versions: "All.",
        example: r#"target triple = "x86_64-unknown-linux-gnu"
define void @callee() noprofile {
  ret void
}
define void @caller() {
  call void @callee()
  ret void
}
"#,
        example_llvm: 22,
        fix: "Build both files with the same profiling flags, or put `no_profile_instrument_function` on \
            both.",
        mirrors: "AttributeFuncs::areInlineCompatible",
    },
    kind: Kind::Deliberate,
    check,
    explain,
    hazard: harmless,
};

fn check(pair: &Pair<'_>) -> Option<Objection> {
    (pair.either_has(Flags::PROFILING) && differing(pair).next().is_some()).then(Objection::attributes)
}

fn differing(pair: &Pair<'_>) -> impl Iterator<Item = &'static str> {
    ["noprofile", "use-sample-profile"]
        .into_iter()
        .filter(|name| pair.caller.profile.text(name) != pair.callee.profile.text(name))
}

fn explain(pair: &Pair<'_>) -> Explanation {
    let (caller, callee): (Side<'_>, Side<'_>) = (pair.caller, pair.callee);
    let names: Vec<&str> = differing(pair).collect();
    let why: String = format!(
        "{caller} {}, and {callee} {}. The two must agree.",
        spell(&caller, &names),
        spell(&callee, &names)
    );
    let fix: String = if names == ["noprofile"] {
        format!("put no_profile_instrument_function on both {caller} and {callee}, or on neither")
    } else {
        format!(
            "build {} and {} with the same profiling flags, such as -fprofile-sample-use",
            caller.home(),
            callee.home()
        )
    };
    Explanation::mismatch(pair, Cause::Callee, why)
        .compare(pair, &names)
        .remedy(Remedy::new(fix, Edit::copy(&names, &caller, &callee)))
}
