//! Facts about real subtargets. `cargo xtask conformance` checks many more against LLVM itself.

use inlinewhy_targets::{Arch, FeatureSet, NEWEST_LLVM, OLDEST_LLVM, Origin, Policy, Request, Target};

const X86: &str = "x86_64-unknown-linux-gnu";
const AMDGPU: &str = "amdgcn-amd-amdhsa";

fn request<'a>(cpu: &'a str, features: &'a str) -> Request<'a> {
    let attribute = |name: &str| match name {
        "target-cpu" => Some(cpu).filter(|cpu| !cpu.is_empty()),
        "target-features" => Some(features),
        _ => None,
    };
    Request::new(attribute, None)
}

fn bits(target: &Target, cpu: &str, features: &str) -> FeatureSet {
    target.resolve(&request(cpu, features)).unwrap().features
}

fn names(target: &Target, set: FeatureSet) -> Vec<&'static str> {
    set.iter().map(|feature| target.name(feature)).collect()
}

#[test]
fn back_ends_add_and_remove_what_llvm_does() {
    let cases = [
        (X86, 22, "x86-64", "+avx2", "+avx +sse4.2 +64bit-mode -fma -popcnt"),
        (X86, 22, "haswell", "-avx,+avx", "+avx +sse4.2 -avx2"),
        (X86, 21, "haswell", "avx2", "+avx -avx2"),
        (X86, 19, "x86-64", "+avx512f", "+evex512"),
        (X86, 19, "haswell", "+avx512f", "-evex512"),
        (X86, 22, "x86-64", "+avx512f", "-evex512"),
        ("x86_64-unknown-linux-gnux32", 22, "", "", "+x32"),
        ("i686-unknown-linux-gnu", 20, "", "+egpr,+uintr", "+32bit-mode -sse2 -egpr -uintr"),
        (AMDGPU, 19, "gfx1030", "", "+wavefrontsize32 -wavefrontsize64"),
        (AMDGPU, 22, "gfx1030", "+wavefrontsize64", "+wavefrontsize64 -wavefrontsize32"),
        (AMDGPU, 22, "gfx90a", "-dpp,+dpp", "+dpp -gfx9"),
        (AMDGPU, 17, "generic", "", "+flat-for-global"),
        ("amdgpu9.0a-amd-amdhsa", 23, "", "", "+gfx90a-insts"),
        ("arm64-apple-macosx", 20, "cyclone", "", "+neon +aes"),
        ("thumbv7em-none-unknown-eabihf", 18, "", "", "+thumb-mode +dsp +mclass"),
        ("riscv64-unknown-linux-gnu", 22, "", "+zca", "+64bit -c"),
        ("riscv64-unknown-linux-gnu", 23, "", "+zca", "+c"),
        ("riscv32-unknown-unknown-elf", 23, "", "+c,+d", "+zcd +zcf"),
        ("powerpc64-ibm-aix7.2.0.0", 19, "", "", "+aix +64bit -vsx"),
        ("powerpc64-ibm-aix7.2.0.0", 20, "", "", "+vsx"),
        ("wasm32-unknown-unknown", 22, "mvp", "+gc", "+call-indirect-overlong -reference-types"),
        ("hexagon-unknown-linux-musl", 21, "hexagonv68", "+hvx-length128b", "+hvxv68 +hvx-qfloat"),
        ("sparc64-unknown-linux-gnu", 22, "ma2080", "", "+64bit -v9"),
    ];
    for (triple, llvm, cpu, features, expected) in cases {
        let target = Target::new(triple, llvm).unwrap();
        let found = bits(&target, cpu, features);
        for (sign, name) in expected.split(' ').map(|item| item.split_at(1)) {
            let feature = target.feature(name).unwrap();
            assert_eq!(found.contains(feature), sign == "+", "{name} on {triple} {llvm} {cpu} {features}");
        }
    }
}

#[test]
fn each_class_conflicts_in_its_own_direction() {
    let cases = [
        (X86, 22, "fma4", true, false),
        (X86, 22, "cx16", false, false),
        (X86, 23, "cx16", true, false),
        ("aarch64-unknown-linux-gnu", 21, "execute-only", false, true),
        ("armv7-unknown-linux-gnueabihf", 22, "thumb-mode", true, true),
    ];
    for (triple, llvm, name, on_callee, on_caller) in cases {
        let target = Target::new(triple, llvm).unwrap();
        let (with, without) = (FeatureSet::from_iter(target.feature(name)), FeatureSet::default());
        assert_eq!(target.conflict(&without, &with).missing == with, on_callee, "{name}");
        assert_eq!(target.conflict(&with, &without).extra == with, on_caller, "{name}");
    }
}

#[test]
fn a_feature_is_traced_to_what_the_user_wrote() {
    let target = Target::new(X86, 22).unwrap();
    let mut request = request("x86-64-v2", "+avx,+avx2,+sse4.2");
    (request.tune, request.soft_float) = (Some("znver3"), true);
    let origin = |name: &str| target.origin(&request, target.feature(name).unwrap());
    assert_eq!(origin("avx"), Origin::List("avx2"));
    assert_eq!(origin("sse4.2"), Origin::Cpu("x86-64-v2".into()));
    assert_eq!(origin("sbb-dep-breaking"), Origin::Tune("znver3".into()));
    assert_eq!(origin("soft-float"), Origin::SoftFloat);
    assert_eq!(origin("64bit-mode"), Origin::Backend);
    assert!(target.is_tuning(target.feature("sbb-dep-breaking").unwrap()));
    assert!(!target.is_tuning(target.feature("avx").unwrap()));
    let added = bits(&target, "x86-64", "+avx2,+fma") - bits(&target, "x86-64", "");
    assert_eq!(names(&target, target.roots(&added)), ["avx2", "fma"]);
}

#[test]
fn unknown_names_are_ignored_and_noted() {
    let target = Target::new(X86, 15).unwrap();
    let found = target.resolve(&request("znver9", "+AVX,,-egpr,+#1")).unwrap();
    assert_eq!(found.unknown_cpu.as_deref(), Some("znver9"));
    assert_eq!(found.unknown_features, ["AVX", "egpr", "#1"].map(Box::from));
    assert_eq!(names(&target, found.features), ["64bit-mode", "sse", "sse2"]);
}

#[test]
fn what_was_not_measured_is_no_data() {
    let why = |triple: &str, llvm: u32| Target::new(triple, llvm).unwrap_err().to_string();
    assert_eq!(why("avr-unknown-unknown", 22), "there is no data for the target avr-unknown-unknown");
    assert!(why(X86, NEWEST_LLVM + 1).starts_with("there is data for LLVM 15 to"));
    assert!(Target::new("armv99-none-eabi", 22).unwrap().resolve(&Request::default()).is_err());
}

#[test]
fn every_release_has_its_tables() {
    for llvm in OLDEST_LLVM..=NEWEST_LLVM {
        let policy = |triple: &str| Target::new(triple, llvm).unwrap().policy();
        assert_eq!(policy(X86), Policy::Features);
        assert_eq!(policy("nvptx64-nvidia-cuda"), Policy::Anything);
        assert_eq!(policy(""), Policy::SameText);
        assert_eq!(policy("spirv64"), if llvm < 20 { Policy::SameText } else { Policy::Anything });
        assert_eq!(policy("riscv64"), if llvm < 19 { Policy::SameText } else { Policy::Features });
        let target = Target::new(X86, llvm).unwrap();
        assert!(target.processors().any(|cpu| cpu == "haswell"));
        assert!(target.is_library_function("memcpy") && !target.is_library_function("main"));
    }
    assert_eq!(Arch::of_triple("arm64_32-apple-watchos"), Arch::AArch64);
    assert_eq!(Arch::of_triple("armebv7r-none-eabi"), Arch::Arm);
}
