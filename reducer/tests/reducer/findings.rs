use mutare_reducer::{
    Detail, Explanation, FindingEntry, Findings, Format, write_findings_json, write_terminal,
};
use mutare_schema::Verdict::{Killed, NoCoverage, Survived, Unviable};
use mutare_schema::{NearestTests, Ordinal, Plan, Report, Sighting, TestIndex, Verdict, samples};

use crate::showcase::{self, complete, source};
use crate::{all, coloured, plain, raw, reduce, shard, view};

/// Each mutant is its item, line, operator or replacement, and verdict.
fn report(mutants: &[(&str, u32, &str, Verdict)]) -> Report {
    let mut manifest = samples::manifest(mutants.len());
    for (mutant, &(item, line, kind, _)) in manifest.map.mutants.iter_mut().zip(mutants) {
        (mutant.item, mutant.line, mutant.operator, mutant.replacement) =
            (item.into(), line, kind.into(), kind.into());
    }
    Report::new(manifest, mutants.iter().map(|it| it.3).collect())
}

/// Each finding's kind, and the positions of its mutants.
fn grouped(mutants: &[(&str, u32, &str, Verdict)]) -> String {
    let report = report(mutants);
    let position =
        |id: &str| report.manifest.map.mutants.iter().position(|it| it.id.short() == id).unwrap();
    let shown = |it: FindingEntry| {
        format!("{:?}{:?}", it.kind, Vec::from_iter(it.mutants.iter().map(|it| position(&it.id))))
    };
    Vec::from_iter(Findings::new(&report, None).entries().map(shown)).join(" ")
}

#[test]
fn a_function_that_can_be_emptied_comes_before_its_details_and_has_them_if_nothing_checks_it() {
    for body in ["function_body", "return_value"] {
        let of = |last| {
            grouped(&[
                ("f", 1, "a", Survived),
                ("f", 1, body, Survived),
                ("f", 2, "a", NoCoverage),
                ("f", 3, "a", last),
            ])
        };
        assert_eq!(of(Unviable), "Emptied[1, 0, 2]");
        assert_eq!(of(Killed), "Emptied[1] Survived[0] Unreached[2]");
    }
    assert_eq!(
        grouped(&[("f", 1, "function_body", NoCoverage), ("f", 2, "a", NoCoverage)]),
        "Unreached[0, 1]"
    );
}

#[test]
fn a_lines_survivors_are_one_finding_and_so_is_a_stretch_that_no_test_reaches() {
    let f = |line, verdict| ("f", line, "a", verdict);
    assert_eq!(
        grouped(&[f(1, Survived), f(1, Killed), f(1, Survived), f(2, Survived)]),
        "Survived[0, 2] Survived[3]"
    );
    assert_eq!(
        grouped(&[
            f(1, NoCoverage),
            f(2, Unviable),
            f(3, NoCoverage),
            f(4, Killed),
            f(5, NoCoverage)
        ]),
        "Unreached[0, 2] Unreached[4]"
    );
    assert_eq!(
        grouped(&[f(1, NoCoverage), f(1, Survived), f(2, NoCoverage)]),
        "Survived[1] Unreached[0] Unreached[2]"
    );
    assert_eq!(
        grouped(&[f(1, Survived), ("inner", 1, "a", Survived), f(1, Survived)]),
        "Survived[0, 2] Survived[1]"
    );
}

#[test]
fn the_survivors_of_an_item_that_has_only_literals_are_one_finding() {
    let rows = |last| {
        grouped(&[
            ("T", 1, "integer", Survived),
            ("T", 2, "string", Survived),
            ("T", 3, last, Killed),
        ])
    };
    assert_eq!([rows("float"), rows("a")], ["Survived[0, 1]", "Survived[0] Survived[1]"]);
}

#[test]
fn a_function_is_said_to_be_uncalled_only_if_its_body_is_unreached() {
    let is_said = |operator, verdict| {
        top(&report(&[("f", 1, operator, verdict)])).contains("f: no test calls it; 1 mutant")
    };
    assert!(is_said("function_body", NoCoverage) && !is_said("a", NoCoverage));
}

#[test]
fn a_finding_lists_its_other_edits_only_if_they_are_few() {
    let shown = |count| {
        let report = report(&Vec::from_iter((1..=count).map(|line| ("f", line, "a", NoCoverage))));
        plain(|out| write_terminal(&Findings::new(&report, None), Detail::Top, source, out))
    };
    assert!(shown(5).contains("  also at 2: `<` -> `a`, 3: "), "{}", shown(5));
    let hint = "  and 5 more: give src/lib.rs:2-6 to `mutare show`\n";
    assert!(shown(6).contains(hint), "{}", shown(6));
}

#[test]
fn code_that_is_never_entered_goes_with_the_condition_that_guards_it() {
    let (guard, f) = (("f", 1, "false", Survived), |line, verdict| ("f", line, "a", verdict));
    assert_eq!(grouped(&[guard, f(2, NoCoverage), f(3, NoCoverage)]), "Survived[0, 1, 2]");
    assert_eq!(grouped(&[guard, f(1, Survived), f(2, NoCoverage)]), "Survived[0, 1, 2]");
    assert_eq!(
        grouped(&[f(1, Survived), f(2, Survived), f(2, Survived)]),
        "Survived[1, 2] Survived[0]"
    );
    assert_eq!(grouped(&[guard, f(1, Killed), f(2, NoCoverage)]), "Survived[0, 2]");
    assert_eq!(grouped(&[guard, f(2, Killed), f(3, NoCoverage)]), "Survived[0] Unreached[2]");
    let mut flag = report(&[guard, f(2, NoCoverage)]);
    flag.manifest.map.mutants[0].operator = "boolean".into();
    assert_eq!(Findings::new(&flag, None).entries().count(), 2);
    assert_eq!(
        grouped(&[("f", 1, "false", NoCoverage), f(1, Killed), f(2, NoCoverage)]),
        "Unreached[0] Unreached[2]"
    );
}

#[test]
fn a_survivor_weighs_as_much_as_two_mutants_with_no_coverage() {
    let (unreached, survivor) = (("f", 1, "a", NoCoverage), ("g", 2, "a", Survived));
    let (body, killed) = (("g", 2, "function_body", Survived), ("g", 2, "a", Killed));
    assert_eq!(
        grouped(&[unreached, unreached, unreached, body, killed]),
        "Unreached[0, 1, 2] Emptied[3]"
    );
    assert_eq!(grouped(&[unreached, unreached, survivor]), "Survived[2] Unreached[0, 1]");
    assert_eq!(
        grouped(&[unreached, unreached, unreached, survivor]),
        "Unreached[0, 1, 2] Survived[3]"
    );
}

fn plan(report: &Report, nearest: &[(u32, bool)]) -> Plan {
    let of = |&(mutant, alike): &(u32, bool)| NearestTests {
        alike,
        tests: vec![TestIndex(mutant % 2)],
        mutant: Ordinal(mutant),
    };
    Plan { nearest: nearest.iter().map(of).collect(), ..samples::plan(&report.manifest, 1) }
}

fn explained(report: &Report, plan: Option<&Plan>) -> Explanation {
    Findings::new(report, plan).entries().next().unwrap().mutants[0].explanation
}

#[test]
fn a_value_is_said_to_have_changed_only_if_it_must_have() {
    let of = |[operator, original, replacement]: [&str; 3], nearest: &[_]| {
        let mut report =
            report(&[("f", 1, "a", Killed), ("f", 1, operator, Survived), ("f", 1, "a", Killed)]);
        let mutant = &mut report.manifest.map.mutants[1];
        (mutant.original, mutant.replacement) = (original.into(), replacement.into());
        explained(&report, Some(&plan(&report, nearest)))
    };
    let literals =
        ["atom", "boolean", "char", "date", "float", "integer", "string"].map(|it| [it, "a", "b"]);
    let negations = [["==", "!="], ["!==", "==="], [">=", "<"], [">", "<="], ["!", ""]]
        .map(|[one, other]| ["any", one, other]);
    for edit in literals.into_iter().chain(negations) {
        assert_eq!(of(edit, &[(0, true), (1, false)]), Explanation::Unnoticed, "{edit:?}");
        assert_eq!(of(edit, &[(1, true), (2, false)]), Explanation::SameValues);
        assert_eq!(of(edit, &[(0, false), (2, false)]), Explanation::Undetermined);
    }
    assert_eq!(of(["relational", "<", "<="], &[(1, false)]), Explanation::Undetermined);
}

#[test]
fn a_forced_condition_is_explained_by_whether_it_ever_had_the_other_value() {
    let mut report = Report { verdicts: vec![Killed; complete().verdicts.len()], ..complete() };
    let found = report.points().enumerate().find(|(_, (it, _))| it.outcome == Some(false));
    let (position, place) = found.map(|(position, (it, _))| (position, it.place)).unwrap();
    let mutant = &mut report.manifest.map.mutants[0];
    (mutant.start, mutant.end, mutant.replacement, report.verdicts[0]) =
        (place.start, place.end, "true".into(), Survived);
    let cases = [
        (Sighting::Hit, Explanation::Unnoticed),
        (Sighting::Missed, Explanation::SameValues),
        (Sighting::Doubtful, Explanation::Undetermined),
    ];
    for (sighting, explanation) in cases {
        report.points[position] = sighting;
        assert_eq!(explained(&report, None), explanation);
    }
}

#[test]
fn unreached_code_gets_the_tests_that_come_closest_in_its_own_function() {
    let report = report(&[
        ("f", 1, "a", Killed),
        ("f", 2, "a", Killed),
        ("f", 3, "a", NoCoverage),
        ("g", 4, "a", NoCoverage),
        ("g", 5, "a", Killed),
    ]);
    let plan = plan(&report, &[(0, false), (1, false), (4, false)]);
    let tests = Vec::from_iter(
        Findings::new(&report, Some(&plan))
            .entries()
            .map(|it| it.mutants[0].nearest_tests.join(" ")),
    );
    assert_eq!(tests, [&*plan.tests[1].name, ""]);
}

#[test]
fn a_reduction_keeps_a_plan_only_if_it_names_tests() {
    use mutare_schema::Document;
    let report = all(2, Killed);
    let kept = |plan: &Plan| reduce(&[shard(&report.manifest, "1/1"), plan.encode()]).unwrap().plan;
    let named = plan(&report, &[(0, true)]);
    let bare = plan(&report, &[]);
    let both =
        reduce(&[shard(&report.manifest, "1/1"), bare.encode(), named.encode()]).unwrap().plan;
    assert_eq!([kept(&named), both, kept(&bare)], [Some(named.clone()), Some(named), None]);
}

#[test]
fn the_top_of_the_showcase_and_its_json() {
    let report = complete();
    let plan = showcase::plan(&report);
    let findings = Findings::new(&report, plan.as_ref());
    insta::assert_snapshot!(coloured(|out| write_terminal(&findings, Detail::Top, source, out)));
    insta::assert_snapshot!(raw(|out| write_findings_json(&findings, out)));
}

fn top(report: &Report) -> String {
    plain(|out| write_terminal(&Findings::new(report, None), Detail::Top, |_| None, out))
}

#[test]
fn the_top_has_five_findings_of_different_functions_and_the_three_worst_of_those() {
    let of_one = |findings| {
        top(&report(&Vec::from_iter((0..findings).map(|line| ("f", line, "a", Survived)))))
    };
    assert!(of_one(5).starts_with("Findings (5): each asks") && !of_one(5).contains("Worst"));
    assert!(of_one(6).starts_with("Findings (6): the top 1; --all"));
    assert!(top(&all(500, Survived)).starts_with("Findings (500): the top 5; "));

    let functions = [("a", 1, 0), ("b", 0, 2), ("c", 2, 0), ("d", 1, 2)];
    let mutants = functions.map(|(item, survived, unreached)| {
        [vec![(item, 1, "a", Survived); survived], vec![(item, 2, "a", NoCoverage); unreached]]
            .concat()
    });
    let worst = "     1     2  d in src/lib.rs\n     2     0  c in src/lib.rs\n     0     2  b in src/lib.rs\n\n";
    assert!(top(&report(&mutants.concat())).contains(worst));
}

#[test]
fn long_lists_and_names_are_cut() {
    let name = "n".repeat(71);
    let text = top(&report(
        &[
            vec![("f", 1, "function_body", Survived)],
            vec![("f", 2, "x", Survived); 11],
            vec![(&name, 3, "x", Survived)],
        ]
        .concat(),
    ));
    assert!(
        text.contains("f: no test notices when its whole body is replaced; 12 mutants\n")
            && text.contains(&format!("  {}…\n", &name[1..])),
        "{text}"
    );
    let crowded = view(Format::Github, &report(&[("f", 1, "x", Survived); 11]), |_| None, None);
    assert_eq!(crowded.matches("(mutant ").count(), 10);
}

#[test]
fn a_top_finding_shows_one_line_of_a_long_edit_and_the_start_of_a_long_list_of_tests() {
    let mut report = report(&[("f", 1, "a", Survived)]);
    report.manifest.map.mutants[0].original = "one\ntwo\nthree".into();
    let mut plan = plan(&report, &[(0, false)]);
    plan.tests[0].name = "t".repeat(200);
    let text = plain(|out| {
        write_terminal(&Findings::new(&report, Some(&plan)), Detail::Top, |_| None, out)
    });
    assert!(text.contains("- one\n") && !text.contains("two"), "{text}");
    assert!(text.contains(&format!("  nearest tests: {}…\n", "t".repeat(135))), "{text}");
}
