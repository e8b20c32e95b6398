//! What is left when LLVM reports a conflict and the IR shows none.

use inlinewhy_ir::Callee;
use inlinewhy_targets::{Arch, NEWEST_LLVM, OLDEST_LLVM};
use rustc_hash::FxHashSet;

use super::from_remark::MissedCall;
use super::{pages, reasons, shell_word};
use crate::finding::diagnosis::Diagnosis;
use crate::finding::labels;
use crate::finding::rank::Precedence;
use crate::finding::render::Title;
use crate::log::Word;
use crate::program::attributes::Flags;
use crate::program::call_site::{CallSite, Function, TrialEdit};
use crate::program::control_flow::Frequency;
use crate::program::{FunctionId, Program};
use crate::rules::amdgpu_block_limit;
use crate::rules::explanation::Remedy;
use crate::rules::verdict::Judgement;
use crate::types::{Outcome, Severity};
use crate::words::list;

/// `call` is the two functions of a conflict that the rules find nothing wrong with.
pub(super) fn diagnosis(missed: &MissedCall<'_>, call: &CallSite<'_>) -> Diagnosis {
    // The callee may have only one block now, and more by the time that it is judged.
    let is_exempt: bool = call.callee.has(Flags::ALWAYS_INLINE | Flags::INLINE_HINT)
        || call.callee.blocks() == 1 && call.callee.node.body.is_some_and(|body| body.calls.is_empty());
    let is_limited: bool = call.arch() == Arch::Amdgpu && call.model.max_blocks > 0 && !is_exempt;
    if is_limited && can_reach(call, call.model.max_blocks / amdgpu_block_limit::NEAR_SHARE) {
        block_limit(missed, call)
    } else {
        unexplained(missed, call, is_limited)
    }
}

/// Whether the two functions could have this many blocks once all that they call is inlined.
fn can_reach(call: &CallSite<'_>, limit: u32) -> bool {
    let program: &Program<'_> = call.program;
    let mut work: Vec<FunctionId> = vec![call.caller.id, call.callee.id];
    let mut seen: FxHashSet<FunctionId> = work.iter().copied().collect();
    let mut blocks: u32 = call.caller.blocks().saturating_add(call.callee.blocks());
    while let Some(function) = work.pop().filter(|_| blocks <= limit) {
        // A call through a pointer can turn out to be one to anything.
        if program.graph[function]
            .body
            .is_some_and(|body| body.calls.iter().any(|call| call.callee == Callee::Indirect))
        {
            return true;
        }
        for callee in program.calls_from(function).map(|edge| program.callee(edge)) {
            blocks = blocks.saturating_add(call.model.function(callee).blocks());
            work.extend(seen.insert(callee).then_some(callee));
        }
    }
    blocks > limit
}

/// Of the two functions of a miss, the one that the log shows to be bigger.
pub(super) fn bigger(missed: &MissedCall<'_>) -> Word {
    let call_count = |function: Word| missed.ir.history.call_count(function);
    if call_count(missed.miss.caller) > call_count(missed.miss.callee) {
        missed.miss.caller
    } else {
        missed.miss.callee
    }
}

fn block_limit(missed: &MissedCall<'_>, call: &CallSite<'_>) -> Diagnosis {
    let blamed: Word = bigger(missed);
    let (function, name): (Function<'_>, &str) = if blamed == missed.miss.caller {
        (call.caller, &missed.caller)
    } else {
        (call.callee, &missed.callee)
    };
    let mut diagnosis: Diagnosis = missed.diagnosis(&amdgpu_block_limit::RULE, blamed);
    let (limit, blocks): (u32, u32) = (call.model.max_blocks, function.blocks());
    let is_final: bool = missed.found.is_some_and(|found| missed.ir.is_final(found.index, function.id));
    let when: &str = if is_final { "after optimisation" } else { "before inlining" };
    diagnosis.words.note(format!(
        "Inferred: LLVM says \"{}\" and no attribute conflicts, which on AMDGPU leaves -amdgpu-inline-max-bb ({limit}).",
        missed.words()
    ));
    let growth: String = missed
        .ir
        .history
        .growth(blamed)
        .map_or("LLVM counts them as it inlines.".to_owned(), |grew| format!("It {grew}"));
    diagnosis.words.note(format!("{name} has {blocks} basic blocks {when}. {growth}"));
    diagnosis.words.note(match !is_final && call.program.units.len() == 1 {
        true => format!(
            "To confirm, see these remarks vanish from `opt -O2 -amdgpu-inline-max-bb=0 -pass-remarks-missed=inline \
             -disable-output {}`",
            shell_word(function.unit.name)
        ),
        false => "To confirm, build with `-mllvm -amdgpu-inline-max-bb=0` and see these remarks vanish.".to_owned(),
    });
    diagnosis.words.facts([
        ("limit", u64::from(limit).into()),
        ("caller_blocks", u64::from(call.caller.blocks()).into()),
        ("callee_blocks", u64::from(call.callee.blocks()).into()),
    ]);
    diagnosis.details.is_inferred = true;
    diagnosis.remedies.push(Remedy::advice(amdgpu_block_limit::lift_limit(&function)));
    if blamed == missed.miss.callee && !diagnosis.locations.is_empty() {
        diagnosis.details.precedence = Precedence::First;
    }
    let is_cold: bool = call.id.function == call.caller.id
        && (call
            .program
            .calls_from(call.caller.id)
            .filter(|&edge| call.program.callee(edge) == call.callee.id))
        .all(|edge| call.program.frequency(call.program.site(edge)) <= Frequency::Cold);
    diagnosis.severity = if is_cold { Severity::Note } else { Severity::Warning };
    diagnosis
}

fn unexplained(missed: &MissedCall<'_>, call: &CallSite<'_>, is_limited: bool) -> Diagnosis {
    let mut diagnosis: Diagnosis = missed.diagnosis(&pages::UNEXPLAINED_CONFLICT, missed.miss.callee);
    diagnosis.severity = Severity::Warning;
    let mut notes: Vec<String> = Vec::new();
    notes.push(format!(
        "LLVM says \"{}\", but by the rules of LLVM {} this IR shows no conflict.",
        missed.words(),
        call.llvm
    ));
    if is_abi_suspect(missed, call) {
        diagnosis.severity = Severity::Note;
        notes.push(format!(
            "{} has more features than {}, so LLVM checked the calls inside the callee (x86-call-abi). Later passes \
             can change or remove the one that failed: IR from before inlining shows it.",
            missed.caller, missed.callee
        ));
    }
    let bare: Vec<Function<'_>> = [call.caller, call.callee]
        .into_iter()
        .filter(|function| function.attributes.text("target-cpu").is_none())
        .collect();
    if !bare.is_empty() && call.program.options.cpu.is_none() {
        let names: Vec<String> = bare.iter().map(ToString::to_string).collect();
        notes.push(format!(
            "It may be the driver's default CPU, which LLVM uses for {}, since the IR names none. Pass it with --cpu.",
            list(&names)
        ));
        diagnosis.words.labels.extend(
            bare.iter().map(|function| labels::of_function(function, &[], "names no processor".to_owned())),
        );
    }
    let conflicts = |&llvm: &u32| {
        let reason: Option<&str> =
            call.edited(&[TrialEdit::Llvm(llvm)], |other| Judgement::of(other).reason());
        reason.is_some_and(|reason| reasons::agree(reason, missed.words()))
    };
    let versions: Vec<String> =
        (OLDEST_LLVM..=NEWEST_LLVM).filter(conflicts).map(|llvm| llvm.to_string()).collect();
    if !versions.is_empty() {
        notes.push(format!(
            "LLVM {} would find one. If the compiler or the linker is based on such a version, pass it with --llvm.",
            list(&versions)
        ));
    }
    notes.extend(is_limited.then(|| {
        "If the build lowers -amdgpu-inline-max-bb, pass that value with --amdgpu-inline-max-bb.".to_owned()
    }));
    let lead: &str = if notes.len() > 1 { "Or the" } else { "The" };
    notes.push(format!("{lead} IR may come from another build than the log."));
    diagnosis.words.notes(notes);
    diagnosis
}

/// Whether the one rule that reads the callee's body applies, to a body that has changed since.
fn is_abi_suspect(missed: &MissedCall<'_>, call: &CallSite<'_>) -> bool {
    call.arch() == Arch::X86
        && call.caller.attributes.features() != call.callee.attributes.features()
        && call.program.calls_from(call.callee.id).next().is_some()
        && missed.found.is_some_and(|found| missed.ir.is_final(found.index, found.callee))
}

/// For a conflict whose call is missing from optimised IR, though no remark says that it was inlined.
pub(super) fn vanished(missed: &MissedCall<'_>) -> Diagnosis {
    let mut diagnosis: Diagnosis = missed.diagnosis(&pages::UNEXPLAINED_CONFLICT, missed.miss.callee);
    diagnosis.outcome = Outcome::Unknown;
    diagnosis.words.title = Title::Text(format!(
        "{} is refused in {}, but the IR has no such call",
        missed.callee, missed.caller
    ));
    diagnosis.words.note(format!(
        "LLVM says \"{}\". The call was deleted as dead code, or the IR comes from another build than the log.",
        missed.words()
    ));
    diagnosis.group = diagnosis.group.and(&["vanished"]);
    diagnosis
}
