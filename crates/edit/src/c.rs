//! Edits the keywords and attributes of a C or C++ function or lambda. No edit adds a line.

mod declaration;
mod find;
pub mod macros;
mod specifiers;

use inlinewhy_core::Definition;

use self::declaration::{Declaration, Scope};
pub use self::find::Index;
use self::find::{Found, Lambda};
use self::specifiers::{Specifiers, insertion_point};
use crate::Refusal;
use crate::attributes;
use crate::patch::Patch;
use crate::request::Request;
use crate::syntax::{Kind, Syntax};

pub fn edit(
    syntax: &Syntax,
    index: &Index,
    function: &Definition,
    request: &Request<'_>,
    patch: &mut Patch<'_>,
) -> Result<(), Refusal> {
    let editor: Editor<'_> = Editor { syntax, index, request };
    match index.find(syntax, function)? {
        Found::Function(definition) => editor.function(&definition, patch),
        Found::Lambda(lambda) => editor.lambda(lambda, patch),
    }
}

struct Editor<'a> {
    syntax: &'a Syntax,
    index: &'a Index,
    request: &'a Request<'a>,
}

impl Editor<'_> {
    fn function(&self, definition: &Declaration, patch: &mut Patch<'_>) -> Result<(), Refusal> {
        let Editor { syntax, index, request } = *self;
        if (definition.start..definition.path)
            .any(|token| matches!(syntax.at(token), "template" | "requires"))
        {
            return Err(Refusal::Unparsable);
        }
        let read = |it: &Declaration| Specifiers::of(syntax, &index.macros, it);
        let mut own: Specifiers<'_> = read(definition);
        let mut prototypes: Vec<(Declaration, Specifiers<'_>)> =
            index.prototypes(syntax, definition).into_iter().map(|it| (it.clone(), read(&it))).collect();
        let is_static: bool = own.has("static") || prototypes.iter().any(|it| it.1.has("static"));
        let is_written = |name: &&str| own.may_have(name) || prototypes.iter().any(|it| it.1.may_have(name));
        if own.has_unknown && !request.remove.iter().all(is_written) && !request.force {
            return Err(Refusal::FromMacro);
        }
        if request.make_local && !is_static {
            self.make_local(definition, definition, &mut own, patch)?;
            for (prototype, specifiers) in &mut prototypes {
                self.make_local(definition, prototype, specifiers, patch)?;
            }
        }
        // A definition inherits the attributes of its prototypes, which need no new one.
        for (_, specifiers) in &mut prototypes {
            self.change_attributes(specifiers, patch)?;
        }
        let features: Option<String> = self.change_attributes(&mut own, patch)?;
        // A new attribute would hide the features that it inherits.
        let features: Option<String> = features.filter(|_| !prototypes.iter().any(|it| it.1.has("target")));
        let keywords: Option<&str> =
            self.inline_keywords(definition, &own, is_static || request.make_local)?;
        let words = keywords.map(str::to_owned).into_iter().chain(self.new_attributes(&own, features));
        let words: Vec<String> = words.collect();
        if !words.is_empty() {
            patch.insert(insertion_point(syntax, &index.macros, definition), &words.join(" "));
        }
        Ok(())
    }

    fn lambda(&self, lambda: &Lambda, patch: &mut Patch<'_>) -> Result<(), Refusal> {
        let Editor { syntax, index, request } = *self;
        if request.make_local || request.hint && !request.force {
            return Err(Refusal::Impossible("a lambda takes no such keyword"));
        }
        let mut specifiers: Specifiers<'_> = Specifiers::default();
        let mut at: usize = syntax.skip(lambda.head.start);
        specifiers.read(syntax, &index.macros, at..lambda.head.end);
        let features: Option<String> = self.change_attributes(&mut specifiers, patch)?;
        let words: Vec<String> = self.new_attributes(&specifiers, features).collect();
        if words.is_empty() {
            return Ok(());
        }
        while syntax.is(at, Kind::Template) || syntax.at(at) == "[" {
            at = syntax.skip(at);
        }
        // Clang takes it only just after the parameters.
        let (last, parameters): (usize, &str) =
            syntax.parenthesised(at).map_or((at - 1, "()"), |it| (it.end, ""));
        let end: usize = syntax.tokens[last].bytes.end;
        patch.replace(end..end, &format!("{parameters} {}", words.join(" ")));
        Ok(())
    }

    /// Removes and rewrites what is there. Returns the features that need a new attribute.
    fn change_attributes(
        &self,
        specifiers: &mut Specifiers<'_>,
        patch: &mut Patch<'_>,
    ) -> Result<Option<String>, Refusal> {
        let mut unwanted: Vec<&str> = self.request.remove.clone();
        if self.request.force {
            unwanted.extend(["noinline", "optnone"]);
        } else if self.request.hint {
            unwanted.push("noinline");
        }
        for attribute in attributes::each(&mut specifiers.lists) {
            attribute.goes |= unwanted.contains(&attribute.name);
        }
        for used in
            specifiers.macros.extract_if(.., |it| unwanted.iter().any(|name| it.meaning.contains(name)))
        {
            if !used.is_only(&unwanted) {
                return Err(Refusal::FromMacro);
            }
            patch.delete(&used.tokens);
        }
        if self.request.changes_features() {
            if specifiers.macros.iter().any(|it| it.meaning.contains("target")) {
                return Err(Refusal::FromMacro);
            }
            if ["target_clones", "target_version", "cpu_specific"]
                .iter()
                .any(|name| specifiers.may_have(name))
            {
                return Err(Refusal::Impossible("a multiversioned function takes no target attribute"));
            }
        }
        let features: Option<String> =
            attributes::change_features(self.syntax, &mut specifiers.lists, "target", self.request, patch)?;
        attributes::delete_marked(self.syntax, &specifiers.lists, patch);
        Ok(features)
    }

    fn new_attributes(&self, own: &Specifiers<'_>, features: Option<String>) -> impl Iterator<Item = String> {
        let needs_force: bool = self.request.force && !own.has("always_inline") && !own.has("forceinline");
        let force: Option<String> = needs_force.then(|| "__attribute__((always_inline))".to_owned());
        force.into_iter().chain(features.as_deref().map(target_attribute))
    }

    /// The `inline` of a hint, or the one without which GCC warns of `always_inline`.
    fn inline_keywords(
        &self,
        definition: &Declaration,
        own: &Specifiers<'_>,
        is_static: bool,
    ) -> Result<Option<&'static str>, Refusal> {
        let Editor { syntax, index, request } = *self;
        let is_forced: bool = own.has("always_inline") && !request.hint;
        if !request.hint && !request.force || is_forced || own.has("inline") || own.has("forceinline") {
            return Ok(None);
        }
        // A second `inline` draws a warning.
        if own.may_have("inline") || own.may_have("forceinline") {
            return if request.force { Ok(None) } else { Err(Refusal::FromMacro) };
        }
        if own.has_unknown && request.force {
            return Ok(None);
        }
        let is_static: bool = is_static || own.may_have("static");
        if !index.is_cpp {
            // Without `extern`, C99 emits no body for the calls that are left.
            return match (is_static || own.may_have("extern"), own.has_unknown) {
                (true, _) => Ok(Some("inline")),
                (false, false) => Ok(Some("extern inline")),
                (false, true) => Err(Refusal::FromMacro),
            };
        }
        if request.hint {
            return Ok(Some("inline"));
        }
        // An inline function is not emitted for other files, so only one that they cannot need gets the keyword.
        let is_in_class: bool = matches!(definition.scopes(syntax).next(), Some(Scope::Class(_)));
        let is_template: bool = syntax.is(definition.start.wrapping_sub(1), Kind::Template)
            && syntax.before(definition.start).contains(char::is_alphabetic);
        let is_local: bool =
            own.has("static") || definition.scopes(syntax).any(|it| it == Scope::Namespace(""));
        let is_implied: bool = is_in_class || own.has("constexpr") || own.has("consteval");
        Ok((!is_implied && (is_template || is_local || request.make_local)).then_some("inline"))
    }

    /// Makes `declaration`, which is `definition` or a prototype of it, `static`.
    fn make_local(
        &self,
        definition: &Declaration,
        declaration: &Declaration,
        specifiers: &mut Specifiers<'_>,
        patch: &mut Patch<'_>,
    ) -> Result<(), Refusal> {
        let Editor { syntax, index, .. } = *self;
        if definition.path < definition.name
            || matches!(declaration.scopes(syntax).next(), Some(Scope::Class(_)))
        {
            return Err(Refusal::Impossible("`static` does not make a member local"));
        }
        if syntax.at(declaration.start) == "extern" && syntax.is(declaration.start + 1, Kind::String) {
            return Err(Refusal::Impossible("it is exported with a language linkage"));
        }
        if index.macros.is_in_a_header(syntax.at(definition.name)) {
            return Err(Refusal::Impossible("a header declares it, so it cannot be `static`"));
        }
        let is_about_linkage = |word: &&str| ["static", "extern", "dllexport", "visibility"].contains(word);
        if specifiers.has_unknown
            || specifiers.macros.iter().any(|it| it.meaning.iter().any(is_about_linkage))
        {
            return Err(Refusal::FromMacro);
        }
        let mut at: usize = insertion_point(syntax, &index.macros, declaration);
        for keyword in attributes::each(&mut specifiers.lists) {
            keyword.goes |= keyword.name == "extern";
            if matches!(keyword.name, "inline" | "constexpr") {
                at = at.min(keyword.tokens.start);
            }
        }
        patch.insert(at, "static");
        Ok(())
    }
}

fn target_attribute(features: &str) -> String {
    format!("__attribute__((target(\"{features}\")))")
}
