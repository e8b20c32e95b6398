//! Calls that the inliner never weighs: through a pointer, without a body, or under a flag.

use std::sync::Arc;

use inlinewhy_core::{
    Build, CompileFlags, Driver, Evidence, Finding, Input, Linking, Lto, Name, Options, Outcome, Program,
    Question, Severity, Stage, Unit,
};
use inlinewhy_ir::Module;

const CLANG: &str = r#"!llvm.ident = !{!99}
    !99 = !{!"clang version 22.1.0"}"#;
const RUSTC: &str = r#"!llvm.ident = !{!99}
    !99 = !{!"rustc version 1.95.0"}"#;

fn module(producer: &str, text: &str) -> Module {
    let text = format!("target triple = \"x86_64-unknown-linux-gnu\"\n{text}\n{producer}");
    inlinewhy_ir::read(text.into()).unwrap().remove(0)
}

/// An optimised module, with its flags and the modules beside it.
struct Case {
    modules: Vec<Module>,
    flags: CompileFlags,
    options: Options,
}

impl Case {
    fn new(producer: &str, texts: &[&str]) -> Self {
        let mut flags = CompileFlags::default();
        flags.driver = if producer == RUSTC { Driver::Cargo } else { Driver::Clang };
        let modules = texts.iter().map(|text| module(producer, text)).collect();
        Self { modules, flags, options: Options::default() }
    }

    fn with<T>(&self, then: impl FnOnce(&Build<'_>) -> T) -> T {
        let inputs: Vec<Input<'_>> =
            self.modules.iter().map(|module| Input { name: "test.ll", module }).collect();
        let mut unit = Unit::from(inputs[0]);
        (unit.stage, unit.flags, unit.beside) = (Some(Stage::Optimized), Some(&self.flags), &inputs[1..]);
        then(&Build::new(&[unit], Linking::Separate, &self.options))
    }

    fn check(&self) -> Vec<Finding> {
        self.with(|build| build.check())
    }

    fn explain(&self, callee: Option<&str>) -> Vec<Finding> {
        let mut question = Question::default();
        question.callee = callee.map(str::to_owned);
        self.with(|build| build.explain(&question).findings)
    }

    /// The message and the fixes of the only finding.
    fn answer(&self, callee: &str) -> String {
        let [finding] = &*self.explain(Some(callee)) else { panic!("{:#?}", self.explain(Some(callee))) };
        finding.fixes.iter().fold(finding.message(), |text, fix| format!("{text}\nfix: {}", fix.message))
    }
}

#[track_caller]
fn assert_says(text: &str, present: &[&str], absent: &[&str]) {
    assert!(
        present.iter().all(|it| text.contains(it)) && !absent.iter().any(|it| text.contains(it)),
        "{text}"
    );
}

fn targets(finding: &Finding) -> Vec<&str> {
    let Evidence::List(targets) = &finding.evidence["targets"] else { panic!() };
    targets.iter().map(String::as_str).collect()
}

const VIRTUAL: &str = "
    @_ZTV3Box = constant { [4 x ptr] } { [4 x ptr] [ptr null, ptr null, ptr @_ZN3Box5widthEv, ptr @_ZN3Box6heightEv] }
    define i32 @_ZN3Box5widthEv(ptr %this) { ret i32 1 }
    define i32 @_ZN3Box6heightEv(ptr %this) { ret i32 2 }
    define i32 @_Z4tallP5Shape(ptr %shape) {
      %table = load ptr, ptr %shape
      %slot = getelementptr i8, ptr %table, i64 8
      %method = load ptr, ptr %slot
      %height = tail call i32 %method(ptr %shape)
      ret i32 %height
    }";

#[test]
fn a_virtual_call_may_reach_what_is_in_its_slot() {
    let case = Case::new(CLANG, &[VIRTUAL]);
    let [finding] = &*case.explain(None) else { panic!() };
    assert_eq!((finding.rule, finding.outcome), ("indirect-call", Outcome::Stays));
    assert_eq!((&*finding.callee.symbol, &*finding.callee.name), ("", "a virtual call"));
    assert_eq!(targets(finding), ["Box::height()"]);
    assert_says(&case.answer("height"), &["virtual table", "`final`", "-flto -fwhole-program-vtables"], &[]);
    assert_says(&case.answer("width"), &["only through a pointer"], &["tall"]);
    assert_eq!(case.check(), []);
    assert_eq!(case.with(|build| build.summary().stays["indirect-call"]), 1);
}

#[test]
fn a_required_target_makes_an_indirect_call_an_error() {
    let mut case = Case::new(CLANG, &[VIRTUAL]);
    case.options.must_inline = Some(Arc::new(|_: &Name, callee: &Name| callee.name == "Box::height()"));
    let found: Vec<_> = case.check().iter().map(|it| (it.rule, it.severity)).collect();
    assert_eq!(found, [("must-inline", Severity::Error)]);
    case.options.must_inline = Some(Arc::new(|_: &Name, callee: &Name| callee.name == "Box::width()"));
    assert_eq!(case.check(), []);
}

#[test]
fn a_trait_object_is_told_from_a_function_pointer() {
    let text = r#"
        @vtable.0 = private constant <{ [24 x i8], ptr }> <{ [24 x i8] zeroinitializer, ptr @method }>
        @handler = global ptr @plain
        define void @method(ptr %self) { ret void }
        define void @plain(ptr %self) { ret void }
        define void @run(ptr %data, ptr %table, ptr %pointer) {
          %slot = getelementptr i8, ptr %table, i64 24
          %method = load ptr, ptr %slot, !invariant.load !{}
          tail call void %method(ptr %data)
          tail call void %pointer(ptr %data)
          tail call void asm "nop", ""()
          ret void
        }"#;
    let case = Case::new(RUSTC, &[text]);
    assert_says(&case.answer("method"), &["`dyn Trait`", "generic parameter"], &["plain"]);
    assert_says(&case.answer("plain"), &["function pointer", "parameter of `run`", "`impl Fn`"], &["method"]);
    let program = Program::new(Input { name: "test.ll", module: &case.modules[0] }, &case.options);
    let mut edges = program.edges();
    program.add_indirect(&mut edges);
    assert_eq!(edges.iter().map(|edge| edge.callee).collect::<Vec<_>>(), ["", ""]);
}

#[test]
fn a_method_that_llvm_made_a_parameter_is_still_a_trait_objects() {
    let text = "
        @vtable.0 = private constant <{ [24 x i8], ptr }> <{ [24 x i8] zeroinitializer, ptr @step }>
        define void @step() { ret void }
        define internal void @inner(ptr %method) {
          tail call void %method()
          ret void
        }
        define void @outer(ptr %table) {
          %slot = getelementptr i8, ptr %table, i64 24
          %method = load ptr, ptr %slot
          tail call void @inner(ptr %method)
          ret void
        }";
    assert!(Case::new(RUSTC, &[text]).explain(None).iter().any(|it| it.callee.name.contains("`dyn Trait`")));
}

#[test]
fn a_pointer_is_traced_to_a_table_a_branch_or_the_callers() {
    let text = "
        @table = constant [2 x ptr] [ptr @a, ptr @b]
        define void @a() { ret void }
        define void @b() { ret void }
        define void @c() { ret void }
        define void @indexed(i64 %i) {
          %at = getelementptr [2 x ptr], ptr @table, i64 0, i64 %i
          %f = load ptr, ptr %at
          tail call void %f()
          ret void
        }
        define void @picked(i1 %which) {
          %f = select i1 %which, ptr @b, ptr @c
          tail call void %f()
          tail call void @given(ptr @c)
          ret void
        }
        define void @given(ptr %f) {
          tail call void %f()
          ret void
        }
        define void @circular() {
          br label %again
        again:
          %f = phi ptr [ null, %0 ], [ %f, %again ]
          tail call void %f()
          br label %again
        }";
    let findings = Case::new(CLANG, &[text]).explain(None);
    let of = |caller: &str| {
        let is_it = |it: &&Finding| it.rule == "indirect-call" && it.caller.as_ref().unwrap().name == caller;
        targets(findings.iter().find(is_it).unwrap())
    };
    assert_eq!([of("indexed"), of("picked"), of("given")], [&["a", "b"][..], &["b", "c"], &["c"]]);
    assert_eq!(of("circular").len(), 3);
}

#[test]
fn a_std_function_is_known_by_its_invoker() {
    let text = "
        declare void @_ZSt25__throw_bad_function_callv()
        define void @_Z3runRSt8functionIFvvEE(ptr %f, i1 %is_empty) {
          br i1 %is_empty, label %empty, label %full
        empty:
          tail call void @_ZSt25__throw_bad_function_callv()
          unreachable
        full:
          %at = getelementptr i8, ptr %f, i64 24
          %invoker = load ptr, ptr %at
          tail call void %invoker(ptr %f)
          ret void
        }";
    let findings = Case::new(CLANG, &[text]).explain(None);
    assert!(findings.iter().any(|it| it.callee.name == "a call through a `std::function`"));
}

fn calling(callee: &str) -> String {
    format!(
        "source_filename = \"app.1-cgu.0\"
         declare i32 @{callee}(i32)
         define i32 @caller(i32 %x) {{
           %y = tail call i32 @{callee}(i32 %x)
           ret i32 %y
         }}"
    )
}

fn defining(file: &str, name: &str, instructions: usize) -> String {
    let body: String = (1..instructions).map(|at| format!("%v{at} = mul i32 %x, {at}\n")).collect();
    format!("source_filename = \"{file}\"\ndefine i32 @{name}(i32 %x) {{\n{body}ret i32 %x\n}}")
}

#[test]
fn a_small_body_in_another_file_is_a_note_that_says_where() {
    let mut case = Case::new(CLANG, &[&calling("get"), &defining("a.c", "get", 3)]);
    assert_says(&case.answer("get"), &["a.c", "3 instructions", "no LTO", "static inline", "-flto"], &[]);
    assert_eq!(case.check(), []);
    case.options.notes = true;
    assert_eq!(case.check()[0].rule, "no-definition");
}

#[test]
fn lto_that_is_on_is_not_advised() {
    let mut case = Case::new(CLANG, &[&calling("get"), &defining("a.c", "get", 3)]);
    case.flags.lto = Lto::Thin;
    assert_says(&case.answer("get"), &["may stay", "does not link"], &["-flto"]);
    let big = [&*calling("get").replace("@get(i32 %x)", "@get(i32 0)"), &defining("a.c", "get", 120)];
    let mut case = Case::new(CLANG, &big);
    (case.flags.lto, case.flags.is_linked) = (Lto::Thin, true);
    assert_says(&case.answer("get"), &["import limit of 100", "-import-instr-limit=300"], &["-flto"]);
    case.flags.llvm_options = vec!["-import-instr-limit=5".to_owned()];
    assert_says(&case.answer("get"), &["import limit of 5"], &[]);
}

#[test]
fn each_home_of_a_body_has_its_own_fix() {
    let answer = |producer, callee: &str| Case::new(producer, &[&calling(callee)]).answer(callee);
    assert_says(&answer(CLANG, "toupper_l"), &["another file or in a library"], &[]);
    assert_says(&answer(CLANG, "putchar"), &["library function"], &["fix:"]);
    assert_says(&answer(CLANG, "scale.cfi"), &["cfi-icall", "-flto in place of -flto=thin"], &[]);
    assert_says(&answer(CLANG, "_ZW3geo5twicei"), &["`twice`", "module `geo`", "inline"], &[]);
    assert_says(&answer(RUSTC, "_RNvC3dep3get"), &["crate, `dep`", "#[inline]", "lto = true"], &[]);
    assert_says(&answer(RUSTC, "_RNvC3app3get"), &["codegen unit", "codegen-units = 1"], &["lto = "]);
    assert_says(&answer(RUSTC, "_RNvC4core3get"), &["standard library"], &["#[inline]"]);
    assert_says(&answer(RUSTC, "deflate"), &["`extern` block"], &["fix:"]);
}

#[test]
fn a_body_that_is_too_costly_anyway_has_to_be_forced() {
    let callee = "_RNvC3app3get";
    let mut case = Case::new(RUSTC, &[&calling(callee), &defining("app.1-cgu.1", callee, 200)]);
    case.flags.lto = Lto::WithinCrate;
    assert_says(&case.answer(callee), &["import limit", "#[inline(always)]"], &["lto = ", "codegen-units"]);
}

#[test]
fn a_flag_is_blamed_for_the_noinline_that_it_adds() {
    let text = "define void @helper() noinline { ret void }
        define void @caller() noinline {
          tail call void @helper()
          ret void
        }";
    let mut case = Case::new(CLANG, &[text]);
    assert_says(&case.answer("helper"), &["remove noinline"], &["-fno-inline"]);
    case.flags.no_inline = Some("-fno-inline".to_owned());
    assert_says(&case.answer("helper"), &["fix: remove -fno-inline"], &["remove noinline"]);
    let debug = Case::new(CLANG, &[&text.replace("noinline", "noinline optnone")]);
    assert_says(&debug.answer("helper"), &["-O0", "fix: build with -O2"], &["; and"]);
}

#[test]
fn the_standard_library_is_never_to_be_edited() {
    let text = "define void @_ZNSt4sortEv() {
          tail call void @_ZNSt4sortEv()
          ret void
        }";
    assert_says(&Case::new(CLANG, &[text]).answer("sort"), &["calls itself"], &["fix:"]);
}

/// A function that makes this call in a loop.
fn looping(header: &str, call: &str) -> String {
    format!(
        "define {header} {{
           br label %again
         again:
           {call}
           br i1 %more, label %again, label %done
         done:
           ret void
         }}\n"
    )
}

#[test]
fn an_exported_alias_of_a_tiny_function_is_a_warning_in_a_loop() {
    let text = "@_ZN1GC1Ev = alias void (), ptr @_ZN1GC2Ev\ndefine void @_ZN1GC2Ev() { ret void }\n"
        .to_owned()
        + &looping("void @caller(i1 %more)", "tail call void @_ZN1GC1Ev()");
    let case = Case::new(CLANG, &[&text]);
    assert_eq!(case.check()[0].severity, Severity::Warning);
    assert_says(&case.answer("_ZN1GC1Ev"), &["-fPIC", "inside its class", "-fvisibility=hidden"], &[]);
    assert_eq!(Case::new(CLANG, &[&text.replace("= alias", "= weak alias")]).check(), []);
}

#[test]
fn features_are_lost_only_where_the_helper_would_gain() {
    let rules = |operation: &str| {
        let text = looping("void @helper(i1 %more, float %x)", operation)
            + r#"declare float @llvm.fma.f32(float, float, float)
                 declare i32 @llvm.ctpop.i32(i32)
                 define void @kernel(i1 %more, float %x) "target-features"="+avx2,+fma,+popcnt" {
                   tail call void @helper(i1 %more, float %x)
                   ret void
                 }"#;
        Case::new(CLANG, &[&text]).check().iter().map(|it| it.rule).collect::<Vec<_>>()
    };
    assert_eq!(
        rules("%y = call float @llvm.fma.f32(float %x, float %x, float %x)"),
        ["lost-target-features"]
    );
    assert_eq!(rules("%y = call i32 @llvm.ctpop.i32(i32 7)\n%z = add i32 %y, 1"), ["lost-target-features"]);
    assert!(rules("%y = call i32 @llvm.ctpop.i32(i32 7)\n%z = icmp ult i32 %y, 2").is_empty());
    assert!(rules("%y = fmul float %x, %x").is_empty());
}

#[test]
fn dispatch_for_each_element_is_a_warning() {
    let tiny = "@__cpu_model = external global i32
        define void @tiny(i32 %x) \"target-features\"=\"+avx2\" { ret void }\n";
    let call = "%has = load i32, ptr @__cpu_model\ntail call void @tiny(i32 %has)";
    let findings = Case::new(CLANG, &[&(looping("void @caller(i1 %more)", call) + tiny)]).check();
    assert_says(&findings[0].fixes[0].message, &["move the whole loop"], &[]);
}

#[test]
fn a_closure_that_a_library_calls_from_many_functions_is_one_finding() {
    let closure = "_RNCNvC3app4sort0";
    let call = format!("tail call void @{closure}()");
    let text = format!("define internal void @{closure}() \"target-features\"=\"+avx2\" {{ ret void }}\n")
        + &looping("void @_RNvC4core8heapsort(i1 %more)", &call)
        + &looping("void @_RNvC4core9quicksort(i1 %more)", &call);
    let [finding] = &*Case::new(RUSTC, &[&text]).check() else { panic!() };
    assert_eq!(finding.sites, 2);
    assert_says(&finding.fixes[0].message, &["pass a plain fn"], &[]);
}
