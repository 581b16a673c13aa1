defmodule Lending.LoansTest do
  use Lending.Case, async: true
  import Mox
  alias Lending.{Books, Loans, MailerMock}

  setup :verify_on_exit!

  test "a loan takes a copy and is confirmed" do
    expect(MailerMock, :confirm, fn "ada", ~D[2027-01-22] -> :ok end)
    book = book()
    assert Loans.lend(book, "ada", ~D[2027-01-01]) == {:ok, ~D[2027-01-22]}
    assert Books.get!(book.id).copies == 0
  end

  test "nothing is lent without a copy" do
    assert Loans.lend(book(copies: 0), "ada", ~D[2027-01-01]) == {:error, :none_left}
  end

  test "a loan that is not confirmed is undone" do
    expect(MailerMock, :confirm, fn _, _ -> {:error, :bounced} end)
    book = book()
    assert Loans.lend(book, "ada", ~D[2027-01-01]) == {:error, :bounced}
    assert Books.get!(book.id).copies == 1
  end

  test "the library closes on Sundays" do
    assert Loans.closed?(~D[2027-01-03])
    refute Loans.closed?(~D[2027-01-04])
  end
end
