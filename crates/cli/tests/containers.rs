//! Every command sees the same module, for the same GPU, in each kind of container.

mod support;

use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use serde_json::Value;
use support::{Folder, fixture};

/// The caller names no processor, so only the container tells whether it has the callee's feature.
const DEVICE: &str = "; ModuleID = 'a.hip'\ntarget triple = \"amdgcn-amd-amdhsa\"\n\
                      define internal void @half() \"target-features\"=\"+gfx10-insts\" { ret void }\n\
                      define void @library() {\n  call void @half()\n  ret void\n}\n";
const DEVICE_LOG: &str = "remark: <unknown>:0:0: 'half' not inlined into 'library' because it should never be \
                          inlined (cost=never): conflicting attributes\n";
const EMPTY: &str = "target triple = \"x86_64-unknown-linux-gnu\"\ndefine void @f() { ret void }\n";

fn words(numbers: &[usize], width: usize) -> Vec<u8> {
    numbers.iter().flat_map(|&number| (number as u64).to_le_bytes().into_iter().take(width)).collect()
}

fn archive(member: &[u8]) -> Vec<u8> {
    [format!("!<arch>\n{:<48}{:<10}`\n", "a.o/", member.len()).as_bytes(), member].concat()
}

/// A COFF file with one section.
fn object(contents: &[u8]) -> Vec<u8> {
    let header = words(&[0x1_8664, 0, 0, 0, 0], 4);
    [&header[..], b".llvmbc\0", &words(&[0, 0, contents.len(), 60, 0, 0, 0, 0], 4), contents].concat()
}

fn bundle(id: &str, contents: &[u8]) -> Vec<u8> {
    let header = words(&[1, 56 + id.len(), contents.len(), id.len()], 8);
    [b"__CLANG_OFFLOAD_BUNDLE__", &header[..], id.as_bytes(), contents].concat()
}

fn compressed(bundle: &[u8]) -> Vec<u8> {
    let header = [b"CCOB", &words(&[1, bundle.len(), 0, 0], 4)[..]].concat();
    let mut encoder = ZlibEncoder::new(header, Compression::fast());
    encoder.write_all(bundle).unwrap();
    encoder.finish().unwrap()
}

/// Without a `gpu`, it names no target.
fn offload_binary(gpu: Option<&str>, image: &[u8]) -> Vec<u8> {
    let strings = format!("triple\0amdgcn-amd-amdhsa\0arch\0{}\0", gpu.unwrap_or_default());
    let (start, count) = (104 + strings.len(), gpu.map_or(0, |_| 2));
    let fields = [start + image.len(), 32, 40, 2, 72, count, start, image.len(), 104, 111, 129, 134];
    [b"\x10\xFF\x10\xAD\x01\0\0\0", &words(&fields, 8)[..], strings.as_bytes(), image].concat()
}

fn host_containers(bitcode: &[u8]) -> Vec<(&'static str, Vec<u8>)> {
    let size = [bitcode.len() + 8, bitcode.len()];
    let length = [0, 7, 14, 21].map(|shift| (size[0] >> shift) as u8 | 0x80);
    vec![
        ("bitcode", bitcode.to_vec()),
        ("wrapper", [&words(&[0x0B17_C0DE, 0, 20, size[1], 0], 4), bitcode].concat()),
        ("object", object(bitcode)),
        ("wasm", [b"\0asm\x01\0\0\0\0", &length[..], b"\0\x07.llvmbc", bitcode].concat()),
        ("archive", archive(&object(bitcode))),
        ("thin archive", format!("!<thin>\n{:<48}{:<10}`\n", "bare.bc/", size[1]).into()),
        ("bundle", bundle("host-x86_64-unknown-linux-gnu-", bitcode)),
    ]
}

fn device_containers(gpu: &str) -> Vec<(&'static str, Vec<u8>)> {
    let id = format!("hip-amdgcn-amd-amdhsa--{gpu}");
    let marker = |end: &str| format!("\n; __CLANG_OFFLOAD_BUNDLE____{end}__ {id}\n");
    let binary = offload_binary(Some(gpu), DEVICE.as_bytes());
    let bundle = bundle(&id, &offload_binary(None, DEVICE.as_bytes()));
    let string: String = binary.iter().map(|byte| format!("\\{byte:02X}")).collect();
    let global = format!(
        "@llvm.embedded.object = private constant [{} x i8] c\"{string}\", section \".llvm.offloading\"\n",
        binary.len()
    );
    vec![
        ("textual bundle", (marker("START") + DEVICE + &marker("END")).into()),
        ("compressed bundle", compressed(&bundle)),
        ("archived bundle", archive(&bundle)),
        ("bundle", bundle),
        ("host IR", EMPTY.replace("define", &(global + "define")).into()),
        ("offload object", object(&binary)),
        ("offload binary", binary),
    ]
}

/// The callees that check, edges, diff and triage each find a conflict for in `input`.
fn refused(folder: &Folder) -> [Vec<String>; 4] {
    let sorted = |names: Vec<&Value>| {
        let mut names: Vec<String> = names.iter().map(|name| name.as_str().unwrap().to_owned()).collect();
        names.sort();
        names.dedup();
        names
    };
    // These only repeat the log.
    let open = ["needs-ir", "unexplained-conflict"];
    let is_conflict = |it: &Value| {
        it["llvm_reason"].to_string().contains("conflicting")
            && it["outcome"] != "resolves"
            && !open.iter().any(|rule| it["rule"] == *rule)
    };
    let reported = |arguments: &str| {
        let report = folder.json(&format!("{arguments} --all"));
        assert_eq!(report["errors"], Value::Array(Vec::new()), "{arguments}");
        let findings = report["findings"].as_array().unwrap().iter().filter(|it| is_conflict(it));
        sorted(findings.map(|finding| &finding["callee"]["symbol"]).collect())
    };
    let lines = folder.run("edges input --format json").stdout;
    let edges: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let edges = edges.iter().filter(|edge| is_conflict(edge));
    [
        reported("check input"),
        sorted(edges.map(|edge| &edge["callee"]).collect()),
        reported("diff empty.ll input"),
        reported("triage log --ir input"),
    ]
}

#[test]
fn the_commands_agree_on_host_code() {
    let (folder, bitcode) = (Folder::with(&[("empty.ll", EMPTY)]), fixture("corpus/avx512-closure/after.bc"));
    folder.write("log", fixture("crates/cli/tests/logs/avx512-closure.txt"));
    folder.write("bare.bc", &bitcode);
    folder.write("input", &bitcode);
    let [expected, ..] = refused(&folder);
    assert!(!expected.is_empty());
    for (kind, bytes) in host_containers(&bitcode) {
        folder.write("input", bytes);
        assert_eq!(refused(&folder), [(); 4].map(|()| expected.clone()), "{kind}");
    }
}

#[test]
fn the_commands_agree_on_the_gpu_that_a_container_names() {
    let folder = Folder::with(&[("empty.ll", EMPTY), ("log", DEVICE_LOG)]);
    for (gpu, expected) in [("gfx900", vec!["half"]), ("gfx1030", vec![])] {
        for (kind, bytes) in device_containers(gpu) {
            folder.write("input", bytes);
            assert_eq!(refused(&folder), [(); 4].map(|()| expected.clone()), "{kind} for {gpu}");
        }
    }
}
