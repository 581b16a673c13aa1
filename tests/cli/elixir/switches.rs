//! A mutant behind a switch does what its plain edit does.

use super::{fixture, small};
use crate::support::table;
use crate::tools;

#[test]
fn each_operator_has_its_verdicts_however_the_work_is_split() {
    let Some(scratch) = fixture("elixir_operators") else { return };
    let before = scratch.files("project");
    scratch.mutare("run project --jobs 1").exits(0);
    insta::assert_snapshot!("operators", table(&scratch.report("mutare.out")));
    assert_eq!(scratch.files("project"), before);

    scratch.mutare("plan project --store store --shards 2 --sandbox planner").exits(0);
    for shard in 1..=2 {
        scratch
            .mutare(&format!("work project --store store --shard {shard}/2 --sandbox w"))
            .exits(0);
    }
    scratch.reduce("store --out split").exits(0);
    scratch.assert_same_report("mutare.out", "split");
}

#[test]
fn a_switch_changes_no_binding_order_macro_clause_or_line() {
    let Some(scratch) = fixture("elixir_switches") else { return };
    scratch.mutare("run project").exits(0);
    insta::assert_snapshot!("switches", table(&scratch.report("mutare.out")));
}

#[test]
fn hooks_quotes_and_the_compilers_own_calls_see_what_the_plain_edit_would_show_them() {
    let Some(scratch) = fixture("elixir_heads") else { return };
    scratch.mutare("run project --jobs 1").exits(0);
    assert_eq!(
        table(&scratch.report("mutare.out")),
        "lib/heads.ex:2:45 atom `:ok` -> `:error` survived\n\
         lib/heads.ex:4:29 atom `:ok` -> `:error` unviable\n\
         lib/heads.ex:10:5 clause `defp unviable_alone, do: :new` -> `` unviable\n\
         lib/heads.ex:12:5 clause `defp unviable_alone, do: :old` -> `` excluded not_compiled\n\
         lib/heads.ex:17:62 atom `:ok` -> `:error` unviable\n\
         lib/tagged.ex:6:8 atom `:seen` -> `:mutare` killed\n\
         lib/tagged.ex:7:47 atom `:ok` -> `:error` survived\n\
         lib/tagging.ex:5:47 atom `:tag` -> `:mutare` killed\n\
         lib/tagging.ex:6:38 atom `:clauses` -> `:mutare` killed\n\
         lib/tagging.ex:10:50 atom `:clauses` -> `:mutare` unviable\n"
    );
}

#[test]
fn a_mutant_that_does_not_compile_is_unviable_and_its_neighbours_are_measured() {
    let Some(_) = tools::find("mix") else { return };
    let code = "import Bitwise, only: [&&&: 2]\r\ndef both(a, b) do\r\n  a &&&\r\n    b\r\nend";
    let scratch = small(code, "assert Subject.both(3, 1) == 1");
    scratch.mutare("run project --jobs 1").exits(0);
    assert_eq!(
        table(&scratch.report("mutare.out")),
        "lib/subject.ex:4:3 return_value `a &&& b` -> `nil` killed\n\
         lib/subject.ex:4:5 bitwise `&&&` -> `|||` unviable\n"
    );
}

#[test]
fn clauses_that_are_not_adjacent_keep_their_order() {
    let Some(_) = tools::find("mix") else { return };
    let code = "def f(:ok), do: :first\ndef g, do: :between\ndef f(_), do: :last";
    let scratch = small(code, "assert Subject.f(:ok) == :first\nSubject.f(:other)");
    scratch.mutare("run project --jobs 1").exits(0);
    assert_eq!(
        table(&scratch.report("mutare.out")),
        "lib/subject.ex:2:1 clause `def f(:ok), do: :first` -> `` killed\n\
         lib/subject.ex:2:7 atom `:ok` -> `:error` killed\n\
         lib/subject.ex:2:17 return_value `:first` -> `nil` killed\n\
         lib/subject.ex:3:12 return_value `:between` -> `nil` no_coverage\n\
         lib/subject.ex:4:1 clause `def f(_), do: :last` -> `` killed\n\
         lib/subject.ex:4:15 return_value `:last` -> `nil` survived\n"
    );
}
