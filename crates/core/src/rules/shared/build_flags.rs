//! What the flags of a build, or their traces in its IR, mean for a call.

use inlinewhy_targets::Arch;

use crate::compile_flags::{CompileFlags, Driver, Lto};
use crate::program::ProgramModule;
use crate::program::call_site::{CallSite, Function, TrialEdit};
use crate::program::front_end::Language;
use crate::program::stage::Stage;
use crate::rules::explanation::{Cause, Explanation, Remedy};

/// The link-time optimisation that a module is built for.
pub(crate) fn lto(unit: &ProgramModule<'_>) -> Lto {
    match unit.given.flags {
        Some(flags) => flags.lto,
        // Clang sets this flag for either kind, and the next only to turn ThinLTO off.
        None if unit.module.flag("EnableSplitLTOUnit").is_some() => {
            if unit.module.flag("ThinLTO") == Some(0) { Lto::Full } else { Lto::Thin }
        }
        None if unit.given.is_linked => Lto::WithinCrate,
        None => Lto::Off,
    }
}

/// The program whose flags a fix must use. Most Rust is built by cargo.
pub(crate) fn driver(function: &Function<'_>) -> Driver {
    let usual = || function.say(Driver::Cargo, Driver::Clang, Driver::Clang);
    function.unit.given.flags.map_or_else(usual, |flags| flags.driver)
}

/// How to hand an option to the LLVM that inlines into this function.
pub(crate) fn pass_to_llvm(function: &Function<'_>, option: &str) -> String {
    let is_linked: bool = function.unit.given.flags.is_some_and(|flags| flags.is_linked);
    match driver(function) {
        _ if function.language() == Language::Ir && function.unit.given.flags.is_none() => {
            format!("pass {option} to opt, or -mllvm {option} to clang")
        }
        Driver::Cargo => format!("add -C llvm-args={option} to RUSTFLAGS"),
        Driver::Rustc => format!("build with -C llvm-args={option}"),
        // Clang hands -mllvm on to the link of device code, and not to that of the host.
        _ if matches!(function.attributes.machine.arch, Arch::Amdgpu | Arch::Nvptx) => {
            format!("compile and link with -mllvm {option}")
        }
        Driver::Clang if is_linked => {
            format!("link with -Wl,-mllvm,{option}, or with -Wl,-plugin-opt={option} for GNU's linkers")
        }
        Driver::ClangCl if is_linked => format!("link with /mllvm:{option}"),
        Driver::Clang | Driver::ClangCl => format!("build with -mllvm {option}"),
    }
}

/// The cause, when a compiler built the caller without optimisation. `rule` is the one that reports it.
pub(crate) fn unoptimized(call: &CallSite<'_>, rule: &'static str) -> Option<Explanation> {
    let CallSite { caller, callee, .. } = *call;
    if caller.unit.stage != Stage::Unoptimized || caller.language() == Language::Ir {
        return None;
    }
    let (build, fix): (&str, &str) = match driver(&caller) {
        Driver::Cargo => (
            "with opt-level = 0, as in cargo's debug profile",
            "build with --release, or set opt-level = 3 in the profile",
        ),
        Driver::Rustc => ("with opt-level=0, which is rustc's default", "build with -O"),
        Driver::ClangCl => ("with /Od, which is the default", "build with /O2"),
        Driver::Clang => ("with -O0, which is the default", "build with -O2"),
    };
    let unset = |id| ["noinline", "optnone"].map(|name| TrialEdit::Unset(id, name.into()));
    let edits = [caller.id, callee.id].into_iter().flat_map(unset).chain([TrialEdit::Skip(rule)]);
    let why: String = format!(
        "This is a debug build: {caller} is compiled {build}, and then only forced calls are inlined."
    );
    Some(
        Explanation::new(Cause::Build, why).call(call.id, "stays a call").remedy(Remedy::setting(fix, edits)),
    )
}

/// The flag of the function's build that turns inlining off.
pub(crate) fn no_inline<'a>(function: &Function<'a>) -> Option<&'a str> {
    function.unit.given.flags.and_then(|flags: &'a CompileFlags| flags.no_inline.as_deref())
}
