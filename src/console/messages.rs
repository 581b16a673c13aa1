//! The events that the other crates trace, as lines on the console.

use std::collections::HashSet;
use std::fmt::Debug;

use anstyle::AnsiColor;
use mutare_schema::printable;
use mutare_store::without_credentials;
use parking_lot::Mutex;
use tracing::field::Field;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::Layer;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::{Context, SubscriberExt};

use super::Console;

pub(super) fn print_through(console: Console, verbosity: u8) {
    let level =
        [Level::INFO, Level::DEBUG].get(usize::from(verbosity)).copied().unwrap_or(Level::TRACE);
    // Other libraries are left out, because they log URLs with their credentials.
    let ours = Targets::new().with_target("mutare", level);
    let messages = Messages { console, warned: Mutex::default() };
    let subscriber = tracing_subscriber::registry().with(messages.with_filter(ours));
    tracing::subscriber::set_global_default(subscriber).expect("there is one console");
}

struct Messages {
    console: Console,
    /// Several jobs may find the same fault, which is said once.
    warned: Mutex<HashSet<String>>,
}

impl<S: Subscriber> Layer<S> for Messages {
    fn on_event(&self, event: &Event, _: Context<S>) {
        let label = |colour: AnsiColor, word: &str| {
            let style = colour.on_default().bold();
            format!("{style}{word}:{style:#} ")
        };
        let mut line = match *event.metadata().level() {
            Level::ERROR => label(AnsiColor::Red, "error"),
            Level::WARN => label(AnsiColor::Yellow, "warning"),
            _ => String::new(),
        };
        event.record(&mut |_: &Field, text: &dyn Debug| {
            line.push_str(&printable(&without_credentials(&format!("{text:?}"))))
        });
        if *event.metadata().level() != Level::WARN || self.warned.lock().insert(line.clone()) {
            self.console.line(&line);
        }
    }
}
