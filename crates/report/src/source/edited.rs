//! From the bytes of an edit to the lines and columns that editors count in.

use std::rc::Rc;

use crate::{Edit, Fix, SourceFile, Sources};

pub(crate) struct PlacedEdit<'a> {
    pub edit: &'a Edit,
    pub file: Rc<SourceFile>,
    pub start: Position,
    pub end: Position,
}

pub(crate) struct Position {
    /// From 1.
    pub line: u32,
    /// What is on the line before it.
    pub before: String,
}

impl Sources {
    /// All of a fix's edits, or none if one is not in a file that may be read.
    pub(crate) fn place_edits<'a>(&mut self, fix: &'a Fix) -> Vec<PlacedEdit<'a>> {
        let place = |edit: &'a Edit| {
            let file: Rc<SourceFile> = self.open(&self.current_folder.join(&edit.file))?;
            Some(PlacedEdit { edit, start: file.position(edit.start)?, end: file.position(edit.end)?, file })
        };
        fix.edits.iter().map(place).collect::<Option<_>>().unwrap_or_default()
    }
}

impl SourceFile {
    /// `offset` counts in the file as it is stored.
    fn position(&self, offset: usize) -> Option<Position> {
        let offset: usize = match &self.stored {
            Some(stored) => encoding_rs::UTF_8.decode(stored.get(..offset)?).0.len(),
            None => offset,
        };
        let line: usize = self.line_starts.partition_point(|&start| start <= offset);
        Some(Position {
            line: line as u32,
            before: self.text.get(self.line_starts[line - 1]..offset)?.to_owned(),
        })
    }
}
