defmodule :mutare_timers do
  @moduledoc "The timers that are running. The VM lists none, so the calls that start one are traced."

  @most_remembered 10_000

  @spec start() :: :ok
  def start do
    tracer = spawn(fn -> listen(%{}, %{}) end)
    Process.register(tracer, __MODULE__)

    # Meta tracing leaves each process free to have a tracer of the project's.
    for name <- [:send_after, :start_timer] do
      :erlang.trace_pattern({:erlang, name, :_}, [{:_, [], [{:return_trace}]}], meta: tracer)
    end

    :ok
  end

  @doc "A value that changes when a timer is started."
  @spec activity() :: term
  def activity, do: Process.info(Process.whereis(__MODULE__), [:reductions, :message_queue_len])

  @doc "Each with its receiver and its message."
  @spec running() :: %{reference => {pid | atom, term}}
  def running do
    delivered = :erlang.trace_delivered(:all)
    receive do: ({:trace_delivered, _, ^delivered} -> :ok)
    send(__MODULE__, {:ask, self()})
    receive do: ({__MODULE__, timers} -> timers)
  end

  defp listen(calls, timers) when map_size(timers) > @most_remembered do
    left = prune(timers)
    listen(calls, if(map_size(left) > @most_remembered, do: %{}, else: left))
  end

  defp listen(calls, timers) do
    receive do
      {:trace_ts, pid, :call, {_, _, [_time, receiver, message | _]}, _} ->
        listen(Map.put(calls, pid, {receiver, message}), timers)

      {:trace_ts, pid, :return_from, _, timer, _} ->
        {call, calls} = Map.pop(calls, pid)
        listen(calls, Map.put(timers, timer, call))

      {:ask, pid} ->
        timers = prune(timers)
        send(pid, {__MODULE__, timers})
        listen(calls, timers)
    end
  end

  defp prune(timers), do: Map.filter(timers, &Process.read_timer(elem(&1, 0)))
end
