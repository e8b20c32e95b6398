//! A remark as the YAML and bitstream formats hold it: a sentence in pieces, some of them named.

use crate::{Entry, Location, Remark, sentence};

/// No sentence of the inliner needs more after the caller's name; a chain of call sites is dropped.
const MAX_CLAUSE: usize = 1024;

/// The buffers are kept from one remark to the next.
#[derive(Default)]
pub(crate) struct Record {
    pub inlined: bool,
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub hotness: Option<u64>,
    callee: String,
    caller: String,
    /// The pieces after the caller.
    clause: String,
}

/// Whether a pass is an inliner. Flags can put the phase before its name, and profiles have their own.
pub(crate) fn is_inliner(pass: &[u8]) -> bool {
    pass == b"inline" || pass.ends_with(b"-inline")
}

impl Record {
    pub(crate) fn start(&mut self, inlined: bool) {
        (self.inlined, self.line, self.column, self.hotness) = (inlined, 0, 0, None);
        [&mut self.file, &mut self.callee, &mut self.caller, &mut self.clause]
            .into_iter()
            .for_each(String::clear);
    }

    pub(crate) fn argument(&mut self, key: &[u8], value: &str) {
        match key {
            b"Callee" => value.clone_into(&mut self.callee),
            b"Caller" => value.clone_into(&mut self.caller),
            _ if !self.caller.is_empty() && self.clause.len() < MAX_CLAUSE => self.clause.push_str(value),
            _ => {}
        }
    }

    /// Hands over the remark; `position` says where it is, in case it cannot be read.
    pub(crate) fn finish(&self, position: u64, each: &mut dyn FnMut(Entry<'_>)) {
        // llvm-remarkutil doubles the closing quote when it converts YAML.
        let clause: &str = self.clause.trim_start_matches('\'');
        let decision = sentence::decision(self.inlined, clause);
        match decision.filter(|_| !self.callee.is_empty() && !self.caller.is_empty()) {
            Some(decision) => each(Entry::Remark(Remark {
                caller: &self.caller,
                callee: &self.callee,
                decision,
                location: Location::new(&self.file, self.line, self.column),
                hotness: self.hotness,
                is_garbled: false,
                is_from_record: true,
                threshold: sentence::threshold(clause),
            })),
            None => {
                let text: String = format!("a record of '{}' in '{}'{clause}", self.callee, self.caller);
                each(Entry::Unreadable { line: position, text: &text });
            }
        }
    }
}
