//! A scripted HTTP server on loopback, for the faults that a real one does not make on demand.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;

pub(crate) struct Request {
    /// The request line and the headers.
    pub(crate) head: String,
    pub(crate) body: Vec<u8>,
}

pub(crate) enum Reply {
    Send(Vec<u8>),
    Cut,
    Silence,
}

pub(crate) fn reply(status: u16, headers: &str, body: impl AsRef<[u8]>) -> Reply {
    let head = format!(
        "HTTP/1.1 {status} X\r\nConnection: close\r\nETag: \"1\"\r\n{headers}Content-Length: {}\r\n\r\n",
        body.as_ref().len()
    );
    Reply::Send([head.as_bytes(), body.as_ref()].concat())
}

/// Returns the server's URL.
pub(crate) fn serve(mut answer: impl FnMut(Request) -> Reply + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        let mut ignored = Vec::new();
        for mut stream in listener.incoming().flatten() {
            match read(&stream).map(&mut answer) {
                Some(Reply::Send(bytes)) => drop(stream.write_all(&bytes)),
                Some(Reply::Silence) => ignored.push(stream),
                Some(Reply::Cut) | None => {}
            }
        }
    });
    url
}

fn read(stream: &TcpStream) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    let lines: Vec<_> =
        (&mut reader).lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
    let length = lines.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body).ok()?;
    Some(Request { head: lines.join("\n"), body })
}
