//! Reads text files as editors really save them: UTF-8 or UTF-16, with any line ending.

use std::io::Read;
use std::path::Path;

use crate::document::Problem;

/// The largest plan, level or sprite file.
pub const MAX_FILE_BYTES: usize = 4 << 20;

/// A file's text, with `\n` line endings and no byte-order mark.
pub fn read(path: &Path) -> Result<String, Problem> {
    let file = path.display().to_string();
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|opened| opened.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| Problem::in_file(&file, format!("cannot be read: {error}")))?;
    decode(&file, &bytes)
}

/// As [`read`], for bytes that are already in memory.
pub fn decode(file: &str, bytes: &[u8]) -> Result<String, Problem> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(Problem::in_file(
            file,
            format!("is larger than the limit of {} MB", MAX_FILE_BYTES >> 20),
        ));
    }
    decode_any_size(file, bytes)
}

/// As [`decode`], for a kind of file that has a limit of its own.
#[doc(hidden)]
pub fn decode_any_size(file: &str, bytes: &[u8]) -> Result<String, Problem> {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = bytes.chunks_exact(2).map(|pair| unit([pair[0], pair[1]])).collect();
        String::from_utf16(&units)
            .ok()
            .filter(|_| bytes.len().is_multiple_of(2))
            .ok_or_else(|| Problem::in_file(file, "is damaged UTF-16; save it as UTF-8"))
    };
    let text = match bytes {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => utf16(u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => utf16(u16::from_be_bytes)?,
        _ => String::from_utf8(bytes.to_vec()).map_err(|error| {
            let line = 1 + bytes[..error.utf8_error().valid_up_to()].iter().filter(|&&b| b == b'\n').count();
            Problem::at(file, line, "this is not UTF-8 text; save the file with the encoding UTF-8")
        })?,
    };
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn notepad_encodings_give_the_same_text() {
        let saved = "\u{feff}name = \"é東\"\r\n";
        let little: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = saved.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [saved.as_bytes(), &little, &big, &little[2..]] {
            assert_eq!(decode("f", bytes).unwrap(), "name = \"é東\"\n");
        }
    }

    #[test]
    fn a_legacy_code_page_is_refused_with_its_line() {
        assert_eq!(decode("f", b"a\nb\xe9\n").unwrap_err().line, Some(2));
    }
}
