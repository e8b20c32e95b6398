//! A function's name at four levels of detail, which are the same however a compiler or a profiler spells it.

use xxhash_rust::xxh3::xxh3_64;

use crate::symbol;

/// What compilers append to the name of a part, a copy or an exported local.
const SUFFIXES: [&str; 13] = [
    "llvm",
    "cold",
    "part",
    "__uniq",
    "__part",
    "isra",
    "constprop",
    "lto_priv",
    "specialized",
    "internalized",
    "argprom",
    "argelim",
    "cfi",
];

/// How much of two names agrees, the most first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Closeness {
    Symbol,
    Signature,
    Path,
    Family,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Keys {
    /// With what tells instances and namesakes apart: Rust's hash, or the number of a unique name.
    symbol: u64,
    /// Demangled, with parameters and without a return type.
    signature: u64,
    /// Without parameters too.
    path: u64,
    /// Without generic arguments too.
    pub family: u64,
    parameters: Option<usize>,
    is_mangled: bool,
    /// Whether it has generic arguments or a closure, which each demangler spells in its own way.
    is_intricate: bool,
}

impl Keys {
    pub(super) fn of(name: &str) -> Self {
        let (stem, unique): (&str, &str) = without_suffixes(name);
        let (plain, hash): (&str, Option<&str>) = without_hash(stem);
        let demangled: String = symbol::demangle(plain);
        let is_mangled: bool = demangled != plain && !symbol::is_rust(plain);
        let text: String = simplified(&unescaped(demangled));
        let (path, parameters): (&str, Option<&str>) = path_and_parameters(&text);
        let digest = |parts: &[&str]| xxh3_64(parts.concat().replace(' ', "").as_bytes());
        Self {
            symbol: digest(&[hash.unwrap_or(stem), unique]),
            signature: digest(&[path, parameters.unwrap_or_default()]),
            path: digest(&[path]),
            family: digest(&[&family(path)]),
            parameters: parameters.map(|it| with_depth(it).filter(|it| (it.1, it.2) == (',', 1)).count()),
            is_mangled,
            is_intricate: text.contains(['<', '{']),
        }
    }

    /// Of a symbol and a profile's name of the same family. `None` when they are surely different functions.
    pub(super) fn closeness(&self, ran: &Self) -> Option<Closeness> {
        let is_intricate: bool = self.is_intricate || ran.is_intricate;
        // Other parameters mean an overload, unless they are only spelled differently.
        let may_differ: bool =
            ran.parameters.is_none() || is_intricate && !ran.is_mangled && ran.parameters == self.parameters;
        match () {
            () if self.symbol == ran.symbol => Some(Closeness::Symbol),
            () if self.signature == ran.signature => Some(Closeness::Signature),
            () if !may_differ => None,
            () if self.path == ran.path => Some(Closeness::Path),
            () => is_intricate.then_some(Closeness::Family),
        }
    }
}

/// A profile's name for a sentence. A profiler may have demangled it already, with its parameters.
pub(crate) fn short_name(name: &str) -> String {
    let name: String = symbol::short(without_hash(without_suffixes(name).0).0);
    let is_parameters = |&(at, _): &(usize, &str)| {
        at > 0 && !name[at..].starts_with("(anonymous ") && !name[..at].ends_with("operator")
    };
    match name.match_indices('(').find(is_parameters) {
        Some((at, _)) if !name[..at].contains('<') => name[..at].to_owned(),
        _ => name,
    }
}

/// Also gives the number of a unique name, or nothing.
fn without_suffixes(name: &str) -> (&str, &str) {
    let name: &str = name.trim_start_matches('\u{1}');
    let name: &str = name.split_once('@').filter(|_| !name.starts_with('?')).map_or(name, |it| it.0);
    let word = |text: &str| text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len());
    // Rust's older symbols have pairs of dots.
    let starts_suffix = |&at: &usize| {
        let next: &str = &name[at + 1..at + 1 + word(&name[at + 1..])];
        at > 0 && !name[..at].ends_with('.') && (SUFFIXES.contains(&next) || next.parse::<u64>().is_ok())
    };
    let end: Option<usize> = name.match_indices('.').map(|(at, _)| at).find(starts_suffix);
    let stem: &str = end.map_or(name, |end| name[..end].trim_end_matches(" [clone ").trim_end_matches(" ("));
    (stem, name.split_once(".__uniq.").map_or("", |(_, rest)| &rest[..word(rest)]))
}

/// The hash of one of Rust's older symbols. It is taken off a demangled name.
fn without_hash(name: &str) -> (&str, Option<&str>) {
    let is_hash = |hash: &&str| hash.len() == 16 && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
    match name.rsplit_once("::h").filter(|(_, hash)| is_hash(hash)) {
        Some((path, hash)) => (path, Some(hash)),
        None => (name, name.strip_suffix('E').and_then(|it| Some(it.rsplit_once("17h")?.1)).filter(is_hash)),
    }
}

/// A demangler for C++ leaves Rust's escapes in a name, such as `$LT$`.
fn unescaped(name: String) -> String {
    if !name.contains("$LT$") && !name.contains("$u7b$") {
        return name;
    }
    let parts: String = name.split("::").map(|part| format!("{}{part}", part.len())).collect();
    rustc_demangle::try_demangle(&format!("_ZN{parts}E")).map_or(name, |it| it.to_string())
}

/// Leaves brackets and spaces only where they give the name its structure, and drops tags such as `[abi:cxx11]`.
fn simplified(name: &str) -> String {
    let name: String =
        name.replace("(anonymous namespace)", "_").replace(") const::", ")::").replace("::<impl ", ":: <");
    let name: String = name.replace("::<", "<").replace(":: <", "::<").replace("{{closure}}", "{closure}");
    let (mut text, mut rest): (String, &str) = (String::new(), &name);
    while let Some(first) = rest.chars().next() {
        let is_in_word: bool = text.ends_with(|c: char| c.is_alphanumeric() || c == '_');
        if let Some(after) = rest.strip_prefix("operator").filter(|_| !is_in_word) {
            let length: usize = operator_length(after);
            text.push_str("operator");
            text.extend(after[..length].bytes().filter(|&it| it != b' ').map(|it| format!("{it:x}")));
            rest = if length > 0 {
                after[length..].strip_prefix(" <").map_or(&after[length..], |_| &after[length + 1..])
            } else {
                after
            };
        } else if let Some(end) = (first == '[' && is_in_word).then(|| rest.find(']')).flatten() {
            rest = &rest[end + 1..];
        } else {
            text.push(first);
            rest = &rest[first.len_utf8()..];
        }
    }
    text
}

/// How much of the text after the word `operator` says which one it is.
fn operator_length(text: &str) -> usize {
    match text {
        _ if text.starts_with("()") || text.starts_with("[]") => 2,
        _ if text.starts_with(' ') => text.find(['(', '<']).unwrap_or(text.len()),
        _ => ["<=>", "<<=", "<<", "<=", "<"].iter().find(|it| text.starts_with(**it)).map_or_else(
            || text.find(|c: char| !"+-*/%^&|~!=>,".contains(c)).unwrap_or(text.len()),
            |it| it.len(),
        ),
    }
}

/// The parameters come with their parentheses and qualifiers. A return type is dropped.
fn path_and_parameters(name: &str) -> (&str, Option<&str>) {
    let last = |text: &str, wanted: (char, u32)| {
        with_depth(text).filter(|it| (it.1, it.2) == wanted).last().map(|it| it.0)
    };
    let is_end = |&start: &usize| last(name, (':', 0)).is_none_or(|colon| colon < start);
    let start: Option<usize> = last(name, ('(', 1)).filter(is_end);
    let head: &str = &name[..start.unwrap_or(name.len())];
    (&head[last(head, (' ', 0)).map_or(0, |at| at + 1)..], start.map(|start| &name[start..]))
}

/// Without the parameters of the functions that it is in, the numbers of closures, or generic arguments.
fn family(path: &str) -> String {
    let (mut depth, mut is_number): (u32, bool) = (0, false);
    let is_kept = |&c: &char| {
        is_number = c == '#' || is_number && c.is_ascii_digit();
        depth += u32::from(c == '(');
        let is_kept: bool = depth == 0 && !is_number;
        depth = depth.saturating_sub(u32::from(c == ')'));
        is_kept
    };
    symbol::path_family(&path.chars().filter(is_kept).collect::<String>())
}

/// Each character with its offset and the number of brackets around it, its own included.
fn with_depth(text: &str) -> impl Iterator<Item = (usize, char, u32)> {
    let mut depth: u32 = 0;
    text.char_indices().map(move |(at, c)| {
        depth += u32::from(matches!(c, '<' | '(' | '{'));
        let here: u32 = depth;
        if matches!(c, ')' | '}') || c == '>' && !text[..at].ends_with('-') {
            depth = depth.saturating_sub(1);
        }
        (at, c, here)
    })
}

#[cfg(test)]
mod tests {
    use super::Closeness::*;
    use super::*;

    const NEXT: &str = "_ZN78_$LT$app..Lexer$LT$T$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$4next17h0123456789abcdefE";
    const CLOSURE: &str = "_ZN3lib9distances28_$u7b$$u7b$closure$u7d$$u7d$17h928f8786927d7358E";
    const PDEP: &str = "_RNvNtNtNtCsgEmfK2I1SDS_4core9core_arch6x86_644bmi29__pdep_u64";

    #[test]
    fn every_spelling_of_a_function_matches_and_no_other_does() {
        let next = "<app::Lexer<T> as core::iter::traits::iterator::Iterator>::next";
        let escaped = "_$LT$app..Lexer$LT$T$GT$$u20$as$u20$core..iter..traits..iterator..Iterator$GT$::next";
        for (symbol, ran, expected) in [
            ("step", "step.llvm.8816", Some(Symbol)),
            ("step.llvm.1", "step.part.0.cold", Some(Symbol)),
            ("step", "step@plt", Some(Symbol)),
            ("step.12", "step", Some(Symbol)),
            ("step", "steps", None),
            ("step", "step(int)", None),
            ("_ZL4stepi.__uniq.11", "_ZL4stepi.__uniq.11.llvm.3", Some(Symbol)),
            ("_ZL4stepi.__uniq.11", "step(int) [clone .__uniq.22]", Some(Signature)),
            ("_ZNK3geo1V3dotERKS0_", "geo::V::dot(geo::V const&) const", Some(Signature)),
            ("_ZNK3geo1V3dotERKS0_", "geo::V::dot(geo::V const&) const (.cold)", Some(Signature)),
            ("_ZNK3geo1V3dotERKS0_", "geo::V::dot", Some(Path)),
            ("_ZNK3geo1V3dotERKS0_", "geo::V::dot(int) const", None),
            ("_ZN1VC1Ev", "_ZN1VC2Ev", Some(Signature)),
            ("_Z6encodeIcEiT_", "int encode<char>(char)", Some(Signature)),
            ("_Z6encodeIcEiT_", "encode<char>", Some(Path)),
            ("_Z6encodeIcEiT_", "_Z6encodeIiEiT_", None),
            ("_ZN12_GLOBAL__N_13Map4findEi", "(anonymous namespace)::Map::find", Some(Path)),
            ("_ZN1VclEi", "V::operator()", Some(Path)),
            ("_ZN1VclEi", "V::operator[](int)", None),
            ("_ZlsIiEvR1ST_", "void operator<< <int>(S&, int)", Some(Signature)),
            ("_ZNK1VcvbEv", "V::operator bool() const", Some(Signature)),
            ("_Z4nameB5cxx11v", "name[abi:cxx11]", Some(Path)),
            ("_ZZ3runiENKUliE_clEi", "run(int)::{lambda(int)#1}::operator()", Some(Path)),
            (NEXT, &format!("{next}::h0123456789abcdef"), Some(Symbol)),
            (NEXT, &format!("{escaped}::h0123456789abcdef"), Some(Symbol)),
            (NEXT, &NEXT.replace("0123", "ffff"), Some(Signature)),
            (&format!("{NEXT}.llvm.7"), next, Some(Signature)),
            (NEXT, &next.replace("<T>", "<u8>"), Some(Family)),
            (CLOSURE, "lib::distances::{{closure}}", Some(Signature)),
            (CLOSURE, "lib::distances::<f32>::{closure#0}", Some(Family)),
            (CLOSURE, "lib::distances", None),
            (PDEP, "core[c1f1a4ba060b9bfa]::core_arch::x86_64::bmi2::_pdep_u64", Some(Signature)),
        ] {
            let [own, other] = [symbol, ran].map(Keys::of);
            let closeness = own.closeness(&other).filter(|_| own.family == other.family);
            assert_eq!(closeness, expected, "{symbol} and {ran}");
        }
    }

    #[test]
    fn odd_names_have_keys_too() {
        for name in ["", ".", "operator", "operator é", "a[", ")>}", "(", "é.é", "$LT$", "::h", "@"] {
            assert_eq!(Keys::of(name).closeness(&Keys::of(name)), Some(Symbol));
        }
    }
}
