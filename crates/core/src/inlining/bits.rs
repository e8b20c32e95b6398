//! Small numbers and short names in few bits. A record is a few hundred bytes, which is too little for a general
//! compressor to learn from, and starting one takes longer than reading a small module.

/// A symbol of a text takes five bits: one of these, or one of the marks below.
const LETTERS: &[u8; 27] = b"abcdefghijklmnopqrstuvwxyz_";
const END: u32 = 27;
const CAPITAL: u32 = 28;
const SIGN: u32 = 29;
const BYTE: u32 = 30;
const SIGNS: &[u8; 16] = b"0123456789:.- ~=";

#[derive(Default)]
pub(super) struct Writer {
    bytes: Vec<u8>,
    pending: u64,
    pending_bits: u32,
}

pub(super) struct Reader<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl Writer {
    /// The low `width` bits, of which there are at most 32.
    pub(super) fn bits(&mut self, value: u32, width: u32) {
        self.pending |= (value as u64 & ((1 << width) - 1)) << self.pending_bits;
        self.pending_bits += width;
        if self.pending_bits >= 32 {
            self.bytes.extend_from_slice(&(self.pending as u32).to_le_bytes());
            (self.pending, self.pending_bits) = (self.pending >> 32, self.pending_bits - 32);
        }
    }

    /// An exponential Golomb code, which is shortest for numbers of up to `width` bits.
    pub(super) fn number(&mut self, value: u32, width: u32) {
        let raised: u64 = value as u64 + (1 << width);
        let length: u32 = 63 - raised.leading_zeros();
        self.bits(0, length - width);
        self.bits(1, 1);
        self.bits(raised as u32, length);
    }

    pub(super) fn signed(&mut self, value: i32, width: u32) {
        self.number(((value << 1) ^ (value >> 31)) as u32, width);
    }

    pub(super) fn text(&mut self, text: &[u8]) {
        for &byte in text {
            match byte {
                b'a'..=b'z' => self.bits((byte - b'a') as u32, 5),
                b'_' => self.bits(END - 1, 5),
                b'A'..=b'Z' => self.bits(CAPITAL | ((byte - b'A') as u32) << 5, 10),
                _ => match SIGNS.iter().position(|&sign| sign == byte) {
                    Some(sign) => self.bits(SIGN | (sign as u32) << 5, 9),
                    None => self.bits(BYTE | (byte as u32) << 5, 13),
                },
            }
        }
        self.bits(END, 5);
    }

    pub(super) fn finish(mut self) -> Vec<u8> {
        self.bytes.extend_from_slice(&self.pending.to_le_bytes()[..self.pending_bits.div_ceil(8) as usize]);
        self.bytes
    }
}

/// Each method reads what the writer's of that name wrote, and gives `None` past the end.
impl<'a> Reader<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    /// The next 57 bits or more, with zeros past the end.
    fn peek(&self) -> u64 {
        let rest: &[u8] = &self.bytes[self.position / 8..];
        let word: u64 = match rest.first_chunk() {
            Some(&word) => u64::from_le_bytes(word),
            None => rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
        };
        word >> (self.position % 8)
    }

    fn skip(&mut self, width: u32) -> Option<()> {
        let end: usize = self.position + width as usize;
        (end <= self.bytes.len() * 8).then(|| self.position = end)
    }

    pub(super) fn bits(&mut self, width: u32) -> Option<u32> {
        let value: u64 = self.peek() & ((1 << width) - 1);
        self.skip(width).map(|()| value as u32)
    }

    pub(super) fn number(&mut self, width: u32) -> Option<u32> {
        let zeros: u32 = self.peek().trailing_zeros();
        let length: u32 = Some(zeros + width).filter(|&it| it <= 32)?;
        self.skip(zeros + 1)?;
        u32::try_from((1 << length | u64::from(self.bits(length)?)) - (1 << width)).ok()
    }

    pub(super) fn signed(&mut self, width: u32) -> Option<i32> {
        self.number(width).map(|it| (it >> 1) as i32 ^ -((it & 1) as i32))
    }

    /// Adds a text to `start`.
    pub(super) fn text(&mut self, start: &[u8]) -> Option<String> {
        let mut text: Vec<u8> = start.to_vec();
        loop {
            text.push(match self.bits(5)? {
                END => return String::from_utf8(text).ok(),
                CAPITAL => b'A' + self.bits(5)? as u8,
                SIGN => SIGNS[self.bits(4)? as usize],
                BYTE => self.bits(8)? as u8,
                letter => *LETTERS.get(letter as usize)?,
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Reader, Writer};

    #[test]
    fn what_is_written_is_read() {
        let numbers = [0, 1, 2, 31, 32, 1000, u32::MAX - 1, u32::MAX];
        let cases = || numbers.into_iter().flat_map(|number| [0, 1, 5].map(|width| (number, width)));
        let text = "luaK_x9::~É <T>\0";
        let mut writer = Writer::default();
        for (number, width) in cases() {
            writer.number(number, width);
            writer.signed(number as i32, width);
            writer.text(text.as_bytes());
        }
        let bytes = writer.finish();
        let mut reader = Reader::new(&bytes);
        for (number, width) in cases() {
            assert_eq!((reader.number(width), reader.signed(width)), (Some(number), Some(number as i32)));
            assert_eq!(reader.text(b"").as_deref(), Some(text));
        }
        assert_eq!((reader.number(0), reader.bits(8)), (None, None));
    }
}
