//! Has the kernel refuse a compiler's writes outside our folders. Only Linux can, with Landlock.

use std::path::Path;

/// Turns the sandbox off, for a compiler plugin or a procedural macro that must write elsewhere.
pub const OFF: &str = "INLINEWHY_NO_SANDBOX";

fn is_turned_off() -> bool {
    std::env::var_os(OFF).is_some_and(|value| !value.is_empty())
}

/// Whether the kernel confines programs, or the user has chosen to do without that.
pub fn is_settled() -> bool {
    is_turned_off() || within(&[], |is_in_force| is_in_force)
}

/// Does `work` on a thread that may write only in `folders`, as may the programs that it starts. Also tells
/// it whether the kernel agreed to that.
#[cfg(target_os = "linux")]
pub fn within<R: Send>(folders: &[&Path], work: impl FnOnce(bool) -> R + Send) -> R {
    if is_turned_off() {
        return work(false);
    }
    std::thread::scope(|scope| scope.spawn(|| work(restrict_this_thread(folders).is_ok())).join())
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

#[cfg(target_os = "linux")]
fn restrict_this_thread(folders: &[&Path]) -> Result<(), landlock::RulesetError> {
    use landlock::{
        ABI, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, path_beneath_rules,
    };

    // `--offload-arch=native` opens the GPU. Shared memory is a folder like any other.
    let devices = crate::util::fs::files_in(Path::new("/dev"))
        .into_iter()
        .filter(|path| !path.ends_with("shm") && !path.is_symlink());
    Ruleset::default()
        // The first version forbids moving a file between any two folders, which compilers do.
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_write(ABI::V2))?
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(AccessFs::Truncate)?
        .create()?
        .add_rules(path_beneath_rules(folders, AccessFs::from_write(ABI::V3)))?
        .add_rules(path_beneath_rules(devices, AccessFs::WriteFile))?
        .restrict_self()
        .map(drop)
}

/// A script is the user's own program, and may keep a cache or a log.
#[cfg(target_os = "linux")]
pub fn suits(program: &Path) -> bool {
    !crate::util::fs::start_of(program).starts_with(b"#!")
}

#[cfg(not(target_os = "linux"))]
pub fn within<R: Send>(_: &[&Path], work: impl FnOnce(bool) -> R + Send) -> R {
    work(false)
}

#[cfg(not(target_os = "linux"))]
pub fn suits(_: &Path) -> bool {
    false
}
