//! Talks to one tab of a headless Chromium in the DevTools protocol, over a pipe.

use std::cell::{Cell, RefCell};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

/// Chromium reads descriptor 3 and writes to 4. The pages are local files, and it is to reach for nothing
/// else. Its sandbox refuses root.
const START: &str = "exec chromium --headless --remote-debugging-pipe --user-data-dir=profile --no-first-run \
    --disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync \
    --host-resolver-rules='MAP * ~NOTFOUND' --disable-smooth-scrolling --hide-scrollbars \
    $(test $EUID != 0 || echo --no-sandbox) 3<&0 4>&1 </dev/null >chromium.log 2>&1";
/// It guards against a hang, and judges no speed.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Tab {
    process: Child,
    requests: ChildStdin,
    messages: Receiver<Value>,
    last_id: Cell<u64>,
    session: Option<Value>,
    events: RefCell<Vec<Value>>,
}

impl Tab {
    pub fn start(folder: &Path) -> Result<Tab> {
        let mut process: Child = (Command::new("bash").args(["-c", START]).current_dir(folder))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let (requests, output): (ChildStdin, ChildStdout) =
            process.stdin.take().zip(process.stdout.take()).context("no pipe to Chromium")?;
        let (sender, messages) = mpsc::channel();
        thread::spawn(move || {
            let texts = BufReader::new(output).split(0).map_while(Result::ok);
            texts.filter_map(|text| serde_json::from_slice(&text).ok()).try_for_each(|it| sender.send(it))
        });
        let mut tab: Tab = Tab {
            process,
            requests,
            messages,
            last_id: Cell::new(0),
            session: None,
            events: RefCell::default(),
        };
        let target: Value = tab.call("Target.createTarget", json!({"url": "about:blank"}))?;
        let attached: Value =
            tab.call("Target.attachToTarget", json!({"targetId": target["targetId"], "flatten": true}))?;
        tab.session = Some(attached["sessionId"].clone());
        Ok(tab)
    }

    pub fn call(&self, method: &str, parameters: Value) -> Result<Value> {
        let id: u64 = self.last_id.get() + 1;
        self.last_id.set(id);
        let mut request: Value = json!({"id": id, "method": method, "params": parameters});
        if let Some(session) = &self.session {
            request["sessionId"] = session.clone();
        }
        (&self.requests).write_all(format!("{request}\0").as_bytes()).context("Chromium has ended")?;
        let mut answer: Value = self.receive(|message| message["id"] == id).context(method.to_owned())?;
        ensure!(answer["error"].is_null(), "{method}: {}", answer["error"]);
        Ok(answer["result"].take())
    }

    /// Makes a call, and waits for the event that follows from it.
    pub fn call_until(&self, method: &str, parameters: Value, event: &str) -> Result<()> {
        let seen: usize = self.events.borrow().len();
        self.call(method, parameters)?;
        let is_awaited = |message: &Value| message["method"] == event;
        if !self.events.borrow()[seen..].iter().any(is_awaited) {
            self.receive(is_awaited).context(event.to_owned())?;
        }
        Ok(())
    }

    /// The events since they were last taken.
    pub fn take_events(&self) -> Vec<Value> {
        self.events.take()
    }

    fn receive(&self, is_awaited: impl Fn(&Value) -> bool) -> Result<Value> {
        loop {
            let message: Value =
                self.messages.recv_timeout(PATIENCE).context("Chromium did not answer; see chromium.log")?;
            if is_awaited(&message) {
                return Ok(message);
            }
            self.events.borrow_mut().push(message);
        }
    }
}

impl Drop for Tab {
    fn drop(&mut self) {
        self.session = None;
        if self.call("Browser.close", json!({})).is_err() {
            let _ = self.process.kill();
        }
        let _ = self.process.wait();
    }
}
