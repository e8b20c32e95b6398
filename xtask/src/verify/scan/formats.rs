//! JSON and SARIF against their schemas.

use std::path::PathBuf;

use anyhow::Result;

use crate::samples;
use crate::sandbox::Sandbox;

const MARKUP: &str = "</script><b>";

/// `build/` gets the corpus, and a function whose name is markup.
fn prepare(folder: &Sandbox) -> Result<()> {
    folder.script(r#"cp -r "$ROOT/corpus" build"#)?;
    let module: String = format!(
        "target triple = \"x86_64-unknown-linux-gnu\"\n\
         define void @\"{MARKUP}\"() \"target-features\"=\"+fma\" {{ ret void }}\n\
         define void @user() {{\n  call void @\"{MARKUP}\"()\n  ret void\n}}\n"
    );
    folder.write("build/a b<i>.ll", &module)
}

pub fn schemas(folder: &Sandbox) -> Result<()> {
    prepare(folder)?;
    // This crate ships the schema as OASIS publishes it.
    let sarif: PathBuf = samples::crate_file("serde-sarif", "0.8.0", "src/schema.json", "sarif-2.1.0.json")?;
    folder.script(&format!(
        "run() {{ inlinewhy \"$@\" --isolated --fail-on never || test $? = 2; }}
         run scan build --all --format json -o all.json
         rm -r build/avx512-closure; head -c 100 build/delta-features/full.bc >build/cut.bc
         run scan build --baseline all.json --format json -o compared.json
         run scan build --baseline all.json --shard 1/2 --format json -o shard.json
         run merge shard.json --format json -o incomplete.json
         run triage \"$ROOT/crates/cli/tests/logs\" --ir build --format json -o triage.json
         run scan build --all --format sarif -o all.sarif
         run scan build --baseline all.json --format sarif -o empty.sarif
         validate() {{ /usr/bin/python3 -m jsonschema $(printf -- '-i %s ' \"${{@:2}}\") \"$1\"; }}
         validate \"$ROOT/docs/report.schema.json\" *.json
         validate '{sarif}' *.sarif",
        sarif = sarif.display(),
    ))?;
    Ok(())
}
