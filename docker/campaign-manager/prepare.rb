# Gives the campaign manager what the database lacks. Its own `rake db:setup` would drop every
# table, and add a sample campaign and accounts with known passwords.

module KeepExisting
  def create_table(name, options = {}, &columns)
    super(name, **options.except(:force), &columns) unless table_exists?(name)
  end

  def add_index(table, columns, options = {})
    super(table, columns, **options) unless index_exists?(table, columns)
  end
end
ActiveRecord::Base.connection.singleton_class.prepend(KeepExisting)
load "db/schema.rb"

empty_lists = [Country, ExchangeRtbspecs, IabCategory].reject(&:exists?)
ActiveRecord::Base.singleton_class.prepend(Module.new do
  define_method(:create!) { |rows| super(rows) if empty_lists.include?(self) }
end)
ActiveRecord::Base.transaction { load "db/seeds.rb" }

unless User.exists?
  User.new(name: "admin", email: "admin@example.com", password: ENV.fetch("PASSWORD"), admin: true).save!
end
