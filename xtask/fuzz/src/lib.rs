//! What the fuzz targets share.

pub mod profile;

use std::sync::Once;

use inlinewhy_core::{Input, Options, Program};
use inlinewhy_ir::{Error, Member, Module};
use libfuzzer_sys::fuzzer_mutate;

/// Gives each module in `bytes` to `each`. An error must be one line of plain text.
pub fn modules(bytes: &[u8], each: impl Fn(Module)) {
    // Coverage is repeatable only on one thread.
    static POOL: Once = Once::new();
    POOL.call_once(|| _ = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global());

    let check = |error: Error| assert!(!error.to_string().contains(char::is_control));
    match inlinewhy_ir::find(bytes.to_vec()) {
        Ok(contents) => {
            contents.members.iter().map(Member::read).for_each(|read| read.map_or_else(check, &each))
        }
        Err(error) => check(error),
    }
}

/// Does all that the commands do with a module. The dump follows every id and every debug location.
pub fn judge(module: Module) {
    _ = module.dump().to_string();
    let input: Input<'_> = Input { name: "input", module: &module };
    let mut options: Options = Options::default();
    options.notes = true;
    let program: Program<'_> = Program::new(input, &options);
    program.edges_with_cost().iter().for_each(|edge| _ = program.location(edge));
    _ = (program.summary(), program.check(), program.reproducer(None, None));

    options.llvm = Some(15 + module.symbols().len() as u32 % 9);
    options.upgrade_to = Some(23);
    for linked in Program::link(&[input, input], &options) {
        _ = (linked.check(), linked.explain(None, None));
    }
}

/// Blocks state their lengths, so a change of size seldom gets past the first check. Most changes keep it.
pub fn mutate_bitcode(bytes: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    const WINDOW: usize = 8;
    if seed % 8 == 0 || size <= WINDOW {
        return fuzzer_mutate(bytes, size, max_size);
    }
    let start: usize = seed as usize / 8 % (size - WINDOW);
    fuzzer_mutate(&mut bytes[start..start + WINDOW], WINDOW, WINDOW);
    size
}
