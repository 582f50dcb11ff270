//! One message a line, with a thread for each direction.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::{Transport, TransportKind};
use crate::inbox::Inbox;
use crate::{Transcript, lock};

/// With this much unread, a server is not reading: more is dropped, and its request times out.
const REQUEST_BACKLOG: usize = 16 << 20;
/// Lower, so that a flood of the server's requests cannot crowd out ours.
const ANSWER_BACKLOG: usize = 2 << 20;
/// After a write fails, replies that are already in the pipe get this long to be read.
const LAST_WORDS: Duration = Duration::from_secs(1);
/// Enough of an oversized line's end to hold its id.
const TAIL_BYTES: usize = 128;
const CHUNK_BYTES: usize = 64 << 10;

pub(crate) struct Stdio {
    queue: Queue,
    /// Messages that wait to go out in one write.
    held: Mutex<Option<Vec<String>>>,
}

#[derive(Clone)]
struct Queue {
    /// `None` closes the server's stdin.
    lines: Sender<Option<String>>,
    backlog: Arc<AtomicUsize>,
}

impl Queue {
    fn push(&self, mut line: String, most: usize) {
        if self.backlog.load(Ordering::Relaxed) <= most {
            line.push('\n');
            self.backlog.fetch_add(line.len(), Ordering::Relaxed);
            // The writer is gone only after it has closed the inbox, which tells the caller.
            let _ = self.lines.send(Some(line));
        }
    }
}

impl Stdio {
    pub fn start(
        stdin: impl Write + Send + 'static,
        stdout: impl Read + Send + 'static,
        inbox: &Arc<Inbox>,
        transcript: Option<Transcript>,
    ) -> Self {
        let (lines, queued) = mpsc::channel();
        let queue = Queue { lines, backlog: Arc::default() };
        let (backlog, shared, record) = (queue.backlog.clone(), inbox.clone(), transcript.clone());
        thread::spawn(move || {
            if write_lines(stdin, &queued, &backlog, record.as_ref()).is_err() {
                shared.close(Instant::now() + LAST_WORDS);
            }
        });
        let (answers, inbox) = (queue.clone(), inbox.clone());
        thread::spawn(move || {
            // An error and the end of the output mean the same: nothing more will come.
            let _ = read_lines(stdout, &inbox, &answers, transcript.as_ref());
            inbox.close(Instant::now());
        });
        Self { queue, held: Mutex::default() }
    }
}

impl Transport for Stdio {
    fn kind(&self) -> TransportKind {
        TransportKind::Stdio
    }

    fn send(&self, message: &Value) {
        match lock(&self.held).as_mut() {
            Some(held) => held.push(message.to_string()),
            None => self.queue.push(message.to_string(), REQUEST_BACKLOG),
        }
    }

    /// On a busy machine a server could answer one line before we had written the next.
    fn together(&self, send: &mut dyn FnMut()) {
        *lock(&self.held) = Some(Vec::new());
        send();
        if let Some(lines) = lock(&self.held).take().filter(|lines| !lines.is_empty()) {
            self.queue.push(lines.join("\n"), REQUEST_BACKLOG);
        }
    }
}

impl Drop for Stdio {
    fn drop(&mut self) {
        let _ = self.queue.lines.send(None);
    }
}

fn write_lines(
    mut stdin: impl Write,
    queued: &Receiver<Option<String>>,
    backlog: &AtomicUsize,
    transcript: Option<&Transcript>,
) -> io::Result<()> {
    while let Ok(Some(line)) = queued.recv() {
        if let Some(transcript) = transcript {
            line.lines().for_each(|message| transcript.sent(message.as_bytes()));
        }
        stdin.write_all(line.as_bytes())?;
        stdin.flush()?;
        backlog.fetch_sub(line.len(), Ordering::Relaxed);
    }
    Ok(())
}

fn read_lines(
    stdout: impl Read,
    inbox: &Inbox,
    answers: &Queue,
    transcript: Option<&Transcript>,
) -> io::Result<()> {
    let mut reader = BufReader::with_capacity(CHUNK_BYTES, stdout);
    let most = inbox.limits.message_bytes;
    let mut line = Vec::new();
    loop {
        line.clear();
        line.shrink_to(CHUNK_BYTES);
        if read_line(&mut reader, &mut line, most.saturating_add(1))? == 0 {
            return Ok(());
        }
        let at = Instant::now();
        let frame = without_newline(&line);
        if let Some(transcript) = transcript {
            transcript.received(frame);
        }
        if frame.len() <= most {
            inbox
                .receive(frame, at, &mut |answer| answers.push(answer.to_string(), ANSWER_BACKLOG));
            continue;
        }
        let settled = inbox.receive_oversized_head(frame, at);
        loop {
            line.drain(..line.len().saturating_sub(TAIL_BYTES));
            if line.ends_with(b"\n") || read_line(&mut reader, &mut line, CHUNK_BYTES)? == 0 {
                break;
            }
        }
        if !settled {
            inbox.receive_oversized_tail(&line, Instant::now());
        }
    }
}

fn read_line(reader: &mut impl BufRead, line: &mut Vec<u8>, most: usize) -> io::Result<usize> {
    reader.take(most as u64).read_until(b'\n', line)
}

fn without_newline(line: &[u8]) -> &[u8] {
    line.strip_suffix(b"\n").unwrap_or(line)
}
