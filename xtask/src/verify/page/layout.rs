//! Where things stand on a wide and on a narrow screen.

use anyhow::{Result, ensure};

use super::browser::{Browser, NARROW, WIDE, same};
use crate::sandbox::Sandbox;

/// The least ratio of contrast that WCAG's level AA allows for text.
const MIN_CONTRAST: f64 = 4.5;
/// The least contrast of any text with the nearest opaque background behind it.
const LEAST_CONTRAST: &str = r"
    const luminance = (colour) => colour.match(/[\d.]+/g).slice(0, 3).map((it) => it / 255)
      .map((it) => (it <= 0.04045 ? it / 12.92 : ((it + 0.055) / 1.055) ** 2.4))
      .reduce((sum, it, at) => sum + it * [0.2126, 0.7152, 0.0722][at], 0.05);
    const behind = (it) => getComputedStyle(it).backgroundColor.match(/^rgb\(.*/)?.[0] ?? behind(it.parentElement);
    const texts = all('body *').filter((it) => [...it.childNodes].some((node) => node.nodeValue?.trim()));
    Math.min(...texts.map((it) => luminance(getComputedStyle(it).color) / luminance(behind(it))).map((it) => Math.max(it, 1 / it)))";

/// The call stands past column 60, after wide characters and a tab. On a narrow screen its line wraps.
pub fn pointer(_: &Sandbox, page: &Browser) -> Result<()> {
    page.open("work.html#q=haystack")?;
    for screen in [WIDE, NARROW, (700, 700)] {
        page.resize(screen)?;
        same("the mark", page.texts(".call mark")?, ["work"])?;
        let [mark, pointer, bubble]: [[f64; 4]; 3] = page.ask(
            "['mark', '.pointer', '.bubble'].map((it) => box('.call ' + it)).map((it) => [it.left, it.right, it.top, it.bottom])",
        )?;
        let tip: f64 = f64::midpoint(pointer[0], pointer[1]);
        let is_below: bool = (-2.0..8.0).contains(&(pointer[2] - mark[3]));
        let spans_tip = |part: [f64; 4]| (part[0]..part[1]).contains(&tip) && part[1] <= screen.0.into();
        ensure!(
            is_below && spans_tip(mark) && spans_tip(bubble),
            "{screen:?}: {mark:?} {pointer:?} {bubble:?}"
        );
    }
    Ok(())
}

/// Nothing reaches past the screen's edge, and all text can be read: narrow in the light theme, and wide in the dark.
pub fn screens(_: &Sandbox, page: &Browser) -> Result<()> {
    for name in ["kernels", "work", "triage", "nightly", "lost", "hot"] {
        page.open(&format!("{name}.html"))?;
        for (screen, scheme) in [(WIDE, "dark"), (NARROW, "light")] {
            page.prefer(scheme)?;
            page.resize(screen)?;
            page.screenshot(&format!("{name}-{}.png", screen.0))?;
            page.ask::<()>("all('details').forEach((it) => (it.open = true))")?;
            let beyond: Vec<String> = page.ask(
                "all('body *').filter((it) => it.getBoundingClientRect().right > innerWidth).map((it) => it.className)",
            )?;
            ensure!(beyond.is_empty(), "{name} at {screen:?}: past the edge are {beyond:?}");
            let contrast: f64 = page.ask(LEAST_CONTRAST)?;
            ensure!(contrast >= MIN_CONTRAST, "{name} in the {scheme} theme has a contrast of {contrast:.1}");
            page.ask::<()>("all('details').forEach((it) => (it.open = false))")?;
        }
    }
    Ok(())
}
