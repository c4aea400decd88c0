//! Just enough HTTP to talk to the console and to chromedriver.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use super::process::PATIENCE;

/// A response.
pub struct HttpReply {
    /// Its status.
    pub code: u16,
    /// Its status line and headers, in lower case.
    pub head: String,
    /// Its body.
    pub body: String,
}

/// Sends one request, given as `METHOD /path`.
pub fn request(host: &str, line: &str, body: &str) -> HttpReply {
    let mut stream = TcpStream::connect(host).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    let length = body.len();
    let request = format!("{line} HTTP/1.1\r\nHost: {host}\r\nContent-Length: {length}\r\n\r\n{body}");
    stream.write_all(request.as_bytes()).unwrap();
    let (mut stream, mut head) = (BufReader::new(stream), String::new());
    while stream.read_line(&mut head).unwrap() > "\r\n".len() {}
    let head = head.to_lowercase();
    let length = head.lines().find_map(|header| header.strip_prefix("content-length:")).unwrap();
    let mut bytes = Vec::new();
    stream.take(length.trim().parse().unwrap()).read_to_end(&mut bytes).unwrap();
    let body = String::from_utf8_lossy(&bytes).into_owned();
    HttpReply { code: head.split(' ').nth(1).unwrap().parse().unwrap(), head, body }
}
