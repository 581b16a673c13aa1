//! The events that the other crates trace, as lines on the console.

use std::fmt::Debug;

use anstyle::AnsiColor;
use mutare_schema::printable;
use mutare_store::without_credentials;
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
    let subscriber = tracing_subscriber::registry().with(Messages(console).with_filter(ours));
    tracing::subscriber::set_global_default(subscriber).expect("there is one console");
}

struct Messages(Console);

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
        self.0.line(&line);
    }
}
