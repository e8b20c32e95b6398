//! The readers, on what perf and valgrind wrote for `data/demo.c`, and on small profiles written here.

mod callgrind;
mod damage;
mod perf_data;
mod stacks;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use inlinewhy_profile::{Error, FunctionId, Profile};
use tempfile::TempDir;

fn data(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(name)).unwrap()
}

fn text(text: impl AsRef<[u8]>) -> Profile {
    inlinewhy_profile::read_text(text.as_ref()).unwrap()
}

fn refusal(text: impl AsRef<[u8]>) -> String {
    inlinewhy_profile::read_text(text.as_ref()).unwrap_err().to_string()
}

/// A folder to which a profile was copied. The one in which it was recorded is gone.
struct Folder(TempDir);

impl Folder {
    fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn with_program() -> Self {
        let folder = Self::empty();
        folder.write("demo", &data("demo.bin"));
        folder
    }

    fn write(&self, name: &str, bytes: &[u8]) -> PathBuf {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    }

    fn read(&self, profile: &[u8]) -> Result<Profile, Error> {
        inlinewhy_profile::read(&self.write("perf.data", profile))
    }
}

fn weights(profile: &Profile) -> BTreeMap<&str, u64> {
    profile.functions.iter().filter(|it| it.weight > 0).map(|it| (it.name.as_str(), it.weight)).collect()
}

/// Each as `caller>callee`, with `@line` if it has one, and its count or else its weight.
fn calls(profile: &Profile) -> BTreeMap<String, u64> {
    let name = |id: FunctionId| &profile.functions[id.0 as usize].name;
    let mut calls = BTreeMap::new();
    for call in &profile.calls {
        let line = call.place.as_ref().map(|it| format!("@{}", it.line)).unwrap_or_default();
        let key = format!("{}>{}{line}", name(call.caller), name(call.callee));
        *calls.entry(key).or_default() += call.count.unwrap_or(call.weight);
    }
    calls
}

fn map<const N: usize>(pairs: [(&str, u64); N]) -> BTreeMap<String, u64> {
    pairs.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}
