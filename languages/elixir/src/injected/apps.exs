defmodule :mutare_apps do
  @moduledoc "The apps of the project: loading their tests through `mix test`, and running them."

  @type test :: %{app: atom, file: String.t(), module: String.t(), id: id, name: String.t()}
  @type id :: {module, atom}
  @type t :: map

  @doc """
  The project must be loaded. `known` has what `keep/2` left of each app's last start, and
  `footprint` is as for `:mutare_files.watch/1`.
  """
  @spec load(pid, [atom], %{atom => t}, (-> map) | nil) :: {:ok, [t]} | {:error, String.t()}
  def load(starter, names, known, footprint) do
    Application.put_env(:ex_unit, :only_test_ids, MapSet.new())
    for {_, app} <- known, do: :mutare_files.skip(app.shelf)
    :mutare_files.watch(footprint)
    start = fn -> :mutare_starter.run(starter, fn -> start(names) end) end

    result =
      if known == %{},
        do: start.(),
        else: :mutare_backend.hurry(:mutare_backend.first?(:restart), start)

    :mutare_files.unwatch()

    with :ok <- result do
      for {shell, options} <- received(:settings) do
        Mix.shell(shell)
        Code.compiler_options(options)
      end

      :mutare_files.untrace()
      apps = Enum.map(received(:loaded), &complete(&1, known[&1.name]))
      all = Enum.flat_map(apps, &Map.keys(&1.shelf.beams))
      repeated = all -- Enum.uniq(all)
      {:ok, Enum.map(apps, &Map.put(&1, :namesakes, Map.take(&1.shelf.beams, repeated)))}
    end
  end

  defp start(names) do
    temporary = System.fetch_env!("TMPDIR")
    Mix.Task.run("test", ~w(--no-compile --no-deps-check --seed 0 --formatter MutareFormatter))
    # Loading runs `@on_load` functions, which must not be left to whichever test comes first.
    for name <- names, module <- Application.spec(name, :modules) || [] do
      Code.ensure_loaded(module)
    end

    # A `mix` that a test starts must not touch the build that all jobs share.
    Enum.each(~w(MIX_BUILD_PATH MIX_DEPS_PATH), &System.delete_env/1)

    # Such a `mix` need not notify this VM. What is left in the folder is then the project's.
    for "mix_pubsub" <> _ = own <- File.ls!(temporary), do: File.rm_rf!(Path.join(temporary, own))
  end

  defp complete(app, nil) do
    {modules, app} = Map.pop!(app, :modules)
    Map.merge(app, %{tests: tests(modules, app), versions: %{}})
  end

  defp complete(app, known) do
    app = complete(app, nil)
    tests = Enum.sort_by(known.tests ++ app.tests, & &1.file)
    shelf = :mutare_files.join(known.shelf, app.shelf)
    %{app | tests: tests, shelf: shelf, versions: known.versions}
  end

  @doc "What a start takes over from the last: these test files, as they were compiled."
  @spec keep(t, [String.t()]) :: t
  def keep(app, labels) do
    shelf = :mutare_files.keep(app.shelf, &(label(&1) in labels))
    kept = MapSet.new(shelf.apart, &label(elem(&1, 0)))
    tests = Enum.filter(app.tests, &(&1.file in kept))
    %{app | shelf: shelf, tests: tests, versions: Map.take(app.versions, Map.keys(shelf.apart))}
  end

  @doc "The app that ExUnit has just loaded these test modules of."
  @spec describe([ExUnit.TestModule.t()]) :: t
  def describe(modules) do
    {shelf, changes} = :mutare_files.take() || {nil, []}

    %{
      name: Mix.Project.config()[:app],
      folder: File.cwd!(),
      modules: modules,
      options: Application.get_all_env(:ex_unit),
      hits: :mutare_runtime.take_hits_by_file(),
      shelf: shelf,
      changes: changes
    }
  end

  @doc "Every message with this tag that has come."
  @spec received(atom) :: list
  def received(tag) do
    receive do
      {^tag, value} -> [value | received(tag)]
    after
      0 -> []
    end
  end

  @doc "Those tests of `modules` that the app's filters let run."
  @spec tests([ExUnit.TestModule.t()], t) :: [test]
  def tests(modules, app) do
    {include, exclude} = ExUnit.Filters.normalize(app.options[:include], app.options[:exclude])

    for module <- Enum.sort_by(modules, &{label(&1.file), &1.name}),
        test <- Enum.sort_by(module.tests, &{&1.tags.line, &1.name}),
        tags = Map.merge(test.tags, %{test: test.name, module: test.module}),
        ExUnit.Filters.eval(include, exclude, tags, module.tests) == :ok do
      file = label(module.file)

      %{
        app: app.name,
        file: file,
        module: inspect(module.name),
        id: {module.name, test.name},
        name: one_line("#{file}: #{inspect(module.name)} #{test.name}")
      }
    end
  end

  @doc "What mutare calls a test file."
  @spec label(Path.t()) :: String.t()
  def label(path), do: one_line(Path.relative_to_cwd(path))

  @doc "The text, fit to be a field of a message."
  @spec one_line(String.t()) :: String.t()
  def one_line(text), do: String.replace(text, ["\t", "\n", "\r"], " ")

  @doc """
  The files that can be compiled again on their own: no other names their modules, they have a
  test to run, and compiling the app's test files left nothing else behind.
  """
  @spec apart(t) :: [Path.t()]
  def apart(app) do
    tested = MapSet.new(app.tests, & &1.file)
    stateless? = not Enum.any?(app.changes, &:mutare_state.exists?/1)
    for {file, _} <- app.shelf.apart, stateless? and label(file) in tested, do: file
  end

  @doc "The modules that may have to be loaded before the app runs with this mutant on."
  @spec beams(t, integer) :: :mutare_files.beams()
  def beams(app, active) do
    Enum.reduce(app.versions, app.namesakes, fn
      {_file, {^active, mutated}}, all -> Map.merge(all, mutated)
      {file, _other}, all -> Map.merge(all, Map.take(app.shelf.beams, app.shelf.apart[file]))
    end)
  end

  @doc "Calls `fun` where `mix test` would run the app's tests, with ExUnit set to run `ids`."
  @spec within(map, [id], timeout, (-> result)) :: result when result: term
  def within(app, ids, millis, fun) do
    own = [only_test_ids: MapSet.new(ids), failures_manifest_path: nil, max_failures: 1]
    # Tests that race with each other would make a run of the whole suite fail by chance.
    own = [max_cases: 1, timeout: min(app.options[:timeout], millis)] ++ own
    Application.put_all_env(ex_unit: Keyword.merge(app.options, own))

    if Mix.Project.umbrella?(),
      do: Mix.Project.in_project(app.name, app.folder, fn _ -> fun.() end),
      else: fun.()
  end
end
