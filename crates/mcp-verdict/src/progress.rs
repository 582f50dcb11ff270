//! Shows on stderr what an evaluation is doing: one live line on a terminal, sparse lines in a log.

use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use verdict_eval::Progress;
use verdict_report::visible;

const LINE_CHARS: usize = 200;
/// How long a log stays silent within one step.
const LOG_INTERVAL: Duration = Duration::from_secs(10);

/// The live line is cleared when this is dropped.
pub enum Display {
    Quiet,
    Live(ProgressBar),
    /// The step of the last line, and when it was written.
    Log(Mutex<Option<(&'static str, Instant)>>),
}

impl Display {
    pub fn new(quiet: bool) -> Self {
        if quiet {
            return Self::Quiet;
        }
        let line = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
        if line.is_hidden() || !io::stderr().is_terminal() {
            return Self::Log(Mutex::default());
        }
        if let Ok(style) =
            ProgressStyle::with_template("{spinner:.cyan} {elapsed:>3.dim} {wide_msg}")
        {
            line.set_style(style);
        }
        line.enable_steady_tick(Duration::from_millis(200));
        Self::Live(line)
    }

    pub fn show(&self, progress: &Progress) {
        match self {
            Self::Quiet => {}
            Self::Live(line) => line.set_message(describe(progress)),
            Self::Log(last) => {
                let mut last = last.lock().unwrap_or_else(PoisonError::into_inner);
                if is_news(progress, &mut last, Instant::now()) {
                    let _ = writeln!(io::stderr(), "{}", describe(progress));
                }
            }
        }
    }
}

fn describe(progress: &Progress) -> String {
    match progress {
        Progress::Step(step) => visible(step, LINE_CHARS),
        Progress::Items { step, done, total, name } => {
            visible(format!("{step} [{done}/{total}] {name}").trim_end(), LINE_CHARS)
        }
    }
}

fn is_news(progress: &Progress, last: &mut Option<(&'static str, Instant)>, now: Instant) -> bool {
    let Progress::Items { step, .. } = progress else {
        *last = None;
        return true;
    };
    let news = last.is_none_or(|(last_step, at)| last_step != *step || now - at >= LOG_INTERVAL);
    if news {
        *last = Some((step, now));
    }
    news
}

#[cfg(test)]
mod tests {
    use super::*;

    fn items(step: &'static str, name: &str) -> Progress {
        Progress::Items { step, done: 1, total: 9, name: name.to_owned() }
    }

    #[test]
    fn a_log_gets_a_line_for_each_step_and_then_one_now_and_again() {
        let (start, mut last) = (Instant::now(), None);
        let logged =
            [("Calling", 0), ("Calling", 9), ("Calling", 10), ("Timing", 11), ("Timing", 12)].map(
                |(step, s)| is_news(&items(step, ""), &mut last, start + Duration::from_secs(s)),
            );
        assert_eq!(logged, [true, false, true, true, false]);
    }

    #[test]
    fn a_tool_name_cannot_drive_the_terminal() {
        assert_eq!(describe(&items("Calling", "\x1b[2J")), r"Calling [1/9] \u{1b}[2J");
    }
}
