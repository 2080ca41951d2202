"""SQLAlchemy's ORM and reflection, over the driver that the first argument names."""

import enum
import re
import sys
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from typing import Any
from uuid import UUID

import sqlalchemy as sa
from sqlalchemy import orm
from sqlalchemy.dialects import postgresql as pg
from sqlalchemy.ext.automap import automap_base
from transcript import finish, run

engine = sa.create_engine(f"postgresql+{sys.argv[1]}://", pool_pre_ping=True)


class Base(orm.DeclarativeBase):
    pass


class Customer(Base):
    __tablename__ = "customer"
    __table_args__ = (sa.Index("customer_lower", sa.text("lower(name)")), {"comment": "Who buys"})
    id: orm.Mapped[int] = orm.mapped_column(primary_key=True)
    name: orm.Mapped[str] = orm.mapped_column(sa.String(40), unique=True, comment="It's the name")
    key: orm.Mapped[UUID | None]
    active: orm.Mapped[bool] = orm.mapped_column(server_default=sa.true())
    joined: orm.Mapped[datetime] = orm.mapped_column(sa.DateTime(timezone=True), server_default=sa.func.now())
    profile: orm.Mapped[dict[str, Any] | None] = orm.mapped_column(pg.JSONB)
    tags: orm.Mapped[list[str] | None] = orm.mapped_column(pg.ARRAY(sa.Text))
    photo: orm.Mapped[bytes | None]
    version: orm.Mapped[int] = orm.mapped_column()
    orders: orm.Mapped[list["Order"]] = orm.relationship(cascade="all, delete-orphan", order_by="Order.id")
    __mapper_args__ = {"version_id_col": version}  # noqa: RUF012


class Order(Base):
    __tablename__ = "Order"
    __table_args__ = (sa.CheckConstraint("total >= 0", name="not_negative"), {"schema": "Sales"})
    id: orm.Mapped[int] = orm.mapped_column(sa.BigInteger, sa.Identity(start=100), primary_key=True)
    customer_id: orm.Mapped[int] = orm.mapped_column(sa.ForeignKey("customer.id", ondelete="CASCADE"), index=True)
    total: orm.Mapped[Decimal] = orm.mapped_column(sa.Numeric(10, 2))
    day: orm.Mapped[date]
    wait: orm.Mapped[timedelta | None]
    weight: orm.Mapped[float | None]


def show(session: orm.Session, statement: sa.Executable) -> None:
    print(session.execute(statement).all())


def describe(table: str, schema: str | None = None) -> None:
    inspector = sa.inspect(engine)
    for part in ("columns", "pk_constraint", "foreign_keys", "indexes", "unique_constraints", "check_constraints"):
        print(re.sub(" at 0x\\w+", "", repr(getattr(inspector, f"get_{part}")(table, schema))))
    print(inspector.get_table_comment(table, schema))


@run
def create_all() -> None:
    with engine.begin() as connection:
        connection.execute(sa.schema.CreateSchema("Sales"))
    for _ in range(2):
        Base.metadata.create_all(engine)
    with engine.begin() as connection:
        connection.exec_driver_sql("CREATE VIEW names AS SELECT id, name FROM customer")


@run
def ORM_round_trip() -> None:
    with orm.Session(engine) as session:
        for n in range(4):
            customer = Customer(name=f"Zoë {n}", key=UUID(int=n), profile={"n": n, "a": {"b": "c"}}, tags=["x", str(n)])
            customer.photo = bytes([n, 255])
            customer.orders = [
                Order(total=Decimal("9.99") * i, day=date(2024, 1 + i, 1), wait=timedelta(hours=i), weight=i / 3)
                for i in range(n)
            ]
            session.add(customer)
        session.commit()
        first = session.get_one(Customer, 1, with_for_update=True)
        first.joined = datetime(2020, 1, 1, tzinfo=timezone.utc)
        session.delete(session.get(Customer, 2))
        try:
            with session.begin_nested():
                session.add(Customer(name="Zoë 3"))
        except sa.exc.IntegrityError as error:
            print(error.orig)
        session.commit()
        print(first.joined, first.version)
        for loader in (orm.joinedload, orm.selectinload, orm.subqueryload):
            session.expunge_all()
            query = sa.select(Customer).options(loader(Customer.orders)).order_by(Customer.id).limit(3)
            for c in session.scalars(query).unique():
                print(c.name, c.key, c.profile, c.tags, c.photo, [(o.id, o.total, o.wait, o.weight) for o in c.orders])


@run
def queries() -> None:
    with orm.Session(engine) as session:
        names = sa.select(Customer.name).order_by(Customer.id)
        for condition in (
            Customer.profile["a"]["b"].astext == "c",
            Customer.profile["n"].as_integer() > 1,
            Customer.profile[("a", "b")].astext == "c",
            Customer.profile.contains({"n": 2}),
            Customer.profile.has_key("n"),
            Customer.tags.contains(["3"]),
            Customer.tags.overlap(["0", "2"]),
            sa.any_(Customer.tags) == "2",
            Customer.name.icontains("Ë 2", autoescape=True),
            Customer.name.regexp_match("[23]$"),
            Customer.orders.any(Order.total > 10),
            Customer.id.in_([]),
            sa.tuple_(Customer.id, Customer.active).in_([(1, True), (3, False)]),
        ):
            show(session, names.where(condition))
        month = sa.extract("month", Order.day)
        totals = sa.func.array_agg(pg.aggregate_order_by(Order.total, Order.id))
        show(session, sa.select(month, sa.func.avg(Order.total), totals).group_by(month).order_by(month))
        show(
            session, sa.select(Order.id / 3, Order.id // 3, sa.func.rank().over(order_by=Order.day)).order_by(Order.id)
        )
        rows = session.scalars(sa.select(Order.id).order_by(Order.id).execution_options(yield_per=2))
        print(list(rows.partitions()))


@run
def bulk_writes() -> None:
    with orm.Session(engine) as session, session.begin():
        rows = [{"name": f"bulk {n}", "version": 1, "tags": [str(n)]} for n in range(1500)]
        ids = session.scalars(sa.insert(Customer).returning(Customer.id, sort_by_parameter_order=True), rows).all()
        print(ids == sorted(ids), len(ids))
        upsert = pg.insert(Customer).values([{"name": "bulk 1", "version": 5}, {"name": "new", "version": 5}])
        upsert = upsert.on_conflict_do_update(index_elements=["name"], set_={"version": upsert.excluded.version + 1})
        show(session, upsert.returning(Customer.name, Customer.version))
        session.execute(sa.update(Order), [{"id": 101, "weight": 7}, {"id": 102, "weight": None}])
        print(session.execute(sa.delete(Customer).where(Customer.name.like("bulk%"))).rowcount)


@run
def reflection() -> None:
    inspector = sa.inspect(engine)
    print(inspector.default_schema_name, sorted(set(inspector.get_schema_names()) - {"main"}))
    print(inspector.get_table_names(), inspector.get_view_names(), inspector.get_sequence_names())
    print(inspector.get_materialized_view_names(), inspector.get_temp_table_names(), inspector.has_table("absent"))
    print(inspector.has_index("customer", "customer_lower"), inspector.get_table_options("customer"))
    describe("customer")
    describe("Order", "Sales")
    describe("names")
    mapped = automap_base()
    mapped.prepare(autoload_with=engine, schema="Sales")
    for table in mapped.metadata.sorted_tables:
        print(sa.schema.CreateTable(table).compile(engine))


@run
def enums() -> None:
    state = enum.Enum("State", "new paid done")
    table = sa.Table(
        "ticket",
        sa.MetaData(),
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("state", sa.Enum(state), server_default="new", index=True),
        sa.Column("before", sa.ARRAY(sa.Enum(state))),
    )
    for _ in range(2):
        table.metadata.create_all(engine)
    with orm.Session(engine) as session, session.begin():
        rows = [{"state": each, "before": [state.new]} for each in reversed(state)]
        print(session.execute(table.insert().returning(table.c.id, sort_by_parameter_order=True), rows).all())
        session.execute(table.insert())
        show(session, table.select().where(table.c.state < state.done).order_by(table.c.state, table.c.id))
    describe("ticket")
    print(sa.inspect(engine).get_enums())
    table.metadata.drop_all(engine)
    print(sa.inspect(engine).get_enums())


@run
def domains() -> None:
    positive = pg.DOMAIN("positive", sa.Integer(), check="VALUE > 0", not_null=True, default="1")
    table = sa.Table("basket", sa.MetaData(), sa.Column("amount", positive))
    table.metadata.create_all(engine)
    with orm.Session(engine) as session:
        show(session, table.insert().returning(table))
        try:
            session.execute(table.insert().values(amount=0))
        except sa.exc.IntegrityError as error:
            print(error.orig)
    describe("basket")
    print(sa.inspect(engine).get_domains())


@run
def computed_columns() -> None:
    table = sa.Table(
        "square",
        sa.MetaData(),
        sa.Column("side", sa.Integer),
        sa.Column("area", sa.Integer, sa.Computed("side * side", persisted=True)),
    )
    table.create(engine)
    with orm.Session(engine) as session, session.begin():
        show(session, table.insert().values(side=3).returning(table))
        show(session, table.update().values(side=4).returning(table))
    describe("square")


@run
def drop_all() -> None:
    with engine.begin() as connection:
        connection.exec_driver_sql("DROP VIEW names")
    Base.metadata.drop_all(engine)
    print(sa.inspect(engine).has_table("customer"), sa.inspect(engine).get_table_names("Sales"))


finish()
