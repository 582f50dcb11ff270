//! Drives the Chromium on the PATH through ChromeDriver, finding things as a person would: by
//! their words.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{env, fs, thread};

use reqwest::Method;
use reqwest::blocking::Client;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::serve::eventually;

/// It reaches nothing but loopback.
const FLAGS: [&str; 12] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--blink-settings=scriptEnabled=false",
    "--window-size=1280,900",
];
const PHONE_WIDTH: u32 = 360;

pub struct Browser {
    driver: Child,
    http: Client,
    session: String,
    _profile: TempDir,
}

impl Browser {
    pub fn start() -> Self {
        let profile = tempfile::tempdir().unwrap();
        let mut command = Command::new(on_path(&["chromedriver"]));
        command.arg("--port=0").env("TMPDIR", profile.path());
        let mut driver = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut said = BufReader::new(driver.stdout.take().unwrap()).lines().map_while(Result::ok);
        let port =
            said.find_map(|line| Some(line.split_once("successfully on port ")?.1.to_owned()));
        let session = format!("http://127.0.0.1:{}/session", port.unwrap().trim_end_matches('.'));
        thread::spawn(move || said.for_each(drop));

        // Chromium refuses to start as root with its sandbox on.
        let is_root = fs::metadata(profile.path()).unwrap().uid() == 0;
        let flags: Vec<_> = FLAGS.into_iter().chain(is_root.then_some("--no-sandbox")).collect();
        let options = json!({"binary": on_path(&["chromium", "chromium-browser"]), "args": flags});
        let wanted =
            json!({"goog:chromeOptions": options, "goog:loggingPrefs": {"browser": "ALL"}});
        let mut browser = Self { driver, http: http_client(), session, _profile: profile };
        let started = browser.post("", json!({"capabilities": {"alwaysMatch": wanted}}));
        browser.session += &format!("/{}", started["sessionId"].as_str().unwrap());
        browser
    }

    #[track_caller]
    pub fn open(&self, url: &str) -> &Self {
        self.post("/url", json!({"url": url}));
        self.assert_sound()
    }

    pub fn url(&self) -> String {
        self.call(Method::GET, "/url", None).unwrap().as_str().unwrap().to_owned()
    }

    /// Follows a link or presses a button, and waits for the next page.
    #[track_caller]
    pub fn click(&self, words: &str) -> &Self {
        let page = self.find("/html");
        let target = self.find(&format!("(//a|//button)[{}]", begins(words)));
        self.post(&format!("{target}/click"), json!({}));
        eventually(words, || self.call(Method::GET, &format!("{page}/name"), None).err());
        self.assert_sound()
    }

    /// Opens a folded form, or ticks a box or a choice.
    #[track_caller]
    pub fn choose(&self, words: &str) -> &Self {
        let path = format!("(//summary|//label)[{}]|//*[@aria-label={words:?}]", begins(words));
        self.tap(&path)
    }

    #[track_caller]
    pub fn tap(&self, xpath: &str) -> &Self {
        self.post(&format!("{}/click", self.find(xpath)), json!({}));
        self
    }

    /// Replaces the text of the first field on show with this label.
    #[track_caller]
    pub fn fill(&self, label: &str, text: &str) -> &Self {
        let field = self.field(label);
        self.post(&format!("{field}/clear"), json!({}));
        self.post(&format!("{field}/value"), json!({"text": text}));
        self
    }

    #[track_caller]
    pub fn value(&self, label: &str) -> Value {
        self.call(Method::GET, &format!("{}/property/value", self.field(label)), None).unwrap()
    }

    /// What the page shows, with single spaces between its words.
    pub fn text(&self) -> String {
        let text = self.script("return document.body.innerText");
        text.as_str().unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    #[track_caller]
    pub fn sees(&self, words: &str) -> &Self {
        let text = self.text();
        assert!(text.contains(words), "no {words:?} at {}:\n{text}", self.url());
        self
    }

    /// Loads the address until it shows the words.
    #[track_caller]
    pub fn awaits(&self, url: &str, words: &str) -> &Self {
        eventually(words, || {
            let found = self.open(url).text().contains(words).then_some(self);
            // A page load costs enough to slow the evaluation that is awaited.
            found.or_else(|| {
                thread::sleep(Duration::from_millis(500));
                None
            })
        })
    }

    pub fn cookie(&self, name: &str) -> Option<Value> {
        self.call(Method::GET, &format!("/cookie/{name}"), None).ok()
    }

    /// Asserts that the page needs no sideways scrolling on a phone.
    #[track_caller]
    pub fn fits_a_phone(&self) -> &Self {
        let width = self.on_a_phone(|| self.script("return document.documentElement.scrollWidth"));
        assert!(width.as_u64().unwrap() <= PHONE_WIDTH.into(), "{} is {width} wide", self.url());
        self
    }

    pub fn on_a_phone<T>(&self, act: impl FnOnce() -> T) -> T {
        let devtools =
            |cmd, params| self.post("/goog/cdp/execute", json!({"cmd": cmd, "params": params}));
        let phone =
            json!({"width": PHONE_WIDTH, "height": 740, "deviceScaleFactor": 1, "mobile": false});
        devtools("Emulation.setDeviceMetricsOverride", phone);
        let result = act();
        devtools("Emulation.clearDeviceMetricsOverride", json!({}));
        result
    }

    /// Every page must keep to its Content Security Policy, and label each field.
    #[track_caller]
    fn assert_sound(&self) -> &Self {
        let log = self.post("/se/log", json!({"type": "browser"})).to_string();
        assert!(!log.contains("Content Security Policy"), "{log}");
        let unlabelled = self.script(
            "return [...document.querySelectorAll('input:not([type=hidden]), select, textarea')]
                .filter(field => !field.labels.length && !field.ariaLabel).map(field => field.name)",
        );
        assert_eq!(unlabelled, json!([]), "at {}", self.url());
        self
    }

    #[track_caller]
    fn field(&self, label: &str) -> String {
        let unfolded = "not(ancestor::details[not(@open)])";
        let labelled = format!("@id=//label[{}]/@for or @aria-label={label:?}", begins(label));
        self.find(&format!("(//input|//textarea)[{unfolded}][{labelled}]"))
    }

    #[track_caller]
    fn find(&self, xpath: &str) -> String {
        let query = json!({"using": "xpath", "value": xpath});
        let Ok(Value::Object(found)) = self.call(Method::POST, "/element", Some(query)) else {
            panic!("no {xpath} at {}:\n{}", self.url(), self.text());
        };
        format!("/element/{}", found.values().next().unwrap().as_str().unwrap())
    }

    pub fn script(&self, script: &str) -> Value {
        self.post("/execute/sync", json!({"script": script, "args": []}))
    }

    #[track_caller]
    fn post(&self, path: &str, body: Value) -> Value {
        self.call(Method::POST, path, Some(body)).unwrap()
    }

    fn call(&self, method: Method, path: &str, body: Option<Value>) -> Result<Value, String> {
        let request = self.http.request(method, format!("{}{path}", self.session));
        let response = body.iter().fold(request, |request, body| request.json(body)).send();
        let response = response.map_err(|error| error.to_string())?;
        let is_success = response.status().is_success();
        let value = response.json::<Value>().map_err(|error| error.to_string())?["value"].take();
        if is_success { Ok(value) } else { Err(value["message"].to_string()) }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = self.call(Method::DELETE, "", None);
        let _ = self.driver.kill();
        let _ = self.driver.wait();
    }
}

fn http_client() -> Client {
    #[expect(deprecated, reason = "the other provider needs a C toolchain of its own")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let builder = Client::builder().no_proxy().tls_certs_only([]);
    builder.timeout(Duration::from_mins(2)).build().unwrap()
}

fn begins(words: &str) -> String {
    format!("starts-with(normalize-space(), {words:?})")
}

fn on_path(names: &[&str]) -> PathBuf {
    let folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap()).collect();
    let mut files = names.iter().flat_map(|name| folders.iter().map(move |dir| dir.join(name)));
    files.find(|file| file.is_file()).unwrap_or_else(|| panic!("scripts/test installs {names:?}"))
}
