//! Finds where in the user's own source a call or a function belongs.

use inlinewhy_ir::{Frame, SourceFile, Subprogram};

use crate::program::{CallId, FunctionId, Program};
use crate::types::{Location, Name};

/// Folders that hold a compiler's or a system's own sources.
const SYSTEM: [&str; 11] = [
    "/lib/clang/",
    "/include/c++/",
    "/lib/gcc/",
    "/rustlib/src/",
    "/Program Files/",
    "/Program Files (x86)/",
    "/sysroot/usr/include/",
    ".sdk/usr/include/",
    "/library/core/src/",
    "/library/alloc/src/",
    "/library/std/src/",
];
const SYSTEM_ROOTS: [&str; 5] = ["/rustc/", "/rust/deps/", "/usr/include/", "/usr/lib/", "/opt/rocm"];
const DEPENDENCIES: [&str; 2] = ["/registry/src/", "/git/checkouts/"];

/// How far up the call graph we look for the user's code.
const MAX_CLIMB: usize = 6;

/// Whose code a file is, the nearest to the user first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Owner {
    User,
    Dependency,
    System,
}

fn owner(file: &SourceFile) -> Owner {
    let absolute: bool = file.name.starts_with(['/', '\\']) || file.name.get(1..2) == Some(":");
    let path: String = if absolute { file.name.clone() } else { format!("{}/{}", file.directory, file.name) }
        .replace('\\', "/");
    if SYSTEM_ROOTS.iter().any(|root| path.starts_with(root)) || SYSTEM.iter().any(|part| path.contains(part))
    {
        Owner::System
    } else if DEPENDENCIES.iter().any(|part| path.contains(part)) {
        Owner::Dependency
    } else {
        Owner::User
    }
}

/// The [`distance`] of a system's own code.
pub(crate) const SYSTEM_DISTANCE: u8 = Owner::System as u8;

/// How far a place is from the user's own code, which is at 0.
pub(crate) fn distance(location: &Location) -> u8 {
    let mut file: SourceFile = SourceFile::default();
    (file.name, file.directory) = (location.file.clone(), location.directory.clone());
    owner(&file) as u8
}

pub(crate) fn is_system(file: &SourceFile) -> bool {
    owner(file) == Owner::System
}

/// Where a call was written, and then each place that it was inlined at.
pub(crate) fn frames(program: &Program<'_>, site: CallId) -> Vec<Frame> {
    let decode =
        |location| program.unit(site.function).module.frames(program.graph[site.function].id, location);
    program.call(site).location.map(decode).unwrap_or_default()
}

/// The innermost of these frames that is nearest to the user, leaving out system code.
pub(crate) fn nearest(frames: &[Frame]) -> Option<Location> {
    let frame: &Frame =
        frames.iter().filter(|frame| frame.line != 0).min_by_key(|frame| owner(&frame.file))?;
    (!is_system(&frame.file)).then(|| of_frame(frame))
}

/// A call that the optimiser merged from several has no line, and goes by the user's function that holds it.
pub(crate) fn of_merged(frames: &[Frame]) -> Option<Location> {
    frames.iter().find_map(|frame| of_function(&frame.function))
}

/// The call in the user's code that leads to a function of the system's.
pub(crate) fn entry_into(program: &Program<'_>, function: FunctionId) -> Option<Location> {
    entry_frames(program, function).and_then(|frames| nearest(&frames))
}

/// The name of the library's function that the user calls there, if it was inlined.
pub(crate) fn library_entry(program: &Program<'_>, function: FunctionId) -> Option<String> {
    let frames: Vec<Frame> = entry_frames(program, function)?;
    let outermost: &Frame = frames.iter().take_while(|frame| is_system(&frame.file)).last()?;
    outermost.function.name.split('<').next().map(str::to_owned)
}

fn entry_frames(program: &Program<'_>, function: FunctionId) -> Option<Vec<Frame>> {
    let mut seen: Vec<FunctionId> = vec![function];
    for _ in 0..MAX_CLIMB {
        // Library code may be recursive, so the way up leaves out what it has been through.
        let mut sites = program.calls_to(*seen.last()?).map(|edge| program.site(edge));
        let site: CallId = sites.find(|site| !seen.contains(&site.function))?;
        let frames: Vec<Frame> = frames(program, site);
        if nearest(&frames).is_some() {
            return Some(frames);
        }
        seen.push(site.function);
    }
    None
}

pub(crate) fn of_frame(frame: &Frame) -> Location {
    at(&frame.file, frame.line, frame.column)
}

/// Where a function is defined, unless that is system code.
pub(crate) fn of_function(function: &Subprogram) -> Option<Location> {
    (function.line != 0 && !is_system(&function.file)).then(|| at(&function.file, function.line, 0))
}

pub(crate) fn at(file: &SourceFile, line: u32, column: u32) -> Location {
    Location { file: file.name.clone(), directory: file.directory.clone(), line, column }
}

/// The function that a frame is in.
pub(crate) fn name_of(frame: &Frame) -> Name {
    Name::new(symbol_of(frame))
}

pub(crate) fn symbol_of(frame: &Frame) -> &str {
    frame.function.linkage_name.as_ref().unwrap_or(&frame.function.name)
}

/// Where a call stands in the user's code.
pub(crate) fn of_call(program: &Program<'_>, site: CallId) -> Option<Location> {
    nearest(&frames(program, site))
}

/// The same, or else the user's call that leads there, or else its place in the system's code.
pub(crate) fn of_call_or_entry(program: &Program<'_>, site: CallId) -> Option<Location> {
    let frames: Vec<Frame> = frames(program, site);
    let anywhere = || frames.iter().find(|frame| frame.line != 0).map(of_frame);
    nearest(&frames)
        .or_else(|| of_merged(&frames))
        .or_else(|| entry_into(program, site.function))
        .or_else(anywhere)
}
