use inlinewhy_profile::Measure;

use crate::{calls, data, map, refusal, text, weights};

#[test]
fn every_layout_has_the_counts_of_the_source() {
    for name in ["callgrind.txt", "callgrind-all.txt", "callgrind-parts.txt"] {
        let profile = text(data(name));
        assert_eq!((profile.measure, profile.total), (Measure::Instructions, 156_000_015), "{name}");
        // Seven instructions, twice in each of four million rounds.
        assert_eq!(weights(&profile)["leaf"], 7 * 8_000_000, "{name}");
        let expected =
            [("(below main)>outer@19", 1), ("outer>framed@8", 4_000_000), ("framed>leaf@6", 8_000_000)];
        assert_eq!(calls(&profile), map(expected), "{name}");
    }
}

#[test]
fn a_callee_s_weight_is_shared_out_by_count() {
    let profile = text("events: Ir\nfn=a\ncfn=f\ncalls=3 1\n1 0\nfn=b\ncfn=f\ncalls=1 1\n2 0\nfn=f\n1 40\n");
    assert_eq!(Vec::from_iter(profile.calls.iter().map(|it| it.weight)), [30, 10]);
}

#[test]
fn a_call_in_inlined_code_is_in_that_file() {
    let profile = text("events: Ir\nfl=a.c\nfn=a\n1 1\nfi=a.h\ncfi=b.c\ncfn=f\ncalls=3 1\n+6 9\n");
    let place = profile.calls[0].place.as_ref().unwrap();
    assert_eq!((&*place.file, place.line), ("a.h", 7));
    assert_eq!(profile.functions[1].file.as_deref(), Some("b.c"));
}

#[test]
fn a_depth_of_recursion_is_dropped_and_a_lifetime_is_not() {
    let profile = text("events: Ir\nfn=f\n1 1\nfn=f'2\n1 2\nfn=g<for<'a> fn(&'a u8)>'f\n1 4\n");
    assert_eq!(weights(&profile), [("f", 3), ("g<for<'a> fn(&'a u8)>", 4)].into());
}

#[test]
fn what_cannot_be_ranked_says_why() {
    for (profile, cause) in [
        ("events: Ir\nob=/bin/app\nfn=0x0000000000401000\n0 99\n", "/bin/app has no symbols"),
        ("events: Ir\nob=???\nfn=0x0000000000401000\n0 99\n", "names no function"),
        ("events: Dr\nfn=f\n1 1\n", "no count of instructions"),
        ("desc: I1 cache\nevents: Ir\nfl=a.c\nfn=f\n1 1\nsummary: 1\n", "cachegrind"),
        ("events: Ir\nfn=f\n1 1\ntotals: 2\n", "line 4 is not the sum"),
        ("events: Ir\nfn=(7)\n1 1\n", "line 2 is not the number of an earlier name"),
    ] {
        assert!(refusal(profile).contains(cause), "{}", refusal(profile));
    }
}

#[test]
fn runs_of_one_kind_add_up() {
    let run = text(data("callgrind.txt"));
    let both = inlinewhy_profile::sum(vec![run.clone(), run.clone()]).unwrap();
    assert_eq!((both.total, calls(&both)["outer>framed@8"]), (2 * run.total, 8_000_000));
    let mixed = inlinewhy_profile::sum(vec![run, text(data("flat.txt"))]).unwrap_err().to_string();
    assert!(mixed.contains("`cpu-clock` samples cannot be added to one of counted instructions"), "{mixed}");
}
