//! The callee passes a vector or an aggregate on, and the caller has more features.

use inlinewhy_ir::{Callee, Module, Type, TypeId};
use inlinewhy_targets::{Arch, FeatureSet};

use super::shared::feature_gap::FeatureGap;
use super::shared::x86_registers::{Registers, leaves, uses_zmm};
use super::verdict::Judgement;
use super::{
    CallSite, Cause, Explanation, Function, Hazard, Kind, Manual, Needs, Objection, Remedy, Rule, Severity,
    TrialEdit, lost_fact,
};
use crate::program::attributes::FunctionAttributes;
use crate::program::body_facts::InnerCall;
use crate::program::call_site::TARGET_ATTRIBUTES;
use crate::program::{CallId, body_facts};

pub(crate) static RULE: Rule = Rule {
    id: "x86-call-abi",
    manual: Manual {
        summary: "The callee passes a vector or an aggregate on, and the caller has more features",
        what: "When the caller has more features than the callee, LLVM looks at each call inside the callee \
            that passes or returns a vector, a struct or an array. Up to 21 the caller and the function \
            called there need identical `\"target-cpu\"` and `\"target-features\"` text and the same use \
            of 512-bit registers; an indirect call always blocks, and so does inline assembly up to 17. \
            In 22 the caller and the callee need the identical text. From 23 only a value that would \
            move to other registers blocks. Intrinsics never do, but from 22 a name that starts with \
            `llvm.` is one only if LLVM knows it.",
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
    needs: |call| Needs {
        inner_call: offender(call).map(|inner| inner.site),
        calling_conventions: true,
        ..Needs::default()
    },
    ..Rule::USUAL
};

fn check(call: &CallSite<'_>) -> Option<Objection> {
    offender(call).map(|inner| Objection::hook(call.llvm).certain_if(inner.certain))
}

/// The inner call that blocks, preferring one that is sure to be there.
pub(crate) fn offender(call: &CallSite<'_>) -> Option<InnerCall> {
    if call.arch() != Arch::X86 || std::ptr::eq(call.caller.attributes, call.callee.attributes) {
        return None;
    }
    let significant =
        |function: &Function<'_>| Some(call.target()?.significant(function.attributes.features()?));
    let (caller, callee): (FeatureSet, FeatureSet) = (significant(&call.caller)?, significant(&call.callee)?);
    let differs: bool = caller != callee
        || call.llvm >= 23 && uses_zmm(call.caller.attributes) != uses_zmm(call.callee.attributes);
    if !differs || !callee.is_subset(&caller) {
        return None;
    }
    let judge = |inner: InnerCall| match lost_fact::hides_target(call, inner.site) {
        true => Some(InnerCall { certain: false, ..inner }),
        false => blocks(call, inner.site).then_some(inner),
    };
    call.inner_calls().filter_map(judge).min_by_key(|inner| !inner.certain)
}

fn blocks(call: &CallSite<'_>, inner: CallId) -> bool {
    if is_assembly(call, inner) {
        return call.llvm <= 17;
    }
    match call.llvm {
        ..=21 => !direct_callee(call, inner)
            .is_some_and(|inner| same_text(call.caller.attributes, inner.attributes)),
        22 => !same_text(call.caller.attributes, call.callee.attributes),
        _ => {
            // LLVM asks under the callee's own convention, not that of the inner call.
            let convention: u32 = call.callee.ir().map_or(0, |function| function.calling_convention);
            let registers = |function: &Function<'_>| Registers::of(function.attributes).under(convention);
            moves(call, inner, registers(&call.caller), registers(&call.callee))
        }
    }
}

fn is_assembly(call: &CallSite<'_>, site: CallId) -> bool {
    matches!(call.program.call(site).callee, Callee::Assembly(_))
}

fn direct_callee<'a>(call: &CallSite<'a>, site: CallId) -> Option<Function<'a>> {
    call.program
        .named_callee(site)
        .filter(|&callee| call.program.is_direct(site, callee))
        .map(|callee| call.model.function(callee))
}

fn same_text(one: &FunctionAttributes, other: &FunctionAttributes) -> bool {
    one.target_text == other.target_text && uses_zmm(one) == uses_zmm(other)
}

/// Whether a call passes any value in other registers under `one` than under `other`.
fn moves(call: &CallSite<'_>, site: CallId, one: Registers, other: Registers) -> bool {
    let module: &Module = call.program.unit(site.function).module;
    one != other
        && leaves(module, call.program.passed_types(site))
            .into_iter()
            .any(|ty| one.holding(module, ty) != other.holding(module, ty))
}

/// Such as "passes a 512-bit vector to inline asm".
fn describe(call: &CallSite<'_>, site: CallId) -> String {
    let module: &Module = call.program.unit(site.function).module;
    let types: Vec<TypeId> = call.program.passed_types(site).collect();
    let wide: Option<usize> = types.iter().position(|&ty| body_facts::is_wide(module.types.get(ty)));
    let value: String = match wide.map(|index| (types[index], module.types.get(types[index]))) {
        Some((ty, Type::Vector { .. })) if module.types.size(ty) >= Some(8) => {
            format!("a {}-bit vector", module.types.size(ty).unwrap_or(0).saturating_mul(8))
        }
        Some((ty, _)) => module.types.display(ty),
        None => "a value".to_owned(),
    };
    let target: String = match call.program.named_callee(site) {
        Some(callee) => call.model.function(callee).to_string(),
        None if is_assembly(call, site) => "inline asm".to_owned(),
        None => "a function pointer".to_owned(),
    };
    if wide == Some(types.len() - 1) {
        format!("gets {value} back from {target}")
    } else {
        format!("passes {value} to {target}")
    }
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let CallSite { caller, callee, .. } = *call;
    let inner: CallId = offender(call).map_or(call.id, |inner| inner.site);
    let extra: FeatureGap<'_> = FeatureGap::between(caller, callee);
    let does: String = describe(call, inner);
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
    let objection: &str = match call.llvm {
        _ if is_assembly(call, inner) => "which that check refuses until LLVM 18",
        ..=21 if direct_callee(call, inner).is_some() => {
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
                format!("drop {extra} from {caller}"),
                TrialEdit::copy(&TARGET_ATTRIBUTES, &callee, &caller),
            )
            .only_if("it can do without")
        });
    let depends_on: String =
        format!("whether that inner call is inlined into {callee} first, which LLVM decides by cost");
    let doubt = || "That may be a retired intrinsic, which LLVM would upgrade and then pass over.".to_owned();
    Explanation { depends_on: Some(depends_on), ..Explanation::new(Cause::Callee, why) }
        .note(call.program.calls_intrinsic(inner).is_none().then(doubt))
        .function(&caller, &["target-cpu", "target-features", "min-legal-vector-width"], mark)
        .call(inner, does.clone())
        .fact("extra", extra.all_names())
        .fact("inner_call", &*does)
        .remedy(inline_inner_first(call, inner))
        .remedy(match_everything(call, inner))
        .remedy(lower)
}

/// When the inner call is only there because the callee lacks that function's features.
fn inline_inner_first(call: &CallSite<'_>, inner: CallId) -> Option<Remedy> {
    let (callee, innermost): (Function<'_>, Function<'_>) = (call.callee, direct_callee(call, inner)?);
    let needed: FeatureGap<'_> = FeatureGap::between(innermost, callee);
    let edits: [TrialEdit; 1] = [needed.given_to(&callee)];
    let clears: bool = call
        .model
        .call_site(callee.id, innermost.id, inner)
        .edited(&edits, |fixed| Judgement::of(fixed).is_clear());
    if !clears || needed.is_only_tuning() || callee.is_system() {
        return None;
    }

    let mut remedy: Remedy = Remedy::close_gap(call, &callee, &needed);
    remedy.message.push_str(&format!(", so that {innermost} is inlined into it first"));
    remedy.edits.push(TrialEdit::InlineFirst(innermost.id));
    Some(remedy)
}

fn match_everything(call: &CallSite<'_>, inner: CallId) -> Option<Remedy> {
    const WIDTHS: [&str; 2] = ["min-legal-vector-width", "prefer-vector-width"];
    let mut remedy: Remedy = Remedy::match_caller(call)?;
    remedy.edits.extend(TrialEdit::copy(&WIDTHS, &call.caller, &call.callee));
    if hazard(call).is_some() {
        let innermost: Function<'_> = direct_callee(call, inner)?;
        remedy.message.push_str(&format!(", and {innermost} too, so that all three agree on the registers"));
        remedy.edits.extend(TrialEdit::copy(&TARGET_ATTRIBUTES, &call.caller, &innermost));
        remedy.changes.clear();
        remedy = remedy.only_if(format!("every other caller of {innermost} has those features"));
    }
    Some(remedy)
}

/// LLVM's check is cautious. Harm needs a value that really moves away from where it is expected.
fn hazard(call: &CallSite<'_>) -> Option<Hazard> {
    let after: Registers = Registers::widest(call.caller.attributes);
    let broken = |inner: &InnerCall| {
        let known: Option<Function<'_>> = direct_callee(call, inner.site).filter(|function| {
            function.attributes.text("target-cpu").is_some() || function.node.body.is_some()
        });
        let expected: Registers = Registers::widest(known.unwrap_or(call.callee).attributes);
        inner.certain && !is_assembly(call, inner.site) && moves(call, inner.site, after, expected)
    };
    let inner: InnerCall = call.inner_calls().find(broken)?;
    Some(Hazard {
        severity: Severity::Error,
        consequence: format!(
            "The inlined code {} in wider registers than that function uses, which is wrong code. LLVM 23 refuses the call.",
            describe(call, inner.site)
        ),
    })
}
