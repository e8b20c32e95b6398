//! The program as the rules see it: as it stands, or with a fix applied.

use inlinewhy_ir::{Attribute, Call, Function};
use inlinewhy_targets::{Arch, Target};

use crate::profile::{self, Flags, Machine, Profile};
use crate::program::facts::{Facts, InnerCall};
use crate::program::{EdgeId, FunctionId, Node, Program, ProgramModule, Site};

/// LLVM's default for `-amdgpu-inline-max-bb`.
pub(crate) const DEFAULT_MAX_BLOCKS: u32 = 1100;

/// One step of a fix.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Edit {
    /// Adds an attribute, or replaces the one of that name.
    Set(FunctionId, Attribute),
    Unset(FunctionId, Box<str>),
    /// Takes an attribute off the call.
    UnsetOnCall(Flags),
    /// Removes from the source what this rule objects to, where that is no attribute.
    Remove(&'static str),
    /// The callee's own call to this function is inlined first.
    InlineFirst(FunctionId),
    MaxBlocks(u32),
    MachineCpu(Box<str>),
    Llvm(u32),
}

/// The attributes that say what a function is compiled for.
pub(crate) const TARGET_ATTRIBUTES: [&str; 4] =
    ["target-cpu", "target-features", "tune-cpu", "use-soft-float"];

impl Edit {
    /// Makes these attributes of `to` the same as those of `from`, present or not.
    pub(crate) fn copy(names: &[&str], from: &Side<'_>, to: &Side<'_>) -> Vec<Self> {
        let copy = |&name: &&str| match from.profile.attribute(name) {
            Some(attribute) => Self::Set(to.id, attribute.clone()),
            None => Self::Unset(to.id, name.into()),
        };
        names.iter().map(copy).collect()
    }

    /// Appends signed features to a function's list.
    pub(crate) fn append_features(side: &Side<'_>, features: impl IntoIterator<Item = String>) -> Self {
        let own = side.profile.text("target-features").filter(|list| !list.is_empty()).map(str::to_owned);
        let list: Vec<String> = own.into_iter().chain(features).collect();
        Self::Set(side.id, profile::string("target-features", &list.join(",")))
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Model<'a> {
    pub program: &'a Program<'a>,
    pub llvm: u32,
    pub max_blocks: u32,
    pub edits: Vec<Edit>,
    /// The profiles that the edits changed.
    changed: Vec<(FunctionId, Profile)>,
}

/// A call, judged from some caller: its own, or one that its own was inlined into.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pair<'a> {
    pub model: &'a Model<'a>,
    pub program: &'a Program<'a>,
    pub llvm: u32,
    pub caller: Side<'a>,
    pub callee: Side<'a>,
    pub site: Site,
    pub call: &'a Call,
    /// The flags on the call instruction itself.
    pub call_flags: Flags,
    /// The callee's calls once its own callees are inlined; `None` for those that it has now.
    pub settled_calls: Option<&'a [InnerCall]>,
}

/// A caller or a callee.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Side<'a> {
    pub id: FunctionId,
    pub node: &'a Node<'a>,
    pub unit: &'a ProgramModule<'a>,
    pub profile: &'a Profile,
    pub program: &'a Program<'a>,
}

impl<'a> Model<'a> {
    pub(crate) fn new(program: &'a Program<'a>) -> Self {
        let max_blocks: u32 = program.options.amdgpu_max_blocks.unwrap_or(DEFAULT_MAX_BLOCKS);
        Self { program, llvm: program.version.llvm, max_blocks, edits: Vec::new(), changed: Vec::new() }
    }

    pub(crate) fn side(&self, id: FunctionId) -> Side<'_> {
        let changed: Option<&Profile> =
            self.changed.iter().find(|(other, _)| *other == id).map(|(_, profile)| profile);
        Side {
            id,
            node: &self.program.graph[id],
            unit: self.program.unit(id),
            profile: changed.unwrap_or_else(|| self.program.profile(id)),
            program: self.program,
        }
    }

    /// An edge as it stands.
    pub(crate) fn edge(&self, edge: EdgeId) -> Pair<'_> {
        self.pair(self.program.caller(edge), self.program.callee(edge), self.program.site(edge))
    }

    pub(crate) fn pair(&self, caller: FunctionId, callee: FunctionId, site: Site) -> Pair<'_> {
        let unset = |edit: &Edit| if let Edit::UnsetOnCall(flags) = edit { *flags } else { Flags::empty() };
        Pair {
            model: self,
            program: self.program,
            llvm: self.llvm,
            caller: self.side(caller),
            callee: self.side(callee),
            site,
            call: self.program.call(site),
            call_flags: self.program.call_flags(site) - self.edits.iter().map(unset).collect::<Flags>(),
            settled_calls: None,
        }
    }

    fn edited_profile(&self, id: FunctionId) -> Profile {
        let original: &Profile = self.program.profile(id);
        let mut attributes: Vec<Attribute> = original.attributes.clone();
        let mut machine: Machine = original.machine.clone();
        if self.llvm != machine.llvm {
            machine = Machine::new(&self.program.unit(id).module.triple, self.llvm, machine.cpu.as_deref());
        }
        for edit in &self.edits {
            match edit {
                Edit::Set(function, attribute) if *function == id => {
                    attributes.retain(|other| other.name != attribute.name);
                    attributes.push(attribute.clone());
                }
                Edit::Unset(function, name) if *function == id => {
                    attributes.retain(|other| other.name != *name)
                }
                Edit::MachineCpu(cpu) => machine.cpu = Some(cpu.clone()),
                _ => {}
            }
        }
        Profile::new(attributes, &machine)
    }
}

impl<'a> Pair<'a> {
    /// Calls `then` with this pair as it is after the edits.
    pub(crate) fn edited<T>(&self, edits: &[Edit], then: impl FnOnce(&Pair<'_>) -> T) -> T {
        let mut model: Model<'a> = self.model.clone();
        model.edits.extend_from_slice(edits);
        let mut involved: Vec<FunctionId> = vec![self.caller.id, self.callee.id];
        for edit in edits {
            match *edit {
                Edit::MaxBlocks(limit) => model.max_blocks = limit,
                Edit::Llvm(llvm) => model.llvm = llvm,
                Edit::Set(function, _) | Edit::Unset(function, _) => involved.push(function),
                _ => {}
            }
        }
        if self.arch() == Arch::X86 {
            involved.extend(self.inner_calls().filter_map(|inner| self.program.named_callee(inner.site)));
        }
        involved.sort_unstable();
        involved.dedup();
        model.changed = involved.into_iter().map(|id| (id, model.edited_profile(id))).collect();
        then(&Pair {
            settled_calls: self.settled_calls,
            ..model.pair(self.caller.id, self.callee.id, self.site)
        })
    }

    /// Whether `alwaysinline` is on the callee or on the call.
    pub(crate) fn forced(&self) -> bool {
        (self.call_flags | self.callee.profile.flags).contains(Flags::ALWAYS_INLINE)
    }

    /// Whether the caller is `flatten` and this LLVM knows the attribute.
    pub(crate) fn flattened(&self) -> bool {
        self.llvm >= 23 && self.caller.has(Flags::FLATTEN)
    }

    pub(crate) fn arch(&self) -> Arch {
        self.callee.profile.machine.arch
    }

    pub(crate) fn target(&self) -> Option<&'a Target> {
        self.callee.profile.target()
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

    /// The callee's calls that pass vectors, structs or arrays.
    pub(crate) fn inner_calls(&self) -> impl Iterator<Item = InnerCall> {
        let calls: &[InnerCall] =
            self.settled_calls.unwrap_or_else(|| self.program.inner_calls(self.callee.id));
        calls.iter().copied().filter(|inner| {
            self.model.edits.is_empty()
                || !self
                    .program
                    .named_callee(inner.site)
                    .is_some_and(|id| self.model.edits.contains(&Edit::InlineFirst(id)))
        })
    }
}

impl<'a> Side<'a> {
    pub(crate) fn has(&self, flags: Flags) -> bool {
        self.profile.has(flags)
    }

    pub(crate) fn symbol(&self) -> &'a str {
        &self.node.symbol.name
    }

    pub(crate) fn function(&self) -> Option<&'a Function> {
        self.node.symbol.function()
    }

    pub(crate) fn facts(&self) -> &'a Facts {
        self.program.facts(self.id)
    }

    pub(crate) fn blocks(&self) -> u32 {
        self.node.body.map_or(0, |body| body.blocks.len() as u32)
    }

    /// Whether inlining its only call would let LLVM delete the function.
    pub(crate) fn has_sole_call(&self) -> bool {
        self.node.symbol.linkage.is_local() && self.node.callers == 1 && self.node.referrer.is_none()
    }
}

/// The short name between backticks, ready for a sentence.
impl std::fmt::Display for Side<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "`{}`", crate::names::short(self.symbol()))
    }
}
