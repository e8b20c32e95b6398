//! Gives each fix the edits that carry it out in the project's own files.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::{env, fs};

use inlinewhy_core::{Action, Definition, SourceLanguage};
use inlinewhy_edit::{MAX_SOURCE_BYTES, Refusal, Source};
use inlinewhy_report::{Edit, Finding, Fix, Location, Sources};

use super::source_roots;

/// How many of the headers that a file includes are searched for macros, the nearest first.
const MAX_HEADERS: usize = 200;
/// A source root can hold these, as when the tool runs in `/usr`.
const SYSTEM_FOLDERS: [&str; 5] =
    ["/usr/include", "/usr/lib", "/usr/lib64", "/usr/local/include", "/usr/local/lib"];

/// The bytes that the edits count in, by [`Edit::file`].
pub type Originals = HashMap<String, Vec<u8>>;

/// What one fix does to one function.
struct Job {
    /// The index of the finding, and of the fix in it.
    fix: (usize, usize),
    function: Definition,
    actions: Vec<Action>,
}

/// Sets the `edits` of each fix that has `changes`. If any change cannot be made, it sets `no_edit` instead.
pub fn fill(findings: &mut [Finding], sources: &mut Sources) -> Originals {
    let mut by_file: BTreeMap<(String, SourceLanguage), Vec<Job>> = BTreeMap::new();
    for (finding_index, Finding { fixes, module, .. }) in findings.iter_mut().enumerate() {
        for (fix_index, fix) in fixes.iter_mut().enumerate() {
            // Those of a stored report may be for another state of the file.
            (fix.edits, fix.no_edit) = (Vec::new(), None);
            for job in jobs(fix, (finding_index, fix_index)) {
                match own_file(&job.function, module, sources) {
                    Ok(file) => by_file.entry((file, job.function.language)).or_default().push(job),
                    Err(reason) => refuse(fix, &job.function, reason),
                }
            }
        }
    }
    let mut originals: Originals = Originals::new();
    let mut already_so: Vec<Job> = Vec::new();
    for ((file, language), jobs) in by_file {
        let source: Result<Source, Refusal> = parse(&file, language, sources, &mut originals);
        for job in jobs {
            let fix: &mut Fix = &mut findings[job.fix.0].fixes[job.fix.1];
            match source
                .as_ref()
                .map_err(|refusal| *refusal)
                .and_then(|it| it.edits(&job.function, &job.actions))
            {
                Ok(edits) => {
                    fix.edits.extend(edits.into_iter().map(|it| Edit::new(&file, it.bytes, it.text)))
                }
                Err(Refusal::AlreadySo) => already_so.push(job),
                Err(refusal) => refuse(fix, &job.function, &refusal.to_string()),
            }
        }
    }
    // A part that is done does not hold up the rest of a fix.
    for job in already_so {
        let fix: &mut Fix = &mut findings[job.fix.0].fixes[job.fix.1];
        if fix.edits.is_empty() {
            refuse(fix, &job.function, &Refusal::AlreadySo.to_string());
        }
    }
    findings.iter_mut().flat_map(|finding| &mut finding.fixes).for_each(settle);
    originals
}

fn jobs(fix: &Fix, index: (usize, usize)) -> Vec<Job> {
    let mut actions: BTreeMap<&Definition, Vec<Action>> = BTreeMap::new();
    for change in &fix.changes {
        actions.entry(&change.function).or_default().push(change.action.clone());
    }
    actions
        .into_iter()
        .map(|(function, actions)| Job { fix: index, function: function.clone(), actions })
        .collect()
}

fn refuse(fix: &mut Fix, function: &Definition, reason: &str) {
    fix.no_edit.get_or_insert_with(|| format!("`{}` is not edited: {reason}", function.name));
}

/// Leaves all of the edits or none. Instances of one generic function give the same edit, or else they clash.
fn settle(fix: &mut Fix) {
    fix.edits.sort();
    fix.edits.dedup();
    if fix.edits.windows(2).any(|pair| pair[0].file == pair[1].file && pair[1].start <= pair[0].end) {
        fix.no_edit.get_or_insert_with(|| "two of its changes are to the same place".to_owned());
    }
    if fix.no_edit.is_some() {
        fix.edits.clear();
    }
}

/// The name of the file that defines a function, if it is the user's to change.
fn own_file(function: &Definition, module: &str, sources: &mut Sources) -> Result<String, &'static str> {
    let mut at: Location = Location::default();
    (at.file, at.directory) = (function.file.clone(), function.directory.clone());
    let name: String =
        sources.find(&at, module).ok_or("its file is not among the project's sources")?.name().to_owned();
    let path: PathBuf = fs::canonicalize(&name).map_err(|_| "its file cannot be read")?;
    let is_under = |folder: &Path| fs::canonicalize(folder).is_ok_and(|folder| path.starts_with(folder));
    // `--source-root` also finds a file by the end of its path, so the recorded one counts too.
    if SYSTEM_FOLDERS.iter().any(|folder| path.starts_with(folder) || at.path().starts_with(folder)) {
        return Err("it is in a system header");
    }
    let downloads: Vec<PathBuf> = source_roots::cargo_downloads();
    // What marks a folder around the current one says nothing about the project in it.
    let current: PathBuf = env::current_dir().and_then(fs::canonicalize).unwrap_or_default();
    let is_marked = |marker: &str| {
        path.ancestors()
            .skip(1)
            .take_while(|folder| !current.starts_with(folder))
            .any(|it| it.join(marker).exists())
    };
    if downloads.iter().any(|folder| is_under(folder) || at.path().starts_with(folder))
        || is_marked(".cargo-checksum.json")
    {
        return Err("it is in a dependency");
    }
    if is_marked("CACHEDIR.TAG") {
        return Err("its file is generated by the build");
    }
    Ok(name)
}

fn parse(
    file: &str,
    language: SourceLanguage,
    sources: &mut Sources,
    originals: &mut Originals,
) -> Result<Source, Refusal> {
    if !originals.contains_key(file) {
        originals.insert(file.to_owned(), read(Path::new(file))?);
    }
    let bytes: &[u8] = &originals[file];
    let mut source: Source = Source::parse(bytes, language)?;
    if language != SourceLanguage::Rust {
        add_headers(&mut source, &std::path::absolute(file).unwrap_or_default(), bytes, sources);
    }
    Ok(source)
}

fn read(path: &Path) -> Result<Vec<u8>, Refusal> {
    if fs::metadata(path).is_ok_and(|metadata| metadata.len() > MAX_SOURCE_BYTES as u64) {
        return Err(Refusal::TooLarge);
    }
    fs::read(path).map_err(|_| Refusal::NotFound)
}

/// The compiler's search path is not known here. Most projects keep a header beside the file that includes it,
/// or in a folder above, or in `include` there.
fn add_headers(source: &mut Source, file: &Path, bytes: &[u8], sources: &mut Sources) {
    let mut pending: VecDeque<(PathBuf, Vec<String>)> =
        [(file.to_owned(), inlinewhy_edit::includes(bytes))].into();
    let mut seen: HashSet<PathBuf> = HashSet::from([file.to_owned()]);
    while let Some((includer, names)) = pending.pop_front() {
        for name in names.iter().take(MAX_HEADERS) {
            let mut folders =
                includer.ancestors().skip(1).flat_map(|folder| [folder.to_owned(), folder.join("include")]);
            let Some(path) = folders.find_map(|folder| sources.allowed(&folder.join(name))) else { continue };
            if seen.len() <= MAX_HEADERS
                && seen.insert(path.clone())
                && let Ok(bytes) = read(&path)
            {
                source.add_header(&bytes);
                pending.push_back((path, inlinewhy_edit::includes(&bytes)));
            }
        }
    }
}
