//! What a person can do with a page, and what they can see of it.

use std::fmt::Debug;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::devtools::Tab;
use crate::sandbox::Sandbox;

/// A width and a height, in pixels.
pub type Screen = (u32, u32);
pub const WIDE: Screen = (1400, 900);
pub const NARROW: Screen = (375, 700);

/// For the expressions that [`Browser::ask`] takes. `all` leaves out what is not drawn.
const HELPERS: &str =
    "const all = (selector) => [...document.querySelectorAll(selector)].filter((it) => it.checkVisibility());
    const box = (selector) => all(selector)[0].getBoundingClientRect();";

pub struct Browser {
    tab: Tab,
    folder: PathBuf,
}

impl Browser {
    pub fn start(folder: &Sandbox) -> Result<Browser> {
        let tab: Tab = Tab::start(folder.current_dir())?;
        for domain in ["Page", "Runtime", "Log", "Network"] {
            tab.call(&format!("{domain}.enable"), json!({}))?;
        }
        tab.call("Emulation.setFocusEmulationEnabled", json!({"enabled": true}))?;
        Ok(Browser { tab, folder: folder.current_dir().to_owned() })
    }

    /// Loads a page afresh on a wide screen. `address` is the name of its file, with any fragment.
    pub fn open(&self, address: &str) -> Result<()> {
        self.open_on(WIDE, address)
    }

    pub fn open_on(&self, screen: Screen, address: &str) -> Result<()> {
        let file: &str = address.split('#').next().unwrap_or_default();
        ensure!(self.folder.join(file).exists(), "{file} was not written; see stderr.txt");
        self.tab.call_until("Page.navigate", json!({"url": "about:blank"}), "Page.loadEventFired")?;
        self.resize(screen)?;
        let url: String = format!("file://{}/{address}", self.folder.display());
        self.tab.call_until("Page.navigate", json!({"url": url}), "Page.loadEventFired")?;
        self.next_frame()
    }

    pub fn resize(&self, (width, height): Screen) -> Result<()> {
        let metrics: Value =
            json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.tab.call("Emulation.setDeviceMetricsOverride", metrics)?;
        self.next_frame()
    }

    /// `scheme` is `light` or `dark`.
    pub fn prefer(&self, scheme: &str) -> Result<()> {
        let features: Value = json!([{"name": "prefers-color-scheme", "value": scheme}]);
        self.tab.call("Emulation.setEmulatedMedia", json!({"features": features})).map(drop)
    }

    /// The browser's Back button, or with 1 its Forward button.
    pub fn go(&self, step: i64) -> Result<()> {
        let history: Value = self.tab.call("Page.getNavigationHistory", json!({}))?;
        let index: usize = usize::try_from(history["currentIndex"].as_i64().unwrap_or(0) + step)?;
        let entry: &Value = &history["entries"][index];
        ensure!(entry["url"].as_str().is_some_and(|url| url.starts_with("file:")), "that leaves the page");
        let target: Value = json!({"entryId": entry["id"]});
        self.tab.call_until("Page.navigateToHistoryEntry", target, "Page.navigatedWithinDocument")?;
        self.next_frame()
    }

    /// Scrolls to the first match of `selector` that has `text`, and presses the mouse on its middle.
    pub fn click(&self, selector: &str, text: &str) -> Result<()> {
        let point: Option<(f64, f64)> = self.ask(&format!(
            "const it = all({}).find((it) => it.innerText.includes({}));
             it?.scrollIntoView({{block: 'nearest'}});
             const at = it?.getClientRects()[0];
             at ? [at.x + at.width / 2, at.y + at.height / 2] : null",
            json!(selector),
            json!(text)
        ))?;
        let (x, y): (f64, f64) = point.with_context(|| format!("no {selector} with {text:?} to click"))?;
        for kind in ["mousePressed", "mouseReleased"] {
            let event: Value = json!({"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1});
            self.tab.call("Input.dispatchMouseEvent", event)?;
        }
        self.next_frame()
    }

    /// `key` is one character, or `Tab`, `Enter`, `Escape` or `ArrowDown`.
    pub fn press(&self, key: &str) -> Result<()> {
        let (code, text): (u8, &str) = match key {
            "Tab" => (9, ""),
            "Enter" => (13, "\r"),
            "Escape" => (27, ""),
            "ArrowDown" => (40, ""),
            " " => (32, " "),
            _ => (0, key),
        };
        for kind in ["keyDown", "keyUp"] {
            let event: Value = json!({"type": kind, "key": key, "windowsVirtualKeyCode": code, "text": text});
            self.tab.call("Input.dispatchKeyEvent", event)?;
        }
        Ok(())
    }

    /// Types over what the search field holds.
    pub fn search(&self, text: &str) -> Result<()> {
        self.click("h1", "")?;
        self.press("/")?;
        text.chars().try_for_each(|character| self.press(&character.to_string()))
    }

    /// Chooses an option of a menu, by typing the start of its label.
    pub fn choose(&self, menu: &str, label: &str) -> Result<()> {
        self.ask::<Value>(&format!("all({})[0].focus()", json!(menu)))?;
        label.chars().try_for_each(|character| self.press(&character.to_string()))?;
        self.next_frame()
    }

    /// The value of the last of some statements of JavaScript.
    pub fn ask<T: DeserializeOwned>(&self, script: &str) -> Result<T> {
        let expression: String = format!("{{ {HELPERS}\n{script} }}");
        let parameters: Value =
            json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        let mut answer: Value = self.tab.call("Runtime.evaluate", parameters)?;
        ensure!(answer["exceptionDetails"].is_null(), "{script}: {}", answer["result"]["description"]);
        serde_json::from_value(answer["result"]["value"].take()).context(script.to_owned())
    }

    /// The text of each match that is drawn, with single spaces.
    pub fn texts(&self, selector: &str) -> Result<Vec<String>> {
        self.ask(&format!("all({}).map((it) => it.innerText.replace(/\\s+/g, ' ').trim())", json!(selector)))
    }

    /// Fails unless some match of `selector` shows `text`.
    pub fn shows(&self, selector: &str, text: &str) -> Result<()> {
        let texts: Vec<String> = self.texts(selector)?;
        ensure!(texts.iter().any(|it| it.contains(text)), "{selector} should show {text:?}: {texts:?}");
        Ok(())
    }

    /// Fails unless the whole of the first match is on screen, with nothing over it.
    pub fn has_in_view(&self, selector: &str) -> Result<()> {
        let is_in_view: bool = self.ask(&format!(
            "const [it] = all({}), at = it?.getBoundingClientRect();
             !!it && [at.top + 2, at.bottom - 2].every((y) => it.contains(document.elementFromPoint(at.x + at.width / 2, y)))",
            json!(selector)
        ))?;
        ensure!(is_in_view, "{selector} is not in view");
        Ok(())
    }

    /// The roles of the controls that a screen reader would find no name for.
    pub fn unnamed_controls(&self) -> Result<Vec<Value>> {
        let tree: Value = self.tab.call("Accessibility.getFullAXTree", json!({}))?;
        let roles: [&str; 5] = ["button", "link", "searchbox", "combobox", "DisclosureTriangle"];
        let controls: Vec<&Value> = (tree["nodes"].as_array().into_iter().flatten())
            .filter(|node| roles.iter().any(|role| node["role"]["value"] == *role))
            .collect();
        ensure!(!controls.is_empty(), "a screen reader finds no control");
        let unnamed = controls.iter().filter(|node| node["name"]["value"].as_str().is_none_or(str::is_empty));
        Ok(unnamed.map(|node| node["role"]["value"].clone()).collect())
    }

    pub fn screenshot(&self, name: &str) -> Result<()> {
        let picture: Value = self.tab.call("Page.captureScreenshot", json!({"optimizeForSpeed": true}))?;
        let bytes: Vec<u8> = BASE64_STANDARD.decode(picture["data"].as_str().unwrap_or_default())?;
        Ok(fs::write(self.folder.join(name), bytes)?)
    }

    /// Fails if, since the last call, a script threw, the browser logged an error, or a page asked for another file.
    pub fn no_complaints(&self) -> Result<()> {
        let is_complaint = |event: &Value| match event["method"].as_str() {
            Some("Runtime.exceptionThrown") => true,
            Some("Log.entryAdded") => event["params"]["entry"]["level"] == "error",
            Some("Network.requestWillBeSent") => event["params"]["type"] != "Document",
            _ => false,
        };
        let complaint: Option<Value> = self.tab.take_events().into_iter().find(is_complaint);
        ensure!(complaint.is_none(), "the browser complains: {:#}", complaint.unwrap_or_default());
        Ok(())
    }

    fn next_frame(&self) -> Result<()> {
        self.ask("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
    }
}

/// Like `assert_eq!`, but the other checks go on.
pub fn same<A: PartialEq<B> + Debug, B: Debug>(what: &str, seen: A, expected: B) -> Result<()> {
    ensure!(seen == expected, "{what}: expected {expected:?}, and saw {seen:?}");
    Ok(())
}
