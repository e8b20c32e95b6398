//! Spells attributes as the LLVM that wrote them prints them.

use crate::AttributeValue;

/// In the order of their codes, from 1.
#[rustfmt::skip]
const KINDS: [&str; 109] = [
    "align", "alwaysinline", "byval", "inlinehint", "inreg", "minsize", "naked", "nest", "noalias", "nobuiltin",
    "nocapture", "noduplicate", "noimplicitfloat", "noinline", "nonlazybind", "noredzone", "noreturn", "nounwind",
    "optsize", "readnone", "readonly", "returned", "returns_twice", "signext", "alignstack", "ssp", "sspreq",
    "sspstrong", "sret", "sanitize_address", "sanitize_thread", "sanitize_memory", "uwtable", "zeroext", "builtin",
    "cold", "optnone", "inalloca", "nonnull", "jumptable", "dereferenceable", "dereferenceable_or_null",
    "convergent", "safestack", "argmemonly", "swiftself", "swifterror", "norecurse", "inaccessiblememonly",
    "inaccessiblemem_or_argmemonly", "allocsize", "writeonly", "speculatable", "strictfp", "sanitize_hwaddress",
    "nocf_check", "optforfuzzing", "shadowcallstack", "speculative_load_hardening", "immarg", "willreturn",
    "nofree", "nosync", "sanitize_memtag", "preallocated", "nomerge", "null_pointer_is_valid", "noundef", "byref",
    "mustprogress", "nocallback", "hot", "noprofile", "vscale_range", "swiftasync", "nosanitize_coverage",
    "elementtype", "disable_sanitizer_instrumentation", "nosanitize_bounds", "allocalign", "allocptr", "allockind",
    "presplitcoroutine", "fn_ret_thunk_extern", "skipprofile", "memory", "nofpclass", "optdebug", "writable",
    "coro_only_destroy_when_complete", "dead_on_unwind", "range", "sanitize_numerical_stability", "initializes",
    "hybrid_patchable", "sanitize_realtime", "sanitize_realtime_blocking", "coro_elide_safe", "noext",
    "nodivergencesource", "sanitize_type", "captures", "dead_on_return", "sanitize_alloc_token",
    "nocreateundeforpoison", "denormal_fpenv", "nooutline", "flatten", "noipa",
];

pub(super) fn name(kind: u64) -> Box<str> {
    KINDS
        .get((kind as usize).wrapping_sub(1))
        .map_or_else(|| format!("kind-{kind}").into(), |&name| name.into())
}

/// The value of an attribute that bitcode stores as a number.
pub(super) fn value(name: &str, value: u64, llvm: Option<u32>) -> AttributeValue {
    let (high, low): (u64, u32) = (value >> 32, value as u32);
    let text: String = match name {
        "uwtable" if value == 1 => "sync".to_owned(),
        "uwtable" => return AttributeValue::None,
        "dead_on_return" if value == u64::MAX => return AttributeValue::None,
        "allocsize" if low == u32::MAX => high.to_string(),
        "allocsize" | "vscale_range" => format!("{high},{low}"),
        "allockind" => format!("\"{}\"", flags(value, &ALLOCATION_KINDS).join(",")),
        "nofpclass" => flags(value, &FLOAT_CLASSES).join(" "),
        "memory" => memory(value, llvm),
        "captures" => with_exception(value >> 4 & 15, "ret", value & 15, captures),
        "denormal_fpenv" => with_exception(value & 15, "float", value >> 4 & 15, denormal_mode),
        _ => return AttributeValue::Integer(value),
    };
    AttributeValue::Text(text.into())
}

const ALLOCATION_KINDS: [(u64, &str); 6] =
    [(1, "alloc"), (2, "realloc"), (4, "free"), (8, "uninitialized"), (16, "zeroed"), (32, "aligned")];

#[rustfmt::skip]
const FLOAT_CLASSES: [(u64, &str); 16] = [
    (0x3ff, "all"), (0x3, "nan"), (0x1, "snan"), (0x2, "qnan"), (0x204, "inf"), (0x4, "ninf"), (0x200, "pinf"),
    (0x60, "zero"), (0x20, "nzero"), (0x40, "pzero"), (0x90, "sub"), (0x10, "nsub"), (0x80, "psub"),
    (0x108, "norm"), (0x8, "nnorm"), (0x100, "pnorm"),
];

/// The names that cover the bits; a name for several bits comes before those for each.
fn flags(mut bits: u64, names: &[(u64, &'static str)]) -> Vec<&'static str> {
    let mut found: Vec<&'static str> = Vec::new();
    for &(mask, name) in names {
        if bits & mask == mask {
            bits &= !mask;
            found.push(name);
        }
    }
    found
}

/// A general value, left out when it is the default, and then a special case that differs from it.
fn with_exception(general: u64, label: &str, special: u64, spell: fn(u64) -> String) -> String {
    match general {
        _ if general == special => spell(general),
        0 => format!("{label}: {}", spell(special)),
        _ => format!("{}, {label}: {}", spell(general), spell(special)),
    }
}

fn captures(bits: u64) -> String {
    const PARTS: [(u64, &str); 4] =
        [(3, "address"), (1, "address_is_null"), (12, "provenance"), (4, "read_provenance")];
    if bits == 0 { "none".to_owned() } else { flags(bits, &PARTS).join(", ") }
}

fn denormal_mode(bits: u64) -> String {
    const MODES: [&str; 4] = ["ieee", "preservesign", "positivezero", "dynamic"];
    let (output, input): (&str, &str) = (MODES[bits as usize & 3], MODES[bits as usize >> 2 & 3]);
    if output == input { output.to_owned() } else { format!("{output}|{input}") }
}

/// Two bits for each kind of memory, and the version of that list in the top byte.
pub(crate) fn memory(value: u64, llvm: Option<u32>) -> String {
    const ACCESS: [&str; 4] = ["none", "read", "write", "readwrite"];
    const OTHER: &str = "";
    let version: u64 = value >> 56;
    let locations: &[&str] = match (version, llvm) {
        (0, _) => &["argmem", "inaccessiblemem", OTHER],
        (1, Some(..=21)) => &["argmem", "inaccessiblemem", "errnomem", OTHER],
        _ => &["argmem", "inaccessiblemem", "errnomem", OTHER, "target_mem0", "target_mem1"],
    };
    let access = |index: usize| ACCESS[(value >> (2 * index) & 3) as usize];
    let other: &str = access(if version == 0 { 2 } else { 3 });
    let mut parts: Vec<String> = (locations.iter().enumerate())
        .filter(|&(index, _)| access(index) != other)
        .map(|(index, location)| format!("{location}: {}", access(index)))
        .collect();
    if version >= 2 && access(4) == access(5) && access(4) != other {
        parts.truncate(parts.len() - 2);
        parts.push(format!("target_mem: {}", access(4)));
    }
    if other != "none" || parts.is_empty() {
        parts.insert(0, other.to_owned());
    }
    parts.join(", ")
}
