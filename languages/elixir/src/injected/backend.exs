defmodule :mutare_backend do
  @moduledoc """
  Saves most of the Erlang compiler's time when a file is compiled again and again.

  Elixir expands the file and runs the bodies of its modules each time. What it then hands to the
  Erlang compiler is compiled only where it differs from the unmutated file, and without the passes
  that only optimise. If Elixir is not as expected, all is compiled as usual.
  """

  @unoptimised ~w(no_copt no_ssa_opt no_bool_opt no_share_opt no_bsm_opt no_recv_opt no_throw_opt
                  no_postopt)a
  # The heap, in words. A compiler that starts with a small one spends much time growing it.
  @heap 2_000_000
  # How an encoded process id starts, and what `System.unique_integer/0` stays below.
  @pid [131, 88]
  @unique -(2 ** 58)
  @at :erl_anno.new(0)

  @spec start() :: :ok
  def start do
    :ets.new(__MODULE__, [:named_table, :public])
    :mutare_hook.install()
  end

  @doc "Calls `fun` with the short cuts on. With `keep?`, later versions start from these."
  @spec hurry(boolean, (-> result)) :: result when result: term
  def hurry(keep?, fun) do
    :ets.insert(__MODULE__, {:hurry, keep?})

    try do
      fun.()
    after
      :ets.delete(__MODULE__, :hurry)
    end
  end

  @doc "For a `fun` that only compiles, and so starts no process that lasts."
  @spec with_large_heaps((-> result)) :: result when result: term
  def with_large_heaps(fun) do
    heap = :erlang.system_flag(:min_heap_size, @heap)

    try do
      fun.()
    after
      :erlang.system_flag(:min_heap_size, heap)
    end
  end

  @doc "Whether this is the first time that it is asked of `work`."
  @spec first?(term) :: boolean
  def first?(work), do: :ets.insert_new(__MODULE__, {{:work, work}})

  @doc "Stands in for Elixir's function `plain`, which compiles the forms of one module."
  @spec compile(list, Path.t(), list, (list, Path.t(), list -> {module, binary})) ::
          {module, binary}
  def compile(forms, file, options, plain) do
    case {:ets.lookup(__MODULE__, :hurry), forms} do
      {[], _} ->
        plain.(forms, file, options)

      {[hurry: keep?], [_, _, _, _, {:function, _, :__MODULE__, 1, [_]}, _]} ->
        module_body(forms, keep?, &plain.(&1, file, @unoptimised ++ options))

      {[hurry: keep?], _} ->
        module(forms, file, @unoptimised ++ options, keep?) || plain.(forms, file, options)
    end
  end

  # `nil` leaves the module, and any error in it, to Elixir.
  defp module(forms, file, options, keep?) do
    names = for {:attribute, _, kind, name} <- forms, kind in [:module, :on_load, :nifs], do: name
    key = {:module, file, names}

    if match?([_], names) and not Enum.any?(options, &transform?/1) do
      old =
        with [{_, old}] <- :ets.lookup(__MODULE__, key),
             do: old,
             else: (_ -> :mutare_assembly.empty())

      options = [{:source, to_charlist(file)} | options]
      {module, beam, new} = :mutare_assembly.compile(forms, options, old)
      if keep?, do: :ets.insert(__MODULE__, {key, new})
      {module, beam}
    end
  catch
    _, _ -> nil
  end

  defp transform?(option),
    do: match?({kind, _} when kind in [:parse_transform, :core_transform], option)

  defp recall(input, keep?, make) do
    digest = :erlang.md5(:erlang.term_to_binary(input))

    case :ets.lookup(__MODULE__, digest) do
      [{_, result}] -> result
      [] -> if keep?, do: tap(make.(), &:ets.insert(__MODULE__, {digest, &1}))
    end
  end

  # A body is compiled as a function of a module with a new name each time, and may hold process ids
  # and unique integers. So the code is kept under another name, without them, and the new module
  # only calls it.
  defp module_body(
         [file, {_, _, :module, _} = module, _, exports, function, relative] = all,
         keep?,
         plain
       ) do
    {:function, at, name, 1, [{:clause, _, [variables], [], body}]} = function
    {body, lifted} = lift(body, [])
    {parameters, arguments} = Enum.unzip(lifted)
    clause = {:clause, at, [variables, {:tuple, at, parameters}], [], body}

    load = fn ->
      home = :"mutare_body_#{System.unique_integer([:positive])}"
      exported = {:attribute, at, :export, [{name, 2}, __RELATIVE__: 0]}
      head = [file, put_elem(module, 3, home), Enum.at(all, 2), exported]
      {_, beam} = plain.(head ++ [{:function, at, name, 2, [clause]}, relative])
      # The file name keeps this module from being taken for one that a test left behind.
      {:module, _} = :code.load_binary(home, ~c"mutare", beam)
      home
    end

    if home = recall({file, clause}, keep?, load) do
      given = {:var, at, :Variables}
      callee = {:remote, at, {:atom, at, home}, {:atom, at, name}}
      call = {:call, at, callee, [given, {:tuple, at, arguments}]}
      forward = {:function, at, name, 1, [{:clause, at, [given], [], [call]}]}
      plain.([file, module, exports, forward, relative])
    else
      plain.(all)
    end
  end

  # Patterns are left alone: a variable put in one would be bound, and not compared.
  defp lift({:clause, at, patterns, guards, body}, lifted) do
    {body, lifted} = lift(body, lifted)
    {{:clause, at, patterns, guards, body}, lifted}
  end

  defp lift({kind, _, _, _} = generator, lifted) when kind in [:generate, :b_generate],
    do: {generator, lifted}

  defp lift({:integer, _, n} = unique, lifted) when n < @unique, do: name(unique, lifted)

  defp lift({:call, _, {_, _, {_, _, :erlang}, {_, _, :binary_to_term}}, [bytes]} = call, lifted) do
    if match?({:bin, _, [{_, _, {:string, _, @pid ++ _}, _, _}]}, bytes),
      do: name(call, lifted),
      else: {call, lifted}
  end

  defp lift(node, lifted) when is_tuple(node) do
    {parts, lifted} = lift(Tuple.to_list(node), lifted)
    {List.to_tuple(parts), lifted}
  end

  defp lift([first | rest], lifted) do
    {first, lifted} = lift(first, lifted)
    {rest, lifted} = lift(rest, lifted)
    {[first | rest], lifted}
  end

  defp lift(leaf, lifted), do: {leaf, lifted}

  defp name(constant, lifted) do
    variable = {:var, @at, :"Mutare@#{length(lifted)}"}
    {variable, [{variable, constant} | lifted]}
  end
end
