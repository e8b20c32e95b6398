//! The containers of device code. `cargo xtask reader` checks those that clang 19 and 22 write.

use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use inlinewhy_ir::{Module, find, read};

const BITCODE: &[u8] = include_bytes!("data/program-19.bc");
const TEXT: &str = include_str!("data/program-19.ll");
const HOST: &str = "target triple = \"x86_64-unknown-linux-gnu\"\ndefine void @f() { ret void }\n";

fn names(modules: &[Module]) -> Vec<&str> {
    modules.iter().map(|module| &*module.member).collect()
}

fn is_the_program(module: &Module) -> bool {
    module.dump().to_string() == read(BITCODE.to_vec()).unwrap()[0].dump().to_string()
}

#[test]
fn zlib_bundles_of_every_version_are_read() {
    let header = [1, 59, BITCODE.len() as u64, 3].map(u64::to_le_bytes);
    let bundle = [b"__CLANG_OFFLOAD_BUNDLE__", header.as_flattened(), b"gpu", BITCODE].concat();
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(&bundle).unwrap();
    let packed = encoder.finish().unwrap();
    let (total, size) = (packed.len() as u32, bundle.len() as u32);
    for (version, sizes) in [(1, &[size][..]), (2, &[total + 24, size]), (3, &[total + 32, 0, size, 0])] {
        let words: Vec<u8> =
            [&[version], sizes, &[0, 0]].concat().iter().flat_map(|it| it.to_le_bytes()).collect();
        let file = [b"CCOB", &words[..], &packed].concat();
        // A linker joins them, and version 1 does not state its length.
        let modules = read([&file[..], &[0; 5], &file].concat()).unwrap();
        assert!(names(&modules) == ["gpu", "gpu"] && modules.iter().all(is_the_program), "{version}");
        assert!(!read(file[..file.len() - 99].to_vec()).unwrap_err().is_foreign());
    }
}

/// LLVM 23's `OffloadBinary::write` made the fixture, from two copies of `attributes-23.bc`.
#[test]
fn an_offload_binary_of_version_2_holds_several_images() {
    let file = include_bytes!("data/offload-23.bin");
    assert_eq!(file[4], 2);
    let modules = read(file.to_vec()).unwrap();
    assert_eq!(names(&modules), ["amdgcn-amd-amdhsa-gfx90a", "nvptx64-nvidia-cuda-sm_80"]);
    let bare = read(include_bytes!("data/attributes-23.bc").to_vec()).unwrap();
    assert!(modules.iter().all(|module| module.dump().to_string() == bare[0].dump().to_string()));
}

#[test]
fn textual_host_ir_holds_its_device_code() {
    for image in [BITCODE, TEXT.as_bytes()] {
        let length = image.len() as u64;
        let words = [1 << 32 | 0xAD10_FF10, 72 + length, 32, 40, 2, 72, 0, 72, length].map(u64::to_le_bytes);
        let string: String =
            words.as_flattened().iter().chain(image).map(|byte| format!("\\{byte:02X}")).collect();
        let global = format!("@llvm.embedded.object = private constant [{} x i8] c\"{string}\"", 72 + length);
        let host = HOST.replace("define", &format!("{global}, section \".llvm.offloading\"\ndefine"));
        let modules = read(host.into()).unwrap();
        assert!(modules.len() == 2 && is_the_program(&modules[1]));
    }
}

#[test]
fn a_textual_bundle_holds_one_module_for_each_target() {
    let part = |id: &str, text: &str| {
        format!(
            "\n; __CLANG_OFFLOAD_BUNDLE____START__ {id}\n{text}\n; __CLANG_OFFLOAD_BUNDLE____END__ {id}\n"
        )
    };
    let bundle = [part("gfx90a", TEXT), part("none", ""), part("gfx942", TEXT), part("host", HOST)].concat();
    for text in [bundle.clone(), bundle.replace('\n', "\r\n")] {
        let modules = read(text.into()).unwrap();
        assert_eq!(names(&modules), ["gfx90a", "gfx942", "host"]);
        assert!(modules[..2].iter().all(is_the_program));
    }
    let cut = find(bundle[..bundle.len() - 50].into()).unwrap();
    let readable: Vec<bool> = cut.members.iter().map(|member| member.read().is_ok()).collect();
    assert_eq!(readable, [true, true, false]);
}

#[test]
fn the_gpu_and_the_label_come_from_the_names_around_a_member() {
    for (name, label, gpu) in [
        ("hip-amdgcn-amd-amdhsa--gfx90a:xnack+", "hip-amdgcn-amd-amdhsa--gfx90a:xnack+", Some("gfx90a")),
        ("amdgcn-amd-amdhsa-gfx11-generic", "amdgcn-amd-amdhsa-gfx11-generic", Some("gfx11-generic")),
        (".llvm.offloading:nvptx64-nvidia-cuda-sm_80", "nvptx64-nvidia-cuda-sm_80", Some("sm_80")),
        ("a-hip-amdgcn-amd-amdhsa-gfx90a.bc", "a-hip-amdgcn-amd-amdhsa-gfx90a.bc", None),
        ("my-gfx:.llvmbc", "my-gfx", None),
    ] {
        let marker = |end: &str| format!("\n; __CLANG_OFFLOAD_BUNDLE____{end}__ {name}\n");
        let member = find((marker("START") + HOST + &marker("END")).into()).unwrap().members.remove(0);
        assert_eq!((&*member.label(), member.gpu()), (label, gpu));
    }
}

#[test]
fn a_member_of_a_part_is_named_as_in_the_whole_file() {
    let image = include_bytes!("data/offload-23.bin");
    let archive = [format!("!<arch>\n{:<48}{:<10}`\n", "a.o/", image.len()).as_bytes(), image].concat();
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(&archive).unwrap();
    let part = inlinewhy_ir::parts(&file).unwrap().remove(0);
    let member = find(image.to_vec()).unwrap().members.remove(0).within(&part);
    assert_eq!(member.name(), find(archive).unwrap().members[0].name());
    assert_eq!((&*member.label(), member.gpu()), ("a.o:amdgcn-amd-amdhsa-gfx90a", Some("gfx90a")));
}
