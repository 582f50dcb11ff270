//! The raw record of a conversation, streamed as JSON lines.

use std::fmt;
use std::io::{self, BufWriter, Write};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use crate::lock;

/// A flood must not fill the disk.
const MOST_BYTES: usize = 256 << 20;

/// Writes one line `{ms, connection, direction, text}` for each frame. Clones share the writer.
///
/// `direction` is `sent` or `received`. A frame that is not UTF-8 also has its exact bytes in
/// `hex`. After 256 MiB, a last line with the direction `truncated` ends the record.
#[derive(Clone)]
pub struct Transcript {
    sink: Arc<Mutex<Sink>>,
    started: Instant,
    label: Arc<str>,
    secrets: Arc<[String]>,
}

struct Sink {
    writer: BufWriter<Box<dyn Write + Send>>,
    written: usize,
    failure: Option<io::Error>,
}

impl Transcript {
    pub fn to(writer: Box<dyn Write + Send>) -> Self {
        let sink = Sink { writer: BufWriter::new(writer), written: 0, failure: None };
        Self {
            sink: Arc::new(Mutex::new(sink)),
            started: Instant::now(),
            label: "".into(),
            secrets: [].into(),
        }
    }

    /// The same record, with `label` as the `connection` of the lines written through it.
    pub fn labelled(&self, label: &str) -> Self {
        Self { label: label.into(), ..self.clone() }
    }

    /// The same record, with `{secret}` in place of each of these, in this order.
    pub fn hiding(self, secrets: Vec<String>) -> Self {
        Self { secrets: secrets.into(), ..self }
    }

    /// The error that ended the record early, such as a full disk. Every line is flushed as it is
    /// written, so nothing else needs doing at the end.
    pub fn check(&self) -> io::Result<()> {
        match &lock(&self.sink).failure {
            Some(failure) => Err(io::Error::new(failure.kind(), failure.to_string())),
            None => Ok(()),
        }
    }

    pub(crate) fn sent(&self, frame: &[u8]) {
        self.record("sent", frame);
    }

    pub(crate) fn received(&self, frame: &[u8]) {
        self.record("received", frame);
    }

    fn record(&self, direction: &str, frame: &[u8]) {
        let hidden = self.hide(frame);
        let frame = hidden.as_ref().map_or(frame, |text| text.as_bytes());
        let sink = &mut *lock(&self.sink);
        if sink.failure.is_some() || sink.written > MOST_BYTES {
            return;
        }
        let mut writer = Counting { inner: &mut sink.writer, count: &mut sink.written };
        let mut outcome = self.write_line(&mut writer, direction, frame);
        if *writer.count > MOST_BYTES {
            let why = format!("the transcript reached its limit of {} MiB", MOST_BYTES >> 20);
            outcome =
                outcome.and_then(|()| self.write_line(&mut writer, "truncated", why.as_bytes()));
        }
        sink.failure = outcome.err();
    }

    /// `None` when the frame holds no secret.
    fn hide(&self, frame: &[u8]) -> Option<String> {
        let text = (!self.secrets.is_empty()).then(|| String::from_utf8_lossy(frame))?;
        let hide = |text: String, secret: &String| text.replace(secret, "{secret}");
        let holds_one = self.secrets.iter().any(|secret| text.contains(secret));
        holds_one.then(|| self.secrets.iter().fold(text.into_owned(), hide))
    }

    fn write_line(&self, out: &mut impl Write, direction: &str, frame: &[u8]) -> io::Result<()> {
        let ms = self.started.elapsed().as_secs_f64() * 1000.0;
        write!(out, "{{\"ms\":{ms:.3},\"connection\":")?;
        serde_json::to_writer(&mut *out, &*self.label)?;
        write!(out, ",\"direction\":\"{direction}\",\"text\":")?;
        serde_json::to_writer(&mut *out, &format_args!("{}", Lossy(frame)))?;
        if str::from_utf8(frame).is_err() {
            write!(out, ",\"hex\":\"{}\"", hex::encode(frame))?;
        }
        out.write_all(b"}\n")?;
        out.flush()
    }
}

impl fmt::Debug for Transcript {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Transcript").field("label", &self.label).finish_non_exhaustive()
    }
}

/// Shows bytes as text without copying them.
struct Lossy<'a>(&'a [u8]);

impl fmt::Display for Lossy<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.utf8_chunks().try_for_each(|chunk| {
            f.write_str(chunk.valid())?;
            f.write_str(if chunk.invalid().is_empty() { "" } else { "\u{fffd}" })
        })
    }
}

struct Counting<'a, W> {
    inner: &'a mut W,
    count: &'a mut usize,
}

impl<W: Write> Write for Counting<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.inner.write(bytes).inspect(|written| *self.count += written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}
