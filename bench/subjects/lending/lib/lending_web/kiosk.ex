defmodule LendingWeb.Kiosk do
  use Plug.Router

  plug :match
  plug :dispatch

  get "/fine/:days" do
    days = String.to_integer(days)

    if days >= 0 and days < 365 do
      today = ~D[2027-06-01]
      send_resp(conn, 200, "#{Lending.Loans.fine(Date.add(today, -days), today)}")
    else
      send_resp(conn, 422, "ask at the desk")
    end
  end

  post "/holds/:isbn" do
    case Lending.Holds.place(isbn, conn.params["reader"]) do
      {:ok, place} -> send_resp(conn, 201, "#{place}")
      {:error, :full} -> send_resp(conn, 409, "")
    end
  end

  match _ do
    send_resp(conn, 404, "")
  end
end
