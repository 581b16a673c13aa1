defmodule :mutare_files do
  @moduledoc """
  The modules that test files and helpers define, and which version of each is loaded.

  A compiler tracer takes notes while `mix test` loads them. With those, one file can be compiled
  again with a mutant on, and two apps can each have their own module of one name.
  """

  @type beams :: %{module => {digest :: binary, beam :: binary}}
  @typedoc "What one app loaded. Only a file that stands apart from all others is in `apart`."
  @type shelf :: %{beams: beams, apart: %{Path.t() => [module]}}

  @doc "Starts taking notes. `footprint` tells the VM's state, or is `nil` if that is not needed."
  @spec watch((-> map) | nil) :: :ok
  def watch(footprint) do
    :ets.new(__MODULE__, [:named_table, :public, write_concurrency: true])
    {:ok, _} = Agent.start(fn -> {footprint, nil} end, name: __MODULE__)
    Code.put_compiler_option(:tracers, [__MODULE__ | Code.get_compiler_option(:tracers)])
  end

  @spec unwatch() :: :ok
  def unwatch do
    :ets.delete(__MODULE__)
    Agent.stop(__MODULE__)
  end

  @spec untrace() :: :ok
  def untrace,
    do: Code.put_compiler_option(:tracers, Code.get_compiler_option(:tracers) -- [__MODULE__])

  @spec trace(term, Macro.Env.t()) :: :ok
  def trace(event, env) do
    # Each app of an umbrella has its own record of tasks.
    helper? = event == :start and Path.basename(env.file) == "test_helper.exs"
    if helper?, do: :mutare_project.count_as_compiled()
    # A macro can keep its caller's environment, and this tracer with it.
    if watching?(), do: note(event, env, Process.get(:elixir_compiler_file))
    :ok
  end

  defp note(:start, _env, file) when is_binary(file) do
    Agent.update(
      __MODULE__,
      fn {footprint, before} -> {footprint, before || (footprint && footprint.())} end,
      :infinity
    )
  end

  defp note({:on_module, beam, _}, env, file) do
    :ets.insert(__MODULE__, {{:defines, env.module}, file, version(beam)})
  end

  # The last steps of compiling a module are in a process of their own.
  defp note(event, env, file) when tuple_size(event) > 2 and is_atom(elem(event, 2)) do
    :ets.insert(__MODULE__, {{:names, elem(event, 2), file || env.file}})
  end

  defp note(_event, _env, _file), do: :ok

  @doc """
  What was loaded since the last call, and the parts of the footprint that its test files changed.
  """
  @spec take() :: {shelf, [term]} | nil
  def take, do: if(watching?(), do: take_notes())

  defp watching?, do: :ets.whereis(__MODULE__) != :undefined

  defp take_notes do
    notes = :ets.tab2list(__MODULE__)
    :ets.match_delete(__MODULE__, {{:defines, :_}, :_, :_})
    {footprint, before} = Agent.get_and_update(__MODULE__, &{&1, {elem(&1, 0), nil}})
    homes = for {{:defines, module}, file, _} <- notes, file, into: %{}, do: {module, file}
    tied = for {{:names, module, file}} <- notes, homes[module] != file, do: homes[module]

    shelf = %{
      beams: for({{:defines, module}, _, beam} <- notes, into: %{}, do: {module, beam}),
      apart: homes |> Enum.group_by(&elem(&1, 1), &elem(&1, 0)) |> Map.drop(tied)
    }

    {shelf, for({part, now} <- (before && footprint.()) || [], now !== before[part], do: part)}
  end

  @doc "The files that stand apart and are `wanted?`. The other such files' modules are unloaded."
  @spec keep(shelf, (Path.t() -> boolean)) :: shelf
  def keep(shelf, wanted?) do
    {kept, others} = Enum.split_with(shelf.apart, &wanted?.(elem(&1, 0)))
    for {_, modules} <- others, do: Enum.each(modules, &:mutare_modules.unload/1)
    beams = Map.take(shelf.beams, Enum.flat_map(kept, &elem(&1, 1)))
    %{shelf | apart: Map.new(kept), beams: beams}
  end

  @doc "Loads the shelf's modules, and makes `mix test` take its files for loaded."
  @spec skip(shelf) :: term
  def skip(shelf) do
    install(shelf.beams)

    for {file, _} <- shelf.apart, :elixir_code_server.call({:acquire, file}) == :proceed do
      :elixir_code_server.cast({:required, file})
    end
  end

  @spec join(shelf, shelf) :: shelf
  def join(one, other), do: Map.merge(one, other, fn _, one, other -> Map.merge(one, other) end)

  @doc "Loads those of `wanted` that are not loaded already."
  @spec install(beams) :: :ok
  def install(wanted) do
    for {module, {digest, beam}} <- wanted,
        not (:erlang.module_loaded(module) and module.module_info(:md5) == digest) do
      :code.purge(module)
      {:module, _} = :code.load_binary(module, ~c"", beam)
    end

    :ok
  end

  @doc "Compiles a file as `mix test` did. What it defined before is unloaded first."
  @spec compile(shelf, Path.t(), boolean) :: {:ok, beams} | :error
  def compile(shelf, file, keep?) do
    for module <- shelf.apart[file] do
      :code.purge(module)
      :code.delete(module)
    end

    Code.unrequire_files([file])
    caller = self()

    options = [
      each_module: fn _file, module, beam -> send(caller, {__MODULE__, module, beam}) end,
      verification: false,
      return_diagnostics: true
    ]

    load = fn ->
      with {:ok, _, _} <- Kernel.ParallelCompiler.require([file], options), do: :ok
    end

    hurried = fn ->
      :mutare_backend.with_large_heaps(fn -> :mutare_backend.hurry(keep?, load) end)
    end

    result = :mutare_verifiers.after_compiling(hurried)
    beams = compiled()
    if result == :ok, do: {:ok, beams}, else: :error
  end

  defp version(beam) do
    {:ok, {_module, digest}} = :beam_lib.md5(beam)
    {digest, beam}
  end

  defp compiled do
    receive do
      {__MODULE__, module, beam} -> Map.put_new(compiled(), module, version(beam))
    after
      0 -> %{}
    end
  end
end
