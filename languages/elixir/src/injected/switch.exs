defmodule :mutare_switch do
  @moduledoc """
  The two switches that mutare writes into the source, and the macros of its trials.

  Each mutant comes as `{key, text}`: the plain edit of the code that the switch is around. As a
  string it takes up no lines, so all code keeps its line numbers. The options are those of
  `:mutare_copies.read/4`.
  """

  @doc "Around an expression, or the last statements of a block."
  defmacro pick(original, line, mutants, options) do
    keys = Enum.map(mutants, &elem(&1, 0))
    enlist(__CALLER__.file, __CALLER__.module, keys)

    branches =
      for {key, copy} <- :mutare_copies.read(mutants, line, options, __CALLER__),
          do: {:->, [], [[key], copy]}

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
  defmacro clause(original, line, mutants, options) do
    keys = Enum.map(mutants, &elem(&1, 0))

    copies =
      for {key, copy} <-
            :mutare_copies.read(mutants, line, Keyword.delete(options, :unedited), __CALLER__) do
        mark = quote(do: :erlang.is_atom({:mutare_only, unquote(key)}))
        change_head(copy, &(&1 |> undefault() |> guard(mark)))
      end

    mark = quote(do: :erlang.is_tuple({:mutare_unless, unquote(keys)}))

    quote do
      :mutare_switch.enlist(unquote(__CALLER__.file), __MODULE__, unquote(keys))
      unquote(change_head(original, &guard(&1, mark)))
      unquote_splicing(copies)
    end
  end

  @doc "What reading an attribute gives, if this is the text of its value."
  defmacro value(text) do
    env = %{__CALLER__ | function: nil, context: nil}

    {value, []} =
      text |> Code.string_to_quoted!() |> Code.eval_quoted([], Macro.Env.prune_compile_info(env))

    Macro.escape(value)
  end

  @doc """
  The code in `text`. Raises if a macro has changed `shown`, which was the code in `twin`, or has
  left the code in the module's body, where each copy would declare its things again.
  """
  defmacro hidden(text, line, column, shown, twin) do
    {_name, _arity} = __CALLER__.function
    bare = &Macro.prewalk(&1, fn node -> Macro.update_meta(node, fn _ -> [] end) end)
    true = bare.(shown) == bare.(Code.string_to_quoted!(twin, emit_warnings: false))
    options = [file: __CALLER__.file, line: line, column: column, emit_warnings: false]
    Code.string_to_quoted!(text, options ++ Code.get_compiler_option(:parser_options))
  end

  @doc "In place of a body."
  defmacro stub(values), do: quote(do: :erlang.error(unquote(values)))

  @doc "Before a definition under a condition, for those of its mutants that have no switch."
  @spec defined(Path.t(), [pos_integer]) :: :ok
  def defined(file, keys), do: Enum.each(keys, &:mutare_compiler.note(file, {:compiled, &1}))

  @doc "Notes that these mutants are compiled."
  @spec enlist(Path.t(), module, [pos_integer]) :: :ok | nil
  def enlist(file, module, keys) do
    defined(file, keys)
    transform = {:parse_transform, :mutare_transform}

    if transform not in Module.get_attribute(module, :compile) do
      Module.put_attribute(module, :compile, transform)
    end
  end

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
