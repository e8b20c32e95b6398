//! How a function treats denormal numbers.

use inlinewhy_ir::Attribute;

pub(crate) const GENERAL: &str = "denormal-fp-math";
pub(crate) const FLOAT: &str = "denormal-fp-math-f32";
pub(crate) const ENVIRONMENT: &str = "denormal_fpenv";
pub(crate) const NAMES: [&str; 3] = [GENERAL, FLOAT, ENVIRONMENT];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Handling {
    #[default]
    Ieee,
    PreserveSign,
    PositiveZero,
    Dynamic,
    Invalid,
}

/// The handling of outputs and of inputs: in general, and then for `float`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Denormals(pub [[Handling; 2]; 2]);

impl Denormals {
    pub(crate) fn of(attributes: &[Attribute], reads_strings: bool) -> Self {
        let text =
            |name: &str| attributes.iter().find(|attribute| &*attribute.name == name).map(Attribute::text);
        let (general, float): (Option<&str>, Option<&str>) = match text(ENVIRONMENT) {
            Some(both) => both
                .split_once("float:")
                .map_or((Some(both), None), |(general, float)| (Some(general), Some(float))),
            None if reads_strings => (text(GENERAL), text(FLOAT)),
            None => (None, None),
        };
        let general: [Handling; 2] = general.map(parse).unwrap_or_default();
        Self([general, float.map_or(general, parse)])
    }
}

/// Reads `OUT,IN` or `OUT|IN`; one word stands for both.
fn parse(text: &str) -> [Handling; 2] {
    let mut words =
        text.split([',', '|']).map(str::trim).filter(|word| !word.is_empty()).map(|word| match word {
            "ieee" => Handling::Ieee,
            "preserve-sign" | "preservesign" => Handling::PreserveSign,
            "positive-zero" | "positivezero" => Handling::PositiveZero,
            "dynamic" => Handling::Dynamic,
            _ => Handling::Invalid,
        });
    let output: Handling = words.next().unwrap_or_default();
    [output, words.next().unwrap_or(output)]
}
