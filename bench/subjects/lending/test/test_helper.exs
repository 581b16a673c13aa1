Mox.defmock(Lending.MailerMock, for: Lending.Mailer)
ExUnit.start()
Ecto.Adapters.SQL.Sandbox.mode(Lending.Repo, :manual)
