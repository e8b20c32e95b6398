//! `perf.data`, whose samples are addresses. They are added up first, and then named from the binaries.

mod binary;
mod processes;
mod screen;
mod symbols;
mod tally;
mod unwind;

use std::fs::File;
use std::io::BufReader;

use linux_perf_data::linux_perf_event_reader::{
    CpuMode, EventRecord, RawEventRecord, RecordType, SampleFormat, SampleRecord, SamplingPolicy, constants,
};
use linux_perf_data::{AttributeDescription, PerfFileReader, PerfFileRecord};

pub(super) use self::binary::Search;
use self::processes::{Address, Processes};
use self::screen::Mode;
use self::tally::Tally;
use self::unwind::Unwinder;
use super::builder::{Builder, add};
use super::error::Error;
use super::event;
use crate::Profile;

const BUFFER: usize = 128 << 10;
/// The fields of a sample that come before those of any length. Each takes eight bytes.
const FIXED_FIELDS: SampleFormat = SampleFormat::IDENTIFIER
    .union(SampleFormat::IP)
    .union(SampleFormat::TID)
    .union(SampleFormat::TIME)
    .union(SampleFormat::ADDR)
    .union(SampleFormat::ID)
    .union(SampleFormat::STREAM_ID)
    .union(SampleFormat::CPU)
    .union(SampleFormat::PERIOD);
/// Where a mapping's record has the length of its build id, and the longest.
const BUILD_ID_LENGTH: (usize, u8) = (32, 20);

/// Whether a file that starts like this is for [`read`].
pub(super) fn starts(head: &[u8]) -> bool {
    head.starts_with(screen::LITTLE_ENDIAN) || head.starts_with(screen::BIG_ENDIAN)
}

pub(super) fn read(file: File, search: &Search<'_>) -> Result<Profile, Error> {
    let mut input: BufReader<File> = BufReader::with_capacity(BUFFER, file);
    let PerfFileReader { mut perf_file, mut record_iter } = match screen::check(&mut input)? {
        Mode::File => PerfFileReader::parse_file(input),
        Mode::Pipe => PerfFileReader::parse_pipe(input),
    }
    .map_err(damaged)?;
    let (event, periods): (Option<String>, Vec<Option<u64>>) = choose(perf_file.event_attributes());
    let mut processes: Processes = Processes::new(perf_file.build_ids().map_err(damaged)?);
    let (mut unwinder, mut tally, mut builder): (Unwinder, Tally, Builder) = Default::default();

    while let Some(record) = record_iter.next_record(&mut perf_file).map_err(damaged)? {
        let PerfFileRecord::EventRecord { attr_index, record } = record else { continue };
        match (parse(record)?, periods[attr_index]) {
            (Some(EventRecord::Sample(sample)), Some(period)) => {
                let weight: u64 = sample.period.unwrap_or(period);
                add(&mut builder.total, weight);
                builder.samples += 1;
                if let Some(hit) = locate(&sample, &processes, &mut unwinder, search) {
                    tally.add(hit, weight, processes.binary(hit.0), search)?;
                }
            }
            (Some(other), _) => processes.follow(&other)?,
            (None, _) => {}
        }
    }
    drop(unwinder);
    symbols::name(&tally.finish(), &processes, search, &mut builder)?;
    event::finish(builder, event)
}

fn damaged(error: impl ToString) -> Error {
    Error::Damaged(format!("perf.data cannot be parsed ({})", error.to_string()))
}

/// The event that says most about time, and for each that is this event, the weight of a sample without a period.
fn choose(attributes: &[AttributeDescription]) -> (Option<String>, Vec<Option<u64>>) {
    let names: Vec<Option<&str>> = attributes.iter().map(|it| it.name().map(event::plain_name)).collect();
    let chosen: Option<&str> = names.iter().flatten().copied().min_by_key(|name| event::fit(name));
    let period = |(attribute, name): (&AttributeDescription, &Option<&str>)| {
        (*name == chosen).then_some(match attribute.attr.sampling_policy {
            SamplingPolicy::Period(period) => period.get(),
            _ => 1,
        })
    };
    (chosen.map(str::to_owned), attributes.iter().zip(&names).map(period).collect())
}

/// A record of a kind that matters here. The checks are of what its parser takes on trust.
fn parse(mut record: RawEventRecord<'_>) -> Result<Option<EventRecord<'_>>, Error> {
    let format: &mut SampleFormat = &mut record.parse_info.sample_format;
    match record.record_type {
        RecordType::SAMPLE => {
            // The parser misreads the counters of `-e {...}:S`, and so all that follows them.
            if format.contains(SampleFormat::READ) {
                *format &= FIXED_FIELDS;
            }
            // No stack has more entries than a record has bytes, whatever the byte order.
            let start: usize = 8 * (*format & FIXED_FIELDS).bits().count_ones() as usize;
            let depth =
                record.data.get(start..start + 8).filter(|_| format.contains(SampleFormat::CALLCHAIN));
            if depth.is_some_and(|it| screen::number(&it.as_slice(), record.parse_info.endian) > 1 << 16) {
                return Err(damaged("a stack is longer than its sample"));
            }
        }
        RecordType::MMAP2 if record.misc & constants::PERF_RECORD_MISC_MMAP_BUILD_ID != 0 => {
            let (at, longest): (usize, u8) = BUILD_ID_LENGTH;
            if record.data.as_slice().get(at).is_some_and(|&length| length > longest) {
                return Err(damaged("a build id is too long"));
            }
        }
        RecordType::MMAP | RecordType::MMAP2 | RecordType::COMM | RecordType::FORK => {}
        _ => return Ok(None),
    }
    record.parse().map(Some).map_err(damaged)
}

/// Where in a program or library a sample is, and where it returns to if that is certain.
fn locate(
    sample: &SampleRecord<'_>,
    processes: &Processes,
    unwinder: &mut Unwinder,
    search: &Search<'_>,
) -> Option<(Address, Option<Address>)> {
    let process: i32 = sample.pid.filter(|_| sample.cpu_mode == CpuMode::User)?;
    let leaf: Address = processes.find(process, sample.ip?)?;
    let back: Option<u64> = unwinder.return_address(sample, leaf, processes.binary(leaf), search);
    Some((leaf, back.and_then(|back| processes.find(process, back))))
}
