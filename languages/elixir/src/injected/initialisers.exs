defmodule :mutare_initialisers do
  @moduledoc "The modules with an `@on_load` function, which runs only when they are loaded."

  @spec watch() :: :ok
  def watch do
    tracer = spawn(fn -> listen([]) end)
    Process.register(tracer, __MODULE__)
    :erlang.trace_pattern({:erlang, :finish_after_on_load, 2}, true, meta: tracer)
    :ok
  end

  @doc "Those that were ever loaded."
  @spec all() :: [module]
  def all do
    delivered = :erlang.trace_delivered(:all)
    receive do: ({:trace_delivered, _, ^delivered} -> :ok)
    send(__MODULE__, {:ask, self()})
    receive do: ({__MODULE__, modules} -> modules)
  end

  defp listen(modules) do
    receive do
      {:trace_ts, _, :call, {_, _, [module, _]}, _} ->
        listen(Enum.uniq([module | modules]))

      {:ask, pid} ->
        send(pid, {__MODULE__, modules})
        listen(modules)
    end
  end
end
