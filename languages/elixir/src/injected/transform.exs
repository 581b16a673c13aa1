defmodule :mutare_transform do
  @moduledoc """
  The last pass over a module of the metamutant, when all its macros are expanded.

  It counts a step in every function, records which clauses are entered, and makes the marks
  of `:mutare_switch.clause/3` work. No function is renamed, so errors and stack traces stay as they were.
  """

  @at :erl_anno.set_generated(true, :erl_anno.new(0))
  @active {:var, @at, :Mutare@active}

  @spec parse_transform([tuple], list) :: [tuple]
  def parse_transform(forms, _options) do
    [module | _] = for {:attribute, _, :module, name} <- forms, do: name
    [own | _] = for {:attribute, _, :file, {file, _}} <- forms, do: file

    # A macro can place its functions in another file.
    {forms, _file} =
      Enum.map_reduce(forms, own, fn
        {:attribute, _, :file, {file, _}} = attribute, _file -> {attribute, file}
        other, ^own -> {form(with_marks(other, module, Path.expand(own))), own}
        other, file -> {form(other), file}
      end)

    forms
  end

  # Other modules call `__struct__` and the like as they compile, which is no use of any written code.
  defp with_marks({:function, at, name, arity, clauses}, module, file) do
    is_generated = String.starts_with?(Atom.to_string(name), "__")

    {:function, at, name, arity,
     if(is_generated, do: clauses, else: Enum.map(clauses, &with_a_mark(&1, module, file)))}
  end

  defp with_marks(other, _module, _file), do: other

  defp with_a_mark({:clause, at, patterns, guards, body}, module, file) do
    mark = :mutare_runtime.mark(module, :erl_anno.line(at))
    :mutare_compiler.note(file, {:marked, "#{mark}\t#{:erl_anno.line(at)}"})

    {:clause, at, patterns, guards,
     [call(at, :mutare_runtime, :enter, [{:integer, at, mark}]) | body]}
  end

  defp form({:function, at, name, arity, clauses}) when name != :__info__ do
    clauses = count_in_closures(clauses)
    guards = for {:clause, _, _, guards, _} <- clauses, do: guards
    # Mutants that leave no clause count as reached while compiling, and so become plain edits.
    :mutare_runtime.at(removing_every_clause(guards))

    clauses =
      case keys(guards) do
        [] -> clauses
        keys -> [dispatch(at, arity, clauses, Enum.uniq(keys))]
      end

    {:function, at, name, arity, Enum.map(clauses, &count/1)}
  end

  defp form(other), do: other

  # Clauses that the source shows together may be compiled apart, as in the branches of an `if`.
  defp removing_every_clause(guards) do
    {copies, originals} = Enum.split_with(guards, &own_key/1)
    removing = Enum.flat_map(Enum.take(originals, 1), &keys/1) -- Enum.map(copies, &own_key/1)
    Enum.filter(removing, fn key -> Enum.all?(originals, &(key in keys(&1))) end)
  end

  defp dispatch(at, arity, clauses, keys) do
    arguments = for n <- 1..arity//1, do: {:var, at, :"Mutare@#{n}"}

    no_match = call(at, :erlang, :error, [{:atom, at, :function_clause}, list(at, arguments)])

    no_choice = {:clause, @at, [{:var, @at, :_}], [], [{nil, @at}]}
    cases = &{:case, at, {:tuple, at, arguments}, &1}

    choices =
      for {:clause, _, _, guards, _} = clause <- clauses do
        put_elem(branch(clause), 4, [:erl_parse.abstract(own_key(guards) || keys(guards))])
      end

    choice =
      {:fun, at, {:clauses, [{:clause, at, [@active], [], [cases.(choices ++ [no_choice])]}]}}

    ask = call(at, :mutare_runtime, :at_clauses, [:erl_parse.abstract(keys), choice])
    branches = Enum.map(clauses, &branch/1) ++ [put_elem(no_choice, 4, [no_match])]
    {:clause, at, arguments, [], [{:match, at, @active, ask}, cases.(branches)]}
  end

  defp branch({:clause, at, patterns, guards, body}) do
    {:clause, at, [{:tuple, at, patterns}], unmark(guards), body}
  end

  defp own_key({:tuple, _, [{:atom, _, :mutare_only}, key]}), do: :erl_parse.normalise(key)
  defp own_key(node) when is_tuple(node), do: own_key(Tuple.to_list(node))
  defp own_key(nodes) when is_list(nodes), do: Enum.find_value(nodes, &own_key/1)
  defp own_key(_leaf), do: nil

  defp keys({:tuple, _, [{:atom, _, :mutare_unless}, keys]}), do: :erl_parse.normalise(keys)
  defp keys(node) when is_tuple(node), do: keys(Tuple.to_list(node))
  defp keys(nodes) when is_list(nodes), do: Enum.flat_map(nodes, &keys/1)
  defp keys(_leaf), do: []

  defp unmark({:call, at, _, [{:tuple, _, [{:atom, _, :mutare_only}, key]}]}) do
    {:op, at, :"=:=", @active, key}
  end

  defp unmark({:call, at, _, [{:tuple, _, [{:atom, _, :mutare_unless}, keys]}]}) do
    set = keys |> :erl_parse.normalise() |> Map.from_keys([]) |> :erl_parse.abstract()
    {:op, at, :not, call(at, :erlang, :is_map_key, [@active, set])}
  end

  defp unmark(node), do: descend(node, &unmark/1)

  defp count_in_closures({:fun, at, {:clauses, clauses}}) do
    {:fun, at, {:clauses, clauses |> count_in_closures() |> Enum.map(&count/1)}}
  end

  defp count_in_closures(node), do: descend(node, &count_in_closures/1)

  defp count({:clause, at, patterns, guards, body}) do
    named = for {:var, _, name} = variable <- patterns, name != :_, do: variable
    {:clause, at, patterns, guards, [call(at, :mutare_runtime, :step, [list(at, named)]) | body]}
  end

  defp descend(node, visit) when is_tuple(node) do
    node |> Tuple.to_list() |> Enum.map(visit) |> List.to_tuple()
  end

  defp descend(nodes, visit) when is_list(nodes), do: Enum.map(nodes, visit)
  defp descend(leaf, _visit), do: leaf

  defp list(at, items), do: List.foldr(items, {nil, at}, &{:cons, at, &1, &2})

  defp call(at, module, name, arguments) do
    {:call, at, {:remote, at, {:atom, at, module}, {:atom, at, name}}, arguments}
  end
end
