//! What a target triple says.

/// One of LLVM's back ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Arch {
    /// x86, with 16, 32 or 64 bits.
    X86,
    /// AMD's GPUs from GCN on.
    Amdgpu,
    /// 64-bit Arm.
    AArch64,
    /// 32-bit Arm and Thumb.
    Arm,
    /// RISC-V.
    RiscV,
    /// PowerPC.
    PowerPc,
    /// WebAssembly.
    Wasm,
    /// NVIDIA's GPUs.
    Nvptx,
    /// IBM Z.
    SystemZ,
    /// Hexagon.
    Hexagon,
    /// LoongArch.
    LoongArch,
    /// MIPS.
    Mips,
    /// SPARC.
    Sparc,
    /// BPF.
    Bpf,
    /// SPIR-V.
    SpirV,
    /// SPIR, or no triple at all: LLVM has no back end.
    NoBackend,
    /// A triple we have no data for.
    Unknown,
}

impl Arch {
    /// The back end that LLVM picks for a triple.
    pub fn of_triple(triple: &str) -> Arch {
        let name: &str = triple.split('-').next().unwrap_or_default();
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
        match name {
            "" | "unknown" | "spir" | "spir64" => Arch::NoBackend,
            "i386" | "i486" | "i586" | "i686" | "i786" | "i886" | "i986" => Arch::X86,
            "x86_64" | "x86_64h" | "amd64" => Arch::X86,
            "aarch64" | "aarch64_be" | "aarch64_32" | "arm64" | "arm64e" | "arm64ec" | "arm64_32" => {
                Arch::AArch64
            }
            "riscv32" | "riscv64" => Arch::RiscV,
            "powerpc" | "powerpcle" | "powerpcspe" | "powerpc64" | "powerpc64le" => Arch::PowerPc,
            "ppc" | "ppcle" | "ppc32" | "ppc32le" | "ppc64" | "ppc64le" => Arch::PowerPc,
            "wasm32" | "wasm64" => Arch::Wasm,
            "nvptx" | "nvptx64" => Arch::Nvptx,
            "s390x" | "systemz" => Arch::SystemZ,
            "hexagon" => Arch::Hexagon,
            "loongarch32" | "loongarch64" => Arch::LoongArch,
            "sparc" | "sparcel" | "sparcv9" | "sparc64" => Arch::Sparc,
            "bpf" | "bpfel" | "bpfeb" | "bpf_le" | "bpf_be" => Arch::Bpf,
            _ if starts(&["amdgcn", "amdgpu"]) => Arch::Amdgpu,
            _ if starts(&["arm", "thumb", "xscale"]) && !starts(&["arm64"]) => Arch::Arm,
            _ if starts(&["mips"]) => Arch::Mips,
            _ if starts(&["spirv"]) => Arch::SpirV,
            _ => Arch::Unknown,
        }
    }

    /// The name that people use.
    pub fn name(self) -> &'static str {
        match self {
            Arch::X86 => "x86",
            Arch::Amdgpu => "AMDGPU",
            Arch::AArch64 => "AArch64",
            Arch::Arm => "Arm",
            Arch::RiscV => "RISC-V",
            Arch::PowerPc => "PowerPC",
            Arch::Wasm => "WebAssembly",
            Arch::Nvptx => "NVPTX",
            Arch::SystemZ => "SystemZ",
            Arch::Hexagon => "Hexagon",
            Arch::LoongArch => "LoongArch",
            Arch::Mips => "MIPS",
            Arch::Sparc => "SPARC",
            Arch::Bpf => "BPF",
            Arch::SpirV => "SPIR-V",
            Arch::NoBackend => "a target without a back end",
            Arch::Unknown => "an unknown target",
        }
    }
}

/// A triple, split at its first hyphen.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Triple<'t> {
    pub(crate) arch: &'t str,
    rest: &'t str,
}

impl<'t> Triple<'t> {
    pub(crate) fn new(text: &'t str) -> Triple<'t> {
        let (arch, rest): (&str, &str) = text.split_once('-').unwrap_or((text, ""));
        Triple { arch, rest }
    }

    /// Whether the vendor, system or environment is `name`, with or without a version.
    pub(crate) fn has(self, name: &str) -> bool {
        self.rest.split('-').any(|part| part.starts_with(name))
    }

    pub(crate) fn is_darwin(self) -> bool {
        ["darwin", "macos", "ios", "tvos", "watchos", "driverkit", "xros", "visionos"]
            .iter()
            .any(|os| self.has(os))
    }

    pub(crate) fn is_64_bit(self) -> bool {
        self.arch.contains("64") || self.arch == "sparcv9"
    }
}
