//! Writes the least IR that shows a refusal under `opt`, for a bug report.

use std::fmt::Write;

use inlinewhy_ir::{Attribute, Callee, Module, Type, TypeId, quote};

use super::candidates;
use super::candidates::{Candidate, Gathered, Scope};
use crate::finding::diagnosis::Status;
use crate::program::attributes::Flags;
use crate::program::call_site::{CallSite, DEFAULT_MAX_BLOCKS, Function, Model, TrialEdit};
use crate::program::{CallId, Program, attributes, body_facts};
use crate::question::{Question, Selection};
use crate::rules::verdict::{Judgement, Step};
use crate::rules::{Kind, Needs, Rule};
use crate::symbol;

impl Program<'_> {
    /// A minimal module that shows the first refusal among the matching calls, with the command that
    /// shows it in a comment. `None` when none of them is refused. Names match as in
    /// [`explain`](Self::explain).
    #[must_use]
    pub fn reproducer(&self, caller: Option<&str>, callee: Option<&str>) -> Option<String> {
        let model: Model<'_> = Model::new(self);
        let [caller, callee] = [caller, callee].map(|name| name.map(str::to_owned));
        let question: Question = Question { caller, callee, at: None };
        let Gathered { forecast, candidates, .. } =
            candidates::gather(&model, Scope::Everything, Some(&Selection::new(self, &question)));
        let matches = |it: &&Candidate| {
            it.status == Status::Refused && !matches!(it.rule.kind, Kind::NoData | Kind::Eligible)
        };
        let puzzling = |candidate: &Candidate| matches!(candidate.rule.kind, Kind::Conflict | Kind::Limit);
        let candidate: &Candidate = candidates
            .iter()
            .filter(matches)
            .min_by_key(|candidate| (!puzzling(candidate), std::cmp::Reverse(candidate.outcome())))?;
        Some(write(&candidate.call_site(&forecast), candidate.rule))
    }
}

fn write(call: &CallSite<'_>, rule: &'static Rule) -> String {
    let reason: &str = Judgement::of(call).reason().unwrap_or("no remark");
    let limit: Option<u32> = Some(call.model.max_blocks).filter(|&limit| limit != DEFAULT_MAX_BLOCKS);
    let mut options: String =
        limit.map(|limit| format!(" -amdgpu-inline-max-bb={limit}")).unwrap_or_default();
    options.extend(call.program.options.cpu.iter().map(|cpu| format!(" -mcpu={}", plain(cpu))));
    // PowerPC's subtarget has more features when optimising, which `opt` does only if told.
    options.extend((call.arch() == inlinewhy_targets::Arch::PowerPc).then_some(" -codegen-opt-level=2"));
    let header: String = format!(
        "; `{}` is not inlined into `{}` by LLVM {}: {reason} ({})\n; opt{options} -passes=inline -pass-remarks-missed=inline -disable-output FILE\n",
        plain(&symbol::short(call.callee.symbol())),
        plain(&symbol::short(call.caller.symbol())),
        call.llvm,
        rule.id
    );
    // A refusal that comes from a construct, and not from attributes, is the same in every program.
    let from_attributes: bool = holds_by_attributes(call, rule);
    header + &if from_attributes { module(call, rule) } else { example(call, rule) }
}

/// User text for a comment, which must stay on its line.
fn plain(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn holds_by_attributes(call: &CallSite<'_>, rule: &Rule) -> bool {
    use Step::{Attributes, BindingHook, LoaderReplaceable, NoInlineCallee, NullPointer, OptNone};
    let step: Option<Step> = (rule.check)(call).map(|objection| objection.step);
    matches!(
        step,
        Some(BindingHook | Attributes | OptNone | NullPointer | NoInlineCallee | LoaderReplaceable)
    )
}

/// The manual's example, forced or not as the real call is, since that changes LLVM's words.
fn example(call: &CallSite<'_>, rule: &Rule) -> String {
    let example: &str = (rule.needs)(call).example.unwrap_or(rule.manual.example);
    let force = |line: &str| match line.strip_suffix(" {") {
        Some(head) if head.contains(" @callee(") && !head.contains("alwaysinline") && head.ends_with(')') => {
            format!("{head} alwaysinline {{\n")
        }
        _ => format!("{line}\n"),
    };
    if call.forced() { example.lines().map(force).collect() } else { example.to_owned() }
}

fn module(call: &CallSite<'_>, rule: &'static Rule) -> String {
    let needs: Needs = (rule.needs)(call);
    let inner: Option<CallId> = needs.inner_call;
    let innermost: Option<Function<'_>> =
        inner.and_then(|site| call.program.named_callee(site)).map(|callee| call.model.function(callee));
    let functions: Vec<Function<'_>> = [call.caller, call.callee].into_iter().chain(innermost).collect();
    let kept: Vec<String> = least_attributes(call, rule, &functions);
    let module: &Module = call.callee.unit.module;
    let blocks = |function: &Function<'_>| {
        let count: u32 = if rule.kind == Kind::Limit { function.blocks() } else { 1 };
        (1..count).fold(String::new(), |text, block| text + &format!("  br label %b{block}\nb{block}:\n"))
    };
    let convention = |function: &Function<'_>| match function.ir().map(|function| function.calling_convention)
    {
        Some(number) if number != 0 && needs.calling_conventions => {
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
        inner.map(|site| inner_call(call, site, kept.get(2), &mut text)).unwrap_or_default();
    if needs.assembly {
        body.push_str("  call void asm sideeffect \"\", \"\"()\n");
    }
    let forced: &str = if call.flags.contains(Flags::ALWAYS_INLINE) { " alwaysinline" } else { "" };
    let _ = write!(
        text,
        "\ndefine {}void @callee(ptr %p){} {{\n{body}{}  ret void\n}}\n",
        convention(&call.callee),
        kept[1],
        blocks(&call.callee)
    );
    let _ = write!(
        text,
        "\ndefine {}void @caller(){} {{\n  call {}void @callee(ptr null){forced}\n{}  ret void\n}}\n",
        convention(&call.caller),
        kept[0],
        convention(&call.callee),
        blocks(&call.caller)
    );
    if let Some((name, value)) = needs.module_flag.and_then(|name| Some((name, module.flag(name)?))) {
        let _ = write!(text, "\n!llvm.module.flags = !{{!0}}\n!0 = !{{i32 8, !\"{name}\", i32 {value}}}\n");
    }
    text
}

/// Drops every attribute, and every listed feature, that the refusal can do without.
fn least_attributes(call: &CallSite<'_>, rule: &Rule, functions: &[Function<'_>]) -> Vec<String> {
    let reason: Option<&str> = Judgement::of(call).reason();
    let mut edits: Vec<TrialEdit> = Vec::new();
    let mut attempt = |more: Vec<TrialEdit>| {
        let tried: Vec<TrialEdit> = [edits.clone(), more].concat();
        let same: bool = call.edited(&tried, |call| {
            let judgement: Judgement = Judgement::of(call);
            is_valid(&call.caller)
                && is_valid(&call.callee)
                && judgement.reason() == reason
                && judgement.blockers.first().is_some_and(|first| first.rule.id == rule.id)
        });
        if same {
            edits = tried;
        }
        same
    };
    // What all sides share goes first and together, since some rules compare the text.
    for function in functions {
        for attribute in &function.attributes.list {
            let unset = |function: &Function<'_>| TrialEdit::Unset(function.id, attribute.name.clone());
            let _ = attempt(functions.iter().map(unset).collect()) || attempt(vec![unset(function)]);
        }
    }
    let mut lists: Vec<Vec<&str>> = functions
        .iter()
        .map(|function| {
            function.attributes.text("target-features").map_or(Vec::new(), |list| list.split(',').collect())
        })
        .collect();
    for (index, function) in functions.iter().enumerate() {
        if attempt(vec![TrialEdit::Unset(function.id, "target-features".into())]) {
            lists[index].clear();
        }
    }
    for feature in lists.concat() {
        let fewer: Vec<Vec<&str>> = lists
            .iter()
            .map(|list| list.iter().copied().filter(|&other| other != feature).collect())
            .collect();
        let set = |(index, function): (usize, &Function<'_>)| {
            (fewer[index] != lists[index]).then(|| {
                TrialEdit::Set(function.id, attributes::string("target-features", &fewer[index].join(",")))
            })
        };
        if attempt(functions.iter().enumerate().filter_map(set).collect()) {
            lists = fewer;
        }
    }
    call.edited(&edits, |call| {
        functions.iter().map(|function| spell(&call.model.function(function.id))).collect()
    })
}

/// Whether LLVM would take these attributes together.
fn is_valid(function: &Function<'_>) -> bool {
    let has = |name: &str| function.attributes.get(name).is_some();
    let lacks_sme: bool = function.has(Flags::SME) && !function.attributes.has_feature("sme");
    let had_sme: bool = function.program.attributes(function.id).has_feature("sme");
    !(lacks_sme && had_sme) && (has("sign-return-address") || !has("sign-return-address-key"))
}

fn spell(function: &Function<'_>) -> String {
    let attributes: &[Attribute] = &function.attributes.list;
    let text: String = attributes
        .iter()
        .map(|attribute| format!(" {}", attribute.display(&function.unit.module.types)))
        .collect();
    // The verifier takes `optnone` only together with `noinline`.
    if function.has(Flags::OPT_NONE) && !function.has(Flags::NO_INLINE) { text + " noinline" } else { text }
}

/// A call that passes the same types as `site`. Any declaration that it needs goes into `declarations`.
fn inner_call(
    call: &CallSite<'_>,
    site: CallId,
    attributes: Option<&String>,
    declarations: &mut String,
) -> String {
    let types: &inlinewhy_ir::Types = &call.program.unit(site.function).module.types;
    let is_wide = |&ty: &TypeId| body_facts::is_wide(types.get(ty));
    let wide: Vec<TypeId> = call.program.passed_types(site).filter(is_wide).collect();
    if let Callee::Assembly(_) = call.program.call(site).callee {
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
