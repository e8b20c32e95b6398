//! What is left when LLVM reports a conflict and the IR shows none.

use inlinewhy_ir::Callee;
use inlinewhy_targets::{Arch, NEWEST_LLVM, OLDEST_LLVM};
use rustc_hash::FxHashSet;

use super::log::Word;
use super::pages;
use super::reasons;
use super::told::Told;
use crate::diagnosis::labels;
use crate::explanation::list;
use crate::flow::Frequency;
use crate::judge::Judgement;
use crate::model::{Edit, Pair, Side};
use crate::profile::Flags;

use crate::program::{FunctionId, Program};
use crate::rules::amdgpu_block_limit;
use crate::{Finding, Fix, Outcome, Severity};

/// Unrolling and threading multiply blocks, so this share of the limit is near enough to reach it.
const NEAR_SHARE: u32 = 4;
/// A call to the big function, with a place in the source, leads its group before this many others.
const PLACED_WEIGHT: u32 = 1000;

/// `pair` is the two functions of a conflict that the rules find nothing wrong with.
pub(super) fn finding(told: &Told<'_>, pair: &Pair<'_>) -> Finding {
    // The callee may have only one block now, and more by the time that it is judged.
    let is_exempt: bool = pair.callee.has(Flags::ALWAYS_INLINE | Flags::INLINE_HINT)
        || pair.callee.blocks() == 1 && pair.callee.node.body.is_some_and(|body| body.calls.is_empty());
    let is_limited: bool = pair.arch() == Arch::Amdgpu && pair.model.max_blocks > 0 && !is_exempt;
    if is_limited && can_reach(pair, pair.model.max_blocks / NEAR_SHARE) {
        block_limit(told, pair)
    } else {
        unexplained(told, pair, is_limited)
    }
}

/// Whether the two functions could have this many blocks once all that they call is inlined.
fn can_reach(pair: &Pair<'_>, limit: u32) -> bool {
    let program: &Program<'_> = pair.program;
    let mut work: Vec<FunctionId> = vec![pair.caller.id, pair.callee.id];
    let mut seen: FxHashSet<FunctionId> = work.iter().copied().collect();
    let mut blocks: u32 = pair.caller.blocks().saturating_add(pair.callee.blocks());
    while let Some(function) = work.pop().filter(|_| blocks <= limit) {
        // A call through a pointer can turn out to be one to anything.
        if program.graph[function]
            .body
            .is_some_and(|body| body.calls.iter().any(|call| call.callee == Callee::Indirect))
        {
            return true;
        }
        for callee in program.calls_from(function).map(|edge| program.callee(edge)) {
            blocks = blocks.saturating_add(pair.model.side(callee).blocks());
            work.extend(seen.insert(callee).then_some(callee));
        }
    }
    blocks > limit
}

/// Of the two functions of a miss, the one that the log shows to be bigger.
pub(super) fn bigger(told: &Told<'_>) -> Word {
    let bulk = |function: Word| told.join.course.bulk(function);
    if bulk(told.miss.caller) > bulk(told.miss.callee) { told.miss.caller } else { told.miss.callee }
}

fn block_limit(told: &Told<'_>, pair: &Pair<'_>) -> Finding {
    let culprit: Word = bigger(told);
    let (side, name): (Side<'_>, &str) =
        if culprit == told.miss.caller { (pair.caller, &told.caller) } else { (pair.callee, &told.callee) };
    let mut finding: Finding = told.finding(&amdgpu_block_limit::RULE, culprit);
    let (limit, blocks): (u32, u32) = (pair.model.max_blocks, side.blocks());
    let is_final: bool = told.meeting.is_some_and(|meeting| told.join.is_final(meeting.index, side.id));
    let when: &str = if is_final { "after optimisation" } else { "before inlining" };
    finding.notes.push(format!(
        "Inferred: LLVM says \"{}\" and no attribute conflicts, which on AMDGPU leaves -amdgpu-inline-max-bb ({limit}).",
        told.words()
    ));
    let growth: String =
        told.join.course.growth(culprit).unwrap_or_else(|| "LLVM counts them as it inlines.".to_owned());
    finding.notes.push(format!("{name} has {blocks} basic blocks {when}. {growth}"));
    finding.notes.push(match !is_final && pair.program.units.len() == 1 {
        true => format!(
            "To confirm, see these remarks vanish from `opt -O2 -amdgpu-inline-max-bb=0 -pass-remarks-missed=inline \
             -disable-output {}`",
            super::shell_word(side.unit.name)
        ),
        false => "To confirm, build with `-mllvm -amdgpu-inline-max-bb=0` and see these remarks vanish.".to_owned(),
    });
    finding.evidence.extend([
        ("inferred", true.into()),
        ("limit", u64::from(limit).into()),
        ("caller_blocks", u64::from(pair.caller.blocks()).into()),
        ("callee_blocks", u64::from(pair.callee.blocks()).into()),
    ]);
    finding.fixes.push(Fix { message: amdgpu_block_limit::lift_limit(&side), safe: true });
    if culprit == told.miss.callee && !finding.locations.is_empty() {
        finding.harm = finding.harm.saturating_add(PLACED_WEIGHT);
    }
    let is_cold: bool = pair.site.function == pair.caller.id
        && (pair
            .program
            .calls_from(pair.caller.id)
            .filter(|&edge| pair.program.callee(edge) == pair.callee.id))
        .all(|edge| pair.program.frequency(pair.program.site(edge)) <= Frequency::Cold);
    finding.severity = if is_cold { Severity::Note } else { Severity::Warning };
    finding
}

fn unexplained(told: &Told<'_>, pair: &Pair<'_>, is_limited: bool) -> Finding {
    let mut finding: Finding = told.finding(&pages::UNEXPLAINED_CONFLICT, told.miss.callee);
    finding.severity = Severity::Warning;
    finding.notes.push(format!(
        "LLVM says \"{}\", but by the rules of LLVM {} this IR shows no conflict.",
        told.words(),
        pair.llvm
    ));
    if is_abi_suspect(told, pair) {
        finding.severity = Severity::Note;
        finding.notes.push(format!(
            "{} has more features than {}, so LLVM checked the calls inside the callee (x86-call-abi). Later passes \
             can change or remove the one that failed: IR from before inlining shows it.",
            told.caller, told.callee
        ));
    }
    let bare: Vec<Side<'_>> = [pair.caller, pair.callee]
        .into_iter()
        .filter(|side| side.profile.text("target-cpu").is_none())
        .collect();
    if !bare.is_empty() && pair.program.options.cpu.is_none() {
        let names: Vec<String> = bare.iter().map(ToString::to_string).collect();
        finding.notes.push(format!(
            "It may be the driver's default CPU, which LLVM uses for {}, since the IR names none. Pass it with --cpu.",
            list(&names)
        ));
        finding
            .labels
            .extend(bare.iter().map(|side| labels::of_function(side, &[], "names no processor".to_owned())));
    }
    let conflicts = |&llvm: &u32| {
        let reason: Option<&str> = pair.edited(&[Edit::Llvm(llvm)], |other| Judgement::of(other).reason());
        reason.is_some_and(|reason| reasons::agree(reason, told.words()))
    };
    let versions: Vec<String> =
        (OLDEST_LLVM..=NEWEST_LLVM).filter(conflicts).map(|llvm| llvm.to_string()).collect();
    if !versions.is_empty() {
        finding.notes.push(format!(
            "LLVM {} would find one. If the compiler or the linker is based on such a version, pass it with --llvm.",
            list(&versions)
        ));
    }
    finding.notes.extend(is_limited.then(|| {
        "If the build lowers -amdgpu-inline-max-bb, pass that value with --amdgpu-inline-max-bb.".to_owned()
    }));
    let lead: &str = if finding.notes.len() > 1 { "Or the" } else { "The" };
    finding.notes.push(format!("{lead} IR may come from another build than the log."));
    finding
}

/// Whether the one rule that reads the callee's body applies, to a body that has changed since.
fn is_abi_suspect(told: &Told<'_>, pair: &Pair<'_>) -> bool {
    pair.arch() == Arch::X86
        && pair.caller.profile.features() != pair.callee.profile.features()
        && pair.program.calls_from(pair.callee.id).next().is_some()
        && told.meeting.is_some_and(|meeting| told.join.is_final(meeting.index, meeting.callee))
}

/// For a conflict whose call is missing from optimised IR, though no remark says that it was inlined.
pub(super) fn vanished(told: &Told<'_>) -> Finding {
    let mut finding: Finding = told.finding(&pages::UNEXPLAINED_CONFLICT, told.miss.callee);
    finding.outcome = Outcome::Unknown;
    finding.title = format!("{} is refused in {}, but the IR has no such call", told.callee, told.caller);
    finding.notes.push(format!(
        "LLVM says \"{}\". The call was deleted as dead code, or the IR comes from another build than the log.",
        told.words()
    ));
    finding.group = crate::diagnosis::describe::digest(&[&finding.group, "vanished"]);
    finding
}
