//! Random triples, processors, tunings and feature lists.

use std::collections::BTreeSet;

use fastrand::Rng;
use inlinewhy_targets::{Arch, Request, Target};

use super::pair::Profile;
use crate::toolchain::VERSIONS;

/// Each target's name, its share of the pairs, and its triples. `@N` marks a triple's first release.
pub const TARGETS: [(&str, usize, &str); 16] = [
    (
        "x86",
        8,
        "x86_64-unknown-linux-gnu i686-unknown-linux-gnu x86_64-pc-windows-msvc x86_64-apple-macosx13.0.0 \
      i686-pc-windows-msvc x86_64-unknown-linux-gnux32 x86_64h-apple-macosx i386-unknown-linux-code16 \
      x86_64-unknown-linux-musl x86_64-unknown-none-elf",
    ),
    (
        "amdgpu",
        4,
        "amdgcn-amd-amdhsa amdgcn-amd-amdhsa amdgcn-amd-amdpal amdgcn-mesa-mesa3d amdgcn-- \
      amdgpu9.0a-amd-amdhsa@23 amdgpu10.30-amd-amdhsa@23 amdgpu11-amd-amdhsa@23 amdgpu-amd-amdhsa@23 \
      amdgpu6-amd-amdpal@23 amdgpu7-amd-amdhsa@23 amdgpu8-amd-amdhsa@23 amdgpu9.4-amd-amdhsa@23",
    ),
    (
        "aarch64",
        4,
        "aarch64-unknown-linux-gnu arm64-apple-macosx14.0.0 aarch64-pc-windows-msvc arm64e-apple-ios \
      aarch64_be-unknown-linux-gnu arm64_32-apple-watchos aarch64-unknown-linux-android arm64ec-pc-windows-msvc@16",
    ),
    (
        "arm",
        3,
        "armv7-unknown-linux-gnueabihf thumbv7em-none-unknown-eabihf arm-unknown-linux-gnueabi \
      thumbv6m-none-unknown-eabi thumbv7m-none-unknown-eabi thumbv8m.main-none-unknown-eabi armv6m-none-unknown-eabi \
      thumbv8m.base-none-unknown-eabi thumbv8.1m.main-none-unknown-eabi armv8a-unknown-linux-gnueabihf \
      armv8.2a-unknown-linux-gnueabihf armv9a-none-unknown-eabi armv8r-none-unknown-eabihf armebv7r-none-unknown-eabi \
      armv4t-none-unknown-eabi armv5te-unknown-linux-gnueabi armv6-unknown-linux-gnueabihf armv7m-none-unknown-eabi \
      armv6kz-unknown-linux-gnueabihf thumbv7-pc-windows-msvc thumbv7s-apple-ios thumbv7k-apple-watchos \
      armv7ve-unknown-linux-gnueabihf armv7l-unknown-linux-gnueabihf thumb-none-unknown-eabi armv7-unknown-linux-android",
    ),
    ("riscv", 3, "riscv64-unknown-linux-gnu riscv32-unknown-unknown-elf"),
    (
        "powerpc",
        3,
        "powerpc64le-unknown-linux-gnu powerpc64-unknown-linux-gnu powerpc-unknown-linux-gnu \
      powerpc64-ibm-aix7.2.0.0 powerpc-ibm-aix7.2.0.0 powerpcle-unknown-linux-gnu powerpcspe-unknown-linux-gnu",
    ),
    (
        "wasm",
        2,
        "wasm32-unknown-unknown wasm64-unknown-unknown wasm32-unknown-wasi wasm32-unknown-emscripten",
    ),
    ("systemz", 1, "s390x-unknown-linux-gnu s390x-ibm-zos"),
    ("hexagon", 1, "hexagon-unknown-linux-musl hexagon-unknown-unknown-elf"),
    ("loongarch", 1, "loongarch64-unknown-linux-gnu loongarch32-unknown-unknown-elf"),
    (
        "mips",
        1,
        "mips-unknown-linux-gnu mips64el-unknown-linux-gnuabi64 mipsel-unknown-linux-gnu \
      mipsisa32r6-unknown-linux-gnu mipsisa64r6el-unknown-linux-gnuabi64 mips64-unknown-linux-gnuabin32",
    ),
    (
        "sparc",
        1,
        "sparcv9-sun-solaris sparc-unknown-linux-gnu sparc64-unknown-linux-gnu sparcel-unknown-unknown-elf",
    ),
    ("bpf", 1, "bpfel bpfeb"),
    ("nvptx", 1, "nvptx64-nvidia-cuda nvptx-nvidia-cuda"),
    ("spirv", 1, "spirv64-unknown-unknown spirv32-unknown-unknown"),
    ("spir", 1, "spir64-unknown-unknown spir-unknown-unknown"),
];

/// Features that back ends treat specially, and so are drawn more often.
const NOTABLE: &str = "sse sse2 sse4.2 avx avx2 avx512f avx512vl avx512bw avx512fp16 evex512 avx10.1-256 avx10.1-512 \
    avx10.1 prefer-256-bit prefer-128-bit soft-float x87 mmx egpr wavefrontsize32 wavefrontsize64 xnack sramecc cumode \
    flat-for-global flat-address-space gfx9 gfx10 gfx12 dpp sve sve2 sme sme2 neon fp-armv8 execute-only thumb-mode mve \
    c zca zcf zcd zce zcb zcmp zcmt f d v m a altivec vsx mma paired-vector-memops hard-float bulk-memory gc \
    reference-types simd128 experimental-y hvx hvxv68 hvxv66 hvx-length128b hvx-qfloat vector lsx lasx";

pub fn pick<T: Clone>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())].clone()
}

pub fn chance(rng: &mut Rng, percent: u32) -> bool {
    rng.u32(..100) < percent
}

/// One of the space-separated words that this release knows; `@N` marks a word's first release.
pub fn word(rng: &mut Rng, words: &'static str, llvm: u32) -> &'static str {
    pick(rng, &known(words, llvm))
}

pub fn known(words: &'static str, llvm: u32) -> Vec<&'static str> {
    let first = |since: &str| since.parse().unwrap_or(0);
    (words.split_whitespace().map(|word| word.split_once('@').unwrap_or((word, ""))))
        .filter_map(|(word, since)| (first(since) <= llvm).then_some(word))
        .collect()
}

/// What one target's profiles are drawn from.
pub struct Profiles<'t> {
    target: &'t Target,
    llvm: u32,
    processors: Vec<&'static str>,
    features: Vec<&'static str>,
    notable: Vec<&'static str>,
}

impl<'t> Profiles<'t> {
    pub fn new(target: &'t Target, triple: &str, llvm: u32) -> Profiles<'t> {
        // Names from every release, since one that LLVM does not list may still mean something to it.
        let releases: Vec<Target> = VERSIONS.filter_map(|llvm| Target::new(triple, llvm).ok()).collect();
        let features: BTreeSet<&str> =
            releases.iter().flat_map(|other| other.features().map(|feature| other.name(feature))).collect();
        let names = features.into_iter().filter(|name| !name.starts_with('#'));
        let notable = NOTABLE.split_whitespace().filter(|name| target.feature(name).is_some());
        // Hexagon's back end reaches `llvm_unreachable` on a processor that it does not know.
        let processors: BTreeSet<&str> = match target.arch() {
            Arch::Hexagon => target.processors().collect(),
            _ => releases.iter().flat_map(Target::processors).chain(["no-such-cpu"]).collect(),
        };
        Profiles {
            target,
            llvm,
            processors: processors.into_iter().collect(),
            features: names.chain(["no-such-feature"]).collect(),
            notable: notable.chain(["no-such-feature"]).collect(),
        }
    }

    pub fn processor(&self, rng: &mut Rng) -> String {
        match rng.u32(..40) {
            0 => "",
            1..=3 => "generic",
            4..=15 if self.target.arch() == Arch::X86 => {
                word(rng, "x86-64 x86-64 x86-64-v3 x86-64-v4 skylake-avx512 znver3 pentium4 knl", self.llvm)
            }
            _ => pick(rng, &self.processors),
        }
        .into()
    }

    fn feature(&self, rng: &mut Rng) -> String {
        let names: &[&str] = if chance(rng, 50) { &self.notable } else { &self.features };
        let sign: &str = match rng.u32(..100) {
            0 if self.llvm < 22 => "",
            ..=25 => "-",
            _ => "+",
        };
        format!("{sign}{}", pick(rng, names))
    }

    /// A profile and its near relatives, among which the verdicts are the least obvious.
    pub fn family(&self, rng: &mut Rng, size: usize) -> Vec<Profile> {
        let mut first: Profile =
            Profile { cpu: chance(rng, 85).then(|| self.processor(rng)), ..Profile::default() };
        (0..rng.u32(..4)).for_each(|_| self.change(rng, &mut first));
        let mut family: Vec<Profile> = vec![first];
        while family.len() < size {
            let mut relative: Profile = pick(rng, &family);
            (0..rng.u32(1..3)).for_each(|_| self.change(rng, &mut relative));
            family.push(relative);
        }
        // LLVM caches subtargets under the processor, tuning and list run together, on SPARC without the
        // tuning. Of two functions with one key, the first decides for both. An unknown feature parts them.
        for profile in &mut family {
            if let Some(tune) =
                profile.tune.as_ref().filter(|tune| tune.is_empty() || self.target.arch() == Arch::Sparc)
            {
                profile.features.get_or_insert_default().push(format!("+tuned-for-{tune}"));
            }
        }
        family
    }

    fn change(&self, rng: &mut Rng, profile: &mut Profile) {
        match rng.u32(..40) {
            0..=2 => profile.cpu = chance(rng, 80).then(|| self.processor(rng)),
            3..=6 => profile.tune = chance(rng, 90).then(|| self.processor(rng)),
            7 => profile.soft_float ^= true,
            8 => profile.features = chance(rng, 50).then(Vec::new),
            9 => rng.shuffle(profile.features.get_or_insert_default()),
            // The processor's features spelled out, as front ends write them.
            10 => {
                let request: Request<'_> = Request::new(|_| None, profile.cpu.as_deref());
                let features =
                    self.target.resolve(&request).into_iter().flat_map(|found| found.features.iter());
                let names =
                    features.map(|feature| self.target.name(feature)).filter(|name| !name.starts_with('#'));
                profile.features = Some(names.map(|name| format!("+{name}")).collect());
            }
            11..=20 if self.target.arch() == Arch::X86 => {
                let key: &str = word(rng, "min-legal-vector-width prefer-vector-width", self.llvm);
                let width: &str = word(rng, "0 128 256 256 256 512 512 1024 384 none", self.llvm);
                profile.others.retain(|other| !other.contains(key));
                profile.others.push(format!("\"{key}\"=\"{width}\""));
            }
            11..=13 => {
                let attribute: &str = match self.target.arch() {
                    Arch::Mips => word(rng, r#""mips16" "nomips16" "micromips" "nomicromips""#, self.llvm),
                    Arch::SystemZ => "\"backchain\"",
                    Arch::Hexagon => "\"unsafe-fp-math\"=\"true\"",
                    Arch::AArch64 => word(rng, "vscale_range(1,16) vscale_range(2,2)", self.llvm),
                    Arch::RiscV => word(rng, "vscale_range(2,1024) vscale_range(4,4)", self.llvm),
                    _ => return,
                };
                profile.others = vec![attribute.into()];
            }
            _ => profile.features.get_or_insert_default().push(self.feature(rng)),
        }
    }
}
