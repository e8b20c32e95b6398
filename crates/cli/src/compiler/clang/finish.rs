//! Takes a command on from its IR to machine code, and through its link.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::jobs::Job;
use super::{Driver, EMBEDDED, Plan, host_link};
use crate::compiler::product::{self, Product};
use crate::compiler::{arguments, redirect};

impl Plan<'_> {
    /// Each source must have compiled.
    pub(super) fn finish(&mut self, driver: Driver) -> Result<Product> {
        let mut product: Product = Product::default();
        for index in self.sources() {
            self.generate_code(index, &mut product)?;
        }
        for index in host_link::among(&self.jobs) {
            if let Err(why) = self.link(index, driver, &mut product) {
                product.link_failure =
                    Some(format!("{why:#}").replace(&*self.scratch.to_string_lossy(), "..."));
            }
        }
        product.warnings = std::mem::take(&mut self.warnings);
        Ok(product)
    }

    /// From the optimised IR that we have, so that the source is not compiled twice.
    fn generate_code(&mut self, index: usize, product: &mut Product) -> Result<()> {
        let job: &Job = &self.jobs[index];
        let action = ["-emit-obj", "-S"].into_iter().find(|action| arguments::has(&job.arguments, action));
        let Some((action, output)) = action.zip(arguments::value(&job.arguments, "-o")) else {
            return Ok(());
        };
        let after: String = self.file(index, "after.bc");
        let more: [&str; 7] = ["-disable-llvm-passes", action, "-o", output, "-x", "ir", &after];
        let said: String = self.run(&self.passes(index), &more)?;
        product.add_file(Path::new(output));
        // This object lacks the device's code, so a link needs the real one.
        self.has_run[index] = arguments::without(&job.arguments, &EMBEDDED).len() == job.arguments.len();
        self.warnings.extend(product::warnings_in(&said));
        Ok(())
    }

    fn link(&mut self, index: usize, driver: Driver, product: &mut Product) -> Result<()> {
        ensure!(driver != Driver::Zig, "zig does not say how it links");
        let mut job: Job = self.jobs[index].clone();
        job.arguments = arguments::expand(&job.arguments, &self.rerun.compilation.folder, arguments::split)?;
        self.prepare(&job, index)?;
        let folder: PathBuf = self.file(index, "link").into();
        fs::create_dir(&folder)?;
        let words: Vec<String> = redirect::link(&job.arguments, self.rerun)?;
        let output: Option<PathBuf> = arguments::value(&words, "-o").map(|name| folder.join(name));
        let said: String = self.rerun.run_linker(&job.program, words, &folder)?;
        self.warnings.extend(product::warnings_in(&said.replace(&*self.scratch.to_string_lossy(), "...")));
        output.inspect(|output| product.add_file(output));
        Ok(())
    }
}
