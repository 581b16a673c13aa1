defmodule :mutare_state do
  @moduledoc """
  The global state of a VM, so that a test which changes it can be told from one that does not.

  Residents are the processes and tables that Mix, the project and its test helpers started.
  """

  # How long the processes of a finished test get to end by themselves.
  @grace_ms 20
  @own_loops [:gen_server, :gen_statem, :gen_event]

  @doc "What exists before the project does."
  def system, do: {Process.list(), :ets.all()}

  @doc "The sockets, files and programs that are open. Another VM may need the same ones."
  def holdings do
    of_mix? = &(&1 == nil or application(elem(&1, 1)) == :mix)
    Enum.reject(Port.list(), &of_mix?.(Port.info(&1, :connected))) ++ :socket.which_sockets()
  end

  def capture({system_pids, system_tables}) do
    pids = processes()
    tables = :ets.all() -- system_tables
    loaded = :erlang.loaded()
    own = Enum.reject(loaded, &:code.is_sticky/1) -- system_modules(loaded)
    private = for table <- tables, :ets.info(table, :protection) == :private, do: table

    known = %{
      count: :erlang.system_info(:process_count),
      pids: pids,
      tables: tables -- private,
      modules: own
    }

    residents =
      for pid <- pids -- system_pids, not application_master?(pid) do
        # Only its owner can change a private table, so an owner that runs at all may have.
        opaque? = Enum.any?(private, &(:ets.info(&1, :owner) == pid))
        {pid, if(opaque?, do: :unknown, else: inner_state(pid)), reductions(pid)}
      end

    # Mix keeps its state in servers and tables. Its other processes only listen.
    listener? = fn {pid, inner, _} -> inner == :unknown and application(pid) == :mix end

    Map.merge(known, %{
      residents: Enum.reject(residents, listener?),
      loaded: loaded,
      environment: environment(),
      globals: globals(known)
    })
  end

  @doc "Lets the processes of a finished test end, and kills those that are tied to nothing older."
  def settle(state) do
    unless quiet?(state, System.monotonic_time(:millisecond) + @grace_ms) do
      new = processes() -- state.pids

      if Enum.all?(new, &(links(&1) -- new == [])) do
        Enum.each(new, &Process.exit(&1, :kill))
        quiet?(state, System.monotonic_time(:millisecond) + @grace_ms)
      end
    end
  end

  @doc "Undoes what can be undone exactly. Then either all is as captured, or this names what is not."
  def check(state) do
    restore_environment(state.environment)
    state = unload_new_modules(state)
    residents = Enum.map(state.residents, &unchanged/1)
    changed = for {name, value} <- globals(state), value !== state.globals[name], do: name

    cond do
      changed != [] -> {:changed, hd(changed)}
      nil in residents -> {:changed, :process_state}
      true -> {:same, %{state | residents: residents}}
    end
  end

  # Capturing the log replaces some of the kernel's, which are therefore only counted.
  defp processes, do: Enum.reject(Process.list(), &(application(&1) == :kernel))

  defp application(pid), do: with({:ok, name} <- :application.get_application(pid), do: name)

  defp globals(known) do
    [
      processes: {:erlang.system_info(:process_count), Enum.all?(known.pids, &Process.alive?/1)},
      names: Enum.sort(Process.registered()),
      tables: {:erlang.system_info(:ets_count), Enum.map(known.tables, &contents/1)},
      persistent_terms: :persistent_term.get() |> Enum.reject(&logger_cache?/1) |> Map.new(),
      applications: :ets.select_count(:ac_tab, [{{{:loaded, :_}, :_}, [], [true]}]),
      ports: :erlang.system_info(:port_count),
      code: Enum.map(known.modules, &(:erlang.module_loaded(&1) and &1.module_info(:md5))),
      variables: :os.env(),
      folder: :file.get_cwd(),
      logger:
        {:logger.get_primary_config(),
         Enum.map(:logger.get_handler_config(), &Map.delete(&1, :config))},
      compiler: Code.compiler_options()
    ]
  end

  defp quiet?(state, deadline, tries \\ 0) do
    cond do
      :erlang.system_info(:process_count) <= state.count ->
        true

      System.monotonic_time(:millisecond) > deadline ->
        false

      true ->
        if tries < 100, do: :erlang.yield(), else: Process.sleep(1)
        quiet?(state, deadline, tries + 1)
    end
  end

  defp links(pid),
    do: with({:links, links} <- Process.info(pid, :links), do: links, else: (_ -> []))

  defp unchanged({pid, inner, reductions} = resident) do
    cond do
      reductions(pid) == reductions -> resident
      inner != :unknown and inner_state(pid) === inner -> {pid, inner, reductions(pid)}
      true -> nil
    end
  end

  defp reductions(pid), do: Process.info(pid, :reductions)

  defp inner_state(pid) do
    case Process.info(pid, [:current_function, :dictionary]) do
      [current_function: {loop, _, _}, dictionary: notes] when loop in @own_loops ->
        {:sys.get_state(pid, 1000), Map.new(notes)}

      _ ->
        :unknown
    end
  catch
    :exit, _ -> :unknown
  end

  # It runs whenever its application prints.
  defp application_master?(pid) do
    match?({_, {:application_master, _, _}}, Process.info(pid, :current_function))
  end

  defp contents(table) do
    :ets.tab2list(table)
  rescue
    ArgumentError -> :gone
  end

  # A level of 16 or more was set for the module. The rest copies what `:logger` tells when asked.
  defp logger_cache?({{:logger_config, module}, level}), do: not is_atom(module) or level < 16
  defp logger_cache?({{:logger_olp, _}, _mode}), do: true
  defp logger_cache?(_term), do: false

  defp environment do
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

  # A module with a file would be loaded again on demand. One that a test defined would not.
  defp unload_new_modules(state) do
    if length(:erlang.loaded()) == length(state.loaded) do
      state
    else
      for module <- :erlang.loaded() -- state.loaded, not on_disk?(module) do
        :code.purge(module)
        :code.delete(module)
        :code.purge(module)
      end

      %{state | loaded: :erlang.loaded()}
    end
  end

  defp on_disk?(module), do: match?([_ | _], :code.which(module))

  defp system_modules(loaded) do
    homes = [:code.root_dir(), :filename.dirname(:code.lib_dir(:elixir))]

    Enum.filter(loaded, fn module ->
      file = :code.which(module)
      is_atom(file) or Enum.any?(homes, &List.starts_with?(file, &1))
    end)
  end
end
