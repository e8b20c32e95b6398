//! `--shard`: which part of the files is this run's.

use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::Pipeline;
use crate::input::split::{Piece, Split};
use crate::util::stderr;

#[derive(Debug, Clone, clap::Args)]
pub struct ShardArgs {
    /// Check only the Ith of N parts of the files, from 1; `merge` joins the JSON reports
    #[arg(long, value_name = "I/N", value_parser = fraction, help_heading = "Judging")]
    pub shard: Option<Shard>,
}

#[derive(Debug, Clone, Copy)]
pub struct Shard {
    /// From 1.
    index: u32,
    count: u32,
}

fn fraction(text: &str) -> Result<Shard, &'static str> {
    (text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok())))
        .filter(|&(index, count)| (1..=count).contains(&index))
        .map(|(index, count)| Shard { index, count })
        .ok_or("expected I/N, with I from 1 to N")
}

impl Shard {
    /// Drops what belongs to other shards. A file's shard depends only on its path below the folder that
    /// was named, so it stays when other files come and go, and wherever the tree is mounted.
    pub(super) fn narrow(
        self,
        split: &mut Split,
        paths: &[PathBuf],
        pipeline: &Pipeline,
    ) -> inlinewhy_report::Shard {
        let (Shard { index, count }, link): (Shard, bool) = (self, pipeline.criteria.link);
        let folders: Vec<&Path> = paths
            .iter()
            .filter(|path| path.is_dir())
            .map(|path| path.strip_prefix(".").unwrap_or(path))
            .collect();
        let hash = |name: &str| {
            let path: &Path = Path::new(name);
            let below: &Path =
                folders.iter().find_map(|folder| path.strip_prefix(folder).ok()).unwrap_or(path);
            xxh3_64(below.to_string_lossy().replace('\\', "/").as_bytes())
        };
        let mut run: Xxh3 = Xxh3::new();
        // Unlike `Hash`, JSON is the same on every machine.
        let settings = (env!("CARGO_PKG_VERSION"), pipeline.context.loader, &pipeline.criteria);
        run.update(&serde_json::to_vec(&settings).unwrap_or_default());
        split.pieces.iter().for_each(|piece| run.update(&hash(&piece.file.name).to_le_bytes()));

        let is_ours =
            |name: &str| (if link { 0 } else { hash(name) % u64::from(count) }) + 1 == u64::from(index);
        // The files of one compiler's build stay together.
        split
            .pieces
            .retain(|Piece { file, .. }| is_ours(file.origin.as_ref().map_or(&file.name, |it| &it.build)));
        split.without_ir.retain(|name| is_ours(name));
        // A path that cannot be found may be missing on this machine alone, so every shard keeps its errors.
        if link && index > 1 {
            stderr::print_status("note: under --link the inputs are one program, and shard 1 has all of it");
        }
        inlinewhy_report::Shard::new(index, count, format!("{:016x}", run.digest()))
    }
}
