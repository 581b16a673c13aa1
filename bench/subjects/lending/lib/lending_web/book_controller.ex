defmodule LendingWeb.BookController do
  use LendingWeb, :controller
  alias Lending.Books

  def index(conn, _params), do: json(conn, Books.lendable())
  def show(conn, %{"id" => id}), do: json(conn, Books.get!(id))

  def create(conn, %{"book" => attributes}) do
    case Books.add(attributes) do
      {:ok, book} -> conn |> put_status(:created) |> json(book)
      {:error, changeset} -> conn |> put_status(422) |> json(Keyword.keys(changeset.errors))
    end
  end
end

defmodule LendingWeb.ErrorJSON do
  def render(template, _assigns), do: Phoenix.Controller.status_message_from_template(template)
end
