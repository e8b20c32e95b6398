//! Decodes functions in full. `cargo xtask reader --bless` makes the fixtures, and `BLESS=1` the dump.

mod writer;

use std::path::PathBuf;

use inlinewhy_ir::code::{Code, ConstantKind, Operation, Value};
use inlinewhy_ir::limits::{MAX_ATTACHED_SIZE, MAX_CONSTANT_DEPTH, MAX_INSTRUCTIONS, MAX_INTEGER_BITS};
use inlinewhy_ir::{Error, Module, SymbolId, read};
use rayon::prelude::*;
use writer::Bits;

/// Each is there as bitcode and as text.
const FIXTURES: [&str; 8] = [
    "code-15",
    "code-23",
    "instructions-15",
    "instructions-22",
    "program-15",
    "program-19",
    "program-23",
    "windows-22",
];

fn path(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(name)
}

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(path(name)).unwrap()
}

fn module(bytes: impl Into<Vec<u8>>) -> Module {
    read(bytes.into()).unwrap().remove(0)
}

fn dump(bytes: impl Into<Vec<u8>>) -> String {
    let dump = module(bytes).dump_code().to_string();
    assert!(!dump.contains(" error: "), "{dump}");
    dump
}

fn symbol(module: &Module, name: &str) -> SymbolId {
    module.symbols().find(|(_, symbol)| &*symbol.name == name).unwrap().0
}

fn defined(module: &Module) -> Vec<SymbolId> {
    module.functions().filter(|(_, _, function)| function.body.is_some()).map(|(id, ..)| id).collect()
}

fn first_code(bytes: impl Into<Vec<u8>>) -> Result<Code, Error> {
    let module = module(bytes);
    module.code(defined(&module)[0])
}

fn limit<T>(result: Result<T, Error>) -> Option<u64> {
    if let Err(Error::Limit { limit, .. }) = result { Some(limit) } else { None }
}

/// A module with one function, `i32 ()`, which is value 0. Type 0 is `i32`.
fn bitcode(body: impl FnOnce(&mut Bits)) -> Vec<u8> {
    writer::file(|file| {
        file.block(8, |module| {
            module.record(1, &[2]);
            module.block(17, |types| {
                types.record(7, &[32]);
                types.record(21, &[0, 0]);
            });
            module.record(8, &[0, 0, 1, 0, 0, 0]);
            module.block(12, |function| {
                function.record(1, &[1]);
                body(function);
            });
        });
        file.block(23, |_| {});
    })
}

#[test]
fn bitcode_and_text_agree() {
    for name in FIXTURES {
        assert_eq!(dump(fixture(&format!("{name}.bc"))), dump(fixture(&format!("{name}.ll"))), "{name}");
    }
}

#[test]
fn written_ir_decodes_as_llvm_reads_it() {
    assert_eq!(dump(fixture("code.ll")), dump(fixture("code-23.bc")));
    assert_eq!(dump(fixture("spellings.ll")), dump(fixture("spellings-22.bc")));
}

#[test]
fn code_is_as_recorded() {
    let actual = dump(fixture("code-23.bc"));
    if std::env::var_os("BLESS").is_some() {
        std::fs::write(path("code-23.dump"), &actual).unwrap();
    }
    assert_eq!(actual, String::from_utf8(fixture("code-23.dump")).unwrap());
}

#[test]
fn code_is_numbered_and_located_as_the_summary_is() {
    let mut inlined = 0;
    for name in
        ["program-3.8.bc", "program-4.bc", "program-15.bc", "program-15.ll", "program-23.bc", "program-23.ll"]
    {
        let module = module(fixture(name));
        for id in defined(&module) {
            let (code, body) =
                (module.code(id).unwrap(), module.symbol(id).function().unwrap().body.as_ref().unwrap());
            assert!(code.blocks().all(|block| code.successors(block) == body.successors(block)), "{name}");
            for (site, call) in code.calls().iter().zip(&body.calls) {
                let frames =
                    code.instruction(site.instruction).place.map(|place| code.frames(&module, place));
                assert_eq!(frames, call.location.map(|location| module.frames(id, location)), "{name}");
                let types = code.arguments(site).iter().map(|&value| code.type_of(&module, value));
                assert!(types.eq(body.arguments(call).iter().map(|argument| argument.ty)), "{name}");
                inlined += usize::from(frames.is_some_and(|frames| frames.len() > 1));
            }
        }
    }
    assert!(inlined > 0);
}

#[test]
fn a_member_of_an_archive_gives_its_code() {
    let member = fixture("code-23.bc");
    let archive = [format!("!<arch>\n{:<48}{:<10}`\n", "a.o/", member.len()).as_bytes(), &member].concat();
    assert_eq!(dump(archive), dump(member));
}

#[test]
fn threads_get_the_same_ids() {
    for name in ["program-19.bc", "program-19.ll"] {
        let module = module(fixture(name));
        let decode = |&id: &SymbolId| {
            let code = module.code(id).unwrap();
            Vec::from_iter(code.instructions().map(|(_, it)| (it.ty, code.operands(it).to_vec())))
        };
        let functions = defined(&module).repeat(20);
        let parallel: Vec<_> = functions.par_iter().map(decode).collect();
        assert_eq!(parallel, Vec::from_iter(functions.iter().map(decode)));
    }
}

#[test]
fn constants_are_measured_and_taken_apart() {
    let module = module(fixture("code.ll"));
    let (constants, layout) = (module.constants(), module.layout());
    let initializer = |name: &str| module.initializer(symbol(&module, name)).unwrap().unwrap();
    let element = |id, index| constants.element(id, index).unwrap();

    assert_eq!(constants.as_integer(element(initializer("words"), 2)), Some(258));
    assert_eq!(constants.element(initializer("words"), 3), None);
    let zeros = element(initializer("pairs"), 1);
    assert_eq!(constants.get(element(zeros, 1)).kind, ConstantKind::Integer(0));

    let pair = constants.get(zeros).ty;
    assert_eq!((layout.field_offsets(pair), layout.alloc_size(pair)), (&[0, 8][..], Some(16)));
    let long_double = constants.get(element(initializer("wide"), 0)).ty;
    assert_eq!((layout.store_size(long_double), layout.align(long_double)), (Some(10), Some(16)));
    assert_eq!(
        (layout.pointer_bits(270), layout.index_bits(0), layout.legal_integers()),
        (32, 64, &[8, 16, 32, 64][..])
    );
}

#[test]
fn a_value_and_a_type_may_come_after_their_use() {
    let module = module(
        "define i8 @f() { br label %b
         a: %first = extractvalue %late %both, 0, 1 ret i8 %first
         b: %both = freeze %late poison br label %a }
         %late = type { [2 x i8] }",
    );
    let code = module.code(defined(&module)[0]).unwrap();
    let find = |operation| code.instructions().find(|(_, it)| it.operation == operation).unwrap();
    let ((_, first), (both, _)) = (find(Operation::ExtractValue), find(Operation::Freeze));
    assert_eq!((code.operands(first), code.indices(first)), (&[Value::Instruction(both)][..], &[0, 1][..]));
    assert_eq!(module.types.display(first.ty), "i8");
}

#[test]
fn an_address_space_may_be_named_by_its_letter() {
    let module =
        module(r#"target datalayout = "A5-P1" define void @f() { alloca i8, addrspace("A") ret void }"#);
    let (function, code) = (symbol(&module, "f"), module.code(symbol(&module, "f")).unwrap());
    assert_eq!(module.types.display(code.instructions().next().unwrap().1.ty), "ptr addrspace(5)");
    assert_eq!(module.global(function).unwrap().address_space, 1);
}

#[test]
fn what_is_not_defined_has_no_code() {
    let mut module = module(fixture("code.ll"));
    let (leaf, words, flags) = (symbol(&module, "leaf"), symbol(&module, "words"), symbol(&module, "flags"));
    assert!([leaf, words].iter().all(|&id| matches!(module.code(id), Err(Error::NoCode(_)))));
    assert_eq!(module.initializer(leaf), Ok(None));

    module.internalize(&[leaf]);
    assert!(matches!(module.code(flags), Err(Error::NoCode(_))));
    assert_eq!((module.initializer(words), module.global(words).unwrap().align_log2), (Ok(None), Some(3)));
}

#[test]
fn a_damaged_function_hides_no_other() {
    for (instruction, message) in [
        ("add i32 %missing, 1", "there is no value `%missing`"),
        ("add i32 1.5, 1", "expected a value"),
        ("freeze [2 x i8] [i8 1]", "a constant does not fit its type"),
        ("extractvalue { i8 } undef, 1", "an instruction does not fit its operands"),
        ("select i1 true, i8 1", "an instruction does not fit its operands"),
    ] {
        let module = module(format!(
            "define void @f() {{\n%x = {instruction}\nret void }} define void @g() {{ ret void }}"
        ));
        let error = module.code(symbol(&module, "f")).unwrap_err();
        assert_eq!(error.to_string(), format!("invalid IR on line 2: {message}"));
        assert_eq!(module.code(symbol(&module, "g")).unwrap().instructions().len(), 1);
    }
    let far = format!("define void @f() {{{}freeze i8 %missing ret void }}", "\n".repeat(200_000));
    assert!(matches!(first_code(far), Err(Error::Text { line: 200_001, .. })));
    // `ret` of a value that would come later.
    let error = first_code(bitcode(|body| body.record(10, &[0, 0]))).unwrap_err();
    assert!(error.to_string().ends_with("a value is not defined"), "{error}");
}

#[test]
fn a_function_past_the_size_limit_is_refused() {
    let fences =
        |count: u64| format!("define void @f() {{ {} ret void }}", "fence release\n".repeat(count as usize));
    assert_eq!(first_code(fences(1000)).unwrap().instructions().len(), 1001);
    assert_eq!(limit(first_code(fences(MAX_INSTRUCTIONS))), Some(MAX_INSTRUCTIONS));
}

#[test]
fn a_constant_past_a_limit_is_refused() {
    let in_text = |depth: usize| {
        format!("define i32 @f() {{ ret i32 {}1{} }}", "add (i32 ".repeat(depth), ", i32 1)".repeat(depth))
    };
    // Each sum has the constant before it twice, so only one that is decoded once can be afforded.
    let in_bitcode = |depth: usize| {
        bitcode(|body| {
            body.block(11, |constants| {
                constants.record(4, &[2]);
                (1..=depth as u64).for_each(|previous| constants.record(10, &[0, previous, previous]));
            });
            body.record(10, &[1]);
        })
    };
    let most = MAX_CONSTANT_DEPTH as usize;
    for (depth, expected) in [(most, None), (most + 1, Some(most as u64)), (100_000, Some(most as u64))] {
        for code in [first_code(in_text(depth)), first_code(in_bitcode(depth))] {
            assert_eq!((code.is_ok(), limit(code)), (expected.is_none(), expected));
        }
    }
    let cycle = bitcode(|body| {
        body.block(11, |constants| constants.record(10, &[0, 1, 1]));
        body.record(10, &[1]);
    });
    assert_eq!(limit(first_code(cycle)), Some(most as u64));
    assert_eq!(
        limit(first_code("define void @f() { freeze i8000000 -1 ret void }")),
        Some(MAX_INTEGER_BITS.into())
    );
}

#[test]
fn metadata_cannot_be_copied_without_bound() {
    let loads = |count: usize| {
        let loads: String =
            (1..=count).map(|tag| format!("%p{tag} = load ptr, ptr null, !tbaa !{tag}\n")).collect();
        let tags: String = (1..=count).map(|tag| format!("!{tag} = !{{!0, !0, i64 {tag}}}\n")).collect();
        format!(
            "define void @f() {{ {loads} call void %p1() ret void }}\n{tags}!0 = !{{!\"{}\"}}",
            "a".repeat(1 << 20)
        )
    };
    assert_eq!(first_code(loads(3)).unwrap().instructions().len(), 5);
    assert_eq!(limit(first_code(loads(10_000))), Some(MAX_ATTACHED_SIZE));
}

/// `MUTANTS=100000` makes it a long run.
#[test]
fn damage_gives_code_or_a_one_line_error() {
    let inputs: Vec<Vec<u8>> = FIXTURES
        .iter()
        .flat_map(|name| ["bc", "ll"].map(|form| fixture(&format!("{name}.{form}"))))
        .collect();
    let mut random = fastrand::Rng::with_seed(3);
    let (mut decoded, mut refused) = (0, 0);
    for _ in 0..std::env::var("MUTANTS").map_or(3000, |count| count.parse().unwrap()) {
        let mut bytes = random.choice(&inputs).unwrap().clone();
        let at = random.usize(..bytes.len());
        bytes[at] ^= 1 << random.u8(..8);
        for module in read(bytes).unwrap_or_default() {
            // The dump follows every id.
            assert!(module.dump_code().to_string().contains('@'));
            for error in defined(&module).into_iter().filter_map(|id| module.code(id).err()) {
                assert!(!error.to_string().contains(char::is_control), "{error}");
                refused += 1;
            }
            decoded += 1;
        }
    }
    assert!(refused > 0 && decoded > refused, "{decoded} {refused}");
}
