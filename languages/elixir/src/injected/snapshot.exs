defmodule :mutare_snapshot do
  @moduledoc """
  What the residents of a VM hold, part by part.

  Residents are the processes that Mix, the project and its test helpers started.
  """

  import :mutare_processes, except: [name: 1]

  @type part :: {:process | :table | :timer | :port | :term | :cells, term}
  @type parts :: %{part => term}
  @typedoc "Beside the parts: what is no part, and what shows that a part need not be read again."
  @type t :: %{:parts => parts, atom => term}

  @most_cells 4096
  @callback_ms 200
  # Fewer reductions than any message costs a server.
  @slack 3

  @doc "The snapshot before the project exists. It leaves out all that exists now, for good."
  @spec first() :: t
  def first do
    %{
      parts: %{},
      seen: %{process: Process.list(), table: :ets.all(), port: ports()},
      kept: %{process: [], table: [], port: []},
      counts: %{},
      system_terms: Enum.map(:persistent_term.get(), &elem(&1, 0)),
      reductions: %{},
      costs: %{},
      timer_activity: nil,
      cells: []
    }
  end

  @doc "Calls `fun`, and gives a first snapshot that also leaves out what that started."
  @spec overlook(t, (-> result)) :: {result, t} when result: term
  def overlook(first, fun) do
    before = Map.new([:process, :table], &{&1, all(&1)})
    result = fun.()
    more = fn kind, seen, old -> seen ++ (all(kind) -- old) end
    {result, update_in(first.seen, &Map.merge(&1, before, more))}
  end

  @doc "Reads again what may have changed since `last`."
  @spec next(t) :: t
  def next(last) do
    now = Enum.reduce([:process, :table, :port], last, &list/2)
    ran = Enum.reject(now.kept.process, &(reductions(&1) == last.reductions[&1]))
    {read, now} = Enum.map_reduce(ran, now, &read/2)
    activity = :mutare_timers.activity()
    has_ticked? = ran != [] or activity != last.timer_activity
    processes = Map.new(now.kept.process, &{{:process, &1}, last.parts[{:process, &1}]})
    processes = Enum.into(read, processes)

    parts =
      Enum.concat([
        for(table <- now.kept.table, do: {{:table, table}, table(table, last.parts, ran)}),
        for(port <- now.kept.port, do: {{:port, port}, port_name(port)}),
        for({key, value} <- terms(), do: {{:term, key}, value}),
        for(cells <- now.cells, do: {{:cells, cells}, cells(cells)}),
        if(has_ticked?, do: timers(processes), else: Enum.filter(last.parts, &timer?/1))
      ])

    %{now | parts: Enum.into(parts, processes), timer_activity: :mutare_timers.activity()}
  end

  @doc "From now on, also reads the atomics and counters that the parts refer to."
  @spec with_cells(t) :: t
  def with_cells(snapshot) do
    held = Map.drop(snapshot.parts, Enum.map(snapshot.system_terms, &{:term, &1}))
    references = held |> :mutare_handles.all() |> Enum.filter(&is_reference/1)
    kinds = for it <- references, kind <- [:atomics, :write_concurrency], do: {kind, it}
    next(%{snapshot | cells: Enum.filter(kinds, &cells/1)})
  end

  @doc "Whether no resident server is at work, so that the parts fit each other."
  @spec quiet?(t) :: boolean
  def quiet?(snapshot) do
    servers = for {{:process, pid}, %{state: _}} <- snapshot.parts, do: pid
    # Work that passes from one to another may be missed once.
    Enum.all?(servers ++ servers, &rests?(&1, snapshot))
  end

  # Asking where a process is makes it run, and so be read again.
  defp rests?(pid, snapshot),
    do: if(reductions(pid) == snapshot.reductions[pid], do: idle?(pid), else: waits?(pid))

  @spec name(part, term) :: String.t()
  def name({:process, _}, %{name: name}), do: "the process #{name}"
  def name({:table, _}, %{name: name}), do: "the table #{inspect(name)}"
  def name({:timer, _}, {receiver, _}), do: "a timer of the process #{receiver}"
  def name({:port, _}, name), do: "an open #{name}"
  def name({:term, key}, _), do: "the persistent term #{inspect(key, limit: 5)}"
  def name({kind, _}, _), do: "a #{kind} that is gone"

  @doc "The rows of a table that the caller may read."
  @spec rows(:ets.table()) :: [tuple] | :gone
  def rows(table) do
    :ets.tab2list(table)
  rescue
    ArgumentError -> :gone
  end

  @doc "A level of 16 or more was set for the module. The logger's other terms are only caches."
  @spec terms() :: [{term, term}]
  def terms do
    Enum.reject(:persistent_term.get(), fn
      {{:logger_config, module}, level} -> not is_atom(module) or level < 16
      {key, _} -> match?({:logger_olp, _}, key)
    end)
  end

  # Listing them all takes much longer than counting them.
  defp list(kind, snapshot) do
    kept = snapshot.kept[kind]

    if count(kind) == snapshot.counts[kind] and Enum.all?(kept, &exists?(kind, &1)) do
      snapshot
    else
      all = all(kind)
      new = Enum.filter(all -- snapshot.seen[kind], &resident?(kind, &1))
      snapshot = put_in(snapshot.kept[kind], (kept -- (kept -- all)) ++ new)
      put_in(put_in(snapshot.seen[kind], all).counts[kind], length(all))
    end
  end

  defp count(:process), do: :erlang.system_info(:process_count)
  defp count(:table), do: :erlang.system_info(:ets_count)
  defp count(:port), do: :erlang.system_info(:port_count) + :socket.number_of()

  defp all(:process), do: Process.list()
  defp all(:table), do: :ets.all()
  defp all(:port), do: ports()

  defp ports, do: Port.list() ++ :socket.which_sockets()

  defp exists?(:process, pid), do: Process.alive?(pid)
  defp exists?(:table, table), do: :ets.info(table, :id) != :undefined
  defp exists?(:port, port), do: not is_port(port) or Port.info(port, :id) != nil

  defp resident?(:process, pid) do
    case application(pid) do
      :kernel -> false
      # Phoenix starts it. It holds nothing of a project's, and one of its servers ends by itself.
      :runtime_tools -> false
      # Mix keeps its state in servers and tables. Its other processes only listen.
      :mix -> serves?(pid)
      _ -> not application_master?(pid)
    end
  end

  defp resident?(:table, table), do: not of_the_kernel?(:ets.info(table, :owner))
  defp resident?(:port, port), do: not (is_port(port) and of_the_kernel?(connected(port)))

  defp connected(port), do: with({:connected, pid} <- Port.info(port, :connected), do: pid)
  defp of_the_kernel?(owner), do: is_pid(owner) and application(owner) == :kernel

  defp port_name(port) do
    case is_port(port) && Port.info(port, :name) do
      {:name, name} when name not in [~c"tcp_inet", ~c"udp_inet"] -> "port to #{name}"
      _ -> "socket"
    end
  end

  # A server that does more after its reading than it ever has may have had a message since, so its
  # count of reductions is not kept.
  defp read(pid, snapshot) do
    {part, when_read} = process(pid, snapshot)
    soon?(1, fn -> Process.info(pid, :status) != {:status, :running} end)
    now = reductions(pid)
    cost = if now && when_read, do: elem(now, 1) - elem(when_read, 1), else: 0
    least = if cost > 0, do: min(cost, snapshot.costs[pid] || cost), else: snapshot.costs[pid]
    snapshot = put_in(snapshot.reductions[pid], if(cost <= (least || 0) + @slack, do: now))
    {{{:process, pid}, part}, put_in(snapshot.costs[pid], least)}
  end

  defp process(pid, snapshot) do
    patience = if match?(%{state: _}, snapshot.parts[{:process, pid}]), do: @callback_ms, else: 0
    watchers = kernels_watchers(pid, snapshot.kept.process)
    about = %{name: :mutare_processes.name(pid), watchers: watchers}
    visit = &{{{&1, Map.new(Process.get())}, reductions(self())}, &1}

    with true <- soon?(patience, fn -> serves?(pid) end),
         children = supervisor?(pid) && ask(pid, :which_children),
         {:ok, {held, reductions}} <- inside(pid, visit) do
      {Map.merge(about, %{state: held, children: children}), reductions}
    else
      _ -> {Map.put(about, :stack, stack(pid)), nil}
    end
  end

  # The kernel's servers are no part, but they watch a process that they keep something for, such
  # as a global name or an interval.
  defp kernels_watchers(pid, residents) do
    (Process.info(pid, [:links, :monitored_by]) || [])
    |> Enum.flat_map(&elem(&1, 1))
    |> Enum.count(
      &(is_pid(&1) and node(&1) == node() and &1 not in residents and of_the_kernel?(&1))
    )
  end

  # All that a waiting process holds is on its stack, but what a closure holds is not shown. The
  # frames that OTP and `Task` start with never change.
  defp stack(pid) do
    with [status: :waiting, backtrace: trace, dictionary: notes, messages: messages] <-
           Process.info(pid, [:status, :backtrace, :dictionary, :messages]),
         [own | _] = :binary.split(trace, ["(proc_lib:", "('Elixir.Task.Supervised':"]),
         :nomatch <- :binary.match(own, "#Fun<") do
      {:re.replace(own, "^0x[0-9a-f]+ ", "", [:global, :multiline, return: :binary]), notes,
       messages}
    else
      _ -> reductions(pid)
    end
  end

  # Only its owner can change a table that is not public.
  defp table(table, last, ran) do
    [owner, access] = Enum.map([:owner, :protection], &:ets.info(table, &1))
    known = last[{:table, table}]

    if known && access != :public && known.owner == owner && last[{:process, owner}] &&
         owner not in ran do
      known
    else
      rows = if access == :private, do: private_rows(table, owner), else: rows(table)
      options = [access | Enum.map([:named_table, :type, :keypos], &:ets.info(table, &1))]
      %{name: :ets.info(table, :name), options: options, owner: owner, rows: rows}
    end
  end

  defp private_rows(table, owner) do
    case serves?(owner) && inside(owner, &{rows(table), &1}) do
      {:ok, rows} -> rows
      _ -> reductions(owner)
    end
  end

  # From OTP 28, a supervisor starts a timer whenever it is asked anything.
  defp timers(processes) do
    for {timer, {receiver, message}} <- :mutare_timers.running(),
        pid = if(is_atom(receiver), do: Process.whereis(receiver), else: receiver),
        name = owner_of_timers(pid, processes[{:process, pid}]),
        do: {{:timer, timer}, {name, message}}
  end

  defp owner_of_timers(pid, nil), do: pid == Process.whereis(:timer_server) && ":timer_server"
  defp owner_of_timers(_pid, part), do: Map.get(part, :children, false) == false && part.name

  defp timer?({{kind, _}, _}), do: kind == :timer

  defp cells(counters) do
    %{size: size} = :counters.info(counters)
    if size <= @most_cells, do: Enum.map(1..size, &:counters.get(counters, &1))
  rescue
    ArgumentError -> nil
  end
end
