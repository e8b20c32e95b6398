//! Uses the HTML page as a person would: in Chromium, from a file, with the mouse and the keyboard.

mod browser;
mod changes;
mod content;
mod devtools;
mod hotness;
mod layout;
mod navigation;
mod reports;
mod scale;

use anyhow::Result;

use self::browser::Browser;
use super::Selection;
use crate::sandbox::Sandbox;
use crate::toolchain;

type Check = fn(&Sandbox, &Browser) -> Result<()>;

pub const CHECKS: [(&str, Check); 19] = [
    ("rows", content::rows),
    ("triage", content::triage),
    ("cost", content::cost),
    ("tags", content::tags),
    ("hotness", hotness::check),
    ("baseline", changes::baseline),
    ("lost", changes::lost),
    ("diff", changes::diff),
    ("fix", changes::fix),
    ("gaps", content::gaps),
    ("markup", content::markup),
    ("address", navigation::address),
    ("back", navigation::back),
    ("search", navigation::search),
    ("bars", navigation::bars),
    ("keyboard", navigation::keyboard),
    ("pointer", layout::pointer),
    ("screens", layout::screens),
    ("scale", scale::check),
];

/// Leaves the pages, and screenshots of them, in `target/page`.
pub fn run(selection: &Selection) -> Result<()> {
    let top: Sandbox = Sandbox::at(&toolchain::target_dir())?;
    top.remove_path("page")?;
    let mut folder: Sandbox = Sandbox::at(&top.path("page"))?.with_programs(&selection.product.folder()?)?;
    folder.set_var("INLINEWHY_CACHE_DIR", top.path("page/cache"));
    reports::write(&folder)?;
    let browser: Browser = Browser::start(&folder)?;
    selection.run(&CHECKS, |_, check, _| {
        let result: Result<()> = check(&folder, &browser);
        browser.no_complaints().and(result)
    })
}
