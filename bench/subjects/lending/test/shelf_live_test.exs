defmodule LendingWeb.ShelfLiveTest do
  use Lending.Case, async: true
  import Phoenix.LiveViewTest
  alias LendingWeb.ShelfLive

  test "the shelf shows what is nearly gone" do
    book()
    {:ok, socket} = ShelfLive.mount(%{}, %{}, %Phoenix.LiveView.Socket{})
    assert render_component(&ShelfLive.render/1, books: socket.assigns.books) =~ "few left"
  end

  test "the shelf can be narrowed" do
    [_, new] = [book(year: 1815), book(year: 1901)]
    event = ShelfLive.handle_event("since", %{"year" => "1900"}, %Phoenix.LiveView.Socket{})
    assert {:noreply, %{assigns: %{books: [^new]}}} = event
  end
end
