use std::path::Path;

use super::fields::check;
use crate::{Code, Document, Evidence, Input, Mark, Marks, Name, Users, names_a_secret, samples};

#[test]
fn every_position_is_in_range() {
    let valid = samples::evidence(&samples::manifest(1));
    assert_eq!(Evidence { code: None, runs: Vec::new(), ..valid.clone() }.validate(), Ok(()));
    let outside = "runs names a test outside `tests` or a set outside `sets`";
    check(&valid, |it| it.runs[0].test = 1, outside);
    check(&valid, |it| it.runs[0].set = Some(1), outside);
    let outside = "inputs names a test outside `tests`";
    check(&valid, |it| it.inputs[0].users = Users::Tests(vec![0, 1]), outside);

    fn code(evidence: &mut Evidence) -> &mut Code {
        evidence.code.as_mut().unwrap()
    }
    let outside = "code names a part outside `parts`";
    check(&valid, |it| code(it).marks[0].1 = 1, outside);
    check(&valid, |it| code(it).anchors[0] = Some((1, 0)), outside);
    check(&valid, |it| code(it).counted = [1].into(), outside);
}

#[test]
fn a_set_of_marks_is_sorted_and_has_each_once() {
    let marks = Marks::from_iter([9, 2, u32::MAX, 9, 5].map(Mark));
    assert_eq!(Vec::from_iter(marks.iter()), [2, 5, 9, u32::MAX].map(Mark));
}

#[test]
fn a_made_up_name_is_no_word() {
    let names = [Name::word("a"), Name::within("test", "a"), Name::everything()];
    assert_eq!(serde_json::json!(names), serde_json::json!(["a", "test a", " "]));
}

#[test]
fn only_files_and_folders_have_a_path() {
    assert_eq!(Input::Listing("a".into()).path(), Some(Path::new("a")));
    assert_eq!(Input::Variable("a".into()).path(), None);
}

#[test]
fn a_secret_is_known_by_its_name_unless_that_names_a_file() {
    for name in ["api_key", "PGPASSWORD", "DB_PASS", "DB_PWD", "MY_SECRET", "GITHUB_TOKEN"] {
        assert!(names_a_secret(name), "{name}");
    }
    for name in ["PWD", "BYPASS", "AWS_WEB_IDENTITY_TOKEN_FILE"] {
        assert!(!names_a_secret(name), "{name}");
    }
}
