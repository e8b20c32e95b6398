//! One report from the IR before and after inlining.
//!
//! What stays a call is read off the optimised IR. The IR before inlining adds only what has left no
//! trace there: inlines forced against a rule. When there is no optimised IR, it is all we have.

use std::collections::{HashMap, HashSet};

use inlinewhy_core::{Input, Options, Program};
use inlinewhy_ir::Module;
use inlinewhy_report::{Finding, Fix, InputError, Outcome, Report};

use super::{Ir, Part, dead_code, file_name, rustc};
use crate::inputs::InputFile;
use crate::programs;

/// The evidence that marks a call from one module into another.
const CROSSES_MODULES: &str = "callee_module";
const MISSING_FEATURE: &str = "missing-target-feature";

pub fn report(ir: &Ir, options: &Options) -> Report {
    let mut options: Options = options.clone();
    options.cpu = options.cpu.or_else(|| ir.cpu.clone());
    options.amdgpu_max_blocks = options.amdgpu_max_blocks.or(ir.amdgpu_max_blocks);

    let mut before: Report = stage(&ir.before, ir, &options);
    // Another LLVM would start from the IR before inlining.
    if options.upgrade_to.is_some() || ir.after.is_empty() && !ir.is_superseded {
        return before;
    }
    let mut report: Report =
        if ir.is_superseded { Report::default() } else { stage(&ir.after, ir, &options) };
    drop_unfounded_fixes(&mut report.findings, &before.findings);
    before.findings.retain(|finding| finding.outcome == Outcome::Forced);
    add_new(&mut report.findings, before.findings);
    report.errors.extend(before.errors);
    report
}

/// Each module alone, where its calls are certain, and then the calls between modules.
fn stage(parts: &[Part], ir: &Ir, options: &Options) -> Report {
    let mut report: Report = Report::default();
    let mut modules: Vec<(&str, Module)> = Vec::new();
    for part in parts {
        let checked: Result<(), InputError> = programs::guarded(&part.name, || {
            for module in load(part)?.into_iter().filter(|module| !rustc::is_allocator_shim(module)) {
                let program: Program<'_> = Program::new(Input { name: &part.name, module: &module }, options);
                report.append(programs::report_of(&program, program.check()));
                drop(program);
                if ir.is_linked {
                    modules.push((&part.name, module));
                }
            }
            Ok(())
        });
        report.errors.extend(checked.err());
    }
    if modules.len() > 1 {
        let inputs: Vec<Input<'_>> = modules.iter().map(|(name, module)| Input { name, module }).collect();
        let linked: Result<Vec<Finding>, InputError> = programs::guarded(inputs[0].name, || {
            let programs: Vec<Program<'_>> = Program::link(&inputs, options);
            let findings = programs.iter().flat_map(Program::check);
            Ok(findings
                .filter(|found| found.evidence.contains_key(CROSSES_MODULES))
                .map(Finding::from)
                .collect())
        });
        match linked {
            // These come first: they know the callee's body, which its caller's module does not.
            Ok(findings) => {
                let alone: Vec<Finding> = std::mem::replace(&mut report.findings, findings);
                add_new(&mut report.findings, alone);
            }
            Err(error) => report.errors.push(error),
        }
        if ir.is_crate && report.errors.is_empty() {
            let units: Vec<&Module> = modules.iter().map(|(_, module)| module).collect();
            dead_code::demote(&mut report.findings, &units);
        }
    }
    report
}

/// Optimised, many intrinsics are plain vector code, and their user seems not to need its features. A fix
/// that changes only the callee therefore counts only if the IR before inlining bears it out.
fn drop_unfounded_fixes(findings: &mut [Finding], before: &[Finding]) {
    let mut offered: HashMap<&str, Vec<&Fix>> = HashMap::new();
    for finding in before.iter().filter(|finding| finding.rule == MISSING_FEATURE) {
        offered.entry(&finding.callee.symbol).or_default().extend(&finding.fixes);
    }
    for finding in findings.iter_mut().filter(|finding| finding.rule == MISSING_FEATURE) {
        if let (Some(offered), Some(caller)) = (offered.get(finding.callee.symbol.as_str()), &finding.caller)
        {
            let caller: String = format!("`{}`", caller.name);
            finding.fixes.retain(|fix| {
                !fix.safe || fix.message.contains(&caller) || offered.iter().any(|other| other.safe)
            });
        }
    }
}

fn load(part: &Part) -> Result<Vec<Module>, InputError> {
    let bytes: u64 = part.path.metadata().map_or(0, |metadata| metadata.len());
    // The objects and archives of a link need not hold bitcode.
    let is_optional: bool = !file_name(&part.path).ends_with(".bc");
    InputFile { path: part.path.clone(), name: part.name.clone(), bytes, is_optional }.load()
}

fn add_new(findings: &mut Vec<Finding>, more: Vec<Finding>) {
    let known: HashSet<String> = findings.iter().map(|finding| finding.fingerprint.clone()).collect();
    findings.extend(more.into_iter().filter(|finding| !known.contains(&finding.fingerprint)));
}

/// Keeps the worst copy of a finding that several builds of the same code give: a header's function in
/// each of its users, or one file under two sets of flags. Without a location, sameness is not known
/// beyond the module.
pub fn drop_repeats(report: &mut Report) {
    report.sort();
    report.findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    let mut seen: HashSet<(String, String, String)> = HashSet::new();
    report.findings.retain(|finding| {
        let place: String = match finding.locations.first() {
            Some(at) => format!("{}:{}:{}", super::resolved(&at.path()).display(), at.line, at.column),
            None => finding.module.clone(),
        };
        seen.insert((finding.fingerprint.clone(), finding.group.clone(), place))
    });
}
