defmodule :mutare_restore do
  @moduledoc """
  Puts back what the residents of a VM held.

  Nothing that is done here is trusted. The VM is read again afterwards, and is kept only if it
  then differs in nothing but its handles and clock readings.
  """

  import :mutare_processes, except: [name: 1]
  import :mutare_handles, only: [shape: 1]

  # A server may wake while it is read.
  @tries 4
  @quiet_ms 500

  @doc "Names a part that differs in more than its handles and clock readings."
  @spec difference(:mutare_snapshot.t(), :mutare_snapshot.t()) :: String.t() | nil
  def difference(old, now) do
    case (now.kept.process -- old.kept.process) ++ (old.kept.process -- now.kept.process) do
      [] ->
        difference(old.parts, now.parts, [])

      [pid | _] ->
        :mutare_snapshot.name({:process, pid}, Map.merge(old.parts, now.parts)[{:process, pid}])
    end
  end

  @doc "`now` differs from `old`. Gives the snapshot that takes the place of `old`."
  @spec to(:mutare_snapshot.t(), :mutare_snapshot.t()) ::
          {:ok, :mutare_snapshot.t()} | {:error, String.t()}
  def to(old, now) do
    now = if now.kept.process == old.kept.process, do: now, else: put_back_processes(old, now)
    put_back(old, now, Map.keys(now.parts), @tries)
  end

  defp put_back(old, now, seen, tries) do
    quiet? = :mutare_snapshot.quiet?(now)
    if quiet?, do: put_back_data(old.parts, now.parts)
    soon?(@quiet_ms, fn -> :mutare_snapshot.quiet?(now) end)
    now = :mutare_snapshot.next(now)

    case difference(old.parts, now.parts, seen) do
      nil when quiet? or tries == 1 -> {:ok, now}
      what when tries == 1 -> {:error, what}
      _ -> put_back(old, now, seen, tries - 1)
    end
  end

  defp difference(old, now, seen) do
    changed =
      Enum.filter(old, fn {part, value} -> not alike?(value, Map.get(now, part, value)) end)

    {missing, surplus} = unmatched(old, now)
    gone = for {_, handle} = part <- Map.keys(old) ++ seen, not is_map_key(now, part), do: handle

    with {part, value} <- List.first(changed ++ missing ++ surplus) || referring_to(gone, now),
         do: :mutare_snapshot.name(part, value)
  end

  defp alike?(one, other), do: one === other or outline(one) === outline(other)

  defp outline(%{rows: [_ | _] = rows} = table),
    do: {shape(%{table | rows: []}), Enum.sort(shape(rows))}

  defp outline(value), do: shape(value)

  # The parts that only one side has, less those that have a successor of their shape.
  defp unmatched(old, now) do
    only = fn one, other ->
      for {{kind, id} = part, value} <- one, not is_map_key(other, part) do
        {{kind, kind == :term && shape(id), outline(value)}, {part, value}}
      end
    end

    {gone, new} = {only.(old, now), only.(now, old)}
    less = &Enum.reduce(&2, &1, fn {outline, _}, left -> List.keydelete(left, outline, 0) end)
    {Enum.map(less.(gone, new), &elem(&1, 1)), Enum.map(less.(new, gone), &elem(&1, 1))}
  end

  defp referring_to([], _parts), do: nil

  defp referring_to(gone, parts) do
    gone = MapSet.new(gone)
    Enum.find(parts, &(not MapSet.disjoint?(gone, :mutare_handles.all(elem(&1, 1)))))
  end

  # A child that its supervisor restarted with a mutant on is restarted again. Others are ended.
  defp put_back_processes(old, now) do
    started = now.kept.process -- old.kept.process
    soon?(@quiet_ms, fn -> not Enum.any?(started, &in_a_callback?/1) end)
    now = :mutare_snapshot.next(now)
    new = now.kept.process -- old.kept.process

    for {{:process, supervisor} = part, %{children: [_ | _] = children}} <- now.parts,
        %{children: known} <- [old.parts[part]],
        {id, pid, _, _} <- Enum.reverse(children),
        pid in new do
      ask(supervisor, {:terminate_child, if(id == :undefined, do: pid, else: id)})
      action = if List.keymember?(known || [], id, 0), do: :restart_child, else: :delete_child
      if id != :undefined, do: ask(supervisor, {action, id})
    end

    for pid <- new, Process.alive?(pid) do
      for other <- links(pid), other in old.kept.process and serves?(other) do
        inside(other, &{Process.unlink(pid), &1})
      end
    end

    Enum.each(new, &Process.exit(&1, :kill))
    :mutare_snapshot.next(now)
  end

  defp put_back_data(old, now) do
    {missing, surplus} = unmatched(old, now)
    for {part, value} <- surplus, do: remove(part, value)
    for {{:term, key}, value} <- missing, do: :persistent_term.put(key, value)

    for {part, value} <- old, %{^part => other} when other !== value <- [now] do
      put(part, value, other)
    end
  end

  defp remove({:timer, timer}, _), do: Process.cancel_timer(timer)
  defp remove({:term, key}, _), do: :persistent_term.erase(key)
  defp remove({:table, table}, %{owner: owner}), do: write(table, owner, &:ets.delete/1)
  defp remove(_part, _value), do: nil

  defp put({:term, key}, old, now), do: :persistent_term.put(key, :mutare_handles.renew(old, now))

  defp put({:cells, cells}, old, _now) do
    for {value, index} <- Enum.with_index(old, 1), do: :counters.put(cells, index, value)
  end

  defp put({:process, pid}, %{state: old}, %{state: now}) do
    {state, notes} = :mutare_handles.renew(old, now)

    inside(pid, fn current ->
      if {current, Map.new(Process.get())} === now do
        :erlang.erase()
        {Enum.each(notes, fn {key, value} -> Process.put(key, value) end), state}
      else
        {:ok, current}
      end
    end)
  end

  defp put({:table, table}, %{rows: old}, %{rows: now, owner: owner})
       when is_list(old) and is_list(now) do
    write(table, owner, fn table ->
      keyed = &Enum.map(&1, fn row -> {elem(row, :ets.info(table, :keypos) - 1), row} end)
      rows = for {_, row} <- :mutare_handles.renew_entries(keyed.(old), keyed.(now)), do: row

      if :mutare_snapshot.rows(table) === now do
        :ets.delete_all_objects(table)
        :ets.insert(table, rows)
      end
    end)
  end

  defp put(_part, _old, _now), do: nil

  defp write(table, owner, change) do
    cond do
      is_pid(owner) and serves?(owner) -> inside(owner, &{change.(table), &1})
      :ets.info(table, :protection) == :public -> change.(table)
      true -> nil
    end
  rescue
    ArgumentError -> nil
  end
end
