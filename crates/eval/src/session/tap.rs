//! Keeps the start of a server's stdout, where a command-line program prints its usage.

use std::io::{self, Read};
use std::sync::{Arc, Mutex, PoisonError};

const MOST_BYTES: usize = 16 * 1024;

#[derive(Clone, Default)]
pub(crate) struct Tap(Arc<Mutex<Vec<u8>>>);

struct Tapped<R>(R, Tap);

impl Tap {
    pub fn on<R: Read + Send + 'static>(&self, stream: R) -> impl Read + Send + use<R> {
        Tapped(stream, self.clone())
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.0.lock().unwrap_or_else(PoisonError::into_inner)).into_owned()
    }
}

impl<R: Read> Read for Tapped<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(buffer)?;
        let mut kept = self.1.0.lock().unwrap_or_else(PoisonError::into_inner);
        let room = MOST_BYTES - kept.len();
        kept.extend_from_slice(&buffer[..length.min(room)]);
        Ok(length)
    }
}
