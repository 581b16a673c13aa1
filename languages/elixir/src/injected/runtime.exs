defmodule :mutare_runtime do
  @moduledoc """
  What the metamutant calls: which mutant is on, what was reached, and how many steps are left.

  A mutant is known by its key, a positive integer.
  """

  @active 1
  @steps_left 2
  @fired 3
  @overrun 4
  @round 5
  # The later cells hold the marks that this round has passed, each where its number leads.
  @places 8192
  @mark_bits 27

  @off 0
  @recording -1
  @unlimited 2 ** 58
  @bytes_a_step 512

  @doc "`tell` is called with `:fired` and `:overrun`, once a run, in the process concerned."
  @spec start((:fired | :overrun -> term)) :: :ok
  def start(tell) do
    for table <- [:mutare_hits, :mutare_owners, :mutare_marks] do
      :ets.new(table, [:named_table, :public, write_concurrency: true])
    end

    :persistent_term.put(__MODULE__, :atomics.new(@round + @places, []))
    :persistent_term.put(:mutare_tell, tell)
    switch_off()
  end

  @spec record() :: :ok
  def record, do: switch(@recording)
  @spec switch_off() :: :ok
  def switch_off, do: switch(@off)

  @doc "`active` is a key, 0 for no mutant, or -1 to record."
  @spec switch(integer, non_neg_integer) :: :ok
  def switch(active, steps \\ @unlimited) do
    cells = :persistent_term.get(__MODULE__)
    :atomics.put(cells, @fired, 0)
    :atomics.put(cells, @overrun, 0)
    :atomics.put(cells, @steps_left, steps)
    :atomics.put(cells, @active, active)
  end

  @spec fired?() :: boolean
  def fired?, do: :atomics.get(:persistent_term.get(__MODULE__), @fired) == 1

  @spec steps_left() :: integer
  def steps_left, do: :atomics.get(:persistent_term.get(__MODULE__), @steps_left)

  @doc "The one of `keys` that is on, or 0."
  @spec at([pos_integer]) :: non_neg_integer
  def at(keys) do
    cells = :persistent_term.get(__MODULE__)

    case :atomics.get(cells, @active) do
      @off -> @off
      @recording -> note(keys)
      key -> if :lists.member(key, keys), do: fire(cells, key), else: @off
    end
  end

  @doc """
  As `at/1`, for the clauses of a function. Given the key that is on, `choice` tells which clause
  the call enters: an original by the keys of its mutants, and a mutant by its key.

  A mutant is reached if the call enters its clause, as it is or as the mutant has it.
  """
  @spec at_clauses([pos_integer], (integer -> pos_integer | [pos_integer])) :: non_neg_integer
  def at_clauses(keys, choice) do
    if :atomics.get(:persistent_term.get(__MODULE__), @active) == @recording do
      note(choice.(@off) ++ Enum.filter(keys, &(choice.(&1) == &1)))
    else
      at(keys)
    end
  end

  @doc "Counts a call. One with huge integers among its `arguments` counts as several."
  @spec step(list) :: term
  def step(arguments) do
    cells = :persistent_term.get(__MODULE__)

    if :atomics.sub_get(cells, @steps_left, weight(arguments, 1)) < 0 do
      tell_once(cells, @overrun, :overrun)
      # No `catch` can stop this.
      Process.exit(self(), :kill)
    end
  end

  @doc "The number of the mark at the start of a function's clause."
  @spec mark(module, pos_integer) :: non_neg_integer
  def mark(module, line), do: :erlang.phash2({module, line}, 2 ** @mark_bits)

  @doc "From now on, `enter/1` records."
  @spec watch_marks() :: :ok
  def watch_marks do
    round = :erlang.unique_integer([:positive, :monotonic]) * 2 ** @mark_bits
    :atomics.put(:persistent_term.get(__MODULE__), @round, round)
  end

  @spec enter(non_neg_integer) :: term
  def enter(mark) do
    cells = :persistent_term.get(__MODULE__)
    {round, place} = {:atomics.get(cells, @round), @round + 1 + rem(mark, @places)}

    if round != 0 and :atomics.get(cells, place) != round + mark do
      :ets.insert(:mutare_marks, {mark})
      :atomics.put(cells, place, round + mark)
    end
  end

  @doc "The marks that were passed since `watch_marks/0`."
  @spec take_marks() :: [non_neg_integer]
  def take_marks do
    :atomics.put(:persistent_term.get(__MODULE__), @round, 0)
    for {mark} <- :ets.tab2list(:mutare_marks), :ets.delete(:mutare_marks, mark), do: mark
  end

  @doc "The keys that were reached since the last call, by tier."
  @spec take_hits() :: [[pos_integer]]
  def take_hits do
    hits = for {hit} <- :ets.tab2list(:mutare_hits), :ets.delete(:mutare_hits, hit), do: hit
    :ets.delete_all_objects(:mutare_owners)

    for tier <- [:test, :file, :suite] do
      for {{^tier, _compiling}, keys} <- hits, key <- keys, uniq: true, do: key
    end
  end

  @doc "As `take_hits/0`, but by the file that was being compiled, or under `nil`."
  @spec take_hits_by_file() :: %{(Path.t() | nil) => [pos_integer]}
  def take_hits_by_file do
    for {{{_tier, file}, keys} = hit} <- :ets.tab2list(:mutare_hits), reduce: %{} do
      by_file ->
        :ets.delete(:mutare_hits, hit)
        Map.update(by_file, file, keys, &(keys ++ &1))
    end
  end

  defp weight([], total), do: total

  defp weight([n | rest], total) when is_integer(n) and n not in -@unlimited..@unlimited//1 do
    weight(rest, total + div(:erlang.external_size(n), @bytes_a_step))
  end

  defp weight([_ | rest], total), do: weight(rest, total)

  defp fire(cells, key) do
    tell_once(cells, @fired, :fired)
    key
  end

  defp tell_once(cells, cell, event) do
    if :atomics.exchange(cells, cell, 1) == 0, do: :persistent_term.get(:mutare_tell).(event)
  end

  defp note(keys) do
    place = {known_tier(self()) || find_tier(), Process.get(:elixir_compiler_file)}
    :ets.insert(:mutare_hits, {{place, keys}})
    @off
  end

  defp find_tier do
    starters = Process.get(:"$callers", []) ++ Process.get(:"$ancestors", [])
    pids = for pid <- [self() | starters], is_pid(pid) and node(pid) == node(), do: pid
    tier = Enum.find_value(pids, :suite, &(known_tier(&1) || tier_in_ex_unit(&1)))
    :ets.insert(:mutare_owners, {self(), tier})
    tier
  end

  defp known_tier(pid) do
    with [{_, tier}] <- :ets.lookup(:mutare_owners, pid), do: tier, else: (_ -> nil)
  end

  # ExUnit spawns a test, `setup_all` and `on_exit` from one process, which notes its current job.
  defp tier_in_ex_unit(pid) do
    with [parent: parent, initial_call: {start, _, _}] when is_pid(parent) <-
           Process.info(pid, [:parent, :initial_call]),
         {:dictionary, notes} when node(parent) == node() <- Process.info(parent, :dictionary),
         {_, %{__struct__: current}} <- List.keyfind(notes, ExUnit.Runner, 0) do
      if current == ExUnit.Test and start != ExUnit.OnExitHandler, do: :test, else: :file
    else
      _ -> nil
    end
  end
end
