//! The output of `perf script`: a line for each sample, which its stack may follow from the leaf up.

mod fields;

use self::fields::{Frame, Head, Source};
use super::builder::{Builder, FunctionKey, Name, Site, add};
use super::error::Error;
use super::event;
use super::lines::{Line, Lines, first_word, hexadecimal};
use crate::{FunctionId, GapCause, Profile};

/// Lines in a row that are no samples. A few are perf's warnings, saved with `2>&1`.
const MAX_STRAY_LINES: u32 = 1000;

/// The frames at one address: a function, after those that were inlined into it there.
struct Level {
    address: u64,
    symbol: Option<Name>,
    object: Option<Name>,
    /// That of its first frame.
    place: Option<(Name, u32)>,
    frames: u32,
    /// Whether its last frame so far is inlined. Perf also says that of a real function whose name in the debug
    /// information is not its symbol, so the address decides where a level ends.
    is_open: bool,
}

#[derive(Default)]
struct Sample {
    weight: u64,
    /// Whether it has a time or a frame, which a stray line lacks.
    is_real: bool,
    /// Whether frames may follow.
    takes_frames: bool,
    /// The event, if it is not the one that is being counted.
    other_event: Option<String>,
    /// Only the leaf and its caller.
    levels: Vec<Level>,
    is_past_caller: bool,
}

#[derive(Default)]
struct Reader {
    builder: Builder,
    /// The event that is being counted, by its plain name and as it was last spelled.
    event: Option<String>,
    spelling: Vec<u8>,
    sample: Sample,
    has_frames: bool,
    has_symbols: bool,
    stray_lines: u32,
}

pub(super) fn read(lines: &mut Lines<'_>) -> Result<Profile, Error> {
    let mut reader: Reader = Reader::default();
    let mut previous: u64 = 0;
    while let Some(line) = lines.next()? {
        if !line.is_whole && (reader.has_frames || reader.sample.is_real) {
            return Err(line.is_cut());
        }
        // A blank line ends a stack, and there may be no other line before the next.
        if line.number > previous + 1 {
            reader.end_sample()?;
        }
        previous = line.number;
        reader.line(line)?;
        if !line.is_whole && reader.sample.is_real {
            return Err(line.is_cut());
        }
    }
    reader.end_sample()?;
    if !reader.has_frames {
        return Err(Error::foreign("no line is a sample with an address, or a stack with a weight"));
    }
    if !reader.has_symbols {
        return Err(Error::Unusable(
            "its samples have no symbols; run `perf script` without `-F`".to_owned(),
        ));
    }
    reader.builder.may_skip_callers = true;
    event::finish(reader.builder, reader.event)
}

impl Reader {
    fn line(&mut self, line: Line<'_>) -> Result<(), Error> {
        let text: &[u8] = line.text;
        let in_stack: bool = self.sample.takes_frames && self.sample.is_real;
        match text {
            [b'\t', ..] => self.stack_line(line),
            // Tabs may have been turned into spaces.
            [b' ', ..] if in_stack && hexadecimal(first_word(text).0).is_some() => self.stack_line(line),
            // The header, and `-F +srccode`.
            [b'#' | b'|', ..] => Ok(()),
            _ => {
                let head: Head<'_> = fields::head(text);
                if text.starts_with(b"  ") && !head.has_time && head.frame.is_none() && self.sample.is_real {
                    return self.source(&fields::source(text));
                }
                self.end_sample()?;
                self.start_sample(&head, line)
            }
        }
    }

    fn start_sample(&mut self, head: &Head<'_>, line: Line<'_>) -> Result<(), Error> {
        // `--show-mmap-events` and its like.
        if head.period.is_none() && memchr::memmem::find(line.text, b"PERF_RECORD_").is_some() {
            return Ok(());
        }
        self.stray_lines += 1;
        if self.stray_lines > MAX_STRAY_LINES {
            return Err(match self.has_frames {
                true => line.is_not("a sample"),
                false => Error::Foreign(format!("none of its first {MAX_STRAY_LINES} lines is a sample")),
            });
        }
        self.sample.weight = head.period.unwrap_or(1);
        self.sample.is_real = head.has_time;
        self.sample.takes_frames = head.frame.is_none();
        self.sample.other_event = head.event.and_then(|event| self.other_event(event));
        match head.frame {
            Some([b'\t', ..] | [b' ', b'\t', ..]) if !head.has_time => Err(Error::prefixed(line.number)),
            Some(text) => self.frame(text, line),
            None => Ok(()),
        }
    }

    fn other_event(&mut self, spelling: &[u8]) -> Option<String> {
        if spelling == self.spelling {
            return None;
        }
        let text = String::from_utf8_lossy(spelling);
        let name: &str = event::plain_name(&text);
        if self.event.as_deref() != Some(name) {
            return Some(name.to_owned());
        }
        self.spelling = spelling.to_vec();
        None
    }

    fn stack_line(&mut self, line: Line<'_>) -> Result<(), Error> {
        if self.sample.is_past_caller {
            return Ok(());
        }
        if !self.sample.takes_frames {
            self.end_sample()?;
            (self.sample.weight, self.sample.takes_frames) = (1, true);
        }
        self.frame(line.text, line)
    }

    fn frame(&mut self, text: &[u8], line: Line<'_>) -> Result<(), Error> {
        let Some(frame) = fields::frame(text) else {
            return if self.sample.is_real { Err(line.is_not("a frame of a stack")) } else { Ok(()) };
        };
        let Frame { address, symbol, object, is_inlined } = frame;
        self.has_symbols |= !first_word(text).1.is_empty();
        (self.has_frames, self.sample.is_real) = (true, true);
        // The names go into the tables of the event that is counted.
        self.choose_event();
        let levels: &mut Vec<Level> = &mut self.sample.levels;
        let continues: bool = levels.last().is_some_and(|level| level.is_open && level.address == address);
        if self.sample.other_event.is_some() || !continues && levels.len() == 2 {
            self.sample.is_past_caller = true;
            return Ok(());
        }
        let symbol: Option<Name> = symbol.map(|symbol| self.builder.name(symbol)).transpose()?;
        let object: Option<Name> = object.map(|object| self.builder.name(object)).transpose()?;
        let mut level = Level { address, symbol, object, place: None, frames: 1, is_open: is_inlined };
        if let Some(inner) = levels.pop_if(|_| continues) {
            (level.place, level.frames) = (inner.place, inner.frames.saturating_add(1));
        }
        levels.push(level);
        Ok(())
    }

    fn source(&mut self, source: &Source<'_>) -> Result<(), Error> {
        let Some(level) = self.sample.levels.last_mut().filter(|_| !self.sample.is_past_caller) else {
            return Ok(());
        };
        level.is_open |= source.is_inlined;
        if let Some((file, line)) = source.place.filter(|_| level.frames == 1) {
            level.place = Some((self.builder.name(file)?, line));
        }
        Ok(())
    }

    /// Starts again if this sample's event says more about time than the one so far.
    fn choose_event(&mut self) {
        let current: Option<&str> = self.event.as_deref();
        let is_better = |other: &mut String| current.is_none_or(|it| event::fit(other) < event::fit(it));
        if let Some(better) = self.sample.other_event.take_if(is_better) {
            (self.builder, self.event, self.spelling) = (Builder::default(), Some(better), Vec::new());
        }
    }

    fn end_sample(&mut self) -> Result<(), Error> {
        if self.sample.is_real {
            self.stray_lines = 0;
            if self.sample.other_event.is_none() {
                self.count()?;
            }
        }
        let mut levels: Vec<Level> = std::mem::take(&mut self.sample.levels);
        levels.clear();
        self.sample = Sample { levels, ..Sample::default() };
        Ok(())
    }

    fn count(&mut self) -> Result<(), Error> {
        let (builder, weight): (&mut Builder, u64) = (&mut self.builder, self.sample.weight);
        add(&mut builder.total, weight);
        builder.samples += 1;
        let Some((leaf, callers)) = self.sample.levels.split_first() else { return Ok(()) };
        match (function(builder, leaf)?, leaf.object) {
            (Some(leaf), _) => {
                let from: Option<Site> = match callers.first() {
                    Some(caller) => function(builder, caller)?.map(|id| (id, caller.place)),
                    None => None,
                };
                builder.sample(leaf, from, weight)?;
            }
            (None, Some(object)) => builder.gap(object, GapCause::NoSymbols, weight),
            (None, None) => {}
        }
        Ok(())
    }
}

fn function(builder: &mut Builder, level: &Level) -> Result<Option<FunctionId>, Error> {
    level
        .symbol
        .map(|name| builder.function(FunctionKey { name, file: None, object: level.object }))
        .transpose()
}
