//! Seeded random streams that give the same numbers on every machine and in every release.

use std::hash::{Hash, Hasher};

use rand::Rng;
use rand_pcg::Pcg32;

/// Folds numbers or bytes into 64 bits, for seeds, ids and checksums. Not for secrets.
#[derive(Clone, Copy, Debug, Default)]
pub struct Digest(u64);

impl Digest {
    /// Adds a number.
    pub fn with(self, value: u64) -> Self {
        let mixed = (self.0 ^ value).wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        Self(mixed ^ (mixed >> 31))
    }

    /// Adds text, so that "ab", "c" differs from "a", "bc".
    pub fn with_text(self, text: &str) -> Self {
        text.as_bytes().chunks(8).fold(self.with(text.len() as u64), |digest, chunk| {
            digest.with(chunk.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)))
        })
    }

    /// The result.
    pub fn value(self) -> u64 {
        self.0
    }
}

/// The same on machines of 32 and of 64 bits.
impl Hasher for Digest {
    fn write(&mut self, bytes: &[u8]) {
        for chunk in bytes.chunks(8) {
            *self = self.with(chunk.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)));
        }
    }

    fn write_usize(&mut self, value: usize) {
        *self = self.with(value as u64);
    }

    fn write_isize(&mut self, value: isize) {
        *self = self.with(value as u64);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

/// The seed for the `index`th user of one `purpose`, unrelated to every other.
pub fn derive(seed: u64, purpose: &str, index: u64) -> u64 {
    Digest::default().with(seed).with_text(purpose).with(index).value()
}

/// A generator. It maps raw words to ranges itself, because `rand` may change its own mappings.
#[derive(Clone, Debug)]
pub struct Stream(Pcg32);

/// By what it would draw next.
impl Hash for Stream {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.clone().next_u64().hash(hasher);
    }
}

impl Stream {
    /// The stream for [`derive`]'s arguments.
    pub fn new(seed: u64, purpose: &str, index: u64) -> Self {
        let state = derive(seed, purpose, index);
        Self(Pcg32::new(state, state.rotate_left(32)))
    }

    /// From 0 up to, and excluding, `limit`.
    pub fn below(&mut self, limit: u32) -> u32 {
        ((u64::from(self.0.next_u32()) * u64::from(limit)) >> 32) as u32
    }

    /// From `low` to `high`, both included.
    pub fn between(&mut self, low: i32, high: i32) -> i32 {
        low + self.below((high - low + 1) as u32) as i32
    }

    /// Strictly between 0 and 1. Not for the simulation.
    pub fn unit(&mut self) -> f64 {
        (f64::from(self.0.next_u32()) + 0.5) / 4_294_967_296.0
    }

    /// Normal, with mean 0 and standard deviation 1. Not for the simulation.
    pub fn normal(&mut self) -> f64 {
        (-2.0 * self.unit().ln()).sqrt() * (std::f64::consts::TAU * self.unit()).cos()
    }

    /// Puts `items` in a uniformly random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last as u32 + 1) as usize);
        }
    }
}
