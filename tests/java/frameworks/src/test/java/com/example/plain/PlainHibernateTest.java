package com.example.plain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.firn.Firn;
import io.firn.hibernate.FirnId;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;
import org.junit.jupiter.api.Test;

/** Hibernate without Spring. */
class PlainHibernateTest {
  @Entity(name = "parcel")
  static class Parcel {
    @Id @FirnId long id;
  }

  @Entity(name = "narrow")
  static class Narrow {
    @Id @FirnId Integer id;
  }

  private static Configuration configuration(Class<?> entity) {
    return new Configuration()
        .addAnnotatedClass(entity)
        .setProperty("hibernate.connection.url", System.getenv("SPRING_DATASOURCE_URL"))
        .setProperty("hibernate.connection.username", System.getenv("SPRING_DATASOURCE_USERNAME"))
        .setProperty("hibernate.connection.password", System.getenv("SPRING_DATASOURCE_PASSWORD"))
        .setProperty("hibernate.hbm2ddl.auto", "create-drop");
  }

  @Test
  void thePropertyGivesTheGenerator() {
    Firn firn = Firn.inMemory();
    Configuration configuration = configuration(Parcel.class);
    configuration.getProperties().put("firn.generator", firn);
    try (SessionFactory sessions = configuration.buildSessionFactory()) {
      Parcel parcel = new Parcel();
      long before = firn.nextId();
      sessions.inTransaction(session -> session.persist(parcel));
      assertThat(parcel.id).isStrictlyBetween(before, firn.nextId());

      Parcel numbered = new Parcel();
      numbered.id = before;
      sessions.inTransaction(session -> session.persist(numbered));
      assertThat(numbered.id).isEqualTo(before);
      Parcel merged = sessions.fromTransaction(session -> session.merge(new Parcel()));
      assertThat(merged.id).isGreaterThan(parcel.id);
    }
  }

  @Test
  void withoutItTheErrorNamesIt() {
    try (SessionFactory sessions = configuration(Parcel.class).buildSessionFactory()) {
      assertThatThrownBy(() -> sessions.inTransaction(session -> session.persist(new Parcel())))
          .hasMessageContaining("firn.generator");
    }
  }

  @Test
  void keyTooNarrowForAnIdIsRefusedAtStart() {
    assertThatThrownBy(configuration(Narrow.class)::buildSessionFactory)
        .hasStackTraceContaining("needs a Long");
  }
}
