defmodule Lending.MixProject do
  use Mix.Project

  def project do
    [
      app: :lending,
      version: "0.1.0",
      elixirc_paths: if(Mix.env() == :test, do: ["lib", "test/support"], else: ["lib"]),
      aliases: [test: ["ecto.create --quiet", "ecto.migrate --quiet", "test"]],
      deps: [
        {:ecto_sql, "3.14.0"},
        {:jason, "1.4.5"},
        {:mox, "1.2.0", only: :test},
        {:phoenix, "1.8.9"},
        {:phoenix_live_view, "1.2.10"},
        {:postgrex, "0.22.2"}
      ]
    ]
  end

  def application, do: [mod: {Lending.Application, []}, extra_applications: [:logger]]
end
