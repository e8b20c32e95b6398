//! The callee disables a library builtin that the caller allows.

use super::{Kind, Manual, Rule, harmless};
use crate::dialect::Language;
use crate::explanation::{Cause, Explanation, Remedy, spell};
use crate::judge::Objection;
use crate::model::{Edit, Pair, Side};
use crate::profile::Flags;

pub(crate) static RULE: Rule = Rule {
    id: "no-builtins",
    manual: Manual {
        summary: "The callee disables a library builtin that the caller allows",
        what: "The caller must disable every builtin that the callee disables. `\"no-builtins\"`, from \
            `-fno-builtin`, `-ffreestanding` or `#![no_builtins]`, disables all. `\"no-builtin-NAME\"` \
            counts if LLVM knows NAME as a library function. The flags mark every function of a file, \
            even one that calls nothing.",
        why: "Inside the caller, the callee's code could be turned into a call to the very function that \
            it implements.",
        versions: "All.",
        example: r#"target triple = "x86_64-unknown-linux-gnu"
define void @callee() "no-builtins" {
  ret void
}
define void @caller() {
  call void @callee()
  ret void
}
"#,
        example_llvm: 22,
        fix: "Apply the flag only to the file that implements the library function, or build the caller \
            with it too.",
        mirrors: "TargetLibraryInfo::areInlineCompatible",
    },
    kind: Kind::Conflict,
    check,
    explain,
    hazard: harmless,
};

const EVERY: &str = "no-builtins";

fn check(pair: &Pair<'_>) -> Option<Objection> {
    (pair.callee.has(Flags::NO_BUILTINS) && only_on_callee(pair).next().is_some()).then(Objection::attributes)
}

fn only_on_callee<'a>(pair: &Pair<'a>) -> impl Iterator<Item = &'a str> {
    let (caller, target) = (pair.caller.profile, pair.target());
    let known = move |name: &str| {
        name.strip_prefix("no-builtin-")
            .is_some_and(|name| target.is_some_and(|target| target.is_library_function(name)))
    };
    let names = pair.callee.profile.attributes.iter().map(|attribute| &*attribute.name);
    names.filter(move |&name| {
        (name == EVERY || known(name)) && caller.attribute(name).or(caller.attribute(EVERY)).is_none()
    })
}

fn explain(pair: &Pair<'_>) -> Explanation {
    let (caller, callee): (Side<'_>, Side<'_>) = (pair.caller, pair.callee);
    let names: Vec<&str> = only_on_callee(pair).collect();
    let flag = |side: &Side<'_>| match side.language() {
        Language::Rust => "#![no_builtins]".to_owned(),
        _ if names.contains(&EVERY) => "-fno-builtin".to_owned(),
        _ => names.iter().map(|name| format!("-f{name}")).collect::<Vec<String>>().join(" "),
    };
    let why: String = format!(
        "{callee} {} and {caller} does not. {} puts that on every function of a file.",
        spell(&callee, &names),
        flag(&callee)
    );
    let freestanding: &str =
        if names.contains(&EVERY) && callee.language() != Language::Rust { " or -ffreestanding" } else { "" };
    Explanation::mismatch(pair, Cause::Callee, why)
        .compare(pair, &names)
        .remedy(
            Remedy::new(
                format!("build {} without {}{freestanding}", callee.home(), flag(&callee)),
                Edit::copy(&names, &caller, &callee),
            )
            .only_if("that file does not implement the library function itself"),
        )
        .remedy(Remedy::new(
            format!("build {} with {} too", caller.home(), flag(&caller)),
            Edit::copy(&names, &callee, &caller),
        ))
}
