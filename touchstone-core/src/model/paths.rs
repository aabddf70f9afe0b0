//! A path as reports and trees spell it, and as the disk does.
//!
//! They differ only for a name that is not UTF-8. Its stray bytes are spelled as escapes, so the Latin-1 `café.txt`
//! is `caf\xE9.txt`.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

pub(crate) fn path_text(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        for byte in chunk.invalid() {
            text += &format!("\\x{byte:02X}");
        }
    }
    text
}

/// The inverse of [`path_text`].
pub fn path_on_disk(text: &str) -> PathBuf {
    let mut pieces = text.split("\\x");
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        match piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) if !byte.is_ascii() => {
                bytes.push(byte);
                bytes.extend(piece[2..].bytes());
            }
            _ => bytes.extend(format!("\\x{piece}").bytes()),
        }
    }
    // A name can hold a real backslash, and then it was never escaped.
    if path_text(&bytes) != text {
        return text.into();
    }
    OsString::from_vec(bytes).into()
}

/// The spelling that goes into a finding's id, which users store in their waivers.
pub(crate) fn path_in_id(text: &str) -> String {
    path_on_disk(text).to_string_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_comes_back_as_it_was() {
        let names: [&[u8]; 6] =
            [b"a/b.txt", b"caf\xe9/\xff", "café".as_bytes(), br"a\x41", br"\xC3\xA9", b"\\x\xe8\\x"];
        for name in names {
            assert_eq!(path_on_disk(&path_text(name)).as_os_str().as_encoded_bytes(), name);
        }
    }

    #[test]
    fn an_id_spells_a_stray_byte_as_the_replacement_character() {
        assert_eq!(path_text(b"caf\xe9"), r"caf\xE9");
        assert_eq!(path_in_id(r"caf\xE9"), "caf\u{fffd}");
    }
}
