defmodule :mutare_random do
  @moduledoc """
  A process that draws without a seed gets one from the clock and its own id. This replaces `:rand`
  with a copy that asks the system, whose randomness mutare fixes.
  """

  reseed = fn
    _reseed, {:tuple, at, [_, {:call, _, {:remote, _, _, {:atom, _, :system_time}}, []}, _]} ->
      {:call, at, {:remote, at, {:atom, at, :mutare_random}, {:atom, at, :seed}}, []}

    reseed, form when is_tuple(form) ->
      List.to_tuple(reseed.(reseed, Tuple.to_list(form)))

    reseed, forms when is_list(forms) ->
      Enum.map(forms, &reseed.(reseed, &1))

    _reseed, leaf ->
      leaf
  end

  # Without debug information there is no copy, and the probe finds the tests that vary.
  @copy (with {:ok, {_, [abstract_code: {_, forms}]}} <-
                :beam_lib.chunks(:code.which(:rand), [:abstract_code]),
              {:ok, :rand, beam} <- :compile.noenv_forms(reseed.(reseed, forms), [:no_ssa_opt]) do
           beam
         else
           _ -> nil
         end)

  @spec install() :: :ok
  def install, do: Enum.each(List.wrap(@copy), &load/1)

  @spec seed() :: {integer, integer, integer}
  def seed do
    {:ok, device} = :file.open(~c"/dev/urandom", [:read, :raw, :binary])
    {:ok, <<a::56, b::56, c::56>>} = :file.read(device, 21)
    :file.close(device)
    {a, b, c}
  end

  defp load(beam) do
    path = :code.which(:rand)
    :code.unstick_mod(:rand)
    {:module, _} = :code.load_binary(:rand, path, beam)
  end
end
