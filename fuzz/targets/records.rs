#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let scratch = tempfile::tempdir().unwrap();
    let folder = camino::Utf8Path::from_path(scratch.path()).unwrap().canonicalize_utf8().unwrap();
    mutare_rust_harness::fuzzing::control(bytes, &folder);
    mutare_elixir::fuzzing::conversation(&String::from_utf8_lossy(bytes));
});
