defmodule :mutare_state do
  @moduledoc """
  The global state of a VM, so that a test which changes it can be told from one that does not.

  Residents are the processes and tables that Mix, the project and its test helpers started.
  """

  import :mutare_processes,
    only: [
      application: 1,
      application_master?: 1,
      inner_state: 1,
      name: 1,
      processes: 0,
      reductions: 1
    ]

  @opaque t :: map
  @opaque system :: {[pid], [:ets.table()]}

  @doc "What exists before the project does."
  @spec system() :: system
  def system, do: {Process.list(), :ets.all()}

  @doc "The sockets, files and programs that are open. Another VM may need the same ones."
  @spec holdings() :: list
  def holdings do
    of_mix? = &(&1 == nil or application(elem(&1, 1)) == :mix)
    Enum.reject(Port.list(), &of_mix?.(Port.info(&1, :connected))) ++ :socket.which_sockets()
  end

  @spec capture(system) :: t
  def capture({system_pids, system_tables}) do
    pids = processes()
    tables = :ets.all() -- system_tables
    # Skip modules with only old code, such as a protocol before its consolidated form is used.
    loaded = Enum.filter(:erlang.loaded(), &:erlang.module_loaded/1)
    own = Enum.reject(loaded, &:code.is_sticky/1) -- system_modules(loaded)
    private = for table <- tables, :ets.info(table, :protection) == :private, do: table

    known = %{
      count: :erlang.system_info(:process_count),
      pids: pids,
      tables: Enum.reject(tables -- private, &of_mix?/1),
      modules: own
    }

    residents =
      for pid <- pids -- system_pids, not application_master?(pid) do
        # Only its owner can change a private table, so assume a change if the owner ran.
        opaque? = Enum.any?(private, &(:ets.info(&1, :owner) == pid))
        {pid, if(opaque?, do: :unknown, else: inner_state(pid)), reductions(pid)}
      end

    # Mix keeps its state in servers and tables. Its other processes only listen.
    listener? = fn {pid, inner, _} -> inner == :unknown and application(pid) == :mix end

    Map.merge(known, %{
      residents: Enum.reject(residents, listener?),
      undoable: :mutare_undo.capture(Enum.filter(tables -- private, &of_mix?/1)),
      globals: globals(known)
    })
  end

  @doc "No longer compares these modules, whose versions are seen to elsewhere."
  @spec disregard(t, [module]) :: t
  def disregard(state, modules) do
    state = update_in(state.globals[:code], &Map.drop(&1, modules))
    %{state | modules: state.modules -- modules}
  end

  @doc """
  Where the project can keep a value, part by part. Unlike `capture/1`, it can be taken while
  ExUnit and the compiler are at work; `exists?/1` later tells their parts from those that last.
  """
  @spec footprint(system) :: map
  def footprint({system_pids, system_tables}) do
    tables =
      for table <- :ets.all() -- system_tables, not of_mix?(table) do
        {{:table, table}, contents(table)}
      end

    pids =
      for pid <- processes() -- [self() | system_pids],
          application(pid) != :mix and not application_master?(pid) do
        {{:process, pid}, with(:unknown <- inner_state(pid), do: reductions(pid))}
      end

    others = [environment: :mutare_undo.environment(), terms: terms(), variables: :os.env()]
    Map.new(tables ++ pids ++ others)
  end

  @spec exists?(term) :: boolean
  def exists?({:table, table}), do: :ets.info(table, :id) != :undefined
  def exists?({:process, pid}), do: Process.alive?(pid)
  def exists?(_part), do: true

  @doc "Sees to the processes that a finished test has left."
  @spec settle(t) :: term
  def settle(state), do: :mutare_processes.settle(state.pids, state.count)

  @doc "Undoes what can be undone exactly, and names whatever still differs from the capture."
  @spec check(t) :: {:same, t} | {:changed, String.Chars.t()}
  def check(state) do
    state = update_in(state.undoable, &:mutare_undo.undo/1)
    residents = Enum.map(state.residents, &unchanged/1)
    changed = for {name, value} <- globals(state), value !== state.globals[name], do: name

    cond do
      changed != [] -> {:changed, hd(changed)}
      pid = Enum.find(residents, &is_pid/1) -> {:changed, "process #{name(pid)}"}
      true -> {:same, %{state | residents: residents}}
    end
  end

  @doc "Whether `check/1` would undo a change to a setting."
  @spec reconfigured?(t) :: boolean
  def reconfigured?(state), do: :mutare_undo.reconfigured?(state.undoable)

  defp of_mix?(table) do
    owner = :ets.info(table, :owner)
    is_pid(owner) and application(owner) == :mix
  end

  defp terms, do: :persistent_term.get() |> Enum.reject(&logger_cache?/1) |> Map.new()

  defp globals(known) do
    [
      processes: {:erlang.system_info(:process_count), Enum.all?(known.pids, &Process.alive?/1)},
      names: Enum.sort(Process.registered()),
      tables: {:erlang.system_info(:ets_count), Enum.map(known.tables, &contents/1)},
      persistent_terms: terms(),
      applications: :ets.select_count(:ac_tab, [{{{:loaded, :_}, :_}, [], [true]}]),
      ports: :erlang.system_info(:port_count),
      code: Map.new(known.modules, &{&1, :erlang.module_loaded(&1) and &1.module_info(:md5)}),
      code_path: :code.get_path(),
      arguments: System.argv(),
      variables: :os.env(),
      folder: :file.get_cwd(),
      logger:
        {:logger.get_primary_config(),
         Enum.map(:logger.get_handler_config(), &Map.delete(&1, :config))}
    ]
  end

  defp unchanged({pid, inner, reductions} = resident) do
    cond do
      reductions(pid) == reductions -> resident
      inner != :unknown and inner_state(pid) === inner -> {pid, inner, reductions(pid)}
      true -> pid
    end
  end

  defp contents(table) do
    :ets.tab2list(table)
  rescue
    ArgumentError -> :gone
  end

  # A level of 16 or more was set for the module. The other entries are only caches.
  defp logger_cache?({{:logger_config, module}, level}), do: not is_atom(module) or level < 16
  defp logger_cache?({{:logger_olp, _}, _mode}), do: true
  defp logger_cache?(_term), do: false

  defp system_modules(loaded) do
    homes = [:code.root_dir(), :filename.dirname(:code.lib_dir(:elixir))]

    Enum.filter(loaded, fn module ->
      file = :code.which(module)
      is_atom(file) or Enum.any?(homes, &List.starts_with?(file, &1))
    end)
  end
end
