//! What became of one callee in one module, and what the two records show of the cause.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::inventory::{Inventory, Located};
use super::key::{Key, Tag};
use super::packed::InliningRecord;
use super::record::{Calls, Figure, Function, Record, Traits};
use super::shifts::{Basis, Shift, Sides};
use crate::log::SOLE_CALL_BONUS;
use crate::types::{Heat, Name};

/// With more earlier functions that it could be, a function is not compared.
const MAX_CANDIDATES: usize = 16;

/// The attributes that count against inlining when a function gains them, or when it loses them.
const GAINED: [(Traits, &str); 2] = [(Traits::NO_INLINE, "noinline"), (Traits::COLD, "cold")];
const LOST: [(Traits, &str); 2] = [(Traits::ALWAYS_INLINE, "alwaysinline"), (Traits::HINT, "inlinehint")];

/// The calls to one function, in one module, that were inlined and now stay, or the reverse.
/// [`Inventory::findings`] joins those of all modules.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct InliningChange {
    pub(super) module: String,
    pub(super) source: String,
    /// The module that it was compared with, unless the callers came from other files.
    pub(super) earlier_module: Option<String>,
    pub(super) is_gain: bool,
    pub(super) key: Key,
    /// Tells apart the functions that have one key: where it is written, or else its file if it is private.
    pub(super) home: String,
    /// A short name until the IR gives the symbol. Empty when only another module has it.
    pub(super) callee: String,
    pub(super) caller: String,
    pub(super) is_declared: bool,
    pub(super) calls: Calls,
    pub(super) callers: u32,
    /// All that stay in the module now, and in the whole build before.
    pub(super) calls_now: u32,
    pub(super) calls_before: u32,
    pub(super) basis: Basis,
    /// In instructions: of the callers together, and of a body that is gone.
    pub(super) growth: i64,
    pub(super) removed: u32,
    pub(super) causes: Vec<Cause>,
    /// The cost and the threshold before, as the compiler gave them.
    pub(super) figure_before: Option<(i64, i64)>,
    /// What only the IR tells.
    pub(super) seen: Option<Seen>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Seen {
    /// The rule that keeps the calls.
    pub rule: String,
    pub figure: Option<(i64, i64)>,
    pub is_required: bool,
    pub heat: Option<Heat>,
    pub awaits_link: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Cause {
    Moved,
    SecondUse,
    WasForced,
    GainedAttribute(String),
    LostAttribute(String),
    /// From so many instructions, to so many.
    Grew(u32, u32),
    /// The cost of the lines that are new.
    AddedLines(i64),
    CallerForSize,
    Flags(String, String),
    Compiler(String, String),
}

impl Seen {
    pub(super) fn is_hot(&self) -> bool {
        self.heat.is_some_and(|heat| heat.is_hot)
    }
}

/// A change, with what the IR is needed for to explain it.
pub(super) struct Found<'r> {
    pub change: InliningChange,
    /// The worst first.
    pub shifts: Vec<Shift<'r>>,
    /// Whether a call that the callers did not have is a sign of new code. They may also have folded it away.
    pub may_have_grown: bool,
}

impl InliningChange {
    /// The name of the module.
    #[must_use]
    pub fn module(&self) -> &str {
        &self.module
    }

    /// Whether the calls stay now, so that [`Build::inlining_changes`](crate::Build::inlining_changes) has more to say.
    #[must_use]
    pub fn is_loss(&self) -> bool {
        !self.is_gain
    }

    pub(super) fn name(symbol: &str) -> Name {
        Name::new(if symbol.is_empty() { "(unnamed)" } else { symbol })
    }
}

impl Inventory {
    /// What a module of a later build has lost and gained, as far as its record tells; `None` when that is damaged.
    #[must_use]
    pub fn changes(&self, module: &str, record: &InliningRecord) -> Option<Vec<InliningChange>> {
        if self.is_empty() || self.has(record) {
            return Some(Vec::new());
        }
        Some(self.compare(module, &record.unpack()?).into_iter().map(|it| it.change).collect())
    }

    pub(super) fn compare<'r>(&'r self, module: &str, new: &'r Record) -> Vec<Found<'r>> {
        let sides: Sides<'r> =
            Sides { old: self.index(), counterparts: self.index().counterparts(module, new), new };
        let kept = || new.functions.iter().filter(|it| it.has(Traits::KEPT));
        let is_same = |it: &Function| sides.near(it.key).any(|old| old.function.instance == it.instance);
        let keeps_hashes: bool = kept().any(|it| it.instance != 0 && is_same(it));
        let mut copies: FxHashMap<Key, usize> = FxHashMap::default();
        kept().for_each(|it| *copies.entry(it.key).or_default() += 1);

        let mut by_callee: BTreeMap<(bool, Key), Vec<Shift<'r>>> = BTreeMap::new();
        for function in kept() {
            let mut each = (sides.earlier_selves(function, keeps_hashes, copies[&function.key]).into_iter())
                .map(|earlier| sides.shifts(earlier, function));
            // It must hold whichever of them this is.
            let first: Vec<Shift<'r>> = each.next().unwrap_or_default();
            let sure: Vec<Shift<'r>> = each.fold(first, |mut shifts, other| {
                shifts.retain(|it| {
                    other.iter().any(|same| (same.is_gain, same.callee.key) == (it.is_gain, it.callee.key))
                });
                shifts
            });
            sure.into_iter()
                .for_each(|it| by_callee.entry((it.is_gain, it.callee.key)).or_default().push(it));
        }
        let mut totals: FxHashMap<Key, u32> = FxHashMap::default();
        for (callee, calls) in kept().flat_map(|it| new.callees(it)).filter(|_| !by_callee.is_empty()) {
            let total: &mut u32 = totals.entry(callee.key).or_default();
            *total = total.saturating_add(calls.all);
        }
        let found = |mut shifts: Vec<Shift<'r>>| {
            shifts.sort_by_key(|it| Reverse((it.basis, it.calls.in_loops > 0, it.calls.warm())));
            // Several callers can lead to one holder.
            let mut seen: FxHashSet<*const Function> = FxHashSet::default();
            shifts.retain(|it| seen.insert(it.holder));
            let calls_now: u32 = totals.get(&shifts[0].callee.key).copied().unwrap_or(0);
            let change: InliningChange = sides.change(module, &shifts, calls_now);
            let may_have_grown: bool = match change.causes[..] {
                [] => sides.earlier_body(change.key).is_none(),
                [Cause::Grew(..)] => true,
                _ => false,
            };
            Found { change, shifts, may_have_grown }
        };
        by_callee.into_values().map(found).collect()
    }
}

impl<'r> Sides<'r> {
    /// The old functions that a new one may be. `copies` is the number of new functions with its key.
    fn earlier_selves(&self, function: &Function, keeps_hashes: bool, copies: usize) -> Vec<Located<'r>> {
        let is_kept = |it: &Located<'_>| it.function.has(Traits::KEPT);
        let is_same = |it: &Located<'_>| it.function.instance == function.instance;
        let mut selves: Vec<Located<'r>> = self.near(function.key).filter(is_kept).collect();
        // Where the hashes have lasted, one that is new is a new instance of a generic function.
        if selves.iter().any(is_same) || keeps_hashes && (copies, selves.len()) != (1, 1) {
            selves.retain(is_same);
        }
        // It may have come from another file. Each program has a `main` of its own.
        let is_unique = |it: &Function| !it.traits.intersects(Traits::LOCAL | Traits::SHARED);
        if selves.is_empty() && is_unique(function) && &*function.name != "main" {
            let is_for_target = |it: &Located<'_>| it.record.header.target == self.new.header.target;
            selves.extend(self.old.all(function.key).filter(is_kept).filter(is_same).filter(is_for_target));
            selves.retain(|it| is_unique(it.function));
        }
        if selves.len() > MAX_CANDIDATES { Vec::new() } else { selves }
    }

    fn counterpart_records(&self) -> impl Iterator<Item = &'r Record> {
        self.counterparts.iter().map(|&it| &self.old.modules[it as usize].record)
    }

    fn change(&self, module: &str, shifts: &[Shift<'r>], calls_now: u32) -> InliningChange {
        let Shift { is_gain, callee, holder, basis, earlier, .. } = shifts[0];
        let body: Option<&Function> = self.earlier_body(callee.key).map(|it| it.function);
        let calls_before: u32 = match callee.is_private() || body.is_some_and(Function::is_private) {
            true => (self.counterpart_records())
                .flat_map(|record| record.functions.iter().flat_map(|it| record.callees(it)))
                .filter(|(it, _)| it.key == callee.key)
                .fold(0, |sum, (_, calls)| sum.saturating_add(calls.all)),
            false => self.old.calls_to(callee.key),
        };
        let figure: Option<&Figure> =
            earlier.record.figures.iter().find(|it| it.callee == callee.key && !is_gain);
        let is_gone: bool =
            is_gain && callee.has(Traits::LOCAL) && self.new.functions.iter().all(|it| it.key != callee.key);
        let name: &str = if callee.name.is_empty() { body.map_or("", |it| &it.name) } else { &callee.name };
        InliningChange {
            module: module.to_owned(),
            source: self.new.header.source.clone(),
            earlier_module: (self.counterparts.contains(&earlier.module))
                .then(|| self.old.modules[earlier.module as usize].name.clone()),
            is_gain,
            key: callee.key,
            home: if callee.is_private() { self.new.header.source.clone() } else { String::new() },
            callee: name.to_owned(),
            caller: holder.name.to_string(),
            is_declared: !callee.has(Traits::DEFINED),
            calls: shifts.iter().map(|it| it.calls).fold(Calls::default(), Calls::plus),
            callers: shifts.iter().filter(|it| it.basis == basis).count() as u32,
            calls_now,
            calls_before,
            basis,
            growth: shifts.iter().map(|it| it.growth).sum(),
            removed: if is_gone { callee.size } else { 0 },
            causes: self.causes(&shifts[0], body, figure, calls_now, calls_before),
            figure_before: figure.and_then(|it| it.weighed).filter(|&(cost, _)| !has_bonus(cost)),
            seen: None,
        }
    }

    fn causes(
        &self,
        shift: &Shift<'r>,
        body: Option<&Function>,
        figure: Option<&Figure>,
        calls_now: u32,
        calls_before: u32,
    ) -> Vec<Cause> {
        let Shift { callee, holder, earlier, .. } = *shift;
        let (old, new) = (&earlier.record.header, &self.new.header);
        let mut causes: BTreeSet<Cause> = BTreeSet::new();
        let differ = |old: &str, new: &str| (old != new).then(|| (old.to_owned(), new.to_owned()));
        let are_named: bool = !old.compiler.is_empty() && !new.compiler.is_empty();
        causes.extend(
            differ(&old.compiler, &new.compiler).filter(|_| are_named).map(|it| Cause::Compiler(it.0, it.1)),
        );
        let flags = old.flags.as_deref().zip(new.flags.as_deref()).and_then(|(old, new)| differ(old, new));
        causes.extend(flags.map(|(old, new)| Cause::Flags(old, new)));
        if shift.is_gain {
            return causes.into_iter().collect();
        }
        let for_size: Traits =
            (holder.traits - earlier.function.traits) & (Traits::OPT_SIZE | Traits::MIN_SIZE);
        causes.extend((!for_size.is_empty()).then_some(Cause::CallerForSize));
        if !callee.has(Traits::DEFINED) {
            causes.insert(Cause::Moved);
            return causes.into_iter().collect();
        }
        // It cannot have been `noinline` while it was inlined.
        let had: Traits = body.map_or(callee.traits - Traits::NO_INLINE, |it| it.traits);
        let differing = |list: [(Traits, &'static str); 2], traits: Traits| {
            list.into_iter().filter(move |it| traits.contains(it.0)).map(|it| it.1.to_owned())
        };
        causes.extend(differing(GAINED, callee.traits - had).map(Cause::GainedAttribute));
        causes.extend(differing(LOST, had - callee.traits).map(Cause::LostAttribute));
        causes.extend(body.filter(|it| it.size < callee.size).map(|it| Cause::Grew(it.size, callee.size)));
        causes.extend(
            figure.is_some_and(|it| it.weighed.is_none() && body.is_none()).then_some(Cause::WasForced),
        );

        let tags: [Option<Tag>; 2] = self.tags(callee, earlier.record);
        let inlined = earlier.record.functions.iter().flat_map(|it| &it.inlined);
        let was_sole: bool = match figure.and_then(|it| it.weighed) {
            Some((cost, _)) => has_bonus(cost),
            None => {
                calls_before == 0
                    && inlined.filter(|it| tags.contains(&Some(it.0))).map(|it| u64::from(it.1)).sum::<u64>()
                        == 1
            }
        };
        let has_more_uses: bool = calls_now > 1 || callee.has(Traits::ADDRESS_TAKEN);
        causes.extend(
            (was_sole && body.is_none() && has_more_uses && callee.has(Traits::LOCAL))
                .then_some(Cause::SecondUse),
        );
        causes.into_iter().collect()
    }
}

/// Whether a cost has had the bonus for the last call to a local function.
fn has_bonus(cost: i64) -> bool {
    cost < -i64::from(SOLE_CALL_BONUS) / 2
}
