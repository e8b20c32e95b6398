//! AMDGPU: default features, the wave size, and flat addressing.

use super::or;
use crate::builder::Builder;
use crate::{NoData, Request};

const WAVE_SIZES: [&str; 3] = ["wavefrontsize16", "wavefrontsize32", "wavefrontsize64"];
/// The features that name a generation, with its number.
const GENERATIONS: [(&str, u32); 8] = [
    ("gfx13", 13),
    ("gfx12", 12),
    ("gfx11", 11),
    ("gfx10", 10),
    ("gfx9", 9),
    ("volcanic-islands", 8),
    ("sea-islands", 7),
    ("southern-islands", 6),
];

pub(super) fn resolve<'a>(builder: &mut Builder<'a>, request: &Request<'a>) -> Result<(), NoData> {
    let hsa: bool = builder.triple.has("amdhsa");
    let default: &str = processor_of_triple(builder)?.unwrap_or(if hsa { "generic-hsa" } else { "generic" });
    let cpu: &str = request.cpu.unwrap_or(or(request.machine(), default));
    builder.start(cpu, cpu);
    builder.add("+promote-alloca,+load-store-opt,+enable-ds128,+enable-prt-strict-null");
    builder.add_if(hsa, "+flat-for-global,+unaligned-access-mode,+trap-handler");
    let list: &str = request.features.unwrap_or_default();
    let lowercase: String = list.to_ascii_lowercase();
    if lowercase.contains("+wavefrontsize") {
        for size in WAVE_SIZES.into_iter().filter(|size| !lowercase.contains(size)) {
            builder.add(&format!("-{size}"));
        }
    }
    builder.list(request.features);

    let generation: Option<u32> =
        GENERATIONS.iter().find(|(name, _)| builder.has(name)).map(|&(_, number)| number);
    let default_wave32: bool = match builder.llvm {
        ..=18 => false,
        19 => true,
        _ => generation.is_some(),
    };
    if default_wave32 && !builder.has("wavefrontsize32") && !builder.has("wavefrontsize64") {
        builder.set("wavefrontsize32", true);
    }
    if !list.contains("flat-for-global") {
        match generation.unwrap_or(if hsa { 7 } else { 6 }) {
            6 => builder.set("flat-for-global", false),
            7 => {}
            _ => builder.set("flat-for-global", true),
        }
    }
    Ok(())
}

/// From LLVM 23 a triple can name a processor, as `amdgpu9.0a` does, or a family, as `amdgpu10.3` does.
fn processor_of_triple(builder: &Builder<'_>) -> Result<Option<&'static str>, NoData> {
    let arch: &str = builder.triple.arch;
    let Some(version) = arch.strip_prefix("amdgpu") else { return Ok(None) };
    let name: String = match version.split_once('.') {
        _ if builder.llvm < 23 => return Err(NoData(format!("LLVM {} does not know {arch}", builder.llvm))),
        None if version.is_empty() => return Ok(None),
        None if version == "8" => "gfx801".into(),
        None if matches!(version, "6" | "7") => format!("gfx{version}00"),
        None => format!("gfx{version}-generic"),
        Some((major, minor)) if minor.len() == 1 => format!("gfx{major}-{minor}-generic"),
        Some((major, minor)) => format!("gfx{major}{minor}"),
    };
    builder
        .processor(&name)
        .map(Some)
        .ok_or_else(|| NoData(format!("there is no data for the target {arch}")))
}
