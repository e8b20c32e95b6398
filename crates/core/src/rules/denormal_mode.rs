//! Caller and callee treat denormal numbers differently.

use inlinewhy_ir::Attribute;
use inlinewhy_targets::Arch;

use super::{Kind, Manual, Rule};
use crate::Severity;
use crate::dialect::Language;
use crate::explanation::{Cause, Explanation, Hazard, Remedy, spell};
use crate::judge::Objection;
use crate::model::{Edit, Pair, Side};
use crate::profile::string;

pub(crate) static RULE: Rule = Rule {
    id: "denormal-mode",
    manual: Manual {
        summary: "Caller and callee treat denormal numbers differently",
        what: "A function has a general mode, by default `ieee`, and a mode for `float`, by default the \
            general one. Each is a pair of output and input handling. Every half of the callee's must \
            equal the caller's or be `dynamic`. LLVM 23 spells them `denormal_fpenv(...)`; it converts \
            the older `\"denormal-fp-math\"` strings in bitcode and ignores them in text. On AMDGPU, \
            LLVM 15 and 16 refuse only a flushing callee in an IEEE caller.",
        why: "Flushing denormals to zero changes results, and constant folding depends on the mode.",
        versions: "From 17; on AMDGPU all.",
        example: r#"target triple = "x86_64-unknown-linux-gnu"
define void @callee() {
  ret void
}
define void @caller() "denormal-fp-math"="preserve-sign,preserve-sign" {
  call void @callee()
  ret void
}
"#,
        example_llvm: 22,
        fix: "Build libraries with `-fdenormal-fp-math=dynamic`, or both files with the same mode. \
            `-ffast-math` and `-cl-denorms-are-zero` set it too.",
        mirrors: "AttributeFuncs::areInlineCompatible",
    },
    kind: Kind::Conflict,
    check,
    explain,
    hazard,
};

const GENERAL: &str = "denormal-fp-math";
const FLOAT: &str = "denormal-fp-math-f32";
const ENVIRONMENT: &str = "denormal_fpenv";
const NAMES: [&str; 3] = [GENERAL, FLOAT, ENVIRONMENT];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Handling {
    #[default]
    Ieee,
    PreserveSign,
    PositiveZero,
    Dynamic,
    Invalid,
}

/// The handling of outputs and of inputs: in general, and then for `float`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Denormals([[Handling; 2]; 2]);

impl Denormals {
    pub(crate) fn of(attributes: &[Attribute], reads_strings: bool) -> Self {
        let text =
            |name: &str| attributes.iter().find(|attribute| &*attribute.name == name).map(Attribute::text);
        let (general, float): (Option<&str>, Option<&str>) = match text(ENVIRONMENT) {
            Some(both) => both
                .split_once("float:")
                .map_or((Some(both), None), |(general, float)| (Some(general), Some(float))),
            None if reads_strings => (text(GENERAL), text(FLOAT)),
            None => (None, None),
        };
        let general: [Handling; 2] = general.map(parse).unwrap_or_default();
        Self([general, float.map_or(general, parse)])
    }
}

/// Reads `OUT,IN` or `OUT|IN`; one word stands for both.
fn parse(text: &str) -> [Handling; 2] {
    let mut words =
        text.split([',', '|']).map(str::trim).filter(|word| !word.is_empty()).map(|word| match word {
            "ieee" => Handling::Ieee,
            "preserve-sign" | "preservesign" => Handling::PreserveSign,
            "positive-zero" | "positivezero" => Handling::PositiveZero,
            "dynamic" => Handling::Dynamic,
            _ => Handling::Invalid,
        });
    let output: Handling = words.next().unwrap_or_default();
    [output, words.next().unwrap_or(output)]
}

fn check(pair: &Pair<'_>) -> Option<Objection> {
    let (caller, callee): (Denormals, Denormals) =
        (pair.caller.profile.denormals, pair.callee.profile.denormals);
    let clashes = |(caller, callee): (&Handling, &Handling)| match pair.llvm {
        17.. => caller != callee && *callee != Handling::Dynamic,
        // Before the general rule, AMDGPU kept a callee that flushes out of a caller that does not.
        _ if pair.arch() != Arch::Amdgpu => false,
        16 => *caller != Handling::PreserveSign && *callee == Handling::PreserveSign,
        _ => *caller == Handling::Ieee && *callee != Handling::Ieee,
    };
    (caller != callee && caller.0.as_flattened().iter().zip(callee.0.as_flattened()).any(clashes))
        .then(Objection::attributes)
}

fn explain(pair: &Pair<'_>) -> Explanation {
    let (caller, callee): (Side<'_>, Side<'_>) = (pair.caller, pair.callee);
    let state = |side: &Side<'_>| match NAMES.iter().any(|name| side.profile.attribute(name).is_some()) {
        true => spell(side, &NAMES),
        false => "has the default IEEE handling of denormals".to_owned(),
    };
    let why: String = format!(
        "{caller} {}, and {callee} {}. The callee's mode must be the same or dynamic.",
        state(&caller),
        state(&callee)
    );
    let dynamic: String = match callee.language() {
        Language::Clang if pair.arch() == Arch::Amdgpu || pair.arch() == Arch::Nvptx => {
            format!(
                "build {} with -Xclang -fdenormal-fp-math=dynamic -Xclang -fdenormal-fp-math-f32=dynamic",
                callee.home()
            )
        }
        Language::Clang => format!("build {} with -fdenormal-fp-math=dynamic", callee.home()),
        _ => format!("give {callee} the denormal mode dynamic"),
    };
    let same: String = format!("build {} with the same denormal mode as {}", callee.home(), caller.home());
    let to_dynamic = NAMES.map(|name| Edit::Unset(callee.id, name.into())).into_iter().chain([Edit::Set(
        callee.id,
        match pair.llvm {
            23.. => Attribute { quoted: false, ..string(ENVIRONMENT, "dynamic") },
            _ => string(GENERAL, "dynamic"),
        },
    )]);
    Explanation::mismatch(pair, Cause::Callee, why)
        .function(&caller, &NAMES, state(&caller))
        .function(&callee, &NAMES, state(&callee))
        .remedy((callee.language() != Language::Rust).then(|| Remedy::new(dynamic, to_dynamic)))
        .remedy(
            Remedy::new(same, Edit::copy(&NAMES, &caller, &callee))
                .only_if("other results for denormal numbers are acceptable"),
        )
}

fn hazard(pair: &Pair<'_>) -> Option<Hazard> {
    let consequence: String = "Its arithmetic is then compiled for the caller's denormal mode.".to_owned();
    (!pair.callee.is_system()).then_some(Hazard { severity: Severity::Warning, consequence })
}
