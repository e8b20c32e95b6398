//! Works out which version of LLVM wrote a module.

use crate::Producer;
use crate::metadata::DebugInfo;

/// A compiler that numbers its releases in its own way.
struct Releases {
    /// What its release number follows, wherever it names itself.
    markers: &'static [&'static str],
    /// Its first release with each major version of LLVM.
    llvm_from: &'static [(u32, u32)],
    /// The last release whose LLVM is known.
    newest: u32,
}

#[rustfmt::skip]
const RUSTC: Releases = Releases {
    markers: &["rustc version 1."],
    llvm_from: &[
        (47, 11), (52, 12), (56, 13), (60, 14), (65, 15), (70, 16), (73, 17), (78, 18), (82, 19), (87, 20),
        (91, 21), (95, 22),
    ],
    newest: 96,
};

/// By the build number, as in `Apple clang version 15.0.0 (clang-1500.3.9.4)` and `APPLE_1_1500.3.9.4_0`.
#[rustfmt::skip]
const APPLE: Releases = Releases {
    markers: &["APPLE_1_", "(clang-"],
    llvm_from: &[
        (1200, 10), (1205, 11), (1300, 12), (1316, 13), (1400, 14), (1403, 15), (1500, 16), (1600, 17),
        (1700, 19), (2100, 21),
    ],
    newest: 2100,
};

/// Zig writes bitcode itself, for the LLVM that it ships with.
const ZIG: Releases = Releases {
    markers: &["zig 0."],
    llvm_from: &[(12, 17), (13, 18), (14, 19), (15, 20), (16, 21), (17, 22)],
    newest: 17,
};

impl Releases {
    fn llvm(&self, name: &str) -> Option<u32> {
        let release: u32 = number_after(name, self.markers).filter(|&release| release <= self.newest)?;
        self.llvm_from.iter().rev().find(|&&(first, _)| first <= release).map(|&(_, llvm)| llvm)
    }
}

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
    text.strip_prefix("LLVM").map_or_else(|| llvm_of_compiler(text), leading_number)
}

fn llvm_of_compiler(name: &str) -> Option<u32> {
    if name.contains("Apple") || name.starts_with("APPLE") {
        return APPLE.llvm(name);
    }
    let upstream = || number_after(name, &["clang version ", "flang version ", "flang-new version "]);
    RUSTC.llvm(name).or_else(|| ZIG.llvm(name)).or_else(upstream)
}

fn number_after(name: &str, markers: &[&str]) -> Option<u32> {
    markers.iter().find_map(|marker| leading_number(name.split_once(marker)?.1))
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
            ("Apple clang version 15.0.0 (clang-1500.3.9.4)", Some(16)),
            ("Apple clang version 14.0.3 (clang-1403.0.22.14.1)", Some(15)),
            ("Apple clang version 21.0.0 (clang-2100.1.1.101)", Some(21)),
            ("Apple clang version 22.0.0 (clang-2200.0.1)", None),
            ("Apple clang version 15.0.0", None),
            ("APPLE_1_1700.0.13.3_0", Some(19)),
            ("zig 0.17.1", Some(22)),
            ("zig 0.18.0", None),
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
