defmodule :mutare_interpreted do
  @moduledoc """
  The code that a macro runs when its own module calls it.

  The compiler interprets that code before `:mutare_transform` has seen it, so no switch of a
  function's head records that it was reached.
  """

  @doc "The keys of the switches in the heads of this macro, and of all that it may call."
  @spec keys(module, {atom, arity}) :: [pos_integer]
  def keys(module, macro) do
    for {_, nodes} <- explore(macro, %{}, module), {:mutare_unless, keys} <- nodes, key <- keys do
      key
    end
  end

  defp explore(function, found, _module) when is_map_key(found, function), do: found

  defp explore(function, found, module) do
    case Module.get_definition(module, function) do
      {:v1, _kind, _meta, clauses} ->
        code = for {_meta, _arguments, guards, body} <- clauses, do: {guards, body}
        nodes = Enum.to_list(Macro.prewalker(code))
        callees = nodes |> Enum.flat_map(&callee/1) |> Enum.uniq()
        Enum.reduce(callees, Map.put(found, function, nodes), &explore(&1, &2, module))

      nil ->
        found
    end
  end

  defp callee({:super, meta, list}) when is_list(list),
    do: for({:super, {_kind, name}} <- meta, do: {name, length(list)})

  defp callee({:&, _, [{:/, _, [{name, _, _}, arity]}]}) when is_atom(name), do: [{name, arity}]
  defp callee({name, _, list}) when is_atom(name) and is_list(list), do: [{name, length(list)}]
  defp callee(_node), do: []
end
