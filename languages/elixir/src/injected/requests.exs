defmodule :mutare_requests do
  @moduledoc "What `:mutare_server` does on request: running tests, or recompiling a test file."

  import :mutare_apps, only: [received: 1]

  @message_ms 500
  # After an overrun, a test whose process was not the one stopped may wait for ever.
  @overrun_ms 100
  @compiler_overrun_ms 5000

  @doc "The status, any change that rules out using the VM again, and the server's new state."
  @spec answer(String.t(), map, [:mutare_apps.test()], integer, timeout) :: {atom, term, map}
  def answer("run", vm, tests, active, millis) do
    batches = batches(vm, tests, active)

    job = fn ->
      results = Enum.map(batches, &run(&1, millis))

      # What a test casts or spawns, and does not wait for, must be recorded on a busy machine too.
      # It may also be the only code to reach the mutant.
      if active < 0 or (active > 0 and not :mutare_runtime.fired?()),
        do: :mutare_processes.await_idle()

      results
    end

    ending = supervise(vm, @overrun_ms, job)
    failures = Enum.concat(received(:failed))
    send(self(), {:failed, failures})
    status = status(ending, failures)
    {status, if(status == :crashed, do: "ExUnit"), vm}
  end

  def answer("lend", vm, tests, active, millis) do
    run_all = fn tests ->
      Enum.all?(batches(vm, tests, active), &(run(&1, millis).failures == 0))
    end

    ending =
      supervise(vm, @overrun_ms, fn ->
        :mutare_borrowing.lenders(Map.values(vm.apps), tests, run_all)
      end)

    received(:failed)

    case ending do
      {:ran, files} ->
        Enum.each(files, &:mutare_channel.say(vm.channel, [:lends, &1]))
        {:passed, nil, vm}

      _ ->
        {:crashed, "ExUnit", vm}
    end
  end

  def answer("compile", vm, [%{app: name, file: label} | _] = tests, active, _millis) do
    app = vm.apps[name]
    {file, modules} = Enum.find(app.shelf.apart, &(:mutare_apps.label(elem(&1, 0)) == label))
    original = Map.take(app.shelf.beams, modules)
    :mutare_files.install(app.namesakes)
    unmutated? = active == 0

    compile = fn ->
      result = :mutare_files.compile(app.shelf, file, unmutated? or :mutare_backend.first?(file))
      # This run executes no test. It lists the tests, and takes them off ExUnit's list.
      ExUnit.run()
      result
    end

    ending =
      supervise(vm, @compiler_overrun_ms, fn ->
        :mutare_apps.within(app, [], :infinity, compile)
      end)

    found = Enum.flat_map(received(:loaded), &:mutare_apps.tests(&1.modules, app))
    received(:settings)
    vm = %{vm | state: :mutare_state.disregard(vm.state, modules)}

    case ending do
      {:ran, {:ok, beams}} ->
        same? = found == tests and Enum.sort(Map.keys(beams)) == Enum.sort(modules)
        settings = :mutare_state.reconfigured?(vm.state) && "a setting"
        change = if same?, do: settings, else: "the list of tests"
        kept = if unmutated?, do: beams, else: %{}
        vm = update_in(vm.apps[name].shelf.beams, &Map.merge(&1, kept))
        {:passed, change, put_in(vm.apps[name].versions[file], {active, beams})}

      {:ran, :error} ->
        :mutare_files.install(original)
        {:failed, nil, put_in(vm.apps[name].versions[file], {0, original})}

      _ ->
        {:crashed, "the compiler", vm}
    end
  end

  defp batches(vm, tests, active) do
    for {name, ids} <- Enum.group_by(tests, & &1.app, & &1.id), app = vm.apps[name] do
      {Map.take(app, [:name, :folder, :options]), :mutare_apps.beams(app, active), ids}
    end
  end

  defp run({app, beams, ids}, millis) do
    :mutare_files.install(beams)
    modules = ids |> Enum.map(&elem(&1, 0)) |> Enum.uniq()
    :mutare_apps.within(app, ids, millis, fn -> ExUnit.run(modules) end)
  end

  defp supervise(vm, after_overrun, job) do
    {_, monitor} = spawn_monitor(fn -> exit({:ran, job.()}) end)
    ending = await(monitor, :infinity, after_overrun)
    :mutare_state.settle(vm.state)
    ending
  end

  defp await(monitor, patience, after_overrun) do
    receive do
      {:DOWN, ^monitor, _, _, reason} -> reason
      :overrun -> await(monitor, after_overrun, after_overrun)
    after
      patience -> :abandoned
    end
  end

  defp status({:ran, results}, failures) do
    cond do
      Enum.any?(failures, &match?({:error, %ExUnit.TimeoutError{}, _}, &1)) -> :late
      failures != [] or Enum.any?(results, &(&1.failures > 0)) -> :failed
      Enum.all?(results, &(&1.total > 0)) -> :passed
      true -> :crashed
    end
  end

  defp status(_ending, _failures), do: :crashed

  @doc "The first failure, on one line."
  @spec describe([tuple]) :: String.t()
  def describe([]), do: ""

  # Printing a value runs the project's code, on data that a mutant made.
  def describe([{kind, reason, stack} | _]) do
    format = fn -> exit({:text, Exception.format(kind, reason, stack)}) end
    {pid, monitor} = spawn_monitor(format)

    case await(monitor, @message_ms, @overrun_ms) do
      {:text, text} -> text |> binary_slice(0, 4000) |> String.replace("\n", "\v")
      _ -> Process.exit(pid, :kill) && ""
    end
  end
end
