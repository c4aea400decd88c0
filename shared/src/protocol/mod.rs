//! What crosses the network. Greetings and messages are MessagePack. Inputs, snapshots and events, which go
//! sixty times a second, are packed to the bit.

pub mod bits;
pub mod body;
pub mod computer;
pub mod draw_log;
pub mod events;
mod forecast;
pub mod greeting;
pub mod input;
pub mod input_log;
pub mod log_note;
pub mod message;
pub mod question;
pub mod relay;
pub mod replay;
pub(crate) mod replica;
pub mod rows;
pub mod snapshot;
pub mod step;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Client and server must have the same one. It rises with any change to the wire or to prediction's rules.
pub const VERSION: u32 = 12;
/// The port that a server listens on unless told otherwise.
pub const DEFAULT_PORT: u16 = 7360;

/// Bytes that are not what the protocol allows. They are dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the data is malformed")]
pub struct Malformed;

/// A value as MessagePack.
pub fn encode(value: &impl Serialize) -> Vec<u8> {
    rmp_serde::to_vec(value).expect("wire types always encode")
}

/// A value from MessagePack, with nothing after it.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Malformed> {
    let mut reader = rmp_serde::Deserializer::new(std::io::Cursor::new(bytes));
    reader.set_max_depth(16);
    let value = T::deserialize(&mut reader).map_err(|_| Malformed)?;
    if reader.position() == bytes.len() as u64 { Ok(value) } else { Err(Malformed) }
}

/// Bytes, deflated.
pub fn compress(bytes: &[u8]) -> Vec<u8> {
    miniz_oxide::deflate::compress_to_vec_zlib(bytes, 3)
}

/// What [`compress`] was given, if that was at most `limit` bytes.
pub fn decompress(bytes: &[u8], limit: usize) -> Result<Vec<u8>, Malformed> {
    miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(bytes, limit).map_err(|_| Malformed)
}

/// The number nearest `near` whose low `bits` bits are `low`, and not below zero.
pub fn widen(low: u32, bits: u32, near: u32) -> u32 {
    let ahead = (low.wrapping_sub(near) << (32 - bits)) as i32 >> (32 - bits);
    near.checked_add_signed(ahead).unwrap_or(low)
}
