defmodule Lending.Repo.Migrations.CreateBooks do
  use Ecto.Migration

  def change do
    create table(:books) do
      add :title, :string, null: false
      add :isbn, :string, null: false
      add :copies, :integer
      add :year, :integer
      add :shelf, :string
      timestamps()
    end

    create unique_index(:books, [:isbn])
  end
end
