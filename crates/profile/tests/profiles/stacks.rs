//! The output of `perf script`, and folded stacks.

use crate::{calls, data, map, refusal, text, weights};

#[test]
fn every_spelling_of_one_recording_has_the_same_samples() {
    for name in ["frames.txt", "few-fields.txt", "more-fields.txt", "folded.txt"] {
        let profile = text(data(name));
        let period = profile.total / profile.samples;
        assert_eq!(weights(&profile), [("framed", 11 * period), ("leaf", 15 * period)].into(), "{name}");
        let line = if name == "more-fields.txt" { "@8" } else { "" };
        assert_eq!(calls(&profile)[&format!("outer>framed{line}")], 10 * period, "{name}");
    }
}

#[test]
fn an_inlined_frame_is_part_of_its_function() {
    let profile = text(data("dwarf.txt"));
    assert_eq!(calls(&profile)["outer>framed"], weights(&profile)["framed"]);
    assert!(profile.functions.iter().all(|it| it.name != "wrap"));
}

#[test]
fn names_may_hold_spaces_and_parentheses() {
    let profile = text(
        "Web Content 7/8 [001] 1.5: 30 cycles:u: \n\
         \t  1a0 std::map<int, int>::at(int const&) const+0x1c (/opt/my app (x86)/app)\n\
         \t  2b0 (anonymous namespace)::run+0x8 (/opt/my app (x86)/app)\n\n",
    );
    assert_eq!(
        calls(&profile),
        map([("(anonymous namespace)::run>std::map<int, int>::at(int const&) const", 30)])
    );
    assert_eq!(profile.functions[0].object.as_deref(), Some("/opt/my app (x86)/app"));
}

#[test]
fn the_kernel_counts_for_the_total_alone() {
    let script = text(
        "app 7 1.5: 30 cycles: ffffffff81000000 read+0x1 ([kernel.kallsyms])\n\
         app 7 1.6: 10 cycles: 401000 read+0x1 (/bin/app)\n",
    );
    for profile in [script, text("main;read;read_[k] 30\nmain;read 10\n")] {
        assert_eq!((profile.total, weights(&profile)), (40, [("read", 10)].into()));
    }
}

#[test]
fn of_several_events_the_one_about_time_counts() {
    let faults = "app 7 1.4: 5 page-faults: 401000 g (/bin/app)\n";
    let cycles = "app 7 1.5: 30 cpu_core/cycles/P: 402000 f (/bin/app)\n\
                  app 7 1.6: 10 cpu_atom/cycles/P: 402000 f (/bin/app)\n";
    let profile = text([faults, cycles, faults].concat());
    assert_eq!((profile.event.as_deref(), weights(&profile)), (Some("cycles"), [("f", 40)].into()));
    assert!(refusal(faults).contains("`page-faults` do not say where time goes"));
}

#[test]
fn folded_frames_lose_what_their_tools_add() {
    let profile = text("app`main+0x1c;app`f;g_[i] 3\napp`main;[libz.so] 2\n");
    assert_eq!(calls(&profile), map([("main>f", 3)]));
    assert_eq!((profile.total, profile.gaps[0].object.as_str()), (5, "libz.so"));
}

#[test]
fn a_command_s_name_is_no_caller() {
    let profile = text("app;f 3\napp;g 2\n");
    assert_eq!((profile.calls.len(), weights(&profile)), (0, [("f", 3), ("g", 2)].into()));
}
