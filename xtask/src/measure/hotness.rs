//! Measures what one `--hotness ... --fix --unsafe-fixes` gains on real programs.

mod program;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use self::program::{Program, Run, Scratch};
use crate::sandbox::Sandbox;
use crate::verify::{self, Product};

/// The percentage by which code may grow.
const MOST_GROWTH: f64 = 5.0;
/// This many of all the programs must lose this percentage of their instructions.
const GOOD_PROGRAMS: usize = 3;
const GOOD_SAVING: f64 = 3.0;
/// Of the first callees by samples and by counts, this many must be the same.
const TOP: usize = 5;
const LEAST_SHARED: usize = 3;

const PROFILE: &str = "callgrind.out";

#[derive(clap::Args)]
pub struct Args {
    /// Run only these programs of xtask/data/hotness [default: all]
    programs: Vec<String>,
    /// Work in a new folder here for each program, and leave it
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    /// Only build and profile, to try inlinewhy on the kept folders yourself
    #[arg(long, requires = "keep")]
    prepare: bool,
    #[command(flatten)]
    product: Product,
}

/// One program before and after.
struct Row<'a> {
    program: &'a Program,
    before: Run,
    after: Run,
    fixed: usize,
    /// The first callees by callgrind's counts, and by perf's samples.
    tops: Option<Result<[Vec<String>; 2]>>,
}

pub fn run(args: &Args) -> Result<()> {
    let all: Vec<Program> = program::all()?;
    if let Some(name) = args.programs.iter().find(|&name| !all.iter().any(|program| program.name == *name)) {
        bail!("xtask/data/hotness/programs.toml has no `{name}`");
    }
    let chosen =
        all.iter().filter(|program| args.programs.is_empty() || args.programs.contains(&program.name));
    if args.prepare {
        return verify::all(chosen.map(|program| prepare(program, args).context(program.name.clone())));
    }
    let binaries: PathBuf = args.product.folder()?;
    let (mut rows, mut checks): (Vec<Row<'_>>, Vec<Result<()>>) = (Vec::new(), Vec::new());
    println!(
        "| Program | Language | Findings fixed | Instructions before | After | Change | Code | Output |"
    );
    println!("|---|---|--:|--:|--:|--:|--:|---|");
    for program in chosen {
        let row = measure(program, args, &binaries).inspect(Row::print);
        checks.push(row.map(|row| rows.push(row)).context(program.name.clone()));
    }
    for row in &rows {
        checks.extend([row.check(), row.compare_tops()].map(|it| it.context(row.program.name.clone())));
    }
    let good: usize = rows.iter().filter(|row| row.saving() >= GOOD_SAVING).count();
    if rows.len() == all.len() && good < GOOD_PROGRAMS {
        checks.push(Err(anyhow::anyhow!("only {good} programs run {GOOD_SAVING}% fewer instructions")));
    }
    verify::all(checks)
}

fn folder(program: &Program, args: &Args) -> Result<Sandbox> {
    match &args.keep {
        Some(top) => Sandbox::at(&std::path::absolute(top)?.join(&program.name)),
        None => Sandbox::temporary(),
    }
}

fn prepare(program: &Program, args: &Args) -> Result<()> {
    let copy: Scratch<'_> = Scratch::new(program, folder(program, args)?)?;
    let run: Run = copy.count(PROFILE)?;
    println!("{}: {} instructions, {} bytes of code", copy.path().display(), run.instructions, run.code);
    program.sampled_rounds.map_or(Ok(()), |rounds| copy.sample(rounds))
}

fn measure<'a>(program: &'a Program, args: &Args, binaries: &Path) -> Result<Row<'a>> {
    let copy: Scratch<'_> = Scratch::new(program, folder(program, args)?.with_programs(binaries)?)?;
    let before: Run = copy.count(PROFILE)?;
    let tops = program.sampled_rounds.map(|rounds| {
        copy.sample(rounds)?;
        Ok([copy.top(PROFILE, TOP)?, copy.top("perf.data", TOP)?])
    });
    let fixed: usize = copy.fix(PROFILE)?;
    Ok(Row { program, before, after: copy.count("callgrind.after")?, fixed, tops })
}

impl Row<'_> {
    fn saving(&self) -> f64 {
        -percent_more(self.after.instructions, self.before.instructions)
    }

    fn growth(&self) -> f64 {
        percent_more(self.after.code, self.before.code)
    }

    fn print(&self) {
        let millions = |run: &Run| run.instructions as f64 / 1e6;
        println!(
            "| {} | {} | {} | {:.1} M | {:.1} M | {:+.1}% | {:+.1}% | {} |",
            self.program.name,
            self.program.language,
            self.fixed,
            millions(&self.before),
            millions(&self.after),
            -self.saving(),
            self.growth(),
            if self.after.output == self.before.output { "same" } else { "changed" }
        );
    }

    fn check(&self) -> Result<()> {
        let (before, after, least): (&Run, &Run, f64) = (&self.before, &self.after, self.program.least);
        ensure!(after.output == before.output, "the output was {} and is {}", before.output, after.output);
        let added: u64 = after.instructions.saturating_sub(before.instructions);
        ensure!(added == 0, "it runs {added} more instructions");
        ensure!(self.growth() <= MOST_GROWTH, "the code grew by more than {MOST_GROWTH}%");
        ensure!(self.saving() >= least, "it lost less than {least}% of its instructions");
        Ok(())
    }

    fn compare_tops(&self) -> Result<()> {
        let [counted, sampled]: &[Vec<String>; 2] = match &self.tops {
            None => return Ok(()),
            Some(Err(error)) => bail!("samples and counts were not compared: {error:#}"),
            Some(Ok(tops)) => tops,
        };
        let shared: usize = counted.iter().filter(|callee| sampled.contains(callee)).count();
        println!("\nFor {}, counts and samples agree on {shared} of the top {TOP}.", self.program.name);
        println!("- callgrind: {}\n- perf: {}", counted.join(", "), sampled.join(", "));
        ensure!(shared >= LEAST_SHARED, "counts and samples agree on fewer than {LEAST_SHARED} callees");
        Ok(())
    }
}

fn percent_more(new: u64, old: u64) -> f64 {
    100.0 * (new as f64 / old as f64 - 1.0)
}
