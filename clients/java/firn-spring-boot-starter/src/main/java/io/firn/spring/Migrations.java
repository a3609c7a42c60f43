package io.firn.spring;

import java.util.List;
import org.springframework.beans.factory.BeanCreationException;
import org.springframework.beans.factory.BeanCurrentlyInCreationException;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.util.ClassUtils;

/**
 * Runs Flyway and Liquibase before firn opens its store. Flyway refuses a schema that has a table
 * already, and a restricted role gets firn's table from a migration.
 */
final class Migrations {
  // Not Boot's @DependsOnDatabaseInitialization, which can include Hibernate, which needs firn.
  private static final List<String> TOOLS =
      List.of(
          "org.springframework.boot.autoconfigure.flyway.FlywayMigrationInitializer",
          "org.springframework.boot.flyway.autoconfigure.FlywayMigrationInitializer",
          "liquibase.integration.spring.SpringLiquibase",
          "liquibase.integration.spring.MultiTenantSpringLiquibase");

  private Migrations() {}

  static void run(ConfigurableListableBeanFactory beans) {
    ClassLoader loader = beans.getBeanClassLoader();
    for (String tool : TOOLS) {
      if (ClassUtils.isPresent(tool, loader)) {
        Class<?> type = ClassUtils.resolveClassName(tool, loader);
        List.of(beans.getBeanNamesForType(type, false, false)).forEach(name -> run(beans, name));
      }
    }
  }

  private static void run(ConfigurableListableBeanFactory beans, String name) {
    try {
      beans.getBean(name);
    } catch (BeanCreationException e) {
      // A migration that takes ids itself has to come after firn.
      if (!e.contains(BeanCurrentlyInCreationException.class)) {
        throw e;
      }
    }
  }
}
