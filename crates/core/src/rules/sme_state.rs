//! The call changes the SME streaming mode or ZA state.

use inlinewhy_ir::CallKind;
use inlinewhy_targets::Arch;

use super::{
    CallSite, Cause, Explanation, Flags, Function, Hazard, Kind, Manual, Needs, Objection, Remedy, Rule,
    Severity, TrialEdit,
};
use crate::program::attributes::string;

pub(crate) static RULE: Rule = Rule {
    id: "sme-state",
    manual: Manual {
        summary: "The call changes the SME streaming mode or ZA state",
        what: "A callee with new ZA state (from LLVM 20 also ZT0) is never inlined. Any other change of \
            streaming mode, and a call from a function with ZA state to one that does not share it, is \
            refused in 16 and 17; from 18 only if the callee has inline assembly, or calls an intrinsic or \
            an SME support routine. \
            From 22 a streaming callee is always refused by a caller that is not streaming. A \
            streaming-compatible callee suits any mode.",
        why: "The switch of mode and the saving of ZA happen at the call, and some instructions are legal \
            in one mode only.",
        versions: "From 16, on AArch64. From 23 it stops forced calls too.",
        example: r#"target triple = "aarch64-unknown-linux-gnu"
define void @callee() "target-features"="+sme" "aarch64_pstate_sm_enabled" {
  ret void
}
define void @caller() "target-features"="+sme" {
  call void @callee()
  ret void
}
"#,
        example_llvm: 22,
        fix: "Mark the callee `__arm_streaming_compatible`, or give both functions the same SME \
            attributes.",
        mirrors: "AArch64TTIImpl::areInlineCompatible",
    },
    kind: Kind::Conflict,
    check,
    explain,
    hazard,
    needs: |call| Needs { assembly: may_be_illegal(call), ..Needs::default() },
    ..Rule::USUAL
};

const STREAMING: &str = "aarch64_pstate_sm_enabled";
const LOCALLY_STREAMING: &str = "aarch64_pstate_sm_body";
const COMPATIBLE: &str = "aarch64_pstate_sm_compatible";
const MODES: [&str; 3] = [STREAMING, LOCALLY_STREAMING, COMPATIBLE];
const SHARES_ZA: [&str; 4] = ["aarch64_in_za", "aarch64_out_za", "aarch64_inout_za", "aarch64_preserves_za"];
const SHARES_ZT0: [&str; 4] =
    ["aarch64_in_zt0", "aarch64_out_zt0", "aarch64_inout_zt0", "aarch64_preserves_zt0"];

/// The support routines that read or change SME state, and the first LLVM that knows each.
const ROUTINES: [(&str, u32); 8] = [
    ("__arm_sme_state", 18),
    ("__arm_tpidr2_save", 18),
    ("__arm_tpidr2_restore", 18),
    ("__arm_za_disable", 18),
    ("__arm_get_current_vg", 22),
    ("__arm_sme_restore", 22),
    ("__arm_sme_save", 22),
    ("__arm_sme_state_size", 22),
];

const SHARED: &str = "every function that calls it has that state";

#[derive(Clone, Copy, PartialEq)]
enum Change {
    NewState,
    Mode,
    SavedState,
}

/// The SME attributes of one function, as one LLVM version reads them.
struct State {
    streams: bool,
    compatible: bool,
    new_za: bool,
    new_zt0: bool,
    shares_za: bool,
    shares_zt0: bool,
    preserves_za: bool,
    agnostic: bool,
}

impl State {
    fn of(function: &Function<'_>, llvm: u32) -> Self {
        let has = |name: &str| function.attributes.get(name).is_some();
        let old: bool = llvm <= 18;
        Self {
            streams: has(STREAMING) || has(LOCALLY_STREAMING),
            compatible: has(COMPATIBLE) && !has(LOCALLY_STREAMING),
            new_za: has(if old { "aarch64_pstate_za_new" } else { "aarch64_new_za" }),
            new_zt0: llvm >= 18 && has("aarch64_new_zt0"),
            shares_za: if old { has("aarch64_pstate_za_shared") } else { SHARES_ZA.into_iter().any(has) },
            shares_zt0: llvm >= 18 && SHARES_ZT0.into_iter().any(has),
            preserves_za: llvm <= 17 && has("aarch64_pstate_za_preserved"),
            agnostic: llvm >= 20 && has("aarch64_za_state_agnostic"),
        }
    }
}

fn check(call: &CallSite<'_>) -> Option<Objection> {
    change(call).map(|_| Objection::hook(call.llvm))
}

fn change(call: &CallSite<'_>) -> Option<Change> {
    if !call.either_has(Flags::SME) || call.arch() != Arch::AArch64 || call.llvm < 16 {
        return None;
    }
    let (caller, callee): (State, State) =
        (State::of(&call.caller, call.llvm), State::of(&call.callee, call.llvm));
    if callee.new_za || callee.new_zt0 && call.llvm >= 20 {
        return Some(Change::NewState);
    }
    let mode: bool = !callee.compatible && (caller.streams != callee.streams || caller.compatible);
    if mode && call.llvm >= 22 && callee.streams && !caller.compatible {
        return Some(Change::Mode);
    }
    let private: bool = !callee.shares_za && !callee.shares_zt0 && !callee.agnostic;
    let saves: bool = (caller.new_za || caller.shares_za) && private && !callee.preserves_za
        || call.llvm >= 19 && (caller.new_zt0 || caller.shares_zt0) && !callee.shares_zt0 && !callee.agnostic
        || caller.agnostic && !callee.agnostic;
    let change: Change = if mode { Change::Mode } else { saves.then_some(Change::SavedState)? };
    (call.llvm <= 17 || may_be_illegal(call)).then_some(change)
}

/// Whether the callee has anything that may be illegal in another state.
fn may_be_illegal(call: &CallSite<'_>) -> bool {
    call.callee.facts().low_level_call.is_some() || calls_routine(call)
}

fn calls_routine(call: &CallSite<'_>) -> bool {
    // From 22 the names come from the target's runtime library, which has none of them on Arm64EC.
    if call.llvm >= 22 && call.callee.unit.module.triple.starts_with("arm64ec") {
        return false;
    }
    let is_routine =
        |name: &str| ROUTINES.iter().any(|&(routine, since)| routine == name && call.llvm >= since);
    call.program.sites_in(call.callee.id).any(|site| {
        call.program.call(site).kind != CallKind::Invoke
            && call.program.named_callee(site).is_some_and(|callee| is_routine(call.program.symbol(callee)))
    })
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let CallSite { caller, callee, .. } = *call;
    let own = |function: Function<'_>| {
        function
            .attributes
            .list
            .iter()
            .map(|attribute| attribute.name.to_string())
            .filter(|name| name.starts_with("aarch64_"))
            .collect::<Vec<String>>()
    };
    let mut owned: Vec<String> = [own(caller), own(callee)].concat();
    owned.sort_unstable();
    owned.dedup();
    let names: Vec<&str> = owned.iter().map(String::as_str).collect();
    let mode = |function: &Function<'_>| match State::of(function, call.llvm) {
        State { streams: true, .. } => "runs in SME streaming mode",
        State { compatible: true, .. } => "is streaming-compatible",
        _ => "is not streaming",
    };
    let state: Vec<&str> = names.iter().copied().filter(|name| !MODES.contains(name)).collect();
    match change(call) {
        Some(Change::Mode) => {
            let is_local: bool = callee.attributes.get(LOCALLY_STREAMING).is_some();
            let keyword: &str = match (is_local, callee.attributes.get(STREAMING).is_some()) {
                (true, _) => "__arm_locally_streaming",
                (false, true) => "__arm_streaming",
                (false, false) => "",
            };
            let message: String = match (keyword, callee.attributes.get(COMPATIBLE).is_some()) {
                ("", _) => format!("mark {callee} __arm_streaming_compatible"),
                (_, true) => format!("remove {keyword} from {callee}"),
                (_, false) => {
                    format!("remove {keyword} from {callee}, and mark it __arm_streaming_compatible")
                }
            };
            let compatible: Vec<TrialEdit> = vec![
                TrialEdit::Unset(callee.id, STREAMING.into()),
                TrialEdit::Unset(callee.id, LOCALLY_STREAMING.into()),
                TrialEdit::Set(callee.id, string(COMPATIBLE, "")),
            ];
            let to: Function<'_> = if State::of(&callee, call.llvm).streams { caller } else { callee };
            Explanation::new(
                Cause::Callee,
                format!(
                    "{callee} {} and {caller} {}, so the call changes the mode.",
                    mode(&callee),
                    mode(&caller)
                ),
            )
            .function(&caller, &MODES, mode(&caller))
            .function(&callee, &MODES, mode(&callee))
            .remedy(Remedy::new(message, compatible).only_if("its instructions are legal in both modes"))
            .remedy(
                Remedy::new(
                    format!("make {to} __arm_streaming too"),
                    [
                        TrialEdit::Unset(to.id, COMPATIBLE.into()),
                        TrialEdit::Set(to.id, string(STREAMING, "")),
                    ],
                )
                .only_if("all its code is legal in streaming mode"),
            )
        }
        Some(Change::NewState) => Explanation::new(
            Cause::Callee,
            format!("{callee} sets up new ZA or ZT0 state, which needs a call of its own."),
        )
        .compare(call, &state)
        .remedy(
            Remedy::new(
                format!("move __arm_new to {caller}, and let {callee} share the state with __arm_inout"),
                [TrialEdit::Skip(RULE.id)],
            )
            .only_if(SHARED),
        ),
        _ => Explanation::new(
            Cause::Callee,
            format!(
                "{caller} has ZA or ZT0 state that {callee} does not share, so it is saved around the call."
            ),
        )
        .compare(call, &state)
        .remedy(
            Remedy::new(
                format!("let {callee} share the state, with __arm_preserves or __arm_inout"),
                [TrialEdit::Skip(RULE.id)],
            )
            .only_if(SHARED),
        ),
    }
}

fn hazard(call: &CallSite<'_>) -> Option<Hazard> {
    // Clang's own always_inline intrinsics are written for both modes.
    (!call.callee.is_system()).then(|| Hazard {
        severity: Severity::Warning,
        consequence: "Its body then runs without the change of state that the call would make. LLVM 23 refuses the call.".to_owned(),
    })
}
