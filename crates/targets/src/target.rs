//! One back end in one LLVM release, and the questions that it answers.

use std::sync::Arc;

use crate::builder::Builder;
use crate::table::{self, Table};
use crate::triple::Triple;
use crate::{Arch, Feature, FeatureSet, NEWEST_LLVM, OLDEST_LLVM, backend};

/// A triple's back end in one LLVM release.
#[derive(Debug, Clone)]
pub struct Target {
    arch: Arch,
    llvm: u32,
    triple: Arc<str>,
    table: &'static Table,
    ignored: FeatureSet,
    /// The caller needs these if the callee has them.
    caller_needs: FeatureSet,
    /// The callee needs these if the caller has them.
    callee_needs: FeatureSet,
}

/// How a target's hook compares two functions, before its checks of anything but features.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Policy {
    /// It accepts every pair.
    Anything,
    /// The `"target-cpu"` texts and the `"target-features"` texts must be identical.
    SameText,
    /// It compares feature bits: see [`Target::conflict`].
    Features,
}

/// The attributes of a function that choose its subtarget. An empty text is not an absent one.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct Request<'a> {
    /// `"target-cpu"`.
    pub cpu: Option<&'a str>,
    /// `"tune-cpu"`.
    pub tune: Option<&'a str>,
    /// `"target-features"`.
    pub features: Option<&'a str>,
    /// `"use-soft-float"="true"`.
    pub soft_float: bool,
    /// The target machine's processor. `None` or `generic` is what plain `opt` does.
    pub machine_cpu: Option<&'a str>,
    /// `"mips16"` or `"nomips16"`.
    pub mips16: Option<bool>,
    /// `"micromips"` or `"nomicromips"`.
    pub micromips: Option<bool>,
    /// `"backchain"`, on SystemZ.
    pub backchain: bool,
    /// `"unsafe-fp-math"="true"`, on Hexagon.
    pub unsafe_fp_math: bool,
}

impl<'a> Request<'a> {
    /// From a look-up of the function's string attributes, which gives `""` for one without a value.
    pub fn new(attribute: impl Fn(&str) -> Option<&'a str>, machine_cpu: Option<&'a str>) -> Request<'a> {
        let switch = |on: &str, off: &str| attribute(on).map(|_| true).or(attribute(off).map(|_| false));
        Request {
            cpu: attribute("target-cpu"),
            tune: attribute("tune-cpu"),
            features: attribute("target-features"),
            soft_float: attribute("use-soft-float") == Some("true"),
            machine_cpu,
            mips16: switch("mips16", "nomips16"),
            micromips: switch("micromips", "nomicromips"),
            backchain: attribute("backchain").is_some(),
            unsafe_fp_math: attribute("unsafe-fp-math") == Some("true"),
        }
    }
}

/// What LLVM makes of a [`Request`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Subtarget {
    /// Every bit that is on.
    pub features: FeatureSet,
    /// The processor in effect, after fallbacks.
    pub cpu: Box<str>,
    /// A processor name that this LLVM ignores.
    pub unknown_cpu: Option<Box<str>>,
    /// Feature names that this LLVM ignores, without their signs.
    pub unknown_features: Vec<Box<str>>,
}

/// The features that keep a callee out of a caller.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Conflict {
    /// The callee has them and the caller must too.
    pub missing: FeatureSet,
    /// The caller has them and the callee must too.
    pub extra: FeatureSet,
}

impl Conflict {
    /// Whether the features allow inlining.
    pub fn is_empty(&self) -> bool {
        self.missing.is_empty() && self.extra.is_empty()
    }
}

/// Why a function has a feature.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Origin {
    /// `+NAME` is in the list, and NAME is the feature or implies it.
    List(&'static str),
    /// This processor has it.
    Cpu(Box<str>),
    /// This processor's tuning has it, named by `"tune-cpu"` or by default.
    Tune(Box<str>),
    /// `"use-soft-float"` adds it.
    SoftFloat,
    /// The back end or the triple adds it.
    Backend,
}

/// Why there is no answer. It displays as a clause.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct NoData(pub(crate) String);

impl Target {
    /// Fails when there is no data for this triple or version.
    pub fn new(triple: &str, llvm: u32) -> Result<Target, NoData> {
        if !(OLDEST_LLVM..=NEWEST_LLVM).contains(&llvm) {
            return Err(NoData(format!(
                "there is data for LLVM {OLDEST_LLVM} to {NEWEST_LLVM}, not for LLVM {llvm}"
            )));
        }
        let arch: Arch = Arch::of_triple(triple);
        if arch == Arch::Unknown {
            return Err(NoData(format!("there is no data for the target {triple}")));
        }
        // Releases leave a back end out while it is experimental, and then compare texts as for SPIR.
        let table: &Table = Table::find(arch, llvm).unwrap_or(&Table::NO_BACKEND);
        let (ignored, inverse): (FeatureSet, FeatureSet) = (table.ignored.set(), table.inverse.set());
        let caller_needs: FeatureSet = table.features().collect::<FeatureSet>() - ignored - inverse;
        let callee_needs: FeatureSet = inverse | table.equal.set();
        Ok(Target { arch, llvm, triple: triple.into(), table, ignored, caller_needs, callee_needs })
    }

    /// The back end.
    pub fn arch(&self) -> Arch {
        self.arch
    }

    /// How the back end compares two functions.
    pub fn policy(&self) -> Policy {
        self.table.policy
    }

    /// The bits of the real subtarget. Like LLVM, it ignores names that it does not know.
    pub fn resolve(&self, request: &Request<'_>) -> Result<Subtarget, NoData> {
        Ok(self.build(request)?.finish())
    }

    fn build<'a>(&'a self, request: &Request<'a>) -> Result<Builder<'a>, NoData> {
        let mut builder: Builder<'a> = Builder::new(self.table, self.llvm, Triple::new(&self.triple));
        backend::resolve(self.table.arch, &mut builder, request)?;
        Ok(builder)
    }

    /// Compares two sets by each feature's class: subset, ignored, inverse or equal.
    pub fn conflict(&self, caller: &FeatureSet, callee: &FeatureSet) -> Conflict {
        Conflict {
            missing: (*callee - *caller) & self.caller_needs,
            extra: (*caller - *callee) & self.callee_needs,
        }
    }

    /// `set` without the features that the inliner ignores.
    pub fn significant(&self, set: &FeatureSet) -> FeatureSet {
        *set - self.ignored
    }

    /// The feature with this name.
    pub fn feature(&self, name: &str) -> Option<Feature> {
        self.table.feature(name)
    }

    /// The feature's name. A bit without one is `#N`, with LLVM's number for it.
    pub fn name(&self, feature: Feature) -> &'static str {
        self.table.name(feature)
    }

    /// The members that no other member implies: `avx2` for `avx2`, `avx`, `sse4.2` and so on.
    pub fn roots(&self, set: &FeatureSet) -> FeatureSet {
        set.iter().filter(|&feature| (self.table.implying(feature) & *set).len() == 1).collect()
    }

    /// Whether processors list it as tuning, and none as a capability.
    pub fn is_tuning(&self, feature: Feature) -> bool {
        self.table.tuning.set().contains(feature)
    }

    /// Why the function has this feature. The list is blamed only if the processor lacks it.
    pub fn origin(&self, request: &Request<'_>, feature: Feature) -> Origin {
        let Ok(builder) = self.build(request) else { return Origin::Backend };
        let gives = |set: Option<FeatureSet>| set.is_some_and(|set| set.contains(feature));
        if gives(self.table.capabilities_of(builder.cpu)) {
            return Origin::Cpu(builder.cpu.into());
        }
        let listed: FeatureSet = (request.features.unwrap_or_default().split(','))
            .filter_map(|item| self.feature(item.strip_prefix('+')?))
            .collect();
        // Lists often spell out what a feature implies, and the user wrote the outermost one.
        let causes: FeatureSet = listed & self.table.implying(feature);
        if let Some(cause) = self.roots(&causes).iter().next() {
            Origin::List(self.name(cause))
        } else if gives(self.table.tuning_of(builder.tune)) {
            Origin::Tune(builder.tune.into())
        } else if request.soft_float && self.name(feature) == "soft-float" {
            Origin::SoftFloat
        } else {
            Origin::Backend
        }
    }

    /// The names of the processors, sorted.
    pub fn processors(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.table.processors()
    }

    /// Every feature, sorted by name.
    pub fn features(&self) -> impl Iterator<Item = Feature> + use<> {
        self.table.features()
    }

    /// Whether this LLVM knows the name as a library function, so that `"no-builtin-NAME"` counts.
    pub fn is_library_function(&self, name: &str) -> bool {
        table::is_library_function(name, self.llvm)
    }

    /// Whether this LLVM, or an earlier one with tables, has an intrinsic such as `llvm.fabs.v8f32`.
    /// Of the back ends other than x86, only the prefix is checked.
    pub fn is_intrinsic(&self, name: &str) -> bool {
        table::is_intrinsic(name, self.llvm)
    }
}
