//! Attributes, spelled as textual IR spells them.

use super::TypeId;

id! {
    /// A set of attributes. The default is the empty set, and equal sets have equal ids.
    AttributeSetId
}

id! {
    /// The attributes of a function or a call. The default is the empty list.
    AttributeListId
}

/// A module's attribute sets and lists.
#[derive(Debug)]
pub struct Attributes {
    pub(crate) sets: Vec<Box<[Attribute]>>,
    pub(crate) lists: Vec<AttributeList>,
}

impl Attributes {
    /// The members of a set, sorted by name.
    #[must_use]
    pub fn set(&self, id: AttributeSetId) -> &[Attribute] {
        &self.sets[id.index()]
    }

    /// Every set, in the order of their ids.
    pub fn sets(&self) -> impl ExactSizeIterator<Item = &[Attribute]> {
        self.sets.iter().map(|set| &**set)
    }

    /// The sets of one function or call.
    #[must_use]
    pub fn list(&self, id: AttributeListId) -> &AttributeList {
        &self.lists[id.index()]
    }

    /// Every list, in the order of their ids.
    pub fn lists(&self) -> impl ExactSizeIterator<Item = &AttributeList> {
        self.lists.iter()
    }
}

/// The attributes of a function or a call, by position.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct AttributeList {
    /// On the function or the call as a whole.
    pub function: AttributeSetId,
    /// On the result.
    pub result: AttributeSetId,
    /// On each parameter, without the empty sets at the end.
    pub parameters: Box<[AttributeSetId]>,
}

/// One attribute.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Attribute {
    /// The keyword, or the string without its quotes. A kind newer than this reader is `kind-N`.
    pub name: Box<str>,
    /// Whether it is a string attribute, such as `"target-cpu"`.
    pub quoted: bool,
    /// Its value.
    pub value: AttributeValue,
}

/// The value of an attribute.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum AttributeValue {
    /// None, as in `noinline`; also a string attribute whose value is empty.
    None,
    /// A plain number, as in `align 8` and `dereferenceable(8)`.
    Integer(u64),
    /// A type, as in `byval(i32)`.
    Type(TypeId),
    /// The value of a string attribute, or what LLVM prints between a keyword's parentheses, such
    /// as `argmem: read` for `memory`.
    Text(Box<str>),
}

impl Attribute {
    /// `"name"="value"`, which is the same as `"name"` when the value is empty.
    pub(crate) fn string(name: Box<str>, value: Box<str>) -> Self {
        let value: AttributeValue =
            if value.is_empty() { AttributeValue::None } else { AttributeValue::Text(value) };
        Self { name, quoted: true, value }
    }

    /// The text value, or the empty string.
    #[must_use]
    pub fn text(&self) -> &str {
        match &self.value {
            AttributeValue::Text(text) => text,
            _ => "",
        }
    }

    /// The attribute as textual IR writes it.
    #[must_use]
    pub fn display(&self, types: &super::Types) -> String {
        let name: &str = &self.name;
        match (&self.value, self.quoted) {
            (AttributeValue::None, false) => name.to_owned(),
            (AttributeValue::None, true) => quote(name),
            (AttributeValue::Text(text), true) => format!("{}={}", quote(name), quote(text)),
            (AttributeValue::Text(text), false) => format!("{name}({text})"),
            (AttributeValue::Integer(value), _) if name == "align" => format!("align {value}"),
            (AttributeValue::Integer(value), _) => format!("{name}({value})"),
            (AttributeValue::Type(ty), _) => format!("{name}({})", types.display(*ty)),
        }
    }
}

/// A string as textual IR writes it: in quotes, with `\XX` for all but printable ASCII.
#[must_use]
pub fn quote(text: &str) -> String {
    let mut quoted: String = String::from('"');
    for byte in text.bytes() {
        match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => quoted.push(char::from(byte)),
            _ => quoted.push_str(&format!("\\{byte:02X}")),
        }
    }
    quoted + "\""
}
