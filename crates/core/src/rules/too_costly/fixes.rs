//! What to type so that a call is no longer too costly, the smallest safe change first.

use inlinewhy_cost::{Branch, Change, Outline};

use super::Case;
use crate::cost::weighing::Enough;
use crate::log::Figure;
use crate::program::front_end::Language;
use crate::rules::explanation::Remedy;
use crate::rules::shared::{annotations, build_flags};
use crate::rules::verdict::Judgement;
use crate::source::location;
use crate::source_change::{Action, Definition};
use crate::words::list;

pub(super) fn of(case: &Case<'_, '_>, enough: &[Enough]) -> Vec<Remedy> {
    let remedy = |it: &Enough| Some(Remedy { is_tried_for_cost: it.is_tried, ..in_words(case, it)? });
    // The flag changes every call of the build, so it comes last.
    let (flags, edits): (Vec<&Enough>, Vec<&Enough>) =
        enough.iter().partition(|it| matches!(it.change, Change::Threshold(_)));
    let edits = edits.into_iter().filter_map(remedy).chain(force(case));
    edits.chain(flags.into_iter().filter_map(remedy)).collect()
}

impl Case<'_, '_> {
    fn written(&self) -> Option<Definition> {
        self.site?.callee.written()
    }

    fn say<T>(&self, rust: T, clang: T, ir: T) -> T {
        match self.language {
            Language::Rust => rust,
            Language::Clang => clang,
            Language::Ir => ir,
        }
    }
}

fn in_words(case: &Case<'_, '_>, enough: &Enough) -> Option<Remedy> {
    let (callee, Figure { cost, threshold }) = (case.quoted(), enough.after);
    let advice = |text: String| Some(Remedy::advice(text));
    match &enough.change {
        Change::Threshold(value) => {
let option: String = format!("-inline-threshold={value}");
 let how: String = match case.site {
   Some(call) => build_flags::pass_to_llvm(&call.caller, &option),
   None => format!("build with {}{option}", case.say("-C llvm-args=", "-mllvm ", "")),
 };
 advice(format!("{how}, which holds for every call"))
        }
        Change::Likely(branches) => likely(case, &branches.concat(), threshold),
        _ if !case.is_own => None,
        Change::Hint => Some(hint(case, threshold)),
        Change::NotCold => Some(Remedy::advice(format!(
            "take {} off {callee}, which raises the threshold to {threshold}",
            case.say("#[cold]", "__attribute__((cold))", "cold"))).changing_at(case.written(), Action::Remove("cold".to_owned()))),
        // A template cannot be made local, and rustc picks the linkage itself.
        Change::InternalLinkage if case.language == Language::Rust || case.site?.callee.is_discardable() => None,
        Change::InternalLinkage => {
            let how: &str = case.say("", if case.is_c { "static" } else { "static, or put it in an unnamed namespace" }, "internal");
            Some(Remedy::advice(format!("make {callee} {how}")).changing_at(case.written(), Action::MakeLocal).only_if("no other file uses it"))
        }
        Change::ConstantArgument(position) => Some(
            Remedy::advice(format!("pass a constant as argument {} (as the IR counts them), which leaves a cost of at most {cost} against {threshold}", position + 1))
                .only_if("its value is known when compiling"),
        ),
        Change::Outline(Outline { lines: Some(lines), .. }) => {
            let lines: String = match (lines.start(), lines.end()) {
                (first, last) if first == last => format!("the branch on line {first}"),
                (first, last) => format!("lines {first} to {last}"),
            };
            let kept: &str = case.say("an #[inline(never)]", "a noinline", "a noinline");
            advice(format!("move {lines} of {callee} into {kept} function, which leaves a cost of {cost}"))
        }
        _ => None,
    }
}

fn hint(case: &Case<'_, '_>, threshold: i64) -> Remedy {
    let effect: String = format!(", which raises the threshold to {threshold}");
    if let Some(call) = case.site {
        // Only the cost model can check a hint.
        return Remedy { edits: Vec::new(), ..Remedy::hint(&call.callee, &effect) };
    }
    let how: &str = case.say(
        "#[inline]",
        if case.is_c { "static inline or extern inline" } else { "inline" },
        "inlinehint",
    );
    Remedy::advice(format!("mark {} {how}{effect}", case.quoted()))
        .risky_if(case.language == Language::Clang, annotations::keeps_its_symbol(case.is_c))
}

fn likely(case: &Case<'_, '_>, branches: &[Branch], threshold: i64) -> Option<Remedy> {
    let caller = case.site?.caller;
    let code = case.costs?.analyzer(caller.id).code(caller.node.id).ok()?;
    let line = |branch: &Branch| {
        let frame = code.innermost_frame(caller.unit.module, branch.location?)?;
        (frame.line != 0 && !location::is_system(&frame.file)).then_some(frame.line)
    };
    let mut lines: Vec<u32> = branches.iter().map(line).collect::<Option<_>>()?;
    lines.sort_unstable();
    lines.dedup();
    let tests: String = match &*lines {
        [] => return None,
        [line] => format!("the test on line {line}"),
        _ => format!("the tests on lines {}", list(&Vec::from_iter(lines.iter().map(u32::to_string)))),
    };
    let how: &str = case.say(
        "by calling a #[cold] function on the other way",
        "with __builtin_expect",
        "with branch weights",
    );
    Some(Remedy::advice(format!(
        "mark the way to the call likely at {tests}, {how}, which raises the threshold to {threshold}"
    )))
}

fn force(case: &Case<'_, '_>) -> Option<Remedy> {
    let how: &str = case.say("#[inline(always)]", "__attribute__((always_inline))", "alwaysinline");
    let advice = || {
        Remedy::advice(format!("mark {} {how}", case.quoted()))
            .risky_if(case.language == Language::Rust, "it has no #[target_feature]")
    };
    match case.site.filter(|call| call.callee.node.body.is_some()) {
        _ if !case.is_own => None,
        Some(call) => Remedy::force(&call)
            .filter(|it| call.edited(&it.edits, |forced| Judgement::of(forced).obstacle(forced).is_none())),
        None => match case.site {
            Some(call) => Remedy::force(&call).map(|it| Remedy { edits: Vec::new(), ..it }),
            None => Some(advice()),
        },
    }
}
