# Prints what mutare needs to know of the Mix project in this folder, as lines of tab-separated
# fields. It fetches, compiles and writes nothing.
say = fn fields -> IO.puts(Enum.join(["\nmutare" | fields], "\t")) end
say.(["elixir", System.version()])
say.(["otp", System.otp_release()])

Mix.start()
Mix.Local.append_archives()
Code.compile_file("mix.exs")
Mix.Project.get!()

# The options of each dependency that the test environment has.
dependencies = fn ->
  for dependency <- Mix.Project.config()[:deps] || [],
      [name | rest] = Tuple.to_list(dependency),
      options = Enum.find(rest, [], &is_list/1),
      :test in List.wrap(options[:only] || :test),
      do: {name, options}
end

local = fn {name, options} ->
  path = options[:path] || (options[:in_umbrella] && "../#{name}")
  if path, do: Path.expand(path)
end

say_local = fn say_local, dependency, seen ->
  path = local.(dependency)

  if path && path not in seen do
    say.(["local", path])

    if File.regular?(Path.join(path, "mix.exs")) do
      Mix.Project.in_project(elem(dependency, 0), path, fn _ ->
        for inner <- dependencies.(), do: say_local.(say_local, inner, [path | seen])
      end)
    end
  end
end

say_dependencies = fn ->
  for {name, _} = dependency <- dependencies.() do
    if local.(dependency), do: say_local.(say_local, dependency, []), else: say.(["remote", name])
  end
end

say_app = fn project ->
  config = Mix.Project.config()
  app = config[:app]
  say.(["app", app, File.cwd!()])
  tests = Enum.map(config[:test_paths] || ["test"], &(Path.expand(&1) <> "/"))

  for file <- Mix.Utils.extract_files(config[:elixirc_paths], [:ex, :heex]),
      file = Path.expand(file) do
    support? =
      String.starts_with?(file, tests) and not String.starts_with?(file, Path.expand("lib"))

    say.([if(support?, do: "support", else: "source"), app, file])
  end

  say_dependencies.()
  if (config[:elixirc_options] || [])[:infer_signatures], do: say.(["infers", app])

  try do
    application =
      if function_exported?(project, :application, 0), do: project.application(), else: []

    lists =
      Keyword.take(application, [:applications, :extra_applications, :included_applications])

    for needed <- dependencies.() ++ Enum.flat_map(lists, &elem(&1, 1)) do
      say.(["needs", app, with({name, _} <- needed, do: name)])
    end
  rescue
    _ -> say.(["unsure", app])
  end
end

say.(["deps", Mix.Project.deps_path()])
say.(["build", Mix.Project.build_path()])
say.(["lock", Path.expand(Mix.Project.config()[:lockfile])])

if apps = Mix.Project.apps_paths() do
  say_dependencies.()
  for {app, path} <- Enum.sort(apps), do: Mix.Project.in_project(app, path, say_app)
else
  say_app.(Mix.Project.get!())
end
