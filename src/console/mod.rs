//! Standard error: a progress bar on a terminal, a heartbeat in a log, and messages on both.

mod messages;

use std::io::{IsTerminal, Write};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};
use mutare_coordinator::Progress;
use mutare_schema::{Totals, Verdict};

/// Well inside the silence after which CI systems kill a job.
const HEARTBEAT: Duration = Duration::from_secs(15);
const BAR: &str = "{prefix:.bold} {bar:24.cyan/dim} {pos}/{len}, {eta} left  {wide_msg}";
const SPINNER: &str = "{prefix:.bold} {spinner:.cyan} {elapsed}";

#[derive(Clone)]
pub(crate) struct Console {
    bar: ProgressBar,
    totals: Arc<Mutex<Totals>>,
}

impl Console {
    pub(crate) fn start(verbosity: u8) -> Self {
        let is_terminal = std::io::stderr().is_terminal();
        let target =
            if is_terminal { ProgressDrawTarget::stderr() } else { ProgressDrawTarget::hidden() };
        let bar = ProgressBar::with_draw_target(None, target).with_style(style(""));
        let console = Self { bar, totals: Arc::default() };
        messages::print_through(console.clone(), verbosity);
        if console.bar.is_hidden() {
            let beating = console.clone();
            std::thread::spawn(move || beating.beat());
        } else {
            console.bar.enable_steady_tick(Duration::from_millis(100));
        }
        console
    }

    fn beat(&self) -> ! {
        let started = Instant::now();
        loop {
            std::thread::sleep(HEARTBEAT);
            let (bar, phase) = (&self.bar, self.bar.prefix());
            match bar.length() {
                _ if phase.is_empty() => {
                    self.line(&format!("Working: {} so far", HumanDuration(started.elapsed())));
                }
                // There is no estimate until a step has taken time.
                Some(total) if bar.eta().is_zero() => {
                    self.line(&format!("{phase}: {}/{total}  {}", bar.position(), bar.message()));
                }
                Some(total) => self.line(&format!(
                    "{phase}: {}/{total}, about {} left  {}",
                    bar.position(),
                    HumanDuration(bar.eta()),
                    bar.message()
                )),
                None => self.line(&format!("{phase}: {} so far", HumanDuration(bar.elapsed()))),
            }
        }
    }

    fn line(&self, text: &str) {
        // A closed log is no reason to stop a run.
        self.bar.suspend(|| drop(writeln!(anstream::stderr(), "{text}")));
    }

    /// Ends the phase, so that results can be printed.
    pub(crate) fn clear(&self) {
        let phase = self.bar.prefix();
        if !phase.is_empty() {
            tracing::debug!("{phase} took {:.2} s", self.bar.elapsed().as_secs_f64());
        }
        self.bar.set_style(style(""));
        self.bar.set_prefix("");
        self.bar.tick();
    }
}

impl Progress for Console {
    fn phase(&self, name: &str, total: Option<usize>) {
        self.clear();
        self.bar.reset();
        self.bar.set_message("");
        self.bar.set_prefix(name.to_owned());
        match total {
            Some(total) => self.bar.set_length(total as u64),
            None => self.bar.unset_length(),
        }
        self.bar.set_style(style(if total.is_some() { BAR } else { SPINNER }));
        if self.bar.is_hidden() {
            self.line(&total.map_or_else(|| name.to_owned(), |total| format!("{name}: 0/{total}")));
        }
    }

    fn step(&self, verdict: Option<Verdict>) {
        if let Some(verdict) = verdict {
            let mut totals = self.totals.lock().unwrap_or_else(PoisonError::into_inner);
            totals.add(verdict);
            self.bar.set_message(format!("{} killed, {} survived", totals.killed, totals.survived));
        }
        self.bar.inc(1);
        // These need no test and come in a burst, which says nothing of the pace.
        if matches!(verdict, Some(Verdict::NoCoverage | Verdict::Unviable | Verdict::Excluded(_))) {
            self.bar.reset_eta();
        }
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template)
        .expect("the templates are constants")
        .progress_chars("━╸─")
}
