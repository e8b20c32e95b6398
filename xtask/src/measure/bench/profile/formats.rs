//! Writes 100 MB of a run as each profiler would.

use std::io::{self, Write};

use fastrand::Rng;

use super::run::{CALLERS, Frame, Run};

type Writer = fn(&Run, &mut dyn Write) -> io::Result<()>;

pub const FORMATS: [(&str, Writer); 6] = [
    ("`perf.data`", |run, out| perf_data(run, out, 1)),
    ("`perf.data` with stacks", |run, out| perf_data(run, out, DEPTH)),
    ("`perf script`", |run, out| fill(out, |text, random| perf_script(run, text, random, 1))),
    ("`perf script` with stacks", |run, out| fill(out, |text, random| perf_script(run, text, random, DEPTH))),
    ("folded stacks", |run, out| fill(out, |text, random| folded(run, text, random))),
    ("callgrind", callgrind),
];

const SIZE: usize = 100_000_000;
const DEPTH: usize = 8;
const PERIOD: u64 = 250_000;
/// Each binary is mapped at a multiple of this.
const SPACING: u64 = 1 << 40;

/// Writes what `add` appends, until that is enough.
fn fill(
    out: &mut dyn Write,
    mut add: impl FnMut(&mut Vec<u8>, &mut Rng) -> io::Result<()>,
) -> io::Result<()> {
    let (mut bytes, mut random): (Vec<u8>, Rng) = (Vec::new(), Rng::with_seed(1));
    while bytes.len() < SIZE {
        add(&mut bytes, &mut random)?;
    }
    out.write_all(&bytes)
}

fn mapped(&(function, address): &Frame<'_>) -> u64 {
    SPACING * (function.binary as u64 + 1) + address
}

fn perf_script(run: &Run, text: &mut Vec<u8>, random: &mut Rng, depth: usize) -> io::Result<()> {
    let (before, after): (&str, &str) = if depth > 1 { ("\n\t", "\n\n") } else { (" ", "\n") };
    write!(text, "lua  4242  1000.{:06}: {PERIOD:10} cpu-clock: ", text.len() / 100)?;
    for frame @ (function, address) in run.stack(random, depth) {
        let (offset, object) = (address - function.code.start, run.binaries[function.binary].display());
        write!(text, "{before}{:16x} {}+{offset:#x} ({object})", mapped(&frame), function.name)?;
    }
    write!(text, "{after}")
}

fn folded(run: &Run, text: &mut Vec<u8>, random: &mut Rng) -> io::Result<()> {
    let names: Vec<&str> = run.stack(random, DEPTH).iter().rev().map(|frame| frame.0.name.as_str()).collect();
    writeln!(text, "lua;{} {}", names.join(";"), random.u32(1..20))
}

/// As with `--dump-instr=yes`: every function once, with its calls and a line for each instruction.
fn callgrind(run: &Run, out: &mut dyn Write) -> io::Result<()> {
    let mut callees: Vec<Vec<usize>> = vec![Vec::new(); run.functions.len()];
    for callee in 0..run.functions.len() {
        (0..CALLERS).for_each(|which| callees[run.caller(callee, which).0].push(callee));
    }
    let mut is_named: Vec<bool> = vec![false; run.functions.len()];
    let mut name = |id: usize| match std::mem::replace(&mut is_named[id], true) {
        true => format!("({id})"),
        false => format!("({id}) {}", run.functions[id].name),
    };
    // A made-up file would keep Lua's functions from matching.
    let file = |id: usize| {
        if run.functions[id].binary == 0 { "???".to_owned() } else { format!("/src/{}.cpp", id / 50) }
    };
    let (mut text, mut random, mut total): (Vec<u8>, Rng, u64) = (Vec::new(), Rng::with_seed(1), 0);
    writeln!(
        text,
        "# callgrind format\nversion: 1\ncreator: callgrind-3.19.0\npositions: instr line\nevents: Ir"
    )?;
    for (id, function) in run.functions.iter().enumerate() {
        writeln!(text, "\nob={}\nfl={}", run.binaries[function.binary].display(), file(id))?;
        writeln!(text, "fn={}\n{:#x} 1 0", name(id), function.code.start)?;
        let most: u64 = if function.binary == 0 { 10_000 } else { 100 };
        for &callee in &callees[id] {
            let count: u64 = random.u64(1..most);
            writeln!(text, "cfi={}\ncfn={}\ncalls={count} +64 1\n+5 +1 {count}", file(callee), name(callee))?;
        }
        while text.len() < SIZE / run.functions.len() * (id + 1) + run.functions.len() {
            let count: u64 = random.u64(1..most);
            total += count;
            writeln!(text, "+3 * {count}")?;
        }
    }
    writeln!(text, "\ntotals: {total}")?;
    out.write_all(&text)
}

fn words(values: &[u64]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// The layout is that of `tools/perf/Documentation/perf.data-file-format.txt` in Linux.
fn perf_data(run: &Run, out: &mut dyn Write, depth: usize) -> io::Result<()> {
    const HEADER: u64 = 104;
    const ATTRIBUTE: u64 = 64;
    const PROCESS: u64 = 4242 << 32 | 4242;
    const USER_MODE: u64 = 2;
    const USER_CONTEXT: u64 = -512_i64 as u64;
    const EVENT_DESC: u64 = 1 << 12;
    const SAMPLE_ID_ALL: u64 = 1 << 18;
    let (mmap, sample, finished_round): (u64, u64, u64) = (1, 9, 68);
    let record = |kind: u64, body: &[u8]| {
        [&words(&[kind | USER_MODE << 32 | (body.len() as u64 + 8) << 48]), body].concat()
    };

    let mut data: Vec<u8> = Vec::new();
    for (path, start) in run.binaries.iter().zip((1..).map(|it| it * SPACING)) {
        let mut name: Vec<u8> = path.as_os_str().as_encoded_bytes().to_vec();
        name.resize((name.len() + 1).next_multiple_of(8), 0);
        data.extend(record(
            mmap,
            &[words(&[PROCESS, start, SPACING, 0]), name, words(&[PROCESS, 0])].concat(),
        ));
    }
    let mut time: u64 = 0;
    fill(&mut data, |bytes, random| {
        for _ in 0..4000 {
            let stack: Vec<u64> = run.stack(random, depth).iter().map(mapped).collect();
            time += PERIOD;
            let mut fields: Vec<u64> = vec![stack[0], PROCESS, time, PERIOD];
            if depth > 1 {
                fields.extend([depth as u64 + 1, USER_CONTEXT].into_iter().chain(stack));
            }
            bytes.extend(record(sample, &words(&fields)));
        }
        bytes.write_all(&record(finished_round, &[]))
    })?;

    // The address, the process, the time and the period, and perhaps the stack.
    let fields: u64 = if depth > 1 { 0x127 } else { 0x107 };
    let attribute: Vec<u8> = words(&[ATTRIBUTE << 32 | 1, 0, PERIOD, fields, 0, SAMPLE_ID_ALL, 0, 0]);
    let events: Vec<u8> =
        [&words(&[ATTRIBUTE << 32 | 1]), &attribute, &words(&[16 << 32]), &b"cpu-clock\0\0\0\0\0\0\0"[..]]
            .concat();
    let (entry, size): (u64, u64) = (ATTRIBUTE + 16, data.len() as u64);
    let header: [u64; 12] = [HEADER, entry, HEADER, entry, HEADER + entry, size, 0, 0, EVENT_DESC, 0, 0, 0];
    let features: Vec<u8> = words(&[HEADER + entry + size + 16, events.len() as u64]);
    [&b"PERFILE2"[..], &words(&header), &attribute, &words(&[0, 0]), &data, &features, &events]
        .into_iter()
        .try_for_each(|part| out.write_all(part))
}
