use mutare_reducer::merge_notes;
use mutare_schema::{Note, Notes, Ordinal, samples};

#[test]
fn the_first_note_without_a_doubt_wins_and_else_the_last() {
    let sample = samples::notes(&samples::manifest(2));
    let note = |attempt: usize, micros, doubt: Option<&str>| Note {
        micros,
        doubt: doubt.map(Into::into),
        ..sample.attempts[attempt].clone()
    };
    let notes = |host: &str, attempts| Notes::new(sample.run, host.into(), attempts);
    let documents = vec![
        notes("b", vec![note(0, 1, Some("slow")), note(1, 1, Some("slow"))]),
        notes("a", vec![note(0, 2, None), note(1, 2, Some("slow"))]),
        notes("b", vec![note(0, 3, None)]),
    ];
    let mut kept = vec![note(0, 2, None), note(1, 2, Some("slow"))];
    kept.sort_by_key(|note| note.attempt);
    assert_eq!(merge_notes(sample.run, documents), notes("a, b", kept));
}

#[test]
fn what_any_document_says_of_reuse_is_kept() {
    let plain = samples::notes(&samples::manifest(0));
    let again = [("why".into(), vec![Ordinal(0)])].into();
    let told = Notes { again, reused: [Ordinal(1)].into(), ..plain.clone() };
    assert_eq!(merge_notes(plain.run, vec![told.clone(), plain]), told);
}
