//! Writes a bitstream.

/// The bits so far, and the width of an abbreviation id.
pub struct Bits(Vec<bool>, u32);

impl Bits {
    fn new(width: u32) -> Self {
        Self(Vec::new(), width)
    }

    pub fn fixed(&mut self, value: u64, width: u32) {
        self.0.extend((0..width).map(|bit| value >> bit & 1 == 1));
    }

    pub fn variable(&mut self, mut value: u64, width: u32) {
        while value >> (width - 1) != 0 {
            self.fixed(value | 1 << (width - 1), width);
            value >>= width - 1;
        }
        self.fixed(value, width);
    }

    fn align(&mut self) {
        self.0.resize(self.0.len().next_multiple_of(32), false);
    }

    pub fn record(&mut self, code: u64, operands: &[u64]) {
        self.fixed(3, self.1);
        [code, operands.len() as u64].iter().chain(operands).for_each(|&value| self.variable(value, 6));
    }

    pub fn block(&mut self, id: u64, fill: impl FnOnce(&mut Bits)) {
        let mut inner = Bits::new(3);
        fill(&mut inner);
        inner.fixed(0, 3);
        inner.align();
        self.fixed(1, self.1);
        self.variable(id, 8);
        self.variable(3, 4);
        self.align();
        self.fixed(inner.0.len() as u64 / 32, 32);
        self.0.extend(inner.0);
    }
}

/// A bitcode file with these top-level blocks.
pub fn file(fill: impl FnOnce(&mut Bits)) -> Vec<u8> {
    let mut file = Bits::new(2);
    file.fixed(0xDEC0_4342, 32);
    fill(&mut file);
    file.0.chunks(8).map(|bits| bits.iter().rev().fold(0, |byte, &bit| byte << 1 | u8::from(bit))).collect()
}
