defmodule Lending.Book do
  use Ecto.Schema
  import Ecto.Changeset

  @derive {Jason.Encoder, only: [:title, :isbn, :copies]}
  schema "books" do
    field :title, :string
    field :isbn, :string
    field :copies, :integer, default: 1
    field :year, :integer
    field :shelf, Ecto.Enum, values: [:open, :reference], default: :open
    timestamps()
  end

  @required ~w(title isbn)a

  def changeset(book, attributes) do
    book
    |> cast(attributes, [:copies, :year, :shelf | @required])
    |> validate_required(@required)
    |> validate_format(:isbn, ~r/^\d{13}$/)
    |> validate_number(:copies, greater_than_or_equal_to: 0)
    |> validate_length(:title, max: 120)
    |> unique_constraint(:isbn)
  end
end

defimpl String.Chars, for: Lending.Book do
  def to_string(%{year: nil} = book), do: book.title
  def to_string(book), do: "#{book.title} (#{book.year})"
end
