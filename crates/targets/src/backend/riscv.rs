//! RISC-V: the default processor, and the compressed extensions that stand for each other.

use super::specific_or;
use crate::Request;
use crate::builder::Builder;

pub(super) fn resolve<'a>(builder: &mut Builder<'a>, request: &Request<'a>) {
    let default: &str = if builder.triple.is_64_bit() { "generic-rv64" } else { "generic-rv32" };
    let cpu: &str = specific_or(request.named_cpu(), default);
    let tune: &str = request.tune_or(cpu);
    builder.start(cpu, if builder.llvm >= 22 { specific_or(tune, default) } else { tune });
    builder.list(request.features);
    if builder.llvm >= 23 {
        tie_compressed(builder);
    }
}

/// C and Zce are each the sum of smaller extensions, and which ones depends on F and D.
fn tie_compressed(builder: &mut Builder<'_>) {
    // Y takes the encodings of Zcf on RV32, and those of Zcd on RV64.
    let (wide, y): (bool, bool) = (builder.has("64bit"), builder.has("experimental-y"));
    let single: bool = builder.has("f") && !wide && !y;
    let double: bool = builder.has("d") && !(wide && y);
    if double && builder.has("c") {
        builder.set("zcd", true);
    }
    if single && (builder.has("c") || builder.has("zce")) {
        builder.set("zcf", true);
    }
    if builder.has("zca") && (!single || builder.has("zcf")) {
        if !double || builder.has("zcd") {
            builder.set("c", true);
        }
        if ["zcb", "zcmp", "zcmt"].iter().all(|part| builder.has(part)) {
            builder.set("zce", true);
        }
    }
}
