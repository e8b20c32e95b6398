//! Device code in textual IR: the parts of a textual bundle, and the objects that a host embeds.

use bytes::Bytes;
use memchr::memmem;

use super::{Place, Search, Source, cut, offload};
use crate::{Error, text};

const START: &[u8] = b"; __CLANG_OFFLOAD_BUNDLE____START__ ";
const END: &[u8] = b"; __CLANG_OFFLOAD_BUNDLE____END__ ";

impl Search {
    /// `data` starts as IR does.
    pub(super) fn text(&mut self, data: &Bytes) {
        if !data.trim_ascii_start().starts_with(START) {
            return self.text_module(&Place::default(), data.clone());
        }
        let mut rest: &[u8] = data;
        while let Some(start) = memmem::find(rest, START) {
            rest = &rest[start + START.len()..];
            let (id, body): (&[u8], &[u8]) = rest.split_at(memchr::memchr(b'\n', rest).unwrap_or(0));
            let place: Place = Place::default().inner(id.trim_ascii());
            let Some(end) = memmem::find(body, END) else {
                return self.add(&place.name, Source::Damaged(cut("offload bundle")));
            };
            if !body[..end].trim_ascii().is_empty() {
                self.text_module(&place, data.slice_ref(body[..end].trim_ascii_start()));
            }
            rest = &body[end..];
        }
    }

    /// The image of an offload binary, which is text when the host is.
    pub(super) fn image(&mut self, place: &Place, data: Bytes) {
        if !data.starts_with(b"; ModuleID = ") {
            return self.visit(place, data);
        }
        match self.spend(&data) {
            Ok(()) => self.text_module(place, data),
            Err(error) => self.add(&place.name, Source::Damaged(error)),
        }
    }

    fn text_module(&mut self, place: &Place, data: Bytes) {
        self.add(&place.name, Source::Text(data.clone()));
        let embedded = |search: &mut Self| -> Result<(), Error> {
            for object in text::embedded_objects(&data) {
                if object.starts_with(offload::BINARY_MAGIC) {
                    search.expand(object.len() as u64)?;
                    search.visit(place, object.into());
                }
            }
            Ok(())
        };
        if let Err(error) = embedded(self) {
            self.add(&place.name, Source::Damaged(error));
        }
    }
}
