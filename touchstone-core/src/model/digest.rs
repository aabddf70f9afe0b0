//! Hashes that users store, in waivers and in run records. They are the same on every machine and in every release.

pub fn digest(parts: &[&str]) -> String {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(part.as_bytes()).update(&[0]);
    }
    hasher.finalize().to_hex().to_string()
}

/// A digest short enough to type.
pub fn short_id(parts: &[&str]) -> String {
    digest(parts)[..12].to_owned()
}
