//! The mutants of text in each dialect.

use mutare_language::samples::Files;
use mutare_schema::{Mutant, RelPath};

use super::scan::{Dialect, scan};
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

fn deleted(path: &str, text: &str) -> Vec<String> {
    let deletions = mutants(path, text).into_iter().filter(|it| it.operator == "delete_line");
    deletions.map(|it| it.original).collect()
}

#[test]
fn nothing_inside_a_comment_or_a_string_is_mutated_and_what_follows_is() {
    for (path, hiding) in [
        (
            "a.py",
            "# 1 it's\n'''1\n\"2'''\nr'\\' 1'\nf\"{d[\"1 + 1\"]:#x} {{ 1\"\n'a\\\n1'\nf'{x:\">3}'",
        ),
        ("a.js", "// 1\n/* 1\n*/ `${a + `${1}`}\n1`; x = /[/'1]\\/\"/g; y = (/1/)"),
        ("a.tsx", "<p>Don't</p>"),
        ("a.cpp", "#if A > 1 \\\n && 1\n#endif\nR\"x(1 )\" \n1)x\"; '\"'; '\\''; // \\\n1"),
        ("a.go", "`1\n\\`; '`'"),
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
        assert_eq!(scan(&text, &Dialect::of(path, &text)).unclosed, [0; 0], "{path}");
    }
}

#[test]
fn a_string_that_never_closes_is_reported_and_hides_only_its_line() {
    for (path, opener) in [
        ("a.py", "\"\"\""),
        ("a.py", "'"),
        ("a.js", "`${"),
        ("a.c", "/*"),
        ("a.rb", "<<~END\n#"),
        ("a.other", "\""),
    ] {
        let text = format!("a = {opener} 1\nx = 7\n");
        assert_eq!(swaps(path, &text), "7→8", "{opener}");
        assert_eq!(scan(&text, &Dialect::of(path, &text)).unclosed, [4], "{opener}");
    }
    let hopeless = "/* a\n".repeat(1000);
    assert!(scan(&hopeless, &Dialect::of("a.c", "")).abandoned.is_some());
}

#[test]
fn operators_are_swapped_and_their_lookalikes_are_not() {
    for (path, text, expected) in [
        ("a.c", "if (a<-b || !c) a-=b*c;", "<→<= <→>= ||→&& -=→+= *→/"),
        ("a.c", "char *p = *q; p->x = a-+b; i++", "-→+  ++→--"),
        ("a.ts", "f<T>(a === b, x => -x, c >= d)", "===→!== >=→< >=→>"),
        ("a.js", "a / b / c", "/→* /→*"),
        (
            "a.py",
            "a = b // c if d is not e and True else f(*g)",
            "//→* is not→is and→or True→False",
        ),
        ("a.py", "[a for a in b if a in c or a not in d]", "in→not in or→and not in→in"),
        ("a.rs", "f(|| t.0, move || 255u8)", "255u8→256u8"),
        ("a.ex", "a |> f(&g/1, &1) <> %{}", ""),
        ("a.sh", "[ $a -lt $((b + c)) ] && rm -f a * b >/dev/null 2>&1", "lt→ge lt→le +→- &&→||"),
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
    assert_eq!(deleted("a.py", python), ["g(a)", "c,", "end = 'x'"]);
    assert_eq!(deleted("a.c", "int f()\n{\n  a = b +\n    c;\n  g();\n};\n"), ["g();"]);
    assert_eq!(deleted("a.rb", "def f\n  xs.each do |x|\n    g x\n  end\nend\n"), ["g x"]);
    assert_eq!(deleted("a.sh", "a/\nb |\nc\ncat <<E\nE\nif a; then\n  d\nfi\n"), ["a/", "d"]);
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
