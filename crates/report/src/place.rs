//! Where a finding is, as a code host wants it: by a path from the top of the repository.

use std::path::Path;
use std::rc::Rc;

use crate::human::excerpt::is_plausible;
use crate::{Finding, Location, SourceFile, Sources};

#[derive(Debug)]
pub(crate) struct Place {
    /// With forward slashes; absolute only when the file is outside the repository.
    pub path: String,
    /// From 1.
    pub line: u32,
    /// In UTF-16 units from 1, where compilers count bytes.
    pub column: Option<u32>,
}

impl Place {
    /// The first call site; without one, a labelled function; and without debug information, the input.
    pub fn of_finding(finding: &Finding, sources: &mut Sources) -> Place {
        let mut labelled = finding.labels.iter().filter_map(|label| label.location.as_ref());
        match finding.locations.first().or_else(|| labelled.next()).filter(|at| !at.file.is_empty()) {
            Some(at) => Place::of(at, finding, sources),
            None => {
                let input: &Path = Path::new(finding.file());
                Place { path: slashed(&sources.in_repository(input)), line: 1, column: None }
            }
        }
    }

    pub fn of(at: &Location, finding: &Finding, sources: &mut Sources) -> Place {
        let file: Option<Rc<SourceFile>> =
            sources.find(at, &finding.module).filter(|file| is_plausible(file, at, finding));
        let path: String = slashed(&match &file {
            Some(file) => sources.in_repository(Path::new(file.name())),
            // It was built elsewhere, most likely from the top of its own checkout.
            None if Path::new(&at.file).is_relative() && Sources::has_moved(at) => at.file.clone().into(),
            None if at.path().is_relative() => at.path(),
            None => sources.in_repository(&at.path()),
        });
        let column: Option<u32> = at.column.checked_sub(1).filter(|_| at.line > 0).map(|offset| {
            let before: Option<&str> =
                file.as_ref().and_then(|file| file.line(at.line)?.get(..offset as usize));
            before.map_or(offset, |text| text.encode_utf16().count() as u32) + 1
        });
        Place { path, line: at.line.max(1), column }
    }
}

fn slashed(path: &Path) -> String {
    path.strip_prefix(".").unwrap_or(path).to_string_lossy().replace('\\', "/")
}
