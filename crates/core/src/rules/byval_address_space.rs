//! A `byval` argument is outside the address space of the stack.

use inlinewhy_ir::Type;
use inlinewhy_targets::Arch;

use super::{CallSite, Cause, Explanation, Flags, Kind, Manual, Objection, Remedy, Rule, Step, TrialEdit};
use crate::program::ProgramModule;

pub(crate) static RULE: Rule = Rule {
    id: "byval-address-space",
    manual: Manual {
        summary: "A `byval` argument is outside the address space of the stack",
        what: "The call passes a `byval` pointer whose address space is not the one that `alloca` uses. \
            From LLVM 18 a forced call gets past this in a full pipeline.",
        why: "Inlining copies a `byval` argument into an `alloca`, which has only one address space.",
        versions: "15 to 22.",
        example: r#"target triple = "x86_64-unknown-linux-gnu"
define void @callee(ptr addrspace(1) byval(i32) %p) {
  ret void
}
define void @caller(ptr addrspace(1) %p) {
  call void @callee(ptr addrspace(1) byval(i32) %p)
  ret void
}
"#,
        example_llvm: 22,
        fix: "Pass the value from the stack, or pass a plain pointer.",
        mirrors: "getAttributeBasedInliningDecision",
    },
    kind: Kind::Inherent,
    check,
    explain,
    says: &["byval arguments without alloca address space"],
    ..Rule::USUAL
};

/// AMDGPU's stack, for a module that leaves its data layout to the target.
const AMDGPU_PRIVATE: u32 = 5;

fn check(call: &CallSite<'_>) -> Option<Objection> {
    (call.llvm <= 22 && offender(call).is_some()).then(|| Objection::at(Step::Byval, RULE.says[0]))
}

/// The position and the address space of the first such argument.
fn offender(call: &CallSite<'_>) -> Option<(usize, u32)> {
    let unit: &ProgramModule<'_> = call.program.unit(call.id.function);
    if !unit.has_byval && !call.callee.unit.has_byval {
        return None;
    }
    let on_call = &unit.module.attributes.list(call.instruction.attributes).parameters;
    let on_callee = &call.callee.unit.module.attributes.list(call.callee.ir()?.attributes).parameters;
    call.program.arguments(call.id).iter().enumerate().find_map(|(index, argument)| {
        let byval: bool =
            on_call.get(index).is_some_and(|set| unit.flags[set.index()].contains(Flags::BYVAL))
                || on_callee
                    .get(index)
                    .is_some_and(|set| call.callee.unit.flags[set.index()].contains(Flags::BYVAL));
        match *unit.module.types.get(argument.ty) {
            Type::Pointer { address_space } if byval && address_space != stack(call) => {
                Some((index, address_space))
            }
            _ => None,
        }
    })
}

fn stack(call: &CallSite<'_>) -> u32 {
    call.callee.unit.module.alloca_address_space().unwrap_or(if call.arch() == Arch::Amdgpu {
        AMDGPU_PRIVATE
    } else {
        0
    })
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let (index, space): (usize, u32) = offender(call).unwrap_or_default();
    let why: String = format!(
        "Argument {} is byval in address space {space}, and the stack is in {}.",
        index + 1,
        stack(call)
    );
    Explanation::new(Cause::Callee, why)
        .call(call.id, "passes a byval argument from outside the stack")
        .remedy(Remedy::new(
            "copy the value to a local variable first, or pass a plain pointer",
            [TrialEdit::Skip(RULE.id)],
        ))
}
