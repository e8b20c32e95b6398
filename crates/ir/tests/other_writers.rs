//! Bitcode that LLVM reads but no release of today writes.

mod writer;

use inlinewhy_ir::{Callee, Error, Module, read};
use writer::Bits;

const ARRAY: u64 = 3;
const CHAR6: u64 = 4;

/// Defines an abbreviation of a literal code and then operands with these encodings.
fn abbreviate(bits: &mut Bits, code: u64, encodings: &[u64]) {
    bits.fixed(2, 3);
    bits.variable(1 + encodings.len() as u64, 5);
    bits.fixed(1, 1);
    bits.variable(code, 8);
    encodings.iter().for_each(|encoding| bits.fixed(encoding << 1, 4));
}

/// Type 0 is `void`, 1 is `void ()`, 2 is `ptr` and 3 is `i32`.
fn module(fill: impl FnOnce(&mut Bits)) -> Result<Module, Error> {
    let bytes = writer::file(|file| {
        file.block(8, |module| {
            module.record(1, &[2]);
            module.block(17, |types| {
                for (code, operands) in [(2, &[][..]), (21, &[0, 0]), (25, &[0]), (7, &[32])] {
                    types.record(code, operands);
                }
            });
            fill(module);
        });
        file.block(23, |_| {});
    });
    Ok(read(bytes)?.remove(0))
}

#[test]
fn an_abbreviation_is_checked_when_it_is_used() {
    let two_arrays = |bits: &mut Bits| abbreviate(bits, 2, &[ARRAY, CHAR6, ARRAY, CHAR6]);
    module(two_arrays).unwrap();
    let used = module(|bits| {
        two_arrays(bits);
        bits.fixed(4, 3);
    });
    assert!(used.unwrap_err().to_string().ends_with("a record uses a malformed abbreviation"));
}

#[test]
fn block_info_holds_only_for_later_blocks() {
    let module = module(|module| {
        module.block(15, |metadata| {
            metadata.record(1, &b"ident".map(u64::from));
            metadata.record(3, &[1]);
            metadata.record(4, &b"llvm.ident".map(u64::from));
            // The block's own first abbreviation: a named node of one operand, 1.
            abbreviate(metadata, 10, &[1]);
            metadata.variable(4, 5);
            metadata.fixed(4, 3);
            metadata.fixed(1, 4);
        });
        module.block(0, |info| {
            info.record(1, &[15]);
            abbreviate(info, 6, &[]);
        });
    });
    assert_eq!(module.unwrap().producer.idents, ["ident"]);
}

#[test]
fn a_call_at_no_offset_from_a_function_is_direct() {
    for (index, is_direct) in [(0, true), (1, false)] {
        let module = module(|module| {
            module.record(8, &[0, 0, 1, 0, 0, 0]);
            module.block(11, |constants| {
                constants.record(1, &[2]);
                constants.record(20, &[3, 2, 0, 3, 2]);
                constants.record(1, &[3]);
                constants.record(4, &[index << 1]);
            });
            module.block(12, |body| {
                body.record(1, &[1]);
                body.record(34, &[0, 1 << 15, 1, 2]);
                body.record(10, &[]);
            });
        });
        let module = module.unwrap();
        let (id, _, function) = module.functions().next().unwrap();
        let expected = if is_direct { Callee::Symbol(id) } else { Callee::Indirect };
        assert_eq!(function.body.as_ref().unwrap().calls[0].callee, expected);
    }
}

#[test]
fn bitcode_from_before_llvm_3_8_is_called_too_old() {
    // LLVM 3.3 to 3.7 state format 1, and earlier releases none.
    for (code, operand) in [(1, 1), (2, 120)] {
        let error = read(writer::file(|file| file.block(8, |module| module.record(code, &[operand]))));
        assert!(error.as_ref().unwrap_err().to_string().starts_with("the bitcode is too old"));
        assert!(!error.unwrap_err().is_foreign());
    }
    let cut = read(writer::file(|file| file.block(8, |module| module.record(1, &[2]))));
    assert!(matches!(cut, Err(Error::Truncated(_))));
}
