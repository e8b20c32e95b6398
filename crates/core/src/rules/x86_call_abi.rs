//! The callee passes a vector or an aggregate on, and the caller has more features.

use inlinewhy_ir::{Callee, Module, Type, TypeId};
use inlinewhy_targets::{Arch, FeatureSet};

use super::{Kind, Manual, Rule};
use crate::Severity;
use crate::difference::Difference;
use crate::explanation::{Cause, Explanation, Hazard, Remedy};
use crate::judge::{Judgement, Objection};
use crate::model::{Edit, Pair, Side, TARGET_ATTRIBUTES};
use crate::profile::Profile;
use crate::program::facts::InnerCall;
use crate::program::{FunctionId, Site};
use crate::x86_registers::{Registers, leaves, uses_zmm};

pub(crate) static RULE: Rule = Rule {
    id: "x86-call-abi",
    manual: Manual {
        summary: "The callee passes a vector or an aggregate on, and the caller has more features",
        what: "When the caller has more features than the callee, LLVM looks at each call inside the callee \
            that passes or returns a vector, a struct or an array. Up to 21 the caller and the function \
            called there need identical `\"target-cpu\"` and `\"target-features\"` text and the same use \
            of 512-bit registers; an indirect call always blocks, and so does inline assembly up to 17. \
            In 22 the caller and the callee need the identical text. From 23 only a value that would \
            move to other registers blocks. Intrinsics never do.",
        why: "How a vector is passed depends on the features of the function that makes the call, so \
            moving the call can change its ABI.",
        versions: "All, on x86. From 23 it stops forced calls too.",
        example: r#"target triple = "x86_64-unknown-linux-gnu"
declare void @inner(<4 x float>)
define void @callee() "target-features"="+avx" {
  call void @inner(<4 x float> zeroinitializer)
  ret void
}
define void @caller() "target-features"="+avx2" {
  call void @callee()
  ret void
}
"#,
        example_llvm: 22,
        fix: "Give caller and callee exactly the same features, or get the inner call inlined first.",
        mirrors: "X86TTIImpl::areInlineCompatible",
    },
    kind: Kind::Conflict,
    check,
    explain,
    hazard,
};

fn check(pair: &Pair<'_>) -> Option<Objection> {
    offender(pair).map(|inner| Objection::hook(pair.llvm).certain_if(inner.certain))
}

/// The inner call that blocks, preferring one that is sure to be there.
pub(crate) fn offender(pair: &Pair<'_>) -> Option<InnerCall> {
    if pair.arch() != Arch::X86 || std::ptr::eq(pair.caller.profile, pair.callee.profile) {
        return None;
    }
    let significant = |side: &Side<'_>| Some(pair.target()?.significant(side.profile.features()?));
    let (caller, callee): (FeatureSet, FeatureSet) = (significant(&pair.caller)?, significant(&pair.callee)?);
    let differs: bool =
        caller != callee || pair.llvm >= 23 && uses_zmm(pair.caller.profile) != uses_zmm(pair.callee.profile);
    if !differs || !callee.is_subset(&caller) {
        return None;
    }
    let judge = |inner: InnerCall| match super::lost_fact::hides_target(pair, inner.site) {
        true => Some(InnerCall { certain: false, ..inner }),
        false => blocks(pair, inner.site).then_some(inner),
    };
    pair.inner_calls().filter_map(judge).min_by_key(|inner| !inner.certain)
}

fn blocks(pair: &Pair<'_>, inner: Site) -> bool {
    if is_assembly(pair, inner) {
        return pair.llvm <= 17;
    }
    match pair.llvm {
        ..=21 => {
            !direct_callee(pair, inner).is_some_and(|inner| same_text(pair.caller.profile, inner.profile))
        }
        22 => !same_text(pair.caller.profile, pair.callee.profile),
        _ => {
            // LLVM asks under the callee's own convention, not that of the inner call.
            let convention: u32 = pair.callee.function().map_or(0, |function| function.calling_convention);
            let registers = |side: &Side<'_>| Registers::of(side.profile).under(convention);
            moves(pair, inner, registers(&pair.caller), registers(&pair.callee))
        }
    }
}

fn is_assembly(pair: &Pair<'_>, site: Site) -> bool {
    matches!(pair.program.call(site).callee, Callee::Assembly(_))
}

fn direct_callee<'a>(pair: &Pair<'a>, site: Site) -> Option<Side<'a>> {
    pair.program
        .named_callee(site)
        .filter(|&callee| pair.program.is_direct(site, callee))
        .map(|callee| pair.model.side(callee))
}

fn same_text(one: &Profile, other: &Profile) -> bool {
    one.target_text == other.target_text && uses_zmm(one) == uses_zmm(other)
}

/// Whether a call passes any value in other registers under `one` than under `other`.
fn moves(pair: &Pair<'_>, site: Site, one: Registers, other: Registers) -> bool {
    let module: &Module = pair.program.unit(site.function).module;
    one != other
        && leaves(module, pair.program.passed_types(site))
            .into_iter()
            .any(|ty| one.holding(module, ty) != other.holding(module, ty))
}

/// Such as "passes a 512-bit vector to inline asm".
fn describe(pair: &Pair<'_>, site: Site) -> String {
    let module: &Module = pair.program.unit(site.function).module;
    let types: Vec<TypeId> = pair.program.passed_types(site).collect();
    let wide: Option<usize> =
        types.iter().position(|&ty| crate::program::facts::is_wide(module.types.get(ty)));
    let value: String = match wide.map(|index| (types[index], module.types.get(types[index]))) {
        Some((ty, Type::Vector { .. })) if module.types.size(ty) >= Some(8) => {
            format!("a {}-bit vector", module.types.size(ty).unwrap_or(0).saturating_mul(8))
        }
        Some((ty, _)) => module.types.display(ty),
        None => "a value".to_owned(),
    };
    let target: String = match pair.program.named_callee(site) {
        Some(callee) => pair.model.side(callee).to_string(),
        None if is_assembly(pair, site) => "inline asm".to_owned(),
        None => "a function pointer".to_owned(),
    };
    if wide == Some(types.len() - 1) {
        format!("gets {value} back from {target}")
    } else {
        format!("passes {value} to {target}")
    }
}

fn explain(pair: &Pair<'_>) -> Explanation {
    let (caller, callee): (Side<'_>, Side<'_>) = (pair.caller, pair.callee);
    let inner: Site = offender(pair).map_or(pair.site, |inner| inner.site);
    let extra: Difference<'_> = Difference::between(caller, callee);
    let does: String = describe(pair, inner);
    let (opening, mark): (String, String) = if extra.roots.is_empty() {
        (
            format!("Only one of {caller} and {callee} uses 512-bit registers"),
            "differs in its use of 512-bit registers".to_owned(),
        )
    } else {
        (
            format!("{caller} has all the features of {callee} and also {}", extra.with_origins()),
            format!("has {extra} in addition"),
        )
    };
    let objection: &str = match pair.llvm {
        _ if is_assembly(pair, inner) => "which that check refuses until LLVM 18",
        ..=21 if direct_callee(pair, inner).is_some() => {
            "whose target attributes must then be the same text as the caller's"
        }
        ..=22 => "which that check refuses",
        _ => "which the caller would do in other registers",
    };
    let why: String = format!(
        "{opening}. That turns on the x86 ABI check of the calls inside the callee. {callee} {does}, {objection}."
    );
    let lower: Option<Remedy> =
        (extra.is_listed() && !extra.roots.is_empty() && !caller.is_system()).then(|| {
            Remedy::new(
                format!("drop {extra} from {caller}, if it can do without"),
                Edit::copy(&TARGET_ATTRIBUTES, &callee, &caller),
            )
        });
    Explanation::new(Cause::Callee, why)
        .function(&caller, &["target-cpu", "target-features", "min-legal-vector-width"], mark)
        .call(inner, does.clone())
        .fact("extra", extra.all_names())
        .fact("inner_call", &*does)
        .remedy(inline_inner_first(pair, inner))
        .remedy(match_everything(pair, inner))
        .remedy(lower)
}

/// When the inner call is only there because the callee lacks that function's features.
fn inline_inner_first(pair: &Pair<'_>, inner: Site) -> Option<Remedy> {
    let (callee, innermost): (Side<'_>, Side<'_>) = (pair.callee, direct_callee(pair, inner)?);
    let needed: Difference<'_> = Difference::between(innermost, callee);
    let mut edits: Vec<Edit> = Edit::copy(&TARGET_ATTRIBUTES, &innermost, &callee);
    let clears: bool = pair
        .model
        .pair(callee.id, innermost.id, inner)
        .edited(&edits, |fixed| Judgement::of(fixed).is_clear());
    if !clears || needed.is_only_tuning() || callee.is_system() {
        return None;
    }
    edits.push(Edit::InlineFirst(innermost.id));
    let attribute: String = callee.feature_attribute(&needed.names());
    let remedy: Remedy = Remedy::new(
        format!("put {attribute} on {callee}, so that {innermost} is inlined into it first"),
        edits,
    );
    let has_them =
        |&above: &FunctionId| Difference::between(innermost, pair.model.side(above)).is_only_tuning();
    Some(match callee.all_callers() {
        Some(callers) if callers.iter().all(has_them) => remedy,
        _ => remedy.only_if(format!("{callee} never runs on a processor without {needed}")),
    })
}

/// Gives the callee the caller's target, and the inner function too if it must agree with them.
fn match_everything(pair: &Pair<'_>, inner: Site) -> Option<Remedy> {
    const WIDTHS: [&str; 2] = ["min-legal-vector-width", "prefer-vector-width"];
    let mut remedy: Remedy = Remedy::match_caller(pair)?;
    remedy.edits.extend(Edit::copy(&WIDTHS, &pair.caller, &pair.callee));
    if hazard(pair).is_some() {
        let innermost: Side<'_> = direct_callee(pair, inner)?;
        remedy.message.push_str(&format!(", and {innermost} too, so that all three agree on the registers"));
        remedy.edits.extend(Edit::copy(&TARGET_ATTRIBUTES, &pair.caller, &innermost));
    }
    Some(remedy)
}

/// LLVM's check is cautious. Harm needs a value that really moves away from where it is expected.
fn hazard(pair: &Pair<'_>) -> Option<Hazard> {
    let after: Registers = Registers::widest(pair.caller.profile);
    let broken = |inner: &InnerCall| {
        let known: Option<Side<'_>> = direct_callee(pair, inner.site)
            .filter(|side| side.profile.text("target-cpu").is_some() || side.node.body.is_some());
        let expected: Registers = Registers::widest(known.unwrap_or(pair.callee).profile);
        inner.certain && !is_assembly(pair, inner.site) && moves(pair, inner.site, after, expected)
    };
    let inner: InnerCall = pair.inner_calls().find(broken)?;
    Some(Hazard {
        severity: Severity::Error,
        consequence: format!(
            "The inlined code {} in wider registers than that function uses, which is wrong code. LLVM 23 refuses the call.",
            describe(pair, inner.site)
        ),
    })
}
