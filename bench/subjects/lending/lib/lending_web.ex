defmodule LendingWeb do
  defmacro __using__(part), do: apply(__MODULE__, part, [])

  def controller, do: quote(do: use(Phoenix.Controller, formats: [:json]))
  def live_view, do: quote(do: use(Phoenix.LiveView))
end
