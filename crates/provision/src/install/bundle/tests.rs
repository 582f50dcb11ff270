use std::io::{Cursor, Write};

use serde_json::json;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::*;

/// Content that begins with `->` makes a link.
fn zip_of(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        match content.strip_prefix("->") {
            Some(target) => zip.add_symlink(*name, target, SimpleFileOptions::default()).unwrap(),
            None => {
                zip.start_file(*name, SimpleFileOptions::default()).unwrap();
                zip.write_all(content.as_bytes()).unwrap();
            }
        }
    }
    zip.finish().unwrap().into_inner()
}

/// Also asserts that nothing appeared beside the folder.
fn unpack(bytes: &[u8], limit: u64) -> Result<Vec<PathBuf>, String> {
    let place = tempfile::tempdir().unwrap();
    let (file, folder) = (place.path().join("a.mcpb"), place.path().join("inner"));
    fs::write(&file, bytes).unwrap();
    let unpacked = Archive::open(&file, "a.mcpb", limit).and_then(|mut zip| zip.unpack(&folder));
    assert!(host::children(place.path()).iter().all(|path| [&file, &folder].contains(&path)));
    let sizes = host::children(&folder).into_iter().filter_map(|path| path.metadata().ok());
    assert!(sizes.filter(fs::Metadata::is_file).map(|file| file.len()).sum::<u64>() <= limit);
    unpacked.map_err(|error| error.to_string())
}

#[test]
fn an_archive_cannot_write_outside_its_folder() {
    let other = tempfile::tempdir().unwrap();
    let (absolute, link) =
        (format!("{}/out", other.path().display()), format!("->{}", other.path().display()));
    for entries in [
        &[("../out", "x")][..],
        &[("a/../../out", "x")],
        &[("..\\out", "x")],
        &[("C:/out", "x")],
        &[(&absolute, "x")],
        &[("a", &link), ("a/out", "x")],
        &[("a", "->.."), ("a/out", "x")],
        &[("a", "->."), ("b", "->a/..")],
    ] {
        let error = unpack(&zip_of(entries), 1 << 20).unwrap_err();
        assert!(error.contains("leads outside its folder"), "{entries:?}: {error}");
    }
    let through_a_link = zip_of(&[("a", "->."), ("a/b", "->../out")]);
    assert!(unpack(&through_a_link, 1 << 20).unwrap_err().contains("cannot unpack"));
    assert!(host::children(other.path()).is_empty());
}

#[test]
fn an_archive_cannot_unpack_past_the_limit_whatever_size_it_states() {
    const SIZE: u32 = 300_000;
    let mut bytes = zip_of(&[("a", &"0".repeat(SIZE as usize))]);
    assert!(unpack(&bytes, 64 << 10).unwrap_err().contains("limit of 64 KiB (--max-disk)"));
    while let Some(at) = bytes.windows(4).position(|field| field == SIZE.to_le_bytes()) {
        bytes[at..at + 4].copy_from_slice(&10_u32.to_le_bytes());
    }
    assert!(unpack(&bytes, 64 << 10).is_err());
    let folders = zip_of(&[(&"a/".repeat(100), "")]);
    assert!(unpack(&folders, 64 << 10).unwrap_err().contains("limit"));
}

#[test]
fn inner_links_and_a_signature_after_the_archive_are_fine() {
    let mut bytes = zip_of(&[("./a/é.js", "x"), (".bin/b", "->../a/é.js")]);
    bytes.extend([&b"MCPB_SIG_V1"[..], &[7; 2000], b"MCPB_SIG_END"].concat());
    assert_eq!(unpack(&bytes, 1 << 20).unwrap(), [Path::new("a/é.js")]);
    assert!(unpack(b"text", 1 << 20).unwrap_err().contains("not a zip archive"));
}

#[test]
fn a_manifest_is_expanded_for_linux_and_the_workspace() {
    let args = "${__dirname}${/}a.py --key ${user_config.key} --skip ${user_config.unset} ${user_config.dirs}";
    let manifest = json!({
        "server": {"type": "python", "mcp_config": {
            "command": "python.exe",
            "args": args.split(' ').collect::<Vec<_>>(),
            "env": {"PYTHONPATH": "${__dirname}\\server\\lib", "SIZE": "${user_config.size}", "MODE": "a"},
            "platform_overrides": {"linux": {"command": "python3", "env": {"MODE": "b"}}},
        }},
        "user_config": {
            "key": {"type": "string", "required": true, "sensitive": true},
            "unset": {"type": "string"},
            "dirs": {"type": "directory", "multiple": true, "default": ["${HOME}/Desktop"]},
            "size": {"type": "number", "default": 5},
        },
    });
    let start = serde_json::from_value::<Manifest>(manifest).unwrap().start().unwrap();
    assert_eq!(start.command, ["python3", "/opt/server/bundle/a.py"]);
    let args: Vec<_> = start.declared.args.iter().map(|arg| arg.value.join(" ")).collect();
    assert_eq!(args, ["--key dummy-not-a-real-value", "{workspace}"]);
    assert_eq!(json!(start.declared.env), json!([["MODE", "b"], ["SIZE", "5"]]));
    assert_eq!(start.env["PYTHONPATH"], "/opt/server/bundle/server/lib");
}
