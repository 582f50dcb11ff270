//! Requests from the host to init.

use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::sync::Mutex;

use serde::de::DeserializeOwned;

use crate::error::Error;
use crate::wire::Request;
use crate::{sys, wire};

/// The socket to init, which serves one request at a time.
pub(crate) struct Control(pub Mutex<UnixStream>);

impl Control {
    pub fn ask<T: DeserializeOwned>(&self, request: &Request) -> Result<(T, Vec<OwnedFd>), Error> {
        let socket = sys::lock(&self.0);
        wire::send(&socket, request, &[]).map_err(Error::during("take a request"))?;
        let (reply, fds) = wire::receive::<Result<T, Error>>(&socket).map_err(|error| {
            // A late reply would be taken for the answer to the next request.
            let _ = socket.shutdown(Shutdown::Both);
            Error::during("answer")(error)
        })?;
        Ok((reply?, fds))
    }
}

pub(crate) fn descriptors<const N: usize>(fds: Vec<OwnedFd>) -> Result<[OwnedFd; N], Error> {
    let lost = |_| Error::Failed {
        action: "pass a descriptor".into(),
        cause: "too many files are open".into(),
    };
    fds.try_into().map_err(lost)
}
