//! Random pairs: attributes, linkage and the call.

use fastrand::Rng;
use inlinewhy_targets::{Arch, Target};

use super::pair::{Function, Pair, Profile, Snippet};
use super::profiles::{chance, pick, word};

/// Attributes that the two sides may have to agree on, and some that only look so.
const SHARED: &str = r#"sanitize_address sanitize_thread sanitize_memory sanitize_hwaddress sanitize_memtag safestack
    shadowcallstack noprofile "use-sample-profile" "use-sample-profile"="true" sanitize_numerical_stability@19
    sanitize_type@20 sanitize_realtime@20 sanitize_realtime_blocking@20 sanitize_alloc_token@22 strictfp strictfp
    "sign-return-address"="all" "sign-return-address"="none" "sign-return-address"="non-leaf"
    "branch-protection-pauth-lr" "branch-target-enforcement"@19 "no-builtins" "no-builtins"="false" "no-builtin-memcpy"
    "no-builtin-sqrtf" "no-builtin-erf" "no-builtin-nextafter" "no-builtin-atexit" "no-builtin-fdim" "no-builtin-wcslen"
    "no-builtin-nothing" nobuiltin null_pointer_is_valid null_pointer_is_valid ssp sspstrong sspreq
    speculative_load_hardening "unsafe-fp-math"="true" "frame-pointer"="all" "probe-stack"="inline-asm" nounwind
    "ptrauth-calls" skipprofile@16 nosanitize_coverage noimplicitfloat "no-jump-tables"="true" noredzone"#;
const CALLEE: &str = r#"alwaysinline alwaysinline alwaysinline alwaysinline noinline inlinehint inlinehint cold minsize
    optnone presplitcoroutine "loader-replaceable" returns_twice noduplicate convergent noipa@23 flatten@23"#;
const CALLER: &str = r#"optnone noinline alwaysinline minsize presplitcoroutine flatten@23 flatten@23 flatten@23 returns_twice"#;
const LINKAGES: &str =
    "weak linkonce linkonce_odr weak_odr available_externally internal internal private dso_local hidden";
const PERSONALITIES: &str = "__gxx_personality_v0 __gcc_personality_v0 rust_eh_personality";
const FUNCLET_PERSONALITIES: &str =
    "__CxxFrameHandler3 __CxxFrameHandler3 __C_specific_handler ProcessCLRException";

pub struct Generator<'g> {
    pub rng: &'g mut Rng,
    pub target: &'g Target,
    pub llvm: u32,
    pub families: &'g [Vec<Profile>],
}

pub(super) fn snippet(code: impl Into<String>, declaration: impl Into<String>) -> Snippet {
    Snippet { code: code.into(), declaration: declaration.into() }
}

pub(super) fn recurse(caller: &mut Function) {
    caller.body.push(snippet("call void @caller#(ptr %p, i32 %n, i1 %c)", ""));
    // Entry points cannot be called.
    caller.prefix.clear();
}

impl Generator<'_> {
    pub(super) fn chance(&mut self, percent: u32) -> bool {
        chance(self.rng, percent)
    }

    pub(super) fn word(&mut self, words: &'static str) -> &'static str {
        word(self.rng, words, self.llvm)
    }

    pub fn pair(&mut self) -> Pair {
        let family: &[Profile] = &self.families[self.rng.usize(..self.families.len())];
        let mut pair: Pair = Pair::default();
        pair.caller.profile = pick(self.rng, family);
        pair.callee.profile = match self.rng.u32(..20) {
            0 => self.families[self.rng.usize(..self.families.len())][0].clone(),
            1..=5 => pair.caller.profile.clone(),
            _ => pick(self.rng, family),
        };
        // In the other half nothing hides the target's own rules.
        let eventful: bool = self.chance(50);
        self.target_attributes(&mut pair);
        if eventful {
            self.attributes(&mut pair);
            self.call(&mut pair);
        }
        let calls: u32 =
            if matches!(self.target.arch(), Arch::X86 | Arch::PowerPc | Arch::AArch64) { 50 } else { 10 };
        while self.chance(calls) {
            let call: Snippet = self.inner_call(&pair, family);
            pair.callee.body.push(self.perhaps_guarded(call));
        }
        while eventful && self.chance(30) {
            let obstacle: Snippet = self.obstacle(&mut pair);
            pair.callee.body.push(self.perhaps_guarded(obstacle));
        }
        self.rng.shuffle(&mut pair.callee.body);
        if eventful {
            self.late_refusals(&mut pair);
        }
        pair
    }

    /// Gives each side a draw of its own, or both the same one.
    fn on_sides(&mut self, pair: &mut Pair, draw: impl Fn(&mut Self) -> String) {
        let first: String = draw(self);
        let (caller, callee): (Option<String>, Option<String>) = match self.rng.u32(..5) {
            0 => (Some(first), None),
            1 => (None, Some(first)),
            2 => (Some(first.clone()), Some(first)),
            _ => (Some(first), Some(draw(self))),
        };
        pair.caller.suffix.extend(caller.filter(|text| !text.is_empty()));
        pair.callee.suffix.extend(callee.filter(|text| !text.is_empty()));
    }

    fn target_attributes(&mut self, pair: &mut Pair) {
        match self.target.arch() {
            Arch::Amdgpu => {
                for key in ["amdgpu-ieee", "amdgpu-dx10-clamp"] {
                    if self.chance(15) {
                        self.on_sides(pair, |this| {
                            format!("\"{key}\"=\"{}\"", this.word("true false false"))
                        });
                    }
                }
                if self.chance(20) {
                    let conventions: &str =
                        "amdgpu_kernel amdgpu_kernel amdgpu_ps amdgpu_cs amdgpu_vs amdgpu_gfx fastcc";
                    pair.caller.prefix.push(self.word(conventions).into());
                }
                if self.chance(5) {
                    pair.callee.prefix.push("amdgpu_gfx".into());
                }
                for function in [&mut pair.caller, &mut pair.callee] {
                    while self.chance(55) {
                        function.body.push(snippet("br label %next$\nnext$:", ""));
                    }
                }
            }
            Arch::X86 if self.chance(10) => {
                let function: &mut Function =
                    if self.chance(50) { &mut pair.caller } else { &mut pair.callee };
                function.prefix.push(
                    self.word("x86_regcallcc x86_regcallcc intel_ocl_bicc x86_vectorcallcc fastcc").into(),
                );
            }
            Arch::AArch64 if self.chance(40) => {
                let modes: &str =
                    r#""aarch64_pstate_sm_enabled" "aarch64_pstate_sm_compatible" "aarch64_pstate_sm_body""#;
                // The attributes for ZA were renamed, and each release ignores the other set.
                let za: &str = match (self.llvm <= 18) == self.chance(80) {
                    true => {
                        r#""aarch64_pstate_za_new" "aarch64_pstate_za_shared" "aarch64_pstate_za_preserved""#
                    }
                    false => {
                        r#""aarch64_new_za" "aarch64_in_za" "aarch64_out_za" "aarch64_inout_za" "aarch64_preserves_za"
                        "aarch64_za_state_agnostic" "aarch64_pstate_za_shared""#
                    }
                };
                let zt0: &str =
                    r#""aarch64_new_zt0" "aarch64_in_zt0" "aarch64_inout_zt0" "aarch64_preserves_zt0""#;
                for (percent, words) in
                    [(70, modes), (10, r#""aarch64_pstate_sm_body""#), (40, za), (20, zt0)]
                {
                    if self.chance(percent) {
                        self.on_sides(pair, |this| this.word(words).into());
                    }
                }
                for function in [&mut pair.caller, &mut pair.callee] {
                    if function.suffix.iter().any(|attribute| attribute.contains("agnostic")) {
                        function.suffix.retain(|attribute| !attribute.contains("zt0"));
                    }
                    // LLVM aborts on a streaming function without SME.
                    if !function.profile.list().is_some_and(|list| list.ends_with("+sme")) {
                        function.profile.features.get_or_insert_default().push("+sme".into());
                    }
                }
            }
            _ => {}
        }
    }

    fn attributes(&mut self, pair: &mut Pair) {
        while self.chance(25) {
            let first: &str = self.word(SHARED);
            let sides: u32 = self.rng.u32(1..4);
            for (side, function) in [(1, &mut pair.caller), (2, &mut pair.callee)] {
                let key: &str = first.split('=').next().unwrap_or_default();
                let clashes = |other: &String| {
                    other.starts_with(key)
                        || ["ssp", "sanitize_real"]
                            .iter()
                            .any(|kind| first.starts_with(kind) && other.starts_with(kind))
                };
                if sides & side != 0 && !function.suffix.iter().any(clashes) {
                    function.suffix.push(first.into());
                }
            }
        }
        if self.chance(if matches!(self.target.arch(), Arch::AArch64 | Arch::Arm) { 15 } else { 3 }) {
            let key =
                |this: &mut Self| format!("\"sign-return-address-key\"=\"{}\"", this.word("a_key b_key"));
            let scope =
                |this: &mut Self| format!(" \"sign-return-address\"=\"{}\"", this.word("all non-leaf none"));
            self.on_sides(pair, |this| key(this) + &scope(this));
        }
        if self.chance(if self.target.arch() == Arch::Amdgpu { 30 } else { 12 }) {
            self.on_sides(pair, Self::denormal_modes);
        }
        for (percent, words, function) in [(20, CALLER, &mut pair.caller), (40, CALLEE, &mut pair.callee)] {
            if self.chance(percent) {
                function.suffix.push(self.word(words).replace("optnone", "optnone noinline"));
            }
        }
        if self.chance(20) {
            pair.callee.prefix.insert(0, self.word(LINKAGES).into());
        }
    }

    fn denormal_modes(&mut self) -> String {
        let modern: bool = self.llvm >= 23 && self.chance(85);
        let mut mode = || {
            let mut half =
                || self.word("ieee ieee preserve-sign preserve-sign positive-zero dynamic@17 dynamic@17");
            let (output, input): (&str, &str) = (half(), half());
            match (self.chance(50), modern) {
                (true, false) => output.into(),
                (true, true) => output.replace('-', ""),
                (false, false) => format!("{output},{input}"),
                (false, true) => format!("{output}|{input}").replace('-', ""),
            }
        };
        let (general, float): (String, String) = (mode(), mode());
        match (self.rng.u32(..3), modern) {
            (0, true) => format!("denormal_fpenv({general})"),
            (1, true) => format!("denormal_fpenv(float: {float})"),
            (_, true) => format!("denormal_fpenv({general}, float: {float})"),
            (0, false) => format!("\"denormal-fp-math\"=\"{general}\""),
            (1, false) => format!("\"denormal-fp-math-f32\"=\"{float}\""),
            (_, false) => format!("\"denormal-fp-math\"=\"{general}\" \"denormal-fp-math-f32\"=\"{float}\""),
        }
    }

    fn call(&mut self, pair: &mut Pair) {
        if self.chance(20) {
            pair.site.push(self.word("alwaysinline alwaysinline noinline noinline cold nobuiltin").into());
        }
        if self.chance(2) {
            pair.site.push(self.word("alwaysinline noinline").into());
        }
        if self.chance(5) {
            pair.parameter = Some(format!("ptr addrspace({}) byval(i32)", self.word("0 1 5")));
        }
        if self.chance(15) {
            pair.literal = Some(pick(self.rng, &[1, 100, 2000, 100_000]));
        }
        if self.chance(8) {
            recurse(&mut pair.caller);
        }
    }

    /// These come last because each has a fixed place in a function.
    fn late_refusals(&mut self, pair: &mut Pair) {
        let first = |function: &mut Function, code: &str, declaration: &str| {
            function.body.insert(0, snippet(code, declaration))
        };
        match self.rng.u32(..60) {
            0 if self.target.arch() != Arch::Amdgpu => {
                let code: &str = "%local = alloca i32\ncall void (...) @llvm.localescape(ptr %local)";
                first(&mut pair.callee, code, "declare void @llvm.localescape(...)");
            }
            1 | 2 if self.llvm >= 17 => {
                let entry: &str = "token @llvm.experimental.convergence.entry()";
                let with_token: bool = self.chance(40);
                for function in
                    [&mut pair.callee, &mut pair.caller].into_iter().take(1 + usize::from(with_token))
                {
                    function.suffix.push("convergent".into());
                    function.body.retain(|other| !other.code.contains("call"));
                    first(function, &format!("%token = call {entry}"), &format!("declare {entry}"));
                }
                pair.site.extend(with_token.then(|| "[ \"convergencectrl\"(token %token) ]".into()));
            }
            3..=6 => pair
                .site
                .push(format!("[ \"{}\"(i32 0) ]", self.word("deopt kcfi other gc-live gc-transition"))),
            7..=9 => {
                pair.in_cleanup = true;
                let personality: String = format!("personality ptr @{}", self.word(FUNCLET_PERSONALITIES));
                pair.caller.suffix.push(personality.clone());
                if self.chance(80) {
                    pair.callee.suffix.push(personality);
                    let handler: &str = pick(
                        self.rng,
                        &[
                            "%switch$ = catchswitch within none [label %catch$] unwind to caller\ncatch$:\n\
                         %pad$ = catchpad within %switch$ [ptr null, i32 64, ptr null]\ncatchret from %pad$ to label %next$",
                            "%pad$ = cleanuppad within none []\ncleanupret from %pad$ unwind to caller",
                        ],
                    );
                    let code: String = format!(
                        "invoke void @work() to label %next$ unwind label %unwind$\nunwind$:\n{handler}\nnext$:"
                    );
                    pair.callee.body.extend(self.chance(80).then(|| snippet(code, "")));
                }
                return;
            }
            _ => {}
        }
        if self.chance(8) {
            self.on_sides(pair, |this| format!("gc \"{}\"", this.word("erlang ocaml")));
        }
        if self.chance(15) {
            self.on_sides(pair, |this| format!("personality ptr @{}", this.word(PERSONALITIES)));
        }
        // In a function that can catch, one call becomes an invoke.
        let catches: bool = pair.callee.suffix.last().is_some_and(|last| last.starts_with("personality"));
        let is_plain_call = |snippet: &&mut Snippet| {
            snippet.code.starts_with("call")
                && !["llvm.", "asm", "\n"].iter().any(|part| snippet.code.contains(part))
        };
        if let Some(call) = pair.callee.body.iter_mut().filter(|_| catches).find(is_plain_call) {
            call.code = format!(
                "invoke{} to label %next$ unwind label %unwind$\nunwind$:\n%pad$ = landingpad i32 cleanup\nresume i32 %pad$\nnext$:",
                &call.code["call".len()..]
            );
        }
    }
}
