//! Caller and callee set the mode register differently.

use inlinewhy_ir::Attribute;
use inlinewhy_targets::Arch;

use super::{Kind, Manual, Rule};
use crate::Severity;
use crate::dialect::Language;
use crate::explanation::{Cause, Explanation, Hazard, Remedy, list};
use crate::judge::Objection;
use crate::model::{Edit, Pair, Side};
use crate::profile::{Flags, string};

pub(crate) static RULE: Rule = Rule {
    id: "amdgpu-mode",
    manual: Manual {
        summary: "Caller and callee set the mode register differently",
        what: "`\"amdgpu-ieee\"` and `\"amdgpu-dx10-clamp\"` must each be equal. Absent means true, except \
            that a shader has IEEE mode off. From LLVM 18 both are disregarded on gfx12 and later.",
        why: "The mode is set once for a kernel, and floating-point instructions are chosen to suit it.",
        versions: "All, on AMDGPU. From 23 it stops forced calls too.",
        example: r#"target triple = "amdgcn-amd-amdhsa"
define void @callee() "target-cpu"="gfx90a" {
  ret void
}
define void @caller() "target-cpu"="gfx90a" "amdgpu-ieee"="false" {
  call void @callee()
  ret void
}
"#,
        example_llvm: 22,
        fix: "Build both with the same `-mamdgpu-ieee` or `-mno-amdgpu-ieee`.",
        mirrors: "SIModeRegisterDefaults::isInlineCompatible",
    },
    kind: Kind::Conflict,
    check,
    explain,
    hazard,
};

const IEEE: &str = "amdgpu-ieee";
const CLAMP: &str = "amdgpu-dx10-clamp";
/// `amdgpu_vs`, `_gs`, `_ps`, `_cs`, `_hs`, `_ls`, `_es` and the two chain conventions.
const SHADERS: [u32; 9] = [87, 88, 89, 90, 93, 95, 96, 104, 105];

fn check(pair: &Pair<'_>) -> Option<Objection> {
    (pair.arch() == Arch::Amdgpu && differing(pair).next().is_some()).then(|| Objection::hook(pair.llvm))
}

fn differing(pair: &Pair<'_>) -> impl Iterator<Item = &'static str> {
    [IEEE, CLAMP].into_iter().filter(|name| mode(pair, &pair.caller, name) != mode(pair, &pair.callee, name))
}

/// GFX12 dropped both bits, and from LLVM 18 the attributes mean nothing there.
fn has_mode_bits(pair: &Pair<'_>, side: &Side<'_>) -> bool {
    match pair.llvm {
        ..=17 => true,
        18..=22 => !side.profile.has_feature("gfx12"),
        _ => side.profile.has_feature("dx10-clamp-and-ieee-mode"),
    }
}

fn mode(pair: &Pair<'_>, side: &Side<'_>, name: &str) -> bool {
    let stated: Option<&str> = side.has(Flags::AMDGPU_MODE).then(|| side.profile.text(name)).flatten();
    match stated.filter(|value| !value.is_empty()) {
        Some(value) if has_mode_bits(pair, side) => value == "true",
        _ => {
            name == CLAMP
                || !side.function().is_some_and(|function| SHADERS.contains(&function.calling_convention))
        }
    }
}

fn explain(pair: &Pair<'_>) -> Explanation {
    let (caller, callee): (Side<'_>, Side<'_>) = (pair.caller, pair.callee);
    let names: Vec<&str> = differing(pair).collect();
    let state = |side: &Side<'_>| {
        let one = |name: &&str| {
            format!(
                "\"{name}\" {}{}",
                mode(pair, side, name),
                if side.profile.text(name).is_none() { " by default" } else { "" }
            )
        };
        format!("has {}", list(&names.iter().map(one).collect::<Vec<String>>()))
    };
    let wanted: Vec<Attribute> =
        names.iter().map(|name| string(name, &mode(pair, &caller, name).to_string())).collect();
    let fix: String = if names == [IEEE] && callee.language() == Language::Clang {
        let flags: &str =
            if mode(pair, &caller, IEEE) { "-mamdgpu-ieee" } else { "-mno-amdgpu-ieee -fno-honor-nans" };
        format!("build {} with {flags} too", callee.home())
    } else {
        let spelled: Vec<String> =
            wanted.iter().map(|attribute| attribute.display(&callee.unit.module.types)).collect();
        format!("give {callee} {}", list(&spelled))
    };
    Explanation::mismatch(
        pair,
        Cause::Caller,
        format!("{caller} {}, and {callee} {}. The two must be equal.", state(&caller), state(&callee)),
    )
    .function(&caller, &names, state(&caller))
    .function(&callee, &names, state(&callee))
    .remedy(Remedy::new(fix, wanted.into_iter().map(|attribute| Edit::Set(callee.id, attribute))))
}

fn hazard(_: &Pair<'_>) -> Option<Hazard> {
    let consequence: String = "Its arithmetic then runs in the caller's mode, which treats NaNs differently. LLVM 23 refuses the call.".to_owned();
    Some(Hazard { severity: Severity::Warning, consequence })
}
