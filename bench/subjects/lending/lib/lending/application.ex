defmodule Lending.Application do
  use Application

  @impl true
  def start(_type, _arguments) do
    children = [Lending.Repo, {Phoenix.PubSub, name: Lending.PubSub}, Lending.Holds, LendingWeb.Endpoint]
    Supervisor.start_link(children, strategy: :one_for_one)
  end
end

defmodule Lending.Repo do
  use Ecto.Repo, otp_app: :lending, adapter: Ecto.Adapters.Postgres
end
