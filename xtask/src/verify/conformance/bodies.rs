//! What a random callee holds: calls, obstacles and the branches around them.

use inlinewhy_targets::Arch;

use super::generate::{Generator, recurse, snippet};
use super::pair::{Pair, Profile, Snippet};
use super::profiles::pick;

const TYPES: &str = "i32|double|ptr|i128|half|fp128|<2 x float>|<4 x float>|<2 x i64>|<8 x float>|<8 x float>|<4 x i64>|\
    <16 x float>|<16 x float>|<8 x i64>|<64 x i8>|<32 x i16>|<32 x float>|<3 x float>|<6 x float>|<12 x i32>|<1 x i64>|\
    <8 x i8>|<2 x i1>|<4 x i1>|<8 x i1>|<16 x i1>|<32 x i1>|<64 x i1>|<256 x i1>|<512 x i1>|<8 x half>|<16 x half>|\
    <32 x half>|<16 x bfloat>|<4 x ptr>|<2 x double>|<4 x double>|{ i64, i64 }|{ float, double }|[2 x i32]|{}|\
    { <8 x float>, i32 }|[2 x <16 x i32>]|{ [2 x <4 x float>] }|[0 x <8 x float>]|\
    { half, bfloat }|{ x86_fp80, fp128 }|<1 x float>|<1 x i1>|<3 x i1>|<3 x i8>|<5 x i16>|<3 x double>|<2 x half>|<12 x half>|\
    <4 x bfloat>|<32 x bfloat>|<2 x i128>|<4 x i24>|<8 x i4>|<128 x i8>|<4 x i16>";

const SCALABLE_TYPES: [&str; 3] = ["<vscale x 4 x i32>", "<vscale x 16 x i1>", "<vscale x 2 x double>"];

impl Generator<'_> {
    pub(super) fn inner_call(&mut self, pair: &Pair, family: &[Profile]) -> Snippet {
        let scalable: &[&str] = if self.target.arch() == Arch::AArch64 { &SCALABLE_TYPES } else { &[] };
        let types: Vec<&str> = TYPES.split('|').chain(scalable.iter().copied()).collect();
        let ty: &str = pick(self.rng, &types);
        let value: String = format!("{ty} zeroinitializer");
        let attributes: String = match self.rng.u32(..4) {
            0 => pair.caller.profile.attributes(),
            1 => pair.callee.profile.attributes(),
            2 => pick(self.rng, family).attributes(),
            _ => String::new(),
        };
        match self.rng.u32(..21) {
            0..=3 => snippet(
                format!("call void @inner$(i32 %n, {value})"),
                format!("declare void @inner$(i32, {ty}) {attributes}"),
            ),
            4..=6 => snippet(
                format!("%value$ = call {ty} @inner$()"),
                format!("declare {ty} @inner$() {attributes}"),
            ),
            7 => snippet(
                format!("call void (...) @inner$({value})"),
                format!("declare void @inner$(...) {attributes}"),
            ),
            8 => snippet(format!("call void @inner$({value})"), format!("declare i8 @inner$() {attributes}")),
            9..=10 => snippet(format!("call void %p({value})"), ""),
            11 => snippet(format!("call void asm sideeffect \"\", \"X\"({value})"), ""),
            12 => snippet("call void asm sideeffect \"\", \"\"()", ""),
            13 => snippet(
                "%value$ = call <8 x float> @llvm.fabs.v8f32(<8 x float> undef)",
                "declare <8 x float> @llvm.fabs.v8f32(<8 x float>)",
            ),
            14 => {
                let (name, parameters, arguments): (&str, &str, &str) = pick(
                    self.rng,
                    &[
                        ("llvm.assume", "i1", "i1 %c"),
                        ("llvm.donothing", "", ""),
                        ("llvm.sideeffect", "", ""),
                        ("llvm.debugtrap", "", ""),
                        ("llvm.memset.p0.i32", "ptr, i8, i32, i1", "ptr %p, i8 0, i32 %n, i1 false"),
                        ("__arm_tpidr2_save", "", ""),
                        ("__arm_sme_state", "", ""),
                        ("__arm_za_disable", "", ""),
                        ("__arm_sc_memset", "", ""),
                        ("__arm_tpidr2_restore", "", ""),
                        ("__arm_get_current_vg", "", ""),
                        ("__arm_sme_save", "", ""),
                        ("__arm_sme_restore", "", ""),
                        ("__arm_sme_state_size", "", ""),
                    ],
                );
                snippet(
                    format!("call void @{name}({arguments})"),
                    format!("declare void @{name}({parameters})"),
                )
            }
            15 => snippet("%value$ = call i32 @llvm.vscale.i32()", "declare i32 @llvm.vscale.i32()"),
            16 => snippet(
                format!(
                    "callbr void asm sideeffect \"\", \"X,!i\"({value}) to label %next$ [label %jump$]\njump$:\nbr label %next$\nnext$:"
                ),
                "",
            ),
            17 if self.target.arch() == Arch::X86 => snippet(
                format!("call {} void %p({value})", self.word("x86_regcallcc x86_vectorcallcc fastcc")),
                "",
            ),
            18 | 19 => self.unknown_intrinsic(),
            _ => snippet(format!("store volatile {value}, ptr %p"), ""),
        }
    }

    /// A name in LLVM's namespace that no release has, or that only some have.
    fn unknown_intrinsic(&mut self) -> Snippet {
        let name: &str =
            self.word("vendor.op$ fabsolute.v8f32 donothing.v8f32 x86.vendor.op$ tan.v8f32 exp10.v8f32");
        snippet(
            format!("%value$ = call <8 x float> @llvm.{name}(<8 x float> undef)"),
            format!("declare <8 x float> @llvm.{name}(<8 x float>)"),
        )
    }

    /// An `asm goto` whose target's address is stored, is its own operand, or both.
    fn asm_goto_with_address(&mut self) -> Snippet {
        let address: &str = "ptr blockaddress(@callee#, %jump$)";
        let (stored, operand): (bool, bool) =
            pick(self.rng, &[(true, false), (true, false), (false, true), (true, true)]);
        let store: String = if stored { format!("store volatile {address}, ptr %p") } else { String::new() };
        let operand: &str = if operand { address } else { "ptr %p" };
        snippet(
            format!(
                "{store}\ncallbr void asm sideeffect \"\", \"X,!i\"({operand}) to label %next$ [label %jump$]\njump$:\nbr label %next$\nnext$:"
            ),
            "",
        )
    }

    pub(super) fn obstacle(&mut self, pair: &mut Pair) -> Snippet {
        let space: &str = if self.target.arch() == Arch::Amdgpu { "addrspace(5)" } else { "addrspace(0)" };
        let alloca = |what: &str| {
            format!("%slot$ = alloca {what}, {space}\nstore volatile ptr {space} %slot$, ptr %p")
        };
        match self.rng.u32(..17) {
            0 => snippet("indirectbr ptr %p, [label %next$]\nnext$:", ""),
            1 => snippet(
                "store volatile ptr blockaddress(@callee#, %next$), ptr %p\nbr label %next$\nnext$:",
                "",
            ),
            2 if pair.parameter.is_none() => snippet("call void @callee#(ptr %p, i32 %n, i1 %c)", ""),
            3 => snippet(
                format!("call void @twice() {}", self.word("returns_twice nounwind")),
                "declare void @twice() returns_twice",
            ),
            4 => snippet(format!("call void {}() returns_twice", pick(self.rng, &["%p", "@work"])), ""),
            5 if pair.callee.prefix.is_empty() => {
                pair.parameter = Some("...".into());
                snippet("call void @llvm.va_start(ptr %p)", "declare void @llvm.va_start(ptr)")
            }
            6 => snippet("call void @once()", "declare void @once() noduplicate"),
            7 => snippet(format!("call void {}() noduplicate", pick(self.rng, &["%p", "@work"])), ""),
            8 | 9 => snippet(alloca(&format!("i8, i32 {}", self.word("%n %n 64 2000"))), ""),
            10 => self.asm_goto_with_address(),
            11 | 12 => {
                if self.chance(40) {
                    pair.literal = Some(pick(self.rng, &[1, 16, 100_000]));
                }
                let count: &str =
                    pick(self.rng, &["zext i32 %n to i64", "sext i32 %n to i64", "load i64, ptr %p"]);
                snippet(format!("%count$ = {count}\n{}", alloca("i8, i64 %count$")), "")
            }
            _ => {
                if self.chance(30)
                    && !pair.caller.suffix.iter().any(|attribute| attribute.contains("stacksize"))
                {
                    pair.caller
                        .suffix
                        .push(format!("\"inline-max-stacksize\"=\"{}\"", self.word("0 100 5000")));
                }
                if self.chance(30) && pair.caller.body.is_empty() {
                    recurse(&mut pair.caller);
                }
                snippet(alloca(&format!("[{} x i8]", self.word("8 100 101 1024 1025 4096 100000"))), "")
            }
        }
    }

    /// Sometimes puts the code behind a branch, or where no branch leads.
    pub(super) fn perhaps_guarded(&mut self, mut inner: Snippet) -> Snippet {
        if self.chance(75) {
            return inner;
        }
        let branch: String = match self.word("%c %c true false unreached") {
            "unreached" => {
                // LLVM would inline this call of the callee to itself, and then judge another callee.
                inner.code = inner
                    .code
                    .replace("@callee#(ptr %p, i32 %n, i1 %c)", "@callee#(ptr %p, i32 %n, i1 %c) noinline");
                "br label %after$".into()
            }
            condition => format!("br i1 {condition}, label %then$, label %after$"),
        };
        Snippet { code: format!("{branch}\nthen$:\n{}\nbr label %after$\nafter$:", inner.code), ..inner }
    }
}
