# Mix takes every foreign folder off the code path, so mutare's modules are loaded before it starts.
[folder, module, function | arguments] = System.argv()

for beam <- File.ls!(folder), Path.extname(beam) == ".beam" do
  {:module, _} = folder |> Path.join(Path.rootname(beam)) |> to_charlist() |> :code.load_abs()
end

apply(String.to_atom(module), String.to_atom(function), [arguments])
