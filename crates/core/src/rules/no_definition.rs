//! The callee is only declared in this module.

use inlinewhy_ir::{Linkage, Module, Operand};

use super::shared::{build_flags, import_limit};
use super::{
    CallSite, Cause, Explanation, Flags, Function, Kind, Language, Manual, Objection, Remedy, Rule, Step,
    TrialEdit,
};
use crate::compile_flags::{Driver, Lto};
use crate::cost::estimate;
use crate::cost::thresholds::{HINTED, SMALL};
use crate::program::elsewhere::Definition;
use crate::program::front_end::is_from_rustc;
use crate::source::language::file_name;
use crate::source::location;
use crate::source::written::OwnFeatures;
use crate::source_change::Action;
use crate::symbol;
use crate::words::count;

pub(crate) static RULE: Rule = Rule {
    id: "no-definition",
    manual: Manual {
        summary: "The callee is only declared in this module",
        what: "The module has no body for the callee, so there is nothing to inline. The body is in another \
            file, crate, codegen unit or C++20 module, or in a library. ThinLTO copies it over only if it has \
            at most 100 instructions, and not when `-fsanitize=cfi-icall` has renamed it. rustc runs ThinLTO \
            between the codegen units of a crate.",
        why: "The inliner works on one module at a time.",
        versions: "All.",
        example: r#"target triple = "x86_64-unknown-linux-gnu"
declare void @callee()
define void @caller() {
  call void @callee()
  ret void
}
"#,
        example_llvm: 22,
        fix: "Make the body visible: link-time optimisation, `#[inline]` in Rust, or a definition in a \
            header in C and C++. In a C++20 module write `inline`, even on a member that is defined in its \
            class. For ThinLTO, raise `-import-instr-limit`.",
        mirrors: "InlinerPass::run",
    },
    kind: Kind::Inherent,
    check,
    explain,
    says: &[crate::log::NO_DEFINITION],
    ..Rule::USUAL
};

fn check(call: &CallSite<'_>) -> Option<Objection> {
    (call.callee.node.body.is_none() && call.program.is_direct(call.id, call.callee.id))
        .then(|| Objection::at(Step::NoBody, RULE.says[0]))
}

/// Whether the command only compiles for a link that may still inline the call.
pub(crate) fn awaits_link(call: &CallSite<'_>) -> bool {
    call.caller.unit.given.flags.is_some_and(|it| matches!(it.lto, Lto::Thin | Lto::Full) && !it.is_linked)
        && check(call).is_some()
        && matches!(Missing::of(call).home, Home::File | Home::Crate(_) | Home::CppModule(_))
}

/// Whether another input has a body that LLVM would take if it saw it.
pub(crate) fn is_small_elsewhere(call: &CallSite<'_>) -> bool {
    call.program.definition(call.callee.id).is_some_and(|it| {
        !it.flags.intersects(Flags::NO_INLINE | Flags::COLD) && estimate::of_definition(&it) <= SMALL
    })
}

/// Where the body is.
#[derive(Debug, PartialEq, Eq)]
enum Home {
    File,
    CppModule(String),
    /// Another crate, with its name if the symbol tells.
    Crate(Option<String>),
    CodegenUnit,
    /// The C or C++ library, or a compiler's runtime.
    SystemLibrary,
    RustLibrary,
    /// Not in Rust, which the caller is.
    Foreign,
}

/// A call whose body the inliner did not have.
struct Missing<'a> {
    call: &'a CallSite<'a>,
    definition: Option<Definition<'a>>,
    home: Home,
    lto: Lto,
}

impl<'a> Missing<'a> {
    fn of(call: &'a CallSite<'a>) -> Self {
        let definition: Option<Definition<'a>> = call.program.definition(call.callee.id);
        Self { call, definition, home: home(call, definition), lto: build_flags::lto(call.caller.unit) }
    }

    /// Whether the link-time optimisation that is on reaches as far as the body.
    fn is_within_lto(&self) -> bool {
        match self.lto {
            _ if matches!(self.home, Home::SystemLibrary | Home::Foreign) => false,
            Lto::Off => false,
            Lto::WithinCrate => self.home == Home::CodegenUnit,
            Lto::Thin | Lto::Full => true,
        }
    }

    fn has(&self, flags: Flags) -> bool {
        self.definition.map_or(self.call.callee.attributes.flags, |it| it.flags).intersects(flags)
    }

    /// Whether the body would probably be over this threshold. A constant argument can make any body cheap.
    fn is_over(&self, threshold: u32) -> bool {
        let arguments: &[inlinewhy_ir::Argument] = self.call.program.arguments(self.call.id);
        !arguments.iter().any(|it| matches!(it.value, Operand::Integer(_) | Operand::Constant))
            && self.definition.is_some_and(|it| estimate::of_definition(&it) > threshold)
    }

    fn is_over_limit(&self) -> bool {
        self.lto != Lto::Full && self.definition.is_some_and(|it| import_limit::is_exceeded(self.call, &it))
    }

    /// Whether ThinLTO left out a body that is within the limit as it is set. Had it imported the body,
    /// the remarks would give another reason for the call.
    fn is_over_lowered_limit(&self) -> bool {
        self.is_within_lto()
            && self.lto != Lto::Full
            && self.call.crosses_modules()
            && self.call.caller.unit.given.remarks.is_some()
    }

    fn is_weak(&self) -> bool {
        self.definition.is_some_and(|it| matches!(it.symbol().linkage, Linkage::Weak | Linkage::LinkOnce))
    }
}

fn home(call: &CallSite<'_>, definition: Option<Definition<'_>>) -> Home {
    let (callee, own): (&str, &Module) = (call.callee.symbol(), call.caller.unit.module);
    let is_library = || {
        definition.is_none()
            && (symbol::is_reserved(callee) || call.target().is_some_and(|it| it.is_library_function(callee)))
    };
    if !is_from_rustc(own) {
        return match symbol::cpp_module(callee) {
            Some(name) => Home::CppModule(name),
            None if is_library() => Home::SystemLibrary,
            None => Home::File,
        };
    }
    // rustc names a codegen unit after its crate.
    let crate_of = |module: &Module| module.source_filename.split('.').next().map(str::to_owned);
    // Generic code has the name of another crate, and is hidden where it is made. LTO hides all else too.
    let is_hidden: bool = call.callee.node.symbol.dso_local
        && own.flag("PIC Level").is_some()
        && !matches!(build_flags::lto(call.caller.unit), Lto::Thin | Lto::Full);
    let is_own = |name: &Option<String>| match definition {
        Some(it) => {
            call.crosses_modules() && call.caller.unit.given.is_linked
                || crate_of(it.input.module) == crate_of(own)
        }
        None => *name == crate_of(own) || is_hidden,
    };
    match symbol::rust_crate(callee) {
        Some(name) if symbol::is_standard_crate(&name) && !is_own(&None) => Home::RustLibrary,
        None if is_library() => Home::SystemLibrary,
        None if !definition.is_some_and(|it| is_from_rustc(it.input.module)) => Home::Foreign,
        name if is_own(&name) => Home::CodegenUnit,
        name => Home::Crate(name),
    }
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let callee: Function<'_> = call.callee;
    let missing: Missing<'_> = Missing::of(call);
    let mut explanation: Explanation = Explanation::new(Cause::Callee, where_it_is(&missing));
    if let Some(definition) = missing.definition {
        explanation = explanation
            .call(call.id, "stays a call")
            .definition(callee.id, format!("has {}", count(definition.body.instructions, "instruction")))
            .fact("defined_in", definition.input.name)
            .fact("instructions", u64::from(definition.body.instructions));
    }
    if let Some(debug) = build_flags::unoptimized(call, RULE.id) {
        explanation.notes.extend(debug.notes);
        let then =
            |remedy: Remedy| Remedy { message: format!("{}, and ask again", remedy.message), ..remedy };
        explanation.remedies = debug.remedies.into_iter().map(then).collect();
        return explanation;
    }
    if callee.symbol().ends_with(".cfi") {
        return renamed_by_cfi(explanation, callee);
    }
    if let Some(said) = call.remark().filter(|said| said.reason != RULE.says[0]) {
        let why: String = format!(
            "LLVM had a copy of the body to inline from, and dropped it once it had refused the call: \"{}\".",
            said.reason
        );
        return explanation.note(why);
    }
    explanation = explanation.note(why_unseen(&missing)).note(what_else(&missing));
    explanation.depends_on = awaits_link(call).then(|| "the link".to_owned());
    // A body that moves takes the flags of its new home, and keeps only what its source asks for.
    let moved = in_the_source(&missing).map(|it| {
        importing(&missing, it, |name| name == "target-features" && callee.own_features() == OwnFeatures::Yes)
    });
    let linked = in_the_build(&missing).map(|it| importing(&missing, it, |_| true));
    explanation.remedies = moved.into_iter().chain(linked).collect();
    explanation
}

/// Has a fix tried with the attributes that the body brings along, which may conflict with the caller's.
fn importing(missing: &Missing<'_>, mut remedy: Remedy, keeps: impl Fn(&str) -> bool) -> Remedy {
    let Some(definition) = missing.definition else { return remedy };
    let kept = definition.attributes().iter().filter(|attribute| keeps(&attribute.name));
    remedy.edits.extend(kept.map(|attribute| TrialEdit::Set(missing.call.callee.id, attribute.clone())));
    remedy.edits.push(TrialEdit::Import);
    remedy
}

fn where_it_is(missing: &Missing<'_>) -> String {
    let callee: Function<'_> = missing.call.callee;
    let place: String = match (&missing.home, missing.definition) {
        (Home::File, Some(it)) => format!("is defined in another file, {}", source_of(&it)),
        (Home::File, None) if callee.language() == Language::Ir => {
            return format!("This module only declares {callee}.");
        }
        (Home::File, None) => "is only declared here: its body is in another file or in a library".to_owned(),
        (Home::CppModule(name), _) => format!("is defined in the C++20 module `{name}`"),
        (Home::Crate(Some(name)), _) => format!("is defined in another crate, `{name}`"),
        (Home::Crate(None), _) => "is defined in another crate".to_owned(),
        (Home::CodegenUnit, _) => "is in another codegen unit of this crate".to_owned(),
        (Home::SystemLibrary, _) => "is a library function, whose body the compiler never sees".to_owned(),
        (Home::RustLibrary, _) => "is part of the standard library, which comes compiled".to_owned(),
        (Home::Foreign, _) => "is declared in an `extern` block, so rustc has no body for it".to_owned(),
    };
    let size = |it: Definition<'_>| format!(", where it has {}", count(it.body.instructions, "instruction"));
    format!("{callee} {place}{}.", missing.definition.map(size).unwrap_or_default())
}

fn source_of(definition: &Definition<'_>) -> String {
    let module: &Module = definition.input.module;
    let written: Option<String> = module.subprogram(definition.id).map(|it| it.file.name);
    let source: &str = written.as_deref().unwrap_or(&module.source_filename);
    if source.is_empty() { definition.input.name } else { file_name(source) }.to_owned()
}

fn renamed_by_cfi(explanation: Explanation, callee: Function<'_>) -> Explanation {
    let why: String = format!(
        "Its address is taken, so -fsanitize=cfi-icall gives its name to a jump table and renames the body to `{}`. ThinLTO does not inline the renamed body from another file.",
        symbol::demangle(callee.symbol())
    );
    explanation.note(why).remedy(setting("build with -flto in place of -flto=thin"))
}

/// Why the body did not come over.
fn why_unseen(missing: &Missing<'_>) -> Option<String> {
    let call: &CallSite<'_> = missing.call;
    let limit: u32 = import_limit::limit(call);
    Some(match missing.home {
        Home::SystemLibrary | Home::Foreign => return None,
        _ if missing.has(Flags::NO_INLINE) => {
            format!("It is also marked {}.", call.callee.say("#[inline(never)]", "noinline", "noinline"))
        }
        _ if missing.is_weak() => "It is also weak, so the linker may replace its body.".to_owned(),
        _ if missing.is_within_lto() && missing.is_over_limit() => {
            format!("That is over ThinLTO's import limit of {limit}, so the body is not imported into the caller's module.")
        }
        _ if awaits_link(call) => {
            "LTO is on, and this command does not link. Ask with the command that does, or with -p.".to_owned()
        }
        _ if missing.is_over_lowered_limit() => format!(
"ThinLTO did not import it. Its import limit is {limit} instructions, 30% less for each imported function that the call came through, and 0 for a cold call."
),
_ if missing.is_within_lto() && missing.lto != Lto::Full && missing.definition.is_some() => format!(
            "ThinLTO's import limit is {limit}, and 30% less for each imported function that the call came through. The IR does not show whether the body was left out, or was imported and found too costly."
        ),
        _ if missing.is_within_lto() && missing.lto != Lto::Full => format!(
            "ThinLTO imports a body only if it is built for LTO too, and within the import limit of {limit} instructions."
        ),
        _ if missing.is_within_lto() => "LTO is on, but sees only the code that is built for it too.".to_owned(),
        Home::CppModule(_) => {
            "A module shares the bodies of inline functions only, and there a member that is defined in its class is not implicitly inline.".to_owned()
        }
        Home::Crate(_) => {
            "Without LTO, a crate shares the body of a function only if it is generic, #[inline], or tiny and without calls.".to_owned()
        }
        Home::File if call.callee.language() == Language::Clang => {
            "The build has no LTO, so each file is optimised alone.".to_owned()
        }
        _ => return None,
    })
}

/// What would stand in the way even with the body in sight.
fn what_else(missing: &Missing<'_>) -> Option<String> {
    match build_flags::no_inline(&missing.call.caller) {
        Some(flag) => Some(format!("The build also has {flag}, which turns inlining off.")),
        None if missing.has(Flags::NO_INLINE) => None,
        None => missing.is_over(SMALL).then(|| {
            "At that size, LLVM would probably find it too costly even if it had the body.".to_owned()
        }),
    }
}

fn in_the_source(missing: &Missing<'_>) -> Option<Remedy> {
    let callee: Function<'_> = missing.call.callee;
    let in_library = |it: Definition<'_>| {
        it.input.module.subprogram(it.id).is_some_and(|it| location::is_system(&it.file))
    };
    if missing.definition.is_some_and(in_library) || missing.is_weak() {
        return None;
    }
    let is_big: bool = missing.is_over(HINTED) || missing.has(Flags::COLD);
    let instead: &str = match missing.has(Flags::NO_INLINE) {
        true => callee.say(", in place of #[inline(never)]", ", in place of noinline", ""),
        false => "",
    };
    let force: String = if is_big { format!(" {}", callee.force_attribute()) } else { String::new() };
    let skipping = |message: String| Remedy::new(message, [TrialEdit::Skip(RULE.id)]);
    Some(match missing.home {
        Home::SystemLibrary | Home::RustLibrary | Home::Foreign => return None,
        // rustc never copies a function that is exported under a name of its own.
        Home::Crate(_) | Home::CodegenUnit if !symbol::is_rust(callee.symbol()) => return None,
        Home::Crate(_) | Home::CodegenUnit if is_big => match callee.own_features() {
            OwnFeatures::Yes => return None,
            own => skipping(format!("mark {callee} #[inline(always)]{instead}"))
                .changing(&callee, Action::Force)
                .risky_if(own == OwnFeatures::Perhaps, "it has no #[target_feature]"),
        },
        Home::Crate(_) | Home::CodegenUnit => {
            let mut remedy: Remedy = skipping(format!("mark {callee} #[inline]{instead}"));
            if missing.has(Flags::NO_INLINE) {
                remedy = remedy.changing(&callee, Action::Remove("noinline".to_owned()));
            }
            remedy.changing(&callee, Action::Hint)
        }
        Home::CppModule(_) => {
            let remedy: Remedy = skipping(format!(
                "mark {callee} inline{force}{instead}, and define it in the module's interface"
            ))
            .only_if("it uses nothing that is local to its file");
            // One that is in the interface already needs only the keyword.
            match callee
                .written()
                .filter(|_| missing.definition.is_some_and(|it| is_interface(it.input.module)))
            {
                Some(_) if missing.has(Flags::NO_INLINE) => remedy,
                at if is_big => remedy.changing_at(at, Action::Force),
                at => remedy.changing_at(at, Action::Hint),
            }
        }
        Home::File if callee.language() == Language::Ir => {
            skipping(format!("link in the module that defines {callee} before optimising"))
        }
        Home::File => {
            let condition: &str = if missing.definition.is_some() { "" } else { "if it is yours, " };
            let local: &str = if callee.is_c() { "static " } else { "" };
            skipping(format!("{condition}define {callee} in a header, as {local}inline{force}{instead}"))
                .only_if("every file that calls it includes that header")
        }
    })
}

/// An interface unit has an initialiser, which its importers call.
fn is_interface(module: &Module) -> bool {
    module.functions().any(|(_, symbol, it)| symbol.name.starts_with("_ZGI") && it.body.is_some())
}

fn in_the_build(missing: &Missing<'_>) -> Option<Remedy> {
    let call: &CallSite<'_> = missing.call;
    let is_in_vain: bool =
        missing.has(Flags::NO_INLINE | Flags::COLD) || missing.is_weak() || missing.is_over(SMALL);
    if is_in_vain || call.caller.language() == Language::Ir {
        return None;
    }
    let driver: Driver = build_flags::driver(&call.caller);
    if missing.is_within_lto() {
        return raise_limit(missing, driver);
    }
    Some(setting(match (&missing.home, driver) {
        (Home::SystemLibrary | Home::Foreign, _) => return None,
        (Home::CodegenUnit, Driver::Cargo) => "set codegen-units = 1 in the profile",
        (Home::CodegenUnit, _) => "build with -C codegen-units=1",
        (_, Driver::Cargo) => "set lto = true in the profile",
        (_, Driver::Rustc) => "build the program with -C lto",
        (_, Driver::Clang | Driver::ClangCl) => {
            let remedy: Remedy = setting("compile both files and link with -flto");
            return Some(
                remedy.only_if("every linker and archiver that gets the objects reads LLVM's bitcode"),
            );
        }
    }))
}

fn raise_limit(missing: &Missing<'_>, driver: Driver) -> Option<Remedy> {
    let (condition, size): (&str, u32) = match missing.definition {
        Some(it) if missing.is_over_limit() => ("", it.body.instructions),
        Some(_) if missing.is_over_lowered_limit() => {
            ("", import_limit::limit(missing.call).saturating_mul(2))
        }
        None if missing.lto == Lto::Thin && !awaits_link(missing.call) => {
            ("if it is over the limit, ", import_limit::limit(missing.call).saturating_mul(2))
        }
        _ => return None,
    };
    // The link counts the instructions before its own passes, so the figure leaves room.
    let option: String = format!("-import-instr-limit={}", size.div_ceil(50).saturating_mul(100));
    let how: String = match driver {
        Driver::Clang => {
            format!("link with -Wl,-mllvm,{option}, or with -Wl,-plugin-opt={option} for GNU's linkers")
        }
        Driver::ClangCl => format!("link with /mllvm:{option}"),
        Driver::Rustc => format!("build with -C llvm-args={option}"),
        Driver::Cargo => format!("add -C llvm-args={option} to RUSTFLAGS"),
    };
    Some(setting(format!("{condition}{how}")))
}

fn setting(message: impl Into<String>) -> Remedy {
    Remedy::setting(message, [TrialEdit::Skip(RULE.id)])
}
