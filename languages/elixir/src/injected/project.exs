defmodule :mutare_project do
  @moduledoc "Loading the Mix project in the working directory."

  @doc "Loads the project as far as no compile of its own code changes it."
  @spec load_dependencies() :: term
  def load_dependencies do
    Mix.CLI.main(["deps.loadpaths"])
    Mix.Task.run("compile.all", ["--no-compile", "--no-app-loading"])
  end

  @doc "The loaded modules that were built from these apps."
  @spec own_modules(Path.t(), [atom]) :: [module]
  def own_modules(build, names) do
    folders = for name <- names, do: Path.join([build, "lib", "#{name}"]) <> "/"

    for {module, [_ | _] = file} <- :code.all_loaded(),
        String.starts_with?(to_string(file), folders),
        do: module
  end

  @doc "Loads the project and compiles it. Whether that succeeded."
  @spec compile([String.t()]) :: boolean
  def compile(flags) do
    if Mix.Project.get() == nil, do: Mix.CLI.main(["loadconfig"])
    Mix.Task.run("compile", ["--no-warnings-as-errors", "--no-all-warnings" | flags])
    true
  catch
    :exit, {:shutdown, _} ->
      false

    kind, reason ->
      IO.puts(:stderr, Exception.format_banner(kind, reason, __STACKTRACE__))
      false
  end

  @doc "Loads the project as it was compiled before."
  @spec load() :: :ok
  def load do
    Mix.CLI.main(["compile", "--no-compile", "--no-deps-check"])
    count_as_compiled()
  end

  @doc """
  `--no-compile` leaves these tasks to be run later. An alias or test that then ran one would write
  to the build that all jobs share.
  """
  @spec count_as_compiled() :: :ok
  def count_as_compiled do
    ~w(compile compile.all compile.app compile.elixir compile.erlang compile.protocols)
    |> Enum.each(&Mix.TasksServer.put({:task, &1, Mix.Project.get()}))
  end
end
