//! Finds where a sampled function returns to, from its binary's unwind tables.
//!
//! With `--call-graph dwarf` they say where in the copied stack to look. With frame pointers they say whether the
//! function had set up its frame. If not, the kernel's stack passes over its caller, or is made of other data.

use std::collections::BTreeMap;

use addr2line::gimli::{
    BaseAddresses, CfaRule, EhFrame, EhFrameHdr, Register, RegisterRule, RunTimeEndian, UnwindContext,
    UnwindSection, UnwindTableRow,
};
use linux_perf_data::Endianness;
use linux_perf_data::linux_perf_event_reader::{SampleRecord, constants};
use object::{Architecture, Object, ObjectSection};
use rustc_hash::FxHashMap;

use super::binary::{self, Binary, Elf, Layout, Search};
use super::processes::Address;
use super::screen;
use crate::read::limits::MAX_DEBUG_INFO;

/// The numbers of a processor's registers, on which perf and DWARF agree.
#[derive(Clone, Copy)]
struct Registers {
    frame: u16,
    stack: u16,
}

/// The return address is at this offset from this register.
#[derive(Clone, Copy)]
struct Rule {
    register: u16,
    offset: i64,
    registers: Registers,
    order: Endianness,
}

#[derive(Default)]
pub(super) struct Unwinder {
    tables: FxHashMap<u32, Option<Tables>>,
    context: UnwindContext<usize>,
}

impl Unwinder {
    pub fn return_address(
        &mut self,
        sample: &SampleRecord<'_>,
        leaf: Address,
        binary: &Binary,
        search: &Search<'_>,
    ) -> Option<u64> {
        if sample.callchain.is_none() && sample.user_stack.is_none() {
            return None;
        }
        let tables =
            self.tables.entry(leaf.binary).or_insert_with(|| binary.open(search, Tables::of).ok()?);
        let rule: Rule = tables.as_mut()?.rule(leaf.offset, &mut self.context)?;
        if let (Some(registers), Some((stack, used))) = (&sample.user_regs, &sample.user_stack) {
            let slot: u64 = registers.get(rule.register.into())?.checked_add_signed(rule.offset)?;
            let at: u64 = slot.checked_sub(registers.get(rule.registers.stack.into())?)?;
            let end: usize = at.checked_add(8).filter(|end| end <= used)?.try_into().ok()?;
            return Some(screen::number(&stack.get(end - 8..end)?.as_slice(), rule.order));
        }
        let chain = sample.callchain.filter(|_| rule.register == rule.registers.frame)?;
        let entries = (0..chain.len()).filter_map(|index| chain.get(index));
        let mut addresses = entries.filter(|&entry| entry < constants::PERF_CONTEXT_MAX);
        // A precise sample's stack starts a little later, which may be after a call or a return.
        let (start, ip): (u64, u64) = (addresses.next()?, sample.ip?);
        addresses.next().filter(|_| start.wrapping_sub(ip) < 16)
    }
}

/// A binary's `.eh_frame`, and the index to it.
struct Tables {
    layout: Layout,
    frames: Vec<u8>,
    index: Vec<u8>,
    bases: BaseAddresses,
    registers: Registers,
    order: RunTimeEndian,
    /// The rows that were needed so far, by their first address, each with its end.
    rows: BTreeMap<u64, (u64, Option<Rule>)>,
}

impl Tables {
    fn of(elf: &Elf<'_>) -> Option<Self> {
        let registers: Registers = match elf.architecture() {
            Architecture::X86_64 => Registers { frame: 6, stack: 7 },
            Architecture::Aarch64 => Registers { frame: 29, stack: 31 },
            _ => return None,
        };
        let address = |name: &str| Some(elf.section_by_name(name)?.address());
        let mut budget: u64 = MAX_DEBUG_INFO;
        Some(Self {
            layout: Layout::of(elf),
            frames: binary::section(elf, ".eh_frame", &mut budget)?.into_owned(),
            index: binary::section(elf, ".eh_frame_hdr", &mut budget)?.into_owned(),
            bases: BaseAddresses::default()
                .set_eh_frame(address(".eh_frame")?)
                .set_eh_frame_hdr(address(".eh_frame_hdr")?),
            registers,
            order: binary::byte_order(elf),
            rows: BTreeMap::new(),
        })
    }

    fn rule(&mut self, offset: u64, context: &mut UnwindContext<usize>) -> Option<Rule> {
        let address: u64 = self.layout.address(offset)?;
        if let Some((_, &(_, rule))) =
            self.rows.range(..=address).next_back().filter(|(_, row)| address < row.0)
        {
            return rule;
        }
        let mut frames = EhFrame::new(&self.frames, self.order);
        frames.set_address_size(8);
        let index = EhFrameHdr::new(&self.index, self.order).parse(&self.bases, 8).ok()?;
        let entry =
            index.table()?.fde_for_address(&frames, &self.bases, address, EhFrame::cie_from_offset).ok()?;
        let row = entry.unwind_info_for_address(&frames, &self.bases, context, address).ok()?;
        let rule: Option<Rule> = self.rule_of(row, entry.cie().return_address_register());
        self.rows.insert(row.start_address(), (row.end_address(), rule));
        rule
    }

    fn rule_of(&self, row: &UnwindTableRow<usize>, return_address: Register) -> Option<Rule> {
        let (
            &CfaRule::RegisterAndOffset { register: Register(register), offset },
            RegisterRule::Offset(slot),
        ) = (row.cfa(), row.register(return_address)?)
        else {
            return None;
        };
        let order = match self.order {
            RunTimeEndian::Little => Endianness::LittleEndian,
            RunTimeEndian::Big => Endianness::BigEndian,
        };
        let rule = Rule { register, offset: offset.checked_add(slot)?, registers: self.registers, order };
        [self.registers.frame, self.registers.stack].contains(&register).then_some(rule)
    }
}
