//! A call that someone asks about is gone, and was not inlined.

use super::{CallSite, Flags, Language, Remedy, Rule};
use crate::program::control_flow::Frequency;

pub(crate) static RULE: Rule = Rule::without_check(
    "deleted-call",
    "The call was deleted, not inlined",
    "`explain --callee` and `--at` show this for a call that is in the IR before optimisation and not after it, \
     and that LLVM did not inline. LLVM deletes a call that has no effect, using its result if that is a constant, \
     and `noinline` does not stop it. It also deletes code that never runs, and replaces calls to library functions.",
    "To keep the call, give the callee an effect, such as an empty volatile `asm` or `std::hint::black_box`.",
);

/// `call` is in the IR before inlining.
pub(crate) fn explain(call: &CallSite<'_>) -> (String, Option<Remedy>) {
    let callee = call.callee;
    if call.program.frequency(call.id) == Frequency::Dead {
        return ("The code that holds it never runs.".to_owned(), None);
    }
    if callee.node.body.is_none() {
        let why: &str = "LLVM had no body to inline. It replaced the call, as it does for library functions that it \
            knows, or the code that holds it never runs.";
        return (why.to_owned(), None);
    }
    let despite: &str = if callee.has(Flags::NO_INLINE) { " `noinline` does not stop that." } else { "" };
    let why: String = format!(
        "LLVM did not inline it. It deletes a call that has no effect, and puts in the result if that is a constant; \
         it also deletes code that never runs.{despite}"
    );
    let effect: &str = match callee.language() {
        Language::Rust => "std::hint::black_box(())",
        _ => "__asm__ volatile(\"\")",
    };
    (
        why,
        (!callee.is_system())
            .then(|| Remedy::advice(format!("to keep the call, give {callee} an effect, such as {effect}"))),
    )
}
