defmodule Lending.Mailer do
  @callback confirm(String.t(), Date.t()) :: :ok | {:error, atom}
  def confirm(reader, due), do: Application.fetch_env!(:lending, :mailer).confirm(reader, due)
end

defmodule Lending.Loans do
  require Logger
  alias Lending.{Books, Mailer, Repo}

  @loan_days 21
  @most_cents 1_000

  def lend(book, reader, today) when is_binary(reader) and reader != "" do
    due = Date.add(today, @loan_days)

    Repo.transaction(fn ->
      with :ok <- Books.take_a_copy(book.id), :ok <- Mailer.confirm(reader, due) do
        Logger.info("lent #{book.isbn}", reader: reader)
        :telemetry.execute([:lending, :loan], %{days: @loan_days})
        due
      else
        {:error, reason} -> Repo.rollback(reason)
      end
    end)
  end

  def fine(due, today) do
    if Date.after?(today, due), do: min(Date.diff(today, due) * 20, @most_cents), else: 0
  end

  def closed?(date), do: Date.day_of_week(date) == 7 or date == ~D[2027-12-25]
end
