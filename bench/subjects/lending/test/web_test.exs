defmodule LendingWeb.WebTest do
  use Lending.Case, async: true
  import Phoenix.ConnTest
  import Plug.Conn

  @endpoint LendingWeb.Endpoint

  test "the list" do
    book()
    assert [%{"title" => "Emma"}] = build_conn() |> get("/books") |> json_response(200)
  end

  test "one book" do
    assert %{"copies" => 1} = build_conn() |> get("/books/#{book().id}") |> json_response(200)
  end

  test "staff add books" do
    conn = put_req_header(build_conn(), "x-badge", "staff")
    assert conn |> post("/books", book: %{title: "Kim", isbn: "9780000000000"}) |> response(201)
  end

  test "others do not" do
    assert build_conn() |> post("/books", book: %{}) |> response(403)
  end

  test "a fine" do
    assert build_conn() |> get("/kiosk/fine/3") |> response(200) == "60"
  end

  test "three readers may wait" do
    place = fn _ -> post(build_conn(), "/kiosk/holds/1", reader: "ada").status end
    assert Enum.map(1..4, place) == [201, 201, 201, 409]
    assert Lending.Holds.count("1") == 3
  end
end
