//! Tells when an HTTP/1 request has all arrived.

use httparse::{EMPTY_HEADER, Request, Status};

const MOST_HEADERS: usize = 256;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    Incomplete,
    Complete,
    NotHttp,
}

pub fn progress(bytes: &[u8]) -> Progress {
    let mut headers = [EMPTY_HEADER; MOST_HEADERS];
    let mut request = Request::new(&mut headers);
    let body = match request.parse(bytes) {
        Ok(Status::Complete(head)) => &bytes[head..],
        Ok(Status::Partial) => return Progress::Incomplete,
        Err(_) => return Progress::NotHttp,
    };
    let header =
        |name| request.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name));
    let length = || str::from_utf8(header("content-length")?.value).ok()?.parse().ok();
    let complete = match header("transfer-encoding") {
        Some(_) => body == b"0\r\n\r\n" || body.ends_with(b"\r\n0\r\n\r\n"),
        None => body.len() >= length().unwrap_or(0),
    };
    if complete { Progress::Complete } else { Progress::Incomplete }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_is_complete_only_with_its_last_byte() {
        for request in [
            "GET / HTTP/1.1\r\nHost: a\r\n\r\n",
            "POST /x HTTP/1.1\r\nContent-Length: 3\r\n\r\nabc",
            "POST /x HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n0\r\n\r\n",
        ] {
            let bytes = request.as_bytes();
            assert!(
                (0..bytes.len()).all(|length| progress(&bytes[..length]) == Progress::Incomplete),
                "{request}"
            );
            assert_eq!(progress(bytes), Progress::Complete);
        }
        assert_eq!(progress(b"*1\r\n$4\r\nPING\r\n"), Progress::NotHttp);
    }
}
