//! The cost of a call, by the lines of its callee.

use inlinewhy_ir::code::{InstructionId, PlaceId};
use inlinewhy_ir::{Frame, SourceFile, Subprogram};
use rustc_hash::FxHashMap;

use crate::site::{Resolved, Site};
use crate::types::{Charge, ChargeKind, Explanation, NoFigure};
use crate::view::View;

/// A part of a cost that has one origin.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Row {
    /// Where it comes from.
    pub origin: Origin,
    /// The sum of the charges; negative for a saving.
    pub cost: i32,
    /// In the order in which LLVM meets them.
    pub charges: Vec<Charge>,
}

/// What a [`Row`] stands for.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// The callee's instructions for one line.
    Line(Line),
    /// All of the callee's instructions, when it has no debug information.
    Body,
    /// The call as a whole.
    Call(ChargeKind),
}

/// A line of the callee itself.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line {
    /// The file.
    pub file: SourceFile,
    /// From 1.
    pub line: u32,
    /// The function that was inlined at this line, with all that was inlined into it in turn.
    pub inlined: Option<Subprogram>,
}

impl Site<'_> {
    /// Groups the charges of one of this site's explanations. The rows add up to its cost. Those of lines
    /// come first, in the order of the source.
    pub fn breakdown(&self, explanation: &Explanation) -> Result<Vec<Row>, NoFigure> {
        let resolved: Resolved<'_> = self.resolve()?;
        let lines: Lines = Lines::new(resolved.home.view(resolved.callee)?);
        // The last is for the instructions without a line.
        let mut of_line: Vec<Vec<Charge>> = vec![Vec::new(); lines.distinct.len() + 1];
        let mut of_call: Vec<Row> = Vec::new();
        for &charge in &explanation.charges {
            match charge.place {
                Some(place) => {
                    of_line[lines.position(place.instruction).unwrap_or(lines.distinct.len())].push(charge)
                }
                None => of_call.push(Row::new(Origin::Call(charge.kind), vec![charge])),
            }
        }
        let origins = lines.distinct.into_iter().map(Origin::Line).chain([Origin::Body]);
        let charged = origins.zip(of_line).filter(|(_, charges)| !charges.is_empty());
        let mut rows: Vec<Row> = charged.map(|(origin, charges)| Row::new(origin, charges)).collect();
        rows.sort_by_cached_key(|row| match &row.origin {
            Origin::Line(line) => (false, line.file.name.clone(), line.line),
            _ => (true, String::new(), 0),
        });
        rows.extend(of_call);
        Ok(rows)
    }
}

impl Row {
    fn new(origin: Origin, charges: Vec<Charge>) -> Self {
        Self {
            origin,
            cost: crate::clamp(charges.iter().map(|charge| i64::from(charge.cost)).sum()),
            charges,
        }
    }
}

/// The line of each instruction of a function.
pub(crate) struct Lines {
    distinct: Vec<Line>,
    /// Positions in `distinct`, and whether the instruction itself states the line.
    of_instruction: Vec<Option<(u32, bool)>>,
}

impl Lines {
    /// An instruction without a line, as the optimiser leaves where it merges code, gets that of the next
    /// one in its block, which is most often its user. Failing that, it gets the last line before it.
    pub(crate) fn new(view: View<'_>) -> Self {
        let mut distinct: Vec<Line> = Vec::new();
        let mut of_line: FxHashMap<(String, u32, Option<String>), u32> = FxHashMap::default();
        let mut of_place: FxHashMap<PlaceId, Option<u32>> = FxHashMap::default();
        let mut locate = |place: PlaceId| {
            let mut frames: Vec<Frame> = view.code.frames(view.module, place);
            let Frame { file, line, .. } = frames.pop().filter(|frame| frame.line != 0)?;
            let inlined: Option<Subprogram> = frames.pop().map(|frame| frame.function);
            let key = (file.name.clone(), line, inlined.as_ref().map(|function| function.name.clone()));
            Some(*of_line.entry(key).or_insert_with(|| {
                distinct.push(Line { file, line, inlined });
                distinct.len() as u32 - 1
            }))
        };
        let mut stated =
            |place: PlaceId| Some(((*of_place.entry(place).or_insert_with(|| locate(place)))?, true));
        let mut all: Vec<Option<(u32, bool)>> =
            view.code.instructions().map(|(_, it)| stated(it.place?)).collect();
        let mut lend = |ids: &mut dyn Iterator<Item = InstructionId>, mut last: Option<(u32, bool)>| {
            for id in ids {
                last = all[id.index()].or(last.map(|(line, _)| (line, false)));
                all[id.index()] = last;
            }
        };
        for block in view.code.blocks() {
            lend(&mut view.code.block(block).rev().map(|(id, _)| id), None);
        }
        lend(&mut view.code.instructions().map(|(id, _)| id), (!distinct.is_empty()).then_some((0, false)));
        Self { distinct, of_instruction: all }
    }

    fn position(&self, id: InstructionId) -> Option<usize> {
        Some(self.of_instruction.get(id.index()).copied()??.0 as usize)
    }

    pub(crate) fn of(&self, id: InstructionId) -> Option<&Line> {
        Some(&self.distinct[self.position(id)?])
    }

    /// Only if the instruction itself has one.
    pub(crate) fn stated(&self, id: InstructionId) -> Option<&Line> {
        self.of(id).filter(|_| self.of_instruction[id.index()].is_some_and(|(_, is_stated)| is_stated))
    }
}
