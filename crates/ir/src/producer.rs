//! Works out which version of LLVM wrote a module.

use crate::Producer;
use crate::metadata::DebugInfo;

/// The first minor version of rustc that ships with each major version of LLVM.
const RUSTC_RELEASES: [(u32, u32); 12] = [
    (47, 11),
    (52, 12),
    (56, 13),
    (60, 14),
    (65, 15),
    (70, 16),
    (73, 17),
    (78, 18),
    (82, 19),
    (87, 20),
    (91, 21),
    (95, 22),
];
/// The last minor version whose LLVM is known.
const NEWEST_RUSTC: u32 = 96;

pub(crate) fn producer(identification: Option<String>, idents: Vec<String>, debug: &DebugInfo) -> Producer {
    let llvm: Option<u32> = identification
        .as_deref()
        .and_then(llvm_of_identification)
        // Linked modules name several compilers, and only the newest can have read them all.
        .or_else(|| idents.iter().filter_map(|ident| llvm_of_compiler(ident)).max())
        .or_else(|| debug.compile_units().iter().filter_map(|unit| llvm_of_compiler(&unit.producer)).max());
    Producer { identification, idents, llvm }
}

pub(crate) fn llvm_of_identification(text: &str) -> Option<u32> {
    leading_number(text.strip_prefix("LLVM")?)
}

fn llvm_of_compiler(name: &str) -> Option<u32> {
    if let Some((_, version)) = name.split_once("rustc version 1.") {
        let minor: u32 = leading_number(version).filter(|&minor| minor <= NEWEST_RUSTC)?;
        return RUSTC_RELEASES.iter().rev().find(|&&(first, _)| first <= minor).map(|&(_, llvm)| llvm);
    }
    // Apple numbers its releases in its own way.
    if name.contains("Apple") {
        return None;
    }
    ["clang version ", "flang version ", "flang-new version "]
        .iter()
        .find_map(|marker| leading_number(name.split_once(marker)?.1))
}

fn leading_number(text: &str) -> Option<u32> {
    text.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::llvm_of_compiler;

    #[test]
    fn compilers_map_to_llvm_versions() {
        for (name, llvm) in [
            ("Debian clang version 22.1.8 (1~deb12u1)", Some(22)),
            ("AMD clang version 17.0.0 (roc-6.0.0)", Some(17)),
            ("Apple clang version 15.0.0 (clang-1500.3.9.4)", None),
            ("clang LLVM (rustc version 1.68.2 (9eb3afe9e 2023-03-27))", Some(15)),
            ("rustc version 1.94.1", Some(21)),
            ("rustc version 1.95.0 (59807616e 2026-04-14)", Some(22)),
            ("rustc version 1.96.0", Some(22)),
            ("rustc version 1.97.0", None),
            ("GCC: (GNU) 12.2.0", None),
        ] {
            assert_eq!(llvm_of_compiler(name), llvm, "{name}");
        }
    }
}
