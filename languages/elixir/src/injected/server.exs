defmodule :mutare_server do
  @moduledoc """
  A warm VM. On request it lets `mix test` start the project and load the tests, runs tests, and
  stops the project again.
  """

  import :mutare_apps, only: [received: 1]
  import :mutare_channel, only: [say: 2]

  @doc """
  If `source` is `"plain"`, each start compiles the project. Otherwise it is the metamutant.
  `lifetime` is `"restarts"` if there may be more than one start.
  """
  @spec main([String.t()]) :: no_return
  def main([source, lifetime | app_names]) do
    Process.register(self(), __MODULE__)
    System.argv([])
    :mutare_random.install()
    channel = :mutare_channel.open()

    :mutare_runtime.start(fn event ->
      say(channel, [event])
      if event == :overrun, do: send(__MODULE__, :overrun)
    end)

    :timer.start()
    :mutare_backend.start()
    :mutare_timers.start()
    :mutare_loading.watch()
    {system, held} = {:mutare_snapshot.first(), :mutare_state.holdings()}
    if source == "plain", do: :mutare_project.load_dependencies(), else: :mutare_project.load()
    blank = :mutare_blank.capture(system)
    say(channel, [:same])

    serve(%{
      channel: channel,
      plain?: source == "plain",
      names: Enum.map(app_names, &String.to_atom/1),
      build: Mix.Project.build_path(),
      restarts?: lifetime == "restarts",
      requests: nil,
      system: system,
      held: held,
      blank: blank,
      kept: [],
      starter: nil,
      apps: %{},
      targets: %{},
      state: nil,
      mode: :restore,
      at_start: 0
    })
  end

  defp serve(vm), do: receive(do: ({:request, fields} -> serve(answer(vm, fields))))

  defp answer(vm, ["drop", name]), do: update_in(vm.targets["*"], &(&1 -- vm.targets[name]))
  defp answer(vm, ["compare"]), do: %{vm | mode: :compare}
  defp answer(vm, ["keep", file]), do: update_in(vm.kept, &[file | &1])

  # `active` and `steps` are as for `:mutare_runtime.switch/2`. A plain edit's key finds no switch.
  defp answer(vm, ["start", active, steps]) do
    {active, steps} = {String.to_integer(active), String.to_integer(steps)}
    known = Map.new(vm.apps, fn {name, app} -> {name, :mutare_apps.keep(app, vm.kept)} end)
    {starter, system} = :mutare_snapshot.overlook(vm.system, &:mutare_starter.spawn/0)
    vm = %{vm | starter: starter, kept: [], at_start: max(active, 0)}
    footprint = if active < 0, do: fn -> :mutare_state.footprint(system) end

    load = fn -> :mutare_apps.load(starter, vm.names, known, footprint) end

    with {:ok, _} <- {compile(vm), nil},
         :mutare_runtime.switch(active, steps),
         :mutare_runtime.watch_marks(),
         {{:ok, apps}, requests} <- :mutare_loading.requests(load) do
      started(compare(vm, requests), apps, system, steps - :mutare_runtime.steps_left())
    else
      {{:error, message}, _} ->
        :mutare_runtime.switch_off()
        :mutare_runtime.take_marks()
        IO.puts(:stderr, message)
        say(vm.channel, [:failed])
        vm
    end
  end

  defp answer(vm, ["stop"]) do
    :mutare_starter.stop(vm.starter)
    kept = for {_, app} <- vm.apps, {_, modules} <- app.shelf.apart, it <- modules, do: it
    stale = if vm.plain?, do: :mutare_project.own_modules(vm.build, vm.names), else: []

    case :mutare_blank.return(vm.blank, kept, stale) do
      {:ok, blank} ->
        Enum.each([:loaded, :settings, :failed], &received/1)
        :mutare_runtime.take_hits()
        say(vm.channel, [:same])
        %{vm | blank: blank}

      changed ->
        report(vm, changed)
    end
  end

  defp answer(vm, [verb, active, steps, millis, target]) do
    [active, steps, millis] = Enum.map([active, steps, millis], &String.to_integer/1)
    tests = Map.get(vm.targets, target, [])
    # Drop an `:overrun` that came after the last test ended.
    receive do: (:overrun -> :ok), after: (0 -> :ok)

    :mutare_runtime.switch(active, steps)
    :mutare_runtime.watch_marks()
    {status, change, vm} = :mutare_requests.answer(verb, vm, tests, active, millis)
    used = steps - :mutare_runtime.steps_left()
    :mutare_runtime.switch_off()
    say(vm.channel, [:entered, :mutare_runtime.take_marks()])

    report =
      :mutare_runtime.take_hits() ++ [:mutare_requests.describe(Enum.concat(received(:failed)))]

    # The result comes first, so that nothing which the check meets can change it.
    say(vm.channel, [:done, status, used] ++ report)
    # What a compile leaves is meant for the tests, so it cannot just be undone.
    mode = if verb == "compile", do: :compare, else: vm.mode

    # A child that is restarted must come up as it first did.
    :mutare_runtime.switch(vm.at_start)

    checked =
      if change, do: {:changed, change}, else: :mutare_state.check(vm.state, mode)

    :mutare_runtime.switch_off()

    case checked do
      {:changed, _} ->
        report(vm, checked)

      {how, state} ->
        say(vm.channel, [how])
        %{vm | state: state}
    end
  end

  defp compile(%{plain?: false}), do: :ok

  defp compile(vm) do
    say(vm.channel, [:compiling])
    compile = fn -> :mutare_project.compile([]) or exit({:shutdown, 1}) end
    run = fn -> :mutare_starter.run(vm.starter, compile) end

    with :ok <- if(vm.restarts?, do: :mutare_backend.hurry(vm.apps == %{}, run), else: run.()) do
      say(vm.channel, [:fired])
      :ok
    end
  end

  # A module that the project no longer asks for is loaded all the same, unlike in a new VM.
  defp compare(%{requests: nil} = vm, requests) do
    own = MapSet.new(Enum.flat_map(vm.names, &(Application.spec(&1, :modules) || [])))
    %{vm | requests: Enum.filter(requests, &(elem(&1, 0) in own))}
  end

  defp compare(vm, requests) do
    if vm.requests -- requests != [], do: say(vm.channel, [:preloaded])
    vm
  end

  defp started(vm, apps, system, steps) do
    :mutare_runtime.switch_off()
    say(vm.channel, [:entered, :mutare_runtime.take_marks()])
    :mutare_starter.tie(vm.starter)
    Enum.each(apps, &introduce(&1, vm.channel))
    say(vm.channel, [:started, "", List.flatten(:mutare_runtime.take_hits())])
    varying = Enum.flat_map(apps, &Map.keys(:mutare_apps.beams(&1, 0)))
    held = :mutare_state.holdings() -- vm.held
    state = system |> :mutare_state.capture(held != []) |> :mutare_state.disregard(varying)
    say(vm.channel, [:ready, steps, length(held)])
    targets = targets(Enum.flat_map(apps, & &1.tests))
    %{vm | apps: Map.new(apps, &{&1.name, &1}), targets: targets, state: state}
  end

  defp report(vm, {:changed, what}) do
    say(vm.channel, [:changed, :mutare_apps.one_line(what)])
    vm
  end

  defp introduce(app, channel) do
    apart = :mutare_apps.apart(app)
    say(channel, [:started, app.name, Enum.concat(Map.values(Map.drop(app.hits, apart)))])

    for file <- apart do
      bytes = Enum.sum(for m <- app.shelf.apart[file], do: byte_size(elem(app.shelf.beams[m], 1)))
      say(channel, [:compiled, app.name, :mutare_apps.label(file), bytes, app.hits[file] || []])
    end

    for test <- app.tests, do: say(channel, [:test, test.app, test.file, test.module, test.name])
  end

  # A request names a test, a file, or with `*` the whole suite.
  defp targets(tests) do
    pairs = for test <- tests, target <- [test.name, test.file, "*"], do: {target, test}
    Enum.group_by(pairs, &elem(&1, 0), &elem(&1, 1))
  end
end
