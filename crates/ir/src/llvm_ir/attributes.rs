//! Spells `llvm-ir`'s attributes as textual IR does.

use ::llvm_ir::function::{CallingConvention, FunctionAttribute, MemoryEffect, ParameterAttribute};

use super::Converter;
use crate::bitcode::spelling::memory;
use crate::{Attribute, AttributeListId, AttributeSetId, AttributeValue};

/// The attributes that decide verdicts and that `llvm-ir` has no name for, with LLVM 19's number for each.
const UNLISTED: [(&str, u8); 3] =
    [("noprofile", 31), ("presplitcoroutine", 47), ("sanitize_numerical_stability", 58)];

/// Which of [`UNLISTED`] a function may have. LLVM keeps attributes sorted by number, so the
/// neighbours of one that has no name bound what it can be.
pub(super) fn possibly_unlisted(attributes: &[FunctionAttribute]) -> impl Iterator<Item = &'static str> {
    let number = |attribute: &FunctionAttribute| keyword(attribute).map(|(_, number)| number);
    let could_be = move |wanted: u8| {
        attributes.iter().enumerate().any(|(index, attribute)| {
            *attribute == FunctionAttribute::UnknownAttribute
                && attributes[..index].iter().filter_map(number).all(|before| before < wanted)
                && attributes[index..].iter().filter_map(number).all(|after| after > wanted)
        })
    };
    UNLISTED.into_iter().filter(move |&(_, number)| could_be(number)).map(|(name, _)| name)
}

impl Converter<'_> {
    pub(super) fn attribute_list<'a>(
        &mut self,
        function: &[FunctionAttribute],
        result: &[ParameterAttribute],
        parameters: impl Iterator<Item = &'a [ParameterAttribute]>,
    ) -> AttributeListId {
        let function: AttributeSetId = self.attributes.set(function.iter().filter_map(on_function).collect());
        let result: AttributeSetId = self.value_set(result);
        let parameters: Vec<AttributeSetId> = parameters.map(|set| self.value_set(set)).collect();
        self.attributes.list(function, result, &parameters)
    }

    fn value_set(&mut self, set: &[ParameterAttribute]) -> AttributeSetId {
        let members: Vec<Attribute> = set.iter().filter_map(|attribute| self.on_value(attribute)).collect();
        self.attributes.set(members)
    }

    fn on_value(&mut self, attribute: &ParameterAttribute) -> Option<Attribute> {
        use {AttributeValue as V, ParameterAttribute as P};
        let (name, value): (&str, AttributeValue) = match attribute {
            P::ZeroExt => ("zeroext", V::None),
            P::SignExt => ("signext", V::None),
            P::InReg => ("inreg", V::None),
            P::NoAlias => ("noalias", V::None),
            P::NoCapture => ("nocapture", V::None),
            P::NoFree => ("nofree", V::None),
            P::Nest => ("nest", V::None),
            P::Returned => ("returned", V::None),
            P::NonNull => ("nonnull", V::None),
            P::SwiftSelf => ("swiftself", V::None),
            P::SwiftError => ("swifterror", V::None),
            P::ImmArg => ("immarg", V::None),
            P::NoUndef => ("noundef", V::None),
            P::ByVal(ty) => ("byval", V::Type(self.types.id(ty))),
            P::Preallocated(ty) => ("preallocated", V::Type(self.types.id(ty))),
            P::InAlloca(ty) => ("inalloca", V::Type(self.types.id(ty))),
            P::SRet(ty) => ("sret", V::Type(self.types.id(ty))),
            P::Alignment(bytes) => ("align", V::Integer(*bytes)),
            P::Dereferenceable(bytes) => ("dereferenceable", V::Integer(*bytes)),
            P::DereferenceableOrNull(bytes) => ("dereferenceable_or_null", V::Integer(*bytes)),
            P::StringAttribute { kind, value } => return Some(string(kind, value)),
            P::UnknownAttribute | P::UnknownTypeAttribute(_) => return None,
        };
        Some(Attribute { name: name.into(), quoted: false, value })
    }
}

fn on_function(attribute: &FunctionAttribute) -> Option<Attribute> {
    let text = |text: String| AttributeValue::Text(text.into());
    let value: AttributeValue = match attribute {
        FunctionAttribute::StringAttribute { kind, value } => return Some(string(kind, value)),
        FunctionAttribute::AlignStack(bytes) => AttributeValue::Integer(*bytes),
        FunctionAttribute::AllocSize { elt_size, num_elts: None } => text(elt_size.to_string()),
        FunctionAttribute::AllocSize { elt_size, num_elts: Some(count) } => {
            text(format!("{elt_size},{count}"))
        }
        FunctionAttribute::Memory { default, argmem, inaccessible_mem } => {
            text(memory(access(argmem) | access(inaccessible_mem) << 2 | access(default) << 4, None))
        }
        _ => AttributeValue::None,
    };
    Some(Attribute { name: keyword(attribute)?.0.into(), quoted: false, value })
}

fn string(name: &str, value: &str) -> Attribute {
    Attribute::string(name.into(), value.into())
}

/// The two bits that bitcode has for it.
fn access(effect: &MemoryEffect) -> u64 {
    match effect {
        MemoryEffect::None => 0,
        MemoryEffect::Read => 1,
        MemoryEffect::Write => 2,
        MemoryEffect::ReadWrite => 3,
    }
}

/// The keyword, and LLVM 19's number for it.
fn keyword(attribute: &FunctionAttribute) -> Option<(&'static str, u8)> {
    use FunctionAttribute as F;
    Some(match attribute {
        F::AlwaysInline => ("alwaysinline", 3),
        F::Builtin => ("builtin", 4),
        F::Cold => ("cold", 5),
        F::Convergent => ("convergent", 6),
        F::InlineHint => ("inlinehint", 15),
        F::JumpTable => ("jumptable", 16),
        F::MinimizeSize => ("minsize", 17),
        F::Naked => ("naked", 19),
        F::NoBuiltin => ("nobuiltin", 22),
        F::NoCFCheck => ("nocf_check", 25),
        F::NoDuplicate => ("noduplicate", 26),
        F::NoFree => ("nofree", 27),
        F::NoImplicitFloat => ("noimplicitfloat", 28),
        F::NoInline => ("noinline", 29),
        F::NoMerge => ("nomerge", 30),
        F::NoRecurse => ("norecurse", 32),
        F::NoRedZone => ("noredzone", 33),
        F::NoReturn => ("noreturn", 34),
        F::NoSync => ("nosync", 37),
        F::NoUnwind => ("nounwind", 39),
        F::NonLazyBind => ("nonlazybind", 40),
        F::NullPointerIsValid => ("null_pointer_is_valid", 42),
        F::OptForFuzzing => ("optforfuzzing", 43),
        F::OptSize => ("optsize", 45),
        F::OptNone => ("optnone", 46),
        F::ReadNone => ("readnone", 48),
        F::ReadOnly => ("readonly", 49),
        F::ReturnsTwice => ("returns_twice", 51),
        F::SafeStack => ("safestack", 53),
        F::SanitizeAddress => ("sanitize_address", 54),
        F::SanitizeHWAddress => ("sanitize_hwaddress", 55),
        F::SanitizeMemTag => ("sanitize_memtag", 56),
        F::SanitizeMemory => ("sanitize_memory", 57),
        F::SanitizeThread => ("sanitize_thread", 59),
        F::ShadowCallStack => ("shadowcallstack", 60),
        F::Speculatable => ("speculatable", 62),
        F::SpeculativeLoadHardening => ("speculative_load_hardening", 63),
        F::StackProtect => ("ssp", 64),
        F::StackProtectReq => ("sspreq", 65),
        F::StackProtectStrong => ("sspstrong", 66),
        F::StrictFP => ("strictfp", 67),
        F::WillReturn => ("willreturn", 71),
        F::WriteOnly => ("writeonly", 73),
        F::AllocSize { .. } => ("allocsize", 83),
        F::Memory { .. } => ("memory", 86),
        F::AlignStack(_) => ("alignstack", 88),
        F::UWTable => ("uwtable", 89),
        // LLVM 19 turns the last three into `memory` as it loads them.
        F::StringAttribute { .. }
        | F::UnknownAttribute
        | F::ArgMemOnly
        | F::InaccessibleMemOnly
        | F::InaccessibleMemOrArgMemOnly => return None,
    })
}

pub(super) fn calling_convention(convention: CallingConvention) -> u32 {
    use CallingConvention as C;
    match convention {
        C::C => 0,
        C::Fast => 8,
        C::Cold => 9,
        C::GHC => 10,
        C::HiPE => 11,
        C::WebKit_JS => 12,
        C::AnyReg => 13,
        C::PreserveMost => 14,
        C::PreserveAll => 15,
        C::Swift => 16,
        C::CXX_FastTLS => 17,
        C::X86_StdCall => 64,
        C::X86_FastCall => 65,
        C::ARM_APCS => 66,
        C::ARM_AAPCS => 67,
        C::ARM_AAPCS_VFP => 68,
        C::MSP430_INTR => 69,
        C::X86_ThisCall => 70,
        C::PTX_Kernel => 71,
        C::PTX_Device => 72,
        C::SPIR_FUNC => 75,
        C::SPIR_KERNEL => 76,
        C::Intel_OCL_BI => 77,
        C::X86_64_SysV => 78,
        C::Win64 => 79,
        C::X86_VectorCall => 80,
        C::HHVM => 81,
        C::HHVM_C => 82,
        C::X86_Intr => 83,
        C::AVR_Intr => 84,
        C::AVR_Signal => 85,
        C::AVR_Builtin => 86,
        C::AMDGPU_VS => 87,
        C::AMDGPU_GS => 88,
        C::AMDGPU_PS => 89,
        C::AMDGPU_CS => 90,
        C::AMDGPU_Kernel => 91,
        C::X86_RegCall => 92,
        C::AMDGPU_HS => 93,
        C::MSP430_Builtin => 94,
        C::AMDGPU_LS => 95,
        C::AMDGPU_ES => 96,
        C::Numbered(number) => number,
    }
}
