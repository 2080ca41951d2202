import jakarta.persistence.CascadeType;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.Index;
import jakarta.persistence.LockModeType;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import jakarta.persistence.Table;
import jakarta.persistence.Version;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import javax.sql.DataSource;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.annotations.JdbcTypeCode;
import org.hibernate.cfg.Configuration;
import org.hibernate.type.SqlTypes;

/** Hibernate makes a schema from entities, validates it, and works with it. */
final class HibernateShop {
    private static final DataSource POOL = Job.pool("");

    enum Status {
        OPEN,
        PAID
    }

    @Entity(name = "Customer")
    static class Customer {
        @Id
        @GeneratedValue(strategy = GenerationType.IDENTITY)
        Long id;

        @Column(nullable = false, unique = true, length = 40)
        String name;

        @Version
        int version;

        UUID token;
        LocalDate born;
        boolean active;
        byte[] photo;
        String[] aliases;

        @JdbcTypeCode(SqlTypes.JSON)
        Map<String, String> profile;

        @ElementCollection
        Set<String> tags = new TreeSet<>();

        @OneToMany(mappedBy = "customer", cascade = CascadeType.ALL, orphanRemoval = true)
        List<Purchase> purchases = new ArrayList<>();
    }

    @Entity(name = "Purchase")
    @Table(name = "`Order`", indexes = @Index(columnList = "placed"))
    static class Purchase {
        @Id
        @GeneratedValue
        Long id;

        @ManyToOne(optional = false)
        Customer customer;

        @Enumerated(EnumType.STRING)
        Status status;

        @Enumerated
        Status earlier;

        BigDecimal total;
        Instant placed;
        LocalTime slot;
        Duration took;
        float weight;
        char grade;
    }

    private HibernateShop() {}

    static void main() {
        // The source launcher keeps these classes in a loader of its own.
        Thread.currentThread().setContextClassLoader(HibernateShop.class.getClassLoader());
        Job.step("create the schema", () -> {
            open("create").close();
            columns();
        });
        Job.step("validate and update it", () -> {
            open("validate").close();
            Job.sql(POOL, "ALTER TABLE customer DROP COLUMN born");
            Job.refused(() -> open("validate"));
            open("update").close();
            columns();
        });
        SessionFactory factory = open("validate");
        Job.step("persist", () -> factory.inTransaction(HibernateShop::persist));
        Job.step("queries", () -> factory.inTransaction(HibernateShop::query));
        Job.step("versions and locks", () -> change(factory));
        Job.step("bulk changes", () -> factory.inTransaction(HibernateShop::bulk));
        Job.step("create it again", () -> {
            open("create-drop").close();
            columns();
        });
        Job.end();
    }

    private static SessionFactory open(String action) {
        Configuration configuration = new Configuration()
                .addAnnotatedClasses(Customer.class, Purchase.class)
                .setProperty("hibernate.hbm2ddl.auto", action)
                .setProperty("hibernate.hbm2ddl.halt_on_error", "true")
                .setProperty("hibernate.jdbc.batch_size", "20");
        configuration.getProperties().put("jakarta.persistence.nonJtaDataSource", POOL);
        return configuration.buildSessionFactory();
    }

    private static void columns() throws Exception {
        Job.sql(POOL, """
                SELECT table_name, column_name, data_type, is_nullable, is_identity FROM information_schema.columns
                WHERE table_schema = 'public' ORDER BY 1, 2""");
        Job.sql(
                POOL,
                "SELECT conname, contype FROM pg_constraint WHERE connamespace = 'public'::regnamespace ORDER BY 1");
    }

    private static void persist(Session session) {
        for (int i = 0; i < 3; i++) {
            Customer customer = new Customer();
            customer.name = "O'Neil " + i;
            customer.token = new UUID(1, i);
            customer.born = i == 0 ? null : LocalDate.of(1990, i, 28);
            customer.photo = new byte[] {0, -1, (byte) i};
            customer.aliases = new String[] {"é", "a\"b"};
            customer.profile = Map.of("plan", "p" + i);
            customer.tags.addAll(List.of("new", "t" + i));
            for (int j = 0; j < 20; j++) {
                Purchase purchase = new Purchase();
                purchase.customer = customer;
                purchase.status = Status.values()[j % 2];
                purchase.earlier = Status.OPEN;
                purchase.total = BigDecimal.valueOf(j * 125L + i, 2);
                purchase.placed = Instant.parse("2024-01-31T23:00:00.123456Z").plusSeconds(j * 600L);
                purchase.slot = LocalTime.of(9, j);
                purchase.took = Duration.ofMillis(j * 1500L);
                purchase.weight = j / 4f;
                purchase.grade = 'A';
                customer.purchases.add(purchase);
            }
            session.persist(customer);
            Job.show(customer.id, customer.purchases.getLast().id);
        }
    }

    private static void query(Session session) {
        Customer found = session.find(Customer.class, 2L);
        Job.show(
                found.name,
                found.token,
                found.born,
                Arrays.toString(found.photo),
                List.of(found.aliases),
                found.profile,
                new TreeSet<>(found.tags),
                found.purchases.size());
        Job.show(session.findMultiple(Customer.class, List.of(1L, 3L)).getLast().name);
        for (String hql : List.of(
                "select c.name, count(p), sum(p.total), avg(p.weight) from Customer c join c.purchases p group by c.name order by 1",
                "select month(placed), status, count(took), min(slot) from Purchase group by 1, 2 order by 1, 2",
                "select id, format(placed as 'yyyy-MM-dd HH:mm'), placed + 2 day, total / 2, took from Purchase order by total desc, id",
                "select name, size(purchases) from Customer c where 't1' member of tags or name ilike '%neil 2' order by 1",
                "select name, array_length(aliases) from Customer c where exists (from Purchase where customer = c) order by 1")) {
            session.createSelectionQuery(hql, Object[].class)
                    .setFirstResult(1)
                    .setMaxResults(4)
                    .list()
                    .forEach(Job::show);
        }
    }

    private static void change(SessionFactory factory) throws Exception {
        Customer stale = factory.fromTransaction(session -> session.find(Customer.class, 1L));
        factory.inTransaction(session -> {
            Customer customer = session.find(Customer.class, 1L, LockModeType.PESSIMISTIC_WRITE);
            customer.active = true;
            customer.purchases.removeIf(purchase -> purchase.status == Status.OPEN);
        });
        stale.name = "Late";
        Job.refused(() -> factory.inTransaction(session -> session.merge(stale)));
        Job.refused(() -> factory.inTransaction(session -> session.find(Customer.class, 2L).name = "O'Neil 0"));
        Job.sql(POOL, "SELECT id, name, version, active FROM customer ORDER BY id");
    }

    private static void bulk(Session session) {
        Job.show(session.createMutationQuery("update Purchase set total = total * 2 where customer.name like :name")
                .setParameter("name", "%1")
                .executeUpdate());
        Job.show(session.createMutationQuery("delete Purchase where status = PAID")
                .executeUpdate());
        session.remove(session.find(Customer.class, 3L));
        Job.show(session.createSelectionQuery("select count(*), sum(total) from Purchase", Object[].class)
                .getSingleResult());
    }
}
