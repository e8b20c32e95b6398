//! Puts the files that `-save-temps` leaves in the order of the stages that wrote them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::walk::InputFile;
use crate::util::fs::file_name;

/// How a module's name ends before the passes and after them, in each program that we rerun.
pub const LLD: [&str; 2] = [".2.internalize.bc", ".4.opt.bc"];
/// Up to LLVM 19. Later ones leave the work to lld.
pub const OFFLOAD_LINKER: [&str; 2] = [".postlink.bc", ".postopt.bc"];
pub const RUSTC: [&str; 2] = [".rcgu.no-opt.bc", ".rcgu.bc"];
/// Written only when LLVM inlines between the codegen units.
pub const RUSTC_THIN_LTO: &str = ".rcgu.thin-lto-after-pm.bc";

/// How each stage's file name ends, in the order of the pipeline, and what the stage is called.
const STAGES: [(&str, &str); 25] = [
    // clang
    (".tmp.bc", "front end"),
    (".bc", "bitcode"),
    (".o", "compile"),
    // LTO in a linker
    (".0.preopt.bc", "preopt"),
    (".1.promote.bc", "promote"),
    (LLD[0], "internalize"),
    (".3.import.bc", "import"),
    (LLD[1], "opt"),
    (".5.precodegen.bc", "precodegen"),
    // clang's linker for device code
    (OFFLOAD_LINKER[0], "postlink"),
    (OFFLOAD_LINKER[1], "postopt"),
    // rustc
    (RUSTC[0], "no-opt"),
    (".rcgu.lto.input.bc", "lto.input"),
    (".rcgu.lto.after-restriction.bc", "lto.after-restriction"),
    (".rcgu.lto.after-nounwind.bc", "lto.after-nounwind"),
    (".rcgu.thin-lto-input.bc", "thin-lto-input"),
    (".rcgu.thin-lto-after-nounwind.bc", "thin-lto-after-nounwind"),
    (".rcgu.thin-lto-after-rename.bc", "thin-lto-after-rename"),
    (".rcgu.thin-lto-after-resolve.bc", "thin-lto-after-resolve"),
    (".rcgu.thin-lto-after-internalize.bc", "thin-lto-after-internalize"),
    (".rcgu.thin-lto-after-import.bc", "thin-lto-after-import"),
    (".rcgu.thin-lto-after-patch.bc", "thin-lto-after-patch"),
    (RUSTC_THIN_LTO, "thin-lto-after-pm"),
    (RUSTC[1], "final"),
    (".rcgu.o", "object"),
];

/// The stages of one module, each with its name.
pub type Chain = Vec<(&'static str, InputFile)>;

/// Whether a folder has two stages of some module, other than bitcode beside its object.
pub fn are_in(files: &[InputFile]) -> bool {
    chains(files).iter().any(|chain| chain.iter().filter(|(_, file)| file.name.ends_with(".bc")).count() > 1)
}

pub fn chains(files: &[InputFile]) -> Vec<Chain> {
    let mut chains: BTreeMap<PathBuf, BTreeMap<usize, &InputFile>> = BTreeMap::new();
    for file in files {
        let name: &str = file_name(&file.path);
        let endings =
            STAGES.iter().enumerate().filter_map(|(rank, (end, _))| Some((name.strip_suffix(end)?, rank)));
        let Some((stem, rank)) = endings.min_by_key(|(stem, _)| stem.len()) else { continue };
        // ThinLTO names a module's stages after its object.
        let stem: &str = stem.strip_suffix(".o").unwrap_or(stem);
        chains.entry(file.path.with_file_name(stem)).or_default().insert(rank, file);
    }
    let named = |(rank, file): (usize, &InputFile)| (STAGES[rank].1, file.clone());
    chains.into_values().map(|files| files.into_iter().map(named).collect()).collect()
}
