//! The page of a report with a real profile.

use anyhow::{Context, Result};
use serde_json::Value;

use super::browser::{Browser, same};
use super::reports::{self, text};
use crate::sandbox::{Sandbox, findings};

/// A saving has the terminal's digits, and ranks the bars. What never ran is said to be so.
pub fn check(folder: &Sandbox, page: &Browser) -> Result<()> {
    let report: Value = reports::stored(folder, "hot")?;
    let title: &str = text(&findings(&report)[0]["title"]);
    let share: &str = title.split(' ').find(|word| word.ends_with('%')).context("no call is hot")?;

    page.open("hot.html")?;
    page.shows("#asides", "Of the profile in callgrind.out")?;
    page.shows("#totals", &format!("would save an estimated {share} of the run"))?;
    same("the savings that stand out", page.texts(".head b.share")?, [format!("would save {share}")])?;
    page.shows(".detail .share", &format!("{share} of the run, as estimated from counted calls"))?;
    page.shows(".detail", "The call ran 300,000 times.")?;
    same("the bars", page.texts(".callees .bar")?, [&*format!("step {share}"), "rare under 0.01%"])?;

    page.choose("#sort", "m")?;
    page.shows(".group:first-child .head", "rare stays a call")?;
    page.shows(".group:first-child .share", "not in the profile")?;
    page.open("hot.html#sort=share")?;
    page.shows(".group:first-child .head", "step stays a call in main")?;
    page.search("rare")?;
    page.shows(".callees", "Call sites by callee rare 3")?;
    page.shows(".detail .share", "The profile has no sign of this call.")
}
