defmodule :mutare_trials do
  @moduledoc "Answers questions on other versions of a file, which are compiled in memory."

  # The least time for compiling an edit, and how many times as long as the original it may take.
  @least_ms 10_000
  @time_factor 20
  @unoptimised "[no_copt,no_ssa_opt,no_bool_opt,no_share_opt,no_bsm_opt,no_recv_opt,no_postopt]"
  # Anything larger is taken for a digest of the code's metadata.
  @largest 2 ** 64

  @doc "Reads the file `questions` in `folder`, and adds a line to `answers` for each."
  @spec main([String.t()]) :: no_return
  def main([folder]) do
    :mutare_compiler.start()
    :mutare_project.load()
    :mutare_compiler.skip_inference()
    Code.compiler_options(ignore_module_conflict: true, debug_info: true)
    System.put_env("ERL_COMPILER_OPTIONS", @unoptimised)
    questions = folder |> Path.join("questions") |> File.read!() |> String.split("\n", trim: true)

    for {question, number} <- Enum.with_index(questions) do
      [app, home, file, count | kind] = String.split(question, "\t")
      last = String.to_integer(count) - 1
      versions = for index <- 0..last, do: File.read!(Path.join(folder, "#{number}-#{index}"))
      file = Path.expand(file)
      answer = fn _ -> answer(kind, versions, file) end

      answers =
        if Mix.Project.umbrella?(),
          do: Mix.Project.in_project(String.to_atom(app), home, answer),
          else: answer.(nil)

      File.write!(Path.join(folder, "answers"), [Enum.join(answers, "\t"), ?\n], [:append])
    end

    System.halt(0)
  end

  defp answer(["fails"], [original | edits], file) do
    case :timer.tc(fn -> compile(original, file, :infinity) end) do
      {micros, {:ok, _, _}} ->
        limit = max(@least_ms, div(micros, 1000) * @time_factor)
        for edit <- edits, do: compile(edit, file, limit) == :error

      _ ->
        []
    end
  end

  defp answer(["same"], [one, other], file) do
    with {:ok, one, _} <- compile(one, file, :infinity),
         {:ok, other, _} <- compile(other, file, :infinity) do
      [Enum.map(one, &outline/1) === Enum.map(other, &outline/1)]
    else
      _ -> []
    end
  end

  defp answer(["unread" | lines], [version], file) do
    with {:ok, _, warnings} <- compile(version, file, :infinity) do
      unread = for it <- warnings, it.message =~ "was set but never used", do: line(it.position)
      for line <- lines, do: String.to_integer(line) in unread
    else
      _ -> []
    end
  end

  defp line({line, _column}), do: line
  defp line(line), do: line

  # The modules are unloaded again, so that the next file finds those of the build.
  defp compile(text, file, limit) do
    loaded = :erlang.loaded()
    compile = fn -> exit(Code.with_diagnostics(fn -> Code.compile_string(text, file) end)) end
    {pid, monitor} = spawn_monitor(compile)

    result =
      receive do
        {:DOWN, ^monitor, _, _, {[_ | _] = modules, warnings}} -> {:ok, modules, warnings}
        {:DOWN, ^monitor, _, _, _} -> :error
      after
        limit -> Process.exit(pid, :kill) && :late
      end

    for module <- Enum.uniq(loaded ++ :erlang.loaded()), :code.is_loaded(module) == {:file, []} do
      :code.purge(module)
      :code.delete(module)
    end

    result
  end

  defp outline({module, beam}) do
    {:ok, {_, [debug_info: {_, backend, data}, attributes: attributes]}} =
      :beam_lib.chunks(beam, [:debug_info, :attributes])

    case backend.debug_info(:elixir_v1, module, data, []) do
      {:ok, %{definitions: all}} ->
        functions = for {name, kind, _, clauses} <- all, do: {name, kind, originals(clauses)}
        {module, bare(Keyword.delete(attributes, :vsn)), Enum.sort(functions)}

      _ ->
        make_ref()
    end
  end

  # A copy stays in the list, and so makes it differ, unless it has the body of the clause before it.
  defp originals(clauses) do
    Enum.reduce(clauses, [], fn {_, arguments, guards, body}, kept ->
      {body, copy?} = {bare(body), Enum.any?(guards, &match?({:mutare_only, _}, mark(&1)))}

      if copy? and match?([{_, _, ^body} | _], kept),
        do: kept,
        else: [{bare(arguments), bare(Enum.flat_map(guards, &unmarked/1)), body} | kept]
    end)
  end

  defp mark({{:., _, [:erlang, :andalso]}, _, [first, _]}), do: mark(first)
  defp mark({{:., _, [:erlang, _]}, _, [{_, _} = mark]}), do: mark
  defp mark(_guard), do: nil

  defp unmarked(guard) do
    case {mark(guard), guard} do
      {{:mutare_unless, _}, {{:., _, [_, :andalso]}, _, [_, own]}} -> [own]
      {{:mutare_unless, _}, _} -> []
      _ -> [guard]
    end
  end

  defp bare(code) do
    Macro.prewalk(code, fn
      number when is_integer(number) and abs(number) > @largest -> :digest
      node -> Macro.update_meta(node, fn _ -> [] end)
    end)
  end
end
