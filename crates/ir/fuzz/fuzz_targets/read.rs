//! Any bytes give modules whose ids are all valid, or a one-line error. The seeds choose the parser:
//! bitcode, text or a container.
#![no_main]

use inlinewhy_ir::{Error, Member};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let check = |error: Error| assert!(!error.to_string().contains(char::is_control));
    _ = inlinewhy_ir::sniff(bytes);
    match inlinewhy_ir::find(bytes.to_vec()) {
        Ok(contents) => {
            for module in contents.members.iter().map(Member::read) {
                module.map_or_else(check, |module| drop(module.dump().to_string()));
            }
        }
        Err(error) => check(error),
    }
});
