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
    let cpu: &str = request.cpu.unwrap_or(or(request.machine(), if hsa { "generic-hsa" } else { "generic" }));
    builder.start(cpu, cpu);
    builder.add("+promote-alloca,+load-store-opt,+enable-ds128,+enable-prt-strict-null");
    if hsa {
        builder.add("+flat-for-global,+unaligned-access-mode,+trap-handler");
    }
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
        if generation >= Some(8) {
            builder.set("flat-for-global", true);
        }
        if !builder.has("flat-address-space") {
            builder.set("flat-for-global", false);
        }
    }
    Ok(())
}
