import Config

config :lending, ecto_repos: [Lending.Repo], mailer: Lending.MailerMock

# Postgrex takes the host and the user from PGHOST, PGUSER and PGPASSWORD.
config :lending, Lending.Repo,
  database: "lending_test#{System.get_env("MIX_TEST_PARTITION")}",
  port: String.to_integer(System.get_env("PGPORT", "5432")),
  pool: Ecto.Adapters.SQL.Sandbox,
  pool_size: System.schedulers_online() * 2

config :lending, LendingWeb.Endpoint,
  secret_key_base: String.duplicate("k", 64),
  pubsub_server: Lending.PubSub,
  render_errors: [formats: [json: LendingWeb.ErrorJSON], layout: false]

config :logger, level: :warning
config :phoenix, json_library: Jason, plug_init_mode: :runtime
