defmodule :mutare_processes do
  @moduledoc "The processes of a VM: what they hold, and waiting for them."

  # How long the processes of a finished test get to end by themselves.
  @grace_ms 20
  @idle_ms 1000
  @own_loops [:gen_server, :gen_statem, :gen_event]

  @doc "Capturing the log replaces some of the kernel's, which are therefore left out."
  @spec processes() :: [pid]
  def processes, do: Enum.reject(Process.list(), &(application(&1) == :kernel))

  @spec application(pid) :: atom
  def application(pid), do: with({:ok, name} <- :application.get_application(pid), do: name)

  @spec name(pid) :: String.t()
  def name(pid) do
    case Process.info(pid, [:registered_name, :current_function]) do
      [registered_name: [], current_function: {module, _, _}] -> "in #{inspect(module)}"
      [registered_name: name, current_function: _] -> inspect(name)
      nil -> "that is gone"
    end
  end

  @spec reductions(pid) :: {:reductions, integer} | nil
  def reductions(pid), do: Process.info(pid, :reductions)

  @doc "What a server holds, or `:unknown` for any other process."
  @spec inner_state(pid) :: term
  def inner_state(pid) do
    with [current_function: at, dictionary: notes] <-
           Process.info(pid, [:current_function, :dictionary]),
         notes = Map.new(notes),
         true <- in_own_loop?(at, notes[:"$initial_call"]) do
      case notes[:"$initial_call"] do
        # From OTP 28, its state changes when it has been idle for a second.
        {:supervisor, _, _} -> GenServer.call(pid, :which_children, 1000)
        _ -> {:sys.get_state(pid, 1000), notes}
      end
    else
      _ -> :unknown
    end
  catch
    :exit, _ -> :unknown
  end

  defp in_own_loop?({:erlang, :hibernate, _}, {_, :init, 1}), do: true
  defp in_own_loop?(at, _start), do: match?({loop, _, _} when loop in @own_loops, at)

  @doc "Such a process runs whenever its application prints."
  @spec application_master?(pid) :: boolean
  def application_master?(pid) do
    match?({_, {:application_master, _, _}}, Process.info(pid, :current_function))
  end

  @doc "Waits, for a time, until no other process has work to do."
  @spec await_idle() :: boolean
  def await_idle, do: soon?(@idle_ms, fn -> :erlang.statistics(:total_active_tasks_all) <= 1 end)

  @doc "Lets new processes end until `count` are left, and kills those tied to nothing `older`."
  @spec settle([pid], pos_integer) :: term
  def settle(older, count) do
    ended? = fn -> :erlang.system_info(:process_count) <= count end

    unless soon?(@grace_ms, ended?) do
      new = processes() -- older

      if Enum.all?(new, &(links(&1) -- new == [])) do
        Enum.each(new, &Process.exit(&1, :kill))
        soon?(@grace_ms, ended?)
      end
    end
  end

  defp soon?(millis, holds?), do: poll(System.monotonic_time(:millisecond) + millis, holds?, 0)

  defp poll(deadline, holds?, tries) do
    cond do
      holds?.() ->
        true

      System.monotonic_time(:millisecond) > deadline ->
        false

      true ->
        if tries < 100, do: :erlang.yield(), else: Process.sleep(1)
        poll(deadline, holds?, tries + 1)
    end
  end

  defp links(pid),
    do: with({:links, links} <- Process.info(pid, :links), do: links, else: (_ -> []))
end
