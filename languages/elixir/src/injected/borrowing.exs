defmodule :mutare_borrowing do
  @moduledoc """
  The test files whose modules the tests of other files call, although no other file names them. A
  name can be computed, and a protocol finds its own implementations.
  """

  @doc "`run` runs some tests, and tells whether all of them ran."
  @spec lenders([:mutare_apps.t()], [:mutare_apps.test()], ([:mutare_apps.test()] -> boolean)) ::
          [String.t()]
  def lenders(apps, tests, run) do
    helpers =
      for app <- apps,
          file <- :mutare_apps.apart(app),
          app.hits[file] not in [nil, []],
          module <- app.shelf.apart[file],
          not function_exported?(module, :__ex_unit__, 0),
          do: {:mutare_apps.label(file), module}

    count = fn how ->
      for {_, it} <- helpers, do: :erlang.trace_pattern({it, :_, :_}, how, [:call_count])
    end

    count.(true)

    lenders =
      for {file, tests} <- Enum.group_by(tests, & &1.file), helpers != [] do
        others = Enum.reject(helpers, &(elem(&1, 0) == file))
        before = Enum.map(others, &calls/1)
        run.(tests) || Enum.each(tests, &run.([&1]))

        for {helper, calls} <- Enum.zip(others, before),
            calls(helper) != calls,
            do: elem(helper, 0)
      end

    count.(false)
    Enum.uniq(Enum.concat(lenders))
  end

  defp calls({_file, module}) do
    for {name, arity} <- :erlang.get_module_info(module, :exports),
        name not in [:module_info, :__info__],
        do: :erlang.trace_info({module, name, arity}, :call_count)
  end
end
