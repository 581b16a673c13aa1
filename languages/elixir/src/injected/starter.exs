defmodule :mutare_starter do
  @moduledoc """
  The process that Mix's tasks and the test helpers run in. What they link to it ends with it.
  """

  @doc "Also starts the applications that `mix test` expects."
  @spec spawn() :: pid
  def spawn do
    :mutare_blank.start_tools()
    spawn(&serve/0)
  end

  @doc "Calls `fun` there."
  @spec run(pid, (-> term)) :: :ok | {:error, String.t()}
  def run(starter, fun) do
    monitor = Process.monitor(starter)
    send(starter, {__MODULE__, self(), fun})

    receive do
      {:DOWN, ^monitor, _, _, reason} ->
        {:error, Exception.format_banner(:exit, reason)}

      {__MODULE__, result} ->
        Process.demonitor(monitor, [:flush])
        result
    end
  end

  @doc "From now on the VM ends if it does, as `mix test` would."
  @spec tie(pid) :: true
  def tie(starter), do: Process.link(starter)

  @spec stop(pid) :: term
  def stop(starter) do
    Process.unlink(starter)
    Process.exit(starter, :shutdown)
    Process.exit(starter, :kill)
  end

  defp serve do
    receive do: ({__MODULE__, caller, fun} -> send(caller, {__MODULE__, call(fun)}))
    serve()
  end

  defp call(fun) do
    fun.()
    :ok
  catch
    # Mix has said why.
    :exit, {:shutdown, status} when is_integer(status) -> {:error, ""}
    :error, %{mix: _} = error -> {:error, Exception.format_banner(:error, error)}
    kind, reason -> {:error, Exception.format(kind, reason, __STACKTRACE__)}
  end
end
