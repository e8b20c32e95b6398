//! Finds where a sampled function returns to, from its binary's unwind tables.
//!
//! With `--call-graph dwarf` they say where in the copied stack to look. With frame pointers they say whether the
//! function had set up its frame. If not, the kernel's stack passes over its caller, or is made of other data.

use addr2line::gimli::{
    BaseAddresses, CfaRule, EhFrame, EhFrameHdr, Register, RegisterRule, RunTimeEndian, UnwindContext,
    UnwindSection,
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
    rules: FxHashMap<Address, Option<Rule>>,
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
        let rule: Rule = (*self.rules.entry(leaf).or_insert_with(|| {
            let tables =
                self.tables.entry(leaf.binary).or_insert_with(|| binary.open(search, Tables::of).ok()?);
            tables.as_ref()?.rule(leaf.offset, &mut self.context)
        }))?;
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
        })
    }

    fn rule(&self, offset: u64, context: &mut UnwindContext<usize>) -> Option<Rule> {
        let address: u64 = self.layout.address(offset)?;
        let mut frames = EhFrame::new(&self.frames, self.order);
        frames.set_address_size(8);
        let index = EhFrameHdr::new(&self.index, self.order).parse(&self.bases, 8).ok()?;
        let entry =
            index.table()?.fde_for_address(&frames, &self.bases, address, EhFrame::cie_from_offset).ok()?;
        let row = entry.unwind_info_for_address(&frames, &self.bases, context, address).ok()?;
        let (
            &CfaRule::RegisterAndOffset { register: Register(register), offset },
            RegisterRule::Offset(slot),
        ) = (row.cfa(), row.register(entry.cie().return_address_register())?)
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
