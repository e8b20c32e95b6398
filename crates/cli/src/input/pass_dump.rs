//! Cuts the output of `-print-changed` or `-print-after-all` into the modules that it shows.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::util::fs::decode;

const BANNER: &str = "*** IR Dump ";
const MODULE_START: &str = "; ModuleID";
/// How the banners end that no IR follows.
const UNCHANGED: &str = " omitted because no change ***";
const FILTERED: &str = " filtered out ***";
const INVALIDATED: &str = " (invalidated) ***";
/// How much of a file is searched for the first banner. A build log may come before it.
const SNIFFED_BYTES: u64 = 4 << 20;
/// How the lines of a module start, outside a function's body.
const TOP_LEVEL: [&str; 11] = [
    ";",
    "source_filename",
    "target ",
    "module ",
    "%",
    "@",
    "$",
    "declare ",
    "attributes #",
    "!",
    "uselistorder",
];
/// The names that `opt -passes=` takes, for the passes that most often rebuild a call.
const PIPELINE_NAMES: [(&str, &str); 16] = [
    ("InstCombinePass", "instcombine"),
    ("AggressiveInstCombinePass", "aggressive-instcombine"),
    ("SimplifyCFGPass", "simplifycfg"),
    ("SROAPass", "sroa"),
    ("EarlyCSEPass", "early-cse"),
    ("GVNPass", "gvn"),
    ("LICMPass", "licm"),
    ("DSEPass", "dse"),
    ("MemCpyOptPass", "memcpyopt"),
    ("IPSCCPPass", "ipsccp"),
    ("GlobalOptPass", "globalopt"),
    ("InlinerPass", "inline"),
    ("ArgumentPromotionPass", "argpromotion"),
    ("DeadArgumentEliminationPass", "deadargelim"),
    ("PostOrderFunctionAttrsPass", "function-attrs"),
    ("OpenMPOptPass", "openmp-opt"),
];

pub enum Kind {
    Json,
    Dump,
    Other,
}

/// What a file holds, whatever it is called.
pub fn sniff(path: &Path) -> io::Result<Kind> {
    let mut head: Vec<u8> = Vec::new();
    let mut file: File = File::open(path)?;
    file.by_ref().take(1024).read_to_end(&mut head)?;
    let start: String = decode(&head).into_owned();
    if start.trim_start().strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with(['"', '}'])) {
        return Ok(Kind::Json);
    }
    // An object, or a module, may well have the words of a banner in a string.
    if start.contains('\0') || start.starts_with(MODULE_START) {
        return Ok(Kind::Other);
    }
    file.take(SNIFFED_BYTES).read_to_end(&mut head)?;
    let has_banner: bool = decode(&head).lines().any(|line| Banner::of(&plain(line)).is_some());
    Ok(if has_banner { Kind::Dump } else { Kind::Other })
}

/// The line that announces a print of the IR.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Banner {
    Start,
    Before(String),
    After(String),
}

impl Banner {
    /// With the length of what a CI service put before the line.
    fn of(line: &str) -> Option<(Banner, usize)> {
        let (prefix, rest): (&str, &str) =
            line.split_once(BANNER).filter(|(prefix, _)| !prefix.contains('"'))?;
        // The code generator's passes add the function or the loop after the banner.
        let (words, _): (&str, &str) = rest.rsplit_once(" ***")?;
        let pass = |text: &str| name(text.split_once(" on ").map_or(text, |(pass, _)| pass));
        let banner: Banner = match words.split_once(' ')? {
            ("At", "Start") => Banner::Start,
            ("Before", text) => Banner::Before(pass(text)),
            ("After", text) => Banner::After(pass(text)),
            _ => return None,
        };
        Some((banner, prefix.strip_suffix("; ").or(prefix.strip_suffix("# ")).unwrap_or(prefix).len()))
    }
}

fn name(class: &str) -> String {
    // `-print-pass-numbers` puts a number before it.
    let class: &str =
        class.split_once('-').filter(|(number, _)| number.parse::<u32>().is_ok()).map_or(class, |it| it.1);
    match PIPELINE_NAMES.iter().find(|(known, _)| *known == class) {
        Some((_, name)) => format!("{name} ({class})"),
        None => class.to_owned(),
    }
}

fn plain(line: &str) -> Cow<'_, str> {
    if line.contains('\x1b') { anstream::adapter::strip_str(line).to_string().into() } else { line.into() }
}

/// Whether `-print-changed` says that passes ran, and that none changed anything.
pub fn says_nothing_changed(text: &str) -> bool {
    text.contains(UNCHANGED) && !text.contains(FILTERED)
}

/// One print of IR.
pub struct Print {
    pub banner: Banner,
    /// The line of the banner, from 1.
    pub line: usize,
    /// Starts with `; ModuleID`; empty when it is no whole module, but a function, a loop or the lines that
    /// changed.
    pub text: String,
}

/// What follows each banner that announces IR, in whatever form. Machine code and other messages are left out.
pub fn prints(text: &str) -> impl Iterator<Item = Print> {
    let mut lines = text.lines().map(plain).zip(1..).peekable();
    std::iter::from_fn(move || {
        loop {
            let (line, number): (Cow<'_, str>, usize) = lines.next()?;
            let Some((banner, prefix)) = Banner::of(&line) else { continue };
            let is_print: bool = ![UNCHANGED, FILTERED, INVALIDATED].iter().any(|words| line.contains(words));
            let mut print: Print = Print { banner, line: number, text: String::new() };
            // A pass of the code generator may start the module on the line of its banner.
            print.text.extend(line.find(MODULE_START).into_iter().flat_map(|at| [&line[at..], "\n"]));
            let (mut in_body, mut is_machine_code): (bool, bool) = (false, false);
            while let Some((line, _)) = lines.next_if(|(line, _)| Banner::of(line).is_none()) {
                let line: &str = line.get(prefix..).unwrap_or_default();
                in_body |= line.starts_with("define ");
                is_machine_code |= line.starts_with("# Machine code");
                let is_ir: bool = in_body || TOP_LEVEL.iter().any(|start| line.starts_with(start));
                if is_ir && (!print.text.is_empty() || line.starts_with(MODULE_START)) {
                    print.text.extend([line, "\n"]);
                }
                in_body &= !line.starts_with('}');
            }
            if is_print && !is_machine_code {
                return Some(print);
            }
        }
    })
}
