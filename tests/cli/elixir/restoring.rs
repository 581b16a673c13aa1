//! What a test leaves in a VM is put back, or costs the VM.

use super::{count, fixture, only_mutant, small};
use crate::support::table;
use crate::tools;

#[test]
fn what_servers_tables_and_timers_hold_is_put_back() {
    let Some(scratch) = fixture("elixir_residents") else { return };
    let ran = scratch.mutare("run project --jobs 1 -v").exits(0);
    let report = scratch.report("mutare.out");
    assert_eq!(report["totals"]["killed"], 12, "{}", table(&report));
    // There are some 250 runs of a test. On a busy machine, the pool may not rest when it is read.
    assert!(count(&ran, "starting a VM") <= 6, "{}", ran.stderr);
}

#[test]
fn a_process_that_is_no_server_and_has_changed_costs_the_vm() {
    let Some(_) = tools::find("mix") else { return };
    let test = "send(Kept, {self(), Subject.answer()})\nassert_receive kept, 5000\nassert kept";
    let scratch = small("def answer, do: true", test);
    let helper = "defmodule Kept do\ndef loop(old) do\nreceive do {pid, new} ->\n\
                  loop(send(pid, if(old == nil, do: new, else: old))) end\nend\nend\n\
                  Process.register(spawn(Kept, :loop, [nil]), Kept)\nExUnit.start()";
    scratch.write("project/test/test_helper.exs", helper);
    scratch.mutare("run project --jobs 1 -v").exits(0).says("test it` changed the process Kept");
    assert_eq!(only_mutant(&scratch.report("mutare.out"), "answer")["verdict"], "killed");
}

#[test]
fn a_test_that_restoring_breaks_gets_a_new_vm_each_time() {
    let Some(_) = tools::find("mix") else { return };
    // The agent counts what it has sent, and the other side of its port must agree.
    let test = "assert Agent.get_and_update(Client, fn {port, sent} ->\n\
                Port.command(port, \"\\n\")\n\
                receive do {^port, {:data, seen}} -> {seen == ~c\"#{sent + 1}\", {port, sent + 1}} end\n\
                end)\nSubject.answer()";
    let scratch = small("def answer, do: true", test);
    let helper = "counter = \"n=0; while read -r _; do n=$((n+1)); printf $n; done\"\n\
                  open = fn -> {Port.open({:spawn_executable, \"/bin/sh\"}, args: [\"-c\", counter]), 0} end\n\
                  Agent.start(open, name: Client)\nExUnit.start()";
    scratch.write("project/test/test_helper.exs", helper);
    let ran = scratch.mutare("run project --jobs 1").exits(0);
    assert_eq!(only_mutant(&scratch.report("mutare.out"), "answer")["verdict"], "survived");
    assert!(!ran.stderr.contains("flaky"), "{}", ran.stderr);
}

#[test]
fn what_the_kernel_keeps_for_a_server_costs_the_vm() {
    let Some(_) = tools::find("mix") else { return };
    let code = "def lead, do: :global.register_name(:leader, self())";
    let test = "Agent.get(Kept, fn _ -> Subject.lead() end)\n\
                assert is_pid(:global.whereis_name(:leader))";
    let scratch = small(code, test);
    let helper = "Agent.start(fn -> nil end, name: Kept)\nExUnit.start()";
    scratch.write("project/test/test_helper.exs", helper);
    scratch.write("project/mutare.toml", "operators = ['return_value']");
    scratch.mutare("run project --jobs 1 -v").exits(0).says("changed the process Kept");
    assert_eq!(only_mutant(&scratch.report("mutare.out"), "lead")["verdict"], "killed");
}

#[test]
fn a_child_that_started_with_a_mutant_on_is_restarted_with_it() {
    let Some(_) = tools::find("mix") else { return };
    // Only the link to its watcher, which is no part of the VM's state, shows the mutant.
    let test = "Agent.get(Kept, fn _ -> [_] = Process.info(self(), :monitors) |> elem(1) end)";
    let scratch = small("def watches?, do: true", test);
    let helper = "init = fn -> Subject.watches?() && Process.monitor(:logger); nil end\n\
                  child = %{id: Kept, start: {Agent, :start_link, [init, [name: Kept]]}}\n\
                  Supervisor.start_link([child], strategy: :one_for_one)\nExUnit.start()";
    scratch.write("project/test/test_helper.exs", helper);
    scratch.mutare("run project --jobs 1").exits(0);
    assert_eq!(only_mutant(&scratch.report("mutare.out"), "watches?")["verdict"], "killed");
}
