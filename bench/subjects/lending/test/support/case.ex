defmodule Lending.Case do
  use ExUnit.CaseTemplate
  alias Ecto.Adapters.SQL.Sandbox

  using do: quote(do: import(Lending.Case))

  setup tags do
    owner = Sandbox.start_owner!(Lending.Repo, shared: not tags[:async])
    on_exit(fn -> Sandbox.stop_owner(owner) end)
  end

  def book(attributes \\ []) do
    isbn = "#{9_780_000_000_000 + System.unique_integer([:positive])}"
    {:ok, book} = Lending.Books.add(Enum.into(attributes, %{title: "Emma", isbn: isbn}))
    book
  end
end
