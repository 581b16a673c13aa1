defmodule :mutare_modules do
  @moduledoc "The code of a VM: putting back the modules and the code path that it had."

  @opaque t :: map

  @spec capture() :: t
  def capture do
    digests = digests()
    # Elixir compiles the bodies of modules under these names, and uses each again and again.
    scratch = for {module, _} <- digests, "#{module}" =~ "elixir_compiler_", do: module
    note(%{path: :code.get_path(), disregarded: scratch, digests: digests})
  end

  @doc "No longer compares these modules, whose versions are seen to elsewhere."
  @spec disregard(t, [module]) :: t
  def disregard(before, modules), do: update_in(before.disregarded, &Enum.uniq(&1 ++ modules))

  @spec has_another_path?(t) :: boolean
  def has_another_path?(before), do: :code.get_path() != before.path

  @doc "Whether a module that was loaded since has a function that ran then, and never will again."
  @spec initialised?(t) :: boolean
  def initialised?(before), do: initialised(before) != []

  defp initialised(before) do
    Enum.filter(
      :mutare_loading.initialised(),
      &(:erlang.module_loaded(&1) and not is_map_key(before.digests, &1))
    )
  end

  @doc """
  Unloads `stale`, and what must be loaded anew for its `@on_load` function to run again. OTP's own
  such functions only load their native code.
  """
  @spec forget(t, [module]) :: t
  def forget(before, stale) do
    of_otp? = &List.starts_with?(List.wrap(:code.which(&1)), :code.lib_dir())
    gone = stale ++ Enum.reject(initialised(before), of_otp?)
    Enum.each(gone, &unload/1)
    update_in(before.digests, &Map.drop(&1, gone))
  end

  @spec undo(t) :: {:ok, t} | {:error, String.t()}
  def undo(before) do
    if activity() == before.activity, do: {:ok, before}, else: put_back(before)
  end

  defp put_back(before) do
    added = :code.get_path() -- before.path
    Enum.each(added, &:code.del_path/1)
    if has_another_path?(before), do: :code.set_path(before.path)
    now = Map.drop(digests(), before.disregarded)
    {kept, own} = Enum.split_with(Map.drop(now, Map.keys(before.digests)), &on_disk?(&1, added))
    for {module, _} <- own, do: unload(module)
    known = Map.drop(before.digests, before.disregarded)

    lost =
      Enum.find(known, fn {module, digest} ->
        now[module] != digest and not reload(module, digest)
      end)

    cond do
      lost -> {:error, "the module #{inspect(elem(lost, 0))}"}
      has_another_path?(before) -> {:error, "the code path"}
      true -> {:ok, note(%{before | digests: Enum.into(kept, known)})}
    end
  end

  # All code is loaded through this process.
  defp activity, do: Process.info(Process.whereis(:code_server), :reductions)

  defp note(before) do
    server = Process.whereis(:code_server)
    :mutare_processes.soon?(1, fn -> Process.info(server, :status) == {:status, :waiting} end)
    Map.put(before, :activity, activity())
  end

  # Skips modules with only old code, such as a protocol before its consolidated form is used.
  defp digests do
    for module <- :erlang.loaded(), :erlang.module_loaded(module), into: %{} do
      {module, :erlang.get_module_info(module, :md5)}
    end
  end

  # A module with a file on the path is loaded again on demand, unlike one that a test defined.
  # `:mutare_backend` keeps some that have no file.
  defp on_disk?({module, digest}, added) do
    file = :code.which(module)

    match?([_ | _], file) and :filename.dirname(file) not in added and
      (file == ~c"mutare" or :code.is_sticky(module) or
         :beam_lib.md5(file) == {:ok, {module, digest}})
  end

  @spec unload(module) :: term
  def unload(module) do
    :code.purge(module)
    :code.delete(module)
    :code.purge(module)
  end

  defp reload(module, digest) do
    with {_, beam, file} <- :code.get_object_code(module),
         {:ok, {_, ^digest}} <- :beam_lib.md5(beam) do
      :code.purge(module)
      :code.load_binary(module, file, beam) == {:module, module}
    else
      _ -> false
    end
  end
end
