//! A run that builds to the end, with some sources edited, to show what the edits do.

use std::sync::{Mutex, PoisonError};

use inlinewhy_core::Build;
use inlinewhy_report::InputError;

use crate::compiler::command;
use crate::compiler::overlay::Overlay;
use crate::compiler::product::Product;

pub type Watch<'a> = &'a (dyn Fn(&Build<'_>) + Sync);

pub struct Trial<'a> {
    /// Empty for the sources as they are.
    pub overlay: &'a Overlay,
    /// Sees each build, beside the task's own work.
    pub watch: Option<Watch<'a>>,
    products: Mutex<Vec<Product>>,
}

impl<'a> Trial<'a> {
    pub fn new(overlay: &'a Overlay, watch: Option<Watch<'a>>) -> Trial<'a> {
        Trial { overlay, watch, products: Mutex::default() }
    }

    pub(super) fn add(&self, product: Product) {
        self.products.lock().unwrap_or_else(PoisonError::into_inner).push(product);
    }

    pub fn into_products(self) -> Vec<Product> {
        self.products.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The entry for a build that failed. What a compiler says of edits that the user never saw is not shown.
pub(super) fn failed(trial: Option<&Trial<'_>>, name: &str, error: &anyhow::Error) -> InputError {
    match trial {
        Some(trial) if !trial.overlay.is_empty() => InputError::new(name, format!("{error:#}")),
        _ => command::failed(name, error),
    }
}
