//! Puts the files that `-save-temps` leaves in the order of the stages that wrote them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::Build;
use crate::inputs::InputFile;

/// How each stage's file name ends, in the order of the pipeline, and what the stage is called.
const STAGES: [(&str, &str); 25] = [
    // clang
    (".tmp.bc", "front end"),
    (".bc", "bitcode"),
    (".o", "compile"),
    // LTO in a linker
    (".0.preopt.bc", "preopt"),
    (".1.promote.bc", "promote"),
    (".2.internalize.bc", "internalize"),
    (".3.import.bc", "import"),
    (".4.opt.bc", "opt"),
    (".5.precodegen.bc", "precodegen"),
    // clang's linker for device code
    (".postlink.bc", "postlink"),
    (".postopt.bc", "postopt"),
    // rustc
    (".rcgu.no-opt.bc", "no-opt"),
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
    (".rcgu.thin-lto-after-pm.bc", "thin-lto-after-pm"),
    (".rcgu.bc", "final"),
    (".rcgu.o", "object"),
];

/// The stages of one module, each with its name.
pub(super) type Chain = Vec<(&'static str, InputFile)>;

/// Whether a folder has two stages of some module, other than bitcode beside its object.
pub(super) fn are_in(build: &Build) -> bool {
    chains(build).iter().any(|chain| chain.iter().filter(|(_, file)| file.name.ends_with(".bc")).count() > 1)
}

pub(super) fn chains(build: &Build) -> Vec<Chain> {
    let mut chains: BTreeMap<PathBuf, BTreeMap<usize, &InputFile>> = BTreeMap::new();
    for file in &build.inputs.files {
        let name: &str = file.path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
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
