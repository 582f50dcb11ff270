//! A stand-in for the npm registry and for a Python package index.

use std::collections::HashMap;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use sha2::{Digest, Sha256, Sha512};

pub type Files<'a> = &'a [(&'a str, &'a str)];

#[derive(Default)]
struct State {
    listings: HashMap<String, Value>,
    archives: HashMap<String, Vec<u8>>,
    requests: Vec<String>,
    is_down: bool,
}

pub struct Registry {
    pub address: String,
    state: Arc<Mutex<State>>,
}

impl Registry {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let registry =
            Self { address: listener.local_addr().unwrap().to_string(), state: Arc::default() };
        let state = registry.state.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let head: Vec<_> = BufReader::new(&stream)
                    .lines()
                    .map_while(Result::ok)
                    .take_while(|line| !line.is_empty())
                    .collect();
                let Some(path) = head.first().and_then(|line| line.split(' ').nth(1)) else {
                    continue;
                };
                let mut state = state.lock().unwrap();
                state.requests.push(path.to_owned());
                let listing =
                    state.listings.get(path).map(|listing| listing.to_string().into_bytes());
                let (status, body) = match listing.or_else(|| state.archives.get(path).cloned()) {
                    _ if state.is_down => (503, Vec::new()),
                    Some(body) => (200, body),
                    None => (404, Vec::new()),
                };
                let kind =
                    if path.starts_with("/simple") { "vnd.pypi.simple.v1+json" } else { "json" };
                let length = body.len();
                let head_out = format!(
                    "HTTP/1.1 {status} -\r\nContent-Type: application/{kind}\r\nContent-Length: {length}\r\nCache-Control: no-store\r\nConnection: close\r\n\r\n"
                );
                let body = if head[0].starts_with("HEAD") { &[][..] } else { &body };
                let _ = stream.write_all(&[head_out.as_bytes(), body].concat());
            }
        });
        registry
    }

    pub fn requests(&self) -> Vec<String> {
        self.state.lock().unwrap().requests.clone()
    }

    /// Changes what is said of a package, as in `/name` or `/simple/name/`.
    pub fn amend(&self, path: &str, change: impl FnOnce(&mut Value)) {
        change(self.state.lock().unwrap().listings.get_mut(path).unwrap());
    }

    pub fn go_down(&self) {
        self.state.lock().unwrap().is_down = true;
    }

    /// Returns the archive's digest. The last version published is the latest.
    pub fn npm(&self, mut manifest: Value, day: &str, files: Files) -> String {
        let (name, version) = (
            manifest["name"].as_str().unwrap().to_owned(),
            manifest["version"].as_str().unwrap().to_owned(),
        );
        let archive =
            pack("package", &[files, &[("package.json", &manifest.to_string())]].concat(), false);
        let digest = format!("sha512-{}", STANDARD.encode(Sha512::digest(&archive)));
        let path = format!("/{name}/-/{name}-{version}.tgz");
        manifest["dist"] =
            json!({"tarball": format!("http://{}{path}", self.address), "integrity": digest});
        let mut state = self.state.lock().unwrap();
        state.archives.insert(path, archive);
        let listing = state.listings.entry(format!("/{name}")).or_insert(json!({"name": name}));
        listing["time"][&version] = format!("{day}T12:00:00Z").into();
        listing["versions"][&version] = manifest;
        listing["dist-tags"]["latest"] = version.into();
        digest
    }

    /// Publishes a module whose `main` is a program of the same name. `headers` go into its metadata.
    pub fn wheel(
        &self,
        name: &str,
        version: &str,
        day: &str,
        headers: &str,
        files: Files,
    ) -> String {
        let mut all = wheel_files(name, version, headers);
        all.splice(..0, files.iter().map(|(path, text)| (path.to_string(), text.to_string())));
        let record: String = all.iter().map(|(path, _)| format!("{path},,\n")).collect();
        all.last_mut().unwrap().1 = record;
        let all: Vec<_> = all.iter().map(|(path, text)| (&**path, &**text)).collect();
        let python = headers.lines().find_map(|line| line.strip_prefix("Requires-Python: "));
        self.add_python_file(
            name,
            &format!("{name}-{version}-py3-none-any.whl"),
            day,
            python,
            pack("", &all, true),
        )
    }

    /// Publishes only a source archive, whose build runs `code` and makes a module that holds `module`.
    pub fn source(&self, name: &str, version: &str, code: &str, module: &str) -> String {
        let mut files = wheel_files(name, version, "");
        files.push((format!("{name}.py"), module.to_owned()));
        let backend = format!(
            "import zipfile\n{code}\ndef build_wheel(folder, *rest, **more):\n    name = '{name}-{version}-py3-none-any.whl'\n    \
             with zipfile.ZipFile(folder + '/' + name, 'w') as wheel:\n        for path, text in {}:\n            wheel.writestr(path, text)\n    return name\n",
            json!(files)
        );
        let project = "[build-system]\nrequires = ['tool']\nbuild-backend = 'backend'\nbackend-path = ['.']\n";
        let archive = pack(
            &format!("{name}-{version}"),
            &[("pyproject.toml", project), ("backend.py", &backend)],
            false,
        );
        self.add_python_file(name, &format!("{name}-{version}.tar.gz"), "2024-01-01", None, archive)
    }

    fn add_python_file(
        &self,
        name: &str,
        file: &str,
        day: &str,
        python: Option<&str>,
        archive: Vec<u8>,
    ) -> String {
        let digest = Sha256::digest(&archive);
        let hex: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
        let mut state = self.state.lock().unwrap();
        state.archives.insert(format!("/files/{file}"), archive);
        let listing = state
            .listings
            .entry(format!("/simple/{name}/"))
            .or_insert(json!({"meta": {"api-version": "1.1"}, "name": name, "files": []}));
        listing["files"].as_array_mut().unwrap().push(json!({
            "filename": file, "url": format!("http://{}/files/{file}", self.address), "hashes": {"sha256": hex},
            "upload-time": format!("{day}T12:00:00Z"), "requires-python": python,
        }));
        format!("sha256-{}", STANDARD.encode(digest))
    }
}

fn wheel_files(name: &str, version: &str, headers: &str) -> Vec<(String, String)> {
    let files = [
        (
            "METADATA",
            format!(
                "Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{headers}\nAbout {name}.\n"
            ),
        ),
        ("WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n".to_owned()),
        ("entry_points.txt", format!("[console_scripts]\n{name} = {name}:main\n")),
        ("RECORD", String::new()),
    ];
    files.map(|(file, text)| (format!("{name}-{version}.dist-info/{file}"), text)).into()
}

pub fn write_files(root: &Path, files: Files) {
    for (path, text) in files {
        fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        fs::write(root.join(path), text).unwrap();
    }
}

fn pack(top: &str, files: Files, as_zip: bool) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    write_files(&folder.path().join(top), files);
    let line = if as_zip { "python3 -S -m zipfile -c .archive *" } else { "tar czf .archive *" };
    assert!(Command::new("sh").args(["-c", line]).current_dir(&folder).status().unwrap().success());
    fs::read(folder.path().join(".archive")).unwrap()
}
