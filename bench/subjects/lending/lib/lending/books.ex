defmodule Lending.Books do
  import Ecto.Query
  alias Lending.{Book, Repo}

  @page_size 2

  def lendable do
    Repo.all(from b in Book, where: b.copies > 0 and b.shelf == :open, order_by: [asc: b.title])
  end

  def since(year, page \\ 1) do
    Book
    |> where([b], not is_nil(b.year) and b.year >= ^year)
    |> order_by([b], desc: b.year)
    |> offset(^((page - 1) * @page_size))
    |> limit(^@page_size)
    |> Repo.all()
  end

  def search(terms) do
    matches =
      Enum.reduce(terms, dynamic(true), fn
        {"title", text}, so_far -> dynamic([b], ^so_far and ilike(b.title, ^"%#{text}%"))
        {"before", year}, so_far -> dynamic([b], ^so_far and b.year < ^year)
        _unknown, so_far -> so_far
      end)

    Repo.all(from b in Book, where: ^matches, select: b.title)
  end

  def get!(id), do: Repo.get!(Book, id)

  def add(attributes) do
    with {:ok, book} <- %Book{} |> Book.changeset(attributes) |> Repo.insert() do
      Phoenix.PubSub.broadcast(Lending.PubSub, "books", {:added, book.isbn})
      {:ok, book}
    end
  end

  def take_a_copy(id) do
    query = from b in Book, where: b.id == ^id and b.copies > 0, update: [inc: [copies: -1]]
    if match?({1, _}, Repo.update_all(query, [])), do: :ok, else: {:error, :none_left}
  end
end
