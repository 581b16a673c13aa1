defmodule :mutare_inspection do
  @moduledoc "The functions whose clauses a macro or a hook asks for, and would find switches in."

  @spec watch() :: :ok
  def watch do
    tracer = spawn(fn -> listen([]) end)
    Process.register(tracer, __MODULE__)
    Code.ensure_loaded!(Module)
    with_caller = [{:_, [], [{:message, {:caller}}]}]
    :erlang.trace_pattern({Module, :get_definition, :_}, with_caller, meta: tracer)
    :ok
  end

  @doc "Each by its module and its name."
  @spec functions() :: [{module, atom}]
  def functions do
    delivered = :erlang.trace_delivered(:all)
    receive do: ({:trace_delivered, _, ^delivered} -> :ok)
    send(__MODULE__, {:ask, self()})
    receive do: ({__MODULE__, found} -> found)
  end

  defp listen(found) do
    receive do
      {:trace_ts, _, :call, _, {caller, _, _}, _} when caller in [:mutare_interpreted, Module] ->
        listen(found)

      {:trace_ts, _, :call, {_, _, [module, {name, _} | _]}, _, _} ->
        listen([{module, name} | found])

      {:ask, pid} ->
        send(pid, {__MODULE__, Enum.uniq(found)})
    end
  end
end
