defmodule :mutare_server do
  @moduledoc """
  A warm VM. It lets `mix test` start the project and load the tests, and then runs them on request.

  Requests and replies are lines of tab-separated fields on standard input, which is a socket.
  """

  @message_ms 500
  # After an overrun, a test whose process was not the one stopped may wait for ever.
  @overrun_ms 100

  @doc "`active` and `steps` are as for `:mutare_runtime.switch/2`, and hold while starting."
  def main([active, steps | app_names]) do
    Process.register(self(), __MODULE__)
    System.argv([])
    channel = open_channel()

    :mutare_runtime.start(fn event ->
      say(channel, [event])
      if event == :overrun, do: send(__MODULE__, :overrun)
    end)

    {:ok, _} = Application.ensure_all_started([:logger, :ex_unit])
    :timer.start()
    {system, held} = {:mutare_state.system(), :mutare_state.holdings()}
    :mutare_runtime.switch(String.to_integer(active), String.to_integer(steps))
    apps = load(Enum.map(app_names, &String.to_atom/1))
    used = String.to_integer(steps) - :mutare_runtime.steps_left()
    :mutare_runtime.switch_off()

    tests = Enum.flat_map(apps, &tests/1)
    for app <- apps, do: say(channel, [:started, app.name, keys(app.hits)])
    say(channel, [:started, "", keys(List.flatten(:mutare_runtime.take_hits()))])
    for test <- tests, do: say(channel, [:test, test.app, test.file, test.module, test.name])
    apps = Map.new(apps, &{&1.name, Map.take(&1, [:name, :folder, :options])})
    state = :mutare_state.capture(system)
    say(channel, [:ready, used, length(:mutare_state.holdings() -- held)])
    serve(channel, apps, targets(tests), state)
  end

  defp open_channel do
    server = self()

    spawn_link(fn ->
      channel = Port.open({:fd, 0, 0}, [:binary, :eof, line: 65_536])
      send(server, {:channel, channel})
      listen(channel, server)
    end)

    receive do: ({:channel, channel} -> channel)
  end

  defp listen(channel, server) do
    receive do
      {^channel, {:data, {:eol, line}}} -> send(server, {:request, String.split(line, "\t")})
      {^channel, :eof} -> :erlang.halt(0, flush: false)
    end

    listen(channel, server)
  end

  defp say(channel, fields), do: Port.command(channel, [Enum.join(fields, "\t"), ?\n])

  defp keys(keys), do: Enum.join(keys, ",")

  defp load(app_names) do
    Application.put_env(:ex_unit, :only_test_ids, MapSet.new())
    Mix.start()
    Mix.CLI.main(~w(test --no-compile --no-deps-check --seed 0 --formatter MutareFormatter))
    # Loading runs `@on_load` functions, which must not be left to whichever test comes first.
    for app <- app_names, module <- Application.spec(app, :modules) || [] do
      Code.ensure_loaded(module)
    end

    # A `mix` that a test starts must not touch the build that all jobs share.
    Enum.each(~w(MIX_BUILD_PATH MIX_DEPS_PATH), &System.delete_env/1)

    for {shell, options} <- received(:settings) do
      Mix.shell(shell)
      Code.compiler_options(options)
    end

    received(:loaded)
  end

  defp received(tag) do
    receive do
      {^tag, value} -> [value | received(tag)]
    after
      0 -> []
    end
  end

  defp tests(app) do
    {include, exclude} = ExUnit.Filters.normalize(app.options[:include], app.options[:exclude])

    for module <- Enum.sort_by(app.modules, &{&1.file, &1.name}),
        test <- Enum.sort_by(module.tests, &{&1.tags.line, &1.name}),
        tags = Map.merge(test.tags, %{test: test.name, module: test.module}),
        ExUnit.Filters.eval(include, exclude, tags, module.tests) == :ok do
      file = one_line(Path.relative_to_cwd(module.file))

      %{
        app: app.name,
        file: file,
        module: inspect(module.name),
        id: {module.name, test.name},
        name: one_line("#{file}: #{inspect(module.name)} #{test.name}")
      }
    end
  end

  defp one_line(text), do: String.replace(text, ["\t", "\n", "\r"], " ")

  # A request names a test, a file, or with `*` the whole suite.
  defp targets(tests) do
    pairs = for test <- tests, target <- [test.name, test.file, "*"], do: {target, test}
    Enum.group_by(pairs, &elem(&1, 0), fn {_, test} -> {test.app, test.id} end)
  end

  defp serve(channel, apps, targets, state) do
    [active, steps, millis, target] = receive do: ({:request, fields} -> fields)
    tests = Map.get(targets, target, [])
    # It may have come after the last test ended.
    receive do: (:overrun -> :ok), after: (0 -> :ok)

    batches =
      for {app, ids} <- Enum.group_by(tests, &elem(&1, 0), &elem(&1, 1)), do: {apps[app], ids}

    :mutare_runtime.switch(String.to_integer(active), String.to_integer(steps))

    {_, monitor} =
      spawn_monitor(fn ->
        exit({:ran, Enum.map(batches, &run(&1, String.to_integer(millis)))})
      end)

    ending = await(monitor, :infinity)
    :mutare_state.settle(state)
    used = String.to_integer(steps) - :mutare_runtime.steps_left()
    :mutare_runtime.switch_off()

    hits = Enum.map(:mutare_runtime.take_hits(), &keys/1)
    failures = Enum.concat(received(:failed))
    status = status(ending, failures)
    message = describe(failures)

    case if(status == :crashed, do: {:changed, :ex_unit}, else: :mutare_state.check(state)) do
      {:same, state} ->
        say(channel, [:done, status, used, ""] ++ hits ++ [message])
        serve(channel, apps, targets, state)

      {:changed, what} ->
        say(channel, [:done, status, used, what] ++ hits ++ [message])
        Process.sleep(:infinity)
    end
  end

  defp run({app, ids}, millis) do
    own = [only_test_ids: MapSet.new(ids), failures_manifest_path: nil, max_failures: 1]
    own = [timeout: min(app.options[:timeout], millis)] ++ own
    Application.put_all_env(ex_unit: Keyword.merge(app.options, own))
    run = fn _ -> ids |> Enum.map(&elem(&1, 0)) |> Enum.uniq() |> ExUnit.run() end

    if Mix.Project.umbrella?(),
      do: Mix.Project.in_project(app.name, app.folder, run),
      else: run.(nil)
  end

  defp await(monitor, patience) do
    receive do
      {:DOWN, ^monitor, _, _, reason} -> reason
      :overrun -> await(monitor, @overrun_ms)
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

    case await(monitor, @message_ms) do
      {:text, text} -> text |> binary_slice(0, 4000) |> String.replace("\n", "\v")
      _ -> Process.exit(pid, :kill) && ""
    end
  end
end
