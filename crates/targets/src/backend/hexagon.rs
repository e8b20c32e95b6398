//! Hexagon: the versions of the HVX vector extension.

use super::or;
use crate::builder::Builder;
use crate::{NoData, Request};

pub(super) fn resolve<'a>(builder: &mut Builder<'a>, request: &Request<'a>) -> Result<(), NoData> {
    let cpu: &str = or(request.named_cpu(), if builder.llvm < 20 { "hexagonv60" } else { "hexagonv68" });
    if builder.processor(cpu).is_none() {
        return Err(NoData(format!("LLVM's behaviour is undefined for the unknown Hexagon processor {cpu}")));
    }
    builder.start(cpu, cpu);
    builder.add_if(request.unsafe_fp_math, "+unsafe-fp");
    builder.list(request.features);

    let list: &str = request.features.unwrap_or_default();
    let items = || list.split(',').rev();
    let listed: Option<&str> = items().find(|item| item.starts_with("+hvxv"));
    let switch: Option<&str> = items().find(|item| item.starts_with("+hvx") || *item == "-hvx");
    let floats: bool = match listed.or(switch) {
        None | Some("-hvx") => false,
        Some(item) => number(item.strip_prefix("+hvxv").or(cpu.strip_prefix("hexagonv"))) >= Some(68),
    };
    if floats && !items().any(|item| matches!(item, "+hvx-qfloat" | "-hvx-qfloat")) {
        builder.add("+hvx-qfloat");
    }

    // HVX without a version gets every version up to the processor's.
    let hvx: bool = ["hvx", "hvx-length64b", "hvx-length128b"].iter().any(|name| builder.has(name));
    if hvx && newest(builder, "hvxv").is_none() {
        for version in 60..=newest(builder, "v").unwrap_or_default() {
            builder.set(&format!("hvxv{version}"), true);
        }
    }
    Ok(())
}

fn number(text: Option<&str>) -> Option<u32> {
    text?.trim_end_matches('t').parse().ok()
}

/// The highest N among the features that are on and are named `prefix` N.
fn newest(builder: &Builder<'_>, prefix: &str) -> Option<u32> {
    builder.names().filter_map(|name| name.strip_prefix(prefix)?.parse().ok()).max()
}
