//! Numbers that stand for a function from one build to the next. Reports store them, so they must stay as they are.
//!
//! Every inlined function gets one, which is too many to demangle.

use xxhash_rust::xxh3::xxh3_64;

use crate::symbol;

/// A function's name without hashes and without the optimiser's suffixes.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub(super) struct Key(pub u32);

/// A part of a [`Key`], which is enough to tell apart the functions that were inlined into one caller.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Tag(pub u16);

/// Keys are most of a record. They are mostly looked up within one module, where these few bits are plenty.
pub(super) const KEY_BITS: u32 = 24;
pub(super) const TAG_BITS: u32 = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Mangling {
    None,
    Cpp,
    Rust,
}

impl Key {
    pub(super) fn of(symbol: &str) -> Self {
        Keys::default().of(symbol.as_bytes()).0
    }

    pub(super) fn tag(self) -> Tag {
        Tag((self.0 >> (KEY_BITS - TAG_BITS)) as u16)
    }
}

impl Tag {
    /// For a C++ function in debug information that has no linkage names.
    pub(super) fn of_plain(name: &str) -> Self {
        Key::of(name.rsplit("::").next().unwrap_or(name)).tag()
    }
}

/// Makes one key after another, with the same buffer.
#[derive(Default)]
pub(super) struct Keys(Vec<u8>);

impl Keys {
    /// Takes a symbol, or a plain name from debug information.
    pub(super) fn of(&mut self, symbol: &[u8]) -> (Key, Mangling) {
        let symbol: &[u8] = symbol.strip_prefix(b"\x01").unwrap_or(symbol);
        let key = |text: &[u8]| Key((xxh3_64(text) >> (u64::BITS - KEY_BITS)) as u32);
        self.0.clear();
        let mangling: Mangling = match symbol {
            [b'_', b'R', path @ ..] if path.first().is_some_and(u8::is_ascii_uppercase) => {
                self.add_v0(path);
                return (key(&self.0), Mangling::Rust);
            }
            [b'_', b'Z', b'N', path @ ..] if self.add_legacy(path).is_some() => {
                return (key(&self.0), Mangling::Rust);
            }
            [b'_', b'Z', ..] | [b'?', ..] => Mangling::Cpp,
            _ => Mangling::None,
        };
        if symbol.contains(&b'.') || symbol.starts_with(b"__omp_") {
            let text: &str = &String::from_utf8_lossy(symbol);
            let (stem, stable): (&str, String) =
                (text.split('.').next().unwrap_or(text), symbol::stable(text));
            let is_clone: bool =
                stem != text && !text.starts_with("__omp_") && symbol::stable(stem) == stable;
            return (key(if is_clone { stem } else { &stable }.as_bytes()), mangling);
        }
        let arguments = symbol.iter().position(|&byte| byte == b'<' && mangling == Mangling::None);
        (key(&symbol[..arguments.unwrap_or(symbol.len())]), mangling)
    }

    /// The identifiers before the hash; `None` without one, since the symbol is then from C++.
    fn add_legacy(&mut self, mut path: &[u8]) -> Option<()> {
        loop {
            let length: usize = number(&mut path)?;
            match path.split_at_checked(length)? {
                ([b'h', ..], [b'E', ..]) if length == 17 => return Some(()),
                (identifier, rest) => {
                    self.0.extend_from_slice(identifier);
                    path = rest;
                }
            }
        }
    }

    /// The identifiers, the built-in types and the constants. A plain path then has the same key in both manglings.
    fn add_v0(&mut self, mut path: &[u8]) {
        let after_number =
            |text: &[u8], limit: usize| text.iter().take(limit).position(|&it| it == b'_').map(|at| at + 1);
        while let Some((&tag, rest)) = path.split_first() {
            let skipped: usize = match tag {
                b'.' => return,
                b'0' => 0,
                b'1'..=b'9' => {
                    let length: usize = number(&mut path).unwrap_or(usize::MAX);
                    let text: &[u8] = path.strip_prefix(b"_").unwrap_or(path);
                    let Some((identifier, rest)) = text.split_at_checked(length) else { return };
                    self.0.extend_from_slice(identifier);
                    path = rest;
                    continue;
                }
                // A namespace, which only matters for a closure or a shim.
                b'N' => {
                    self.0.extend(rest.first().filter(|it| it.is_ascii_uppercase()));
                    1
                }
                // A crate's hash, and what depends on its length: back-references. Then lifetimes.
                b'C' if rest.starts_with(b"s") => after_number(rest, usize::MAX).unwrap_or(0),
                b'B' | b'L' | b'G' => after_number(rest, usize::MAX).unwrap_or(0),
                // The number of an `impl` or a closure, which another one above it changes.
                b's' => after_number(rest, 3).unwrap_or(0),
                b'K' if rest.first().is_some_and(|it| it.is_ascii_lowercase() && *it != b'p') => {
                    let length: usize = after_number(rest, usize::MAX).unwrap_or(0);
                    self.0.extend_from_slice(&rest[..length]);
                    length
                }
                b'a'..=b'z' => {
                    self.0.push(tag);
                    0
                }
                _ => 0,
            };
            path = rest.get(skipped..).unwrap_or_default();
        }
    }
}

pub(super) fn number(text: &mut &[u8]) -> Option<usize> {
    let mut value: Option<usize> = None;
    while let Some((digit @ b'0'..=b'9', rest)) = text.split_first() {
        *text = rest;
        value = Some(value.unwrap_or(0).saturating_mul(10).saturating_add(usize::from(digit - b'0')));
    }
    value
}

/// Tells apart the Rust functions that have one key, while the compiler and the crates' versions stay the same.
pub(super) fn instance(symbol: &str) -> u16 {
    xxh3_64(symbol.split(".llvm.").next().unwrap_or(symbol).as_bytes()) as u16
}

#[cfg(test)]
mod tests {
    use super::Key;

    #[test]
    fn a_key_outlasts_a_rebuild_and_tells_functions_apart() {
        let functions: [&[&str]; 9] = [
            &["slot", "slot.llvm.123", "slot.specialized.1", "slot.7"],
            &["slot.cold.1"],
            &["_ZN3Foo3barEv", "_ZN3Foo3barEv.llvm.5"],
            &["_ZN3Foo3barEi"],
            &["push", "push<int>"],
            &[
                "_ZN3lib3Foo4next17h928f8786927d7358E",
                "_ZN3lib3Foo4next17h0123456789abcdefE.llvm.9",
                "_RNvMCsgEmfK2I1SDS_3libNtB2_3Foo4next",
                "_RNvMs0_Cs4mfK2I1SDS_3libNtB5_3Foo4next.llvm.9",
            ],
            &["_RNCNvMCsgEmfK2I1SDS_3libNtB4_3Foo4next0"],
            &["_RINvCsgEmfK2I1SDS_3lib3sumhKj10_EB2_"],
            &["_RINvCsgEmfK2I1SDS_3lib3sumhKj20_EB2_"],
        ];
        let all =
            || functions.iter().enumerate().flat_map(|(id, names)| names.iter().map(move |it| (id, it)));
        for ((one, first), (other, second)) in all().flat_map(|one| all().map(move |other| (one, other))) {
            assert_eq!(Key::of(first) == Key::of(second), one == other, "{first} and {second}");
        }
    }
}
