use std::fs;

use mutare_schema::Split;
use mutare_schema::samples::manifest;
use mutare_store::{Receipt, Seen};

use crate::{files, open, partial};

#[test]
fn a_survey_reads_only_partials_with_no_receipt_and_trusts_no_receipt_without_its_partial() {
    let folder = tempfile::tempdir().unwrap();
    let (store, manifest) = (open(folder.path()), manifest(6));
    let put = |shard, receipt| {
        store.put_with_receipt(&partial(&manifest, shard), receipt, &mut Seen::default()).unwrap()
    };
    let try_survey =
        || store.survey(manifest.identities().run, Split::Matrix, 3, &mut Seen::default());
    let survey = || try_survey().unwrap();
    put("1/3", Receipt::Last);
    assert_eq!(survey().finished, [1].into());
    let file = &files(&folder.path().join("partials"))[0];
    fs::write(file, &fs::read(file).unwrap()[..100]).unwrap();
    assert!(try_survey().unwrap_err().to_string().contains("delete that file"));
    fs::remove_file(file).unwrap();
    assert_eq!(survey().finished, [].into());

    put("2/3", Receipt::Tried);
    put("3/3", Receipt::Last);
    store.put_partial(&partial(&manifest, "2/2")).unwrap();
    let found = survey();
    assert_eq!((found.tries, found.finished), ([(1, 0), (2, 1), (3, 0)].into(), [3].into()));
    assert_eq!(found.others, [partial(&manifest, "2/2")]);
}
