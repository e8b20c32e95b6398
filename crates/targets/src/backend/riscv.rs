//! RISC-V: the default processor, and the compressed extensions that stand for each other.

use super::specific_or;
use crate::Request;
use crate::builder::Builder;

pub(super) fn resolve<'a>(builder: &mut Builder<'a>, request: &Request<'a>) {
    let default: &str = if builder.triple.is_64_bit() { "generic-rv64" } else { "generic-rv32" };
    let cpu: &str = specific_or(request.named_cpu(), default);
    builder.start(cpu, request.tune_or(cpu));
    builder.list(request.features);
}
