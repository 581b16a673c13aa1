use mutare_reducer::{Comparison, Gates, write_comparison, write_comparison_json};
use mutare_schema::Verdict::{Excluded, Killed, NoCoverage, Survived, Unmeasured, Unviable};
use mutare_schema::{
    ChangedLines, Digest, Exit, FileEntry, FileKind, Map, Measure, Mutant, MutantId, Policy, Ratio,
    Reason, Report, Threshold, Verdict, samples,
};
use serde_json::Value;

use crate::{all, coloured, plain, raw, showcase};

const DENY: Gates =
    Gates { deny_new_survivors: true, accept_policy_change: false, accept_exclusions: false };

/// A file's path, then the item and the verdict of each of its mutants.
type File<'a> = (&'a str, &'a [(&'a str, Verdict)]);

/// The files must be in order.
fn report(files: &[File]) -> Report {
    let mut manifest = samples::manifest(1);
    let (model, mut mutants, mut verdicts) = (manifest.map.mutants[0].clone(), vec![], vec![]);
    manifest.artifact.files.clear();
    for (path, entries) in files {
        let file = samples::path(path);
        let kind = FileKind::Plain(Digest::of_content(format!("{entries:?}").as_bytes()));
        manifest.artifact.files.push(FileEntry { kind, path: file.clone() });
        for (start, &(item, verdict)) in (0..).zip(*entries) {
            let earlier = entries[..start as usize].iter().filter(|(other, _)| *other == item);
            let id = MutantId::new(&file, item, "relational", "<", "<=", earlier.count() as u32);
            let (file, item) = (file.clone(), item.to_owned());
            mutants.push(Mutant { id, file, item, start, end: start + 1, ..model.clone() });
            verdicts.push(verdict);
        }
    }
    manifest.map = Map::new(mutants);
    Report::new(manifest, verdicts)
}

/// One field of every pair.
fn column(old: &Report, new: &Report, pointer: &str) -> Vec<String> {
    let json: Value =
        raw(|out| write_comparison_json(&Comparison::new(old, new), out)).parse().unwrap();
    let field = |pair: &Value| pair.pointer(pointer).and_then(Value::as_str).unwrap_or("-").into();
    json["mutants"].as_array().unwrap().iter().map(field).collect()
}

fn text(old: &Report, new: &Report) -> String {
    plain(|out| write_comparison(&Comparison::new(old, new), |_| None, out))
}

fn exit(old: &Report, new: &Report, gates: Gates) -> Exit {
    Comparison::new(old, new).objections(gates).first().map_or(Exit::Success, |(exit, _)| *exit)
}

#[test]
fn the_gate_fails_on_what_no_test_notices_now_unless_none_did_before() {
    for (was, now, change, expected) in [
        (Some(Survived), Survived, "-", Exit::Success),
        (Some(Killed), Survived, "newly_surviving", Exit::Threshold),
        (Some(Unviable), Survived, "newly_surviving", Exit::Threshold),
        (None, Survived, "newly_surviving", Exit::Threshold),
        (Some(Killed), NoCoverage, "newly_uncovered", Exit::Threshold),
        (None, NoCoverage, "newly_uncovered", Exit::Threshold),
        (Some(NoCoverage), Survived, "other", Exit::Success),
        (Some(Survived), Killed, "newly_killed", Exit::Success),
        (Some(Survived), Unviable, "other", Exit::Success),
        (None, Killed, "-", Exit::Success),
        (None, Excluded(Reason::Unsafe), "-", Exit::Success),
        (None, Excluded(Reason::Policy), "other", Exit::Success),
        (Some(Unmeasured), Survived, "other", Exit::Incomplete),
        (Some(Killed), Unmeasured, "other", Exit::Incomplete),
    ] {
        let old = report(&[("a", &Vec::from_iter(was.map(|was| ("f", was))))]);
        let new = report(&[("a", &[("f", now)])]);
        assert_eq!(column(&old, &new, "/change"), [change], "{was:?} to {now}");
        assert_eq!(exit(&old, &new, DENY), expected, "{was:?} to {now}");
        assert_ne!(exit(&old, &new, Gates::default()), Exit::Threshold);
    }
}

#[test]
fn a_kill_does_not_pay_for_a_new_survivor() {
    let old = report(&[("a", &[("f", Killed), ("g", Survived)])]);
    let new = report(&[("a", &[("f", Survived), ("g", Killed)])]);
    assert_eq!((old.totals, exit(&old, &new, DENY)), (new.totals, Exit::Threshold));
}

#[test]
fn a_file_that_is_moved_and_edited_keeps_the_mutants_that_are_surely_the_same() {
    let old = report(&[("a", &[("f", Survived), ("g", Killed), ("h", Survived), ("i", Killed)])]);
    let new = report(&[("b", &[("f", Survived), ("g", Killed), ("h", Survived), ("h", Killed)])]);
    let expected = ["moved_file", "moved_file", "new", "new", "gone", "gone"];
    assert_eq!(column(&old, &new, "/lineage"), expected);
}

#[test]
fn a_copy_or_a_stranger_inherits_no_survivor() {
    let entries = [("new", Survived), ("f", Killed), ("g", Killed)];
    let old = report(&[("a", &entries)]);
    let copied = report(&[("a", &entries), ("b", &entries)]);
    let stranger = report(&[("b", &[("new", Survived), ("x", Killed), ("y", Killed)])]);
    let twice = report(&[("b", &entries), ("c", &entries)]);
    for new in [copied, stranger, twice] {
        assert_eq!(exit(&old, &new, DENY), Exit::Threshold);
    }
}

#[test]
fn files_with_the_same_mutants_pair_by_content_and_then_by_name() {
    let (one, other) = ([("f", Killed)], [("f", Survived)]);
    let old = report(&[("a/x", &one), ("a/y", &other), ("a/z", &other)]);
    let new = report(&[("b/z", &other), ("c/w", &other), ("d/v", &one)]);
    assert_eq!(column(&old, &new, "/old/file"), ["a/z", "a/y", "a/x"]);
}

#[test]
fn a_change_of_policy_or_options_must_be_accepted_and_one_of_compiler_is_only_shown() {
    let old = report(&[("a", &[("f", Killed)])]);
    let [mut budget, mut features, mut compiler] = [(); 3].map(|()| old.clone());
    budget.manifest.policy.budgets.step_factor = 2;
    features.manifest.artifact.options.remove("features");
    compiler.manifest.artifact.toolchain.insert("compiler".into(), "2.0.0".into());
    for (new, expected, line) in [
        (budget, Exit::Threshold, "+ budgets.step_factor: 2"),
        (features, Exit::Threshold, "- features: std"),
        (compiler, Exit::Success, "+ compiler: 2.0.0"),
    ] {
        assert_eq!(exit(&old, &new, Gates::default()), expected, "{line}");
        assert_eq!(exit(&old, &new, Gates { accept_policy_change: true, ..DENY }), Exit::Success);
        assert!(text(&old, &new).contains(line), "{line}");
    }
}

#[test]
fn a_stricter_threshold_needs_no_accepting_and_a_laxer_one_does() {
    let base = report(&[("a", &[("f", Killed)])]);
    let with = |change: &dyn Fn(&mut Policy)| {
        let mut changed = base.clone();
        change(&mut changed.manifest.policy);
        changed
    };
    let score =
        |tenths: Option<u64>| with(&|it| it.min_score = tenths.and_then(|n| Ratio::new(n, 10)));
    let of_group = |measure, tenths, path: &str| {
        with(&|policy| {
            let limit = Ratio::new(tenths, 10).unwrap();
            policy.groups = [("g".into(), vec![path.to_owned().try_into().unwrap()])].into();
            policy.thresholds = vec![Threshold { group: Some("g".into()), limit, measure }];
        })
    };
    for (lax, strict) in [
        (score(None), score(Some(8))),
        (score(Some(7)), score(Some(8))),
        (base.clone(), of_group(Measure::Score, 8, "a")),
        (of_group(Measure::Score, 7, "a"), of_group(Measure::Score, 8, "a")),
        (of_group(Measure::NoCoverage, 2, "a"), of_group(Measure::NoCoverage, 1, "a")),
    ] {
        assert_eq!(
            [exit(&lax, &strict, DENY), exit(&strict, &lax, DENY)],
            [Exit::Success, Exit::Threshold]
        );
    }
    let (old, mut other_budget) =
        (of_group(Measure::Score, 7, "a"), of_group(Measure::Score, 8, "a"));
    other_budget.manifest.policy.budgets.step_factor = 2;
    for new in
        [other_budget, of_group(Measure::Score, 8, "b"), of_group(Measure::NoCoverage, 8, "a")]
    {
        assert_eq!(exit(&old, &new, DENY), Exit::Threshold);
    }
}

#[test]
fn a_diff_is_no_change_of_policy_and_what_lies_outside_it_is_not_gone() {
    let old = report(&[("a", &[("f", Survived), ("g", Survived)])]);
    let mut new = report(&[("a", &[("f", Survived)])]);
    new.manifest.policy.lines = Some(ChangedLines::new([(samples::path("a"), [2].into())].into()));
    assert_eq!(column(&old, &new, "/lineage"), ["same_id", "out_of_scope"]);
    assert_eq!(exit(&old, &new, DENY), Exit::Success);
    assert_eq!(exit(&new, &old, DENY), Exit::Threshold);

    // A list of mutants is anybody's choice, even when it is empty.
    new.manifest.policy.only = Some([].into());
    assert_eq!(exit(&old, &new, Gates::default()), Exit::Threshold);
}

#[test]
fn a_narrower_run_cannot_say_that_a_mutant_is_gone() {
    let old = report(&[("a", &[("f", Killed)])]);
    let [same, mut narrower, mut whole] = [(); 3].map(|()| report(&[("a", &[])]));
    narrower.manifest.policy.files = ["b".into()].into();
    (whole.manifest.policy.files, whole.manifest.policy.exclude) = Default::default();
    let lineage = |new| column(&old, &new, "/lineage").concat();
    assert_eq!([same, narrower, whole].map(lineage), ["gone", "out_of_scope", "gone"]);
}

#[test]
fn a_file_has_moved_if_more_than_half_of_the_smaller_ones_edits_are_shared() {
    let file = |items: &'static str| Vec::from_iter(items.split(' ').map(|item| (item, Killed)));
    for (old, new, has_moved) in [
        ("f g", "f h", false),
        ("f g h i j", "f g x y z", false),
        ("f g h i j", "f g h y z", true),
        ("f", "f x y z", true),
        ("f x y z", "f", true),
    ] {
        let lineage =
            column(&report(&[("a", &file(old))]), &report(&[("b", &file(new))]), "/lineage");
        assert_eq!(lineage[0] == "moved_file", has_moved, "{old} to {new}");
    }
}

#[test]
fn a_file_that_another_took_the_place_of_is_free_for_the_next() {
    let (one, other) = ([("f", Killed)], [("f", Survived)]);
    let old = report(&[("a", &one), ("b", &other)]);
    let new = report(&[("c", &one), ("d", &[("f", Unviable)])]);
    assert_eq!(column(&old, &new, "/old/file"), ["a", "b"]);
    let swapped = report(&[("c", &other), ("d", &one)]);
    assert_eq!(column(&old, &swapped, "/old/file"), ["b", "a"]);
}

/// One mutant of every lineage and change, and a change of policy and of tools.
fn eventful() -> [Report; 2] {
    let old = report(&[
        ("gone", &[("x", Killed)]),
        (
            "kept",
            &[("f", Killed), ("g", Survived), ("h", Killed), ("i", Unmeasured), ("j", Killed)],
        ),
        ("old", &[("m", Killed), ("n", Killed)]),
    ]);
    let mut new = report(&[
        (
            "kept",
            &[
                ("f", Survived),
                ("g", Killed),
                ("h", Excluded(Reason::Policy)),
                ("i", Killed),
                ("j", Killed),
                ("k", NoCoverage),
            ],
        ),
        ("new", &[("m", Survived), ("n", Killed)]),
    ]);
    new.manifest.policy = showcase::complete().manifest.policy;
    new.manifest.artifact.mutare = "0.2.0".into();
    [old, new]
}

#[test]
fn a_comparison_is_shown_whole() {
    let [old, new] = eventful();
    let comparison = Comparison::new(&old, &new);
    insta::assert_snapshot!(
        "comparison",
        coloured(|out| write_comparison(&comparison, |_| None, out))
    );
    insta::assert_snapshot!("comparison_json", raw(|out| write_comparison_json(&comparison, out)));
    let objections =
        comparison.objections(DENY).into_iter().map(|(exit, why)| format!("{exit:?}: {why}\n"));
    insta::assert_snapshot!("objections", objections.collect::<String>());
    assert!(Comparison::new(&new, &old).objections(DENY)[0].1.starts_with("the new report is"));
}

#[test]
fn a_comparison_with_a_retry_names_its_scope_and_shows_its_source() {
    let old = all(11, Killed);
    let mut manifest = old.manifest.clone();
    manifest.map.mutants.truncate(2);
    manifest.policy.only = Some(manifest.map.mutants.iter().map(|mutant| mutant.id).collect());
    let new = Report::new(manifest, vec![Survived, Killed]);
    let source = |_: &_| Some(samples::source(11));
    insta::assert_snapshot!(plain(|out| write_comparison(
        &Comparison::new(&old, &new),
        source,
        out
    )));
    assert!(text(&new, &old).contains("  Old run: only a retry of 2 mutants"));
}

#[test]
fn a_comparison_cuts_long_lists_and_settings() {
    let shown = text(&all(2001, Killed), &all(2001, Survived));
    assert_eq!(shown.matches("killed -> survived").count(), 2000);
    assert!(shown.contains("\n  and 1 more, with --json\n") && !shown.contains("Changed"));

    let names = Vec::from_iter(('a'..='k').map(String::from));
    let files =
        |count| Vec::from_iter(names[..count].iter().map(|it| (it.as_str(), &[("f", Killed)][..])));
    let appeared = |count| text(&report(&[]), &report(&files(count)));
    assert!(!appeared(10).contains("more"));
    assert!(appeared(11).contains("   j  1 mutant\n       and 1 more file\n"), "{}", appeared(11));

    let mut verbose = report(&[]);
    verbose.manifest.artifact.mutare = "v".repeat(993);
    assert!(text(&report(&[]), &verbose).contains(&format!("+ mutare: {}…\n", "v".repeat(992))));
}

#[test]
fn a_function_that_leaves_a_file_which_remains_is_new() {
    let old = report(&[("a", &[("f", Survived)])]);
    let new = report(&[("a", &[("g", Killed)]), ("b", &[("f", Survived)])]);
    assert_eq!(column(&old, &new, "/lineage"), ["new", "new", "gone"]);
}

#[test]
fn thresholds_that_stay_as_they_were_need_no_accepting() {
    let mut both = all(1, Killed);
    both.manifest.policy.thresholds =
        [Measure::Score, Measure::NoCoverage].map(|it| showcase::threshold(None, it, "50")).into();
    assert_eq!(exit(&both, &both, DENY), Exit::Success);
}

#[test]
fn a_setting_is_shown_with_all_its_words_and_only_where_it_is_set() {
    let (old, mut new) = (all(1, Killed), all(1, Killed));
    new.manifest.policy.min_score = None;
    new.manifest.artifact.options.insert("features".into(), vec!["a".into(), "b".into()]);
    let text = text(&old, &new);
    assert!(text.contains("+ features: a b\n") && !text.contains("+ min_score"), "{text}");
}

#[test]
fn each_change_is_shown_among_the_lines_of_its_own_file() {
    let new = showcase::complete();
    let old = Report::new(new.manifest.clone(), vec![Killed; new.verdicts.len()]);
    let text = plain(|out| write_comparison(&Comparison::new(&old, &new), showcase::source, out));
    assert!(text.contains("+ if cents > 5_000 && member {"), "{text}");
    assert!(text.contains("fn get(&self) -> u8 { `` } }"), "{text}");
}

#[test]
fn exclusions_can_be_accepted_without_the_rest_of_the_policy() {
    let (old, mut new) = (crate::all(2, Killed), crate::all(2, Killed));
    let exclusion = mutare_schema::Exclusion { id: Some("0123abcd".into()), ..Default::default() };
    new.manifest.policy.exclusions.push(exclusion);
    let accepting = Gates { accept_exclusions: true, ..DENY };
    assert_eq!([DENY, accepting].map(|it| exit(&old, &new, it)), [Exit::Threshold, Exit::Success]);
    new.manifest.policy.inline_skips = true;
    assert_eq!(exit(&old, &new, accepting), Exit::Threshold);
}
