//! What the words of one of clang's jobs say about inlining.

use inlinewhy_core::{CompileFlags, Driver, Lto};

use super::jobs::Job;
use crate::compiler::arguments;

/// The last of these decides what may be inlined. Beside each is how clang-cl spells it.
const SWITCHES: [(&str, &str); 4] = [
    (ALL_FUNCTIONS, "/Ob2"),
    ("-finline-hint-functions", "/Ob1"),
    ("-fno-inline-functions", "/Ob0"),
    ("-fno-inline", "/Ob0"),
];
const ALL_FUNCTIONS: &str = "-finline-functions";

pub fn of_compiler(job: &Job) -> CompileFlags {
    let words: &[String] = &job.arguments;
    let is_cl: bool = arguments::value(words, "-fdiagnostics-format") == Some("msvc");
    let level = |word: &String| match word.strip_prefix("-O")? {
        "" | "g" => Some("1".to_owned()),
        "fast" | "4" => Some("3".to_owned()),
        level => (level.len() == 1).then(|| level.to_owned()),
    };
    let switch = words.iter().rev().find_map(|word| SWITCHES.into_iter().find(|(own, _)| own == word));

    let mut flags: CompileFlags = CompileFlags::default();
    flags.driver = if is_cl { Driver::ClangCl } else { Driver::Clang };
    flags.opt_level = words.iter().rev().find_map(level).or(Some("0".to_owned()));
    flags.lto = match arguments::joined(words, "-flto=") {
        Some("thin") => Lto::Thin,
        _ if job.has_lto() => Lto::Full,
        _ => Lto::Off,
    };
    flags.no_inline =
        switch.filter(|it| it.0 != ALL_FUNCTIONS).map(|(own, cl)| if is_cl { cl } else { own }.to_owned());
    flags.llvm_options = llvm_options(words);
    flags
}

/// For what an ELF linker, or the linker of device code, has optimised.
pub fn of_link(words: &[String], lto: Lto) -> CompileFlags {
    let level = |word: &String| {
        let word: &str = word.trim_start_matches('-');
        let starts: [&str; 3] = ["plugin-opt=O", "lto-O", "opt-level=O"];
        starts.iter().find_map(|start| word.strip_prefix(start)).map(str::to_owned)
    };
    let mut flags: CompileFlags = CompileFlags::default();
    flags.opt_level = words.iter().rev().find_map(level).or(Some("2".to_owned()));
    (flags.lto, flags.is_linked, flags.llvm_options) = (lto, true, llvm_options(words));
    flags
}

fn llvm_options(words: &[String]) -> Vec<String> {
    let option = |pair: &[String]| {
        let word: &str = pair[1].trim_start_matches('-');
        let joined = ["plugin-opt=", "mllvm=", "offload-opt="].iter().find_map(|it| word.strip_prefix(it));
        let is_next: bool = ["-mllvm", "--mllvm", "-plugin-opt", "--plugin-opt"].contains(&&*pair[0]);
        if is_next { Some(&*pair[1]) } else { joined }.filter(|it| it.starts_with('-')).map(str::to_owned)
    };
    words.windows(2).filter_map(option).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flags(words: &str) -> CompileFlags {
        of_compiler(&Job { program: "clang".to_owned(), arguments: arguments::of(words) })
    }

    #[test]
    fn the_last_word_counts() {
        let plain = flags("-cc1 -O3 -Os -ObjC -fno-inline -finline-functions -flto=thin -mllvm -a=1");
        assert_eq!((plain.opt_level.as_deref(), plain.no_inline, plain.lto), (Some("s"), None, Lto::Thin));
        assert_eq!(plain.llvm_options, ["-a=1"]);
        let cl = flags("-cc1 -finline-hint-functions -fdiagnostics-format msvc");
        assert_eq!((cl.driver, cl.no_inline.as_deref()), (Driver::ClangCl, Some("/Ob1")));
        let link =
            of_link(&arguments::of("a.o -plugin-opt=O3 -plugin-opt=-a -mllvm -b --mllvm=-c"), Lto::Full);
        assert_eq!((link.opt_level.as_deref(), link.llvm_options), (Some("3"), arguments::of("-a -b -c")));
    }
}
