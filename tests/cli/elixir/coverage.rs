//! Coverage dimensions. Each expectation is worked out from the fixture's source and its calls.

use super::{fixture, manifest, small};
use crate::coverage::{calls_and_traps, sightings};
use crate::tools;

#[test]
fn points_are_exact_and_the_same_for_any_split() {
    let Some(scratch) = fixture("elixir_points") else { return };
    for shard in 1..=2 {
        scratch.mutare(&format!("run project --shard {shard}/2 --store parts/{shard}")).exits(0);
    }
    scratch.reduce("parts --out split").exits(0);
    let expected = "\
P.Early.run_by_the_compiler/1 f:i s:i
P.arms/1 f:+ s:++- a:+-
P.clauses/1 f:+ s:--+ a:--+
P.closure_never_called/1 f:+ s:+-
P.conditions/2 f:+ s:+--+ a:--+ d:-+-+ c:-+-+ m:--
P.default/2 f:+ s:+ d:-+ c:-+ m:-
P.diamond/3 f:+ s:++ d:++ c:+++++- m:(T-T FF-)(FTT FF-)-
P.filter/1 f:+ s:++ d:++ c:++ m:(T F)
P.never_called/1 f:- s:-
P.not_compiled/1 f:c s:c
P.short_circuit/2 f:+ s:+ d:-+ c:-+-- m:--
P.stopped_by_a_raise/1 f:+ s:+-+ a:+
P.tail_call/2 f:+ s:+ d:-+ c:-+ m:-
";
    assert_eq!(sightings(&scratch.report("split")), expected);
    scratch.mutare("audit split/report.cbor project --sample 1").exits(0);
}

#[test]
fn no_mark_stays_where_a_dependencys_macro_would_read_it() {
    if tools::find("mix").is_none() {
        return;
    }
    let scratch = small(
        "import Quoting\ndef quoted(a, b), do: text(a and b)",
        r#"assert Subject.quoted(1, 2) == "a and b""#,
    );
    scratch.write("project/mix.exs", manifest("subject", r#"{:quoting, path: "quoting"}"#));
    scratch.write("project/quoting/mix.exs", manifest("quoting", ""));
    let quoting = "defmodule Quoting do\ndefmacro text(code), do: Macro.to_string(code)\nend\n";
    scratch.write("project/quoting/lib/quoting.ex", quoting);
    scratch.mutare("run project").exits(0);
    let expected = "Subject.quoted/2 f:+ s:+ d:ii c:iiii m:ii\n";
    assert_eq!(sightings(&scratch.report("mutare.out")), expected);
}

#[test]
fn a_mark_that_breaks_the_build_is_dropped() {
    if tools::find("mix").is_none() {
        return;
    }
    // The hook is no macro, and it demands a bare variable as the body.
    let scratch = small(
        "def other(a), do: a\n@on_definition Strict\ndef bare(a), do: a",
        "assert Subject.bare(1) == Subject.other(1)",
    );
    let hook = "def __on_definition__(_, _, :bare, _, _, do: {:a, _, nil}), do: :ok";
    scratch.write("project/lib/strict.ex", format!("defmodule Strict do\n{hook}\nend\n"));
    scratch.write("project/mutare.toml", "operators = [\"integer\"]\n");
    scratch.mutare("run project --exclude strict.ex").exits(0);
    let expected = "Subject.bare/1 f:i s:i\nSubject.other/1 f:+ s:+\n";
    assert_eq!(sightings(&scratch.report("mutare.out")), expected);
}

#[test]
fn calls_and_traps_are_exact_and_the_same_for_any_split() {
    if tools::find("mix").is_none() {
        return;
    }
    let scratch = small(
        "def stop(a), do: throw(a)
         def argument(a), do: max(abs(a), stop(a))
         def keyword(a), do: inspect(a, limit: stop(a))
         def pipe(a), do: a |> abs() |> stop() |> Integer.to_string()
         def later(a), do: {stop(a), abs(a)}
         def field(a), do: a.b || Map.keys(a)
         def guarded(a), do: a || raise(\"no\")
         def message(a), do: raise(\"#{stop(a)}\")
         def tail(0), do: Process.info(self(), :stack_size)
         def tail(n), do: tail(abs(n) - 1)",
        "for name <- [:argument, :keyword, :pipe, :later, :message], do: catch_throw(apply(Subject, name, [1]))
         Subject.guarded(Subject.field(%{b: 1}))
         assert {_, words} = Subject.tail(10_000)
         assert words < 1000",
    );
    scratch.write("project/mutare.toml", "operators = [\"logical\"]\n");
    scratch.mutare("run project --out whole").exits(0).prints("1 of 3 to fail");
    let expected = "\
Subject.argument/1 c:-++
Subject.field/1 c:-
Subject.guarded/1 t:-
Subject.keyword/1 c:-+
Subject.later/1 c:+-
Subject.message/1 t:-
Subject.pipe/1 c:++-
Subject.stop/1 t:+
Subject.tail/1 c:++++
";
    assert_eq!(calls_and_traps(&scratch.report("whole")), expected);
    for shard in 1..=2 {
        scratch.mutare(&format!("run project --shard {shard}/2 --store parts/{shard}")).exits(0);
    }
    scratch.reduce("parts --out split").exits(0);
    scratch.assert_same_report("whole", "split");
}
