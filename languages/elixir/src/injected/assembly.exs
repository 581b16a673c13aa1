defmodule :mutare_assembly do
  @moduledoc """
  Compiles only those functions of a module that differ from an earlier version of it.

  Without optimisation, the code of a function depends on no other. So the new functions are
  compiled beside stubs of those that they call, and their code is joined to the old.
  """

  @typedoc "A digest of each function's source, and the code of them all."
  @opaque t :: {%{{atom, arity} => binary}, functions :: list, labels :: pos_integer}

  # The compiler adds these.
  @of_callbacks {:behaviour_info, 1}
  @generated [@of_callbacks, module_info: 0, module_info: 1]

  @doc "The version before the first."
  @spec empty() :: t
  def empty, do: {%{}, [], 1}

  @doc "`options` must turn optimisation off. It raises on forms that do not compile."
  @spec compile(list, list, t) :: {module, binary, t}
  def compile(forms, options, {old_digests, old_code, old_labels}) do
    {functions, attributes} = Enum.split_with(forms, &(elem(&1, 0) == :function))
    digests = Map.new(functions, &{name(&1), :erlang.md5(:erlang.term_to_binary(&1))})
    changed? = &(is_map_key(digests, &1) and digests[&1] != old_digests[&1])
    {changed, same} = Enum.split_with(functions, &changed?.(name(&1)))
    mentioned = atoms(changed, %{})

    stubs =
      for {_, _, name, _, _} = function <- same, is_map_key(mentioned, name), do: stub(function)

    part = assemble(forms, changed ++ stubs, options)
    {code, labels} = {elem(part, tuple_size(part) - 2), elem(part, tuple_size(part) - 1)}

    # A function that was there keeps its entry, which old code jumps to. A closure is always new.
    entries = for {_, name, arity, entry, _} <- old_code, into: %{}, do: {{name, arity}, entry}

    known? =
      &(is_map_key(entries, &1) and (is_map_key(digests, &1) or elem(&1, 0) == :module_info))

    kept =
      for {_, name, arity, entry, _} <- code, known?.({name, arity}), into: %{} do
        {entry, entries[{name, arity}]}
      end

    move = &Map.get(kept, &1, &1 + old_labels - 1)

    new_code =
      for {_, name, arity, entry, body} <- code,
          changed?.({name, arity}) or not known?.({name, arity}),
          do: {:function, name, arity, move.(entry), relabel(body, move)}

    replaced? = &(changed?.(&1) or &1 == @of_callbacks)
    code = Enum.reject(old_code, fn {_, name, arity, _, _} -> replaced?.({name, arity}) end)
    {code, labels} = {code ++ new_code, labels + old_labels - 1}
    exports = for {:attribute, _, :export, names} <- attributes, name <- names, do: name

    whole =
      part
      |> put_elem(1, exports ++ Enum.filter(elem(part, 1), &(&1 in @generated)))
      |> put_elem(tuple_size(part) - 2, code)
      |> put_elem(tuple_size(part) - 1, labels)

    {:ok, beam} = :beam_asm.module(whole, chunks(options), [source: options[:source]], options)
    {elem(part, 0), beam, {digests, code, labels}}
  end

  # Every function is exported, or the compiler would drop those that only old code calls. An
  # attribute `file` holds for the functions after it, so the order of the forms is kept.
  defp assemble(forms, functions, options) do
    wanted = Map.new(functions, &{name(&1), &1})

    forms =
      Enum.flat_map(forms, fn
        {:function, _, _, _, _} = function -> List.wrap(wanted[name(function)])
        {:attribute, at, :export, _} -> [{:attribute, at, :export, Map.keys(wanted)}]
        {:attribute, _, :spec, _} -> []
        attribute -> [attribute]
      end)

    {:ok, core, _warnings} = :elixir_erl_compiler.erl_to_core(forms, options)
    steps = [:from_core, :no_core_prepare, :no_auto_import, :no_spawn_compiler_process, :to_asm]
    {:ok, _, part} = :compile.noenv_forms(core, steps ++ [:return_errors | options])
    part
  end

  defp chunks(options) do
    {backend, data} = options[:debug_info]
    debug = {"Dbgi", :erlang.term_to_binary({:debug_info_v1, backend, data})}
    [debug | options[:extra_chunks] || []]
  end

  defp name({:function, _, name, arity, _}), do: {name, arity}

  defp stub({:function, at, name, arity, _}) do
    clause = {:clause, at, List.duplicate({:var, at, :_}, arity), [], [{:atom, at, :stub}]}
    {:function, at, name, arity, [clause]}
  end

  defp atoms(atom, found) when is_atom(atom), do: Map.put(found, atom, true)
  defp atoms(node, found) when is_tuple(node), do: atoms(Tuple.to_list(node), found)
  defp atoms([first | rest], found), do: atoms(rest, atoms(first, found))
  defp atoms(_leaf, found), do: found

  defp relabel({:literal, _} = literal, _move), do: literal

  defp relabel({kind, n}, move) when kind in [:f, :label] and is_integer(n) and n > 0,
    do: {kind, move.(n)}

  defp relabel(node, move) when is_tuple(node),
    do: node |> Tuple.to_list() |> relabel(move) |> List.to_tuple()

  defp relabel(nodes, move) when is_list(nodes), do: Enum.map(nodes, &relabel(&1, move))
  defp relabel(leaf, _move), do: leaf
end
