defmodule :mutare_settings do
  @moduledoc "The settings of a VM, which can be put back exactly."

  @opaque t :: map

  @spec capture() :: t
  def capture do
    %{
      environment: environment(),
      compiler: Code.compiler_options(),
      required: required(),
      arguments: System.argv(),
      variables: :os.env(),
      folder: :file.get_cwd(),
      logger: :logger.get_primary_config()
    }
  end

  @spec undo(t) :: :ok
  def undo(before) do
    for {name, now} <- capture(), now !== before[name], do: put_back(name, before[name], now)
    :ok
  end

  @doc "Whether `undo/1` would change anything that is not the record of required files."
  @spec changed?(t) :: boolean
  def changed?(before), do: %{capture() | required: before.required} !== before

  @doc "That of every application but ExUnit, which gets its own before each run."
  @spec environment() :: map
  def environment do
    for {{:env, app, key}, value} <- :ets.match_object(:ac_tab, {{:env, :_, :_}, :_}),
        app != :ex_unit,
        into: %{},
        do: {{app, key}, value}
  end

  defp put_back(:environment, before, now) do
    for {app, key} <- Map.keys(now) -- Map.keys(before), do: Application.delete_env(app, key)

    for {{app, key}, value} <- Enum.to_list(before) -- Enum.to_list(now) do
      Application.put_env(app, key, value)
    end
  end

  defp put_back(:compiler, before, now) do
    for {key, value} <- before, now[key] !== value, do: Code.put_compiler_option(key, value)
  end

  # Otherwise the next test to require one of these files would skip it, and miss its modules.
  defp put_back(:required, before, now), do: Code.unrequire_files(now -- before)
  defp put_back(:arguments, before, _now), do: System.argv(before)

  defp put_back(:variables, before, now) do
    for {name, _} <- now -- before, do: :os.unsetenv(name)
    for {name, value} <- before -- now, do: :os.putenv(name, value)
  end

  defp put_back(:folder, before, _now), do: with({:ok, path} <- before, do: :file.set_cwd(path))
  defp put_back(:logger, before, _now), do: :logger.set_primary_config(before)

  # Unlike `Code.required_files/0`, includes files that raised. Requiring one again would hang.
  defp required, do: :elixir_code_server |> :sys.get_state() |> elem(1) |> Map.keys()
end
