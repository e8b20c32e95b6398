//! x86: the mode from the triple, and `evex512`.

use super::or;
use crate::Request;
use crate::builder::Builder;

pub(super) fn resolve<'a>(builder: &mut Builder<'a>, request: &Request<'a>) {
    let named: &str = request.named_cpu();
    // Front ends name x86-64 as a baseline, not to ask for its dated tuning.
    let tune: &str = request.tune.unwrap_or(if named == "x86-64" { "generic" } else { named });
    builder.start(or(named, "generic"), or(tune, "i586"));
    builder.add(match builder.triple {
        triple if triple.is_64_bit() => "+64bit-mode,+sse2",
        triple if triple.has("code16") => "+16bit-mode",
        _ => "+32bit-mode",
    });
    builder.add_if(builder.triple.has("gnux32") || builder.triple.has("muslx32"), "+x32");
    builder.add_if(request.soft_float, "+soft-float");
    builder.list(request.features);
    let narrow: bool =
        !builder.triple.is_64_bit() || request.features.is_some_and(|list| list.contains("-64bit-mode"));
    if narrow && builder.llvm >= 20 {
        builder.add("-egpr,-push2pop2,-ppx,-ndd,-ccmp,-nf,-cf,-zu,-jmpabs,-uintr");
    }
    if (18..=21).contains(&builder.llvm)
        && matches!(builder.cpu, "generic" | "pentium4" | "x86-64")
        && request.features.is_some_and(implies_evex512)
    {
        builder.add("+evex512");
    }
}

/// LLVM searches the list as text, so a name that it does not know can count.
fn implies_evex512(list: &str) -> bool {
    let removed: Option<usize> =
        list.strip_suffix("-avx512f").map(str::len).or_else(|| list.rfind("-avx512f,"));
    list.rfind("+avx512") > removed && !list.contains("+evex512") && !list.contains("-evex512")
}
