//! Functions, initialisers and profiles in full, from bitcode and from text.
#![no_main]

use inlinewhy_ir::code::{Code, ConstantId, Operation};
use inlinewhy_ir::{Error, Module};
use libfuzzer_sys::{fuzz_mutator, fuzz_target};

fuzz_target!(|bytes: &[u8]| inlinewhy_fuzz::modules(bytes, decode));

fuzz_mutator!(|bytes: &mut [u8], size: usize, max_size: usize, seed: u32| {
    if bytes.starts_with(b"BC\xC0\xDE") {
        inlinewhy_fuzz::mutate_bitcode(bytes, size, max_size, seed)
    } else {
        libfuzzer_sys::fuzzer_mutate(bytes, size, max_size)
    }
});

fn decode(module: Module) {
    // The dump follows every id.
    _ = module.dump_code().to_string();
    let check = |error: Error| assert!(!error.to_string().contains(char::is_control));
    for (id, _) in module.symbols() {
        module
            .initializer(id)
            .map_or_else(check, |value| value.into_iter().for_each(|it| measure(&module, it)));
        module.code(id).map_or_else(check, |code| walk(&module, &code));
    }
}

/// Asks what a cost model asks, and the dump does not.
fn walk(module: &Module, code: &Code) {
    for (_, instruction) in code.instructions() {
        for &operand in code.operands(instruction) {
            _ = module.layout().preferred_align(code.type_of(module, operand));
            operand.constant().into_iter().for_each(|constant| measure(module, constant));
        }
        if instruction.operation == Operation::Switch {
            assert_eq!(code.cases(instruction).count() + 1, code.targets(instruction).len());
        }
    }
    for call in code.calls() {
        let operands = code.operands(code.instruction(call.instruction));
        assert!(code.arguments(call).len() < operands.len() && operands.last() == Some(&call.callee));
        assert!(call.bundles.iter().all(|bundle| operands.get(bundle.inputs.clone()).is_some()));
    }
    for block in code.blocks() {
        assert_eq!(code.instruction(code.terminator(block)).block, block);
        assert!(code.successors(block).iter().all(|next| next.index() < code.blocks().len()));
    }
}

fn measure(module: &Module, constant: ConstantId) {
    _ = module.layout().store_size(module.constants().get(constant).ty);
    _ = (module.constants().element(constant, 1), module.constants().mask(constant).next());
}
