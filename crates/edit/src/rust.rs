//! Edits the attributes of a Rust function or closure.

mod find;

use std::ops::Range;

use inlinewhy_core::Definition;

pub use self::find::Index;
use self::find::{Item, ItemKind, outer_attributes};
use crate::Refusal;
use crate::attributes::{self, Attribute, List};
use crate::patch::Patch;
use crate::request::Request;
use crate::syntax::Syntax;

pub fn edit(
    syntax: &Syntax,
    index: &Index,
    function: &Definition,
    request: &Request<'_>,
    patch: &mut Patch<'_>,
) -> Result<(), Refusal> {
    let item: &Item = index.find(syntax, function)?;
    if request.make_local {
        return Err(Refusal::Impossible("Rust has no keyword that makes a function local"));
    }
    let mut lists: Vec<List<'_>> = lists_of(syntax, item);
    for attribute in attributes::each(&mut lists) {
        attribute.goes = request.remove.iter().any(|name| is_called(syntax, attribute, name));
    }
    let features: Option<String> =
        attributes::change_features(syntax, &mut lists, "target_feature", request, patch)?;
    if features.is_some() {
        check_takes_features(syntax, item)?;
    }
    if request.force && (features.is_some() || attributes::has(&lists, "target_feature")) {
        return Err(Refusal::Impossible(
            "stable Rust does not allow #[inline(always)] with #[target_feature]",
        ));
    }
    let is_forced: bool =
        attributes::each(&mut lists).any(|it| !it.goes && is_called(syntax, it, "always_inline"));
    let mut added: Vec<String> = Vec::new();
    if request.force {
        added.extend(set_inline(syntax, &mut lists, "inline(always)", &["always"], patch)?);
    } else if is_forced && features.is_some() {
        // A hint is as much as can stand with target features.
        added.extend(set_inline(syntax, &mut lists, "inline", &[""], patch)?);
    } else if request.hint {
        added.extend(set_inline(syntax, &mut lists, "inline", &["", "always"], patch)?);
    }
    added.extend(features.map(|features| format!("#[target_feature(enable = \"{features}\")]")));
    attributes::delete_marked(syntax, &lists, patch);
    for attribute in added {
        match item.kind {
            ItemKind::Function { .. } => patch.insert_line(item.tokens.start, &attribute),
            ItemKind::Closure { takes_attributes: false, .. } if lists.is_empty() => {
                let end: usize = syntax.bytes(&item.tokens).end;
                patch.insert(item.tokens.start, &format!("{{ {attribute}"));
                patch.replace(end..end, " }");
            }
            ItemKind::Closure { .. } => patch.insert(item.tokens.start, &attribute),
        }
    }
    Ok(())
}

/// Leaves one `inline` attribute: one whose argument is among `enough`, or else `wanted`. Returns it if there is
/// none to replace.
fn set_inline(
    syntax: &Syntax,
    lists: &mut [List<'_>],
    wanted: &str,
    enough: &[&str],
    patch: &mut Patch<'_>,
) -> Result<Option<String>, Refusal> {
    if ["no_mangle", "export_name", "naked"].iter().any(|name| attributes::has(lists, name)) {
        return Err(Refusal::Impossible("rustc ignores #[inline] on an exported or naked function"));
    }
    let mut is_placed: bool = false;
    for list in lists {
        for attribute in list.items.iter_mut().filter(|attribute| attribute.name == "inline") {
            let is_enough: bool = !attribute.goes && enough.contains(&argument(syntax, attribute));
            attribute.goes = is_placed || list.is_conditional;
            if !attribute.goes && !is_enough {
                patch.replace(syntax.bytes(&attribute.tokens), wanted);
            }
            is_placed |= !attribute.goes;
        }
    }
    Ok((!is_placed).then(|| format!("#[{wanted}]")))
}

fn check_takes_features(syntax: &Syntax, item: &Item) -> Result<(), Refusal> {
    let mut qualifiers = item.tokens.clone().map(|token| syntax.at(token)).take_while(|word| *word != "fn");
    match item.kind {
        ItemKind::Closure { .. } => Err(Refusal::Impossible("a closure takes no #[target_feature]")),
        ItemKind::Function { is_trait_method: true, .. } if !qualifiers.any(|word| word == "unsafe") => {
            Err(Refusal::Impossible("a safe trait method takes no #[target_feature]"))
        }
        // The entry point is the only `main` that is not in a block.
        ItemKind::Function { ref name, .. }
            if name == "main" && syntax.tokens[item.tokens.start].scope.is_none() =>
        {
            Err(Refusal::Impossible("`main` takes no #[target_feature]"))
        }
        ItemKind::Function { .. } => Ok(()),
    }
}

/// A fix names an attribute as C does.
fn is_called(syntax: &Syntax, attribute: &Attribute<'_>, name: &str) -> bool {
    let written: (&str, &str) = (attribute.name, argument(syntax, attribute));
    match name {
        "noinline" => written == ("inline", "never"),
        "always_inline" => written == ("inline", "always"),
        "optnone" => written == ("optimize", "none"),
        "target" => attribute.name == "target_feature",
        "weak" => attribute.name == "linkage",
        _ => attribute.name == name,
    }
}

fn argument<'a>(syntax: &'a Syntax, attribute: &Attribute<'_>) -> &'a str {
    attribute.arguments.clone().next().map_or("", |token| syntax.at(token))
}

/// The attributes before the item, and those at the top of its body.
fn lists_of<'a>(syntax: &'a Syntax, item: &Item) -> Vec<List<'a>> {
    let mut written: Vec<Range<usize>> = outer_attributes(syntax, item.tokens.start).collect();
    written.reverse();
    let mut next: usize = item.body + 1;
    while [syntax.at(next), syntax.at(next + 1), syntax.at(next + 2)] == ["#", "!", "["]
        && let Some(close) = syntax.partner(next + 2)
    {
        written.push(next..close + 1);
        next = close + 1;
    }
    written.into_iter().filter_map(|tokens| read_list(syntax, tokens)).collect()
}

fn read_list(syntax: &Syntax, tokens: Range<usize>) -> Option<List<'_>> {
    let inside: Range<usize> = syntax.partner(tokens.end - 1)? + 1..tokens.end - 1;
    let whole: Attribute<'_> = Attribute::read(syntax, Some(inside).filter(|inside| !inside.is_empty())?);
    let is_conditional: bool = whole.name == "cfg_attr";
    let parts: Vec<Range<usize>> = if is_conditional {
        syntax.split(whole.arguments).into_iter().skip(1).collect()
    } else {
        vec![whole.tokens]
    };
    Some(List {
        tokens,
        items: parts.into_iter().map(|part| unwrapped(syntax, part)).collect(),
        is_conditional,
    })
}

/// Sees through `unsafe(...)`, and through an inner `cfg_attr` with one attribute.
fn unwrapped(syntax: &Syntax, tokens: Range<usize>) -> Attribute<'_> {
    let mut attribute: Attribute<'_> = Attribute::read(syntax, tokens.clone());
    while let ("unsafe", [inner]) | ("cfg_attr", [_, inner]) =
        (attribute.name, &syntax.split(attribute.arguments.clone())[..])
    {
        attribute = Attribute::read(syntax, inner.clone());
    }
    Attribute { tokens, ..attribute }
}
