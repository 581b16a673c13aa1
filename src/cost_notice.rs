//! Saying, before the first mutant, where a run's time will go.

use mutare_coordinator::{CostlyItem, costly_items};
use mutare_reducer::{count, one_line};
use mutare_schema::{Map, Plan};

pub(crate) fn announce_costs(plan: &Plan, map: &Map) {
    let tested = || map.ordinals().filter(|it| !plan.is_settled(*it));
    let (builds, all) = (tested().filter(|&it| plan.needs_a_build(it)).count(), tested().count());
    if (1..all).contains(&builds) {
        tracing::info!("a build is needed for {builds} of the {} to test", count(all, "mutant"));
    }
    let line = |CostlyItem { file, item, percent }| {
        format!("\n  {percent:3}%  {}", one_line(&format!("{item} in {file}")))
    };
    let lines: String = costly_items(plan, map).into_iter().map(line).collect();
    if !lines.is_empty() {
        tracing::info!(
            "most of the time is likely to go to these; an exclusion in mutare.toml leaves one out:{lines}"
        );
    }
}
