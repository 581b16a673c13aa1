defmodule :mutare_loading do
  @moduledoc "What shows only when a module is first loaded, and so not in a second start."

  @spec watch() :: :ok
  def watch do
    tracer = spawn(fn -> listen(%{initialised: [], requests: [], starting?: false}) end)
    Process.register(tracer, __MODULE__)
    :erlang.trace_pattern({:erlang, :finish_after_on_load, 2}, true, meta: tracer)
    :ok
  end

  @doc "The modules with an `@on_load` function that were ever loaded."
  @spec initialised() :: [module]
  def initialised, do: ask(:initialised)

  @doc """
  Calls `start`. Also gives each module that code asked to have loaded before the test files were,
  as a pair of the asking module and that one.
  """
  @spec requests((-> result)) :: {result, [{module, module}]} when result: term
  def requests(start) do
    Code.ensure_loaded!(Kernel.ParallelCompiler)
    patterns = [{:code, :ensure_loaded, 1}, {Kernel.ParallelCompiler, :require, :_}]
    with_caller = [{:_, [], [{:message, {:caller}}]}]
    ask(:begin)

    for it <- patterns,
        do: :erlang.trace_pattern(it, with_caller, meta: Process.whereis(__MODULE__))

    result = start.()
    for it <- patterns, do: :erlang.trace_pattern(it, false, [:meta])
    {result, Enum.uniq(ask(:requests))}
  end

  defp ask(question) do
    delivered = :erlang.trace_delivered(:all)
    receive do: ({:trace_delivered, _, ^delivered} -> :ok)
    send(__MODULE__, {question, self()})
    receive do: ({__MODULE__, answer} -> answer)
  end

  defp listen(seen), do: receive(do: (message -> listen(note(message, seen))))

  defp note({:trace_ts, _, :call, {_, :finish_after_on_load, [module, _]}, _}, seen),
    do: update_in(seen.initialised, &Enum.uniq([module | &1]))

  defp note({:trace_ts, _, :call, {_, :require, _}, _, _}, seen), do: %{seen | starting?: false}

  defp note(
         {:trace_ts, _, :call, {_, _, [module]}, {caller, _, _}, _},
         %{starting?: true} = seen
       ),
       do: update_in(seen.requests, &[{caller, module} | &1])

  defp note({question, pid}, seen) do
    send(pid, {__MODULE__, seen[question]})
    if question == :begin, do: %{seen | requests: [], starting?: true}, else: seen
  end

  defp note(_trace, seen), do: seen
end
