//! The one way from a report's text to the page's data.

use std::borrow::Cow;
use std::io::{self, Write};

use indexmap::IndexSet;
use serde::Serialize;
use serde_json::Value;

use crate::text::{elide, printable};

/// Longer text loses its middle.
const MAX_TEXT: usize = 4000;

/// An index of [`Values`].
#[derive(Debug, Clone, Copy, Serialize)]
pub(super) struct ValueId(usize);

/// Each text or object once, as JSON, in the order of first use.
#[derive(Default)]
pub(super) struct Values(IndexSet<String>);

impl Values {
    pub fn add(&mut self, value: impl Into<Value>) -> ValueId {
        ValueId(self.0.insert_full(inert(value.into())).0)
    }

    pub fn add_all(&mut self, values: impl IntoIterator<Item = impl Into<Value>>) -> Vec<ValueId> {
        values.into_iter().map(|value| self.add(value)).collect()
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(b"[")?;
        for (index, json) in self.0.iter().enumerate() {
            write!(out, "{}{json}", if index == 0 { "" } else { ",\n" })?;
        }
        out.write_all(b"]")
    }
}

/// JSON whose text is printable, and that can neither end its script element nor open a comment in it.
pub(super) fn inert(mut value: Value) -> String {
    make_printable(&mut value);
    value.to_string().replace('<', "\\u003c")
}

fn make_printable(value: &mut Value) {
    match value {
        Value::String(text) => {
            if let Cow::Owned(spelled) = printable(text) {
                *text = spelled;
            }
            if let Cow::Owned(short) = elide(text, MAX_TEXT) {
                *text = short;
            }
        }
        Value::Array(items) => items.iter_mut().for_each(make_printable),
        Value::Object(fields) => fields.values_mut().for_each(make_printable),
        _ => {}
    }
}
