//! `cargo inlinewhy` among the user's other tools: sccache, a terminal and an old cargo.

use std::fs;
use std::net::TcpListener;
use std::path::Path;

use anyhow::{Context, Result};

use super::Project;
use crate::toolchain;

const PLAIN: &str = "#[inline(never)] pub fn plain(x: u32) -> u32 { x * 3 }\n";
/// It needs SSSE3, and does not ask for it.
const SHUFFLE: &str = "pub unsafe fn shuffle(a: &mut std::arch::x86_64::__m128i) {
    *a = std::arch::x86_64::_mm_shuffle_epi8(*a, *a);
}
";

/// A build script that waits for a line on the terminal, once it has saved its process id.
const ASKS: &str = r#"fn main() {
    let terminal = std::fs::File::open("/dev/tty").unwrap();
    std::fs::write("asking", std::process::id().to_string()).unwrap();
    std::io::Read::read(&mut &terminal, &mut [0; 9]).unwrap();
}
"#;

fn package(project: &Project, folder: &str, name: &str, more: &str, source: &str) -> Result<()> {
    let manifest: String =
        format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2021'\n{more}\n");
    project.write(&format!("{folder}/Cargo.toml"), &manifest)?;
    project.write(&format!("{folder}/src/lib.rs"), source)
}

/// The server that our build starts goes on to serve the user's.
pub fn sccache(programs: &Path) -> Result<()> {
    let mut project: Project = Project::new(programs)?;
    let port: u16 = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();
    project.0.set_var("SCCACHE_SERVER_PORT", port.to_string());
    project.0.set_var("SCCACHE_IDLE_TIMEOUT", "60");
    project.0.set_var("RUSTC_WRAPPER", "sccache");
    for name in ["SCCACHE_DIR", "SCCACHE_CONF"] {
        let path = project.path(name);
        project.0.set_var(name, path);
    }
    package(&project, "other", "other", "", PLAIN)?;
    package(&project, "app", "app", "[dependencies]\nother.path = '../other'\n[workspace]", PLAIN)?;
    // On a busy machine sccache can time out on the server that it starts, which then runs all the same.
    let line: &str = "cd app && { cargo inlinewhy -q || cargo inlinewhy -q; } \
                      && sccache --show-stats | grep -E '^Cache misses +1$' && cargo clean && cargo build --release";
    project.succeed(line).and(project.succeed("sccache --stop-server")).map(drop)
}

/// A prompt can be answered, and Ctrl-C at one leaves nothing running.
pub fn terminal(programs: &Path) -> Result<()> {
    let project: Project = Project::new(programs)?;
    package(&project, ".", "asks", "[workspace]", PLAIN)?;
    project.write("build.rs", ASKS)?;
    let typing = |keys: &str| {
        format!(
            "rm -f asking; {{ timeout 60 sh -c 'until [ -s asking ]; do sleep .1; done'; printf '{keys}'; }} |
             timeout 60 env --default-signal=INT SHELL=sh script -qec 'exec cargo inlinewhy -q' /dev/null"
        )
    };
    project.expect(&typing("\\003"), 130, &[])?;
    project.expect("grep -s '^State:.*[RSDT] ' /proc/$(cat asking)/status || exit 3", 3, &[])?;
    project.succeed(&typing("secret\\n")).map(drop)
}

pub fn old_cargo(programs: &Path) -> Result<()> {
    let mut project: Project = Project::new(programs)?;
    project.0 = project.0.with_programs(&toolchain::home().join("rust168/bin"))?;
    package(&project, ".", "codec", "[workspace]", PLAIN)?;
    project.expect("cargo --version", 0, &["cargo 1.68"])?;
    let hook: &str = "env -u CARGO inlinewhy cargo --quiet src/lib.rs";
    project.succeed(hook)?;
    project.write("src/lib.rs", &format!("#[inline] {SHUFFLE}"))?;
    project.expect(hook, 1, &["stays a call in `shuffle`"]).map(drop)
}

/// The command that the manual gives for rustc's remarks keeps the flags in cargo's configuration.
pub fn remarks_advice(programs: &Path) -> Result<()> {
    let manual: String = fs::read_to_string(toolchain::root().join("docs/triage.md"))?;
    let command: &str = (manual.split("\n\n").filter_map(|paragraph| paragraph.strip_suffix("```")))
        .find(|block| block.contains("cargo "))
        .context("the manual has no command for cargo")?;
    let project: Project = Project::new(programs)?;
    package(&project, ".", "codec", "[workspace]", &format!("#[inline(never)] {SHUFFLE}"))?;
    project.expect(command, 1, &["stays a call in `shuffle`"])?;
    project.write(".cargo/config.toml", "build.rustflags = ['-Ctarget-feature=+ssse3']")?;
    project.succeed(&format!("rm -r target ir && {command}")).map(drop)
}
