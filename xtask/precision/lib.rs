//! Uses the generic code of the crates, which has no IR until someone does.

use aes::cipher::{BlockEncrypt, KeyInit};
use chacha20::cipher::{KeyIvInit, StreamCipher};
use highway::HighwayHash;

pub fn transform(samples: &mut [rustfft::num_complex::Complex<f32>]) {
    rustfft::FftPlanner::new().plan_fft_forward(samples.len()).process(samples);
}

pub fn encrypt(key: &[u8; 16], blocks: &mut [aes::Block]) {
    aes::Aes128::new(key.into()).encrypt_blocks(blocks);
}

pub fn stream(key: &[u8; 32], nonce: &[u8; 12], bytes: &mut [u8]) {
    chacha20::ChaCha20::new(key.into(), nonce.into()).apply_keystream(bytes);
}

pub fn hash(bytes: &[u8]) -> u64 {
    highway::HighwayHasher::default().hash64(bytes)
}

pub fn decode(bytes: &[u8]) -> (Option<Vec<u8>>, Option<Vec<u8>>) {
    (zune_jpeg::JpegDecoder::new(bytes).decode().ok(), jpeg_decoder::Decoder::new(bytes).decode().ok())
}
