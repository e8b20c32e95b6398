//! Folded stacks, as flame graphs are drawn from: `main;sort;compare 42`.

use super::builder::{Builder, FunctionKey, Name, Site, add};
use super::error::Error;
use super::event;
use super::lines::{Line, Lines, decimal, without_offset};
use crate::{FunctionId, GapCause, Profile};

/// Whether a file with this first line is for [`read`].
pub(super) fn starts(line: &[u8]) -> bool {
    !line[0].is_ascii_whitespace() && split(line).is_some()
}

pub(super) fn read(lines: &mut Lines<'_>) -> Result<Profile, Error> {
    let mut builder: Builder = Builder::default();
    builder.may_skip_callers = true;
    // Samples without stacks are folded to the command's name and one function.
    let mut is_flat: bool = true;
    let (mut has_stack, mut period): (bool, u64) = (false, 0);
    while let Some(line) = lines.next()? {
        if !line.is_whole {
            return Err(line.is_cut());
        }
        if line.text.starts_with(b"#") {
            continue;
        }
        let (stack, weight): (&[u8], u64) = split(line.text).ok_or_else(|| no_stack(line, has_stack))?;
        let root: Option<&[u8]> = memchr::memchr(b';', stack).map(|end| &stack[..end]);
        has_stack |= root.is_some();
        is_flat =
            is_flat && root.is_some_and(|root| root != b"main" && !stack[root.len() + 1..].contains(&b';'));
        period = common_divisor(period, weight);
        add_stack(&mut builder, stack, weight)?;
    }
    // The weights are counts, or sums of periods. Only a constant period can be divided out.
    builder.samples = builder.total / period.max(1);
    let mut profile: Profile = event::finish(builder, None)?;
    if is_flat {
        profile.calls.clear();
    }
    Ok(profile)
}

/// The stack of a line, and its weight, of which a fraction is dropped.
fn split(line: &[u8]) -> Option<(&[u8], u64)> {
    let (stack, weight): (&[u8], &[u8]) = line.split_at(line.iter().rposition(u8::is_ascii_whitespace)?);
    let mut parts = weight[1..].splitn(2, |&byte| byte == b'.');
    let whole: u64 = decimal(parts.next()?)?;
    parts.all(|fraction| fraction.iter().all(u8::is_ascii_digit)).then(|| (stack.trim_ascii(), whole))
}

fn no_stack(line: Line<'_>, has_stack: bool) -> Error {
    match has_stack {
        true => line.is_not("a stack with a weight"),
        false => Error::Foreign(format!("line {} belongs to none of them", line.number)),
    }
}

fn add_stack(builder: &mut Builder, stack: &[u8], weight: u64) -> Result<(), Error> {
    add(&mut builder.total, weight);
    let mut frames = stack.rsplit(|&byte| byte == b';').filter(|frame| !frame.ends_with(b"_[i]"));
    let Some(leaf) = frames.next() else { return Ok(()) };
    match (function(builder, leaf)?, leaf) {
        (Some(leaf), _) => {
            let caller: Option<FunctionId> =
                frames.next().map_or(Ok(None), |frame| function(builder, frame))?;
            let from: Option<Site> = caller.map(|caller| (caller, None));
            builder.sample(leaf, from, weight)?;
        }
        (None, b"[unknown]" | [.., b'_', b'[', _, b']']) => {}
        (None, [b'[', object @ .., b']']) => {
            let object: Name = builder.name(object)?;
            builder.gap(object, GapCause::NoSymbols, weight);
        }
        (None, _) => {}
    }
    Ok(())
}

/// The function of a frame, unless it is the kernel's, a JIT compiler's or unknown.
fn function(builder: &mut Builder, frame: &[u8]) -> Result<Option<FunctionId>, Error> {
    // DTrace and macOS's `sample` put the object before a backquote.
    let (object, name): (Option<&[u8]>, &[u8]) = match memchr::memchr(b'`', frame) {
        Some(at) => (Some(&frame[..at]), &frame[at + 1..]),
        None => (None, frame),
    };
    if matches!(name, [] | [b'[', .., b']'] | [b'0', b'x', ..] | [.., b'_', b'[', _, b']']) {
        return Ok(None);
    }
    let object: Option<Name> = object.map(|object| builder.name(object)).transpose()?;
    let name: Name = builder.name(without_offset(name))?;
    builder.function(FunctionKey { name, file: None, object }).map(Some)
}

fn common_divisor(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}
