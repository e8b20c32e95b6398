//! From TOML to [`Settings`], with a line and a suggestion for each mistake.

use inlinewhy_core::{Share, rules};
use inlinewhy_report::Severity;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::pattern::{NamePattern, PathPattern};
use super::{Allowance, CallPattern, Level, Settings};

type Value<'t> = Spanned<DeValue<'t>>;

pub struct Mistake {
    /// In bytes from the start of the file.
    pub offset: usize,
    pub message: String,
}

fn mistake<T>(at: &Spanned<T>, message: impl Into<String>) -> Mistake {
    Mistake { offset: at.span().start, message: message.into() }
}

pub fn settings(text: &str) -> Result<Settings, Mistake> {
    let document: Spanned<DeTable<'_>> = DeTable::parse(text).map_err(|error| Mistake {
        offset: error.span().map_or(0, |span| span.start),
        message: error.message().to_owned(),
    })?;
    let document: Value<'_> = Spanned::new(document.span(), DeValue::Table(document.into_inner()));
    let [levels, allow, must_inline, hotness] =
        fields(&document, ["rules", "allow", "must-inline", "hotness"])?;
    let mut settings: Settings = Settings::default();
    for (id, value) in levels.map(table).transpose()?.into_iter().flatten() {
        settings.levels.insert(rule(id.get_ref(), id)?, level(value)?);
    }
    for entry in entries(allow, "allow")? {
        settings.allowances.push(allowance(entry)?);
    }
    for entry in entries(must_inline, "must-inline")? {
        let [caller, callee, reason] = fields(entry, ["caller", "callee", "reason"])?;
        reason.map(string).transpose()?;
        if caller.or(callee).is_none() {
            return Err(mistake(entry, "[[must-inline]] needs a `caller` or a `callee`"));
        }
        settings.must_inline.push(call(caller, callee)?);
    }
    if let Some(hotness) = hotness {
        let [threshold, growth] = fields(hotness, ["threshold-percent", "max-growth-percent"])?;
        settings.hot_threshold = threshold.map(percent).transpose()?.map(|it| Share::new(it / 100.0));
        settings.max_growth = growth.map(percent).transpose()?;
    }
    Ok(settings)
}

fn percent(value: &Value<'_>) -> Result<f64, Mistake> {
    let number: Option<f64> = match value.get_ref() {
        DeValue::Integer(it) => i32::from_str_radix(it.as_str(), it.radix()).ok().map(f64::from),
        DeValue::Float(it) => it.as_str().parse().ok(),
        _ => None,
    };
    let is_valid = |it: &f64| it.is_finite() && *it >= 0.0;
    number.filter(is_valid).ok_or_else(|| mistake(value, "expected a number from 0, such as 2.5"))
}

fn level(value: &Value<'_>) -> Result<Level, Mistake> {
    let [name, include_notes] = match value.get_ref() {
        DeValue::Table(_) => fields(value, ["level", "include-notes"])?,
        _ => [Some(value), None],
    };
    let name: &Value<'_> = name.ok_or_else(|| mistake(value, "`level` is missing"))?;
    let severity: Option<Severity> = match string(name)? {
        "error" => Some(Severity::Error),
        "warning" => Some(Severity::Warning),
        "note" => Some(Severity::Note),
        "off" => None,
        other => return Err(unknown("level", other, name, &["error", "warning", "note", "off"])),
    };
    let include_notes: bool = match include_notes {
        Some(flag) => flag.get_ref().as_bool().ok_or_else(|| mistake(flag, "expected true or false"))?,
        None => false,
    };
    Ok(Level { severity, include_notes })
}

fn allowance(entry: &Value<'_>) -> Result<Allowance, Mistake> {
    let [id, caller, callee, path, reason] = fields(entry, ["rule", "caller", "callee", "path", "reason"])?;
    if caller.or(callee).or(path).is_none() {
        return Err(mistake(
            entry,
            "[[allow]] needs a `caller`, a `callee` or a `path`; [rules] can turn a whole rule off",
        ));
    }
    if reason.map(string).transpose()?.is_none_or(|reason| reason.trim().is_empty()) {
        return Err(mistake(entry, "[[allow]] needs a `reason`, for whoever reads it next"));
    }
    let glob =
        |path: &Value<'_>| PathPattern::new(string(path)?).map_err(|error| mistake(path, error.to_string()));
    Ok(Allowance {
        rule: id.map(|id| rule(string(id)?, id)).transpose()?,
        call: call(caller, callee)?,
        path: path.map(glob).transpose()?,
    })
}

fn call(caller: Option<&Value<'_>>, callee: Option<&Value<'_>>) -> Result<CallPattern, Mistake> {
    let pattern =
        |value: Option<&Value<'_>>| value.map(|value| string(value).map(NamePattern::new)).transpose();
    Ok(CallPattern { caller: pattern(caller)?, callee: pattern(callee)? })
}

fn rule<T>(id: &str, at: &Spanned<T>) -> Result<&'static str, Mistake> {
    rules::find(id).map(|rule| rule.id).ok_or_else(|| mistake(at, unknown_rule(id)))
}

/// The values of a table that may have only these keys.
fn fields<'v, 't, const N: usize>(
    value: &'v Value<'t>,
    keys: [&str; N],
) -> Result<[Option<&'v Value<'t>>; N], Mistake> {
    let mut values: [Option<&Value<'_>>; N] = [None; N];
    for (key, value) in table(value)? {
        let index: Option<usize> = keys.iter().position(|known| known == key.get_ref());
        values[index.ok_or_else(|| unknown("key", key.get_ref(), key, &keys))?] = Some(value);
    }
    Ok(values)
}

fn table<'v, 't>(value: &'v Value<'t>) -> Result<&'v DeTable<'t>, Mistake> {
    value.get_ref().as_table().ok_or_else(|| mistake(value, "expected a table"))
}

fn entries<'v, 't>(value: Option<&'v Value<'t>>, key: &str) -> Result<&'v [Value<'t>], Mistake> {
    let Some(value) = value else { return Ok(&[]) };
    let list = value
        .get_ref()
        .as_array()
        .ok_or_else(|| mistake(value, format!("start each entry with [[{key}]]")))?;
    Ok(list)
}

fn string<'v>(value: &'v Value<'_>) -> Result<&'v str, Mistake> {
    value.get_ref().as_str().ok_or_else(|| mistake(value, "expected a string"))
}

fn unknown<T>(kind: &str, word: &str, at: &Spanned<T>, known: &[&str]) -> Mistake {
    match suggestion(word, known.iter().copied()) {
        Some(near) => mistake(at, format!("unknown {kind} `{word}`; did you mean `{near}`?")),
        None => mistake(at, format!("unknown {kind} `{word}`; expected one of `{}`", known.join("`, `"))),
    }
}

/// What to say of an id that no rule has.
pub fn unknown_rule(id: &str) -> String {
    match suggestion(id, rules::all().iter().map(|rule| rule.id)) {
        Some(near) => format!("unknown rule `{id}`; did you mean `{near}`?"),
        None => format!("unknown rule `{id}`; `inlinewhy rules` lists them"),
    }
}

/// The known word that a mistyped one most likely stands for.
fn suggestion<'k>(word: &str, known: impl Iterator<Item = &'k str>) -> Option<&'k str> {
    known
        .map(|known| {
            (strsim::jaro_winkler(word, known) + if known.contains(word) { 0.5 } else { 0.0 }, known)
        })
        .filter(|(likeness, _)| *likeness > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, known)| known)
}
