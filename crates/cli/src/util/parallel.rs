//! Threads, and keeping a panic in one input from ending the run.

use std::panic::{self, AssertUnwindSafe};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use inlinewhy_report::InputError;

/// Maps `items` in parallel and keeps their order.
///
/// At most one item a thread is in flight. A parallel iterator gives no such bound on memory: a
/// thread that waits for its file's functions would start on another file.
pub fn map<'a, T: Sync, R: Send + Sync>(items: &'a [T], work: impl Fn(&'a T) -> R + Sync) -> Vec<R> {
    if items.len() < 2 {
        return items.iter().map(work).collect();
    }
    let results: Vec<OnceLock<R>> = items.iter().map(|_| OnceLock::new()).collect();
    let next: AtomicUsize = AtomicUsize::new(0);
    rayon::scope(|scope| {
        for _ in 0..rayon::current_num_threads().min(items.len()) {
            scope.spawn(|_| {
                loop {
                    let index: usize = next.fetch_add(1, Ordering::Relaxed);
                    let Some(item) = items.get(index) else { break };
                    results[index].get_or_init(|| work(item));
                }
            });
        }
    });
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}

/// Leaves the reporting of panics to [`catch_panic`], unless `RUST_BACKTRACE` asks for more.
pub fn silence_panics() {
    if std::env::var_os("RUST_BACKTRACE").is_none_or(|value| value == "0") {
        panic::set_hook(Box::new(|_| {}));
    }
}

/// Makes a panic an error about the input named `name`.
pub fn guarded<R>(name: &str, work: impl FnOnce() -> Result<R, InputError>) -> Result<R, InputError> {
    catch_panic(work).unwrap_or_else(|message| Err(InputError::new(name, message)))
}

/// Turns a panic into a message.
pub fn catch_panic<R>(work: impl FnOnce() -> R) -> Result<R, String> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let cause: &str = (payload.downcast_ref::<String>().map(String::as_str))
            .or_else(|| payload.downcast_ref::<&str>().copied())
            .unwrap_or("no message");
        format!("inlinewhy has a bug ({cause}); please report it, with what RUST_BACKTRACE=1 adds")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_costs_one_item_and_the_order_is_kept() {
        let results =
            map(&[6, 0, 2, 3], |divisor| catch_panic(|| 6 / divisor).map_err(|text| text.contains("zero")));
        assert_eq!(results, [Ok(1), Err(true), Ok(3), Ok(2)]);
    }
}
