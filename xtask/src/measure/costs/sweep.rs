//! Generated callees of about one instruction each, which ask a back end every question that the model answers.

use std::fmt::Write;

/// A target, with the attributes of its functions.
pub struct Machine {
    pub name: &'static str,
    triple: &'static str,
    layout: &'static str,
    attributes: &'static str,
    address_spaces: &'static [u32],
}

const X86: Machine = Machine {
    name: "x86-64",
    triple: "x86_64-unknown-linux-gnu",
    layout: "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128",
    attributes: r#""target-cpu"="x86-64""#,
    address_spaces: &[0],
};

pub const MACHINES: [Machine; 6] = [
    X86,
    Machine { name: "haswell", attributes: r#""target-cpu"="haswell""#, ..X86 },
    Machine { name: "skylake-avx512", attributes: r#""target-cpu"="skylake-avx512""#, ..X86 },
    Machine {
        name: "aarch64",
        triple: "aarch64-unknown-linux-gnu",
        layout: "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128",
        attributes: r#""target-cpu"="generic" "target-features"="+neon""#,
        address_spaces: &[0],
    },
    Machine {
        name: "gfx90a",
        triple: "amdgcn-amd-amdhsa",
        layout: "e-p2:32:32-p3:32:32-p5:32:32-p6:32:32-i64:64-n32:64-S32-A5-G1",
        attributes: r#""target-cpu"="gfx90a""#,
        address_spaces: &[0, 1, 3, 4, 5],
    },
    Machine {
        name: "sm_70",
        triple: "nvptx64-nvidia-cuda",
        layout: "e-i64:64-i128:128-v16:16-v32:32-n16:32:64",
        attributes: r#""target-cpu"="sm_70" "target-features"="+ptx70""#,
        address_spaces: &[0, 1, 3],
    },
];

const INTEGERS: [(&str, u32); 8] =
    [("i1", 1), ("i8", 8), ("i16", 16), ("i24", 24), ("i32", 32), ("i48", 48), ("i64", 64), ("i128", 128)];
const FLOATS: [(&str, u32); 4] = [("half", 16), ("float", 32), ("double", 64), ("fp128", 128)];
const LANES: [&str; 7] = ["i1", "i8", "i16", "i32", "i64", "float", "double"];
const LENGTHS: [u32; 4] = [2, 4, 8, 16];

struct Writer<'a> {
    machine: &'a Machine,
    text: String,
}

/// A module in which `call NAME` calls `NAME`, for each case.
pub fn module(machine: &Machine) -> String {
    let Machine { triple, layout, attributes, .. } = machine;
    let text: String = format!(
        "target datalayout = \"{layout}\"\ntarget triple = \"{triple}\"\nattributes #0 = {{ {attributes} }}\n\
         @near = dso_local global [64 x i64] zeroinitializer\n@far = external global [64 x i64]\n"
    );
    let mut writer: Writer<'_> = Writer { machine, text };
    writer.scalar_casts();
    writer.vector_casts();
    writer.lane_moves();
    writer.shuffles();
    writer.addresses();
    writer.switches();
    writer.calls();
    writer.text
}

/// The cast that changes only the width, if the widths differ.
fn resize(
    from: u32,
    to: u32,
    widen: &'static [&'static str],
    narrow: &'static [&'static str],
) -> &'static [&'static str] {
    match from.cmp(&to) {
        std::cmp::Ordering::Less => widen,
        std::cmp::Ordering::Equal => &[],
        std::cmp::Ordering::Greater => narrow,
    }
}

impl Writer<'_> {
    /// The parameters are `%a`, `%b` and so on.
    fn case_with(&mut self, name: &str, attributes: &str, types: &[&str], body: &str) {
        let parameters: Vec<String> =
            types.iter().zip('a'..).map(|(ty, name)| format!("{ty} %{name}")).collect();
        let parameters: String = parameters.join(", ");
        let _ = writeln!(
            self.text,
            "define void @\"{name}\"({parameters}) {attributes} #0 {{\n{body}\nret void\n}}\n\
             define void @\"call {name}\"({parameters}) #0 {{\ncall void @\"{name}\"({parameters})\nret void\n}}"
        );
    }

    fn case(&mut self, name: &str, types: &[&str], body: &str) {
        self.case_with(name, "", types, body);
    }

    /// The result is used, since a conversion that nothing uses can be free for that reason.
    fn cast(&mut self, cast: &str, from: &str, to: &str) {
        let convert: String = format!("%r = {cast} {from} %a to {to}\n%u = freeze {to} %r");
        self.case(&format!("{cast} {from} {to}"), &[from], &convert);
        if cast.ends_with("ext") {
            let body: String = format!("%l = load {from}, ptr %a\n{}", convert.replace("%a", "%l"));
            self.case(&format!("{cast}-loaded {from} {to}"), &["ptr"], &body);
        }
    }

    fn scalar_casts(&mut self) {
        for (from, from_bits) in INTEGERS {
            for (to, to_bits) in INTEGERS {
                resize(from_bits, to_bits, &["zext", "sext"], &["trunc"])
                    .iter()
                    .for_each(|cast| self.cast(cast, from, to));
            }
            self.cast("inttoptr", from, "ptr");
            self.cast("ptrtoint", "ptr", from);
            self.cast("fptosi", "float", from);
        }
        for (from, from_bits) in FLOATS {
            for (to, to_bits) in FLOATS {
                resize(from_bits, to_bits, &["fpext"], &["fptrunc"])
                    .iter()
                    .for_each(|cast| self.cast(cast, from, to));
            }
            self.cast("sitofp", "i32", from);
            self.case(&format!("fadd {from}"), &[from], &format!("%r = fadd {from} %a, %a"));
        }
        for &from in self.machine.address_spaces {
            for to in self.machine.address_spaces.iter().filter(|&&to| to != from) {
                self.cast(
                    "addrspacecast",
                    &format!("ptr addrspace({from})"),
                    &format!("ptr addrspace({to})"),
                );
            }
        }
        for element in ["i8", "i16", "i64", "[3 x i32]", "[4 x i32]", "[8 x i32]"] {
            let body: String =
                format!("%r = sext i32 %b to i64\n%g = getelementptr {element}, ptr %a, i64 %r");
            self.case(&format!("sext-index {element}"), &["ptr", "i32"], &body);
        }
        self.case("sext-shifted", &["i32"], "%r = sext i32 %a to i64\n%s = shl i64 %r, 2");
    }

    fn vector_casts(&mut self) {
        for length in LENGTHS {
            let vector = |lane: &str| format!("<{length} x {lane}>");
            let integers = || INTEGERS.into_iter().filter(|(name, _)| LANES.contains(name));
            for (from, from_bits) in integers() {
                for (to, to_bits) in integers() {
                    for cast in resize(from_bits, to_bits, &["zext", "sext"], &["trunc"]) {
                        self.cast(cast, &vector(from), &vector(to));
                    }
                    for operation in ["add", "mul"].iter().filter(|_| to_bits > from_bits) {
                        let (from, to): (String, String) = (vector(from), vector(to));
                        let body: String = format!(
                            "%x = zext {from} %a to {to}\n%y = zext {from} %b to {to}\n%r = {operation} {to} %x, %y"
                        );
                        self.case(&format!("widening-{operation} {from} {to}"), &[&from, &from], &body);
                    }
                }
                self.cast("fptosi", &vector("float"), &vector(from));
            }
            self.cast("sitofp", &vector("i32"), &vector("float"));
            self.cast("fpext", &vector("float"), &vector("double"));
            self.cast("fptrunc", &vector("float"), &vector("half"));
            self.cast("ptrtoint", &vector("ptr"), &vector("i64"));
        }
    }

    fn lane_moves(&mut self) {
        for (length, lane) in LENGTHS.into_iter().flat_map(|length| LANES.map(|lane| (length, lane))) {
            let ty: String = format!("<{length} x {lane}>");
            let loaded: String =
                format!("%l = load {lane}, ptr %a\n%r = insertelement {ty} poison, {lane} %l, i32 0");
            self.case(&format!("insert-loaded {ty}"), &["ptr"], &loaded);
            let splat: String =
                format!("%s = shufflevector {ty} %r, {ty} poison, <{length} x i32> zeroinitializer");
            self.case(&format!("splat-loaded {ty}"), &["ptr"], &format!("{loaded}\n{splat}"));
            let indices =
                [0, 1, 2, 4, 8].into_iter().filter(|&index| index < length).map(|index| index.to_string());
            for index in indices.chain(["%c".into()]) {
                let insert = |into: &str| format!("insertelement {ty} {into}, {lane} %b, i32 {index}");
                let extract: String = format!("extractelement {ty} %a, i32 {index}");
                for (name, it) in
                    [("extract", extract), ("insert", insert("%a")), ("insert-fresh", insert("poison"))]
                {
                    self.case(&format!("{name} {ty} {index}"), &[&ty, lane, "i32"], &format!("%r = {it}"));
                }
            }
        }
    }

    fn shuffles(&mut self) {
        for (length, lane) in LENGTHS.into_iter().flat_map(|length| LANES.map(|lane| (length, lane))) {
            let half: u32 = length / 2;
            let masks: [(&str, Vec<Option<u32>>); 10] = [
                ("same", (0..length).map(Some).collect()),
                ("low", (0..half).map(Some).collect()),
                ("high", (half..length).map(Some).collect()),
                ("middle", (1..=half).map(Some).collect()),
                ("pad", (0..2 * length).map(|lane| (lane < length).then_some(lane)).collect()),
                ("join", (0..2 * length).map(Some).collect()),
                ("splat", (0..length).map(|_| Some(0)).collect()),
                ("reverse", (0..length).rev().map(Some).collect()),
                ("blend", (0..length).map(|lane| Some(lane + lane % 2 * length)).collect()),
                ("one", (0..length).map(|lane| (lane == 0).then_some(1)).collect()),
            ];
            let ty: String = format!("<{length} x {lane}>");
            for (name, mask) in masks {
                let pick = |lane: &Option<u32>| lane.map_or("i32 undef".into(), |lane| format!("i32 {lane}"));
                let picks: String = mask.iter().map(pick).collect::<Vec<String>>().join(", ");
                let second: &str =
                    if mask.iter().flatten().any(|&lane| lane >= length) { "%b" } else { "poison" };
                let body: String =
                    format!("%r = shufflevector {ty} %a, {ty} {second}, <{} x i32> <{picks}>", mask.len());
                self.case(&format!("shuffle-{name} {ty}"), &[&ty, &ty], &body);
            }
        }
    }

    fn addresses(&mut self) {
        let registers =
            self.machine.address_spaces.iter().map(|space| (format!("ptr addrspace({space})"), "%a"));
        for (pointer, base) in registers.chain([("ptr".into(), "@near"), ("ptr".into(), "@far")]) {
            for size in [1, 2, 3, 4, 8, 16] {
                for (offset, access) in [(0, "i8"), (0, "i32"), (0, "i64"), (4, "i32"), (1 << 17, "i32")] {
                    let body: String = format!(
                        "%g = getelementptr <{{ [{offset} x i8], [9 x [{size} x i8]] }}>, {pointer} {base}, i64 0, i32 1, i64 %b\n\
                         %l = load {access}, {pointer} %g"
                    );
                    self.case(
                        &format!("address {pointer} {base} {size} {offset} {access}"),
                        &[&pointer, "i64"],
                        &body,
                    );
                }
            }
        }
    }

    fn switches(&mut self) {
        for cases in [1, 2, 3, 4, 5, 6, 9, 10, 12, 13, 70] {
            for (step, targets) in [(1, 1), (1, 2), (1, 3), (1, 70), (5, 70), (20, 70)] {
                for (default, attribute) in
                    [("ret void", ""), ("unreachable", ""), ("ret void", "optsize"), ("ret void", "minsize")]
                {
                    let case = |case: u32| format!("i32 {}, label %t{}\n", case * step, case % targets);
                    let target = |target: u32| format!("t{target}:\nbr label %end\n");
                    let body: String = format!(
                        "switch i32 %a, label %other [\n{}]\nother:\n{default}\n{}end:",
                        (0..cases).map(case).collect::<String>(),
                        (0..targets.min(cases)).map(target).collect::<String>()
                    );
                    self.case_with(
                        &format!("switch {cases} {step} {targets} {default} {attribute}"),
                        attribute,
                        &["i32"],
                        &body,
                    );
                }
            }
        }
    }

    fn calls(&mut self) {
        let of_floats: &str = "sinf tanf asinf atanf sinhf tanhf exp2f exp10f expf logf sqrtf fabsf floorf ceilf roundf \
            llvm.fabs.f32 llvm.sqrt.f32 llvm.canonicalize.f32 llvm.floor.f32 llvm.arithmetic.fence.f32";
        let of_integers: &str = "abs ffs llvm.ctpop.i32 llvm.bswap.i32 llvm.bitreverse.i32";
        let single = |names: &'static str, ty: &'static str| {
            names.split_whitespace().map(move |name| (name, ty, vec![ty]))
        };
        let mut functions: Vec<(&str, &str, Vec<&str>)> =
            single(of_floats, "float").chain(single(of_integers, "i32")).collect();
        functions.extend([
            ("llvm.expect.i32", "i32", vec!["i32", "i32"]),
            ("llvm.umin.i32", "i32", vec!["i32", "i32"]),
            ("llvm.copysign.f32", "float", vec!["float", "float"]),
            ("llvm.ptrmask.p0.i64", "ptr", vec!["ptr", "i64"]),
            ("llvm.uadd.with.overflow.i32", "{ i32, i1 }", vec!["i32", "i32"]),
            ("llvm.vector.reduce.add.v4i32", "i32", vec!["<4 x i32>"]),
            ("llvm.vector.reduce.or.v4i1", "i1", vec!["<4 x i1>"]),
            ("llvm.launder.invariant.group.p0", "ptr", vec!["ptr"]),
        ]);
        let of_threads: &[&str] = match self.machine.name {
            "gfx90a" => &["llvm.amdgcn.workitem.id.x", "llvm.amdgcn.workgroup.id.x"],
            "sm_70" => &["llvm.nvvm.read.ptx.sreg.tid.x"],
            _ => &[],
        };
        functions.extend(of_threads.iter().map(|&name| (name, "i32", Vec::new())));
        for (name, result, types) in functions {
            let _ = writeln!(self.text, "declare {result} @{name}({})", types.join(", "));
            let arguments: Vec<String> =
                types.iter().zip('a'..).map(|(ty, name)| format!("{ty} %{name}")).collect();
            self.case(
                &format!("use {name}"),
                &types,
                &format!("%r = call {result} @{name}({})", arguments.join(", ")),
            );
        }
        for count in [32, 33, 40] {
            self.case(&format!("arguments {count}"), &[&format!("[{count} x i32]")], "");
        }
        self.case("arguments inreg", &["[30 x i32] inreg"], "");
    }
}
