defmodule :mutare_server do
  @moduledoc """
  A warm VM. It lets `mix test` start the project and load the tests. Then it takes requests,
  until one leaves the VM changed.
  """

  import :mutare_apps, only: [received: 1]
  import :mutare_channel, only: [say: 2]

  @doc """
  `active` and `steps` are as for `:mutare_runtime.switch/2`, and hold at start-up. If `active` is
  `"edit"`, the project is plain source, and is compiled first.
  """
  @spec main([String.t()]) :: no_return
  def main([active, steps | app_names]) do
    Process.register(self(), __MODULE__)
    System.argv([])
    :mutare_random.install()
    channel = :mutare_channel.open()

    :mutare_runtime.start(fn event ->
      say(channel, [event])
      if event == :overrun, do: send(__MODULE__, :overrun)
    end)

    {:ok, _} = Application.ensure_all_started([:logger, :ex_unit])
    :timer.start()
    :mutare_backend.start()
    :mutare_timers.start()
    {system, held} = {:mutare_snapshot.first(), :mutare_state.holdings()}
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
    held = :mutare_state.holdings() -- held
    state = system |> :mutare_state.capture(held != []) |> :mutare_state.disregard(namesakes)
    say(channel, [:ready, used, length(held)])

    serve(%{
      channel: channel,
      apps: Map.new(apps, &{&1.name, &1}),
      targets: targets(Enum.flat_map(apps, & &1.tests)),
      state: state,
      mode: :restore,
      at_start: max(active, 0)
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

      {:request, ["compare"]} ->
        serve(%{vm | mode: :compare})

      {:request, fields} ->
        serve(vm, fields)
    end
  end

  defp serve(vm, [verb, active, steps, millis, target]) do
    [active, steps, millis] = Enum.map([active, steps, millis], &String.to_integer/1)
    tests = Map.get(vm.targets, target, [])
    # Drop an `:overrun` that came after the last test ended.
    receive do: (:overrun -> :ok), after: (0 -> :ok)

    :mutare_runtime.switch(active, steps)
    {status, change, vm} = :mutare_requests.answer(verb, vm, tests, active, millis)
    used = steps - :mutare_runtime.steps_left()
    :mutare_runtime.switch_off()

    report =
      :mutare_runtime.take_hits() ++ [:mutare_requests.describe(Enum.concat(received(:failed)))]

    # The result comes first, so that nothing which the check meets can change it.
    say(vm.channel, [:done, status, used] ++ report)
    # What a compile leaves is meant for the tests, so it cannot just be undone.
    mode = if verb == "compile", do: :compare, else: vm.mode

    # A child that is restarted must come up as it first did.
    :mutare_runtime.switch(vm.at_start)
    checked = if change, do: {:changed, change}, else: :mutare_state.check(vm.state, mode)
    :mutare_runtime.switch_off()

    case checked do
      {:changed, what} ->
        say(vm.channel, [:changed, :mutare_apps.one_line(what)])
        Process.sleep(:infinity)

      {how, state} ->
        say(vm.channel, [how])
        serve(%{vm | state: state})
    end
  end
end
