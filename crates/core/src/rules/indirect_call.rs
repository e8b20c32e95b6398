//! The call goes through a pointer.

use inlinewhy_ir::{Callee, Module};

use super::shared::build_flags;
use super::{CallId, Cause, Explanation, Function, Language, Manual, Remedy, Rule};
use crate::compile_flags::Lto;
use crate::program::call_site::Model;
use crate::program::dispatch::{self, Dispatch};
use crate::source::location;
use crate::symbol;
use crate::words::list;

pub(crate) static RULE: Rule = Rule {
    id: "indirect-call",
    manual: Manual {
        summary: "The call goes through a pointer",
        what: "The call names no function: it is a virtual call, a method of a `dyn Trait`, or a call through a \
            function pointer or a `std::function`. LLVM skips it without a remark. The likely targets are \
            the functions that are seen to flow into the pointer, or else those that fit the call: they have \
            its type, and are in its slot of a virtual table or have their address taken. Code that is not \
            among the inputs can add others.",
        why: "The inliner needs one body, and which one runs is known only when the program does.",
        versions: "All.",
        example: "",
        example_llvm: 0,
        fix: "Let the compiler see the one callee: a `final` class or a template in C++, a generic parameter \
            or an enum in Rust, a `const` pointer or a call by name in C.",
        mirrors: "InlinerPass::run",
    },
    ..Rule::USUAL
};

/// The most targets that are listed in the evidence.
const MAX_LISTED: usize = 32;

/// An indirect call, and what is known of its pointer.
pub(crate) struct IndirectCall<'a> {
    pub caller: Function<'a>,
    pub site: CallId,
    pub dispatch: &'a Dispatch,
    /// The symbols of the likely targets, those that were asked about first.
    pub targets: Vec<&'a str>,
    /// Whether the pointer was traced to them; if not, they only fit the call.
    pub are_traced: bool,
    /// The short name of the target that a profile saw most.
    pub usual: Option<String>,
}

/// What stands for the callee's name.
pub(crate) fn describe(module: &Module, dispatch: &Dispatch) -> String {
    match dispatch {
        Dispatch::Virtual(_) => "a virtual call".to_owned(),
        Dispatch::TraitObject(0) => "the drop of a `dyn Trait`".to_owned(),
        Dispatch::TraitObject(_) => "a virtual call on a `dyn Trait`".to_owned(),
        Dispatch::StdFunction(_) => "a call through a `std::function`".to_owned(),
        Dispatch::Global(id) if is_named(&module.symbol(*id).name) => {
            format!("a call through a function pointer in `{}`", symbol::short(&module.symbol(*id).name))
        }
        _ => "a call through a function pointer".to_owned(),
    }
}

/// Whether a variable has a name from the source.
fn is_named(symbol: &str) -> bool {
    !symbol.contains('.')
        && !symbol.starts_with(|c: char| c.is_ascii_digit())
        && !symbol.starts_with("alloc_")
}

pub(crate) fn explain(call: &IndirectCall<'_>) -> Explanation {
    let caller: Function<'_> = call.caller;
    let why: String = match call.dispatch {
        Dispatch::Virtual(_) => {
            "The callee is read from the object's virtual table, since the object's exact class is not known here.".to_owned()
        }
        Dispatch::TraitObject(_) => {
            "The callee is read from the trait object's vtable, since its concrete type is not known here.".to_owned()
        }
        Dispatch::StdFunction(_) => "A `std::function` hides the type of what it holds behind a pointer.".to_owned(),
        Dispatch::Parameter(_) => format!("The pointer is a parameter of {caller}."),
        Dispatch::Global(_) if is_variable(call) => "The pointer is read from a variable that can change.".to_owned(),
        Dispatch::Global(_) => "The pointer is read from a table, at a place that is not known before the program runs.".to_owned(),
        Dispatch::Choice(_) => "A condition picks the pointer, and there is one call for all its values.".to_owned(),
        Dispatch::Pointer if is_checked_by_cfi(call) => {
            "The call goes through the jump table of -fsanitize=cfi.".to_owned()
        }
        Dispatch::Field(_) | Dispatch::Pointer => "The pointer's value is not known before the program runs.".to_owned(),
    };
    let listed: Vec<String> = call.targets.iter().take(MAX_LISTED).map(|it| symbol::demangle(it)).collect();
    let mut explanation: Explanation = Explanation::new(Cause::Call, why)
        .note(written_in_base(call))
        // What the run reached is said instead.
        .note(call.usual.is_none().then(|| likely_targets(call)))
        .note(
            "LLVM inlines only a call that names its callee, and skips this one without a remark.".to_owned(),
        )
        .fact("dispatch", keyword(call.dispatch))
        .fact("targets", listed);
    explanation.remedies = remedies(call);
    explanation
}

fn keyword(dispatch: &Dispatch) -> &'static str {
    match dispatch {
        Dispatch::Virtual(_) => "virtual",
        Dispatch::TraitObject(_) => "dyn-trait",
        Dispatch::StdFunction(_) => "std-function",
        _ => "function-pointer",
    }
}

fn is_variable(call: &IndirectCall<'_>) -> bool {
    let Dispatch::Global(id) = *call.dispatch else { return false };
    call.caller.unit.module.global(id).is_ok_and(|global| !global.constant)
}

fn is_checked_by_cfi(call: &IndirectCall<'_>) -> bool {
    let Callee::Symbol(id) = call.caller.program.call(call.site).callee else { return false };
    dispatch::is_cfi_table(call.caller.unit.module.symbol(id))
}

/// Clang makes a virtual call direct from the type as it is written, which inlining does not sharpen.
fn written_in_base(call: &IndirectCall<'_>) -> Option<String> {
    let Dispatch::Virtual(_) = call.dispatch else { return None };
    let [inner, _, ..] = &*location::frames(call.caller.program, call.site) else { return None };
    let name: String = symbol::short(location::symbol_of(inner));
    Some(format!(
        "The call is written in `{name}`, and only the class that the object has there counts, even once `{name}` is inlined."
    ))
}

fn likely_targets(call: &IndirectCall<'_>) -> String {
    // Only the first few are shown, and the rest counted.
    let name =
        |(at, symbol): (usize, &&str)| if at < MAX_LISTED { target_name(symbol) } else { String::new() };
    let names: String = list(&call.targets.iter().enumerate().map(name).collect::<Vec<String>>());
    let label: &str = if call.targets.len() == 1 { "The likely target is" } else { "The likely targets are" };
    match call.dispatch {
        _ if call.targets.is_empty() => "No function in the inputs is a likely target.".to_owned(),
        Dispatch::Parameter(_) if call.are_traced => format!("Its callers pass {names}."),
        _ if call.are_traced => format!("{label} {names}."),
        Dispatch::Virtual(_) | Dispatch::TraitObject(_) => {
            format!("{label} {names}, by the call's type and its slot in the table.")
        }
        Dispatch::StdFunction(_) => format!("{label} {names}, by the call's type."),
        _ => format!("{label} {names}, among the functions of this type whose address is taken."),
    }
}

/// For the adaptor of a `std::function`, the name of what it holds.
fn target_name(symbol: &str) -> String {
    let full: String = symbol::demangle(symbol);
    let held: Option<&str> = match () {
        () if full.starts_with("std::_Function_handler<") => symbol::template_argument(&full, 1),
        () if full.contains("::__function::__func<") => symbol::template_argument(&full, 0),
        () => None,
    };
    format!("`{}`", held.map_or_else(|| symbol::short(symbol), str::to_owned))
}

fn remedies(call: &IndirectCall<'_>) -> Vec<Remedy> {
    let caller: Function<'_> = call.caller;
    let written_in: Option<inlinewhy_ir::Frame> =
        location::frames(caller.program, call.site).into_iter().next();
    let is_in_library: bool =
        written_in.map_or_else(|| caller.is_system(), |it| location::is_system(&it.file));
    let is_rust: bool = caller.language() == Language::Rust;
    let by_name = || match (&*call.targets, &call.usual) {
        (_, Some(usual)) => format!("call `{usual}` by name, after a test of the pointer"),
        ([only], _) => format!(
            "call {} by name, after a test of the pointer if it can be another function",
            target_name(only)
        ),
        _ => "call the usual target by name, after a test of the pointer".to_owned(),
    };
    let advice: Vec<String> = match call.dispatch {
        Dispatch::StdFunction(_) if caller.is_editable() => {
            let advice: &str = "take the callable as a template parameter, in place of `std::function`";
            return vec![
                Remedy::advice(advice).only_if("every file that calls the function sees its definition"),
            ];
        }
        Dispatch::TraitObject(_) if caller.is_editable() || !is_in_library => {
            return vec![
                Remedy::advice("use a generic parameter or `impl Trait` in place of `dyn Trait`")
                    .only_if("each use has one type"),
                Remedy::advice("hold the types in an enum, and match on it")
                    .only_if("no other crate implements the trait"),
            ];
        }
        Dispatch::Virtual(_) if !is_in_library => {
            let advice: &str = "mark the derived class or its method `final`, and call that method on the derived class itself";
            return [Remedy::advice(advice).only_if("nothing derives from it")]
                .into_iter()
                .chain(whole_program(call))
                .collect();
        }
        _ if is_in_library || !caller.is_editable() => Vec::new(),
        Dispatch::Parameter(_) if is_rust => vec!["take `impl Fn` in place of the `fn` pointer".to_owned()],
        Dispatch::Parameter(_) if call.are_traced => {
            return Vec::from_iter(Remedy::force_function(&Model::new(caller.program), &caller, None).map(
                |force| Remedy {
                    message: format!(
                        "{}, so that each caller sees the function that it passes",
                        force.message
                    ),
                    // The model does not follow the pointer into the callers.
                    edits: Vec::new(),
                    ..force
                },
            ));
        }
        Dispatch::Choice(_) => vec!["call each function by name, in a branch of its own".to_owned()],
        Dispatch::Global(_) if !is_variable(call) => {
            vec![format!(
                "replace the table by a {} that calls each function by name",
                if is_rust { "match" } else { "switch" }
            )]
        }
        Dispatch::Global(_) if !is_rust => vec![
            "if the pointer never changes, make it const and give it its value where this file sees it"
                .to_owned(),
            by_name(),
        ],
        _ => vec![by_name()],
    };
    advice.into_iter().map(Remedy::advice).collect()
}

/// With one override in the program, the link can make the call direct.
fn whole_program(call: &IndirectCall<'_>) -> Option<Remedy> {
    let lto: &str = if build_flags::lto(call.caller.unit) == Lto::Off { "-flto " } else { "" };
    (call.targets.len() == 1).then(|| {
        Remedy::advice(format!("build with {lto}-fwhole-program-vtables -fvisibility=hidden"))
            .only_if("the program has no other override, and no shared library derives from the class")
    })
}
