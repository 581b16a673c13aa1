defmodule Lending.BooksTest do
  use Lending.Case, async: true
  alias Lending.{Book, Books}

  test "a title and an ISBN are required" do
    assert Keyword.keys(Book.changeset(%Book{}, %{}).errors) == [:title, :isbn]
  end

  test "an ISBN has thirteen digits" do
    assert {:error, %{errors: [isbn: _]}} = Books.add(%{title: "Emma", isbn: "12"})
  end

  test "an ISBN is added once" do
    assert {:error, _} = Books.add(%{title: "Kim", isbn: book().isbn})
  end

  test "only open books with a copy are lendable" do
    [_, _, open] = [book(copies: 0), book(shelf: :reference), book()]
    assert Books.lendable() == [open]
  end

  test "the newest come first, in pages" do
    for year <- 1990..1994, do: book(year: year)
    assert Enum.map(Books.since(1991, 2), & &1.year) == [1992, 1991]
  end

  test "a search needs every term" do
    [book(title: "Kim", year: 1901), book(year: 1815)]
    assert Books.search(%{"title" => "kim", "before" => 1950}) == ["Kim"]
  end

  test "a new book is announced" do
    Phoenix.PubSub.subscribe(Lending.PubSub, "books")
    %{isbn: isbn} = book()
    assert_received {:added, ^isbn}
  end

  test "a book reads as its title and year" do
    assert "#{%Book{title: "Kim", year: 1901}}" == "Kim (1901)"
  end
end
