//! Callgrind's output: the instructions of each line, and the count of each call.

use rustc_hash::FxHashMap;

use super::builder::{Builder, CallKey, FunctionKey, Name, add, named, within};
use super::error::Error;
use super::limits::MAX_FUNCTIONS;
use super::lines::{Line, Lines, decimal, first_word, hexadecimal};
use crate::{FunctionId, GapCause, Measure, Profile};

pub(super) const SIGNATURE: &[u8] = b"# callgrind format";
const STARTS: [&[u8]; 8] =
    [SIGNATURE, b"version:", b"creator:", b"events:", b"positions:", b"pid:", b"cmd:", b"desc:"];
const EXPECTED: &str = "in callgrind's format";

/// Whether a file with this first line is for [`read`].
pub(super) fn starts(line: &[u8]) -> bool {
    STARTS.iter().any(|start| line.starts_with(start))
}

/// Each kind of name is numbered by itself.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Object,
    File,
    Function,
}

/// Which word of a cost line holds what.
#[derive(Clone, Copy)]
struct Columns {
    positions: usize,
    line: Option<usize>,
    /// Among the events, which follow the positions.
    instructions: Option<usize>,
}

/// Whether the file has come to the `totals:` that end each part.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Open,
    Closed,
}

struct Reader {
    builder: Builder,
    /// What each `(12)` stands for. `None` is what callgrind has no name for.
    numbered: FxHashMap<(Kind, u64), Option<Name>>,
    columns: Columns,
    /// Other tools that write the format leave out the totals.
    is_by_callgrind: bool,
    has_summary_last: bool,
    part: Part,
    /// The total before this part.
    before: u64,
    object: Option<Name>,
    /// The file of the function, and that of the code inlined into it.
    file: Option<Name>,
    inlined_file: Option<Name>,
    function: Option<FunctionId>,
    line: u64,
    /// For the next callee, where it differs from the caller.
    callee_object: Option<Option<Name>>,
    callee_file: Option<Option<Name>>,
    callee: Option<FunctionId>,
    /// The count of a call whose position is on the next line.
    calls: Option<u64>,
}

pub(super) fn read(lines: &mut Lines<'_>) -> Result<Profile, Error> {
    let mut reader = Reader {
        builder: Builder::default(),
        numbered: FxHashMap::default(),
        columns: Columns { positions: 1, line: Some(0), instructions: None },
        is_by_callgrind: false,
        has_summary_last: false,
        part: Part::Open,
        before: 0,
        object: None,
        file: None,
        inlined_file: None,
        function: None,
        line: 0,
        callee_object: None,
        callee_file: None,
        callee: None,
        calls: None,
    };
    while let Some(line) = lines.next()? {
        // The totals vouch for themselves.
        if !line.is_whole && !line.text.starts_with(b"totals:") {
            return Err(line.is_cut());
        }
        match line.text[0] {
            b'0'..=b'9' | b'+' | b'-' | b'*' => reader.cost(line)?,
            b'#' => {}
            _ => reader.keyed(line)?,
        }
    }
    reader.finish()
}

impl Reader {
    /// Positions and then events: a function's own, or after `calls=` those of the call with all below it.
    #[inline]
    fn cost(&mut self, line: Line<'_>) -> Result<(), Error> {
        let instructions: u64 = self.instructions(line.text).ok_or_else(|| line.is_not(EXPECTED))?;
        if let Some(count) = self.calls.take() {
            let (Some(caller), Some(callee)) = (self.function, self.callee) else { return Ok(()) };
            let number: Option<u32> = u32::try_from(self.line).ok().filter(|&number| number > 0);
            return self.builder.call(
                CallKey { caller, callee, place: self.inlined_file.zip(number) },
                count,
                0,
            );
        }
        add(&mut self.builder.total, instructions);
        match (self.function, self.object) {
            (Some(function), _) => self.builder.weigh(function, instructions),
            (None, Some(object)) => self.builder.gap(object, GapCause::NoSymbols, instructions),
            (None, None) => {}
        }
        Ok(())
    }

    /// Moves to the position of a cost line, and gives its instructions.
    #[inline]
    fn instructions(&mut self, mut text: &[u8]) -> Option<u64> {
        for column in 0..self.columns.positions {
            let word: &[u8];
            (word, text) = first_word(text);
            if self.columns.line == Some(column) {
                self.line = match word {
                    b"*" => self.line,
                    [b'+', step @ ..] => self.line.saturating_add(number(step)?),
                    [b'-', step @ ..] => self.line.saturating_sub(number(step)?),
                    _ => number(word)?,
                };
            }
        }
        self.event(text)
    }

    /// The instructions among a list of events, at whose end zeros are left out.
    #[inline]
    fn event(&self, mut text: &[u8]) -> Option<u64> {
        for _ in 0..self.columns.instructions? {
            text = first_word(text).1;
        }
        match first_word(text).0 {
            b"" => Some(0),
            word => number(word),
        }
    }

    /// A line such as `fn=(3) main` or `events: Ir`.
    fn keyed(&mut self, line: Line<'_>) -> Result<(), Error> {
        let length: usize = line.text.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
        let (key, rest): (&[u8], &[u8]) = line.text.split_at(length);
        match rest {
            [b'=', value @ ..] => self.specification(key, value, line),
            [b':', value @ ..] => self.header(key, value.trim_ascii_start(), line),
            _ => Err(line.is_not(EXPECTED)),
        }
    }

    fn specification(&mut self, key: &[u8], value: &[u8], line: Line<'_>) -> Result<(), Error> {
        self.part = Part::Open;
        match key {
            b"ob" => self.object = self.name(Kind::Object, value, line)?,
            b"fl" => {
                self.file = self.name(Kind::File, value, line)?;
                self.inlined_file = self.file;
            }
            b"fi" | b"fe" => self.inlined_file = self.name(Kind::File, value, line)?,
            b"fn" => {
                self.inlined_file = self.file;
                self.function = self.function(value, self.file, self.object, line)?;
            }
            b"cob" => self.callee_object = Some(self.name(Kind::Object, value, line)?),
            b"cfi" | b"cfl" => self.callee_file = Some(self.name(Kind::File, value, line)?),
            b"cfn" => {
                let file: Option<Name> = self.callee_file.take().unwrap_or(self.inlined_file);
                let object: Option<Name> = self.callee_object.take().unwrap_or(self.object);
                self.callee = self.function(value, file, object, line)?;
            }
            b"calls" => self.calls = Some(number(first_word(value).0).ok_or_else(|| line.is_not(EXPECTED))?),
            // A jump's target may be the first use of a name.
            b"jfi" => drop(self.name(Kind::File, value, line)?),
            b"jfn" | b"frfn" => drop(self.name(Kind::Function, value, line)?),
            b"jump" | b"jcnd" | b"rec" | b"bb" | b"ln" => {}
            _ => return Err(line.is_not(EXPECTED)),
        }
        Ok(())
    }

    fn header(&mut self, key: &[u8], value: &[u8], line: Line<'_>) -> Result<(), Error> {
        let words = || value.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
        self.part = Part::Open;
        match key {
            b"creator" => self.is_by_callgrind = value.starts_with(b"callgrind"),
            b"positions" => {
                self.columns.positions = words().take(3).count();
                self.columns.line = words().position(|word| word == b"line");
            }
            b"events" => {
                let missing =
                    || Error::Unusable("it has no count of instructions, the event `Ir`".to_owned());
                self.columns.instructions =
                    Some(words().take(64).position(|it| it == b"Ir").ok_or_else(missing)?);
            }
            b"summary" => self.has_summary_last = self.builder.total > 0,
            b"totals" => {
                let found: u64 = self.builder.total - self.before;
                if self.event(value) != Some(found) {
                    return Err(line.is_not(&format!("the sum of the {found} instructions before it")));
                }
                (self.part, self.before) = (Part::Closed, self.builder.total);
            }
            _ => {}
        }
        Ok(())
    }

    fn function(
        &mut self,
        value: &[u8],
        file: Option<Name>,
        object: Option<Name>,
        line: Line<'_>,
    ) -> Result<Option<FunctionId>, Error> {
        let name: Option<Name> = self.name(Kind::Function, value, line)?;
        name.map(|name| self.builder.function(FunctionKey { name, file, object })).transpose()
    }

    /// Reads `main`, `(3) main` or `(3)`.
    fn name(&mut self, kind: Kind, value: &[u8], line: Line<'_>) -> Result<Option<Name>, Error> {
        let (word, rest): (&[u8], &[u8]) = first_word(value);
        let id: Option<u64> = word.strip_prefix(b"(").and_then(|word| decimal(word.strip_suffix(b")")?));
        let text: &[u8] = if id.is_some() { rest } else { value }.trim_ascii_start();
        if let (Some(id), b"") = (id, text) {
            let known: Option<&Option<Name>> = self.numbered.get(&(kind, id));
            return known.copied().ok_or_else(|| line.is_not("the number of an earlier name"));
        }
        let text: &[u8] = if kind == Kind::Function { without_context(text) } else { text };
        let is_address: bool = kind == Kind::Function && text.starts_with(b"0x");
        let is_unknown: bool = matches!(text, b"???" | b"") || is_address;
        let name: Option<Name> = if is_unknown { None } else { Some(self.builder.name(text)?) };
        if let Some(id) = id {
            within(self.numbered.len(), MAX_FUNCTIONS, "names")?;
            self.numbered.insert((kind, id), name);
        }
        Ok(name)
    }

    fn finish(mut self) -> Result<Profile, Error> {
        if self.columns.instructions.is_none() {
            return Err(Error::cut("it ends before callgrind's `events:` line"));
        }
        if self.part == Part::Open && self.is_by_callgrind || self.calls.is_some() {
            return Err(Error::cut("it lacks the `totals:` line that callgrind writes last"));
        }
        if self.part == Part::Open && self.has_summary_last && self.callee.is_none() {
            let advice: &str =
                "this is cachegrind's output, which has no calls; use `valgrind --tool=callgrind`";
            return Err(Error::Unusable(advice.to_owned()));
        }
        if self.builder.total == 0 {
            return Err(Error::Unusable("callgrind counted no instructions in this run".to_owned()));
        }
        self.builder.share_out_by_count();
        named(self.builder.finish(Measure::Instructions, None))
    }
}

#[inline]
fn number(word: &[u8]) -> Option<u64> {
    match word {
        [b'0', b'x', digits @ ..] => hexadecimal(digits),
        _ => decimal(word),
    }
}

/// `f` for `f'2` and `f'caller`. The quotes of Rust's `for<'a> fn(&'a u8)` and `f::<'x'>` stay.
fn without_context(name: &[u8]) -> &[u8] {
    let is_separator = |&at: &usize| match (&name[..at], &name[at + 1..]) {
        ([] | [.., b'<' | b' '], _) | (_, [b'>' | b',', ..]) => false,
        // C++ has `f() &` and `f() const &&`.
        ([before @ .., b'&'], _) => [&b") "[..], b"const ", b" &"].iter().any(|end| before.ends_with(end)),
        _ => true,
    };
    &name[..memchr::memchr_iter(b'\'', name).find(is_separator).unwrap_or(name.len())]
}
