//! Runs a host's link with LTO, since only its own result says what is inlined between files.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use inlinewhy_core::Lto;

use super::jobs::Job;
use super::{Plan, flags};
use crate::compiler::artifacts::{Artifact, Artifacts};
use crate::compiler::{arguments, redirect, remarks, sandbox};
use crate::input::origin::Link;
use crate::input::save_temps::LLD;
use crate::util::fs::{self as files, file_name, files_in, resolved};

const OUTPUT: &str = "linked";
/// A larger module surely holds code.
const MAX_EMPTY_BYTES: u64 = 64 << 10;

/// One file of bitcode, or archive of them, that a link reads.
pub struct Object {
    /// What reports call it.
    pub name: String,
    pub path: PathBuf,
}

/// The program that the link makes of `objects`, which the `units` stand for. An error says why it was not run.
pub fn run(plan: &mut Plan<'_>, index: usize, objects: &[Object], units: &[Artifacts]) -> Result<Artifacts> {
    let mut job: Job = plan.jobs[index].clone();
    ensure!(is_elf_lld(&job), "only lld for ELF can be rerun, which -fuse-ld=lld chooses");
    // A linker script can name bitcode that we do not know of, and lld would save its stages beside that.
    ensure!(
        sandbox::is_settled(),
        "this system cannot keep the linker from writing beside its inputs; {}=1 runs it anyway",
        sandbox::OFF
    );
    let words: Vec<String> =
        arguments::expand(&job.arguments, &plan.rerun.compilation.folder, arguments::split)?;
    let output: &str = file_name(Path::new(arguments::value(&words, "-o").unwrap_or_default()));
    let name: String = format!("{} (linked)", output.strip_prefix(&format!("{index}-")).unwrap_or(output));
    job.arguments = arguments::without(&words, &["-o ", "--thinlto-cache-dir ", "--thinlto-cache-dir=*"]);
    plan.prepare(&job, index)?;

    let folder: PathBuf = plan.file(index, "lto").into();
    let mut words: Vec<String> = redirect::link(&job.arguments, plan.rerun)?;
    let mut ours: Vec<String> = vec!["--save-temps".into(), "-o".into(), OUTPUT.into()];
    ours.extend(remarks::OF_LLVM.map(|asking| format!("-plugin-opt={asking}")));
    let copies: Vec<PathBuf> = use_copies(objects, &folder, &mut words, &mut ours)?;
    let at: usize = if words.first().is_some_and(|first| first == "-flavor") { 2 } else { 0 };
    words.splice(at..at, ours);
    let said: String = plan.rerun.run_linker(&job.program, words, &folder)?;

    let artifact = |name: String, path: PathBuf, lto: Lto| Artifact {
        name,
        path,
        cpu: arguments::joined(&job.arguments, "-plugin-opt=mcpu=").map(str::to_owned),
        flags: Some(flags::of_link(&job.arguments, lto)),
        ..Artifact::default()
    };
    let whole: PathBuf = folder.join(format!("{OUTPUT}.0{}", LLD[1]));
    let mut after: Vec<Artifact> = Vec::new();
    for (object, copy) in objects.iter().zip(&copies) {
        for path in files_in(&copy.with_file_name("")) {
            let stem: Option<&str> = file_name(&path).strip_suffix(LLD[1]);
            if let Some(member) = stem.and_then(|stem| stem.strip_prefix(file_name(copy))) {
                // lld calls a member `libx.a(a.o at 72)`.
                let member: String =
                    member.rsplit_once(" at ").map_or(member.into(), |it| format!("{})", it.0));
                after.push(artifact(format!("{}{member}", object.name), path, Lto::Thin));
            }
        }
    }
    if has_code(&whole) {
        let lto: Lto = if after.is_empty() { Lto::Full } else { Lto::Thin };
        after.push(artifact(name, whole, lto));
    }
    ensure!(!after.is_empty(), "the linker optimised none of the bitcode");

    let before: Vec<Artifact> = units.iter().flat_map(|unit| unit.before.iter().cloned()).collect();
    let mut logs: Vec<PathBuf> = before.iter().flat_map(|it| it.remarks.iter().cloned()).collect();
    logs.push(remarks::save(&folder.join(remarks::FILE_NAME), &said)?);
    let mut program: Artifacts = Artifacts { before, after, link: Link::Program, ..Artifacts::default() };
    program.each_mut().for_each(|artifact| artifact.remarks.clone_from(&logs));
    Ok(program)
}

fn is_elf_lld(job: &Job) -> bool {
    let program: &Path = Path::new(&job.program);
    let is_lld: bool = file_name(program).starts_with("ld.lld")
        || file_name(program) == "ld" && file_name(&resolved(program)).contains("lld");
    // The same program links for MinGW.
    let is_for_windows: bool = arguments::value(&job.arguments, "-m").is_some_and(|it| it.contains("pe"));
    is_lld && program.is_file() && !is_for_windows
}

/// ThinLTO saves the stages of each module beside its file. So each is copied into a folder of its own below
/// `folder`, which `words` then name, or in which `-l` looks `first`.
fn use_copies(
    objects: &[Object],
    folder: &Path,
    words: &mut [String],
    first: &mut Vec<String>,
) -> Result<Vec<PathBuf>> {
    let named: Vec<Option<PathBuf>> =
        words.iter().map(|word| Path::new(word).is_absolute().then(|| resolved(word.as_ref()))).collect();
    let mut copies: Vec<PathBuf> = Vec::new();
    for (index, Object { name, path }) in objects.iter().enumerate() {
        ensure!(!files::start_of(path).starts_with(b"!<thin>"), "{name} is a thin archive");
        let own: PathBuf = folder.join(index.to_string());
        let copy: PathBuf = own.join(file_name(path));
        fs::create_dir_all(&own)
            .and_then(|()| fs::copy(path, &copy))
            .with_context(|| format!("cannot copy {name}"))?;
        let original: Option<PathBuf> = Some(resolved(path));
        for (word, _) in words.iter_mut().zip(&named).filter(|(_, file)| **file == original) {
            *word = copy.display().to_string();
        }
        first.extend(file_name(path).starts_with("lib").then(|| format!("-L{}", own.display())));
        copies.push(copy);
    }
    Ok(copies)
}

/// A link with ThinLTO also writes the module of full LTO, which is then mostly empty.
fn has_code(path: &Path) -> bool {
    let Ok(bytes) = files::read(path, MAX_EMPTY_BYTES) else { return path.is_file() };
    let has_body = |module: &inlinewhy_ir::Module| module.functions().any(|(_, _, it)| it.body.is_some());
    inlinewhy_ir::read(bytes).map_or(true, |modules| modules.iter().any(has_body))
}
