//! `--hotness` and PGO counts, on IR and profiles that are written here.

#[path = "../support/mod.rs"]
mod support;

mod fixing;
mod ranking;

/// A callgrind file, from each function's own instructions and each call's count.
fn callgrind(functions: &[(&str, u64)], calls: &[(&str, &str, u64)]) -> String {
    let mut text = "# callgrind format\nversion: 1\npositions: line\nevents: Ir\n\nfl=???\n".to_owned();
    for (name, instructions) in functions {
        text += &format!("fn={name}\n0 {instructions}\n");
        for (_, callee, count) in calls.iter().filter(|call| call.0 == *name) {
            text += &format!("cfn={callee}\ncalls={count} 0\n0 {count}\n");
        }
    }
    format!("{text}\ntotals: {}\n", functions.iter().map(|it| it.1).sum::<u64>())
}
