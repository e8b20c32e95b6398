//! Decodes the records of functions, variables, aliases and ifuncs.

use super::codes::module as code;
use super::types::FileTypes;
use super::values::{Kind, Pool, Scope, Value};
use crate::code::Global;
use crate::tables::{lossy, sorted_once};
use crate::{
    AttributeListId, Function, Linkage, Symbol, SymbolId, SymbolKind, Type, TypeId, UnnamedAddr, Variable,
};

/// A symbol's record, kept until the tables that it refers to are read.
pub(super) struct SymbolRecord {
    pub(super) code: u32,
    pub(super) bit: u64,
    /// Operands that an older version lacks are 0.
    pub(super) operands: [u32; 19],
}

/// What symbols refer to.
pub(super) struct Tables<'a> {
    pub(super) names: &'a [u8],
    pub(super) types: &'a FileTypes,
    pub(super) lists: &'a [AttributeListId],
    pub(super) collectors: &'a [Box<str>],
    pub(super) values: &'a Pool,
}

impl SymbolRecord {
    pub(super) fn has_body(&self) -> bool {
        self.code == code::FUNCTION && self.operands[4] == 0
    }

    fn address_space(&self) -> u32 {
        match self.code {
            code::VARIABLE => self.operands[3] >> 2,
            code::FUNCTION => self.operands[18],
            _ => self.operands[3],
        }
    }

    /// The symbol's address, as a value.
    pub(super) fn value(&self, id: SymbolId, types: &mut FileTypes) -> Value {
        Value {
            ty: types.table.intern(Type::Pointer { address_space: self.address_space() }),
            kind: Kind::Symbol(id),
        }
    }

    /// `types` has the id of each of the file's types.
    pub(super) fn global(&self, types: &[TypeId]) -> Option<Global> {
        let operands: &[u32; 19] = &self.operands;
        let (align, thread_local, unnamed): (u32, u32, u32) = match self.code {
            code::VARIABLE => (operands[6], operands[9], operands[10]),
            code::FUNCTION => (operands[7], 0, operands[11]),
            code::ALIAS => (0, operands[8], operands[9]),
            _ => (0, 0, 0),
        };
        Some(Global {
            value_type: *types.get(operands[2] as usize)?,
            address_space: self.address_space(),
            constant: self.code == code::VARIABLE && operands[3] & 1 != 0,
            thread_local: thread_local != 0,
            externally_initialized: self.code == code::VARIABLE && operands[11] != 0,
            unnamed_addr: unnamed_addr(unnamed),
            align_log2: (align as u8).checked_sub(1),
        })
    }

    /// The value id of what a defined variable, an alias or an ifunc is set to.
    pub(super) fn initializer(&self) -> u32 {
        self.operands[4].wrapping_sub((self.code == code::VARIABLE).into())
    }

    pub(super) fn decode(&self, tables: &Tables<'_>) -> Option<Symbol> {
        let operands: &[u32; 19] = &self.operands;
        let scope: Scope<'_> = Scope { module: tables.values, function: &Pool::default() };
        let (kind, visibility, dso_local): (SymbolKind, usize, usize) = match self.code {
            code::VARIABLE => (SymbolKind::Variable(variable(operands[4].checked_sub(1), scope)), 8, 15),
            code::FUNCTION => (SymbolKind::Function(self.function(tables, scope)?), 9, 17),
            code::ALIAS => (SymbolKind::Alias(scope.symbol(operands[4])), 6, 10),
            _ => (SymbolKind::IFunc(scope.symbol(operands[4])), 6, 7),
        };
        let linkage: Linkage = linkage(operands[5]);
        let implied: bool =
            linkage.is_local() || (operands[visibility] != 0 && linkage != Linkage::ExternWeak);
        let name: &[u8] = tables.names.get(operands[0] as usize..)?.get(..operands[1] as usize)?;
        Some(Symbol { name: lossy(name), linkage, dso_local: implied || operands[dso_local] != 0, kind })
    }

    fn function(&self, tables: &Tables<'_>, scope: Scope<'_>) -> Option<Function> {
        let operands: &[u32; 19] = &self.operands;
        let ty: TypeId = tables.types.id(operands[2].into())?;
        matches!(tables.types.table.get(ty), Type::Function { .. }).then_some(())?;
        Some(Function {
            ty,
            attributes: *tables.lists.get(operands[6] as usize)?,
            calling_convention: operands[3],
            personality: operands[16].checked_sub(1).and_then(|id| scope.symbol(id)),
            gc: operands[10].checked_sub(1).and_then(|index| tables.collectors.get(index as usize).cloned()),
            unnamed_addr: unnamed_addr(operands[11]),
            body: None,
        })
    }
}

fn variable(initialiser: Option<u32>, scope: Scope<'_>) -> Variable {
    let mut references: Vec<SymbolId> = Vec::new();
    scope.collect_symbols(&mut Vec::from_iter(initialiser), &mut references);
    Variable { defined: initialiser.is_some(), references: sorted_once(references).into() }
}

fn unnamed_addr(code: u32) -> UnnamedAddr {
    match code {
        1 => UnnamedAddr::Global,
        2 => UnnamedAddr::Local,
        _ => UnnamedAddr::None,
    }
}

fn linkage(code: u32) -> Linkage {
    match code {
        1 | 16 => Linkage::Weak,
        2 => Linkage::Appending,
        3 => Linkage::Internal,
        4 | 18 => Linkage::LinkOnce,
        7 => Linkage::ExternWeak,
        8 => Linkage::Common,
        9 | 13 | 14 => Linkage::Private,
        10 | 17 => Linkage::WeakOdr,
        11 | 19 => Linkage::LinkOnceOdr,
        12 => Linkage::AvailableExternally,
        _ => Linkage::External,
    }
}
