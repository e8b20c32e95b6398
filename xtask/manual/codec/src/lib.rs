pub fn spread(bits: u64) -> u64 {
    unsafe { std::arch::x86_64::_pdep_u64(bits, 0x5555_5555_5555_5555) }
}
