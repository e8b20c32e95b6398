//! The only place where modules become programs.

use std::collections::HashSet;
use std::path::PathBuf;

use inlinewhy_core::{Build, Input, Linking, Matched, Options, Stage, Summary, Unit};
use inlinewhy_ir::Module;
use inlinewhy_report::{Finding, ProfileMatch, Report};

use super::Pipeline;
use crate::input::load::LoadedModule;
use crate::input::origin::{Link, Origin};
use crate::util::fs::resolved;

impl Pipeline {
    pub fn build<'m>(&self, modules: &'m [LoadedModule]) -> Build<'m> {
        self.build_beside(modules, &[])
    }

    pub(super) fn build_beside<'m>(&self, modules: &'m [LoadedModule], beside: &'m [Input<'m>]) -> Build<'m> {
        build(modules, beside, self.criteria.link, &self.options)
    }
}

/// What may define the callees of a build, which LLVM cannot see: the `others`, and any of its `own` codegen
/// units that nothing links.
pub(super) fn beside<'m>(own: &'m [LoadedModule], others: &'m [LoadedModule]) -> Vec<Input<'m>> {
    let is_apart = |it: &Origin| it.is_optimized && it.link == Link::None && it.files_in_stage > 1;
    let units = own.iter().filter(|loaded| loaded.origin.as_ref().is_some_and(is_apart));
    units.chain(others).map(|loaded| Input { name: &loaded.name, module: &loaded.module }).collect()
}

/// The modules of one compiler's build are linked and staged as it said. Any others are one program if
/// the user asked to `link` them, and else stand alone.
pub(super) fn build<'m>(
    modules: &'m [LoadedModule],
    beside: &'m [Input<'m>],
    link: bool,
    options: &Options,
) -> Build<'m> {
    let origins: Vec<&Origin> = modules.iter().filter_map(|loaded| loaded.origin.as_ref()).collect();
    let shared: Option<&Origin> = origins.first().copied().filter(|first| {
        origins.len() == modules.len() && origins.iter().all(|origin| origin.build_id() == first.build_id())
    });
    // What only a missing codegen unit calls would look unused.
    let is_whole = |origin: &&Origin| {
        origins.iter().filter(|it| it.is_optimized == origin.is_optimized).count() == origin.files_in_stage
    };
    let linking: Linking = match shared.map(|origin| origin.link) {
        _ if link => Linking::Program,
        Some(Link::Program) => Linking::Program,
        Some(Link::Crate) if origins.iter().all(is_whole) => Linking::Crate,
        _ => Linking::Separate,
    };
    let unit = |LoadedModule { name, gpu, origin, remarks, module }: &'m LoadedModule| {
        let mut unit: Unit<'m> = Input { name, module }.into();
        (unit.cpu, unit.beside) = (gpu.as_deref(), beside);
        let Some(origin) = origin else { return Some(unit) };
        unit.cpu = unit.cpu.or(origin.cpu.as_deref());
        unit.amdgpu_max_blocks = origin.amdgpu_max_blocks;
        (unit.flags, unit.remarks) = (origin.flags.as_ref(), remarks.as_deref());
        unit.stage =
            shared.map(|_| if origin.is_optimized { Stage::Optimized } else { Stage::BeforeInlining });
        (!is_allocator_shim(module)).then_some(unit)
    };
    let build: Build<'m> = Build::new(&Vec::from_iter(modules.iter().filter_map(unit)), linking, options);
    if shared.is_some_and(|origin| origin.is_superseded) { build.superseded() } else { build }
}

/// rustc adds to each program a module that only forwards to the allocator, and never optimises it.
fn is_allocator_shim(module: &Module) -> bool {
    let mut defined = module.functions().filter(|(_, _, function)| function.body.is_some()).peekable();
    defined.peek().is_some() && defined.all(|(_, symbol, _)| symbol.name.contains("__rust_"))
}

pub fn report_of(summary: Summary, findings: impl IntoIterator<Item = impl Into<Finding>>) -> Report {
    let mut report: Report = Report::default();
    report.findings = findings.into_iter().map(Into::into).collect();
    report.notices = summary.notices;
    report.coverage.profile =
        Some(summary.matched).filter(|it| *it != Matched::default()).map(ProfileMatch::of);
    report.summary.modules = summary.modules;
    report.summary.functions = summary.functions;
    report.summary.calls = summary.calls;
    report.summary.stays = summary.stays.into_iter().map(|(rule, calls)| (rule.to_owned(), calls)).collect();
    report.summary.unoptimized_modules = summary.unoptimized_modules;
    report
}

/// Keeps the worst copy of a finding that several builds of the same code give: a header's function in
/// each of its users, or one file under two sets of flags. Without a location, sameness is not known
/// beyond the module. A question gets an answer for each instance of a generic function.
pub(super) fn drop_repeats(report: &mut Report, is_question: bool) {
    report.sort();
    report.findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    let mut seen: HashSet<_> = HashSet::new();
    report.findings.retain(|finding| {
        let place = match finding.locations.first() {
            Some(at) => (resolved(&at.path()), at.line, at.column),
            None => (PathBuf::from(&finding.module), 0, 0),
        };
        let instance = is_question.then(|| (finding.caller.clone(), finding.callee.clone()));
        seen.insert((finding.fingerprint.clone(), finding.group.clone(), place, instance))
    });
}
