//! The callee disables a library builtin that the caller allows.

use super::explanation::spell;
use super::{
    CallSite, Cause, Explanation, Flags, Function, Kind, Language, Manual, Objection, Remedy, Rule, TrialEdit,
};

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
    ..Rule::USUAL
};

const EVERY: &str = "no-builtins";

fn check(call: &CallSite<'_>) -> Option<Objection> {
    (call.callee.has(Flags::NO_BUILTINS) && only_on_callee(call).next().is_some()).then(Objection::attributes)
}

fn only_on_callee<'a>(call: &CallSite<'a>) -> impl Iterator<Item = &'a str> {
    let (caller, target) = (call.caller.attributes, call.target());
    let known = move |name: &str| {
        name.strip_prefix("no-builtin-")
            .is_some_and(|name| target.is_some_and(|target| target.is_library_function(name)))
    };
    let names = call.callee.attributes.list.iter().map(|attribute| &*attribute.name);
    names.filter(move |&name| {
        (name == EVERY || known(name)) && caller.get(name).or(caller.get(EVERY)).is_none()
    })
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let CallSite { caller, callee, .. } = *call;
    let names: Vec<&str> = only_on_callee(call).collect();
    let flag = |function: &Function<'_>| match function.language() {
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
    Explanation::mismatch(call, Cause::Callee, why)
        .compare(call, &names)
        .remedy(
            Remedy::new(
                format!("build {} without {}{freestanding}", callee.home(), flag(&callee)),
                TrialEdit::copy(&names, &caller, &callee),
            )
            .only_if("that file does not implement the library function itself"),
        )
        .remedy(Remedy::new(
            format!("build {} with {} too", caller.home(), flag(&caller)),
            TrialEdit::copy(&names, &callee, &caller),
        ))
}
