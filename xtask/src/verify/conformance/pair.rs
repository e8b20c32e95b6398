//! A caller and a callee as lists of parts, so that any part can be dropped to shrink them.

use std::collections::BTreeSet;
use std::fmt::Write;

/// The attributes that choose a subtarget.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Profile {
    pub cpu: Option<String>,
    pub tune: Option<String>,
    pub features: Option<Vec<String>>,
    pub soft_float: bool,
    /// Such as `"prefer-vector-width"="256"`.
    pub others: Vec<String>,
}

impl Profile {
    pub fn list(&self) -> Option<String> {
        self.features.as_ref().map(|features| features.join(","))
    }

    pub fn attributes(&self) -> String {
        let soft_float: Option<String> = self.soft_float.then(|| "true".into());
        let values = [self.cpu.clone(), self.tune.clone(), self.list(), soft_float];
        let written = (["target-cpu", "tune-cpu", "target-features", "use-soft-float"].iter().zip(values))
            .filter_map(|(key, value)| Some(format!("\"{key}\"=\"{}\"", value?)));
        written.chain(self.others.iter().cloned()).collect::<Vec<_>>().join(" ")
    }

    /// Every profile that is one part smaller.
    pub fn smaller(&self) -> Vec<Profile> {
        let mut all: Vec<Profile> = vec![
            Profile::default(),
            Profile { cpu: None, ..self.clone() },
            Profile { tune: None, ..self.clone() },
            Profile { features: None, ..self.clone() },
            Profile { soft_float: false, ..self.clone() },
        ];
        let lists = self.features.iter().flat_map(|features| shorter(features));
        all.extend(lists.map(|features| Profile { features: Some(features), ..self.clone() }));
        all.extend(shorter(&self.others).into_iter().map(|others| Profile { others, ..self.clone() }));
        all.retain(|profile| profile != self);
        all
    }
}

/// The list without one half, or without one item.
fn shorter<T: Clone>(items: &[T]) -> Vec<Vec<T>> {
    let (first, second): (&[T], &[T]) = items.split_at(items.len() / 2);
    let halves = [first, second].into_iter().filter(|_| items.len() > 3).map(<[T]>::to_vec);
    halves.chain((0..items.len()).map(|index| [&items[..index], &items[index + 1..]].concat())).collect()
}

/// Some instructions and the declarations that they need. `$` makes their names unique.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Snippet {
    pub code: String,
    pub declaration: String,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Function {
    /// Linkage and calling convention.
    pub prefix: Vec<String>,
    pub profile: Profile,
    /// Attributes, then the collector and the personality.
    pub suffix: Vec<String>,
    pub body: Vec<Snippet>,
}

impl Function {
    fn smaller(&self) -> Vec<Function> {
        let mut all: Vec<Function> = Vec::new();
        all.extend(shorter(&self.body).into_iter().map(|body| Function { body, ..self.clone() }));
        all.extend(shorter(&self.suffix).into_iter().map(|suffix| Function { suffix, ..self.clone() }));
        all.extend(shorter(&self.prefix).into_iter().map(|prefix| Function { prefix, ..self.clone() }));
        all.extend(self.profile.smaller().into_iter().map(|profile| Function { profile, ..self.clone() }));
        all
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Pair {
    pub caller: Function,
    pub callee: Function,
    /// What follows the callee's three fixed parameters: `...`, or a `byval` pointer.
    pub parameter: Option<String>,
    /// A literal in place of the caller's own `%n`.
    pub literal: Option<u32>,
    /// The call's attributes, then its bundles.
    pub site: Vec<String>,
    /// Whether the call is in a cleanup funclet.
    pub in_cleanup: bool,
}

const PARAMETERS: &str = "ptr %p, i32 %n, i1 %c";

impl Pair {
    /// Every pair that is one part smaller.
    pub fn smaller(&self) -> Vec<Pair> {
        let mut all: Vec<Pair> = vec![
            Pair { parameter: None, ..self.clone() },
            Pair { literal: None, ..self.clone() },
            Pair { in_cleanup: false, ..self.clone() },
        ];
        all.retain(|pair| pair != self);
        // Dropping the same part on both sides keeps equal profiles equal.
        for profile in
            self.caller.profile.smaller().into_iter().filter(|_| self.caller.profile == self.callee.profile)
        {
            let mut pair: Pair = self.clone();
            (pair.caller.profile, pair.callee.profile) = (profile.clone(), profile);
            all.push(pair);
        }
        all.extend(shorter(&self.site).into_iter().map(|site| Pair { site, ..self.clone() }));
        all.extend(self.caller.smaller().into_iter().map(|caller| Pair { caller, ..self.clone() }));
        all.extend(self.callee.smaller().into_iter().map(|callee| Pair { callee, ..self.clone() }));
        all
    }

    /// The reasons that LLVM may or may not give for this pair, by facts that we do not model.
    pub fn open_reasons(&self, llvm: u32) -> Vec<&'static str> {
        let has = |text: &str| self.callee.body.iter().any(|snippet| snippet.code.contains(text));
        let mut reasons: Vec<&str> = Vec::new();
        // Whether a constant argument fixes a computed count, and at what.
        if has("%count$")
            && (self.literal.is_some() || self.parameter.as_ref().is_some_and(|extra| extra != "..."))
        {
            reasons.extend(["dynamic alloca", "recursive and allocates too much stack space", "stacksize"]);
        }
        // Whether only an `asm goto` uses a label's address.
        if llvm <= 22
            && has("blockaddress")
            && (has("!i\"(ptr blockaddress") || has("!i\"(ptr zeroinitializer"))
        {
            reasons.push("blockaddress used outside of callbr");
        }
        // Whether an x86 name is a retired one.
        if llvm >= 22 && has("@llvm.x86.") {
            reasons.push(if llvm == 22 { "conflicting attributes" } else { "conflicting target features" });
        }
        reasons
    }

    fn call(&self) -> String {
        let count: String = self.literal.map_or("%n".into(), |literal| literal.to_string());
        let (ty, extra): (&str, String) = match self.parameter.as_deref() {
            None => ("void", String::new()),
            Some("...") => ("void (ptr, i32, i1, ...)", String::new()),
            Some(parameter) => ("void", format!(", {parameter} undef")),
        };
        let call: String =
            format!("call {ty} @callee#(ptr %p, i32 {count}, i1 %c{extra}) {}", self.site.join(" "));
        if !self.in_cleanup {
            return call;
        }
        format!(
            "invoke void @work() to label %done unwind label %cleanup\ncleanup:\n%pad = cleanuppad within none []\n\
             {call} [ \"funclet\"(token %pad) ]\ncleanupret from %pad unwind to caller\ndone:"
        )
    }

    /// Appends `@callerN` and `@calleeN`.
    fn write(&self, number: usize, text: &mut String, declarations: &mut BTreeSet<String>) {
        let extra: String =
            self.parameter.as_ref().map_or(String::new(), |parameter| format!(", {parameter}"));
        let sides = [
            ("callee", &self.callee, extra, String::new()),
            ("caller", &self.caller, String::new(), self.call()),
        ];
        for (name, function, extra, call) in sides {
            let (prefix, suffix): (String, String) = (function.prefix.join(" "), function.suffix.join(" "));
            let profile: String = function.profile.attributes();
            let mut code: String =
                format!("define {prefix} void @{name}#({PARAMETERS}{extra}) {profile} {suffix} {{\n");
            for (index, snippet) in function.body.iter().enumerate() {
                let unique: String = format!("{number}{}{index}", &name[5..]);
                let _ = writeln!(code, "{}", snippet.code.replace('$', &unique));
                declarations.extend(snippet.declaration.replace('$', &unique).lines().map(tidy));
            }
            let _ = write!(code, "{call}\nret void\n}}");
            for line in code.replace('#', &number.to_string()).lines().filter(|line| !line.is_empty()) {
                let flush: bool = line.starts_with("define") || line.ends_with(':') || line == "}";
                let _ = writeln!(text, "{}{}", if flush { "" } else { "  " }, tidy(line));
            }
        }
    }
}

fn tidy(line: &str) -> String {
    line.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A module with all the pairs, numbered from 0.
pub fn module(header: &str, pairs: &[Pair]) -> String {
    let (mut text, mut declarations): (String, BTreeSet<String>) = (header.into(), BTreeSet::new());
    for (number, pair) in pairs.iter().enumerate() {
        pair.write(number, &mut text, &mut declarations);
    }
    if text.contains("@work(") {
        declarations.insert("declare void @work()".into());
    }
    for (rest, _) in text.split("personality ptr ").skip(1).filter_map(|rest| rest.split_once(' ')) {
        declarations.insert(format!("declare i32 {rest}(...)"));
    }
    declarations.into_iter().fold(text, |text, declaration| text + &declaration + "\n")
}
