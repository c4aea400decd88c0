//! Turns a file's bytes into text, with `\n` line endings and no byte-order mark.

use std::io::Read;
use std::path::Path;

use crate::document::Problem;

/// The largest plan, level or sprite file.
pub const MAX_FILE_BYTES: usize = 4 << 20;

/// What a file that has no byte-order mark may be written in.
#[derive(Clone, Copy)]
enum Unmarked {
    Utf8,
    AnyEncoding,
}

/// A plan, content or a page that participants read. It must be Unicode, so that no letter is ever guessed.
pub fn read(path: &Path) -> Result<String, Problem> {
    read_as(path, MAX_FILE_BYTES, Unmarked::Utf8)
}

/// A table or a log, which Excel and Windows write in their language's old code page.
pub fn read_any_encoding(path: &Path, max_bytes: usize) -> Result<String, Problem> {
    read_as(path, max_bytes, Unmarked::AnyEncoding)
}

fn read_as(path: &Path, max_bytes: usize, unmarked: Unmarked) -> Result<String, Problem> {
    let file = path.display().to_string();
    let problem = |cause: &str| Problem::in_file(&file, cause);
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|opened| opened.take(max_bytes as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| problem(&format!("cannot be read: {error}")))?;
    if bytes.len() > max_bytes {
        return Err(problem(&format!("is larger than the limit of {} MB", max_bytes >> 20)));
    }
    let text = decode(&file, &bytes, unmarked)?;
    if text.contains('\0') {
        return Err(problem(
            "is not plain text; unpack it if it is compressed, or else save it as text or CSV with the encoding UTF-8",
        ));
    }
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

#[cfg(not(target_family = "wasm"))]
fn decode(file: &str, bytes: &[u8], unmarked: Unmarked) -> Result<String, Problem> {
    use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

    let encoding = match unmarked {
        Unmarked::Utf8 => encoding_rs::UTF_8,
        Unmarked::AnyEncoding => {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(bytes, true);
            detector.guess(None, Utf8Detection::Allow)
        }
    };
    let (text, used, malformed) = encoding.decode(bytes);
    if malformed {
        let line = 1 + text.chars().take_while(|&c| c != '\u{fffd}').filter(|&c| c == '\n').count();
        let cause = format!("this is not {} text; save the file with the encoding UTF-8", used.name());
        return Err(Problem::at(file, line, cause));
    }
    Ok(text.into_owned())
}

/// A browser has no files, so its participants are spared the download of every encoding's tables.
#[cfg(target_family = "wasm")]
fn decode(file: &str, _: &[u8], _: Unmarked) -> Result<String, Problem> {
    Err(Problem::in_file(file, "cannot be read in a browser"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn saved(bytes: &[u8], unmarked: Unmarked) -> Result<String, Problem> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        read_as(file.path(), MAX_FILE_BYTES, unmarked)
    }

    #[test]
    fn notepad_encodings_give_the_same_text() {
        let text = "\u{feff}name = \"é東\"\r\n";
        let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [text.as_bytes(), &text.as_bytes()[3..], &little, &big] {
            for unmarked in [Unmarked::Utf8, Unmarked::AnyEncoding] {
                assert_eq!(saved(bytes, unmarked).unwrap(), "name = \"é東\"\n");
            }
        }
    }

    #[test]
    fn an_old_code_page_is_read_in_a_table_and_refused_with_its_line_in_a_plan() {
        let bytes = b"reason\r\nT\xfcr ge\xf6ffnet\r\n";
        assert_eq!(saved(bytes, Unmarked::AnyEncoding).unwrap(), "reason\nTür geöffnet\n");
        assert_eq!(saved(bytes, Unmarked::Utf8).unwrap_err().line, Some(2));
    }

    #[test]
    fn what_is_not_text_is_refused_with_a_remedy() {
        let (gzip, unmarked_utf16, cut_utf16) = (b"\x1f\x8b\x08\0\0", b"a\0=\0b\0", b"\xff\xfea\0b");
        for bytes in [&gzip[..], unmarked_utf16, cut_utf16] {
            for unmarked in [Unmarked::Utf8, Unmarked::AnyEncoding] {
                assert!(saved(bytes, unmarked).unwrap_err().cause.contains("encoding UTF-8"));
            }
        }
    }
}
