//! Tells when an HTTP/1 request has all arrived.

const MAX_HEAD_BYTES: usize = 64 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    Incomplete,
    Complete,
    NotHttp,
}

pub fn progress(bytes: &[u8]) -> Progress {
    let method = bytes.iter().take_while(|byte| byte.is_ascii_uppercase()).count();
    let rest = &bytes[method..];
    if !(rest.is_empty()
        || rest == b" "
        || (method > 0 && (rest.starts_with(b" /") || rest.starts_with(b" http"))))
    {
        return Progress::NotHttp;
    }
    let Some(end) = bytes.windows(4).take(MAX_HEAD_BYTES).position(|four| four == b"\r\n\r\n")
    else {
        return Progress::Incomplete;
    };
    let (head, body) =
        (String::from_utf8_lossy(&bytes[..end]).to_ascii_lowercase(), &bytes[end + 4..]);
    let header = |name: &str| head.lines().find_map(|line| line.strip_prefix(name)).map(str::trim);
    let complete = match (header("transfer-encoding:"), header("content-length:")) {
        (Some(_), _) => body == b"0\r\n\r\n" || body.ends_with(b"\r\n0\r\n\r\n"),
        (None, length) => body.len() >= length.and_then(|length| length.parse().ok()).unwrap_or(0),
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
