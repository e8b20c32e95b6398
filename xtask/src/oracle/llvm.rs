//! Calls into `libLLVM`, without its headers. Linux x86-64 only.
//!
//! Besides the C API this uses two exported methods of `MCSubtargetInfo`, one virtual method of
//! `TargetMachine` and the names in `TargetLibraryInfoImpl`. The signatures are those of the releases in
//! [`toolchain::VERSIONS`]; a mistake in one ends the worker process and nothing else.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::panic::{self, AssertUnwindSafe};
use std::{mem, ptr, slice};

use anyhow::{Result, ensure};
use libloading::os::unix::Library;

use super::{Answer, Bits};
use crate::toolchain;

/// A pointer to one of LLVM's objects.
pub type Handle = *mut c_void;
const NULL: Handle = ptr::null_mut();
/// Larger than any release's `FeatureBitset`.
type Words = [u64; 16];
/// The size of a `FeatureBitset` where it is returned by reference.
const WORDS_FROM_23: usize = 6;
const BACKENDS: &str = "X86 AArch64 ARM AMDGPU NVPTX RISCV WebAssembly PowerPC SystemZ SPIRV LoongArch Mips \
                        Sparc Hexagon BPF AVR MSP430 Lanai VE XCore M68k Xtensa";

#[repr(C)]
#[derive(Clone, Copy)]
struct StringRef(*const u8, usize);

impl StringRef {
    fn new(text: &str) -> StringRef {
        StringRef(text.as_ptr(), text.len())
    }

    unsafe fn read(self) -> String {
        String::from_utf8_lossy(unsafe { slice::from_raw_parts(self.0, self.1) }).into_owned()
    }
}

/// Calls an exported function, whose parameter types are those of the arguments.
macro_rules! call {
    ($llvm:expr, $name:expr, ($($argument:expr),*) -> $result:ty) => {{
        let address: Handle = $llvm.symbol($name).expect("LLVM exports this function");
        #[allow(clippy::missing_transmute_annotations)]
        let function: extern "C-unwind" fn($(call!(@infer $argument)),*) -> $result =
            unsafe { mem::transmute(address) };
        function($($argument),*)
    }};
    (@infer $argument:expr) => { _ };
}

/// The loaded library.
pub struct Llvm {
    library: Library,
    major: u32,
}

/// A context and the one module in it.
pub struct Module<'l> {
    llvm: &'l Llvm,
    context: Handle,
    module: Handle,
}

impl Drop for Module<'_> {
    fn drop(&mut self) {
        // After a fatal error the module is in no state to be freed.
        if !std::thread::panicking() {
            call!(self.llvm, "LLVMContextDispose", (self.context) -> ());
        }
    }
}

fn c_string(text: &str) -> CString {
    CString::new(text).unwrap_or_default()
}

fn read(text: *const c_char) -> String {
    if text.is_null() {
        String::new()
    } else {
        unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
    }
}

/// Leaves LLVM by unwinding, which is far cheaper than letting it exit and starting it again.
extern "C-unwind" fn on_fatal_error(reason: *const c_char) {
    panic::resume_unwind(Box::new(read(reason)));
}

extern "C-unwind" fn on_diagnostic(info: Handle, sink: *mut (&Llvm, Vec<String>)) {
    let (llvm, remarks): &mut (&Llvm, Vec<String>) = unsafe { &mut *sink };
    remarks.push(llvm.message(call!(llvm, "LLVMGetDiagInfoDescription", (info) -> *const c_char)));
}

/// Turns a fatal error of LLVM into an answer.
pub fn guarded<T>(action: impl FnOnce() -> Answer<T>) -> Answer<T> {
    panic::catch_unwind(AssertUnwindSafe(action)).unwrap_or_else(|payload| {
        Err(format!("crash: {}", payload.downcast_ref::<String>().map_or("", |reason| reason.trim())))
    })
}

impl Llvm {
    pub fn load(major: u32, options: &[String]) -> Result<Llvm> {
        ensure!(cfg!(all(target_os = "linux", target_arch = "x86_64")), "this needs Linux on x86-64");
        ensure!(toolchain::VERSIONS.contains(&major), "LLVM {major} is not in toolchain::VERSIONS");
        let llvm: Llvm = Llvm { library: unsafe { Library::new(toolchain::library(major)?) }?, major };
        for backend in BACKENDS.split(' ') {
            for part in ["TargetInfo", "Target", "TargetMC"] {
                let name: String = format!("LLVMInitialize{backend}{part}");
                if llvm.symbol(&name).is_some() {
                    call!(llvm, &name, () -> ());
                }
            }
        }
        let fixed: [&str; 3] = ["xtask", "-pass-remarks=inline", "-pass-remarks-missed=inline"];
        let words: Vec<CString> =
            fixed.into_iter().chain(options.iter().map(String::as_str)).map(c_string).collect();
        let argv: Vec<*const c_char> = words.into_iter().map(|word| word.into_raw().cast_const()).collect();
        call!(llvm, "LLVMParseCommandLineOptions", (argv.len() as c_int, argv.as_ptr(), c"".as_ptr()) -> ());
        call!(llvm, "LLVMInstallFatalErrorHandler", (on_fatal_error as *const ()) -> ());
        Ok(llvm)
    }

    fn symbol(&self, name: &str) -> Option<Handle> {
        unsafe { self.library.get::<Handle>(name.as_bytes()) }.ok().map(|symbol| symbol.into_raw())
    }

    fn message(&self, message: *const c_char) -> String {
        let text: String = read(message);
        call!(self, "LLVMDisposeMessage", (message) -> ());
        text
    }

    /// A new target machine, or null when this LLVM has no such back end.
    pub fn machine(&self, triple: &str, cpu: &str) -> Handle {
        let (triple, cpu): (CString, CString) = (c_string(triple), c_string(cpu));
        let (mut target, mut error): (Handle, Handle) = (NULL, NULL);
        if call!(self, "LLVMGetTargetFromTriple", (triple.as_ptr(), &raw mut target, &raw mut error) -> c_int)
            != 0
        {
            return NULL;
        }
        // The level of -O2, from which PowerPC derives features.
        call!(self, "LLVMCreateTargetMachine", (target, triple.as_ptr(), cpu.as_ptr(), c"".as_ptr(), 2, 0, 0) -> Handle)
    }

    pub fn dispose_machine(&self, machine: Handle) {
        call!(self, "LLVMDisposeTargetMachine", (machine) -> ());
    }

    /// Reads and verifies text or bitcode.
    pub fn parse(&self, source: &[u8]) -> Answer<Module<'_>> {
        let context: Handle = call!(self, "LLVMContextCreate", () -> Handle);
        let mut module: Module<'_> = Module { llvm: self, context, module: NULL };
        let copy: &str = "LLVMCreateMemoryBufferWithMemoryRangeCopy";
        let buffer: Handle = call!(self, copy, (source.as_ptr(), source.len(), c"input".as_ptr()) -> Handle);
        let mut error: *const c_char = ptr::null();
        if call!(self, "LLVMParseIRInContext", (context, buffer, &raw mut module.module, &raw mut error) -> c_int)
            != 0
            || call!(self, "LLVMVerifyModule", (module.module, 2, &raw mut error) -> c_int) != 0
        {
            return Err(format!("invalid IR: {}", self.message(error).trim()));
        }
        Ok(module)
    }

    /// The machine's subtarget for a function. It lives as long as the machine.
    pub fn subtarget(&self, machine: Handle, function: Handle) -> Handle {
        type Method = extern "C-unwind" fn(Handle, Handle) -> Handle;
        // `getSubtargetImpl` has the first slot after the two destructors.
        let method: Method = unsafe { *(*machine.cast::<*const Method>()).add(2) };
        method(machine, function)
    }

    /// Flips some bits of a subtarget, and returns all that are then on.
    pub fn toggle(&self, subtarget: Handle, bits: &[u16]) -> Bits {
        let name: &str = "_ZN4llvm15MCSubtargetInfo13ToggleFeatureERKNS_13FeatureBitsetE";
        let (mut flips, mut words): (Words, Words) = Default::default();
        bits.iter().for_each(|&bit| flips[usize::from(bit / 64)] |= 1 << (bit % 64));
        if self.major < 23 {
            call!(self, name, (&raw mut words, subtarget, &raw const flips) -> Handle);
        } else {
            let result: *const u64 = call!(self, name, (subtarget, &raw const flips) -> *const u64);
            words[..WORDS_FROM_23].copy_from_slice(unsafe { slice::from_raw_parts(result, WORDS_FROM_23) });
        }
        let mut on: Bits = Vec::new();
        for (base, mut word) in (0..).step_by(64).zip(words) {
            while word != 0 {
                on.push(base + word.trailing_zeros() as u16);
                word &= word - 1;
            }
        }
        on
    }

    /// Overwrites a subtarget's bits with those of a processor, a tuning and a feature list.
    pub fn reset(&self, subtarget: Handle, [cpu, tune, features]: &[String; 3]) {
        let name: &str = "_ZN4llvm15MCSubtargetInfo18setDefaultFeaturesENS_9StringRefES1_S1_";
        call!(self, name, (subtarget, StringRef::new(cpu), StringRef::new(tune), StringRef::new(features)) -> ());
    }

    /// The C API has no count of them, so this stops at the first name of the last back end.
    pub fn intrinsics(&self) -> Vec<(String, bool)> {
        let mut all: Vec<(String, bool)> = Vec::new();
        while !all.last().is_some_and(|(name, _)| name.starts_with("llvm.xcore.")) {
            let (id, mut length): (c_int, usize) = (all.len() as c_int + 1, 0);
            let name: *const u8 = call!(self, "LLVMIntrinsicGetName", (id, &raw mut length) -> *const u8);
            let overloaded: bool = call!(self, "LLVMIntrinsicIsOverloaded", (id) -> c_int) != 0;
            all.push((unsafe { StringRef(name, length).read() }, overloaded));
        }
        all
    }

    pub fn library_functions(&self) -> Answer<Vec<String>> {
        if let Some(table) = self.symbol("_ZN4llvm21TargetLibraryInfoImpl21StandardNamesStrTableE") {
            let names: String = unsafe { (*table.cast::<StringRef>()).read() };
            return Ok(names.split('\0').filter(|name| !name.is_empty()).map(String::from).collect());
        }
        let array: Handle = self
            .symbol("_ZN4llvm21TargetLibraryInfoImpl13StandardNamesE")
            .ok_or("no table of library functions")?;
        // Only the ELF symbol knows the array's length: `st_size` is its third word.
        unsafe extern "C" {
            fn dladdr1(
                address: Handle,
                info: *mut [Handle; 4],
                symbol: *mut *const usize,
                flags: c_int,
            ) -> c_int;
        }
        const RTLD_DL_SYMENT: c_int = 1;
        let mut symbol: *const usize = ptr::null();
        if unsafe { dladdr1(array, &mut [NULL; 4], &mut symbol, RTLD_DL_SYMENT) } == 0 || symbol.is_null() {
            return Err("the table of library functions has no size".into());
        }
        let names: &[StringRef] =
            unsafe { slice::from_raw_parts(array.cast(), *symbol.add(2) / size_of::<StringRef>()) };
        Ok(names.iter().map(|name| unsafe { name.read() }).collect())
    }
}

impl Module<'_> {
    pub fn triple(&self) -> String {
        read(call!(self.llvm, "LLVMGetTarget", (self.module) -> *const c_char))
    }

    pub fn first_function(&self) -> Handle {
        call!(self.llvm, "LLVMGetFirstFunction", (self.module) -> Handle)
    }

    pub fn print(&self) -> String {
        self.llvm.message(call!(self.llvm, "LLVMPrintModuleToString", (self.module) -> *const c_char))
    }

    /// Runs a pipeline and returns its remarks.
    pub fn run(&self, passes: &str, machine: Handle) -> Answer<Vec<String>> {
        let llvm: &Llvm = self.llvm;
        if !machine.is_null()
            && read(call!(llvm, "LLVMGetDataLayoutStr", (self.module) -> *const c_char)).is_empty()
        {
            let layout: Handle = call!(llvm, "LLVMCreateTargetDataLayout", (machine) -> Handle);
            call!(llvm, "LLVMSetModuleDataLayout", (self.module, layout) -> ());
            call!(llvm, "LLVMDisposeTargetData", (layout) -> ());
        }
        let mut sink: (&Llvm, Vec<String>) = (llvm, Vec::new());
        let passes: CString = c_string(passes);
        let options: Handle = call!(llvm, "LLVMCreatePassBuilderOptions", () -> Handle);
        call!(llvm, "LLVMContextSetDiagnosticHandler", (self.context, on_diagnostic as *const (), &raw mut sink) -> ());
        let error: Handle =
            call!(llvm, "LLVMRunPasses", (self.module, passes.as_ptr(), machine, options) -> Handle);
        call!(llvm, "LLVMContextSetDiagnosticHandler", (self.context, NULL, NULL) -> ());
        call!(llvm, "LLVMDisposePassBuilderOptions", (options) -> ());
        if error.is_null() {
            Ok(sink.1)
        } else {
            Err(read(call!(llvm, "LLVMGetErrorMessage", (error) -> *const c_char)))
        }
    }
}
