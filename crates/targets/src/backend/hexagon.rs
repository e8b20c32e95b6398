//! Hexagon: the versions of the HVX vector extension.

use super::or;
use crate::Request;
use crate::builder::Builder;

pub(super) fn resolve<'a>(builder: &mut Builder<'a>, request: &Request<'a>) {
    let cpu: &str = or(request.named_cpu(), if builder.llvm < 20 { "hexagonv60" } else { "hexagonv68" });
    builder.start(cpu, cpu);
    builder.list(request.features);

    let list: &str = request.features.unwrap_or_default();
    let items = || list.split(',').rev();
    let listed: Option<&str> = items().find(|item| item.starts_with("+hvxv"));
    let switch: Option<&str> = items().find(|item| item.starts_with("+hvx") || *item == "-hvx");
    let floats: bool = match listed.or(switch) {
        Some("+hvx") => newest(builder, "v") >= Some(68),
        Some(item) => item.strip_prefix("+hvxv").and_then(|version| version.parse::<u32>().ok()) >= Some(68),
        None => false,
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
}

/// The highest N among the features that are on and are named `prefix` N.
fn newest(builder: &Builder<'_>, prefix: &str) -> Option<u32> {
    builder.names().filter_map(|name| name.strip_prefix(prefix)?.parse().ok()).max()
}
