//! Tells whether a file begins as its extension promises.

/// Whether `bytes` carry the signature of the type, or `None` for a type that has none we know.
pub fn is_of_type(extension: &str, bytes: &[u8]) -> Option<bool> {
    let starts = |signature: &[u8]| bytes.starts_with(signature);
    let is_riff = |form: &[u8]| bytes.get(8..12) == Some(form);
    Some(match extension.trim_start_matches('.').to_ascii_lowercase().as_str() {
        "png" => starts(b"\x89PNG\r\n\x1a\n"),
        "jpg" | "jpeg" => starts(b"\xff\xd8\xff"),
        "gif" => starts(b"GIF87a") || starts(b"GIF89a"),
        "bmp" => starts(b"BM"),
        "tif" | "tiff" => [b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"].iter().any(|s| starts(*s)),
        "webp" => is_riff(b"WEBP"),
        "wav" => is_riff(b"WAVE"),
        "flac" => starts(b"fLaC") || starts(b"ID3"),
        "ogg" => starts(b"OggS"),
        // Readers accept the header anywhere in the first kilobyte.
        "pdf" => bytes[..bytes.len().min(1024)].windows(5).any(|window| window == b"%PDF-"),
        "zip" => starts(b"PK\x03\x04") || starts(b"PK\x05\x06"),
        // An Office file with a password is a compound file instead of an archive.
        "docx" | "xlsx" | "pptx" => starts(b"PK\x03\x04") || starts(b"\xd0\xcf\x11\xe0"),
        "odt" | "ods" | "odp" | "epub" => starts(b"PK\x03\x04"),
        "gz" | "tgz" => starts(b"\x1f\x8b"),
        "parquet" => starts(b"PAR1") || starts(b"PARE"),
        "duckdb" => bytes.get(8..12) == Some(b"DUCK"),
        // SQLite leaves a new database empty until the first write.
        "sqlite" | "sqlite3" => bytes.is_empty() || starts(SQLITE),
        // Many formats use this extension, so it can be confirmed and never refuted.
        "db" if starts(SQLITE) => true,
        _ => return None,
    })
}

const SQLITE: &[u8] = b"SQLite format 3\0";
