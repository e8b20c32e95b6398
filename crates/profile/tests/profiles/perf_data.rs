use inlinewhy_profile::Profile;
use object::Object;

use crate::{Folder, calls, data, text, weights};

fn read(name: &str) -> Profile {
    Folder::with_program().read(&data(name)).unwrap()
}

fn build_id() -> Vec<u8> {
    object::File::parse(&*data("demo.bin")).unwrap().build_id().unwrap().unwrap().to_vec()
}

fn replaced(bytes: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    let found = Vec::from_iter(memchr::memmem::find_iter(&bytes, old));
    assert!(!found.is_empty());
    found.into_iter().for_each(|at| bytes[at..at + old.len()].copy_from_slice(new));
    bytes
}

#[test]
fn each_function_has_the_weight_that_perf_script_gives_it() {
    for name in ["flat", "frames", "dwarf", "zstd", "pipe"] {
        let (ours, perf) = (read(&format!("{name}.bin")), text(data(&format!("{name}.txt"))));
        assert_eq!(
            (ours.total, ours.samples, &ours.event),
            (perf.total, perf.samples, &perf.event),
            "{name}"
        );
        assert_eq!(weights(&ours), weights(&perf), "{name}");
        assert_eq!(ours.functions[0].file.as_deref(), Some("/src/demo.c"), "{name}");
        assert_eq!(ours.calls.is_empty(), name == "flat");
    }
}

#[test]
fn copied_stacks_give_every_caller_and_its_line() {
    let profile = read("dwarf.bin");
    assert_eq!(calls(&profile)["framed>leaf@6"], weights(&profile)["leaf"]);
    assert_eq!(calls(&profile)["outer>framed@8"], weights(&profile)["framed"]);
}

#[test]
fn frame_pointers_give_no_caller_to_a_function_without_a_frame() {
    assert!(calls(&text(data("frames.txt"))).contains_key("outer>leaf"), "perf's own stacks skip `framed`");
    assert_eq!(Vec::from_iter(calls(&read("frames.bin")).into_keys()), ["outer>framed@8"]);
}

#[test]
fn a_missing_program_is_named() {
    let error = Folder::empty().read(&data("flat.bin")).unwrap_err().to_string();
    assert!(error.starts_with("/tmp/inlinewhy-demo/demo is missing or unreadable"), "{error}");
}

#[cfg(unix)]
#[test]
fn a_rebuilt_program_is_named_unless_perf_kept_the_old_one() {
    let folder =
        Folder(tempfile::Builder::new().prefix("inlinewhy-").rand_bytes(4).tempdir_in("/tmp").unwrap());
    let here = folder.0.path().to_str().unwrap().as_bytes();
    let moved = replaced(&data("flat.bin"), b"/tmp/inlinewhy-demo", here);
    folder.write("demo", &replaced(&data("demo.bin"), &build_id(), &[7; 20]));
    let error = folder.read(&moved).unwrap_err().to_string();
    assert!(error.contains("/demo was rebuilt after the run"), "{error}");

    let id = String::from_iter(build_id().iter().map(|byte| format!("{byte:02x}")));
    folder.write(&format!("cache/.build-id/{}/{}/elf", &id[..2], &id[2..]), &data("demo.bin"));
    let (profile, cache) = (folder.0.path().join("perf.data"), folder.0.path().join("cache"));
    let kept = inlinewhy_profile::read_with_cache(&profile, Some(&cache)).unwrap();
    assert_eq!(weights(&kept), weights(&read("flat.bin")));
}

#[test]
fn a_stripped_program_needs_the_debug_file_that_it_links_to() {
    let folder = Folder::empty();
    folder.write("demo", &data("stripped.bin"));
    folder.write("debug.bin", &replaced(&data("debug.bin"), &build_id(), &[7; 20]));
    let error = folder.read(&data("dwarf.bin")).unwrap_err().to_string();
    assert!(error.contains("demo has no symbols"), "{error}");
    folder.write("debug.bin", &data("debug.bin"));
    assert_eq!(folder.read(&data("dwarf.bin")).unwrap(), read("dwarf.bin"));
}

#[test]
fn a_recording_that_was_killed_says_so() {
    // perf writes the size of its data last.
    let mut bytes = data("flat.bin");
    bytes[48..56].fill(0);
    let error = Folder::with_program().read(&bytes).unwrap_err().to_string();
    assert!(error.contains("`perf record` has not finished"), "{error}");
}
