defmodule :mutare_hook do
  @moduledoc "A copy of Elixir's module that calls the Erlang compiler, which asks `:mutare_backend`."

  @hooked :elixir_erl_compiler

  divert = fn
    {:function, at, name, 3, clauses} when name in [:forms, :noenv_forms] ->
      plain = :"plain_#{name}"
      arguments = for variable <- [:Forms, :File, :Options], do: {:var, at, variable}
      callee = {:remote, at, {:atom, at, :mutare_backend}, {:atom, at, :compile}}
      call = {:call, at, callee, arguments ++ [{:fun, at, {:function, plain, 3}}]}

      [
        {:function, at, name, 3, [{:clause, at, arguments, [], [call]}]},
        {:function, at, plain, 3, clauses}
      ]

    form ->
      [form]
  end

  # Without debug information there is no copy, and all is compiled as usual.
  @copy (with {:ok, {_, abstract_code: {_, forms}}} <-
                :beam_lib.chunks(:code.which(@hooked), [:abstract_code]),
              {:ok, _, beam} <- :compile.noenv_forms(Enum.flat_map(forms, divert), [:no_ssa_opt]) do
           beam
         else
           _ -> nil
         end)

  @spec install() :: :ok
  def install,
    do: Enum.each(List.wrap(@copy), &:code.load_binary(@hooked, :code.which(@hooked), &1))
end
