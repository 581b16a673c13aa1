//! The cases that the end-to-end tests, which run the real runners, do not come to.

use camino::Utf8Path;
use mutare_schema::RelPath;
use regex_lite::Regex;

use super::Sign::{Failed, Passed, Ran, Unknown};
use super::{Reader, Sign, names_a_build_error, names_a_syntax_error_in};

fn read(reader: &Reader, output: &str) -> Sign {
    reader.read(&output.lines().map(str::trim).collect::<Vec<_>>(), "/".as_ref()).result
}

#[test]
fn a_run_in_which_no_test_ran_has_no_result() {
    for output in [
        "test result: ok. 0 passed; 0 failed; 2 ignored; 0 measured; 0 filtered out; finished in 0.00s",
        "error: test failed, to rerun pass `--lib`\nprocess didn't exit successfully: `t` (signal: 9, SIGKILL: kill)",
        "2 tests, 0 failures, 2 skipped",
        "0 tests, 0 failures (2 excluded)",
        "Result: 0 tests, 2 excluded",
        "Result: 3 rows",
        "===== 2 skipped, 1 deselected in 0.01s =====",
        "no tests ran in 0.01s",
        "Ran 2 tests in 0.000s\n\nOK (skipped=2)",
        "?   \tcart\t[no test files]\nok  \tcart/a\t0.002s [no tests to run]",
        "FAIL\tcart [build failed]",
        "# tests 0\n# pass 0\n# fail 0",
        "Test Suites: 1 skipped, 0 of 1 total\nTests:       1 skipped, 1 total",
        "Test Files  1 skipped (1)\nTests  1 skipped (1)",
        "Executed 1 test, with 1 test skipped and 0 failures (0 unexpected) in 0.0 (0.0) seconds",
        "0% tests passed, 1 tests failed out of 1\n1 - it (Not Run)",
        "expected 3 passed in the list",
    ] {
        assert_eq!(read(&Reader::KnownRunners, output), Unknown, "{output}");
    }
}

#[test]
fn one_failure_among_many_results_fails_the_run() {
    for (output, expected) in [
        ("1 doctest, 2 properties, 3 tests, 0 failures (1 excluded)", Passed),
        ("3 tests, 0 failures, 1 invalid", Failed),
        ("Result: 455 passed (70 tests, 14 properties), 2 skipped", Passed),
        ("Result: 447/455 passed (53/54 doctests, 393/403 tests)\nFailed: 8 tests", Failed),
        ("Result: 2 passed, 1 invalid", Failed),
        ("Result: 0 tests, 1 invalid", Failed),
        ("1 test, 1 failure\n3 tests, 0 failures", Failed),
        ("1 passed, 2 warnings in 61.20s (0:01:01)", Passed),
        (
            "test result: ok. 1 passed; 0 failed\nerror: test failed, to rerun pass `--test it`",
            Failed,
        ),
        ("FAIL\tcart/a\t0.004s\nok  \tcart/b\t0.002s\tcoverage: 50.0% of statements", Failed),
        ("Test Files  1 passed (1)\nTests  1 passed (1)\nErrors  1 error", Failed),
        ("Executed 3 tests, with 0 failures (0 unexpected) in 0.1 (0.1) seconds", Passed),
        (
            "Executed 3 tests, with 1 test skipped and 2 failures (0 unexpected) in 0.1 (0.1) seconds",
            Failed,
        ),
        (
            "Test Case 'T.testA' started at 12:00:00\nCart.swift:3: Fatal error: Index out of range",
            Failed,
        ),
        ("✔ Test run with 2 tests in 1 suite passed after 0.001 seconds.", Passed),
        ("✘ Test run with 2 tests failed after 0.001 seconds with 1 issue.", Failed),
    ] {
        assert_eq!(read(&Reader::KnownRunners, output), expected, "{output}");
    }
}

#[test]
fn a_pattern_says_as_much_as_its_groups_do() {
    for (pattern, output, expected) in [
        (r"^done$", "done", Ran),
        (r"^done$", "undone", Unknown),
        (r"(?<total>\d+) run", "0 run", Unknown),
        (r"(?<passed>\d+) ok, (?<failed>\d+) bad", "2 ok, 0 bad", Passed),
        (r"(?<passed>\d+) ok, (?<failed>\d+) bad", "0 ok, 1 bad", Failed),
        (r"^ok|(?<failed>^not ok)", "ok 1", Passed),
        (r"^ok|(?<failed>^not ok)", "not ok 1\nok 2", Failed),
    ] {
        assert_eq!(
            read(&Reader::Pattern(Regex::new(pattern).unwrap()), output),
            expected,
            "{output}"
        );
    }
}

#[test]
fn a_folder_of_junit_files_passes_only_if_each_is_whole() {
    const PASS: &str =
        "\u{feff}<?xml version='1.0'?>\r\n<testsuite><testcase name='error'/></testsuite>";
    for (second, expected) in [
        (PASS, Passed),
        ("<testsuite><testcase><error>x</error></testcase></testsuite>", Failed),
        ("<testsuite><testcase/>", Unknown),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let root = Utf8Path::from_path(folder.path()).unwrap().canonicalize_utf8().unwrap();
        std::fs::create_dir(root.join("out")).unwrap();
        std::fs::write(root.join("out/a.xml"), PASS).unwrap();
        std::fs::write(root.join("out/b.xml"), second).unwrap();
        let reader = Reader::Junit(RelPath::new("out").unwrap());
        assert_eq!(reader.read(&[], &root).result, expected, "{second}");
        reader.forget_results(&root).unwrap();
        assert_eq!(reader.read(&[], &root).result, Unknown);
    }
}

#[test]
fn an_error_that_a_test_raises_is_not_the_compilers() {
    for (file, output) in [
        (
            "cart.py",
            "File \"/p/cart.py\", line 3, in parse\nFile \"<unknown>\", line 1\n(\nSyntaxError: x",
        ),
        (
            "cart.py",
            "File \"/p/cart.py\", line 3, in parse\nraise SyntaxError(why)\nSyntaxError: x",
        ),
        ("cart.py", "File \"/p/bad_cart.py\", line 3\n(\nSyntaxError: x"),
        ("cart.js", "SyntaxError: Unexpected end of JSON input\nat JSON.parse (<anonymous>)"),
        ("a.sh", "a.sh: line 1: 1 + : syntax error: operand expected (error token is \"+ \")"),
        ("a.sh", "a.sh: eval: line 1: syntax error near unexpected token `)'"),
        ("a.sh", "a.sh: 1: eval: Syntax error: \")\" unexpected"),
        ("Cart.swift", "/p/Cart.swift:12: error: T.testA : XCTAssertEqual failed"),
    ] {
        let lines: Vec<_> = output.lines().collect();
        assert!(!names_a_syntax_error_in(&RelPath::new(file).unwrap(), &lines), "{output}");
        assert!(!names_a_build_error(&lines), "{output}");
    }
    let swift = ["/p/Cart.swift:12:5: error: missing return in instance method"];
    assert!(names_a_syntax_error_in(&RelPath::new("Sources/Cart.swift").unwrap(), &swift));
}
