defmodule :mutare_undo do
  @moduledoc "The global state that can be put back exactly, so that a change to it costs no VM."

  @type t :: %{atom => map | list}

  @doc "`tables` are Mix's, which hold such things as the tasks that have run."
  @spec capture([:ets.table()]) :: t
  def capture(tables) do
    %{
      environment: environment(),
      compiler: Code.compiler_options(),
      loaded: :erlang.loaded(),
      path: :code.get_path(),
      required: required(),
      tables: Enum.map(tables, &{&1, rows(&1)})
    }
  end

  @spec undo(t) :: t
  def undo(before) do
    restore_environment(before.environment)

    for {key, value} <- before.compiler, Code.get_compiler_option(key) !== value do
      Code.put_compiler_option(key, value)
    end

    # Otherwise the next test to require one of these files would skip it, and miss its modules.
    Code.unrequire_files(required() -- before.required)

    for {table, rows} <- before.tables, rows(table) not in [rows, :gone] do
      :ets.delete_all_objects(table)
      :ets.insert(table, rows)
    end

    added = :code.get_path() -- before.path
    Enum.each(added, &:code.del_path/1)
    %{before | loaded: unload_new_modules(before.loaded, added)}
  end

  @doc "Whether `undo/1` would change a setting."
  @spec reconfigured?(t) :: boolean
  def reconfigured?(before) do
    environment() !== before.environment or Code.compiler_options() !== before.compiler or
      :code.get_path() != before.path
  end

  @doc "That of every application but ExUnit, which gets its own before each run."
  @spec environment() :: map
  def environment do
    for {{:env, app, key}, value} <- :ets.match_object(:ac_tab, {{:env, :_, :_}, :_}),
        app != :ex_unit,
        into: %{},
        do: {{app, key}, value}
  end

  defp restore_environment(before) do
    now = environment()

    if now !== before do
      for {app, key} <- Map.keys(now) -- Map.keys(before), do: Application.delete_env(app, key)
      for {{app, key}, value} <- before, do: Application.put_env(app, key, value)
    end
  end

  # Unlike `Code.required_files/0`, includes files that raised. Requiring one again would hang.
  defp required, do: :elixir_code_server |> :sys.get_state() |> elem(1) |> Map.keys()

  defp rows(table) do
    Enum.sort(:ets.tab2list(table))
  rescue
    ArgumentError -> :gone
  end

  # A module with a file on the path is loaded again on demand, unlike one that a test defined.
  defp unload_new_modules(before, added) do
    case :erlang.loaded() do
      ^before ->
        before

      now ->
        for module <- now -- before, not on_disk?(module, added) do
          :code.purge(module)
          :code.delete(module)
          :code.purge(module)
        end

        :erlang.loaded()
    end
  end

  defp on_disk?(module, added) do
    file = :code.which(module)
    match?([_ | _], file) and :filename.dirname(file) not in added
  end
end
