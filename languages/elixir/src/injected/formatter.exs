defmodule MutareFormatter do
  @moduledoc "Passes on to `:mutare_server` what ExUnit loads, and what fails."

  use GenServer

  @impl true
  def init(_options) do
    # While loading, ExUnit is asked for no test.
    loading? = Application.fetch_env!(:ex_unit, :only_test_ids) == MapSet.new()
    # The suite is not over, whatever ExUnit thinks.
    Application.put_env(:ex_unit, :after_suite, [])
    {:ok, if(loading?, do: {:loading, []}, else: :running)}
  end

  @impl true
  def handle_cast({:module_started, module}, {:loading, modules}) do
    {:noreply, {:loading, [module | modules]}}
  end

  def handle_cast({:suite_finished, _}, {:loading, modules} = state) do
    send(:mutare_server, {:loaded, :mutare_apps.describe(Enum.uniq_by(modules, & &1.name))})
    {:noreply, state}
  end

  def handle_cast({:suite_started, _}, {:loading, _} = state) do
    # `mix test` undoes these settings when it thinks that the suite is over.
    send(:mutare_server, {:settings, {Mix.shell(), Code.compiler_options()}})
    {:noreply, state}
  end

  def handle_cast({event, %{state: {:failed, failures}}}, :running)
      when event in [:test_finished, :module_finished] do
    send(:mutare_server, {:failed, failures})
    {:noreply, :running}
  end

  def handle_cast(_event, state), do: {:noreply, state}
end
