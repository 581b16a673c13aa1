#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let scratch = tempfile::tempdir().unwrap();
    let folder = camino::Utf8Path::from_path(scratch.path()).unwrap().canonicalize_utf8().unwrap();
    mutare_rust::fuzzing::doctests(bytes);
    mutare_edits::fuzzing::output(bytes, &folder);
});
