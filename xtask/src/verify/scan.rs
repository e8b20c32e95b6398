//! Checks `scan` with real tools: compilers, GNU parallel and a schema validator.

mod builds;
mod containers;
mod formats;

use anyhow::Result;

use super::Selection;
use crate::sandbox::Sandbox;
use crate::toolchain;

type Check = fn(&Sandbox) -> Result<()>;

pub const CHECKS: [(&str, Check); 5] = [
    ("containers", containers::check),
    ("baseline", builds::baseline),
    ("link", builds::link),
    ("recipe", builds::recipe),
    ("schemas", formats::schemas),
];

/// Each check leaves its files in `target/scan/NAME`.
pub fn run(selection: &Selection) -> Result<()> {
    let top: Sandbox = Sandbox::at(&toolchain::target_dir().join("scan"))?;
    selection.run(&CHECKS, |name, check, programs| {
        top.remove_path(name)?;
        let mut folder: Sandbox = Sandbox::at(&top.path(name))?.with_programs(programs)?;
        folder.set_var("INLINEWHY_CACHE_DIR", top.path(name).join("cache"));
        check(&folder)
    })
}
