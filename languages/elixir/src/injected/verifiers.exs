defmodule :mutare_verifiers do
  @moduledoc """
  Verifying a module only warns, and is slow. But its `@after_verify` functions are part of
  compiling it, and may fail.
  """

  @doc "Calls `compile`, which must turn verification off, and then the functions that it skipped."
  @spec after_compiling((-> :ok | error)) :: :ok | error | :error when error: term
  def after_compiling(compile) do
    tracers = Code.get_compiler_option(:tracers)
    :ets.new(__MODULE__, [:named_table, :public, :duplicate_bag])
    # Before 1.19 it cannot be turned off.
    if Version.match?(System.version(), ">= 1.19.0"),
      do: Code.put_compiler_option(:tracers, [__MODULE__ | tracers])

    result = compile.()
    Code.put_compiler_option(:tracers, Code.get_compiler_option(:tracers) -- [__MODULE__])
    skipped = for {_, call} <- :ets.tab2list(__MODULE__), do: call
    :ets.delete(__MODULE__)
    with :ok <- result, do: if(Enum.all?(skipped, &passes?/1), do: :ok, else: :error)
  end

  @spec trace(term, Macro.Env.t()) :: :ok
  def trace({:on_module, _, _}, env) do
    # A macro can keep its caller's environment, and this tracer with it.
    for {module, name} <- Module.get_attribute(env.module, :after_verify),
        :ets.whereis(__MODULE__) != :undefined,
        do: :ets.insert(__MODULE__, {:call, {module, name, [env.module]}})

    :ok
  end

  def trace(_event, _env), do: :ok

  defp passes?({module, name, arguments}) do
    {_, monitor} = spawn_monitor(module, name, arguments)
    receive do: ({:DOWN, ^monitor, _, _, reason} -> reason == :normal)
  end
end
