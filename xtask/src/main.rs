//! Project chores that need real compilers: `cargo xtask --help`.
#![allow(clippy::print_stdout, clippy::print_stderr)]

fn main() {}
