defmodule :mutare_copies do
  @moduledoc "The code of the mutants of one switch."

  # A compiler error in a mutant's code names the mutant by this column plus its id in the file.
  @first_column 2_000
  @ids_in_a_file 2 ** 20
  # The least time for expanding a copy, and how many times as long as the original it may take.
  @least_ms 5000
  @time_factor 50
  @heap %{size: 2 ** 27, error_logger: false}

  @doc """
  A mutant with no text has no copy. The options:

    * `:unedited` - the text of the original, if a macro may refuse a copy. That would end the
      build, so each copy is tried first. One that is refused is left to its plain edit.
    * `:assigns` - the code is in a template, whose engine does not see into a string.
  """
  @spec read([{pos_integer, String.t()}], pos_integer, keyword, Macro.Env.t()) ::
          [{pos_integer, Macro.t()}]
  def read(mutants, line, options, caller) do
    parse = fn text ->
      code = Code.string_to_quoted!(text, file: caller.file, line: line, emit_warnings: false)
      if options[:assigns], do: Macro.prewalk(code, &assign/1), else: code
    end

    copies = for {key, text} <- mutants, text != "", do: {key, parse.(text)}
    accepted? = options[:unedited] && trial(parse.(options[:unedited]), caller)

    for {key, code} <- copies, !accepted? or accepted?.(code) or refuse(key, caller) do
      {key, mark(code, column: @first_column + rem(key, @ids_in_a_file), generated: true)}
    end
  end

  defp assign({:@, meta, [{name, _, context}]}) when is_atom(context),
    do: {{:., meta, [Macro.var(:assigns, nil), name]}, [no_parens: true] ++ meta, []}

  defp assign(node), do: node

  # The original is expanded in this process, which alone can wait for the modules that it needs.
  # Where that fails, as it may with the variables unknown, a trial shows nothing.
  defp trial(original, caller) do
    {micros, expands?} = :timer.tc(fn -> expands?(original, caller) end)
    limit = max(@least_ms, div(micros, 1000) * @time_factor)

    expands? and
      fn copy ->
        expand = fn -> exit({:expands, expands?(copy, caller)}) end
        {pid, monitor} = Process.spawn(expand, [:monitor, max_heap_size: @heap])

        receive do
          {:DOWN, ^monitor, _, _, reason} -> reason == {:expands, true}
        after
          limit -> Process.demonitor(monitor, [:flush]) and not Process.exit(pid, :kill)
        end
      end
  end

  defp expands?(code, caller) do
    Macro.prewalk(code, fn
      {:quote, _, _} -> nil
      node -> Macro.expand(node, caller)
    end)

    true
  catch
    _, _ -> false
  end

  defp refuse(key, caller) do
    :mutare_compiler.note(caller.file, {:refused, key})
    :mutare_runtime.at([key])
    false
  end

  # What is quoted is a value, its metadata included.
  defp mark({:quote, _, _} = quoted, _marks), do: quoted

  defp mark({form, meta, arguments}, marks),
    do: {mark(form, marks), Keyword.merge(meta, marks), mark(arguments, marks)}

  defp mark({left, right}, marks), do: {mark(left, marks), mark(right, marks)}
  defp mark(nodes, marks) when is_list(nodes), do: Enum.map(nodes, &mark(&1, marks))
  defp mark(leaf, _marks), do: leaf
end
