//! Each reader against its real runner: a failed test, a module that fails as it loads, and a file
//! that does not compile.

use super::{mutare, project, verdicts};
use crate::tools;

/// The first of the files is mutated.
#[track_caller]
fn check(tool: &str, files: &[(&str, &str)], commands: &[&str], expected: &str) {
    let Some(_) = tools::find(tool) else { return };
    let scratch = project(files);
    let mut words = vec!["run", "project", "--jobs", "1", "--file", files[0].0];
    for (flag, command) in ["--test-command", "--build-command"].iter().zip(commands) {
        words.extend([flag, command]);
    }
    let ran = mutare(&scratch, &words).exits(0);
    assert!(!ran.stderr.contains("warning"), "{commands:?}: {}", ran.stderr);
    assert_eq!(verdicts(&scratch), expected, "{commands:?}");
}

/// Without its assignment, `nonlocal` is a syntax error.
const PYTHON: [(&str, &str); 2] = [
    (
        "cart.py",
        "BASE = 1\ndef total(base=BASE):\n    kept = base\n    def bind(): nonlocal kept\n    return kept\n",
    ),
    (
        "test_cart.py",
        "import cart, unittest\nclass T(unittest.TestCase):\n    def test(self): assert cart.total() == 1\n",
    ),
];
const OF_EACH: &str = "killed killed unviable killed";

#[test]
fn pytest_in_colour() {
    check("pytest", &PYTHON, &["pytest --color=yes"], OF_EACH);
}

#[test]
fn pytest_with_tracebacks_hidden() {
    check("pytest", &PYTHON, &["pytest -q --tb=no"], OF_EACH);
}

#[test]
fn pytest_with_a_conftest_that_imports_the_module() {
    let files = [PYTHON[0], PYTHON[1], ("conftest.py", "import cart\n")];
    check("pytest", &files, &["pytest -q"], OF_EACH);
}

#[test]
fn junit_xml_and_never_a_stale_file() {
    let stale = ("out.xml", "<testsuite><testcase><failure/></testcase></testsuite>");
    let files = [PYTHON[0], PYTHON[1], stale, ("mutare.toml", "junit = 'out.xml'")];
    check("pytest", &files, &["pytest --junitxml=out.xml >/dev/null"], OF_EACH);
}

#[test]
fn unittest_given_a_module_by_name() {
    check("python3", &PYTHON, &["python3 -m unittest test_cart"], OF_EACH);
}

/// Without the fourth line, the lines around it join into a syntax error.
const SCRIPT: &str = "let base;\nbase = {};\nbase.total = 1\ntotal = base.total;\n() => base;\n";
const OF_THE_SCRIPT: &str = "killed killed killed unviable survived";

fn common_js() -> String {
    SCRIPT.replace("\ntotal", "\nexports.total")
}

#[test]
fn node_with_either_reporter() {
    let test = "const { total } = require('./cart');\n\
                require('node:test')('it', () => require('node:assert').equal(total, 1));";
    for reporter in ["tap", "spec"] {
        let command = format!("node --test --test-reporter={reporter}");
        check(
            "node",
            &[("cart.js", &common_js()), ("cart.test.js", test)],
            &[&command],
            OF_THE_SCRIPT,
        );
    }
}

#[test]
fn jest() {
    let test = "const { total } = require('./cart');\ntest('it', () => expect(total).toBe(1));";
    let files = [("cart.js", &*common_js()), ("cart.test.js", test), ("package.json", "{}")];
    check("jest", &files, &["jest --colors"], OF_THE_SCRIPT);
}

#[test]
fn vitest_on_typescript() {
    let source = format!("export let total: number;\n{SCRIPT}");
    let test = "import { total } from './cart';\ntest('it', () => expect(total).toBe(1));";
    let files = [("cart.ts", &*source), ("cart.test.ts", test)];
    check("vitest", &files, &["vitest run --globals"], OF_THE_SCRIPT);
}

#[test]
fn go_test() {
    let test = "package cart\nimport \"testing\"\nfunc TestIt(t *testing.T) { if Total() != 1 { panic(0) } }";
    let source =
        "package cart\nfunc Total() (total int) {\n\tone := 1\n\ttotal = one\n\treturn\n}\n";
    let files = [("cart.go", source), ("cart_test.go", test), ("go.mod", "module cart\n")];
    check("go", &files, &["go test ./..."], "killed unviable");
}

#[test]
fn ctest_after_a_build_command() {
    let lists = "cmake_minimum_required(VERSION 3.10)\nproject(cart C)\nenable_testing()\n\
                 add_executable(cart cart.c)\nadd_test(it cart)\n";
    let source = "_Static_assert(!0, \"\");\nint main(void) { return 0; }\n";
    let commands = ["ctest --test-dir build", "cmake -B build && cmake --build build"];
    check(
        "ctest",
        &[("cart.c", source), ("CMakeLists.txt", lists)],
        &commands,
        "survived unviable killed",
    );
}

#[test]
fn cargo_test_forced_on_a_rust_project() {
    let files = [
        ("src/lib.rs", "pub fn total() -> u8 {\n    1\n}\n"),
        ("tests/it.rs", "#[test] fn it() { assert_eq!(cart::total(), 1) }"),
        ("Cargo.toml", "[package]\nname = 'cart'\nedition = '2021'\n[lib]\ndoctest = false"),
    ];
    check("cargo", &files, &["cargo test --test it"], "unviable killed");
}

#[test]
fn exunit_forced_on_a_mix_project_that_is_compiled_in_the_same_second() {
    let mix =
        "defmodule M do\nuse Mix.Project\ndef project, do: [app: :cart, version: \"0.1.0\"]\nend";
    let test = "defmodule T do\nuse ExUnit.Case\ntest \"it\", do: assert(Cart.total() == 1)\nend";
    let files = [
        ("lib/cart.ex", "defmodule Cart do\n  def total do\n    base = 1\n    base\n  end\nend\n"),
        ("test/cart_test.exs", test),
        ("test/test_helper.exs", "ExUnit.start()"),
        ("mix.exs", mix),
    ];
    check("mix", &files, &["mix test", "MIX_ENV=test mix compile"], "unviable killed survived");
}
