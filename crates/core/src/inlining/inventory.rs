//! The records of a whole build, and where in them a module or a function of another build is.

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::key::Key;
use super::packed::InliningRecord;
use super::record::{Function, Record, Traits};

/// No word of a file's own name is this long and all hexadecimal.
const MIN_HASH_LENGTH: usize = 8;

/// The [`InliningRecord`]s of a build. They are unpacked only once one of another build differs from them all.
#[derive(Debug, Default)]
pub struct Inventory {
    /// Each with the name of its module.
    packed: Vec<(String, InliningRecord)>,
    distinct: FxHashSet<u64>,
    index: OnceLock<Index>,
}

#[derive(Debug, Default)]
pub(super) struct Index {
    pub modules: Vec<Entry>,
    /// Sorted: a key, the position of a module, and that of a function in it.
    functions: Vec<(Key, u32, u32)>,
    /// By their source, and by their own last word.
    by_name: FxHashMap<String, Vec<u32>>,
    /// The calls that stay in all modules, to each function that is not private to its file.
    calls: FxHashMap<Key, u32>,
    unreadable: Vec<String>,
}

#[derive(Debug)]
pub(super) struct Entry {
    pub name: String,
    pub record: Record,
}

/// A function, and the record that has it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Located<'r> {
    pub module: u32,
    pub record: &'r Record,
    pub function: &'r Function,
}

impl Inventory {
    /// Takes each record with the name of its module.
    pub fn new(records: impl IntoIterator<Item = (String, InliningRecord)>) -> Self {
        let packed: Vec<(String, InliningRecord)> = records.into_iter().collect();
        Self {
            distinct: packed.iter().map(|(_, record)| digest(record)).collect(),
            packed,
            index: OnceLock::new(),
        }
    }

    /// Whether it has no record.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.packed.is_empty()
    }

    /// The modules whose records were needed, and are damaged or from a later version.
    #[must_use]
    pub fn unreadable(&self) -> &[String] {
        self.index.get().map_or(&[], |index| &index.unreadable)
    }

    pub(super) fn has(&self, record: &InliningRecord) -> bool {
        self.distinct.contains(&digest(record))
    }

    pub(super) fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let mut index: Index = Index::default();
            for (name, packed) in &self.packed {
                match packed.unpack() {
                    Some(record) => index.add(name, record),
                    None => index.unreadable.push(name.clone()),
                }
            }
            index.functions.sort_unstable();
            index
        })
    }
}

fn digest(record: &InliningRecord) -> u64 {
    let mut hasher: xxhash_rust::xxh3::Xxh3Default = Default::default();
    std::hash::Hash::hash(record, &mut hasher);
    hasher.digest()
}

impl Function {
    /// Whether a function of the same name in another file is a different one. A `static inline` function is
    /// taken to be from a header.
    pub(super) fn is_private(&self) -> bool {
        self.has(Traits::LOCAL)
            && !self.traits.intersects(Traits::RUST | Traits::HINT | Traits::ALWAYS_INLINE)
    }
}

impl Index {
    fn add(&mut self, name: &str, record: Record) {
        let module: u32 = self.modules.len() as u32;
        for (function, position) in record.functions.iter().zip(0..) {
            self.functions.push((function.key, module, position));
            for (callee, calls) in record.callees(function).filter(|(callee, _)| !callee.is_private()) {
                let total: &mut u32 = self.calls.entry(callee.key).or_default();
                *total = total.saturating_add(calls.all);
            }
        }
        lookup_names(name, &record)
            .for_each(|it| self.by_name.entry(it.to_owned()).or_default().push(module));
        self.modules.push(Entry { name: name.to_owned(), record });
    }

    /// Every definition and declaration of a function.
    pub(super) fn all(&self, key: Key) -> impl Iterator<Item = Located<'_>> + Clone {
        let first: usize = self.functions.partition_point(|it| it.0 < key);
        self.functions[first..].iter().take_while(move |it| it.0 == key).map(|&(_, module, position)| {
            let record: &Record = &self.modules[module as usize].record;
            Located { module, record, function: &record.functions[position as usize] }
        })
    }

    /// The body that a declaration stands for.
    pub(super) fn definition(&self, key: Key) -> Option<Located<'_>> {
        self.all(key).find(|it| it.function.has(Traits::DEFINED) && !it.function.is_private())
    }

    pub(super) fn calls_to(&self, key: Key) -> u32 {
        self.calls.get(&key).copied().unwrap_or(0)
    }

    /// The modules that a module of another build corresponds to, sorted: of those from its source, the ones
    /// whose paths end most like its own. The codegen units of a crate are all alike.
    pub(super) fn counterparts(&self, name: &str, record: &Record) -> Vec<u32> {
        let mut found: Vec<u32> =
            lookup_names(name, record).filter_map(|it| self.by_name.get(it)).flatten().copied().collect();
        if self.modules.len() == 1 {
            found.push(0);
        }
        found.retain(|&it| self.modules[it as usize].record.header.target == record.header.target);
        found.sort_unstable();
        found.dedup();
        let likeness = |&module: &u32| {
            let other: &Entry = &self.modules[module as usize];
            (other.record.header.source == record.header.source, likeness(name, &other.name, record))
        };
        let best: Option<(bool, usize)> = found.iter().map(likeness).max();
        found.retain(|it| Some(likeness(it)) == best);
        found
    }

    /// Whether another module here has a better claim than `name` to be what `earlier` has become.
    pub(super) fn has_better_heir(&self, earlier: &str, name: &str, source: &str) -> bool {
        let same = || self.by_name.get(source).into_iter().flatten().map(|&it| &self.modules[it as usize]);
        same().find(|own| own.name == name).is_some_and(|own| {
            let claim = |it: &Entry| likeness(earlier, &it.name, &own.record);
            let own_claim: usize = claim(own);
            same().any(|other| {
                other.record.header.target == own.record.header.target && claim(other) > own_claim
            })
        })
    }
}

fn lookup_names<'a>(name: &'a str, record: &'a Record) -> impl Iterator<Item = &'a str> {
    let file: &str = name.rsplit(['/', '\\', '(']).next().unwrap_or(name);
    [&*record.header.source, file].into_iter().filter(|it| !it.is_empty())
}

/// How many words two paths share at their ends, leaving out those that a rebuild changes.
fn likeness(one: &str, other: &str, record: &Record) -> usize {
    let lasts = |word: &&str| {
        let is_hash: bool = word.len() >= MIN_HASH_LENGTH && word.bytes().all(|it| it.is_ascii_hexdigit());
        let is_unit: bool = record.header.is_rust && word.bytes().all(|it| it.is_ascii_digit());
        !word.is_empty() && !is_hash && !is_unit
    };
    // The version in a folder's name does count.
    let words = |path| {
        let (folder, file): (&str, &str) = str::rsplit_once(path, ['/', '\\']).unwrap_or(("", path));
        file.rsplit(['.', '-', '(', ')', ' ']).filter(lasts).chain(folder.rsplit(['/', '\\']))
    };
    words(one).zip(words(other)).take_while(|(one, other)| one == other).count()
}
