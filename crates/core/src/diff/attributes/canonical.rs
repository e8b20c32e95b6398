//! Gives an attribute one spelling, whichever LLVM wrote it.

use std::collections::BTreeMap;

use inlinewhy_ir::{Attribute, AttributeSetId, AttributeValue, Module};

/// An attribute set by canonical name.
pub(crate) type Facts = BTreeMap<String, Fact>;

/// One attribute.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Fact {
    /// The canonical value; empty when there is none.
    pub value: String,
    pub quoted: bool,
    /// As its module spells it.
    pub written: String,
}

/// Where an attribute stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Position {
    Function,
    Result,
    Argument(usize),
}

/// An old name, and the name and value of today.
const RENAMED: [(&str, &str, &str); 8] = [
    ("nocapture", "captures", "none"),
    ("null-pointer-is-valid", "null_pointer_is_valid", ""),
    ("coroutine.presplit", "presplitcoroutine", ""),
    ("no-frame-pointer-elim", "frame-pointer", "all"),
    ("no-frame-pointer-elim-non-leaf", "frame-pointer", "non-leaf"),
    ("aarch64_pstate_za_new", "aarch64_new_za", ""),
    ("aarch64_pstate_za_shared", "aarch64_inout_za", ""),
    ("aarch64_pstate_za_preserved", "aarch64_preserves_za", ""),
];
/// Switches that are on unless they say `false`.
const ON_BY_DEFAULT: [&str; 2] = ["amdgpu-ieee", "amdgpu-dx10-clamp"];

pub(crate) fn facts(module: &Module, set: AttributeSetId, position: Position) -> Facts {
    let mut facts: Facts = Facts::new();
    for attribute in module.attributes.set(set) {
        let written: String = attribute.display(&module.types);
        if let Some(effects) = Effects::of(attribute).filter(|_| position == Position::Function) {
            // Until LLVM 16 it took several attributes to say what `memory` says.
            let earlier: Option<Fact> = facts.remove("memory");
            let value: String =
                earlier.as_ref().map_or(effects, |fact| Effects::read(&fact.value).and(effects)).write();
            let written: String =
                earlier.map_or(written.clone(), |fact| format!("{} {written}", fact.written));
            facts.insert("memory".to_owned(), Fact { value, quoted: false, written });
        } else if let Some((name, value)) = canonical(module, attribute) {
            facts.insert(name.to_owned(), Fact { value, quoted: attribute.quoted, written });
        }
    }
    facts
}

/// `None` for an attribute that only states the default.
fn canonical<'a>(module: &Module, attribute: &'a Attribute) -> Option<(&'a str, String)> {
    let name: &str = &attribute.name;
    let value: String = match &attribute.value {
        AttributeValue::None => String::new(),
        AttributeValue::Integer(number) => number.to_string(),
        AttributeValue::Type(ty) => module.types.display(*ty),
        AttributeValue::Text(text) if attribute.quoted && &**text == "true" => String::new(),
        AttributeValue::Text(text) => text.to_string(),
    };
    let is_default: bool = match name {
        "frame-pointer" | "sign-return-address" => value == "none",
        _ => attribute.quoted && value == "false" && !ON_BY_DEFAULT.contains(&name),
    };
    let renamed = RENAMED.iter().find(|(old, _, _)| *old == name);
    (!is_default).then(|| renamed.map_or((name, value), |&(_, name, value)| (name, value.to_owned())))
}

/// What a call may do to memory: two bits for each of the arguments' memory, inaccessible memory,
/// `errno`, and all else.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Effects(u8);

impl Effects {
    pub(crate) const ANY: Self = Self(0xFF);
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const READS: Self = Self(0b0101_0101);
    pub(crate) const WRITES: Self = Self(0b1010_1010);
    pub(crate) const ARGUMENTS: Self = Self(0b11);
    const INACCESSIBLE: Self = Self(0b1100);
    const ERRNO: Self = Self(0b11_0000);

    /// What a set of function attributes allows.
    pub(crate) fn allowed_by(facts: &Facts) -> Self {
        facts.get("memory").map_or(Self::ANY, |fact| Self::read(&fact.value))
    }

    pub(crate) fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub(crate) fn is_within(self, other: Self) -> bool {
        self.and(other) == self
    }

    /// From the value of a [`Fact`].
    pub(crate) fn read(value: &str) -> Self {
        value.parse().map_or(Self::ANY, Self)
    }

    fn write(self) -> String {
        self.0.to_string()
    }

    fn of(attribute: &Attribute) -> Option<Self> {
        Some(match &*attribute.name {
            _ if attribute.quoted => return None,
            "readnone" => Self::NONE,
            "readonly" => Self::READS,
            "writeonly" => Self::WRITES,
            "argmemonly" => Self::ARGUMENTS,
            "inaccessiblememonly" => Self::INACCESSIBLE,
            "inaccessiblemem_or_argmemonly" => Self(Self::ARGUMENTS.0 | Self::INACCESSIBLE.0),
            "memory" => Self::parse(attribute.text()),
            _ => return None,
        })
    }

    fn parse(text: &str) -> Self {
        let mut bits: u8 = 0;
        for part in text.split(',') {
            let (place, access): (&str, &str) = part.split_once(':').unwrap_or(("", part));
            let place: Self = match place.trim() {
                "" => Self::ANY,
                "argmem" => Self::ARGUMENTS,
                "inaccessiblemem" => Self::INACCESSIBLE,
                "errnomem" => Self::ERRNO,
                // Each LLVM splits these off in its own way.
                _ => continue,
            };
            let access: Self = match access.trim() {
                "none" => Self::NONE,
                "read" => Self::READS,
                "write" => Self::WRITES,
                _ => Self::ANY,
            };
            bits = bits & !place.0 | place.0 & access.0;
        }
        Self(bits)
    }
}
