//! The mutants of text in each dialect.

use mutare_language::samples::Files;
use mutare_schema::{Mutant, RelPath};

use super::survey::{self, NotSource};

fn mutants(path: &str, text: &str) -> Vec<Mutant> {
    survey::mutants(&RelPath::new(path).unwrap(), text, &Files(&[]))
        .into_iter()
        .map(|it| it.0)
        .collect()
}

/// The edits other than deletions. They must be the same with CRLF and a byte-order mark.
#[track_caller]
fn swaps(path: &str, text: &str) -> String {
    let saved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let ids = |text| mutants(path, text).into_iter().map(|it| it.id).collect::<Vec<_>>();
    assert_eq!(ids(text), ids(&saved), "{text}");
    let mut all = mutants(path, text);
    all.sort_by_key(|it| (it.start, it.replacement.clone()));
    let swaps = all.into_iter().filter(|it| it.operator != "delete_line");
    swaps.map(|it| format!("{}→{}", it.original, it.replacement)).collect::<Vec<_>>().join(" ")
}

fn read(path: &str, text: &str) -> super::found::Found {
    survey::read(&RelPath::new(path).unwrap(), text)
}

fn deleted(path: &str, text: &str) -> Vec<String> {
    let deletions = mutants(path, text).into_iter().filter(|it| it.operator == "delete_line");
    deletions.map(|it| it.original).collect()
}

#[test]
fn nothing_inside_a_comment_or_a_string_is_mutated_and_what_follows_is() {
    for (path, hiding) in [
        (
            "a.py",
            "# 1 it's\n'''1\n\"2'''\nr'\\' 1'\nf\"{d['1 + 1']:#x} {{ 1\"\n'a\\\n1'\nf'{x:\">3}'",
        ),
        ("a.js", "// 1\n/* 1\n*/ `${`${a} 1`}\n1`; x = /[/'1]\\/\"/g; y = (/1/)"),
        ("a.tsx", "<p>Don't</p>"),
        ("a.cpp", "#if A > 1 \\\n && 1\n#endif\nR\"x(1 )\" \n1)x\"; '\"'; '\\''; // \\\n1"),
        ("a.go", "a = `1\n\\`; b = '`'"),
        ("a.rs", "r##\"1\"# 1\"##; fn f<'a>(x: &'a T) { '\"'; b'\\''; \"\n1\" } /* /* */ 1 */"),
        ("a.swift", "\"\\(f(\"1\")) 1\"; #\"1\" 1\\\"#; \"\"\"\n\"1\"\n\"\"\""),
        (
            "a.ex",
            "@doc \"\"\"\n1\n\"\"\"\n~r/1\"/; ~S(#{1); ?\"; ?#; \"#{f(\"1\")}\"; ~s'''\n1\n'''",
        ),
        ("a.rb", "f(<<~A, <<'B')\n1 \"\n  A\n1\nB\n=begin\n1\n=end\n%w[1 [1] ']; x =~ /1'/"),
        ("a.sh", "cat <<-'E F' >x\n1 '\n\tE F\necho \\' ${#x} \"$(echo \"1\")\" '\\' # 1"),
        ("a.php", "$a = <<<'T'\n1 '\n  T;\n# 1"),
        ("a.lua", "--[[ 1\n1 ]] -- 1\nx = [=[ ]] 1\n]=]"),
        ("a.cs", "@\"1\"\"\n1\\\"; \"\"\"\n1\n\"\"\""),
        ("a.kt", "\"${f(\"1\")}\" /* /* */ 1 */"),
        ("tool", "#!/usr/bin/env python3\n'''\n1 ' 1\n'''"),
        ("a.other", "# 1\n// 1\n-- 1\n; 1\n/* 1\n*/ \"1\n1\" '1' x' <<END\n1\nEND"),
    ] {
        let text = format!("{hiding}\nx = 7\n");
        assert_eq!(swaps(path, &text), "7→8", "{path}");
        assert_eq!(read(path, &text).faults, [0; 0], "{path}");
    }
}

#[test]
fn a_string_that_never_closes_is_reported_and_hides_only_its_line() {
    for (path, opener) in [
        ("a.kt", "\"\"\""),
        ("a.lua", "'"),
        ("a.cc", "/*"),
        ("a.rb", "<<~END\n#"),
        ("a.other", "\""),
    ] {
        let text = format!("a = {opener} 1\nx = 7\n");
        assert_eq!(swaps(path, &text), "7→8", "{opener}");
        assert_eq!(read(path, &text).faults, [4], "{opener}");
    }
    let hopeless = "/* a\n".repeat(1000);
    assert!(read("a.cc", &hopeless).abandoned.is_some());
}

#[test]
fn operators_are_swapped_and_their_lookalikes_are_not() {
    for (path, text, expected) in [
        ("a.c", "void f() { if (a<-b || !c) a-=b*c; }", "<→<= <→>= ||→&& -=→+= *→/"),
        ("a.cc", "char *p = *q; p->x = a-+b; i++", "-→+  ++→--"),
        ("a.ts", "f<T>(a === b, x => -x, c >= d)", "===→!== >=→< >=→>"),
        ("a.js", "a / b / c in `${d - e}`", "/→* /→* -→+"),
        ("a.c", "#if A > 1\n#define B (2*c)\n#endif\nint *d = -3;", "2→3 *→/ 3→4"),
        ("a.go", "func f(a *[2]T) { b := *c*d + \"e\"; g++ }", "*→/ ++→--"),
        (
            "a.java",
            "class A { @B(1) List<C> d = e<f ? 0x1L : g + \"h\" + i; }",
            "<→<= <→>= 0x1L→0x2L",
        ),
        (
            "a.py",
            "a = b // c if d is not e and True else f(*g)",
            "//→* is not→is and→or True→False",
        ),
        ("a.py", "[a for a in b if a in c or a not in d]", "in→not in or→and not in→in"),
        ("a.rs", "f(|| t.0, move || 255u8)", "255u8→256u8"),
        ("a.ex", "a |> f(&g/1, &1) <> %{}", ""),
        ("a.sh", "[ $a -lt $((b + c)) ] && rm -f a * b >/dev/null 2>&1", "lt→ge lt→le +→- &&→||"),
        ("a.go", "var a = b<=-c", "<=→<  <=→>"),
        (
            "a.py",
            "type(a).b = c + 00\nif not TYPE_CHECKING: d(1)\n@no_overload\ndef e(f=2): ...",
            "+→- 1→2 2→3",
        ),
        ("a.c", "typedef int a[3]; struct b { int c : 4; };", ""),
        ("a.lua", "a ~= b", "~=→=="),
        (
            "a.cc",
            "f(0, 1'000, 0xffU, 0b1, 017, 1.5, 1e-3, 2f, x1)",
            "0→1 1'000→1001 0xffU→0x100U 0b1→0b10 017→020",
        ),
    ] {
        assert_eq!(swaps(path, text), expected, "{text}");
    }
}

#[test]
fn only_a_line_that_stands_alone_and_does_something_is_deleted() {
    let python = "import a\ndef f():\n    r'doc'\n\n    g(a)  # why\n    b = (\n        c,\n    )\n    pass\n    end = 'x'\n";
    assert_eq!(deleted("a.py", python), ["g(a)", "b = (\n        c,\n    )", "c,", "end = 'x'"]);
    assert_eq!(deleted("a.cc", "int f()\n{\n  a = b +\n    c;\n  g();\n};\n"), ["g();"]);
    assert_eq!(deleted("a.rb", "def f\n  xs.each do |x|\n    g x\n  end\nend\n"), ["g x"]);
    assert_eq!(deleted("a.sh", "a/\nb |\nc\ncat <<E\nE\nif a; then\n  d\nfi\n"), ["a/", "d"]);
}

#[test]
fn imports_and_types_have_no_mutants() {
    let typescript = "import type {\n  A,\n  B,\n} from 'types';\nexport {\n  C,\n} from 'c';\n\
        export function twice(n: A): 2;\nexport function twice<\n  T extends 1 | true,\n>(n: T) {}\n\
        interface D {\n  e: 1;\n}\ntype F = [\n  0,\n];\ndeclare const g = 1;\nconst h = i as 1;\n'use strict';\n";
    let python = "from a import (\n    b,\n)\n__all__ = [\n    'b',\n]\nif TYPE_CHECKING:\n    C = D[1]\n\
        @overload\ndef e(f: Literal[True] = True) -> G[1]: ...\nclass H:\n    'doc'\n    i: J[2]\n";
    let go = "package a\nimport (\n\t\"b\"\n)\ntype C struct {\n\td [2]int\n}\n";
    for (path, text) in
        [("a.ts", typescript), ("a.tsx", typescript), ("a.py", python), ("a.go", go)]
    {
        assert_eq!(mutants(path, text), [], "{path}");
        assert_eq!(read(path, text).faults, [0; 0], "{path}");
    }
}

#[test]
fn what_a_deletion_leaves_still_parses() {
    for (path, text, count) in [
        ("a.py", "if a:\n    # why\n    b()\nelse: c(); d()\ne(\n    f=g,\n)\n", 5),
        ("a.js", "if (a) b(); else c()\nfor (d = e; f; g()) h()\nswitch (i) { case j: break }", 4),
        ("a.c", "int f() { do g(); while (a); l: h(); return b; }", 2),
        ("a.go", "func f() T {\n\tif a = b; c {\n\t\treturn d\n\t}\n\treturn e\n}\n", 1),
        ("a.java", "class A { void f() { switch (a) { case B -> c(); } d(); } }", 1),
    ] {
        let deletions = Vec::from_iter(
            mutants(path, text).into_iter().filter(|it| it.operator == "delete_line"),
        );
        assert_eq!(deletions.len(), count, "{deletions:?}");
        for Mutant { start, end, replacement, .. } in deletions {
            let edited = [&text[..start as usize], &replacement, &text[end as usize..]].concat();
            assert_eq!(read(path, &edited).faults, [0; 0], "{edited}");
        }
    }
    let python = mutants("a.py", "def f():\n    # why\n    g()\n");
    assert_eq!(python[0].replacement, "pass");
}

#[test]
fn a_comment_after_a_definition_of_the_preprocessor_is_seen() {
    assert_eq!(read("a.c", "#define A 1 // why\n").comments.len(), 1);
}

#[test]
fn a_function_has_its_name_in_each_grammar() {
    for (path, text, item) in [
        ("a.ts", "class A { b = () => 1 }", "A.b"),
        ("a.js", "const a = { b: function () { c(() => 1) } }", "b"),
        ("a.c", "static char *a(int b) { return c[1]; }", "a"),
        ("a.go", "func (a *A) B() int { return 1 }", "B"),
        ("a.java", "interface A { default int b() { return 1; } }", "A.b"),
    ] {
        assert_eq!(mutants(path, text).last().unwrap().item, item);
    }
}

#[test]
fn code_around_a_syntax_error_and_at_any_depth_has_mutants() {
    let text = "a = 1\ndef $(:\n\nb = 2\n";
    assert_eq!(swaps("a.py", text), "1→2 2→3");
    assert!(!read("a.py", text).faults.is_empty());
    assert_eq!(swaps("a.js", &format!("{}1{}", "[\n".repeat(50_000), "]\n".repeat(50_000))), "1→2");
}

#[test]
fn an_id_names_its_definition_and_survives_edits_elsewhere() {
    let text = "class A:\n    def f(\n        x,\n    ):\n        return 1\nLIMIT = 1\n";
    let integers = |text: &str| {
        let integers = mutants("a.py", text).into_iter().filter(|it| it.operator == "integer");
        integers.map(|it| (it.item, it.id)).collect::<Vec<_>>()
    };
    let (before, after) = (integers(text), integers(&format!("def g():\n    return 1\n{text}")));
    assert_eq!([&before[0].0, &before[1].0], ["A.f", "the top level"]);
    assert_eq!(before, after[1..]);
}

#[test]
fn what_is_not_source_is_told_apart() {
    assert_eq!(survey::source(b"\xff\xfea\0"), Err(NotSource::Encoding));
    assert_eq!(survey::source(&[b'a'; 10_001]), Err(NotSource::Minified));
    assert_eq!(survey::source(&vec![b'\n'; 5 << 20]), Err(NotSource::Large));
}

#[test]
fn no_text_makes_the_survey_panic_or_misquote_it() {
    let pieces: Vec<_> = "\"|'|`|\"\"\"|\\|\n|\r\n| |é|#|{|}|${|#{|(|)|[|]|[[|/|*|/*|*/|<<|<<<|~|-|%|?|@|r|R|f|A|0|0x|1e|.|=|def|--"
        .split('|')
        .collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let text: String =
            (0..random.usize(..16)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        crate::fuzzing::source(random.u8(..).into(), text.as_bytes());
    }
}
