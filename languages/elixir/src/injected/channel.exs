defmodule :mutare_channel do
  @moduledoc "Lines of tab-separated fields, both ways on standard input, which is a socket."

  @doc "The caller gets each line as `{:request, fields}`. The VM halts when mutare is gone."
  @spec open() :: port
  def open do
    server = self()

    spawn_link(fn ->
      channel = Port.open({:fd, 0, 0}, [:binary, :eof, line: 65_536])
      send(server, {:channel, channel})
      listen(channel, server)
    end)

    receive do: ({:channel, channel} -> channel)
  end

  @doc "A field that is a list is one of keys."
  @spec say(port, [String.Chars.t() | [integer]]) :: true
  def say(channel, fields) do
    text = fn field -> if is_list(field), do: Enum.join(field, ","), else: to_string(field) end
    Port.command(channel, [Enum.map_join(fields, "\t", text), ?\n])
  end

  defp listen(channel, server) do
    receive do
      {^channel, {:data, {:eol, line}}} -> send(server, {:request, String.split(line, "\t")})
      {^channel, :eof} -> :erlang.halt(0, flush: false)
    end

    listen(channel, server)
  end
end
