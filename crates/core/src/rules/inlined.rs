//! A call that someone asks about was inlined.

use super::{Language, Remedy, Rule};
use crate::cost::thresholds::INSTRUCTION;
use crate::log::{Figure, SOLE_CALL_BONUS};
use crate::words::count;

pub(crate) static RULE: Rule = Rule::without_check(
    "inlined",
    "The call was inlined",
    "`explain --callee` and `--at` show this for a call that is gone: where it was inlined, by whom and why, and \
     what that added to the caller's code and stack frame. rustc inlines small functions itself, before LLVM sees them.",
    "To keep it a call, mark the callee `#[inline(never)]` or `__attribute__((noinline))`.",
);

/// A smaller growth of a frame is not worth a warning word.
const LARGE_FRAME: u64 = 1024;

/// Who inlined it, as far as the evidence shows.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Inliner {
    /// A remark says so, with the figures unless the call was forced.
    Llvm(Option<Figure>),
    Rustc,
    /// Only the debug information shows it.
    Unknown,
}

pub(crate) fn notes(
    callee: &str,
    caller: &str,
    inliner: Inliner,
    language: Language,
    stack: Option<u64>,
) -> Vec<String> {
    let bonus: i64 = SOLE_CALL_BONUS.into();
    let why: String = match inliner {
        Inliner::Llvm(Some(Figure { cost, threshold })) if cost < -bonus / 2 || cost >= threshold.max(1) => format!(
            "It was the only call to a local function, which LLVM inlines almost whatever its size: the cost was \
             {cost} against a threshold of {threshold}, after a bonus. The code moved, and did not grow."
        ),
        Inliner::Llvm(Some(Figure { cost, threshold })) => {
            let growth: String = match u64::try_from(cost / i64::from(INSTRUCTION)) {
                Ok(added @ 1..) => format!("That added about {} to {caller}", count(added, "instruction")),
                _ => "Its body is no bigger than the call was".to_owned(),
            };
            format!("It cost {cost}, which is under the threshold of {threshold}. {growth}.")
        }
        Inliner::Llvm(None) => "LLVM inlined it without weighing its cost, as it does when an attribute forces it.".to_owned(),
        Inliner::Rustc => format!("rustc inlined {callee} itself, in MIR, so LLVM never saw the call."),
        Inliner::Unknown if language == Language::Rust => {
            "The debug information shows it. Whether rustc did it, in MIR, or LLVM is known only when you ask from source.".to_owned()
        }
        Inliner::Unknown => "The debug information shows it. To learn the cost, ask from source.".to_owned(),
    };
    let stack = stack.map(|bytes| match bytes {
        0 => format!("It brought no array or struct to the stack frame of {caller}."),
        1..LARGE_FRAME => format!("It added up to {bytes} bytes to the stack frame of {caller}."),
        _ => format!("It added up to {bytes} bytes to the stack frame of {caller}, which holds them even when this call does not run."),
    });
    [why].into_iter().chain(stack).collect()
}

pub(crate) fn remedy(callee: &str, inliner: Inliner, language: Language) -> Remedy {
    let how: &str = match language {
        Language::Rust => "#[inline(never)]",
        Language::Clang => "__attribute__((noinline))",
        Language::Ir => "noinline",
    };
    let instead: &str =
        if matches!(inliner, Inliner::Llvm(None)) { ", in place of what forces it" } else { "" };
    Remedy::advice(format!("to keep it a call, mark {callee} {how}{instead}"))
}
