//! A module imports only from those that its crate's root declares before it.

use std::fs;
use std::path::{Path, PathBuf};

fn files(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.is_file().then(|| path.to_owned())),
    }
}

/// The words that follow each `crate::`. A re-export and a comment are no import.
fn imports(text: &str) -> Vec<String> {
    let code =
        text.lines().map(str::trim).filter(|line| !line.starts_with("//") && !line.starts_with("pub use"));
    let first_word = |path: &str| path.chars().take_while(|&c| c.is_alphanumeric() || c == '_').collect();
    code.flat_map(|line| line.split("crate::").skip(1)).map(first_word).collect()
}

fn upward_imports(root: &str) -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(root);
    let text = fs::read_to_string(&root).unwrap();
    let layers: Vec<&str> = (text.lines())
        .filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod ")?.strip_suffix(';'))
        .collect();
    assert!(layers.len() > 5);
    let mut faults = Vec::new();
    for (index, layer) in layers.iter().enumerate() {
        let folder = root.with_file_name(layer);
        for file in [files(&folder), files(&folder.with_extension("rs"))].concat() {
            // Anything that is no module comes through the root, which would hide its layer.
            let is_upward = |name: &&String| !layers[..=index].contains(&name.as_str());
            let text = fs::read_to_string(&file).unwrap();
            faults.extend(
                imports(&text).iter().filter(is_upward).map(|name| format!("{}: {name}", file.display())),
            );
        }
    }
    faults
}

#[test]
fn the_library_imports_downwards() {
    assert_eq!(upward_imports("src/lib.rs"), [""; 0]);
}

#[test]
fn the_command_line_imports_downwards() {
    assert_eq!(upward_imports("../cli/src/main.rs"), [""; 0]);
}
