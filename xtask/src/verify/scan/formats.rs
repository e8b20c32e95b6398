//! JSON and SARIF against their schemas, and the HTML page in Chromium.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::samples;
use crate::sandbox::{Sandbox, findings};

const MARKUP: &str = "</script><b>";
const MANY: usize = 50_000;
/// The page is a local file, and Chromium is to reach for nothing else. Its sandbox refuses root.
const CHROMIUM: &str = "chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
                        --disable-component-update --host-resolver-rules='MAP * ~NOTFOUND' \
                        --user-data-dir=profile --hide-scrollbars --window-size=1360,1100";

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

pub fn page(folder: &Sandbox) -> Result<()> {
    prepare(folder)?;
    let report: Value = folder.report("scan build")?;
    let real: &[Value] = findings(&report);
    let copy = |index: usize| {
        let mut finding: Value = real[index % real.len()].clone();
        let name: String = format!("kernel_{index}_");
        finding["caller"] = json!({ "symbol": name, "name": name });
        finding["title"] =
            format!("`{}` stays a call in `{name}`", finding["callee"]["name"].as_str().unwrap_or("")).into();
        finding["group"] = format!("{}", index % (real.len() * 400)).into();
        let module: &str = finding["module"].as_str().unwrap_or_default();
        finding["module"] = format!("{module}.{}", index % 97).into();
        finding.to_string()
    };
    let copies: Vec<String> = (0..MANY).map(copy).collect();
    let summary: &Value = &report["summary"];
    folder.write(
        "many.json",
        &format!(r#"{{"schema":1,"summary":{summary},"findings":[{}]}}"#, copies.join(",")),
    )?;
    folder.script(&format!(
        "inlinewhy scan build --isolated --fail-on never --format html -o few.html
         inlinewhy merge many.json --isolated --fail-on never --format html -o many.html; rm many.json
         {CHROMIUM} --screenshot=dark.png --blink-settings=preferredColorScheme=0 'file://'$PWD'/few.html#q=closure'"
    ))?;

    let few: Value = drive(folder, "few", MARKUP)?;
    ensure!(few["shown"] == real.len() && few["found"] == 1, "{few:#}");
    ensure!(few["markup"] == 0 && few["text"].as_str().is_some_and(|text| text.contains(MARKUP)), "{few:#}");
    let many: Value = drive(folder, "many", "kernel_49999_")?;
    ensure!(many["shown"] == MANY && many["found"] == 1, "{many:#}");
    ensure!(many["elements"].as_u64().is_some_and(|count| count < 5000), "the page drew too much: {many:#}");
    println!("{MANY} findings: drawn after {} ms, searched in {} ms", many["loaded"], many["searched"]);
    Ok(())
}

/// Uses the page as a person would, and returns what `drive.js` saw.
fn drive(folder: &Sandbox, name: &str, search: &str) -> Result<Value> {
    let page: String = folder.read_file(format!("{name}.html"))?;
    let search: String = json!(search).to_string().replace('<', "\\u003c");
    let script: &str = include_str!("../../../data/drive.js");
    folder.write("driven.html", &format!("{page}<script>const SEARCH = {search};\n{script}</script>"))?;
    let dom: String = folder.script(&format!("{CHROMIUM} --dump-dom --screenshot={name}.png driven.html"))?;
    let seen: &str =
        (dom.rsplit_once("<output hidden=\"\">").and_then(|(_, rest)| rest.split("</output>").next()))
            .context("the page's script did not finish")?;
    let seen: Value =
        serde_json::from_str(&seen.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"))?;
    let is_filtered =
        |key: &str| seen[key].as_u64().is_some_and(|count| 0 < count && Some(count) < seen["shown"].as_u64());
    ensure!(
        is_filtered("byBar") && is_filtered("bySeverity") && seen["restored"] == seen["shown"],
        "{seen:#}"
    );
    ensure!(seen["chain"] == 2 && seen["excerpts"].as_u64() > Some(0), "{seen:#}");
    Ok(seen)
}
