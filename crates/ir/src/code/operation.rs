//! What an instruction or a constant expression does.

use super::CallId;
use crate::TypeId;

/// An opcode, with what qualifies it. Each lists its operands, which are in the order of textual IR.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Operation {
    /// `ret`: the result, if there is one.
    Return,
    /// `br` without a condition: none. It has one target.
    Jump,
    /// `br`: the condition. Its targets are for true and for false.
    Branch,
    /// `switch`: the condition, then each case. Its targets are the default, then that of each case.
    Switch,
    /// `indirectbr`: the address.
    IndirectBranch,
    /// `resume`: the exception.
    Resume,
    /// `unreachable`: none.
    Unreachable,
    /// `cleanupret`: the pad. It has a target unless it unwinds to the caller.
    CleanupReturn,
    /// `catchret`: the pad. It has one target.
    CatchReturn,
    /// `catchswitch`: the parent pad. Its targets are where it unwinds to, if that is a block, and then
    /// the handlers.
    CatchSwitch {
        /// Whether every target is a handler.
        unwinds_to_caller: bool,
    },
    /// `call`, `invoke` or `callbr`: the arguments, the inputs of the bundles, and last the callee.
    Call(CallId),
    /// `fneg`: the value.
    Negate,
    /// Left and right.
    Binary(Binary),
    /// The value.
    Cast(Cast),
    /// `icmp` or `fcmp`: left and right.
    Compare(Predicate),
    /// `alloca`: the number of elements.
    Alloca {
        /// The type of one element.
        ty: TypeId,
        /// The binary logarithm of the alignment in bytes.
        align_log2: u8,
    },
    /// `load`: the address.
    Load(Access),
    /// `store`: the value and the address.
    Store(Access),
    /// `fence`: none.
    Fence(Ordering),
    /// `cmpxchg`: the address, the expected value and the new one.
    CompareExchange {
        /// With the ordering on success.
        access: Access,
        /// The ordering on failure.
        failure: Ordering,
    },
    /// `atomicrmw`: the address and the value.
    Atomic(Atomic, Access),
    /// `getelementptr`: the base, then each index.
    GetElementPtr {
        /// The type that the first index steps over.
        source: TypeId,
    },
    /// `phi`: a value for each target.
    Phi,
    /// `select`: the condition, and the values for true and for false.
    Select,
    /// `freeze`: the value.
    Freeze,
    /// `va_arg`: the list.
    VaArg,
    /// `extractelement`: the vector and the index.
    ExtractElement,
    /// `insertelement`: the vector, the element and the index.
    InsertElement,
    /// `shufflevector`: two vectors and the mask, which is a constant and to LLVM no operand; see
    /// [`Constants::mask`](super::Constants::mask).
    Shuffle,
    /// `extractvalue`: the aggregate. It has indices.
    ExtractValue,
    /// `insertvalue`: the aggregate and the element. It has indices.
    InsertValue,
    /// `landingpad`: each clause. That of a `filter` is an array.
    LandingPad {
        /// Whether it is marked `cleanup`.
        cleanup: bool,
    },
    /// `catchpad`: the `catchswitch`, then the arguments.
    CatchPad,
    /// `cleanuppad`: the parent pad, then the arguments.
    CleanupPad,
}

impl Operation {
    pub(super) fn has_indices(self) -> bool {
        matches!(self, Self::ExtractValue | Self::InsertValue)
    }

    /// Whether it can have this many operands.
    #[inline]
    pub(super) fn takes(self, operands: usize) -> bool {
        match self {
            Self::Jump | Self::Unreachable | Self::Fence(_) => operands == 0,
            Self::Return => operands <= 1,
            Self::Binary(_)
            | Self::Compare(_)
            | Self::Store(_)
            | Self::Atomic(..)
            | Self::ExtractElement
            | Self::InsertValue => operands == 2,
            Self::CompareExchange { .. } | Self::Select | Self::InsertElement | Self::Shuffle => {
                operands == 3
            }
            Self::Switch | Self::Call(_) | Self::GetElementPtr { .. } | Self::CatchPad | Self::CleanupPad => {
                operands >= 1
            }
            Self::Phi | Self::LandingPad { .. } => true,
            _ => operands == 1,
        }
    }

    /// The opcode in textual IR. Every call gives `call`; see [`CallSite::kind`](super::CallSite::kind).
    #[must_use]
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Return => "ret",
            Self::Jump | Self::Branch => "br",
            Self::Switch => "switch",
            Self::IndirectBranch => "indirectbr",
            Self::Resume => "resume",
            Self::Unreachable => "unreachable",
            Self::CleanupReturn => "cleanupret",
            Self::CatchReturn => "catchret",
            Self::CatchSwitch { .. } => "catchswitch",
            Self::Call(_) => "call",
            Self::Negate => "fneg",
            Self::Binary(binary) => binary.keyword(),
            Self::Cast(cast) => cast.keyword(),
            Self::Compare(predicate) if predicate.is_float() => "fcmp",
            Self::Compare(_) => "icmp",
            Self::Alloca { .. } => "alloca",
            Self::Load(_) => "load",
            Self::Store(_) => "store",
            Self::Fence(_) => "fence",
            Self::CompareExchange { .. } => "cmpxchg",
            Self::Atomic(..) => "atomicrmw",
            Self::GetElementPtr { .. } => "getelementptr",
            Self::Phi => "phi",
            Self::Select => "select",
            Self::Freeze => "freeze",
            Self::VaArg => "va_arg",
            Self::ExtractElement => "extractelement",
            Self::InsertElement => "insertelement",
            Self::Shuffle => "shufflevector",
            Self::ExtractValue => "extractvalue",
            Self::InsertValue => "insertvalue",
            Self::LandingPad { .. } => "landingpad",
            Self::CatchPad => "catchpad",
            Self::CleanupPad => "cleanuppad",
        }
    }
}

/// How memory is read or written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Access {
    /// The binary logarithm of the alignment in bytes.
    pub align_log2: u8,
    /// Whether it is `volatile`.
    pub volatile: bool,
    /// The atomic ordering.
    pub ordering: Ordering,
}

/// Defines an enum whose variants are keywords.
macro_rules! keywords {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $keyword:literal),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = concat!("`", $keyword, "`.")] $variant),*
        }

        impl $name {
            pub(crate) const ALL: &[Self] = &[$(Self::$variant),*];

            #[allow(dead_code, reason = "a predicate's keyword does not tell it apart")]
            pub(crate) fn named(word: &[u8]) -> Option<Self> {
                Self::ALL.iter().copied().find(|it| it.keyword().as_bytes() == word)
            }

            /// The keyword in textual IR.
            #[must_use]
            pub fn keyword(self) -> &'static str {
                match self {
                    $(Self::$variant => $keyword),*
                }
            }
        }
    };
}

keywords! {
    /// An operation on two values of one type.
    Binary {
        Add = "add", Sub = "sub", Mul = "mul", UDiv = "udiv", SDiv = "sdiv", URem = "urem", SRem = "srem",
        Shl = "shl", LShr = "lshr", AShr = "ashr", And = "and", Or = "or", Xor = "xor",
        FAdd = "fadd", FSub = "fsub", FMul = "fmul", FDiv = "fdiv", FRem = "frem",
    }
}

// Here and below, the variants are in the order of their codes in bitcode.
keywords! {
    /// A conversion to the type of the result.
    Cast {
        Trunc = "trunc", ZExt = "zext", SExt = "sext", FpToUi = "fptoui", FpToSi = "fptosi", UiToFp = "uitofp",
        SiToFp = "sitofp", FpTrunc = "fptrunc", FpExt = "fpext", PtrToInt = "ptrtoint", IntToPtr = "inttoptr",
        BitCast = "bitcast", AddrSpaceCast = "addrspacecast", PtrToAddr = "ptrtoaddr",
    }
}

keywords! {
    /// What a comparison tests. Those that start with `F` are of `fcmp`.
    Predicate {
        FFalse = "false", FOeq = "oeq", FOgt = "ogt", FOge = "oge", FOlt = "olt", FOle = "ole", FOne = "one",
        FOrd = "ord", FUno = "uno", FUeq = "ueq", FUgt = "ugt", FUge = "uge", FUlt = "ult", FUle = "ule",
        FUne = "une", FTrue = "true",
        Eq = "eq", Ne = "ne", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule", Sgt = "sgt", Sge = "sge",
        Slt = "slt", Sle = "sle",
    }
}

impl Predicate {
    /// Whether it is one of `fcmp`.
    #[must_use]
    pub fn is_float(self) -> bool {
        self as u8 <= Self::FTrue as u8
    }
}

keywords! {
    /// An atomic ordering.
    Ordering {
        NotAtomic = "notatomic", Unordered = "unordered", Monotonic = "monotonic", Acquire = "acquire",
        Release = "release", AcquireRelease = "acq_rel", Sequential = "seq_cst",
    }
}

keywords! {
    /// The operation of an `atomicrmw`.
    Atomic {
        Exchange = "xchg", Add = "add", Sub = "sub", And = "and", Nand = "nand", Or = "or", Xor = "xor",
        Max = "max", Min = "min", UMax = "umax", UMin = "umin", FAdd = "fadd", FSub = "fsub", FMax = "fmax",
        FMin = "fmin", UIncWrap = "uinc_wrap", UDecWrap = "udec_wrap", USubCond = "usub_cond",
        USubSat = "usub_sat", FMaximum = "fmaximum", FMinimum = "fminimum", FMaximumNum = "fmaximumnum",
        FMinimumNum = "fminimumnum",
    }
}

bitflags::bitflags! {
    /// The keywords that qualify an instruction or a constant expression.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
        /// `nuw`, also on a `getelementptr` or a `trunc`.
        const NUW = 1;
        /// `nsw`, also on a `trunc`.
        const NSW = 1 << 1;
        /// `exact`.
        const EXACT = 1 << 2;
        /// `disjoint`.
        const DISJOINT = 1 << 3;
        /// `nneg`.
        const NNEG = 1 << 4;
        /// `samesign`.
        const SAMESIGN = 1 << 5;
        /// `inbounds`, which always comes with [`Flags::NUSW`].
        const INBOUNDS = 1 << 6;
        /// `nusw`.
        const NUSW = 1 << 7;
        /// `nnan`.
        const NNAN = 1 << 8;
        /// `ninf`.
        const NINF = 1 << 9;
        /// `nsz`.
        const NSZ = 1 << 10;
        /// `arcp`.
        const ARCP = 1 << 11;
        /// `contract`.
        const CONTRACT = 1 << 12;
        /// `afn`.
        const AFN = 1 << 13;
        /// `reassoc`.
        const REASSOC = 1 << 14;
        /// `fast`, which is all of the fast-math flags.
        const FAST = 0x7f << 8;
        /// `weak`, on a `cmpxchg`.
        const WEAK = 1 << 15;
        /// `inalloca`, on an `alloca`.
        const INALLOCA = 1 << 16;
        /// `swifterror`, on an `alloca`.
        const SWIFTERROR = 1 << 17;
    }
}
