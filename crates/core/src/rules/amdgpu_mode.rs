//! Caller and callee set the mode register differently.

use inlinewhy_ir::Attribute;
use inlinewhy_targets::Arch;

use super::{
    CallSite, Cause, Explanation, Flags, Function, Hazard, Kind, Language, Manual, Needs, Objection, Remedy,
    Rule, Severity, TrialEdit,
};
use crate::program::attributes::string;
use crate::words::list;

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
    needs: |_| Needs { calling_conventions: true, ..Needs::default() },
    ..Rule::USUAL
};

const IEEE: &str = "amdgpu-ieee";
const CLAMP: &str = "amdgpu-dx10-clamp";
/// `amdgpu_vs`, `_gs`, `_ps`, `_cs`, `_hs`, `_ls`, `_es` and the two chain conventions.
const SHADERS: [u32; 9] = [87, 88, 89, 90, 93, 95, 96, 104, 105];

fn check(call: &CallSite<'_>) -> Option<Objection> {
    (call.arch() == Arch::Amdgpu && differing(call).next().is_some()).then(|| Objection::hook(call.llvm))
}

fn differing(call: &CallSite<'_>) -> impl Iterator<Item = &'static str> {
    [IEEE, CLAMP].into_iter().filter(|name| mode(call, &call.caller, name) != mode(call, &call.callee, name))
}

/// GFX12 dropped both bits, and from LLVM 18 the attributes mean nothing there.
fn has_mode_bits(call: &CallSite<'_>, function: &Function<'_>) -> bool {
    match call.llvm {
        ..=17 => true,
        18..=22 => !function.attributes.has_feature("gfx12"),
        _ => function.attributes.has_feature("dx10-clamp-and-ieee-mode"),
    }
}

fn mode(call: &CallSite<'_>, function: &Function<'_>, name: &str) -> bool {
    let stated: Option<&str> =
        function.has(Flags::AMDGPU_MODE).then(|| function.attributes.text(name)).flatten();
    match stated.filter(|value| !value.is_empty()) {
        Some(value) if has_mode_bits(call, function) => value == "true",
        _ => {
            name == CLAMP
                || !function.ir().is_some_and(|function| SHADERS.contains(&function.calling_convention))
        }
    }
}

fn explain(call: &CallSite<'_>) -> Explanation {
    let CallSite { caller, callee, .. } = *call;
    let names: Vec<&str> = differing(call).collect();
    let state = |function: &Function<'_>| {
        let one = |name: &&str| {
            format!(
                "\"{name}\" {}{}",
                mode(call, function, name),
                if function.attributes.text(name).is_none() { " by default" } else { "" }
            )
        };
        format!("has {}", list(&names.iter().map(one).collect::<Vec<String>>()))
    };
    let wanted: Vec<Attribute> =
        names.iter().map(|name| string(name, &mode(call, &caller, name).to_string())).collect();
    let fix: String = if names == [IEEE] && callee.language() == Language::Clang {
        let flags: &str =
            if mode(call, &caller, IEEE) { "-mamdgpu-ieee" } else { "-mno-amdgpu-ieee -fno-honor-nans" };
        format!("build {} with {flags} too", callee.home())
    } else {
        let spelled: Vec<String> =
            wanted.iter().map(|attribute| attribute.display(&callee.unit.module.types)).collect();
        format!("give {callee} {}", list(&spelled))
    };
    Explanation::mismatch(
        call,
        Cause::Caller,
        format!("{caller} {}, and {callee} {}. The two must be equal.", state(&caller), state(&callee)),
    )
    .function(&caller, &names, state(&caller))
    .function(&callee, &names, state(&callee))
    .remedy(
        Remedy::new(fix, wanted.into_iter().map(|attribute| TrialEdit::Set(callee.id, attribute)))
            .only_if("other results for NaNs are acceptable"),
    )
}

fn hazard(_: &CallSite<'_>) -> Option<Hazard> {
    let consequence: String = "Its arithmetic then runs in the caller's mode, which treats NaNs differently. LLVM 23 refuses the call.".to_owned();
    Some(Hazard { severity: Severity::Warning, consequence })
}
