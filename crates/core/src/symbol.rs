//! Symbols as people read them, and as they stay from one build to the next.

mod cpp_modules;

use std::sync::LazyLock;

use inlinewhy_targets::{NEWEST_LLVM, Target};

pub(crate) use self::cpp_modules::owner as cpp_module;
use crate::types::Name;

/// Longer symbols are shown as they are, since demangling can grow a name exponentially.
const MAX_MANGLED: usize = 16 * 1024;
/// The most that is kept of a demangled name.
const MAX_DEMANGLED: usize = 64 * 1024;
/// The MSVC demangler recurses once for each level of nesting, without a limit of its own.
const MAX_MANGLED_MSVC: usize = 1024;
/// It also copies what each back-reference names, so a short symbol can fill all memory.
const MAX_EXPANDED_MSVC: usize = 1 << 22;

impl Name {
    /// The name of the function with this symbol.
    #[must_use]
    pub fn new(symbol: &str) -> Self {
        Self { symbol: symbol.to_owned(), name: demangle(symbol) }
    }
}

/// Demangles a Rust, Itanium C++, MSVC or OpenMP kernel symbol, without hashes. Any other comes back as it is.
///
/// ```
/// assert_eq!(inlinewhy_core::demangle("_ZN5Shape5sidesEv"), "Shape::sides()");
/// ```
#[must_use]
pub fn demangle(symbol: &str) -> String {
    let symbol: &str = symbol.trim_start_matches('\u{1}');
    if let Some((parent, line, rest)) = offload_kernel(symbol) {
        return format!("{} (target region at line {line}){rest}", demangle(parent));
    }
    rust(symbol).or_else(|| cpp(symbol, Detail::Full)).unwrap_or_else(|| symbol.to_owned())
}

/// The name that goes in a sentence: no module path, generic arguments or parameters.
pub(crate) fn short(symbol: &str) -> String {
    // Clang gives the body of an OpenCL kernel to a twin with this prefix.
    let symbol: &str = symbol.trim_start_matches('\u{1}').trim_start_matches("__clang_ocl_kern_imp_");
    // ThinLTO renames a local function when another module imports a use of it.
    let unnumbered: &str = symbol.trim_end_matches(|c: char| c.is_ascii_digit());
    let symbol: &str = without_entry_suffix(unnumbered.strip_suffix(".llvm.").unwrap_or(symbol));
    if let Some(path) = rust(symbol) {
        return shorten_rust(&path);
    }
    if let Some((parent, line, rest)) = offload_kernel(symbol) {
        let kind: &str = if rest.contains("omp_outlined") { "parallel" } else { "target" };
        return format!("{} ({kind} region at line {line})", short(parent));
    }
    match cpp(symbol, Detail::NameOnly) {
        // The angle brackets of `operator<` are not those of a template.
        Some(name) if name.contains("operator<") || name.contains("operator>") => name,
        Some(name) => without_generics(&name),
        // A function without a name goes by its number.
        None if symbol.bytes().all(|byte| byte.is_ascii_digit()) => format!("@{symbol}"),
        None => symbol.to_owned(),
    }
}

/// A symbol without the mark of what stands for the function in a call: its ifunc, or its body under CFI.
pub(crate) fn without_entry_suffix(symbol: &str) -> &str {
    symbol.trim_end_matches(".ifunc").trim_end_matches(".cfi")
}

/// The name without what changes between builds: hashes, line numbers and the optimiser's suffixes.
pub(crate) fn stable(symbol: &str) -> String {
    let base: String = symbol
        .split('.')
        .filter(|part| part.is_empty() || !part.bytes().all(|byte| byte.is_ascii_digit()))
        .filter(|part| !matches!(*part, "llvm" | "internalized" | "specialized" | "__uniq"))
        .collect::<Vec<&str>>()
        .join(".");
    match offload_kernel(&base) {
        Some((parent, _, rest)) => format!("{} (target region){rest}", demangle(parent)),
        None => rust(symbol).filter(|_| base == symbol).unwrap_or_else(|| demangle(&base)),
    }
}

/// The stable name without generic arguments, which all instances of one source function share.
pub(crate) fn family(symbol: &str) -> String {
    match rust(symbol) {
        Some(path) => path_family(&path),
        None => without_generics(&cpp(symbol, Detail::NameOnly).unwrap_or_else(|| stable(symbol))),
    }
}

/// The same for a demangled path.
pub(crate) fn path_family(path: &str) -> String {
    segments(path).iter().map(|segment| bare_segment(segment)).collect::<Vec<_>>().join("::")
}

/// Whether the symbol is mangled by rustc.
pub(crate) fn is_rust(symbol: &str) -> bool {
    rust(symbol).is_some()
}

/// Whether the symbol belongs to the standard library of Rust or C++.
pub(crate) fn is_standard(symbol: &str) -> bool {
    match rust(symbol) {
        Some(path) => {
            let path: &str = path.trim_start_matches('<');
            ["core::", "alloc::", "std::", "std_detect::"].iter().any(|root| path.starts_with(root))
        }
        None => cpp(symbol, Detail::NameOnly).is_some_and(|name| name.starts_with("std::")),
    }
}

/// The same, or whether C and C++ reserve the name for the implementation.
pub(crate) fn is_reserved(symbol: &str) -> bool {
    symbol.starts_with("__") && !symbol.starts_with("__omp_") || is_standard(symbol)
}

pub(crate) fn is_in_c_library(symbol: &str) -> bool {
    // Every target of one version has the same list.
    static TARGET: LazyLock<Option<Target>> = LazyLock::new(|| Target::new("x86_64", NEWEST_LLVM).ok());
    TARGET.as_ref().is_some_and(|target| target.is_library_function(symbol))
}

/// Whether a compiler made the function, so that no source defines it.
pub(crate) fn is_generated(symbol: &str) -> bool {
    // Thunks, thread-local wrappers, initialisers, and the helpers of exceptions and blocks.
    const STARTS: [&str; 11] = [
        "_ZTh",
        "_ZTv",
        "_ZTc",
        "_ZTW",
        "_ZTH",
        "_ZGI",
        "_GLOBAL__",
        "__cxx_global_",
        "__clang_call_",
        "__omp_offloading_",
        "_omp_reduction_",
    ];
    const PARTS: [&str; 7] =
        ["omp_outlined", ".omp_", ".omp.", ".cold.", ".resolver", "vtable.shim", "reify.shim"];
    STARTS.iter().any(|start| symbol.starts_with(start)) || PARTS.iter().any(|part| symbol.contains(part))
}

/// The first crate that a Rust symbol names.
pub(crate) fn rust_crate(symbol: &str) -> Option<String> {
    let path: String = rust(symbol)?;
    let (before, _): (&str, &str) = path.split_once("::")?;
    before
        .rsplit(|c: char| !c.is_alphanumeric() && c != '_')
        .next()
        .filter(|it| !it.is_empty())
        .map(str::to_owned)
}

pub(crate) fn is_standard_crate(name: &str) -> bool {
    matches!(name, "core" | "alloc" | "std" | "std_detect" | "__rustc")
}

/// One argument of the first template in a demangled name.
pub(crate) fn template_argument(name: &str, position: usize) -> Option<&str> {
    let (_, arguments): (&str, &str) = name.split_once('<')?;
    let mut depth: i32 = 0;
    let mut ends_argument = |c: char| {
        depth += i32::from(matches!(c, '<' | '(')) - i32::from(matches!(c, '>' | ')'));
        depth < 0 || depth == 0 && c == ','
    };
    arguments.split(&mut ends_argument).nth(position).map(str::trim)
}

/// For a Rust closure, the demangled name of the function that it is written in.
pub(crate) fn closure_parent(symbol: &str) -> Option<String> {
    let path: String = rust(symbol)?;
    let parts: Vec<&str> = segments(&path);
    let kept: usize = parts.iter().rposition(|part| !is_closure(part))? + 1;
    (kept < parts.len()).then(|| parts[..kept].join("::"))
}

fn rust(symbol: &str) -> Option<String> {
    if symbol.len() > MAX_MANGLED || !(symbol.starts_with("_R") || symbol.starts_with("_ZN")) {
        return None;
    }
    let name: rustc_demangle::Demangle<'_> = rustc_demangle::try_demangle(symbol).ok()?;
    let plain: String = format!("{name:#}");
    // A C++ name without parameters is also a valid legacy Rust name, but has no hash to drop.
    (symbol.starts_with("_R") || plain != name.to_string()).then_some(plain)
}

#[derive(Clone, Copy, PartialEq)]
enum Detail {
    Full,
    NameOnly,
}

fn cpp(symbol: &str, detail: Detail) -> Option<String> {
    if symbol.starts_with('?') && symbol.len() <= MAX_MANGLED_MSVC && expansion(symbol) <= MAX_EXPANDED_MSVC {
        let flags: msvc_demangler::DemangleFlags = match detail {
            Detail::Full => msvc_demangler::DemangleFlags::llvm(),
            Detail::NameOnly => msvc_demangler::DemangleFlags::NAME_ONLY,
        };
        return msvc_demangler::demangle(symbol, flags).ok();
    }
    if !symbol.starts_with("_Z") || symbol.len() > MAX_MANGLED {
        return None;
    }
    let (mangled, suffix): (&str, &str) = symbol.split_at(symbol.find('.').unwrap_or(symbol.len()));
    let options: cpp_demangle::DemangleOptions = match detail {
        Detail::Full => cpp_demangle::DemangleOptions::new(),
        Detail::NameOnly => cpp_demangle::DemangleOptions::new().no_params().no_return_type(),
    };
    let mut name: Bounded = Bounded(String::new());
    let mut write = |mangled: &str| {
        let parsed: cpp_demangle::BorrowedSymbol<'_> = cpp_demangle::Symbol::new(mangled.as_bytes()).ok()?;
        Some(parsed.structured_demangle(&mut name, &options).is_ok())
    };
    write(mangled).or_else(|| write(&cpp_modules::detached(mangled)?))?.then(|| name.0 + suffix)
}

/// The most that an MSVC symbol can grow to. A digit may repeat any part that has ended, and every part
/// that can hold such a digit ends in `@` or `Z`.
fn expansion(symbol: &str) -> usize {
    let (mut total, mut ended): (usize, usize) = (0, 0);
    let mut previous: u8 = 0;
    for byte in symbol.bytes() {
        // `$0` starts a number.
        total = total.saturating_add(if byte.is_ascii_digit() && previous != b'$' { ended } else { 1 });
        if matches!(byte, b'@' | b'Z') {
            ended = total;
        }
        previous = byte;
    }
    total
}

/// A string that refuses to grow past [`MAX_DEMANGLED`].
struct Bounded(String);

impl std::fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        if self.0.len() > MAX_DEMANGLED {
            return Err(std::fmt::Error);
        }
        self.0.push_str(text);
        Ok(())
    }
}

/// Splits `__omp_offloading_DEVICE_FILE_PARENT_lLINE...` into the parent, the line and the rest.
fn offload_kernel(symbol: &str) -> Option<(&str, &str, &str)> {
    let tail: &str = symbol.strip_prefix("__omp_offloading_")?.splitn(3, '_').nth(2)?;
    let (at, _): (usize, &str) = tail
        .rmatch_indices("_l")
        .find(|&(at, _)| tail[at + 2..].starts_with(|c: char| c.is_ascii_digit()))?;
    let after: &str = &tail[at + 2..];
    let (line, rest): (&str, &str) =
        after.split_at(after.find(|c: char| !c.is_ascii_digit()).unwrap_or(after.len()));
    // The parent is demangled in turn, so it must not be a kernel too.
    (!tail[..at].contains("__omp_offloading_")).then_some((&tail[..at], line, rest))
}

fn shorten_rust(path: &str) -> String {
    let parts: Vec<String> = segments(path).iter().map(|part| bare_segment(part)).collect();
    let function: usize = parts.iter().rposition(|part| !is_closure(part)).unwrap_or(0);
    let owner: Option<&str> = function
        .checked_sub(1)
        .and_then(|before| parts[before].rsplit("::").next())
        .filter(|owner| owner.starts_with(char::is_uppercase));
    owner.into_iter().chain(parts[function..].iter().map(String::as_str)).collect::<Vec<&str>>().join("::")
}

fn is_closure(segment: &str) -> bool {
    segment.starts_with("{{closure") || segment.starts_with("{closure")
}

/// Splits a Rust path at each `::` outside angle brackets, leaving out `::<T>` arguments.
fn segments(path: &str) -> Vec<&str> {
    let mut parts: Vec<&str> = Vec::new();
    let mut start: usize = 0;
    for (at, c, depth) in with_depth(path) {
        if depth == 0 && c == ':' && at >= start && path[at..].starts_with("::") {
            parts.push(&path[start..at]);
            start = at + 2;
        }
    }
    parts.push(&path[start..]);
    let is_argument =
        |index: usize, part: &str| index > 0 && part.starts_with('<') && !part.starts_with("<impl ");
    parts
        .into_iter()
        .enumerate()
        .filter(|&(index, part)| !is_argument(index, part))
        .map(|(_, part)| part)
        .collect()
}

/// `a::B<T>` from `<a::B<T> as Trait>` or `<impl Trait for a::B<T>>`, and then without `<T>`.
fn bare_segment(segment: &str) -> String {
    let Some(inside) = segment.strip_prefix('<').and_then(|rest| rest.strip_suffix('>')) else {
        return without_generics(segment);
    };
    let plain: String = without_generics(inside.trim_start_matches("impl "));
    let plain: &str = plain.rsplit(" for ").next().unwrap_or_default();
    plain.split(" as ").next().unwrap_or_default().to_owned()
}

fn without_generics(name: &str) -> String {
    with_depth(name).filter(|&(_, _, depth)| depth == 0).map(|(_, c, _)| c).collect()
}

/// Each character with its offset and the number of angle brackets around it, its own included.
fn with_depth(text: &str) -> impl Iterator<Item = (usize, char, u32)> {
    let mut depth: u32 = 0;
    text.char_indices().map(move |(at, c)| {
        depth += u32::from(c == '<');
        let here: u32 = depth;
        if c == '>' && !text[..at].ends_with('-') {
            depth = depth.saturating_sub(1);
        }
        (at, c, here)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLOSURE: &str = "_ZN3lib9distances28_$u7b$$u7b$closure$u7d$$u7d$17h928f8786927d7358E";
    const FOR_EACH: &str = "_ZN94_$LT$core..slice..iter..IterMut$LT$T$GT$$u20$as$u20$core..iter..traits..\
                            iterator..Iterator$GT$8for_each17hffab0a6715909955E";

    #[test]
    fn every_scheme_is_demangled() {
        assert_eq!(demangle(CLOSURE), "lib::distances::{{closure}}");
        assert_eq!(
            demangle("_RNvNtNtNtCsgEmfK2I1SDS_4core9core_arch6x86_644bmi29__pdep_u64"),
            "core::core_arch::x86_64::bmi2::_pdep_u64"
        );
        assert_eq!(demangle("_Z6encodeIcEiT_"), "int encode<char>(char)");
        assert_eq!(demangle("_Z3foov.internalized"), "foo().internalized");
        assert_eq!(demangle("?area@Circle@@QEAAHXZ"), "public: int __cdecl Circle::area(void)");
        assert_eq!(demangle("_Znot a name"), "_Znot a name");
    }

    #[test]
    fn an_msvc_symbol_with_ordinary_back_references_is_demangled() {
        let symbol = "?push_back@?$vector@V?$basic_string@DU?$char_traits@D@std@@V?$allocator@D@2@@std@@V?$\
                      allocator@V?$basic_string@DU?$char_traits@D@std@@V?$allocator@D@2@@std@@@2@@std@@QEAAX\
                      AEBV?$basic_string@DU?$char_traits@D@std@@V?$allocator@D@2@@2@@Z";
        assert_eq!(short(symbol), "std::vector::push_back");
    }

    #[test]
    fn short_names_keep_the_type_and_the_closure() {
        assert_eq!(short(CLOSURE), "distances::{{closure}}");
        assert_eq!(short(FOR_EACH), "IterMut::for_each");
        assert_eq!(short("_Z6encodeIcEiT_"), "encode");
        assert_eq!(short("?area@Circle@@QEAAHXZ"), "Circle::area");
        assert_eq!(
            short("__omp_offloading_fe01_2a__Z5fold0IdET_PKS0_i_l3"),
            "fold0 (target region at line 3)"
        );
    }

    #[test]
    fn names_in_cpp_modules_are_demangled() {
        assert_eq!(demangle("_ZNKW3geo1V3dotES0_"), "V::dot(V) const");
        assert_eq!(demangle("_ZW3geo5twicei"), "twice(int)");
        assert_eq!(demangle("_Z3sumPKW3geo1Vi"), "sum(V const*, int)");
        assert_eq!(demangle("_ZN2nsW3geoW4core3addERKNS_S1_1VES4_"), "ns::add(ns::V const&, ns::V const&)");
        assert_eq!(short("_Z3dotPKW3geo1VS2_"), "dot");
        assert_eq!(cpp_module("_ZN2nsW3geoW4core3addEv").as_deref(), Some("geo.core"));
        assert_eq!(cpp_module("_Z3sumW3geo1V"), None);
        assert_eq!(demangle("_Z4DrawW999"), "_Z4DrawW999");
    }

    #[test]
    fn stable_names_survive_a_rebuild() {
        assert_eq!(stable(FOR_EACH), stable(&FOR_EACH.replace("ffab0a67", "01234567")));
        assert_eq!(stable(CLOSURE), stable(&format!("{CLOSURE}.llvm.1234")));
        assert_eq!(short("big.llvm.1234"), "big");
        assert_eq!(stable("helper.specialized.3"), "helper");
        assert_eq!(stable("__omp_offloading_fe01_2a_sum_l3"), stable("__omp_offloading_801_ffe_sum_l40"));
        assert_ne!(stable("__omp_offloading_1_2_sum_l3"), stable("__omp_offloading_1_2_product_l3"));
    }

    #[test]
    fn a_closure_knows_its_parent() {
        assert_eq!(closure_parent(CLOSURE).as_deref(), Some("lib::distances"));
        assert_eq!(closure_parent(FOR_EACH), None);
    }
}
