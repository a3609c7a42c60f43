package com.example.migrated;

import static org.assertj.core.api.Assertions.assertThat;

import io.firn.Firn;
import java.sql.SQLException;
import java.sql.Statement;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.MigrationVersion;
import org.flywaydb.core.api.migration.Context;
import org.flywaydb.core.api.migration.JavaMigration;
import org.junit.jupiter.api.Test;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;

/** An application with plain JDBC, whose first bean asks for the generator. */
class FlywayTest {
  @EnableAutoConfiguration(
      excludeName = {
        "org.springframework.boot.autoconfigure.orm.jpa.HibernateJpaAutoConfiguration",
        "org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration"
      })
  static class Application {
    Application(Firn firn) {}
  }

  static class Seeding implements JavaMigration {
    private final Firn firn;

    Seeding(Firn firn) {
      this.firn = firn;
    }

    @Override
    public MigrationVersion getVersion() {
      return MigrationVersion.fromVersion("2");
    }

    @Override
    public String getDescription() {
      return "seeding";
    }

    @Override
    public Integer getChecksum() {
      return null;
    }

    @Override
    public boolean canExecuteInTransaction() {
      return true;
    }

    @Override
    public void migrate(Context context) throws SQLException {
      try (Statement statement = context.getConnection().createStatement()) {
        statement.execute("INSERT INTO crate VALUES (" + firn.nextId() + ")");
      }
    }
  }

  private static ConfigurableApplicationContext start(Class<?>... sources) {
    return new SpringApplicationBuilder(sources)
        .web(WebApplicationType.NONE)
        .run(
            "--spring.flyway.enabled=true",
            "--spring.data.jpa.repositories.enabled=false",
            "--spring.datasource.url=" + System.getenv("TEST_EMPTY_DATABASE"));
  }

  @Test
  void anEmptyDatabaseIsMigratedFirstAndLaterMigrationsMayTakeIds() {
    try (ConfigurableApplicationContext app = start(Application.class)) {
      assertThat(app.getBean(Flyway.class).info().applied()).hasSize(1);
    }
    try (ConfigurableApplicationContext app = start(Application.class, Seeding.class)) {
      assertThat(app.getBean(JdbcTemplate.class).queryForObject("SELECT id FROM crate", Long.class))
          .isGreaterThan(1L << 53);
    }
  }
}
