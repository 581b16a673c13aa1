//! What a test draws from the system, and the date that it reads, are the same in every run.

use super::{ASK, python, service, totals, with};
use crate::elixir::small;
use crate::support::Scratch;
use crate::tools;

/// The verdicts of its mutants, and its coverage, spell out the bits of its argument.
fn bits(count: u32) -> String {
    let branches: String =
        (0..count).map(|bit| format!("if n >> {bit} & 1 == 1 {{ sum += 3 }}\n")).collect();
    format!("pub fn bits(n: u64) -> u32 {{ let mut sum = 0;\n{branches} sum }}\n")
}

#[track_caller]
fn assert_repeats(scratch: &Scratch) {
    let first = scratch.mutare("run project --fresh --jobs 1").exits(0);
    assert!(
        !first.stderr.contains("warning") && !first.stderr.contains("needs the"),
        "{}",
        first.stderr
    );
    scratch.mutare("run project --fresh --jobs 3 --out again").exits(0);
    scratch.assert_same_report("mutare.out", "again");
}

#[test]
fn every_source_of_randomness_and_the_date_repeat_and_successive_draws_differ() {
    let tests = r#"
        use std::hash::{BuildHasher, RandomState};
        extern "C" {
            fn syscall(number: i64, ...) -> i64;
            fn dlsym(handle: usize, name: *const u8) -> unsafe extern "C" fn(*mut u64, usize, u32) -> isize;
        }
        fn by_system_call() -> u64 {
            let mut n = 0_u64;
            unsafe { syscall(if cfg!(target_arch = "x86_64") { 318 } else { 278 }, &mut n, 8_usize, 0) };
            n
        }
        fn by_lookup() -> u64 {
            let mut n = 0;
            unsafe { dlsym(0, b"getrandom\0".as_ptr())(&mut n, 8, 0) };
            n
        }
        fn by_device() -> u64 {
            let mut bytes = [0; 8];
            std::io::Read::read_exact(&mut std::fs::File::open("/dev/urandom").unwrap(), &mut bytes).unwrap();
            u64::from_le_bytes(bytes)
        }
        #[test] fn t() {
            let draws = [by_system_call, by_lookup, by_device, || RandomState::new().hash_one(1)];
            assert!(draws.iter().all(|draw| draw() != draw()));
            let date = std::time::UNIX_EPOCH.elapsed().unwrap();
            subject::bits(draws.iter().fold(date.as_secs() ^ date.as_micros() as u64, |all, draw| all ^ draw()));
        }"#;
    let scratch = Scratch::of_library(&bits(16));
    scratch.write("project/tests/it.rs", tests);
    assert_repeats(&scratch);
}

#[test]
fn tests_of_certificates_time_outs_and_file_times_still_pass_and_still_kill() {
    let scratch = Scratch::of_library(
        r#"use std::time::{Duration, SystemTime, UNIX_EPOCH};
        pub fn is_valid(until: SystemTime) -> bool { until.elapsed().is_err() }
        #[cfg(test)] fn is_fresh(time: SystemTime) -> bool { time.elapsed().unwrap().as_secs() < 600 }
        pub fn is_licensed() -> bool { true }
        #[cfg(test)] fn until() -> SystemTime { UNIX_EPOCH + Duration::from_secs(include!("until")) }
        #[test] fn certificate() { assert!(is_valid(until()) && !is_valid(UNIX_EPOCH)) }
        #[test] fn skips_once_it_has_run_out() { if SystemTime::now() < until() { assert!(is_licensed()) } }
        #[test] fn file_times() {
            let file = std::fs::File::create("new").unwrap();
            let modified = || file.metadata().unwrap().modified().unwrap();
            assert!(is_fresh(modified()));
            file.set_modified(SystemTime::now() - Duration::from_secs(7200)).unwrap();
            assert!(!is_fresh(modified()));
        }
        #[test] fn time_out() {
            extern "C" { fn sem_timedwait(semaphore: *mut [u64; 4], deadline: *const [u64; 2]) -> i32; }
            let (started, pause) = (SystemTime::now(), Duration::from_millis(30));
            let deadline = (started + pause).duration_since(UNIX_EPOCH).unwrap();
            unsafe { sem_timedwait(&mut [0; 4], &[deadline.as_secs(), deadline.subsec_nanos().into()]) };
            assert!(started.elapsed().unwrap() >= pause);
        }"#,
    );
    scratch.write(
        "project/src/until",
        (std::time::UNIX_EPOCH.elapsed().unwrap().as_secs() + 86_400).to_string(),
    );
    let ran = scratch.mutare("run project").exits(0);
    assert_eq!(totals(&scratch), "4 killed");
    let on_the_real_date: Vec<_> =
        ran.stderr.lines().filter_map(|it| it.strip_suffix("` needs the real date")).collect();
    assert_eq!(
        on_the_real_date,
        ["`src/lib.rs: certificate", "`src/lib.rs: skips_once_it_has_run_out"]
    );
}

#[test]
fn a_test_that_needs_a_new_name_each_time_gets_the_systems_randomness() {
    let scratch = Scratch::of_library(
        r#"pub fn yes() -> bool { true }
        #[test] fn t() {
            let name = std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 1);
            std::fs::create_dir(format!("{}/database-{name}", std::env::var("SCRATCH").unwrap())).unwrap();
            assert!(yes());
        }"#,
    );
    scratch.allow_writes();
    scratch.mutare("run project").exits(0).says("needs the system's own randomness");
    assert_eq!(totals(&scratch), "1 killed");
}

#[test]
fn a_test_that_still_varies_is_named_and_no_verdict_rests_on_it_alone() {
    let code = "pub fn even(n: u8) -> u8 { if n % 2 == 1 { n - 1 } else { n } }\npub fn yes() -> bool { true }\n";
    let tests = "#[test] fn t() { assert!(even(ask().unwrap()) % 2 == 0 && yes()) }\n#[test] fn steady() { assert!(yes()) }";
    let scratch = Scratch::of_library(&format!("{code}{ASK}{tests}"));
    with(&scratch, &[("SERVICE", &service(|earlier| earlier as u8))], "run project")
        .exits(4)
        .says("`src/lib.rs: t` is flaky");
    assert_eq!(totals(&scratch), "1 killed, 14 unmeasured");
}

#[test]
fn pythons_hashes_random_numbers_and_date_repeat() {
    let Some(_) = tools::find("python3") else { return };
    let module = "BITS = (1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1\n)\n";
    let test = "n = hash('a') ^ random.getrandbits(12) ^ os.urandom(1)[0] ^ int(time.time()) // 30\n        \
                assert all(bit == 1 for at, bit in enumerate(subject.BITS) if n >> at & 1)";
    assert_repeats(&python(module, test));
}

#[test]
fn elixirs_random_numbers_and_date_repeat_in_any_process() {
    let Some(_) = tools::find("mix") else { return };
    let code = format!("def bits, do: {{{}}}", ["true"; 16].join(", "));
    let test = "draw = fn -> Task.await(Task.async(fn -> :rand.uniform(2 ** 50) end)) end
        assert draw.() != draw.()
        n = Bitwise.bxor(draw.(), DateTime.to_unix(DateTime.utc_now()) |> div(10))
        for at <- 0..15, rem(div(n, 2 ** at), 2) == 1, do: assert(elem(Subject.bits(), at))";
    assert_repeats(&small(&code, test));
}

#[test]
fn a_seed_from_the_monotonic_clock_repeats_and_waits_on_that_clock_still_end() {
    let test = r#"
        use std::hash::{DefaultHasher, Hash, Hasher};
        use std::time::{Duration, Instant};
        #[test] fn t() {
            let (started, mut hasher) = (Instant::now(), DefaultHasher::new());
            started.hash(&mut hasher);
            let (_sender, never) = std::sync::mpsc::channel::<()>();
            let pause = Duration::from_millis(2);
            never.recv_timeout(pause).unwrap_err();
            assert!((pause..Duration::from_secs(600)).contains(&started.elapsed()));
            subject::bits(hasher.finish());
        }"#;
    let scratch = Scratch::of_library(&bits(16));
    scratch.write("project/tests/it.rs", test);
    assert_repeats(&scratch);
}
