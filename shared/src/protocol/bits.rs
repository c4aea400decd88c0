//! Writes and reads numbers by the bit. Variable lengths are Exp-Golomb codes: of order `k`, a number below
//! 2^k takes k + 1 bits, and each doubling takes two more.

use super::Malformed;
use crate::physics::geometry::{FARTHEST, Vec2};

/// Collects bits, lowest first.
#[derive(Clone, Debug, Default)]
pub struct Writer {
    bytes: Vec<u8>,
    pending: u64,
    used: u32,
}

impl Writer {
    /// With room for this many bytes.
    pub fn with_capacity(bytes: usize) -> Self {
        Self { bytes: Vec::with_capacity(bytes), ..Self::default() }
    }

    /// Starts again, keeping its memory.
    pub fn clear(&mut self) {
        self.bytes.clear();
        (self.pending, self.used) = (0, 0);
    }

    /// The bytes written so far, a started one included.
    pub fn size(&self) -> usize {
        self.bytes.len() + self.used.div_ceil(8) as usize
    }

    /// The low `count` bits of `value`; at most 32.
    pub fn bits(&mut self, value: u32, count: u32) {
        self.pending |= (u64::from(value) & ((1 << count) - 1)) << self.used;
        self.used += count;
        if self.used >= 32 {
            self.bytes.extend((self.pending as u32).to_le_bytes());
            self.pending >>= 32;
            self.used -= 32;
        }
    }

    /// One bit. Returns it, since what follows often depends on it.
    pub fn flag(&mut self, set: bool) -> bool {
        self.bits(set.into(), 1);
        set
    }

    /// A number, in a code of order `k`.
    pub fn unsigned(&mut self, value: u32, k: u32) {
        let shifted = u64::from(value) + (1 << k);
        let length = shifted.ilog2();
        self.bits(0, length - k);
        self.bits(1, 1);
        self.bits(shifted as u32, length);
    }

    /// A number of either sign, in a code of order `k`.
    pub fn signed(&mut self, value: i32, k: u32) {
        self.unsigned(((value << 1) ^ (value >> 31)) as u32, k);
    }

    /// Both coordinates, in a code of order `k`.
    pub fn vector(&mut self, vector: Vec2, k: u32) {
        self.signed(vector.x, k);
        self.signed(vector.y, k);
    }

    /// Pads to a whole byte, and gives all that was written.
    pub fn finish(&mut self) -> &[u8] {
        self.bytes.extend(&self.pending.to_le_bytes()[..self.used.div_ceil(8) as usize]);
        (self.pending, self.used) = (0, 0);
        &self.bytes
    }
}

/// Reads what a [`Writer`] wrote. Running past the end is an error, never a panic.
#[derive(Clone, Debug)]
pub struct Reader<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Reader<'a> {
    /// At the first bit.
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    /// At least the next 56 bits, with zeros past the end.
    fn peek(&self) -> u64 {
        let rest = &self.bytes[self.position / 8..];
        let word = match rest.first_chunk() {
            Some(&chunk) => u64::from_le_bytes(chunk),
            None => rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
        };
        word >> (self.position % 8)
    }

    /// How many bits have been read.
    pub fn position(&self) -> usize {
        self.position
    }

    /// Passes over `count` bits.
    pub fn skip(&mut self, count: usize) -> Result<(), Malformed> {
        if count > self.bytes.len() * 8 - self.position {
            return Err(Malformed);
        }
        self.position += count;
        Ok(())
    }

    /// The next `count` bits; at most 32.
    pub fn bits(&mut self, count: u32) -> Result<u32, Malformed> {
        let value = self.peek() & ((1 << count) - 1);
        self.skip(count as usize).map(|()| value as u32)
    }

    /// One bit.
    pub fn flag(&mut self) -> Result<bool, Malformed> {
        Ok(self.bits(1)? == 1)
    }

    /// A number in a code of order `k`.
    pub fn unsigned(&mut self, k: u32) -> Result<u32, Malformed> {
        let zeros = self.peek().trailing_zeros();
        if zeros + k > 32 {
            return Err(Malformed);
        }
        self.skip(zeros as usize + 1)?;
        let shifted = 1 << (zeros + k) | u64::from(self.bits(zeros + k)?);
        u32::try_from(shifted - (1 << k)).map_err(|_| Malformed)
    }

    /// As [`Reader::unsigned`], for a number that must be below `limit`.
    pub fn below(&mut self, limit: u32, k: u32) -> Result<u32, Malformed> {
        self.unsigned(k).and_then(|value| (value < limit).then_some(value).ok_or(Malformed))
    }

    /// A number of either sign in a code of order `k`.
    pub fn signed(&mut self, k: u32) -> Result<i32, Malformed> {
        self.unsigned(k).map(|folded| (folded >> 1) as i32 ^ -((folded & 1) as i32))
    }

    /// A point that was written as its difference from `base`, held within the world's limits.
    pub fn point(&mut self, base: Vec2, k: u32) -> Result<Vec2, Malformed> {
        Ok((base + Vec2::new(self.signed(k)?, self.signed(k)?).limited(2 * FARTHEST)).limited(FARTHEST))
    }

    /// Checks that only padding is left.
    pub fn end(&self) -> Result<(), Malformed> {
        (self.bytes.len() * 8 - self.position < 8 && self.peek() == 0).then_some(()).ok_or(Malformed)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn every_number_comes_back(values: Vec<(u32, i32, u8)>) {
            let values = [values, vec![(u32::MAX, i32::MIN, 0), (0, i32::MAX, 19)]].concat();
            let mut writer = Writer::default();
            for &(unsigned, signed, k) in &values {
                writer.unsigned(unsigned, u32::from(k % 20));
                writer.signed(signed, u32::from(k % 20));
            }
            let mut reader = Reader::new(writer.finish());
            for &(unsigned, signed, k) in &values {
                prop_assert_eq!(reader.unsigned(u32::from(k % 20)), Ok(unsigned));
                prop_assert_eq!(reader.signed(u32::from(k % 20)), Ok(signed));
            }
            prop_assert_eq!(reader.end(), Ok(()));
            prop_assert_eq!(reader.bits(8), Err(Malformed));
        }
    }
}
