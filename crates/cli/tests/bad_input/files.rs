//! What a file system does to a run.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::refusal;
use crate::support::{Folder, fixture};

#[test]
fn a_file_that_a_build_keeps_rewriting_is_judged_or_named() {
    let (folder, is_done) = (Folder::new(), AtomicBool::new(false));
    let bitcode = fixture("corpus/avx512-closure/after.bc");
    folder.write("a.bc", &bitcode);
    let whole = folder.capped("edges a.bc");
    let runs = std::thread::scope(|scope| {
        scope.spawn(|| {
            let mut random = fastrand::Rng::with_seed(5);
            while !is_done.load(Ordering::Relaxed) {
                folder.write("a.bc", &bitcode[..random.usize(..bitcode.len() * 2).min(bitcode.len())]);
            }
        });
        let runs = scope.spawn(|| Vec::from_iter((0..20).map(|_| folder.capped("edges a.bc")))).join();
        is_done.store(true, Ordering::Relaxed);
        runs.unwrap()
    });
    for run in runs {
        assert!(run == whole || run.status == 2 && run.stderr.starts_with("error: a.bc: "), "{run:?}");
    }
}

#[test]
fn an_unreadable_folder_or_file_is_named_and_the_rest_is_reported() {
    let folder = Folder::new();
    for name in ["in/good.ll", "in/shut/a.ll", "in/shut.ll"] {
        folder.write(name, refusal("f", "g", "a.c"));
    }
    // Root reads anything, until it gives that up.
    let plain = "$([ $(id -u) = 0 ] && echo setpriv --bounding-set=-dac_override,-dac_read_search)";
    let run = folder.shell(&format!("chmod 0 in/shut in/shut.ll; {plain} \"$0\" check in --all"));
    folder.shell("chmod 700 in/shut");
    assert_eq!(run.stderr, "error: in/shut: permission denied\nerror: in/shut.ll: permission denied\n");
    assert!(run.status == 2 && run.stdout.contains("in 1 module"), "{run:?}");
}

#[test]
fn a_full_disk_is_an_error_and_spares_the_earlier_report() {
    let folder = Folder::new();
    folder.write("a.ll", refusal("f", "g", "a.c"));
    folder.write("a.log", fixture("crates/remarks/tests/data/misses.log"));
    folder.write("out/report", "earlier");
    for command in [
        "check a.ll --all",
        "scan a.ll --no-cache --format html",
        "check a.ll --format sarif",
        "check a.ll --format json",
        "edges a.ll",
        "triage a.log",
        "rules",
    ] {
        let run = folder.capped(&format!("{command} > /dev/full"));
        assert_eq!(
            (run.status, &*run.stderr),
            (2, "error: cannot write standard output: no space left on device\n")
        );
        // A limit on the size of files fails a write as a full disk does.
        let run =
            folder.shell(&format!("trap '' XFSZ; ulimit -f 0; inlinewhy {command} --output out/report"));
        assert_eq!((run.status, &*run.stderr), (2, "error: cannot write out/report: file too large\n"));
        assert_eq!(fs::read_to_string(folder.path("out/report")).unwrap(), "earlier");
        assert_eq!(fs::read_dir(folder.path("out")).unwrap().count(), 1);
    }
    assert_eq!(folder.capped("check missing.bc 2> /dev/full").status, 2);
}

#[test]
fn names_need_not_be_utf_8() {
    let folder = Folder::new();
    folder.write(OsStr::from_bytes(b"in/caf\xE9/\xFF.ll"), refusal("f\\FF", "g\\C0", "caf\\E9.c"));
    folder.write(OsStr::from_bytes(b"in/caf\xE9/\xFE.log"), fixture("crates/remarks/tests/data/misses.log"));
    for command in
        ["check in", "check in/*/*.ll", "explain in", "scan in", "scan in", "triage in/*/*.log --ir in"]
    {
        let report = folder.capped(&format!("{command} --all --format json")).json();
        assert!(report["errors"][0].is_null() && report["summary"]["modules"] == 1, "{command}: {report}");
    }
    let run = folder
        .shell("cd in/*; inlinewhy check *.ll --all -o \"$(printf '\\375')\"; cat \"$(printf '\\375')\"");
    assert!(run.stderr.is_empty() && run.stdout.contains("g\u{FFFD}"), "{run:?}");
}

#[test]
fn a_path_in_debug_information_reaches_nothing_outside_the_roots() {
    let folder = Folder::new();
    for name in ["outside.c", "project/.hidden/a.c", "project/inside.c"] {
        folder.write(name, "the source line");
    }
    folder.shell("cd project; mkdir .git; mkfifo pipe.c; ln -s ../outside.c link.c; ln -s /dev/zero zero.c");
    let is_quoted = |file: &str| {
        folder.write("project/a.ll", refusal("f", "g", file));
        let both = "cd project; inlinewhy check a.ll --all; inlinewhy check a.ll --all --format html";
        folder.shell(both).stdout.contains("the source line")
    };
    assert!(is_quoted("inside.c"));
    let absolute = folder.path("outside.c").display().to_string();
    for file in
        ["../outside.c", &absolute, "outside.c", "link.c", ".hidden/a.c", "pipe.c", "zero.c", "/dev/zero"]
    {
        assert!(!is_quoted(file), "{file}");
    }
}

#[test]
fn no_pipe_or_device_that_an_input_names_is_read() {
    let folder = Folder::new();
    folder.write("in/good.bc", fixture("corpus/avx512-closure/after.bc"));
    folder.shell("mkfifo pipe in/pipe.bc in/pipe.opt.yaml in/split.o; ln -s /dev/zero in/zero.ll");
    let mut archive = format!("!<thin>\n{:<48}{:<10}`\n../pipe/\n/dev/zero/\n", "//", 20);
    archive.extend(["/0", "/9"].map(|name| format!("{name:<48}{:<10}`\n", 8)));
    folder.write("in/thin.a", archive);
    let report = folder.capped("check in --format json").json();
    assert!(report["summary"]["modules"] == 1 && report["errors"].to_string().contains("thin.a"), "{report}");
    // This record looks for its strings in `split.o`.
    folder.write("in/split.opt.bitstream", fixture("crates/remarks/tests/data/split.opt.bitstream"));
    assert!(folder.capped("triage in").stderr.contains("has no strings"));
}
