defmodule :mutare_state do
  @moduledoc "The global state of a VM, so that no test sees what an earlier one left."

  import :mutare_processes, only: [application: 1]

  @opaque t :: map

  # A server keeps what a client has been made to forget, such as its prepared statements.
  @most_restores_with_a_port 5000

  @doc "The sockets, files and programs that are open. Another VM may need the same ones."
  @spec holdings() :: list
  def holdings do
    of_mix? = &(&1 == nil or application(elem(&1, 1)) == :mix)
    Enum.reject(Port.list(), &of_mix?.(Port.info(&1, :connected))) ++ :socket.which_sockets()
  end

  @doc "`system` is the first snapshot."
  @spec capture(:mutare_snapshot.t(), boolean) :: t
  def capture(system, holds_ports?) do
    %{
      snapshot: system |> at_rest(20) |> :mutare_snapshot.with_cells(),
      settings: :mutare_settings.capture(),
      fixed: fixed(),
      modules: :mutare_modules.capture(),
      restores_left: if(holds_ports?, do: @most_restores_with_a_port, else: -1)
    }
  end

  # A pool may still be connecting.
  defp at_rest(last, tries) do
    now = :mutare_snapshot.next(last)
    busy? = Enum.any?(now.kept.process, &:mutare_processes.in_a_callback?/1)

    if tries > 0 and (busy? or not :mutare_snapshot.quiet?(now)) do
      Process.sleep(10)
      at_rest(now, tries - 1)
    else
      :mutare_snapshot.next(%{now | reductions: %{}})
    end
  end

  @spec disregard(t, [module]) :: t
  def disregard(state, modules),
    do: update_in(state.modules, &:mutare_modules.disregard(&1, modules))

  @doc """
  Where the project can keep a value, part by part. Unlike `capture/2`, it can be taken while
  ExUnit and the compiler are at work; `exists?/1` later tells their parts from those that last.
  """
  @spec footprint(:mutare_snapshot.t()) :: map
  def footprint(system) do
    system = update_in(system.seen.process, &[self() | &1])
    parts = :mutare_snapshot.next(system).parts
    {terms, others} = Enum.split_with(parts, &match?({{:term, _}, _}, &1))
    held = for {{kind, _} = part, value} <- others, kind in [:process, :table], do: {part, value}
    settings = [environment: :mutare_settings.environment(), variables: :os.env()]
    own = for {part, value} <- held, not of_mix?(part), do: {part, outline(value)}
    Map.new([{:terms, Map.new(terms)} | settings ++ own])
  end

  # A supervisor's state changes when it is asked for its children.
  defp outline(%{children: children}) when is_list(children), do: children
  defp outline(value), do: value

  defp of_mix?({:table, table}), do: of_mix?({:process, :ets.info(table, :owner)})
  defp of_mix?({:process, pid}), do: is_pid(pid) and application(pid) == :mix

  @spec exists?(term) :: boolean
  def exists?({:table, table}), do: :ets.info(table, :id) != :undefined
  def exists?({:process, pid}), do: Process.alive?(pid)
  def exists?(_part), do: true

  @doc "Sees to the processes that a finished test has left."
  @spec settle(t) :: term
  def settle(%{snapshot: snapshot}),
    do: :mutare_processes.settle(snapshot.seen.process, snapshot.counts.process)

  @doc """
  Puts back what was there at the capture, or names what still differs. With `:compare`, what
  residents hold is not put back, and must not have changed.
  """
  @spec check(t, :restore | :compare) :: {:same | :restored, t} | {:changed, String.t()}
  def check(state, mode) do
    :mutare_settings.undo(state.settings)
    now = :mutare_snapshot.next(state.snapshot)

    with :ok <- compare(:applications, state),
         {how, snapshot} when how != :error <- residents(state, now, mode),
         {:ok, modules} <- :mutare_modules.undo(state.modules),
         :ok <- compare(:names, state),
         :ok <- compare(:handlers, state) do
      left = state.restores_left - if(how == :restored, do: 1, else: 0)
      {how, %{state | snapshot: snapshot, modules: modules, restores_left: left}}
    else
      {:error, what} -> {:changed, what}
    end
  end

  @doc "As `check/2`, once the applications that were started since have stopped. Unloads `stale`."
  @spec return(t, [module]) :: {:same | :restored, t} | {:changed, String.t()}
  def return(state, stale) do
    :mutare_settings.undo(state.settings)
    now = :mutare_snapshot.next(state.snapshot)

    with {:ok, snapshot} <- :mutare_restore.to(state.snapshot, now) do
      modules = :mutare_modules.forget(state.modules, stale)
      check(%{state | snapshot: snapshot, modules: modules}, :restore)
    else
      {:error, what} -> {:changed, what}
    end
  end

  @doc "Whether `check/2` would undo a change to a setting."
  @spec reconfigured?(t) :: boolean
  def reconfigured?(state) do
    :mutare_settings.changed?(state.settings) or :mutare_modules.has_another_path?(state.modules)
  end

  defp residents(%{snapshot: old} = state, now, mode) do
    cond do
      now.parts === old.parts ->
        {:same, now}

      what = :mutare_restore.difference(old, now) ->
        with :ok <- may_restore(state, now, mode, what),
             {:ok, restored} <- :mutare_restore.to(old, now),
             do: {:restored, restored}

      true ->
        with {:ok, restored} <- :mutare_restore.to(old, now), do: {:same, restored}
    end
  end

  defp may_restore(state, now, mode, what) do
    has_grown? = Enum.any?(now.parts, &lasting_and_new?(&1, state.snapshot.parts))

    cond do
      mode == :compare ->
        {:error, what}

      state.restores_left == 0 ->
        {:error, "#{what}, for the #{@most_restores_with_a_port}th time"}

      has_grown? and :mutare_modules.initialised?(state.modules) ->
        {:error, what}

      true ->
        :ok
    end
  end

  defp lasting_and_new?({{kind, _} = part, _}, old),
    do: kind in [:term, :process] and not is_map_key(old, part)

  defp fixed, do: Map.new([:applications, :names, :handlers], &{&1, read(&1)})

  defp compare(part, state) do
    {before, now} = {state.fixed[part], read(part)}

    case (now -- before) ++ (before -- now) do
      [] -> :ok
      [{kind, name, _} | _] -> {:error, "the #{kind} #{inspect(name)}"}
    end
  end

  defp read(:applications) do
    loaded = :ets.select(:ac_tab, [{{{:loaded, :"$1"}, :_}, [], [:"$1"]}])
    started = :ets.select(:ac_tab, [{{{:application_master, :"$1"}, :_}, [], [:"$1"]}])
    for name <- loaded, do: {:application, name, name in started}
  end

  defp read(:names), do: for(name <- Process.registered(), do: {:name, name, nil})

  defp read(:handlers),
    do: for(it <- :logger.get_handler_config(), do: {"log handler", it.id, %{it | config: nil}})
end
