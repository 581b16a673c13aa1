#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| mutare_languages::fuzzing::source(bytes));
