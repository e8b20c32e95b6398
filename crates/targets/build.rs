//! Packs `tables/*.txt` into the flat arrays that `src/table.rs` reads in place.
#![allow(clippy::print_stdout)]

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::error::Error;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;
type Set = BTreeSet<u16>;

/// The size of a `FeatureSet`.
const MAX_FEATURES: usize = 512;
/// A span is an offset above this many bits of length.
const LENGTH_BITS: u32 = 10;

struct Line<'t> {
    kind: &'t str,
    name: &'t str,
    versions: RangeInclusive<u32>,
    words: Vec<&'t str>,
}

fn parse(line: &str) -> Option<Line<'_>> {
    let mut words = line.split_ascii_whitespace();
    let (kind, name): (&str, &str) = (words.next()?, words.next()?);
    let (first, last): (&str, &str) = words.next()?.split_once('-')?;
    Some(Line { kind, name, versions: first.parse().ok()?..=last.parse().ok()?, words: words.collect() })
}

#[derive(Default)]
struct Packer {
    names: String,
    lists: Vec<u8>,
    rows: Vec<u8>,
    known_names: HashMap<String, u32>,
    known_lists: HashMap<Set, u32>,
}

fn span(offset: usize, length: usize) -> u32 {
    assert!(
        length < 1 << LENGTH_BITS && offset < 1 << (u32::BITS - LENGTH_BITS),
        "the tables outgrew a span"
    );
    (offset as u32) << LENGTH_BITS | length as u32
}

impl Packer {
    fn list(&mut self, set: Set) -> u32 {
        *self.known_lists.entry(set).or_insert_with_key(|set| {
            let offset: usize = self.lists.len() / 2;
            self.lists.extend(set.iter().flat_map(|index| index.to_le_bytes()));
            span(offset, set.len())
        })
    }

    fn row(&mut self, name: &str, values: [u32; 2]) {
        let name: u32 = *self.known_names.entry(name.into()).or_insert_with(|| {
            self.names += name;
            span(self.names.len() - name.len(), name.len())
        });
        self.rows.extend([name, values[0], values[1]].iter().flat_map(|word| word.to_le_bytes()));
    }

    fn next_row(&self) -> usize {
        self.rows.len() / 12
    }

    /// Packs each name with the releases that know it whole and as a prefix, and returns the Rust for the rows.
    fn name_list(&mut self, list: &str, lines: &[Line<'_>]) -> String {
        let mut names: BTreeMap<&str, [u32; 2]> = BTreeMap::new();
        for line in lines {
            let releases: &mut u32 =
                &mut names.entry(line.name).or_default()[usize::from(line.kind == "prefix")];
            line.versions.clone().for_each(|llvm| *releases |= 1 << (llvm % u32::BITS));
        }
        let first: usize = self.next_row();
        names.into_iter().for_each(|(name, releases)| self.row(name, releases));
        format!("const {}: Range<u32> = {first}..{};\n", list.to_uppercase(), self.next_row())
    }

    /// Packs the lines of one back end and release, and returns the Rust for its `Table`.
    fn table(&mut self, backend: &str, llvm: u32, lines: &[&Line<'_>]) -> String {
        let of_kind = |kind: &str| -> BTreeMap<&str, &[&str]> {
            lines.iter().filter(|line| line.kind == kind).map(|line| (line.name, &line.words[..])).collect()
        };
        let (features, tunings) = (of_kind("feature"), of_kind("tune"));
        assert!(features.len() <= MAX_FEATURES, "{backend} outgrew FeatureSet");
        let index: HashMap<&str, u16> = features.keys().copied().zip(0..).collect();
        let closure = |roots: &[&str]| -> Set {
            let (mut set, mut pending): (Set, Vec<&str>) = (Set::new(), roots.to_vec());
            while let Some(name) = pending.pop() {
                if set.insert(index[name]) {
                    pending.extend(&features[name][1..]);
                }
            }
            set
        };
        let implied: Vec<Set> = features.keys().map(|name| closure(&[name])).collect();
        let mut implying: Vec<Set> = vec![Set::new(); features.len()];
        for (feature, set) in (0..).zip(&implied) {
            set.iter().for_each(|&other| _ = implying[usize::from(other)].insert(feature));
        }

        let first_feature: usize = self.next_row();
        for ((name, implied), implying) in features.keys().zip(implied).zip(implying) {
            let lists: [u32; 2] = [self.list(implied), self.list(implying)];
            self.row(name, lists);
        }
        let first_cpu: usize = self.next_row();
        let (mut capabilities, mut tuning): (Set, Set) = Default::default();
        for (name, roots) in of_kind("cpu") {
            let sets: [Set; 2] = [closure(roots), closure(tunings.get(name).copied().unwrap_or_default())];
            capabilities.extend(&sets[0]);
            tuning.extend(&sets[1]);
            let lists: [u32; 2] = sets.map(|set| self.list(set));
            self.row(name, lists);
        }
        let [ignored, inverse, equal]: [u32; 3] = ["ignored", "inverse", "equal"].map(|class| {
            self.list(
                features.iter().filter(|(_, words)| words[0] == class).map(|(name, _)| index[name]).collect(),
            )
        });
        let tuning: u32 = self.list(&tuning - &capabilities);
        let policy: &str = match of_kind("backend")["policy"] {
            ["anything"] => "Anything",
            ["same-text"] => "SameText",
            _ => "Features",
        };
        format!(
            "Table {{ arch: Arch::{backend}, llvm: {llvm}, policy: Policy::{policy}, \
             features: {first_feature}..{first_cpu}, processors: {first_cpu}..{}, ignored: Span({ignored}), \
             inverse: Span({inverse}), equal: Span({equal}), tuning: Span({tuning}) }},\n",
            self.next_row()
        )
    }
}

fn lines<'t>(name: &str, text: &'t str) -> Result<Vec<Line<'t>>> {
    let lines = text.lines().filter(|line| !line.starts_with('#'));
    lines
        .map(|line| parse(line).ok_or_else(|| format!("tables/{name}.txt: bad line: {line}").into()))
        .collect()
}

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=tables");
    let read = |name: &str| fs::read_to_string(Path::new("tables").join(name.to_lowercase() + ".txt"));
    let mut packer: Packer = Packer::default();
    let mut code: String = "static TABLES: &[Table] = &[\n".into();
    let backends: &str =
        "AArch64 Amdgpu Arm Bpf Hexagon LoongArch Mips Nvptx PowerPc RiscV Sparc SpirV SystemZ Wasm X86";
    for backend in backends.split(' ') {
        let text: String = read(backend)?;
        let lines: Vec<Line<'_>> = lines(backend, &text)?;
        for llvm in lines.iter().filter(|line| line.kind == "backend").flat_map(|line| line.versions.clone())
        {
            let current: Vec<&Line<'_>> = lines.iter().filter(|line| line.versions.contains(&llvm)).collect();
            code += &packer.table(backend, llvm, &current);
        }
    }
    code += "];\n";
    for list in ["library", "intrinsics"] {
        code += &packer.name_list(list, &lines(list, &read(list)?)?);
    }

    let out: PathBuf = env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?.into();
    fs::write(out.join("tables.rs"), code)?;
    fs::write(out.join("names.txt"), packer.names)?;
    fs::write(out.join("lists.bin"), packer.lists)?;
    Ok(fs::write(out.join("rows.bin"), packer.rows)?)
}
