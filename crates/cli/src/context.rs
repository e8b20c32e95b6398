//! What holds for a whole run: the reader of IR, the threads, and whether progress is shown.

use std::num::NonZeroUsize;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::args::Loader;

/// Less input than this is done before a second thread would have started.
const BYTES_WORTH_THREADS: u64 = 128 << 10;
/// As much as the main thread has. Unoptimised, the demanglers need more than the default for a deep symbol.
const STACK_BYTES: usize = 8 << 20;

#[derive(Debug, Clone, Copy)]
pub struct Context {
    pub loader: Loader,
    pub jobs: Option<NonZeroUsize>,
    pub is_quiet: bool,
}

impl Context {
    /// Sets up the threads for about this much input. Only the first call counts.
    pub fn start_threads(&self, input_bytes: u64) {
        let threads: usize = match self.jobs {
            _ if input_bytes < BYTES_WORTH_THREADS => 1,
            Some(jobs) => jobs.get().min(1024),
            None => std::thread::available_parallelism().map_or(1, NonZeroUsize::get),
        };
        // The main thread is one of the workers, so a pool of one starts no thread at all.
        let _ = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .stack_size(STACK_BYTES)
            .use_current_thread()
            .build_global();
    }

    /// A bar on standard error, if that is a terminal. It goes when it is dropped.
    pub fn progress(&self, length: u64, template: &str) -> ProgressBar {
        match ProgressStyle::with_template(template) {
            Ok(style) if length > 1 && !self.is_quiet => (ProgressBar::new(length))
                .with_style(style.progress_chars("=> "))
                .with_finish(ProgressFinish::AndClear),
            _ => ProgressBar::hidden(),
        }
    }
}
