//! The functions that a device library, a runtime or the back end supplies after the user's code is linked.

use super::Offload;
use crate::program::call_site::Function;
use crate::symbol;

/// The starts of the names in the device runtimes.
const RUNTIME_PREFIXES: &str = "omp_ ompx_ ompx:: llvm_omp_ cuda nvshmem rocshmem rpc_ lgc. spirv.";
/// What the C libraries for GPUs add to those that LLVM knows as library functions.
const RUNTIME_NAMES: &str = "vprintf abort exit atexit assert clock rand srand memalign aligned_alloc _wassert \
    rsqrt rsqrtf sincos sincosf lgamma lgammaf tgamma tgammaf erf erff erfc erfcf hypot hypotf fma fmaf fdim fdimf \
    nextafter nextafterf lround lroundf llround llroundf lrint lrintf llrint llrintf ilogb ilogbf scalbn scalbnf \
    remquo remquof div ldiv lldiv";
/// The starts of families of built-ins of OpenCL C.
const OPENCL_PREFIXES: &str = "get_ convert_ as_ atomic_ atom_ vload vstore native_ half_ fast_ work_group_ \
    sub_group_ async_work_group_ read_image write_image intel_ amd_ arm_ bitfield_ dot_ reserve_ commit_ is_valid_ \
    enqueue_ clock_read_ ndrange_ to_";
const OPENCL_NAMES: &str = "abs abs_diff acos acosh acospi add_sat all any asin asinh asinpi atan atan2 atan2pi atanh \
    atanpi barrier bit_reverse bitselect capture_event_profiling_info cbrt ceil clamp clz copysign cos cosh cospi \
    create_user_event cross ctz degrees distance dot erf erfc exp exp10 exp2 expm1 fabs fdim floor fma fmax fmin fmod \
    fract frexp hadd hypot ilogb isequal isfinite isgreater isgreaterequal isinf isless islessequal islessgreater \
    isnan isnormal isnotequal isordered isunordered ldexp length lgamma lgamma_r log log10 log1p log2 logb mad mad24 \
    mad_hi mad_sat max maxmag mem_fence min minmag mix modf mul24 mul_hi nan nextafter normalize popcount pow pown \
    powr prefetch printf radians read_mem_fence read_pipe release_event remainder remquo retain_event rhadd rint \
    rootn rotate round rsqrt select set_user_event_status shuffle shuffle2 sign signbit sin sincos sinh sinpi \
    smoothstep sqrt step sub_sat tan tanh tanpi tgamma trunc upsample wait_group_events write_mem_fence write_pipe";

pub(super) fn is_linked_later(function: &Function<'_>, offload: Offload) -> bool {
    let name: String = symbol::short(function.symbol());
    let starts = |prefixes: &str| prefixes.split_whitespace().any(|prefix| name.starts_with(prefix));
    let is_among = |names: &str| names.split_whitespace().any(|known| known == name);
    // Names such as `__ocml_sin_f32`, `__spirv_ocl_sin` and `_FortranAStop` are the implementation's.
    let is_reserved: bool = matches!(name.as_bytes(), [b'_', b'_' | b'A'..=b'Y', ..]);
    let is_c: bool = name == function.symbol();
    // The built-ins of OpenCL are overloaded, and so mangled. Elsewhere `dot` is the user's.
    let may_be_opencl: bool = !is_c && matches!(offload, Offload::OpenCl | Offload::Unknown);
    is_reserved
        || name.starts_with("operator new")
        || name.starts_with("operator delete")
        || (is_c || name.starts_with("ompx::")) && starts(RUNTIME_PREFIXES)
        || is_c && is_among(RUNTIME_NAMES)
        || function.attributes.target().is_some_and(|target| target.is_library_function(function.symbol()))
        || may_be_opencl && (starts(OPENCL_PREFIXES) && !name.contains("::") || is_among(OPENCL_NAMES))
}
