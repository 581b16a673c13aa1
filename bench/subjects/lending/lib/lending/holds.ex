defmodule Lending.Holds do
  @moduledoc "The readers who wait for a book. Their count is also kept in a table."
  use GenServer

  @most 3

  def start_link(_), do: GenServer.start_link(__MODULE__, %{}, name: __MODULE__)
  def place(isbn, reader), do: GenServer.call(__MODULE__, {:place, isbn, reader})
  def count(isbn), do: :ets.lookup_element(__MODULE__, isbn, 2, 0)

  @impl true
  def init(queues) do
    :ets.new(__MODULE__, [:named_table])
    {:ok, queues}
  end

  @impl true
  def handle_call({:place, isbn, reader}, _from, queues) do
    queue = Map.get(queues, isbn, []) ++ [reader]

    if length(queue) > @most do
      {:reply, {:error, :full}, queues}
    else
      :ets.insert(__MODULE__, {isbn, length(queue)})
      {:reply, {:ok, length(queue)}, Map.put(queues, isbn, queue)}
    end
  end
end
