//! Finds a library's deferred functions in its sources: those that rustc compiles only where they are used.
//!
//! It reads tokens and no syntax tree, so that it also sees the items inside `macro_rules!` and `cfg_if!`.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, Group, LineColumn, TokenStream, TokenTree};
use serde::{Deserialize, Serialize};

const KEYWORDS: [&str; 7] = ["fn", "impl", "trait", "struct", "enum", "union", "mod"];

/// A file, and a line and a column in it as rustc counts them.
pub type Place = (PathBuf, usize, usize);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Function {
    pub file: PathBuf,
    /// As debug information has it.
    pub line: usize,
    /// `None` when a macro supplies it.
    pub name: Option<String>,
    pub kind: Kind,
    pub is_public: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    Inline,
    Generic,
    /// Its body is compiled where it is awaited.
    Async,
}

/// What the sources of one crate declare.
#[derive(Debug, Default)]
pub struct Declarations {
    functions: Vec<(Function, Visibility)>,
    /// The file of each type or trait of one name, and its `pub` if it has one.
    types: HashMap<String, Vec<(PathBuf, Option<Place>)>>,
}

#[derive(Debug)]
enum Visibility {
    /// That of its own `pub`.
    Own(Option<Place>),
    /// That of the trait and the type that it belongs to.
    Owners(Vec<String>),
}

/// The `impl` or `trait` around an item.
#[derive(Debug, Default)]
struct Parent {
    is_generic: bool,
    /// `None` when each function has its own visibility.
    owners: Option<Vec<String>>,
}

impl Declarations {
    /// Adds those of a file. What is no Rust, such as the text of an `include_str!`, has none.
    pub fn read(&mut self, file: &Path, source: &str) {
        self.items(file, source.parse().unwrap_or_default(), &Parent::default());
    }

    /// The deferred functions, given each `pub` that other crates cannot reach.
    pub fn functions(&self, hidden: &HashSet<Place>) -> Vec<Function> {
        let is_seen = |place: &Option<Place>| place.as_ref().is_some_and(|place| !hidden.contains(place));
        // rustc says nothing of a namesake that `cfg` leaves out, so one hidden candidate decides.
        let is_foreign_or_seen = |name: &String, user: &Path| {
            let namesakes = || self.types.get(name).into_iter().flatten();
            let is_local: bool = namesakes().any(|(file, _)| file == user);
            namesakes().filter(|(file, _)| !is_local || file == user).all(|(_, place)| is_seen(place))
        };
        let resolve = |(function, visibility): &(Function, Visibility)| {
            let is_public: bool = match visibility {
                Visibility::Own(place) => is_seen(place),
                Visibility::Owners(names) => {
                    names.iter().all(|name| is_foreign_or_seen(name, &function.file))
                }
            };
            Function { is_public, ..function.clone() }
        };
        self.functions.iter().map(resolve).collect()
    }

    /// Splits tokens into items, each of which ends at a `;` or with braces.
    fn items(&mut self, file: &Path, tokens: TokenStream, parent: &Parent) {
        let (mut attributes, mut header): (Vec<String>, Vec<TokenTree>) = Default::default();
        let mut tokens = tokens.into_iter().peekable();
        while let Some(token) = tokens.next() {
            let body: Option<Group> = match token {
                TokenTree::Punct(mark) if mark.as_char() == '#' => {
                    let is_inner: bool = tokens.next_if(|next| is_mark(next, '!')).is_some();
                    let attribute = tokens.next_if(|next| matches!(next, TokenTree::Group(_)));
                    attributes
                        .extend(attribute.filter(|_| !is_inner).map(|it| it.to_string().replace(' ', "")));
                    continue;
                }
                TokenTree::Punct(mark) if mark.as_char() == ';' => None,
                TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => Some(group),
                // The input of a macro, a rule's output or a repetition.
                TokenTree::Group(group)
                    if header.last().is_some_and(|last| "!>$".chars().any(|it| is_mark(last, it))) =>
                {
                    self.items(file, group.stream(), parent);
                    header.push(group.into());
                    continue;
                }
                _ => {
                    header.push(token);
                    continue;
                }
            };
            let is_test = |text: &String| {
                ["[test]", "[cfg(test)", "[cfg(all(test,"].iter().any(|it| text.starts_with(it))
            };
            if !attributes.iter().any(is_test) {
                self.item(file, &attributes, &header, body, parent);
            }
            (attributes, header) = Default::default();
        }
    }

    fn item(
        &mut self,
        file: &Path,
        attributes: &[String],
        header: &[TokenTree],
        body: Option<Group>,
        parent: &Parent,
    ) {
        let start: usize = (header.iter().position(|token| KEYWORDS.iter().any(|word| is_word(token, word))))
            .unwrap_or(header.len());
        let (before, from_keyword): (&[TokenTree], &[TokenTree]) = header.split_at(start);
        let keyword: String = from_keyword.first().map(TokenTree::to_string).unwrap_or_default();
        let rest: &[TokenTree] = from_keyword.get(1..).unwrap_or_default();
        let name: Option<String> = rest.first().and_then(word);
        let marked: Option<usize> = before.iter().rposition(|token| is_word(token, "pub"));
        let public: Option<Place> = marked
            .filter(|&index| !matches!(header[index + 1..].first(), Some(TokenTree::Group(_))))
            .map(|index| before[index].span().start())
            .map(|LineColumn { line, column }| (file.to_owned(), line, column + 1));
        if let (Some(name), "trait" | "struct" | "enum" | "union") = (&name, &*keyword) {
            self.types.entry(name.clone()).or_default().push((file.to_owned(), public.clone()));
        }
        let Some(body) = body else { return };
        match &*keyword {
            "fn" if name.is_some() || rest.first().is_some_and(|token| is_mark(token, '$')) => {
                let is_inline = |text: &String| {
                    ["[inline", ",inline"].iter().any(|it| text.contains(it))
                        && !text.starts_with("[doc")
                        && !text.contains("inline(never")
                };
                let signature: &[TokenTree] =
                    rest.get(if name.is_some() { 1 } else { 2 }..).unwrap_or_default();
                let line: usize = header[marked.unwrap_or(start)].span().start().line;
                let (kind, line): (Kind, usize) = if parent.is_generic || is_generic(signature) {
                    (Kind::Generic, line)
                } else if before.iter().any(|token| is_word(token, "async")) {
                    (Kind::Async, body.span_open().start().line)
                } else if attributes.iter().any(is_inline) {
                    (Kind::Inline, line)
                } else {
                    return;
                };
                let visibility: Visibility =
                    parent.owners.clone().map_or(Visibility::Own(public), Visibility::Owners);
                self.functions.push((
                    Function { file: file.to_owned(), line, name, kind, is_public: false },
                    visibility,
                ));
            }
            "impl" => self.items(
                file,
                body.stream(),
                &Parent { is_generic: has_type_parameters(rest), owners: owners(rest) },
            ),
            "trait" => self.items(
                file,
                body.stream(),
                &Parent { is_generic: true, owners: Some(Vec::from_iter(name)) },
            ),
            _ => self.items(file, body.stream(), parent),
        }
    }
}

fn is_mark(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark)
}

fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

fn word(token: &TokenTree) -> Option<String> {
    matches!(token, TokenTree::Ident(_)).then(|| token.to_string().trim_start_matches("r#").to_owned())
}

/// Each token, and how many `<` are open after it.
fn with_depth(tokens: &[TokenTree]) -> impl Iterator<Item = (&TokenTree, usize)> {
    tokens.iter().enumerate().scan(0, |depth: &mut usize, (index, token)| {
        let closes: bool = is_mark(token, '>') && !tokens[..index].last().is_some_and(|it| is_mark(it, '-'));
        *depth = (*depth + usize::from(is_mark(token, '<'))).saturating_sub(usize::from(closes));
        Some((token, *depth))
    })
}

/// Whether the tokens start with a list such as `<'a, T>` that holds more than lifetimes.
fn has_type_parameters(tokens: &[TokenTree]) -> bool {
    let list: Vec<(&TokenTree, usize)> = with_depth(tokens).take_while(|&(_, depth)| depth > 0).collect();
    list.windows(2).any(|pair| {
        pair[0].1 == 1 && (is_mark(pair[0].0, '<') || is_mark(pair[0].0, ',')) && !is_mark(pair[1].0, '\'')
    })
}

/// Of what follows a function's name.
fn is_generic(signature: &[TokenTree]) -> bool {
    fn has_impl(token: &TokenTree) -> bool {
        match token {
            TokenTree::Group(group) => group.stream().into_iter().any(|inner| has_impl(&inner)),
            _ => is_word(token, "impl"),
        }
    }
    has_type_parameters(signature)
        || signature.iter().find(|it| matches!(it, TokenTree::Group(_))).is_some_and(has_impl)
}

/// The names of the trait and the type in what follows `impl`, if it implements a trait.
fn owners(header: &[TokenTree]) -> Option<Vec<String>> {
    let outer = with_depth(header).filter(|&(_, depth)| depth == 0).filter_map(|(token, _)| word(token));
    let words: Vec<String> = outer.take_while(|word| word != "where").collect();
    let middle: usize = words.iter().position(|word| word == "for")?;
    Some(words[..middle].last().into_iter().chain(words.last()).cloned().collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each function as `NAME KIND`, after `pub` if it is public.
    fn found(source: &str, hidden: &[(usize, usize)]) -> Vec<String> {
        let mut declarations = Declarations::default();
        declarations.read(Path::new("a.rs"), source);
        let hidden = hidden.iter().map(|&(line, column)| ("a.rs".into(), line, column)).collect();
        let describe = |Function { name, kind, is_public, .. }| {
            format!("{}{} {kind:?}", if is_public { "pub " } else { "" }, name.unwrap_or("$".into()))
        };
        declarations.functions(&hidden).into_iter().map(describe).collect()
    }

    #[test]
    fn only_generic_async_and_inline_functions_wait_for_a_user() {
        let source = r##"#[inline] /** Like fn other, inline. */ pub unsafe fn hinted() {}
            /// Small,inline.
            pub fn plain<'a, 'b: 'a,>(f: fn(u8)) -> impl Sized { "pub fn quoted<T>() {}" }
            #[inline(never)] pub fn apart() {}
            #[cfg_attr(feature = "fast", inline(always))] pub(crate) fn r#maybe() {}
            pub fn each(f: &(impl Fn() + Send)) {}
            pub async fn later() {}
            impl<'a, F: Fn() -> u8> Ring<'a, F> { pub fn push(&self) {} }
            impl Ring<u8> { pub fn concrete() {} }
            pub trait Sum { fn required(); fn provided() {} }
            #[cfg(test)] mod tests { pub fn helper<T>() {} }"##;
        let expected = [
            "pub hinted Inline",
            "maybe Inline",
            "pub each Generic",
            "pub later Async",
            "pub push Generic",
            "pub provided Generic",
        ];
        assert_eq!(found(source, &[]), expected);
    }

    #[test]
    fn items_inside_macros_are_seen() {
        let source = "cfg_if! { if #[cfg(unix)] { #[inline] pub fn chosen() {} } }
            macro_rules! many { ($($name:ident)*) => ( $( #[inline] pub fn $name() {} )* ) }";
        assert_eq!(found(source, &[]), ["pub chosen Inline", "pub $ Inline"]);
    }

    #[test]
    fn a_type_is_not_taken_for_its_namesake_in_another_file() {
        let mut declarations = Declarations::default();
        for file in ["hidden.rs", "seen.rs"] {
            declarations
                .read(Path::new(file), "pub struct Lanes; impl Neg for Lanes { #[inline] fn neg() {} }");
        }
        let functions = declarations.functions(&HashSet::from([("hidden.rs".into(), 1, 1)]));
        assert_eq!(Vec::from_iter(functions.iter().map(|it| it.is_public)), [false, true]);
    }

    #[test]
    fn a_method_of_a_trait_is_as_public_as_its_trait_and_its_type() {
        let source = "pub struct Open(u8); pub struct Shut; trait Own {}
            impl ops::Add<Shut> for &Open { #[inline] fn add() {} }
            impl Neg for Shut where Self: Sized { #[inline] fn neg() {} }
            impl Own for u8 { #[inline] fn own() {} }";
        assert_eq!(found(source, &[(1, 22)]), ["pub add Inline", "neg Inline", "own Inline"]);
    }
}
