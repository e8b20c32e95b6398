//! Lines about the run, which are no part of its results.

use std::io::{self, Write};

use inlinewhy_report::text::printable;

pub fn print_error(message: &str) {
    print_status(&format!("error: {message}"));
}

pub fn print_status(message: &str) {
    // There is nowhere left to report a failure to.
    let _ = io::stderr().write_all(format!("{}\n", printable(message)).as_bytes());
}
