//! The code that a library's own build leaves to its users.

use super::{Folder, calling, slow};

const PLAIN: &str = "#[inline(never)] pub fn plain(x: u32) -> u32 { x * 3 }\n";
const VECTOR: &str = "&mut std::arch::x86_64::__m128i";

fn inline(name: &str) -> String {
    format!("#[inline] {}", slow(name))
}

#[test]
fn public_inline_functions_are_checked_as_a_user_would_compile_them() {
    let source = [
        inline("free"),
        format!("mod inner {{ {} }}\npub use inner::exported;\n", inline("exported")),
        format!("pub struct Block;\nimpl Block {{ {} }}\n", inline("method")),
        format!("macro_rules! make {{ ($name:ident) => {{ {} }} }}\nmake!(made);\n", inline("$name")),
        inline("helper").replace("pub ", ""),
        format!("#[inline] pub unsafe fn outer(a: {VECTOR}) {{ helper(a) }}\n"),
    ];
    // LLVM would merge functions that are alike.
    let distinct = source.map(|code| code.replace("*a = ", "std::hint::black_box(line!()); *a = "));
    let project = Folder::with_library(&distinct.concat(), "");
    let expected = ["exported", "free", "made", "method", "outer"];
    assert_eq!(project.callers("cargo --keep kept"), expected);
    assert_eq!(project.callers("check kept"), expected);
    assert_eq!(project.run("cargo --quiet src/lib.rs").status, 1);

    // LLVM agrees: each call stays in a program that uses the function.
    let uses = ["free", "exported", "Block::method", "made", "outer"]
        .map(|name| format!("std::hint::black_box(codec::{name} as unsafe fn(_));"));
    project.write("examples/user.rs", format!("fn main() {{ {} }}", uses.concat()));
    assert_eq!(project.callers("cargo --example user"), expected);
}

#[test]
fn healthy_inline_code_is_quiet() {
    let source = [
        // Each helper lacks the feature, and ends up in a function that has it or nowhere.
        format!("mod inner {{ {} {} }}\n", inline("helper"), inline("unreachable")),
        format!(
            "#[inline] #[target_feature(enable = \"ssse3\")] pub unsafe fn tuned(a: {VECTOR}) {{ inner::helper(a) }}\n"
        ),
        format!("#[inline(always)] {}", slow("forced")),
        format!("#[cfg(any())] {}", inline("absent")),
        format!(
            "trait Own {{ unsafe fn own(a: {VECTOR}); }}\nimpl Own for u8 {{ {} }}\n",
            inline("own").replace("pub ", "")
        ),
    ];
    let project = Folder::with_library(&source.concat(), "");
    let run = project.run("cargo --quiet src/lib.rs");
    assert_eq!((run.status, run.text()), (0, String::new()));
    assert_eq!(project.run("cargo").status, 0);
    assert!(project.callers("cargo --all").contains(&"forced".to_owned()));
}

#[test]
fn an_inline_function_that_the_build_uses_is_judged_only_there() {
    let project = Folder::with_library(&inline("shuffle"), "");
    assert_eq!(project.callers("cargo"), ["shuffle"]);
    let user = format!(
        "#[target_feature(enable = \"ssse3\")] unsafe fn user(a: {VECTOR}) {{ codec::shuffle(a) }}\n"
    );
    project.write("src/main.rs", user + &calling("user"));
    assert_eq!(project.callers("cargo"), [""; 0]);
}

#[test]
fn unchecked_code_in_a_staged_file_is_named_under_quiet() {
    let source = "mod kernel;\nmod other;\n#[cfg(any())] mod absent;\npub use other::plain;\n\
                  pub fn unused<T>(x: T) { kernel::private(x) }\npub async fn later() {}\n\
                  pub fn first<T: Copy>(x: &(T, T)) -> T { x.0 }\n\
                  #[inline(never)] pub fn user(x: &(u8, u8)) -> u8 { first(x) }\n";
    let project = Folder::with_library(source, "");
    project.write("src/kernel.rs", "pub(crate) fn private<T>(x: T) { std::hint::black_box(x); }");
    project.write("src/other.rs", PLAIN);
    project.write("src/absent.rs", PLAIN);
    project.write("build.rs", "fn main() {}");
    for (file, phrase) in [
        ("src/lib.rs", "2 functions in src/lib.rs (`unused`, `later`)"),
        ("src/kernel.rs", "1 function in src/kernel.rs (`private`)"),
        ("src/absent.rs", "does not compile (src/absent.rs)"),
    ] {
        let run = project.run(&format!("cargo --quiet {file}"));
        assert!(run.status == 0 && run.stderr.contains(phrase) && run.text().lines().count() == 1, "{run:?}");
    }
    assert_eq!(project.run("cargo --quiet src/other.rs build.rs Cargo.toml").text(), "");
    assert_eq!(project.run("cargo --quiet").text(), "");

    let user = "use std::future::Future;\nfn main() {\n    codec::unused(1);\n    \
                let _ = std::pin::pin!(codec::later()).poll(&mut std::task::Context::from_waker(std::task::Waker::noop()));\n}";
    project.write("src/main.rs", user);
    assert_eq!(project.run("cargo --quiet src/lib.rs src/kernel.rs").text(), "");
}

#[test]
fn inline_code_that_compiles_only_unused_is_named_and_fails_nothing() {
    let source = "struct Never<T>(T);\nimpl<T> Never<T> { const FAIL: () = panic!(\"never used\"); }\n\
                  fn fails<T>() { Never::<T>::FAIL }\n#[inline] pub fn unusable() { fails::<u8>() }\n";
    let run = Folder::with_library(&format!("{PLAIN}{source}"), "").run("cargo --quiet src/lib.rs");
    assert!(
        run.status == 0 && run.stderr.contains("`unusable`") && run.stderr.contains("cannot compile"),
        "{run:?}"
    );
}
