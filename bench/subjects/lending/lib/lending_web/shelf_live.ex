defmodule LendingWeb.ShelfLive do
  use LendingWeb, :live_view

  @impl true
  def mount(_params, _session, socket), do: {:ok, assign(socket, books: Lending.Books.lendable())}

  @impl true
  def handle_event("since", %{"year" => year}, socket),
    do: {:noreply, assign(socket, books: Lending.Books.since(String.to_integer(year)))}

  def handle_event("clear", _params, socket), do: {:noreply, assign(socket, books: [])}

  @impl true
  def render(assigns) do
    ~H"""
    <p :if={@books == []}>Nothing here</p>
    <.entry :for={book <- @books} book={book} />
    """
  end

  attr :book, :map, required: true
  attr :few, :integer, default: 2

  def entry(assigns) do
    ~H"""
    <li class={if @book.copies > 0, do: "in", else: "out"}>
      {to_string(@book)}
      <em :if={@book.copies > 0 and @book.copies <= @few}>few left</em>
    </li>
    """
  end
end
