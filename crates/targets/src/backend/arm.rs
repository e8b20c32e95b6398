//! 32-bit Arm: the architecture and the instruction set that the triple names.

use super::or;
use crate::builder::Builder;
use crate::{NoData, Request};

pub(super) fn resolve<'a>(builder: &mut Builder<'a>, request: &Request<'a>) -> Result<(), NoData> {
    let name: &str = builder.triple.arch;
    let version: &str = name.trim_start_matches("arm").trim_start_matches("thumb");
    let version: &str = version.trim_start_matches("eb").trim_end_matches("eb");
    let architecture: String = architecture(version)
        .ok_or_else(|| NoData(format!("there is no data for the Arm architecture {name}")))?;
    let default: &str = match version {
        "v7s" if builder.triple.is_darwin() => "swift",
        "v7k" if builder.triple.is_darwin() => "cortex-a7",
        _ => "generic",
    };
    let cpu: &str = or(request.named_cpu(), default);
    builder.start(cpu, cpu);
    if cpu == "generic" {
        builder.add(&format!("+{architecture}"));
    }
    // ARMv6-M has no other instruction set, whatever the triple calls it.
    builder.add_if(name.starts_with("thumb") || architecture == "armv6-m", "+thumb-mode,+v4t");
    builder.add_if(builder.triple.has("nacl"), "+nacl-trap");
    builder.add_if(builder.triple.has("windows") || builder.triple.has("win32"), "+noarm");
    builder.list(request.features);
    builder.add_if(request.soft_float, "+soft-float");
    Ok(())
}

/// The feature for what follows `arm` or `thumb` in a triple; empty when nothing does.
fn architecture(version: &str) -> Option<String> {
    let feature: &str = match version {
        "" => "",
        "xscale" => "xscale",
        "v4" | "v4t" | "v5t" | "v5te" | "v5tej" | "v6" | "v6k" | "v6kz" | "v6t2" | "v7ve" | "v7s" | "v7k" => {
            return Some(format!("arm{version}"));
        }
        "v5" => "armv5t",
        "v5e" => "armv5te",
        "v6j" => "armv6",
        "v6hl" => "armv6k",
        "v6z" | "v6zk" => "armv6kz",
        "v6m" | "v6sm" => "armv6-m",
        "v7" | "v7a" | "v7l" | "v7hl" => "armv7-a",
        "v7r" => "armv7-r",
        "v7m" => "armv7-m",
        "v7em" => "armv7e-m",
        "v8" | "v8a" | "v8l" => "armv8-a",
        "v8r" => "armv8-r",
        "v8m.base" => "armv8-m.base",
        "v8m.main" => "armv8-m.main",
        "v8.1m.main" => "armv8.1-m.main",
        "v9" | "v9a" => "armv9-a",
        _ => {
            let number: &str = version.strip_suffix('a')?;
            return matches!(number.as_bytes(), [b'v', b'8' | b'9', b'.', b'1'..=b'9'])
                .then(|| format!("arm{number}-a"));
        }
    };
    Some(feature.into())
}
