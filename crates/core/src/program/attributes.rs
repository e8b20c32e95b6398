//! A function's attributes, decoded once for all functions that share them.

use bitflags::bitflags;
use inlinewhy_ir::{Attribute, AttributeValue};
use inlinewhy_targets::{Arch, FeatureSet, NoData, Request, Subtarget, Target};

use super::denormals::Denormals;

bitflags! {
    /// The attributes that rules test for often enough to deserve a bit.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
    pub(crate) struct Flags: u64 {
        const ALWAYS_INLINE = 1 << 0;
        const NO_INLINE = 1 << 1;
        const INLINE_HINT = 1 << 2;
        const OPT_NONE = 1 << 3;
        const OPT_SIZE = 1 << 4;
        const MIN_SIZE = 1 << 5;
        const COLD = 1 << 6;
        const FLATTEN = 1 << 7;
        const COROUTINE = 1 << 8;
        const NULL_VALID = 1 << 9;
        const STRICT_FP = 1 << 10;
        const RETURNS_TWICE = 1 << 11;
        const NO_DUPLICATE = 1 << 12;
        const CONVERGENT = 1 << 13;
        const LOADER_REPLACEABLE = 1 << 14;
        const BYVAL = 1 << 15;
        /// An attribute that the optimiser infers and front ends do not write.
        const INFERRED = 1 << 16;
        // Each of the rest stands for a family of attributes, which its rule then looks up.
        const SANITIZER = 1 << 17;
        const PROFILING = 1 << 18;
        const SIGNING = 1 << 19;
        const NO_BUILTINS = 1 << 20;
        const SME = 1 << 21;
        const AMDGPU_MODE = 1 << 22;
        const STACK_LIMIT = 1 << 23;
    }
}

impl Flags {
    pub(crate) fn of(attributes: &[Attribute]) -> Self {
        attributes.iter().map(Self::of_one).collect()
    }

    fn of_one(attribute: &Attribute) -> Self {
        match (&*attribute.name, attribute.quoted) {
            ("alwaysinline", false) => Self::ALWAYS_INLINE,
            ("noinline", false) => Self::NO_INLINE,
            ("inlinehint", false) => Self::INLINE_HINT,
            ("optnone", false) => Self::OPT_NONE,
            ("optsize", false) => Self::OPT_SIZE,
            ("minsize", false) => Self::MIN_SIZE,
            ("cold", false) => Self::COLD,
            ("flatten", false) => Self::FLATTEN,
            ("presplitcoroutine", false) => Self::COROUTINE,
            ("null_pointer_is_valid", false) => Self::NULL_VALID,
            ("strictfp", false) => Self::STRICT_FP,
            ("returns_twice", false) => Self::RETURNS_TWICE,
            ("noduplicate", false) => Self::NO_DUPLICATE,
            ("convergent", false) => Self::CONVERGENT,
            ("byval", false) => Self::BYVAL,
            ("nosync" | "nofree", false) => Self::INFERRED,
            ("safestack" | "shadowcallstack", false) => Self::SANITIZER,
            (name, false) if name.starts_with("sanitize_") => Self::SANITIZER,
            ("noprofile", false) | ("use-sample-profile", true) => Self::PROFILING,
            ("loader-replaceable", true) => Self::LOADER_REPLACEABLE,
            ("sign-return-address" | "sign-return-address-key" | "branch-protection-pauth-lr", true) => {
                Self::SIGNING
            }
            ("amdgpu-ieee" | "amdgpu-dx10-clamp", true) => Self::AMDGPU_MODE,
            ("inline-max-stacksize", true) => Self::STACK_LIMIT,
            (name, true) if name.starts_with("no-builtin") => Self::NO_BUILTINS,
            (name, true) if name.starts_with("aarch64_") => Self::SME,
            _ => Self::empty(),
        }
    }
}

/// What is needed, besides the attributes, to know what they mean.
#[derive(Debug, Clone)]
pub(crate) struct Machine {
    pub llvm: u32,
    pub arch: Arch,
    pub target: Result<Target, NoData>,
    /// The processor of functions that name none.
    pub cpu: Option<Box<str>>,
    /// False where LLVM ignores the string form of the denormal modes: from 23, in text.
    pub reads_denormal_strings: bool,
}

impl Machine {
    pub(crate) fn new(triple: &str, llvm: u32, cpu: Option<&str>) -> Self {
        Self {
            llvm,
            arch: Arch::of_triple(triple),
            target: Target::new(triple, llvm),
            cpu: cpu.map(Box::from),
            reads_denormal_strings: true,
        }
    }
}

/// The function attributes of one or more functions, with what they mean on one machine.
#[derive(Debug, Clone)]
pub(crate) struct FunctionAttributes {
    pub machine: Machine,
    pub list: Vec<Attribute>,
    pub flags: Flags,
    pub subtarget: Result<Subtarget, NoData>,
    pub denormals: Denormals,
    /// A hash of `"target-cpu"` and `"target-features"`, for the rules that compare them as text.
    pub target_text: u128,
}

impl FunctionAttributes {
    pub(crate) fn new(attributes: Vec<Attribute>, machine: &Machine) -> Self {
        let request: Request<'_> = request(&attributes, machine);
        let subtarget: Result<Subtarget, NoData> =
            machine.target.as_ref().map_err(NoData::clone).and_then(|target| target.resolve(&request));
        // To LLVM's comparison an absent attribute is not an empty one.
        let text: String = format!("{:?}{:?}", request.cpu, request.features);
        Self {
            machine: machine.clone(),
            flags: Flags::of(&attributes),
            subtarget,
            denormals: Denormals::of(&attributes, machine.reads_denormal_strings),
            target_text: xxhash_rust::xxh3::xxh3_128(text.as_bytes()),
            list: attributes,
        }
    }

    pub(crate) fn has(&self, flags: Flags) -> bool {
        self.flags.intersects(flags)
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Attribute> {
        self.list.iter().find(|attribute| &*attribute.name == name)
    }

    /// The value of a string attribute; empty when it has none.
    pub(crate) fn text(&self, name: &str) -> Option<&str> {
        self.get(name).map(Attribute::text)
    }

    pub(crate) fn request(&self) -> Request<'_> {
        request(&self.list, &self.machine)
    }

    pub(crate) fn target(&self) -> Option<&Target> {
        self.machine.target.as_ref().ok()
    }

    pub(crate) fn features(&self) -> Option<&FeatureSet> {
        self.subtarget.as_ref().ok().map(|subtarget| &subtarget.features)
    }

    pub(crate) fn has_feature(&self, name: &str) -> bool {
        let feature = self.target().and_then(|target| target.feature(name));
        feature.zip(self.features()).is_some_and(|(feature, features)| features.contains(feature))
    }
}

fn request<'a>(attributes: &'a [Attribute], machine: &'a Machine) -> Request<'a> {
    let text = |name: &str| attributes.iter().find(|attribute| &*attribute.name == name).map(Attribute::text);
    Request::new(text, machine.cpu.as_deref())
}

/// A keyword attribute, such as `noinline`.
pub(crate) fn keyword(name: &str) -> Attribute {
    Attribute { name: name.into(), quoted: false, value: AttributeValue::None }
}

/// A string attribute, such as `"target-cpu"="znver4"`.
pub(crate) fn string(name: &str, value: &str) -> Attribute {
    let value: AttributeValue =
        if value.is_empty() { AttributeValue::None } else { AttributeValue::Text(value.into()) };
    Attribute { name: name.into(), quoted: true, value }
}
