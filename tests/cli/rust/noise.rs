//! Mutants that are listed, and measured only on request.

use super::assert_named_verdicts;
use crate::support::Scratch;

#[test]
fn each_kind_of_noise_is_excluded_by_name_until_the_settings_ask_for_it() {
    let scratch = Scratch::of("noise");
    scratch.mutare("run project").exits(0);
    let report = scratch.report("mutare.out");
    for mutant in report["mutants"].as_array().unwrap() {
        let (_, kind) = mutant["item"].as_str().unwrap().split_once('_').unwrap();
        assert_eq!(mutant["reason"], kind, "{mutant}");
    }

    let kinds = r#"["logging", "tracing", "debug_assert", "capacity_hint", "panic_text"]"#;
    scratch.write("project/mutare.toml", format!("mutate = {kinds}"));
    scratch.mutare("run project").exits(0);
    assert_named_verdicts(&scratch.report("mutare.out"), 6);
}
