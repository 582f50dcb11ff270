//! The site in Chromium, served by the real binary with its worker.

mod browser;
#[path = "../../../../registry/tests/it/camps.rs"]
mod camps;
mod disclosure;
#[expect(dead_code, reason = "only some of its evaluations are needed here")]
#[path = "../../../../registry/tests/it/evidence.rs"]
mod evidence;
mod journeys;
mod phone;
mod ratings;
mod test_account;

use std::process::Command;

use browser::Browser;
use jiff::SignedDuration;
use tempfile::TempDir;
use verdict_registry::{Registry, Settings};

use crate::serve::{Serving, admin};

/// `serve` on a free port, with an empty registry.
struct Site {
    serving: Serving,
    data: TempDir,
}

impl Site {
    fn start(adjust: impl FnOnce(&mut Command) -> &mut Command) -> Self {
        Self::start_in(tempfile::tempdir().unwrap(), adjust)
    }

    fn start_in(data: TempDir, adjust: impl FnOnce(&mut Command) -> &mut Command) -> Self {
        Self { serving: Serving::start_with(data.path(), adjust), data }
    }

    fn url(&self, path: &str) -> String {
        format!("{}{path}", self.serving.base)
    }

    /// Makes an account called `reviewer`, and leaves the browser at its desk. Gives the password.
    fn sign_in(&self, browser: &Browser) -> String {
        let password = admin(self.data.path(), &["add-reviewer", "reviewer"]).stdout;
        browser.open(&self.url("/review")).fill("Name", "reviewer");
        browser.fill("Password", password.trim()).click("Sign in").sees("Review desk");
        password.trim().to_owned()
    }

    /// Does what will be due by then, as a second process on the same store whose clock is ahead.
    #[tokio::main(flavor = "current_thread")]
    async fn pass_days(&self, days: i64) {
        let settings = Settings::new(self.data.path());
        settings.clock.advance(SignedDuration::from_hours(24 * days));
        let registry = Registry::open(settings).await.unwrap();
        registry.tick().await.unwrap();
        registry.close().await;
    }
}
