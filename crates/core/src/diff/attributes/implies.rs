//! Which attributes imply which, and which of them anything depends on.

use std::ops::RangeInclusive;

use super::canonical::{Effects, Fact, Facts};

/// Keywords that only steer code generation, or that the verifier demands of intrinsics.
const INERT_KEYWORDS: [&str; 14] = [
    "uwtable",
    "nonlazybind",
    "noredzone",
    "nocf_check",
    "jumptable",
    "ssp",
    "sspreq",
    "sspstrong",
    "immarg",
    "elementtype",
    "optforfuzzing",
    "optdebug",
    "fn_ret_thunk_extern",
    "hybrid_patchable",
];
/// The starts of the string attributes that the inliner or another pass reads from a call.
const ACTIVE_STRINGS: [&str; 11] = [
    "no-builtin",
    "aarch64_",
    "inline-max-stacksize",
    "function-inline-",
    "call-inline-",
    "call-threshold-",
    "vector-function-abi-variant",
    "alloc-family",
    "virtual-call",
    "gc-leaf-function",
    "nooutline",
];
/// What says how a value is passed, rather than what it is.
const PASSING: [&str; 14] = [
    "zeroext",
    "signext",
    "noext",
    "inreg",
    "byval",
    "byref",
    "sret",
    "inalloca",
    "preallocated",
    "nest",
    "swiftself",
    "swifterror",
    "swiftasync",
    "alignstack",
];

/// Whether a rule or an optimisation depends on this attribute of a call.
pub(crate) fn matters(name: &str, fact: &Fact) -> bool {
    if fact.quoted {
        ACTIVE_STRINGS.iter().any(|start| name.starts_with(start))
    } else {
        !INERT_KEYWORDS.contains(&name) && !name.starts_with("kind-")
    }
}

pub(crate) fn is_about_passing(name: &str) -> bool {
    PASSING.contains(&name)
}

/// All that is promised at one position: by a call and by its callee, or by a function alone.
pub(crate) struct Promises<'a> {
    pub sets: &'a [&'a Facts],
    /// What the call as a whole may do to memory.
    pub effects: Effects,
    /// Whether null can be dereferenced in the value's address space.
    pub null_is_valid: bool,
}

impl Promises<'_> {
    /// Whether an attribute of a call or a function as a whole still holds.
    pub(crate) fn imply_on_function(&self, name: &str, fact: &Fact) -> bool {
        self.states(name, fact)
            || match name {
                "memory" => self.effects.is_within(Effects::read(&fact.value)),
                "nofree" => self.effects.is_within(Effects::READS),
                "nosync" => self.effects == Effects::NONE && !self.has("convergent"),
                "mustprogress" => self.has("willreturn"),
                "inlinehint" => self.has("alwaysinline"),
                "optsize" => self.has("minsize"),
                "noinline" => self.has("noipa"),
                "ssp" => self.has("sspstrong") || self.has("sspreq"),
                "sspstrong" => self.has("sspreq"),
                "uwtable" => self.values(name).any(str::is_empty),
                _ => fact.quoted && name.starts_with("no-builtin-") && self.has("no-builtins"),
            }
    }

    /// Whether an attribute of an argument or a result still holds.
    pub(crate) fn imply_on_value(&self, name: &str, fact: &Fact) -> bool {
        let wanted: u64 = fact.value.parse().unwrap_or(0);
        let on_arguments: Effects = self.effects.and(Effects::ARGUMENTS);
        let (reads, writes): (bool, bool) = (
            !(self.has("readnone") || self.has("writeonly") || on_arguments.is_within(Effects::WRITES)),
            !(self.has("readnone") || self.has("readonly") || on_arguments.is_within(Effects::READS)),
        );
        self.states(name, fact)
            || match name {
                "align" => self.most(name) >= wanted,
                "dereferenceable" => {
                    self.most(name) >= wanted
                        || self.has("nonnull") && self.most("dereferenceable_or_null") >= wanted
                }
                "dereferenceable_or_null" => self.most(name).max(self.most("dereferenceable")) >= wanted,
                "nonnull" => self.has("dereferenceable") && !self.null_is_valid,
                "noundef" => self.has("dereferenceable") || self.has("dereferenceable_or_null"),
                "readnone" => !reads && !writes,
                "readonly" | "nofree" => !writes,
                "writeonly" => !reads,
                "captures" => self.values(name).any(|now| captures(now) & !captures(&fact.value) == 0),
                "nofpclass" => {
                    float_classes(&fact.value) & !self.values(name).map(float_classes).fold(0, |a, b| a | b)
                        == 0
                }
                "range" => self.values(name).any(|now| range_is_within(now, &fact.value)),
                "initializes" => self.values(name).any(|now| covers(now, &fact.value)),
                "dead_on_return" => self.values(name).any(|now| {
                    now.is_empty() || wanted > 0 && now.parse().is_ok_and(|now: u64| now >= wanted)
                }),
                _ => false,
            }
    }

    fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        self.sets.iter().filter_map(move |facts| Some(facts.get(name)?.value.as_str()))
    }

    fn has(&self, name: &str) -> bool {
        self.values(name).next().is_some()
    }

    fn states(&self, name: &str, fact: &Fact) -> bool {
        self.values(name).any(|value| value == fact.value)
    }

    fn most(&self, name: &str) -> u64 {
        self.values(name).filter_map(|value| value.parse().ok()).max().unwrap_or(0)
    }
}

/// What may be captured: four bits for the return value, and four for all other ways.
fn captures(text: &str) -> u8 {
    let components = |list: &str| -> u8 {
        let bits = list.split(',').map(|component| match component.trim() {
            "" | "none" => 0,
            "address_is_null" => 0b0001,
            "address" => 0b0011,
            "read_provenance" => 0b0100,
            "provenance" => 0b1100,
            _ => 0b1111,
        });
        bits.fold(0, |all, one| all | one)
    };
    let (other, returned): (&str, &str) = text.split_once("ret:").unwrap_or((text, text));
    components(other) | components(returned) << 4
}

fn float_classes(text: &str) -> u16 {
    const SINGLE: [&str; 10] =
        ["snan", "qnan", "ninf", "pinf", "nnorm", "pnorm", "nsub", "psub", "nzero", "pzero"];
    let names = |word: &str, class: &str| word == "all" || word == class || word == &class[1..];
    let bits = SINGLE.iter().zip(0..).filter(|(class, _)| text.split(' ').any(|word| names(word, class)));
    bits.map(|(_, bit): (_, u16)| 1 << bit).sum()
}

/// For values such as `i32 -1, 10`, which may wrap.
fn range_is_within(inner: &str, outer: &str) -> bool {
    let parse = |text: &str| -> Option<(u32, u128, u128)> {
        let (ty, bounds): (&str, &str) = text.split_once(' ')?;
        let (low, high): (&str, &str) = bounds.split_once(',')?;
        let bound = |text: &str| text.trim().parse::<i128>().ok().map(|number| number as u128);
        Some((
            ty.strip_prefix('i')?.parse().ok().filter(|bits| (1..=128).contains(bits))?,
            bound(low)?,
            bound(high)?,
        ))
    };
    let (Some((bits, low, high)), Some((_, outer_low, outer_high))) = (parse(inner), parse(outer)) else {
        return false;
    };
    let distance = |from: u128, to: u128| to.wrapping_sub(from) & u128::MAX >> (128 - bits);
    distance(outer_low, low)
        .checked_add(distance(low, high))
        .is_some_and(|end| end <= distance(outer_low, outer_high))
}

/// For lists of byte ranges such as `(0, 4), (8, 12)`.
fn covers(outer: &str, inner: &str) -> bool {
    let ranges = |text: &str| -> Vec<RangeInclusive<i64>> {
        let numbers: Vec<i64> =
            text.split([',', '(', ')', ' ']).filter_map(|word| word.parse().ok()).collect();
        numbers.chunks_exact(2).map(|call| call[0]..=call[1]).collect()
    };
    let outer: Vec<RangeInclusive<i64>> = ranges(outer);
    ranges(inner)
        .iter()
        .all(|part| outer.iter().any(|all| all.contains(part.start()) && all.contains(part.end())))
}
