//! Which calls someone asks about.

use std::fmt;
use std::str::FromStr;

use inlinewhy_ir::{Frame, SourceFile, Subprogram};

use crate::program::{CallId, FunctionId, Program};
use crate::source::location;
use crate::symbol;

/// Picks calls. A name is a symbol, or part of a demangled name; what is not given picks all.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Question {
    /// The function that holds the call, or one that the call only passes through.
    pub caller: Option<String>,
    /// The function called.
    pub callee: Option<String>,
    /// The line of the call, or of a call that was inlined and brought it along.
    pub at: Option<SourceLine>,
}

/// A line of a source file, written `FILE:LINE`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct SourceLine {
    /// The path, or its last parts.
    pub file: String,
    /// From 1.
    pub line: u32,
}

impl FromStr for SourceLine {
    type Err = &'static str;

    /// Also takes `FILE:LINE:COLUMN`, as compilers print it, and ignores the column.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        fn split(text: &str) -> Option<(&str, u32)> {
            text.rsplit_once(':').and_then(|(file, number)| Some((file, number.parse().ok()?)))
        }
        split(text.trim_end_matches(':'))
            .map(|(file, number)| split(file).unwrap_or((file, number)))
            .filter(|&(file, line)| line > 0 && !file.is_empty())
            .map(|(file, line)| Self { file: file.to_owned(), line })
            .ok_or("expected FILE:LINE, with lines counted from 1")
    }
}

impl fmt::Display for SourceLine {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.file, self.line)
    }
}

impl SourceLine {
    /// Debug information may name a file from another folder than the user does, so only the ends are compared.
    pub(crate) fn is_in(&self, file: &SourceFile) -> bool {
        fn last_parts(path: &str) -> impl Iterator<Item = &str> {
            path.rsplit(['/', '\\'])
                .filter(|part| !matches!(*part, "" | "."))
                .take_while(|&part| part != "..")
        }
        let is_absolute = |path: &str| path.starts_with(['/', '\\']) || path.get(1..2) == Some(":");
        // The folder that the compiler ran in may have another path here, but it narrows a relative one.
        let has_folder: bool =
            !is_absolute(&file.name) && !is_absolute(&self.file) && !file.name.contains("..");
        let own = last_parts(&file.name).chain(last_parts(if has_folder { &file.directory } else { "" }));
        !file.name.is_empty() && own.zip(last_parts(&self.file)).all(|(own, asked)| own == asked)
    }

    pub(crate) fn is_at(&self, frame: &Frame) -> bool {
        frame.line == self.line && self.is_in(&frame.file)
    }
}

impl Question {
    /// Whether it names anything.
    #[must_use]
    pub fn is_narrow(&self) -> bool {
        *self != Self::default()
    }
}

/// A name that someone asks about, as it applies to one program.
pub(crate) struct NameFilter<'q> {
    name: Option<&'q str>,
    /// An exact symbol picks only itself.
    is_symbol: bool,
    /// For each function, whether it is picked.
    pub functions: Vec<bool>,
}

impl<'q> NameFilter<'q> {
    pub(crate) fn new(program: &Program<'_>, name: Option<&'q str>) -> Self {
        let symbols = || program.graph.node_indices().map(|function| program.symbol(function));
        let is_symbol: bool = symbols().any(|symbol| Some(symbol) == name);
        let name: Option<&str> = name.map(|name| if is_symbol { name } else { without_decoration(name) });
        let filter: Self = Self { name, is_symbol, functions: Vec::new() };
        Self { functions: symbols().map(|symbol| filter.picks(symbol)).collect(), ..filter }
    }

    pub(crate) fn picks(&self, symbol: &str) -> bool {
        self.name.is_none_or(|name| {
            let is_part = || {
                symbol::demangle(symbol).contains(name)
                    || name.contains("::") && symbol::short(symbol) == name
            };
            // LLVM names its copies and redirections of a function with a suffix, such as `.cfi`.
            let is_copy: bool = symbol.strip_prefix(name).is_some_and(|rest| rest.starts_with('.'));
            without_decoration(symbol) == name || symbol == name || is_copy || !self.is_symbol && is_part()
        })
    }

    /// Line tables may give a function only its last name.
    pub(crate) fn picks_source(&self, function: &Subprogram) -> bool {
        match &function.linkage_name {
            Some(symbol) => self.picks(symbol),
            None => {
                self.picks(&function.name)
                    || self.name.is_some_and(|name| name.ends_with(&format!("::{}", function.name)))
            }
        }
    }

    pub(crate) fn has(&self, function: FunctionId) -> bool {
        self.functions[function.index()]
    }
}

/// A name without what profilers and linkers add to it.
fn without_decoration(name: &str) -> &str {
    let name: &str = name.split(".llvm.").next().unwrap_or(name).trim_end_matches("@plt");
    let name: &str = symbol::without_entry_suffix(name);
    let is_hash = |hash: &str| hash.len() == 16 && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
    name.rsplit_once("::h").filter(|(_, hash)| is_hash(hash)).map_or(name, |(name, _)| name)
}

/// A [`Question`] as it applies to one program.
pub(crate) struct Selection<'a> {
    pub program: &'a Program<'a>,
    pub question: &'a Question,
    pub callers: NameFilter<'a>,
    pub callees: NameFilter<'a>,
}

impl<'a> Selection<'a> {
    pub(crate) fn new(program: &'a Program<'a>, question: &'a Question) -> Self {
        let [callers, callees] =
            [&question.caller, &question.callee].map(|name| NameFilter::new(program, name.as_deref()));
        Self { program, question, callers, callees }
    }

    /// Whether a call is in the caller and on the line that are asked about. `sites` are the call and
    /// those whose inlining takes it to `holder`.
    pub(crate) fn has_place(&self, holder: FunctionId, sites: impl Iterator<Item = CallId> + Clone) -> bool {
        let frames = || sites.clone().flat_map(|site| location::frames(self.program, site));
        let is_in_caller = || {
            self.callers.has(holder)
                || sites.clone().any(|site| self.callers.has(site.function))
                || frames().any(|frame| self.callers.picks(location::symbol_of(&frame)))
        };
        self.question.at.as_ref().is_none_or(|at| frames().any(|frame| at.is_at(&frame))) && is_in_caller()
    }
}
