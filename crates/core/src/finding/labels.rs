//! Puts a rule's marks on the source, each with a line of IR to stand in when there is none.

use inlinewhy_ir::{Callee, Module, Subprogram, Type};

use crate::program::call_site::{Function, Model};
use crate::program::elsewhere::Definition;
use crate::program::{CallId, Program};
use crate::rules::explanation::{Mark, Subject};
use crate::source::location;
use crate::symbol;
use crate::types::{Label, Location};

/// Longer values, such as a full feature list, are cut in an excerpt.
const MAX_ATTRIBUTE: usize = 60;

pub(crate) fn of_mark(model: &Model<'_>, mark: &Mark) -> Label {
    match &mark.subject {
        Subject::Function(function, attributes) => {
            of_function(&model.function(*function), attributes, mark.text.clone())
        }
        Subject::Definition(function) => {
            let definition: Option<Definition<'_>> = model.program.definition(*function);
            let source: Option<Subprogram> = definition.and_then(|it| it.input.module.subprogram(it.id));
            let name: String = name_in_ir(model.program.symbol(*function));
            let in_source: Option<Label> = source.and_then(|it| of_absent(&it, "define ", mark.text.clone()));
            in_source.unwrap_or_else(|| excerpt(mark.text.clone(), "define ".to_owned(), &name, "(...)"))
        }
        Subject::Call(site) => {
            of_call(model.program, *site, location::of_call(model.program, *site), mark.text.clone())
        }
    }
}

pub(crate) fn of_function(function: &Function<'_>, attributes: &[String], text: impl Into<String>) -> Label {
    let module: &Module = function.unit.module;
    let keyword: &str = if function.node.body.is_some() { "define" } else { "declare" };
    let linkage: &str =
        Some(function.node.symbol.linkage.keyword()).filter(|&word| word != "external").unwrap_or_default();
    let before: String = [keyword, linkage]
        .into_iter()
        .filter(|word| !word.is_empty())
        .map(|word| format!("{word} "))
        .collect();
    let shown = attributes.iter().filter_map(|name| function.attributes.get(name)).map(|attribute| {
        let spelled: String = attribute.display(&module.types);
        match spelled.char_indices().nth(MAX_ATTRIBUTE) {
            Some((end, _)) => format!(" {}...\"", &spelled[..end]),
            None => format!(" {spelled}"),
        }
    });
    let subprogram: Option<Subprogram> = module.subprogram(function.node.id);
    Label {
        location: subprogram.as_ref().and_then(location::of_function),
        word: subprogram.as_ref().map(word),
        ..excerpt(
            text.into(),
            before,
            &name_in_ir(function.symbol()),
            &format!("(...){}", shown.collect::<String>()),
        )
    }
}

/// A label on a function that is known only from debug information. `lead` starts its line of IR.
pub(crate) fn of_absent(function: &Subprogram, lead: &str, text: String) -> Option<Label> {
    let symbol: &str = function.linkage_name.as_ref().unwrap_or(&function.name);
    let location: Option<Location> = Some(location::of_function(function)?);
    Some(Label {
        location,
        word: Some(word(function)),
        ..excerpt(text, lead.to_owned(), &name_in_ir(symbol), "")
    })
}

pub(crate) fn of_call(
    program: &Program<'_>,
    site: CallId,
    location: Option<Location>,
    text: String,
) -> Label {
    let types: &inlinewhy_ir::Types = &program.unit(site.function).module.types;
    let result: String = match types.get(program.call(site).ty) {
        Type::Function { result, .. } => types.display(*result),
        _ => String::new(),
    };
    let callee: String = match (program.named_callee(site), program.call(site).callee) {
        (Some(callee), _) => name_in_ir(program.symbol(callee)),
        (None, Callee::Assembly(_)) => "asm".to_owned(),
        (None, _) => "%pointer".to_owned(),
    };
    let arguments: Vec<String> =
        program.arguments(site).iter().take(8).map(|argument| types.display(argument.ty)).collect();
    let more: &str = if program.arguments(site).len() > arguments.len() { ", ..." } else { "" };
    Label {
        location,
        ..excerpt(text, format!("  call {result} "), &callee, &format!("({}{more})", arguments.join(", ")))
    }
}

/// A label on a call that only a remark tells of.
pub(crate) fn of_remark(callee: &str, location: Option<Location>, text: String) -> Label {
    Label { location, ..excerpt(text, "  call ".to_owned(), &name_in_ir(callee), "(...)") }
}

fn excerpt(text: String, before: String, subject: &str, after: &str) -> Label {
    let ir_span: std::ops::Range<usize> = before.len()..before.len() + subject.len();
    Label { text, location: None, word: None, ir: before + subject + after, ir_span }
}

fn name_in_ir(symbol: &str) -> String {
    format!("@{}", symbol::short(symbol).trim_start_matches('@'))
}

/// What to underline on the line where a function starts.
fn word(function: &Subprogram) -> String {
    match function.name.split('<').next().unwrap_or_default() {
        name if name.starts_with("{closure") || name.starts_with("{{closure") => "|".to_owned(),
        name => name.to_owned(),
    }
}
