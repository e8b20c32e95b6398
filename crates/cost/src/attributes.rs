//! The attributes that bear on cost, as bits.

use inlinewhy_ir::{Attribute, AttributeListId, AttributeSetId, AttributeValue, Module, SymbolId, TypeId};

bitflags::bitflags! {
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
    pub(crate) struct Has: u32 {
        const COLD = 1;
        const INLINE_HINT = 1 << 1;
        const MIN_SIZE = 1 << 2;
        /// Also set with `MIN_SIZE`.
        const OPT_SIZE = 1 << 3;
        const NO_RETURN = 1 << 4;
        const RETURNS_TWICE = 1 << 5;
        const NO_DUPLICATE = 1 << 6;
        const NO_BUILTIN = 1 << 7;
        const STRICT_FP = 1 << 8;
        const NO_UNWIND = 1 << 9;
        const WILL_RETURN = 1 << 10;
        const ONLY_READS = 1 << 11;
        const NON_NULL = 1 << 12;
        const BY_VALUE = 1 << 13;
        const IN_REGISTER = 1 << 14;
        /// One of the string attributes that set a cost or a threshold.
        const FIGURE = 1 << 15;
    }
}

impl Has {
    fn of(attribute: &Attribute) -> Self {
        match (&*attribute.name, attribute.quoted) {
            ("cold", false) => Self::COLD,
            ("inlinehint", false) => Self::INLINE_HINT,
            ("minsize", false) => Self::MIN_SIZE | Self::OPT_SIZE,
            ("optsize", false) => Self::OPT_SIZE,
            ("noreturn", false) => Self::NO_RETURN,
            ("returns_twice", false) => Self::RETURNS_TWICE,
            ("noduplicate", false) => Self::NO_DUPLICATE,
            ("nobuiltin", false) => Self::NO_BUILTIN,
            ("strictfp", false) => Self::STRICT_FP,
            ("nounwind", false) => Self::NO_UNWIND,
            ("willreturn", false) => Self::WILL_RETURN,
            ("readonly" | "readnone", false) => Self::ONLY_READS,
            ("memory", false) if !attribute.text().contains("write") => Self::ONLY_READS,
            ("nonnull", false) => Self::NON_NULL,
            ("byval", false) => Self::BY_VALUE,
            ("inreg", false) => Self::IN_REGISTER,
            (name, true) if name.contains("inline-") || name == "call-threshold-bonus" => Self::FIGURE,
            _ => Self::empty(),
        }
    }
}

/// The bits of each attribute set of a module.
#[derive(Debug)]
pub(crate) struct Attributes<'m> {
    module: &'m Module,
    sets: Box<[Has]>,
}

impl<'m> Attributes<'m> {
    pub(crate) fn new(module: &'m Module) -> Self {
        Self { module, sets: module.attributes.sets().map(|set| set.iter().map(Has::of).collect()).collect() }
    }

    /// The list of a function; the empty one for any other symbol.
    pub(crate) fn list_of(&self, symbol: SymbolId) -> AttributeListId {
        self.module.symbol(symbol).function().map(|function| function.attributes).unwrap_or_default()
    }

    pub(crate) fn of_function(&self, symbol: SymbolId) -> Has {
        self.of_list(self.list_of(symbol))
    }

    pub(crate) fn of_list(&self, list: AttributeListId) -> Has {
        self.sets[self.module.attributes.list(list).function.index()]
    }

    fn parameter_set(&self, list: AttributeListId, position: usize) -> AttributeSetId {
        self.module.attributes.list(list).parameters.get(position).copied().unwrap_or_default()
    }

    pub(crate) fn of_parameter(&self, list: AttributeListId, position: usize) -> Has {
        self.sets[self.parameter_set(list, position).index()]
    }

    pub(crate) fn by_value_type(&self, list: AttributeListId, position: usize) -> Option<TypeId> {
        if !self.of_parameter(list, position).contains(Has::BY_VALUE) {
            return None;
        }
        let set: &[Attribute] = self.module.attributes.set(self.parameter_set(list, position));
        set.iter().find_map(|attribute| match attribute.value {
            AttributeValue::Type(ty) if &*attribute.name == "byval" => Some(ty),
            _ => None,
        })
    }

    /// The value of a string attribute on a function or a call.
    pub(crate) fn text(&self, list: AttributeListId, name: &str) -> Option<&'m str> {
        let set: &[Attribute] = self.module.attributes.set(self.module.attributes.list(list).function);
        set.iter().find(|attribute| attribute.quoted && &*attribute.name == name).map(Attribute::text)
    }

    /// The value of one of the attributes of [`Has::FIGURE`].
    pub(crate) fn figure(&self, list: AttributeListId, name: &str) -> Option<i64> {
        let text: &str = self.of_list(list).contains(Has::FIGURE).then(|| self.text(list, name))??;
        text.parse::<i32>().ok().map(i64::from)
    }
}
