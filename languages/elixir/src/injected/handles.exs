defmodule :mutare_handles do
  @moduledoc """
  Process ids, ports and references in a term.

  A pool or a periodic job replaces its tables and timers as it runs. Its data can be put back, but
  its old handles cannot.
  """

  @type handle :: pid | port | reference

  # The monotonic clock, in any unit, and unique integers stay below this.
  @clock -(2 ** 28)

  defguardp is_handle(term) when is_pid(term) or is_port(term) or is_reference(term)

  @doc "The term without its handles and clock readings. A reference reads as `nil`."
  @spec shape(term) :: term
  def shape(term) when is_reference(term), do: nil
  def shape(term) when is_handle(term), do: :handle
  def shape(term) when is_integer(term) and term < @clock, do: :clock
  def shape([first | rest]), do: [shape(first) | shape(rest)]
  def shape(term) when is_tuple(term), do: term |> Tuple.to_list() |> shape() |> List.to_tuple()
  def shape(term) when is_map(term), do: %{nil => term |> Map.to_list() |> shape() |> Enum.sort()}

  def shape(term) when is_function(term),
    do: term |> Function.info() |> Keyword.take([:module, :name, :arity, :env]) |> shape()

  def shape(term), do: term

  @spec all(term) :: MapSet.t(handle)
  def all(term), do: MapSet.new(collect(term, []))

  @doc "`old`, in which each handle that `new` has done with gives way to its successor there."
  @spec renew(term, term) :: term
  def renew(old, new), do: merge(old, new, turnover(old, new))

  @doc "As `renew/2`, for pairs of a key and a value in any order."
  @spec renew_entries([{term, term}], [{term, term}]) :: [{term, term}]
  def renew_entries(old, new), do: merge_entries(old, new, turnover(old, new))

  # The handles that are spent, and all that `old` has, none of which is a successor.
  defp turnover(old, new) do
    known = all(old)
    {known |> MapSet.difference(all(new)) |> MapSet.reject(&lives?/1), known}
  end

  defp lives?(pid) when is_pid(pid), do: node(pid) != node() or Process.alive?(pid)
  defp lives?(port) when is_port(port), do: node(port) != node() or Port.info(port) != nil

  defp lives?(reference) do
    tests = [
      &Process.read_timer/1,
      &(:ets.info(&1, :id) != :undefined),
      &:counters.info({:atomics, &1}),
      &:counters.info({:write_concurrency, &1})
    ]

    Enum.any?(tests, &passes?(&1, reference))
  end

  defp passes?(test, reference) do
    test.(reference)
  rescue
    ArgumentError -> false
  end

  defp merge(old, new, {spent, known} = turnover) do
    cond do
      MapSet.size(spent) == 0 -> old
      not is_handle(old) -> merge_parts(old, new, turnover)
      old in spent and is_handle(new) and new not in known -> new
      true -> old
    end
  end

  defp merge_parts([old | olds], [new | news], turnover),
    do: [merge(old, new, turnover) | merge(olds, news, turnover)]

  defp merge_parts(old, new, turnover) when tuple_size(old) == tuple_size(new),
    do: List.to_tuple(merge(Tuple.to_list(old), Tuple.to_list(new), turnover))

  defp merge_parts(old, new, turnover) when is_map(old) and is_map(new),
    do: Map.new(merge_entries(Map.to_list(old), Map.to_list(new), turnover))

  defp merge_parts(old, _new, _turnover), do: old

  # An entry whose key is gone is followed by a new entry of its shape.
  defp merge_entries(old, new, {spent, known} = turnover) do
    {old_values, new_values} = {Map.new(old), Map.new(new)}
    added = Enum.reject(new, &is_map_key(old_values, elem(&1, 0)))

    {entries, _added} =
      Enum.map_reduce(old, added, fn {key, value} = entry, added ->
        own = all(entry)
        fresh? = &MapSet.disjoint?(MapSet.difference(all(&1), own), known)

        cond do
          MapSet.disjoint?(own, spent) ->
            {entry, added}

          is_map_key(new_values, key) ->
            {{key, merge(value, Map.get(new_values, key), turnover)}, added}

          next = Enum.find(added, &(shape(&1) === shape(entry) and fresh?.(&1))) ->
            {next, added -- [next]}

          true ->
            {entry, added}
        end
      end)

    entries
  end

  defp collect(term, found) when is_handle(term), do: [term | found]
  defp collect([first | rest], found), do: collect(rest, collect(first, found))
  defp collect(term, found) when is_tuple(term), do: collect(Tuple.to_list(term), found)
  defp collect(term, found) when is_map(term), do: collect(Map.to_list(term), found)
  defp collect(term, found) when is_function(term), do: collect(Function.info(term, :env), found)
  defp collect(_term, found), do: found
end
