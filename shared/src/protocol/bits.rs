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
    #[inline]
    pub fn size(&self) -> usize {
        self.bytes.len() + self.used.div_ceil(8) as usize
    }

    /// How many bits have been written.
    pub fn position(&self) -> usize {
        8 * self.bytes.len() + self.used as usize
    }

    /// The low `count` bits of `value`; at most 32.
    #[inline]
    pub fn bits(&mut self, value: u32, count: u32) {
        self.pending |= (u64::from(value) & ((1 << count) - 1)) << self.used;
        self.used += count;
        if self.used >= 32 {
            self.flush();
        }
    }

    /// Kept out of line, so that what calls it is small enough to be inlined.
    #[inline(never)]
    fn flush(&mut self) {
        self.bytes.extend_from_slice(&(self.pending as u32).to_le_bytes());
        self.pending >>= 32;
        self.used -= 32;
    }

    /// Whole bytes, from wherever the last bit ended.
    pub(crate) fn bytes(&mut self, bytes: &[u8]) {
        let (words, rest) = bytes.as_chunks();
        for &word in words {
            self.bits(u32::from_le_bytes(word), 32);
        }
        for &byte in rest {
            self.bits(byte.into(), 8);
        }
    }

    /// All that another has written.
    #[inline]
    pub fn append(&mut self, other: &Self) {
        if !other.bytes.is_empty() {
            self.bytes(&other.bytes);
        }
        self.bits(other.pending as u32, other.used);
    }

    /// One bit. Returns it, since what follows often depends on it.
    #[inline]
    pub fn flag(&mut self, set: bool) -> bool {
        self.bits(set.into(), 1);
        set
    }

    /// A number, in a code of order `k`.
    #[inline]
    pub fn unsigned(&mut self, value: u32, k: u32) {
        self.unsigned_after(0, 0, value, k);
    }

    /// The same, after `count` bits of a prefix. It is quicker to write them together.
    #[inline]
    fn unsigned_after(&mut self, prefix: u32, count: u32, value: u32, k: u32) {
        let shifted = u64::from(value) + (1 << k);
        let length = shifted.ilog2();
        // So many zeros, a one, and then what follows the leading one.
        let zeros = length - k;
        if count + zeros + 1 + length <= 32 {
            self.bits(((shifted << 1 | 1) << (count + zeros)) as u32 | prefix, count + zeros + 1 + length);
        } else {
            self.long_code([(prefix, count), (0, zeros), (1, 1), (shifted as u32, length)]);
        }
    }

    #[cold]
    fn long_code(&mut self, parts: [(u32, u32); 4]) {
        for (value, count) in parts {
            self.bits(value, count);
        }
    }

    /// A number of either sign, in a code of order `k`.
    #[inline]
    pub fn signed(&mut self, value: i32, k: u32) {
        self.signed_after(0, 0, value, k);
    }

    /// The same, after `count` bits of a prefix.
    #[inline]
    pub(super) fn signed_after(&mut self, prefix: u32, count: u32, value: i32, k: u32) {
        self.unsigned_after(prefix, count, ((value << 1) ^ (value >> 31)) as u32, k);
    }

    /// Both coordinates, in a code of order `k`.
    #[inline]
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

/// The number that [`Writer::signed`] folded into one without a sign.
fn unfolded(folded: u32) -> i32 {
    (folded >> 1) as i32 ^ -((folded & 1) as i32)
}

/// Reads what a [`Writer`] wrote. Running past the end is an error, never a panic.
#[derive(Clone, Debug)]
pub struct Reader<'a> {
    bytes: &'a [u8],
    position: usize,
    /// The last eight bytes, or all if there are fewer. Much of a short datagram is read from these.
    tail: u64,
}

impl<'a> Reader<'a> {
    /// At the first bit.
    pub fn new(bytes: &'a [u8]) -> Self {
        let tail = match bytes.last_chunk() {
            Some(&chunk) => u64::from_le_bytes(chunk),
            None => bytes.iter().fold(0, |word, &byte| word >> 8 | u64::from(byte) << 56),
        };
        Self { bytes, position: 0, tail }
    }

    /// At least the next 56 bits, with zeros past the end.
    #[inline]
    fn peek(&self) -> u64 {
        match self.bytes.get(self.position / 8..self.position / 8 + 8).and_then(<[u8]>::first_chunk) {
            Some(&chunk) => u64::from_le_bytes(chunk) >> (self.position % 8),
            None => self.tail.unbounded_shr(64 - self.left() as u32),
        }
    }

    /// How many bits are left, padding included.
    #[inline]
    pub(crate) fn left(&self) -> usize {
        self.bytes.len() * 8 - self.position
    }

    /// How many bits have been read.
    pub fn position(&self) -> usize {
        self.position
    }

    /// Passes over `count` bits.
    #[inline]
    pub fn skip(&mut self, count: usize) -> Result<(), Malformed> {
        if count > self.left() {
            return Err(Malformed);
        }
        self.position += count;
        Ok(())
    }

    /// The next `count` bits; at most 32.
    #[inline]
    pub fn bits(&mut self, count: u32) -> Result<u32, Malformed> {
        let value = self.peek() & ((1 << count) - 1);
        self.skip(count as usize).map(|()| value as u32)
    }

    /// One bit.
    #[inline]
    pub fn flag(&mut self) -> Result<bool, Malformed> {
        let set = self.bytes.get(self.position / 8).ok_or(Malformed)? >> (self.position % 8) & 1 == 1;
        self.position += 1;
        Ok(set)
    }

    /// Reads a flag for each of up to 16 `orders`, until one is set, and then a number of either sign in a code of that order. Returns
    /// how many flags were clear, and the number.
    #[inline]
    pub(super) fn signed_after_zeros(&mut self, orders: &[u32]) -> Result<Option<(usize, i32)>, Malformed> {
        let word = self.peek();
        let zeros = word.trailing_zeros() as usize;
        let Some(&k) = orders.get(zeros) else { return self.skip(orders.len()).map(|()| None) };
        // The flag that is set was among the bits, since those past the end read as zeros.
        self.position += zeros + 1;
        self.code(word >> (zeros + 1), k).map(|folded| Some((zeros, unfolded(folded))))
    }

    /// Adds the next `count` bytes to `bytes`.
    pub(crate) fn bytes(&mut self, count: usize, bytes: &mut Vec<u8>) -> Result<(), Malformed> {
        for _ in 0..count / 4 {
            bytes.extend_from_slice(&self.bits(32)?.to_le_bytes());
        }
        for _ in 0..count % 4 {
            bytes.push(self.bits(8)? as u8);
        }
        Ok(())
    }

    /// A number in a code of order `k`.
    #[inline]
    pub fn unsigned(&mut self, k: u32) -> Result<u32, Malformed> {
        self.code(self.peek(), k)
    }

    /// The same, where `word` holds at least the next 40 bits.
    #[inline(always)]
    fn code(&mut self, word: u64, k: u32) -> Result<u32, Malformed> {
        let zeros = word.trailing_zeros();
        if zeros + k >= 20 {
            let (value, position) = self.clone().long_code(k)?;
            self.position = position;
            return Ok(value);
        }
        let leading = 1 << (zeros + k);
        let value = ((word >> (zeros + 1)) as u32 & (leading - 1)) + leading - (1 << k);
        self.skip((2 * zeros + 1 + k) as usize).map(|()| value)
    }

    /// One that a single look might not cover, and the position after it. It takes a copy, so that the reader itself can stay in registers.
    #[cold]
    fn long_code(mut self, k: u32) -> Result<(u32, usize), Malformed> {
        let zeros = self.peek().trailing_zeros();
        if zeros + k > 32 {
            return Err(Malformed);
        }
        self.skip(zeros as usize + 1)?;
        let shifted = 1 << (zeros + k) | u64::from(self.bits(zeros + k)?);
        Ok((u32::try_from(shifted - (1 << k)).map_err(|_| Malformed)?, self.position))
    }

    /// As [`Reader::unsigned`], for a number that must be below `limit`.
    #[inline]
    pub fn below(&mut self, limit: u32, k: u32) -> Result<u32, Malformed> {
        let value = self.unsigned(k)?;
        if value < limit { Ok(value) } else { Err(Malformed) }
    }

    /// A number of either sign in a code of order `k`.
    #[inline]
    pub fn signed(&mut self, k: u32) -> Result<i32, Malformed> {
        self.unsigned(k).map(unfolded)
    }

    /// A point that was written as its difference from `base`, held within the world's limits.
    #[inline(always)]
    pub fn point(&mut self, base: Vec2, k: u32) -> Result<Vec2, Malformed> {
        Ok((base + Vec2::new(self.signed(k)?, self.signed(k)?).limited(2 * FARTHEST)).limited(FARTHEST))
    }

    /// Checks that only padding is left.
    pub fn end(&self) -> Result<(), Malformed> {
        if self.left() < 8 && self.peek() == 0 { Ok(()) } else { Err(Malformed) }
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
