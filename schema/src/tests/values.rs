use crate::samples::{self, path};
use crate::{
    Artifact, Digest, Exit, FileKind, Map, Mutant, MutantId, Ordinal, Ratio, Reason, RelPath,
    RunId, Shard, Totals, Verdict, printable, printable_inline,
};

#[test]
fn paths_are_normalised_and_climb_only_at_their_start() {
    assert_eq!(path("./src//lib.rs").as_str(), "src/lib.rs");
    assert_eq!(path("../../dep/lib.rs").as_str(), "../../dep/lib.rs");
    for (bad, problem) in [
        ("", "names no file"),
        (".", "names no file"),
        ("../..", "names no file"),
        ("/a", "is absolute"),
        ("./a/../b", "has `..` after its start"),
        ("../a/..", "has `..` after its start"),
        ("a\0", "holds a NUL character"),
    ] {
        assert_eq!(
            RelPath::new(bad).unwrap_err().to_string(),
            format!("the path {bad:?} {problem}")
        );
    }
    let error = RelPath::try_from("a//b".to_owned()).unwrap_err();
    assert_eq!(error.to_string(), r#"the path "a//b" has an empty or `.` component"#);
    assert_eq!(path("a/b").as_ref(), "a/b");
}

#[test]
fn shards_count_from_one() {
    assert_eq!("3/8".parse::<Shard>().unwrap().to_string(), "3/8");
    let shard = Shard::new(3, 8).unwrap();
    assert_eq!((shard.index(), shard.count(), Shard::WHOLE.to_string()), (3, 8, "1/1".into()));
    assert!("0/8".parse::<Shard>().unwrap_err().to_string().contains("shards count from 1"));
    for bad in ["9/8", "1/0", "0/0", "1/10001", "1", "-1/2", "1/2/3", "1/99999999999"] {
        assert!(bad.parse::<Shard>().is_err(), "{bad}");
    }
}

#[test]
fn a_matrix_deals_each_attempt_to_one_shard() {
    let dealt = |count, mutants| -> Vec<Vec<_>> {
        Shard::all(count)
            .map(|shard| shard.matrix_attempts(mutants).map(|it| it.0).collect())
            .collect()
    };
    assert_eq!(dealt(3, 7), [vec![0, 3, 6], vec![1, 4], vec![2, 5]]);
    assert_eq!(dealt(3, 1), [vec![0], vec![], vec![]]);
}

#[test]
fn percentages_are_read_exactly() {
    for (text, numerator, denominator) in
        [("87.5", 7, 8), ("100", 1, 1), ("0", 0, 1), ("90%", 9, 10)]
    {
        assert_eq!(text.parse().ok(), Ratio::new(numerator, denominator));
    }
    for bad in
        ["101", "100.01", "-1", "+1", "abc", "", ".", "1e1", "1.2.3", "NaN", "0.1234567890123456"]
    {
        assert!(bad.parse::<Ratio>().is_err(), "{bad}");
    }
    let error = serde_json::from_str::<Ratio>(r#"{"numerator":3,"denominator":2}"#).unwrap_err();
    assert!(error.to_string().starts_with("3/2 is not a ratio from 0 to 1"), "{error}");
    let two_thirds = Ratio::new(2, 3).unwrap();
    assert!("66.666666666666666".parse::<Ratio>().unwrap() < two_thirds);
    assert!("66.666666666666667".parse::<Ratio>().unwrap() > two_thirds);
}

#[test]
fn percentages_are_never_rounded_up() {
    let ratio = |numerator, denominator| Ratio::new(numerator, denominator).unwrap();
    let shown = [ratio(7, 8), ratio(1, 1), ratio(0, 5), ratio(2, 3), ratio(99_999, 100_000)];
    assert_eq!(shown.map(|it| it.to_string()), ["87.5%", "100%", "0%", "66.66%", "99.999%"]);
    assert_eq!(format!("{:.1} {:.0}", ratio(99_999, 100_000), ratio(1, 1)), "99.9% 100%");
}

#[test]
fn only_killed_and_survived_make_the_score() {
    use Verdict::*;
    assert_eq!(Totals::of(&[Killed, Survived, NoCoverage, Unviable]).score(), Ratio::new(1, 2));
    assert_eq!(Totals::of(&[NoCoverage, Unviable, Unmeasured]).score(), None);
    assert_eq!(Totals::of(&[Killed, NoCoverage, Unviable, Unmeasured]).sum(), 4);
}

#[test]
fn verdicts_and_reasons_print_as_they_are_encoded() {
    use Reason::*;
    let others = [Policy, InlineSkip, Logging, Tracing, DebugAssert, MacroInput, Equivalent]
        .map(Verdict::Excluded);
    for verdict in
        (0..10).map(Ordinal).map(samples::verdict).chain(others).chain([Verdict::Unmeasured])
    {
        let expected = match verdict {
            Verdict::Excluded(reason) => format!(r#"{{"{verdict}":"{reason}"}}"#),
            _ => format!(r#""{verdict}""#),
        };
        assert_eq!(serde_json::to_string(&verdict).unwrap(), expected);
    }
}

#[test]
fn a_content_digest_is_plain_blake3_however_it_is_read() {
    let empty = Digest::of_content(b"");
    assert_eq!(empty.short(), "af1349b9f5f9");
    assert_eq!(empty.as_bytes()[..2], [0xaf, 0x13]);
    assert_eq!(format!("{empty:?}"), empty.to_string());
    let content = vec![7; 200_000];
    assert_eq!(Digest::of_reader(&content[..]).unwrap(), Digest::of_content(&content));
}

#[test]
fn identities_are_hex_in_text_and_keep_their_parts_apart() {
    let run = samples::manifest(1).identities().run;
    assert_eq!(run.to_string().parse::<RunId>().unwrap(), run);
    assert_eq!(serde_json::from_str::<RunId>(&format!("\"{run}\"")).unwrap(), run);
    assert!(run.short().parse::<RunId>().is_err());
    let id = |original, replacement| MutantId::new(&path("a"), "f", "op", original, replacement, 0);
    assert_ne!(id("ab", "c"), id("a", "bc"));
}

#[test]
fn a_long_original_is_cut_between_characters() {
    assert_eq!(Mutant::cut_short(&"a".repeat(1000)), "a".repeat(1000));
    assert_eq!(Mutant::cut_short(&"a".repeat(1001)), "a".repeat(1000) + "…");
    assert_eq!(Mutant::cut_short(&"€".repeat(400)), "€".repeat(333) + "…");
}

#[test]
fn printed_text_commands_neither_a_terminal_nor_a_ci_system() {
    assert_eq!(printable("é\t\x1b[2J\r\nb\r\u{9b}\u{202e}"), "é\t\\u{1b}[2J\nb\\r\\u{9b}\\u{202e}");
    assert_eq!(printable("a::b\n  ::error::x ##[group]"), "a::b\n\\  ::error::x ##\\[group]");
    assert_eq!(printable_inline("a\n::error::x"), "a\\n::error::x");
    assert_eq!(printable_inline("a[0] ##x ##vso[task]"), "a[0] ##x ##vso\\[task]");
}

#[test]
fn exit_codes_are_those_that_scripts_rely_on() {
    use Exit::*;
    let all = [
        Success,
        Threshold,
        Usage,
        Baseline,
        Incomplete,
        Rejected,
        Machine,
        Interrupted,
        Terminated,
    ];
    assert_eq!(all.map(Exit::code), [0, 1, 2, 3, 4, 5, 6, 130, 143]);
}

#[test]
fn a_cause_reads_on_from_the_name_of_a_test() {
    let notes = samples::notes(&samples::manifest(5));
    let causes = notes.attempts.iter().flat_map(|it| &it.kill).map(|kill| kill.cause.to_string());
    assert_eq!(
        Vec::from_iter(causes).join(", "),
        "failed, crashed, overran its step budget, overran its memory budget, overran its time budget"
    );
}

#[test]
fn a_map_sorts_its_mutants() {
    let sorted = samples::manifest(3).map;
    assert_eq!(Map::new(sorted.mutants.iter().rev().cloned().collect()), sorted);
}

#[test]
fn a_plan_counts_the_alike_tests_of_each_mutant() {
    let mut plan = samples::plan(&samples::manifest(3), 3);
    plan.alike = vec![(Ordinal(0), 4), (Ordinal(2), 7)];
    assert_eq!([0, 1, 2].map(|mutant| plan.alike_tests(Ordinal(mutant))), [4, 0, 7]);
}

#[test]
fn only_a_mutant_with_no_switch_needs_a_build() {
    let mut plan = samples::plan(&samples::manifest(3), 3);
    plan.layout.absent.insert(Ordinal(1));
    assert_eq!([0, 1, 2].map(|mutant| plan.needs_a_build(Ordinal(mutant))), [false, true, false]);
}

#[test]
fn two_artifacts_name_one_thing_in_which_they_differ() {
    let one = samples::manifest(1).artifact;
    let mut other = one.clone();
    let check = |other: &Artifact, expected| {
        assert_eq!([one.difference(other), other.difference(&one)], [expected; 2]);
    };
    check(&other, None);
    other.mutare += "-rc";
    check(&other, Some("mutare's version"));
    other.toolchain.remove("target");
    check(&other, Some("target"));
    other.toolchain.insert("compiler".into(), "1.96.0".into());
    check(&other, Some("compiler"));
    other.options.remove("tests");
    check(&other, Some("tests"));
    other.options.insert("features".into(), Vec::new());
    check(&other, Some("features"));
    other.lock.as_mut().unwrap().path = path("other.lock");
    check(&other, Some("Cargo.lock"));
    other.files.pop();
    check(&other, Some("src/lib.rs"));
    other.files[1].kind = FileKind::Link("elsewhere".into());
    check(&other, Some("README"));
}

#[test]
fn a_path_in_a_document_is_refused_for_its_first_fault() {
    let error = RelPath::try_from("a/../b//c".to_owned()).unwrap_err().to_string();
    assert!(error.ends_with("has `..` after its start"), "{error}");
}

#[test]
fn a_reason_has_a_meaning() {
    assert_eq!(crate::Reason::NoSwitch.meaning(), "The edit cannot sit behind a run-time switch.");
}
