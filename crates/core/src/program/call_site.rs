//! The program as the rules see it: as it stands, or with a fix applied.

use inlinewhy_ir::{Attribute, Call};
use inlinewhy_targets::{Arch, Target};

use super::attributes::{Flags, FunctionAttributes, Machine};
use super::body_facts::{Facts, InnerCall};
use super::stage::Stage;
use super::{CallId, EdgeId, FunctionId, Node, Program, ProgramModule, attributes};
use crate::log::{Log, Said};
use crate::symbol;

/// LLVM's default for `-amdgpu-inline-max-bb`.
pub(crate) const DEFAULT_MAX_BLOCKS: u32 = 1100;

/// How many callers are looked at before giving up on a claim about all of them.
pub(crate) const MAX_CALLERS: usize = 256;

/// One step of a fix, as it is tried on the model.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum TrialEdit {
    /// Adds an attribute, or replaces the one of that name.
    Set(FunctionId, Attribute),
    Unset(FunctionId, Box<str>),
    /// Takes an attribute off the call.
    UnsetOnCall(Flags),
    /// Stands for a rewrite that the model cannot make. The other rules are run without this one, and the
    /// fix counts as unchecked.
    Skip(&'static str),
    /// Brings the body of a declared callee into sight, of which the model knows only the attributes.
    Import,
    /// The call names this function in place of its callee.
    Call(FunctionId),
    /// Makes this definition the one that runs, whatever the linker or the loader finds.
    Bind(FunctionId),
    /// The callee's own call to this function is inlined first.
    InlineFirst(FunctionId),
    MaxBlocks(u32),
    MachineCpu(Box<str>),
    Llvm(u32),
}

/// The attributes that say what a function is compiled for.
pub(crate) const TARGET_ATTRIBUTES: [&str; 4] =
    ["target-cpu", "target-features", "tune-cpu", "use-soft-float"];

impl TrialEdit {
    /// Makes these attributes of `to` the same as those of `from`, present or not.
    pub(crate) fn copy(names: &[&str], from: &Function<'_>, to: &Function<'_>) -> Vec<Self> {
        let copy = |&name: &&str| match from.attributes.get(name) {
            Some(attribute) => Self::Set(to.id, attribute.clone()),
            None => Self::Unset(to.id, name.into()),
        };
        names.iter().map(copy).collect()
    }

    /// Appends signed features to a function's list.
    pub(crate) fn append_features(
        function: &Function<'_>,
        features: impl IntoIterator<Item = String>,
    ) -> Self {
        let own =
            function.attributes.text("target-features").filter(|list| !list.is_empty()).map(str::to_owned);
        let list: Vec<String> = own.into_iter().chain(features).collect();
        Self::Set(function.id, attributes::string("target-features", &list.join(",")))
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Model<'a> {
    pub program: &'a Program<'a>,
    pub llvm: u32,
    pub max_blocks: u32,
    pub edits: Vec<TrialEdit>,
    /// The attributes that the edits changed.
    changed: Vec<(FunctionId, FunctionAttributes)>,
}

/// A call, judged from some caller: its own, or one that its own was inlined into.
#[derive(Debug, Clone, Copy)]
pub(crate) struct CallSite<'a> {
    pub model: &'a Model<'a>,
    pub program: &'a Program<'a>,
    pub llvm: u32,
    pub caller: Function<'a>,
    pub callee: Function<'a>,
    pub id: CallId,
    pub instruction: &'a Call,
    /// The flags on the call instruction itself.
    pub flags: Flags,
    /// The callee's calls once its own callees are inlined; `None` for those that it has now.
    pub later_calls: Option<&'a [InnerCall]>,
}

/// A caller or a callee.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Function<'a> {
    pub id: FunctionId,
    pub node: &'a Node<'a>,
    pub unit: &'a ProgramModule<'a>,
    pub attributes: &'a FunctionAttributes,
    pub program: &'a Program<'a>,
}

impl<'a> Model<'a> {
    pub(crate) fn new(program: &'a Program<'a>) -> Self {
        let max_blocks: u32 = program.options.amdgpu_max_blocks.unwrap_or(DEFAULT_MAX_BLOCKS);
        Self { program, llvm: program.version.llvm, max_blocks, edits: Vec::new(), changed: Vec::new() }
    }

    pub(crate) fn function(&self, id: FunctionId) -> Function<'_> {
        let changed: Option<&FunctionAttributes> =
            self.changed.iter().find(|(other, _)| *other == id).map(|(_, attributes)| attributes);
        Function {
            id,
            node: &self.program.graph[id],
            unit: self.program.unit(id),
            attributes: changed.unwrap_or_else(|| self.program.attributes(id)),
            program: self.program,
        }
    }

    /// An edge as it stands.
    pub(crate) fn edge(&self, edge: EdgeId) -> CallSite<'_> {
        self.call_site(self.program.caller(edge), self.program.callee(edge), self.program.site(edge))
    }

    pub(crate) fn call_site(&self, caller: FunctionId, callee: FunctionId, site: CallId) -> CallSite<'_> {
        let unset =
            |edit: &TrialEdit| if let TrialEdit::UnsetOnCall(flags) = edit { *flags } else { Flags::empty() };
        CallSite {
            model: self,
            program: self.program,
            llvm: self.llvm,
            caller: self.function(caller),
            callee: self.function(callee),
            id: site,
            instruction: self.program.call(site),
            flags: self.program.call_flags(site) - self.edits.iter().map(unset).collect::<Flags>(),
            later_calls: None,
        }
    }

    fn edited_attributes(&self, id: FunctionId) -> FunctionAttributes {
        let original: &FunctionAttributes = self.program.attributes(id);
        let mut attributes: Vec<Attribute> = original.list.clone();
        let mut machine: Machine = original.machine.clone();
        if self.llvm != machine.llvm {
            machine = Machine::new(&self.program.unit(id).module.triple, self.llvm, machine.cpu.as_deref());
        }
        for edit in &self.edits {
            match edit {
                TrialEdit::Set(function, attribute) if *function == id => {
                    attributes.retain(|other| other.name != attribute.name);
                    attributes.push(attribute.clone());
                }
                TrialEdit::Unset(function, name) if *function == id => {
                    attributes.retain(|other| other.name != *name)
                }
                TrialEdit::MachineCpu(cpu) => machine.cpu = Some(cpu.clone()),
                _ => {}
            }
        }
        FunctionAttributes::new(attributes, &machine)
    }
}

impl<'a> CallSite<'a> {
    /// Calls `then` with this call as it is after the edits.
    pub(crate) fn edited<T>(&self, edits: &[TrialEdit], then: impl FnOnce(&CallSite<'_>) -> T) -> T {
        let mut model: Model<'a> = self.model.clone();
        model.edits.extend_from_slice(edits);
        let mut callee: FunctionId = self.callee.id;
        let mut involved: Vec<FunctionId> = vec![self.caller.id, callee];
        for edit in edits {
            match *edit {
                TrialEdit::MaxBlocks(limit) => model.max_blocks = limit,
                TrialEdit::Llvm(llvm) => model.llvm = llvm,
                TrialEdit::Call(function) => {
                    callee = function;
                    involved.push(function);
                }
                TrialEdit::Set(function, _) | TrialEdit::Unset(function, _) => involved.push(function),
                _ => {}
            }
        }
        if self.arch() == Arch::X86 {
            involved.extend(self.inner_calls().filter_map(|inner| self.program.named_callee(inner.site)));
        }
        involved.sort_unstable();
        involved.dedup();
        model.changed = involved.into_iter().map(|id| (id, model.edited_attributes(id))).collect();
        then(&CallSite {
            later_calls: self.later_calls.filter(|_| callee == self.callee.id),
            ..model.call_site(self.caller.id, callee, self.id)
        })
    }

    /// Whether `alwaysinline` is on the callee or on the call.
    pub(crate) fn forced(&self) -> bool {
        (self.flags | self.callee.attributes.flags).contains(Flags::ALWAYS_INLINE)
    }

    /// Whether the caller is `flatten` and this LLVM knows the attribute.
    pub(crate) fn flattened(&self) -> bool {
        self.llvm >= 23 && self.caller.has(Flags::FLATTEN)
    }

    pub(crate) fn arch(&self) -> Arch {
        self.callee.attributes.machine.arch
    }

    pub(crate) fn target(&self) -> Option<&'a Target> {
        self.callee.attributes.target()
    }

    pub(crate) fn either_has(&self, flags: Flags) -> bool {
        self.caller.has(flags) || self.callee.has(flags)
    }

    pub(crate) fn only_callee_has(&self, flags: Flags) -> bool {
        self.callee.has(flags) && !self.caller.has(flags)
    }

    /// Whether the two functions come from different modules.
    pub(crate) fn crosses_modules(&self) -> bool {
        !std::ptr::eq(self.caller.unit, self.callee.unit)
    }

    /// Whether the inliner has had its say, so that the call is a fact.
    pub(crate) fn is_final(&self) -> bool {
        self.caller.unit.stage == Stage::Optimized
            && (!self.crosses_modules() || self.caller.unit.given.is_after_link())
    }

    /// What the compiler last said of the call in this caller. `None` too when we have no remarks.
    pub(crate) fn remark(&self) -> Option<Said<'a>> {
        let log: &Log = self.caller.unit.given.remarks.filter(|_| self.id.function == self.caller.id)?;
        log.said(self.caller.symbol(), self.callee.symbol(), || self.line_and_column())
    }

    /// Where it was written, as a remark has it.
    pub(crate) fn line_and_column(&self) -> Option<(u32, u32)> {
        let holder: &Node<'_> = &self.program.graph[self.id.function];
        let frame = self
            .program
            .unit(self.id.function)
            .module
            .innermost_frame(holder.id, self.instruction.location?)?;
        Some((frame.line, frame.column))
    }

    /// The callee's calls that pass vectors, structs or arrays.
    pub(crate) fn inner_calls(&self) -> impl Iterator<Item = InnerCall> {
        let calls: &[InnerCall] =
            self.later_calls.unwrap_or_else(|| self.program.inner_calls(self.callee.id));
        calls.iter().copied().filter(|inner| {
            self.model.edits.is_empty()
                || !self
                    .program
                    .named_callee(inner.site)
                    .is_some_and(|id| self.model.edits.contains(&TrialEdit::InlineFirst(id)))
        })
    }
}

impl<'a> Function<'a> {
    pub(crate) fn has(&self, flags: Flags) -> bool {
        self.attributes.has(flags)
    }

    pub(crate) fn symbol(&self) -> &'a str {
        &self.node.symbol.name
    }

    pub(crate) fn ir(&self) -> Option<&'a inlinewhy_ir::Function> {
        self.node.symbol.function()
    }

    pub(crate) fn facts(&self) -> &'a Facts {
        self.program.facts(self.id)
    }

    pub(crate) fn blocks(&self) -> u32 {
        self.node.body.map_or(0, |body| body.blocks.len() as u32)
    }

    /// Its callers, when the program shows all of them and there is at least one.
    pub(crate) fn all_callers(&self) -> Option<Vec<FunctionId>> {
        let visible: bool = self.is_discardable() && self.node.referrer.is_none();
        (visible && (1..=MAX_CALLERS).contains(&(self.node.callers as usize)))
            .then(|| self.program.calls_to(self.id).map(|edge| self.program.caller(edge)).collect())
    }

    /// Whether LLVM deletes the function once nothing in the module uses it.
    pub(crate) fn is_discardable(&self) -> bool {
        use inlinewhy_ir::Linkage::{AvailableExternally, Internal, LinkOnce, LinkOnceOdr, Private};
        matches!(self.node.symbol.linkage, Internal | Private | LinkOnce | LinkOnceOdr | AvailableExternally)
    }

    /// Whether inlining its only call would let LLVM delete the function.
    pub(crate) fn has_sole_call(&self) -> bool {
        // Up to LLVM 20, the address of a label is a use of its function.
        let has_label =
            || self.node.body.is_some_and(|body| body.blocks.iter().any(|block| block.address_taken));
        self.node.symbol.linkage.is_local()
            && self.node.callers == 1
            && self.node.referrer.is_none()
            && !(self.program.version.llvm <= 20 && has_label())
    }
}

/// The short name between backticks, ready for a sentence.
impl std::fmt::Display for Function<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "`{}`", symbol::short(self.symbol()))
    }
}
