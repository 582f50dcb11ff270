//! The site in Chromium, served by the real binary with its worker.

mod browser;
mod journeys;
#[expect(dead_code, reason = "only its npm side is needed here")]
#[path = "../../../../eval/tests/it/install/registry.rs"]
mod packages;

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use reqwest::blocking::Client;
use serde_json::Value;
use tempfile::TempDir;

use crate::binary::{run, verdict};
use browser::Browser;

/// `serve` on a free port, with an empty registry.
struct Site {
    serve: Child,
    base: String,
    data: TempDir,
}

impl Site {
    fn start(adjust: impl FnOnce(&mut Command)) -> Self {
        let data = tempfile::tempdir().unwrap();
        let mut command = verdict(&["serve", "--listen", "127.0.0.1:0", "--log", "warn"]);
        adjust(command.arg("--data").arg(data.path()).stdout(Stdio::piped()));
        let mut serve = command.spawn().unwrap();
        let base = BufReader::new(serve.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { serve, base, data }
    }

    fn url(&self, path: &str) -> String {
        format!("{}{path}", self.base)
    }

    fn json(&self, url: &str) -> Value {
        http_client().get(url).send().unwrap().json().unwrap()
    }

    /// Makes an account called `reviewer`, and leaves the browser at its desk.
    fn sign_in(&self, browser: &Browser) {
        let mut add = verdict(&["admin", "add-reviewer", "reviewer"]);
        let password = run(add.arg("--data").arg(self.data.path())).stdout;
        browser.open(&self.url("/review")).fill("Name", "reviewer");
        browser.fill("Password", password.trim()).click("Sign in").sees("Review desk");
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        let _ = self.serve.kill();
        let _ = self.serve.wait();
    }
}

fn http_client() -> Client {
    #[expect(deprecated, reason = "the other provider needs a C toolchain of its own")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    Client::builder().no_proxy().tls_certs_only([]).timeout(PATIENCE).build().unwrap()
}

/// Enough for a cold install on a busy machine.
const PATIENCE: Duration = Duration::from_secs(240);

/// Waits for another process to bring something about.
#[track_caller]
fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let (began, mut pause) = (Instant::now(), Duration::from_millis(10));
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(began.elapsed() < PATIENCE, "gave up waiting for {what:?}");
        sleep(pause);
        pause = (2 * pause).min(Duration::from_millis(500));
    }
}
