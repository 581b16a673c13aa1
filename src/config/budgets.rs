//! `[budgets]`.

use std::num::NonZeroU64;

use mutare_schema::Budgets;
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table of budgets")]
pub(super) struct BudgetSettings {
    min_steps: Option<NonZeroU64>,
    step_factor: Option<NonZeroU64>,
    min_seconds: Option<NonZeroU64>,
    time_factor: Option<NonZeroU64>,
    memory_mib: Option<NonZeroU64>,
}

impl BudgetSettings {
    pub(super) fn or_defaults(&self) -> Budgets {
        let default = Budgets::default();
        let or = |value: Option<NonZeroU64>, default| value.map_or(default, NonZeroU64::get);
        Budgets {
            min_steps: or(self.min_steps, default.min_steps),
            step_factor: or(self.step_factor, default.step_factor),
            min_seconds: or(self.min_seconds, default.min_seconds),
            time_factor: or(self.time_factor, default.time_factor),
            memory_mib: or(self.memory_mib, default.memory_mib),
        }
    }
}
