//! Writes the least IR that shows a refusal under `opt`, for a bug report.

use std::fmt::Write;

use inlinewhy_ir::{Attribute, Callee, Module, Type, TypeId, quote};

use crate::diagnosis::cases::{self, Case, Scope, Story};
use crate::judge::Judgement;
use crate::model::{DEFAULT_MAX_BLOCKS, Edit, Model, Pair, Side};
use crate::profile::Flags;
use crate::program::{Program, Site};
use crate::rules::{self, Kind, Rule};

const SIGNING: &str = "sign-return-address";

impl Program<'_> {
    /// A minimal module that shows the first refusal among the matching calls, with the command that
    /// shows it in a comment. `None` when none of them is refused. Names match as in
    /// [`explain`](Self::explain).
    #[must_use]
    pub fn reproducer(&self, caller: Option<&str>, callee: Option<&str>) -> Option<String> {
        let model: Model<'_> = Model::new(self);
        let (callers, callees): (Vec<bool>, Vec<bool>) = (self.matching(caller), self.matching(callee));
        let (forecast, cases, _) = cases::gather(&model, Scope::Everything);
        let matches = |case: &&Case| {
            let from: bool =
                callers[case.landing.holder.index()] || callers[self.caller(case.edge()).index()];
            case.story == Story::Refused
                && case.rule.kind != Kind::NoData
                && from
                && callees[self.callee(case.edge()).index()]
        };
        let puzzling = |case: &Case| matches!(case.rule.kind, Kind::Conflict | Kind::Limit);
        let case: &Case = cases
            .iter()
            .filter(matches)
            .min_by_key(|case| (!puzzling(case), std::cmp::Reverse(case.outcome())))?;
        Some(write(&case.pair(&forecast), case.rule))
    }
}

fn write(pair: &Pair<'_>, rule: &'static Rule) -> String {
    let reason: &str = Judgement::of(pair).reason().unwrap_or("no remark");
    let limit: Option<u32> = Some(pair.model.max_blocks).filter(|&limit| limit != DEFAULT_MAX_BLOCKS);
    let mut options: String =
        limit.map(|limit| format!(" -amdgpu-inline-max-bb={limit}")).unwrap_or_default();
    options.extend(pair.program.options.cpu.iter().map(|cpu| format!(" -mcpu={}", plain(cpu))));
    let header: String = format!(
        "; `{}` is not inlined into `{}` by LLVM {}: {reason} ({})\n; opt{options} -passes=inline -pass-remarks-missed=inline -disable-output FILE\n",
        plain(&crate::names::short(pair.callee.symbol())),
        plain(&crate::names::short(pair.caller.symbol())),
        pair.llvm,
        rule.id
    );
    // A refusal that comes from a construct, and not from attributes, is the same in every program.
    let from_attributes: bool = holds_by_attributes(pair, rule);
    header + &if from_attributes { module(pair, rule) } else { example(pair, rule) }
}

/// User text for a comment, which must stay on its line.
fn plain(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn holds_by_attributes(pair: &Pair<'_>, rule: &Rule) -> bool {
    use crate::judge::Step::{
        Attributes, BindingHook, LoaderReplaceable, NoInlineCallee, NullPointer, OptNone,
    };
    let step = (rule.check)(pair).map(|objection| objection.step);
    matches!(
        step,
        Some(BindingHook | Attributes | OptNone | NullPointer | NoInlineCallee | LoaderReplaceable)
    )
}

/// The manual's example, forced or not as the real call is, since that changes LLVM's words.
fn example(pair: &Pair<'_>, rule: &Rule) -> String {
    let funnel: bool = Judgement::of(pair).reason().is_some_and(|reason| reason.contains("branch.funnel"));
    let example: &str =
        if funnel { rules::uninlinable_intrinsic::FORCED_FUNNEL } else { rule.manual.example };
    let force = |line: &str| match line.strip_suffix(" {") {
        Some(head) if head.contains(" @callee(") && !head.contains("alwaysinline") && head.ends_with(')') => {
            format!("{head} alwaysinline {{\n")
        }
        _ => format!("{line}\n"),
    };
    if pair.forced() { example.lines().map(force).collect() } else { example.to_owned() }
}

fn module(pair: &Pair<'_>, rule: &'static Rule) -> String {
    let inner: Option<Site> = rules::x86_call_abi::offender(pair)
        .map(|inner| inner.site)
        .filter(|_| rule.id == rules::x86_call_abi::RULE.id);
    let innermost: Option<Side<'_>> =
        inner.and_then(|site| pair.program.named_callee(site)).map(|callee| pair.model.side(callee));
    let sides: Vec<Side<'_>> = [pair.caller, pair.callee].into_iter().chain(innermost).collect();
    let kept: Vec<String> = least_attributes(pair, rule, &sides);
    let module: &Module = pair.callee.unit.module;
    let blocks = |side: &Side<'_>| {
        let count: u32 = if rule.kind == Kind::Limit { side.blocks() } else { 1 };
        (1..count).fold(String::new(), |text, block| text + &format!("  br label %b{block}\nb{block}:\n"))
    };
    let convention = |side: &Side<'_>| match side.function().map(|function| function.calling_convention) {
        Some(number) if number != 0 && (rule.id == rules::amdgpu_mode::RULE.id || inner.is_some()) => {
            format!("cc {number} ")
        }
        _ => String::new(),
    };
    let mut text: String = if module.triple.is_empty() {
        String::new()
    } else {
        format!("target triple = {}\n", quote(&module.triple))
    };
    let mut body: String =
        inner.map(|site| inner_call(pair, site, kept.get(2), &mut text)).unwrap_or_default();
    // Inline assembly stands for anything that may be illegal in the other mode.
    let risky = || pair.callee.facts().low_level_call.is_some() || rules::sme_state::calls_routine(pair);
    if rule.id == rules::sme_state::RULE.id && risky() {
        body.push_str("  call void asm sideeffect \"\", \"\"()\n");
    }
    let forced: &str = if pair.call_flags.contains(Flags::ALWAYS_INLINE) { " alwaysinline" } else { "" };
    let _ = write!(
        text,
        "\ndefine {}void @callee(ptr %p){} {{\n{body}{}  ret void\n}}\n",
        convention(&pair.callee),
        kept[1],
        blocks(&pair.callee)
    );
    let _ = write!(
        text,
        "\ndefine {}void @caller(){} {{\n  call {}void @callee(ptr null){forced}\n{}  ret void\n}}\n",
        convention(&pair.caller),
        kept[0],
        convention(&pair.callee),
        blocks(&pair.caller)
    );
    if let Some(value) = module.flag(SIGNING).filter(|_| rule.id == rules::return_address_signing::RULE.id) {
        let _ =
            write!(text, "\n!llvm.module.flags = !{{!0}}\n!0 = !{{i32 8, !\"{SIGNING}\", i32 {value}}}\n");
    }
    text
}

/// Drops every attribute, and every listed feature, that the refusal can do without.
fn least_attributes(pair: &Pair<'_>, rule: &Rule, sides: &[Side<'_>]) -> Vec<String> {
    let reason: Option<&str> = Judgement::of(pair).reason();
    let mut edits: Vec<Edit> = Vec::new();
    let mut attempt = |more: Vec<Edit>| {
        let tried: Vec<Edit> = [edits.clone(), more].concat();
        let same: bool = pair.edited(&tried, |pair| {
            let judgement: Judgement = Judgement::of(pair);
            is_valid(&pair.caller)
                && is_valid(&pair.callee)
                && judgement.reason() == reason
                && judgement.blockers.first().is_some_and(|first| first.rule.id == rule.id)
        });
        if same {
            edits = tried;
        }
        same
    };
    // What all sides share goes first and together, since some rules compare the text.
    for side in sides {
        for attribute in &side.profile.attributes {
            let unset = |side: &Side<'_>| Edit::Unset(side.id, attribute.name.clone());
            let _ = attempt(sides.iter().map(unset).collect()) || attempt(vec![unset(side)]);
        }
    }
    let mut lists: Vec<Vec<&str>> = sides
        .iter()
        .map(|side| side.profile.text("target-features").map_or(Vec::new(), |list| list.split(',').collect()))
        .collect();
    for (index, side) in sides.iter().enumerate() {
        if attempt(vec![Edit::Unset(side.id, "target-features".into())]) {
            lists[index].clear();
        }
    }
    for feature in lists.concat() {
        let fewer: Vec<Vec<&str>> = lists
            .iter()
            .map(|list| list.iter().copied().filter(|&other| other != feature).collect())
            .collect();
        let set = |(index, side): (usize, &Side<'_>)| {
            (fewer[index] != lists[index]).then(|| {
                Edit::Set(side.id, crate::profile::string("target-features", &fewer[index].join(",")))
            })
        };
        if attempt(sides.iter().enumerate().filter_map(set).collect()) {
            lists = fewer;
        }
    }
    pair.edited(&edits, |pair| sides.iter().map(|side| spell(&pair.model.side(side.id))).collect())
}

/// Whether LLVM would take these attributes together.
fn is_valid(side: &Side<'_>) -> bool {
    let has = |name: &str| side.profile.attribute(name).is_some();
    let lacks_sme: bool = side.has(Flags::SME) && !side.profile.has_feature("sme");
    let had_sme: bool = side.program.profile(side.id).has_feature("sme");
    !(lacks_sme && had_sme) && (has(SIGNING) || !has("sign-return-address-key"))
}

fn spell(side: &Side<'_>) -> String {
    let attributes: &[Attribute] = &side.profile.attributes;
    let text: String = attributes
        .iter()
        .map(|attribute| format!(" {}", attribute.display(&side.unit.module.types)))
        .collect();
    // The verifier takes `optnone` only together with `noinline`.
    if side.has(Flags::OPT_NONE) && !side.has(Flags::NO_INLINE) { text + " noinline" } else { text }
}

/// A call that passes the same types as `site`. Any declaration that it needs goes into `declarations`.
fn inner_call(pair: &Pair<'_>, site: Site, attributes: Option<&String>, declarations: &mut String) -> String {
    let types: &inlinewhy_ir::Types = &pair.program.unit(site.function).module.types;
    let is_wide = |&ty: &TypeId| crate::program::facts::is_wide(types.get(ty));
    let wide: Vec<TypeId> = pair.program.passed_types(site).filter(is_wide).collect();
    if let Callee::Assembly(_) = pair.program.call(site).callee {
        let vector: Option<&TypeId> = wide.iter().find(|&&ty| matches!(types.get(ty), Type::Vector { .. }));
        return match vector {
            Some(&vector) => {
                format!("  call void asm sideeffect \"\", \"v\"({} zeroinitializer)\n", types.display(vector))
            }
            None => "  call { i32, i32 } asm sideeffect \"\", \"=r,=r\"()\n".to_owned(),
        };
    }
    let each =
        |suffix: &str| wide.iter().map(|&ty| types.display(ty) + suffix).collect::<Vec<String>>().join(", ");
    if let Some(attributes) = attributes {
        let _ = write!(declarations, "\ndeclare void @inner({}){attributes}\n", each(""));
    }
    format!(
        "  call void {}({})\n",
        if attributes.is_some() { "@inner" } else { "%p" },
        each(" zeroinitializer")
    )
}
