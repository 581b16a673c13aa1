defmodule :mutare_compiler do
  @moduledoc """
  `mix compile`, and what only the compiler can tell about the metamutant.

  Mix compiles only the files that changed, so the notes on each file are kept between builds.
  """

  @doc "Writes one line to `report` for each note, whether or not the project compiles."
  @spec main([String.t()]) :: no_return
  def main([memory, report]) do
    start()
    root = File.cwd!()
    {known, known_hits} = recall(memory)
    # Removed until the end, so that a build which is cut short leaves no notes to trust.
    File.rm(memory)
    Code.put_compiler_option(:tracers, [__MODULE__])
    :mutare_runtime.record()
    :mutare_runtime.watch_marks()
    :mutare_inspection.watch()

    # Mix may not know which files ran another's code, so after a change all are compiled.
    known = if known_hits != [] and Enum.any?(known, &changed?/1), do: %{}, else: known
    forced = if known == %{}, do: ["--force"], else: []
    compiled? = :mutare_project.compile(["--no-verification" | forced])
    note_inspections()
    fresh = Enum.group_by(:ets.tab2list(__MODULE__), &elem(elem(&1, 0), 0), &elem(elem(&1, 0), 1))
    notes = known |> Map.merge(fresh) |> Map.filter(fn {file, _} -> File.exists?(file) end)
    if compiled?, do: call_verifiers(notes)
    old_hits = if known == %{}, do: [], else: known_hits
    marks = for mark <- :mutare_runtime.take_marks(), do: {:entered, mark}
    hits = Enum.uniq(old_hits ++ marks ++ List.flatten(:mutare_runtime.take_hits()))
    has_compiled? = Enum.any?(Map.keys(fresh), &(Path.extname(&1) == ".ex"))
    in_doubt? = Enum.any?(notes, &stale?/1) or (old_hits != [] and has_compiled?)

    if compiled? and known != %{} and in_doubt? do
      File.write!(report, "stale\n")
    else
      kept = if compiled?, do: {notes, hits}, else: {known, []}
      if compiled? or hits == [], do: File.write!(memory, :erlang.term_to_binary(kept))
      File.write!(report, [lines(notes, root), Enum.map(hits, &hit/1)])
    end

    System.halt(if compiled?, do: 0, else: 1)
  end

  @spec note(Path.t(), {atom, term}) :: true
  def note(file, note), do: :ets.insert(__MODULE__, {{file, note}})

  @spec trace(term, Macro.Env.t()) :: :ok
  def trace(:start, env) do
    # Set for each file, to override the project's `elixirc_options`.
    skip_inference()
    note(env.file, {:digest, digest(env.file)})
    :ok
  end

  def trace({kind, meta, module, name, _}, env) when kind in [:imported_macro, :remote_macro] do
    if module not in [Kernel, Protocol, :mutare_switch, :mutare_points],
      do: note(env.file, {:macro, "#{name}\t#{meta[:line]}"})

    :ok
  end

  def trace({:local_macro, meta, name, arity}, env) do
    note(env.file, {:macro, "#{name}\t#{meta[:line]}"})
    :mutare_runtime.at(:mutare_interpreted.keys(env.module, {name, arity}))
    :ok
  end

  def trace({:on_module, _, _}, env) do
    note(env.file, {:module, env.module})
    hooks = Module.get_attribute(env.module, :on_definition)

    # Such a hook is given every clause, as a macro would be.
    if Enum.any?(hooks, &(not match?({Module, _}, &1))),
      do: note(env.file, {:macro, "@on_definition\t0"})

    for {module, name} <- Module.get_attribute(env.module, :after_verify) do
      note(env.file, {:verifier, {module, name, env.module}})
    end

    :ok
  end

  def trace(_event, _env), do: :ok

  @doc "Makes this VM one that can compile a metamutant."
  @spec start() :: term
  def start do
    :ets.new(__MODULE__, [:named_table, :public, write_concurrency: true])
    :mutare_runtime.start(fn _ -> :ok end)
    Mix.start()
    # As `mix test` does, for support files that use ExUnit.
    Application.ensure_loaded(:ex_unit)
  end

  defp note_inspections do
    for {module, name} <- :mutare_inspection.functions(),
        [file] <- :ets.match(__MODULE__, {{:"$1", {:module, module}}}),
        do: note(file, {:inspected, name})
  end

  # Skipping verification skips `@after_verify`, whose code is part of compiling all the same.
  defp call_verifiers(notes) do
    for {_file, notes} <- notes, {:verifier, {module, name, verified}} <- notes do
      {_, monitor} = spawn_monitor(module, name, [verified])
      receive do: ({:DOWN, ^monitor, _, _, _} -> :ok)
    end
  end

  @doc "Inference is very slow on code with every mutant in it."
  @spec skip_inference() :: :ok | nil
  def skip_inference do
    if Version.match?(System.version(), ">= 1.18.0") do
      Code.put_compiler_option(:infer_signatures, false)
    end
  end

  defp recall(memory) do
    case File.read(memory) do
      {:ok, bytes} -> :erlang.binary_to_term(bytes)
      {:error, _} -> {%{}, []}
    end
  rescue
    ArgumentError -> {%{}, []}
  end

  # Mix overlooks a change that keeps a file's size and its time to the second.
  defp stale?({file, notes}) do
    Enum.any?(notes, &match?({:compiled, _}, &1)) and changed?({file, notes})
  end

  defp changed?({file, notes}), do: {:digest, digest(file)} not in notes

  defp digest(file), do: with({:ok, bytes} <- File.read(file), do: :erlang.md5(bytes))

  defp hit({:entered, mark}), do: "entered\t#{mark}\n"
  defp hit(key), do: "ran\t#{key}\n"

  defp lines(notes, root) do
    for {file, notes} <- notes,
        {kind, value} <- [{:file, ""} | notes],
        kind in [:compiled, :file, :inspected, :macro, :marked, :refused] do
      "#{kind}\t#{value}\t#{Path.relative_to(file, root)}\n"
    end
  end
end
