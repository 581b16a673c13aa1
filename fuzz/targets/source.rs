#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // The first byte picks the language.
    if let Some((&language, source)) = bytes.split_first() {
        mutare_text::fuzzing::source(language.into(), source);
    }
});
