defmodule :mutare_server do
  @moduledoc """
  A warm VM. It lets `mix test` start the project and load the tests. Then, on request, it runs
  them or compiles one of their files again.
  """

  import :mutare_apps, only: [received: 1]
  import :mutare_channel, only: [say: 2]

  @message_ms 500
  # After an overrun, a test whose process was not the one stopped may wait for ever.
  @overrun_ms 100
  @compiler_overrun_ms 5000

  @doc """
  `active` and `steps` are as for `:mutare_runtime.switch/2`, and hold while starting. If `active` is
  `"edit"`, the project is plain source, and is compiled first.
  """
  @spec main([String.t()]) :: no_return
  def main([active, steps | app_names]) do
    Process.register(self(), __MODULE__)
    System.argv([])
    channel = :mutare_channel.open()

    :mutare_runtime.start(fn event ->
      say(channel, [event])
      if event == :overrun, do: send(__MODULE__, :overrun)
    end)

    {:ok, _} = Application.ensure_all_started([:logger, :ex_unit])
    :timer.start()
    :mutare_backend.start()
    {system, held} = {:mutare_state.system(), :mutare_state.holdings()}
    if active == "edit", do: compile(channel), else: :mutare_project.load()
    active = if active == "edit", do: 0, else: String.to_integer(active)
    steps = String.to_integer(steps)
    :mutare_runtime.switch(active, steps)
    footprint = if active < 0, do: fn -> :mutare_state.footprint(system) end
    apps = :mutare_apps.load(Enum.map(app_names, &String.to_atom/1), footprint)
    used = steps - :mutare_runtime.steps_left()
    :mutare_runtime.switch_off()

    Enum.each(apps, &introduce(&1, channel))
    say(channel, [:started, "", List.flatten(:mutare_runtime.take_hits())])
    namesakes = Enum.flat_map(apps, &Map.keys(&1.namesakes))
    state = system |> :mutare_state.capture() |> :mutare_state.disregard(namesakes)
    say(channel, [:ready, used, length(:mutare_state.holdings() -- held)])

    serve(%{
      channel: channel,
      apps: Map.new(apps, &{&1.name, &1}),
      targets: targets(Enum.flat_map(apps, & &1.tests)),
      state: state
    })
  end

  defp compile(channel) do
    Mix.start()
    say(channel, [:compiling])
    if not :mutare_project.compile([]), do: System.halt(1)
    say(channel, [:fired])
  end

  defp introduce(app, channel) do
    {compiled, others} = Map.split(app.hits, :mutare_apps.apart(app))
    say(channel, [:started, app.name, Enum.concat(Map.values(others))])

    for {file, keys} <- compiled do
      bytes = Enum.sum(for m <- app.shelf.apart[file], do: byte_size(elem(app.shelf.beams[m], 1)))
      say(channel, [:compiled, app.name, :mutare_apps.label(file), bytes, keys])
    end

    for test <- app.tests, do: say(channel, [:test, test.app, test.file, test.module, test.name])
  end

  # A request names a test, a file, or with `*` the whole suite.
  defp targets(tests) do
    pairs = for test <- tests, target <- [test.name, test.file, "*"], do: {target, test}
    Enum.group_by(pairs, &elem(&1, 0), &elem(&1, 1))
  end

  defp serve(vm) do
    receive do
      {:request, ["drop", name]} ->
        serve(update_in(vm.targets["*"], &(&1 -- vm.targets[name])))

      {:request, fields} ->
        serve(vm, fields)
    end
  end

  defp serve(vm, [verb, active, steps, millis, target]) do
    [active, steps, millis] = Enum.map([active, steps, millis], &String.to_integer/1)
    tests = Map.get(vm.targets, target, [])
    # It may have come after the last test ended.
    receive do: (:overrun -> :ok), after: (0 -> :ok)

    :mutare_runtime.switch(active, steps)
    {status, change, vm} = answer(verb, vm, tests, active, millis)
    used = steps - :mutare_runtime.steps_left()
    :mutare_runtime.switch_off()

    report = :mutare_runtime.take_hits() ++ [describe(Enum.concat(received(:failed)))]

    case if(change, do: {:changed, change}, else: :mutare_state.check(vm.state)) do
      {:same, state} ->
        say(vm.channel, [:done, status, used, ""] ++ report)
        serve(%{vm | state: state})

      {:changed, what} ->
        say(vm.channel, [:done, status, used, what] ++ report)
        Process.sleep(:infinity)
    end
  end

  defp answer("run", vm, tests, active, millis) do
    batches =
      for {name, ids} <- Enum.group_by(tests, & &1.app, & &1.id), app = vm.apps[name] do
        {Map.take(app, [:name, :folder, :options]), :mutare_apps.beams(app, active), ids}
      end

    job = fn ->
      results = Enum.map(batches, &run(&1, millis))

      # What a test casts or spawns, and does not wait for, must be recorded on a busy machine too.
      if active < 0, do: :mutare_state.await_idle()
      results
    end

    ending = supervise(vm, @overrun_ms, job)
    failures = Enum.concat(received(:failed))
    send(self(), {:failed, failures})
    status = status(ending, failures)
    {status, if(status == :crashed, do: :ex_unit), vm}
  end

  defp answer("compile", vm, [%{app: name, file: label} | _] = tests, active, _millis) do
    app = vm.apps[name]
    {file, modules} = Enum.find(app.shelf.apart, &(:mutare_apps.label(elem(&1, 0)) == label))
    original = Map.take(app.shelf.beams, modules)
    :mutare_files.install(app.namesakes)

    compile = fn ->
      result = :mutare_files.compile(app.shelf, file, active == 0)
      # This runs no test. It tells which there are, and takes them off ExUnit's list.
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
        change = if same?, do: :mutare_state.reconfigured?(vm.state) && :settings, else: :tests
        kept = if active == 0, do: beams, else: %{}
        vm = update_in(vm.apps[name].shelf.beams, &Map.merge(&1, kept))
        {:passed, change, put_in(vm.apps[name].versions[file], {active, beams})}

      {:ran, :error} ->
        :mutare_files.install(original)
        {:failed, nil, put_in(vm.apps[name].versions[file], {0, original})}

      _ ->
        {:crashed, :compiler, vm}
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

  defp describe([]), do: ""

  # Printing a value runs the project's code, on data that a mutant made.
  defp describe([{kind, reason, stack} | _]) do
    format = fn -> exit({:text, Exception.format(kind, reason, stack)}) end
    {pid, monitor} = spawn_monitor(format)

    case await(monitor, @message_ms, @overrun_ms) do
      {:text, text} -> text |> binary_slice(0, 4000) |> String.replace("\n", "\v")
      _ -> Process.exit(pid, :kill) && ""
    end
  end
end
