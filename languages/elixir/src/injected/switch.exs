defmodule :mutare_switch do
  @moduledoc """
  The two switches that mutare writes into the source.

  Each mutant comes as `{key, text}`: the plain edit of the code that the switch is around. As a
  string it takes up no lines, so all code keeps its line numbers.
  """

  # A compiler error in a mutant's code names the mutant by this column plus its id in the file.
  @first_column 2_000
  @ids_in_a_file 2 ** 20

  @doc "Around an expression, or the last statements of a block."
  defmacro pick(original, line, mutants) do
    keys = Enum.map(mutants, &elem(&1, 0))
    enlist(__CALLER__.file, __CALLER__.module, keys)

    branches =
      for {key, text} <- mutants, do: {:->, [], [[key], parse(key, text, line, __CALLER__)]}

    quote do
      case :mutare_runtime.at(unquote(keys)) do
        unquote(branches ++ quote(do: (_ -> unquote(original))))
      end
    end
  end

  @doc """
  Around one clause of a function, whose mutants become further clauses of the same function.

  A guard cannot ask which mutant is on, so it holds a mark for `:mutare_transform` to replace.
  Where the compiler interprets a function, the marks choose the original.
  """
  defmacro clause(original, line, mutants) do
    keys = Enum.map(mutants, &elem(&1, 0))

    copies =
      for {key, text} <- mutants, text != "" do
        mark = quote(do: :erlang.is_atom({:mutare_only, unquote(key)}))
        key |> parse(text, line, __CALLER__) |> change_head(&(&1 |> undefault() |> guard(mark)))
      end

    mark = quote(do: :erlang.is_tuple({:mutare_unless, unquote(keys)}))

    quote do
      :mutare_switch.enlist(unquote(__CALLER__.file), __MODULE__, unquote(keys))
      unquote(change_head(original, &guard(&1, mark)))
      unquote_splicing(copies)
    end
  end

  @doc "Before a definition under a condition, for those of its mutants that have no switch."
  @spec defined(Path.t(), [pos_integer]) :: :ok
  def defined(file, keys), do: Enum.each(keys, &:mutare_compiler.note(file, {:compiled, &1}))

  @doc "Notes that these mutants are compiled."
  @spec enlist(Path.t(), module, [pos_integer]) :: :ok | nil
  def enlist(file, module, keys) do
    defined(file, keys)
    hooks = Module.get_attribute(module, :on_definition)

    # Such a hook would take the mutants of a clause for clauses of their own.
    if Enum.any?(hooks, &(not match?({Module, _}, &1))) do
      :mutare_compiler.note(file, {:macro, "@on_definition\t0"})
    end

    transform = {:parse_transform, :mutare_transform}

    if transform not in Module.get_attribute(module, :compile) do
      Module.put_attribute(module, :compile, transform)
    end
  end

  defp parse(key, text, line, caller) do
    marks = [column: @first_column + rem(key, @ids_in_a_file), generated: true]

    text
    |> Code.string_to_quoted!(file: caller.file, line: line, emit_warnings: false)
    |> mark(marks)
  end

  # What is quoted is a value, its metadata included.
  defp mark({:quote, _, _} = quoted, _marks), do: quoted

  defp mark({form, meta, arguments}, marks),
    do: {mark(form, marks), Keyword.merge(meta, marks), mark(arguments, marks)}

  defp mark({left, right}, marks), do: {mark(left, marks), mark(right, marks)}
  defp mark(nodes, marks) when is_list(nodes), do: Enum.map(nodes, &mark(&1, marks))
  defp mark(leaf, _marks), do: leaf

  defp change_head({kind, meta, [head | body]}, change), do: {kind, meta, [change.(head) | body]}

  defp guard({:when, meta, [call, guards]}, mark), do: {:when, meta, [call, both(mark, guards)]}
  defp guard(call, mark), do: {:when, [], [call, mark]}

  defp both(mark, {:when, meta, guards}), do: {:when, meta, Enum.map(guards, &both(mark, &1))}
  defp both(mark, guard), do: quote(do: :erlang.andalso(unquote(mark), unquote(guard)))

  defp undefault(head) do
    Macro.prewalk(head, fn
      {:\\, _, [pattern, _default]} -> pattern
      node -> node
    end)
  end
end
