//! A short name for a C++ function without demangling it, which for every function would take as long as the scan.

use super::key::number;

/// The last two identifiers of a symbol's own name.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Ending<'s> {
    owner: &'s [u8],
    name: &'s [u8],
    is_destructor: bool,
}

impl<'s> Ending<'s> {
    /// `None` for operators, lambdas, thunks and whatever else needs a demangler.
    pub(super) fn of(symbol: &'s str) -> Option<Self> {
        let mut rest: &[u8] = symbol.as_bytes().strip_prefix(b"_Z")?;
        let mut ending: Self = Self::default();
        let Some(path) = rest.strip_prefix(b"N") else {
            rest = rest.strip_prefix(b"St").or(rest.strip_prefix(b"L")).unwrap_or(rest);
            return Some(Self { name: identifier(&mut rest)?, ..ending });
        };
        rest = path;
        loop {
            match *rest {
                [b'E', ..] => return Some(ending).filter(|it| !it.name.is_empty()),
                [b'1'..=b'9', ..] => (ending.owner, ending.name) = (ending.name, identifier(&mut rest)?),
                [kind @ (b'C' | b'D'), b'0'..=b'9', ..] => {
                    (ending.owner, ending.is_destructor, rest) = (ending.name, kind == b'D', &rest[2..]);
                }
                [b'B', ..] => {
                    rest = &rest[1..];
                    identifier(&mut rest)?;
                }
                [b'I', ..] => skip_arguments(&mut rest)?,
                [b'S', b't', ..] => rest = &rest[2..],
                [b'K' | b'V' | b'R' | b'O' | b'L', ..] => rest = &rest[1..],
                _ => return None,
            }
        }
    }

    /// As debug information has it.
    pub(super) fn plain(&self) -> String {
        let mark: &str = if self.is_destructor { "~" } else { "" };
        [mark, &String::from_utf8_lossy(self.name)].concat()
    }

    pub(super) fn with_owner(&self) -> String {
        match self.owner {
            [] | [b'_', b'G', b'L', b'O', b'B', b'A', b'L', ..] => self.plain(),
            owner => [&String::from_utf8_lossy(owner), "::", &self.plain()].concat(),
        }
    }
}

fn identifier<'s>(rest: &mut &'s [u8]) -> Option<&'s [u8]> {
    let length: usize = number(rest)?;
    rest.split_off(..length)
}

/// From the `I` of a template to its `E`. It gives up on expressions, and on the rarer types.
fn skip_arguments(rest: &mut &[u8]) -> Option<()> {
    let through = |rest: &[u8], end: u8| rest.iter().position(|&it| it == end).map(|at| at + 1);
    let mut depth: u32 = 0;
    loop {
        let length: usize = match **rest {
            [b'1'..=b'9', ..] => identifier(rest).map(|_| 0)?,
            [b'I' | b'J' | b'N' | b'F', ..] => {
                depth += 1;
                1
            }
            [b'E', ..] => {
                depth -= 1;
                1
            }
            [b'S', b'a'..=b'z', ..] => 2,
            [b'S' | b'T' | b'A', ..] => through(rest, b'_')?,
            [b'L', b'a'..=b'z', ..] => through(rest, b'E')?,
            [b'a'..=b'z' | b'P' | b'K' | b'R' | b'O' | b'V' | b'M' | b'B', ..] => 1,
            _ => return None,
        };
        *rest = &rest[length..];
        if depth == 0 {
            return Some(());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Ending;

    #[test]
    fn a_name_ends_as_the_demangled_one_does_or_is_left_to_the_demangler() {
        for symbol in [
            "_ZL4slotP1Si",
            "_ZSt4swapIiEvRT_S1_",
            "_ZNK7leveldb5Slice7compareERKS0_",
            "_ZN7leveldb6StatusD2Ev",
            "_ZNSt6vectorIN7leveldb5SliceESaIS1_EE9push_backERKS1_",
            "_ZNSt5arrayIPKcLm12EEC2Ev",
            "_ZNK7leveldb6Status8ToStringB5cxx11Ev",
            "_ZN3app12_GLOBAL__N_14stepEi",
        ] {
            let (name, full) = (Ending::of(symbol).unwrap().with_owner(), crate::symbol::short(symbol));
            let full = full.trim_end_matches("[abi:cxx11]");
            assert!(full == name || full.ends_with(&format!("::{name}")), "{name} for {full}");
        }
        for symbol in
            ["_ZN1VplERKS_", "_ZZ4mainENK3$_0clEv", "_ZThn8_N1A1fEv", "_ZN1AIXadL_Z1fvEEE1gEv", "_ZN9"]
        {
            assert_eq!(Ending::of(symbol), None, "{symbol}");
        }
    }
}
