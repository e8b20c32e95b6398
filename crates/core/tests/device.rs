//! The findings about device code.

use inlinewhy_core::{Evidence, Finding, Input, Options, Program};

const AMDGPU: &str = "target triple = \"amdgcn-amd-amdhsa\"\n";
const SPIR: &str = "target triple = \"spir64-unknown-unknown\"\n";
const HOST: &str = "target triple = \"x86_64-unknown-linux-gnu\"\n";

fn link(texts: &[String]) -> Vec<Finding> {
    let modules: Vec<_> =
        texts.iter().flat_map(|text| inlinewhy_ir::read(text.clone().into()).unwrap()).collect();
    let inputs: Vec<_> =
        ["a.ll", "b.ll"].iter().zip(&modules).map(|(name, module)| Input { name, module }).collect();
    let mut options = Options::default();
    (options.llvm, options.notes) = (Some(22), true);
    Program::link(&inputs, &options).iter().flat_map(Program::check).collect()
}

fn calling(header: &str, source: &str, callee: &str) -> String {
    format!(
        "source_filename = \"{source}\"\n{header}declare void @{callee}()\ndefine void @k() {{ call void @{callee}() ret void }}\n"
    )
}

#[test]
fn the_advice_fits_the_language() {
    let openmp =
        format!("{AMDGPU}!llvm.module.flags = !{{!0}}\n!0 = !{{i32 7, !\"openmp-device\", i32 51}}\n");
    for (header, source, advice) in [
        (AMDGPU, "a.hip", "`__device__`"),
        ("target triple = \"nvptx64-nvidia-cuda\"\n", "a.cu", "`__device__`"),
        (&openmp, "a.cpp", "declare target"),
        (SPIR, "a.cpp", "SYCL_EXTERNAL"),
        (SPIR, "a.cl", "static inline"),
    ] {
        let [finding] = &link(&[calling(header, source, "helper")])[..] else { panic!("{source}") };
        assert_eq!(finding.rule, "missing-device-definition");
        assert!(finding.fixes[0].message.contains(advice), "{}", finding.fixes[0].message);
    }
}

#[test]
fn what_is_linked_later_is_no_finding() {
    for (source, callee, is_missing) in [
        ("a.hip", "__ocml_sin_f32", false),
        ("a.hip", "malloc", false),
        ("a.hip", "_Znwm", false),
        ("a.cpp", "omp_get_thread_num", false),
        ("a.cpp", "_Z22__spirv_ControlBarrieriii", false),
        ("a.cl", "_Z13get_global_idj", false),
        ("a.cl", "_Z3dotff", false),
        ("a.hip", "_Z3dotff", true),
        ("a.cl", "get_weight", true),
    ] {
        for header in [AMDGPU, SPIR] {
            assert_eq!(link(&[calling(header, source, callee)]).len(), usize::from(is_missing), "{callee}");
        }
    }
    assert!(link(&[calling(HOST, "a.cpp", "helper")]).is_empty());
}

#[test]
fn only_a_device_definition_counts() {
    let user = calling(AMDGPU, "a.hip", "helper");
    let with = |header: &str, linkage: &str| {
        link(&[user.clone(), format!("{header}define {linkage} void @helper() {{ ret void }}")])
    };
    assert!(with(AMDGPU, "").is_empty());
    assert!(with(HOST, "")[0].message().contains("b.ll defines it for the host only"));
    assert!(with(AMDGPU, "internal")[0].message().contains("b.ll defines it with internal linkage"));

    let module = &inlinewhy_ir::read(user.into()).unwrap()[0];
    assert!(Program::new(Input { name: "a.ll", module }, &Options::default()).check().is_empty());
}

#[test]
fn each_set_of_a_kernel_needs_a_member() {
    let kernel =
        format!("{SPIR}define spir_kernel void @k() \"calls-indirectly\"=\"_ZTSv,_ZTS4Slow\" {{ ret void }}");
    let member = |name: &str, set: &str| {
        format!("define void @{name}() \"indirectly-callable\"=\"{set}\" {{ ret void }}\n")
    };
    let [finding] = &link(&[kernel.clone(), [SPIR, &member("f", "_ZTSv")].concat()])[..] else { panic!() };
    assert_eq!((finding.rule, finding.title.contains("the set `Slow`")), ("empty-virtual-set", true));
    assert!(link(&[kernel, [SPIR, &member("f", "_ZTSv"), &member("g", "_ZTS4Slow")].concat()]).is_empty());
}

#[test]
fn a_delta_form_keeps_what_the_processor_lacks() {
    let delta = |list: &str| {
        let text = format!(
            "{AMDGPU}define void @f() \"target-cpu\"=\"gfx1030\" \"target-features\"=\"{list}\" {{ ret void }}"
        );
        link(&[text])
            .pop()
            .map(|finding| (finding.evidence["delta"].clone(), finding.evidence["bytes_saved"].clone()))
    };
    assert_eq!(
        delta("+dpp,+wavefrontsize64,-dl-insts"),
        Some(("+wavefrontsize64,-dl-insts".into(), Evidence::Number(5)))
    );
    assert_eq!(delta("+wavefrontsize64,+not-known-yet"), None);
}
