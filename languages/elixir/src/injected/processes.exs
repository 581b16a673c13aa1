defmodule :mutare_processes do
  @moduledoc "The processes of a VM: what they hold, and waiting for them."

  # How long the processes of a finished test get to end by themselves.
  @grace_ms 20
  @idle_ms 1000
  @answer_ms 1000
  @own_loops [:gen_server, :gen_statem, :gen_event]

  @doc "Capturing the log replaces some of the kernel's, which are therefore left out."
  @spec others_than([pid]) :: [pid]
  def others_than(known), do: Enum.reject(Process.list() -- known, &(application(&1) == :kernel))

  @spec application(pid) :: atom
  def application(pid), do: with({:ok, name} <- :application.get_application(pid), do: name)

  @spec name(pid) :: String.t()
  def name(pid) do
    case Process.info(pid, [:registered_name, :initial_call]) do
      [registered_name: [], initial_call: call] -> "of #{inspect(started_in(pid, call))}"
      [registered_name: name, initial_call: _] -> inspect(name)
      nil -> "that is gone"
    end
  end

  defp started_in(pid, {module, _, _}) do
    case :proc_lib.initial_call(pid) do
      {:supervisor, callback, _} -> callback
      {callback, _, _} -> callback
      false -> module
    end
  end

  @spec reductions(pid) :: {:reductions, integer} | nil
  def reductions(pid), do: Process.info(pid, :reductions)

  @doc "Whether this is one of OTP's servers, and in none of its callbacks."
  @spec serves?(pid) :: boolean
  def serves?(pid) do
    case Process.info(pid, :current_function) do
      {_, {:erlang, :hibernate, _}} -> supervisor?(pid) or started_by?(pid, :init)
      {_, {module, _, _}} -> module in @own_loops
      _ -> false
    end
  end

  defp started_by?(pid, name), do: match?({_, ^name, _}, :proc_lib.initial_call(pid))

  @spec supervisor?(pid) :: boolean
  def supervisor?(pid), do: match?({:supervisor, _, _}, :proc_lib.initial_call(pid))

  @doc "Whether this is one of OTP's servers, and at work."
  @spec in_a_callback?(pid) :: boolean
  def in_a_callback?(pid), do: started_by?(pid, :init) and not waits?(pid)

  @doc "Whether a server has nothing to do."
  @spec waits?(pid) :: boolean
  def waits?(pid), do: idle?(pid) and serves?(pid)

  @spec idle?(pid) :: boolean
  def idle?(pid),
    do:
      Process.info(pid, [:status, :message_queue_len]) == [status: :waiting, message_queue_len: 0]

  @doc """
  Calls `fun` in a server, between two of its messages. `fun` gets the server's state, and gives a
  result and the next state.
  """
  @spec inside(pid, (state -> {result, state})) :: {:ok, result} | :error
        when state: term, result: term
  def inside(pid, fun) do
    address = :erlang.alias()

    visit = fn state ->
      {result, next} = fun.(state)
      send(address, {address, result})
      next
    end

    try do
      :sys.replace_state(pid, visit, @answer_ms)
    catch
      _, _ -> :ok
    end

    :erlang.unalias(address)
    # An event manager calls `fun` for each of its handlers.
    with {:ok, _} = result <- take(address), :error <- take(address) do
      result
    else
      _ -> flush(address)
    end
  end

  defp take(address), do: receive(do: ({^address, it} -> {:ok, it}), after: (0 -> :error))
  defp flush(address), do: with({:ok, _} <- take(address), do: flush(address))

  @doc "A request to a supervisor. `nil` if it does not answer."
  @spec ask(pid, term) :: term
  def ask(supervisor, request) do
    GenServer.call(supervisor, request, @answer_ms)
  catch
    :exit, _ -> nil
  end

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
      new = others_than(older)

      if Enum.all?(new, &(links(&1) -- new == [])) do
        Enum.each(new, &Process.exit(&1, :kill))
        soon?(@grace_ms, ended?)
      end
    end
  end

  @doc "Whether `holds?` becomes true in this time."
  @spec soon?(non_neg_integer, (-> boolean)) :: boolean
  def soon?(millis, holds?), do: poll(System.monotonic_time(:millisecond) + millis, holds?, 0)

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

  @spec links(pid) :: [pid | port]
  def links(pid),
    do: with({:links, links} <- Process.info(pid, :links), do: links, else: (_ -> []))
end
