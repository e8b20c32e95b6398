//! Matches the calls of a function with those of its later self, and keeps the pairs that lost something.
//!
//! Passes move, merge, copy and delete calls. So among calls that could be one another, a loss counts
//! only when no other way to pair them explains it.

use std::collections::BTreeMap;

use inlinewhy_ir::{AttributeList, Callee, Frame, Module};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::attributes::arguments;
use super::attributes::arguments::{Loss, View};
use super::{Comparison, Pairing};
use crate::program::{CallId, FunctionId, Program};
use crate::source::location;
use crate::symbol;

/// Among more distinct candidates than this, the rest are not tried.
const MAX_CANDIDATES: usize = 64;

/// A call that lost attributes.
pub(super) struct Match {
    pub old: CallId,
    pub new: CallId,
    pub losses: Vec<Loss>,
    /// Why the two may not be the same call.
    pub doubt: Option<&'static str>,
}

/// For each module of a program, a hash of each attribute list that is the same in any module.
pub(super) struct ListHashes(Vec<Vec<u64>>);

impl ListHashes {
    pub(super) fn new(program: &Program<'_>) -> Self {
        let of_module = |module: &Module| -> Vec<u64> {
            let spell = |set: &[inlinewhy_ir::Attribute]| {
                set.iter().map(|it| it.display(&module.types) + " ").collect()
            };
            let sets: Vec<u64> =
                module.attributes.sets().map(spell).map(|text: String| xxh3_64(text.as_bytes())).collect();
            let hash = |list: &AttributeList| {
                let members = [&list.function, &list.result].into_iter().chain(&list.parameters);
                xxh3_64(&members.flat_map(|set| sets[set.index()].to_le_bytes()).collect::<Vec<u8>>())
            };
            module.attributes.lists().map(hash).collect()
        };
        Self(program.units.iter().map(|unit| of_module(unit.module)).collect())
    }
}

/// What a call calls, in terms that both programs share.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Target<'a> {
    /// By its id in the new program.
    Function(FunctionId),
    /// A function that only the old program has.
    Gone(FunctionId),
    Intrinsic(&'a str),
    Assembly(&'a str),
    Indirect,
}

/// The calls of one function.
struct Calls<'a> {
    program: &'a Program<'a>,
    function: FunctionId,
    targets: Vec<Target<'a>>,
    lists: Vec<u64>,
}

/// Where a call was written.
#[derive(Default)]
struct Place {
    /// Its lines and columns, through every inlined frame. `None` without a line.
    exact: Option<u64>,
    /// The source functions that it was inlined through.
    origin: u64,
}

impl<'a> Calls<'a> {
    fn new(
        program: &'a Program<'a>,
        function: FunctionId,
        hashes: &ListHashes,
        identify: impl Fn(FunctionId) -> Target<'a>,
    ) -> Self {
        let mut calls: Self = Self { program, function, targets: Vec::new(), lists: Vec::new() };
        let Some(body) = program.graph[function].body else { return calls };
        for call in &body.calls {
            calls.lists.push(hashes.0[program.unit_index(function)][call.attributes.index()]);
            calls.targets.push(match call.callee {
                Callee::Symbol(symbol) => match program.resolve(function, symbol) {
                    callee if program.graph[callee].symbol.is_intrinsic() => {
                        Target::Intrinsic(program.symbol(callee))
                    }
                    callee => identify(callee),
                },
                Callee::Assembly(id) => Target::Assembly(body.assembly(id)),
                Callee::Indirect => Target::Indirect,
            });
        }
        calls
    }

    fn view(&self, call: usize) -> View<'a> {
        View { program: self.program, site: CallId { function: self.function, call: call as u32 } }
    }

    /// Lines count from the start of their function, so that an edit elsewhere in the file moves none.
    fn place(&self, call: usize) -> Place {
        let frames: Vec<Frame> = location::frames(self.program, self.view(call).site);
        let inlined: String =
            frames.iter().rev().skip(1).map(|frame| frame.function.name.clone() + " ").collect();
        let lines = frames
            .iter()
            .map(|frame| format!("{}:{} ", frame.line.wrapping_sub(frame.function.line), frame.column));
        let exact: String = lines.chain([inlined.clone()]).collect();
        Place {
            exact: frames.first().filter(|frame| frame.line != 0).map(|_| xxh3_64(exact.as_bytes())),
            origin: xxh3_64(inlined.as_bytes()),
        }
    }

    /// The same for callees that a pass may put in one another's place.
    fn family(&self, call: usize) -> Option<String> {
        self.view(call).callee().map(|callee| family(self.program.symbol(callee)))
    }
}

pub(super) fn family(symbol: &str) -> String {
    let Some(intrinsic) = symbol.strip_prefix("llvm.") else {
        // A clone is `f.specialized.1`. Rust's old mangling has dots of its own.
        let stem: &str =
            if symbol::is_rust(symbol) { symbol } else { symbol.split('.').next().unwrap_or(symbol) };
        return if stem == "memmove" { "memcpy".to_owned() } else { symbol::stable(stem) };
    };
    let is_type = |part: &str| {
        let rest: &str = part.trim_start_matches(['v', 'n', 'x', 'i', 'f', 'b', 'p']);
        rest.len() < part.len() && rest.starts_with(|letter: char| letter.is_ascii_digit())
    };
    let parts: Vec<&str> = intrinsic.split('.').take_while(|part| !is_type(part)).collect();
    match parts[..] {
        ["memmove"] => "memcpy".to_owned(),
        // What follows the operation names its variant, as in `image.sample.l.2d` and `image.sample.lz.2d`.
        ["amdgcn", "image", operation, ..] => format!("amdgcn.image.{operation}"),
        _ => parts.join("."),
    }
}

struct Matcher<'a> {
    old: Calls<'a>,
    new: Calls<'a>,
    /// Whether calls may have come in from other functions, with no location to show it.
    has_strangers: bool,
    found: Vec<Match>,
}

/// The calls of one function that lost attributes.
pub(super) fn lossy<'a>(
    comparison: &Comparison<'a>,
    (old_hashes, new_hashes): &(ListHashes, ListHashes),
    (before, after): (FunctionId, FunctionId),
) -> Vec<Match> {
    let successor = |callee: FunctionId| {
        comparison.successors[callee.index()].map_or(Target::Gone(callee), Target::Function)
    };
    let old: Calls<'a> = Calls::new(comparison.old.program, before, old_hashes, successor);
    let new: Calls<'a> = Calls::new(comparison.new.program, after, new_hashes, Target::Function);
    if old.targets == new.targets && old.lists == new.lists {
        return Vec::new();
    }
    let has_strangers: bool = has_inlined(&old, &new)
        && (0..new.lists.len()).all(|call| new.program.call(new.view(call).site).location.is_none());
    let mut matcher: Matcher<'a> = Matcher { old, new, has_strangers, found: Vec::new() };
    matcher.run();
    matcher.drop_explained();
    matcher.found
}

/// Whether a call is gone whose callee had calls of its own.
fn has_inlined(old: &Calls<'_>, new: &Calls<'_>) -> bool {
    let mut left: FxHashMap<Target<'_>, usize> = FxHashMap::default();
    new.targets.iter().for_each(|&target| *left.entry(target).or_default() += 1);
    old.targets.iter().enumerate().any(|(call, target)| match left.get_mut(target) {
        Some(count @ 1..) => {
            *count -= 1;
            false
        }
        _ => (old.view(call).callee().and_then(|callee| old.program.graph[callee].body))
            .is_some_and(|body| !body.calls.is_empty()),
    })
}

/// The old calls that have no partner yet, by attribute list. Each bucket ends with its earliest call.
type Waiting = BTreeMap<u64, Vec<usize>>;

/// How much a round's key says.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Key {
    /// One location, and the callee or a relative.
    Located,
    /// The callee or a relative, anywhere in the function.
    Unlocated,
    /// One location, and an unrelated callee.
    Replaced,
}

impl Matcher<'_> {
    fn run(&mut self) {
        let (olds, news): (usize, usize) = (self.old.lists.len(), self.new.lists.len());
        let places: [Vec<Place>; 2] = [
            (0..olds).map(|call| self.old.place(call)).collect(),
            (0..news).map(|call| self.new.place(call)).collect(),
        ];
        let mut pairing: Pairing = Pairing::new(olds, news);
        let mut found: Vec<Match> = Vec::new();
        macro_rules! round {
            ($kind:expr, |$calls:ident, $place:ident, $call:ident| $key:expr) => {{
                let key = |side: usize, $call: usize| {
                    let ($calls, $place): (&Calls<'_>, &Place) =
                        ([&self.old, &self.new][side], &places[side][$call]);
                    $key
                };
                pairing.round(
                    |call| key(0, call),
                    |call| key(1, call),
                    |old, new| self.group(old, new, $kind, &mut found),
                );
            }};
        }
        round!(Key::Located, |calls, place, call| Some((place.exact?, calls.targets[call])));
        round!(Key::Located, |calls, place, call| Some((place.exact?, calls.family(call)?)));
        round!(Key::Unlocated, |calls, place, call| Some((place.origin, calls.targets[call])));
        round!(Key::Unlocated, |calls, place, call| Some((place.origin, calls.family(call)?)));
        round!(Key::Replaced, |_calls, place, _call| place.exact);
        self.found = found;
    }

    /// Pairs calls that the key cannot tell apart.
    fn group(&self, old: &[usize], new: &[usize], key: Key, found: &mut Vec<Match>) -> Vec<(usize, usize)> {
        if key == Key::Replaced && (old.len(), new.len()) != (1, 1) {
            return Vec::new();
        }
        let mut waiting: Waiting = Waiting::new();
        old.iter().rev().for_each(|&call| waiting.entry(self.old.lists[call]).or_default().push(call));
        let kinds: Vec<usize> = waiting.values().take(MAX_CANDIDATES).map(|calls| calls[0]).collect();
        let mut pairs: Vec<(usize, usize)> = Vec::new();
        let mut rest: Vec<usize> = new.to_vec();
        let mut pair_with = |choose: &dyn Fn(&Waiting, usize) -> Option<u64>| {
            let first: usize = pairs.len();
            rest.retain(|&other| {
                let Some(list) = choose(&waiting, other) else { return true };
                let Some(bucket) = waiting.get_mut(&list) else { return true };
                pairs.extend(bucket.pop().map(|one| (one, other)));
                if bucket.is_empty() {
                    waiting.remove(&list);
                }
                false
            });
            first
        };
        let heads = |waiting: &Waiting| -> Vec<(u64, usize)> {
            waiting
                .iter()
                .take(MAX_CANDIDATES)
                .filter_map(|(&list, calls)| Some((list, *calls.last()?)))
                .collect()
        };
        pair_with(&|_, other| Some(self.new.lists[other]));
        // Of the calls that lose nothing, the one with the most to lose is the hardest to place.
        pair_with(&|waiting, other| {
            let kept = heads(waiting).into_iter().filter(|&(_, one)| self.losses(one, other).is_empty());
            kept.max_by_key(|&(_, one)| self.old.view(one).attribute_count()).map(|(list, _)| list)
        });
        let lossy: usize = pair_with(&|waiting, other| {
            let cost = |&(_, one): &(u64, usize)| (self.losses(one, other).len(), one);
            heads(waiting).into_iter().min_by_key(cost).map(|(list, _)| list)
        });
        for &(one, other) in &pairs[lossy..] {
            let mut losses: Vec<Loss> = self.losses(one, other);
            if old.len() != new.len() {
                // Calls that are merged keep only what they all had.
                for &kind in &kinds {
                    let theirs: Vec<Loss> = self.losses(kind, other);
                    losses.retain(|loss| {
                        theirs.iter().any(|it| (it.position, &it.name) == (loss.position, &loss.name))
                    });
                }
            }
            let doubt: Option<&str> = match key {
                Key::Replaced if self.old.targets[one] == Target::Indirect => None,
                Key::Replaced => Some("the two calls share a location, but their callees are unrelated"),
                Key::Unlocated if old.len() != new.len() => {
                    Some("no debug location ties the two calls, and the number of such calls changed")
                }
                Key::Unlocated if self.has_strangers => {
                    Some("no debug location ties the two calls, and inlining may have brought in the new one")
                }
                _ => None,
            };
            if key == Key::Replaced && doubt.is_some() {
                // What is true of one function's arguments and effects says nothing of another's.
                losses.retain(|loss| {
                    matches!(&*loss.name, "alwaysinline" | "noinline" | "convergent" | "memory" | "nomerge")
                });
            }
            found.push(Match { old: self.old.view(one).site, new: self.new.view(other).site, losses, doubt });
        }
        pairs
    }

    fn losses(&self, one: usize, other: usize) -> Vec<Loss> {
        arguments::losses(self.old.view(one), self.new.view(other))
    }

    /// An edit can move a call onto its neighbour's line. The attributes are then all still there.
    fn drop_explained(&mut self) {
        let mut found: Vec<Match> = std::mem::take(&mut self.found);
        found.retain(|found| !found.losses.is_empty());
        if found.is_empty() {
            return;
        }
        let mut balance: FxHashMap<(Target<'_>, u64), i64> = FxHashMap::default();
        for (calls, step) in [(&self.old, 1), (&self.new, -1)] {
            for key in calls.targets.iter().copied().zip(calls.lists.iter().copied()) {
                *balance.entry(key).or_default() += step;
            }
        }
        let key = |call: u32| (self.old.targets[call as usize], self.old.lists[call as usize]);
        found.retain(|found| balance[&key(found.old.call)] > 0);
        self.found = found;
    }
}
