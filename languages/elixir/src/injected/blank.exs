defmodule :mutare_blank do
  @moduledoc """
  The VM before `mix test` has started anything, and the way back there.

  Code stays loaded, which is most of what a start costs.
  """

  @opaque t :: map

  # Mix starts these itself, so a blank VM is without them.
  @tools [:logger, :ex_unit]

  @doc "`system` is the first snapshot."
  @spec capture(:mutare_snapshot.t()) :: t
  def capture(system) do
    # The resolver is a program, which must not be taken for one that a start left running.
    :inet.getaddr(~c"localhost", :inet)
    Enum.each(@tools, &Application.ensure_loaded/1)
    Logger.App.stop()

    %{
      state: :mutare_state.capture(system, false),
      started: started(),
      loaded: loaded(),
      environment: :mutare_settings.environment(),
      handlers: :logger.get_handler_config(),
      ex_unit: Application.get_all_env(:ex_unit)
    }
  end

  @spec start_tools() :: term
  def start_tools, do: {:ok, _} = Application.ensure_all_started(@tools)

  @doc "Unloads `stale` and not `kept`. Names what is not as it was, if anything."
  @spec return(t, [module], [module]) :: {:ok, t} | {:changed, String.t()}
  def return(blank, kept, stale) do
    # Each application would log that it has stopped.
    :logger.set_primary_config(:level, :none)
    Enum.each(started() -- blank.started, &Application.stop/1)
    Enum.each(loaded() -- blank.loaded, &unload_application(&1, blank.environment))
    for {key, _} <- Application.get_all_env(:ex_unit), do: Application.delete_env(:ex_unit, key)
    Application.put_all_env(ex_unit: blank.ex_unit)
    Enum.each(:logger.get_handler_ids(), &:logger.remove_handler/1)
    for handler <- blank.handlers, do: :logger.add_handler(handler.id, handler.module, handler)

    case :mutare_state.return(:mutare_state.disregard(blank.state, kept), stale) do
      {:changed, _} = changed -> changed
      {_how, state} -> {:ok, %{blank | state: state}}
    end
  end

  # When it is next loaded, it gets what is set for good, and that must be its configuration.
  defp unload_application(name, environment) do
    for {key, _} <- Application.get_all_env(name),
        do: Application.delete_env(name, key, persistent: true)

    Application.unload(name)

    for {{^name, key}, value} <- environment,
        do: Application.put_env(name, key, value, persistent: true)
  end

  # The latest comes first.
  defp started, do: Enum.map(Application.started_applications(), &elem(&1, 0))
  defp loaded, do: Enum.map(Application.loaded_applications(), &elem(&1, 0))
end
