//! The budgets and the conditions of one run of a test.

use std::num::NonZero;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use mutare_sandbox::{Conditions, Limits};
use mutare_schema::{Budgets, Digest, Fixed, ProbedTest};

/// What one run of one test may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allowance {
    pub steps: u64,
    pub time: Duration,
    pub memory_bytes: u64,
    pub conditions: Conditions,
}

impl Allowance {
    /// How long anything may take with no mutant on.
    pub const UNMUTATED_TIME: Duration = Duration::from_secs(30 * 60);

    pub fn unmutated(budgets: &Budgets) -> Self {
        Self {
            steps: u64::MAX,
            time: Self::UNMUTATED_TIME,
            ..Self::from_baseline(0, Duration::ZERO, budgets)
        }
    }

    /// An overrun counts only if the same work, with no mutant, takes at most a fifth of its time.
    pub fn is_well_inside(elapsed: Duration, limit: Duration) -> bool {
        elapsed <= limit / 5
    }

    pub fn limits(self) -> Limits {
        Limits { time: Some(self.time), memory_bytes: Some(self.memory_bytes) }
    }

    pub fn for_test(test: &ProbedTest, budgets: &Budgets) -> Self {
        let conditions = conditions(&test.name, test.fixed);
        Self {
            conditions,
            ..Self::from_baseline(test.steps, Duration::from_micros(test.micros), budgets)
        }
    }

    /// The budget of a run that took these steps and this time with no mutant on. Steps are rounded
    /// up to a power of two, so that probes which differ a little agree.
    pub fn from_baseline(steps: u64, time: Duration, budgets: &Budgets) -> Self {
        let steps = steps.saturating_mul(budgets.step_factor).checked_next_power_of_two();
        let micros = time.as_micros() as u64;
        let time = Duration::from_micros(micros.saturating_mul(budgets.time_factor));
        Self {
            steps: steps.unwrap_or(u64::MAX).max(budgets.min_steps),
            time: time.max(Duration::from_secs(budgets.min_seconds)),
            memory_bytes: budgets.memory_mib.saturating_mul(1 << 20),
            conditions: Conditions::default(),
        }
    }
}

/// What a test's clock starts at: 2034-06-14 10:20:15 UTC, a Wednesday. Reports depend on it.
pub fn fixed_date() -> SystemTime {
    UNIX_EPOCH + Duration::from_secs(2_033_893_215)
}

/// Each test draws other bytes, so that two which run side by side choose other names and ports.
pub fn conditions(test: &str, fixed: Fixed) -> Conditions {
    let seed =
        Digest::of_content(without_its_line(test).0.as_bytes()).as_bytes().first_chunk().copied();
    Conditions {
        seed: seed
            .map(u64::from_le_bytes)
            .and_then(NonZero::new)
            .filter(|_| fixed != Fixed::Nothing),
        date: (fixed == Fixed::All).then(fixed_date),
        ..Conditions::default()
    }
}

/// A doctest is named for its line, which is no part of what it does. Also gives that line.
pub fn without_its_line(test: &str) -> (String, Option<u32>) {
    let split = test.rsplit_once(" (line ").and_then(|(before, rest)| {
        let (line, after) = rest.split_once(')')?;
        Some((format!("{before}{after}"), Some(line.parse().ok()?)))
    });
    split.unwrap_or_else(|| (test.to_owned(), None))
}
