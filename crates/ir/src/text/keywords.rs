//! The words of textual IR.

/// What a word can start. A word of no other class is taken for an attribute where one may stand.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    /// An instruction that is likely to become machine code, and gives a value.
    Operation,
    /// An instruction that is likely to be free, and gives a value.
    Free,
    /// Any other instruction.
    Instruction,
    /// A word that qualifies an instruction.
    Flag,
    /// A word that continues an instruction, perhaps on the next line.
    Clause,
    Type,
    /// A constant of one word.
    Literal,
    /// A constant of more tokens that is no instruction as well.
    Constant,
    /// A word before the type of a global value.
    Header,
    /// A word that starts a top-level entity, or follows a function's attributes.
    Structure,
    Other,
}

#[rustfmt::skip]
pub(super) fn class(word: &[u8]) -> Class {
    match word {
        [b'i' | b'b', b'0'..=b'9', ..] | b"ptr" | b"void" | b"half" | b"bfloat" | b"float" | b"double"
        | b"x86_fp80" | b"fp128" | b"ppc_fp128" | b"label" | b"metadata" | b"token" | b"x86_mmx" | b"x86_amx"
        | b"target" => Class::Type,
        b"add" | b"fadd" | b"sub" | b"fsub" | b"mul" | b"fmul" | b"udiv" | b"sdiv" | b"fdiv" | b"urem" | b"srem"
        | b"frem" | b"shl" | b"lshr" | b"ashr" | b"and" | b"or" | b"xor" | b"fneg" | b"icmp" | b"fcmp" | b"select"
        | b"va_arg" | b"extractelement" | b"insertelement" | b"shufflevector" | b"cmpxchg"
        | b"atomicrmw" => Class::Operation,
        b"trunc" | b"zext" | b"sext" | b"fptrunc" | b"fpext" | b"uitofp" | b"sitofp" | b"fptoui" | b"fptosi"
        | b"inttoptr" | b"ptrtoint" | b"ptrtoaddr" | b"bitcast" | b"addrspacecast" | b"getelementptr"
        | b"extractvalue" | b"insertvalue" | b"freeze" => Class::Free,
        b"ret" | b"br" | b"switch" | b"indirectbr" | b"invoke" | b"callbr" | b"resume" | b"unreachable"
        | b"cleanupret" | b"catchret" | b"catchswitch" | b"catchpad" | b"cleanuppad" | b"landingpad" | b"phi"
        | b"call" | b"tail" | b"musttail" | b"notail" | b"alloca" | b"load" | b"store" | b"fence"
        | b"uselistorder" => Class::Instruction,
        b"nuw" | b"nsw" | b"nusw" | b"exact" | b"inbounds" | b"disjoint" | b"nneg" | b"samesign" | b"volatile"
        | b"atomic" | b"fast" | b"nnan" | b"ninf" | b"nsz" | b"arcp" | b"contract" | b"afn"
        | b"reassoc" => Class::Flag,
        b"to" | b"unwind" | b"cleanup" | b"catch" | b"filter" | b"within" | b"from" => Class::Clause,
        b"true" | b"false" | b"null" | b"none" | b"undef" | b"poison" | b"zeroinitializer" | b"inf" | b"qnan"
        | [b'u' | b's' | b'f', b'0', b'x', ..] => Class::Literal,
        b"c" | b"asm" | b"splat" | b"blockaddress" | b"dso_local_equivalent" | b"no_cfi" | b"ptrauth" | b"nan"
        | b"snan" => Class::Constant,
        b"private" | b"internal" | b"available_externally" | b"linkonce" | b"weak" | b"common" | b"appending"
        | b"extern_weak" | b"linkonce_odr" | b"weak_odr" | b"external" | b"dso_local" | b"dso_preemptable"
        | b"default" | b"hidden" | b"protected" | b"dllimport" | b"dllexport" | b"thread_local" | b"unnamed_addr"
        | b"local_unnamed_addr" | b"addrspace" | b"externally_initialized" | b"global" | b"constant" | b"alias"
        | b"ifunc" => Class::Header,
        b"define" | b"declare" | b"attributes" | b"source_filename" | b"module" | b"uselistorder_bb" | b"section"
        | b"partition" | b"comdat" | b"gc" | b"prefix" | b"prologue" | b"personality"
        | b"prefalign" => Class::Structure,
        _ => Class::Other,
    }
}

#[rustfmt::skip]
pub(super) fn calling_convention(word: &[u8]) -> Option<u32> {
    Some(match word {
        b"ccc" => 0, b"fastcc" => 8, b"coldcc" => 9, b"ghccc" => 10, b"webkit_jscc" => 12, b"anyregcc" => 13,
        b"preserve_mostcc" => 14, b"preserve_allcc" => 15, b"swiftcc" => 16, b"cxx_fast_tlscc" => 17,
        b"tailcc" => 18, b"cfguard_checkcc" => 19, b"swifttailcc" => 20, b"preserve_nonecc" => 21,
        b"x86_stdcallcc" => 64, b"x86_fastcallcc" => 65, b"arm_apcscc" => 66, b"arm_aapcscc" => 67,
        b"arm_aapcs_vfpcc" => 68, b"msp430_intrcc" => 69, b"x86_thiscallcc" => 70, b"ptx_kernel" => 71,
        b"ptx_device" => 72, b"spir_func" => 75, b"spir_kernel" => 76, b"intel_ocl_bicc" => 77,
        b"x86_64_sysvcc" => 78, b"win64cc" => 79, b"x86_vectorcallcc" => 80, b"hhvmcc" => 81, b"hhvm_ccc" => 82,
        b"x86_intrcc" => 83, b"avr_intrcc" => 84, b"avr_signalcc" => 85, b"amdgpu_vs" => 87, b"amdgpu_gs" => 88,
        b"amdgpu_ps" => 89, b"amdgpu_cs" => 90, b"amdgpu_kernel" => 91, b"x86_regcallcc" => 92, b"amdgpu_hs" => 93,
        b"amdgpu_ls" => 95, b"amdgpu_es" => 96, b"aarch64_vector_pcs" => 97, b"aarch64_sve_vector_pcs" => 98,
        b"amdgpu_gfx" => 100, b"aarch64_sme_preservemost_from_x0" => 102,
        b"aarch64_sme_preservemost_from_x2" => 103, b"amdgpu_cs_chain" => 104, b"amdgpu_cs_chain_preserve" => 105,
        b"m68k_rtdcc" => 106, b"graalcc" => 107, b"riscv_vector_cc" => 110,
        b"aarch64_sme_preservemost_from_x1" => 111, b"amdgpu_gfx_whole_wave" => 124,
        b"cheriot_compartmentcallcc" => 125, b"cheriot_compartmentcalleecc" => 126,
        b"cheriot_librarycallcc" => 127,
        _ => return u32::try_from(super::lexer::number(word.strip_prefix(b"cc")?)?).ok(),
    })
}

/// The DWARF code of a language.
pub(super) fn language(word: &[u8]) -> Option<u32> {
    /// In the order of their codes, from 1.
    const STANDARD: &str = "C89 C Ada83 C_plus_plus Cobol74 Cobol85 Fortran77 Fortran90 Pascal83 Modula2 Java \
        C99 Ada95 Fortran95 PLI ObjC ObjC_plus_plus UPC D Python OpenCL Go Modula3 Haskell C_plus_plus_03 \
        C_plus_plus_11 OCaml Rust C11 Swift Julia Dylan C_plus_plus_14 Fortran03 Fortran08 RenderScript BLISS \
        Kotlin Zig Crystal - C_plus_plus_17 C_plus_plus_20 C17 Fortran18 Ada2005 Ada2012 HIP Assembly C_sharp \
        Mojo GLSL GLSL_ES HLSL OpenCL_CPP CPP_for_OpenCL SYCL C_plus_plus_23 Odin P4 Metal C23 Fortran23 Ruby \
        Move Hylo";
    const NAMES: &str = "Ada BLISS C C_plus_plus Cobol Crystal D Dylan Fortran Go Haskell Java Julia Kotlin \
        Modula2 ObjC ObjC_plus_plus OCaml OpenCL_C Pascal PLI Python RenderScript Rust Swift UPC Zig Assembly HIP";
    let code = |list: &str, name: &[u8]| {
        Some(list.split(' ').position(|known| known.as_bytes() == name)? as u32 + 1)
    };
    if let Some(name) = word.strip_prefix(b"DW_LNAME_") {
        return crate::metadata::language_of_name(code(NAMES, name)?);
    }
    match word.strip_prefix(b"DW_LANG_") {
        Some(b"Mips_Assembler") => Some(0x8001),
        Some(name) => code(STANDARD, name),
        None => u32::try_from(super::lexer::number(word)?).ok(),
    }
}
