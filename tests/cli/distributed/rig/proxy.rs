//! A loopback proxy that makes a good server look bad.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

#[derive(Clone, Copy, Default)]
pub(crate) enum Weather {
    #[default]
    Clear,
    /// Four requests in ten go wrong.
    Stormy,
    Down,
    /// Reads work, and writes are answered 507.
    Full,
}

#[derive(Clone, Copy)]
enum Fault {
    Status(u16),
    Cut,
    /// The server gets the request, and the client none or only the start of the reply.
    LostReply,
}

const STORM: [Fault; 4] = [Fault::Status(500), Fault::Status(503), Fault::Cut, Fault::LostReply];

#[derive(Default)]
struct State {
    weather: Weather,
    /// Where each request line is in its round of ten. A retry moves on, and so gets through.
    rounds: HashMap<String, usize>,
    /// Such as `503 GET /bucket/key`.
    log: Vec<String>,
}

pub(crate) struct Proxy {
    pub(crate) port: u16,
    state: Arc<Mutex<State>>,
}

impl Proxy {
    pub(crate) fn start(server: u16, weather: Weather) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let state = Arc::new(Mutex::new(State { weather, ..State::default() }));
        let shared = Arc::downgrade(&state);
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let Some(state) = shared.upgrade() else { return };
                thread::spawn(move || relay(client, server, &state));
            }
        });
        Self { port, state }
    }

    pub(crate) fn set(&self, weather: Weather) {
        self.state.lock().unwrap().weather = weather;
    }

    /// How many of the requests so far start so, and name a key that ends so.
    pub(crate) fn count(&self, start: &str, end: &str) -> usize {
        let state = self.state.lock().unwrap();
        state.log.iter().filter(|line| line.starts_with(start) && line.ends_with(end)).count()
    }
}

impl State {
    fn fault_for(&mut self, line: &str) -> Option<Fault> {
        match self.weather {
            Weather::Clear => None,
            Weather::Down => Some(Fault::Cut),
            Weather::Full => line.starts_with("PUT").then_some(Fault::Status(507)),
            Weather::Stormy => {
                // Requests of one kind start their rounds at each place in turn.
                let (method, extension) = (&line[..3], line.rsplit(['.', '?']).next()?);
                let is_alike = |it: &&String| it.starts_with(method) && it.ends_with(extension);
                let start = self.rounds.keys().filter(is_alike).count();
                let turn = self.rounds.entry(line.to_owned()).or_insert(start);
                *turn += 1;
                STORM.get((*turn - 1) % 10).copied()
            }
        }
    }
}

/// One request, and then the connection is closed.
fn relay(mut client: TcpStream, server: u16, state: &Mutex<State>) -> io::Result<()> {
    let (mut reader, mut head, mut length) = (BufReader::new(&client), String::new(), 0);
    for line in reader.by_ref().lines() {
        let line = line?;
        match line.split_once(": ") {
            None if line.is_empty() => break,
            Some(("content-length", value)) => length = value.parse().unwrap(),
            _ => {}
        }
        head += &format!("{line}\r\n");
    }
    let mut body = vec![0; length];
    reader.read_exact(&mut body)?;
    let Some((line, _)) = head.split_once(" HTTP/") else { return Ok(()) };
    let log = |what: &str| state.lock().unwrap().log.push(format!("{what} {line}"));
    let forward = || {
        let (mut server, mut reply) = (TcpStream::connect(("127.0.0.1", server))?, Vec::new());
        server.write_all(&[head.as_bytes(), b"connection: close\r\n\r\n", &body].concat())?;
        server.read_to_end(&mut reply).map(|_| reply)
    };

    let fault = state.lock().unwrap().fault_for(line);
    match fault {
        None => {
            log("passed");
            client.write_all(&forward()?)?;
        }
        Some(Fault::Cut) => log("cut"),
        Some(Fault::Status(status)) => {
            log(&status.to_string());
            write!(
                client,
                "HTTP/1.1 {status} No\r\ncontent-length: 0\r\nconnection: close\r\n\r\n"
            )?;
        }
        Some(Fault::LostReply) => {
            let reply = forward()?;
            if reply.starts_with(b"HTTP/1.1 200") {
                log("lost");
            }
            if line.starts_with("GET") {
                client.write_all(&reply[..reply.len().saturating_sub(20)])?;
            }
        }
    }
    Ok(())
}
