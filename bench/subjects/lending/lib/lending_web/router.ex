defmodule LendingWeb.Router do
  use Phoenix.Router

  pipeline :api do
    plug :accepts, ["json"]
  end

  pipeline :staff do
    plug :require_staff
  end

  scope "/books", LendingWeb do
    pipe_through :api
    get "/", BookController, :index
    get "/:id", BookController, :show

    pipe_through :staff
    post "/", BookController, :create
  end

  forward "/kiosk", LendingWeb.Kiosk

  defp require_staff(conn, _options) do
    case Plug.Conn.get_req_header(conn, "x-badge") do
      ["staff"] -> conn
      _ -> conn |> Plug.Conn.send_resp(403, "staff only") |> Plug.Conn.halt()
    end
  end
end
