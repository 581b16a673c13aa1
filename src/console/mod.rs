//! Standard error: a progress bar on a terminal, a heartbeat in a log, and messages on both.

mod messages;
mod pace;

use std::io::{IsTerminal, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressState, ProgressStyle};
use mutare_runner::{Progress, Work};
use mutare_schema::{Mutant, Totals, Verdict};
use pace::{Pace, Rest};
use parking_lot::Mutex;

/// Well inside the silence after which CI systems kill a job.
const HEARTBEAT: Duration = Duration::from_secs(15);
/// Enough to start on while the run goes on. The findings follow at its end.
const ANNOUNCED_SURVIVORS: u64 = 10;
const BAR: &str = "{prefix:.bold} {bar:24.cyan/dim} {count}  {wide_msg}";
const SPINNER: &str = "{prefix:.bold} {spinner:.cyan} {elapsed}";

#[derive(Clone)]
pub(crate) struct Console {
    bar: ProgressBar,
    pace: Pace,
    totals: Arc<Mutex<Totals>>,
}

impl Console {
    pub(crate) fn start(verbosity: u8) -> Self {
        let is_terminal = std::io::stderr().is_terminal();
        let target =
            if is_terminal { ProgressDrawTarget::stderr() } else { ProgressDrawTarget::hidden() };
        let bar = ProgressBar::with_draw_target(None, target);
        let console = Self { bar, pace: Pace::default(), totals: Arc::default() };
        console.show("");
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
                Some(total) => {
                    let count = count(&self.pace, bar.elapsed(), bar.position(), total);
                    self.line(&format!("{phase}: {count}  {}", bar.message()));
                }
                None => self.line(&format!("{phase}: {} so far", HumanDuration(bar.elapsed()))),
            }
        }
    }

    fn line(&self, text: &str) {
        // A closed log is no reason to stop a run.
        self.bar.suspend(|| drop(writeln!(anstream::stderr(), "{text}")));
    }

    fn show(&self, template: &str) {
        let pace = self.pace.clone();
        let write_count = move |bar: &ProgressState, to: &mut dyn std::fmt::Write| {
            let _ = to.write_str(&count(&pace, bar.elapsed(), bar.pos(), bar.len().unwrap_or(0)));
        };
        let style = ProgressStyle::with_template(template).expect("the templates are constants");
        self.bar.set_style(style.with_key("count", write_count).progress_chars("━╸─"));
    }

    /// Ends the phase, so that results can be printed.
    pub(crate) fn clear(&self) {
        let phase = self.bar.prefix();
        if !phase.is_empty() {
            tracing::debug!("{phase} took {:.2} s", self.bar.elapsed().as_secs_f64());
        }
        self.show("");
        self.bar.set_prefix("");
        self.bar.tick();
    }
}

impl Progress for Console {
    fn phase(&self, name: &str, total: Option<usize>) {
        self.clear();
        self.bar.reset();
        self.pace.restart();
        self.bar.set_message("");
        self.bar.set_prefix(name.to_owned());
        match total {
            Some(total) => self.bar.set_length(total as u64),
            None => self.bar.unset_length(),
        }
        self.show(if total.is_some() { BAR } else { SPINNER });
        if self.bar.is_hidden() {
            self.line(&total.map_or_else(|| name.to_owned(), |total| format!("{name}: 0/{total}")));
        }
    }

    fn add_steps(&self, steps: usize) {
        self.bar.inc_length(steps as u64);
    }

    fn expect_builds(&self, builds: usize) {
        self.pace.expect_builds(builds as u64);
    }

    fn step(&self) {
        self.pace.step(Work::Tests(Duration::from_secs(1)));
        self.bar.inc(1);
    }

    fn attempted(&self, mutant: &Mutant, verdict: Verdict, work: Work) {
        let mut totals = self.totals.lock();
        totals.add(verdict);
        self.bar.set_message(format!("{} killed, {} survived", totals.killed, totals.survived));
        if verdict == Verdict::Survived && totals.survived <= ANNOUNCED_SURVIVORS {
            tracing::info!("survived: {}", mutare_reducer::list_line(mutant));
        }
        self.pace.step(work);
        self.bar.inc(1);
    }
}

fn count(pace: &Pace, elapsed: Duration, done: u64, total: u64) -> String {
    let rest = match pace.rest(elapsed, total.saturating_sub(done)) {
        None => String::new(),
        Some(Rest { time, untimed_builds: 0 }) => format!(", about {} left", HumanDuration(time)),
        Some(Rest { time, untimed_builds }) => {
            let builds = mutare_reducer::count(untimed_builds as usize, "build");
            format!(", about {} and {builds} left", HumanDuration(time))
        }
    };
    format!("{done}/{total}{rest}")
}
