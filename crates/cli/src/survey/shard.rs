//! `--shard`: which part of a corpus is this run's.

use std::path::{Path, PathBuf};

use inlinewhy_report::Shard;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::corpus::Corpus;
use crate::output;

#[derive(Debug, Clone, clap::Args)]
pub struct ShardArgs {
    /// Check only the Ith of N parts of the files, from 1; `merge` joins the JSON reports
    #[arg(long, value_name = "I/N", value_parser = fraction, help_heading = "Judging")]
    pub shard: Option<(u32, u32)>,
}

fn fraction(text: &str) -> Result<(u32, u32), &'static str> {
    (text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok())))
        .filter(|&(index, count)| (1..=count).contains(&index))
        .ok_or("expected I/N, with I from 1 to N")
}

impl ShardArgs {
    /// Drops what belongs to other shards. A file's shard depends only on its path below the folder that
    /// was named, so it stays when other files come and go, and wherever the tree is mounted.
    pub fn narrow(
        &self,
        corpus: &mut Corpus,
        paths: &[PathBuf],
        link: bool,
        settings: &str,
    ) -> Option<Shard> {
        let (index, count): (u32, u32) = self.shard?;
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
        run.update(format!("{} {settings}", env!("CARGO_PKG_VERSION")).as_bytes());
        corpus.pieces.iter().for_each(|piece| run.update(&hash(&piece.file.name).to_le_bytes()));

        let is_ours =
            |name: &str| (if link { 0 } else { hash(name) % u64::from(count) }) + 1 == u64::from(index);
        corpus.pieces.retain(|piece| is_ours(&piece.file.name));
        corpus.others.retain(|name| is_ours(name));
        // A path that cannot be found may be missing on this machine alone, so every shard keeps its errors.
        if link && index > 1 {
            output::print_status("note: under --link the inputs are one program, and shard 1 has all of it");
        }
        Some(Shard::new(index, count, format!("{:016x}", run.digest())))
    }
}
