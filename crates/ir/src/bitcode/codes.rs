//! LLVM's block ids and record codes.

macro_rules! codes {
    ($($group:ident { $($name:ident = $code:literal),* })*) => {
        $(pub(super) mod $group { $(pub(in crate::bitcode) const $name: u32 = $code;)* })*
    };
}

codes! {
    block {
        INFO = 0, MODULE = 8, ATTRIBUTE_LISTS = 9, ATTRIBUTE_GROUPS = 10, CONSTANTS = 11, FUNCTION = 12,
        IDENTIFICATION = 13, VALUE_NAMES = 14, METADATA = 15, ATTACHMENTS = 16, TYPES = 17, BUNDLE_TAGS = 21,
        METADATA_KINDS = 22, STRING_TABLE = 23
    }
    module {
        VERSION = 1, TRIPLE = 2, DATA_LAYOUT = 3, VARIABLE = 7, FUNCTION = 8, GC_NAME = 11, ALIAS = 14,
        SOURCE_FILENAME = 16, IFUNC = 18
    }
    value_name { VALUE = 1, FUNCTION = 3 }
    ty {
        COUNT = 1, VOID = 2, FLOAT = 3, DOUBLE = 4, LABEL = 5, OPAQUE = 6, INTEGER = 7, TYPED_POINTER = 8,
        HALF = 10, ARRAY = 11, VECTOR = 12, X86_FP80 = 13, FP128 = 14, PPC_FP128 = 15, METADATA = 16,
        X86_MMX = 17, LITERAL_STRUCT = 18, NAME = 19, NAMED_STRUCT = 20, FUNCTION = 21, TOKEN = 22,
        BFLOAT = 23, X86_AMX = 24, POINTER = 25, TARGET = 26, BYTE = 27
    }
    constant {
        SET_TYPE = 1, NULL = 2, INTEGER = 4, WIDE_INTEGER = 5, AGGREGATE = 7, STRING = 8, C_STRING = 9,
        BINARY = 10, CAST = 11, GEP_OLD = 12, SELECT = 13, EXTRACT_ELEMENT = 14, INSERT_ELEMENT = 15,
        SHUFFLE = 16, COMPARE = 17, SHUFFLE_TYPED = 19, GEP_INBOUNDS = 20, BLOCK_ADDRESS = 21, DATA = 22,
        ASSEMBLY_OLDER = 23, GEP_INRANGE_OLD = 24, UNARY = 25, DSO_LOCAL_EQUIVALENT = 27, ASSEMBLY_OLD = 28,
        NO_CFI = 29, ASSEMBLY = 30, GEP_INRANGE = 31, GEP = 32, PTRAUTH = 33, PTRAUTH_2 = 34,
        UNDEF = 3, FLOAT = 6, POISON = 26, BYTE = 35, WIDE_BYTE = 36
    }
    instruction {
        DECLARE_BLOCKS = 1, BINARY = 2, CAST = 3, EXTRACT_ELEMENT = 6, INSERT_ELEMENT = 7, SHUFFLE = 8,
        RETURN = 10, BRANCH = 11, SWITCH = 12, INVOKE = 13, UNREACHABLE = 15, PHI = 16, ALLOCA = 19, LOAD = 20,
        VA_ARG = 23, EXTRACT_VALUE = 26, INSERT_VALUE = 27, COMPARE = 28, SELECT = 29, INDIRECT_BRANCH = 31,
        LOCATION_AGAIN = 33, CALL = 34, LOCATION = 35, FENCE = 36, ATOMIC_RMW_OLD = 38, RESUME = 39,
        LOAD_ATOMIC = 41, GEP = 43, STORE = 44, STORE_ATOMIC = 45, CMPXCHG = 46, LANDING_PAD = 47,
        CLEANUP_RETURN = 48, CATCH_RETURN = 49, CATCH_PAD = 50, CLEANUP_PAD = 51, CATCH_SWITCH = 52,
        BUNDLE = 55, UNARY = 56, CALL_BRANCH = 57, FREEZE = 58, ATOMIC_RMW = 59, BLOCK_ADDRESS_USERS = 60,
        FIRST_DEBUG_RECORD = 61, LAST_DEBUG_RECORD = 66
    }
    call {
        TAIL = 1, MUST_TAIL = 0x4000, NO_TAIL = 0x1_0000, FAST_MATH_FOLLOWS = 0x2_0000,
        METADATA_FOLLOWS = 0x8000_0000
    }
    metadata {
        STRING = 1, VALUE = 2, TUPLE = 3, NAME = 4, KIND = 6, LOCATION = 7, NAMED = 10, FILE = 16,
        COMPILE_UNIT = 20, SUBPROGRAM = 21, LEXICAL_BLOCK = 22, LEXICAL_BLOCK_FILE = 23, STRINGS = 35,
        GLOBAL_ATTACHMENT = 36, INDEX_OFFSET = 38, INDEX = 39, DISTINCT_TUPLE = 5
    }
}

pub(super) fn block_name(id: u32) -> &'static str {
    match id {
        block::INFO => "block info",
        block::MODULE => "module",
        block::ATTRIBUTE_LISTS | block::ATTRIBUTE_GROUPS => "attribute",
        block::CONSTANTS => "constants",
        block::FUNCTION => "function",
        block::IDENTIFICATION => "identification",
        block::VALUE_NAMES => "symbol table",
        block::METADATA | block::ATTACHMENTS => "metadata",
        block::TYPES => "type",
        block::BUNDLE_TAGS => "operand bundle",
        block::STRING_TABLE => "string table",
        _ => "outer",
    }
}
