//! The call is in a cleanup funclet and the callee handles exceptions.

use inlinewhy_ir::Pad;

use super::{
    CallSite, Cause, Explanation, Function, Kind, Manual, Objection, Remedy, Rule, Step, TrialEdit,
    personality_mismatch,
};

pub(crate) static RULE: Rule = Rule {
    id: "catch-in-cleanup",
    manual: Manual {
        summary: "The call is in a cleanup funclet and the callee handles exceptions",
        what: "On Windows, a callee that catches is not inlined into a cleanup, such as a destructor call \
            during unwinding. Under SEH, any handler in the callee blocks.",
        why: "The tables of the runtime cannot describe a handler nested in a cleanup.",
        versions: "All.",
        example: r#"target triple = "x86_64-pc-windows-msvc"
declare i32 @__CxxFrameHandler3(...)
declare void @work()
define void @callee() alwaysinline personality ptr @__CxxFrameHandler3 {
  invoke void @work() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind to caller
handler:
  %pad = catchpad within %switch [ptr null, i32 64, ptr null]
  catchret from %pad to label %done
done:
  ret void
}
define void @caller() personality ptr @__CxxFrameHandler3 {
  invoke void @work() to label %done unwind label %cleanup
cleanup:
  %pad = cleanuppad within none []
  call void @callee() [ "funclet"(token %pad) ]
  cleanupret from %pad unwind to caller
done:
  ret void
}
"#,
        example_llvm: 22,
        fix: "None is needed as a rule, since the call runs only while unwinding. Otherwise move the \
            handler into a function of its own.",
        mirrors: "InlineFunction",
    },
    kind: Kind::Inherent,
    check,
    explain,
    says: &["catch in cleanup funclet", "SEH in cleanup funclet"],
    ..Rule::USUAL
};

fn check(call: &CallSite<'_>) -> Option<Objection> {
    let pad: Pad = call.instruction.funclet?;
    let reason: &str = match personality_mismatch::personality(&call.caller)? {
        "__CxxFrameHandler3" if pad == Pad::Cleanup && call.callee.facts().catches => RULE.says[0],
        "__C_specific_handler" | "_except_handler3" | "_except_handler4"
            if call.callee.facts().has_funclets =>
        {
            RULE.says[1]
        }
        _ => return None,
    };
    Some(Objection::at(Step::Inlining(5), reason))
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let callee: Function<'_> = call.callee;
    Explanation::new(
        Cause::Callee,
        format!("The call is in a cleanup funclet, and {callee} has an exception handler of its own."),
    )
    .call(call.id, "runs in a cleanup")
    .function(&callee, &[], "handles exceptions")
    .remedy(Remedy::new(
        format!("move the handler out of {callee}, into a function of its own"),
        [TrialEdit::Skip(RULE.id)],
    ))
}
