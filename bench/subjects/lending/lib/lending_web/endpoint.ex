defmodule LendingWeb.Endpoint do
  use Phoenix.Endpoint, otp_app: :lending

  @session [store: :cookie, key: "_lending", signing_salt: "saltsalt"]

  plug Plug.RequestId
  plug Plug.Telemetry, event_prefix: [:phoenix, :endpoint]
  plug Plug.Parsers, parsers: [:urlencoded, :json], json_decoder: Jason
  plug Plug.Session, @session
  plug LendingWeb.Router
end
