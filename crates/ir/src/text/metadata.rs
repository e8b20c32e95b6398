//! Indexes metadata nodes, and decodes them on demand.

use std::borrow::Cow;

use bytes::Bytes;

use super::code::Remainder;
use super::keywords;
use super::lexer::{self, Kind, Lexer, Name, Token};
use crate::code::source::CodeSource;
use crate::metadata::{Location, Node, NodeCache, NodeId, Source};
use crate::tables::lossy;
use crate::{LocationId, SymbolId};

/// Marks an id that is the offset of a string or of a node written in place, not a node's number.
const IN_PLACE: u32 = 1 << 31;

/// The id of the node or string that starts with this token.
pub(super) fn node_id(token: Token<'_>) -> NodeId {
    match (token.kind, token.name()) {
        (Kind::Meta, Name::Number(number)) => NodeId(number),
        _ => NodeId(token.start as u32 | IN_PLACE),
    }
}

/// The number of the node that a line defines as `!N = `, and the length of that up to the `=`.
fn node_head(line: &[u8]) -> Option<(u32, usize)> {
    let rest: &[u8] = line.strip_prefix(b"!")?;
    let digits: usize = rest.iter().position(|byte| !byte.is_ascii_digit())?;
    rest[digits..].starts_with(b" =").then_some(())?;
    Some((u32::try_from(lexer::number(&rest[..digits])?).ok()?, digits + 3))
}

pub(super) fn starts_node(line: &[u8]) -> bool {
    node_head(line).is_some()
}

/// From inside a node's definition, indexes the run of nodes that follow one to a line, as LLVM
/// prints them. Gives the offset of the last one's value, which is left to the parser.
pub(super) fn index_lines(text: &[u8], mut start: usize, nodes: &mut Vec<(u32, u32)>) -> usize {
    // A second `=` on the line may be a second definition.
    while let Some(length) = memchr::memchr2(b'\n', b'=', &text[start..]) {
        let end: usize = start + length;
        let closed: bool = matches!(text[start..end], [.., b')' | b'}'] | [.., b')' | b'}', b'\r']);
        let Some((number, head)) = node_head(&text[end + 1..]).filter(|_| closed && text[end] == b'\n')
        else {
            break;
        };
        start = end + 1 + head;
        nodes.push((number, start as u32));
    }
    start
}

/// The metadata of a textual module.
pub(super) struct TextMetadata {
    pub(super) text: Bytes,
    /// The number and offset of each node, sorted.
    pub(super) nodes: Vec<(u32, u32)>,
    /// By symbol.
    pub(super) subprograms: Vec<Option<NodeId>>,
    pub(super) cache: NodeCache,
    pub(super) remainder: Remainder,
}

impl TextMetadata {
    /// The offset of a node or a string.
    pub(super) fn offset(&self, id: NodeId) -> Option<usize> {
        if id.0 & IN_PLACE != 0 {
            return Some((id.0 & !IN_PLACE) as usize);
        }
        // LLVM numbers nodes without gaps.
        let index: usize = match self.nodes.get(id.0 as usize) {
            Some(&(number, _)) if number == id.0 => id.0 as usize,
            _ => self.nodes.binary_search_by_key(&id.0, |&(number, _)| number).ok()?,
        };
        Some(self.nodes[index].1 as usize)
    }

    /// The first token of a node, and a lexer after it.
    fn open(&self, id: NodeId) -> Option<(Token<'_>, Lexer<'_>)> {
        let mut lexer: Lexer<'_> = Lexer::new(&self.text, self.offset(id)?);
        let token: Token<'_> = lexer.next();
        Some((if token.word() == b"distinct" { lexer.next() } else { token }, lexer))
    }

    fn decode(&self, id: NodeId) -> Option<Node> {
        let (head, lexer): (Token<'_>, Lexer<'_>) = self.open(id)?;
        let fields: Fields = Fields::parse(lexer)?;
        let Fields { line, column, scope, inlined_at, file, name, linkage_name, unit, artificial, .. } =
            fields;
        Some(match head.text {
            b"DILocation" => Node::Location(Location { line, column, scope, inlined_at }),
            b"DILexicalBlock" | b"DILexicalBlockFile" => Node::Block { scope, file },
            b"DISubprogram" => Node::Subprogram { name, linkage_name, file, line, artificial, unit },
            b"DIFile" => Node::File { name, directory: fields.directory },
            b"DICompileUnit" => Node::Unit {
                language: fields.language,
                file,
                producer: fields.producer,
                optimized: fields.optimized,
            },
            _ => return None,
        })
    }

    /// The first tokens of a tuple, after its `!{`.
    fn tuple<const N: usize>(&self, id: NodeId) -> Option<[Token<'_>; N]> {
        let (_, mut lexer) = self.open(id)?;
        (lexer.next().kind == Kind::Punct(b'{')).then(|| std::array::from_fn(|_| lexer.next()))
    }

    /// An operand of `!llvm.ident`: `!{!"text"}`.
    pub(super) fn ident(&self, id: NodeId) -> Option<String> {
        let [_, text] = self.tuple(id)?;
        (text.kind == Kind::String).then(|| lossy(&lexer::unescape(text.text)).into())
    }

    /// An operand of `!llvm.module.flags`: `!{i32 1, !"name", i32 2}`.
    pub(super) fn flag(&self, id: NodeId) -> Option<(String, u64)> {
        let [_, _, _, _, name, _, ty, value] = self.tuple(id)?;
        let bits: u64 =
            lexer::number(ty.word().strip_prefix(b"i")?).filter(|bits| (1..=64).contains(bits))?;
        let value: u64 = super::values::integer(value)? as u64 & (u64::MAX >> (64 - bits));
        Some((lossy(&lexer::unescape(name.text)).into(), value))
    }
}

/// The fields of any node that are of use.
#[derive(Default)]
struct Fields {
    line: u32,
    column: u32,
    scope: Option<NodeId>,
    inlined_at: Option<NodeId>,
    file: Option<NodeId>,
    name: Option<NodeId>,
    linkage_name: Option<NodeId>,
    directory: Option<NodeId>,
    producer: Option<NodeId>,
    unit: Option<NodeId>,
    language: Option<u32>,
    artificial: bool,
    optimized: bool,
}

impl Fields {
    fn parse(mut lexer: Lexer<'_>) -> Option<Self> {
        let mut fields: Self = Self::default();
        let mut key: &[u8] = &[];
        let mut depth: u32 = 0;
        loop {
            let token: Token<'_> = lexer.next();
            match token.kind {
                Kind::Punct(b'(' | b'{') => depth += 1,
                Kind::Punct(b')' | b'}') if depth <= 1 => return Some(fields),
                Kind::Punct(b')' | b'}') => depth -= 1,
                Kind::End | Kind::Invalid | Kind::Punct(b'=') => return None,
                Kind::Punct(_) => {}
                _ if depth != 1 => {}
                Kind::Label => key = token.text,
                _ => fields.set(key, token),
            }
        }
    }

    fn set(&mut self, key: &[u8], value: Token<'_>) {
        const ARTIFICIAL: u32 = 1 << 6;
        let number = || value.unsigned().unwrap_or(0) as u32;
        let id = || matches!(value.kind, Kind::Meta | Kind::String).then(|| node_id(value));
        match key {
            b"line" => self.line = number(),
            b"column" => self.column = number(),
            b"scope" => self.scope = id(),
            b"inlinedAt" => self.inlined_at = id(),
            b"file" => self.file = id(),
            b"name" | b"filename" => self.name = id(),
            b"linkageName" => self.linkage_name = id(),
            b"directory" => self.directory = id(),
            b"producer" => self.producer = id(),
            b"unit" => self.unit = id(),
            b"language" | b"sourceLanguageName" => self.language = keywords::language(value.text),
            b"flags" => self.artificial |= value.word() == b"DIFlagArtificial" || number() & ARTIFICIAL != 0,
            b"isOptimized" => self.optimized = value.word() == b"true",
            _ => {}
        }
    }
}

impl Source for TextMetadata {
    fn code(&self) -> Option<&dyn CodeSource> {
        Some(self)
    }

    fn location(&self, _function: SymbolId, id: LocationId) -> Option<Location> {
        let Node::Location(location) = self.decode(NodeId(id.0))? else { return None };
        Some(location)
    }

    fn subprogram(&self, function: SymbolId) -> Option<NodeId> {
        *self.subprograms.get(function.index())?
    }

    fn node(&self, _function: Option<SymbolId>, id: NodeId) -> Option<Node> {
        self.cache.get(id, || self.decode(id))
    }

    fn ids(&self, function: Option<SymbolId>) -> Vec<NodeId> {
        function
            .map_or_else(|| self.nodes.iter().map(|&(number, _)| NodeId(number)).collect(), |_| Vec::new())
    }

    fn string(&self, _function: Option<SymbolId>, id: NodeId) -> Option<Cow<'_, [u8]>> {
        let (token, _) = self.open(id)?;
        (token.kind == Kind::String).then(|| lexer::unescape(token.text))
    }
}
