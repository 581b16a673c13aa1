defmodule :mutare_points do
  @moduledoc """
  The marks that record coverage points.

  A point's key is reached as a mutant's is, through `:mutare_runtime.at/1`, but it is never on.
  """

  @doc "At the start of a function's clause. It also notes that the clause is compiled."
  @spec enter([pos_integer]) :: Macro.t()
  defmacro enter(keys) do
    for key <- keys, do: :mutare_compiler.note(__CALLER__.file, {:compiled, key})
    quote do: :mutare_runtime.at(unquote(keys))
  end

  @doc "Records that `value` has been computed."
  @spec past(pos_integer, value) :: value when value: term
  def past(key, value) do
    :mutare_runtime.at([key])
    value
  end

  @doc "Records a condition: `key` if it holds, and else the next."
  @spec test(pos_integer, value) :: value when value: term
  def test(key, value) do
    :mutare_runtime.at([if(value, do: key, else: key + 1)])
    value
  end

  @doc "Around a decision: records `first` plus the number of the way that it went."
  @spec decide(pos_integer, Macro.t()) :: Macro.t()
  defmacro decide(first, decision) do
    quote do
      unquote(way(first)) = :atomics.new(1, [])
      :mutare_points.finish(unquote(first), unquote(decision), unquote(way(first)))
    end
  end

  @doc "As `test/2`, inside `decide/2`. A condition that holds adds `weight` to the way's number."
  @spec trace(pos_integer, pos_integer, pos_integer, Macro.t()) :: Macro.t()
  defmacro trace(first, weight, key, condition) do
    quote do
      :mutare_points.add(unquote(way(first)), unquote(weight), unquote(key), unquote(condition))
    end
  end

  @spec add(:atomics.atomics_ref(), pos_integer, pos_integer, value) :: value when value: term
  def add(way, weight, key, value) do
    if value, do: :atomics.add(way, 1, weight)
    test(key, value)
  end

  @spec finish(pos_integer, value, :atomics.atomics_ref()) :: value when value: term
  def finish(first, outcome, way) do
    :mutare_runtime.at([first + :atomics.get(way, 1)])
    outcome
  end

  # A context that is no module makes this one variable for all macros, hidden from `binding/0`.
  defp way(first), do: Macro.var(:"way_#{first}", :mutare_way)
end
