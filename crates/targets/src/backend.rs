//! What each back end adds to its tables: default processors, features implied by the triple, and bits
//! that it ties together. `cargo xtask conformance` compares the result with real subtargets.

mod amdgpu;
mod arm;
mod hexagon;
mod riscv;
mod x86;

use crate::builder::Builder;
use crate::{Arch, NoData, Request};

pub(crate) fn resolve<'a>(
    arch: Arch,
    builder: &mut Builder<'a>,
    request: &Request<'a>,
) -> Result<(), NoData> {
    match arch {
        Arch::X86 => x86::resolve(builder, request),
        Arch::Amdgpu => amdgpu::resolve(builder, request)?,
        Arch::Arm => arm::resolve(builder, request)?,
        Arch::Hexagon => hexagon::resolve(builder, request)?,
        Arch::RiscV => riscv::resolve(builder, request),
        Arch::AArch64 => aarch64(builder, request),
        Arch::PowerPc => powerpc(builder, request),
        Arch::Wasm => wasm(builder, request),
        Arch::SystemZ => systemz(builder, request),
        Arch::LoongArch => loongarch(builder, request),
        Arch::Mips => mips(builder, request),
        Arch::Sparc => sparc(builder, request),
        Arch::Nvptx | Arch::Bpf | Arch::SpirV => machine_only(arch, builder, request),
        Arch::NoBackend | Arch::Unknown => builder.cpu = request.named_cpu(),
    }
    Ok(())
}

impl<'a> Request<'a> {
    /// The target machine's processor; empty when it has none.
    fn machine(&self) -> &'a str {
        self.machine_cpu.filter(|&cpu| cpu != "generic").unwrap_or_default()
    }

    /// The function's processor, else the machine's; empty when neither has one.
    fn named_cpu(&self) -> &'a str {
        self.cpu.unwrap_or(self.machine())
    }

    /// The tuning that the function names, else that of `cpu`.
    fn tune_or(&self, cpu: &'a str) -> &'a str {
        or(self.tune.unwrap_or(self.named_cpu()), cpu)
    }
}

fn or<'a>(name: &'a str, default: &'a str) -> &'a str {
    if name.is_empty() { default } else { name }
}

fn specific_or<'a>(name: &'a str, default: &'a str) -> &'a str {
    if name == "generic" { default } else { or(name, default) }
}

fn aarch64<'a>(builder: &mut Builder<'a>, request: &Request<'a>) {
    let machine: &str = or(request.machine(), if builder.triple.arch == "arm64e" { "apple-a12" } else { "" });
    let cpu: &str = or(request.cpu.unwrap_or(machine), "generic");
    builder.start(cpu, request.tune_or(cpu));
    builder.list(request.features);
}

fn powerpc<'a>(builder: &mut Builder<'a>, request: &Request<'a>) {
    let aix: bool = builder.triple.has("aix");
    let default: &str = match builder.triple.arch {
        "powerpc64le" | "ppc64le" => "ppc64le",
        "powerpcspe" => "e500",
        _ if builder.llvm < 20 => "generic",
        _ if aix => "pwr7",
        "powerpc64" | "ppc64" => "ppc64",
        _ => "ppc",
    };
    let cpu: &str = specific_or(request.named_cpu(), default);
    builder.start(cpu, if builder.llvm < 16 { cpu } else { request.tune_or(cpu) });
    builder.add_if(aix, "+aix");
    builder.add_if(builder.triple.is_64_bit(), "+64bit");
    // What -O2 adds. A function's own list can take them away.
    builder.add("+crbits,+invariant-function-descriptors");
    builder.list(request.features);
    builder.add_if(request.soft_float, "-hard-float");
}

fn wasm<'a>(builder: &mut Builder<'a>, request: &Request<'a>) {
    let cpu: &str = or(request.named_cpu(), "generic");
    builder.start(cpu, cpu);
    builder.list(request.features);
    if (20..=22).contains(&builder.llvm) {
        let ties: [(&str, &str); 3] = [
            ("bulk-memory", "bulk-memory-opt"),
            ("gc", "call-indirect-overlong"),
            ("reference-types", "call-indirect-overlong"),
        ];
        for (feature, implied) in ties {
            if builder.has(feature) {
                builder.set(implied, true);
            }
        }
    }
}

fn systemz<'a>(builder: &mut Builder<'a>, request: &Request<'a>) {
    let cpu: &str = or(request.named_cpu(), "generic");
    builder.start(cpu, request.tune_or(cpu));
    builder.list(request.features);
    builder.add_if(request.soft_float, "+soft-float");
    builder.add_if(request.backchain, "+backchain");
}

fn loongarch<'a>(builder: &mut Builder<'a>, request: &Request<'a>) {
    let default: &str = if builder.triple.is_64_bit() { "generic-la64" } else { "generic-la32" };
    let cpu: &str = specific_or(request.named_cpu(), default);
    builder.start(cpu, request.tune_or(cpu));
    builder.list(request.features);
}

fn mips<'a>(builder: &mut Builder<'a>, request: &Request<'a>) {
    let wide: bool = builder.triple.is_64_bit() || builder.triple.arch.starts_with("mipsn32");
    let default: &str = match (wide, builder.triple.arch.contains("r6")) {
        (false, false) => "mips32",
        (false, true) => "mips32r6",
        (true, false) => "mips64",
        (true, true) => "mips64r6",
    };
    let cpu: &str = specific_or(request.named_cpu(), default);
    builder.start(cpu, cpu);
    builder.list(request.features);
    for (switch, on, off) in
        [(request.mips16, "+mips16", "-mips16"), (request.micromips, "+micromips", "-micromips")]
    {
        builder.add(switch.map_or("", |enabled| if enabled { on } else { off }));
    }
    builder.add_if(request.soft_float, "+soft-float");
}

fn sparc<'a>(builder: &mut Builder<'a>, request: &Request<'a>) {
    let cpu: &str = or(request.named_cpu(), if builder.triple.is_64_bit() { "v9" } else { "v8" });
    builder.start(cpu, if builder.llvm < 18 { cpu } else { request.tune_or(cpu) });
    builder.list(request.features);
    if builder.triple.is_64_bit() {
        builder.set("64bit", true);
    }
    builder.add_if(request.soft_float, "+soft-float");
}

/// These back ends have one subtarget, the machine's, whatever a function says.
fn machine_only<'a>(arch: Arch, builder: &mut Builder<'a>, request: &Request<'a>) {
    let default: &str = match (arch, builder.llvm) {
        (Arch::Nvptx, ..=15) => "sm_20",
        (Arch::Nvptx, ..=22) => "sm_30",
        (Arch::Nvptx, _) => "sm_75",
        _ => "",
    };
    let cpu: &str = or(request.machine(), default);
    builder.start(cpu, cpu);
}
