//! Addresses, the history, the search, the filters and the keyboard.

use anyhow::{Context, Result, bail, ensure};

use super::browser::{Browser, NARROW, WIDE, same};
use super::reports::OTHERS;
use crate::sandbox::Sandbox;

const OPEN: &str = ".disclosure[aria-expanded=true]:has(+ .detail), h3:has(+ .detail)";
const CHOSEN_BAR: &str = ".bar[aria-pressed=true]";

fn fragment(page: &Browser) -> Result<String> {
    page.ask("location.hash")
}

/// Both the browser's address and a finding's link lead back to it, however far down the list it is.
pub fn address(_: &Sandbox, page: &Browser) -> Result<()> {
    page.open("work.html")?;
    page.click(".groups + .more", "")?;
    page.click(".group:last-child .head", "")?;
    let (title, address): (Vec<String>, String) = (page.texts(OPEN)?, fragment(page)?);
    same("the link", page.ask::<String>("all('.address')[0].hash")?, &*address)?;
    for screen in [WIDE, NARROW] {
        page.open_on(screen, &format!("work.html{address}"))?;
        same("the finding", &page.texts(OPEN)?, &title)?;
        page.has_in_view(OPEN)?;
    }
    page.click(".more", "earlier")?;
    same("root causes", page.texts(".head")?.len(), OTHERS + 1)?;

    // The link names no list, since tomorrow the finding is known.
    page.open("nightly.html#list=known")?;
    page.click(".head", "teams_reduce")?;
    page.click(".row[aria-expanded=false]", "")?;
    let (title, link): (Vec<String>, String) = (page.texts(OPEN)?, page.ask("all('.address')[0].hash")?);
    page.open(&format!("nightly.html{link}"))?;
    same("the known finding", page.texts(OPEN)?, title)?;
    page.shows(".tab[aria-pressed=true]", "Known")?;
    page.open("nightly.html#finding=0123")?;
    page.shows("#results", "is not in this report")
}

/// Back undoes one filter at a time, a whole search counting as one, and one control clears them all.
pub fn back(_: &Sandbox, page: &Browser) -> Result<()> {
    let seen = || {
        Ok::<_, anyhow::Error>((
            page.texts("#status, .head")?,
            page.ask::<String>("all('#search')[0].value")?,
        ))
    };
    page.open("nightly.html#list=known")?;
    let mut views: Vec<(Vec<String>, String)> = vec![seen()?];
    page.click(".chip", "warnings")?;
    views.push(seen()?);
    page.click(".bar", "teams_reduce")?;
    views.push(seen()?);
    page.search("fold2")?;
    views.push(seen()?);
    ensure!(views.windows(2).all(|pair| pair[0].0 != pair[1].0), "a filter changed nothing: {views:?}");
    page.shows("#shown", "5 of ")?;
    page.click(".row[aria-expanded=false]", "")?;
    page.click("#clear", "")?;
    same("the view after clearing", &seen()?, &views[0])?;
    for view in views.iter().rev() {
        page.go(-1)?;
        same("the view after Back", &seen()?, view)?;
    }
    page.go(1)?;
    same("the view after Forward", &seen()?, &views[1])
}

/// It covers what a closed row does not show, and says where it found the word.
pub fn search(_: &Sandbox, page: &Browser) -> Result<()> {
    page.open("work.html")?;
    for (words, found) in
        [("haystack", 1), ("HELPING", 2), ("work.c:55:", 1), ("other_42 user_42", 1), ("\"x) needle\"", 0)]
    {
        page.search(words)?;
        page.shows("#shown", &format!("{found} of {} findings", OTHERS + 2)).context(words)?;
    }
    page.search("always_inline")?;
    page.shows("#shown", &format!("{0} of {0} findings", OTHERS + 2))?;
    page.shows(".hint", "In a fix: mark other_")?;
    ensure!(page.ask::<usize>("CSS.highlights.get('search').size")? > 0, "the word is not marked");
    page.press("Escape")?;
    same(
        "the tally",
        page.texts("#shown")?,
        [format!("{} findings, with {} root causes", OTHERS + 2, OTHERS + 1)],
    )
}

/// A chosen bar stays in view, however short it is, and each colour of the bars is in the legend.
pub fn bars(_: &Sandbox, page: &Browser) -> Result<()> {
    for screen in [WIDE, NARROW] {
        page.open_on(screen, "work.html")?;
        if screen == NARROW {
            page.click("#sidebar summary", "")?;
        }
        page.click(".callees .more", "")?;
        page.click(".callees li:nth-child(60) .bar", "")?;
        page.shows("#shown", "1 of ")?;
        page.has_in_view(CHOSEN_BAR)?;
    }
    let (bar, address): (Vec<String>, String) = (page.texts(CHOSEN_BAR)?, fragment(page)?);
    page.open(&format!("work.html{address}"))?;
    same("the chosen bar", page.texts(CHOSEN_BAR)?, bar)?;
    page.has_in_view(CHOSEN_BAR)?;
    page.search("haystack")?;
    page.has_in_view(CHOSEN_BAR)?;

    page.open("nightly.html#list=known")?;
    let colours = |selector: &str, part: &str| {
        let colour: String = format!("(it) => getComputedStyle(it, '{part}').backgroundColor");
        page.ask::<Vec<String>>(&format!("[...new Set(all('{selector}').map({colour}))].sort()"))
    };
    same("the legend", page.texts("#legend .swatch")?, ["error", "warning"])?;
    same("its colours", colours("#legend .swatch", "::before")?, colours(".bar i", "")?)
}

/// Without the mouse. The focus stays on the control that was used, though that is drawn anew.
pub fn keyboard(_: &Sandbox, page: &Browser) -> Result<()> {
    let tab_to = |selector: &str| {
        for _ in 0..40 {
            page.press("Tab")?;
            if !page.texts(&format!("{selector}:focus-visible"))?.is_empty() {
                return Ok(());
            }
        }
        bail!("Tab does not reach {selector}")
    };
    page.open("nightly.html")?;
    for (control, key) in
        [(".tab.known", "Enter"), ("#severities .chip:last-child", " "), (".callees .bar", "Enter")]
    {
        tab_to(control)?;
        let before: Vec<String> = page.texts("#shown")?;
        page.press(key)?;
        ensure!(page.texts("#shown")? != before, "{control} changed nothing");
        page.has_in_view(&format!("{control}[aria-pressed=true]:focus-visible"))?;
    }
    tab_to("#clear")?;
    page.press("Enter")?;
    page.has_in_view("#clear[aria-disabled=true]:focus")?;

    page.open("kernels.html")?;
    let rows: Vec<String> = page.texts(".row")?;
    ["j", "j", "j", "j", "k", "Enter"].into_iter().try_for_each(|key| page.press(key))?;
    same("the open row", page.texts(".row[aria-expanded=true]:focus")?, &rows[1..2])?;
    page.press(" ")?;
    same("the closed row", page.texts(".row[aria-expanded=false]:focus")?, &rows[1..2])?;
    // In the search field a shortcut is a letter.
    ["/", "k", "m", "p", "c"].into_iter().try_for_each(|key| page.press(key))?;
    same("the search", page.ask::<String>("all('#search:focus')[0].value")?, "kmpc")?;
    page.press("Enter")?;
    page.has_in_view(".head:focus")?;
    page.press("Enter")?;
    same("controls without a name", page.unnamed_controls()?.len(), 0)
}
